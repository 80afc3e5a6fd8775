"""How well the model fits, in words."""

from collections.abc import Sequence

from pdpreport.base.words import listed, plural, sentences
from pdpreport.results.evidence_types import MAIN, Difference, Fit
from pdpreport.results.explanation import Explanation, Prediction, Skill
from pdpreport.results.pieces import Metric
from pdpreport.topics.fit.scores import (
    NEARLY_PERFECT,
    are_comparable,
    challenger_too_good,
    fit_since_baseline,
    fits_of,
    leading_score,
    levels_of,
    quantile_of,
    telling_difference,
    too_good,
    winner,
)
from pdpreport.topics.numbers import percent, rounded, significant
from pdpreport.topics.labels import Labels, quantile_name

METRICS = {
    "accuracy": "accuracy",
    "auc": "AUC",
    "gini": "Gini",
    "log_loss": "log loss",
    "brier": "Brier score",
    "rmse": "RMSE",
    "r2": "R²",
    "poisson_deviance": "Poisson deviance",
    "gamma_deviance": "gamma deviance",
    "deviance_explained": "deviance explained",
    "pinball_loss": "pinball loss",
    "pinball_explained": "share of pinball loss explained",
    "coverage": "coverage",
    "mean_predicted": "mean prediction",
    "mean_actual": "mean actual",
    "actual_over_predicted": "actual ÷ predicted",
}
ROLES = {"train": "training", "validation": "validation", "test": "test", "production": "production"}
_GIVEN_AWAY = "a feature may give the target away."
_UNMEASURED = {
    "ranking": "a ranking score only orders the rows within a group, and the groups are not known",
    "hazard": "a risk score is no prediction of the target, and which times are censored is not known",
    "unknown": "it is not known what the model predicts (the task setting states that)",
}


def implausible_sentences(skill: Skill, labels: Labels) -> str:
    prediction = labels.explanation.prediction
    output = labels.output_name([each.label for each in prediction.outputs].index(skill.output))
    which = f" for {output}" * (len(prediction.outputs) > 1)
    if skill.loss == "misordered pairs":
        return (
            f"The model ranks these rows worse than chance{which}: its AUC is "
            f"{rounded(1 - skill.model, -2)}, "
            "and guessing gives 0.5. Check that the target's classes are the right way round."
        )
    level = quantile_of(skill.output, labels.explanation)
    return sentences(
        f"The model does worse than a constant on these rows{which}: its mean {skill.loss} is "
        f"{significant(skill.model / (skill.constant or 1))} times that of the "
        f"{f'actuals’ {quantile_name(level)}' if level else 'mean actual'}. "
        "Check the target, its unit, and any offset or exposure.",
        prediction.task == "mean" and "If the model predicts something other than a mean, set its task.",
    )


def gap_sentences(output: int, claimed: float, found: float, labels: Labels) -> str:
    quantity, remedy = (
        labels.quantity(output, on_response_scale=True),
        "Check that the target and the weights suit the model.",
    )
    if labels.explanation.prediction.task == "quantile":
        return (
            f"The {quantity} covers {_share(found)} of these {labels.rows}, not {100 * claimed:g}%. {remedy}"
        )
    predicted, actual = (labels.response(mean, abs(claimed - found)) for mean in (claimed, found))
    return f"On these rows the mean {quantity} is {predicted}, but the mean actual is {actual}. {remedy}"


def too_good_sentences(metric: Metric) -> str:
    return (
        f"The fit is {_nearly_perfect(metric)}. The model may have learned these very rows by heart, or "
        f"{_GIVEN_AWAY} Check the fit on rows that it has not seen."
    )


def challenger_too_good_sentences(difference: Difference, explanation: Explanation) -> str:
    metric = challenger_too_good(difference, explanation)
    assert metric
    further = [
        column
        for other in explanation.compared
        if (other.kind, other.name) == ("challenger", difference.challenger)
        for column in other.also_reads
    ]
    return sentences(
        f"On {table_name(difference.table)}, the challenger “{difference.challenger}” is "
        f"{_nearly_perfect(metric)}.",
        f"It may have learned these very rows by heart, or {_GIVEN_AWAY}",
        further and f"Unlike the model, it reads {listed(further, 5)}.",
    )


def _nearly_perfect(metric: Metric) -> str:
    score = "1" if metric.value >= 1 - 1e-12 else f"{NEARLY_PERFECT[metric.name]} or more"
    article = "an" if metric.name in ("auc", "r2") else "a"
    return f"nearly perfect, with {article} {METRICS[metric.name]} of {score}"


def _share(share: float) -> str:
    """Finely enough to tell a 99% quantile from a 99.5% one."""
    return f"{rounded(100 * share, -1)}%" if 0.0005 <= share < 0.9995 else percent(share)


def measure(value: float) -> str:
    # A near-perfect score must not print as a perfect one.
    if 0.9995 <= value < 1 - 1e-12:
        return "over 0.999"
    return rounded(value, -3) if 0.1 <= abs(value) < 1.9995 else significant(value, 3)


def role_sentence(explanation: Explanation) -> str:
    role = explanation.settings.data_role
    if role is None:
        return "Whether the model was trained on them was not stated."
    return (
        f"They are {ROLES[role]} "
        f"data{', which flatters the fit' * (role == 'train' and bool(explanation.data.fit))}."
    )


def fit_sentence(labels: Labels) -> str:
    """The leading measure on each table."""
    tables = [each for each in fits_of(labels.explanation) if each.kind in ("main", "sample")]
    scores = [(each, score) for each in tables if (score := leading_score(each.metrics))]
    if not scores:
        return "" if any(fit.metrics for fit in tables) else no_fit_sentence(labels.explanation)
    name = scores[0][1].name
    parts = [
        f"{measure(score.value)} on {table_name(fit.name)}" for fit, score in scores if score.name == name
    ]
    parts = [measure(scores[0][1].value)] if [each.kind for each in tables] == ["main"] else parts
    lowest = "lowest " * (len(labels.explanation.prediction.outputs) > 1)
    covered = [
        metric.value for metric in labels.explanation.data.fit if metric.name == "coverage" and not lowest
    ]
    return sentences(
        f"The {lowest}{METRICS[name]} is {listed(parts, 5)}.",
        covered
        and f"The actual is at or below the prediction in {_share(covered[0])} of "
        f"{'the main table’s' if tables[1:] else 'the'} {labels.rows}.",
    )


def no_fit_sentence(explanation: Explanation) -> str:
    """Why the main table has no measure of fit."""
    prediction, known = explanation.prediction, explanation.data.rows_with_actual
    if prediction.quantity == "outlier score":
        return "No fit is given, because an outlier score has no actuals."
    if prediction.task in _UNMEASURED and not (prediction.task == "ranking" and prediction.classes):
        return f"No fit is given, because {_UNMEASURED[prediction.task]}."
    if not known:
        return "No actuals were given, so the report says nothing about accuracy."
    if known < explanation.settings.min_rows:
        return f"No fit is given, because the actual is known for only {plural(known, 'row')}."
    return "No fit is given, because the actuals are all of one class."


def threshold_sentence(labels: Labels) -> str:
    """Empty unless the model has a threshold of its own."""
    prediction = labels.explanation.prediction
    if prediction.threshold is None or not has_own_threshold(prediction):
        return ""
    second = prediction.classes[1]
    name = labels.output_name(labels.outputs.index(second)) if second in labels.outputs else f"class {second}"
    noun = "probability" if prediction.quantity == "probability" else "score"
    return f"The model chooses {name} above its own threshold, a {noun} of {measure(prediction.threshold)}."


def has_own_threshold(prediction: Prediction) -> bool:
    return not _is_usual(prediction.threshold, 0.5 if prediction.quantity == "probability" else 0)


def _is_usual(threshold: float | None, usual: float = 0.5) -> bool:
    return threshold is None or abs(threshold - usual) < 1e-9


def accuracy_sentence(fits: Sequence[Fit]) -> str:
    """The threshold behind each accuracy. A sample and a segment have the model's."""
    thresholds = [(fit, metric.at) for fit in fits for metric in fit.metrics if metric.name == "accuracy"]
    if all(_is_usual(threshold) for _, threshold in thresholds):
        return "Accuracy is that of the most probable class." if thresholds else ""
    owners = {"baseline": "the baseline", "challenger": "“{}”"}
    named = dict.fromkeys(
        f"{measure(0.5 if threshold is None else threshold)} for "
        + owners.get(fit.kind, "the model").format(fit.name)
        for fit, threshold in thresholds
    )
    return f"Accuracy is at a threshold of {listed(named, 12)}."


def other_task_sentence(whose: str, metrics: Sequence[Metric], explanation: Explanation) -> str:
    """Empty unless the model has a fit, and the other's is of another task."""
    own = next((fit.metrics for fit in fits_of(explanation) if fit.kind in ("main", "sample")), ())
    if not own or are_comparable(own, metrics):
        return ""
    if not metrics:
        return f"No measure of fit applies to what {whose} predicts."
    return (
        f"The fit of {whose} is that of {_task_of(metrics)}, and the model’s that of {_task_of(own)}, so "
        "neither can be called better."
    )


def _task_of(metrics: Sequence[Metric]) -> str:
    return f"the {listed(map(quantile_name, dict.fromkeys(levels_of(metrics))), 5) or 'mean'}"


def why_no_fit_loss(explanation: Explanation) -> str:
    """Why the fit cannot be held against the baseline's."""
    baseline = explanation.comparison
    if not explanation.data.fit:
        return no_fit_sentence(explanation)
    if not (baseline and baseline.fit):
        return "The baseline has no measure of fit."
    return (
        other_task_sentence("the baseline", baseline.fit, explanation)
        or "Both fits must be measured on the same rows, with the same target and weights."
    )


def since_baseline_sentence(explanation: Explanation) -> str:
    baseline, pair = explanation.comparison, fit_since_baseline(explanation)
    if pair is None:
        if not (baseline and baseline.fit and explanation.data.fit):
            return ""
        return other_task_sentence("the baseline", baseline.fit, explanation) or (
            ""
            if baseline.same_actuals
            else "Its fit was measured on other rows, so neither model can be called better."
        )
    before, now = (measure(each.value) for each in pair)
    if before == now:
        return f"On the same rows, the {METRICS[pair[0].name]} is {now} for both."
    is_better = pair[1].value > pair[0].value
    may_be_trained_on = explanation.settings.data_role in (None, "train") or too_good(explanation)
    return sentences(
        f"On the same rows this model fits {'better' if is_better else 'worse'}: its {METRICS[pair[0].name]} "
        f"is {now}, and the "
        f"baseline's was {before}.",
        is_better and may_be_trained_on and "On training rows, that may only be overfitting.",
    )


def difference_sentence(difference: Difference, explanation: Explanation) -> str:
    won, name = winner(difference), f"the challenger “{difference.challenger}”"
    verdict = {
        "model": f"the model fits better than {name}",
        "challenger": f"{name} fits better than the model",
    }.get(won or "", f"the model and {name} fit alike, within chance")
    first, second = (
        (difference.other, difference.model) if won == "challenger" else (difference.model, difference.other)
    )
    is_training = difference.table == MAIN and explanation.settings.data_role == "train"
    return sentences(
        f"On {'the training rows' if is_training else table_name(difference.table)}, {verdict}: "
        f"{METRICS[difference.metric]} {measure(first)} "
        f"against {measure(second)}.",
        challenger_too_good(difference, explanation) and "That may be too good to be true.",
    )


def challenger_sentences(explanation: Explanation, most: int = 99) -> list[str]:
    """On the samples first, since the main table may be what the models were trained on."""
    return [
        difference_sentence(found, explanation)
        for fit in explanation.fits
        for table in sorted(dict.fromkeys(each.table for each in fit.differences), key=MAIN.__eq__)[:most]
        if (found := telling_difference(fit, table))
    ]


def table_name(name: str) -> str:
    return "the main table" if name == MAIN else f"“{name}”"

"""How well the model fits, in words. "Better" is said only of held-out rows, and beyond chance."""

from collections.abc import Sequence

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.results.evidence_types import MAIN, Difference
from pdpreport.results.explanation import Explanation, Prediction
from pdpreport.results.pieces import Metric
from pdpreport.topics.bin_names import bin_text
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.fit.misses import Miss
from pdpreport.topics.fit.scores import (
    FIT_FALLEN,
    LevelGap,
    are_comparable,
    contests,
    is_held_out,
    leading_score,
    level_gaps,
    quantile_levels,
    table_fits,
    telling_change,
    winner,
    worse_than_constant,
)
from pdpreport.topics.labels import Labels, quantile_name
from pdpreport.topics.numbers import percent, rounded, significant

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
_UNMEASURED = {
    "ranking": "a ranking score only orders the rows within a group, and the groups are not known",
    "hazard": "a risk score is no prediction of the target, and which times are censored is not known",
    "unknown": "it is not known what the model predicts (the task setting states that)",
}


def table_name(table: str, explanation: Explanation) -> str:
    role, has_samples = (
        explanation.settings.data_role,
        any(other.kind == "sample" for other in explanation.compared),
    )
    if table != MAIN:
        return f"the “{table}” rows"
    return f"the {ROLES[role]} rows" if role else "the main table" if has_samples else "the rows given"


def measure(value: float) -> str:
    # A near-perfect score must not print as a perfect one.
    if 0.9995 <= value < 1 - 1e-12:
        return "over 0.999"
    return rounded(value, -3) if 0.1 <= abs(value) < 1.9995 else significant(value, 3)


def fit_heading(labels: Labels) -> str:
    """What matters most: a model that fails, how it compares, a table that is off, or else its score."""
    explanation = labels.explanation
    if worse_than_constant(explanation):
        return "The model does worse than a constant"
    if gaps := [gap for gap in level_gaps(explanation) if gap.is_large]:
        return capitalised(gap_clause(gaps[0], labels))
    if standing := _standing(explanation):
        return standing
    scores = [(fit.name, score) for fit in table_fits(explanation) if (score := leading_score(fit.metrics))]
    if not scores:
        return "The fit is not scored"
    table, score = min(scores, key=lambda found: (not is_held_out(found[0], explanation), found[1].value))
    lowest = "lowest " if explanation.prediction.outputs[1:] else ""
    said = f"The {lowest}{METRICS[score.name]} is {measure(score.value)} on {table_name(table, explanation)}"
    return said if is_held_out(table, explanation) else f"{said}; none are known to be held out"


def _standing(explanation: Explanation) -> str:
    """Beside the baseline and the strongest challenger, on held-out rows."""
    clauses = []
    if (change := telling_change(explanation)) and is_held_out(change[0].name, explanation):
        gain = change[2].value - change[1].value
        how = "about the same as" if abs(gain) < FIT_FALLEN else "higher than" if gain > 0 else "lower than"
        clauses.append(
            (change[0].name, f"scores {how} {baseline_name(explanation.comparisons[-1], explanation)}")
        )
    for gap in [gap for gap in contests(explanation) if is_held_out(gap.table, explanation)][:1]:
        verbs = {
            "model": "fits better than",
            "challenger": "fits worse than",
            None: "cannot be told apart from",
        }
        clauses.append((gap.table, f"{verbs[winner(gap)]} “{gap.challenger}”"))
    tables = [table_name(table, explanation) for table, _ in clauses]
    where = tables[0] if len(set(tables)) == 1 else "held-out rows"
    return f"On {where} it {', and '.join(clause for _, clause in clauses)}" if clauses else ""


def gap_clause(gap: LevelGap, labels: Labels) -> str:
    prediction, table = labels.explanation.prediction, table_name(gap.table.name, labels.explanation)
    which = f" for {labels.output_name(gap.output)}" if prediction.outputs[1:] else ""
    if prediction.task == "quantile":
        return f"the {quantile_name(gap.claimed)} covers {rounded(100 * gap.found, -1)}% of {table}"
    size = abs(gap.claimed - gap.found)
    # A share of a mean near zero says nothing, and one of a probability would be taken for points.
    is_amount = gap.found > 0 and gap.claimed > 0 and labels.response_style.format != "percent"
    by = f" by {percent(size / gap.found)}" if is_amount else ""
    return f"the model {'over' if gap.claimed > gap.found else 'under'}-predicts {table}{which}{by}"


def gap_sentence(gap: LevelGap, labels: Labels) -> str:
    if labels.explanation.prediction.task == "quantile":
        return f"{capitalised(gap_clause(gap, labels))}."
    predicted, actual = (
        labels.response(mean, abs(gap.claimed - gap.found)) for mean in (gap.claimed, gap.found)
    )
    return (
        f"{capitalised(gap_clause(gap, labels))}: the mean prediction is {predicted}, and the mean actual "
        f"{actual}."
    )


def miss_clause(miss: Miss, labels: Labels) -> str:
    predicted, actual = (
        labels.response(side[miss.output], miss.gap) for side in (miss.bin.predicted, miss.bin.actual)
    )
    which = f" for {labels.output_name(miss.output)}" if miss.bin.actual[1:] else ""
    return (
        f"where {labels.mention(miss.feature)} is {bin_text(miss.feature, miss.bin, labels)}: predicted "
        f"{predicted}{which}, actual {actual}, on {miss.bin.rows:,} of "
        f"{_rows_of(miss.table, labels.explanation)}"
    )


def _rows_of(table: str, explanation: Explanation) -> str:
    return table_name(table, explanation).replace("the main table", "the main table’s rows")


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


def other_task_sentence(whose: str, metrics: Sequence[Metric], explanation: Explanation) -> str:
    """Empty unless the model has a fit, and the other's is of another task."""
    own = next((fit.metrics for fit in table_fits(explanation)), ())
    if not own or are_comparable(own, metrics):
        return ""
    if not metrics:
        return f"No measure of fit applies to what {whose} predicts."
    theirs, ours = (
        listed(map(quantile_name, dict.fromkeys(quantile_levels(side))), 5) or "mean"
        for side in (metrics, own)
    )
    return (
        f"The fit of {whose} is that of the {theirs}, and the model’s that of the {ours}, so they cannot be "
        "compared."
    )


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


def baseline_fit_sentence(explanation: Explanation) -> str:
    baseline, change = explanation.comparison, telling_change(explanation)
    if not (baseline and baseline.fit and table_fits(explanation)):
        return ""
    if change is None:
        return other_task_sentence("the baseline", baseline.fit, explanation) or (
            f"{capitalised(baseline_name(baseline, explanation))} was scored on other rows, so the two fits "
            "cannot be compared."
        )
    table, before, now = change
    return sentences(
        f"On {table_name(table.name, explanation)} the {METRICS[now.name]} is {measure(now.value)}, against "
        f"{measure(before.value)} for {baseline_name(baseline, explanation)}.",
        not is_held_out(table.name, explanation)
        and now.value > before.value
        and "No held-out rows show whether that is more than overfitting.",
    )


def contest_sentence(gap: Difference, explanation: Explanation) -> str:
    won, name, is_unseen = (
        winner(gap),
        f"the challenger “{gap.challenger}”",
        is_held_out(gap.table, explanation),
    )
    ahead = "fits better than" if is_unseen else "is ahead of"
    verdict = {
        "model": f"the model {ahead} {name}",
        "challenger": f"{name} {ahead} the model",
        None: f"the model and {name} fit alike, within chance",
    }[won]
    first, second = (gap.other, gap.model) if won == "challenger" else (gap.model, gap.other)
    return sentences(
        f"On {table_name(gap.table, explanation)}, {verdict}: {METRICS[gap.metric]} {measure(first)} against "
        f"{measure(second)}.",
        won and not is_unseen and "No held-out rows confirm that.",
    )


def has_own_threshold(prediction: Prediction) -> bool:
    usual = 0.5 if prediction.quantity == "probability" else 0
    return prediction.threshold is not None and abs(prediction.threshold - usual) >= 1e-9

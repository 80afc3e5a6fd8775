"""How well the model fits, in words."""

from pdpreport.base.words import listed, sentences
from pdpreport.results.evidence_types import MAIN, Difference
from pdpreport.results.explanation import Explanation, Skill
from pdpreport.results.pieces import Metric
from pdpreport.review.judgements.fit import (
    NEARLY_PERFECT,
    fit_since_baseline,
    fits_of,
    leading_score,
    telling_difference,
    too_good,
    winner,
)
from pdpreport.review.wording.numbers import rounded, significant
from pdpreport.review.wording.terms import Terms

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
    "mean_predicted": "mean prediction",
    "mean_actual": "mean actual",
    "actual_over_predicted": "actual ÷ predicted",
}
ROLES = {"train": "training", "validation": "validation", "test": "test", "production": "production"}


def implausible_sentences(skill: Skill, terms: Terms) -> str:
    prediction = terms.explanation.prediction
    output = terms.output_name([each.label for each in prediction.outputs].index(skill.output))
    which = f" for {output}" * (len(prediction.outputs) > 1)
    if skill.loss == "misordered pairs":
        return (
            f"The model ranks these rows worse than chance{which}: its AUC is "
            f"{rounded(1 - skill.model, -2)}, "
            "and guessing gives 0.5. Check that the target's classes are the right way round."
        )
    return (
        f"The model does worse than a constant on these rows{which}: its mean {skill.loss} is "
        f"{significant(skill.model / (skill.constant or 1))} times that of the mean actual. "
        "Check the target, its unit, and any offset or exposure."
    )


def too_good_sentences(metric: Metric) -> str:
    score = "1" if metric.value >= 1 - 1e-12 else f"{NEARLY_PERFECT} or more"
    return (
        f"The fit is nearly perfect, with {'an AUC' if metric.name == 'auc' else 'an R²'} of {score}. "
        "The model may have learned these very rows by heart, or a feature may give the target away. "
        "Check the fit on rows that it has not seen."
    )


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


def fit_sentence(terms: Terms) -> str:
    """The leading measure on each table."""
    tables = [each for each in fits_of(terms.explanation) if each.kind in ("main", "sample")]
    scores = [(each, score) for each in tables if (score := leading_score(each.metrics))]
    if not scores:
        return "" if tables else "No actuals were given, so the report says nothing about accuracy."
    name = scores[0][1].name
    parts = [
        f"{measure(score.value)} on {table_name(fit.name)}" for fit, score in scores if score.name == name
    ]
    parts = [measure(scores[0][1].value)] if [each.kind for each in tables] == ["main"] else parts
    lowest = "lowest " * (len(terms.explanation.prediction.outputs) > 1)
    return f"The {lowest}{METRICS[name]} is {listed(parts, 5)}."


def since_baseline_sentence(explanation: Explanation) -> str:
    baseline, pair = explanation.comparison, fit_since_baseline(explanation)
    if pair is None:
        is_apart = baseline and baseline.fit and explanation.data.fit
        return (
            "Its fit was measured on other rows, so neither model can be called better." if is_apart else ""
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
    return (
        f"On {'the training rows' if is_training else table_name(difference.table)}, {verdict}: "
        f"{METRICS[difference.metric]} {measure(first)} "
        f"against {measure(second)}."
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

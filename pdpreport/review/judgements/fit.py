"""Whether the fit is too poor, or too good, for this model and this table to belong together."""

from collections.abc import Sequence
from typing import Literal

from pdpreport.results.evidence_types import MAIN, Difference, Fit
from pdpreport.results.explanation import Explanation
from pdpreport.results.pieces import Metric

CLEARLY_WORSE = 1.05  # times the constant's loss, and by more than chance
_FAR_WORSE = 4  # times; one wild prediction can do this and still look like chance
_STANDARD_ERRORS = 3
NEARLY_PERFECT = 0.999
_FEWEST_ROWS = 30
FIT_FALLEN = 0.005  # in AUC or in the share explained
FIT_APART = 0.05  # likewise, between two tables
# Measures without a unit, of which more is better, in the order in which they are preferred.
_SCORES = ("auc", "deviance_explained", "r2")
_LOSSES = ("log_loss", "poisson_deviance", "rmse")


def worse_than_constant(explanation: Explanation) -> list[int]:
    """For each such output, the position of the measure that shows it."""
    data, found = explanation.data, dict[str, int]()
    # A classifier that was fitted on rebalanced classes ranks well, with probabilities far too high.
    ranks_well = {
        each.output
        for each in data.skill
        if each.loss == "misordered pairs" and each.model < each.constant - 2 * each.error
    }
    for at, each in enumerate(data.skill):
        is_beyond_chance = each.model - each.constant > _STANDARD_ERRORS * each.error or (
            each.model > _FAR_WORSE * each.constant and data.effective_rows >= _FEWEST_ROWS
        )
        is_worse = is_beyond_chance and each.model > CLEARLY_WORSE * each.constant
        if (
            is_worse
            and each.output not in ranks_well
            and (each.output not in found or each.loss == "misordered pairs")
        ):
            found[each.output] = at
    return list(found.values())


def too_good(explanation: Explanation) -> Metric | None:
    """Of several classes, one may well stand apart from the rest. Then all must be perfect."""
    data = explanation.data
    scores = [metric for metric in data.fit if metric.name in ("auc", "r2")]
    if not scores or data.effective_rows < _FEWEST_ROWS:
        return None
    telling = (min if explanation.prediction.classes else max)(scores, key=lambda metric: metric.value)
    is_chance = any(each.loss == "misordered pairs" and 4 * each.error > 0.5 for each in data.skill)
    return telling if telling.value >= NEARLY_PERFECT and not is_chance else None


def fits_of(explanation: Explanation) -> tuple[Fit, ...]:
    """With the baseline's. Results of the first release hold the main table's under `data` alone."""
    data, baseline = explanation.data, explanation.comparison
    own = explanation.fits or ((Fit("main", MAIN, data.rows_with_actual, data.fit),) if data.fit else ())
    earlier = (
        (Fit("baseline", baseline.version or "baseline", 0, baseline.fit),)
        if baseline and baseline.fit
        else ()
    )
    return tuple(sorted((*own, *earlier), key=lambda each: each.kind == "segment"))


def leading_score(metrics: Sequence[Metric]) -> Metric | None:
    """Of several outputs, the worst."""
    by_name = ([each for each in metrics if each.name == name] for name in _SCORES)
    return min(next(filter(None, by_name), []), key=lambda each: each.value, default=None)


def fit_since_baseline(explanation: Explanation) -> tuple[Metric, Metric] | None:
    """Before and now, for the output that has lost most. None unless both are of the same rows."""
    baseline, fits = explanation.comparison, fits_of(explanation)
    if not (baseline and baseline.same_actuals and fits and fits[0].kind == "main"):
        return None
    for name in _SCORES:
        before, now = (
            [each for each in side if each.name == name] for side in (baseline.fit, fits[0].metrics)
        )
        if before and len(before) == len(now):
            return max(zip(before, now, strict=True), key=lambda pair: pair[0].value - pair[1].value)
    return None


def telling_difference(fit: Fit, table: str) -> Difference | None:
    """AUC where there is one class to rank, else a loss."""
    found = [each for each in fit.differences if each.table == table]
    names = ("auc",) * (sum(each.metric == "auc" for each in found) == 1) + _LOSSES
    return next((each for name in names for each in found if each.metric == name), None)


def winner(difference: Difference) -> Literal["model", "challenger"] | None:
    if difference.low <= 0 <= difference.high:
        return None
    return "model" if (difference.low > 0) == (difference.metric in _SCORES) else "challenger"

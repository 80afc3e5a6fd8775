"""Whether the fit is too poor, or too good, for this model and this table to belong together."""

from pdpreport.results.explanation import Explanation, Metric

CLEARLY_WORSE = 1.05  # times the constant's loss, and by more than chance
_FAR_WORSE = 4  # times; one wild prediction can do this and still look like chance
_STANDARD_ERRORS = 3
NEARLY_PERFECT = 0.999
_FEWEST_ROWS = 30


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

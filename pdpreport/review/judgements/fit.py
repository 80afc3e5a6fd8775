"""Whether the fit is too poor, or too good, for this model and this table to belong together."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import Literal

from pdpreport.results.evidence_types import Difference, Fit
from pdpreport.results.explanation import Explanation, Skill
from pdpreport.results.pieces import Metric

CLEARLY_WORSE = 1.05  # times the constant's loss, and by more than chance
_FAR_WORSE = 4  # times; one wild prediction can do this and still look like chance
_STANDARD_ERRORS = 3
# Errors of the size that leaves an R² of 0.999 leave 3% of a pinball loss.
NEARLY_PERFECT = {"auc": 0.999, "r2": 0.999, "pinball_explained": 0.97}
_GAP = 0.2  # of the mean actual, or of the share of rows that should lie beyond a quantile
_OFF_LEVEL = 0.05  # of the pinball loss
_FEWEST_ROWS = 30
FIT_FALLEN = 0.005  # in AUC or in the share explained
FIT_APART = 0.05  # likewise, between two tables
# Measures without a unit, of which more is better, in the order in which they are preferred.
_SCORES = ("auc", "deviance_explained", "r2", "pinball_explained")
_LOSSES = ("log_loss", "poisson_deviance", "rmse", "pinball_loss")


def worse_than_constant(explanation: Explanation) -> list[int]:
    """For each such output, the position of the measure that shows it."""
    data, found = explanation.data, dict[str, int]()
    # A classifier may rank well with probabilities that are far too high or too sure.
    ranks_well = {
        skill.output
        for skill in data.skill
        if skill.loss == "misordered pairs" and skill.model < skill.constant - 2 * skill.error
    }
    for at, skill in enumerate(data.skill):
        if (
            _is_clearly_worse(skill, data.effective_rows)
            and skill.output not in ranks_well
            and (skill.output not in found or skill.loss == "misordered pairs")
        ):
            found[skill.output] = at
    return list(found.values())


def _is_clearly_worse(skill: Skill, rows: float) -> bool:
    allowed = skill.constant + skill.allowance
    if skill.model <= CLEARLY_WORSE * allowed:
        return False
    if skill.model > _FAR_WORSE * allowed and rows >= _FEWEST_ROWS:
        return True
    from scipy.special import stdtrit  # slow to import, and most reports never get here

    errors = stdtrit(max(rows - 1, 1), NormalDist().cdf(_STANDARD_ERRORS))
    return bool(skill.model - allowed > errors * skill.error)


def level_gaps(explanation: Explanation) -> Iterator[tuple[int, float, float]]:
    """Each output whose level is off, with the mean or the coverage that it claims and the one found."""
    data, prediction = explanation.data, explanation.prediction
    root_rows = max(data.effective_rows, 1) ** 0.5
    for at, output in enumerate(prediction.outputs):
        fit = {metric.name: metric.value for metric in data.fit if metric.output == output.label}
        if prediction.scale != "link":  # it is left out where a few rows lack an actual
            fit.setdefault("mean_predicted", output.mean)
        if {"mean_predicted", "mean_actual"} <= fit.keys():
            predicted, actual = fit["mean_predicted"], fit["mean_actual"]
            error = (fit.get("rmse") or fit.get("brier", 0.0) ** 0.5) / root_rows
            least = max(_GAP * abs(actual), _STANDARD_ERRORS * error, 1e-6 * prediction.yardstick[at])
            if abs(predicted - actual) > least:
                yield at, predicted, actual
        elif level := quantile_of(output.label, explanation):
            error = (level * (1 - level)) ** 0.5 / root_rows
            least = max(_GAP * min(level, 1 - level), _STANDARD_ERRORS * error)
            # Where many actuals are equal, as zeros are, the right quantile can have almost any coverage.
            matters = any(
                skill.off_level > _OFF_LEVEL * max(skill.model, skill.constant)
                for skill in data.skill
                if skill.output == output.label
            )
            if abs(fit["coverage"] - level) > least and matters:
                yield at, level, fit["coverage"]


def quantile_of(label: str, explanation: Explanation) -> float | None:
    """The level at which this output's fit was measured."""
    return next((metric.at for metric in explanation.data.fit if metric.output == label), None)


def levels_of(metrics: Sequence[Metric]) -> list[float]:
    return [metric.at for metric in metrics if metric.name == "coverage" and metric.at]


def too_good(explanation: Explanation) -> Metric | None:
    data = explanation.data
    is_chance = any(skill.loss == "misordered pairs" and 4 * skill.error > 0.5 for skill in data.skill)
    if is_chance or data.effective_rows < _FEWEST_ROWS:
        return None
    return _nearly_perfect(data.fit, explanation)


def challenger_too_good(difference: Difference, explanation: Explanation) -> Metric | None:
    """Its score on the rows of this difference, if it is both the better and nearly perfect."""
    if winner(difference) != "challenger":
        return None
    own = {
        (metric.name, metric.output): metric.value
        for fit in explanation.fits
        if fit.kind in ("main", "sample") and fit.name == difference.table
        for metric in fit.metrics
    }
    scores = []
    for gap in (gap for fit in explanation.fits for gap in fit.differences):
        if (gap.challenger, gap.table) != (difference.challenger, difference.table):
            continue
        if gap.metric == "auc":
            scores.append(Metric("auc", gap.output, gap.other))
        # Both models are held against one constant, so the ratio of their losses gives its share explained.
        for loss, name, power in (("rmse", "r2", 2), ("pinball_loss", "pinball_explained", 1)):
            if gap.metric == loss and gap.model and (name, gap.output) in own:
                left = (1 - own[name, gap.output]) * (gap.other / gap.model) ** power
                scores.append(Metric(name, gap.output, 1 - left))
    return _nearly_perfect(scores, explanation)


def _nearly_perfect(metrics: Sequence[Metric], explanation: Explanation) -> Metric | None:
    """Of several classes, one may well stand apart from the rest. Then all must be perfect."""
    scores = [metric for metric in metrics if metric.name in NEARLY_PERFECT]
    pick = min if explanation.prediction.classes else max
    telling = pick(scores, key=lambda metric: metric.value, default=None)
    return telling if telling and telling.value >= NEARLY_PERFECT[telling.name] else None


def are_comparable(first: Sequence[Metric], second: Sequence[Metric]) -> bool:
    """Whether both fits are of one task and, if that is a quantile, of the same one."""
    return bool(first and second) and levels_of(first) == levels_of(second)


def fits_of(explanation: Explanation) -> tuple[Fit, ...]:
    """With the baseline's."""
    own, baseline = explanation.fits, explanation.comparison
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
    """Before and now, for the output that has lost most. None unless both are of one task and table."""
    baseline, fits = explanation.comparison, fits_of(explanation)
    if not (baseline and baseline.same_actuals and fits and fits[0].kind == "main"):
        return None
    if not are_comparable(baseline.fit, fits[0].metrics):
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

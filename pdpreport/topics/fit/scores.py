"""The measures of fit: whether they are too poor or too good, and which model they favour."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

from pdpreport.results.evidence_types import MAIN, Difference, Fit
from pdpreport.results.explanation import Explanation, Skill
from pdpreport.results.gate_types import Comparison
from pdpreport.results.pieces import Metric

CLEARLY_WORSE = 1.05  # times the constant's loss, and by more than chance
_FAR_WORSE = 4  # times; one wild prediction can do this and still look like chance
_STANDARD_ERRORS = 3
# Errors of the size that leaves an R² of 0.999 leave 3% of a pinball loss.
NEARLY_PERFECT = {"auc": 0.999, "r2": 0.999, "pinball_explained": 0.97}
LARGE_GAP = 0.2  # of the mean actual, or of the share of rows that should lie beyond a quantile
SLIGHT_GAP = 0.05  # of the predictions' standard deviation, or of a pinball loss
FEWEST_ROWS = 30
FIT_FALLEN = 0.005  # in AUC or in the share explained
FIT_APART = 0.05  # likewise, between two tables
# Measures without a unit, of which more is better, in the order in which they are preferred.
_SCORES = ("auc", "deviance_explained", "r2", "pinball_explained")
_LOSSES = ("log_loss", "poisson_deviance", "rmse", "pinball_loss")
_EXPLAINED = {
    "rmse": ("r2", 2),
    "poisson_deviance": ("deviance_explained", 1),
    "pinball_loss": ("pinball_explained", 1),
}


@dataclass(frozen=True)
class LevelGap:
    """A whole table on which the mean prediction, or a quantile's coverage, is off by more than chance."""

    table: Fit
    output: int
    claimed: float
    found: float
    is_large: bool


def table_fits(explanation: Explanation) -> list[Fit]:
    return [fit for fit in explanation.fits if fit.kind in ("main", "sample") and fit.metrics]


def is_held_out(table: str, explanation: Explanation) -> bool:
    """Unless the main table is said to be other than training data, the samples stand for unseen rows."""
    return (table == MAIN) != (explanation.settings.data_role in (None, "train"))


def leading_score(metrics: Sequence[Metric]) -> Metric | None:
    """Of several outputs, the worst."""
    by_name = ([metric for metric in metrics if metric.name == name] for name in _SCORES)
    return min(next(filter(None, by_name), []), key=lambda metric: metric.value, default=None)


def worse_than_constant(explanation: Explanation) -> list[Skill]:
    """For each such output, the measure that shows it."""
    data, found = explanation.data, dict[str, Skill]()
    # A classifier may rank well with probabilities that are far too high or too sure.
    ranks_well = {
        skill.output
        for skill in data.skill
        if skill.loss == "misordered pairs" and skill.model < skill.constant - 2 * skill.error
    }
    for skill in data.skill:
        if (
            _is_clearly_worse(skill, data.effective_rows)
            and skill.output not in ranks_well
            and (skill.output not in found or skill.loss == "misordered pairs")
        ):
            found[skill.output] = skill
    return list(found.values())


def _is_clearly_worse(skill: Skill, rows: float) -> bool:
    allowed = skill.constant + skill.allowance
    if skill.model <= CLEARLY_WORSE * allowed:
        return False
    if skill.model > _FAR_WORSE * allowed and rows >= FEWEST_ROWS:
        return True
    from scipy.special import stdtrit  # slow to import, and most reports never get here

    errors = stdtrit(max(rows - 1, 1), NormalDist().cdf(_STANDARD_ERRORS))
    return bool(skill.model - allowed > errors * skill.error)


def level_gaps(explanation: Explanation) -> list[LevelGap]:
    """The largest first, as a share of what was found."""
    gaps = [gap for fit in table_fits(explanation) for gap in _level_gaps(fit, explanation)]
    return sorted(gaps, key=lambda gap: (not gap.is_large, -abs(gap.claimed / (gap.found or 1e-300) - 1)))


def _level_gaps(fit: Fit, explanation: Explanation) -> Iterator[LevelGap]:
    data, prediction = explanation.data, explanation.prediction
    # A sample's weights are taken to be as uneven as the main table's.
    root_rows = max(fit.rows * (data.effective_rows / data.rows_with_actual if data.fit else 1), 1) ** 0.5
    for at, output in enumerate(prediction.outputs):
        found = {metric.name: metric for metric in fit.metrics if metric.output == output.label}
        values = {name: metric.value for name, metric in found.items()}
        if (
            fit.kind == "main" and prediction.scale != "link"
        ):  # it is left out where a few rows lack an actual
            values.setdefault("mean_predicted", output.mean)
        if {"mean_predicted", "mean_actual"} <= values.keys():
            predicted, actual = values["mean_predicted"], values["mean_actual"]
            error = (values.get("rmse") or values.get("brier", 0.0) ** 0.5) / root_rows
            gap, spread = abs(predicted - actual), output.sd if prediction.scale != "link" else abs(actual)
            is_large = gap > LARGE_GAP * abs(actual)
            if gap > max(_STANDARD_ERRORS * error, 1e-6 * spread) and (is_large or gap > SLIGHT_GAP * spread):
                yield LevelGap(fit, at, predicted, actual, is_large)
        elif "coverage" in found and (level := found["coverage"].at):
            error = (level * (1 - level)) ** 0.5 / root_rows
            least = max(LARGE_GAP * min(level, 1 - level), _STANDARD_ERRORS * error)
            # Where many actuals are equal, as zeros are, the right quantile can have almost any coverage.
            matters = fit.kind == "main" and any(
                skill.off_level > SLIGHT_GAP * max(skill.model, skill.constant)
                for skill in data.skill
                if skill.output == output.label
            )
            if abs(values["coverage"] - level) > least and matters:
                yield LevelGap(fit, at, level, values["coverage"], True)


def quantile_levels(metrics: Sequence[Metric]) -> list[float]:
    return [metric.at for metric in metrics if metric.name == "coverage" and metric.at]


def are_comparable(first: Sequence[Metric], second: Sequence[Metric]) -> bool:
    """Whether both fits are of one task and, if that is a quantile, of the same one."""
    return bool(first and second) and quantile_levels(first) == quantile_levels(second)


def too_good(explanation: Explanation) -> Metric | None:
    data = explanation.data
    is_chance = any(skill.loss == "misordered pairs" and 4 * skill.error > 0.5 for skill in data.skill)
    return None if is_chance or data.effective_rows < FEWEST_ROWS else nearly_perfect(data.fit, explanation)


def nearly_perfect(metrics: Sequence[Metric], explanation: Explanation) -> Metric | None:
    """Of several classes, one may well stand apart from the rest. Then all must be perfect."""
    scores = [metric for metric in metrics if metric.name in NEARLY_PERFECT]
    pick = min if explanation.prediction.classes else max
    telling = pick(scores, key=lambda metric: metric.value, default=None)
    return telling if telling and telling.value >= NEARLY_PERFECT[telling.name] else None


def challenger_scores(challenger: str, table: Fit, explanation: Explanation) -> list[Metric]:
    """Both models are held against one constant, so the ratio of their losses gives its share explained."""
    own, scores = {(metric.name, metric.output): metric.value for metric in table.metrics}, []
    for gap in (gap for fit in explanation.fits for gap in fit.differences):
        if (gap.challenger, gap.table) != (challenger, table.name):
            continue
        name, power = _EXPLAINED.get(gap.metric, ("", 1))
        if gap.metric == "auc":
            scores.append(Metric("auc", gap.output, gap.other))
        elif gap.model and (name, gap.output) in own:
            left = (1 - own[name, gap.output]) * (gap.other / gap.model) ** power
            scores.append(Metric(name, gap.output, 1 - left))
    return scores


def contests(explanation: Explanation) -> list[Difference]:
    """The measure that tells, for each challenger: on the held-out tables, or else on any."""
    found = []
    for fit in explanation.fits:
        tables = list(dict.fromkeys(gap.table for gap in fit.differences))
        for table in [table for table in tables if is_held_out(table, explanation)] or tables:
            gaps = [gap for gap in fit.differences if gap.table == table]
            has_one_class = sum(gap.metric == "auc" for gap in gaps) == 1
            names = ("auc", *_LOSSES) if has_one_class else _LOSSES
            found += [gap for name in names for gap in gaps if gap.metric == name][:1]
    return sorted(found, key=lambda gap: ("challenger", None, "model").index(winner(gap)))


def winner(difference: Difference) -> Literal["model", "challenger"] | None:
    if difference.low <= 0 <= difference.high:
        return None
    return "model" if (difference.low > 0) == (difference.metric in _SCORES) else "challenger"


def baseline_metrics(baseline: Comparison, table: Fit, explanation: Explanation) -> Sequence[Metric]:
    """Its fit on this very table, if it holds one, of the same task."""
    metrics = baseline.fit if baseline.same_actuals and table.kind == "main" else ()
    for sample in explanation.compared:
        if (sample.kind, sample.name) == (table.kind, table.name):
            digests = {sample.fingerprint, sample.file and sample.file.sha256}
            metrics = next((old.metrics for old in baseline.sample_fits if digests & set(old.digests)), ())
    return metrics if are_comparable(metrics, table.metrics) else ()


def fit_change(baseline: Comparison, table: Fit, explanation: Explanation) -> tuple[Metric, Metric] | None:
    """Before and now, for the output that has lost most."""
    sides = baseline_metrics(baseline, table, explanation), table.metrics
    for name in _SCORES:
        before, now = ([metric for metric in side if metric.name == name] for side in sides)
        if before and len(before) == len(now):
            return max(zip(before, now, strict=True), key=lambda pair: pair[0].value - pair[1].value)
    return None


def fit_since_baseline(explanation: Explanation) -> tuple[Metric, Metric] | None:
    """On the main table."""
    mains, baseline = [fit for fit in table_fits(explanation) if fit.kind == "main"], explanation.comparison
    return fit_change(baseline, mains[0], explanation) if baseline and mains else None


def telling_change(explanation: Explanation) -> tuple[Fit, Metric, Metric] | None:
    """Since the latest baseline: on held-out rows if both have some, and of several tables the worst."""
    baseline = explanation.comparison
    found = [
        (fit, *pair)
        for fit in table_fits(explanation)
        if baseline and (pair := fit_change(baseline, fit, explanation))
    ]
    return max(
        found,
        key=lambda one: (is_held_out(one[0].name, explanation), one[1].value - one[2].value),
        default=None,
    )

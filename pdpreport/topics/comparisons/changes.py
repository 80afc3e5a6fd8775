"""How far each curve has moved from a counterpart's."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pdpreport.config.settings import Value
from pdpreport.results.explanation import Explanation, Prediction
from pdpreport.results.pieces import Change

LARGE_CHANGE = 0.1  # of the predictions' standard deviation
_FAR_LARGER = 3  # a steeper line alone gives about twice the change at the ends of a normal column


@dataclass(frozen=True)
class ChangeReading:
    change: Change
    output: int
    max_change: float
    mean_change: float
    value: Value  # where the change is largest
    before: float
    after: float
    weighted_change: float  # the mean change, by where the rows lie
    level_shift: float  # of the run's curve from the other, in their means over the data
    shape_change: float  # the largest gap once both are centred
    shape_at: int  # the point where that is


def read_changes(changes: Iterable[Change], prediction: Prediction) -> tuple[ChangeReading, ...]:
    """One for each feature and output, from the largest change down. Rounding counts as no change."""
    readings = []
    for change in changes:
        for output, (before, after) in enumerate(zip(change.before, change.after, strict=True)):
            if change.values:
                signed, noise = np.subtract(after, before), prediction.noise[output]
                signed[np.abs(signed) <= noise] = 0
                gaps, shares = np.abs(signed), change.shares or None
                shift, at = float(np.average(signed, weights=shares)), int(gaps.argmax())
                if change.mean_before:
                    shift = after[0] - change.mean_before[output]
                bends = np.abs(signed - shift) * (np.abs(signed - shift) > 2 * noise)
                sizes = float(gaps[at]), float(gaps.mean()), change.values[at], before[at], after[at]
                parts = (
                    float(np.average(gaps, weights=shares)),
                    shift * (abs(shift) > noise),
                    float(bends.max()),
                )
                readings.append(ChangeReading(change, output, *sizes, *parts, int(bends.argmax())))
    return tuple(sorted(readings, key=lambda reading: -reading.max_change))


def any_value(change: Change) -> bool:
    """Whether the two curves share more than the missing value."""
    return any(value is not None for value in change.values)


def changes_beyond_charts(explanation: Explanation) -> list[ChangeReading]:
    """Changes that are far larger outside a chart than in it, or that pass `max_change` only there."""
    prediction, limit, baseline = (
        explanation.prediction,
        explanation.config.checks.max_change,
        explanation.comparison,
    )
    if baseline is None:
        return []
    drawn = {
        (found.change.feature, found.output): found.max_change
        for found in read_changes(baseline.changes, prediction)
    }
    beyond: dict[str, ChangeReading] = {}
    for found in read_changes(baseline.whole, prediction):
        if found.change.feature in (*baseline.features_added, *baseline.features_removed):
            continue
        seen = drawn.get((found.change.feature, found.output), 0.0)
        is_large = found.max_change >= max(
            LARGE_CHANGE * prediction.yardstick[found.output], _FAR_LARGER * seen
        )
        if is_large or (limit is not None and seen <= limit < found.max_change):
            beyond.setdefault(found.change.feature, found)
    return list(beyond.values())


def by_shape(readings: Iterable[ChangeReading], prediction: Prediction) -> tuple[ChangeReading, ...]:
    """Each feature once, from the largest change of shape down."""
    firsts: dict[str, ChangeReading] = {}
    for each in sorted(
        readings, key=lambda each: -round(each.shape_change / prediction.yardstick[each.output], 7)
    ):
        firsts.setdefault(each.change.feature, each)
    return tuple(firsts.values())

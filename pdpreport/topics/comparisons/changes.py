"""How far each curve has moved from a counterpart's."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pdpreport.config.settings import Value
from pdpreport.results.explanation import Prediction
from pdpreport.results.gate_types import Comparison
from pdpreport.results.pieces import Change

LARGE_CHANGE = 0.1  # of the predictions' standard deviation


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


def all_changes(baseline: Comparison, prediction: Prediction) -> tuple[ChangeReading, ...]:
    """For each curve the largest change that was measured, whether or not a limit was held to it."""
    largest: dict[tuple[str, int], ChangeReading] = {}
    for reading in read_changes(
        (*baseline.judged, *(() if baseline.is_whole else baseline.whole)), prediction
    ):
        largest.setdefault((reading.change.feature, reading.output), reading)
    return tuple(largest.values())


def is_large(reading: ChangeReading, prediction: Prediction) -> bool:
    return reading.max_change >= LARGE_CHANGE * prediction.yardstick[reading.output]


def by_shape(readings: Iterable[ChangeReading], prediction: Prediction) -> tuple[ChangeReading, ...]:
    """Each feature once, from the largest change of shape down."""
    firsts: dict[str, ChangeReading] = {}
    for reading in sorted(
        readings, key=lambda one: -round(one.shape_change / prediction.yardstick[one.output], 7)
    ):
        firsts.setdefault(reading.change.feature, reading)
    return tuple(firsts.values())

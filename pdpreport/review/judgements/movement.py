"""How far each curve has moved since the baseline."""

from dataclasses import dataclass

import numpy as np

from pdpreport.config.settings import Value
from pdpreport.results.explanation import Change, Comparison, Prediction


@dataclass(frozen=True)
class ChangeReading:
    change: Change
    output: int
    max_change: float
    mean_change: float
    value: Value  # where the change is largest
    before: float
    after: float


def read_changes(comparison: Comparison | None, prediction: Prediction) -> tuple[ChangeReading, ...]:
    """One for each feature and output, from the largest change down. Rounding counts as no change."""
    readings = []
    for change in comparison.changes if comparison else ():
        for output, (before, after) in enumerate(zip(change.before, change.after, strict=True)):
            if change.values:
                gaps = np.abs(np.subtract(after, before))
                gaps[gaps <= prediction.noise[output]] = 0
                at = int(gaps.argmax())
                sizes = float(gaps[at]), float(gaps.mean())
                readings.append(
                    ChangeReading(change, output, *sizes, change.values[at], before[at], after[at])
                )
    return tuple(sorted(readings, key=lambda reading: -reading.max_change))


def any_value(change: Change) -> bool:
    """Whether the two curves share more than the missing value."""
    return any(value is not None for value in change.values)

"""What samples, challengers and segments show beside the model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import Compared, Stability
from pdpreport.results.explanation import Explanation
from pdpreport.results.pieces import Change
from pdpreport.topics.comparisons.changes import ChangeReading, by_shape, read_changes
from pdpreport.topics.levels import axis_of, thin_values

PSI_MOVED, PSI_FAR = 0.1, 0.25  # the usual marks
_BY_CHANCE = 0.05  # shared between the features
# The change of shape, as a share of the predictions' standard deviation, from which two curves differ.
DIFFERS_FROM = {"sample": 0.1, "challenger": 0.25, "segment": 0.25}


@dataclass(frozen=True)
class ComparedReading:
    compared: Compared
    changes: tuple[ChangeReading, ...]  # each feature once, from the largest change of shape down
    differing: tuple[ChangeReading, ...]
    moved: tuple[Stability, ...]  # a sample's inputs, from the furthest moved down


def read_compared(explanation: Explanation) -> tuple[ComparedReading, ...]:
    """From the least alike down."""
    prediction, readings = explanation.prediction, []
    by_level = (
        feature for feature in explanation.features if explanation.compared and axis_of(feature) == "levels"
    )
    thin = {feature.name: thin_values(feature, explanation) for feature in by_level}
    for compared in explanation.compared:
        changes, line = (
            by_shape(
                read_changes((_solid(change, thin) for change in compared.changes), prediction), prediction
            ),
            DIFFERS_FROM[compared.kind],
        )
        differing = tuple(
            one for one in changes if one.shape_change >= line * prediction.yardstick[one.output]
        )
        # Small tables pass the usual marks by chance alone.
        moved = [
            one
            for one in compared.stability
            if one.psi >= PSI_MOVED and one.chance < _BY_CHANCE / len(compared.stability)
        ]
        readings.append(
            ComparedReading(compared, changes, differing, tuple(sorted(moved, key=lambda one: -one.psi)))
        )
    return tuple(
        sorted(readings, key=lambda reading: -max((one.shape_change for one in reading.changes), default=0))
    )


def _solid(change: Change, thin: Mapping[str, set[Value]]) -> Change:
    """Without the levels that are too rare to make a headline."""
    kept = [value not in thin.get(change.feature, ()) for value in change.values]
    if sum(kept) < 2:
        return change
    before, after = (
        tuple(tuple(compress(line, kept)) for line in side) for side in (change.before, change.after)
    )
    values, shares = tuple(compress(change.values, kept)), tuple(compress(change.shares, kept))
    return replace(change, values=values, before=before, after=after, shares=shares if any(shares) else ())

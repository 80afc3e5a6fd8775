"""What samples, challengers and segments show beside the model."""

from dataclasses import dataclass

from pdpreport.results.evidence_types import Compared, Stability
from pdpreport.results.explanation import Explanation
from pdpreport.topics.comparisons.changes import ChangeReading, by_shape, read_changes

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
    prediction = explanation.prediction

    def read(compared: Compared) -> ComparedReading:
        changes, line = (
            by_shape(read_changes(compared.changes, prediction), prediction),
            DIFFERS_FROM[compared.kind],
        )
        # Small tables pass the usual marks by chance alone.
        moved = [
            each
            for each in compared.stability
            if each.psi >= PSI_MOVED and each.chance < _BY_CHANCE / len(compared.stability)
        ]
        differing = tuple(
            each for each in changes if each.shape_change >= line * prediction.yardstick[each.output]
        )
        return ComparedReading(compared, changes, differing, tuple(sorted(moved, key=lambda each: -each.psi)))

    return tuple(map(read, explanation.compared))

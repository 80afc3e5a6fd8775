"""Features that are moved together, through combinations that the data has."""

from dataclasses import dataclass

import numpy as np

from pdpreport.base.words import letter
from pdpreport.results.explanation import Explanation, Group

_STRONGER = 1.75  # a group is strong together from this multiple of its strongest member's range
_MATTERS = 0.25  # and from this share of the predictions' standard deviation


@dataclass(frozen=True)
class GroupReading:
    group: Group
    number: int
    cluster: int | None  # its place among the clusters; None for a group that the user named
    output: int
    alone: dict[str, float]  # each explained member's own range
    joint: float
    matters: bool
    strong_together: bool

    @property
    def title(self) -> str:
        return str(self.group.name) if self.cluster is None else f"Cluster {letter(self.cluster)}"

    @property
    def anchor(self) -> str:
        return f"group-{self.number}"


def read_groups(explanation: Explanation) -> tuple[GroupReading, ...]:
    """The user's groups, then the clusters from the largest joint effect down."""
    yardstick = np.array(explanation.prediction.yardstick)
    curves = {feature.name: feature.curve.pd for feature in explanation.features}
    named = sum(group.name is not None for group in explanation.groups)

    def relative_ranges(group: Group) -> np.ndarray:
        return np.asarray(np.ptp(group.pd, axis=1) / yardstick if group.pd else 0 * yardstick).round(7)

    def read(number: int, group: Group) -> GroupReading:
        output = int(relative_ranges(group).argmax())
        alone = {name: float(np.ptp(curves[name][output])) for name in group.members if name in curves}
        joint = float(np.ptp(group.pd[output])) if group.pd else 0.0
        matters = bool(joint >= _MATTERS * yardstick[output])
        strong = matters and len(alone) == len(group.members) and joint >= _STRONGER * max(alone.values())
        cluster = None if number < named else number - named
        return GroupReading(group, number, cluster, output, alone, joint, matters, strong)

    ordered = sorted(
        explanation.groups, key=lambda group: (group.name is None, -relative_ranges(group).max())
    )
    return tuple(read(number, group) for number, group in enumerate(ordered))

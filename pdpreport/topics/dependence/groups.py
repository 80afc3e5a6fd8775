"""What features do together: groups moved as one, and interactions."""

from dataclasses import dataclass

import numpy as np

from pdpreport.results.definitions import PAIR_FROM
from pdpreport.results.explanation import Explanation, Group, Interaction, OnLinkScale, Pair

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
    return tuple(read(*each) for each in enumerate(ordered))


def explained_share(explanation: Explanation) -> float | None:
    """The share of the predictions' variance that the one-way curves explain, for the worst output."""
    totals = [total for total in judged_interactions(explanation).total_h2 if total is not None]
    return 1 - max(totals) if totals else None


def strongest_output(interaction: Interaction, explanation: Explanation) -> int:
    return int((np.array(interaction.h) / judged_interactions(explanation).yardstick).round(7).argmax())


def real_pairs(explanation: Explanation) -> list[Pair]:
    """Those drawn that were asked for, or that interact on the scale on which interactions are judged."""
    judged = judged_interactions(explanation)
    strong = [
        each.features for each in judged.strengths if max(np.divide(each.h, judged.yardstick)) >= PAIR_FROM
    ]
    if explanation.settings.pairs is not None:
        return list(explanation.interactions.pairs)
    return [
        pair
        for features in strong
        for pair in (*explanation.interactions.pairs, *judged.pairs)
        if pair.features == features
    ]


def judged_interactions(explanation: Explanation) -> OnLinkScale:
    """On the link scale where the model has one: there, a logistic regression has none."""
    found = explanation.interactions
    return found.on_link_scale or OnLinkScale(
        explanation.prediction.yardstick, found.total_h2, found.strengths
    )

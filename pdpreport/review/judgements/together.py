"""What features do together: groups moved as one, and interactions."""

from dataclasses import dataclass

import numpy as np

from pdpreport.results.explanation import Explanation, Group, Interaction
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms

_STRONGER = 1.75  # a group is strong together from this multiple of its strongest member's range
_MATTERS = 0.25  # and from this share of the predictions' standard deviation


@dataclass(frozen=True)
class GroupReading:
    group: Group
    number: int
    title: str
    letter: str  # empty for a group that the user named
    output: int
    alone: dict[str, float]  # each explained member's own range
    matters: bool
    strong_together: bool
    sentence: str


def read_groups(explanation: Explanation, terms: Terms) -> tuple[GroupReading, ...]:
    """The user's groups, then the clusters from the largest joint effect down."""
    yardstick = np.array(explanation.prediction.yardstick)

    def relative_ranges(group: Group) -> np.ndarray:
        return np.asarray(np.ptp(group.pd, axis=1) / yardstick if group.pd else 0 * yardstick).round(7)

    ordered = sorted(
        explanation.groups, key=lambda group: (group.name is None, -relative_ranges(group).max())
    )
    named = sum(group.name is not None for group in ordered)
    return tuple(
        _read(
            group,
            number,
            "" if number < named else _letter(number - named),
            int(relative_ranges(group).argmax()),
            terms,
        )
        for number, group in enumerate(ordered)
    )


def explained_share(explanation: Explanation) -> float | None:
    """The share of the predictions' variance that the one-way curves explain, for the worst output."""
    totals = [total for total in explanation.interactions.total_h2 if total is not None]
    return 1 - max(totals) if totals else None


def explained_sentence(explanation: Explanation) -> str:
    share, rows = explained_share(explanation), explanation.method.interaction_rows
    if share is None:
        return f"The predictions do not vary over the {rows:,} rows examined, so there is nothing to explain."
    if share == 1:
        return f"The one-way curves add up to the predictions exactly, on the {rows:,} rows examined."
    incomplete = any(column.read for column in explanation.data.left_out)
    rest = "interactions, and inputs that have no curve here" if incomplete else "interactions"
    if share <= 0:
        return (
            "Added up, the one-way curves do no better than a constant at reproducing the predictions: "
            f"the model lies in {rest}."
        )
    worst = " for the output that they explain least" if len(explanation.prediction.outputs) > 1 else ""
    amount = percent(min(share, 0.999))
    return (
        f"Added up, the one-way curves explain {'' if ' ' in amount else 'about '}{amount} of the "
        "variance of the "
        f"predictions{worst}. The rest is due to {rest}."
    )


def strongest_output(interaction: Interaction, explanation: Explanation) -> int:
    return int((np.array(interaction.h) / explanation.prediction.yardstick).round(7).argmax())


def _letter(index: int) -> str:
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _read(group: Group, number: int, letter: str, output: int, terms: Terms) -> GroupReading:
    title = f"Cluster {letter}" if group.name is None else group.name
    alone = {
        name: float(np.ptp(terms.features[name].curve.pd[output]))
        for name in group.members
        if name in terms.features
    }
    if not group.pd:
        sentence = "The data has too few typical combinations of these features to move them together."
        return GroupReading(group, number, title, letter, output, alone, False, False, sentence)
    joint = float(np.ptp(group.pd[output]))
    sentence = f"Moved together, they shift {terms.subject(output)} by {terms.size(joint)}"
    matters, strong = joint >= _MATTERS * terms.explanation.prediction.yardstick[output], False
    if len(alone) == len(group.members):
        least, most = terms.size(min(alone.values())), terms.size(max(alone.values()))
        sentence += f"; one at a time, by {least if least == most else f'{least} to {most}'}"
        strong = matters and joint >= _STRONGER * max(alone.values())
    sentence += ". So they are strong together, and by comparison each looks weak alone." if strong else "."
    return GroupReading(group, number, title, letter, output, alone, matters, strong, sentence)

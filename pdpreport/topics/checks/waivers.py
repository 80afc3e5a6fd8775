"""Whether a waiver accepts a breach."""

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pdpreport.config.config_file import Waiver
from pdpreport.config.rules import Rule
from pdpreport.results.explanation import Explanation

Standing = Literal["holds", "expired", "exceeded", "unbounded", "unproved"]
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class Plea:
    """A waiver beside a breach that it names."""

    waiver: Waiver
    feature: str | None
    standing: Standing


def pleas_for(
    rule: Rule,
    breaches: Mapping[str | None, float],
    explanation: Explanation,
    accepts_anything: Callable[[float], bool],
    bound: float = 0.0,
) -> Iterator[Plea]:
    """`bound` is how large a breach may be that was not found."""
    # The run's own date: the report's is the owner's to set, and a redrawn report keeps its verdict.
    day = datetime.datetime.fromisoformat(explanation.record.created).date()
    for feature, size in breaches.items():
        for waiver in explanation.config.waivers:
            if waiver.check != rule.check or waiver.feature not in (feature, rule.feature):
                continue
            standing: Standing = "holds"
            if waiver.until < day:
                standing = "expired"
            elif size > waiver.up_to * _ROUNDING:
                standing = "exceeded"
            elif accepts_anything(waiver.up_to):
                standing = "unbounded"
            elif bound > waiver.up_to * _ROUNDING:
                standing = "unproved"
            yield Plea(waiver, feature, standing)


def is_accepted(breaches: Mapping[str | None, float], pleas: Sequence[Plea]) -> bool:
    return breaches.keys() <= {plea.feature for plea in pleas if plea.standing == "holds"}

"""A kind of finding: its code, title, severity, rule and words, in one object."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pdpreport.results.verdicts import Severity

if TYPE_CHECKING:
    from pdpreport.topics.review import Review


@dataclass(frozen=True)
class Found:
    """What a rule found in one report."""

    evidence: str
    features: Sequence[str] = ()  # the most important first
    advice: str = ""  # in place of the rule's own
    severity: Severity | None = None  # likewise
    place: str = ""  # likewise


Rule = Callable[["Review"], Found | list[Found] | None]


@dataclass(frozen=True)
class FindingKind:
    code: str  # which never changes its meaning
    title: str
    severity: Severity
    when: str  # for the docs; σ is the predictions' standard deviation
    advice: str  # a sentence that says what to do
    place: str  # the anchor of its evidence; without one, its first feature's curve
    rule: Rule


def finding(
    code: str, title: str, severity: Severity, *, when: str, advice: str, place: str = ""
) -> Callable[[Rule], FindingKind]:
    """Declare a finding in a topic's findings.py. All that its rule finds in a report is one finding."""
    return lambda rule: FindingKind(code, title, severity, when, advice, place, rule)


@dataclass(frozen=True)
class Raised:
    """A finding as the pages show it."""

    code: str
    title: str
    severity: Severity
    features: tuple[str, ...]
    evidence: str
    advice: str
    place: str

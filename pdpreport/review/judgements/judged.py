"""What the rules read, and what they raise."""

from dataclasses import dataclass
from functools import cached_property

from pdpreport.results.explanation import Explanation
from pdpreport.results.verdicts import Code, Severity
from pdpreport.review.judgements.beside import ComparedReading
from pdpreport.review.judgements.misses import Miss
from pdpreport.review.judgements.movement import ChangeReading
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.together import GroupReading


@dataclass(frozen=True)
class Judged:
    explanation: Explanation
    features: tuple[FeatureReading, ...]
    groups: tuple[GroupReading, ...]
    changes: tuple[ChangeReading, ...]  # since the baseline
    compared: tuple[ComparedReading, ...]
    misses: tuple[Miss, ...]

    @cached_property
    def readings(self) -> dict[str, FeatureReading]:
        return {each.name: each for each in self.features}


@dataclass(frozen=True)
class Flag:
    """A finding before it is worded."""

    code: Code
    severity: Severity
    features: tuple[str, ...] = ()  # the most important first
    about: int = 0  # the position of the output, group, check or notice that it is about
    numbers: tuple[float, ...] = ()
    of: int | None = None  # the position of the sample, challenger or segment

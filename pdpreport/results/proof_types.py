"""Whether an expectation holds for every possible input. Part of the results format."""

from dataclasses import dataclass
from typing import Literal

from pdpreport.config.settings import Value
from pdpreport.results.pieces import Index, Size


@dataclass(frozen=True)
class Counterexample:
    """Two made-up inputs that differ in one feature, and the model's own predictions for them."""

    start: Value
    end: Value
    before: float
    after: float
    step: Size  # the move against the expectation
    # What they share. None if only the values of a real row would show it.
    others: tuple[tuple[str, Value], ...] | None
    position: Index = 0  # of the feature among them, in the model's order

    def inputs(self, feature: str) -> list[list[tuple[str, Value]]]:
        others, at = self.others or (), self.position
        return [[*others[:at], (feature, value), *others[at:]] for value in (self.start, self.end)]


@dataclass(frozen=True)
class Proof:
    outcome: Literal["proved", "refuted", "undecided"]
    output: str | None  # None where it is about several
    bound: Size | None = None  # no input moves against the expectation by more
    counterexample: Counterexample | None = None
    reason: str = ""  # why it is undecided, as a clause that follows "because"

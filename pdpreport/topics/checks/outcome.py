"""A kind of check, and what comes of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from pdpreport.config.config_file import CheckName, Whom
from pdpreport.config.rules import Rule
from pdpreport.results.explanation import Explanation, Prediction
from pdpreport.results.gate_types import Breach, Comparison, Trial
from pdpreport.results.pieces import Metric
from pdpreport.results.proof_types import Proof
from pdpreport.results.verdicts import Status
from pdpreport.topics.checks.waivers import Plea
from pdpreport.topics.comparisons.changes import ChangeReading
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import significant

VERBS = {"increasing": "fall", "decreasing": "rise", "flat": "move"}
# Why a check was not tested in full, or was decided without a measurement.
Reason = Literal[
    "unread",
    "read as dummies",
    "no curve",
    "one value",
    "set later",
    "no baseline",
    "nothing to measure",
    "uncompared",
    "cannot fail",
    "in doubt",
    "undecided",
    "unconfirmed tie",
]


@dataclass(frozen=True)
class Outcome:
    rule: Rule
    sizes: Mapping[str | None, float] = field(default_factory=dict)  # what was measured, by feature
    reason: Reason | None = None
    status: Status = "not tested"
    names: tuple[str, ...] = ()  # the columns that kept it from being tested
    doubt: str = ""  # a clause that follows "because"
    trial: Trial | None = None
    breach: tuple[Whom, Breach] | None = None  # the largest
    baseline: Comparison | None = None  # the one from which the model is furthest
    reading: ChangeReading | None = None  # of the curve that changed most
    fits: tuple[Metric, Metric] | None = None  # the baseline's, and the model's
    dropped_since: Comparison | None = None  # the baseline whose check this was
    pleas: tuple[Plea, ...] = ()
    table: str = ""  # on which its value was measured

    @property
    def value(self) -> float | None:
        return max(self.sizes.values(), default=None)

    @property
    def feature(self) -> str | None:
        """The one that it is about, or else the one that comes nearest to the limit."""
        return self.rule.feature or max(self.sizes, key=self.sizes.__getitem__, default=None)

    @property
    def breaches(self) -> dict[str | None, float]:
        """What a waiver is held against: the size itself or, under a floor, the shortfall."""
        limit = self.rule.limit
        if self.rule.is_floor:
            return {name: limit - size for name, size in self.sizes.items() if size < limit}
        return {name: size for name, size in self.sizes.items() if size > limit}

    @property
    def proof(self) -> Proof | None:
        return self.trial.proof if self.trial and self.rule.holds_for == "any input" else None

    @property
    def blocks_release(self) -> bool:
        return self.status in ("failed", "not tested")


@dataclass(frozen=True)
class Words:
    claim: str
    result: str = ""  # what decides it, in brief
    scope: str = ""  # what else was tried, and what was not


def _exceeds_any_probability(size: float, prediction: Prediction) -> bool:
    is_probability = prediction.quantity == "probability" or prediction.reads_as_probability
    return size >= 1 and is_probability and prediction.scale == "response"


@dataclass(frozen=True)
class CheckKind:
    name: CheckName
    meaning: str  # for the docs
    measure: Callable[[Rule, Trial | None, Explanation], Outcome]
    words: Callable[[Outcome, Labels], Words]
    remedy: Callable[[Outcome, Labels], str]  # what would mend a failure, as a clause
    # A size in the check's units, and whether nothing could exceed it.
    amount: Callable[[float, Labels], str] = lambda size, labels: labels.size(size, 6, trim=True)
    is_unreachable: Callable[[float, Prediction], bool] = _exceeds_any_probability
    place: str = ""  # the anchor of its evidence, where that is no curve


def telling_digits(number: float, limit: float) -> int:
    """Enough to show on which side of the limit a number lies."""
    return next((n for n in range(2, 16) if significant(number, n) != significant(limit, n)), 6)


def size_beside(size: float, limit: float, labels: Labels) -> str:
    return labels.size(size, telling_digits(size, limit), trim=True)

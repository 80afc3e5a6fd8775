"""Checks and findings as the results file and the templates have them."""

import re
from dataclasses import dataclass
from typing import Literal

Status = Literal["failed", "not tested", "passed", "not applicable"]
CheckName = Literal["increasing", "decreasing", "flat", "max_change", "max_unlikely_share"]
Severity = Literal["serious", "caution", "note"]
# Codes never change their meaning. Within a severity, findings come in this order.
Code = Literal[
    "check-failed",
    "constant-prediction",
    "version-mismatch",
    "independence",
    "unseen-levels",
    "fit-gap",
    "largest-effect",
    "baseline-change",
    "baseline-structure",
    "opposite-effects",
    "strong-together",
    "dependent-cluster",
    "ale-disagrees",
    "interactions",
    "undrawn-effect",
    "dependent-feature",
    "sampling-error",
    "no-curve",
]
# The release in which a code first appeared, unless that was the first. Earlier files cannot hold it.
_ADDED_IN: dict[str, tuple[int, ...]] = {}


def is_later_code(code: str, release: str) -> bool:
    return tuple(map(int, re.findall(r"\d{1,9}", release))) < _ADDED_IN.get(code, ())


@dataclass(frozen=True)
class Check:
    check: CheckName
    feature: str | None
    status: Status
    claim: str
    detail: str

    @property
    def blocks_release(self) -> bool:
        """A check that could not be tested has not passed."""
        return self.status in ("failed", "not tested")


@dataclass(frozen=True)
class Finding:
    code: Code
    severity: Severity
    features: tuple[str, ...]  # the most important first
    message: str

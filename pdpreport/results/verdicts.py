"""Checks and findings as the results file and the templates have them."""

from dataclasses import dataclass
from typing import Literal

from pdpreport.config.config_file import CheckName

Status = Literal["failed", "not tested", "waived", "passed", "not applicable"]
Severity = Literal["serious", "caution", "note"]
# Codes never change their meaning. Within a severity, findings come in this order.
Code = Literal[
    "check-failed",
    "pass-contradicted",
    "constraint-broken",
    "constant-prediction",
    "unsteady-model",
    "fit-implausible",
    "version-mismatch",
    "independence",
    "check-cannot-fail",
    "waiver-unused",
    "outside-training",
    "unseen-levels",
    "levels-ignored",
    "special-values",
    "fit-too-good",
    "fit-gap",
    "no-actuals",
    "baseline-fit",
    "fit-differs",
    "challenger-better",
    "actuals-miss",
    "input-moved",
    "curve-moved",
    "stray-values",
    "largest-effect",
    "baseline-change",
    "change-beyond-chart",
    "baseline-structure",
    "challenger-disagrees",
    "segment-differs",
    "refits-not-training",
    "turns-unconfirmed",
    "opposite-effects",
    "strong-together",
    "dependent-cluster",
    "ale-disagrees",
    "interactions",
    "regions",
    "undrawn-effect",
    "dependent-feature",
    "sampling-error",
    "no-curve",
]


@dataclass(frozen=True)
class Check:
    check: CheckName
    feature: str | None
    status: Status
    claim: str
    detail: str
    value: float | None = None  # what was measured, in the units of the limit
    limit: float | None = None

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

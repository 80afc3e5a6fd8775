"""Checks and findings as the results file and the templates have them."""

import re
from dataclasses import dataclass
from typing import Literal

Status = Literal["failed", "not tested", "passed", "not applicable"]
CheckName = Literal[
    "increasing",
    "decreasing",
    "flat",
    "max_change",
    "max_unlikely_share",
    "max_shape_change",
    "max_level_shift",
    "max_fit_loss",
]
Severity = Literal["serious", "caution", "note"]
# Codes never change their meaning. Within a severity, findings come in this order.
Code = Literal[
    "check-failed",
    "pass-contradicted",
    "constant-prediction",
    "unsteady-model",
    "fit-implausible",
    "version-mismatch",
    "independence",
    "check-cannot-fail",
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
# The release in which a code first appeared, unless that was the first. Earlier files cannot hold it.
_ADDED_IN = dict.fromkeys(
    (
        *("unsteady-model", "fit-implausible", "check-cannot-fail", "outside-training", "levels-ignored"),
        *("fit-too-good", "stray-values", "change-beyond-chart", "pass-contradicted", "baseline-fit"),
        *("challenger-better", "actuals-miss", "input-moved", "curve-moved", "challenger-disagrees"),
        *("segment-differs", "refits-not-training", "turns-unconfirmed", "regions", "fit-differs"),
        "special-values",
    ),
    (0, 2, 0),
)


def is_later_code(code: str, release: str) -> bool:
    return is_before(release, _ADDED_IN.get(code, ()))


def is_before(release: str, other: tuple[int, ...]) -> bool:
    return tuple(map(int, re.findall(r"\d{1,9}", release))) < other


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

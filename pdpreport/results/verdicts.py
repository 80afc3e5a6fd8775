"""Checks and findings as the results file and the templates have them."""

from dataclasses import dataclass
from typing import Literal

from pdpreport.config.config_file import CheckName

Status = Literal["failed", "not tested", "waived", "passed", "not applicable"]
Severity = Literal["serious", "caution", "note"]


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
    code: str
    severity: Severity
    features: tuple[str, ...]  # the most important first
    message: str

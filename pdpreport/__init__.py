"""Partial dependence reports that a model reviewer can sign."""

from typing import TYPE_CHECKING, Any

from pdpreport.errors import PdpReportError, PdpReportWarning
from pdpreport.version import __version__

if TYPE_CHECKING:
    from pdpreport.report import Report, explain, load, partial_dependence

__all__ = [
    "PdpReportError",
    "PdpReportWarning",
    "Report",
    "__version__",
    "explain",
    "load",
    "partial_dependence",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `pdpreport --help` does not wait for pandas.
    if name in __all__:
        from pdpreport import report

        return getattr(report, name)
    raise AttributeError(f"module 'pdpreport' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Import a library that only some models need."""

import importlib
from typing import Any

from pdpreport.errors import PdpReportError

_PACKAGES = {"sklearn": "scikit-learn", "yaml": "pyyaml", "imblearn": "imbalanced-learn"}


def require(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        missing = package_of(error.name or module)
        raise PdpReportError(f"{purpose} need {missing}. Install it with: pip install {missing}") from None


def package_of(module: str) -> str:
    top = module.partition(".")[0]
    return _PACKAGES.get(top, top)

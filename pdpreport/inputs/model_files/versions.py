"""Say so when a model file comes from another version of a library, or needs one that is not installed."""

import importlib.util
import re
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pdpreport.errors import PdpReportError, first_line
from pdpreport.libraries import LIBRARIES
from pdpreport.libraries.common.optional import package_of
from pdpreport.results.pieces import Notice

_SAVED_WITH = re.compile(rb"_sklearn_version.{1,400}?(\d+\.\d+\.\d+)", re.DOTALL)


def explaining_versions(path: Path, load: Callable[[], Any]) -> tuple[Any, tuple[Notice, ...]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model = load()
        except PdpReportError:
            raise
        except Exception as error:
            raise PdpReportError(f"{path.name} cannot be loaded. {_cause(error, path, caught)}") from error
    messages = [
        f"The model was saved with scikit-learn {saved} and loaded with {version('scikit-learn')}."
        for saved in _saved_versions(caught)
    ]
    if any("older version of XGBoost" in " ".join(str(warning.message).split()) for warning in caught):
        messages.append("The model was saved with another version of XGBoost than the one that loaded it.")
    doubt = "Its predictions may differ from the original's."
    return model, tuple(Notice("version-mismatch", f"{message} {doubt}") for message in messages)


def _saved_versions(caught: list[warnings.WarningMessage]) -> list[str]:
    return sorted({getattr(warning.message, "original_sklearn_version", "") for warning in caught} - {""})


def _cause(error: Exception, path: Path, caught: list[warnings.WarningMessage]) -> str:
    missing = (error.name or "").partition(".")[0] if isinstance(error, ModuleNotFoundError) else ""
    # A private name such as _loss is a library's own module that has moved.
    if missing and not missing.startswith("_") and importlib.util.find_spec(missing) is None:
        return (
            f"It needs the module {missing!r}. Install {package_of(missing)} or, if it is your own, "
            "run from the folder that holds it."
        )
    if isinstance(error, AttributeError) and "__main__" in str(error):
        return (
            f"It uses code from the script that saved it ({first_line(error).partition(' on <')[0]}). "
            "Move that code to a module and save the model again, or load it in a file and give file.py:name."
        )
    installed = version("scikit-learn")
    saved = next(iter(_saved_versions(caught)), None) or _version_inside(path)
    if saved and saved != installed:
        return (
            f"It was saved with scikit-learn {saved}, and this is {installed}. "
            f"Run: pip install scikit-learn=={saved}"
        )
    if isinstance(error, ImportError | AttributeError):
        return (
            f"It was probably saved with other versions of its libraries. Install those. {first_line(error)}"
        )
    return (
        "It is damaged, or not a joblib, pickle or skops file, or one in a format of "
        f"{', '.join(LIBRARIES.values())}. {first_line(error)}"
    )


def _version_inside(path: Path) -> str | None:
    """Loading can fail before scikit-learn has compared versions."""
    try:
        found = _SAVED_WITH.search(path.read_bytes())
    except OSError:
        return None
    return found[1].decode() if found else None

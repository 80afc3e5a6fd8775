"""Load a model from a file, a folder or `module:name`."""

import hashlib
import importlib
import importlib.util
import inspect
import re
import runpy
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import joblib

from pdpreport.errors import PdpReportError, first_line, suggestion
from pdpreport.libraries import LIBRARIES
from pdpreport.libraries.common.adapter import Adapter, package_of, require
from pdpreport.libraries.common.dispatch import adapt, entries
from pdpreport.libraries.mlflow import load_generic, read_manifest, with_signature
from pdpreport.results.pieces import Notice, SourceFile

_REFERENCE = re.compile(r"(?P<source>.+\.py|[\w.]+):(?P<name>[\w.]+)")
SCRIPTS: dict[SourceFile | None, Path | None] = {}  # where each lies, which results never hold
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")
_SAVED_WITH = re.compile(rb"_sklearn_version.{1,400}?(\d+\.\d+\.\d+)", re.DOTALL)


def load_model(given: str, trust: Sequence[str]) -> tuple[Adapter, SourceFile]:
    path = Path(given)
    if path.name == "MLmodel":
        path = path.parent
    if path.is_dir():
        return _load_folder(path, trust), SourceFile(path.resolve().name, _folder_digest(path))
    if path.is_file():
        if path.suffix == ".py":
            raise PdpReportError(f"Name the model or function in that file, as in {path.name}:predict.")
        return _adapt_file(path, trust), source_file(path)
    if reference := _REFERENCE.fullmatch(given):
        model, file = _load_reference(reference["source"], reference["name"])
        return adapt(model), file
    raise PdpReportError(
        f"There is no model file {given!r}. Give a local file, an MLflow folder, file.py:name or module:name."
    )


def load_function(given: str) -> Any:
    if not (reference := _REFERENCE.fullmatch(given)):
        raise PdpReportError(f"Name a function as file.py:name or module:name, not as {given!r}.")
    return _load_reference(reference["source"], reference["name"])[0]


def source_file(path: Path) -> SourceFile:
    with path.open("rb") as file:
        return SourceFile(path.name, hashlib.file_digest(file, "sha256").hexdigest())


def _adapt_file(path: Path, trust: Sequence[str]) -> Adapter:
    model, notices = _explaining_versions(path, lambda: _load_file(path, trust))
    adapter = adapt(model)
    return replace(adapter, notices=(*notices, *adapter.notices))


def _load_folder(folder: Path, trust: Sequence[str]) -> Adapter:
    """A native flavour is read from its own file, which needs no MLflow and keeps the probabilities."""
    if not (folder / "MLmodel").is_file():
        raise PdpReportError(f"{folder.name!r} is a folder, but not an MLflow model: it has no MLmodel file.")
    file, code, inputs = read_manifest(folder)
    if code:
        _import_from(code)
    if file:
        return with_signature(_adapt_file(file, trust), inputs)
    model, notices = _explaining_versions(folder / "MLmodel", lambda: load_generic(folder))
    return replace(adapt(model), notices=notices)


def _folder_digest(folder: Path) -> str:
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    lines = sorted(f"{path.relative_to(folder).as_posix()} {source_file(path).sha256}\n" for path in files)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _load_reference(source: str, name: str) -> tuple[Any, SourceFile]:
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise PdpReportError(f"There is no file {source!r}.")
    _import_from(Path(source).parent if is_file else Path.cwd())
    try:
        if is_file:  # it is not left importable, so that its functions reach other processes by value
            module: Any = SimpleNamespace(
                **runpy.run_path(str(Path(source).absolute()), run_name="_pdpreport_model")
            )
        else:
            module = importlib.import_module(source)
    except (Exception, SystemExit) as error:
        raise PdpReportError(f"Importing {source} failed. {first_line(error)}") from error
    try:
        model = reduce(getattr, name.split("."), module)
    except AttributeError:
        public = [key for key, value in vars(module).items() if key[0] != "_" and not inspect.ismodule(value)]
        raise PdpReportError(f"{source} has no {name!r}. {suggestion(name, public)}") from None
    file = getattr(module, "__file__", None)
    digest = source_file(Path(file)).sha256 if file else None
    loaded = SourceFile(f"{Path(source).name}:{name}", digest, is_code=True)
    SCRIPTS[loaded] = Path(file).resolve() if file else None
    return model, loaded


def _import_from(folder: Path) -> None:
    """As Python does for a script. It must last, because a model may import when it predicts."""
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))


def _load_file(path: Path, trust: Sequence[str]) -> Any:
    with path.open("rb") as file:
        start = file.read(256)
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if any(suffix in _TABLE_SUFFIXES for suffix in suffixes):
        raise PdpReportError(f"{path.name} is a table. Name the model first, then the data.")
    if start.startswith(b"version https://git-lfs"):
        raise PdpReportError(f"{path.name} is a Git LFS pointer, not the model. Run: git lfs pull")
    if ".skops" in suffixes:
        return _load_skops(path, trust)
    for library in entries():
        if (model := library.load(path, start)) is not None:
            return model
    if start.startswith(b"PK"):
        raise PdpReportError(
            f"{path.name} is an archive. A skops file must end in .skops. For any other library, write a "
            "function from a DataFrame to predictions and give it as file.py:name."
        )
    return _unpickle(path)


def _unpickle(path: Path) -> Any:
    # A pickle names the modules of the user's own classes, which a script would find in its folder.
    folders = [str(Path.cwd()), str(path.resolve().parent)]
    sys.path.extend(folder for folder in folders if folder not in sys.path)
    return joblib.load(path)


def _load_skops(path: Path, trust: Sequence[str]) -> Any:
    skops = require("skops.io", "skops files")
    untrusted = skops.get_untrusted_types(file=path)
    known = "|".join(pattern for library in entries() for pattern in library.skops_types)
    unknown = [name for name in untrusted if name not in trust and not re.fullmatch(known, name)]
    if unknown:
        raise PdpReportError(
            f"{path.name} holds types that could run code. If you trust them, add: "
            + " ".join(f"--trust {name}" for name in unknown)
        )
    return skops.load(path, trusted=untrusted)


def _explaining_versions(path: Path, load: Callable[[], Any]) -> tuple[Any, tuple[Notice, ...]]:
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

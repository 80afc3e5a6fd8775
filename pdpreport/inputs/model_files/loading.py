"""Load a model from a file, a folder or `module:name`."""

import hashlib
import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from pdpreport.errors import PdpReportError, first_line, suggestion
from pdpreport.inputs.model_files.single_file import load_file
from pdpreport.inputs.model_files.versions import explaining_versions
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.dispatch import adapt
from pdpreport.libraries.mlflow import load_generic, read_manifest, with_signature
from pdpreport.results.pieces import SourceFile

_REFERENCE = re.compile(r"(?P<source>.+\.py|[\w.]+):(?P<name>[\w.]+)")
SCRIPTS: dict[SourceFile | None, Path | None] = {}  # where each lies, which results never hold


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
    model, notices = explaining_versions(path, lambda: load_file(path, trust))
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
    model, notices = explaining_versions(folder / "MLmodel", lambda: load_generic(folder))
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
        module = _run_file(Path(source)) if is_file else importlib.import_module(source)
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


def _run_file(path: Path) -> Any:
    """The module is not left importable, so that its functions reach other processes by value."""
    spec = importlib.util.spec_from_file_location("_pdpreport_model", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        del sys.modules[spec.name]
    return module

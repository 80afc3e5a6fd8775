"""What a report was made from: versions, and SHA-256 fingerprints that are the same in every process."""

import datetime
import dis
import hashlib
import os
import pickle
import platform
import sys
import types
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.compute.local_modules import local_modules
from pdpreport.errors import PdpReportError
from pdpreport.inputs.model_files import SCRIPTS
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Files, Record
from pdpreport.results.pieces import SourceFile
from pdpreport.version import __version__

_IMPORTED = "import "  # marks a module that is named, and that no part of the model is an instance from
_DISTRIBUTIONS = {"sklearn": "scikit-learn"}


@dataclass(frozen=True)
class ModelPrint:
    sha256: str | None  # None for a model that cannot be serialised, such as a live connection
    libraries: dict[str, str]  # the versions of the packages that its parts come from
    modules: tuple[SourceFile, ...]  # the user's own, which it imports


def data_fingerprints(problem: Problem) -> tuple[str, dict[str, str]]:
    """Of all the values that the run reads, and of each part. Dtypes and column order do not count."""
    parts = {f"column {name}": _hash(_column_bytes(problem.frame[name])) for name in sorted(problem.frame)}
    parts["weights"] = _hash(_float_bytes(problem.weights))
    if problem.actual is not None:
        parts["actuals"] = _hash(_float_bytes(problem.actual))
    return _hash(ascii(parts).encode()), parts


def model_fingerprint(model: object, file: SourceFile | None = None) -> ModelPrint:
    """Where `file` is code, all that it imports counts, since it may have made the model."""
    modules: set[str] = set()
    try:
        sha256 = _digest(model, modules, ())
    except Exception:  # pickling runs the model's own code, which may raise anything
        sha256 = None
    packages = {
        name.partition(".")[0] for name in modules if not name.startswith(_IMPORTED)
    } - sys.stdlib_module_names
    versions = {name: getattr(sys.modules.get(name), "__version__", None) for name in sorted(packages)}
    return ModelPrint(
        sha256,
        {name: version for name, version in versions.items() if isinstance(version, str)},
        local_modules((name.removeprefix(_IMPORTED) for name in modules), SCRIPTS.get(file)),
    )


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _float_bytes(numbers: Any) -> bytes:
    # Adding zero and rewriting NaN give each number a single spelling.
    return bytes(np.where(np.isnan(numbers), np.nan, numbers + 0.0).astype("<f8").tobytes())


def _column_bytes(series: pd.Series) -> bytes:
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object).infer_objects()
    if pd.api.types.is_numeric_dtype(series.dtype):
        return _float_bytes(series.to_numpy(dtype=float, na_value=np.nan))
    codes, levels = pd.factorize(series)
    return bytes(codes.astype("<i8").tobytes()) + ascii([str(level) for level in levels]).encode()


def _digest(thing: object, modules: set[str], within: tuple[object, ...]) -> str:
    """Hash a pickle stream that is free of what varies between equal objects."""
    digest = hashlib.sha256()

    class Canonical(pickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            modules.add(str(type(part).__module__))
            modules.update(_IMPORTED + name for name in _imported_by(part))
            if isinstance(part, np.ndarray) and part.dtype != object:
                # Field by field, because the padding between a record's fields holds stray bytes.
                fields = [part[name] for name in part.dtype.names] if part.dtype.names else [part]
                return f"{part.shape}{[_hash(field.tobytes()) for field in fields]}"
            if isinstance(part, set | frozenset):
                return str(sorted(_digest(item, modules, within) for item in part))
            if isinstance(part, types.ModuleType):
                return part.__name__
            if isinstance(part, types.CodeType):
                return _digest((part.co_code, part.co_consts, part.co_names), modules, within)
            if isinstance(part, types.FunctionType) and not _is_from_library(part):
                again = any(part is outer for outer in within)
                return "itself" if again else _digest(_function_parts(part), modules, (*within, part))
            return None

    pickler = Canonical(types.SimpleNamespace(write=digest.update), protocol=4)
    pickler.fast = True  # no memo: which equal strings share an address changes when a model is reloaded
    pickler.dump(thing)
    return digest.hexdigest()


def _imported_by(part: object) -> list[str]:
    if isinstance(part, types.ModuleType):
        return [part.__name__]
    if isinstance(part, types.CodeType):
        steps = [step for step in dis.get_instructions(part) if step.opname in ("IMPORT_NAME", "IMPORT_FROM")]
        names = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
        return names + [f"{name}.{step.argval}" for name in names for step in steps]
    # A plain function's own file is often a whole script, and the fingerprint has all that it uses of it.
    if isinstance(part, type) or (isinstance(part, types.FunctionType) and _is_from_library(part)):
        return [str(part.__module__)]
    return []


def _is_from_library(function: types.FunctionType) -> bool:
    package = str(function.__module__).partition(".")[0]
    versioned = package != "__main__" and hasattr(sys.modules.get(package), "__version__")
    return "<" not in function.__qualname__ and (versioned or package in sys.stdlib_module_names)


def _function_parts(function: types.FunctionType) -> tuple[object, ...]:
    """The user's own function is its code and all that the code refers to."""
    codes, names = [function.__code__], set[str]()
    for code in codes:
        names.update(code.co_names)
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    used = [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    return function.__code__, function.__defaults__, function.__kwdefaults__, closure, used


def make_record(problem: Problem, files: Files | None, command: str) -> Record:
    model = model_fingerprint(problem.predictor.model, files.model if files else None)
    versions = {
        "pdpreport": __version__,
        "Python": platform.python_version(),
        "numpy": np.__version__,
        "pandas": pd.__version__,
    }
    versions |= {_DISTRIBUTIONS.get(name, name): version for name, version in model.libraries.items()}
    return Record(
        _now().isoformat(),
        versions,
        model.sha256,
        *data_fingerprints(problem),
        files,
        command,
        modules=model.modules,
    )


def _now() -> datetime.datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC)
    except (ValueError, OverflowError, OSError):
        raise PdpReportError(f"SOURCE_DATE_EPOCH must be whole seconds since 1970, not {epoch!r}.") from None

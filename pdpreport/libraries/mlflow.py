"""MLflow's generic models. Where one wraps a library that has its own adapter, that one is used."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pdpreport.errors import PdpReportError, first_line
from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import Adapter, Expect, Library, expect_each
from pdpreport.libraries.common.optional import require

# The key under which each MLflow flavour names its file.
_FILE_KEYS = ("pickled_model", "data")
_DTYPES = {"double": "float64", "float": "float32", "long": "int64", "integer": "int32"}


def adapt(model: Any) -> Adapter:
    schema = model.metadata.get_input_schema()
    is_named = schema is not None and not schema.is_tensor_spec() and schema.has_input_names()
    names = tuple(map(str, schema.input_names())) if is_named else None
    if _native(model.metadata.flavors):
        return with_signature(dispatch.adapt(model.get_raw_model()), names)
    adapter = Adapter(model, "MLflow model", model.predict, quantity=None)
    if names is None:
        return adapter
    kinds = [getattr(column.type, "name", "") for column in schema.inputs]
    dtypes = {name: _DTYPES[kind] for name, kind in zip(names, kinds, strict=True) if kind in _DTYPES}
    expects = [
        Expect("number" if kind in _DTYPES else "category" if kind == "string" else "unknown")
        for kind in kinds
    ]
    return replace(
        adapter,
        response=partial(_predict, model, dtypes),
        columns=names,
        expect=partial(expect_each, expects=expects),
    )


def with_signature(adapter: Adapter, names: tuple[str, ...] | None) -> Adapter:
    """A model that was fitted on arrays can still be matched by the names in its signature."""
    if adapter.columns is not None or names is None or len(names) != adapter.width:
        return adapter
    return replace(adapter, columns=names, unused=frozenset(), takes_arrays=True)


def _predict(model: Any, dtypes: dict[str, str], data: pd.DataFrame) -> Any:
    """MLflow refuses a number of another width than its signature says."""
    exact = {
        name: dtype
        for name, dtype in dtypes.items()
        if dtype.startswith("float") or (data[name] % 1 == 0).all()
    }
    return model.predict(data.astype(exact))


def read_manifest(folder: Path) -> tuple[Path | None, Path | None, tuple[str, ...]]:
    """A native flavour's file and its folder of code, where there are any, and the signature's names."""
    yaml = require("yaml", "MLflow folders")
    try:
        manifest = yaml.safe_load((folder / "MLmodel").read_bytes())
        columns = json.loads((manifest.get("signature") or {}).get("inputs") or "[]")
        names = tuple(str(column["name"]) for column in columns if "name" in column)
        for flavour in _native(manifest["flavors"]):
            for key in filter(flavour.get, _FILE_KEYS):
                return folder / flavour[key], folder / flavour["code"] if flavour.get("code") else None, names
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise PdpReportError(f"The MLmodel file of {folder.name!r} is damaged. {first_line(error)}") from None
    return None, None, names


def load_generic(folder: Path) -> Any:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # it reports its use from the moment it is imported
    return require("mlflow.pyfunc", "Generic MLflow models").load_model(str(folder.resolve()))


def _native(flavours: Mapping[str, Any]) -> list[Any]:
    names = (library.mlflow_flavour for library in reversed(dispatch.entries()))
    return [flavours[name] for name in names if name and name in flavours]


LIBRARY = Library(("mlflow",), adapt)

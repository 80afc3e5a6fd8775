"""MLflow's generic models. Where one wraps a library that has its own adapter, that one is used."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.spelling import name_key
from pdpreport.errors import PdpReportError, first_line
from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import Adapter, Library, require
from pdpreport.libraries.common.specs import Columns, ColumnSpec, ColumnSpecs, named_specs

# The key under which each MLflow flavour names its file.
_FILE_KEYS = ("pickled_model", "data")
_DTYPES = {"double": "float64", "float": "float32", "long": "int64", "integer": "int32"}
Signature = Sequence[Mapping[str, Any]]  # the inputs, as MLflow stores them


def adapt(model: Any) -> Adapter:
    schema = model.metadata.get_input_schema()
    inputs = json.loads(schema.to_json()) if schema is not None else []
    if _native(model.metadata.flavors):
        return with_signature(dispatch.adapt(model.get_raw_model()), inputs)
    adapter = Adapter(model, "MLflow model", model.predict, quantity=None)
    if names := _names(inputs):
        dtypes = {
            name: _DTYPES[column["type"]]
            for name, column in zip(names, inputs, strict=True)
            if column["type"] in _DTYPES
        }
        find_specs = partial(named_specs, specs=list(map(_column_spec, inputs)))
        return replace(
            adapter, response=partial(_predict, model, dtypes), columns=names, find_specs=find_specs
        )
    if len(inputs) == 1 and len((tensor := inputs[0].get("tensor-spec", {})).get("shape", ())) == 2:
        response = partial(_predict_matrix, model, inputs[0].get("name"), tensor["dtype"])
        return replace(adapter, response=response, width=max(tensor["shape"][1], 0) or None)
    return adapter


def with_signature(adapter: Adapter, inputs: Signature) -> Adapter:
    """The signature has the names of a model that was fitted on arrays, and tells digits from text."""
    names = _names(inputs)
    if adapter.columns is None and names and adapter.width in (len(names), None):
        adapter = replace(adapter, columns=names, unused=frozenset(), takes_arrays=adapter.width is not None)
    texts = {name_key(column["name"]) for column in inputs if names and column["type"] == "string"}
    return replace(adapter, find_specs=partial(_with_texts, adapter.find_specs, texts)) if texts else adapter


def _names(inputs: Signature) -> tuple[str, ...]:
    are_columns = all("name" in column and column["type"] != "tensor" for column in inputs)
    return tuple(str(column["name"]) for column in inputs) if are_columns else ()


def _column_spec(column: Mapping[str, Any]) -> ColumnSpec:
    if column["type"] == "string":
        return ColumnSpec("category", read_as="as written")
    return ColumnSpec("number" if column["type"] in _DTYPES else "unknown")


def _with_texts(
    find_specs: Callable[[Columns], ColumnSpecs], texts: set[str], columns: Columns
) -> ColumnSpecs:
    found = dict(find_specs(columns))
    for name in (str(column.name) for column in columns if column is not None):
        if name_key(name) in texts and found.get(name, ColumnSpec()).role == "unknown":
            found[name] = ColumnSpec(read_as="as written")
    return found


def _predict_matrix(model: Any, name: str | None, dtype: str, data: Any) -> Any:
    matrix = np.asarray(data).astype(dtype)
    if matrix.dtype.kind != "f" and (matrix != np.asarray(data)).any():
        raise PdpReportError("Its signature takes whole numbers only, with no gaps.")
    return model.predict({name: matrix} if name else matrix)


def _predict(model: Any, dtypes: dict[str, str], data: pd.DataFrame) -> Any:
    """MLflow refuses a number of another width than its signature says."""
    exact = {
        name: dtype
        for name, dtype in dtypes.items()
        if dtype.startswith("float") or (data[name] % 1 == 0).all()
    }
    return model.predict(data.astype(exact))


def read_manifest(folder: Path) -> tuple[Path | None, Path | None, Signature]:
    """A native flavour's file and its folder of code, where there are any, and the signature's inputs."""
    yaml = require("yaml", "MLflow folders")
    try:
        manifest = yaml.safe_load((folder / "MLmodel").read_bytes())
        inputs = json.loads((manifest.get("signature") or {}).get("inputs") or "[]")
        _names(inputs)
        for flavour in _native(manifest["flavors"]):
            for key in filter(flavour.get, _FILE_KEYS):
                return (
                    folder / flavour[key],
                    folder / flavour["code"] if flavour.get("code") else None,
                    inputs,
                )
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise PdpReportError(f"The MLmodel file of {folder.name!r} is damaged. {first_line(error)}") from None
    return None, None, inputs


def load_generic(folder: Path) -> Any:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # it reports its use from the moment it is imported
    return require("mlflow.pyfunc", "Generic MLflow models").load_model(str(folder.resolve()))


def _native(flavours: Mapping[str, Any]) -> list[Any]:
    """The flavours that can be read directly. There are none if the owner's code makes the predictions."""
    loader = flavours.get("python_function", {}).get("loader_module")
    names = (library.mlflow_flavour for library in reversed(dispatch.entries()))
    return [
        flavours[name] for name in names if name and name in flavours and loader in (None, f"mlflow.{name}")
    ]


LIBRARY = Library(("mlflow",), adapt)

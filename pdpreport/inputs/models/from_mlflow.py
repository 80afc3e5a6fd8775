"""MLflow's generic models. Where one wraps a library that has its own adapter, that one is used."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from pdpreport.inputs.models import dispatch
from pdpreport.inputs.models.adapter import Adapter, Expect, expect_each

NATIVE_FLAVOURS = ("sklearn", "xgboost", "lightgbm", "catboost", "statsmodels", "onnx")


def adapt(model: Any) -> Adapter:
    schema = model.metadata.get_input_schema()
    is_named = schema is not None and not schema.is_tensor_spec() and schema.has_input_names()
    names = tuple(map(str, schema.input_names())) if is_named else None
    if any(flavour in model.metadata.flavors for flavour in NATIVE_FLAVOURS):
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


_DTYPES = {"double": "float64", "float": "float32", "long": "int64", "integer": "int32"}


def _predict(model: Any, dtypes: dict[str, str], data: pd.DataFrame) -> Any:
    """MLflow refuses a number of another width than its signature says."""
    exact = {
        name: dtype
        for name, dtype in dtypes.items()
        if dtype.startswith("float") or (data[name] % 1 == 0).all()
    }
    return model.predict(data.astype(exact))

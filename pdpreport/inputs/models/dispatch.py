"""Choose the adapter for a model. A library is imported only when the model comes from it."""

import importlib
import inspect
from dataclasses import replace
from os import PathLike
from typing import Any

from pdpreport.errors import PdpReportError
from pdpreport.inputs.models.adapter import Adapter, library_of

# Wrappers from the other libraries also descend from scikit-learn's classes, so it comes last.
_MODULES = {
    "lightgbm": "from_lightgbm",
    "xgboost": "from_xgboost",
    "catboost": "from_catboost",
    "statsmodels": "from_statsmodels",
    "onnx": "from_onnx",
    "onnxruntime": "from_onnx",
    "mlflow": "from_mlflow",
    "sklearn": "from_sklearn",
}


def adapt(model: Any) -> Adapter:
    if isinstance(model, str | PathLike):
        raise PdpReportError("model must be a fitted model, not a path. Load it, or use `pdpreport build`.")
    if isinstance(model, type):
        raise PdpReportError(f"{model.__name__} is a class. Pass a fitted instance of it.")
    if inspect.ismethod(model) and library_of(model.__self__) & _MODULES.keys():
        return _adapt_method(model)
    libraries = library_of(model)
    module = next((module for library, module in _MODULES.items() if library in libraries), None)
    if module is None and any(hasattr(model, name) for name in ("predict", "predict_proba")):
        module = "from_sklearn"
    if module:
        adapter: Adapter = importlib.import_module(f"{__package__}.{module}").adapt(model)
        return adapter
    if callable(model):
        return _adapt_function(model)
    raise PdpReportError(
        f"The model is a {type(model).__name__}, which cannot predict. "
        "Give a fitted estimator, or a function from a DataFrame to predictions."
    )


def _adapt_function(function: Any) -> Adapter:
    name = getattr(function, "__name__", type(function).__name__)
    description = "Python function" if name in ("<lambda>", "partial") else f"Python function {name}"
    return Adapter(function, description, function, quantity=None)


def _adapt_method(method: Any) -> Adapter:
    """`model.predict_proba` stands for its model. Another method is a function of the model's columns."""
    try:
        owner = adapt(method.__self__)
    except PdpReportError:
        return _adapt_function(method)
    usual = "predict_proba" if hasattr(method.__self__, "predict_proba") else "predict"
    if owner.response == method or (method.__name__ == usual and owner.quantity in ("value", "probability")):
        return owner
    return replace(
        _adapt_function(method),
        description=f"{method.__name__} of {owner.description}",
        columns=owner.columns,
        width=owner.width,
        unused=owner.unused,
        expect=owner.expect,
    )

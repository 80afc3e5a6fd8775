"""Choose the adapter for a model."""

import importlib
import inspect
from dataclasses import replace
from os import PathLike
from typing import Any

from pdpreport.errors import PdpReportError
from pdpreport.libraries import LIBRARIES
from pdpreport.libraries.common.adapter import Adapter, Library, packages_of, predicts_as
from pdpreport.libraries.common.classifiers import on_trial


def adapt(model: Any) -> Adapter:
    if isinstance(model, str | PathLike):
        raise PdpReportError("model must be a fitted model, not a path. Load it, or use `pdpreport build`.")
    if isinstance(model, type):
        raise PdpReportError(f"{model.__name__} is a class. Pass a fitted instance of it.")
    if inspect.ismethod(model) and library_of(model.__self__):
        return _adapt_method(model)
    if library := library_of(model):
        adapter = library.adapt(model)
        is_changed = library.adapts_steps and not predicts_as(model, *library.packages, "sklearn")
        if hasattr(model, "predict_proba") and adapter.decide is None:
            adapter = replace(adapter, decide=getattr(model, "predict", None))
        return on_trial(replace(adapter, monotone={}), model) if is_changed else adapter
    if any(hasattr(model, name) for name in ("predict", "predict_proba")):
        return entries()[-1].adapt(model)  # it follows scikit-learn's interface
    if callable(model):
        return _adapt_function(model)
    raise PdpReportError(
        f"The model is a {type(model).__name__}, which cannot predict. "
        "Give a fitted estimator, or a function from a DataFrame to predictions."
    )


def entries() -> list[Library]:
    return [importlib.import_module(f"pdpreport.libraries.{module}").LIBRARY for module in LIBRARIES]


def library_of(model: object) -> Library | None:
    packages = packages_of(model)
    found = (library for library in entries() if not packages.isdisjoint(library.packages))
    return next((library for library in found if library.takes(model)), None)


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
        return replace(owner, settle=None) if method.__name__ == "predict_proba" and owner.classes else owner
    return replace(
        _adapt_function(method),
        description=f"{method.__name__} of {owner.description}",
        columns=owner.columns,
        inner_columns=owner.inner_columns,
        width=owner.width,
        unused=owner.unused,
        expect=owner.expect,
    )

"""Choose the adapter for a model. Whether it is a classifier, its answers decide."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import level_key
from pdpreport.errors import PdpReportError
from pdpreport.libraries import LIBRARIES
from pdpreport.libraries.common.adapter import Adapter, Library, packages_of, predicts_as
from pdpreport.libraries.common.links import could_be_probabilities
from pdpreport.results.pieces import Notice

_NOT_CLASSES = Notice(
    "note", "The model's predict gives numbers, not classes, so the curves show those and not predict_proba."
)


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
        return confirmed_by_answers(replace(adapter, monotone={}), model) if is_changed else adapter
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
        return replace(owner, confirm=None) if method.__name__ == "predict_proba" and owner.classes else owner
    return replace(
        _adapt_function(method),
        description=f"{method.__name__} of {owner.description}",
        columns=owner.columns,
        inner_columns=owner.inner_columns,
        width=owner.width,
        unused=owner.unused,
        find_specs=owner.find_specs,
    )


def confirmed_by_answers(adapter: Adapter, model: Any) -> Adapter:
    """For a model whose `predict` is its owner's code, and so may give anything."""
    is_in_doubt = adapter.quantity in ("probability", "score") and not adapter.heads
    if not is_in_doubt or not hasattr(model, "predict"):
        return adapter
    return replace(adapter, confirm=partial(_confirm, model.predict))


def _confirm(predict: Callable[[Any], Any], adapter: Adapter, data: Any) -> Adapter:
    own, by_class = (_numbers(method, data) for method in (predict, adapter.response))
    if own is None:  # labels that are text, or a failure that the real call will report
        return adapter
    plain = replace(adapter, response=predict, margin=None, quantity=None, link="identity", classes=())
    plain = replace(plain, read_trees=None, read_linear=None, offset_keyword=None, monotone={})
    if by_class is None or not (adapter.classes or could_be_probabilities(by_class)):
        return adapter if adapter.classes else plain
    distinct = np.unique(own)
    are_labels = set(map(level_key, distinct)) <= set(map(level_key, adapter.classes)) or (
        len(distinct) <= max(by_class.shape[1], 2) and (distinct % 1 == 0).all()
    )
    repeats_them = np.allclose(own, by_class[:, -own.shape[1] :])
    return adapter if are_labels or repeats_them else replace(plain, notices=(*plain.notices, _NOT_CLASSES))


def _numbers(method: Callable[[Any], Any], data: Any) -> Floats | None:
    try:
        return np.asarray(method(data.copy()), dtype=float).reshape(data.shape[0], -1)
    except Exception:
        return None

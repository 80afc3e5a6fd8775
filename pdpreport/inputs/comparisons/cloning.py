"""Copies of a learner, through scikit-learn's interface."""

import dis
import inspect
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from pdpreport.base.arrays import Floats
from pdpreport.libraries.common.adapter import packages_of
from pdpreport.libraries.common.dispatch import library_of

_SEEDS = ("random_state", "random_seed", "seed")


def unfitted_copy(model: Any) -> Any:
    """None if it cannot be cloned."""
    from sklearn.base import clone

    try:
        # CatBoost copies its list of categories, which `clone` takes for a fault.
        is_catboost = "catboost" in packages_of(model) and hasattr(model, "score")
        copy = type(model)(**model.get_params()) if is_catboost else clone(model)
    except Exception:
        return None
    return copy if hasattr(copy, "fit") else None


def frozen_part(copy: Any) -> Any:
    """What is still fitted in a clone, or is set not to be fitted. None if there is nothing."""
    waiting, seen = [copy], {}
    while waiting:
        part = waiting.pop()
        if id(part) not in seen and not inspect.isclass(part) and not inspect.ismodule(part):
            seen[id(part)] = part
            if _is_frozen(part):
                return part
            waiting += _held_by(part)
    return None


def _is_frozen(part: Any) -> bool:
    if not hasattr(part, "get_params"):  # a booster, or the results of a fit
        return hasattr(part, "predict") and library_of(part) is not None
    own = getattr(part, "__dict__", {})
    if own.get("prefit") is True or (isinstance(own.get("cv"), str) and own["cv"] == "prefit"):
        return True
    copy = unfitted_copy(part)
    return copy is not None and bool(_attributes(part) - _attributes(copy))


def _attributes(part: Any) -> set[str]:
    return {name for name, value in getattr(part, "__dict__", {}).items() if value is not None}


def _held_by(part: Any) -> Iterable[Any]:
    if isinstance(part, Mapping):
        return part.values()
    if isinstance(part, list | tuple):
        return part
    if isinstance(part, partial):
        return part.func, part.args, part.keywords
    if inspect.ismethod(part):
        return (part.__self__,)
    if inspect.isfunction(part):  # the learners that it calls
        names = [step.argval for step in dis.get_instructions(part) if step.opname == "LOAD_GLOBAL"]
        enclosed = inspect.getclosurevars(part).nonlocals.values()
        values = *enclosed, *map(part.__globals__.get, names), *(part.__defaults__ or ())
        owners = (value.__self__ if inspect.ismethod(value) else value for value in values)
        return [owner for owner in owners if hasattr(owner, "fit") or hasattr(owner, "predict")]
    return getattr(part, "__dict__", {}).values() if hasattr(part, "get_params") else ()


def fit_clone(model: Any, X: Any, y: Any, weights: Floats | None, seed: int, reseeds: bool) -> Any:
    """The seed stands in for those that the model lacks or, with `reseeds`, for all."""
    from sklearn import config_context

    copy = unfitted_copy(model)
    changes: dict[str, Any] = {}
    for key, value in copy.get_params().items():
        name = key.rpartition("__")[2]
        if (name == "random_state" and value is None) or (reseeds and name in _SEEDS and value is not None):
            changes[key] = seed
        elif name == "memory":  # a pipeline would fill its cache with the refits
            changes[key] = None
    copy.set_params(**changes)
    for part in (copy, *copy.get_params().values()):
        if "catboost" in packages_of(part) and hasattr(part, "set_params"):
            part.set_params(allow_writing_files=False)
        elif hasattr(part, "get_n_splits") and getattr(part, "random_state", seed) is None:
            part.random_state = seed  # folds that are shuffled anew each time could not be verified
    with config_context(enable_metadata_routing=False):
        copy.fit(X, y, **{} if weights is None else {_weight_keyword(copy): weights})
    return copy


def _weight_keyword(learner: Any) -> str:
    """Searches and other wrappers hand it on as it is, and a pipeline needs the name of its last step."""
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(learner, "steps"):
        name, last = learner.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    inner = getattr(learner, "estimator", getattr(learner, "regressor", None))
    if inner is None or has_fit_parameter(learner, "sample_weight"):
        return "sample_weight"
    return _weight_keyword(inner)

"""Whether something that looks like a classifier is one. Its answers decide, not its methods."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import level_key
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.results.pieces import Notice

_NOT_CLASSES = Notice(
    "note", "The model's predict gives numbers, not classes, so the curves show those and not predict_proba."
)


def on_trial(adapter: Adapter, model: Any) -> Adapter:
    """For a model whose `predict` is its owner's code, and so may give anything."""
    is_in_doubt = adapter.quantity in ("probability", "score") and not adapter.heads
    if not is_in_doubt or not hasattr(model, "predict"):
        return adapter
    return replace(adapter, settle=partial(_settle, model.predict))


def could_be_probabilities(answer: Floats) -> bool:
    finite = answer[np.isfinite(answer).all(axis=1)]
    sum_to_one = answer.shape[1] == 1 or np.allclose(finite.sum(axis=1), 1, atol=1e-4)
    return bool(sum_to_one and (np.abs(finite - 0.5) <= 0.5 + 1e-6).all())


def _settle(predict: Callable[[Any], Any], adapter: Adapter, data: Any) -> Adapter:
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

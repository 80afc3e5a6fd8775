"""From a model and a table in memory to a `Problem`."""

from typing import Any

import numpy as np
import pandas as pd

from pdpreport.problem import Floats, Predictor, Problem
from pdpreport.results import Kind, LeftOut
from pdpreport.settings import Settings


def make_problem(model: Any, table: Any, y: Any, weights: Any, settings: Settings) -> Problem:
    frame = pd.DataFrame(table).reset_index(drop=True).rename(columns=str)
    on_arrays = not isinstance(table, pd.DataFrame) and not callable(model)
    is_classifier = hasattr(model, "predict_proba")
    call = model.predict_proba if is_classifier else getattr(model, "predict", model)

    def prepare(rows: pd.DataFrame) -> Any:
        return rows.to_numpy() if on_arrays else rows

    def response(rows: pd.DataFrame) -> Floats:
        return np.asarray(call(prepare(rows)), dtype=float).reshape(len(rows), -1)

    target = getattr(y, "name", None)
    labels = tuple(map(str, model.classes_)) if is_classifier else (target or "prediction",)
    names = tuple(settings.class_names or labels)
    shown = (1,) if is_classifier and len(labels) == 2 else tuple(range(len(labels)))
    predictor = Predictor(
        model, type(model).__name__, prepare, response, None,
        "probability" if is_classifier else "value", "identity", "response", labels, names, shown,
    )  # fmt: skip
    actual = None
    if y is not None:
        column = np.asarray(y).reshape(-1, 1)
        actual = (column == model.classes_ if is_classifier else column).astype(float)
    kinds: dict[str, Kind] = {
        name: "numeric"
        if frame[name].dtype.kind in "iuf" and name not in settings.categorical
        else "categorical"
        for name in frame
    }
    features = tuple(name for name in kinds if name in (settings.features or kinds))
    return Problem(
        predictor=predictor,
        frame=frame,
        weights=np.ones(len(frame)) if weights is None else np.asarray(weights, dtype=float),
        weight_name=None if weights is None else "weights",
        actual=actual,
        target=target,
        kinds=kinds,
        features=features,
        one_hot={},
        left_out=tuple(LeftOut(name, "it was not asked for", True) for name in kinds if name not in features),
        notices=(),
    )

"""A user's model as trees, with the way from the table's rows to them and from them to the curves' scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.compute.trees.forest import Ensemble, Forest, InverseLink, UnreadableError
from pdpreport.compute.trees.pipelines import class_name, require_separate_columns, unwrap
from pdpreport.compute.trees.readers import scikit_learn
from pdpreport.compute.trees.readers.catboost import read_catboost
from pdpreport.compute.trees.readers.lightgbm import read_lightgbm
from pdpreport.compute.trees.readers.xgboost import read_xgboost
from pdpreport.problem import Floats, Predictor

Reader = Callable[[Any], Ensemble]

_LIBRARIES: dict[str, Reader] = {
    "catboost": read_catboost,
    "lightgbm": read_lightgbm,
    "xgboost": read_xgboost,
}
_SCIKIT_LEARN: dict[str, Reader] = {
    "DecisionTree": scikit_learn.read_forest,
    "ExtraTree": scikit_learn.read_forest,
    "ExtraTrees": scikit_learn.read_forest,
    "RandomForest": scikit_learn.read_forest,
    "GradientBoosting": scikit_learn.read_gradient_boosting,
    "HistGradientBoosting": scikit_learn.read_histogram_boosting,
}


@dataclass(frozen=True)
class TreeModel:
    forest: Forest
    encode: Callable[[pd.DataFrame], Floats]  # rows like the problem's -> (forest.columns, rows)
    inverse_link: InverseLink | None  # None where the curves' scale is the margin
    # The forest's outputs -> the shown ones, along the last axis. It is linear, so it may follow a mean.
    show: Callable[[Floats], Floats]
    tolerance: float


def find_reader(model: object) -> Reader | None:
    """None for a model that is not of a supported family."""
    library, name = class_name(unwrap(model)[1])
    if library == "sklearn":
        return _SCIKIT_LEARN.get(name.removesuffix("Classifier").removesuffix("Regressor"))
    return _LIBRARIES.get(library)


def read_model(predictor: Predictor, reader: Reader) -> TreeModel:
    steps, estimator = unwrap(predictor.model)
    for step in steps:
        require_separate_columns(step)
    ensemble = reader(estimator)

    def encode(rows: pd.DataFrame) -> Floats:
        data = predictor.prepare(rows)
        for step in steps:
            data = step.transform(data)
        return ensemble.numbers(data)

    forest, shown = ensemble.forest, list(predictor.shown)
    on_margin = predictor.scale == "link" and predictor.margin is not None
    is_probability = predictor.quantity == "probability" and not on_margin
    is_binary = (len(forest.baseline), len(predictor.labels)) == (1, 2)
    if len(forest.baseline) != len(predictor.labels) and not is_binary:
        raise UnreadableError("its trees do not give one number for each of its outputs")
    if on_margin and ensemble.inverse_link is None:
        raise UnreadableError("they do not add up to its predictions on the link scale")
    inverse_link = None if on_margin else ensemble.inverse_link
    if inverse_link is None and forest.values.shape[1] > len(shown):
        forest = replace(forest, values=forest.values.take(shown, axis=1), baseline=forest.baseline[shown])
        shown = list(range(len(shown)))

    def show(outputs: Floats) -> Floats:
        if is_binary:
            outputs = np.concatenate([is_probability - outputs, outputs], axis=-1)
        chosen = outputs[..., shown]
        return np.clip(chosen, 0, 1, out=chosen) if is_probability else chosen  # rounding can pass the ends

    return TreeModel(forest, encode, inverse_link, show, ensemble.tolerance)

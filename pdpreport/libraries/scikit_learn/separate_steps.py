"""The estimator inside pipelines and searches, and whether the steps before it keep columns apart."""

import sys
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from pdpreport.libraries.common.adapter import class_name
from pdpreport.libraries.common.forest import UnreadableError
from pdpreport.libraries.common.readable import Blend, Ensemble, Reader

# Each output column of these depends on one input column.
_COLUMN_BY_COLUMN = {
    "Binarizer",
    "KBinsDiscretizer",
    "MaxAbsScaler",
    "MinMaxScaler",
    "MissingIndicator",
    "OneHotEncoder",
    "OrdinalEncoder",
    "PowerTransformer",
    "QuantileTransformer",
    "RobustScaler",
    "SimpleImputer",
    "SplineTransformer",
    "StandardScaler",
    "TargetEncoder",
}


def steps_and_estimator(model: Any) -> tuple[list[Any], Any]:
    """The steps that transform the input, and the estimator that they feed."""
    library, name = class_name(model)
    if library == "sklearn" and name == "Pipeline":
        *steps, last = (step for _, step in model.steps)
        inner_steps, estimator = steps_and_estimator(last)
        return [step for step in steps if step not in (None, "passthrough")] + inner_steps, estimator
    if library == "sklearn" and hasattr(model, "best_estimator_"):
        return steps_and_estimator(model.best_estimator_)
    if library == "sklearn" and name == "FrozenEstimator":
        return steps_and_estimator(model.estimator)
    return [], model


def read_behind_steps(steps: list[Any], read: Reader) -> Ensemble | Blend:
    for step in steps:
        _require_separate_columns(step)

    def behind(ensemble: Ensemble) -> Ensemble:
        return replace(
            ensemble,
            numbers=lambda data: ensemble.numbers(
                reduce(lambda rows, step: step.transform(rows), steps, data)
            ),
        )

    found = read()
    return (
        replace(found, members=list(map(behind, found.members)))
        if isinstance(found, Blend)
        else behind(found)
    )


def _require_separate_columns(step: Any) -> None:
    """Refuse a step unless it is known to make each of its outputs from a single input column."""
    if step is None or isinstance(step, str):  # "passthrough" or "drop"
        return
    library, name = class_name(step)
    if getattr(step, "n_features_in_", None) == 1:
        return
    if library != "sklearn":
        parts = None
    elif name == "Pipeline":
        parts = [part for _, part in step.steps]
    elif name == "FeatureUnion":
        parts = [part for _, part in step.transformer_list]
    elif name == "ColumnTransformer":
        parts = [part for _, part, columns in step.transformers_ if _may_be_several(columns)]
    elif name == "FunctionTransformer":
        is_elementwise = step.func is None or (isinstance(step.func, np.ufunc) and not step.func.signature)
        parts = [] if is_elementwise else None
    else:
        parts = [] if name in _COLUMN_BY_COLUMN or _is_selector(step) else None
    if parts is None:
        raise UnreadableError(f"its {name} step may mix columns")
    for part in parts:
        _require_separate_columns(part)


def _may_be_several(columns: Any) -> bool:
    return isinstance(columns, slice) or np.size(columns) > 1


def _is_selector(step: object) -> bool:
    selection = sys.modules.get("sklearn.feature_selection")
    return selection is not None and isinstance(step, selection.SelectorMixin)

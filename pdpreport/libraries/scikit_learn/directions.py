"""Follow an estimator's monotone constraints back through a pipeline, to the columns that it is given."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import class_name, descends_from, predicts_as
from pdpreport.libraries.common.specs import Signs, signs_of
from pdpreport.libraries.scikit_learn.estimands import target_direction
from pdpreport.libraries.scikit_learn.pipelines import (
    branches,
    has_own_entry,
    members_of,
    splits_columns,
    third_party_levels,
    unwrapped,
)

# For each column inside the model, the given column that it moves with, and which way; or None.
Flow = Sequence[tuple[int, int] | None]
# For each given column, the sign of each way in which it reaches the prediction; 0 for one that is free.
Ways = defaultdict[int, set[int]]

_RISING_STEPS = (
    *("Binarizer", "MaxAbsScaler", "MinMaxScaler", "PowerTransformer", "QuantileTransformer"),
    *("RobustScaler", "StandardScaler"),
)
_RISING_FUNCTIONS = (None, np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.exp, np.arcsinh, np.tanh)
_RISING_WITH_MEMBERS = (
    "FixedThresholdClassifier",
    "TunedThresholdClassifierCV",
    "VotingClassifier",
    "VotingRegressor",
)


def declared_signs(model: Any, width: int) -> Signs:
    """A column is constrained only if every way from it to the prediction is, and all in one direction."""
    ways: Ways = defaultdict(set)
    _into_estimator(model, [(at, 1) for at in range(width)], ways)
    return {at: min(signs) for at, signs in ways.items() if signs in ({1}, {-1})}


def _into_estimator(model: Any, flow: Flow, ways: Ways) -> None:
    model = unwrapped(model)
    if hasattr(model, "steps") and predicts_as(model, "sklearn", "imblearn"):
        *steps, last = (step for _, step in model.steps)
        _into_estimator(last, _through_steps(steps, flow, ways), ways)
    elif members := _members(model):
        for member, direction in members:
            _into_estimator(member, _turned(flow, direction), ways)
    else:
        signs = _own_signs(model)
        for at, source in enumerate(flow):
            if source:
                ways[source[0]].add(source[1] * signs.get(at, 0))


def _own_signs(estimator: Any) -> Signs:
    if has_own_entry(estimator):
        return dispatch.adapt(estimator).monotone
    declared = getattr(estimator, "monotonic_cst", None) if predicts_as(estimator, "sklearn") else None
    return signs_of(declared, getattr(estimator, "feature_names_in_", None))


def _members(model: Any) -> list[tuple[Any, int]]:
    """Those that its prediction rises or falls with, each with the direction."""
    name = type(model).__name__
    if name == "TransformedTargetRegressor":
        return [(model.regressor_, target_direction(model))]
    if name == "CalibratedClassifierCV":  # of the calibrators, only a sigmoid can turn the order round
        return [
            (fold.estimator, -int(np.sign(getattr(fold.calibrators[0], "a_", -1))))
            for fold in model.calibrated_classifiers_
        ]
    if name not in _RISING_WITH_MEMBERS:
        return []
    members = members_of(model)
    weights = getattr(model, "_weights_not_none", None) or [1] * len(members)
    return [(member, int(np.sign(weight))) for member, weight in zip(members, weights, strict=True) if weight]


def _through_steps(steps: Iterable[Any], flow: Flow, ways: Ways) -> Flow:
    for step in steps:
        flow = _through(step, flow, ways)
    return flow


def _through(step: Any, flow: Flow, ways: Ways) -> Flow:
    """What leaves a step. The columns at its end that move with none may be missing."""
    step = unwrapped(step)
    if not any(flow) or not hasattr(step, "transform"):  # "passthrough", or a resampler
        return flow
    package, name = class_name(step)
    if name == "Pipeline":
        return _through_steps((inner for _, inner in step.steps), flow, ways)
    if package == "sklearn" and splits_columns(step):
        spans = step.output_indices_
        leaving: list[tuple[int, int] | None] = [None] * max(span.stop for span in spans.values())
        for label, branch, positions in branches(step):
            passed = _through(branch, [flow[at] if at < len(flow) else None for at in positions], ways)
            leaving[spans[label].start : spans[label].start + len(passed)] = passed
        return leaving
    if encoded := third_party_levels(step):
        by_name = dict(zip(map(str, step.feature_names_in_), flow, strict=False))
        _free([by_name.pop(column, None) for column in encoded], ways)
        return [by_name.get(str(column)) for column in step.get_feature_names_out()]
    kept = _by_position(step, flow) if package == "sklearn" else None
    return _free(flow, ways) if kept is None else kept


def _by_position(step: Any, flow: Flow) -> Flow | None:
    """None unless the step keeps, turns round or drops each column by itself."""
    name = type(step).__name__
    if name in _RISING_STEPS or (name == "KBinsDiscretizer" and step.encode == "ordinal"):
        return flow
    if name == "FunctionTransformer":
        if step.func is np.negative:
            return _turned(flow, -1)
        return flow if step.func in _RISING_FUNCTIONS else None
    if name == "SimpleImputer" and pd.isna(step.missing_values):  # gaps have no place on a curve's axis
        return list(compress(flow, pd.notna(step.statistics_)))
    return list(compress(flow, step.get_support())) if descends_from(step, "SelectorMixin") else None


def _turned(flow: Flow, direction: int) -> Flow:
    return [source and (source[0], source[1] * direction) for source in flow]


def _free(flow: Flow, ways: Ways) -> Flow:
    for position, _ in filter(None, flow):
        ways[position].add(0)
    return []

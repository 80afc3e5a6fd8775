"""Follow one input through a pipeline's steps. A step that is not known to keep order is refused."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.libraries.common.adapter import class_name, descends_from
from pdpreport.libraries.common.forest import UnreadableError
from pdpreport.libraries.common.routes import Route, Way
from pdpreport.libraries.scikit_learn.pipelines import branches

_SCALERS = ("MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler")
_RISING_IF_DENSE = ("Binarizer", "PowerTransformer", "QuantileTransformer")  # they may skip absent zeros
_ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
_WITH_FLOOR = (np.log, np.log1p, np.log2, np.log10, np.sqrt)
_RISING = (*_WITH_FLOOR, np.cbrt, np.exp, np.expm1, np.arcsinh, np.tanh)


def through_steps(steps: Iterable[Any], route: Route) -> Route:
    for step in steps:
        if route.ways and step is not None and step != "passthrough":
            route = _through(step, route)
    return route


def _through(step: Any, route: Route) -> Route:
    (package, name), ways = class_name(step), route.ways.values()
    is_dense = not any(way.is_sparse for way in ways)

    def changed(change: Callable[[Way], Way] = lambda way: way) -> Route:
        return replace(
            route, ways={at: replace(change(way), is_plain=False) for at, way in route.ways.items()}
        )

    match name if package == "sklearn" else "":
        case "Pipeline":
            return through_steps((inner for _, inner in step.steps), route)
        case "ColumnTransformer":
            return _through_branches(step, route)
        case "FunctionTransformer" if step.func is None:
            return route
        case "FunctionTransformer" if step.func is np.negative and not step.kw_args:
            return changed(lambda way: replace(way, sign=-way.sign))
        case "FunctionTransformer" if step.func in _RISING and is_dense and not step.kw_args:
            return changed(lambda way: replace(way, has_floor=way.has_floor or step.func in _WITH_FLOOR))
        case "KBinsDiscretizer" if step.encode == "ordinal":
            return changed()
        case "SimpleImputer" if pd.isna(step.missing_values) and not any(way.has_floor for way in ways):
            return _kept(route, pd.notna(step.statistics_) | step.keep_empty_features)
        case known if known in _SCALERS or (known in _RISING_IF_DENSE and is_dense):
            return changed()
        case known if known in _ENCODERS and all(way.is_plain for way in ways):
            return Route({}, (*route.encoded, *(tuple(step.categories_[at]) for at in route.ways)))
        case known if known and descends_from(step, "SelectorMixin"):
            return _kept(route, step.get_support())
    raise UnreadableError(f"its {name} step is not known to keep this input's values in order")


def _kept(route: Route, is_kept: Any) -> Route:
    places = np.cumsum(is_kept) - 1
    return replace(route, ways={int(places[at]): way for at, way in route.ways.items() if is_kept[at]})


def _through_branches(splitter: Any, route: Route) -> Route:
    ways, encoded = {}, route.encoded
    for label, branch, positions in branches(splitter):
        entering = {at: route.ways[given] for at, given in enumerate(positions) if given in route.ways}
        leaving = through_steps([branch], Route(entering))
        weight = (splitter.transformer_weights or {}).get(label, 1)
        encoded += leaving.encoded
        for at, way in leaving.ways.items():
            ways[splitter.output_indices_[label].start + at] = replace(
                way,
                sign=way.sign * int(np.sign(weight)),
                is_plain=way.is_plain and weight == 1,
                is_sparse=bool(splitter.sparse_output_),
            )
    return Route(ways, encoded)

"""Follow raw columns through a scikit-learn pipeline, to learn what it expects of each."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, get_args, get_type_hints

import numpy as np
import pandas as pd

from pdpreport.base.spelling import level_key
from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import packages_of
from pdpreport.libraries.common.specs import (
    Columns,
    ColumnSpec,
    ColumnSpecs,
    named_specs,
    number_between,
    number_specs,
    splits_of,
    with_splits,
)
from pdpreport.libraries.scikit_learn.ensembles import own_reader

# Wrappers that hand their input on unchanged, and where each keeps its fitted members.
_MEMBERS = {
    "CalibratedClassifierCV": "calibrated_classifiers_",
    "_CalibratedClassifier": "estimator",
    "FixedThresholdClassifier": "estimator_",
    "TunedThresholdClassifierCV": "estimator_",
    "TransformedTargetRegressor": "regressor_",
    "MultiOutputClassifier": "estimators_",
    "MultiOutputRegressor": "estimators_",
    "OneVsRestClassifier": "estimators_",
    "StackingClassifier": "estimators_",
    "StackingRegressor": "estimators_",
    "VotingClassifier": "estimators_",
    "VotingRegressor": "estimators_",
}
_NUMBERS_ONLY = tuple(
    f"sklearn.{module}"
    for module in (
        *("cross_decomposition", "decomposition", "discriminant_analysis", "gaussian_process", "impute"),
        *("ensemble._forest", "ensemble._gb", "ensemble._hist_gradient_boosting", "ensemble._iforest"),
        *("preprocessing._data", "preprocessing._discretization", "preprocessing._polynomial"),
        *("kernel_", "linear_model", "naive_bayes", "neighbors", "neural_network", "svm", "tree"),
    )
)
_ROLES = get_args(get_type_hints(ColumnSpec)["role"])  # from the least to the most specific
# By Chebyshev's bound, at most 1 in 16 training rows lay further from the mean.
_STANDARD_DEVIATIONS = 4
_QUARTILE_RANGES = 10


def has_own_entry(model: Any) -> bool:
    return bool((library := dispatch.library_of(model)) and library.adapts_steps)


def wrapped_by(model: Any) -> Any:
    """The estimator that predicts for a parameter search or a frozen estimator; None for any other."""
    if type(model).__name__ == "FrozenEstimator":
        return model.estimator
    return getattr(model, "best_estimator_", None)


def unwrapped(model: Any) -> Any:
    return model if (inner := wrapped_by(model)) is None else unwrapped(inner)


def layers(model: Any) -> list[Any]:
    """From the outermost object to the estimator that predicts for it."""
    inner = model.steps[-1][1] if hasattr(model, "steps") else wrapped_by(model)
    return [model] if inner is None else [model, *layers(inner)]


def unused_positions(model: Any) -> frozenset[int]:
    """The columns that a leading ColumnTransformer drops."""
    model = unwrapped(model)
    if hasattr(model, "steps"):
        return unused_positions(model.steps[0][1])
    if getattr(model, "passthrough", False):  # a stack whose last estimator gets every column too
        return frozenset()
    if members := members_of(model):
        return frozenset.intersection(*map(unused_positions, members))
    if not splits_columns(model) or not model.transform.__module__.startswith("sklearn."):
        return frozenset()
    used = {position for _, _, positions in branches(model) for position in positions}
    return frozenset(range(model.n_features_in_)) - used


def pipeline_specs(model: Any, columns: Columns) -> ColumnSpecs:
    found: list[ColumnSpecs] = []
    _follow(model, columns, found)
    merged: dict[str, ColumnSpec] = {}
    for name, spec in (item for step in found for item in step.items()):
        earlier = merged.get(name, ColumnSpec())
        leading = max(spec, earlier, key=lambda candidate: _ROLES.index(candidate.role))
        are_unknown = leading.role == "category" and not leading.levels
        levels = () if are_unknown else tuple(dict.fromkeys((*spec.levels, *earlier.levels)))
        merged[name] = replace(
            leading,
            levels=levels,
            is_unused=spec.is_unused and (name not in merged or earlier.is_unused),
            fitted_range=earlier.fitted_range or spec.fitted_range,
        )
    return merged


def _follow(step: Any, columns: Columns, found: list[ColumnSpecs]) -> Columns:
    """Add to `found` what this step expects, and return the raw columns that leave it unchanged."""
    step = unwrapped(step)
    kind = type(step).__name__
    if step is None or isinstance(step, str) or (kind == "FunctionTransformer" and step.func is None):
        return columns
    if hasattr(step, "steps"):
        return _follow_steps([inner for _, inner in step.steps], columns, found)
    if not any(column is not None for column in columns):
        return []
    if splits_columns(step):
        return _follow_branches(step, columns, found)
    if encoded := third_party_levels(step):
        names = list(map(str, step.feature_names_in_))
        own = [ColumnSpec("category", encoded[name]) if name in encoded else ColumnSpec() for name in names]
        found.append(named_specs(columns, own))
        passing = dict(zip(names, columns, strict=False))
        return [
            None if name in encoded else passing.get(name) for name in map(str, step.get_feature_names_out())
        ]
    if kind == "SimpleImputer":
        return _follow_imputer(step, columns, found)
    for member in members_of(step):
        _follow(member, columns, found)
    found.append(_own_specs(step, columns))
    return []


def _follow_steps(steps: list[Any], columns: Columns, found: list[ColumnSpecs]) -> Columns:
    by_name = {str(column.name): column for column in columns if column is not None}
    for position, step in enumerate(steps):
        if not columns and position:
            found.append(_encoded_later(steps[position:], by_name))
            break
        columns = _follow(step, columns, found)
    return columns


def _encoded_later(steps: list[Any], by_name: dict[str, pd.Series]) -> ColumnSpecs:
    """After a step that may do anything, a column is still itself if its name and values are."""
    found: list[ColumnSpecs] = []
    _follow_steps(steps, [by_name.get(name) for name in getattr(steps[0], "feature_names_in_", ())], found)
    return {
        name: replace(spec, coded=False, closed=False, fitted_range=None)
        for step in found
        for name, spec in step.items()
        if spec.role == "category"
        and set(map(level_key, by_name[name].dropna().unique())) - {""} <= set(map(level_key, spec.levels))
    }


def _follow_branches(splitter: Any, columns: Columns, found: list[ColumnSpecs]) -> Columns:
    spans = splitter.output_indices_
    leaving: list[pd.Series | None] = [None] * max(span.stop for span in spans.values())
    for name, branch, positions in branches(splitter):
        passed = _follow(branch, [columns[at] if at < len(columns) else None for at in positions], found)
        leaving[spans[name].start : spans[name].start + len(passed)] = passed
    return leaving


def _follow_imputer(imputer: Any, columns: Columns, found: list[ColumnSpecs]) -> Columns:
    if imputer.strategy in ("mean", "median"):
        found.append(number_specs(columns))
    if not pd.isna(imputer.missing_values):  # such as "?", which must then reach it as it is
        found.append(named_specs(columns, [ColumnSpec(levels=(imputer.missing_values,))] * len(columns)))
    return list(compress(columns, pd.notna(imputer.statistics_)))


def _own_specs(step: Any, columns: Columns) -> ColumnSpecs:
    module = type(step).__module__
    if has_own_entry(step):
        return dispatch.adapt(step).find_specs(columns)
    if module.startswith("sklearn.feature_extraction.text"):
        return named_specs(columns, [ColumnSpec("text", takes_missing=False)])
    if module.startswith("sklearn.") and hasattr(step, "categories_"):
        return named_specs(columns, [ColumnSpec("category", tuple(levels)) for levels in step.categories_])
    if not module.startswith(_NUMBERS_ONLY):
        return {}
    if (limits := _scaler_limits(step)) is not None:
        return named_specs(columns, limits)
    splits = partial(splits_of, own_reader(step))
    if getattr(step, "is_categorical_", None) is None:
        return with_splits(number_specs, splits, columns)
    encoder = step._preprocessor.named_transformers_["encoder"]  # of HistGradientBoosting
    encoded = list(compress(columns, step.is_categorical_))
    reordered = [*encoded, *compress(columns, ~step.is_categorical_)]
    return {**with_splits(number_specs, splits, reordered), **_own_specs(encoder, encoded)}


def members_of(model: Any) -> list[Any]:
    if type(model).__name__ == "FeatureUnion":
        return [member for _, member in model.transformer_list]
    members = getattr(model, _MEMBERS.get(type(model).__name__, ""), [])
    return members if isinstance(members, list) else [members]


def splits_columns(step: Any) -> bool:
    return hasattr(step, "_transformer_to_input_indices") and hasattr(step, "transformers_")


def branches(splitter: Any) -> Iterator[tuple[str, Any, list[int]]]:
    for name, branch, _ in splitter.transformers_:
        positions = splitter._transformer_to_input_indices[name]
        if len(positions) and not (isinstance(branch, str) and branch == "drop"):
            yield name, branch, positions


def third_party_levels(step: Any) -> dict[str, tuple[Any, ...]]:
    """The columns that category_encoders or Feature-engine encodes, with their levels where it keeps them."""
    if "category_encoders" in packages_of(step):
        mapping = getattr(getattr(step, "ordinal_encoder", None) or step, "mapping", None) or {}
        if isinstance(mapping, list):
            mapping = {entry["col"]: entry["mapping"] for entry in mapping}
        return {str(name): _levels(mapping.get(name)) for name in getattr(step, "cols", None) or ()}
    if type(step).__module__.startswith("feature_engine.encoding"):
        return dict.fromkeys(map(str, step.variables_), ())  # it may keep only the common levels
    return {}


def _scaler_limits(step: Any) -> list[ColumnSpec] | None:
    match type(step).__name__:
        case "MinMaxScaler":
            return list(map(number_between, step.data_min_, step.data_max_))
        case "MaxAbsScaler":
            return list(map(number_between, -step.max_abs_, step.max_abs_))
        case "QuantileTransformer":
            return list(map(number_between, step.quantiles_[0], step.quantiles_[-1]))
        case "StandardScaler" if step.mean_ is not None and step.var_ is not None:
            return _around(step.mean_, _STANDARD_DEVIATIONS * np.sqrt(step.var_))
        case "RobustScaler" if step.center_ is not None and step.scale_ is not None:
            # It stores 1 for a column whose quartiles are equal.
            return _around(step.center_, np.where(step.scale_ == 1, np.inf, _QUARTILE_RANGES * step.scale_))
    return None


def _around(centres: Any, reaches: Any) -> list[ColumnSpec]:
    return [
        number_between(at - reach, at + reach, "scaler") for at, reach in zip(centres, reaches, strict=True)
    ]


def _levels(mapping: Any) -> tuple[Any, ...]:
    levels = () if mapping is None else mapping if isinstance(mapping, dict) else mapping.index
    # Beside the entry for a gap, whole numbers are stored as floats.
    return tuple(
        int(level) if isinstance(level, float) and level.is_integer() else level
        for level in levels
        if not pd.isna(level)
    )

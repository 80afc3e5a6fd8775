"""Follow raw columns through a scikit-learn pipeline, to learn what it expects of each."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, get_args, get_type_hints

import pandas as pd

from pdpreport.base.spelling import level_key
from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import (
    Columns,
    Expect,
    Expectations,
    expect_each,
    expect_numbers,
)
from pdpreport.libraries.common.ranges import splits_of, with_splits
from pdpreport.libraries.scikit_learn.ensembles import own_reader
from pdpreport.libraries.scikit_learn.learned import scaler_limits, third_party_levels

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
_ROLES = get_args(get_type_hints(Expect)["role"])  # from the least to the most specific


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


def expectations(model: Any, columns: Columns) -> Expectations:
    found: list[Expectations] = []
    _follow(model, columns, found)
    merged: dict[str, Expect] = {}
    for name, expect in (item for step in found for item in step.items()):
        earlier = merged.get(name, Expect())
        leading = max(expect, earlier, key=lambda one: _ROLES.index(one.role))
        are_unknown = leading.role == "category" and not leading.levels
        levels = () if are_unknown else tuple(dict.fromkeys((*expect.levels, *earlier.levels)))
        merged[name] = replace(
            leading,
            levels=levels,
            is_idle=expect.is_idle and (name not in merged or earlier.is_idle),
            fitted_range=earlier.fitted_range or expect.fitted_range,
        )
    return merged


def _follow(step: Any, columns: Columns, found: list[Expectations]) -> Columns:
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
        own = [Expect("category", encoded[name]) if name in encoded else Expect() for name in names]
        found.append(expect_each(columns, own))
        passing = dict(zip(names, columns, strict=False))
        return [
            None if name in encoded else passing.get(name) for name in map(str, step.get_feature_names_out())
        ]
    if kind == "SimpleImputer":
        return _follow_imputer(step, columns, found)
    for member in members_of(step):
        _follow(member, columns, found)
    found.append(_own_expectations(step, columns))
    return []


def _follow_steps(steps: list[Any], columns: Columns, found: list[Expectations]) -> Columns:
    by_name = {str(column.name): column for column in columns if column is not None}
    for position, step in enumerate(steps):
        if not columns and position:
            found.append(_encoded_later(steps[position:], by_name))
            break
        columns = _follow(step, columns, found)
    return columns


def _encoded_later(steps: list[Any], by_name: dict[str, pd.Series]) -> Expectations:
    """After a step that may do anything, a column is still itself if its name and values are."""
    found: list[Expectations] = []
    _follow_steps(steps, [by_name.get(name) for name in getattr(steps[0], "feature_names_in_", ())], found)
    return {
        name: replace(expect, coded=False, closed=False, fitted_range=None)
        for step in found
        for name, expect in step.items()
        if expect.role == "category"
        and set(map(level_key, by_name[name].dropna().unique())) - {""} <= set(map(level_key, expect.levels))
    }


def _follow_branches(splitter: Any, columns: Columns, found: list[Expectations]) -> Columns:
    spans = splitter.output_indices_
    leaving: list[pd.Series | None] = [None] * max(span.stop for span in spans.values())
    for name, branch, positions in branches(splitter):
        passed = _follow(branch, [columns[at] if at < len(columns) else None for at in positions], found)
        leaving[spans[name].start : spans[name].start + len(passed)] = passed
    return leaving


def _follow_imputer(imputer: Any, columns: Columns, found: list[Expectations]) -> Columns:
    if imputer.strategy in ("mean", "median"):
        found.append(expect_numbers(columns))
    if not pd.isna(imputer.missing_values):  # such as "?", which must then reach it as it is
        found.append(expect_each(columns, [Expect(levels=(imputer.missing_values,))] * len(columns)))
    return list(compress(columns, pd.notna(imputer.statistics_)))


def _own_expectations(step: Any, columns: Columns) -> Expectations:
    module = type(step).__module__
    if has_own_entry(step):
        return dispatch.adapt(step).expect(columns)
    if module.startswith("sklearn.feature_extraction.text"):
        return expect_each(columns, [Expect("text", takes_gaps=False)])
    if module.startswith("sklearn.") and hasattr(step, "categories_"):
        return expect_each(columns, [Expect("category", tuple(levels)) for levels in step.categories_])
    if not module.startswith(_NUMBERS_ONLY):
        return {}
    if (limits := scaler_limits(step)) is not None:
        return expect_each(columns, limits)
    splits = partial(splits_of, own_reader(step))
    if getattr(step, "is_categorical_", None) is None:
        return with_splits(expect_numbers, splits, columns)
    encoder = step._preprocessor.named_transformers_["encoder"]  # of HistGradientBoosting
    encoded = list(compress(columns, step.is_categorical_))
    reordered = [*encoded, *compress(columns, ~step.is_categorical_)]
    return {**with_splits(expect_numbers, splits, reordered), **_own_expectations(encoder, encoded)}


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

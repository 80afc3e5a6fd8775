"""LightGBM's scikit-learn wrappers and bare boosters."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.spelling import level_key
from pdpreport.errors import PdpReportError
from pdpreport.libraries.common import links
from pdpreport.libraries.common.adapter import (
    MEAN,
    MEDIAN,
    UNKNOWN,
    Adapter,
    Estimand,
    Library,
    if_own_class,
    not_fitted,
    require,
    stored_names,
)
from pdpreport.libraries.common.forest import Tree, UnreadableError, make_forest
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Ensemble, as_numbers, category_positions, with_codes
from pdpreport.libraries.common.routes import into_columns
from pdpreport.libraries.common.specs import (
    Columns,
    ColumnSpec,
    ColumnSpecs,
    named_specs,
    number_between,
    signs_of,
)

_ZERO = float(np.float32(1e-35))  # anything smaller counts as 0
# A node's decision type: two flags, then two bits for what counts as missing.
_ON_CATEGORY, _DEFAULT_LEFT = 1, 2
_NOTHING_MISSING, _ZERO_MISSING = 0, 1
_LOG = ("poisson", "gamma", "tweedie")
Section = dict[str, str]


def adapt(model: Any) -> Adapter:
    import lightgbm

    is_bare = isinstance(model, lightgbm.Booster)
    if not is_bare and not getattr(model, "fitted_", False):
        raise not_fitted(model)
    booster = model if is_bare else model.booster_
    text = booster.model_to_string(num_iteration=1)
    header, parameters = _section(text.partition("\n\n")[0]), dict(re.findall(r"(?m)^\[(\w+): (.*)\]$", text))
    find_specs = partial(_find_specs, header["feature_infos"].split(), booster.pandas_categorical or [])
    adapter = Adapter(
        model,
        "LightGBM booster" if is_bare else type(model).__name__,
        model.predict,
        partial(model.predict, raw_score=True),
        estimand=_estimand(header.get("objective", "custom").split()[0], parameters),
        columns=stored_names(booster.feature_name(), "Column_{}"),
        width=booster.num_feature(),
        find_specs=find_specs,
        monotone=signs_of(header.get("monotone_constraints")),
        shows_offset=partial(_shows_offset, text, parameters),
        read_trees=if_own_class(model, "lightgbm", _read_trees),
    )
    if isinstance(model, lightgbm.LGBMClassifier):
        classes = tuple(model.classes_)
        if callable(model.objective):  # it then has no link, and so no probabilities
            return replace(
                adapter, response=adapter.margin or model.predict, quantity="score", classes=classes
            )
        return replace(adapter, response=model.predict_proba, quantity="probability", classes=classes)
    if is_bare and header.get("objective", "").startswith(("binary", "multiclass")):
        return replace(
            adapter, quantity="probability", classes=tuple(range(max(int(header["num_class"]), 2)))
        )
    return adapter


def _estimand(objective: str, parameters: Section) -> Estimand:
    if objective == "quantile":
        return Estimand("quantile", (float(parameters["alpha"]),) if "alpha" in parameters else ())
    if objective in ("lambdarank", "rank_xendcg"):
        return Estimand("ranking")
    return {"regression_l1": MEDIAN, "mape": UNKNOWN, "custom": UNKNOWN}.get(objective, MEAN)


def _shows_offset(text: str, parameters: Section) -> bool:
    """Unless it is given an init_score, it adds the mean to its first tree and marks that as unshrunk."""
    return (
        parameters.get("objective") in _LOG
        and parameters.get("boosting") in ("gbdt", "goss")
        and parameters.get("boost_from_average") == "1"
        and "\nshrinkage=1\n" not in text
    )


def _find_specs(ranges: list[str], level_lists: list[list[Any]], columns: Columns) -> ColumnSpecs:
    """`ranges` has "[low:high]" for a number, "-1:0:2" for a category, and "none" for an unused column."""
    specs = [_by_range(span) for span in ranges]
    for position, levels in zip(_owners(ranges, level_lists, columns), level_lists, strict=False):
        specs[position] = ColumnSpec(
            "category", tuple(levels), coded=True, ordered=ranges[position][0] == "["
        )
    return named_specs(columns, specs)


def _by_range(span: str) -> ColumnSpec:
    if span == "none":
        return ColumnSpec(is_unused=True)
    return number_between(*span.strip("[]").split(":")) if span[0] == "[" else ColumnSpec("category")


def _owners(ranges: list[str], level_lists: list[list[Any]], columns: Columns) -> list[int]:
    """The column of each list of levels. LightGBM stores the lists in column order, but without names."""
    if not level_lists or len(columns) != len(ranges):
        return []
    coded = [at for at, column in enumerate(columns) if column is not None and column.dtype == "category"]
    if len(coded) == len(level_lists):
        return coded
    values = [_distinct_keys(column) for column in columns]
    # best[count]: the highest total fit, and its positions, for the first `count` lists.
    best: list[tuple[float, list[int]]] = [(0.0, []), *((-np.inf, []) for _ in level_lists)]
    keys = [{level_key(level): code for code, level in enumerate(levels)} for levels in level_lists]
    for position, (span, present) in enumerate(zip(ranges, values, strict=True)):
        for count in range(len(level_lists), 0, -1):
            total = best[count - 1][0] + _fit(span, present, keys[count - 1])
            if total > best[count][0]:
                best[count] = (total, [*best[count - 1][1], position])
    if not best[-1][1]:
        raise PdpReportError(
            "The model's category columns cannot be told from the table. Give them as Parquet."
        )
    return best[-1][1]


def _distinct_keys(column: pd.Series | None) -> set[str]:
    return set() if column is None else set(map(level_key, column.iloc[:5000].dropna().unique()[:200])) - {""}


def _fit(span: str, present: set[str], codes: dict[str, int]) -> float:
    shared = [codes[key] for key in present & codes.keys()]
    overlap = len(shared) / max(len(present), 1)
    if span == "none":
        return overlap
    if span[0] != "[":
        return overlap + 0.5
    low, high = map(float, span.strip("[]").split(":"))  # an ordered category is split by its codes
    if not (low >= 0 and high < len(codes) and high.is_integer()):
        return -np.inf
    # Where the levels are small numbers, a plain number may hold them too. Its range is not their codes'.
    ends = (min(shared, default=-1) == low) + (max(shared, default=-1) == high)
    return overlap + 0.1 * ends + 0.01 * (high - low + 1) / len(codes)


def _load(path: Path, start: bytes) -> Any:
    if not start.startswith((b"tree\n", b"tree\r\n")):
        return None
    return require("lightgbm", "LightGBM files").Booster(model_str=path.read_text(encoding="utf-8"))


def _read_trees(model: Any) -> Ensemble:
    booster = getattr(model, "booster_", model)
    # Ten times faster to get than the JSON. Like predict, it stops at the best iteration.
    text = booster.model_to_string().partition("\nend of trees")[0]
    header, *sections = (_section(part) for part in text.split("\nTree="))
    outputs = int(header["num_tree_per_iteration"])
    objective, *words = header.get("objective", "custom").split()
    options = {key: value for key, _, value in (word.partition(":") for word in words)}
    to_log_odds = float(options.get("sigmoid", 1))
    trees = [_tree(section, at % outputs, to_log_odds) for at, section in enumerate(sections)]
    divisor = len(trees) // outputs if "average_output" in header else 1
    forest = make_forest(trees, int(header["max_feature_idx"]) + 1, np.zeros(outputs), divisor)

    column = np.concatenate([_array(section, "split_feature", int) for section in sections])
    decision = np.concatenate([_array(section, "decision_type", int) for section in sections])
    on_category = decision & _ON_CATEGORY > 0
    zero_is_missing = ~on_category & (decision >> 2 == _ZERO_MISSING)
    if np.isin(column[zero_is_missing], column[~zero_is_missing]).any():
        raise UnreadableError("only some of its trees take zero as missing")
    coded: Indices = np.flatnonzero(np.isin(forest.columns, column[on_category]))
    zero_as = np.where(np.isin(forest.columns, column[zero_is_missing]), np.nan, 0.0)[:, None]

    def numbers(data: Any) -> Floats:
        positions = category_positions(data)
        known = booster.pandas_categorical or [data.iloc[:, at].cat.categories for at in positions]
        data = with_codes(data, dict(zip(positions, known, strict=False)))
        is_whole_array = isinstance(data, np.ndarray) and data.dtype.kind in "iu"
        matrix = as_numbers(data, forest.columns, np.float32 if is_whole_array else np.float64)
        np.copyto(matrix, zero_as, where=(matrix <= _ZERO) & (matrix >= -_ZERO))
        matrix[coded] = np.trunc(matrix[coded])
        return matrix

    follow = into_columns(
        forest.columns, missing_at=lambda at, way: (0.0,) if np.isnan(zero_as[at, 0]) else ()
    )
    return Ensemble(forest, numbers, _inverse_link(objective, options), follow=follow)


def _section(text: str) -> Section:
    return {key: value for key, _, value in (line.partition("=") for line in text.split("\n"))}


def _array(section: Section, key: str, dtype: type) -> NDArray[Any]:
    return np.array(section.get(key, "").split(), dtype=dtype)


def _tree(section: Section, output: int, scale: float) -> Tree:
    if section.get("is_linear") == "1":
        raise UnreadableError("its leaves hold linear models")
    leaves = _array(section, "leaf_value", float)
    threshold, decision = _array(section, "threshold", float), _array(section, "decision_type", int)
    on_category = decision & _ON_CATEGORY > 0
    # Where nothing counts as missing, NaN is compared as 0.
    missing_left = np.where(decision >> 2 == _NOTHING_MISSING, threshold >= 0, decision & _DEFAULT_LEFT > 0)
    bounds, bits = _array(section, "cat_boundaries", int), _array(section, "cat_threshold", np.uint32)

    def then_leaves(splits: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([splits, np.full(len(leaves), -1)])

    def children(key: str) -> NDArray[Any]:
        child = _array(section, key, int)
        return then_leaves(np.where(child < 0, len(threshold) + ~child, child))

    return Tree(
        left=children("left_child"),
        right=children("right_child"),
        column=then_leaves(_array(section, "split_feature", int)),
        threshold=then_leaves(threshold),
        missing_left=then_leaves(missing_left & ~on_category),
        values=np.concatenate([np.zeros(len(threshold)), leaves * scale])[:, None],
        output=output,
        left_levels={
            int(node): bits[bounds[int(threshold[node])] : bounds[int(threshold[node]) + 1]]
            for node in np.flatnonzero(on_category)
        },
    )


def _inverse_link(name: str, options: Section) -> InverseLink | None:
    if name in ("binary", "multiclassova", "cross_entropy"):
        return links.logistic
    if name in _LOG:
        return links.exponential
    if "sqrt" in options:
        return links.signed_square
    return {"multiclass": links.softmax, "cross_entropy_lambda": links.softplus}.get(name)


LIBRARY = Library(
    ("lightgbm",),
    adapt,
    _load,
    has_own_threads=True,
    skops_types=(r"lightgbm\.sklearn\.LGBM(Classifier|Regressor|Ranker)", r"lightgbm\.basic\.Booster"),
    mlflow_flavour="lightgbm",
)

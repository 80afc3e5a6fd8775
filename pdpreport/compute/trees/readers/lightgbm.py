"""LightGBM, from its text format, which is ten times faster to get than its JSON."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.compute.trees import links
from pdpreport.compute.trees.forest import Ensemble, InverseLink, Tree, UnreadableError, make_forest
from pdpreport.compute.trees.readers.matrices import as_numbers, category_positions, with_codes
from pdpreport.problem import Floats, Indices

_ZERO = float(np.float32(1e-35))  # anything smaller counts as 0
# A node's decision type: two flags, then two bits for what counts as missing.
_ON_CATEGORY, _DEFAULT_LEFT = 1, 2
_NOTHING_MISSING, _ZERO_MISSING = 0, 1

Section = dict[str, str]


def read_lightgbm(model: Any) -> Ensemble:
    booster = getattr(model, "booster_", model)
    # Like predict, this stops at the best iteration.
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

    return Ensemble(forest, numbers, _inverse_link(objective, options))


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
    if name in ("poisson", "gamma", "tweedie"):
        return links.exponential
    if "sqrt" in options:
        return links.signed_square
    return {"multiclass": links.softmax, "cross_entropy_lambda": links.softplus}.get(name)

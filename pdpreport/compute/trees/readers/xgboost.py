"""XGBoost, from its JSON format."""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.compute.trees import links
from pdpreport.compute.trees.forest import Ensemble, InverseLink, Tree, UnreadableError, make_forest
from pdpreport.compute.trees.readers.matrices import as_numbers, category_positions, with_codes
from pdpreport.problem import Floats

_LOGISTIC = ("binary:logistic", "reg:logistic")
_LOG = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")


def read_xgboost(model: Any) -> Ensemble:
    is_wrapper = hasattr(model, "get_booster")
    booster = model.get_booster() if is_wrapper else model
    learner = _learner(booster)
    boosting = learner["gradient_booster"]
    if boosting["name"] == "gblinear":
        raise UnreadableError("it is a linear model")
    stored = boosting.get("gbtree", boosting)["model"]
    count = len(stored["trees"])
    # The wrapper stops at the best iteration; a bare booster uses every tree.
    if is_wrapper and "best_iteration" in learner["attributes"]:
        count = stored["iteration_indptr"][int(learner["attributes"]["best_iteration"]) + 1]
    weights = boosting.get("weight_drop") or stored.get("weight_drop") or [1.0] * count
    trees = [_tree(stored["trees"][at], stored["tree_info"][at], weights[at]) for at in range(count)]

    shape = learner["learner_model_param"]
    outputs = max(int(shape["num_class"]), int(shape.get("num_target", 1)))
    start = np.array(shape["base_score"].strip("[]").split(","), dtype=np.float32).astype(float)
    baseline, inverse_link = _link(learner["objective"]["name"], start)
    forest = make_forest(trees, int(shape["num_feature"]), np.broadcast_to(baseline, outputs))
    missing = np.float32(model.missing if is_wrapper and model.missing is not None else np.nan)
    trained_levels = stored.get("cats", {}).get("enc")

    def numbers(data: Any) -> Floats:
        data = data.get_data() if hasattr(data, "get_data") else data  # a DMatrix
        levels = {at: list(data.iloc[:, at].cat.categories) for at in category_positions(data)}
        if trained_levels:
            levels = {at: _levels(trained_levels[at], given) for at, given in levels.items()}
        matrix = as_numbers(with_codes(data, levels), forest.columns, np.float32, absent=np.nan)
        if not np.isnan(missing):
            matrix[matrix == missing] = np.nan
        return matrix

    return Ensemble(forest, numbers, inverse_link, tolerance=1e-5)


def _learner(booster: Any) -> Any:
    # XGBoost writes NaN and Infinity, which JSON lacks and only the standard library's parser takes.
    return json.loads(booster.save_raw("json"))["learner"]


def _tree(stored: dict[str, Any], output: int, weight: float) -> Tree:
    left, right = np.array(stored["left_children"]), np.array(stored["right_children"])
    missing_left = np.array(stored["default_left"], dtype=bool)
    conditions = np.array(stored["split_conditions"], dtype=np.float32)
    values = conditions[:, None]
    if (width := int(stored["tree_param"]["size_leaf_vector"])) > 1:
        if "leaf_weights" not in stored:
            raise UnreadableError("its leaves hold several outputs in a layout from before XGBoost 3.2")
        leaves = np.array(stored["leaf_weights"], dtype=np.float32).reshape(-1, width)
        values = leaves[np.where(left < 0, right, 0)]

    left_levels = {}
    sets = (stored[f"categories_{part}"] for part in ("nodes", "segments", "sizes"))
    for node, first, size in zip(*sets, strict=True):
        if left[node] >= 0:
            # XGBoost sends the listed levels right.
            left[node], right[node], missing_left[node] = right[node], left[node], not missing_left[node]
            left_levels[node] = _bits(stored["categories"][first : first + size])
    return Tree(
        left=left,
        right=right,
        column=np.array(stored["split_indices"]),
        threshold=np.nextafter(conditions, np.float32(-np.inf)),  # it compares with <, in float32
        missing_left=missing_left,
        values=values.astype(float) * weight,
        output=output,
        left_levels=left_levels,
    )


def _bits(codes: Sequence[int]) -> NDArray[np.uint32]:
    is_listed = np.zeros(max(codes, default=0) // 32 * 32 + 32, dtype=bool)
    is_listed[list(codes)] = True
    return np.packbits(is_listed, bitorder="little").view("<u4")


def _link(objective: str, start: Floats) -> tuple[Floats, InverseLink | None]:
    """The starting margin, which is stored as a prediction, and the way back."""
    if objective in _LOGISTIC:
        return np.log(start / (1 - start)), links.logistic
    if objective in _LOG:
        return np.log(start), links.exponential
    return start, links.softmax if objective.startswith("multi:") else None


def _levels(stored: dict[str, Any], given: list[Any]) -> list[Any]:
    """A column's levels in training order, by which XGBoost recodes."""
    if "offsets" not in stored:
        return list(stored["values"])
    offsets, text = stored["offsets"], bytes(value % 256 for value in stored["values"])
    if not offsets:
        return given
    if text.isascii():
        return [text[start:end].decode() for start, end in pairwise(offsets)]
    # Other names are stored cut short, so all that can be told is whether these would be stored alike.
    if offsets == [0, *accumulate(map(len, given))] and "".join(given).encode().startswith(text):
        return given
    raise UnreadableError("the levels of a category are not those that it was trained on")

"""XGBoost's scikit-learn wrappers and bare boosters."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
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
)
from pdpreport.libraries.common.forest import Tree, UnreadableError, make_forest
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Ensemble, as_numbers, category_positions, with_codes
from pdpreport.libraries.common.routes import Way, into_columns
from pdpreport.libraries.common.specs import (
    Columns,
    ColumnSpec,
    ColumnSpecs,
    named_specs,
    signs_of,
    splits_of,
    with_splits,
)
from pdpreport.results.pieces import Notice

_SCORE_OBJECTIVES = ("binary:logitraw", "binary:hinge")
_LOGISTIC = ("binary:logistic", "reg:logistic")
_LOG = ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft")
_ESTIMANDS = {
    "reg:absoluteerror": MEDIAN,
    "reg:expectileerror": UNKNOWN,
    "survival:cox": Estimand("hazard"),
    "survival:aft": UNKNOWN,  # a time, fitted to bounds that no one target holds
}


def adapt(model: Any) -> Adapter:
    import xgboost

    is_bare = isinstance(model, xgboost.Booster)
    if not is_bare and not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    booster = model if is_bare else model.get_booster()
    learner = json.loads(booster.save_config())["learner"]
    objective, sizes = learner["objective"]["name"], learner["learner_model_param"]
    predict = partial(_predict_bare, booster) if is_bare else model.predict
    margin = partial(predict, output_margin=True)
    read_trees = if_own_class(model, "xgboost", _read_trees)
    find_specs = partial(with_splits, partial(_find_specs, booster), partial(splits_of, read_trees))
    declared = _boosting(learner).get("tree_train_param", {}).get("monotone_constraints")
    adapter = Adapter(
        model,
        "XGBoost booster" if is_bare else type(model).__name__,
        predict,
        margin,
        estimand=UNKNOWN if callable(getattr(model, "objective", None)) else _estimand(learner["objective"]),
        columns=booster.feature_names and tuple(booster.feature_names),
        width=booster.num_features(),
        find_specs=find_specs,
        monotone=signs_of(declared),
        shows_offset=lambda: objective in _LOG and _shows_offset(booster),
        offset_keyword="base_margin",
        notices=_early_stopping_note(booster) if is_bare else (),
        read_trees=read_trees,
    )
    if not (objective.startswith(("binary:", "multi:")) if is_bare else hasattr(model, "predict_proba")):
        return adapter
    if (targets := int(sizes.get("num_target", 1))) > 1:
        response = getattr(model, "predict_proba", predict)
        heads = tuple((target, 1) for target in range(targets))
        return replace(adapter, response=response, quantity="probability", heads=heads)
    adapter = replace(adapter, classes=tuple(range(max(int(sizes["num_class"]), 2))))
    if objective in _SCORE_OBJECTIVES:
        return replace(adapter, response=margin, quantity="score")
    if objective == "multi:softmax":  # its own prediction is the winning class
        predict = partial(_softmax, margin)
    return replace(adapter, response=getattr(model, "predict_proba", predict), quantity="probability")


def _estimand(objective: dict[str, Any]) -> Estimand:
    name = objective["name"]
    if name == "reg:quantileerror":
        levels = re.findall(r"[\d.][\d.eE+-]*", objective["quantile_loss_param"]["quantile_alpha"])
        return Estimand("quantile", tuple(round(float(level), 6) for level in levels))  # stored as float32
    if name.startswith("rank:") or name in _SCORE_OBJECTIVES:
        return Estimand("ranking")
    return _ESTIMANDS.get(name, MEAN)


def _shows_offset(booster: Any) -> bool:
    """From the mean, the first tree's root has no step to take, but for the chance of a subsample."""
    learner = _learner(booster)
    if not (trees := _boosting(learner)["model"].get("trees")):
        return False
    step, weight = abs(trees[0]["base_weights"][0]), trees[0]["sum_hessian"][0]
    # The scatter of amounts is not known, as that of counts is.
    least = 0.03 if learner["objective"]["name"] == "count:poisson" else 0.15
    return bool(step > least and step * weight**0.5 > 3)


def _predict_bare(booster: Any, data: Any, output_margin: bool = False, base_margin: Any = None) -> Any:
    import xgboost

    matrix = xgboost.DMatrix(data, enable_categorical=True, base_margin=base_margin)
    return booster.predict(matrix, output_margin=output_margin)


def _softmax(margin: Any, data: Any) -> Any:
    return links.to_response(margin(data), "softmax")


def _early_stopping_note(booster: Any) -> tuple[Notice, ...]:
    rounds, best = booster.num_boosted_rounds(), booster.attr("best_iteration")
    if best is None or int(best) + 1 == rounds:
        return ()
    message = (
        f"The booster predicts with all of its {rounds:,} rounds, as XGBoost's bare boosters do, "
        f"although early stopping found {int(best) + 1:,} to be best."
    )
    return (Notice("note", message),)


def _find_specs(booster: Any, columns: Columns) -> ColumnSpecs:
    types = booster.feature_types or ["float"] * len(columns)
    model = _boosting(_learner(booster))["model"] if "c" in types else {}
    stored = model.get("cats", {}).get("enc")
    specs = [
        _category(column, stored[at] if stored else None, partial(_split_codes, model, at))
        if kind == "c" and column is not None
        else ColumnSpec("number")
        for at, (column, kind) in enumerate(zip(columns, types, strict=False))
    ]
    return named_specs(columns, specs)


def _split_codes(model: dict[str, Any], position: int) -> set[int]:
    return {
        code
        for tree in model.get("trees", ())
        for node, first, size in zip(
            *(tree[f"categories_{part}"] for part in ("nodes", "segments", "sizes")), strict=True
        )
        if tree["split_indices"][node] == position
        for code in tree["categories"][first : first + size]
    }


def _could_be_codes(numbers: pd.Series, split_on: set[int]) -> bool:
    """Levels such as 10, 20 and 30 were coded 0, 1 and 2, and the trees then name codes that no row holds."""
    present = set(numbers)
    were_recoded = 0 not in present and not split_on <= present and max(split_on) < len(present)
    return bool(present) and not were_recoded


def _category(column: pd.Series, stored: dict[str, Any] | None, codes: Callable[[], set[int]]) -> ColumnSpec:
    if stored and stored["values"]:
        own = (
            column.cat.categories
            if column.dtype == "category"
            else sorted(set(column.dropna()) - {""}, key=str)
        )
        levels = _levels(stored, list(own))
        if levels is None:
            raise PdpReportError(
                f"XGBoost has stored the levels of {column.name!r} incompletely, because they are not ASCII. "
                "Give the table as Parquet or a DataFrame, with that column in its training category dtype."
            )
        return ColumnSpec("category", tuple(levels), coded=True, closed=True)
    if column.dtype == "category" or _could_be_codes(
        pd.to_numeric(column, errors="coerce").dropna(), codes()
    ):
        return ColumnSpec("category")  # the model knows codes only, and these are the user's own
    raise PdpReportError(
        f"This XGBoost model does not store the levels of {column.name!r}, only their codes. "
        "Give the table as Parquet or a DataFrame, with that column in its training category dtype."
    )


def _load(path: Path, start: bytes) -> Any:
    """A file that a wrapper saved goes back into one, which stops at the best round as the original did."""
    if not start.lstrip().startswith(b"{") or (b"_info" in start and b'"learner"' not in start):
        return None
    xgboost = require("xgboost", "XGBoost files")
    content = bytearray(path.read_bytes())
    booster = xgboost.Booster(model_file=content)
    saved_by = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")
    wrappers = {"classifier": xgboost.XGBClassifier, "regressor": xgboost.XGBRegressor}
    if saved_by not in wrappers:
        return booster
    model = wrappers[saved_by](enable_categorical=True)
    model.load_model(content)
    return model


def _read_trees(model: Any) -> Ensemble:
    is_wrapper = hasattr(model, "get_booster")
    booster = model.get_booster() if is_wrapper else model
    learner = _learner(booster)
    boosting = learner["gradient_booster"]
    if boosting["name"] == "gblinear":
        raise UnreadableError("it is a linear model")
    stored = _boosting(learner)["model"]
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
        levels: dict[int, Any] = {
            at: list(data.iloc[:, at].cat.categories) for at in category_positions(data)
        }
        if trained_levels:
            levels = {at: _levels(trained_levels[at], given) for at, given in levels.items()}
        if None in levels.values():
            raise UnreadableError("the levels of a category are not those that it was trained on")
        matrix = as_numbers(with_codes(data, levels), forest.columns, np.float32, absent=np.nan)
        if not np.isnan(missing):
            matrix[matrix == missing] = np.nan
        return matrix

    def missing_at(column: int, way: Way) -> tuple[float, ...]:
        return tuple(
            value for value in (float(missing), 0.0 if way.is_sparse else np.nan) if not np.isnan(value)
        )

    follow = into_columns(forest.columns, missing_at=missing_at)
    return Ensemble(forest, numbers, inverse_link, tolerance=1e-5, offset_is_baseline=True, follow=follow)


def _learner(booster: Any) -> Any:
    text = booster.save_raw("json")
    try:
        return msgspec.json.decode(text)["learner"]
    except msgspec.DecodeError:  # it may hold NaN or Infinity, which only the slower standard parser takes
        return json.loads(text)["learner"]


def _boosting(learner: dict[str, Any]) -> Any:
    """DART keeps an ordinary booster inside its own."""
    return learner["gradient_booster"].get("gbtree", learner["gradient_booster"])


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


def _levels(stored: dict[str, Any], given: list[Any]) -> list[Any] | None:
    """A column's levels in training order, by which XGBoost recodes; None if they cannot be told."""
    if "offsets" not in stored:
        return list(stored["values"])
    offsets, data = stored["offsets"], bytes(value % 256 for value in stored["values"])
    if not offsets:
        return given
    if data.isascii():
        return [data[start:end].decode() for start, end in pairwise(offsets)]
    # XGBoost counts characters but stores bytes, and so cuts such a list short. Only the very list that it
    # was fitted on predicts correctly, so the table must supply one that would be stored alike.
    levels = list(map(str, given))
    lengths = ([0, *accumulate(map(len, spelled))] for spelled in (levels, map(str.encode, levels)))
    return levels if offsets in lengths and "".join(levels).encode().startswith(data) else None


LIBRARY = Library(
    ("xgboost",),
    adapt,
    _load,
    has_own_threads=True,
    skops_types=(r"xgboost\.sklearn\.XGB(RF)?(Classifier|Regressor)", r"xgboost\.core\.Booster"),
    mlflow_flavour="xgboost",
)

"""CatBoost's classifiers, regressors and plain models."""

import json
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.libraries.common import links
from pdpreport.libraries.common.adapter import (
    MEAN,
    MEDIAN,
    UNKNOWN,
    Adapter,
    Estimand,
    Library,
    descends_from,
    if_own_class,
    not_fitted,
    require,
    stored_names,
)
from pdpreport.libraries.common.forest import Tree, UnreadableError, make_forest
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Ensemble, as_numbers
from pdpreport.libraries.common.routes import into_columns
from pdpreport.libraries.common.specs import ColumnSpec, Signs, named_specs, signs_of, with_splits

_CLASS_LOSSES = ("Logloss", "CrossEntropy", "MultiClass", "MultiClassOneVsAll", "Focal")
_MULTILABEL_LOSSES = ("MultiLogloss", "MultiCrossEntropy")
_LOG_LOSSES = ("Poisson", "Tweedie")
_MEAN_LOSSES = ("RMSE", "MultiRMSE", "Huber", "LogCosh", *_LOG_LOSSES)  # and those whose names start so
_RANKING_LOSSES = ("YetiRank", "PairLogit", "Query", "Stochastic", "LambdaMart", "GroupQuantile")
# A symmetric tree is spelled out in full, which doubles its size with each level.
MOST_NODES = 20_000_000
_INVERSE_LINKS: dict[str, InverseLink] = {
    "Logloss": links.logistic,
    "CrossEntropy": links.logistic,
    "MultiClassOneVsAll": links.logistic,
    "MultiLogloss": links.logistic,
    "MultiClass": links.softmax,
    "Poisson": links.exponential,
    "Tweedie": links.exponential,
}


def adapt(model: Any) -> Adapter:
    import catboost

    if not model.is_fitted():
        raise not_fitted(model)
    specs = [ColumnSpec("number")] * len(model.feature_names_)
    categories = model.get_cat_feature_indices()
    unused = _unused_positions(model) if categories else set()
    for position in categories:  # it stores only hashes of the levels
        specs[position] = ColumnSpec("category", takes_missing=False, is_unused=position in unused)
    for position in (*model.get_text_feature_indices(), *model.get_embedding_feature_indices()):
        specs[position] = ColumnSpec("text", takes_missing=False)

    def predicting(kind: str) -> Any:
        return partial(model.predict, prediction_type=kind)

    loss = _loss(model)
    is_plain = type(model) is catboost.CatBoost  # as loaded from a file; it predicts margins by default
    find_specs = partial(with_splits, partial(named_specs, specs=specs), model.get_borders)
    adapter = Adapter(
        model,
        "CatBoost model" if is_plain else type(model).__name__,
        predicting("Exponent") if is_plain and loss in _LOG_LOSSES else model.predict,
        None if isinstance(model, catboost.CatBoostRanker) else predicting("RawFormulaVal"),
        estimand=_estimand(model),
        columns=stored_names(model.feature_names_, "{}"),
        width=len(specs),
        find_specs=find_specs,
        monotone=_signs(model, specs),
        is_logarithm=loss in ("Cox", "SurvivalAft", "LogLinQuantile"),
        shows_offset=lambda: loss == "Poisson" and _shows_offset(model),
        read_trees=if_own_class(model, "catboost", _read_trees),
    )
    if loss == "RMSEWithUncertainty":  # its raw second output is the log of a standard deviation
        response = predicting(loss) if is_plain else model.predict
        return replace(adapter, response=response, margin=None, read_trees=None, gives_variance=True)
    probabilities = getattr(model, "predict_proba", predicting("Probability"))
    if loss in _MULTILABEL_LOSSES:
        heads = tuple((target, 1) for target in range(len(model.classes_)))
        return replace(adapter, response=probabilities, quantity="probability", heads=heads)
    if loss in _CLASS_LOSSES or isinstance(model, catboost.CatBoostClassifier):
        classes = tuple(model.classes_) or (0, 1)
        threshold = float(dict(model.get_metadata()).get("binclass_probability_threshold", 0.5))
        return replace(
            adapter, response=probabilities, quantity="probability", classes=classes, threshold=threshold
        )
    return adapter


def _loss(model: Any) -> str:
    return str(model.get_all_params().get("loss_function")).partition(":")[0]


def _estimand(model: Any) -> Estimand:
    loss, _, options = str(model.get_all_params().get("loss_function")).partition(":")
    if loss in ("Quantile", "MultiQuantile"):
        levels = re.search(r"alpha=([^;]+)", options)
        return Estimand("quantile", tuple(map(float, levels[1].split(",")))) if levels else MEDIAN
    if loss.startswith(_RANKING_LOSSES) or descends_from(model, "CatBoostRanker"):
        return Estimand("ranking")
    if loss.startswith(_MEAN_LOSSES) or (loss, options) == ("Lq", "q=2"):
        return MEAN
    return {"MAE": MEDIAN, "Cox": Estimand("hazard")}.get(loss, UNKNOWN)


def _signs(model: Any, specs: Sequence[ColumnSpec]) -> Signs:
    """However they were given, it stores them by position among its numbers alone."""
    numbers = [at for at, spec in enumerate(specs) if spec.role == "number"]
    stored = signs_of(model.get_all_params().get("monotone_constraints"))
    return {numbers[at]: sign for at, sign in stored.items()}


def _shows_offset(model: Any) -> bool:
    """From a start of 0, the first tree's leaves bound the training loss that is on record after it."""
    params = model.get_all_params()
    history = json.loads(dict(model.get_metadata()).get("training", "{}")).get("metrics", {})
    loss = next(iter(history.get("learn_metrics_history") or [{}])).get("Poisson")
    is_reworked = (  # continued, shrunk or rescaled since
        model.tree_count_ > params.get("iterations", 0)
        or params.get("model_shrink_rate", 0) * params["learning_rate"] * model.tree_count_ > 0.01
        or model.get_scale_and_bias() != (1, 0)
    )
    leaves = int(model.get_tree_leaf_counts()[0])
    steps, weights = model.get_leaf_values()[:leaves], model.get_leaf_weights()[:leaves]
    if loss is None or is_reworked or not weights.any():
        return False
    # A leaf steps down if its mean count is under 1. Its full step up is at least the mean's log, or half of
    # the longest that would lower the loss.
    full = steps / params["learning_rate"]
    if full.max() > 10:  # it has overshot
        return False
    means = np.select([full > 0.9, full > 0], [np.exp(2 * full) / 1.8, np.exp(full)])
    means += full.clip(0) * params["l2_leaf_reg"] / weights.clip(1e-9)
    least, most = (np.average(np.exp(steps) - steps * mean, weights=weights) for mean in (means, 1))
    return not least - 0.02 <= loss <= most + 0.02


def _unused_positions(model: Any) -> set[int]:
    try:
        return set(np.flatnonzero(model.get_feature_importance(type="PredictionValuesChange") == 0).tolist())
    except Exception:  # a file need not hold the weights of the leaves
        return set()


def _load(path: Path, start: bytes) -> Any:
    is_json = start.lstrip().startswith(b"{") and b"_info" in start and b'"learner"' not in start
    if not is_json and not start.startswith(b"CBM1"):
        return None
    return (
        require("catboost", "CatBoost files").CatBoost().load_model(str(path), "json" if is_json else "cbm")
    )


def _read_trees(model: Any) -> Ensemble:
    if model.get_text_feature_indices() or model.get_embedding_feature_indices():
        raise UnreadableError("it reads text or embeddings")
    if 2 * int(model.get_tree_leaf_counts().sum()) > MOST_NODES:
        raise UnreadableError("its trees are too large")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        stored = json.loads(path.read_bytes())

    features = stored["features_info"].get("float_features", [])
    on_levels = _splits_on_levels(stored, len(features))
    gap_goes_left = np.array(
        [feature["nan_value_treatment"] != "AsTrue" for feature in features] + [True] * (len(on_levels) + 1)
    )
    scale, bias = stored["scale_and_bias"]
    if "oblivious_trees" in stored:
        trees = [_symmetric_tree(tree, gap_goes_left, scale) for tree in stored["oblivious_trees"]]
    else:
        trees = [_nested_tree(tree, gap_goes_left, scale) for tree in stored["trees"]]
    forest = make_forest(
        trees, len(features) + len(on_levels), np.broadcast_to(bias or 0.0, trees[0].values.shape[1])
    )
    places = np.array(
        [features[at]["flat_feature_index"] for at in forest.columns if at < len(features)], dtype=np.intp
    )

    def numbers(data: Any) -> Floats:
        plain = as_numbers(data, places, np.float32)
        return np.vstack([plain, _sides(model, pd.DataFrame(data), on_levels)]) if on_levels else plain

    categories = [place for place, _, _ in on_levels]
    follow = into_columns([*places, *categories], unordered=categories)
    return Ensemble(forest, numbers, _INVERSE_LINKS.get(_loss(model)), follow=follow)


def _splits_on_levels(stored: dict[str, Any], first: int) -> list[tuple[int, int, int]]:
    """Rewrite each split on a category as one on a column of 0 and 1, numbered from `first`.

    For each such column, gives the category's position, and a tree and a depth at which the split is found.
    """
    info, found = stored["features_info"], dict[int, tuple[int, int, int, int]]()
    categories = info.get("categorical_features", [])
    if categories and "oblivious_trees" not in stored:
        raise UnreadableError("it has categories, and trees that are not symmetric")
    # Splits are numbered through the numbers' borders, the one-hot levels, and the counters' borders.
    sources: list[Any] = [None] * sum(
        len(number.get("borders") or ()) for number in info.get("float_features", [])
    )
    for category in categories:
        sources += [[{"cat_feature_index": category["feature_index"]}]] * len(category.get("values") or ())
    sources += [counter["elements"] for counter in info.get("ctrs", []) for _ in counter["borders"]]
    for number, tree in enumerate(stored.get("oblivious_trees", ())):
        for depth, split in enumerate(tree["splits"] or ()):
            if split["split_type"] == "FloatFeature":
                continue
            element, *others = sources[split["split_index"]]
            if others:
                raise UnreadableError(
                    "it splits on combinations of categories; max_ctr_complexity=1 avoids that"
                )
            place = categories[element["cat_feature_index"]]["flat_feature_index"]
            column = found.setdefault(split["split_index"], (first + len(found), place, number, depth))[0]
            split |= {"float_feature_index": column, "border": 0.5}
    return [entry[1:] for entry in found.values()]


def _sides(model: Any, data: pd.DataFrame, splits: Sequence[tuple[int, int, int]]) -> Floats:
    """Where each row goes at each split on a category. CatBoost itself is asked, once for each level."""
    codes = {place: pd.factorize(data.iloc[:, place], use_na_sentinel=False)[0] for place, _, _ in splits}
    count = max(own.max() for own in codes.values()) + 1
    levels = data.iloc[np.zeros(count, np.intp)].reset_index(drop=True)
    for place, own in codes.items():
        levels.isetitem(place, data.iloc[np.resize(np.unique(own, return_index=True)[1], count), place].array)
    leaves = model.calc_leaf_indexes(levels)
    return np.array(
        [(leaves[:, tree] >> depth & 1)[codes[place]] for place, tree, depth in splits], dtype=float
    )


def _symmetric_tree(stored: dict[str, Any], gap_goes_left: NDArray[np.bool_], scale: float) -> Tree:
    # Split d sets bit d of the leaf's number, so with the last split at the root the leaves are in order.
    splits = (stored["splits"] or [])[::-1]
    leaves = np.array(stored["leaf_values"], dtype=float).reshape(2 ** len(splits), -1)
    node = np.arange(2 * len(leaves) - 1)
    per_level = 2 ** np.arange(len(splits) + 1)
    column = np.repeat([split["float_feature_index"] for split in splits] + [0], per_level)
    return Tree(
        left=np.where(node < len(leaves) - 1, 2 * node + 1, -1),
        right=2 * node + 2,
        column=column,
        threshold=np.repeat(np.array([split["border"] for split in splits] + [0], np.float32), per_level),
        missing_left=gap_goes_left[column],
        values=np.concatenate([np.zeros_like(leaves[1:]), leaves * scale]),
    )


def _nested_tree(root: dict[str, Any], gap_goes_left: NDArray[np.bool_], scale: float) -> Tree:
    nodes, left = [root], []
    for node in nodes:  # grows as it goes
        left.append(len(nodes) if "split" in node else -1)
        if "split" in node:
            nodes += [node["left"], node["right"]]
    splits = [node.get("split", {"float_feature_index": 0, "border": 0}) for node in nodes]
    column = np.array([split["float_feature_index"] for split in splits])
    no_value = np.zeros_like(nodes[-1]["value"])
    return Tree(
        left=np.array(left),
        right=np.array(left) + 1,
        column=column,
        threshold=np.array([split["border"] for split in splits], np.float32),
        missing_left=gap_goes_left[column],
        values=np.array([node.get("value", no_value) for node in nodes]).reshape(len(nodes), -1) * scale,
    )


LIBRARY = Library(
    ("catboost",),
    adapt,
    _load,
    has_own_threads=True,
    skops_types=(r"catboost\.core\.CatBoost(Classifier|Regressor)?",),
    mlflow_flavour="catboost",
)

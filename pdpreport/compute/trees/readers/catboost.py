"""CatBoost on numeric columns, from its JSON export."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.compute.trees import links
from pdpreport.compute.trees.forest import Ensemble, InverseLink, Tree, UnreadableError, make_forest
from pdpreport.compute.trees.readers.matrices import as_numbers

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


def read_catboost(model: Any) -> Ensemble:
    if model.get_cat_feature_indices() or model.get_text_feature_indices():
        raise UnreadableError("it encodes categories or text in CatBoost's own way")
    if model.get_embedding_feature_indices():
        raise UnreadableError("it reads embeddings")
    if 2 * int(model.get_tree_leaf_counts().sum()) > MOST_NODES:
        raise UnreadableError("its trees are too large")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        stored = json.loads(path.read_bytes())

    features = stored["features_info"]["float_features"]
    gap_goes_left = np.array([feature["nan_value_treatment"] != "AsTrue" for feature in features])
    scale, bias = stored["scale_and_bias"]
    if "oblivious_trees" in stored:
        trees = [_symmetric_tree(tree, gap_goes_left, scale) for tree in stored["oblivious_trees"]]
    else:
        trees = [_nested_tree(tree, gap_goes_left, scale) for tree in stored["trees"]]
    forest = make_forest(trees, len(features), np.broadcast_to(bias or 0.0, trees[0].values.shape[1]))
    loss = model.get_all_params().get("loss_function", "").partition(":")[0]
    return Ensemble(
        forest, lambda data: as_numbers(data, forest.columns, np.float32), _INVERSE_LINKS.get(loss)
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

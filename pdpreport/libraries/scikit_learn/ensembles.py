"""scikit-learn's trees, forests, bagging and three kinds of boosting."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.libraries.common import links
from pdpreport.libraries.common.adapter import class_name, if_own_class
from pdpreport.libraries.common.forest import Forest, Tree, UnreadableError, make_forest
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Ensemble, as_numbers
from pdpreport.libraries.common.routes import into_columns

_INVERSE_LINKS: dict[str, InverseLink | None] = {
    "IdentityLink": None,
    "LogLink": links.exponential,
    "LogitLink": links.logistic,
    "HalfLogitLink": links.logistic,  # of margins that the reader has doubled
    "MultinomialLogit": links.softmax,
}


def own_reader(model: Any) -> Callable[[], Ensemble] | None:
    readers = dict.fromkeys(("DecisionTree", "ExtraTree", "ExtraTrees", "RandomForest"), _read_forest)
    readers |= {"GradientBoosting": _read_gradient_boosting, "HistGradientBoosting": _read_histogram_boosting}
    if class_name(getattr(model, "estimator_", None))[1].startswith(
        ("DecisionTree", "ExtraTreeC", "ExtraTreeR")
    ):
        readers |= {"Bagging": _read_bagging, "AdaBoost": _read_adaboost}
    read = readers.get(type(model).__name__.removesuffix("Classifier").removesuffix("Regressor"))
    return read and if_own_class(model, "sklearn", read)


def _read_forest(model: Any) -> Ensemble:
    """A single tree, or a forest that averages its trees."""
    is_classifier = hasattr(model, "classes_")
    if is_classifier and model.n_outputs_ > 1:
        raise UnreadableError("it classifies several targets at once")
    trees = []
    for member in getattr(model, "estimators_", [model]):
        values = member.tree_.value
        trees.append(_tree(member, values[:, 0, :] if is_classifier else values[:, :, 0]))
    baseline = np.zeros(trees[0].values.shape[1])
    return _in_single_precision(make_forest(trees, model.n_features_in_, baseline, len(trees)), None)


def _read_bagging(model: Any) -> Ensemble:
    trees, classes = [], len(getattr(model, "classes_", "1"))
    for member, columns in zip(model.estimators_, model.estimators_features_, strict=True):
        values = np.zeros((member.tree_.node_count, classes))
        values[:, np.asarray(getattr(member, "classes_", [0]), dtype=np.intp)] = member.tree_.value[:, 0, :]
        tree = _tree(member, values)
        trees.append(replace(tree, column=columns[tree.column.clip(0)]))
    return _in_single_precision(make_forest(trees, model.n_features_in_, np.zeros(classes), len(trees)), None)


def _read_adaboost(model: Any) -> Ensemble:
    if not hasattr(model, "classes_"):
        raise UnreadableError("it predicts their median, which takes each tree's own answer at every point")
    trees, classes = [], len(model.classes_)
    for member, weight in zip(model.estimators_, model.estimator_weights_, strict=False):
        shares = member.tree_.value[:, 0, :]
        if getattr(model, "algorithm", "") == "SAMME.R":
            logs = np.log(shares.clip(np.finfo(float).eps))
            votes = (classes - 1) * (logs - logs.mean(axis=1, keepdims=True))
        else:
            votes = np.where(
                shares.argmax(axis=1)[:, None] == np.arange(classes), weight, -weight / (classes - 1)
            )
        trees.append(_tree(member, np.diff(votes) if classes == 2 else votes))
    forest = make_forest(
        trees, model.n_features_in_, np.zeros(1 if classes == 2 else classes), model.estimator_weights_.sum()
    )

    def softened(scores: Floats) -> None:
        scores /= classes - 1
        links.softmax(scores)

    return _in_single_precision(forest, links.logistic if classes == 2 else softened)


def _read_gradient_boosting(model: Any) -> Ensemble:
    if model.init not in (None, "zero"):
        raise UnreadableError("it starts from another model's predictions")
    to_log_odds = 2.0 if model.loss == "exponential" else 1.0
    trees = [
        _tree(member, member.tree_.value[:, 0, :] * (model.learning_rate * to_log_odds), output)
        for stage in model.estimators_
        for output, member in enumerate(stage)
    ]
    baseline = to_log_odds * model._raw_predict_init(np.zeros((1, model.n_features_in_), dtype=np.float32))
    return _in_single_precision(make_forest(trees, model.n_features_in_, baseline), _inverse_link(model))


def _read_histogram_boosting(model: Any) -> Ensemble:
    trees = [
        _histogram_tree(predictor, output)
        for stage in model._predictors
        for output, predictor in enumerate(stage)
    ]
    forest = make_forest(trees, model.n_features_in_, model._baseline_prediction)
    # Encodes the categories and moves them to the front; the nodes count columns in that order.
    encoder = model._preprocessor

    def numbers(data: Any) -> Floats:
        return as_numbers(data if encoder is None else encoder.transform(data), forest.columns, np.float64)

    is_coded = np.zeros(model.n_features_in_, bool) if encoder is None else model.is_categorical_
    sources = np.argsort(~is_coded, kind="stable")[forest.columns]
    follow = into_columns(sources, unordered=np.flatnonzero(is_coded).tolist())
    return Ensemble(forest, numbers, _inverse_link(model), follow=follow)


def _tree(member: Any, values: Floats, output: int = 0) -> Tree:
    if np.any(getattr(member, "is_categorical_", None)):
        raise UnreadableError("its trees split on categories")
    tree = member.tree_
    return Tree(
        tree.children_left,
        tree.children_right,
        tree.feature,
        tree.threshold,
        tree.missing_go_to_left,
        values,
        output,
    )


def _histogram_tree(predictor: Any, output: int) -> Tree:
    nodes = predictor.nodes
    return Tree(
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp)),
        right=nodes["right"],
        column=nodes["feature_idx"],
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"],
        values=nodes["value"][:, None],
        output=output,
        left_levels={
            int(node): predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]]
            for node in np.flatnonzero(nodes["is_categorical"])
        },
    )


def _in_single_precision(forest: Forest, inverse_link: InverseLink | None) -> Ensemble:
    return Ensemble(
        forest,
        lambda data: as_numbers(data, forest.columns, np.float32),
        inverse_link,
        follow=into_columns(forest.columns),
    )


def _inverse_link(model: Any) -> InverseLink | None:
    name = type(model._loss.link).__name__
    if name not in _INVERSE_LINKS:
        raise UnreadableError(f"its link, {name}, is not supported")
    return _INVERSE_LINKS[name]

"""CatBoost's classifiers, regressors and plain models."""

from dataclasses import replace
from functools import partial
from typing import Any

import catboost

from pdpreport.inputs.models.adapter import Adapter, Expect, expect_each, stored_names
from pdpreport.inputs.models.from_sklearn import not_fitted

_CLASS_LOSSES = ("Logloss", "CrossEntropy", "MultiClass", "MultiClassOneVsAll", "Focal")
_MULTILABEL_LOSSES = ("MultiLogloss", "MultiCrossEntropy")
_LOG_LOSSES = ("Poisson", "Tweedie")


def adapt(model: Any) -> Adapter:
    if not model.is_fitted():
        raise not_fitted(model)
    expects = [Expect("number")] * len(model.feature_names_)
    for position in model.get_cat_feature_indices():
        expects[position] = Expect(
            "category", takes_gaps=False
        )  # it stores hashes of the levels, not the levels
    for position in (*model.get_text_feature_indices(), *model.get_embedding_feature_indices()):
        expects[position] = Expect("text", takes_gaps=False)

    def predicting(kind: str) -> Any:
        return partial(model.predict, prediction_type=kind)

    loss = str(model.get_all_params().get("loss_function")).partition(":")[0]
    is_plain = type(model) is catboost.CatBoost  # as loaded from a file; it predicts margins by default
    adapter = Adapter(
        model,
        "CatBoost model" if is_plain else type(model).__name__,
        predicting("Exponent") if is_plain and loss in _LOG_LOSSES else model.predict,
        None if isinstance(model, catboost.CatBoostRanker) else predicting("RawFormulaVal"),
        columns=stored_names(model.feature_names_, "{}"),
        width=len(expects),
        expect=partial(expect_each, expects=expects),
    )
    probabilities = getattr(model, "predict_proba", predicting("Probability"))
    if loss in _MULTILABEL_LOSSES:
        heads = tuple((target, 1) for target in range(len(model.classes_)))
        return replace(adapter, response=probabilities, quantity="probability", heads=heads)
    if loss in _CLASS_LOSSES or isinstance(model, catboost.CatBoostClassifier):
        classes = tuple(model.classes_) or (0, 1)
        return replace(adapter, response=probabilities, quantity="probability", classes=classes)
    return adapter

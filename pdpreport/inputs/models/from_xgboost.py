"""XGBoost's scikit-learn wrappers and bare boosters."""

import json
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd
import xgboost

from pdpreport.errors import PdpReportError
from pdpreport.inputs.links import INVERSES
from pdpreport.inputs.models.adapter import Adapter, Columns, Expect, Expectations, expect_each
from pdpreport.inputs.models.from_sklearn import not_fitted
from pdpreport.results import Notice

_SCORE_OBJECTIVES = ("binary:logitraw", "binary:hinge")


def adapt(model: Any) -> Adapter:
    is_bare = isinstance(model, xgboost.Booster)
    if not is_bare and not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    booster = model if is_bare else model.get_booster()
    learner = json.loads(booster.save_config())["learner"]
    objective, sizes = learner["objective"]["name"], learner["learner_model_param"]
    predict = partial(_predict_bare, booster) if is_bare else model.predict
    margin = partial(predict, output_margin=True)
    adapter = Adapter(
        model,
        "XGBoost booster" if is_bare else type(model).__name__,
        predict,
        margin,
        columns=booster.feature_names and tuple(booster.feature_names),
        width=booster.num_features(),
        expect=partial(_expect, booster),
        offset_keyword="base_margin",
        notices=_early_stopping_note(booster) if is_bare else (),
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


def _predict_bare(booster: Any, data: Any, output_margin: bool = False, base_margin: Any = None) -> Any:
    matrix = xgboost.DMatrix(data, enable_categorical=True, base_margin=base_margin)
    return booster.predict(matrix, output_margin=output_margin)


def _softmax(margin: Any, data: Any) -> Any:
    return INVERSES["softmax"](np.asarray(margin(data), dtype=float))


def _early_stopping_note(booster: Any) -> tuple[Notice, ...]:
    rounds, best = booster.num_boosted_rounds(), booster.attr("best_iteration")
    if best is None or int(best) + 1 == rounds:
        return ()
    message = (
        f"The booster predicts with all of its {rounds:,} rounds, as XGBoost's bare boosters do, "
        f"although early stopping found {int(best) + 1:,} to be best."
    )
    return (Notice("note", message),)


def _expect(booster: Any, columns: Columns) -> Expectations:
    types = booster.feature_types or ["float"] * len(columns)
    stored = _stored_levels(booster) if "c" in types else []
    expects = [
        _category(column, stored[at] if stored else None)
        if kind == "c" and column is not None
        else Expect("number")
        for at, (column, kind) in enumerate(zip(columns, types, strict=False))
    ]
    return expect_each(columns, expects)


def _stored_levels(booster: Any) -> list[dict[str, Any]]:
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    return list(trees.get("gbtree", trees)["model"].get("cats", {}).get("enc", []))


def _category(column: pd.Series, stored: dict[str, Any] | None) -> Expect:
    if stored and stored["values"]:
        levels = _text_levels(column, stored) if "offsets" in stored else stored["values"]
        return Expect("category", tuple(levels), coded=True, closed=True)
    if column.dtype == "category" or pd.to_numeric(column, errors="coerce").notna().any():
        return Expect("category")  # the model knows codes only, and these are the user's own
    raise PdpReportError(
        f"This XGBoost model does not store the levels of {column.name!r}, only their codes. "
        "Give the table as Parquet or a DataFrame, with that column in its training category dtype."
    )


def _text_levels(column: pd.Series, stored: dict[str, Any]) -> list[str]:
    offsets, data = stored["offsets"], bytes(value % 256 for value in stored["values"])
    if data.isascii():
        return [data[start:end].decode() for start, end in pairwise(offsets)]
    # XGBoost counts characters but stores bytes, and so cuts such a list short. Only the very list that it
    # was fitted on predicts correctly, so the table must supply one that would be stored alike.
    own = column.cat.categories if column.dtype == "category" else sorted(set(column.dropna()) - {""})
    levels = list(map(str, own))
    lengths = ([0, *accumulate(map(len, spelled))] for spelled in (levels, map(str.encode, levels)))
    if offsets in lengths and "".join(levels).encode().startswith(data):
        return levels
    raise PdpReportError(
        f"XGBoost has stored the levels of {column.name!r} incompletely, because they are not ASCII. "
        "Give the table as Parquet or a DataFrame, with that column in its training category dtype."
    )

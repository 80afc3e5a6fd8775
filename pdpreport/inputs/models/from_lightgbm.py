"""LightGBM's scikit-learn wrappers and bare boosters."""

from dataclasses import replace
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

from pdpreport.errors import PdpReportError
from pdpreport.inputs.models.adapter import Adapter, Columns, Expect, Expectations, expect_each, stored_names
from pdpreport.inputs.models.from_sklearn import not_fitted
from pdpreport.inputs.spelling import level_key


def adapt(model: Any) -> Adapter:
    is_bare = isinstance(model, lightgbm.Booster)
    if not is_bare and not getattr(model, "fitted_", False):
        raise not_fitted(model)
    booster = model if is_bare else model.booster_
    header = _header(booster)
    adapter = Adapter(
        model,
        "LightGBM booster" if is_bare else type(model).__name__,
        model.predict,
        partial(model.predict, raw_score=True),
        columns=stored_names(booster.feature_name(), "Column_{}"),
        width=booster.num_feature(),
        expect=partial(_expect, header["feature_infos"].split(), booster.pandas_categorical or []),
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


def _header(booster: Any) -> dict[str, str]:
    text = booster.model_to_string(num_iteration=1).partition("\n\n")[0]
    return dict(line.partition("=")[::2] for line in text.split("\n"))


def _expect(ranges: list[str], level_lists: list[list[Any]], columns: Columns) -> Expectations:
    """`ranges` has "[low:high]" for a number, "-1:0:2" for a category, and "none" for an unused column."""
    expects = [_by_range(span) for span in ranges]
    for position, levels in zip(_owners(ranges, level_lists, columns), level_lists, strict=False):
        expects[position] = Expect("category", tuple(levels), coded=True, ordered=ranges[position][0] == "[")
    return expect_each(columns, expects)


def _by_range(span: str) -> Expect:
    if span == "none":
        return Expect()
    return Expect("number") if span[0] == "[" else Expect("category")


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
    keys = [set(map(level_key, levels)) for levels in level_lists]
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


def _fit(span: str, present: set[str], levels: set[str]) -> float:
    overlap = len(present & levels) / max(len(present), 1)
    if span == "none":
        return overlap
    if span[0] != "[":
        return overlap + 0.5
    low, high = map(float, span.strip("[]").split(":"))  # an ordered category is split by its codes
    return overlap if low >= 0 and high < len(levels) and high.is_integer() else -np.inf

"""InterpretML's explainable boosting machines."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from pdpreport.libraries.common.adapter import Adapter, Library, not_fitted, stored_names
from pdpreport.libraries.common.specs import Columns, ColumnSpec, ColumnSpecs, number_between, signs_of
from pdpreport.results.explanation import Link

_LINKS: dict[str, Link] = {"identity": "identity", "log": "log"}  # a classifier's is measured


def adapt(model: Any) -> Adapter:
    if not hasattr(model, "term_scores_"):
        raise not_fitted(model)
    adapter = Adapter(
        model,
        type(model).__name__,
        model.predict,
        link=_LINKS.get(model.link_, "other"),
        columns=stored_names(model.feature_names_in_, "feature_{:04}"),
        width=len(model.feature_names_in_),
        find_specs=partial(_find_specs, model),
        monotone=signs_of(getattr(model, "monotone_constraints", None)),
        offset_keyword="init_score",
    )
    if not hasattr(model, "classes_"):
        return adapter
    return replace(
        adapter,
        response=model.predict_proba,
        margin=model.decision_function,
        quantity="probability",
        classes=tuple(model.classes_),
    )


def _find_specs(model: Any, columns: Columns) -> ColumnSpecs:
    pairs = zip(range(len(model.bins_)), columns, strict=False)
    return {str(column.name): _of_column(model, at, column) for at, column in pairs if column is not None}


def _levels(stored: Iterable[str], column: pd.Series) -> tuple[Any, ...]:
    """It keeps each level as text, and truth values as 0 and 1. The table shows what they were."""
    values = column.dropna().unique().tolist()
    if {str(value).strip().lower() for value in values} - {""} <= {"false", "true"}:
        values = [False, True]
    own = {str(value + 0).removesuffix(".0"): value for value in values if isinstance(value, int | float)}
    return tuple(own.get(level, level) for level in stored)


def _of_column(model: Any, position: int, column: pd.Series) -> ColumnSpec:
    if not any(position in term for term in model.term_features_):
        return ColumnSpec(is_unused=True)
    bins = model.bins_[position][0]
    if isinstance(bins, dict):
        return ColumnSpec("category", _levels(bins, column))
    bounds = getattr(model, "feature_bounds_", None)
    return ColumnSpec("number") if bounds is None else number_between(*bounds[position])


def _is_ebm(model: Any) -> bool:
    return any("ExplainableBoosting" in base.__name__ for base in type(model).__mro__)


LIBRARY = Library(("interpret",), adapt, takes=_is_ebm)

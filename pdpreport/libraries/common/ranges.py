"""The training range of each column, as far as a model's trees show it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from pdpreport.libraries.common.adapter import Columns, Expect, Expectations, FittedRange
from pdpreport.libraries.common.forest import Forest, UnreadableError
from pdpreport.libraries.common.readable import Ensemble

# For each position among a model's columns, the values at which it is split.
Splits = Callable[[], Mapping[int, Sequence[float]]]


def splits_of(read_trees: Callable[[], Ensemble] | None) -> Mapping[int, Any]:
    try:
        forest = read_trees().terms if read_trees else None
    except UnreadableError:
        forest = None
    if not isinstance(forest, Forest):
        return {}
    nodes = forest.nodes[(forest.nodes["left"] > 0) & (forest.nodes["words"] == 0)]
    order = np.argsort(nodes["column"], kind="stable")
    ends = np.searchsorted(nodes["column"][order], np.arange(1, len(forest.columns)))
    return dict(zip(forest.columns.tolist(), np.split(nodes["threshold"][order], ends), strict=False))


def with_splits(expect: Callable[[Columns], Expectations], splits: Splits, columns: Columns) -> Expectations:
    found, once = dict(expect(columns)), cache(splits)
    for at, column in enumerate(columns):
        if column is not None and (known := found.get(str(column.name), Expect())).role == "number":
            found[str(column.name)] = replace(known, fitted_range=partial(_between_splits, once, at))
    return found


def number_between(low: Any, high: Any, source: Any = "training rows") -> Expect:
    return Expect("number", fitted_range=partial(FittedRange, float(low), float(high), source))


def _between_splits(splits: Splits, position: int) -> FittedRange | None:
    values = np.unique(splits().get(position, ()))
    values = values[np.abs(values) < 1e38]  # a split on being missing has no finite threshold
    return FittedRange(float(values[0]), float(values[-1]), "splits", len(values)) if len(values) else None

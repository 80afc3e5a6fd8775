"""What a model has kept of each column: its type, its levels, its range and its constraint."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from pdpreport.libraries.common.forest import Forest, UnreadableError
from pdpreport.libraries.common.readable import Ensemble

# The sign of each declared constraint, by the column's position among the model's.
Signs = Mapping[int, int]
# For each position among a model's columns, the values at which it is split.
Splits = Callable[[], Mapping[int, Sequence[float]]]


@dataclass(frozen=True)
class FittedRange:
    """Where a model shows a column's training values to have been."""

    low: float
    high: float
    source: Literal["training rows", "scaler", "splits"]
    splits: int = 0  # how many distinct ones


@dataclass(frozen=True)
class ColumnSpec:
    """What a model expects of one column."""

    role: Literal["unknown", "number", "text", "category"] = "unknown"
    levels: tuple[Any, ...] = ()  # those it was fitted on, its missing value among them; empty if not stored
    coded: bool = False  # it must arrive as a pandas category
    ordered: bool = False
    takes_missing: bool = True  # if not, an empty cell among text is the empty text
    closed: bool = False  # the model refuses other levels, and takes missing values
    read_as: Literal["typed", "as written", "spreadsheet dates"] = "typed"  # of a file's cells
    monotone: int = 0  # from `Adapter.monotone`, once the columns are matched
    is_unused: bool = False  # the model is known to make no use of it
    fitted_range: Callable[[], FittedRange | None] | None = None  # slow to find, and only a report needs it


# The table's columns in the model's order. None stands for one that a pipeline has made or dropped.
Columns = Sequence[pd.Series | None]
ColumnSpecs = Mapping[str, ColumnSpec]


def no_specs(columns: Columns) -> ColumnSpecs:
    return {}


def named_specs(columns: Columns, specs: Sequence[ColumnSpec]) -> ColumnSpecs:
    pairs = zip(columns, specs, strict=False)
    return {str(column.name): spec for column, spec in pairs if column is not None}


def number_specs(columns: Columns) -> ColumnSpecs:
    return named_specs(columns, [ColumnSpec("number")] * len(columns))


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


def with_splits(
    find_specs: Callable[[Columns], ColumnSpecs], splits: Splits, columns: Columns
) -> ColumnSpecs:
    found, once = dict(find_specs(columns)), cache(splits)
    for at, column in enumerate(columns):
        if column is not None and (known := found.get(str(column.name), ColumnSpec())).role == "number":
            found[str(column.name)] = replace(known, fitted_range=partial(_between_splits, once, at))
    return found


def number_between(low: Any, high: Any, source: Any = "training rows") -> ColumnSpec:
    return ColumnSpec("number", fitted_range=partial(FittedRange, float(low), float(high), source))


def _between_splits(splits: Splits, position: int) -> FittedRange | None:
    values = np.unique(splits().get(position, ()))
    values = values[np.abs(values) < 1e38]  # a split on being missing has no finite threshold
    return FittedRange(float(values[0]), float(values[-1]), "splits", len(values)) if len(values) else None


def signs_of(declared: Any, names: Sequence[Any] | None = None) -> Signs:
    """`declared` is a list of signs, perhaps as text, or a mapping from names or else from positions."""
    if isinstance(declared, str):
        declared = re.findall(r"-?\d", declared)
    if not isinstance(declared, Mapping):
        declared = dict(enumerate(() if declared is None else declared))
    elif names is not None:
        declared = {at: declared[name] for at, name in enumerate(names) if name in declared}
    return {int(at): int(sign) for at, sign in declared.items() if int(sign)}

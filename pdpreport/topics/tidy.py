"""Results as tidy DataFrames. A missing value is null, and a date is a Timestamp."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from pdpreport.config.settings import Value
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.results.evidence_types import Span
from pdpreport.results.pieces import Kind
from pdpreport.topics import declared
from pdpreport.topics.bin_names import bin_text
from pdpreport.topics.labels import Labels

if TYPE_CHECKING:
    from pdpreport.topics.review import Review

# How a column's numbers are written: as the curves are, as predictions, as a feature's values, and so on.
Unit = Literal["curve", "response", "value", "share", "ratio", "count", "weight", "plain"]
Meaning = tuple[Unit, str]
Rows = Iterable[tuple[Any, ...]]

# The columns that several tables share.
FEATURE: Meaning = ("plain", "The column's name.")
OUTPUT: Meaning = ("plain", "The class or output.")
VALUE: Meaning = ("value", "The feature's value. Empty is the missing value.")
PD: Meaning = ("curve", "The curve there.")
ROWS: Meaning = ("count", "The number of rows.")
WEIGHT: Meaning = ("weight", "The rows' total weight or exposure.")
PREDICTED: Meaning = ("response", "The rows' mean prediction.")
ACTUAL: Meaning = ("response", "Their mean actual. Empty if none is known, or the prediction is no mean.")
RATIO: Meaning = ("ratio", "Actual over predicted.")
KIND: Meaning = ("plain", "Main table, sample, challenger, segment or baseline.")
NAME: Meaning = ("plain", "Which one. The main table is called main.")
BIN: dict[str, Meaning] = {
    "lower": ("value", "The bin's lower edge. The first bin also has the rows below it."),
    "upper": ("value", "Its upper edge, which it includes. The last bin also has the rows above it."),
    "level": (
        "value",
        "Its level or, in brackets, what a merged bin holds. With no edges, empty is missing.",
    ),
}


@dataclass(frozen=True)
class TidyTable:
    name: str
    about: str
    columns: Mapping[str, Meaning]
    rows: Callable[["Review"], Rows]

    def frame(self, rows: Rows) -> pd.DataFrame:
        by_column = list(zip(*rows, strict=True)) or [()] * len(self.columns)
        series = {name: _series(cells) for name, cells in zip(self.columns, by_column, strict=True)}
        return pd.DataFrame(series, copy=False)


def tidy_table(
    name: str, about: str, /, **columns: Meaning
) -> Callable[[Callable[["Review"], Rows]], TidyTable]:
    """Declare a table in a topic's tables.py. `Report.table`, the workbook and the docs all offer it."""
    return lambda rows: TidyTable(name, about, columns, rows)


def tidy_tables() -> dict[str, TidyTable]:
    return {found.name: found for found in declared("tables", TidyTable)}


def table(review: "Review", name: str) -> pd.DataFrame:
    tables = tidy_tables()
    if name not in tables:
        raise PdpReportError(f"There is no table {name!r}. {suggestion(str(name), tables)}")
    return tables[name].frame(tables[name].rows(review))


def cell(value: Value, kind: Kind) -> Any:
    return pd.Timestamp(value) if kind == "date" and value is not None else value


def bin_cells(name: str, span: Span, labels: Labels) -> tuple[Any, Any, Any]:
    """Its lower edge, upper edge and level. Where those would not say what it holds, the level is words."""
    kind = labels.features[name].kind
    if span.parts or span.role == "no actual" or (span.role == "level" and span.ends):
        level = f"({bin_text(name, span, labels)})"
    else:
        level = "(other levels)" if span.role == "other" else cell(span.level, kind)
    return cell(span.lower, kind), cell(span.upper, kind), level


def _series(cells: Sequence[Any]) -> pd.Series:
    # As floats, whole numbers past 2**53 would lose their last digits.
    is_exact = int in set(map(type, cells)) and any(type(cell) is int and abs(cell) > 2**53 for cell in cells)
    return pd.Series(list(cells), dtype=object if is_exact or not cells else None)

"""Put one column back into the type and the levels that the model was fitted on."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Indices
from pdpreport.base.spelling import level_finder
from pdpreport.base.words import plural
from pdpreport.errors import quoted
from pdpreport.inputs.data_files.cells import CellStyle, ParsedColumn, Respell, read_cells
from pdpreport.inputs.data_files.dates import ISO
from pdpreport.inputs.table import Table
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.pieces import Notice


def restore(column: pd.Series, spec: ColumnSpec, table: Table) -> ParsedColumn:
    parsed = read_column(column, spec, table)
    values = parsed.values
    if spec.read_as == "spreadsheet dates":
        dates = pd.to_datetime(values.astype(float), unit="D", origin="1899-12-30").dt.round("s")
        return replace(parsed, values=dates)
    if spec.role != "category":
        values, respell = _sweepable(values)
        return replace(parsed, values=values, respell=respell)
    known = [level for level in spec.levels if not pd.isna(level)]
    unseen: tuple[Any, ...] = ()
    if known:
        values = _in_known_spelling(values, known, table.origin == "converted")
        present = pd.Index(values.dropna().unique(), dtype=object)
        unseen = tuple(present[~present.isin(pd.Index(known, dtype=object))])
    if spec.coded:
        values = _as_category(values, [*known, *unseen], spec)
    elif table.origin == "converted" and any(level is None for level in spec.levels):
        values = values.astype(object).where(values.notna(), None)  # to an encoder, None is not NaN
    respell = partial(_recoded, levels=known) if spec.closed and known else None
    return replace(parsed, values=values, respell=respell, unseen=unseen)


def read_column(column: pd.Series, spec: ColumnSpec, table: Table) -> ParsedColumn:
    """A column with its own type, whether it is text from a file or already has one."""
    is_text = column.dtype.kind == "O" and pd.api.types.infer_dtype(column) == "string"
    if table.cells or (is_text and spec.role == "number"):
        parsed = read_cells(column.set_axis(table.index), spec, table.cells or CellStyle())
        as_written = _iso_text if parsed.date_format == ISO else parsed.as_written
        return replace(parsed, values=parsed.values.reset_index(drop=True), as_written=as_written)
    if isinstance(column.dtype, pd.SparseDtype):
        return ParsedColumn(column.sparse.to_dense())
    if table.origin == "converted" and column.dtype == object:
        return ParsedColumn(column.where(column.notna(), np.nan))
    return ParsedColumn(column)


def reading_notes(columns: Mapping[str, ParsedColumn]) -> list[Notice]:
    """What was decided in reading the cells, one sentence for each decision."""
    decisions = defaultdict(list)
    for name, parsed in columns.items():
        for marker in parsed.read_as_missing:
            decisions[f"The text {marker!r} was read as a missing value"].append(name)
        for marker in parsed.kept_as_levels:
            decisions[f"The text {marker!r} was read as a level, not as a missing value,"].append(name)
        if parsed.dash_is_zero:
            decisions["A dash was read as zero"].append(name)
        if parsed.currency:
            decisions[f"Amounts in {parsed.currency} were read as plain numbers"].append(name)
        if parsed.date_format not in (None, ISO):
            example = pd.Timestamp("2024-01-31 18:30").strftime(parsed.date_format)
            decisions[f"Dates were read as in {example} for 31 January 2024"].append(name)
    return [Notice("note", f"{decision} in {quoted(names)}.") for decision, names in decisions.items()]


def unseen_notice(values: pd.Series, rows: Indices, spec: ColumnSpec) -> Notice:
    levels = values.take(rows).astype(object).value_counts().index
    known = pd.Index(spec.levels, dtype=object).dropna()
    untried = known[~known.isin(pd.Index(values.dropna().unique(), dtype=object))]
    treatment = " Such values were passed to the model as missing." if spec.closed else ""
    # The table may spell the model's levels otherwise, and then they were never tried.
    doubt = f"the table has levels that the model does not know, and lacks its {quoted(untried, most=3)}"
    return Notice(
        "unseen-levels",
        f"In {len(rows):,} of {plural(len(values), 'row')}, {values.name!r} has a level that the model was "
        f"not fitted on: {quoted(levels, most=5)}.{treatment}",
        str(values.name),
        doubt=doubt if len(untried) else "",
    )


def _in_known_spelling(values: pd.Series, known: list[Any], is_converted: bool) -> pd.Series:
    present = list(values.dropna().unique())
    exact = pd.Index(present, dtype=object).isin(pd.Index(known, dtype=object))
    # A DataFrame whose levels the model knows is the user's own choice, stray spellings included.
    if exact.all() or (exact.any() and not is_converted):
        return values
    find = level_finder(known)
    spellings = {value: _tidied(value) if (level := find(value)) is None else level for value in present}
    return values.astype(object).map(spellings)


def _tidied(level: Any) -> Any:
    return unicodedata.normalize("NFC", level).strip() if isinstance(level, str) else level


def _as_category(values: pd.Series, levels: list[Any], spec: ColumnSpec) -> pd.Series:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values
    return values.astype(pd.CategoricalDtype(levels or None, spec.ordered))


def _recoded(values: pd.Series, levels: list[Any]) -> pd.Series:
    return values.astype("category").cat.set_categories(levels)


def _sweepable(values: pd.Series) -> tuple[pd.Series, Respell | None]:
    """Numbers and dates that are held as objects or as text, in a dtype that has a range."""
    if values.dtype.kind != "O" or isinstance(values.dtype, pd.CategoricalDtype):
        return values, None
    content = pd.api.types.infer_dtype(values)
    if content in ("integer", "floating", "mixed-integer-float", "decimal"):
        numbers = pd.to_numeric(values)
        return numbers if numbers.dtype.kind in "iuf" else numbers.astype(float), None
    if content in ("date", "datetime") or (content == "string" and _are_iso_days(values)):
        dates = pd.to_datetime(values, errors="coerce")
        if dates.dtype.kind == "M" and dates.count() == values.count():
            return dates, {"date": _date_objects, "string": _iso_text}.get(content)
    return values, None


def _are_iso_days(text: pd.Series) -> bool:
    return all(part.dropna().str.fullmatch(r"\d{4}-\d\d-\d\d").all() for part in (text.iloc[:20], text))


def _date_objects(dates: pd.Series) -> pd.Series:
    return dates.dt.date


def _iso_text(dates: pd.Series) -> pd.Series:
    return dates.astype(str).where(dates.notna())

"""Give a column of text cells its type, using what the model expects of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import level_finder
from pdpreport.errors import PdpReportError
from pdpreport.inputs.data_files.amounts import (
    DASHES,
    amount_in,
    amounts_in,
    as_numerals,
    currency_of,
    dash_is_zero,
    marks_of,
)
from pdpreport.inputs.data_files.dates import are_written_as, read_dates
from pdpreport.inputs.data_files.numerals import Decimals, Mark, count_numbers, plain_numbers, read_numbers
from pdpreport.libraries.common.specs import ColumnSpec

# How programs write a missing value, in lower case. Among text, each may also be a real level.
MARKERS = frozenset(
    {"?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "none", "\\n", ".", "-", "--", "#n/a"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_MOSTLY = 0.9
Respell = Callable[[pd.Series], pd.Series]


@dataclass(frozen=True)
class CellStyle:
    """What holds for the whole file."""

    decimals: Decimals = Decimals()
    date_format: str | None = None
    missing: frozenset[str] | None = None  # as the user named them; None leaves it to MARKERS
    seen_missing: frozenset[str] = frozenset()  # markers that stand among numbers, and so are no levels


@dataclass(frozen=True)
class ParsedColumn:
    values: pd.Series
    read_as_missing: tuple[str, ...] = ()
    kept_as_levels: tuple[str, ...] = ()  # markers that could have meant either
    date_format: str | None = None
    currency: str | None = None
    dash_is_zero: bool = False
    # Back to the file's own spelling, for a model that turns out to have been fitted on that.
    as_written: Respell | None = None
    respell: Respell | None = None  # from the values that are swept to those that the model takes
    unseen: tuple[Any, ...] = ()  # levels that the model was not fitted on


def read_cells(cells: pd.Series, spec: ColumnSpec, style: CellStyle) -> ParsedColumn:
    """`cells` holds text, and its index holds the row numbers that messages quote."""
    known = [level for level in spec.levels if not pd.isna(level)]
    is_text = spec.role == "text" or spec.read_as == "as written"
    is_text = is_text or any(not isinstance(level, Real) for level in known)
    if spec.role == "unknown" and style.date_format and are_written_as(cells, style.date_format):
        dates = read_dates(cells[cells != ""], style.date_format)
        if dates:
            return ParsedColumn(dates[0].reindex(cells.index), date_format=dates[1])
    if not is_text and not style.missing and not _is_padded_code(cells, spec):
        numbers = plain_numbers(cells, style.decimals)
        if numbers is not None:
            return ParsedColumn(numbers)
    text = cells.str.strip()
    distinct = [str(value) for value in text.dropna().unique()]
    markers = _markers(distinct, style)
    if not is_text:
        parsed = _read_values(text.mask(text.isin(["", *markers])), cells, spec, style)
        if parsed is not None:
            missing = (marker for marker in markers if not (parsed.dash_is_zero and marker in DASHES))
            return replace(parsed, read_as_missing=tuple(missing))
    return _read_levels(cells, text, markers, spec, style)


def _markers(distinct: list[str], style: CellStyle) -> list[str]:
    if style.missing is None:
        return [value for value in distinct if value.casefold() in MARKERS]
    is_code = np.isin(_as_numbers(distinct, style), _as_numbers(list(style.missing), style, "."))
    return [value for value, found in zip(distinct, is_code, strict=True) if found or value in style.missing]


def _as_numbers(texts: list[str], style: CellStyle, *marks: Mark) -> Floats:
    """So that the code -200 is found as -200.0 too. NaN for other text, and for a level such as 007."""
    cells = pd.Series(texts, dtype=object)
    cells = cells.mask(cells.str.match(r"0\d"), "")
    return np.concatenate(
        [
            read_numbers(cells, Decimals(mark, stated=True)).to_numpy(dtype=float)
            for mark in (*marks, style.decimals.mark or ".")
        ]
    )


def _is_padded_code(cells: pd.Series, spec: ColumnSpec) -> bool:
    """A category such as 007 is not the number 7."""
    return spec.role == "category" and not spec.levels and bool(cells.str.match(r"\s*0\d").any())


def _read_values(
    text: pd.Series, cells: pd.Series, spec: ColumnSpec, style: CellStyle
) -> ParsedColumn | None:
    """Numbers, truth values or dates. None means that the column is text."""
    present = text.dropna()
    if present.empty:
        return ParsedColumn(pd.Series(np.nan, text.index, name=text.name))
    if _is_padded_code(cells, spec):
        return None
    truth = present.str.lower()
    if truth.isin(["true", "false"]).all():
        flags = (truth == "true").astype(bool)
        return ParsedColumn((flags.astype(float) if _wants_floats(text, spec) else flags).reindex(text.index))
    # Where the model does not store its levels, $100 is one as it is written.
    amounts = amounts_in(present) if spec.role != "category" or spec.levels else {}
    numerals = as_numerals(present[~present.isin(DASHES)], amounts)
    if amounts and spec.role == "unknown" and count_numbers(numerals) < _MOSTLY * len(numerals):
        return None
    currency = currency_of(present, amounts)
    numbers = read_numbers(numerals, marks_of(numerals, currency, style.decimals))
    are_gaps = not set(DASHES).isdisjoint(style.missing or ())
    is_zero = not are_gaps and bool(numbers.notna().all()) and dash_is_zero(cells, numerals, amounts)
    if is_zero:
        numbers = numbers.reindex(text.index[text.notna() | cells.str.strip().isin(DASHES)], fill_value=0)
    invalid = present[numbers.reindex(present.index).isna()]
    if invalid.empty:
        return ParsedColumn(numbers.reindex(text.index), currency=currency, dash_is_zero=is_zero)
    if spec.role == "unknown" and (dates := read_dates(present, style.date_format)):
        return ParsedColumn(dates[0].reindex(text.index), date_format=dates[1])
    is_meant_as_numbers = len(invalid) <= (1 - _MOSTLY) * len(present) or count_numbers(invalid) == len(
        invalid
    )
    if spec.role == "number" or (spec.role == "unknown" and is_meant_as_numbers):
        raise _not_a_number(invalid, spec)
    return None


def _wants_floats(text: pd.Series, spec: ColumnSpec) -> bool:
    return spec.role == "number" and bool(text.isna().any())


def _not_a_number(invalid: pd.Series, spec: ColumnSpec) -> PdpReportError:
    others = f" (and {len(invalid) - 1:,} more)" if len(invalid) > 1 else ""
    remedy = "" if spec.role == "number" else " If the column is text, name it in --categorical."
    if invalid.iloc[0].endswith("%") and (share := amount_in(invalid.iloc[0][:-1])):
        return PdpReportError(
            f"Row {invalid.index[0]} of column {invalid.name!r} has the percentage {invalid.iloc[0]!r}"
            f"{others}, which the model may take as {share.number} or as a hundredth of that. Save the "
            f"column as plain numbers, in the model's unit.{remedy}"
        )
    if count_numbers(invalid) == len(invalid):
        return PdpReportError(
            f"Row {invalid.index[0]} of column {invalid.name!r} has {invalid.iloc[0]!r:.60}{others}, with "
            f"another decimal mark than the one in use. Correct it, or check --decimal.{remedy}"
        )
    return PdpReportError(
        f"Column {invalid.name!r} should hold numbers, but row {invalid.index[0]} has "
        f"{invalid.iloc[0]!r:.60}{others}. Correct it, remove the row if it is not data, "
        f"or name the text in --missing if it stands for a missing value.{remedy}"
    )


def _read_levels(
    cells: pd.Series, text: pd.Series, markers: list[str], spec: ColumnSpec, style: CellStyle
) -> ParsedColumn:
    find = level_finder(level for level in spec.levels if not pd.isna(level))
    is_known = spec.role == "category" and bool(spec.levels)
    if style.missing is not None:
        missing = markers
    elif is_known:
        missing = [marker for marker in markers if find(marker) is None]
    else:
        missing = [marker for marker in markers if spec.takes_missing and marker in style.seen_missing]
    gaps = text.isin(missing if find("") is not None or not spec.takes_missing else ["", *missing])
    if is_known:  # padding and all: the levels may have been fitted with it
        return ParsedColumn(_as_level_dates(_objects(cells.mask(gaps)), spec, style), tuple(missing))
    values = _objects(text.mask(gaps).str.normalize("NFC"))
    kept = tuple(marker for marker in markers if marker not in missing)
    written = dict(zip(values[~gaps], cells[~gaps], strict=True)) if (values != cells)[~gaps].all() else {}
    return ParsedColumn(values, tuple(missing), kept, as_written=_translator(written) if written else None)


def _as_level_dates(values: pd.Series, spec: ColumnSpec, style: CellStyle) -> pd.Series:
    """Dates in any spelling, for a model whose levels are dates."""
    first = spec.levels[0]
    are_dates = isinstance(first, np.datetime64 | pd.Timestamp)
    if not are_dates and not re.fullmatch(r"\d{4}-\d\d-\d\d", str(first)):
        return values
    dates = read_dates(values.dropna().str.strip(), style.date_format)
    if dates is None:
        return values
    return (dates[0] if are_dates else _objects(dates[0].astype(str))).reindex(values.index)


def _objects(text: pd.Series) -> pd.Series:
    """Text in the dtype that pandas reads it in, with NaN for gaps."""
    return pd.Series(text.to_numpy(dtype=object, na_value=np.nan), text.index, name=text.name)


def _translator(spellings: dict[str, str]) -> Respell:
    return lambda values: values.map(spellings).fillna(values)

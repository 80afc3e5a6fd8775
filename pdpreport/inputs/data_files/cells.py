"""Give a column of text cells its type, using what the model expects of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real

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
from pdpreport.libraries.common.adapter import Expect

# How programs write a missing value, in lower case. Among text, each may also be a real level.
MARKERS = frozenset(
    {"?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "none", "\\n", ".", "-", "--", "#n/a"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_MOSTLY = 0.9


@dataclass(frozen=True)
class CellStyle:
    """What holds for the whole file."""

    decimals: Decimals = Decimals()
    date_format: str | None = None
    missing: frozenset[str] | None = None  # as the user named them; None leaves it to MARKERS
    seen_missing: frozenset[str] = frozenset()  # markers that stand among numbers, and so are no levels


@dataclass(frozen=True)
class Typed:
    values: pd.Series
    read_as_missing: tuple[str, ...] = ()
    kept_as_levels: tuple[str, ...] = ()  # markers that could have meant either
    date_format: str | None = None
    currency: str | None = None
    dash_is_zero: bool = False
    # Back to the file's own spelling, for a model that turns out to have been fitted on that.
    as_written: Callable[[pd.Series], pd.Series] | None = None


def read_cells(cells: pd.Series, expect: Expect, style: CellStyle) -> Typed:
    """`cells` holds text, and its index holds the row numbers that messages quote."""
    known = [level for level in expect.levels if not pd.isna(level)]
    is_text = expect.role == "text" or expect.reading == "as written"
    is_text = is_text or any(not isinstance(level, Real) for level in known)
    if expect.role == "unknown" and style.date_format and are_written_as(cells, style.date_format):
        dates = read_dates(cells[cells != ""], style.date_format)
        if dates:
            return Typed(dates[0].reindex(cells.index), date_format=dates[1])
    if not is_text and not style.missing and not _is_padded_code(cells, expect):
        numbers = plain_numbers(cells, style.decimals)
        if numbers is not None:
            return Typed(numbers)
    text = cells.str.strip()
    distinct = [str(value) for value in text.dropna().unique()]
    markers = _markers(distinct, style)
    if not is_text:
        typed = _read_values(text.mask(text.isin(["", *markers])), cells, expect, style)
        if typed is not None:
            missing = (marker for marker in markers if not (typed.dash_is_zero and marker in DASHES))
            return replace(typed, read_as_missing=tuple(missing))
    return _read_levels(cells, text, markers, expect, style)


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


def _is_padded_code(cells: pd.Series, expect: Expect) -> bool:
    """A category such as 007 is not the number 7."""
    return expect.role == "category" and not expect.levels and bool(cells.str.match(r"\s*0\d").any())


def _read_values(text: pd.Series, cells: pd.Series, expect: Expect, style: CellStyle) -> Typed | None:
    """Numbers, truth values or dates. None means that the column is text."""
    present = text.dropna()
    if present.empty:
        return Typed(pd.Series(np.nan, text.index, name=text.name))
    if _is_padded_code(cells, expect):
        return None
    truth = present.str.lower()
    if truth.isin(["true", "false"]).all():
        flags = (truth == "true").astype(bool)
        return Typed((flags.astype(float) if _wants_floats(text, expect) else flags).reindex(text.index))
    # Where the model does not store its levels, $100 is one as it is written.
    amounts = amounts_in(present) if expect.role != "category" or expect.levels else {}
    numerals = as_numerals(present[~present.isin(DASHES)], amounts)
    if amounts and expect.role == "unknown" and count_numbers(numerals) < _MOSTLY * len(numerals):
        return None
    currency = currency_of(present, amounts)
    numbers = read_numbers(numerals, marks_of(numerals, currency, style.decimals))
    are_gaps = not set(DASHES).isdisjoint(style.missing or ())
    is_zero = not are_gaps and bool(numbers.notna().all()) and dash_is_zero(cells, numerals, amounts)
    if is_zero:
        numbers = numbers.reindex(text.index[text.notna() | cells.str.strip().isin(DASHES)], fill_value=0)
    strays = present[numbers.reindex(present.index).isna()]
    if strays.empty:
        return Typed(numbers.reindex(text.index), currency=currency, dash_is_zero=is_zero)
    if expect.role == "unknown" and (dates := read_dates(present, style.date_format)):
        return Typed(dates[0].reindex(text.index), date_format=dates[1])
    is_meant_as_numbers = len(strays) <= (1 - _MOSTLY) * len(present) or count_numbers(strays) == len(strays)
    if expect.role == "number" or (expect.role == "unknown" and is_meant_as_numbers):
        raise _not_a_number(strays, expect)
    return None


def _wants_floats(text: pd.Series, expect: Expect) -> bool:
    return expect.role == "number" and bool(text.isna().any())


def _not_a_number(strays: pd.Series, expect: Expect) -> PdpReportError:
    others = f" (and {len(strays) - 1:,} more)" if len(strays) > 1 else ""
    remedy = "" if expect.role == "number" else " If the column is text, name it in --categorical."
    if strays.iloc[0].endswith("%") and (share := amount_in(strays.iloc[0][:-1])):
        return PdpReportError(
            f"Row {strays.index[0]} of column {strays.name!r} has the percentage {strays.iloc[0]!r}{others}, "
            f"which the model may take as {share.number} or as a hundredth of that. Save the column as "
            f"plain numbers, in the model's unit.{remedy}"
        )
    if count_numbers(strays) == len(strays):
        return PdpReportError(
            f"Row {strays.index[0]} of column {strays.name!r} has {strays.iloc[0]!r:.60}{others}, with "
            f"another decimal mark than the one in use. Correct it, or check --decimal.{remedy}"
        )
    return PdpReportError(
        f"Column {strays.name!r} should hold numbers, but row {strays.index[0]} has "
        f"{strays.iloc[0]!r:.60}{others}. Correct it, remove the row if it is not data, "
        f"or name the text in --missing if it stands for a missing value.{remedy}"
    )


def _read_levels(
    cells: pd.Series, text: pd.Series, markers: list[str], expect: Expect, style: CellStyle
) -> Typed:
    find = level_finder(level for level in expect.levels if not pd.isna(level))
    is_known = expect.role == "category" and bool(expect.levels)
    if style.missing is not None:
        missing = markers
    elif is_known:
        missing = [marker for marker in markers if find(marker) is None]
    else:
        missing = [marker for marker in markers if expect.takes_gaps and marker in style.seen_missing]
    gaps = text.isin(missing if find("") is not None or not expect.takes_gaps else ["", *missing])
    if is_known:  # padding and all: the levels may have been fitted with it
        return Typed(_as_level_dates(_objects(cells.mask(gaps)), expect, style), tuple(missing))
    values = _objects(text.mask(gaps).str.normalize("NFC"))
    kept = tuple(marker for marker in markers if marker not in missing)
    written = dict(zip(values[~gaps], cells[~gaps], strict=True)) if (values != cells)[~gaps].all() else {}
    return Typed(values, tuple(missing), kept, as_written=_translator(written) if written else None)


def _as_level_dates(values: pd.Series, expect: Expect, style: CellStyle) -> pd.Series:
    """Dates in any spelling, for a model whose levels are dates."""
    first = expect.levels[0]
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


def _translator(spellings: dict[str, str]) -> Callable[[pd.Series], pd.Series]:
    return lambda values: values.map(spellings).fillna(values)

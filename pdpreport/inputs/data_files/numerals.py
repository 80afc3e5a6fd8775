"""Numbers written with a decimal point or a decimal comma, grouped or not, read without rounding."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pdpreport.errors import PdpReportError

Mark = Literal[".", ","]

_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1.234 may be about one, or about a thousand


@dataclass(frozen=True)
class Decimals:
    mark: Mark | None = "."  # None when nothing in the file shows which is used
    stated: bool = False  # by the user, so that no column may differ
    point_is_usual: bool = True  # in this kind of file


def plain_numbers(cells: pd.Series, decimals: Decimals) -> pd.Series | None:
    """The quick way, for a column as a program writes it. None sends it the careful way."""
    if decimals.mark == "," or (decimals.mark is None and not decimals.point_is_usual):
        return None
    text = _arrow(cells)
    try:
        numbers = _cast(pc.if_else(pc.equal(text, ""), None, text))
    except pa.ArrowInvalid:
        return None
    return pd.Series(numbers, cells.index, name=cells.name)


def read_numbers(present: pd.Series, decimals: Decimals) -> pd.Series:
    """The cells as numbers, and NaN for each that is none."""
    text = pc.replace_substring(pc.utf8_normalize(_arrow(present), "NFKC"), "−", "-")
    mark = decimals.mark if decimals.stated and decimals.mark else _column_mark(text, present, decimals)
    bare = pc.replace_substring(pc.replace_substring_regex(text, f"[{_OTHER[mark]} '’]", ""), mark, ".")
    numbers = _cast(pc.if_else(_fits(text, mark), pc.utf8_ltrim(bare, "+"), None))
    return pd.Series(numbers, present.index, name=present.name)


def mark_shown(present: pd.Series) -> Mark | None:
    """The decimal mark under which alone all these cells are numbers."""
    text = _arrow(present)
    fitting = [mark for mark in _OTHER if pc.all(_fits(text, mark)).as_py()]
    return fitting[0] if len(fitting) == 1 else None


def count_numbers(present: pd.Series) -> int:
    text = _arrow(present)
    return max(_count(_fits(text, mark)) for mark in _OTHER)


def _column_mark(text: pa.Array, present: pd.Series, decimals: Decimals) -> Mark:
    points, commas = (_count(_fits(text, mark)) for mark in _OTHER)
    if points != commas:
        return "." if points > commas else ","
    ambiguous = present[np.asarray(pc.match_substring_regex(text, _EITHER_WAY))]
    usual: Mark = "." if decimals.point_is_usual else ","
    mark = decimals.mark or "."
    if ambiguous.empty or 2 * points < len(text):
        return mark
    # Reading a separator as grouping takes both the file's other numbers and the custom of its kind.
    is_grouping = bool(ambiguous.str.contains(_OTHER[mark], regex=False).any())
    if decimals.mark == usual or (not is_grouping and (decimals.mark or usual == ".")):
        return mark
    example = ambiguous.iloc[0]
    raise PdpReportError(
        f"Row {ambiguous.index[0]} of column {present.name!r} has {example!r}, which may mean "
        f"{example.replace(',', '.')} or {re.sub('[.,]', '', example)}. "
        "Name the file's decimal mark with --decimal . or --decimal ,"
    )


def _fits(text: pa.Array, mark: Mark) -> pa.Array:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_OTHER[mark]} '’\x{{a0}}\x{{202f}}]\d{{3}})+)"
    if mark == ".":  # and in lakhs, as 12,34,567
        whole = rf"({whole}|[1-9]\d?(,\d\d)+,\d{{3}})"
    number = rf"({whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"
    return pc.match_substring_regex(text, rf"^[+-]?({number}|inf|infinity)$", ignore_case=True)


def _count(flags: pa.Array) -> int:
    return int(pc.sum(flags).as_py() or 0)


def _arrow(cells: pd.Series) -> pa.Array:
    return pa.array(cells, from_pandas=True).cast(pa.large_string())


def _cast(text: pa.Array) -> np.ndarray:
    floats = np.asarray(text.cast(pa.float64()))
    if not np.array_equal(floats, np.trunc(floats)):
        return floats
    try:
        return np.asarray(text.cast(pa.int64()))
    except pa.ArrowInvalid:  # written as 12.0, or too large
        return floats

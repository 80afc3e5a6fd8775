"""A column's special codes, order and base as the config declares them, and the codes that it should."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.spelling import level_finder
from pdpreport.compute.distributions import Column, plain, without_codes
from pdpreport.config.config_file import FeatureNotes
from pdpreport.config.settings import Value
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.results.explanation import Special
from pdpreport.results.pieces import Values

_NINES = re.compile(r"-?9{2,}\d?(\.9+)?|-?9{2,}0+")
_FEWEST_VALUES, _MOST_CODES = 5, 9
_FEWEST_ROWS = 3
_FAR = 3  # times the usual step at that end of the other values
_HEAPED = 5  # times the weight of each of the nearest other values


def declared(column: Column, notes: FeatureNotes) -> Column:
    if notes.special:
        column = _with_special(column, list(notes.special))
    if notes.order:
        column = _in_order(column, notes.order)
    return column if notes.base is None else replace(column, base=_base(column, notes.base))


def with_base(column: Column, earlier: Value) -> Column:
    """Its own; else the baseline's, so that the two compare; else the heaviest level or the median."""
    if column.base is not None:
        return column
    if earlier is not None and (column.is_continuous or level_finder(_levels(column))(earlier) is not None):
        return replace(column, base=column.parse([earlier], "baseline's base"))
    return replace(
        column, base=column.at(column.quantiles([0.5]) if column.is_continuous else column.heaviest(1))
    )


def special_points(column: Column, notes: FeatureNotes) -> tuple[Special, ...]:
    if not notes.special:
        return ()
    codes = dict(zip(_positions(column, list(notes.special)), notes.special, strict=True))
    points = zip(column.at(column.special).tolist(), column.special, column.special_shares, strict=True)
    return tuple(Special(value, codes[at], float(share)) for value, at, share in points)


def _positions(column: Column, codes: Sequence[str]) -> Floats:
    return column.positions(column.parse(list(map(float, codes)), "special codes"))


def _with_special(column: Column, codes: Sequence[str]) -> Column:
    if column.kind != "numeric":
        raise PdpReportError(
            f"{column.name!r} is a {'date' if column.kind == 'date' else 'category'}, and only a number has "
            "special codes. Remove its special."
        )
    positions = _positions(column, codes)
    for code, at in zip(codes, positions, strict=True):
        if at not in column.marks:
            raise PdpReportError(
                f"The special code {code} is not among the values of {column.name!r}, which run from "
                f"{column.marks[0]:.15g} to {column.marks[-1]:.15g}. Correct it, or remove it."
            )
    if np.isin(column.marks, positions).all():
        raise PdpReportError(
            f"Every value of {column.name!r} is a special code. Name it in categorical instead."
        )
    return without_codes(column, positions)


def _in_order(column: Column, order: Sequence[Value]) -> Column:
    """Levels that the order leaves out come last, and then the category has no order of its own."""
    if column.levels is None:
        raise PdpReportError(
            f"{column.name!r} is no category, so it takes no order. Name it in categorical, or remove its "
            "order."
        )
    named = [_place(column, level, "order") for level in order]
    if twice := [level for level, at in zip(order, named, strict=True) if named.count(at) > 1]:
        raise PdpReportError(f"The order of {column.name!r} names {twice[0]!r} twice.")
    places = np.array([*named, *np.setdiff1d(column.marks, named)], dtype=np.intp)
    return replace(
        column,
        kind="ordered" if len(named) == len(places) else "categorical",
        levels=column.at(places),
        weights=column.weights[places],
    )


def _base(column: Column, base: Value) -> pd.Series:
    if not column.is_continuous:
        return column.at(np.array([_place(column, base, "base")]))
    value = column.parse([base], "base")
    (at,) = column.positions(value)
    is_between = column.marks[0] <= at <= column.marks[-1] and (not at % 1 or (column.marks % 1).any())
    if not (is_between or at in column.special):
        low, high = plain(column.at(column.marks[[0, -1]]))
        raise PdpReportError(
            f"The base {base!r} is no value of {column.name!r}, which runs from {low} to {high}."
        )
    return value


def _levels(column: Column) -> Values:
    return plain(column.at(column.marks))


def _place(column: Column, level: Value, key: str) -> int:
    levels = _levels(column)
    if (found := level_finder(levels)(level)) is None:
        raise PdpReportError(
            f"The {key} of {column.name!r} names {level!r}, which is not among its levels. "
            f"{suggestion(str(level), map(str, levels))}"
        )
    return levels.index(found)


def suspect_codes(column: Column) -> Values:
    """Values that look like codes, as -9 or 9999 for "no record", and not like amounts.

    They are repeated nines at either end, or a few negative whole numbers where nothing else is negative.
    They must also stand apart from the other values, by a gap or by a heap of rows.
    """
    if column.kind != "numeric":
        return ()
    marks, found = column.marks.astype(float), list[int]()
    negative = int((marks < 0).sum())
    are_codes = negative <= _MOST_CODES and not (marks[:negative] % 1).any()
    rising = np.arange(len(marks))
    for inward, count in (
        (rising, negative if negative and are_codes else _nines(marks)),
        (rising[::-1], _nines(marks[::-1])),
    ):
        # From the most codes down, since -999 may lie beside real values of -1 and -2.
        counts = (size for size in range(count, 0, -1) if _stand_apart(column, inward[:size], inward[size:]))
        found += inward[: next(counts, 0)].tolist()
    is_repeated = column.shares * len(column.series) >= _FEWEST_ROWS - 0.5
    return plain(column.at(column.marks[sorted(set(found))])) if is_repeated[found].any() else ()


def _nines(inward: Floats) -> int:
    return len(
        list(
            takewhile(
                lambda mark: _NINES.fullmatch(f"{mark:.7g}" if mark % 1 else f"{mark:.0f}"),
                inward[:_MOST_CODES],
            )
        )
    )


def _stand_apart(column: Column, codes: Indices, others: Indices) -> bool:
    if len(others) < _FEWEST_VALUES:
        return False
    marks, weights = column.marks.astype(float), column.weights
    gap, steps = abs(marks[others[0]] - marks[codes[-1]]), np.abs(np.diff(marks[others[:11]]))
    return bool(gap > _FAR * np.median(steps) or weights[codes[-1]] > _HEAPED * weights[others[:3]].max())

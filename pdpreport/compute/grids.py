"""The values at which a feature's curve is drawn, paired or tried."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column
from pdpreport.config.limits import MAX_GRID_POINTS
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.results.definitions import (
    LISTED_LEVELS,
    MOST_LEVELS,
    STORED_SHARE,
    STORED_SPAN,
    STORED_VALUES,
    TRIAL_VALUES,
)
from pdpreport.results.explanation import GridKind

PAIR_POINTS = 20
_GLIMPSE = 1_000  # rows
_PAIR_VALUES_UP_TO = 31  # the hours of a day and the days of a month stay whole


@dataclass(frozen=True)
class Grid:
    kind: GridKind
    values: pd.Series  # named and typed as the column; any special codes and the missing value come last


def make_grid(column: Column, settings: Settings, most_levels: int = LISTED_LEVELS) -> Grid:
    if column.name in settings.values:
        given = column.parse(settings.values[column.name], "values")
        is_code = np.isin(column.positions(given), column.special)
        return Grid("given", joined(given[~is_code].dropna(), given[is_code], given[given.isna()]))
    kind, marks = _marks(column, settings, most_levels)
    is_all_there_is = (
        column.series.dtype == marks.dtype
        and not (column.missing_share or len(column.special))
        and column.base is None
    )
    return Grid(
        kind,
        column.at(marks) if is_all_there_is and column.is_continuous else on_axis(column, column.at(marks)),
    )


def quick_grid(series: pd.Series, weights: Floats, settings: Settings) -> Grid | None:
    """The grid of a long column of fractions, without a sort, which would take longer than its curve."""
    is_even = (
        settings.grid == "even" and settings.scale != "relativity" and series.name not in settings.values
    )
    if (
        not is_even
        or series.dtype != np.float64
        or len(series) < 16 * _GLIMPSE
        or weights.min() < weights.max()
    ):
        return None
    values = np.ascontiguousarray(series.to_numpy())
    glimpse = np.sort(values[:: len(values) // _GLIMPSE])
    if not (
        np.isfinite(values).all() and (glimpse % 1).any() and len(np.unique(glimpse)) > settings.grid_points
    ):
        return None
    low, high = (_ranked(values, glimpse, percentile / 100) for percentile in settings.percentiles)
    even = np.unique(np.linspace(low, high, settings.grid_points))
    return Grid("even", pd.Series(even, name=series.name)) if low < high else None


def _ranked(values: Floats, glimpse: Floats, share: float) -> float:
    """The quantile, looked for among the values near that of the glimpse."""
    rank = weighted.equal_quantile_position(len(values), share)
    low, high = glimpse[
        np.clip(np.array([share - 0.02, share + 0.02]) * len(glimpse), 0, len(glimpse) - 1).astype(int)
    ]
    is_below = values < low
    near, below = values[~is_below & (values <= high)], int(np.count_nonzero(is_below))
    among, rank = (near, rank - below) if 0 <= rank - below < len(near) else (values, rank)
    return float(np.partition(among, rank)[rank])


def on_axis(column: Column, values: pd.Series) -> pd.Series:
    """The ordinary ones of these values, with the base among them, and then all that lie aside."""
    if column.base is None and not len(column.special):
        return joined(values, column.gap())
    values = values if column.base is None else joined(values, column.base)
    positions = column.positions(values)
    order = np.argsort(positions, kind="stable")
    return joined(values.take(order[~column.is_aside(positions[order])]), column.asides())


def pair_axis(column: Column, settings: Settings) -> pd.Series:
    most = _PAIR_VALUES_UP_TO if len(column.marks) <= _PAIR_VALUES_UP_TO else PAIR_POINTS
    spacing = "quantile" if settings.grid == "unique" else settings.grid
    thinned = replace(settings, grid=spacing, grid_points=min(settings.grid_points, most))
    return make_grid(replace(column, base=None), thinned, MOST_LEVELS).values


def trial_marks(column: Column) -> NDArray[Any]:
    if not column.is_continuous and len(column.marks) > MAX_GRID_POINTS:
        raise PdpReportError(
            f"{column.name!r} has {len(column.marks):,} levels, and an expectation can be tried on at most "
            f"{MAX_GRID_POINTS:,}. Remove its expect."
        )
    if column.is_continuous and len(column.marks) > TRIAL_VALUES:
        return _across(column, TRIAL_VALUES // 2, TRIAL_VALUES // 2)
    return column.marks


def stored_marks(column: Column) -> NDArray[Any]:
    """Where a curve is kept for later releases to be compared with."""
    if not column.is_continuous:
        return column.heaviest(MAX_GRID_POINTS)
    if len(column.marks) <= STORED_VALUES:
        return column.marks
    # A value on which rows heap may be a code that nobody declared.
    heaps = np.intersect1d(column.heaviest(), column.marks[column.weights > 2 * np.median(column.weights)])
    return np.union1d(_across(column, round(1 / STORED_SHARE) + 1, round(1 / STORED_SPAN) + 1), heaps)


def _across(column: Column, quantiles: int, steps: int) -> NDArray[Any]:
    """Quantiles cover where the rows are, and even steps cover the thin tails."""
    even = even_marks(column, column.marks[0], column.marks[-1], steps)
    return np.union1d(column.quantiles(np.linspace(0, 1, quantiles)), even[~np.isin(even, column.special)])


def joined(*parts: pd.Series) -> pd.Series:
    """The values of all parts in order, each once."""
    filled = [part for part in parts if len(part)]
    whole = filled[0] if len(filled) == 1 else pd.concat(filled)
    return whole.drop_duplicates().reset_index(drop=True)


def merged(parts: Sequence[pd.Series]) -> tuple[pd.Series, list[Indices]]:
    """One grid that serves all parts, and where each part's values lie in it."""
    whole = pd.concat([part for part in parts if len(part)], ignore_index=True)
    codes, first = distinct_rows(whole.to_frame())
    ends = np.cumsum([len(part) for part in parts])
    return whole.take(first).reset_index(drop=True), np.split(codes, ends[:-1])


def distinct_rows(frame: pd.DataFrame) -> tuple[Indices, Indices]:
    """A code for each row, equal where the rows are, and the first row of each code."""
    codes = np.column_stack([pd.factorize(frame[name])[0] for name in frame])
    _, first, inverse = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    return inverse.ravel(), first


def even_marks(column: Column, low: Any, high: Any, points: int) -> NDArray[Any]:
    """Equal steps from one mark to another, rounded to what the column can hold."""
    marks = column.marks
    if column.kind == "date":
        # Observed dates only: a model of daily data has never seen 13:07 on some afternoon.
        return np.unique(
            marks[np.searchsorted(marks, np.linspace(low, high, points)).clip(max=len(marks) - 1)]
        )
    if marks.dtype.kind == "i":
        span, steps = int(high) - int(low), points - 1
        return np.unique([int(low) + (2 * span * step + steps) // (2 * steps) for step in range(points)])
    even = np.linspace(low, high, points)
    return np.unique(np.round(even) if np.array_equal(marks, np.round(marks)) else even)


def _marks(column: Column, settings: Settings, most_levels: int) -> tuple[GridKind, NDArray[Any]]:
    marks, points = column.marks, settings.grid_points
    if not column.is_continuous:
        return "levels", column.heaviest(most_levels)
    if settings.grid == "unique" and len(marks) > MAX_GRID_POINTS:
        raise PdpReportError(
            f"{column.name!r} has {len(marks):,} distinct values, and a grid may have at most "
            f'{MAX_GRID_POINTS:,} points. Use grid="quantile".'
        )
    if settings.grid == "unique" or len(marks) <= points:
        return "observed", marks
    low, high = (percentile / 100 for percentile in settings.percentiles)
    ends = column.quantiles([low, high])
    if len(ends) == 1:
        # One value holds nearly all the weight, so spread the other points over the distinct values.
        ranks = np.round(np.linspace(low, high, points - 1) * (len(marks) - 1)).astype(np.intp)
        return "sparse", np.union1d(marks[ranks], ends)
    if settings.grid == "quantile":
        return "quantile", column.quantiles(np.linspace(low, high, points))
    return "even", even_marks(column, ends[0], ends[1], points)

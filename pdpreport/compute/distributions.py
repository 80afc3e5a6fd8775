"""A feature's own distribution, and the way between its values and plain numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.spelling import level_finder
from pdpreport.compute.weighted import quantile_positions
from pdpreport.config.settings import Value
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.results.definitions import MOST_LEVELS
from pdpreport.results.pieces import Kind, Values


@dataclass(frozen=True)
class Column:
    """The distinct values of a feature, in order, with the weight of each.

    A *mark* is a value as a number: a number itself, a date's nanoseconds, or a level's position.
    """

    name: str
    kind: Kind
    series: pd.Series
    marks: NDArray[Any]  # distinct, finite and rising; int64 where the values are whole by type
    weights: Floats
    levels: pd.Series | None  # of a category, in the column's dtype
    missing_share: float
    special: Floats = field(default_factory=lambda: np.empty(0))  # codes, which are not among the marks
    special_shares: Floats = field(default_factory=lambda: np.empty(0))
    base: pd.Series | None = None  # the one value to which relativities are taken

    @property
    def shares(self) -> Floats:
        """Of all the weight, at each mark."""
        return np.asarray(
            self.weights / self.weights.sum() * (1 - self.missing_share - self.special_shares.sum())
        )

    @property
    def is_continuous(self) -> bool:
        return self.levels is None

    def quantiles(self, shares: ArrayLike) -> NDArray[Any]:
        """The distinct marks at these shares of the weight."""
        return self.marks[np.unique(quantile_positions(self.weights, shares))]

    def heaviest(self, count: int = MOST_LEVELS) -> NDArray[Any]:
        return self.marks[np.sort(np.argsort(-self.weights, kind="stable")[:count])]

    def positions(self, series: pd.Series) -> Floats:
        """The marks of any values of this feature, as floats. Missing is NaN; an unknown level is -1."""
        if self.levels is not None:
            found = pd.Index(self.levels.astype(object), dtype=object).get_indexer(series.astype(object))
        elif self.kind == "date":
            found = _nanoseconds(series)
        else:
            return np.asarray(series.to_numpy(dtype=float, na_value=np.nan))
        return np.where(series.isna(), np.nan, found)

    def at(self, marks: NDArray[Any]) -> pd.Series:
        """The values at these marks, in the column's dtype."""
        if self.levels is not None:
            return self.levels.take(marks.astype(np.intp)).reset_index(drop=True)
        if self.kind == "date":
            dates = pd.Series(marks.astype("datetime64[ns]"), name=self.name)
            zone = self.series.dt.tz
            return (dates.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else dates).astype(
                self.series.dtype
            )
        if _is_plain(self.series.dtype):
            return pd.Series(marks.astype(self.series.dtype), name=self.name, copy=False)
        return pd.Series(marks, name=self.name).astype(self.series.dtype)

    def gap(self) -> pd.Series:
        """The missing value as this column spells it; empty if it has none."""
        gaps = self.series[self.series.isna()] if self.missing_share else self.series.iloc[:0]
        return gaps.iloc[:1].reset_index(drop=True)

    def asides(self) -> pd.Series:
        """The values that lie off its axis: the special codes, then the missing value."""
        if not len(self.special):
            return self.gap()
        return pd.concat(
            [self.at(self.special), *([self.gap()] if self.missing_share else [])], ignore_index=True
        )

    def is_aside(self, positions: Floats) -> NDArray[np.bool_]:
        return np.asarray(np.isnan(positions) | (len(self.special) > 0 and np.isin(positions, self.special)))

    def observed_at(self, positions: Floats) -> pd.Series:
        """The values at these positions, which are its own. NaN gives the missing value."""
        known = np.union1d(self.marks, self.special) if len(self.special) else self.marks
        values = self.at(known[np.searchsorted(known[:-1].astype(float, copy=False), positions)])
        if not np.isnan(positions).any():
            return values
        chosen = np.where(np.isnan(positions), len(values), np.arange(len(values)))
        return pd.concat([values, self.gap()], ignore_index=True).take(chosen).reset_index(drop=True)

    def edge_values(self, edges: NDArray[Any]) -> Values:
        """Bin edges for results. Unlike grid values, they need not fit the column's dtype."""
        return plain(self.at(edges.astype(np.int64))) if self.kind == "date" else tuple(edges.tolist())

    def parse(self, values: Sequence[Value], setting: str) -> pd.Series:
        """Values that a user or a baseline gave, in a dtype that the model takes."""
        try:
            if self.levels is not None:
                return self._parse_levels(values)
            if self.kind == "date":
                return self._parse_dates(values)
            return self._parse_numbers(values)
        except (ValueError, TypeError, OverflowError) as error:
            raise PdpReportError(f"The {setting} of {self.name!r} do not suit that column. {error}") from None

    def _parse_numbers(self, values: Sequence[Value]) -> pd.Series:
        given = pd.to_numeric(pd.Series(values, name=self.name, dtype=object))
        if np.isinf(given).any():
            raise ValueError("They must be finite.")
        if pd.api.types.is_integer_dtype(self.series.dtype):
            size = np.iinfo(getattr(self.series.dtype, "numpy_dtype", self.series.dtype))
            if not ((given % 1 == 0) & given.between(size.min, size.max)).all():
                # Used exactly, as promised: 2.5 must not quietly become 2.
                return given.astype(float)
        return given.astype(self.series.dtype)

    def _parse_dates(self, values: Sequence[Value]) -> pd.Series:
        if not all(isinstance(value, str | None) for value in values):
            raise ValueError("Write dates as 2024-01-31.")
        zone = self.series.dt.tz
        stamps = [pd.to_datetime(value or "", format="ISO8601") for value in values]
        local = [stamp.tz_convert(zone) if stamp.tzinfo else stamp.tz_localize(zone) for stamp in stamps]
        return pd.Series(local, name=self.name, dtype=self.series.dtype)

    def _parse_levels(self, values: Sequence[Value]) -> pd.Series:
        dtype = self.series.dtype
        known = pd.Series(dtype.categories) if isinstance(dtype, pd.CategoricalDtype) else self.levels
        assert known is not None
        by_value: dict[Value, Any] = dict(zip(plain(known), known, strict=True))
        find, levels = level_finder(by_value), []
        for value in values:
            if value is None:
                levels.append(next(iter(self.gap()), np.nan))
            elif (found := value if value in by_value else find(value)) is not None:
                levels.append(by_value[found])
            elif isinstance(dtype, pd.CategoricalDtype) or not pd.api.types.is_string_dtype(dtype):
                raise ValueError(f"It has no level {value!r}. {suggestion(str(value), map(str, by_value))}")
            else:
                levels.append(value)
        return pd.Series(levels, name=self.name, dtype=dtype)


def describe_series(series: pd.Series, kind: Kind, weights: Floats) -> Column:
    missing = np.asarray(pd.isna(series.array))
    missing_share = float(weights[missing].sum() / weights.sum()) if missing.any() else 0.0
    present, weights = (series[~missing], weights[~missing]) if missing_share else (series, weights)
    levels = None
    if kind in ("categorical", "ordered"):
        marks, levels = _factorize(present)
    elif kind == "date":
        marks = _nanoseconds(present)
    elif pd.api.types.is_integer_dtype(series.dtype) and present.max() <= np.iinfo(np.int64).max:
        marks = present.to_numpy(dtype=np.int64)
    else:
        marks = present.to_numpy(dtype=float)
        finite = np.isfinite(marks)
        marks, weights = (marks, weights) if finite.all() else (marks[finite], weights[finite])
    if len(weights) and weights.min() == weights.max():  # a plain sort is several times faster
        distinct, counts = np.unique(marks, return_counts=True)
        # A view where no value repeats, since a weight for each would double the column's memory.
        totals = (
            counts * weights[0] if len(distinct) < len(marks) else np.broadcast_to(weights[0], len(marks))
        )
    else:
        distinct, inverse = np.unique(marks, return_inverse=True)
        totals = np.bincount(inverse, weights)
    return Column(str(series.name), kind, series, distinct, totals, levels, missing_share)


def without_codes(column: Column, codes: Floats) -> Column:
    """With those of these values that it has set aside as special."""
    is_code = np.isin(column.marks, codes)
    if not is_code.any():
        return column
    return replace(
        column,
        marks=column.marks[~is_code],
        weights=column.weights[~is_code],
        special=column.marks[is_code].astype(float),
        special_shares=column.shares[is_code],
    )


def plain(series: pd.Series) -> Values:
    """Values as results store them."""
    if _is_plain(series.dtype) and np.isfinite(numbers := series.to_numpy()).all():
        return tuple(numbers.tolist())
    return tuple(_plain(value) for value in series.tolist())


def _is_plain(dtype: Any) -> bool:
    """Such a column needs nothing of pandas, whose every call costs more than the work on a grid."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _plain(value: Any) -> Value:
    if type(value) is float and math.isfinite(value):  # by far the commonest, and quick to tell
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if pd.isna(value) is True:
        return None
    if isinstance(value, pd.Timestamp):
        return str(value.isoformat()).removesuffix("T00:00:00")
    if isinstance(value, bool | int) or (isinstance(value, float) and np.isfinite(value)):
        return value
    return str(value)


def _nanoseconds(dates: pd.Series) -> NDArray[np.int64]:
    return np.asarray(dates.to_numpy(dtype="datetime64[ns]")).view(np.int64)


def _factorize(present: pd.Series) -> tuple[Indices, pd.Series]:
    codes, levels = pd.factorize(present, sort=True)
    return codes, pd.Series(levels, name=present.name, dtype=present.dtype)

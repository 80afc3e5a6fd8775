"""Formulas that a table bears out, and rows in which the derived columns follow their sources."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.compute.derived.formulas import Cells, cells, columns_in, evaluate_formula
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.results.derived import Derived, followers, reached

_MAY_DIFFER = 0.01  # of the rows
_MAY_DIFFER_IF_UNUSUAL = 0.05  # of those that lack the column's commonest value
_MOST_SLACK = 0.1  # of a column's spread, for the rounding of its sources
_FEWEST_IF_ROUNDED = 20  # distinct values; fewer are taken to be counts or codes
_ROWS_FOR_ROUNDING = 500


@dataclass(frozen=True)
class Tie:
    about: Derived
    dtype: Any
    levels: pd.Series | None  # of a column that holds no plain numbers
    fill: Cells | None  # the one value that the table has where the formula has none

    def computed(self, rows: pd.DataFrame) -> pd.Series | None:
        """Where nothing gives a value, a row keeps its own. None if the rows lack the column for that."""
        about = self.about
        values = evaluate_formula(about.formula, {name: cells(rows[name]) for name in about.sources})
        if self.levels is not None:
            known = cells(self.levels)
            values = np.where(_places(values, known) < 0, np.nan, values)
        if (is_undefined := pd.isna(values)).any():
            if self.fill is None and about.feature not in rows:
                return None
            values = np.where(
                is_undefined, cells(rows[about.feature]) if self.fill is None else self.fill, values
            )
        if self.levels is not None:
            return self.levels.take(_places(values, known)).set_axis(rows.index)
        numbers = pd.Series(values.clip(0) if about.is_dummy else values, rows.index, float)
        if self.dtype.kind == "f":
            return numbers.astype(self.dtype)
        size, numbers = np.iinfo(getattr(self.dtype, "numpy_dtype", self.dtype)), numbers.round()
        return numbers.astype(self.dtype) if numbers.dropna().between(size.min, size.max).all() else numbers


@dataclass(frozen=True)
class Ties:
    ties: tuple[Tie, ...] = ()  # each after those that it is computed from

    @property
    def derived(self) -> tuple[Derived, ...]:
        return tuple(tie.about for tie in self.ties)

    @property
    def names(self) -> set[str]:
        return {tie.about.feature for tie in self.ties}

    def followers(self, *moved: str) -> tuple[str, ...]:
        return followers(self.derived, *moved)

    def behind(self, *moved: str) -> "Ties":
        """Only those that come into play when these columns are set."""
        found = reached(self.derived, *moved)
        return Ties(tuple(tie for tie in self.ties if tie.about in found))

    def follow(self, rows: pd.DataFrame, moved: Iterable[str]) -> pd.DataFrame | None:
        """These columns have been set. None if the rows lack a column that it takes."""
        moved, rows = list(moved), rows.copy(deep=False)
        changed = set(moved)
        for tie in self.behind(*moved).ties:
            about = tie.about
            if not set(about.sources) <= set(rows.columns):
                return None
            if about.is_dummy:  # one that is switched on switches the others off
                is_taken = rows[[name for name in about.sources if name in changed]].astype(bool).any(axis=1)
                for name in set(about.sources) - changed:
                    rows[name] = (rows[name].astype(bool) & ~is_taken).astype(rows[name].dtype)
                changed.update(about.sources)
            if (column := tie.computed(rows)) is None:
                return None
            rows[about.feature] = column
            changed.add(about.feature)
        return rows


def in_order(ties: Iterable[Tie]) -> Ties:
    by_name = {tie.about.feature: tie for tie in ties}
    graph = TopologicalSorter({name: tie.about.sources for name, tie in by_name.items()})
    for dummy in (
        tie.about for tie in by_name.values() if tie.about.is_dummy
    ):  # which changes its sources too
        for name in by_name.keys() - {dummy.feature, *dummy.sources}:
            if not set(dummy.sources).isdisjoint(by_name[name].about.sources):
                graph.add(name, dummy.feature)
    try:
        return Ties(tuple(by_name[name] for name in graph.static_order() if name in by_name))
    except CycleError as error:
        circle = " from ".join(map(repr, reversed(error.args[1])))
        raise PdpReportError(f"The formulas are circular: {circle}. Remove one of them.") from None


def make_tie(name: str, formula: str, frame: pd.DataFrame, is_declared: bool = False) -> Tie:
    """Refuses a formula that does not give the table's own column."""
    sources = columns_in(formula)
    if not sources or name in sources:
        raise PdpReportError("It is circular: it names its own column." if sources else "It names no column.")
    for column in (name, *sources):
        if column not in frame:
            raise PdpReportError(
                f"{column!r} is no column of the table. {suggestion(column, list(frame.columns))}"
            )
    series, columns = frame[name], {source: cells(frame[source]) for source in sources}
    own, values = cells(series), evaluate_formula(formula, columns)
    is_defined = ~pd.isna(values)
    if not is_defined.any():
        raise PdpReportError("It has no value in any row.")
    is_number = series.dtype.kind in "iuf"
    if is_number and values.dtype == float:
        is_wrong = is_defined & ~(np.abs(values - own) <= _tolerance(formula, columns, own, values))
    else:
        is_wrong = is_defined & (values != own)
    if is_wrong.any() and (_are_too_many(is_wrong[is_defined], own[is_defined]) or values.dtype != own.dtype):
        row = int(is_wrong.argmax())
        given = ", ".join(f"{source} = {_shown(column[row])}" for source, column in columns.items())
        raise PdpReportError(
            f"It does not give the column in {is_wrong.sum():,} of {len(own):,} rows. In row {row + 1:,} "
            f"({given}) it gives {_shown(values[row])}, and the table has {_shown(own[row])}."
        )
    fills, flags = pd.unique(own[~is_defined]), [own, *columns.values()]
    is_dummy = len(sources) > 1 and all(flag.dtype == float and np.isin(flag, (0, 1)).all() for flag in flags)
    return Tie(
        Derived(name, formula, is_declared, sources, is_dummy and bool((np.sum(flags, axis=0) == 1).all())),
        series.dtype,
        None if is_number else series.drop_duplicates(ignore_index=True),
        fills if len(fills) == 1 else None,
    )


def rounding(values: Floats) -> Floats:
    """How far each may lie from what it was before it was cut to some decimals, or to some digits."""
    known = values[np.isfinite(values) & (values != 0)]
    known = known[:: len(known) // _ROWS_FOR_ROUNDING + 1]
    sizes = np.abs(np.nan_to_num(values, posinf=0, neginf=0))

    def is_whole(scaled: Floats) -> bool:
        return bool((np.abs(scaled - scaled.round()) <= np.minimum(2e-7 * np.abs(scaled), 0.05)).all())

    def leading(numbers: Floats) -> Floats:
        return np.asarray(10 ** np.floor(np.log10(np.abs(numbers).clip(1e-300))))

    step = next((step for step in 10.0 ** np.arange(0, -10, -1) if is_whole(known / step)), 0.0)
    mantissas = known / leading(known)
    share = next((share for share in 10.0 ** np.arange(-2, -6, -1) if is_whole(mantissas / share)), 0.0)
    return np.asarray(np.maximum(step, share * leading(sizes)) / 2 + 1e-6 * sizes)


def _tolerance(formula: str, columns: Mapping[str, Cells], own: Floats, values: Floats) -> Floats:
    """The column's own rounding, and what that of its sources does to the formula."""
    slack, known = np.zeros(len(own)), own[np.isfinite(own)]
    for name, source in columns.items():
        if source.dtype == float and len(pd.unique(source)) >= _FEWEST_IF_ROUNDED:
            nudged = evaluate_formula(formula, {**columns, name: source + rounding(source)})
            slack += np.nan_to_num(np.abs(nudged - values))
    spread = np.abs(known - np.median(known)).mean() if len(known) else 0.0
    return np.asarray(rounding(own) + np.minimum(1.1 * slack, _MOST_SLACK * spread))


def _are_too_many(is_wrong: NDArray[np.bool_], own: Cells) -> bool:
    """A column that is nearly all zeros is not given by any formula that is zero."""
    codes = pd.factorize(own, use_na_sentinel=False)[0]
    is_unusual = codes != np.bincount(codes).argmax()
    return bool(
        is_wrong.mean() > _MAY_DIFFER
        or is_wrong[is_unusual].sum() > _MAY_DIFFER_IF_UNUSUAL * is_unusual.sum()
    )


def _places(values: Cells, levels: Cells) -> NDArray[np.intp]:
    """Where each lies among the levels, or -1."""
    codes = pd.factorize(np.concatenate([levels, values]), use_na_sentinel=False)[0]
    places = np.full(codes.max() + 1, -1)
    places[codes[: len(levels)]] = np.arange(len(levels))
    return np.asarray(places[codes[len(levels) :]])


def _shown(value: Any) -> str:
    return f"{value!r:.40}" if isinstance(value, str) else "nothing" if pd.isna(value) else f"{value:.7g}"


def with_others(ties: Iterable[Tie], others: Iterable[Tie]) -> Ties:
    """With each of the others whose column has no formula yet, unless it closes a circle."""
    kept = in_order(ties)
    for tie in others:
        if tie.about.feature not in kept.names:
            with suppress(PdpReportError):
                kept = in_order([*kept.ties, tie])
    return kept

"""Features of every kind on one footing, so that dependence between any two can be measured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column
from pdpreport.compute.plan import Rows
from pdpreport.compute.weighted import midranks
from pdpreport.results.definitions import MOST_LEVELS

# A place is a rank from 0 to FULL_RANGE. Each level, code and gap lies a full range from all else.
FULL_RANGE = 1_000
MISSING_PLACE = -FULL_RANGE
Places = NDArray[np.signedinteger[Any]]

_OWN_CELL_UP_TO = 24


@dataclass(frozen=True)
class Ranked:
    """One feature in the sampled rows."""

    column: Column
    positions: Floats
    places: Places
    cells: Indices  # quantile bins or levels, with missing as one more, numbered from 0
    exact: Places  # as `places`, but with the rarer levels apart too
    place: Callable[[Floats], Places]  # of any positions

    @cached_property
    def codes(self) -> Indices:
        """The rank of each row's value among the distinct ones."""
        return np.unique(self.positions, return_inverse=True)[1]


def without_copies(rows: Rows) -> Rows:
    """Fold repeated rows into weights: a row's copy is no evidence that rows like it are common.

    Where no column tells the rows apart, as in a table of a few categories, repeats are real and stay.
    """
    codes, _ = pd.factorize(pd.util.hash_pandas_object(rows.frame, index=False))
    _, first = np.unique(codes, return_index=True)
    if len(first) == len(rows) or rows.frame.nunique().max() <= max(len(first) / 2, _OWN_CELL_UP_TO):
        return rows
    return Rows(rows.frame.take(first).reset_index(drop=True), np.bincount(codes, rows.weights).astype(float))


def rank_features(columns: Mapping[str, Column], rows: Rows) -> dict[str, Ranked]:
    bins = int(np.clip(np.sqrt(len(rows) / 5), 2, 8))  # about five rows to a cell of a two-way table
    ranked = {}
    for name, column in columns.items():
        positions = column.positions(rows.frame[name])
        place = _placer(column)
        at = place(positions)
        coarse = column.kind != "categorical" and len(column.marks) > min(_OWN_CELL_UP_TO, 3 * bins)
        cells = at.astype(np.intp) * bins // (FULL_RANGE + 1) if coarse else at
        ranked[name] = Ranked(
            column,
            positions,
            at,
            np.unique(cells, return_inverse=True)[1],
            exact_places(column, positions, at),
            place,
        )
    return ranked


def spearman(first: Ranked, second: Ranked, weights: Floats) -> float | None:
    """Rank correlation over the rows that have both values; None unless both features have an order."""
    if "categorical" in (first.column.kind, second.column.kind):
        return None
    both = (first.places >= 0) & (second.places >= 0)
    codes = [
        feature.codes if both.all() else np.unique(feature.codes[both], return_inverse=True)[1]
        for feature in (first, second)
    ]
    if not all(code.any() for code in codes):
        return None
    a, b = (midranks(np.bincount(code, weights[both]).astype(float))[code] - 0.5 for code in codes)
    shares = weights[both]
    return float((shares * a * b).sum() / np.sqrt((shares * a * a).sum() * (shares * b * b).sum()))


def exact_places(column: Column, positions: Floats, places: Places) -> Places:
    """Pooled, the rarer towns of all counties would pass for one town that lies everywhere."""
    if column.kind != "categorical" or len(column.marks) <= MOST_LEVELS:
        return places
    return (FULL_RANGE * np.where(np.isnan(positions), -2, positions)).astype(np.int64)


def _placer(column: Column) -> Callable[[Floats], Places]:
    if column.kind == "categorical":
        kept = column.heaviest()
    else:  # only where the place changes, which is far fewer than a large table's marks
        marks, steps = column.marks.astype(float), np.round(FULL_RANGE * midranks(column.weights))
        changes = np.flatnonzero(np.diff(steps))
        edges, steps = marks[changes] / 2 + marks[changes + 1] / 2, steps[np.r_[0, changes + 1]]

    def place(positions: Floats) -> Places:
        if column.kind == "categorical":
            at = FULL_RANGE * np.where(
                np.isin(positions, kept), np.searchsorted(kept, positions), MOST_LEVELS
            )
        else:
            at = steps[np.searchsorted(edges, positions)]
        for number, code in enumerate(column.special, start=2):
            at[positions == code] = number * MISSING_PLACE
        return np.where(np.isnan(positions), MISSING_PLACE, at).astype(np.int16)

    return place

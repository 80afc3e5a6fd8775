"""The bins into which a feature's real rows are cut."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column, plain
from pdpreport.config.settings import Settings, Value
from pdpreport.errors import PdpReportError
from pdpreport.results.pieces import Values

# role, lower, upper, level
_Label = tuple[Literal["range", "level", "missing", "other"], Value, Value, Value]


@dataclass(frozen=True)
class Cut:
    """Ranges between `marks`, which are right-closed and open at both ends; or one bin for each of them."""

    named: list[_Label]
    marks: Floats
    by_level: bool = False
    special: Values = ()  # each has a bin of its own

    @property
    def labels(self) -> list[_Label]:
        codes: list[_Label] = [("level", code, code, code) for code in self.special]
        return [*self.named, *codes, ("missing", None, None, None)]

    def codes(self, positions: Floats) -> Indices:
        """Each row's bin."""
        codes = np.searchsorted(self.marks, positions)
        if self.by_level:
            codes[~np.isin(positions, self.marks)] = len(self.marks)
        for at, code in enumerate(self.special):
            codes[positions == code] = len(self.named) + at
        return np.where(np.isnan(positions), len(self.named) + len(self.special), codes)


def make_cut(column: Column, grid: pd.Series, settings: Settings, follows_grid: bool = True) -> Cut:
    """With `follows_grid`, each level on the grid has a bin, as has each number if all were asked for."""
    special, asked = plain(column.at(column.special)) if len(column.special) else (), column.positions(grid)
    are_all_asked_for = follows_grid and column.name in settings.values and np.isin(column.marks, asked).all()
    if column.name in settings.breaks:
        given = given_edges(column, settings)
        edges, values = column.positions(given), plain(given)
    elif not column.is_continuous:
        kept = (
            np.union1d(column.heaviest(), asked[asked >= 0].astype(np.intp))
            if follows_grid
            else column.heaviest()
        )
        levels: list[_Label] = [("level", None, None, level) for level in plain(column.at(kept))]
        return Cut([*levels, ("other", None, None, None)], kept, by_level=True)
    elif len(column.marks) <= settings.bins or are_all_asked_for:
        levels = [("level", value, value, value) for value in plain(column.at(column.marks))]
        return Cut(levels, column.marks[:-1].astype(float), special=special)
    else:
        edges = np.linspace(*drawn_range(column, grid), settings.bins + 1)
        values = column.edge_values(edges)
    return Cut([("range", *ends, None) for ends in pairwise(values)], edges[1:-1], special=special)


def given_edges(column: Column, settings: Settings) -> pd.Series:
    if not column.is_continuous:
        raise PdpReportError(f"{column.name!r} is a category, so it takes no breaks. Use values instead.")
    edges = column.parse(settings.breaks[column.name], "breaks")
    if not (np.diff(column.positions(edges)) > 0).all():
        raise PdpReportError(f"The breaks of {column.name!r} must rise from first to last.")
    return edges


def drawn_range(column: Column, grid: pd.Series) -> tuple[float, float]:
    """From the grid's lowest mark to its highest; the data's own range if the grid has no width."""
    marks = column.positions(grid)
    marks = marks[~column.is_aside(marks)]
    if len(np.unique(marks)) < 2:
        marks = column.marks
    return float(marks.min()), float(marks.max())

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

# role, lower, upper, level
_Label = tuple[Literal["range", "level", "missing", "other"], Value, Value, Value]


@dataclass(frozen=True)
class Cut:
    """Ranges between `marks`, which are right-closed and open at both ends; or one bin for each of them."""

    named: list[_Label]
    marks: Floats
    by_level: bool = False

    @property
    def labels(self) -> list[_Label]:
        return [*self.named, ("missing", None, None, None)]

    def codes(self, positions: Floats) -> Indices:
        """Each row's bin."""
        codes = np.searchsorted(self.marks, positions)
        if self.by_level:
            codes[~np.isin(positions, self.marks)] = len(self.marks)
        return np.where(np.isnan(positions), len(self.named), codes)


def make_cut(column: Column, grid: pd.Series, settings: Settings) -> Cut:
    if column.name in settings.breaks:
        given = given_edges(column, settings)
        edges, values = column.positions(given), plain(given)
    elif not column.is_continuous:
        kept = column.heaviest()
        levels: list[_Label] = [("level", None, None, level) for level in plain(column.at(kept))]
        return Cut([*levels, ("other", None, None, None)], kept, by_level=True)
    elif len(column.marks) <= settings.bins:
        levels = [("level", value, value, value) for value in plain(column.at(column.marks))]
        return Cut(levels, column.marks[:-1].astype(float))
    else:
        edges = np.linspace(*drawn_range(column, grid), settings.bins + 1)
        values = column.edge_values(edges)
    return Cut([("range", *ends, None) for ends in pairwise(values)], edges[1:-1])


def given_edges(column: Column, settings: Settings) -> pd.Series:
    if not column.is_continuous:
        raise PdpReportError(f"{column.name!r} is a category, so it takes no breaks. Use values instead.")
    edges = column.parse(settings.breaks[column.name], "breaks")
    if not (np.diff(column.positions(edges)) > 0).all():
        raise PdpReportError(f"The breaks of {column.name!r} must rise from first to last.")
    return edges


def drawn_range(column: Column, grid: pd.Series) -> tuple[float, float]:
    """From the grid's lowest mark to its highest; the data's own range if the grid has no width."""
    marks = column.positions(grid.dropna())
    if len(np.unique(marks)) < 2:
        marks = column.marks
    return float(marks.min()), float(marks.max())

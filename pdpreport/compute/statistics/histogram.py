"""Where the rows lie along a feature's grid, for the strip under its curve."""

import numpy as np
import pandas as pd

from pdpreport.compute.bins import drawn_range
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.weighted import numbers
from pdpreport.results.explanation import Histogram

_BARS = 30
_SINGLE_VALUES_UP_TO = 100


def histogram(column: Column, grid: pd.Series) -> Histogram:
    shares = column.shares
    if not column.is_continuous:
        levels = grid.dropna()
        found = column.positions(levels).astype(np.intp)
        return Histogram(
            plain(levels), plain(levels), numbers(np.where(found < 0, 0, shares[found])), 0.0, 0.0
        )

    low, high = drawn_range(column, grid)
    marks = column.marks.astype(float)
    start, stop = np.searchsorted(marks, low), np.searchsorted(marks, high, side="right")
    outside = float(shares[:start].sum()), float(shares[stop:].sum())
    if stop - start <= _SINGLE_VALUES_UP_TO:
        # Equal bars would hold unequal numbers of these few values, and show spikes that are not there.
        values = plain(column.at(column.marks[start:stop]))
        return Histogram(values, values, numbers(shares[start:stop]), *outside)
    edges = np.linspace(low, high, _BARS + 1)
    bars = np.bincount(np.searchsorted(edges[1:-1], marks[start:stop]), shares[start:stop], _BARS)
    values = column.edge_values(edges)
    return Histogram(values[:-1], values[1:], numbers(bars), *outside)

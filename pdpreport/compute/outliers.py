"""A few rows, such as one with 9999 children, that would decide a standard deviation by themselves."""

import numpy as np

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted

_MOST_ROWS = 5  # up to this many are outliers if they make up over half of a standard deviation
_OF_MANY_ROWS, _AT_MOST = 0.0002, 0.01  # shares of the weight
_FEWEST_ROWS = 20
_NEARLY_SETTLED = 1.25


def outlier_positions(values: Floats, weights: Floats, rows: int) -> Indices:
    """The furthest first. `weights` may each stand for several of the table's `rows`."""
    shares = weights / weights.sum()
    # Half a row to spare, for rows of uneven weight.
    allowed = max(min((_MOST_ROWS + 0.5) / rows, _AT_MOST), 1.5 / rows, _OF_MANY_ROWS)
    apart = values - weighted.quantiles(values, weights, 0.5)[0]
    order = np.argsort(np.abs(apart), kind="stable")
    mass, first, second = (np.cumsum((shares * apart**power)[order]) for power in range(3))
    sds = np.sqrt((second / mass - (first / mass) ** 2).clip(0))  # of the values up to each
    fewest = int(np.searchsorted(mass, 1 - allowed))
    if rows < _FEWEST_ROWS or not sds[fewest] < sds[-1] / 2:
        return order[:0]
    kept = fewest + int(np.flatnonzero(sds[fewest:] <= _NEARLY_SETTLED * sds[fewest])[-1])
    return order[:kept:-1]


def sd_without(outliers: Indices, values: Floats, weights: Floats) -> Floats:
    return weighted.sd(np.delete(values, outliers, axis=0), np.delete(weights, outliers))

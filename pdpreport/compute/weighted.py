"""Weighted statistics in which a whole-number weight equals repeating the row."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.results.pieces import ByOutput, Numbers

# Keeps a cumulative weight that lands on the wanted share from missing it by a rounding error.
_SLACK = 1 - 1e-10


def quantile_positions(sorted_weights: Floats, shares: ArrayLike) -> Indices:
    """Where the cumulative weight first reaches each share, so that a quantile is an observed value."""
    cumulative = np.cumsum(sorted_weights)
    wanted = np.asarray(shares, dtype=float)
    positions = np.searchsorted(cumulative, wanted * cumulative[-1] * _SLACK)
    return np.where(wanted >= 1, len(cumulative) - 1, positions)


def equal_quantile_position(count: int, share: float) -> int:
    """The same among equal weights."""
    return max(math.ceil(share * count * _SLACK) - 1, 0)


def quantiles(values: NDArray[Any], weights: Floats, shares: ArrayLike) -> NDArray[Any]:
    """Quantiles down the first axis: (shares, ...)."""
    if weights.min() == weights.max():
        return np.sort(values, axis=0)[
            [equal_quantile_position(len(weights), share) for share in np.ravel(shares)]
        ]
    order = np.argsort(values, axis=0)
    cumulative = np.cumsum(weights[order], axis=0)
    ranks = np.stack(
        [(cumulative < share * cumulative[-1] * _SLACK).sum(axis=0) for share in np.ravel(shares)]
    )
    return np.take_along_axis(values, np.take_along_axis(order, ranks, axis=0), axis=0)


def mean(values: NDArray[Any], weights: Floats) -> Floats:
    """The mean down the first axis. Unlike BLAS, einsum adds in one order whatever the thread count."""
    return np.asarray(np.einsum("i,i...->...", weights / weights.sum(), values))


def centred(values: Floats, weights: Floats) -> Floats:
    # Measuring from the first value keeps a constant exactly constant.
    shifted = values - values[0]
    return np.asarray(shifted - mean(shifted, weights))


def sd(values: Floats, weights: Floats) -> Floats:
    return np.sqrt(mean(centred(values, weights) ** 2, weights))


def totals(codes: Indices, values: Floats, count: int) -> Floats:
    """Sums of (rows, outputs) by code: (count, outputs)."""
    return np.column_stack([np.bincount(codes, column, count) for column in values.T])


def midranks(sorted_weights: Floats) -> Floats:
    """For each distinct value, the share of weight below it plus half of its own."""
    return np.asarray((np.cumsum(sorted_weights) - sorted_weights / 2) / sorted_weights.sum())


def numbers(array: NDArray[Any]) -> Numbers:
    return tuple(array.astype(float).tolist())


def by_output(array: Floats) -> ByOutput:
    """(points, outputs) as results store it."""
    return tuple(numbers(column) for column in array.T)


def effective_count(weights: Floats) -> float:
    """How many equal rows these are worth (Kish), which uneven weights lower."""
    return float(1 / ((weights / weights.sum()) ** 2).sum())

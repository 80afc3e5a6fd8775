"""The share of the rows that PD invents which look like no real row.

Two rows are as far apart as their largest difference in rank, over a feature and its partners. The limit
is the distance within which 99% of real rows have another. An invented row is unlikely when no real row,
other than the one it was made from, lies within that limit.

With this distance a row is near in all features just when it is near in the partners and near in the
feature. With the rows in the feature's order, those near a value lie together, so one bitset of the rows
that are near in the partners answers for every value, where a tree needs a query for each.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.independence.neighbours import FAR, add_lonely, measure
from pdpreport.compute.independence.ranks import FULL_RANGE, Places
from pdpreport.results.definitions import LIKENESS_BETWEEN, REAL_ROWS_BEYOND

_LIMIT_BETWEEN = tuple(round(FULL_RANGE * share) for share in LIKENESS_BETWEEN)
_DRAWS = 100


@dataclass(frozen=True)
class Shares:
    overall: float  # with the feature drawn from its own distribution
    by_value: Floats


@dataclass(frozen=True)
class Probes:
    """The first rows, which are changed, among all rows in the order of one feature."""

    order: Indices
    places: NDArray[np.int32]  # of the feature, rising
    at: Indices  # where each probe lies in that order
    shares: Floats  # of the probes' weight
    draws: Places  # from the feature's own distribution
    draw_weights: Floats


def make_probes(feature: Places, weights: Floats, count: int) -> Probes:
    order = np.argsort(feature, kind="stable")
    at, shares = np.empty_like(order), weights[:count] / weights[:count].sum()
    at[order] = np.arange(len(order))
    return Probes(
        order, feature[order].astype(np.int32), at[:count], shares, *_own_distribution(feature, weights)
    )


def unlikely_shares(probes: Probes, partners: Sequence[Places], values: Places) -> Shares:
    places, words = probes.places, -(-len(probes.order) // 64)
    apart, nearest = np.empty((len(probes.at), 64 * words), np.uint8), np.empty(len(probes.at), np.intp)
    apart[:, len(places) :] = FAR
    measure(
        places,
        np.array([partner[probes.order] for partner in partners], np.int32),
        probes.at,
        np.empty_like(places),
        apart,
        nearest,
    )
    (usual,) = weighted.quantile_positions(
        np.bincount(nearest, probes.shares).astype(float), [1 - REAL_ROWS_BEYOND]
    )
    limit = min(max(int(usual), _LIMIT_BETWEEN[0]), _LIMIT_BETWEEN[1])

    tried = np.concatenate([probes.draws, values]).astype(np.int32)
    starts, ends = places.searchsorted(tried - limit), places.searchsorted(tried + limit, side="right")
    shares, near = (
        np.zeros(len(tried)),
        np.packbits(np.less_equal(apart, limit, out=apart.view(bool)), bitorder="little").view("<u8"),
    )
    by_word = np.ascontiguousarray(near.reshape(-1, words).T)
    add_lonely(by_word, starts, ends, probes.shares, np.empty(len(apart), np.uint64), shares)

    # In sparse data more than 1% of real rows stand alone. That excess is no fault of PD, so it comes off.
    excess = max(float(probes.shares[nearest > limit].sum()) - REAL_ROWS_BEYOND, 0.0)
    shares = ((shares - excess) / (1 - excess)).clip(0, 1)
    return Shares(
        float(weighted.mean(shares[: len(probes.draws)], probes.draw_weights)), shares[len(probes.draws) :]
    )


def _own_distribution(feature: Places, weights: Floats) -> tuple[Places, Floats]:
    distinct, codes = np.unique(feature, return_inverse=True)
    totals = np.bincount(codes, weights).astype(float)
    if len(distinct) <= _DRAWS:
        return distinct, totals
    return distinct[weighted.quantile_positions(totals, (np.arange(_DRAWS) + 0.5) / _DRAWS)], np.ones(_DRAWS)

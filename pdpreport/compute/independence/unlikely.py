"""The share of the rows that PD invents which look like no real row.

Two rows are as far apart as their largest difference in rank, over a feature and its partners. The limit
is the distance within which 99% of real rows have another. An invented row is unlikely when no real row,
other than the one it was made from, lies within that limit.

With this distance a row is near in all features just when it is near in the partners and near in the
feature. So one matrix product answers for every row at every value, where a tree needs a query for each.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.independence.ranks import FULL_RANGE, Places
from pdpreport.results.definitions import LIKENESS_BETWEEN, REAL_ROWS_BEYOND

_LIMIT_BETWEEN = tuple(round(FULL_RANGE * share) for share in LIKENESS_BETWEEN)
_DRAWS = 100


@dataclass(frozen=True)
class Shares:
    overall: float  # with the feature drawn from its own distribution
    by_value: Floats


def distances(places: Places, probes: int) -> Places:
    """(probes, rows): from each of the first rows to every row."""
    apart = np.abs(places[:probes, None] - places)
    return np.asarray(apart if apart.dtype == np.int16 else apart.clip(max=FULL_RANGE).astype(np.int16))


def partner_distances(partners: Sequence[Places], probes: int) -> Places:
    apart = distances(partners[0], probes)
    for partner in partners[1:]:
        np.maximum(apart, distances(partner, probes), out=apart)
    return apart


def unlikely_shares(feature: Places, apart: Places, weights: Floats, values: Places) -> Shares:
    """`apart` holds the distances in the partners. Its diagonal is overwritten: no row matches itself."""
    probe_weights = weights[: len(apart)]
    np.fill_diagonal(apart, FULL_RANGE)
    nearest = np.maximum(apart, distances(feature, len(apart))).min(axis=1)
    limit = int(weighted.quantiles(nearest, probe_weights, 1 - REAL_ROWS_BEYOND)[0].clip(*_LIMIT_BETWEEN))

    draws, draw_weights = _own_distribution(feature, weights)
    near_value = np.abs(feature[:, None] - np.concatenate([draws, values])) <= limit
    neighbours = (apart <= limit).astype(np.float32) @ near_value.astype(np.float32)
    shares = weighted.mean(neighbours == 0, probe_weights)

    # In sparse data more than 1% of real rows stand alone. That excess is no fault of PD, so it comes off.
    excess = max(float(weighted.mean(nearest > limit, probe_weights)) - REAL_ROWS_BEYOND, 0.0)
    shares = ((shares - excess) / (1 - excess)).clip(0, 1)
    return Shares(float(weighted.mean(shares[: len(draws)], draw_weights)), shares[len(draws) :])


def _own_distribution(feature: Places, weights: Floats) -> tuple[Places, Floats]:
    distinct, codes = np.unique(feature, return_inverse=True)
    totals = np.bincount(codes, weights).astype(float)
    if len(distinct) <= _DRAWS:
        return distinct, totals
    return distinct[weighted.quantile_positions(totals, (np.arange(_DRAWS) + 0.5) / _DRAWS)], np.ones(_DRAWS)

"""Association between features of any two kinds, and clusters of dependent ones.

The measure is Cramér's V with Bergsma's bias correction, on quantile bins. It sees curves and categories,
which correlation does not, but not what shows only in three features at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.special import chdtrc

from pdpreport.base.arrays import Floats
from pdpreport.compute.independence.ranks import Ranked
from pdpreport.compute.weighted import effective_count
from pdpreport.results.definitions import CLUSTER_FROM

_FALSE_ALARMS = 0.001  # chance that an independent feature gets any partner
_BLOCK = 50


@dataclass(frozen=True)
class Matrix:
    strength: Floats  # (features, features), zero on the diagonal
    beyond_chance: NDArray[np.bool_]


def associate(features: Sequence[Ranked], weights: Floats) -> Matrix:
    sizes = np.array([feature.cells.max() + 1 for feature in features])
    rows = effective_count(weights)
    phi2, g = _departures(features, sizes, weights)
    freedom = np.outer(sizes - 1, sizes - 1)
    spare = max(rows - 1, 1)
    corrected_sizes = sizes - 1 - (sizes - 1) ** 2 / spare
    ceiling = np.minimum.outer(corrected_sizes, corrected_sizes)
    strength = np.sqrt((phi2 - freedom / spare).clip(0) / np.where(ceiling > 0, ceiling, np.inf)).clip(max=1)
    np.fill_diagonal(strength, 0)
    # One shared row between two rare levels is enough to alarm chi-squared, so G has to agree.
    chance = chdtrc(freedom.clip(1), rows * np.minimum(phi2, g))
    return Matrix(strength.round(3), (chance < _FALSE_ALARMS / len(features)) & (strength > 0))


def cluster(strength: Floats) -> tuple[list[int], list[list[int]]]:
    """An order that puts dependent features side by side, and the clusters within it."""
    if len(strength) < 2:
        return list(range(len(strength))), []
    tree = hierarchy.linkage(squareform(1 - strength, checks=False), method="average")
    labels = hierarchy.fcluster(tree, 1 - CLUSTER_FROM, criterion="distance")
    order: list[int] = hierarchy.leaves_list(tree).tolist()
    members: dict[int, list[int]] = {}
    for feature in order:
        members.setdefault(labels[feature], []).append(feature)
    return order, [group for group in members.values() if len(group) > 1]


def _departures(
    features: Sequence[Ranked], sizes: NDArray[np.intp], weights: Floats
) -> tuple[Floats, Floats]:
    """Pearson's chi-squared and the likelihood-ratio G, both over n, for every pair.

    One matrix product gives all of the two-way tables.
    """
    starts = np.concatenate([[0], np.cumsum(sizes)])
    # Counts of equal rows are exact in single precision, which is twice as fast.
    is_even = weights.min() == weights.max()
    member = np.zeros((len(weights), starts[-1]), np.float32 if is_even else float)
    for feature, start in zip(features, starts, strict=False):
        member[np.arange(len(weights)), start + feature.cells] = 1
    weighed, total = (member, len(weights)) if is_even else (member * weights[:, None], weights.sum())
    margins, both = weighed.sum(axis=0, dtype=float) / total, np.zeros((2, len(features), len(features)))

    for first in range(0, len(features), _BLOCK):  # each block against itself and the later features
        own, later = starts[first : first + _BLOCK + 1] - starts[first], slice(starts[first], None)
        observed = np.multiply(weighed[:, later][:, : own[-1]].T @ member[:, later], 1 / total, dtype=float)
        squares = observed * observed * (1 / margins[later]) / margins[later][: own[-1], None]
        observed *= np.log(np.maximum(observed, 1e-300))
        for at, terms in enumerate((squares, observed)):
            by_feature = np.array([terms[start:end].sum(axis=0) for start, end in pairwise(own)])
            both[at, first : first + _BLOCK, first:] = np.add.reduceat(
                by_feature, starts[first:-1] - starts[first], axis=1
            )
    alone = np.add.reduceat(margins * np.log(margins), starts[:-1])
    both = np.stack([both[0] - 1, 2 * (both[1] - np.add.outer(alone, alone))])
    phi2, g = (np.triu(both) + np.triu(both, 1).transpose(0, 2, 1)).clip(0)
    return phi2, g

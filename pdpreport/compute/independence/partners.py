"""Choose the features against which a feature's invented rows are judged.

Partners are chosen jointly, for what each adds to the unlikely share. Pairs alone would miss that q
pins p down once p + q is known, so a partner's own partners are candidates too.
"""

from collections.abc import Sequence

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute.independence.association import Matrix
from pdpreport.compute.independence.ranks import Places
from pdpreport.compute.independence.unlikely import make_probes, unlikely_shares
from pdpreport.results.definitions import MOST_PARTNERS

_DIRECT, _INDIRECT = 4, 2
_WORTHWHILE_GAIN = 0.03
# The search only has to rank a few candidates, which a part of the rows does as well as all.
_ROWS, _PROBES = 1_000, 500


def closest(feature: int, matrix: Matrix) -> list[int]:
    """The features whose association with this one is beyond chance, strongest first."""
    found = np.flatnonzero(matrix.beyond_chance[feature])
    return [int(other) for other in found[np.argsort(-matrix.strength[feature, found], kind="stable")]]


def choose_partners(feature: int, matrix: Matrix, places: Sequence[Places], weights: Floats) -> list[int]:
    candidates = closest(feature, matrix)[:_DIRECT]
    if not candidates:
        return []
    probes, chosen, share = make_probes(places[feature][:_ROWS], weights[:_ROWS], _PROBES), list[int](), -1.0

    while candidates and len(chosen) < MOST_PARTNERS and share < 1 - _WORTHWHILE_GAIN:
        partner = None
        for candidate in candidates:
            if share + _WORTHWHILE_GAIN >= 1:
                break
            against = [places[other][:_ROWS] for other in (*chosen, candidate)]
            gained = unlikely_shares(probes, against, probes.draws[:0]).overall
            # A less associated candidate has to do clearly better to take the place.
            if gained > share + _WORTHWHILE_GAIN:
                partner, share = candidate, gained
        if partner is None:
            break
        chosen.append(partner)
        candidates.remove(partner)
        if len(chosen) == 1:
            known = {feature, partner, *candidates}
            candidates += [other for other in closest(partner, matrix) if other not in known][:_INDIRECT]
    return chosen

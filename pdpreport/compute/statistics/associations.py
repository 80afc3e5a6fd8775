"""The map of associations between features, and the clusters in it."""

import numpy as np

from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.independence.association import cluster
from pdpreport.compute.independence.dependence import FEWEST_ROWS, measure_dependence, survey
from pdpreport.compute.weighted import numbers
from pdpreport.results.definitions import HIGH_FROM
from pdpreport.results.explanation import Associations


def compute(run: Evaluation) -> Associations:
    """The map covers the explained features and their partners."""
    sample, measured = run.once(survey), run.once(measure_dependence)
    wanted = set(measured) | {partner.name for found in measured.values() for partner in found.partners}
    kept = [position for position, name in enumerate(sample.names) if name in wanted]
    if len(sample.rows) < FEWEST_ROWS:
        return Associations((), (), ())
    names = [sample.names[position] for position in kept]
    strength = sample.matrix.strength[np.ix_(kept, kept)]
    # A derived column moves with its sources anyway, and so needs no cluster.
    derived = run.plan.ties.names
    is_free = np.array([name not in derived for name in names])
    order, groups = cluster(
        strength * sample.matrix.beyond_chance[np.ix_(kept, kept)] * np.outer(is_free, is_free)
    )
    clusters = [tuple(names[member] for member in sorted(group)) for group in groups]

    # Features can fix each other jointly, as p, q and p + q do, with no pair strong enough to cluster.
    taken = {name for members in clusters for name in members}
    for name, found in measured.items():
        members = {name, *(partner.name for partner in found.partners)} - derived
        is_high = name not in derived and (found.unlikely_share or 0) >= HIGH_FROM
        if is_high and len(members) > 1 and not members & taken:
            clusters.append(tuple(other for other in names if other in members))
            taken |= members

    home = {
        name: min(order.index(names.index(m)) for m in members) for members in clusters for name in members
    }
    order = [
        feature for _, _, feature in sorted((home.get(names[f], at), at, f) for at, f in enumerate(order))
    ]
    ordered = strength[np.ix_(order, order)]
    return Associations(
        names=tuple(names[feature] for feature in order),
        strength=tuple(numbers(row[:position]) for position, row in enumerate(ordered)),
        clusters=tuple(sorted(clusters, key=len, reverse=True)),
    )

"""How far each feature depends on the others, and what that costs its curve."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.progress import Progress
from pdpreport.compute.distributions import Column
from pdpreport.compute.independence.association import Matrix, associate, cluster
from pdpreport.compute.independence.illustration import find_example, joint_counts
from pdpreport.compute.independence.partners import choose_partners
from pdpreport.compute.independence.ranks import Ranked, places, rank_features, spearman, without_copies
from pdpreport.compute.independence.unlikely import partner_distances, unlikely_shares
from pdpreport.compute.sampling import SAMPLE_ROWS, Rows, shuffled
from pdpreport.compute.weighted import numbers
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import HIGH_FROM, Associations, Dependence, Partner

FEWEST_ROWS = 50
_PROBES = 1_000


@dataclass(frozen=True)
class Survey:
    """The sampled rows in shuffled order, ranked, with the association of every two features."""

    rows: Rows
    features: tuple[Ranked, ...]
    matrix: Matrix

    @property
    def names(self) -> list[str]:
        return [feature.column.name for feature in self.features]


def survey(problem: Problem, columns: Mapping[str, Column], seed: int) -> Survey:
    order = shuffled(problem, seed)[:SAMPLE_ROWS]
    rows = without_copies(Rows(problem.frame.take(order)[list(columns)], problem.weights[order]))
    features = tuple(rank_features(columns, rows).values())
    return Survey(rows, features, associate(features, rows.weights))


def unexamined(problem: Problem) -> tuple[str, ...]:
    """Columns that the model reads and that vary, but that are outside the survey since none is swept."""
    unswept = (each.column for each in problem.left_out if each.read and each.column not in problem.kinds)
    rows = problem.frame.iloc[:: max(1, len(problem.frame) // SAMPLE_ROWS)]
    return tuple(name for name in unswept if name in rows and rows[name].map(str).nunique() > 1)


def measure_dependence(
    sample: Survey, grids: Mapping[str, pd.Series], settings: Settings, progress: Progress
) -> dict[str, Dependence]:
    index = {name: position for position, name in enumerate(sample.names)}
    measured = {}
    for done, (name, grid) in enumerate(grids.items(), start=1):
        measured[name] = _measure(sample, index[name], grid, settings.min_rows)
        progress("Independence", done, len(grids))
    return measured


def find_clusters(sample: Survey, measured: Mapping[str, Dependence]) -> Associations:
    """The map covers the explained features and their partners."""
    wanted = set(measured) | {partner.name for found in measured.values() for partner in found.partners}
    kept = [position for position, name in enumerate(sample.names) if name in wanted]
    if len(sample.rows) < FEWEST_ROWS:
        return Associations((), (), ())
    names = [sample.names[position] for position in kept]
    strength = sample.matrix.strength[np.ix_(kept, kept)]
    order, groups = cluster(strength * sample.matrix.beyond_chance[np.ix_(kept, kept)])
    clusters = [tuple(names[member] for member in sorted(group)) for group in groups]

    # Features can fix each other jointly, as p, q and p + q do, with no pair strong enough to cluster.
    taken = {name for members in clusters for name in members}
    for name, found in measured.items():
        members = {name, *(partner.name for partner in found.partners)}
        if (found.unlikely_share or 0) >= HIGH_FROM and len(members) > 1 and not members & taken:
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


def _measure(sample: Survey, index: int, grid: pd.Series, min_rows: int) -> Dependence:
    if len(sample.features) == 1:
        return Dependence(0.0, None, (), (0.0,) * len(grid), None, None)
    if len(sample.rows) < FEWEST_ROWS:
        reason = f"{len(sample.rows)} distinct rows are too few to tell; it takes {FEWEST_ROWS}"
        return Dependence(None, reason, (), (), None, None)
    feature, weights, strength = sample.features[index], sample.rows.weights, sample.matrix.strength[index]
    all_places = [other.places for other in sample.features]
    partners = choose_partners(index, sample.matrix, all_places, weights)
    against = partners or [_stand_in(sample, index)]
    positions = feature.column.positions(grid)
    apart = partner_distances([all_places[other] for other in against], _PROBES)
    shares = unlikely_shares(feature.places, apart, weights, places(feature.column, positions))
    by_value = np.where(_never_seen(feature.column, positions), 1.0, shares.by_value)

    others = [sample.features[other] for other in partners]
    return Dependence(
        unlikely_share=shares.overall,
        unmeasured=None,
        partners=tuple(
            Partner(other.column.name, float(strength[at]), spearman(feature, other, weights))
            for at, other in zip(partners, others, strict=True)
        ),
        by_value=numbers(by_value.round(4)),
        example=find_example(feature, others[0], weights, grid, min_rows) if others else None,
        joint=joint_counts(feature, others[0], weights) if others else None,
    )


def _stand_in(sample: Survey, index: int) -> int:
    """With no partner beyond chance, the share is still measured, against the feature that comes closest.

    A category of many levels comes last: beside it, chance alone leaves many combinations without a row.
    """
    others = [other for other in range(len(sample.features)) if other != index]
    strength = sample.matrix.strength[index]
    return max(others, key=lambda other: (sample.features[other].cells.max() < 10, strength[other]))


def _never_seen(column: Column, positions: Floats) -> np.ndarray:
    """Ranks cannot tell a value beyond the data from the last one within it."""
    return np.asarray((positions < column.marks[0]) | (positions > column.marks[-1]))

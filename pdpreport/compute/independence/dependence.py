"""How far each feature depends on the others, and what that costs its curve."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.distributions import Column
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.independence.association import Matrix, associate
from pdpreport.compute.independence.illustration import find_example, joint_counts
from pdpreport.compute.independence.partners import choose_partners
from pdpreport.compute.independence.ranks import Ranked, exact_places, rank_features, spearman, without_copies
from pdpreport.compute.independence.unlikely import make_probes, unlikely_shares
from pdpreport.compute.plan import SAMPLE_ROWS, Rows
from pdpreport.compute.weighted import numbers
from pdpreport.results.explanation import Dependence, Partner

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

    def without(self, names: Collection[str]) -> "Survey":
        kept = [at for at, name in enumerate(self.names) if name not in names]
        pairs = np.ix_(kept, kept)
        matrix = Matrix(self.matrix.strength[pairs], self.matrix.beyond_chance[pairs])
        return Survey(self.rows, tuple(self.features[at] for at in kept), matrix)


def survey(run: Evaluation) -> Survey:
    problem, columns = run.problem, run.plan.columns
    order = run.plan.order(problem)[:SAMPLE_ROWS]
    rows = without_copies(Rows(problem.frame.take(order)[list(columns)], problem.weights[order]))
    features = tuple(rank_features(columns, rows).values())
    return Survey(rows, features, associate(features, rows.weights))


def measure_dependence(run: Evaluation) -> dict[str, Dependence]:
    sample, grids = run.once(survey), run.plan.grids
    index = {name: position for position, name in enumerate(sample.names)}
    measured = {}
    for done, (name, grid) in enumerate(grids.items(), start=1):
        # What follows the feature keeps in step with it, and so cannot make a row unlikely.
        following = run.plan.ties.followers(name)
        held = sample.without(following) if following else sample
        at = held.names.index(name) if following else index[name]
        measured[name] = _measure(held, at, grid.values, run.settings.min_rows)
        run.progress("Independence", done, len(grids))
    return measured


def _measure(sample: Survey, index: int, grid: pd.Series, min_rows: int) -> Dependence:
    if len(sample.features) == 1:
        return Dependence(0.0, None, (), (0.0,) * len(grid), None, None)
    if len(sample.rows) < FEWEST_ROWS:
        reason = f"{len(sample.rows)} distinct rows are too few to tell; it takes {FEWEST_ROWS}"
        return Dependence(None, reason, (), (), None, None)
    feature, weights, strength = sample.features[index], sample.rows.weights, sample.matrix.strength[index]
    partners = choose_partners(index, sample.matrix, [other.exact for other in sample.features], weights)
    positions = feature.column.positions(grid)
    if partners:
        own, tried = feature.exact, exact_places(feature.column, positions, feature.place(positions))
        against = [sample.features[other].exact for other in partners]
    else:  # beside an independent feature, rare levels would add only noise
        own, tried = feature.places, feature.place(positions)
        against = [sample.features[_stand_in(sample, index)].places]
    probes = make_probes(own, weights, _PROBES)
    shares = unlikely_shares(probes, against, tried)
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
    return np.asarray(
        ((positions < column.marks[0]) | (positions > column.marks[-1])) & ~column.is_aside(positions)
    )

"""Friedman and Popescu's H statistics, from centred PD functions at the sampled rows' own values.

For a pair, H is the root mean square of PD(a, b) - PD(a) - PD(b), and H² is its square over the variance of
PD(a, b). H² is large for two features that barely matter, so pairs are ranked by H. Total H² is the share of
the predictions' variance that the sum of the one-way functions misses; with dependent features it can pass 1.
An offset or exposure has no curve, so for that share it is held at one value.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.grids import distinct_rows
from pdpreport.compute.plan import Rows
from pdpreport.results.explanation import Interaction

INTERACTION_ROWS = 200
_ROUNDING = 1e-5  # of the predictions' spread: what float32 libraries leave of an additive model


def h_statistics(
    run: Evaluation, pairs: Sequence[tuple[str, str]], yardstick: Floats
) -> tuple[tuple[float | None, ...], tuple[Interaction, ...]]:
    """Total H² of each output, and the pairs from the strongest down."""
    engine, rows = run.plain_engine.working_on("H statistics"), run.rows(INTERACTION_ROWS)
    features, held = list(run.plan.grids), run.held_rows(INTERACTION_ROWS)
    predicted = run.predict(held.frame)

    def size(function: Floats) -> Floats:
        root_mean_square = np.sqrt(weighted.mean(function**2, rows.weights)) / run.unit
        return np.where(root_mean_square > _ROUNDING * yardstick, root_mean_square, 0.0)

    alone = [(name,) for name in features]
    one_way = dict(zip(features, _at_own_values(engine, rows, alone), strict=True))
    whole = weighted.centred(predicted, rows.weights)
    parts = dict(zip(features, _at_own_values(engine, held, alone), strict=True)) if run.held else one_way
    missed = size(whole - sum(parts[name] for name in run.plan.leading))
    total = tuple(
        float((miss / full) ** 2) if full else None for miss, full in zip(missed, size(whole), strict=True)
    )

    strengths, in_rounds = [], _in_rounds(pairs)
    joints = dict(zip(in_rounds, _at_own_values(engine, rows, in_rounds), strict=True))
    for first, second in pairs:
        joint = joints[first, second]
        h, full = size(joint - one_way[first] - one_way[second]), size(joint)
        h2 = (h / np.where(full > 0, full, np.inf)) ** 2
        strengths.append(Interaction((first, second), weighted.numbers(h2), weighted.numbers(h)))
    return total, tuple(sorted(strengths, key=lambda pair: -round(float((pair.h / yardstick).max()), 9)))


def _at_own_values(engine: Engine, rows: Rows, subsets: Sequence[tuple[str, ...]]) -> Iterator[Floats]:
    own = [rows.frame[list(names)] for names in subsets]
    distinct = [distinct_rows(values) for values in own]
    grids = [
        values.take(first).reset_index(drop=True) for values, (_, first) in zip(own, distinct, strict=True)
    ]
    for (codes, _), means in zip(distinct, engine.means(rows.frame, rows.weights, grids), strict=True):
        yield weighted.centred(means[codes], rows.weights)


def _in_rounds(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """With pairs that have no feature in common side by side, since those can share a pass."""
    rounds: list[list[tuple[str, str]]] = []
    for pair in pairs:
        free = next((others for others in rounds if set(pair).isdisjoint(chain(*others))), None)
        if free is None:
            rounds.append(free := [])
        free.append(pair)
    return list(chain(*rounds))

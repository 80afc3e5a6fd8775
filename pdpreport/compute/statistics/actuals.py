"""Actual against predicted in each bin, with an interval and the chance of so large a miss."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betainc, gammainc, gammaincinv, ndtri, stdtr, stdtrit

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.evaluation import Evaluation, with_actual
from pdpreport.compute.statistics.fits import are_amounts, scored_tables
from pdpreport.compute.statistics.measures import Scored
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import MAIN, Actuals, BinFit

_TAIL = (1 - CONFIDENCE) / 2
_MOST_DISPERSION = 2  # beyond this, counts are too unlike Poisson's for its interval
_FEWEST_TESTED = 20  # rows, under which a mean of amounts may be far from normal


@dataclass(frozen=True)
class _Outcome:
    """One output on one table, with how its actuals scatter."""

    actual: Floats
    predicted: Floats
    weights: Floats
    interval: Literal["Wilson", "Poisson", "normal"]
    variance: Floats  # of each row's actual, as the whole table suggests
    dispersion: float = 1.0


def compute(run: Evaluation) -> tuple[Actuals, ...]:
    predictor, found = run.problem.predictor, []
    if predictor.quantity not in ("value", "probability"):
        return ()
    for table, scored in run.once(scored_tables).items():
        problem = run.problem if table == MAIN else run.plan.others.samples[table].problem
        known, outcomes = with_actual(problem), [_outcome(run, scored, at) for at in predictor.shown]
        for name, cut in run.plan.cuts.items():
            codes, labels = (
                cut.codes(run.plan.columns[name].positions(problem.frame[name]))[known],
                cut.labels,
            )
            rows, weights = (np.bincount(codes, each, len(labels)) for each in (None, scored.weights))
            numbers = np.stack([_by_bin(each, codes, len(labels)) for each in outcomes], axis=-1)
            bins = tuple(
                BinFit(*labels[at], int(rows[at]), float(weights[at]), *map(weighted.numbers, numbers[:, at]))
                for at in np.flatnonzero(rows >= run.settings.min_rows)
            )
            found.append(Actuals(table, name, outcomes[0].interval, bins))
    return tuple(found)


def _outcome(run: Evaluation, scored: Scored, output: int) -> _Outcome:
    y, p, weights = scored.actual[:, output], scored.predicted[:, output], scored.weights
    are_flags = bool(np.isin(y, (0, 1)).all()) and p.min() >= 0 and p.max() <= 1 and not are_amounts(run)
    if run.problem.predictor.quantity == "probability" or are_flags:
        return _Outcome(y, p, weights, "Wilson", p * (1 - p))
    is_scaled = are_amounts(run) and p.min() > 0
    if is_scaled and y.min() >= 0 and np.allclose(y * weights, np.round(y * weights), rtol=0, atol=1e-6):
        pearson = weights * (y - p) ** 2 / p
        is_wider = pearson.mean() > 1 + 2 * pearson.std() / np.sqrt(len(y))
        if not is_wider or pearson.mean() <= _MOST_DISPERSION:
            return _Outcome(y, p, weights, "Poisson", p, float(pearson.mean()) if is_wider else 1.0)
    scale = p**2 if is_scaled else np.ones(len(y))  # amounts scatter in proportion to their size
    return _Outcome(
        y, p, weights, "normal", scale * weighted.mean((y - p) ** 2, weights) / weighted.mean(scale, weights)
    )


def _by_bin(outcome: _Outcome, codes: Indices, count: int) -> Floats:
    """Actual, predicted, low, high and chance: (5, bins)."""
    weights = outcome.weights
    total = np.bincount(codes, weights, count).clip(1e-300)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(codes, weights * values, count) / total)

    actual, predicted = mean(outcome.actual), mean(outcome.predicted)
    size = (1 / np.bincount(codes, (weights / total[codes]) ** 2, count).clip(1e-300)).clip(
        1, len(codes)
    )  # Kish's
    if outcome.interval == "Wilson":
        z, hits, actual = -ndtri(_TAIL), actual.clip(0, 1) * size, actual.clip(0, 1)
        middle = (hits + z**2 / 2) / (size + z**2)
        reach = z * np.sqrt(hits * (1 - actual) + z**2 / 4) / (size + z**2)
        low, high, share = (
            (middle - reach).clip(0, actual),
            (middle + reach).clip(actual, 1),
            predicted.clip(1e-12, 1 - 1e-12),
        )
        more, fewer = (
            betainc(hits + 1e-300, size - hits + 1, share),
            betainc((size - hits).clip(1e-300), hits + 1, 1 - share),
        )
    elif outcome.interval == "Poisson":
        events, expected = actual * total, predicted * total / outcome.dispersion
        low = np.where(events > 0.5, gammaincinv(events.clip(0.5), _TAIL), 0) / total
        high, events = gammaincinv(events + 1, 1 - _TAIL) / total, events / outcome.dispersion
        more, fewer = (
            np.where(events > 0, gammainc(events.clip(1e-9), expected), 1),
            1 - gammainc(events + 1, expected),
        )
    else:
        residuals, freedom = outcome.actual - outcome.predicted, (size - 1).clip(1)
        own = mean((residuals - (actual - predicted)[codes]) ** 2) * size / freedom
        reach = stdtrit(freedom, 1 - _TAIL) * np.sqrt(own / size)
        low, high = actual - reach, actual + reach
        # A bin of skewed amounts that has missed its large ones would seem both low and certain.
        error = np.sqrt(np.maximum(own, mean(outcome.variance)) / size) + 1e-7 * np.abs(predicted) + 1e-300
        more = fewer = np.where(
            size >= _FEWEST_TESTED, stdtr(freedom, -np.abs(actual - predicted) / error), 1
        )
    return np.stack([actual, predicted, low, high, (2 * np.minimum(more, fewer)).clip(max=1)])

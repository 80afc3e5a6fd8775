"""The binned view: predictions and actuals of the rows as they are, by bin of one feature.

This is not partial dependence. It includes the effect of everything that varies with the feature.
No mean here is of fewer than `min_rows` rows, and nor is the difference of two.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.bins import fill
from pdpreport.compute.distributions import Column
from pdpreport.compute.evaluation import Evaluation, with_actual
from pdpreport.compute.statistics.bin_intervals import Outcome, by_bin, outcome_of
from pdpreport.compute.statistics.fits import are_amounts, scored_tables
from pdpreport.results.evidence_types import MAIN, Actuals, Bin, BinFit, Span


@dataclass(frozen=True)
class Binned:
    """One feature on one table, in both stored forms."""

    bins: tuple[Bin, ...]  # of the main table only
    actuals: Actuals | None


def binned_view(run: Evaluation, column: Column) -> tuple[Bin, ...]:
    return run.once(binned_tables)[MAIN, column.name].bins


def binned_tables(run: Evaluation) -> dict[tuple[str, str], Binned]:
    """By table and feature."""
    predictor = run.problem.predictor
    # A quantile, a rank or a hazard is not meant to equal the mean actual.
    is_mean = predictor.task in ("probability", "mean") and predictor.quantity in ("value", "probability")
    outcomes = {
        table: [outcome_of(scored, output, predictor, are_amounts(run)) for output in predictor.shown]
        for table, scored in (run.once(scored_tables) if is_mean else {}).items()
    }
    return {
        (table, name): _binned(run, table, run.plan.columns[name], outcomes.get(table, ()))
        for table in dict.fromkeys([MAIN, *outcomes])
        for name in run.plan.cuts
    }


def _binned(run: Evaluation, table: str, column: Column, outcomes: Sequence[Outcome]) -> Binned:
    problem = run.problem if table == MAIN else run.plan.others.samples[table].problem
    min_rows, weights = run.settings.min_rows, problem.weights
    if len(weights) < min_rows:
        return Binned((), None)
    known = with_actual(problem) & bool(outcomes)
    # Each segment has means too, which could be taken from those of the bins of its own column.
    is_segmented = table == MAIN and column.name == run.settings.by and run.plan.segments
    parts = list(run.plan.segments.values()) if is_segmented else [np.ones_like(known)]
    kinds = [*parts, *(part & known for part in parts)]
    spans, codes = fill(run.plan.cuts[column.name], column, problem.frame[column.name], kinds, min_rows)
    if table == MAIN and outcomes:
        spans, codes = [*spans, Span("no actual", None, None, None)], _pooled(codes, known, min_rows)

    fits = _fits(spans, codes[known], outcomes) if outcomes else {}
    bins = _bins(spans, codes, run.shown_response, weights, fits) if table == MAIN else {}
    for code in bins.keys() & fits.keys():
        if 0 < bins[code].rows - fits[code].rows < min_rows:
            # The whole table lacks too few actuals to pool. The exact chance would give their predictions.
            chance = tuple(float(f"{exact:.1g}") for exact in fits[code].chance)
            fits[code] = replace(fits[code], predicted=bins[code].predicted, chance=chance)
    actuals = Actuals(table, column.name, outcomes[0].interval, tuple(fits.values())) if fits else None
    return Binned(tuple(bins.values()), actuals)


def _pooled(codes: Indices, known: NDArray[np.bool_], min_rows: int) -> Indices:
    """With a further bin for the rows without an actual, from the bins that have only a few of them."""
    lacking = np.bincount(codes[~known], minlength=codes.max() + 1)
    is_pooled = lacking < min_rows
    if lacking.sum() < min_rows:
        return codes
    if 0 < lacking[is_pooled].sum() < min_rows:
        is_whole = lacking == np.bincount(codes)
        is_pooled[min(np.flatnonzero(~is_pooled), key=lambda code: (is_whole[code], lacking[code]))] = True
    return np.where(~known & is_pooled[codes], len(lacking), codes)


def _fits(spans: Sequence[Span], codes: Indices, outcomes: Sequence[Outcome]) -> dict[int, BinFit]:
    rows, weight = np.bincount(codes), np.bincount(codes, outcomes[0].weights)
    numbers = np.stack([by_bin(outcome, codes, len(rows)) for outcome in outcomes], axis=-1)
    fits = {}
    for code in np.flatnonzero(rows).tolist():
        actual, predicted, low, high, chance = map(weighted.numbers, numbers[:, code])
        fits[code] = BinFit(
            **vars(spans[code]),
            rows=int(rows[code]),
            weight=float(weight[code]),
            actual=actual,
            predicted=predicted,
            low=low,
            high=high,
            chance=chance,
        )
    return fits


def _bins(
    spans: Sequence[Span], codes: Indices, response: Floats, weights: Floats, fits: dict[int, BinFit]
) -> dict[int, Bin]:
    rows, weight = np.bincount(codes), np.bincount(codes, weights)

    def means(values: Floats) -> Floats:
        totals = weighted.totals(codes, values * weights[:, None], len(rows))
        return totals / np.where(weight > 0, weight, 1)[:, None]

    predicted = means(response)
    sd = np.sqrt(means((response - predicted[codes]) ** 2))
    return {
        code: Bin(
            **vars(spans[code]),
            rows=int(rows[code]),
            weight=float(weight[code]),
            predicted=weighted.numbers(predicted[code]),
            predicted_sd=weighted.numbers(sd[code]),
            actual=fits[code].actual if code in fits else None,
        )
        for code in np.flatnonzero(rows).tolist()
    }

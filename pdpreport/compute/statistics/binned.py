"""The binned view: predictions and actuals of the rows as they are, by bin of one feature.

This is not partial dependence. It includes the effect of everything that varies with the feature.
No mean here is of fewer than `min_rows` rows, and nor is the difference of two.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.bins import fill
from pdpreport.compute.distributions import Column
from pdpreport.compute.evaluation import Evaluation, with_actual
from pdpreport.compute.statistics.bin_intervals import Outcome, by_bin, outcome_of
from pdpreport.compute.statistics.fits import are_amounts, scored_tables
from pdpreport.results.evidence_types import MAIN, Actuals, Bin, BinFit, Interval, Span

Columns = dict[str, NDArray[Any]]  # by the stored field's name, each (bins,) or (bins, outputs)


@dataclass(frozen=True)
class BinFrame:
    """One feature on one table. Both stored forms, `Bin` and `BinFit`, are rows of it."""

    spans: Sequence[Span]
    of_all: Columns  # over all of a bin's rows, of the main table only
    of_known: Columns  # over those that have an actual
    interval: Interval | None

    def rows(self, columns: Columns) -> dict[int, dict[str, Any]]:
        """The stored fields of each bin that has rows."""
        return {
            at: vars(self.spans[at])
            | {
                name: weighted.numbers(cells[at]) if cells.ndim > 1 else cells[at].item()
                for name, cells in columns.items()
            }
            for at in np.flatnonzero(columns.get("rows", ())).tolist()
        }


def binned_view(run: Evaluation, name: str) -> tuple[Bin, ...]:
    frame = run.once(_frames)[MAIN, name]
    actual = {at: row["actual"] for at, row in frame.rows(frame.of_known).items()}
    return tuple(Bin(**row, actual=actual.get(at)) for at, row in frame.rows(frame.of_all).items())


def actuals(run: Evaluation) -> tuple[Actuals, ...]:
    """Actual against predicted in each bin of the main table and of each sample."""
    return tuple(
        Actuals(
            table, name, frame.interval, tuple(BinFit(**row) for row in frame.rows(frame.of_known).values())
        )
        for (table, name), frame in run.once(_frames).items()
        if frame.interval
    )


def _frames(run: Evaluation) -> dict[tuple[str, str], BinFrame]:
    """By table and feature."""
    predictor = run.problem.predictor
    # A quantile, a rank or a hazard is not meant to equal the mean actual.
    is_mean = predictor.task in ("probability", "mean") and predictor.quantity in ("value", "probability")
    outcomes = {
        table: [outcome_of(scored, output, predictor, are_amounts(run)) for output in predictor.shown]
        for table, scored in (run.once(scored_tables) if is_mean else {}).items()
    }
    return {
        (table, name): _frame(run, table, run.plan.columns[name], outcomes.get(table, ()))
        for table in dict.fromkeys([MAIN, *outcomes])
        for name in run.plan.cuts
    }


def _frame(run: Evaluation, table: str, column: Column, outcomes: Sequence[Outcome]) -> BinFrame:
    problem = run.problem if table == MAIN else run.plan.others.samples[table].problem
    min_rows, weights = run.settings.min_rows, problem.weights
    if len(weights) < min_rows:
        return BinFrame((), {}, {}, None)
    known = with_actual(problem) & bool(outcomes)
    # Each segment has means too, which could be taken from those of the bins of its own column.
    is_segmented = table == MAIN and column.name == run.settings.by and run.plan.segments
    parts = list(run.plan.segments.values()) if is_segmented else [np.ones_like(known)]
    kinds = [*parts, *(part & known for part in parts)]
    spans, codes = fill(run.plan.cuts[column.name], column, problem.frame[column.name], kinds, min_rows)
    if table == MAIN and outcomes:
        spans, codes = [*spans, Span("no actual", None, None, None)], _pooled(codes, known, min_rows)

    of_all = _predictions(codes, run.shown_response, weights, len(spans)) if table == MAIN else {}
    if not outcomes:
        return BinFrame(spans, of_all, {}, None)
    of_known = _totals(codes[known], outcomes[0].weights, len(spans))
    numbers = np.stack([by_bin(outcome, codes[known], len(spans)) for outcome in outcomes], axis=-1)
    of_known |= zip(("actual", "predicted", "low", "high", "chance"), numbers, strict=True)
    for at, lacking in enumerate(of_all["rows"] - of_known["rows"] if of_all else ()):
        if 0 < lacking < min_rows:
            # The whole table lacks too few actuals to pool. The exact chance would give their predictions.
            of_known["predicted"][at] = of_all["predicted"][at]
            of_known["chance"][at] = [float(f"{exact:.1g}") for exact in of_known["chance"][at]]
    return BinFrame(spans, of_all, of_known, outcomes[0].interval)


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


def _totals(codes: Indices, weights: Floats, count: int) -> Columns:
    return {"rows": np.bincount(codes, minlength=count), "weight": np.bincount(codes, weights, count)}


def _predictions(codes: Indices, response: Floats, weights: Floats, count: int) -> Columns:
    totals = _totals(codes, weights, count)
    divisors = np.where(totals["rows"], totals["weight"], 1)[:, None]
    predicted = weighted.totals(codes, response * weights[:, None], count) / divisors
    variance = weighted.totals(codes, (response - predicted[codes]) ** 2 * weights[:, None], count) / divisors
    return totals | {"predicted": predicted, "predicted_sd": np.sqrt(variance)}

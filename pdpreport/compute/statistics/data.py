"""The rows behind a report: how well the model fits them, and whether they are like its training rows."""

from collections.abc import Iterator

import numpy as np

from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics import fits
from pdpreport.compute.statistics.skill import against_constant
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common.specs import ColumnSpec, FittedRange
from pdpreport.results.explanation import Data
from pdpreport.results.pieces import Notice

# `Data.fit` keeps to the measures that findings rest on. `Explanation.fits` has them all.
_FIRST_MEASURES = (
    *("accuracy", "auc", "brier", "rmse", "r2", "mean_predicted", "mean_actual"),
    *("pinball_loss", "pinball_explained", "coverage"),
)
_OUTSIDE = 1 / 3  # of the rows
# Training rows lie beyond a tree's outermost splits too, so those must be many and most rows past one end.
_FEWEST_SPLITS, _PAST_ONE_END = 8, 0.75
_MANY_SPLITS, _HARDLY_ANY = 30, 0.02
_SHOWN_BY = {
    "training rows": "the range of the rows that the model was fitted on",
    "scaler": "the range in which the model's scaler shows nearly all its training rows to have been",
    "splits": "the range in which the model's trees split it",
}


def compute(run: Evaluation) -> Data:
    problem, known = run.problem, int(run.has_actual.sum())
    has_fit = known >= run.settings.min_rows  # withheld as a bin's actuals are
    return Data(
        rows=len(problem.weights),
        weight=problem.weight_name,
        total_weight=float(problem.weights.sum()),
        rows_with_actual=known,
        effective_rows=weighted.effective_count(problem.weights[run.has_actual]) if known else 0.0,
        fit=tuple(metric for metric in run.once(fits.compute)[0].metrics if metric.name in _FIRST_MEASURES)
        if has_fit
        else (),
        left_out=problem.left_out,
        unexamined=_unexamined(problem),
        notices=(*problem.notices, *_outside_notices(run)),
        skill=tuple(against_constant(run)) if has_fit else (),
        unconfirmed=problem.unconfirmed,
    )


def _unexamined(problem: Problem) -> tuple[str, ...]:
    """Columns that the model reads and that vary, but that are outside the survey since none is swept."""
    unswept = (left.column for left in problem.left_out if left.read and left.column not in problem.kinds)
    rows = problem.frame.iloc[:: max(1, len(problem.frame) // SAMPLE_ROWS)]
    return tuple(name for name in unswept if name in rows and rows[name].map(str).nunique() > 1)


def _outside_notices(run: Evaluation) -> Iterator[Notice]:
    for name, column in run.plan.columns.items():
        find = run.problem.specs.get(name, ColumnSpec()).fitted_range
        fitted = find() if find and column.kind == "numeric" else None
        if fitted and (share := _share_outside(column, fitted)):
            is_constant = fitted.source == "splits" and not np.ptp(column.marks.clip(fitted.low, fitted.high))
            yield Notice(
                "outside-training",
                f"In {min(share, 0.99) if share < 1 - 1e-9 else 1:.0%} of the rows, {name!r} lies outside "
                f"{_SHOWN_BY[fitted.source]} ({fitted.low:.4g} to {fitted.high:.4g}). "
                f"Here it runs from {column.marks[0]:.4g} to {column.marks[-1]:.4g}. "
                "Check its unit and its scaling.",
                name,
                doubt="all of its values lie beyond the model's splits" if is_constant else "",
            )


def _share_outside(column: Column, fitted: FittedRange) -> float:
    """Zero unless it is too large for a table like the training rows."""
    shares, slack = column.weights / column.weights.sum(), 1e-6 * max(abs(fitted.low), abs(fitted.high))
    below, above = shares[column.marks < fitted.low - slack][::-1], shares[column.marks > fitted.high + slack]
    share = float(below.sum() + above.sum())
    if fitted.source != "splits":
        return share * float(column.shares.sum()) if share >= _OUTSIDE else 0.0
    # The first value past a split may be the very one that it was made for, such as zero.
    fewer, more = sorted([below[1:].sum(), above[1:].sum()])
    is_shifted = fitted.splits >= _FEWEST_SPLITS and more >= _PAST_ONE_END and fewer < _HARDLY_ANY / 2
    is_stretched = fitted.splits >= _MANY_SPLITS and fewer + more > 1 - _HARDLY_ANY
    return share * float(column.shares.sum()) if is_shifted or is_stretched else 0.0

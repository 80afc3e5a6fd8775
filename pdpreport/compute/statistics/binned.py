"""The binned view: predictions and actuals of the rows as they are, by bin of one feature.

This is not partial dependence. It includes the effect of everything that varies with the feature.
"""

import numpy as np

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column
from pdpreport.compute.evaluation import Evaluation
from pdpreport.results.evidence_types import Bin


def binned_view(run: Evaluation, column: Column) -> tuple[Bin, ...]:
    cut, weights, response = run.plan.cuts[column.name], run.problem.weights, run.shown_response
    codes, labels = cut.codes(column.positions(column.series)), cut.labels
    count = len(labels)
    rows, weight = np.bincount(codes, minlength=count), np.bincount(codes, weights, count)
    predicted = _means(codes, response, weights, count)
    sd = np.sqrt(_means(codes, (response - predicted[codes]) ** 2, weights, count))
    actual, enough = predicted, np.zeros(count, dtype=bool)
    if run.problem.actual is not None:
        known = run.has_actual
        outcomes = run.problem.actual[known][:, run.problem.predictor.shown]
        actual = _means(codes[known], outcomes, weights[known], count)
        enough = np.bincount(codes[known], minlength=count) >= run.settings.min_rows
    return tuple(
        Bin(
            *label,
            rows=int(rows[code]),
            weight=float(weight[code]),
            predicted=weighted.numbers(predicted[code]),
            predicted_sd=weighted.numbers(sd[code]),
            actual=weighted.numbers(actual[code]) if enough[code] else None,
        )
        for code, label in enumerate(labels)
        if rows[code]
    )


def _means(codes: Indices, values: Floats, weights: Floats, count: int) -> Floats:
    weight = np.bincount(codes, weights, count)
    return weighted.totals(codes, values * weights[:, None], count) / np.where(weight > 0, weight, 1)[:, None]

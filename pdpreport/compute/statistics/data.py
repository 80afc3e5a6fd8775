"""The rows behind a report, and how well the model fits them."""

from collections.abc import Iterator

import numpy as np

from pdpreport.compute import weighted
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics.skill import against_constant
from pdpreport.compute.statistics.training_range import outside_notices
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Data, Metric


def compute(run: Evaluation) -> Data:
    problem, known = run.problem, int(run.has_actual.sum())
    has_fit = known >= run.settings.min_rows  # withheld as a bin's actuals are
    return Data(
        rows=len(problem.weights),
        weight=problem.weight_name,
        total_weight=float(problem.weights.sum()),
        rows_with_actual=known,
        effective_rows=weighted.effective_count(problem.weights[run.has_actual]) if known else 0.0,
        fit=tuple(_fit(run)) if has_fit else (),
        left_out=problem.left_out,
        unexamined=_unexamined(problem),
        notices=(*problem.notices, *outside_notices(run)),
        skill=tuple(against_constant(run)) if has_fit else (),
        unconfirmed=problem.unconfirmed,
    )


def _fit(run: Evaluation) -> Iterator[Metric]:
    from sklearn import metrics  # slow to import, and a run without a target does not need it

    problem, predictor, known = run.problem, run.problem.predictor, run.has_actual
    assert problem.actual is not None
    predicted, actual, weights = run.response[known], problem.actual[known], problem.weights[known]
    if predictor.quantity == "probability" and predictor.classes > 1:
        right = metrics.accuracy_score(actual.argmax(axis=1), predicted.argmax(axis=1), sample_weight=weights)
        yield Metric("accuracy", None, float(right))
    for output in predictor.shown:
        y, p, label = actual[:, output], predicted[:, output], predictor.labels[output]
        scorers = {}
        if predictor.quantity != "value" and set(np.unique(y)) == {0, 1}:
            scorers["auc"] = metrics.roc_auc_score
        if predictor.quantity == "probability":
            scorers["brier"] = metrics.mean_squared_error
        if predictor.quantity == "value":
            scorers["rmse"] = metrics.root_mean_squared_error
            scorers |= {"r2": metrics.r2_score} if np.ptp(y) else {}
        for name, scorer in scorers.items():
            yield Metric(name, label, float(scorer(y, p, sample_weight=weights)))
        if predictor.quantity in ("value", "probability"):
            yield Metric("mean_predicted", label, float(weighted.mean(p, weights)))
            yield Metric("mean_actual", label, float(weighted.mean(y, weights)))


def _unexamined(problem: Problem) -> tuple[str, ...]:
    """Columns that the model reads and that vary, but that are outside the survey since none is swept."""
    unswept = (each.column for each in problem.left_out if each.read and each.column not in problem.kinds)
    rows = problem.frame.iloc[:: max(1, len(problem.frame) // SAMPLE_ROWS)]
    return tuple(name for name in unswept if name in rows and rows[name].map(str).nunique() > 1)

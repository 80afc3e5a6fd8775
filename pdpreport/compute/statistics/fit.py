"""How well the model fits the rows at hand."""

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Metric


def rows_with_actual(problem: Problem) -> int:
    return 0 if problem.actual is None else int((~np.isnan(problem.actual).any(axis=1)).sum())


def effective_rows(problem: Problem) -> float:
    """Kish's effective number of the rows that have an actual."""
    if problem.actual is None or not rows_with_actual(problem):
        return 0.0
    weights = problem.weights[~np.isnan(problem.actual).any(axis=1)]
    return weighted.effective_count(weights)


def fit_metrics(problem: Problem, response: Floats, min_rows: int) -> tuple[Metric, ...]:
    """`response` is (rows, every output). Like a bin's actuals, the fit is withheld for too few rows."""
    if problem.actual is None or rows_with_actual(problem) < min_rows:
        return ()
    predictor = problem.predictor
    known = ~np.isnan(problem.actual).any(axis=1)
    predicted, actual, weights = response[known], problem.actual[known], problem.weights[known]
    metrics = []
    if predictor.quantity == "probability" and predictor.classes > 1:
        right = predicted.argmax(axis=1) == actual.argmax(axis=1)
        metrics.append(Metric("accuracy", None, float(weighted.mean(right, weights))))
    for output in predictor.shown:
        scores = _scores(predicted[:, output], actual[:, output], weights, predictor.quantity)
        metrics += [Metric(name, predictor.labels[output], float(score)) for name, score in scores.items()]
    return tuple(metrics)


def _scores(predicted: Floats, actual: Floats, weights: Floats, quantity: str) -> dict[str, Floats | float]:
    scores: dict[str, Floats | float] = {}
    if quantity != "value" and set(np.unique(actual)) == {0, 1}:
        scores["auc"] = _auc(predicted, actual, weights)
    if quantity not in ("value", "probability"):
        return scores
    squared_error = weighted.mean((predicted - actual) ** 2, weights)
    if quantity == "probability":
        scores["brier"] = squared_error
    else:
        scores["rmse"] = np.sqrt(squared_error)
        if variance := weighted.sd(actual, weights) ** 2:
            scores["r2"] = 1 - squared_error / variance
    means = {
        "mean_predicted": weighted.mean(predicted, weights),
        "mean_actual": weighted.mean(actual, weights),
    }
    return scores | means


def _auc(score: Floats, positive: Floats, weights: Floats) -> float:
    """The mean rank of the positives among the negatives."""
    _, codes = np.unique(score, return_inverse=True)
    ranks = weighted.midranks(np.bincount(codes, weights * (1 - positive)).astype(float))
    return float(weighted.mean(ranks[codes], weights * positive))

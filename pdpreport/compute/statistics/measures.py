"""Measures of fit, and the paired difference of two models in them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.inputs.problem import Predictor
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.pieces import Metric

_RESAMPLES, _RESAMPLED_ROWS = 1_000, 10_000_000  # fewer of a large table, but never under a fifth
_NEVER_CERTAIN = 1e-15


@dataclass(frozen=True)
class Scored:
    """The rows that have an actual. Predictions and actuals are (rows, every output)."""

    predicted: Floats
    actual: Floats
    weights: Floats

    def part(self, chosen: NDArray[np.bool_]) -> "Scored":
        return Scored(self.predicted[chosen], self.actual[chosen], self.weights[chosen])


def scored_as(predictor: Predictor) -> Literal["probability", "class score", "mean", "quantile"] | None:
    """None where no measure applies, as a ranker's needs its groups and a hazard's the censoring."""
    if predictor.task in ("hazard", "unknown"):
        return None
    if predictor.task == "ranking":
        return "class score" if predictor.quantity != "value" and len(predictor.labels) > 1 else None
    if predictor.quantity == "value":
        return "quantile" if predictor.task == "quantile" else "mean"
    return "probability" if predictor.quantity == "probability" else "class score"


def measures(scored: Scored, predictor: Predictor, are_amounts: bool) -> Iterator[Metric]:
    """`are_amounts` asks for deviances: the model has a log link, or an exposure."""
    kind = scored_as(predictor)
    if kind == "quantile":
        yield from _of_quantile(scored, predictor)
    elif kind:
        yield from _of_classes_or_mean(scored, predictor, are_amounts)


def _of_quantile(scored: Scored, predictor: Predictor) -> Iterator[Metric]:
    from sklearn import metrics

    weights = scored.weights
    for output in predictor.shown:
        y, p, level = scored.actual[:, output], scored.predicted[:, output], predictor.quantiles[output]
        found = {"pinball_loss": metrics.mean_pinball_loss(y, p, sample_weight=weights, alpha=level)}
        if np.ptp(y):
            found["pinball_explained"] = metrics.d2_pinball_score(y, p, sample_weight=weights, alpha=level)
        found["coverage"] = weighted.mean((y <= p).astype(float), weights)
        label = predictor.labels[output]
        yield from (Metric(name, label, float(value), level) for name, value in found.items())


def _of_classes_or_mean(scored: Scored, predictor: Predictor, are_amounts: bool) -> Iterator[Metric]:
    from sklearn import metrics  # slow to import, and a run without a target does not need it

    predicted, actual, weights = scored.predicted, scored.actual, scored.weights
    is_probability, is_value = scored_as(predictor) == "probability", predictor.quantity == "value"
    if is_probability and predictor.classes > 1:
        threshold = predictor.threshold
        chosen = predicted.argmax(axis=1) if threshold is None else predicted[:, 1] > threshold
        right = metrics.accuracy_score(actual.argmax(axis=1), chosen, sample_weight=weights)
        yield Metric("accuracy", None, float(right), threshold)
    if is_probability and predictor.classes > 2:
        yield Metric(
            "log_loss", None, float(weighted.mean(_surprise(actual, predicted).sum(axis=1), weights))
        )
    for output in predictor.shown:
        y, p, found = actual[:, output], predicted[:, output], {}
        if not is_value and set(np.unique(y)) == {0, 1}:
            found["auc"] = metrics.roc_auc_score(y, p, sample_weight=weights)
            found["gini"] = 2 * found["auc"] - 1
        if is_probability:
            found["brier"] = metrics.mean_squared_error(y, p, sample_weight=weights)
        if is_probability and predictor.classes <= 2:
            found["log_loss"] = weighted.mean(_surprise(y, p) + _surprise(1 - y, 1 - p), weights)
        if is_value:
            found["rmse"] = metrics.root_mean_squared_error(y, p, sample_weight=weights)
            found |= {"r2": metrics.r2_score(y, p, sample_weight=weights)} if np.ptp(y) else {}
        if is_value and are_amounts and y.min() >= 0 and p.min() > 0:
            found["poisson_deviance"] = metrics.mean_poisson_deviance(y, p, sample_weight=weights)
            if np.ptp(y):
                found["deviance_explained"] = metrics.d2_tweedie_score(y, p, sample_weight=weights, power=1)
            if y.min() > 0:
                found["gamma_deviance"] = metrics.mean_gamma_deviance(y, p, sample_weight=weights)
        if is_value or is_probability:
            means = {"mean_predicted": weighted.mean(p, weights), "mean_actual": weighted.mean(y, weights)}
            found |= means
            if min(means.values()) >= 0 and means["mean_predicted"] > 0 and y.min() >= 0:
                found["actual_over_predicted"] = means["mean_actual"] / means["mean_predicted"]
        yield from (Metric(name, predictor.labels[output], float(value)) for name, value in found.items())


def paired_interval(
    metric: Metric, predictor: Predictor, ours: Scored, theirs: Scored, seed: int
) -> tuple[float, float] | None:
    """For the first model's measure minus the second's, by resampling the rows. None for other measures."""
    output = None if metric.output is None else predictor.labels.index(metric.output)
    first, second = (_under_weights(metric, scored, output) for scored in (ours, theirs))
    if first is None or second is None:
        return None
    rows, random = len(ours.weights), np.random.default_rng(seed)
    count = int(np.clip(_RESAMPLED_ROWS // rows, _RESAMPLES // 5, _RESAMPLES))
    draws = (ours.weights * np.bincount(random.integers(0, rows, rows), minlength=rows) for _ in range(count))
    with np.errstate(invalid="ignore"):  # a draw may lack a class
        gaps = [first(weights) - second(weights) for weights in draws]
    low, high = np.nanquantile(gaps, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def poisson_losses(actual: Floats, predicted: Floats) -> Floats:
    return np.asarray(2 * (xlogy(actual, actual / predicted) - actual + predicted))


def pinball_losses(actual: Floats, predicted: Floats, level: float) -> Floats:
    return np.asarray((actual - predicted) * (level - (actual < predicted)))


def _surprise(actual: Floats, predicted: Floats) -> Floats:
    return np.asarray(-actual * np.log(predicted.clip(_NEVER_CERTAIN)))


def _under_weights(metric: Metric, scored: Scored, output: int | None) -> Callable[[Floats], float] | None:
    """The measure as a quick function of the weights."""
    name = metric.name
    y, p = (
        (scored.actual, scored.predicted)
        if output is None
        else (scored.actual[:, output], scored.predicted[:, output])
    )
    if name == "auc":
        ranks = np.unique(p, return_inverse=True)[1]

        def auc(weights: Floats) -> float:
            inside, outside = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
            return float((inside * (np.cumsum(outside) - outside / 2)).sum() / (inside.sum() * outside.sum()))

        return auc
    if name == "log_loss":
        losses = _surprise(y, p).sum(axis=1) if output is None else _surprise(y, p) + _surprise(1 - y, 1 - p)
    elif name in ("rmse", "poisson_deviance"):
        losses = (y - p) ** 2 if name == "rmse" else poisson_losses(y, p)
    elif name == "pinball_loss" and metric.at is not None:
        losses = pinball_losses(y, p, metric.at)
    else:
        return None
    return lambda weights: float(weighted.mean(losses, weights)) ** (0.5 if name == "rmse" else 1)

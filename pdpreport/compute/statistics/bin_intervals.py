"""A bin's mean actual, with an interval for it and the chance of so large a miss."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc, gammainc, gammaincinv, ndtri, stdtr, stdtrit

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.statistics.measures import Scored
from pdpreport.inputs.problem import Predictor
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import Interval

_TAIL = (1 - CONFIDENCE) / 2
_MOST_DISPERSION = 2  # beyond this, counts are too unlike Poisson's for its interval
_FEWEST_TESTED = 20  # rows, under which a mean of amounts may be far from normal
_ROWS_FOR_SKEW = 500
_SHORT_SIDE = 0.6  # of Student's reach, at least. By simulation, this keeps bins of 8 to 30 rows near 95%.


@dataclass(frozen=True)
class Outcome:
    """One output on one table, with how its actuals scatter."""

    actual: Floats
    predicted: Floats
    weights: Floats
    interval: Interval
    variance: Floats  # of each row's actual, as the whole table suggests
    dispersion: float = 1.0

    @cached_property
    def moments(self) -> Floats:
        """The mean square and cube of the weighted residuals, among rows with like predictions: (2, rows)."""
        moments = np.empty((2, len(self.weights)))
        for rows, residuals in self._residuals:
            moments[:, rows] = [[np.mean(residuals**2)], [np.mean(residuals**3)]]
        return moments

    @cached_property
    def is_skewed(self) -> bool:
        """Beyond chance, in both the cubes and the signs: uneven scatter alone would sway the cubes."""
        scaled = np.concatenate([residuals / (residuals.std() or 1) for _, residuals in self._residuals])
        error = 1 / np.sqrt(len(scaled))
        return bool(
            abs(np.mean(scaled**3)) > 3 * np.sqrt(6) * error and abs(np.sign(scaled).mean()) > 2 * error
        )

    @cached_property
    def _residuals(self) -> list[tuple[Indices, Floats]]:
        gaps, parts = self.actual - self.predicted, int(np.clip(len(self.weights) // _ROWS_FOR_SKEW, 1, 5))
        return [
            (rows, self.weights[rows] * weighted.centred(gaps[rows], self.weights[rows]))
            for rows in np.array_split(np.argsort(self.predicted, kind="stable"), parts)
        ]

    @cached_property
    def precision(self) -> Floats:
        """Each row's: its weight if heavier rows scatter less, as a rate over a longer exposure does."""
        squares = (self.actual - self.predicted) ** 2
        relative = self.weights / np.exp(np.log(self.weights).mean())
        return relative if (squares * relative).sum() < squares.sum() else np.ones(len(squares))


def outcome_of(scored: Scored, output: int, predictor: Predictor, are_amounts: bool) -> Outcome:
    y, p, weights = scored.actual[:, output], scored.predicted[:, output], scored.weights
    are_flags = bool(np.isin(y, (0, 1)).all()) and p.min() >= 0 and p.max() <= 1 and not are_amounts
    if predictor.quantity == "probability" or are_flags:
        return Outcome(y, p, weights, "Wilson", p * (1 - p))
    is_scaled = are_amounts and p.min() > 0
    if is_scaled and y.min() >= 0 and np.allclose(y * weights, np.round(y * weights), rtol=0, atol=1e-6):
        pearson = weights * (y - p) ** 2 / p
        is_wider = pearson.mean() > 1 + 2 * pearson.std() / np.sqrt(len(y))
        if not is_wider or pearson.mean() <= _MOST_DISPERSION:
            return Outcome(y, p, weights, "Poisson", p, float(pearson.mean()) if is_wider else 1.0)
    scale = p**2 if is_scaled else np.ones(len(y))  # amounts scatter in proportion to their size
    return Outcome(
        y, p, weights, "normal", scale * weighted.mean((y - p) ** 2, weights) / weighted.mean(scale, weights)
    )


def by_bin(outcome: Outcome, codes: Indices, count: int) -> Floats:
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
        # What one independent event adds to the mean. Counts that scatter more come in clumps.
        clump = outcome.moments[0].sum() / (predicted * total).sum() if outcome.dispersion > 1 else 1
        unit = max(clump, 1) / total
        low = np.where(actual > 1e-6 * unit, gammaincinv((actual / unit).clip(1e-6), _TAIL), 0) * unit
        high = gammaincinv(actual / unit + 1, 1 - _TAIL) * unit
        events, expected = actual * total / outcome.dispersion, predicted * total / outcome.dispersion
        more, fewer = (
            np.where(events > 0, gammainc(events.clip(1e-9), expected), 1),
            1 - gammainc(events + 1, expected),
        )
    else:
        residuals = outcome.actual - outcome.predicted - (actual - predicted)[codes]
        freedom = (size - 1).clip(1)
        own = mean(residuals**2) * size / freedom
        low, high = _student(outcome, codes, total, actual, residuals)
        # A bin of skewed amounts that has missed its large ones would seem both low and certain.
        error = np.sqrt(np.maximum(own, mean(outcome.variance)) / size) + 1e-7 * np.abs(predicted) + 1e-300
        more = fewer = np.where(
            size >= _FEWEST_TESTED, stdtr(freedom, -np.abs(actual - predicted) / error), 1
        )
    return np.stack([actual, predicted, low, high, (2 * np.minimum(more, fewer)).clip(max=1)])


def _student(
    outcome: Outcome, codes: Indices, total: Floats, actual: Floats, residuals: Floats
) -> tuple[Floats, Floats]:
    """Student's interval, made to lean where the residuals are skewed.

    A bin of skewed amounts that lacks its large ones has both a low mean and a low variance. So each end
    takes the variance that the bin would show if its mean were there, as Wilson's interval does.
    """
    count, shares, precision = len(total), outcome.weights / total[codes], outcome.precision
    freedom = (np.bincount(codes, minlength=count) - 1).clip(1)
    # The sandwich holds however weights and scatter relate, but is unsteady where a few rows weigh most.
    sandwich = np.bincount(codes, (shares * residuals) ** 2 / (1 - shares).clip(1e-9), count)
    scatter = np.bincount(codes, precision * residuals**2, count) / freedom
    variance = np.maximum(sandwich, scatter * np.bincount(codes, shares**2 / precision, count))
    t = stdtrit(freedom, 1 - _TAIL)
    reach = t * np.sqrt(variance)
    if not outcome.is_skewed:
        return actual - reach, actual + reach
    second, third = (np.bincount(codes, moment, count) for moment in outcome.moments)
    lean = (2 * t**2 + 1) / 6 * third / (second * total).clip(1e-300)  # by Edgeworth's expansion
    below, above = (np.maximum(np.hypot(lean, reach) + side, _SHORT_SIDE * reach) for side in (-lean, lean))
    return np.maximum(actual - below, 0 if outcome.actual.min() >= 0 else -np.inf), actual + above

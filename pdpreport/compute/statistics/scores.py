"""How good the predictions are, in bands of equal weight, and how far they move between tables."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.bins import merged
from pdpreport.compute.evaluation import Evaluation, with_actual
from pdpreport.compute.statistics.bin_intervals import by_bin, outcome_of
from pdpreport.compute.statistics.compared import population_stability
from pdpreport.compute.statistics.fits import are_amounts
from pdpreport.compute.statistics.measures import Scored, scored_as
from pdpreport.compute.statistics.responses import other_responses, own_responses, tables_of
from pdpreport.inputs.problem import Problem
from pdpreport.results.definitions import ROWS_IN_BAND, SCORE_BANDS
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.score_types import Score, ScoreBand, ScoreStability

_FEW_BANDS, _FEWEST_IN_BAND = 5, 20  # a small table has thinner bands, since two would show little
_ROUNDING = 1e-12  # of the values' size: closer ones are equal, and stay in one band


@dataclass(frozen=True)
class Banding:
    """A table's rows in bands. Each mean is of `min_rows` rows, and so is the difference of two."""

    edges: Floats
    codes: Indices  # of the rows that count in a mean prediction
    counted: Indices  # those rows
    weights: Floats  # theirs

    def means(self, values: Floats) -> Floats:
        totals = np.bincount(self.codes, self.weights * values[self.counted])
        return np.asarray(totals / np.bincount(self.codes, self.weights))


def compute(run: Evaluation) -> tuple[Score, ...]:
    if not has_bands(run):
        return ()
    models: dict[str | None, Mapping[str, Floats]] = {None: run.once(own_responses)}
    models |= run.once(other_responses).items()
    return tuple(
        score
        for table, problem in tables_of(run).items()
        if with_actual(problem).sum() >= run.settings.min_rows
        for other, responses in models.items()
        if table in responses
        for score in _scores(run, table, other, problem, responses[table])
    )


def stability(run: Evaluation) -> tuple[ScoreStability, ...]:
    responses, samples, found = run.once(own_responses), run.plan.others.samples, []
    for output, position in enumerate(run.problem.predictor.shown if samples else ()):
        main, weights = responses[MAIN][:, position], run.problem.weights
        inner = _inner_edges(main, weights, run.settings.min_rows)
        # Where the main table has one prediction, any other is a shift.
        inner = inner if len(inner) else _outer_edges(main)
        for name, sample in samples.items():
            codes = [np.searchsorted(inner, values) for values in (main, responses[name][:, position])]
            index = population_stability(codes, [weights, sample.problem.weights], len(inner) + 1)
            found.append(ScoreStability(name, output, *index))
    return tuple(found)


def has_bands(run: Evaluation) -> bool:
    """A mean actual says nothing of a quantile, a hazard or a rank within a group."""
    return scored_as(run.problem.predictor) in ("probability", "mean", "class score")


def banding(values: Floats, problem: Problem, min_rows: int) -> Banding:
    known = with_actual(problem)
    # Were a few rows without an actual left out, the table's mean would give their predictions.
    counted = np.flatnonzero(known | ((~known).sum() < min_rows))
    inner = _inner_edges(values[known], problem.weights[known], min_rows)
    lowest, highest = _outer_edges(values[counted])
    edges = np.concatenate([[lowest], inner, [highest]])
    return Banding(edges, np.searchsorted(inner, values[counted]), counted, problem.weights[counted])


def score_bands(
    run: Evaluation, bands: Banding, problem: Problem, response: Floats, position: int
) -> Iterator[ScoreBand]:
    assert problem.actual is not None
    known, predictor = with_actual(problem), run.problem.predictor
    scored = Scored(response[:, [position]], problem.actual[:, [position]], problem.weights).part(known)
    if scored_as(predictor) == "class score":  # its actuals are shares all the same
        predictor = replace(predictor, quantity="probability")
    codes, count = bands.codes[known[bands.counted]], len(bands.edges) - 1
    actual, _, low, high, _ = by_bin(outcome_of(scored, 0, predictor, are_amounts(run)), codes, count)
    columns = [bands.edges[:-1], bands.edges[1:], np.bincount(codes), np.bincount(codes, scored.weights)]
    columns += [bands.means(response[:, position]), actual, low, high]
    return map(ScoreBand, *(column.tolist() for column in columns))


def _scores(
    run: Evaluation, table: str, other: str | None, problem: Problem, response: Floats
) -> Iterator[Score]:
    assert problem.actual is not None
    predictor, known = run.problem.predictor, with_actual(problem)
    for output, position in enumerate(predictor.shown):
        values = response[:, position]
        bands = banding(values, problem, run.settings.min_rows)
        if predictor.quantity == "probability":
            bands = replace(bands, edges=bands.edges.clip(0, 1))
        is_amount = predictor.quantity == "value" and are_amounts(run)
        gini = (
            _gini(values[known], problem.actual[known, position], problem.weights[known])
            if is_amount
            else None
        )
        yield Score(table, other, output, tuple(score_bands(run, bands, problem, response, position)), gini)


def _gini(predicted: Floats, actual: Floats, weights: Floats) -> float | None:
    """Twice the area between the diagonal and the actuals' Lorenz curve, in the order of the predictions."""
    if actual.min() < 0 or not actual.any():
        return None
    ranks = np.unique(predicted, return_inverse=True)[1]
    sizes, totals = weighted.totals(ranks, np.column_stack([weights, weights * actual]), 0).T
    return 1 - 2 * float(weighted.mean(weighted.midranks(totals), sizes))


def _inner_edges(values: Floats, weights: Floats, min_rows: int) -> Floats:
    count = max(
        min(len(values) // ROWS_IN_BAND, SCORE_BANDS), min(len(values) // _FEWEST_IN_BAND, _FEW_BANDS), 2
    )
    order = np.argsort(values)
    rising = values[order]
    # The last row of each run of equal values, but for the highest.
    ends = np.flatnonzero(np.diff(rising) > _ROUNDING * np.abs(rising[1:]))
    if not len(ends):
        return np.empty(0)
    places = np.searchsorted(ends, weighted.quantile_positions(weights[order], np.arange(1, count) / count))
    cuts = ends[np.unique(places.clip(max=len(ends) - 1))]
    groups = merged(np.diff([0, *(cuts + 1), len(values)])[:, None], len(cuts) + 1, min_rows)
    return np.array([_between(*rising[cuts[group[-1]] :][:2]) for group in groups[:-1]])


def _between(low: float, high: float) -> float:
    """The plainest number in the middle half of a gap, which is neither row's own."""
    middle, first = float(low + high) / 2, -math.ceil(math.log10(max(abs(low), abs(high))))
    plain = (round(middle, digits) + 0.0 for digits in range(first, first + 17))
    return next((edge for edge in plain if abs(edge - middle) < (high - low) / 4), middle)


def _outer_edges(values: Floats) -> Floats:
    """Round numbers beyond all of them, since the extremes are single rows'."""
    low, high = float(values.min()), float(values.max())
    size = max(high - low, 1e-6 * abs(high)) or 1.0
    digits = -math.floor(math.log10(size))
    ends = math.ceil(round(low * 10.0**digits, 6)) - 1, math.floor(round(high * 10.0**digits, 6)) + 1
    return np.array([round(end / 10.0**digits, digits) for end in ends])

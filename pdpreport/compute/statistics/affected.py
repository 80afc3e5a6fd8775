"""Whom the model treats otherwise than another does: its predictions less the other's, row by row."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.bins import merged
from pdpreport.compute.evaluation import Evaluation, with_actual
from pdpreport.compute.statistics.fits import are_amounts, in_models_order
from pdpreport.compute.statistics.moved_group import moved_group
from pdpreport.compute.statistics.responses import other_responses, own_responses, tables_of
from pdpreport.compute.statistics.scores import banding, has_bands, score_bands
from pdpreport.inputs.problem import Predictor, Problem
from pdpreport.results.definitions import CHANGE_QUANTILES, LARGE_CHANGE_QUANTILE
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.score_types import (
    BASELINE,
    CELLS,
    Affected,
    Bar,
    Decision,
    LiftBand,
    MovedGroup,
    MovedSegment,
    Movement,
    Quantile,
)

_NOISE = 1e-7  # of the predictions' spread
_FAR_RATIO, _FAR_IN_SPREADS, _FAR_PROBABILITY = 0.1, 0.5, 0.1
_MOST_BARS = 30
_SLACK = 1 - 1e-9  # a change of just the round amount is not over it, however it was rounded


@dataclass(frozen=True)
class _Pair:
    """One output of both models, for each row of a table."""

    new: Floats
    old: Floats
    weights: Floats
    is_far: NDArray[np.bool_]
    cutoff: float | None

    def movement(self, chosen: NDArray[np.bool_] | slice) -> Movement:
        new, old, weights = self.new[chosen], self.old[chosen], self.weights[chosen]

        def mean(values: Floats | NDArray[np.bool_]) -> float:
            return float(np.average(values, weights=weights))

        flipped = None if self.cutoff is None else mean((new >= self.cutoff) != (old >= self.cutoff))
        return Movement(
            len(new), float(weights.sum()), mean(new), mean(old), mean(self.is_far[chosen]), flipped
        )


def compute(run: Evaluation) -> tuple[Affected, ...]:
    return tuple(
        _affected(run, table, other, output)
        for other, responses in run.once(other_responses).items()
        for table, problem in tables_of(run).items()
        if table in responses and len(problem.weights) >= run.settings.min_rows
        for output in range(len(run.problem.predictor.shown))
    )


def _affected(run: Evaluation, table: str, other: str, output: int) -> Affected:
    predictor, problem, min_rows = run.problem.predictor, tables_of(run)[table], run.settings.min_rows
    position, weights, response = predictor.shown[output], problem.weights, run.once(own_responses)[table]
    new, old = response[:, position], run.once(other_responses)[other][table][:, position]
    spread = float(weighted.sd(run.response[:, position], run.problem.weights))
    old = np.where(np.abs(new - old) > _NOISE * spread + 1e-13 * np.abs(new), old, new)
    changes = new - old
    is_relative = predictor.quantity == "value" and are_amounts(run) and bool(min(new.min(), old.min()) > 0)
    moves = changes / old if is_relative else changes
    quantiles = _quantiles(changes, weights, min_rows)
    of_moves = _quantiles(moves, weights, min_rows) if is_relative else quantiles
    span = max(of_moves[-1], 0) - min(of_moves[0], 0)
    usual = _FAR_RATIO if is_relative else _FAR_IN_SPREADS * spread or span / 2 or 1.0
    far, step = _far_and_step(
        min(usual, _FAR_PROBABILITY) if predictor.quantity == "probability" else usual, span
    )

    own_cutoff = _own_cutoff(predictor, position)
    other_cutoff = _own_cutoff(in_models_order(run.plan.others.models[other], predictor), position)
    cutoff = own_cutoff if run.settings.cutoff is None else run.settings.cutoff
    cutoff = cutoff if position == max(predictor.shown) else None
    pair = _Pair(new, old, weights, np.abs(moves) * _SLACK > far, cutoff)
    is_apart = run.settings.cutoff is None and cutoff is not None and other_cutoff != cutoff
    found = moved_group(run, problem, np.log1p(moves) if is_relative else moves) if moves.any() else None
    segments = run.plan.segments if table == MAIN else {}
    has_actuals = has_bands(run) and with_actual(problem).sum() >= min_rows
    actual = problem.actual[:, position] if has_actuals and problem.actual is not None else None
    return Affected(
        table=table,
        other=other,
        output=output,
        is_relative=is_relative,
        far=far,
        movement=pair.movement(slice(None)),
        moved_share=float(np.average(changes != 0, weights=weights)),
        quantiles=tuple(
            Quantile(level, change, 1 + move if is_relative else None)
            for level, change, move in zip(CHANGE_QUANTILES, quantiles, of_moves, strict=True)
        ),
        bars=tuple(_bars(moves, weights, (of_moves[0], of_moves[-1]), step, min_rows)),
        large_change=_large_change(
            np.abs(changes), weights, min_rows, other == BASELINE and _is_limited(run)
        ),
        cutoff=cutoff,
        other_cutoff=other_cutoff if is_apart else None,
        decisions=tuple(_decisions(pair, actual, min_rows, cutoff == other_cutoff)),
        group=found and MovedGroup(found[0], pair.movement(found[1])),
        segments=tuple(MovedSegment(name, pair.movement(rows)) for name, rows in segments.items()),
        double_lift=tuple(_double_lift(run, problem, response, position, old, 1 + moves))
        if is_relative and has_actuals and moves.any()
        else (),
    )


def _own_cutoff(predictor: Predictor, position: int) -> float | None:
    """Its threshold is for the second class, of which the first is the mirror image."""
    threshold = predictor.threshold
    if threshold is None or position:
        return threshold
    return round((1.0 if predictor.quantity == "probability" else 0.0) - threshold, 12)


def _is_limited(run: Evaluation) -> bool:
    dropped = (old.rule.check for baseline in run.plan.counterparts for old in baseline.about.dropped)
    return run.plan.config.checks.max_row_change is not None or "max_row_change" in dropped


def _quantiles(values: Floats, weights: Floats, min_rows: int) -> list[float]:
    """Moved inward, if need be, until `min_rows` rows lie at or beyond each."""
    order, inset = np.argsort(values), min(min_rows - 1, (len(values) - 1) // 2)
    places = weighted.quantile_positions(weights[order], CHANGE_QUANTILES)
    return list(values[order[places.clip(inset, len(values) - 1 - inset)]].tolist())


def _large_change(sizes: Floats, weights: Floats, min_rows: int, is_limited: bool) -> float | None:
    """To move this one inward could pass a check that fails, so that of a few rows is rounded up instead."""
    size = float(weighted.quantiles(sizes, weights, [LARGE_CHANGE_QUANTILE])[0])
    if not size or (sizes >= size * _SLACK).sum() >= min_rows:
        return float(f"{size:.12g}")
    digits = 1 - math.floor(math.log10(size))
    return round(math.ceil(size * _SLACK * 10.0**digits) / 10.0**digits, digits) if is_limited else None


def _far_and_step(usual: float, span: float) -> tuple[float, float]:
    """A round amount that is far, and the width of a bar, of which that is a multiple."""
    far = max(amount for amount in _round_amounts(usual) if amount * _SLACK <= usual)
    least = max(span / _MOST_BARS, 1e-6 * far)
    if least > far:
        far = min(amount for amount in _round_amounts(least) if amount >= least)
    return far, far / max(
        parts for parts in _round_amounts(far / least) if parts <= far / least or parts == 1
    )


def _round_amounts(near: float) -> list[float]:
    power = math.floor(math.log10(near))
    return [float(f"{digit}e{power + shift}") for shift in (-1, 0, 1) for digit in (1, 2, 5)]


def _bars(
    moves: Floats, weights: Floats, ends: tuple[float, float], step: float, min_rows: int
) -> Iterator[Bar]:
    def codes_of(values: Floats) -> Floats:
        """Each bar includes its edge that is further from zero."""
        steps = np.ceil(np.abs(values) * _SLACK / step)
        return np.where(values > 0, steps - 1, -steps)

    has_moved = moves != 0
    if has_moved.sum() < min_rows:
        return
    codes = codes_of(moves[has_moved])
    # Rows that move down never share the outermost bar of those that move up.
    first, last = codes_of(np.array([min(ends[0], -step), max(ends[1], step)])).astype(int).tolist()
    places = (codes.clip(first, last) - first).astype(np.intp)
    shares = np.bincount(places, weights[has_moved]) / weights.sum()
    for group in merged(np.bincount(places)[:, None], len(shares), min_rows):
        yield Bar((first + group[0]) * step, (first + group[-1] + 1) * step, float(shares[group].sum()))


def _decisions(pair: _Pair, actual: Floats | None, min_rows: int, is_others_own: bool) -> Iterator[Decision]:
    if pair.cutoff is None:
        return
    codes = 2 * (pair.old >= pair.cutoff) + (pair.new >= pair.cutoff)
    known = np.zeros(len(codes), bool) if actual is None else ~np.isnan(actual)
    counts = np.bincount(codes[known], minlength=len(CELLS))
    # The total on each side of the model's cut-off may be known, so a small cell takes the other one there.
    is_small = (counts > 0) & (counts < min_rows)
    is_withheld = is_small | np.roll(is_small, 2)
    sides = counts.reshape(2, 2).sum(axis=0)
    # The other model's accuracy gives the totals of its own sides too, and then one cell would give all.
    is_withheld |= ((sides > 0) & (sides < min_rows)).any() or (is_small.any() and is_others_own)
    for code, (before, after) in enumerate(CELLS):
        inside, mean = codes == code, None
        if actual is not None and counts[code] and not is_withheld[code]:
            mean = float(weighted.mean(actual[inside & known], pair.weights[inside & known]))
        yield Decision(before, after, int(inside.sum()), float(pair.weights[inside].sum()), mean)


def _double_lift(
    run: Evaluation, problem: Problem, response: Floats, position: int, old: Floats, ratios: Floats
) -> Iterator[LiftBand]:
    bands = banding(ratios, problem, run.settings.min_rows)
    for band, before in zip(
        score_bands(run, bands, problem, response, position), bands.means(old), strict=True
    ):
        yield LiftBand(**vars(band), before=float(before))

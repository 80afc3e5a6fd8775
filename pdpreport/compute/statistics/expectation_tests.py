"""Try expectations over a feature's whole observed range: on the average curve, and on the rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.grids import joined, trial_marks
from pdpreport.compute.plan import SAMPLE_ROWS, Rows, expected_outputs
from pdpreport.compute.proofs.proving import prove
from pdpreport.config.config_file import Direction
from pdpreport.config.rules import Rule
from pdpreport.results.definitions import NEARBY, TRIAL_PREDICTIONS
from pdpreport.results.gate_types import Breach, Trial
from pdpreport.results.pieces import Values

_AT_A_TIME = 2_000_000  # predictions
_MOST_DIPS = 100
_ENGINES_AGREE = 1e-5  # to within this share of a prediction
_SINGLE_PRECISION = 2 * float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class _Test:
    run: Evaluation
    rule: Rule
    column: Column
    outputs: list[int]

    def against(self, curves: Floats) -> Floats:
        """At each point, the largest move against the rule from any earlier one: slow drifts count too."""
        moves = np.zeros_like(curves)
        if self.rule.check != "decreasing":
            moves = np.maximum.accumulate(curves, axis=1) - curves
        if self.rule.check != "increasing":
            moves = np.maximum(moves, curves - np.minimum.accumulate(curves, axis=1))
        moves[moves <= self.rounding(curves)] = 0
        return moves

    def rounding(self, curves: Floats) -> Floats:
        noise: Floats = np.array(self.run.prediction.noise)[self.outputs]
        is_single = np.abs(curves).max() < 1e38 and (curves.astype(np.float32) == curves).all()
        return np.maximum(noise, _SINGLE_PRECISION * np.abs(curves)) if is_single else noise

    def of_rows(self, curves: Floats, frame: pd.DataFrame) -> Floats:
        """The outputs that are tried. A row's relativity is to its own prediction at the base."""
        if self.run.is_relative:
            base = self.run.plan.columns[self.column.name].base
            assert base is not None
            (at_base,) = self.run.engine.working_on("expectations").curves(frame, [base.to_frame()])
            curves = curves / np.where(at_base > 0, at_base, 1)
        return curves[:, :, self.outputs]

    def worst(self, blocks: Iterator[tuple[Floats, Indices]], values: Values, rows: Rows | None) -> Breach:
        """A block has curves (rows, points, outputs), and where their points lie in `values`."""
        sizes, candidates = [], []
        for curves, points in blocks:
            against = self.against(curves)
            sizes.append(against.max(axis=(1, 2)))
            # The first of the near-ties, so that rounding cannot choose between equal candidates.
            row, end, output = np.argwhere(against >= against.max() * (1 - 1e-7))[0]
            gaps = curves[row, : end + 1, output] - curves[row, end, output]
            gaps = {"increasing": gaps, "decreasing": -gaps}.get(self.rule.check, np.abs(gaps))
            start = np.flatnonzero(gaps >= gaps.max() * (1 - 1e-7))[0 if self.rule.check == "flat" else -1]
            at = np.broadcast_to(points, against.shape[:2])[row]
            candidates.append((float(against.max()), values[at[start]], values[at[end]], int(output)))
        violation, first, last, output = max(candidates, key=lambda found: float(f"{found[0]:.7g}"))
        label = self.run.problem.predictor.shown_labels[self.outputs[output]]
        if rows is None:
            return Breach(violation, first, last, 0, None, label)
        share = min(float(weighted.mean(np.concatenate(sizes) > self.rule.limit, rows.weights)), 1.0)
        return Breach(violation, first, last, len(rows), share, label)

    def grid(self, marks: NDArray[Any]) -> pd.Series:
        """Codes and the missing value have no place in an order, but they can break "flat"."""
        values = self.column.at(marks)
        return joined(values, self.column.asides()) if self.rule.check == "flat" else values


def compute(run: Evaluation) -> tuple[Trial, ...]:
    run.progress("Groups and interactions", 2, 3)
    return tuple(
        try_rule(run, rule, run.plan.columns[str(rule.feature)], run.rows(), is_own=True)
        for rule in run.plan.expectations
    )


def try_rule(run: Evaluation, rule: Rule, column: Column, averaged: Rows, is_own: bool = False) -> Trial:
    """`is_own` is for an expectation of the run's config, which stored results may pin."""
    test, engine = (
        _Test(run, rule, column, expected_outputs(run.problem, rule)),
        run.engine.working_on("expectations"),
    )
    marks = _with_dips(test, trial_marks(column))
    grid = test.grid(marks)
    pinned_points, pinned_rows = run.plan.pins.trials.get(column.name, (0, 0)) if is_own else (0, 0)
    if 0 < pinned_points < len(grid):  # stored results that went without the dips and the codes
        grid = test.grid(marks := trial_marks(column))
        grid = joined(grid[~np.isin(column.positions(grid), column.special)])
    values, points, totals = plain(grid), np.arange(len(grid))[None], []

    def own_curves(rows: Rows) -> Iterator[tuple[Floats, Indices]]:
        for block in _blocks(len(rows), len(grid)):
            (curves,) = engine.curves(rows.frame.iloc[block], [grid.to_frame()])
            totals.append(np.einsum("r,rpo->po", rows.weights[block], curves))
            yield test.of_rows(curves, rows.frame.iloc[block]), points

    # No level lies nearer to a row's own than any other, so a real row is tried at them all.
    is_unordered = column.kind == "categorical"
    tries_all = is_unordered or rule.holds_for == "every row"
    most = TRIAL_PREDICTIONS // len(grid) if tries_all else min(SAMPLE_ROWS, len(run.rows()))
    rows = _table(run, pinned_rows or most)
    every_row = test.worst(own_curves(rows), values, rows)
    if len(rows) == len(averaged):
        average = sum(totals) / rows.weights.sum()
    else:
        (average,) = engine.means(averaged.frame, averaged.weights, [grid.to_frame()])
    on_average = test.worst(iter([(average[None, :, test.outputs], points)]), values, None)
    output = run.problem.predictor.shown_labels.index(str(on_average.output))
    heights = average[[values.index(on_average.start), values.index(on_average.end)], output]
    added_up, worst_real_row = (None, every_row) if is_unordered else _on_real_rows(test, marks)
    first, last = plain(column.at(marks[[0, -1]]))
    trial = Trial(
        feature=column.name,
        expect=rule.check,  # type: ignore[arg-type]
        tolerance=rule.limit,
        asked=rule.output,
        output=str(on_average.output),
        points=len(grid),
        first=first,
        last=last,
        violation=on_average.violation,
        start=on_average.start,
        end=on_average.end,
        share_breaking=every_row.share or 0.0,
        real_rows=added_up,
        every_row=every_row,
        worst_real_row=worst_real_row,
        covers=("average", "real rows", "every row") if tries_all else ("average", "real rows"),
        heights=weighted.numbers(heights),
    )
    return replace(trial, proof=prove(run, rule, column, trial)) if rule.holds_for == "any input" else trial


def _table(run: Evaluation, most: int) -> Rows:
    """The whole table or a sample of it, however few rows the curves average."""
    problem = run.problem
    if most >= len(problem.weights):
        return Rows(problem.frame, problem.weights)
    chosen = np.sort(run.plan.order(problem)[:most])
    return Rows(problem.frame.take(chosen).reset_index(drop=True), problem.weights[chosen])


def _blocks(rows: int, points: int) -> list[slice]:
    step = max(_AT_A_TIME // points, 1)
    return [slice(first, first + step) for first in range(0, rows, step)]


def _on_axis(column: Column, rows: Rows) -> tuple[Floats, NDArray[np.bool_]]:
    positions = column.positions(rows.frame[column.name])
    return positions, ~column.is_aside(positions) & np.isfinite(positions)


def _with_dips(test: _Test, marks: NDArray[Any]) -> NDArray[Any]:
    """With the own values of the rows that break the rule between two marks, where no grid would see it."""
    run, column = test.run, test.column
    if len(marks) == len(column.marks):
        return marks
    rows = _table(run, TRIAL_PREDICTIONS // 3)
    positions, is_present = _on_axis(column, rows)
    frame, positions = rows.frame[is_present], positions[is_present]
    if not len(frame):
        return marks
    above = np.searchsorted(marks.astype(float), positions).clip(1, len(marks) - 1)
    move = column.at(marks).to_frame(), np.column_stack([above - 1, above])
    (beside,) = run.plain_engine.working_on("expectations").moves(frame, [move])
    own = run.predict(rows.frame)[is_present]
    outside = np.maximum(own - beside.max(axis=1), beside.min(axis=1) - own)[:, test.outputs].max(axis=1)
    # Each row is within its neighbours unless the curve turns there.
    outside = (outside / (np.abs(own[:, test.outputs]).max() or 1) / _ENGINES_AGREE).round()
    worst = np.argsort(-outside, kind="stable")[: min(_MOST_DIPS, int((outside > 0).sum()))]
    return np.union1d(marks, column.marks[np.searchsorted(column.marks[:-1].astype(float), positions[worst])])


def _on_real_rows(test: _Test, marks: NDArray[Any]) -> tuple[Breach, Breach]:
    """Each row is moved over the observed values next to its own. Gives the moves added up, and the worst."""
    run, column, is_flat = test.run, test.column, test.rule.check == "flat"
    marks = np.unique(column.marks[np.searchsorted(column.marks[:-1], marks)])
    grid, reach = test.grid(marks), math.ceil(NEARBY * len(marks))
    rows = _table(run, TRIAL_PREDICTIONS // (2 * reach + 1 + len(grid) - len(marks)))
    positions, is_present = _on_axis(column, rows)
    window = np.searchsorted(marks[:-1].astype(float), positions)[:, None] + np.arange(-reach, reach + 1)
    # A row without a value has none next to it, and is tried across the range.
    window[~is_present] = np.linspace(0, len(marks) - 1, 2 * reach + 1).round()
    asides = np.broadcast_to(np.arange(len(marks), len(grid)), (len(rows), len(grid) - len(marks)))
    choice = np.hstack([window.clip(0, len(marks) - 1), asides])
    if not is_flat:
        choice[~is_present] = 0  # it lies on no way up or down
    steps, weights = np.zeros((len(marks), len(test.outputs))), np.zeros(len(marks))
    falls, rises, is_against = np.zeros_like(steps), np.zeros_like(steps), np.zeros(len(rows), dtype=bool)

    def moved() -> Iterator[tuple[Floats, Indices]]:
        for block in _blocks(len(rows), choice.shape[1]):
            move = grid.to_frame(), choice[block]
            (curves,) = run.engine.working_on("expectations").moves(rows.frame.iloc[block], [move])
            curves, ends = test.of_rows(curves, rows.frame.iloc[block]), choice[block, : 2 * reach + 1]
            near = curves[:, : 2 * reach + 1]
            changes = np.diff(near, axis=1)
            changes[np.abs(changes) <= np.broadcast_to(test.rounding(near), near.shape)[:, 1:]] = 0
            counted = (np.diff(ends, axis=1) > 0) * (rows.weights * is_present)[block, None]
            codes, terms = ends[:, 1:].ravel(), (changes * counted[:, :, None]).reshape(-1, len(test.outputs))
            steps[:] += weighted.totals(codes, terms, len(marks))
            weights[:] += np.bincount(codes, counted.ravel(), len(marks))
            changes[counted == 0] = 0
            np.minimum.at(falls, codes, changes.reshape(terms.shape))
            np.maximum.at(rises, codes, changes.reshape(terms.shape))
            is_against[block] = test.against(near).any(axis=(1, 2)) & is_present[block]
            yield curves, choice[block]

    values = plain(grid)
    worst = test.worst(moved(), values, rows)
    if is_against.any():
        against = Rows(rows.frame[is_against], rows.weights[is_against])
        further = _followed(test, against, column.at(marks), falls[1:], rises[1:])
        share = max((further.share or 0) * against.weights.sum() / rows.weights.sum(), worst.share or 0)
        worst = further if further.violation > worst.violation * (1 + _ENGINES_AGREE) else worst
        worst = replace(worst, rows=len(rows), share=min(float(share), 1.0))
    curve = np.cumsum(steps / np.where(weights > 0, weights, 1)[:, None], axis=0)
    total = test.worst(iter([(curve[None], np.arange(len(marks))[None])]), values, None)
    return Breach(total.violation, total.start, total.end, len(rows), None, total.output), worst


def _followed(test: _Test, rows: Rows, grid: pd.Series, falls: Floats, rises: Floats) -> Breach:
    """Rows that move against the rule where they lie, followed along their whole curves.

    Else a group's steady slope would hide among the other rows, each small move within the tolerance.
    Far from its own value a row may be like no real one, so a step counts only as far as a real row takes it.
    """
    every = math.ceil(len(rows) / SAMPLE_ROWS)
    rows = Rows(rows.frame.iloc[::every], rows.weights[::every])
    (curves,) = test.run.engine.working_on("expectations").curves(rows.frame, [grid.to_frame()])
    changes, found = np.diff(test.of_rows(curves, rows.frame), axis=1), []
    bounds: dict[Direction, tuple[Any, Any]] = {"increasing": (falls, None), "decreasing": (None, rises)}
    for direction in (direction for direction in bounds if test.rule.check in (direction, "flat")):
        borne_out = np.pad(changes.clip(*bounds[direction]).cumsum(axis=1), [(0, 0), (1, 0), (0, 0)])
        one_way = replace(test, rule=replace(test.rule, check=direction))
        found.append(one_way.worst(iter([(borne_out, np.arange(len(grid))[None])]), plain(grid), rows))
    worst = max(found, key=lambda breach: float(f"{breach.violation:.7g}"))
    return replace(worst, share=max(breach.share or 0 for breach in found))

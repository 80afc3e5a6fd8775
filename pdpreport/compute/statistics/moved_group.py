"""The group whose predictions move most: a tree of depth two on half of the rows, confirmed on the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, describe_series
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.statistics.splits import Split, Way, best_split, rank_marks
from pdpreport.inputs.problem import Problem
from pdpreport.results.definitions import MOVED_GROUP_SHARE
from pdpreport.results.evidence_types import Condition

_MOST_CHOOSING = 10_000  # rows
_BY_CHANCE = 0.005
_WORTH_SAYING = 0.1  # of the larger move: how far a group must lie from the rows beside it
Chosen = NDArray[np.bool_]


def moved_group(
    run: Evaluation, problem: Problem, moves: Floats
) -> tuple[tuple[Condition, ...], Chosen] | None:
    """With its rows. None unless it stands apart on the rows that did not choose it."""
    choosing = run.plan.order(problem)[: min(len(moves) // 2, _MOST_CHOOSING)]
    if len(choosing) < run.settings.min_rows:
        return None
    is_fresh, weights = ~np.isin(np.arange(len(moves)), choosing), problem.weights

    def stands_out(inside: Chosen, among: Chosen) -> bool:
        parts = [inside & among & is_fresh, ~inside & among & is_fresh]
        is_enough = all(part.sum() >= run.settings.min_rows for part in parts)
        return is_enough and _are_apart(*((moves[part], weights[part]) for part in parts))

    def size(rows: Chosen) -> float:
        return float(f"{abs(weighted.mean(moves[rows], weights[rows])):.6g}")

    groups: list[tuple[Way, Chosen]] = []
    for step, second in _tree(dict(_columns(run, problem)), problem, choosing, moves[choosing]):
        parent = _first_side(step[0], problem) == step[1]
        if second and stands_out(first := _first_side(second, problem), parent):
            groups += [((step, (second, side)), parent & (first == side)) for side in (True, False)]
        else:
            groups.append(((step,), parent))
    groups = [(way, rows) for way, rows in groups if np.average(rows, weights=weights) >= MOVED_GROUP_SHARE]
    for way, rows in sorted(groups, key=lambda group: -size(group[1]))[:1]:
        if stands_out(rows, np.ones_like(rows)) and size(rows) >= size(~rows):
            return tuple(split.condition(side) for split, side in way), rows
    return None


def _first_side(split: Split, problem: Problem) -> Chosen:
    return split.first_side(split.column.positions(problem.frame[split.column.name]))


def _columns(run: Evaluation, problem: Problem) -> Iterator[tuple[str, Column]]:
    """Those that can say which of this table's rows are meant. A sample has dates and gaps of its own."""
    for name, column in run.plan.columns.items():
        series = problem.frame[name]
        if problem is run.problem:
            yield name, column
        elif column.kind == "date" and series.notna().any():
            yield name, describe_series(series, "date", problem.weights)
        elif column.kind != "ordered" or not (column.positions(series) < 0).any():
            yield name, replace(column, missing_share=float(series.isna().mean()))


def _tree(
    columns: Mapping[str, Column], problem: Problem, rows: NDArray[np.intp], moves: Floats
) -> list[tuple[tuple[Split, bool], Split | None]]:
    """Each side of the best split, with the best split of that side."""
    positions = {name: column.positions(problem.frame[name].take(rows)) for name, column in columns.items()}
    ranks = {name: rank_marks(columns[name], at) for name, at in positions.items()}
    shares = problem.weights[rows] / problem.weights[rows].sum()

    def best(chosen: Chosen) -> Split | None:
        weighed = (weighted.centred(moves[chosen], shares[chosen]) * shares[chosen])[None]
        splits = (
            best_split(column, ranks[name], chosen, weighed, shares[chosen], MOVED_GROUP_SHARE)
            for name, column in columns.items()
        )
        return max(filter(None, splits), key=lambda split: float(f"{split.gain:.6g}"), default=None)

    if (root := best(np.ones(len(rows), bool))) is None:
        return []
    first = root.first_side(positions[root.column.name])
    return [((root, side), best(first == side)) for side in (True, False)]


def _are_apart(inside: tuple[Floats, Floats], outside: tuple[Floats, Floats]) -> bool:
    """By Welch's test. Each side is its moves and their weights."""
    (own, rest), counts = (
        [float(weighted.mean(*side)) for side in (inside, outside)],
        [weighted.effective_count(weights) for _, weights in (inside, outside)],
    )
    if min(counts) < 2:
        return False
    variances = (
        weighted.sd(*side) ** 2 / (count - 1) for side, count in zip((inside, outside), counts, strict=True)
    )
    least = max(
        stdtrit(min(counts) - 1, 1 - _BY_CHANCE / 2) * np.sqrt(sum(variances)),
        _WORTH_SAYING * max(abs(own), abs(rest)),
    )
    return bool(abs(own - rest) > least)

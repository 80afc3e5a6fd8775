"""The split of one column that best sorts the rows by some values of theirs."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column, plain
from pdpreport.results.evidence_types import Condition
from pdpreport.results.pieces import Values


@dataclass(frozen=True)
class Split:
    column: Column
    marks: Floats  # the last on its first side, or the levels there
    gaps_first: bool
    gain: float

    def first_side(self, positions: Floats) -> NDArray[np.bool_]:
        holds = (
            np.isin(positions, self.marks)
            if self.column.kind == "categorical"
            else positions <= self.marks[0]
        )
        return np.where(np.isnan(positions), self.gaps_first, holds)

    def condition(self, is_first: bool) -> Condition:
        column = self.column
        if column.kind == "numeric":
            values: Values = (float(self.marks[0]),)
        else:
            nearest = np.searchsorted(column.marks.astype(float), self.marks)
            values = plain(column.at(column.marks[nearest]))
        return Condition(
            column.name,
            column.kind,
            values,
            is_first,
            bool(column.missing_share) and self.gaps_first == is_first,
        )


Ranked = tuple[Floats, Indices]  # a column's distinct marks in the rows, and each row's place among them
Way = tuple[tuple[Split, bool], ...]


def best_split(
    column: Column, ranked: Ranked, chosen: NDArray[np.bool_], weighed: Floats, shares: Floats, least: float
) -> Split | None:
    """`weighed` is (points, rows): the values less their mean, so a side's total alone gives the gain."""
    every_mark, is_level, codes = ranked[0], column.kind == "categorical", ranked[1][chosen]
    count = len(every_mark) + 1  # with the missing value last
    sizes, totals = (
        np.bincount(codes, shares, count),
        np.array([np.bincount(codes, point, count) for point in weighed]),
    )
    order = np.flatnonzero(sizes[:-1])
    if not len(order):
        return None
    if is_level:
        own = totals[:, order].T
        direction = np.linalg.svd(own / np.sqrt(sizes[order])[:, None], full_matrices=False)[2][0]
        scores = own @ direction * np.sign(direction[np.abs(direction).round(6).argmax()]) / sizes[order]
        order = order[np.argsort(scores.round(9), kind="stable")]

    best, running = None, np.cumsum(totals[:, order], axis=1)
    for gaps_first in (False, True) if sizes[-1] else (False,):
        first, total = (
            np.cumsum(sizes[order]) + gaps_first * sizes[-1],
            running + totals[:, -1:] if gaps_first else running,
        )
        second = shares.sum() - first
        gains = np.where(
            np.minimum(first, second) >= least,
            np.einsum("pm,pm->m", total, total) * (1 / first + 1 / second.clip(1e-12)),
            0,
        )
        at = int((gains >= gains.max() * (1 - 1e-6)).argmax())
        if gains[at] > (best.gain if best else 0):
            best = _split_at(column, every_mark[order], at, gaps_first, float(gains[at]))
    return best


def rank_marks(column: Column, positions: Floats) -> Ranked:
    missing = np.isnan(positions)
    if column.kind == "categorical":  # the rarer levels stay together, on the second side
        positions = np.where(np.isin(positions, column.heaviest()) | missing, positions, np.inf)
    marks = np.unique(positions[~missing])
    return marks, np.searchsorted(marks, positions)


def _split_at(column: Column, marks: Floats, at: int, gaps_first: bool, gain: float) -> Split:
    if column.kind == "categorical":
        first, second = marks[: at + 1], marks[at + 1 :]
        is_turned = np.isinf(first).any() or (0 < len(second) < len(first) and np.isfinite(second).all())
        return Split(column, np.sort(second if is_turned else first), gaps_first != bool(is_turned), gain)
    last = float(marks[at])
    if column.kind == "numeric" and at + 1 < len(marks) and abs(last) < 1e200:
        # The plainest number that parts the same rows.
        raised = (math.ceil(round(last * 10.0**digits, 6)) / 10.0**digits for digits in range(-9, 12))
        last = (
            last
            if column.marks.dtype.kind == "i"
            else next((edge for edge in raised if last <= edge < marks[at + 1]), last)
        )
    return Split(column, np.array([last]), gaps_first, gain)

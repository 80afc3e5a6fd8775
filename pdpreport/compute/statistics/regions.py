"""For whom the average curve is wrong: splits on other features that sort the rows' own curves by shape.

After Herbinger et al. (2022). Shapes are judged on the link scale, where the model has one.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.statistics.features import swept_features
from pdpreport.compute.statistics.interactions import link_statistics
from pdpreport.results.definitions import REGION_GAIN, REGION_GAP, REGION_SHARE
from pdpreport.results.evidence_types import Condition, Region, Regions
from pdpreport.results.pieces import Values

_ROWS, _FEWEST_ROWS, _POINTS = 1_000, 50, 10
_MOST_FEATURES = 30
_UNEVEN = 0.01  # of the predictions' spread
_LOGIT_WITHIN = 1e-9


@dataclass(frozen=True)
class _Split:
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


_Way = tuple[tuple[_Split, bool], ...]


def compute(run: Evaluation) -> tuple[Regions, ...]:
    rows, predictor = run.rows(_ROWS), run.problem.predictor
    unevenness = {
        each.name: max(each.spread.unevenness / run.yardstick) for each, _ in run.once(swept_features)
    }
    names = [
        name
        for name in sorted(unevenness, key=lambda name: -round(unevenness[name], 6))
        if unevenness[name] > _UNEVEN
    ]
    is_steady = not any(notice.code == "unsteady-model" for notice in run.problem.notices)
    if len(rows) < _FEWEST_ROWS or not names or not is_steady:
        return ()
    link = run.once(link_statistics)
    judged, yardstick = (run.on_link_scale, np.array(link.yardstick)) if link else (run, run.yardstick)
    assert judged
    names = [name for name in run.plan.grids if name in names[:_MOST_FEATURES]]
    positions = {name: column.positions(rows.frame[name]) for name, column in run.plan.columns.items()}
    grids = [_thinned(run.plan.grids[name].values).to_frame() for name in names]
    found = []
    for name, curves in zip(
        names, list(judged.engine.working_on("regions").curves(rows.frame, grids)), strict=True
    ):
        output = int((weighted.sd(_centred(curves), rows.weights).mean(axis=0) / yardstick).round(7).argmax())
        own = curves[:, :, output]
        # A probability that states no link may have one all the same.
        if (
            not link
            and predictor.quantity == "probability"
            and predictor.scale == "response"
            and _are_parallel_in_logit(own)
        ):
            continue
        others = {other: at for other, at in positions.items() if other != name}
        paths = _paths(run, _centred(own), rows.weights, others, REGION_GAP * yardstick[output])
        if paths:
            found.append(Regions(name, output, tuple(_region(run, name, path) for path in paths)))
    return tuple(found)


def _thinned(grid: pd.Series) -> pd.Series:
    return (
        grid
        if len(grid) <= 2 * _POINTS + 1
        else grid.take(np.linspace(0, len(grid) - 1, _POINTS).round().astype(np.intp)).reset_index(drop=True)
    )


def _centred(curves: Floats) -> Floats:
    return np.asarray(curves - curves.mean(axis=1, keepdims=True))


def _are_parallel_in_logit(curves: Floats) -> bool:
    usable = curves[((curves > _LOGIT_WITHIN) & (curves < 1 - _LOGIT_WITHIN)).all(axis=1)]
    return 2 * len(usable) > len(curves) and bool(
        _centred(np.log(usable / (1 - usable))).std(axis=0).max() < 0.01
    )


def _paths(
    run: Evaluation, curves: Floats, weights: Floats, others: Mapping[str, Floats], least_gap: float
) -> list[_Way]:
    """The way to each region, after at most two splits."""

    def best(chosen: NDArray[np.bool_]) -> _Split | None:
        shares = weights[chosen] / weights.sum()
        gaps = weighted.centred(curves[chosen], shares)
        splits = (
            _best_split(run.plan.columns[name], at[chosen], gaps, shares) for name, at in others.items()
        )
        split = max(filter(None, splits), key=lambda each: float(f"{each.gain:.6g}"), default=None)
        if split is None or not split.gain >= REGION_GAIN * (shares @ (gaps**2).sum(axis=1)) > 0:
            return None
        first = split.first_side(others[split.column.name][chosen])
        apart = weighted.mean(gaps[first], shares[first]) - weighted.mean(gaps[~first], shares[~first])
        return split if np.ptp(apart) >= least_gap else None

    root = best(np.ones(len(weights), bool))
    if root is None:
        return []
    first = root.first_side(others[root.column.name])
    below = {side: split for side in (True, False) if (split := best(first == side))}
    again = max(below, key=lambda side: float(f"{below[side].gain:.6g}"), default=None)
    return [
        ((root, side), *further)
        for side in (True, False)
        for further in ([((below[side], True),), ((below[side], False),)] if side == again else [()])
    ]


def _best_split(column: Column, positions: Floats, gaps: Floats, shares: Floats) -> _Split | None:
    """`gaps` are the rows' curves less their mean, so a side's total alone gives the gain."""
    missing, is_level = np.isnan(positions), column.kind == "categorical"
    if is_level:  # the rarer levels stay together, on the second side
        positions = np.where(np.isin(positions, column.heaviest()) | missing, positions, np.inf)
    marks, codes = np.unique(positions[~missing], return_inverse=True)
    if not len(marks):
        return None
    totals = weighted.totals(codes, (gaps * shares[:, None])[~missing], len(marks))
    sizes, order = np.bincount(codes, shares[~missing]), np.arange(len(marks))
    if is_level:
        direction = np.linalg.svd(totals / np.sqrt(sizes)[:, None], full_matrices=False)[2][0]
        order = np.argsort(
            (totals @ direction * np.sign(direction[np.abs(direction).round(6).argmax()]) / sizes).round(9),
            kind="stable",
        )
    best = None
    for gaps_first in (False, True)[: 1 + missing.any()]:
        first = np.cumsum(sizes[order]) + gaps_first * shares[missing].sum()
        total = np.cumsum(totals[order], axis=0) + gaps_first * (shares[missing] @ gaps[missing])
        second = shares.sum() - first
        allowed = np.minimum(first, second) >= REGION_SHARE
        gains = np.where(allowed, (total**2).sum(axis=1) * (1 / first + 1 / second.clip(1e-12)), 0)
        at = int((gains >= gains.max() * (1 - 1e-6)).argmax())
        if gains[at] > (best.gain if best else 0):
            best = _split_at(column, marks[order], at, gaps_first, float(gains[at]))
    return best


def _split_at(column: Column, marks: Floats, at: int, gaps_first: bool, gain: float) -> _Split:
    if column.kind == "categorical":
        first, second = marks[: at + 1], marks[at + 1 :]
        is_turned = np.isinf(first).any() or (0 < len(second) < len(first) and np.isfinite(second).all())
        return _Split(column, np.sort(second if is_turned else first), gaps_first != bool(is_turned), gain)
    last = float(marks[at])
    if column.kind == "numeric" and at + 1 < len(marks) and np.isfinite(last):
        # The plainest number that parts the same rows.
        raised = (float(np.ceil(np.round(last * 10.0**digits, 6)) / 10.0**digits) for digits in range(-9, 12))
        last = (
            last
            if column.marks.dtype.kind == "i"
            else next((each for each in raised if last <= each < marks[at + 1]), last)
        )
    return _Split(column, np.array([last]), gaps_first, gain)


def _region(run: Evaluation, name: str, path: _Way) -> Region:
    sides = [split.first_side(split.column.positions(split.column.series)) == side for split, side in path]
    chosen, weights = np.logical_and.reduce(sides), run.problem.weights
    rows, grid = run.part_of_rows(chosen, 1), run.plan.grids[name].values.to_frame()
    (curve,) = run.engine.working_on("regions").means(rows.frame, rows.weights, [grid])
    conditions = tuple(split.condition(side) for split, side in path)
    return Region(conditions, float(weights[chosen].sum() / weights.sum()), weighted.by_output(curve))

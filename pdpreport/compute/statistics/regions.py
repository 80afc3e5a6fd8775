"""For whom the average curve is wrong: splits on other features that sort the rows' own curves by shape.

After Herbinger et al. (2022). Shapes are judged on the link scale, where the model has one, and with any
offset or exposure held at one value.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import Rows
from pdpreport.compute.statistics.features import swept_features
from pdpreport.compute.statistics.interactions import link_statistics
from pdpreport.results.definitions import REGION_GAIN, REGION_GAP, REGION_SHARE
from pdpreport.results.evidence_types import Condition, Region, Regions
from pdpreport.results.pieces import Values

_ROWS, _FEWEST_ROWS, _POINTS = 1_000, 50, 10
_MOST_FEATURES = 30
_AT_A_TIME = 16_384  # rows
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


_Ranked = tuple[Floats, Indices]  # a column's distinct marks in the rows, and each row's place among them
_Way = tuple[tuple[_Split, bool], ...]


def compute(run: Evaluation) -> tuple[Regions, ...]:
    rows, predictor = run.held_rows(_ROWS), run.problem.predictor
    spread = _spread_by_features(run, rows)
    unevenness = {
        feature.name: max(feature.spread.unevenness / spread) for feature, _ in run.once(swept_features)
    }
    names = [
        name
        for name in sorted(unevenness, key=lambda name: -round(unevenness[name], 6))
        if unevenness[name] > _UNEVEN
    ]
    if len(rows) < _FEWEST_ROWS or not names or not run.is_steady:
        return ()
    link = run.once(link_statistics)
    judged, yardstick = (run.on_link_scale, np.array(link.yardstick)) if link else (run, spread)
    assert judged
    names = [name for name in run.plan.grids if name in names[:_MOST_FEATURES]]
    positions = {name: column.positions(rows.frame[name]) for name, column in run.plan.columns.items()}
    ranks = {name: _rank(run.plan.columns[name], at) for name, at in positions.items()}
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
        paths = _paths(run, _centred(own), rows.weights, others, ranks, REGION_GAP * yardstick[output])
        if paths:
            found.append((name, output, paths))
    return tuple(_with_curves(run, found)) if found else ()


def _spread_by_features(run: Evaluation, rows: Rows) -> Floats:
    """Without what an offset adds, beside which a real difference in shape could look small."""
    if not run.held:
        return run.yardstick
    spread = weighted.sd(run.predict(rows.frame), rows.weights) / run.unit
    return np.asarray(spread.clip(_UNEVEN * run.yardstick, run.yardstick))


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
    run: Evaluation,
    curves: Floats,
    weights: Floats,
    others: Mapping[str, Floats],
    ranks: Mapping[str, _Ranked],
    least_gap: float,
) -> list[_Way]:
    """The way to each region, after at most two splits."""

    def best(chosen: NDArray[np.bool_]) -> _Split | None:
        shares = weights[chosen] / weights.sum()
        gaps = weighted.centred(curves[chosen], shares)
        weighed = np.ascontiguousarray(gaps.T * shares)
        splits = (
            _best_split(run.plan.columns[name], ranks[name], chosen, weighed, shares) for name in others
        )
        split = max(filter(None, splits), key=lambda found: float(f"{found.gain:.6g}"), default=None)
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


def _best_split(
    column: Column, ranked: _Ranked, chosen: NDArray[np.bool_], weighed: Floats, shares: Floats
) -> _Split | None:
    """`weighed` is (points, rows): the curves less their mean, so a side's total alone gives the gain."""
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
            np.minimum(first, second) >= REGION_SHARE,
            np.einsum("pm,pm->m", total, total) * (1 / first + 1 / second.clip(1e-12)),
            0,
        )
        at = int((gains >= gains.max() * (1 - 1e-6)).argmax())
        if gains[at] > (best.gain if best else 0):
            best = _split_at(column, every_mark[order], at, gaps_first, float(gains[at]))
    return best


def _rank(column: Column, positions: Floats) -> _Ranked:
    missing = np.isnan(positions)
    if column.kind == "categorical":  # the rarer levels stay together, on the second side
        positions = np.where(np.isin(positions, column.heaviest()) | missing, positions, np.inf)
    marks = np.unique(positions[~missing])
    return marks, np.searchsorted(marks, positions)


def _split_at(column: Column, marks: Floats, at: int, gaps_first: bool, gain: float) -> _Split:
    if column.kind == "categorical":
        first, second = marks[: at + 1], marks[at + 1 :]
        is_turned = np.isinf(first).any() or (0 < len(second) < len(first) and np.isfinite(second).all())
        return _Split(column, np.sort(second if is_turned else first), gaps_first != bool(is_turned), gain)
    last = float(marks[at])
    if column.kind == "numeric" and at + 1 < len(marks) and abs(last) < 1e200:
        # The plainest number that parts the same rows.
        raised = (math.ceil(round(last * 10.0**digits, 6)) / 10.0**digits for digits in range(-9, 12))
        last = (
            last
            if column.marks.dtype.kind == "i"
            else next((edge for edge in raised if last <= edge < marks[at + 1]), last)
        )
    return _Split(column, np.array([last]), gaps_first, gain)


def _with_curves(run: Evaluation, found: Sequence[tuple[str, int, list[_Way]]]) -> Iterator[Regions]:
    """All regions' curves come from one more sweep of the rows."""
    rows, engine = run.rows(), run.engine.working_on("regions")
    grids = [run.plan.grids[name].values.to_frame() for name, _, _ in found]
    codes, totals = [_region_of(rows.frame, paths) for _, _, paths in found], [np.zeros(1)] * len(found)
    for part in (slice(at, at + _AT_A_TIME) for at in range(0, len(rows), _AT_A_TIME)):
        for number, curves in enumerate(engine.curves(rows.frame[part], grids)):
            members = (codes[number][part] == np.arange(len(found[number][2]))[:, None]) * rows.weights[part]
            totals[number] = totals[number] + np.einsum("gr,rpo->gpo", members, curves)
    weights = run.problem.weights
    for (name, output, paths), own, total in zip(found, codes, totals, strict=True):
        if np.bincount(own, minlength=len(paths)).min() < run.settings.min_rows:
            continue  # a heavy row can be a region by itself
        shares = np.bincount(_region_of(run.problem.frame, paths), weights) / weights.sum()
        means = total / np.bincount(own, rows.weights)[:, None, None]
        regions = (
            Region(
                tuple(split.condition(side) for split, side in path), float(share), weighted.by_output(curve)
            )
            for path, share, curve in zip(paths, shares, means, strict=True)
        )
        yield Regions(name, output, tuple(regions))


def _region_of(frame: pd.DataFrame, paths: Sequence[_Way]) -> Indices:
    def holds(split: _Split, side: bool) -> NDArray[np.bool_]:
        return np.asarray(split.first_side(split.column.positions(frame[split.column.name])) == side)

    return np.asarray(
        np.argmax([np.logical_and.reduce([holds(*step) for step in path]) for path in paths], axis=0)
    )

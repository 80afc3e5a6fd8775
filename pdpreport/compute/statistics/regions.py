"""For whom the average curve is wrong: splits on other features that sort the rows' own curves by shape.

After Herbinger et al. (2022). Shapes are judged on the link scale, where the model has one, and with any
offset or exposure held at one value.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import Rows
from pdpreport.compute.statistics.features import swept_features
from pdpreport.compute.statistics.interactions import link_statistics
from pdpreport.compute.statistics.splits import Ranked, Split, Way, best_split, rank_marks
from pdpreport.results.definitions import REGION_GAIN, REGION_GAP, REGION_SHARE
from pdpreport.results.evidence_types import Region, Regions

_ROWS, _FEWEST_ROWS, _POINTS = 1_000, 50, 10
_MOST_FEATURES = 30
_AT_A_TIME = 16_384  # rows
_UNEVEN = 0.01  # of the predictions' spread
_LOGIT_WITHIN = 1e-9


def compute(run: Evaluation) -> tuple[Regions, ...]:
    rows, predictor = run.held_rows(_ROWS), run.problem.predictor
    spread = _spread_by_features(run, rows)
    unevenness = {
        feature.name: max(feature.spread.unevenness / spread) for feature, _ in run.once(swept_features)
    }
    names = [
        name
        for name in sorted(unevenness, key=lambda name: -round(unevenness[name], 6))
        if unevenness[name] > _UNEVEN and name in run.plan.leading
    ]
    if len(rows) < _FEWEST_ROWS or not names or not run.is_steady:
        return ()
    link = run.once(link_statistics)
    judged, yardstick = (run.on_link_scale, np.array(link.yardstick)) if link else (run, spread)
    assert judged
    names = [name for name in run.plan.grids if name in names[:_MOST_FEATURES]]
    positions = {name: column.positions(rows.frame[name]) for name, column in run.plan.columns.items()}
    ranks = {name: rank_marks(run.plan.columns[name], at) for name, at in positions.items()}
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
        moved = {name, *run.plan.ties.followers(name)}
        others = {other: at for other, at in positions.items() if other not in moved}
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
    ranks: Mapping[str, Ranked],
    least_gap: float,
) -> list[Way]:
    """The way to each region, after at most two splits."""

    def best(chosen: NDArray[np.bool_]) -> Split | None:
        shares = weights[chosen] / weights.sum()
        gaps = weighted.centred(curves[chosen], shares)
        weighed = np.ascontiguousarray(gaps.T * shares)
        splits = (
            best_split(run.plan.columns[name], ranks[name], chosen, weighed, shares, REGION_SHARE)
            for name in others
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


def _with_curves(run: Evaluation, found: Sequence[tuple[str, int, list[Way]]]) -> Iterator[Regions]:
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


def _region_of(frame: pd.DataFrame, paths: Sequence[Way]) -> Indices:
    def holds(split: Split, side: bool) -> NDArray[np.bool_]:
        return np.asarray(split.first_side(split.column.positions(frame[split.column.name])) == side)

    return np.asarray(
        np.argmax([np.logical_and.reduce([holds(*step) for step in path]) for path in paths], axis=0)
    )

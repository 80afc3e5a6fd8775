"""Partial dependence of two features at once, and which of its cells have real rows near them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.grids import PAIR_POINTS
from pdpreport.compute.plan import Rows
from pdpreport.compute.weighted import numbers
from pdpreport.results.explanation import Pair


def pair_surfaces(run: Evaluation, rows: Rows, pairs: Sequence[tuple[str, str]]) -> Iterator[Pair]:
    engine, columns = run.engine.working_on("pairs"), run.plan.columns
    all_axes = [run.plan.pair_axes(pair) for pair in pairs]
    grids = [first.to_frame().merge(second.to_frame(), how="cross") for first, second in all_axes]
    for pair, axes, means in zip(pairs, all_axes, engine.means(rows.frame, rows.weights, grids), strict=True):
        surfaces = means.T.reshape(-1, len(axes[0]), len(axes[1]))
        yield Pair(
            features=pair,
            values=(plain(axes[0]), plain(axes[1])),
            pd=tuple(tuple(numbers(line) for line in surface) for surface in surfaces),
            supported=tuple(map(tuple, _supported([columns[name] for name in pair], axes).tolist())),
            rows=len(rows),
        )


def _supported(columns: Sequence[Column], axes: Sequence[pd.Series]) -> np.ndarray:
    """A cell is supported by a row in it or, along a finely cut number, in the next cell."""
    first, second = (_nearest(column, axis) for column, axis in zip(columns, axes, strict=True))
    filled = np.zeros((len(axes[0]) + 1, len(axes[1]) + 1), dtype=bool)
    filled[first, second] = True
    filled = filled[:-1, :-1]
    for dimension, (column, axis) in enumerate(zip(columns, axes, strict=True)):
        order = np.argsort(_on_axis(column, axis))
        if column.is_continuous and len(column.marks) > len(order) >= PAIR_POINTS // 2:
            along = np.moveaxis(filled, dimension, 0)
            along[order] = maximum_filter1d(along[order], size=3, axis=0)
    return filled


def _nearest(column: Column, axis: pd.Series) -> Indices:
    """Each row's point on the axis, or -1 where it has none."""
    positions, points = column.positions(column.series), _on_axis(column, axis)
    nearest = np.full(len(positions), -1)
    if len(points):
        order = np.argsort(points)
        nearest = order[np.searchsorted((points[order][:-1] + points[order][1:]) / 2, positions)]
        # A row supports its own level only, and a number no further off than the grid's widest step.
        reach = np.diff(points[order]).max(initial=0) if column.is_continuous else 0
        nearest[~(np.abs(points[nearest] - positions) <= reach) | column.is_aside(positions)] = -1
    for at, aside in enumerate(column.positions(axis)[len(points) :], start=len(points)):
        nearest[np.isnan(positions) if np.isnan(aside) else positions == aside] = at
    return nearest


def _on_axis(column: Column, axis: pd.Series) -> Floats:
    positions = column.positions(axis)
    return positions[~column.is_aside(positions)]

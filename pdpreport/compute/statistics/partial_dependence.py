"""Sweep each feature once, and reduce that sweep to its curve, its importance and its spread.

Importance is the standard deviation of PD over the feature's own distribution. The drawn grid leaves out
the tails, so the sweep also takes in points across the whole observed range.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.declaring import suspect_codes
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.grids import joined, merged, stored_marks
from pdpreport.compute.outliers import outlier_positions, sd_without
from pdpreport.compute.plan import Rows
from pdpreport.results.definitions import IMPORTANCE_VALUES
from pdpreport.results.explanation import Extreme, Strays
from pdpreport.results.pieces import Curve

_TAILS = np.array([0, 0.001, 0.005, 0.01, 0.025])
_WHOLE_RANGE = np.concatenate([_TAILS, np.linspace(0.05, 0.95, 19), 1 - _TAILS])
_HELD_AT_ONCE = 1_000  # points of every row's own curve
_OUTLIERS_MATTER = 0.1  # from this importance, as a share of the predictions' spread


@dataclass(frozen=True)
class Swept:
    """One feature's PD at the drawn grid, across its whole range, and at any further parts asked for."""

    column: Column
    values: pd.Series
    pd: Floats  # (values, outputs)
    parts: list[Indices]  # where the drawn grid and each further part lie in `values`
    own_curves: Floats  # (sampled rows, drawn points, outputs)
    whole: Curve | None = None  # what a later release is compared with; None if the drawn grid has it all


@dataclass(frozen=True)
class Importance:
    sd: Floats  # (outputs,)
    mean: Floats
    mean_if_present: Floats
    strays: Strays | None


def sweep_features(
    engine: Engine, rows: Rows, sample: Rows, requests: Sequence[tuple[Column, Sequence[pd.Series]]]
) -> Iterator[Swept]:
    """Each request is a column with its drawn grid and any further parts. `sample` lies within `rows`."""
    plans = [merged([*parts, _whole_range(column), stored_range(column)]) for column, parts in requests]
    grids = [values.to_frame() for values, _ in plans]
    if len(sample) == len(rows) and max(map(len, grids)) <= _HELD_AT_ONCE:
        answers = (
            (weighted.mean(curves, rows.weights), curves[:, at[0]])
            for (_, at), curves in zip(plans, engine.curves(rows.frame, grids), strict=True)
        )
    else:
        means = list(engine.means(rows.frame, rows.weights, grids))
        drawn = [grid.take(at[0]) for grid, (_, at) in zip(grids, plans, strict=True)]
        answers = (pair for pair in zip(means, engine.curves(sample.frame, drawn), strict=True))
    for (column, _), (values, at), (mean, curves) in zip(requests, plans, answers, strict=True):
        *parts, stored = at
        whole = Curve(plain(values.take(stored)), weighted.by_output(mean[stored]))
        # The stored points stay out of the importance, which is defined on the others.
        kept = np.unique(np.concatenate(parts))
        yield Swept(
            column,
            values.take(kept).reset_index(drop=True),
            mean[kept],
            [np.searchsorted(kept, part) for part in parts],
            curves,
            None if np.isin(stored, parts[0]).all() else whole,
        )


def importance(swept: Swept, yardstick: Floats, is_relative: bool) -> Importance:
    column, (at_marks, weights, marks, mean_if_present) = swept.column, _over_distribution(swept)
    mean, strays = weighted.mean(at_marks, weights), None
    # As shares of their mean, relativities rank alike whatever their bases.
    sizes = at_marks / np.abs(mean) if is_relative else at_marks
    sd = weighted.sd(sizes, weights)
    lead = int((sd / yardstick).round(9).argmax())
    far = outlier_positions(sizes[:, lead], weights, len(column.series))
    if len(far) and sd[lead] >= _OUTLIERS_MATTER * yardstick[lead]:
        if far[0] < len(marks):
            (furthest,) = plain(column.at(column.marks[[np.abs(column.marks - marks[far[0]]).argmin()]]))
        else:
            furthest = plain(column.asides())[far[0] - len(marks)]
        share = float(weights[far].sum() / weights.sum())
        strays = Strays(share, furthest, weighted.numbers(sd_without(far, sizes, weights)))
    return Importance(sd, mean, mean_if_present, strays)


def extremes(swept: Swept, output: int) -> tuple[Extreme, Extreme]:
    """The lowest and highest PD over the observed range and the drawn grid."""
    tried = np.concatenate([swept.parts[0], swept.parts[-1]])
    values, points = plain(swept.values.take(tried)), swept.pd[tried, output]
    low, high = int(points.argmin()), int(points.argmax())
    return Extreme(values[low], float(points[low])), Extreme(values[high], float(points[high]))


def _whole_range(column: Column) -> pd.Series:
    if column.is_continuous and len(column.marks) > IMPORTANCE_VALUES:
        return joined(column.at(column.quantiles(_WHOLE_RANGE)), column.asides())
    return joined(column.at(column.heaviest(IMPORTANCE_VALUES)), column.asides())


def stored_range(column: Column) -> pd.Series:
    """An undeclared code is among them, so that a later release can declare it."""
    marks = stored_marks(column)
    if column.is_continuous:
        suspected = column.marks[np.isin(column.marks, np.array(suspect_codes(column), dtype=float))]
        marks = np.unique(np.concatenate([marks, column.quantiles(_WHOLE_RANGE), suspected]))
    return joined(column.at(marks), column.asides())


def _thinned(column: Column, most: int = 20_000) -> tuple[Floats, Floats]:
    """The distribution with runs of neighbouring values replaced by their mean, if there are very many."""
    starts = np.arange(0, len(column.marks), -(-len(column.marks) // most))
    weights = np.add.reduceat(column.weights, starts)
    if len(starts) == len(column.marks):
        return column.marks.astype(float), weights
    return np.add.reduceat(column.marks * column.weights, starts) / weights, weights


def centred_curves(
    engine: Engine, rows: Rows, requests: Sequence[tuple[Column, pd.Series]]
) -> Iterator[Floats]:
    """Each on its grid, less its mean over the feature's own distribution: (points, outputs)."""
    plans = [merged([grid, _whole_range(column)]) for column, grid in requests]
    means = engine.means(rows.frame, rows.weights, [values.to_frame() for values, _ in plans])
    for (column, _), (values, at), points in zip(requests, plans, means, strict=True):
        at_marks, weights, _, _ = _over_distribution(Swept(column, values, points, at, points))
        yield points[at[0]] - weighted.mean(at_marks, weights)


def _over_distribution(swept: Swept) -> tuple[Floats, Floats, Floats, Floats]:
    """PD at the feature's values and at those aside; their weights; the values' marks; and their mean PD."""
    column = swept.column
    positions = column.positions(swept.values)
    present = np.flatnonzero(positions >= 0 if not column.is_continuous else ~column.is_aside(positions))
    present = present[np.argsort(positions[present])]
    if column.is_continuous:
        # Between swept points PD is read off the line that joins them, which is exact for a linear model.
        marks, weights = _thinned(column)
        at_marks = np.column_stack([np.interp(marks, positions[present], y) for y in swept.pd[present].T])
    else:
        marks = positions[present]
        at_marks, weights = swept.pd[present], column.weights[marks.astype(np.intp)]
    mean_if_present = weighted.mean(at_marks, weights)
    shares = [*column.special_shares, *([column.missing_share] if column.missing_share else [])]
    if shares:
        asides = [*(positions == code for code in column.special), np.isnan(positions)]
        at_marks = np.vstack([at_marks, *(swept.pd[aside][:1] for aside in asides[: len(shares)])])
        weights = np.append(weights / weights.sum() * (1 - sum(shares)), shares)
    return at_marks, weights, marks, mean_if_present

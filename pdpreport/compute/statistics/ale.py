"""Accumulated local effects (Apley and Zhu 2020).

Each row moves only from the lower to the upper edge of its own bin, and the bins' mean changes are added
up. So ALE stays near the data where PD does not. Its weakness: the errors of thin bins add up too.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.bins import given_edges
from pdpreport.compute.distributions import Column, describe_series, plain, without_codes
from pdpreport.compute.engines.sweep import Move
from pdpreport.compute.plan import Rows
from pdpreport.config.settings import Settings
from pdpreport.results.explanation import Ale

ALE_ROWS = 10_000


@dataclass(frozen=True)
class AlePlan:
    edges: pd.Series
    bins: Indices  # (rows,)
    weights: Floats  # zero for a row that is missing or outside the edges

    @property
    def move(self) -> Move:
        return self.edges.to_frame(), np.column_stack([self.bins, self.bins + 1])


def plan_ale(column: Column, rows: Rows, settings: Settings) -> AlePlan | None:
    """None for a feature without an order, or without two values to move between."""
    if column.kind == "categorical":
        return None
    series = rows.frame[column.name]
    if column.name in settings.breaks:
        edges = given_edges(column, settings)
        edges = edges[~column.is_aside(column.positions(edges))].reset_index(drop=True)
    else:
        # Edges come from the rows that will move, so that no bin is empty.
        own = column if series is column.series else _of_rows(column, rows)
        few = len(own.marks) <= settings.bins + 1
        edges = own.at(own.marks if few else own.quantiles(np.linspace(0, 1, settings.bins + 1)))
    if len(edges) < 2:
        return None
    cuts, positions = column.positions(edges), column.positions(series)
    inside = (positions >= cuts[0]) & (positions <= cuts[-1]) & ~column.is_aside(positions)
    bins = (np.searchsorted(cuts, positions) - 1).clip(0, len(cuts) - 2)
    return AlePlan(edges, bins, rows.weights * inside) if inside.any() else None


def accumulate(plan: AlePlan, moved: Floats, pd_at_edges: Floats, mean_pd: Floats) -> Ale:
    """`moved` is (rows, 2, outputs). The curve is shifted so that its mean over the rows is `mean_pd`."""
    count = len(plan.edges) - 1
    weights = np.bincount(plan.bins, plan.weights, count).astype(float)
    changes = weighted.totals(plan.bins, (moved[:, 1] - moved[:, 0]) * plan.weights[:, None], count)
    steps = changes / np.where(weights > 0, weights, 1)[:, None]
    curve = np.vstack([np.zeros_like(steps[:1]), np.cumsum(steps, axis=0)])
    curve += mean_pd - weighted.mean((curve[:-1] + curve[1:]) / 2, weights)
    return Ale(plain(plan.edges), weighted.by_output(curve), weighted.by_output(pd_at_edges))


def _of_rows(column: Column, rows: Rows) -> Column:
    """The column's distribution in these rows, with its own order and its special codes."""
    series = rows.frame[column.name]
    if column.is_continuous:
        return without_codes(describe_series(series, column.kind, rows.weights), column.special)
    present = describe_series(pd.Series(column.positions(series)), "numeric", rows.weights)
    return replace(column, marks=present.marks.astype(np.intp), weights=present.weights)

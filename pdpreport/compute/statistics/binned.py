"""The binned view: predictions and actuals of the rows as they are, by bin of one feature.

This is not partial dependence. It includes the effect of everything that varies with the feature.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, plain
from pdpreport.config.settings import Settings, Value
from pdpreport.errors import PdpReportError
from pdpreport.results.explanation import Bin

# role, lower, upper, level
_Label = tuple[Literal["range", "level", "missing", "other"], Value, Value, Value]


@dataclass(frozen=True)
class Outcomes:
    """For every row, on the response scale."""

    weights: Floats
    predicted: Floats  # (rows, shown outputs)
    actual: Floats | None


def given_edges(column: Column, settings: Settings) -> pd.Series:
    if not column.is_continuous:
        raise PdpReportError(f"{column.name!r} is a category, so it takes no breaks. Use values instead.")
    edges = column.parse(settings.breaks[column.name], "breaks")
    if not (np.diff(column.positions(edges)) > 0).all():
        raise PdpReportError(f"The breaks of {column.name!r} must rise from first to last.")
    return edges


def drawn_range(column: Column, grid: pd.Series) -> tuple[float, float]:
    """From the grid's lowest mark to its highest; the data's own range if the grid has no width."""
    marks = column.positions(grid.dropna())
    if len(np.unique(marks)) < 2:
        marks = column.marks
    return float(marks.min()), float(marks.max())


def binned_view(column: Column, grid: pd.Series, outcomes: Outcomes, settings: Settings) -> tuple[Bin, ...]:
    positions = column.positions(column.series)
    codes, labels = _cut(column, grid, positions, settings)
    codes[np.isnan(positions)] = len(labels)
    labels.append(("missing", None, None, None))

    count, weights = len(labels), outcomes.weights
    rows, weight = np.bincount(codes, minlength=count), np.bincount(codes, weights, count)
    predicted = _means(codes, outcomes.predicted, weights, count)
    sd = np.sqrt(_means(codes, (outcomes.predicted - predicted[codes]) ** 2, weights, count))
    actual, enough = predicted, np.zeros(count, dtype=bool)
    if outcomes.actual is not None:
        known = ~np.isnan(outcomes.actual).any(axis=1)
        actual = _means(codes[known], outcomes.actual[known], weights[known], count)
        enough = np.bincount(codes[known], minlength=count) >= settings.min_rows
    return tuple(
        Bin(
            *label,
            rows=int(rows[code]),
            weight=float(weight[code]),
            predicted=weighted.numbers(predicted[code]),
            predicted_sd=weighted.numbers(sd[code]),
            actual=weighted.numbers(actual[code]) if enough[code] else None,
        )
        for code, label in enumerate(labels)
        if rows[code]
    )


def _cut(
    column: Column, grid: pd.Series, positions: Floats, settings: Settings
) -> tuple[Indices, list[_Label]]:
    """Each row's bin. Bins are right-closed, and rows beyond the outer edges join the end bins."""
    if column.name in settings.breaks:
        given = given_edges(column, settings)
        edges, values = column.positions(given), plain(given)
    elif not column.is_continuous:
        kept = column.heaviest()
        codes = np.where(np.isin(positions, kept), np.searchsorted(kept, positions), len(kept))
        levels: list[_Label] = [("level", None, None, level) for level in plain(column.at(kept))]
        return codes, [*levels, ("other", None, None, None)]
    elif len(column.marks) <= settings.bins:
        codes = np.searchsorted(column.marks[:-1].astype(float), positions)
        return codes, [("level", value, value, value) for value in plain(column.at(column.marks))]
    else:
        low, high = drawn_range(column, grid)
        edges = np.linspace(low, high, settings.bins + 1)
        values = column.edge_values(edges)
    return np.searchsorted(edges[1:-1], positions), [("range", *ends, None) for ends in pairwise(values)]


def _means(codes: Indices, values: Floats, weights: Floats, count: int) -> Floats:
    weight = np.bincount(codes, weights, count)
    return weighted.totals(codes, values * weights[:, None], count) / np.where(weight > 0, weight, 1)[:, None]

"""Show why a curve is unreliable: a concrete example, and where the rows lie beside the closest partner."""

from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.independence.ranks import MISSING_PLACE, Places, Ranked
from pdpreport.results.explanation import Cells, Example, JointCounts
from pdpreport.results.pieces import Values

_FEWEST_ROWS = 10
_RARE = 0.05  # a tried value makes an example only if at most this share of the stretch's rows reach it
_CELLS = 12


def find_example(
    feature: Ranked, partner: Ranked, weights: Floats, grid: pd.Series, min_rows: int
) -> Example | None:
    """The stretch of the partner beside which one of the grid's values is rarest."""
    tried = feature.column.positions(grid)
    stretches, tried_places = int(partner.cells.max()) + 1, feature.place(tried)
    ranked: list[Any] = []
    for stretch in sorted(range(stretches), key=lambda at: at in (0, stretches - 1)):
        inside = np.flatnonzero(partner.cells == stretch)
        if len(inside) < max(min_rows, _FEWEST_ROWS) or not len(where := _stretch(partner, inside)):
            continue
        # An outermost bin of a number runs out to its extremes, which makes a vague example.
        vague = len(where) == 2 and stretch in (0, stretches - 1)
        if vague and ranked and min(ranked)[0][:2] == (0, False):
            continue
        present = weighted.mean(feature.places[inside] >= 0, weights[inside])
        describe = _by_range if feature.column.is_continuous and present >= 0.5 else _by_level
        usual, usual_share, reached, clarity = describe(feature, inside, weights, tried, tried_places)
        point = int(np.lexsort((-clarity, reached.round(2)))[0])
        if reached[point] <= _RARE:
            order = (round(float(reached[point]), 2), vague, -clarity[point] * np.sqrt(weights[inside].sum()))
            ranked.append((order, stretch, where, usual, usual_share, point, float(reached[point])))
    if not ranked:
        return None
    _, _, where, usual, usual_share, point, share = min(ranked)
    return Example(
        _values(partner.column, where), _values(feature.column, usual), usual_share, plain(grid)[point], share
    )


def joint_counts(feature: Ranked, partner: Ranked, weights: Floats) -> JointCounts:
    (across, own, width), (up, other, height) = _cells(feature), _cells(partner)
    drawn = (own >= 0) & (other >= 0)
    counts = np.bincount(own[drawn] * height + other[drawn], weights[drawn], width * height)
    shares = (counts / weights.sum()).reshape(width, height).round(5)
    return JointCounts(across, up, tuple(weighted.numbers(row) for row in shares))


def _values(column: Column, positions: Floats) -> Values:
    if column.series.dtype == np.float64 and np.isfinite(positions).all():  # they are their own positions
        return tuple(positions.tolist())
    return plain(column.observed_at(positions))


def _stretch(partner: Ranked, inside: Indices) -> Floats:
    """One position or two ends; nothing for the lump of rare levels, or for infinities."""
    ends = _one_or_two(partner.positions[inside].min(), partner.positions[inside].max())
    is_lump = partner.column.kind == "categorical" and len(np.unique(partner.positions[inside])) > 1
    return ends[:0] if is_lump or np.isinf(ends).any() else ends


def _one_or_two(low: float, high: float) -> Floats:
    return np.array([low, high] if low < high else [low])


def _by_range(
    feature: Ranked, inside: Indices, weights: Floats, tried: Floats, tried_places: Places
) -> tuple[Floats, float, Floats, Floats]:
    """What is usual and its share; per tried value, the share that reaches it and how far out it is."""
    present, weights = feature.places[inside] >= 0, weights[inside]
    positions = np.where(present, feature.positions[inside], np.nan)
    tried = np.where(tried_places < 0, np.nan, tried)
    marks = feature.column.marks
    ends = weighted.quantiles(positions[present], weights[present], [0.05, 0.95]).clip(marks[0], marks[-1])
    below, above = tried < ends[0], tried > ends[1]
    reaching = np.where(below, positions[:, None] <= tried, positions[:, None] >= tried)
    reached = np.where(below | above, weighted.mean(reaching, weights), 1.0)
    at, end_places = tried_places.clip(MISSING_PLACE), feature.place(ends)
    distance = np.maximum(end_places[0] - at, at - end_places[1]).astype(float)
    usual_share = float(weighted.mean((positions >= ends[0]) & (positions <= ends[1]), weights))
    return _one_or_two(*ends), usual_share, reached, distance


def _by_level(
    feature: Ranked, inside: Indices, weights: Floats, tried: Floats, tried_places: Places
) -> tuple[Floats, float, Floats, Floats]:
    """As `_by_range`, where a tried value is the more telling the commoner it is elsewhere."""
    levels, codes = np.unique(feature.positions[inside], return_inverse=True)
    shares = np.bincount(codes, weights[inside]) / weights[inside].sum()
    usual = levels[[shares.argmax()]]
    if feature.column.is_continuous:  # mostly missing or coded here, so any amount at all is the rare thing
        matches = feature.places[:, None].clip(max=0) == tried_places.clip(max=0)
    else:
        matches = (feature.positions[:, None] == tried) | (
            np.isnan(feature.positions[:, None]) & np.isnan(tried)
        )
    reached = weighted.mean(matches[inside], weights[inside])
    overall = weighted.mean(matches, weights)
    # A level that is rare everywhere says nothing about the partner.
    reached = np.where(reached < overall / 3, reached, 1.0)
    return usual, float(shares.max()), reached, overall


def _cells(feature: Ranked) -> tuple[Cells, Indices, int]:
    """An axis of the joint chart, each row's cell on it (-1 where it is not drawn), and the cell count."""
    column, positions = feature.column, feature.positions
    if column.is_continuous and len(column.marks) > _CELLS:
        ends = column.quantiles([0.02, 0.98])
        low, high = (ends if len(ends) == 2 else column.marks[[0, -1]]).astype(float)
        edges = np.linspace(low, high, _CELLS + 1)
        if column.kind == "numeric" and high - low <= 2 * _CELLS and not (column.marks % 1).any():
            edges = np.arange(low - 0.5, high + 1)
        codes = np.where(
            (positions >= low) & (positions <= high), np.searchsorted(edges[1:-1], positions), -1
        )
        cells, count = Cells(column.edge_values(edges), ()), len(edges) - 1
    else:
        kept = column.heaviest(_CELLS if column.is_continuous else 8)
        codes = np.where(np.isin(positions, kept), np.searchsorted(kept, positions), -1)
        cells, count = Cells((), plain(column.at(kept))), len(kept)
    for at, code in enumerate(column.special):
        codes[positions == code] = count + at
    asides = plain(column.asides()) if column.missing_share or len(column.special) else ()
    codes[np.isnan(positions)] = count + len(asides) - 1
    return Cells(cells.edges, (*cells.levels, *asides)), codes, count + len(asides)

"""The chart of a pair of features."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.render.blocks import HALF_WIDTH, Chart
from pdpreport.results.explanation import Feature, Pair
from pdpreport.results.pieces import Values
from pdpreport.topics import axes
from pdpreport.topics.labels import Labels
from pdpreport.topics.maps import MapAxis, draw_map, map_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES = 4


def pair_chart(pair: Pair, output: int, labels: Labels) -> Chart:
    """Lines where one feature has few values, since heights are easier to compare than shades."""

    def suits_lines(name: str) -> tuple[bool, bool, int]:
        count = len(pair.values[pair.features.index(name)])
        return count <= _MOST_LINES, axes.axis_of(labels.features[name]) == "levels", -count

    names = sorted(pair.features, key=suits_lines)
    title = f"Average {labels.quantity(output)} by {' and '.join(map(labels.name, names))}"
    if not suits_lines(names[1])[0]:
        across, up, surface = _map(pair, names, output, labels)
        values = map_values(across, up, surface, labels.exact)
        return Chart(
            lambda ax: draw_pair(ax, pair, names, output, labels),
            HALF_WIDTH,
            min(up.height(across), 200),
            title,
            values=values,
        )
    along, by = (labels.features[name] for name in names)
    values_along, values_by, surface, supported = _turned(pair, names, output)
    if axes.axis_of(along) != "levels":
        places = [
            math.nan if along.is_aside(value) else axes.positions(along, (value,))[0]
            for value in values_along
        ]
        supported = _bridged(supported, places)
    curves = [
        (
            f"{labels.name(by.name)}: {labels.amount(by.name, values_by[at])}",
            values_along,
            np.where(supported, surface, math.nan)[:, at].tolist(),
        )
        for at in np.argsort(axes.positions(by, values_by), kind="stable")
    ]
    # A pair's relativities are to the mean prediction, and not to the feature's base.
    chart = axes.overlay_chart(along, output, curves, labels, title)

    def draw(ax: "Axes") -> None:
        chart.draw(ax)
        (ax.set_xlabel if axes.axis_of(along) == "levels" else ax.set_title)(
            axes.short(axes.quantity_title(labels, output), 50)
        )

    return replace(chart, draw=draw)


def draw_pair(ax: "Axes", pair: Pair, names: Sequence[str], output: int, labels: Labels) -> None:
    """As a map, with the first of `names` running across."""
    across, up, surface = _map(pair, names, output, labels)
    bar = ax.figure.colorbar(draw_map(ax, across, up, surface, axes.quantity_title(labels, output)), ax=ax)
    ax.set_ylabel(axes.short(up.title, 30), parse_math=False)
    axes.format_axis(bar.ax.yaxis, labels.style)


def _turned(
    pair: Pair, names: Sequence[str], output: int
) -> tuple[Values, Values, Floats, NDArray[np.bool_]]:
    surface, supported = np.array(pair.pd[output]), np.array(pair.supported)
    if tuple(names) == pair.features:
        return *pair.values, surface, supported
    return pair.values[1], pair.values[0], surface.T, supported.T


def _map(pair: Pair, names: Sequence[str], output: int, labels: Labels) -> tuple[MapAxis, MapAxis, Floats]:
    *values, surface, supported = _turned(pair, names, output)
    (across, columns), (up, rows) = (
        _axis(labels.features[name], own, labels) for name, own in zip(names, values, strict=True)
    )
    return across, up, np.where(supported, surface, math.nan)[np.ix_(columns, rows)]


def _axis(feature: Feature, values: Values, labels: Labels) -> tuple[MapAxis, list[int]]:
    """With the order of the values along it."""
    title = labels.axis_label(feature.name)
    if axes.axis_of(feature) == "levels":
        every = axes.level_order(feature, most=len(feature.curve.values))
        order = sorted(
            range(len(values)), key=lambda at: every.index(values[at]) if values[at] in every else -1
        )
        return MapAxis(title, levels=[labels.value(feature.name, values[at]) for at in order]), order
    asides = [labels.value(feature.name, value) for value in values if feature.is_aside(value)]
    places = np.array(axes.positions(feature, values[: len(values) - len(asides)]))
    centres = np.sort(places)
    middles = (centres[:-1] + centres[1:]) / 2
    edges = [*(centres - 0.5), *(centres + 0.5)]
    if len(middles):
        edges = [2 * centres[0] - middles[0], *middles, 2 * centres[-1] - middles[-1]]
    axis = MapAxis(
        title, list(map(float, edges)), asides, labels.style_of(feature.name), feature.kind == "date"
    )
    return axis, [*np.argsort(places).tolist(), *range(len(places), len(values))]


def _bridged(supported: NDArray[np.bool_], places: Sequence[float]) -> NDArray[np.bool_]:
    """(points, lines). A hole of a point or two would only break a line into scraps."""
    order, filled = np.argsort(places)[: np.isfinite(places).sum()], supported.copy()
    for line, column in enumerate(supported[order].T):
        for before, after in pairwise(np.flatnonzero(column)):
            filled[order[before:after], line] |= after - before <= 3
    return filled

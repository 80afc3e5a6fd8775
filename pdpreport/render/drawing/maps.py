"""Draw values on two features as shaded cells."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.render.charts.looks import AMBER, INK, RAMP, RULE
from pdpreport.render.charts.specs import Map, MapAxis
from pdpreport.render.drawing.axes import (
    Scale,
    Ticks,
    bottom_axis,
    fitted_ticks,
    label_width,
    number_ticks,
    widened,
)
from pdpreport.render.drawing.canvas import Canvas, shortened, text_width
from pdpreport.review.wording.numbers import Style


def draw_map(chart: Map) -> Canvas:
    canvas, values = Canvas(chart.width, chart.height), np.array(chart.values, dtype=float)
    steps = _steps(values, chart.key, chart.style)
    key_width = 0 if chart.key == "none" else label_width(steps) + 8
    up_names = [shortened(level, 0.5 * chart.width) for level in chart.up.levels]
    up_ticks = _ticks(chart.up, chart.height, upright=True)
    left = max([label_width(up_ticks), *map(text_width, up_names)]) + 2
    right = chart.width - 0.5 - key_width
    x, columns = _cells(chart.across, left, right)

    names = [shortened(level, 0.55 * chart.height) for level in chart.across.levels]
    widest = max(map(text_width, names), default=0)
    upright = x is None and widest > 1.05 * (columns[0, 1] - columns[0, 0])
    floor, top = (max(widest + 2, 5) if upright else 5), chart.height - 1.2
    y, rows = _cells(chart.up, *((top, floor) if chart.downwards else (floor, top)))

    _shade(canvas, values, columns, rows, [step for step, _ in steps], dotted=chart.key == "steps")
    if x:
        bottom_axis(canvas, x, _ticks(chart.across, x.end - x.start), floor)
    for name, ends in zip(names, columns[len(columns) - len(names) :], strict=True):
        half = 0 if upright else text_width(name) / 2
        at = min(ends.mean(), chart.width - half), floor - (1.2 if upright else 2.8)
        canvas.text(*at, name, "right" if upright else "center", upright=upright)
    if y:
        canvas.lines([[(left - 0.9, y.at(tick)), (left, y.at(tick))] for tick, _ in up_ticks], RULE, 0.5)
        for tick, label in up_ticks:
            canvas.text(left - 1.5, y.at(tick), label, "right")
    for name, ends in zip(up_names, rows[len(rows) - len(up_names) :], strict=True):
        canvas.text(left - 1.2, ends.mean(), name, "right", INK)
    canvas.lines([[(left, top), (left, floor), (right, floor)]], RULE, 0.5)
    for first, last, letter in chart.boxes:
        canvas.boxes(
            [(columns[first, 0], columns[last, 1], rows[last, 1], rows[first, 0])], "none", AMBER, 1.3
        )
        canvas.text(columns[first].mean(), rows[first].mean(), letter, colour=INK)
    if key_width:
        _draw_key(canvas, steps, right + 4, top)
    return canvas


def _cells(axis: MapAxis, start: float, end: float) -> tuple[Scale | None, Floats]:
    """The scale of the axis's numbers, if it has any, and both ends of every cell."""
    if not len(axis.edges):
        edges = np.linspace(start, end, len(axis.levels) + 1)
        return None, np.c_[edges[:-1], edges[1:]]
    # Beside numbers, the levels are the special codes and the missing value.
    aside = min(0.28 * (end - start), 14, 0.5 * (end - start) / max(len(axis.levels), 1))
    scale = Scale(*widened(axis.edges[0], axis.edges[-1]), start, end - aside * len(axis.levels))
    cells = np.c_[scale(axis.edges[:-1]), scale(axis.edges[1:])]
    ends = end - aside * np.arange(len(axis.levels))[::-1]
    return scale, np.vstack([cells, np.c_[ends - 0.45 * aside, ends]])


def _ticks(axis: MapAxis, length: float, upright: bool = False) -> Ticks:
    if not len(axis.edges):
        return []
    low, high = widened(axis.edges[0], axis.edges[-1])
    whole = high - low >= 2 and not (np.array(axis.edges) * 2 % 1).any()
    return fitted_ticks(low, high, length * (1.5 if upright else 1), axis.is_date, whole, axis.style)


def _steps(values: Floats, key: str, style: Style) -> Ticks:
    """The edges of the shades, at round numbers."""
    known = values[~np.isnan(values)]
    if key == "unit":
        return [(step / 10, f"{step / 10:g}") for step in (0, 1, 2, 3, 4, 5, 6, 8, 10)]
    if key == "none":  # shares of rows, spaced so that thinly filled cells still show
        return [(float(edge), "") for edge in np.linspace(0, 1, len(RAMP) + 1) ** 2 * known.max(initial=0)]
    low, high = widened(known.min(), known.max()) if len(known) else (0.0, 1.0)
    for most in range(12, 1, -1):
        inner = number_ticks(low, high, most, style=style)
        if len(inner) <= 11:
            break
    return [(low, ""), *((tick, label) for tick, label in inner if low < tick < high), (high, "")]


@cache
def _colours(count: int) -> list[str]:
    channels = [[int(colour[at : at + 2], 16) for colour in RAMP] for at in (1, 3, 5)]
    places = np.linspace(0, len(RAMP) - 1, count)
    return [
        "#" + "".join(f"{round(np.interp(at, range(len(RAMP)), each)):02x}" for each in channels)
        for at in places
    ]


def _shade(
    canvas: Canvas, values: Floats, columns: Floats, rows: Floats, edges: Sequence[float], dotted: bool
) -> None:
    shades = np.where(np.isnan(values), -1, np.searchsorted(edges[1:-1], values, side="right"))
    for shade, colour in enumerate(_colours(len(edges) - 1)):
        cells = [(*columns[i], *rows[j]) for i, j in np.argwhere(shades == shade)]
        canvas.boxes(cells, colour, colour, 0.2)  # the edge closes the seams that viewers leave
    if dotted:
        canvas.dots([(columns[i].mean(), rows[j].mean()) for i, j in np.argwhere(shades < 0)], RULE, 0.22)


def _draw_key(canvas: Canvas, steps: Ticks, left: float, top: float) -> None:
    height = min(4.6, (top - 3) / (len(steps) - 1))
    floor = top - 1 - height * (len(steps) - 1)
    for at, colour in enumerate(_colours(len(steps) - 1)):
        canvas.boxes([(left, left + 2.8, floor + at * height, floor + (at + 1) * height)], colour)
    for at, (_, label) in enumerate(steps):
        if label:
            canvas.text(left + 3.8, floor + at * height, label, "left")

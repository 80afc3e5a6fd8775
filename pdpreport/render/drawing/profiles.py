"""Draw predictions along one feature."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pdpreport.base.arrays import Floats
from pdpreport.render.charts.looks import (
    AMBER,
    BAR,
    GRID,
    INK,
    OWN_CURVE,
    PALE_AMBER,
    RED,
    RULE,
    THIN,
    Look,
    tint,
)
from pdpreport.render.charts.specs import Aside, Bars, Profile, Series
from pdpreport.render.drawing.axes import Scale, bottom_axis, fitted_ticks, label_width, number_ticks, widened
from pdpreport.render.drawing.canvas import Canvas, shortened, text_width
from pdpreport.review.wording.numbers import percent

BAND_TINT, WHISKER_TINT, EDGE_TINT = 0.22, 0.55, 0.6
EDGE_DASH = (1.2, 2.4)
LEVEL_LINE = 2.7
_AXIS, _STRIP, _SHARES = 5.0, 4.5, 14.0


@dataclass(frozen=True)
class _Across:
    """A numeric axis, and the places beside it."""

    scale: Scale
    asides: Sequence[tuple[Aside, tuple[float, float]]]  # each with its two ends

    def __call__(self, values: ArrayLike) -> tuple[Floats, NDArray[np.bool_]]:
        """Where each value lies, and whether that is aside."""
        values = np.asarray(values, dtype=float)
        places, is_aside = self.scale(values), np.zeros(len(values), bool)
        for aside, ends in self.asides:
            there = np.isnan(values) if math.isnan(aside.x) else values == aside.x
            places[there], is_aside[there] = sum(ends) / 2, True
        return places, is_aside


def draw_profile(profile: Profile) -> Canvas:
    canvas = Canvas(profile.width, profile.height)
    (_down_levels if profile.axis == "levels" else _along_numbers)(canvas, profile)
    return canvas


def _prediction_limits(profile: Profile) -> tuple[float, float]:
    parts = [np.array(series.y, dtype=float) for series in profile.series]
    # A thin point's wide interval would flatten all the rest, so it is cut off at the edge instead.
    parts += [
        np.array(each)[~_thin(series)]
        for series in profile.series
        for each in (series.low, series.high)
        if len(each)
    ]
    drawn = np.concatenate([*parts, [math.nan if profile.reference is None else profile.reference]])
    drawn = drawn[~np.isnan(drawn)].clip(*profile.bounds)
    low, high = widened(*_ends(drawn), profile.least_span)
    shift = max(profile.bounds[0] - low, 0) + min(profile.bounds[1] - high, 0)
    return widened(low + shift, high + shift, margin=0.06)


def _along_numbers(canvas: Canvas, profile: Profile) -> None:
    all_x = np.concatenate([series.x for series in profile.series])
    present = all_x[~np.isnan(all_x) & ~np.isin(all_x, [each.x for each in profile.asides])]
    low, high = _prediction_limits(profile)
    floor, top = _AXIS + (_STRIP + 1 if profile.bars else 0), profile.height - 1.2
    y_ticks = number_ticks(
        low, high, 8 if top - floor > 45 else 6 if top - floor > 28 else 4, style=profile.style
    )
    left, right = label_width(y_ticks) + 1.5, profile.width - 0.5
    y, ends = Scale(low, high, floor, top), widened(*_ends(present), margin=0.025)
    widths = np.array([max(text_width(each.label), 5.5) + 1.5 for each in profile.asides])
    widths *= min(1, 0.55 * (right - left) / max(widths.sum(), 1))
    edges = right - widths.sum() + np.concatenate([[0], np.cumsum(widths)])
    asides = [
        (each, (start + 1, end)) for each, (start, end) in zip(profile.asides, pairwise(edges), strict=True)
    ]
    x = _Across(Scale(*ends, left, edges[0] - 1.5 * bool(asides)), asides)

    _mark_unlikely(canvas, profile.marked, x, floor, top)
    for series in profile.series:
        _draw_spread(canvas, series, x, y, profile.bounds)
    stretches = [(x.scale.start, x.scale.end), *(place for _, place in asides)]
    canvas.lines(
        [[(a, y.at(tick)), (b, y.at(tick))] for tick, _ in y_ticks for a, b in stretches], "#d5dbe0", 0.3
    )
    if profile.reference is not None:
        canvas.lines(
            [[(a, y.at(profile.reference)), (b, y.at(profile.reference))] for a, b in stretches], RULE, 0.7
        )
    for tick, label in y_ticks:
        canvas.text(left - 1.2, y.at(tick), label, "right")
    if profile.bars:
        _draw_bars(canvas, profile.bars, x)
    if len(present):
        ticks = fitted_ticks(
            *ends, x.scale.end - left, profile.axis == "date", not (present % 1).any(), profile.along
        )
        clear = [
            (tick, label)
            for tick, label in ticks
            if not asides or x.scale.at(tick) + text_width(label) / 2 < edges[0] + 1
        ]
        bottom_axis(canvas, x.scale, clear, _AXIS)
    for aside, place in asides:
        bottom_axis(canvas, Scale(0, 1, *place), [(0.5, aside.label)], _AXIS)
    for series in profile.series:
        _draw_series(canvas, series, x, y)
    for stretch in profile.failed:
        start, end = np.sort(x(stretch)[0])
        canvas.lines(
            [[(start, floor + 1.6), (start, floor), (end + 0.1, floor), (end + 0.1, floor + 1.6)]], RED, 1.3
        )
    _draw_rings(canvas, [(x([a])[0][0], y.at(b)) for a, b in profile.rings])


def _mark_unlikely(
    canvas: Canvas, marked: Sequence[tuple[float, bool]], x: _Across, floor: float, top: float
) -> None:
    (places, is_aside), marks = (
        x([at for at, _ in marked]),
        np.array([mark for _, mark in marked], dtype=bool),
    )
    order = np.flatnonzero(~is_aside)[np.argsort(places[~is_aside])]
    edges = np.concatenate([[x.scale.start], (places[order][:-1] + places[order][1:]) / 2, [x.scale.end]])
    stretches = [(edges[run[0]], edges[run[-1] + 1]) for run in _runs(marks[order])]
    stretches += [ends for _, ends in x.asides if sum(ends) / 2 in places[is_aside & marks]]
    canvas.boxes([(*stretch, floor, top) for stretch in stretches], PALE_AMBER)
    canvas.boxes([(*stretch, top, top + 0.7) for stretch in stretches], AMBER)


def _draw_spread(canvas: Canvas, series: Series, x: _Across, y: Scale, bounds: tuple[float, float]) -> None:
    if not len(series.low):
        return
    across, is_aside = x(series.x)
    low, high = (y(np.clip(each, *bounds)).clip(y.start, y.end) for each in (series.low, series.high))
    single = is_aside | (series.around == "whiskers")
    joined = np.flatnonzero(~single)[np.argsort(across[~single])]
    edges = [np.c_[across, each][joined] for each in (low, high)]
    if len(joined) and series.around == "band":
        canvas.polygons([np.vstack([edges[0], edges[1][::-1]])], tint(series.look.colour, BAND_TINT))
    elif len(joined):
        canvas.lines(edges, tint(series.look.colour, EDGE_TINT), 0.6, EDGE_DASH)
    _draw_ranges(canvas, series, np.stack([np.c_[across, low], np.c_[across, high]], axis=1), single)


def _draw_ranges(
    canvas: Canvas, series: Series, ends: NDArray[np.float64], wanted: NDArray[np.bool_]
) -> None:
    """At single points. `ends` is (points, low and high, x and y)."""
    wanted, colour = wanted & ~np.isnan(ends).any(axis=(1, 2)), series.look.colour
    if series.around == "edges":
        canvas.dots(ends[wanted].reshape(-1, 2), tint(colour, EDGE_TINT), 0.3)
    elif series.around == "band":
        canvas.lines(ends[wanted], tint(colour, BAND_TINT), 6)
    else:
        thin = _thin(series)
        canvas.lines(ends[wanted & ~thin], tint(colour, WHISKER_TINT), 0.8)
        canvas.lines(ends[wanted & thin], tint(THIN, WHISKER_TINT), 0.8)


def _draw_series(canvas: Canvas, series: Series, x: _Across, y: Scale) -> None:
    across, is_aside = x(series.x)
    order = np.argsort(across)
    points, thin, is_aside = np.c_[across, y(series.y)][order], _thin(series)[order], is_aside[order]
    is_known = ~np.isnan(points).any(axis=1)
    runs, look = _runs(is_known & ~is_aside), series.look
    if series.form != "point":
        canvas.lines([points[run] for run in runs if len(run) > 1], look.colour, look.width, look.dash)
    marked = [at for run in runs for at in run if series.form != "line" or len(run) == 1]
    marked += list(np.flatnonzero(is_known & is_aside))
    radius = 0.25 if look == OWN_CURVE else 0.6 if len(marked) > 12 else 0.8
    _draw_markers(canvas, look, points[marked], thin[marked], radius)


def _draw_markers(
    canvas: Canvas, look: Look, points: NDArray[np.float64], thin: NDArray[np.bool_], radius: float
) -> None:
    canvas.markers(points[thin].tolist(), replace(look, colour=THIN), radius)
    canvas.markers(points[~thin].tolist(), look, radius)


def _thin(series: Series) -> NDArray[np.bool_]:
    return np.array(series.thin, dtype=bool) if len(series.thin) else np.zeros(len(series.x), bool)


def _draw_rings(canvas: Canvas, centres: Sequence[tuple[float, float]]) -> None:
    canvas.polygons([ring(centre, 1.9) for centre in centres], "none", RED, 0.9)


def ring(centre: tuple[float, float], radius: float) -> NDArray[np.float64]:
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    return np.asarray(np.c_[np.cos(angles), np.sin(angles)] * radius + centre)


def _draw_bars(canvas: Canvas, bars: Bars, across: _Across) -> None:
    x = across.scale
    lower, upper, shares = x(bars.lower), x(bars.upper), np.array(bars.shares)
    if len(shares) and (lower == upper).all():
        half = np.clip(0.42 * np.diff(np.unique(lower)).min(initial=99), 0.2, 2.2)
        lower, upper = lower - half, upper + half
    else:
        lower, upper = lower + 0.12, upper - 0.12
    columns = np.c_[lower, upper, shares][(shares > 0) & (upper >= x.start) & (lower <= x.end)].tolist()
    for aside, (start, end) in across.asides:
        if aside.share and end - start > 4.5:  # in words, since one such bar would dwarf the rest
            canvas.text((start + end) / 2, _AXIS + 2, percent(aside.share, "<", ">"))
    tallest = max((share for _, _, share in columns), default=1)
    canvas.boxes([(a, b, _AXIS, _AXIS + max(_STRIP * share / tallest, 0.25)) for a, b, share in columns], BAR)


def _down_levels(canvas: Canvas, profile: Profile) -> None:
    names = [
        [shortened(line, 0.55 * profile.width) for line in level.split("\n")] for level in profile.levels
    ]
    left = max(text_width(line) for lines in names for line in lines) + 2
    right, top = profile.width - (_SHARES if profile.bars else 2), profile.height - 0.5
    x = Scale(*_prediction_limits(profile), left, right)
    # Each level has room for its lines, and an equal share of what is left.
    needed = LEVEL_LINE * np.array(list(map(len, names)))
    heights = needed + (top - _AXIS - needed.sum()) / len(names)
    middles = top - np.cumsum(heights) + heights / 2
    ticks = fitted_ticks(x.low, x.high, right - left, style=profile.style)

    def rows(levels: Sequence[float]) -> NDArray[np.float64]:
        return np.asarray(middles[np.array(levels, dtype=np.intp)])

    unlikely = [
        (middles[int(at)] - heights[int(at)] / 2, middles[int(at)] + heights[int(at)] / 2)
        for at, mark in profile.marked
        if mark
    ]
    canvas.boxes([(left, right, *ends) for ends in unlikely], PALE_AMBER)
    canvas.boxes([(left - 0.7, left, *ends) for ends in unlikely], AMBER)
    canvas.lines([[(x.at(tick), top), (x.at(tick), _AXIS)] for tick, _ in ticks], "#d5dbe0", 0.3)
    canvas.lines([[(left, up), (right, up)] for up in middles], GRID, 0.3)
    if profile.reference is not None:
        canvas.lines([[(x.at(profile.reference), top), (x.at(profile.reference), _AXIS)]], RULE, 0.7)
    bottom_axis(canvas, x, ticks, _AXIS)
    for middle, lines in zip(middles, names, strict=True):
        for at, line in enumerate(lines):
            canvas.text(left - 1.6, middle + LEVEL_LINE * ((len(lines) - 1) / 2 - at), line, "right", INK)
    if profile.bars:
        start, longest = right + 2.5, max(profile.bars.shares) or 1
        canvas.lines([[(start, top), (start, _AXIS)]], RULE, 0.5)
        ends = [
            (start + 4.5 * share / longest, up)
            for up, share in zip(middles, profile.bars.shares, strict=True)
        ]
        canvas.boxes([(start, end, up - 0.9, up + 0.9) for end, up in ends], BAR)
        for (end, up), share in zip(ends, profile.bars.shares, strict=True):
            canvas.text(end + 0.6, up, percent(share, "<", ">"), "left")

    for series in profile.series:
        if len(series.low):
            reach = [
                np.c_[x(np.clip(each, *profile.bounds)).clip(left, right), rows(series.x)]
                for each in (series.low, series.high)
            ]
            _draw_ranges(canvas, series, np.stack(reach, axis=1), np.ones(len(series.x), bool))
    for series in profile.series:
        points = np.c_[x(series.y), rows(series.x)]
        drawn = ~np.isnan(points[:, 0])
        _draw_markers(
            canvas, series.look, points[drawn], _thin(series)[drawn], 0.3 if series.look == OWN_CURVE else 0.9
        )
    for stretch in profile.failed:
        first, last = rows(stretch)
        canvas.lines([[(left + 1.6, first), (left, first), (left, last), (left + 1.6, last)]], RED, 1.3)
    _draw_rings(canvas, [(x.at(value), middles[int(at)]) for at, value in profile.rings])


def _ends(values: NDArray[np.float64]) -> tuple[float, float]:
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)


def _runs(mask: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """The positions of each unbroken run of True."""
    found = np.flatnonzero(mask)
    return np.split(found, np.flatnonzero(np.diff(found) > 1) + 1) if len(found) else []

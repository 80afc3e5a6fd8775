"""Draw predictions along one feature."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pdpreport.render.charts.looks import AMBER, BAR, GRID, INK, OWN_CURVE, PALE_AMBER, RULE, tint
from pdpreport.render.charts.specs import Bars, Profile, Series
from pdpreport.render.drawing.axes import Scale, bottom_axis, fitted_ticks, label_width, number_ticks, widened
from pdpreport.render.drawing.canvas import Canvas, shortened, text_width
from pdpreport.review.wording.numbers import percent

BAND_TINT, WHISKER_TINT = 0.17, 0.3
_AXIS, _STRIP, _MISSING = 5.0, 7.0, 13.0


def draw_profile(profile: Profile) -> Canvas:
    canvas = Canvas(profile.width, profile.height)
    (_down_levels if profile.axis == "levels" else _along_numbers)(canvas, profile)
    for number, (across, up) in enumerate(profile.callouts, start=1):
        canvas.dots([(across * profile.width, up * profile.height)], INK, 2)
        canvas.text(across * profile.width, up * profile.height, str(number), colour="#ffffff")
    return canvas


def _prediction_limits(profile: Profile) -> tuple[float, float]:
    drawn = np.concatenate(
        [part for series in profile.series for part in (series.y, series.low, series.high)]
    )
    drawn = drawn[~np.isnan(drawn)].clip(*profile.bounds)
    low, high = widened(*_ends(drawn), profile.least_span)
    shift = max(profile.bounds[0] - low, 0) + min(profile.bounds[1] - high, 0)
    return widened(low + shift, high + shift, margin=0.05)


def _along_numbers(canvas: Canvas, profile: Profile) -> None:
    all_x = np.concatenate([series.x for series in profile.series])
    has_missing, present = bool(np.isnan(all_x).any()), all_x[~np.isnan(all_x)]
    low, high = _prediction_limits(profile)
    floor, top = _AXIS + (_STRIP + 1 if profile.bars else 0), profile.height - 1.2
    y_ticks = number_ticks(low, high, 8 if top - floor > 40 else 6)
    left, right = label_width(y_ticks) + 1.5, profile.width - 0.5
    y = Scale(low, high, floor, top)
    ends = widened(*_ends(present), margin=0.025)
    x = Scale(*ends, left, right - _MISSING * has_missing)
    aside = (right - _MISSING + 3, right)

    _mark_unlikely(canvas, profile.marked, x, aside, floor, top)
    for series in profile.series:
        _draw_spread(canvas, series, x, y, sum(aside) / 2, profile.bounds)
    stretches = [(x.start, x.end), aside] if has_missing else [(x.start, x.end)]
    canvas.lines(
        [[(a, y.at(tick)), (b, y.at(tick))] for tick, _ in y_ticks for a, b in stretches], "#d5dbe0", 0.3
    )
    for tick, label in y_ticks:
        canvas.text(left - 1.2, y.at(tick), label, "right")
    if profile.bars:
        _draw_bars(canvas, profile.bars, x, aside)
    if len(present):
        ticks = fitted_ticks(*ends, x.end - x.start, profile.axis == "date", whole=not (present % 1).any())
        bottom_axis(canvas, x, ticks, _AXIS)
    if has_missing:
        bottom_axis(canvas, Scale(0, 1, *aside), [(0.5, "missing")], _AXIS)
    for series in profile.series:
        _draw_series(canvas, series, x, y, sum(aside) / 2)


def _mark_unlikely(
    canvas: Canvas,
    marked: Sequence[tuple[float, bool]],
    x: Scale,
    aside: tuple[float, float],
    floor: float,
    top: float,
) -> None:
    points = sorted(point for point in marked if not np.isnan(point[0]))
    centres = x([at for at, _ in points])
    edges = np.concatenate([[x.start], (centres[:-1] + centres[1:]) / 2, [x.end]])
    stretches = [
        (edges[run[0]], edges[run[-1] + 1])
        for run in _runs(np.array([mark for _, mark in points], dtype=bool))
    ]
    stretches += [aside for at, mark in marked if np.isnan(at) and mark]
    canvas.boxes([(*stretch, floor, top) for stretch in stretches], PALE_AMBER)
    canvas.boxes([(*stretch, top, top + 0.7) for stretch in stretches], AMBER)


def _draw_spread(
    canvas: Canvas, series: Series, x: Scale, y: Scale, aside: float, bounds: tuple[float, float]
) -> None:
    if not len(series.low):
        return
    across, low, high = x(series.x), y(np.clip(series.low, *bounds)), y(np.clip(series.high, *bounds))
    single = np.isnan(across) | series.whiskers
    banded = np.flatnonzero(~single)[np.argsort(across[~single])]
    if len(banded):
        outline = np.vstack([np.c_[across, low][banded], np.c_[across, high][banded[::-1]]])
        canvas.polygons([outline], tint(series.look.colour, BAND_TINT))
    whiskers = np.c_[np.nan_to_num(across, nan=aside), low, high][single]
    strength, width = (WHISKER_TINT, 1.6) if series.whiskers else (BAND_TINT, 7)
    canvas.lines([[(at, a), (at, b)] for at, a, b in whiskers], tint(series.look.colour, strength), width)


def _draw_series(canvas: Canvas, series: Series, x: Scale, y: Scale, aside: float) -> None:
    points = np.c_[x(series.x), y(series.y)]
    points = points[np.argsort(points[:, 0])]
    runs = _runs(~np.isnan(points).any(axis=1))
    if series.form != "point":
        look = series.look
        canvas.lines([points[run] for run in runs if len(run) > 1], look.colour, look.width, look.dash)
    marked = [points[at] for run in runs for at in run if series.form != "line" or len(run) == 1]
    marked += [np.array([aside, up]) for across, up in points if np.isnan(across) and not np.isnan(up)]
    radius = 0.25 if series.look == OWN_CURVE else 0.62 if len(marked) > 12 else 0.85
    canvas.markers([tuple(point) for point in marked], series.look, radius)


def _draw_bars(canvas: Canvas, bars: Bars, x: Scale, aside: tuple[float, float]) -> None:
    lower, upper, shares = x(bars.lower), x(bars.upper), np.array(bars.shares)
    if len(shares) and (lower == upper).all():
        half = np.clip(0.42 * np.diff(np.unique(lower)).min(initial=99), 0.2, 2.2)
        lower, upper = lower - half, upper + half
    else:
        lower, upper = lower + 0.12, upper - 0.12
    columns = np.c_[lower, upper, shares][(shares > 0) & (upper >= x.start) & (lower <= x.end)].tolist()
    if bars.missing_share:  # in words, since one bar for all gaps would dwarf the rest
        canvas.text(sum(aside) / 2, _AXIS + 2, percent(bars.missing_share, "<", ">"))
    tallest = max((share for _, _, share in columns), default=1)
    canvas.boxes([(a, b, _AXIS, _AXIS + max(_STRIP * share / tallest, 0.25)) for a, b, share in columns], BAR)


def _down_levels(canvas: Canvas, profile: Profile) -> None:
    names = [shortened(level, 0.34 * profile.width) for level in profile.levels]
    left, right = max(map(text_width, names)) + 2.5, profile.width - (20 if profile.bars else 2)
    x = Scale(*_prediction_limits(profile), left, right)
    y = Scale(-0.5, len(names) - 0.5, profile.height - 0.5, _AXIS)
    ticks, row = fitted_ticks(x.low, x.high, right - left), (y.start - y.end) / len(names)

    unlikely = [(y.at(at + 0.5), y.at(at - 0.5)) for at, mark in profile.marked if mark]
    canvas.boxes([(left, right, *ends) for ends in unlikely], PALE_AMBER)
    canvas.boxes([(left - 0.7, left, *ends) for ends in unlikely], AMBER)
    canvas.lines([[(x.at(tick), y.start), (x.at(tick), y.end)] for tick, _ in ticks], "#d5dbe0", 0.3)
    canvas.lines([[(left, y.at(at)), (right, y.at(at))] for at in range(len(names))], GRID, 0.3)
    bottom_axis(canvas, x, ticks, _AXIS)
    for at, name in enumerate(names):
        canvas.text(left - 1.8, y.at(at), name, "right", INK)
    if profile.bars:
        canvas.lines([[(right + 3, y.start), (right + 3, y.end)]], RULE, 0.5)
        longest, half = max(profile.bars.shares) or 1, min(row * 0.3, 1.3)
        ends = [(right + 3 + 8 * share / longest, y.at(at)) for at, share in enumerate(profile.bars.shares)]
        canvas.boxes([(right + 3, end, up - half, up + half) for end, up in ends], BAR)
        for (end, up), share in zip(ends, profile.bars.shares, strict=True):
            canvas.text(end + 0.8, up, percent(share, "<", ">"), "left")

    for series in profile.series:
        spans = zip(
            y(series.x),
            x(np.clip(series.low, *profile.bounds)),
            x(np.clip(series.high, *profile.bounds)),
            strict=False,
        )
        strength, width = (WHISKER_TINT, 1.6) if series.whiskers else (BAND_TINT, min(7, 2 * row))
        canvas.lines([[(a, up), (b, up)] for up, a, b in spans], tint(series.look.colour, strength), width)
    for series in profile.series:
        points = [(a, b) for a, b in zip(x(series.y), y(series.x), strict=True) if not np.isnan(a)]
        canvas.markers(
            points, series.look, 0.3 if series.look == OWN_CURVE else 0.85 if series.whiskers else 1.05
        )


def _ends(values: NDArray[np.float64]) -> tuple[float, float]:
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)


def _runs(mask: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """The positions of each unbroken run of True."""
    found = np.flatnonzero(mask)
    return np.split(found, np.flatnonzero(np.diff(found) > 1) + 1) if len(found) else []

"""What is drawn around a curve: bands, bars, shading, numbers and breaches."""

import math
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpreport.render.colours import AMBER, BAR, INK, MUTED, PALE_AMBER, RED
from pdpreport.topics import axes
from pdpreport.topics.checks.lines import BreachShown
from pdpreport.topics.curves import words
from pdpreport.topics.curves.drawing import BARS, Drawing, Reach, breach_heights, curve_at, opposites
from pdpreport.topics.curves.view import View
from pdpreport.topics.dependence.reliability import marked_points
from pdpreport.topics.labels import Labels
from pdpreport.topics.levels import level_shares

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SLOT_BAR = 0.08  # of the grid's width


def draw_reach(ax: "Axes", reach: Reach, view: View, colour: Any) -> Any:
    """An interval is filled, and the rows' range is dotted. Gives a line that stands for it."""
    ruler, grid = view.ruler, view.feature.curve.values
    x, single = ruler.at(grid), np.array([ruler.is_slot(value) for value in grid])
    joined = np.flatnonzero(~single)[np.argsort(x[~single])]
    dotted: dict[str, Any] = {"color": MUTED, "linestyle": (0, (1, 1.6)), "linewidth": 0.8, "zorder": 1.8}
    pale: dict[str, Any] = {
        "color": colour,
        "alpha": 0.16,
        "linewidth": 5,
        "solid_capstyle": "butt",
        "zorder": 1.6,
    }
    gaps = np.full(len(x), math.nan)
    along, across = np.c_[x, x, gaps][single].ravel(), np.c_[reach.low, reach.high, gaps][single].ravel()
    (line,) = ax.plot(*ruler.xy(along, across), **(pale if reach.is_interval else dotted))
    if len(joined) and reach.is_interval:
        x, low, high = x[joined], reach.low[joined], reach.high[joined]
        ax.fill([*x, *x[::-1]], [*low, *high[::-1]], color=colour, alpha=0.16, linewidth=0, zorder=1.6)
        (line,) = ax.plot(x[-1:], high[-1:], color=colour, alpha=0.6)
    elif len(joined):
        line = ax.plot(x[joined], np.c_[reach.low, reach.high][joined], **dotted)[1]
    return line


def draw_bars(ax: "Axes", view: View) -> None:
    """Where the rows lie, against the edge of the Axes and not against its scale."""
    ruler, histogram, by_slot = view.ruler, view.feature.histogram, level_shares(view.feature)
    shares, slots = np.array([by_slot.get(slot, 0.0) for slot in ruler.slots]), ruler.at(ruler.slots)
    lower, upper = slots - 0.25, slots + 0.25
    if not ruler.by_level:
        lower, upper = (ruler.scaled(ruler.at(ends)) for ends in (histogram.lower, histogram.upper))
        step = float(np.clip(np.diff(lower).min(initial=_SLOT_BAR), 0.01, _SLOT_BAR))
        half = np.where(lower == upper, 0.4 * step, -0.002)
        # A code's bar is wider than the others, and has the area that its share calls for.
        lower = ruler.unscaled(np.append(lower - half, ruler.scaled(slots) - _SLOT_BAR / 2))
        upper = ruler.unscaled(np.append(upper + half, ruler.scaled(slots) + _SLOT_BAR / 2))
        shares = np.append(histogram.shares, shares * step / _SLOT_BAR)
    tops, kept = BARS * shares / (shares.max(initial=0) or 1), shares > 0
    outline = np.c_[lower, lower, upper, upper][kept].ravel(), np.outer(tops[kept], [0, 1, 1, 0]).ravel()
    against = ax.get_yaxis_transform() if ruler.by_level else ax.get_xaxis_transform()
    ax.fill(*ruler.xy(*outline), color=BAR, linewidth=0, transform=against, zorder=1.2)


def shade_unlikely(ax: "Axes", view: View) -> None:
    ruler, grid = view.ruler, view.feature.curve.values
    points = zip(ruler.at(grid).tolist(), map(ruler.is_slot, grid), marked_points(view.feature), strict=True)
    drawn = sorted(point for point in points if not math.isnan(point[0]))
    along = [at for at, is_slot, _ in drawn if not is_slot]
    stretches, done = [], 0
    for (is_slot, is_marked), run in groupby(drawn, key=lambda point: point[1:]):
        places = [at for at, _, _ in run]
        if is_marked and ruler.by_level:
            stretches.append((places[0] - 0.5, places[-1] + 0.5))
        elif is_marked and is_slot:
            stretches.append(
                tuple(ruler.unscaled(np.add(ruler.scaled([places[0], places[-1]]), [-0.06, 0.06])))
            )
        elif is_marked:  # out to halfway to the next point on each side
            before, after = along[max(done - 1, 0)], along[min(done + len(places), len(along) - 1)]
            stretches.append(((before + places[0]) / 2, (places[-1] + after) / 2))
        done += len(places)
    for stretch in stretches:
        (ax.axhspan if ruler.by_level else ax.axvspan)(*stretch, color=PALE_AMBER, linewidth=0, zorder=0.2)
    if not stretches:
        return
    start, end = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
    style: dict[str, Any] = {"color": AMBER}
    if ruler.by_level:
        level = ruler.slots[round(start + 0.5)]
        axes.note_row(ax, "unlikely rows", start + 0.5, [view.at(level)], **style)
        return
    is_left = start + end < sum(ax.get_xlim())
    x, side = (start, "left") if is_left else (end, "right")
    heights = np.interp(x, ruler.at(view.values), view.pd[view.output])
    is_high = heights > np.mean(ax.get_ylim()) or view.breaches or view.change
    y, level = (BARS + 0.01, "bottom") if is_high else (0.99, "top")
    ax.text(x, y, " unlikely rows ", ha=side, va=level, transform=ax.get_xaxis_transform(), **style)


def draw_opposites(ax: "Axes", view: View, labels: Labels) -> None:
    contrast, grid, ruler = view.reading.contrast, view.feature.curve, view.ruler
    for (name, end), rise in zip(opposites(view, labels), (1, -1), strict=False):
        assert contrast
        x = ruler.at([grid.values[contrast.start], grid.values[contrast.end]])
        head = ruler.xy(x[1], end)
        _arrow(ax, ruler.xy(x[0], grid.pd[view.output][contrast.start]), head, INK)
        side, offset = "right" if x[1] > x[0] else "left", (0, 7 * rise)
        if ruler.by_level:
            side, offset = "left" if rise > 0 else "right", (2 * rise, -7 if x[1] > x[0] else 7)
            side = "center" if abs(axes.share_of_axes(ax, head)[0] - 0.5) > 0.2 else side
        ax.annotate(name, head, offset, textcoords="offset points", ha=side, va="center")


def label_points(ax: "Axes", drawing: Drawing, colour: Any) -> None:
    """The numbers that the heading and the lines quote, each at its point."""
    view, ruler = drawing.view, drawing.view.ruler
    quoted = [] if opposites(view, drawing.labels) else words.quoted_turns(view)
    middle = float(np.mean(view.heights(view.turns or view.values)))
    for value in dict.fromkeys([*quoted, *view.far]):
        y, (x,) = view.at(value), ruler.at([value])
        neighbours = [
            turn
            for turn in view.turns
            if value in view.turns and abs(view.turns.index(turn) - view.turns.index(value)) == 1
        ]
        is_high = y > (view.at(neighbours[0]) if neighbours else middle)
        if ruler.by_level:
            others = [
                line.points[line.values.index(value)] for line in drawing.series[1:] if value in line.values
            ]
            near = [other for other in others if abs(other - y) < 0.2 * np.ptp(ax.get_xlim()) and other != y]
            is_high = near[0] < y if near else is_high
            offset, across, down = (
                (6 if is_high else -6, 0),
                "left" if is_high else "right",
                "center_baseline",
            )
        else:
            share = axes.share_of_axes(ax, (x, y))[0]
            across = "left" if share < 0.06 else "right" if share > 0.94 else "center"
            offset, down = (0, 2 if is_high else -3), "bottom" if is_high else "top"
        text = words.height_text(view, value, drawing.labels, with_unit=False)
        weight = "bold" if value in quoted else "normal"
        ax.annotate(
            text,
            ruler.xy(x, y),
            offset,
            textcoords="offset points",
            ha=across,
            va=down,
            color=colour,
            fontweight=weight,
            zorder=5,
        )


def mark_breach(ax: "Axes", shown: BreachShown, drawing: Drawing, is_named: bool) -> None:
    """The average's breach is drawn on the curve. That of rows is not the curve's, so only its stretch is."""
    view, ruler, ends = drawing.view, drawing.view.ruler, (shown.breach.start, shown.breach.end)
    colour, x = AMBER if shown.is_waived else RED, ruler.at(ends)
    middle = float(x.mean() if ruler.by_level else ruler.unscaled(ruler.scaled(x).mean()))
    if shown.whom != "average":
        edge = 0.98 if ruler.by_level else BARS + 0.03
        against = ax.get_yaxis_transform() if ruler.by_level else ax.get_xaxis_transform()
        bracket: dict[str, Any] = {
            "marker": "_" if ruler.by_level else "|",
            "markeredgewidth": 1.1,
            "markersize": 5,
        }
        ax.plot(*ruler.xy(x, [edge, edge]), color=colour, linewidth=1.3, transform=against, **bracket)
        low, high = ax.get_xlim() if ruler.by_level else ax.get_ylim()
        point = ruler.xy(middle, low + edge * (high - low))
        if not is_named and not ruler.by_level:
            across = axes.share_of_axes(ax, point)[0]
            side = "left" if across < 0.25 else "right" if across > 0.75 else "center"
            text = shown.label.split(";")[0]
            ax.text(
                middle,
                edge + 0.025,
                text,
                ha=side,
                va="bottom",
                color=colour,
                transform=against,
            )
    else:
        y = breach_heights(shown, drawing)
        point = ruler.xy(middle, y.mean())
        shown_share = float(np.diff(curve_at(view, ends))[0] / ((y[1] - y[0]) or 1))  # by the line itself
        if any(map(ruler.is_slot, ends)) or shown_share < 0.7:
            _arrow(ax, ruler.xy(x[0], y[0]), ruler.xy(x[1], y[1]), colour)
        else:
            along = ruler.at(view.values)
            stretch = np.sort([*x, *along[(x.min() < along) & (along < x.max())]])
            heights = np.interp([*stretch, middle], along, view.pd[view.output])
            dots: dict[str, Any] = {"marker": "o", "markersize": 3.5, "markevery": [0, -1]}
            ax.plot(stretch, heights[:-1], color=colour, linewidth=2.8, zorder=4, **dots)
            point = middle, heights[-1]
    if is_named:
        axes.call_out(ax, shown.label, point, colour)


def _arrow(ax: "Axes", tail: tuple[float, float], head: tuple[float, float], colour: str) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.1, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", head, tail, arrowprops=style, annotation_clip=False, zorder=4)

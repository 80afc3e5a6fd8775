"""A feature's curve: on its card, on the first page and in the overview."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.base.words import capitalised
from pdpreport.config.settings import Value
from pdpreport.render.blocks import Chart, Row, Table, feature_anchor
from pdpreport.render.colours import AMBER, BAR, BLUE, GREY, INK, MUTED, PALE_AMBER, RED, RULE, SERIES
from pdpreport.results.definitions import BAND
from pdpreport.results.pieces import Values
from pdpreport.topics import axes
from pdpreport.topics.axes import Scale
from pdpreport.topics.checks.lines import BreachShown
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.curves import words
from pdpreport.topics.curves.view import View, breach_direction, unconfirmed_moves
from pdpreport.topics.dependence.reliability import marked_points
from pdpreport.topics.labels import Labels
from pdpreport.topics.levels import level_shares
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARS, _STRIP = 0.08, 0.17  # shares of the Axes: for the rows' bars, and for those and a label above them
_MOST_BASELINES, _LEVELS_IF_SMALL = 3, 7
_SLOT_BAR = 0.08  # of the grid's width
_REFITTED = "If refitted"


@dataclass(frozen=True)
class Series:
    name: str
    values: Values
    points: Sequence[float]
    look: int
    style: dict[str, Any]
    is_baseline: bool = False


@dataclass(frozen=True)
class Reach:
    """A range around the curve, on its grid."""

    name: str
    low: Floats
    high: Floats
    is_interval: bool


@dataclass(frozen=True)
class Drawing:
    """All that a chart of one view shows."""

    view: View
    labels: Labels
    series: Sequence[Series]  # the curve comes first
    reaches: Sequence[Reach]
    is_small: bool = False
    beside: Sequence[float] = ()  # what a neighbouring chart needs of the scale that they share
    more_rows: int = 0  # likewise, under the levels

    @property
    def scale(self) -> Scale:
        view, ruler = self.view, self.view.ruler
        on_grid = ~np.isnan(ruler.at(view.feature.curve.values))
        points: list[Any] = [np.array(line.points)[~np.isnan(ruler.at(line.values))] for line in self.series]
        points += [edge[on_grid] for reach in self.reaches for edge in (reach.low, reach.high)]
        points += [np.array(line[view.output])[on_grid] for line in view.feature.spread.lines]
        points += [_breach_heights(shown, self) for shown in view.breaches if shown.whom == "average"]
        points += [[end for _, end in _opposites(view, self.labels)], self.beside]
        return axes.scale_for(np.concatenate(points), self.labels, view.output)

    @property
    def callout_lines(self) -> int:
        """Of the words above the scale."""
        view = self.view
        return view.breaches[0].label.count("\n") + 1 if view.breaches else int(self.names_change)

    @property
    def names_change(self) -> bool:
        view = self.view
        return bool(view.change) and not (view.breaches or view.ruler.by_level or self.is_small)

    @property
    def has_key(self) -> bool:
        """The section's note says what a small chart's band is."""
        reaches = [reach for reach in self.reaches if not (self.is_small and reach.is_interval)]
        return bool(self.series[1:] or reaches or self.view.feature.spread.lines)

    def height(self, usual: float) -> float:
        ruler = self.view.ruler
        if self.is_small and ruler.by_level:
            return 9 + 3.7 * max(len(ruler.slots), 3) + (4 if self.has_key else 0)
        return ruler.height(usual) + (3.5 * (self.callout_lines + self.more_rows) if ruler.by_level else 0)

    def draw_scale(self, ax: "Axes") -> None:
        """With room for the bars and the words, so that a neighbouring chart lines up."""
        by_level, line = self.view.ruler.by_level, 1.2 / axes.size_in_ems(ax)[1]
        if by_level:
            rows, share = len(self.view.ruler.slots) + self.more_rows, min(line * self.callout_lines, 0.5)
            ax.set_ylim(rows - 0.5, -0.5 - rows * share / (1 - share))
        headroom = 0.1 if by_level else min(line * (self.callout_lines + 0.7), 0.4)
        self.scale.draw(
            ax, by_level, _STRIP if by_level else min(max(_STRIP, _BARS + 0.9 * line), 0.3), headroom
        )


def drawn_outputs(view: View, labels: Labels) -> list[int]:
    """Classes share an axis, as far as the looks go. Other outputs have their own units."""
    importance = view.feature.importance if labels.explanation.prediction.classes else ()
    others = sorted(range(len(importance)), key=lambda output: -importance[output])
    return list(dict.fromkeys([view.output, *others]))[: axes.MOST_CURVES]


def drawing_of(view: View, review: Review, is_full: bool = False, is_alone: bool = False) -> Drawing:
    """`is_alone` leaves out the other classes."""
    labels, feature = review.labels, view.feature
    outputs = [view.output] if is_alone else drawn_outputs(view, labels)
    series: list[Series] = []
    for output in outputs:
        known = ~np.isnan(view.pd[output])
        values = tuple(value for value, is_known in zip(view.values, known, strict=True) if is_known)
        name, style = _own_name(labels), dict[str, Any](zorder=3)
        if outputs[1:]:  # a class has the same look in every chart, as far as the looks go
            look = output if len(feature.importance) <= axes.MOST_CURVES else len(series)
            name, style = labels.output_name(output), {"color": f"C{look}", "zorder": 3}
            style |= {"linewidth": 1.0, "markersize": 3.5, "zorder": 2} if series else {"linestyle": "-"}
        series.append(
            Series(name, values, view.pd[output][known].tolist(), look if outputs[1:] else 0, style)
        )
    return Drawing(view, labels, [*series, *_overlays(view, labels)], list(_reaches(view, labels, is_full)))


def curve_chart(drawing: Drawing, width: float, height: float) -> Chart:
    view, labels = drawing.view, drawing.labels
    quantity, along = quantity_title(drawing), labels.axis_label(view.name)

    def draw(ax: "Axes") -> None:
        draw_curve(ax, drawing)
        if not drawing.is_small:
            axes.set_titles(ax, view.ruler, quantity, along)
        elif along != labels.name(view.name) and not view.ruler.by_level:  # the heading has all but the unit
            ax.set_xlabel(axes.short(labels.style_of(view.name).unit, 40))

    subject = capitalised(labels.quantity(view.output))
    title = f"{subject} by {labels.name(view.name)}"
    if not labels.is_relative:
        title = f"Partial dependence of the {labels.quantity(view.output)} on {labels.name(view.name)}"
    return Chart(
        draw, width, drawing.height(height), title, words.description(view, labels), values_of(drawing)
    )


def quantity_title(drawing: Drawing) -> str:
    view, labels = drawing.view, drawing.labels
    is_shared = drawing.series[0].name != _own_name(labels)
    return axes.quantity_title(labels, None if is_shared else view.output, view.feature)


def values_of(drawing: Drawing) -> Table:
    view, grid = drawing.view, drawing.view.feature.curve
    own, *others = drawing.series
    points = dict(zip(grid.values, grid.pd[view.output], strict=True)) | dict(
        zip(own.values, own.points, strict=True)
    )
    curves: list[tuple[str, Values, Sequence[float]]] = [(own.name, tuple(points), list(points.values()))]
    curves += [(line.name, line.values, line.points) for line in others]
    for reach in drawing.reaches:
        curves += [
            (f"{reach.name}, {end}", grid.values, edge.tolist())
            for end, edge in (("low", reach.low), ("high", reach.high))
        ]
    return axes.values_table(view.feature, curves, drawing.labels, view.ruler)


def draw_curve(ax: "Axes", drawing: Drawing) -> None:
    """The first line on the Axes is the curve."""
    view, labels, ruler = drawing.view, drawing.labels, drawing.view.ruler
    lines = [
        (line.name, axes.draw_series(ax, ruler, line.values, line.points, line.look, **line.style))
        for line in drawing.series
    ]
    colour, grid = lines[0][1].get_color(), view.feature.curve.values
    ruler.draw(ax, labels)
    drawing.draw_scale(ax)
    if hollow := tuple(value for value in view.values if value in view.thin and ruler.is_slot(value)):
        marker = axes.MARKERS[drawing.series[0].look]
        ax.plot(
            *ruler.xy(ruler.at(hollow), view.heights(hollow)),
            marker,
            color=colour,
            markerfacecolor="white",
            zorder=3.5,
        )
    for own in view.feature.spread.lines:
        row = axes.draw_series(
            ax, ruler, grid, own[view.output], color=RULE, linewidth=0.4, markersize=1.5, zorder=1.5
        )
    lines += [("Single rows", row)] if view.feature.spread.lines else []
    lines += [(reach.name, _draw_reach(ax, reach, view, colour)) for reach in drawing.reaches]
    _draw_bars(ax, view)
    _shade_unlikely(ax, view)
    _draw_opposites(ax, view, labels)
    _label_points(ax, drawing, colour)
    for number, shown in enumerate(view.breaches):
        _mark_breach(ax, shown, drawing, is_named=number == 0)
    if change := view.change:
        moved = words.change_text(view, labels) if drawing.names_change else ""
        axes.mark_gap(ax, ruler, change.value, [change.before, change.after], moved)
    if drawing.has_key:
        is_named = [line for line in lines if not (drawing.is_small and line[0] == _REFITTED)]
        axes.label_lines(ax, ruler, is_named, 12)


def _own_name(labels: Labels) -> str:
    explanation = labels.explanation
    version = explanation.config.report.version
    has_versions = explanation.comparison and version and version != explanation.comparison.version
    return (
        f"Version {version}"
        if has_versions
        else "This model"
        if explanation.comparison or labels.is_relative
        else "Curve"
    )


def _overlays(view: View, labels: Labels) -> Iterator[Series]:
    explanation, feature, output = labels.explanation, view.feature, view.output
    hollow = {"fillstyle": "none", "zorder": 2}
    for age, baseline in enumerate(explanation.comparisons[::-1][:_MOST_BASELINES]):
        before: dict[Value, float] = {}
        for changes, is_grid in ((baseline.whole, False), (baseline.changes, True)):
            for change in (change for change in changes if change.feature == view.name):
                places = view.ruler.at(change.values)
                for value, at, point in zip(change.values, places, change.before[output], strict=True):
                    if value in view.values or (is_grid and view.ruler.ends[0] <= at <= view.ruler.ends[1]):
                        before[value] = point
        if before:
            style = hollow | {"color": RULE if age else GREY, "linewidth": 1.1}
            name = capitalised(baseline_name(baseline).removeprefix("the "))
            yield Series(name, tuple(before), list(before.values()), 1 + age, style, is_baseline=True)
    # A tariff is read with its challengers laid over it.
    challengers = [
        other for other in explanation.compared if other.kind == "challenger" and labels.is_relative
    ]
    for look, challenger in zip(range(2, axes.MOST_CURVES), challengers, strict=False):
        for change in (change for change in challenger.changes if change.feature == view.name):
            style = hollow | {"color": SERIES[look], "linewidth": 1.2}
            yield Series(challenger.name, change.values, change.before[output], look, style)
    gap = view.reading.ale
    if gap and gap.material and feature.ale and output == feature.lead:
        values = tuple(feature.ale.values[at] for at in gap.points)
        points = [feature.ale.ale[output][at] + gap.shift for at in gap.points]
        yield Series("ALE", values, points, 3, hollow | {"color": INK, "linewidth": 0.9})


def _reaches(view: View, labels: Labels, is_full: bool) -> Iterator[Reach]:
    feature, output, prediction = view.feature, view.output, labels.explanation.prediction
    is_share = prediction.quantity == "probability" and prediction.scale == "response"
    bounds = (0, 1) if is_share else axes.EVERYWHERE
    if view.band:
        low, high = (
            np.add(edge[output], feature.mean_pd[output]) for edge in (view.band.low, view.band.high)
        )
        if (high - low).max() > prediction.noise[output]:
            yield Reach(_REFITTED, low.clip(*bounds), high.clip(*bounds), True)
    # Rows at different levels have different curves even where all share the same relativities.
    is_uneven = (
        feature.spread.unevenness[output] > 1e-3 * prediction.yardstick[output] and not labels.is_relative
    )
    if is_uneven and (is_full or _opposites(view, labels)):
        low, high = (np.clip(edge[output], *bounds) for edge in (feature.spread.low, feature.spread.high))
        yield Reach(f"Middle {percent(BAND[1] - BAND[0])} of rows", low, high, False)


def _draw_reach(ax: "Axes", reach: Reach, view: View, colour: Any) -> Any:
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


def _draw_bars(ax: "Axes", view: View) -> None:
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
    tops, kept = _BARS * shares / (shares.max(initial=0) or 1), shares > 0
    outline = np.c_[lower, lower, upper, upper][kept].ravel(), np.outer(tops[kept], [0, 1, 1, 0]).ravel()
    against = ax.get_yaxis_transform() if ruler.by_level else ax.get_xaxis_transform()
    ax.fill(*ruler.xy(*outline), color=BAR, linewidth=0, transform=against, zorder=1.2)


def _shade_unlikely(ax: "Axes", view: View) -> None:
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
    style: dict[str, Any] = {"color": AMBER, "fontsize": "small"}
    if ruler.by_level:
        level = ruler.slots[round(start + 0.5)]
        axes.note_row(ax, "unlikely rows", start + 0.5, [view.at(level)], **style)
        return
    is_left = start + end < sum(ax.get_xlim())
    x, side = (start, "left") if is_left else (end, "right")
    heights = np.interp(x, ruler.at(view.values), view.pd[view.output])
    is_high = heights > np.mean(ax.get_ylim()) or view.breaches or view.change
    y, level = (_BARS + 0.01, "bottom") if is_high else (0.99, "top")
    ax.text(x, y, " unlikely rows ", ha=side, va=level, transform=ax.get_xaxis_transform(), **style)


def _opposites(view: View, labels: Labels) -> list[tuple[str, float]]:
    """Where the rows that rise, and those that fall, get to on average."""
    contrast = view.reading.contrast
    if contrast is None or contrast.output != view.output:
        return []
    start = view.feature.curve.pd[view.output][contrast.start]
    moves = (contrast.share_up, contrast.mean_up), (contrast.share_down, -contrast.mean_down)
    return [(f"{percent(share)} of {labels.rows}", start + move) for share, move in moves]


def _draw_opposites(ax: "Axes", view: View, labels: Labels) -> None:
    contrast, grid, ruler = view.reading.contrast, view.feature.curve, view.ruler
    for (name, end), rise in zip(_opposites(view, labels), (1, -1), strict=False):
        assert contrast
        x = ruler.at([grid.values[contrast.start], grid.values[contrast.end]])
        head = ruler.xy(x[1], end)
        _arrow(ax, ruler.xy(x[0], grid.pd[view.output][contrast.start]), head, INK)
        side, offset = "right" if x[1] > x[0] else "left", (0, 7 * rise)
        if ruler.by_level:
            side, offset = "left" if rise > 0 else "right", (2 * rise, -7 if x[1] > x[0] else 7)
            side = "center" if abs(axes.share_of_axes(ax, head)[0] - 0.5) > 0.2 else side
        ax.annotate(name, head, offset, textcoords="offset points", ha=side, va="center")


def _arrow(ax: "Axes", tail: tuple[float, float], head: tuple[float, float], colour: str) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.1, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", head, tail, arrowprops=style, annotation_clip=False, zorder=4)


def _label_points(ax: "Axes", drawing: Drawing, colour: Any) -> None:
    """The numbers that the heading and the lines quote, each at its point."""
    view, ruler = drawing.view, drawing.view.ruler
    quoted = [] if _opposites(view, drawing.labels) else words.quoted_turns(view)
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


def _curve_at(view: View, values: Values) -> Floats:
    """Read off the line, where the results do not hold the point."""
    return np.asarray(np.interp(view.ruler.at(values), view.ruler.at(view.values), view.pd[view.output]))


def _breach_heights(shown: BreachShown, drawing: Drawing) -> Floats:
    """Where the results do not hold its ends, it is drawn to scale from the line."""
    view, ends = drawing.view, (shown.breach.start, shown.breach.end)
    heights = _curve_at(view, ends)
    if set(ends) <= set(view.values):
        return heights
    direction = (
        breach_direction(shown, view.name, drawing.labels.explanation)
        or np.sign(heights[1] - heights[0])
        or 1
    )
    return np.asarray(heights.mean() + direction * shown.breach.violation * np.array([-0.5, 0.5]))


def _mark_breach(ax: "Axes", shown: BreachShown, drawing: Drawing, is_named: bool) -> None:
    """The average's breach is drawn on the curve. That of rows is not the curve's, so only its stretch is."""
    view, ruler, ends = drawing.view, drawing.view.ruler, (shown.breach.start, shown.breach.end)
    colour, x = AMBER if shown.is_waived else RED, ruler.at(ends)
    middle = float(x.mean() if ruler.by_level else ruler.unscaled(ruler.scaled(x).mean()))
    if shown.whom != "average":
        edge = 0.98 if ruler.by_level else _BARS + 0.03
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
                fontsize="small",
                transform=against,
            )
    else:
        y = _breach_heights(shown, drawing)
        point = ruler.xy(middle, y.mean())
        if any(map(ruler.is_slot, ends)) or np.abs(y - _curve_at(view, ends)).max() > 0.1 * np.ptp(y):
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


def drivers(review: Review) -> Row:
    """For the first page: the leading curves, on one scale, with the numbers of their headings."""
    views = words.driver_views(review)
    if not views:
        return Row([])
    scale = axes.scale_for(
        np.concatenate([view.heights(view.usual) for view in views]), review.labels, views[0].output
    )
    return Row([_driver(view, scale, review.labels, 40 if views[3:] else 54) for view in views])


def _bare(view: View) -> tuple[Values, Floats]:
    """The usual values, and where they lie from 0 to 1. Levels in no order go from the lowest up."""
    values = tuple(sorted(view.usual, key=view.at)) if view.feature.kind == "categorical" else view.usual
    x = np.arange(len(values), dtype=float) if view.ruler.by_level else view.ruler.at(values)
    return values, (x - x.min()) / np.ptp(x) if len(x) > 1 and np.ptp(x) else np.full(len(x), 0.5)


def _driver(view: View, scale: Scale, labels: Labels, width: float) -> Chart:
    (values, x), letters = _bare(view), int(0.68 * width)
    doubted = len(unconfirmed_moves(view))
    notes = [labels.output_name(view.output)] if len(labels.outputs) > 1 else []
    notes += [f"{'partly ' if doubted < len(view.turns) - 1 else ''}unconfirmed by refits"] if doubted else []
    unit = labels.axis_label(view.name).removeprefix(labels.name(view.name))

    def draw(ax: "Axes") -> None:
        ax.plot(
            x,
            view.heights(values),
            "o" if view.ruler.by_level else "-",
            color=BLUE,
            markersize=3.5,
            clip_on=False,
        )
        span = scale.high - scale.low
        ax.set(xlim=(-0.03, 1.03), ylim=(scale.low - 0.22 * span, scale.high + 0.14 * span), yticks=[])
        ends = [labels.value(view.name, values[end]) for end in (0, -1)]
        rooms = [letters - 3 - min(len(other), letters // 2 - 1) for other in ends[::-1]]
        ax.set_xticks([0, 1], list(map(axes.short, ends, rooms)))
        for label, side in zip(ax.get_xticklabels(), ("left", "right"), strict=True):
            label.set_horizontalalignment(side)  # type: ignore[arg-type]
        ax.set_title(axes.short(words.title_of(view.name, labels) + unit, letters))
        ax.set_xlabel(axes.short(", ".join(notes), letters) or " ", color=AMBER if doubted else MUTED)
        quoted = words.quoted_turns(view)
        for value, other in zip(quoted, [*quoted[1:], quoted[-2]], strict=True):
            across, is_high = x[values.index(value)], view.at(value) > view.at(other)
            ax.annotate(
                words.height_text(view, value, labels, with_unit=False),
                (across, view.at(value)),
                (0, 2 if is_high else -3.5),
                textcoords="offset points",
                ha="left" if across < 0.1 else "right" if across > 0.9 else "center",
                va="bottom" if is_high else "top",
                color=BLUE,
                fontweight="bold",
            )

    table = axes.values_table(
        view.feature, [("Curve", values, view.heights(values).tolist())], labels, view.ruler
    )
    return Chart(draw, width, 36, words.heading(view, labels), "", table, feature_anchor(view.reading.rank))


def thumbnails(views: Sequence[View], labels: Labels) -> list[Chart | None]:
    """Each around its own middle, on one scale. A flat curve has none."""
    spreads = labels.explanation.prediction.yardstick
    reach = max((view.span / spreads[view.output] for view in views if view.turns), default=1.0)

    def thumbnail(view: View) -> Chart:
        values, x = _bare(view)
        y = view.heights(values) / spreads[view.output] / reach

        def draw(ax: "Axes") -> None:
            ax.plot(
                x,
                y - (y.min() + y.max()) / 2,
                "o" if view.ruler.by_level else "-",
                color=BLUE,
                linewidth=1.1,
                markersize=1.5,
                clip_on=False,
            )
            ax.set(xlim=(0, 1), ylim=(-0.5, 0.5))
            ax.set_axis_off()

        title = f"Curve of {labels.name(view.name)}: {words.shape_text(view, labels)}"
        return Chart(draw, 18, 5.2, title, anchor=feature_anchor(view.reading.rank))

    return [thumbnail(view) if view.turns else None for view in views]


def small_drawing(view: View, review: Review) -> Drawing:
    """With few levels, and a baseline only if it differs. What the words quote stays."""
    if view.ruler.by_level and len(view.ruler.slots) > _LEVELS_IF_SMALL + 1:
        keep = [*([view.change.value] if view.change else []), *view.turns, *view.far]
        ruler = axes.ruler_for(view.feature, (), keep, _LEVELS_IF_SMALL)
        at = [view.values.index(level) for level in ruler.slots if level in view.values]
        values = tuple(view.values[point] for point in at)
        view = replace(
            view,
            ruler=ruler,
            values=values,
            pd=view.pd[:, at],
            usual=tuple(value for value in view.usual if value in values),
        )
    drawing = drawing_of(view, review)
    series = [line for line in drawing.series if view.change or not line.is_baseline]
    return replace(drawing, series=series, is_small=True)

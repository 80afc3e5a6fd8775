"""A feature's curve: on its card, on the first page and in the overview."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.base.words import capitalised
from pdpreport.render.blocks import Chart, Row, Table, feature_anchor
from pdpreport.render.colours import AMBER, BLUE, MUTED, RULE
from pdpreport.results.pieces import Values
from pdpreport.topics import axes
from pdpreport.topics.axes import Scale
from pdpreport.topics.curves import words
from pdpreport.topics.curves.drawing import REFITTED, Drawing, own_name
from pdpreport.topics.curves.marks import (
    draw_bars,
    draw_opposites,
    draw_reach,
    label_points,
    mark_breach,
    shade_unlikely,
)
from pdpreport.topics.curves.view import View, unconfirmed_moves
from pdpreport.topics.labels import Labels
from pdpreport.topics.review import Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def curve_chart(drawing: Drawing, width: float, height: float) -> Chart:
    view, labels = drawing.view, drawing.labels
    quantity, along = quantity_title(drawing), labels.axis_label(view.name)

    def draw(ax: "Axes") -> None:
        draw_curve(ax, drawing)
        if drawing.is_small and view.turns and not view.ruler.by_level and not drawing.has_key:
            ax.set_yticks([])  # its labelled points give the scale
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
    is_shared = drawing.series[0].name != own_name(labels)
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
    lines += [(reach.name, draw_reach(ax, reach, view, colour)) for reach in drawing.reaches]
    draw_bars(ax, view)
    shade_unlikely(ax, view)
    draw_opposites(ax, view, labels)
    label_points(ax, drawing, colour)
    for number, shown in enumerate(view.breaches):
        mark_breach(ax, shown, drawing, is_named=number == 0)
    if change := view.change:
        moved = words.change_text(view, labels) if drawing.names_change else ""
        axes.mark_gap(ax, ruler, change.value, [change.before, change.after], moved)
    if drawing.has_key:
        is_named = [line for line in lines if not (drawing.is_small and line[0] == REFITTED)]
        axes.label_lines(ax, ruler, is_named, 12)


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
        rooms = [letters - 7 - min(len(other), (letters - 7) // 2) for other in ends[::-1]]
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

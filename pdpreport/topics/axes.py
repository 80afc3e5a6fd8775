"""What all charts along a feature share. Importing this does not import matplotlib."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pdpreport.base.arrays import Floats
from pdpreport.base.words import capitalised, one_line, unmarked
from pdpreport.config.settings import Value
from pdpreport.render.blocks import HALF_WIDTH, Chart, Table, number_table
from pdpreport.render.colours import INK, MUTED, ORANGE, RAMP, RULE, SERIES
from pdpreport.render.fonts import width_in_ems
from pdpreport.results.definitions import MOST_LEVELS
from pdpreport.results.explanation import Feature
from pdpreport.results.pieces import Values
from pdpreport.results.positions import position
from pdpreport.topics.labels import Labels
from pdpreport.topics.levels import axis_of, level_order
from pdpreport.topics.numbers import Style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.lines import Line2D

__all__ = ["ORANGE", "RAMP", "axis_of", "level_order"]  # for the other topics' charts

MOST_CURVES = len(SERIES)
DASHES: tuple[Any, ...] = (
    "-",
    (0, (3.2, 1.4)),
    (0, (1, 1.2)),
    (0, (4, 1.2, 1, 1.2)),
    (0, (6.5, 1.6)),
    (0, (2, 2)),
)
MARKERS = "os^DvP"
EVERYWHERE = (-math.inf, math.inf)
_EM = 0.5  # the width of a usual letter
_LONGEST_TAIL = 0.5  # of the grid's width; a longer one is squeezed into that
_LEAST_SPAN = 0.2  # of the predictions' standard deviation, so that a slight effect looks slight


def short(text: str, letters: int) -> str:
    """On one line about so many letters wide. The end is kept too, since names often differ only there."""
    text, room = one_line(unmarked(text)), letters * _EM
    if width_in_ems(text[: 4 * letters]) <= room:
        return text
    kept = min(len(text), 2 * letters)
    while kept > 3 and width_in_ems(cut := f"{text[: kept - kept // 3]}…{text[-(kept // 3) :]}") > room:
        kept -= 1
    return cut if kept > 3 else f"{text[:3]}…"


def wrapped(text: str, letters: int, lines: int = 2) -> str:
    """Broken between words, and shortened if that is not enough."""
    text = one_line(unmarked(text))
    if short(text, letters) == text:
        return text
    parts = textwrap.wrap(text, letters, break_long_words=False, break_on_hyphens=False)
    parts[lines - 1 :] = [" ".join(parts[lines - 1 :])]
    return "\n".join(short(part, letters) for part in parts if part)


def positions(feature: Feature, values: Values) -> list[float]:
    """Where values lie on the feature's axis. A level that the axis lacks is at -1."""
    if axis_of(feature) == "levels":
        order = {value: float(at) for at, value in enumerate(level_order(feature))}
        return [order.get(value, -1.0) for value in values]
    return [position(value, feature.kind) for value in values]


def quantity_title(
    labels: Labels, output: int | None, feature: Feature | None = None, on_response_scale: bool = False
) -> str:
    """A relativity is to the feature's base or, without one, to the mean."""
    style = labels.response_style if on_response_scale else labels.style
    title = capitalised(re.sub("^prediction of ", "predicted ", labels.noun(output, on_response_scale)))
    if labels.is_relative and not on_response_scale:
        base = labels.amount(feature.name, feature.base) if feature else "the mean prediction"
        return f"{title} (base: {base})"
    return f"{title} ({style.unit})" if style.with_unit("") else title


def format_axis(
    axis: "Axis",
    style: Style,
    is_date: bool = False,
    within: tuple[float, float] = EVERYWHERE,
    is_whole: bool = False,
) -> None:
    """Dates are in days since 1970."""
    from pdpreport.topics.ticks import RoomyLocator, StyledFormatter

    formatter = StyledFormatter(style, is_date)
    axis.set_major_locator(RoomyLocator(formatter, within, sorted(axis.get_view_interval()), is_whole))
    axis.set_major_formatter(formatter)


@dataclass(frozen=True)
class Ruler:
    """A feature's axis. Numbers and dates run across, with codes and the missing value beside them.

    Levels run down, so that their names can be read.
    """

    feature: Feature
    slots: Values  # the levels, or the values beside the scale
    ends: tuple[float, float] = (0.0, 0.0)
    core: tuple[float, float] = (0.0, 0.0)  # the grid's ends

    @cached_property
    def by_level(self) -> bool:
        return axis_of(self.feature) == "levels"

    @cached_property
    def _knots(self) -> tuple[Floats, Floats]:
        """Positions, and the same as shares of the grid's width. The outermost only give the slope."""
        (low, high), (first, last) = self.core, self.ends
        width = high - low or last - first or abs(low) or 1.0
        tails = (low - first) / width, (last - high) / width
        left, right = (tail if tail <= 2 * _LONGEST_TAIL else _LONGEST_TAIL for tail in tails)
        top, far = (high - low) / width, 1e3
        given = [first - far * width, first, low, high, last, last + far * width]
        return np.array(given), np.array([-left - far, -left, 0, top, top + right, top + right + far])

    def scaled(self, x: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(x, dtype=float), *self._knots))

    def unscaled(self, shares: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(shares, dtype=float), *self._knots[::-1]))

    @cached_property
    def _slot_step(self) -> float:
        return float(np.ptp(self._knots[1][1:-1]) or 1) * min(0.2, 0.8 / max(len(self.slots), 1))

    @cached_property
    def _places(self) -> dict[Value, float]:
        steps = np.arange(len(self.slots), dtype=float)
        if not self.by_level:
            steps += [
                1.5 if slot is None and self.slots[1:] else 1 for slot in self.slots
            ]  # "missing" is long
            steps = self.unscaled(self._knots[1][-2] + steps * self._slot_step)
        return dict(zip(self.slots, steps.tolist(), strict=True))

    def is_slot(self, value: Value) -> bool:
        return self.by_level or self.feature.is_aside(value)

    def at(self, values: Iterable[Value]) -> Floats:
        """NaN for a level or a code that the axis lacks."""
        kind = self.feature.kind
        return np.array(
            [
                self._places.get(value, math.nan) if self.is_slot(value) else position(value, kind)
                for value in values
            ]
        )

    def xy(self, along: Any, quantity: Any) -> tuple[Any, Any]:
        return (quantity, along) if self.by_level else (along, quantity)

    def height(self, usual: float) -> float:
        """In millimetres, with room for every level."""
        rows = len(self.slots)
        return 16 + max(3.5 * rows, min(usual - 16, 4 + 7 * rows)) if self.by_level else usual

    def draw(self, ax: "Axes", labels: Labels, names: Sequence[str] = ()) -> None:
        """`names` are for the levels, in place of their own."""
        name, places = self.feature.name, list(self._places.values())
        if self.by_level:
            names = names or [labels.value(name, level) for level in self.slots]
            width, height = size_in_ems(ax)
            letters, lines = int(min(max(0.9 * width, 10), 26)), 2 if height / len(names) >= 2.3 else 1
            ax.set_yticks(
                range(len(names)), [wrapped(text, letters, lines) for text in names], linespacing=0.95
            )
            ax.set_ylim(len(names) - 0.5, -0.5)
            return
        first, last = self.scaled(self.ends)
        ticks = {place: labels.code(name, slot) for place, slot in zip(places, self.slots, strict=True)}
        within = list(self.ends)
        for side, (end, edge) in enumerate(zip(self.ends, self.core, strict=True)):
            if abs(end - edge) > 2 * _LONGEST_TAIL * (np.ptp(self.core) or math.inf):
                ax.set_xscale("function", functions=(self.scaled, self.unscaled))
                within[side], ticks[end] = edge, labels.position(name, end)
                middle = float(self.unscaled(self.scaled([end, edge]).mean()))
                ax.text(
                    middle, 0, "//", transform=ax.get_xaxis_transform(), ha="center", va="center", color=MUTED
                )
        margin = 0.02 * (last - first) or 0.5
        right = self.scaled(places[-1]) + 0.4 * self._slot_step if places else last + margin
        ax.set_xlim(*self.unscaled([first - margin, right]))
        is_whole = all(
            isinstance(value, int) or (isinstance(value, float) and value.is_integer())
            for value in self.feature.curve.values
            if value is not None
        )
        format_axis(
            ax.xaxis, labels.style_of(name), self.feature.kind == "date", (within[0], within[1]), is_whole
        )
        if ticks:
            ax.set_xticks(list(ticks), [short(text, 12) for text in ticks.values()], minor=True)
            ax.xaxis.remove_overlapping_locs = False
            if len(places) > 4:
                ax.tick_params("x", which="minor", labelrotation=90)


def ruler_for(
    feature: Feature, values: Iterable[Value], keep: Iterable[Value] = (), most: int = MOST_LEVELS
) -> Ruler:
    """An axis that holds these values. Of many levels it has the heaviest, and those to `keep`."""
    values, keep = list(values), list(keep)
    if axis_of(feature) == "levels":
        levels = level_order(feature, most, keep)
        return Ruler(feature, (*levels, *(level for level in dict.fromkeys(keep) if level not in levels)))

    def ends(found: Iterable[Value]) -> tuple[float, float] | None:
        places = [position(value, feature.kind) for value in found if not feature.is_aside(value)]
        return (min(places), max(places)) if places else None

    asides: list[Value] = [*(code.value for code in feature.special), None]
    whole = ends([*feature.curve.values, *values]) or (0.0, 0.0)
    return Ruler(
        feature,
        tuple(aside for aside in asides if aside in values),
        whole,
        ends(feature.curve.values) or whole,
    )


@dataclass(frozen=True)
class Scale:
    """The stretch of the quantity that a chart shows."""

    low: float
    high: float
    style: Style
    bounds: tuple[float, float] = EVERYWHERE  # of what the quantity can be
    reference: float | None = None

    def draw(self, ax: "Axes", by_level: bool, strip: float = 0.0, headroom: float = 0.0) -> None:
        """`strip` and `headroom` are shares of the Axes that stay free, below the scale and above it."""
        span = (self.high - self.low) / (1 - strip - headroom)
        axis = ax.xaxis if by_level else ax.yaxis
        (ax.set_xlim if by_level else ax.set_ylim)(self.low - strip * span, self.high + headroom * span)
        format_axis(axis, self.style, within=(max(self.low, self.bounds[0]), min(self.high, self.bounds[1])))
        axis.grid(True)
        if self.reference is not None:
            (ax.axvline if by_level else ax.axhline)(self.reference, color=RULE, linewidth=0.7, zorder=1)


def scale_for(points: ArrayLike, labels: Labels, output: int, on_response_scale: bool = False) -> Scale:
    prediction, found = labels.explanation.prediction, np.asarray(points, dtype=float)
    is_apart = on_response_scale and prediction.scale != "response"
    reference = 1.0 if labels.is_relative and not is_apart else None
    found = np.append(found[np.isfinite(found)], [] if reference is None else [reference])
    low, high = (float(found.min()), float(found.max())) if len(found) else (0.0, 1.0)
    least = 0.05 * abs(high) if is_apart else _LEAST_SPAN * prediction.yardstick[output]
    span = max(high - low, least, 1e-12 * abs(low)) or 1.0
    is_share = prediction.quantity == "probability" and (is_apart or prediction.scale == "response")
    bounds = (0.0, 1.0) if is_share else (0.0, math.inf) if low >= 0 else EVERYWHERE
    start = max(min((low + high - span) / 2, bounds[1] - span), bounds[0])
    style = labels.response_style if is_apart else labels.style
    return Scale(
        min(start, low) - 0.06 * span, max(start + span, high) + 0.06 * span, style, bounds, reference
    )


def size_in_ems(ax: "Axes") -> tuple[float, float]:
    em = float(ax.xaxis.label.get_fontsize()) * ax.figure.dpi / 72
    return ax.bbox.width / em, ax.bbox.height / em


def draw_series(
    ax: "Axes", ruler: Ruler, values: Values, points: ArrayLike, look: int = 0, **style: Any
) -> "Line2D":
    """A line, with points for the values beside the scale; or a point for each level."""
    x, y = ruler.at(values), np.asarray(points, dtype=float)
    dots: dict[str, Any] = {"marker": MARKERS[look], **style, "linestyle": "none"}
    if ruler.by_level:
        return ax.plot(y[~np.isnan(x)], x[~np.isnan(x)], **dots)[0]
    aside = np.array([ruler.is_slot(value) for value in values], dtype=bool)
    along = np.flatnonzero(~aside)[np.argsort(x[~aside], kind="stable")]
    (line,) = ax.plot(x[along], y[along], **{"linestyle": DASHES[look], **style, "marker": ""})
    known = np.pad(np.isfinite(y[along]), 1)
    aside[along[known[1:-1] & ~known[:-2] & ~known[2:]]] = True  # a line cannot show a lone point
    if aside.any():
        dots["color"] = line.get_color()
        ax.plot(x[aside], y[aside], **dots)
    return line


def label_lines(ax: "Axes", ruler: Ruler, lines: Sequence[tuple[str, "Line2D"]], letters: int = 14) -> None:
    """Where each line ends. Call it once the limits are set."""
    if ruler.by_level:
        _name_markers(ax, lines, letters)
        return
    ends = []
    for name, line in lines:
        y = np.asarray(line.get_ydata(), dtype=float)
        if np.isfinite(y).any():
            text = wrapped(name, letters, 3 if len(lines) < 4 else 2)
            ends.append((text, float(y[np.isfinite(y)][-1]), line.get_color()))
    label_ends(ax, ends)


def _name_markers(ax: "Axes", lines: Sequence[tuple[str, "Line2D"]], letters: int) -> None:
    """Points have no end. A few short names share the title's line, and others stand beside the Axes."""
    fits = sum(width_in_ems(name) + 2 for name, _ in lines) <= 0.9 * size_in_ems(ax)[0]
    place: dict[str, Any] = {"loc": "lower right", "ncols": len(lines)} if fits else {"loc": "upper left"}
    spacing: dict[str, Any] = {
        "handlelength": 0.8,
        "handletextpad": 0.4,
        "borderpad": 0,
        "borderaxespad": 0.4,
        "columnspacing": 0.9,
    }
    handles = [line for _, line in lines]
    key = ax.legend(handles, ["-"] * len(lines), bbox_to_anchor=(1, 1), frameon=False, **place, **spacing)
    key.set_gid("above" if fits else "beside")
    for text, (name, line) in zip(key.get_texts(), lines, strict=True):
        # Given at once, a name like _this would be left out.
        text.set(text=short(name, 60) if fits else wrapped(name, letters), color=line.get_color())


def label_ends(ax: "Axes", ends: Sequence[tuple[str, float, Any]]) -> None:
    """Names to the right of the Axes, each in its colour, as near its height as the others allow."""
    (low, high), line = ax.get_ylim(), 1.1 / size_in_ems(ax)[1]
    ends = sorted(ends, key=lambda end: end[1])
    sizes = np.array([line * (name.count("\n") + 1) for name, _, _ in ends])
    stacked = np.cumsum(sizes) - sizes / 2
    # With the stack taken off, labels are clear of each other just when they are in order.
    free = np.array([(y - low) / (high - low) for _, y, _ in ends]) - stacked
    free = (np.maximum.accumulate(free) + np.minimum.accumulate(free[::-1])[::-1]) / 2
    for (name, _, colour), y in zip(ends, np.minimum(free.clip(0), 1 - sizes.sum()) + stacked, strict=True):
        beside = {"xycoords": "axes fraction", "textcoords": "offset points", "gid": "beside"}
        ax.annotate(name, (1, y), (3, 0), va="center", color=colour, linespacing=0.95, **beside)  # type: ignore[arg-type]


def call_out(ax: "Axes", text: str, xy: tuple[float, float], colour: str) -> None:
    """Words in the headroom above the scale, with a line down to the point."""
    (across, up), (width, height) = share_of_axes(ax, xy), size_in_ems(ax)
    half, lines = 0.62 * max(map(width_in_ems, text.splitlines())) / width, text.count("\n") + 1
    place, side = (0, "left") if across < half else (1, "right") if across > 1 - half else (across, "center")
    style: dict[str, Any] = {"color": colour, "transform": ax.transAxes, "zorder": 2.5}
    ax.text(place, 1, text, ha=side, va="top", fontweight="bold", linespacing=1.0, **style)
    ax.plot([across] * 2, [up, max(up, 1 - (1.05 * lines + 0.2) / height)], ":", linewidth=0.7, **style)


def share_of_axes(ax: "Axes", xy: tuple[float, float]) -> tuple[float, float]:
    across, up = (ax.transScale + ax.transLimits).transform(xy)
    return float(across), float(up)


def note_row(ax: "Axes", text: str, place: float, taken: Sequence[float], **style: Any) -> None:
    """Words in a level's row, at the end that is further from the points `taken`."""
    is_left = (min(taken) + max(taken)) / 2 > np.mean(ax.get_xlim())
    across, side = (0.1, "left") if is_left else (1, "right")
    ax.text(across, place, text, ha=side, va="center_baseline", transform=ax.get_yaxis_transform(), **style)


def set_titles(ax: "Axes", ruler: Ruler, quantity: str, along: str) -> None:
    """Nothing is written upright: the title names what runs up or down."""
    letters = int(2.6 * size_in_ems(ax)[0])
    above, below = (along, quantity) if ruler.by_level else (quantity, along)
    is_shared = (key := ax.get_legend()) is not None and key.get_gid() == "above"
    taken = sum(2 * width_in_ems(text.get_text()) + 4 for text in key.get_texts()) if key and is_shared else 0
    ax.set_title(short(above, letters - int(taken)))
    ax.set_xlabel(short(below, int(0.8 * letters)))


def values_table(
    feature: Feature, curves: Sequence[tuple[str, Values, Sequence[float]]], labels: Labels, ruler: Ruler
) -> Table:
    """A row for each value that any of the curves has."""
    columns = [dict(zip(values, points, strict=True)) for _, values, points in curves]
    values = list(dict.fromkeys(value for column in columns for value in column))
    order = np.argsort(ruler.at(values), kind="stable")
    rows = [
        [
            labels.exact_value(feature.name, values[at]),
            *(labels.exact(column.get(values[at], math.nan)) for column in columns),
        ]
        for at in order
    ]
    return number_table([labels.axis_label(feature.name), *(name for name, _, _ in curves)], rows)


def overlay_chart(
    feature: Feature,
    output: int,
    curves: Sequence[tuple[str, Values, Sequence[float]]],
    labels: Labels,
    title: str,
    description: str = "",
    mark: tuple[Value, str] | None = None,
) -> Chart:
    """Up to MOST_CURVES named curves of one feature. NaN is a gap. `mark` is a value and a few words."""
    drawn, marked = curves[:MOST_CURVES], mark[:1] if mark else ()
    ruler = ruler_for(feature, [*(value for _, values, _ in drawn for value in values), *marked], marked)
    heights = [np.asarray(points, dtype=float)[~np.isnan(ruler.at(values))] for _, values, points in drawn]
    scale, height = scale_for(np.concatenate(heights), labels, output), ruler.height(48)

    def draw(ax: "Axes") -> None:
        lines = [
            (
                name,
                draw_series(ax, ruler, values, points, look, zorder=3 - look / 10, **_OTHERS if look else {}),
            )
            for look, (name, values, points) in enumerate(drawn)
        ]
        ruler.draw(ax, labels)
        scale.draw(ax, ruler.by_level, headroom=0.15 if mark and not ruler.by_level else 0)
        if mark:
            there = [points[values.index(mark[0])] for _, values, points in drawn if mark[0] in values]
            mark_gap(ax, ruler, mark[0], [point for point in there if not math.isnan(point)], mark[1])
        label_lines(ax, ruler, lines, 18)
        set_titles(ax, ruler, quantity_title(labels, output, feature), labels.axis_label(feature.name))

    return Chart(draw, HALF_WIDTH, height, title, description, values_table(feature, curves, labels, ruler))


def mark_gap(ax: "Axes", ruler: Ruler, value: Value, points: Sequence[float], words: str) -> None:
    """Join the curves' points at one value, and say what the gap is."""
    place = float(ruler.at([value])[0])
    low, high = (
        (min(points), max(points))
        if points
        else [float(np.mean(ruler.xy(ax.get_xlim(), ax.get_ylim())[1]))] * 2
    )
    ax.plot(
        *ruler.xy([place, place], [low, high]),
        color=INK,
        linewidth=0.9,
        linestyle="-",
        marker="|" if ruler.by_level else "_",
        zorder=4,
    )
    if words and ruler.by_level:
        note_row(ax, short(words, 24), place, [low, high], fontweight="bold")
    elif words:
        call_out(ax, wrapped(words, 30), (place, high), INK)


_OTHERS: dict[str, Any] = {"linewidth": 1.2, "fillstyle": "none"}

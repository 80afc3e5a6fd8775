"""The chart beside a curve: what was predicted for real rows, and what happened."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.base.words import capitalised, plural, sentences
from pdpreport.render.blocks import Chart, Table, number_table
from pdpreport.render.colours import INK, ORANGE, RED
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import MAIN, Bin, BinFit, Span
from pdpreport.results.pieces import Values
from pdpreport.topics import axes
from pdpreport.topics.bin_names import bin_text
from pdpreport.topics.curves.drawing import Drawing
from pdpreport.topics.curves.pooling import middle, pooled, pools
from pdpreport.topics.curves.view import View
from pdpreport.topics.fit.misses import shown_actuals
from pdpreport.topics.fit.words import table_name
from pdpreport.topics.labels import Labels
from pdpreport.topics.levels import FEW_EVENTS, counts_events, fewest_rows
from pdpreport.topics.numbers import Style, percent
from pdpreport.topics.review import Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Binned:
    """One table's bins of a feature. Each array is by bin, with NaN for what is not known."""

    table: str
    bins: Sequence[Bin | BinFit]
    predicted: Floats
    actual: Floats
    low: Floats
    high: Floats
    is_thin: Flags
    is_missed: Flags
    is_ringed: Flags  # the worst miss
    is_ratio: bool  # all are over the prediction, as beside a relativity
    shares_scale: bool  # with the curve
    places: Floats  # on an axis of levels; NaN for a bin that it lacks
    middles: Values  # on an axis of numbers or dates

    @property
    def extent(self) -> list[float]:
        """What the scale must hold. A thin bin's actual, or a wide interval, would flatten all else."""
        shown = ~np.isnan(self.places) & (~self.is_thin | self.is_missed | self.is_thin.all())
        widths = (self.high - self.low)[shown]
        narrow = widths <= (np.median(widths) if len(widths) else 0)
        ends = [*self.low[shown][narrow], *self.high[shown][narrow]]
        return [*self.predicted[~np.isnan(self.places)], *self.actual[shown], *ends]


def binned_of(view: View, review: Review) -> Binned | None:
    explanation, feature, output = review.explanation, view.feature, view.output
    prediction, actuals = explanation.prediction, shown_actuals(view.name, explanation)
    table, is_ratio = actuals.table if actuals else MAIN, bool(actuals) and review.labels.is_relative
    missed = [
        miss.bin
        for miss in review.misses
        if (miss.table, miss.feature, miss.output) == (table, view.name, output)
    ]
    found: Sequence[Any] = actuals.bins if actuals else feature.bins
    runs = [[own] for own in found if own.role != "no actual" and own.rows >= explanation.settings.min_rows]
    if not runs:
        return None
    if actuals and not view.ruler.by_level and view.name not in explanation.settings.breaks:
        runs = pools([own for (own,) in runs], feature, missed)
    bins: list[Bin | BinFit] = [pooled(run) for run in runs]

    def column(name: str) -> Floats:
        # A score and a 0/1 outcome have no common axis.
        is_known = name == "predicted" or prediction.quantity in ("value", "probability")
        return np.array(
            [cell[output] if is_known and (cell := getattr(own, name, None)) else math.nan for own in bins]
        )

    columns = [column(name) for name in ("predicted", "actual", "low", "high")]
    is_thin = np.array([own.rows < fewest_rows(explanation) for own in bins])
    if counts_events(explanation):
        is_thin |= columns[1] * [own.weight for own in bins] < FEW_EVENTS
    if is_ratio:
        columns = [cells / np.where(columns[0] > 0, columns[0], math.nan) for cells in columns]
    is_missed = np.array([own in missed for own in bins])
    is_ringed = np.array([own in missed[:1] for own in bins])
    places = _rows(bins, is_missed, view) if view.ruler.by_level else np.zeros(len(bins))
    middles = (
        ()
        if view.ruler.by_level
        else tuple(middle(run, [own.weight for own in run], feature) for run in runs)
    )
    predicted, actual, low, high = columns
    shares_scale = is_ratio or prediction.scale == "response"
    return Binned(
        table,
        bins,
        predicted,
        actual,
        low,
        high,
        is_thin,
        is_missed,
        is_ringed,
        is_ratio,
        shares_scale,
        places,
        middles,
    )


def _rows(bins: Sequence[Span], is_missed: Flags, view: View) -> Floats:
    """Each beside its level. A merged bin is beside its first, and a miss that has none gets a row below."""
    places, rows = [], len(view.ruler.slots)
    for own, missed in zip(bins, is_missed, strict=True):
        found = view.ruler.at(part.level for part in own.parts or [own] if part.role != "other")
        place = float(np.fmin.reduce(found, initial=math.nan))
        if math.isnan(place) and missed:
            place, rows = rows, rows + 1
        places.append(place)
    return np.array(places, dtype=float)


def actuals_chart(binned: Binned, drawing: Drawing, width: float, height: float) -> Chart:
    view, labels = drawing.view, drawing.labels
    has_actuals, rows = not np.isnan(binned.actual).all(), table_name(binned.table, labels.explanation)
    rows = "real rows" if rows in ("the main table", "the rows given") else rows
    quantity = (
        "Actual ÷ predicted"
        if binned.is_ratio
        else axes.quantity_title(labels, view.output, on_response_scale=True)
    )
    above = f"{'What happened' if has_actuals else 'Mean prediction'}: {rows.removeprefix('the ')}"
    if not view.ruler.by_level and (binned.is_ratio or not binned.shares_scale or len(labels.outputs) > 1):
        above = f"{quantity}: {rows.removeprefix('the ')}"

    def draw(ax: "Axes") -> None:
        _draw(ax, binned, drawing)
        along = labels.axis_label(view.name)
        axes.set_titles(ax, view.ruler, *((quantity, above) if view.ruler.by_level else (above, along)))

    subject = (
        "Actual and predicted"
        if has_actuals
        else f"Mean {labels.quantity(view.output, on_response_scale=True)}"
    )
    title = f"{subject} for {rows}, by {labels.name(view.name)}"
    described = sentences(
        f"No row is changed here. There are {plural(len(binned.bins), 'bin')}.",
        binned.is_missed.any() and f"The actual is off by more than chance in {binned.is_missed.sum()}.",
    )
    return Chart(draw, width, height, title, described, _values(binned, view, labels))


def _draw(ax: "Axes", binned: Binned, drawing: Drawing) -> None:
    view, labels, ruler = drawing.view, drawing.labels, drawing.view.ruler
    names = [labels.value(view.name, level) for level in ruler.slots] + [""] * drawing.more_rows
    if ruler.by_level:
        x = binned.places
        for own, place in zip(binned.bins, x, strict=True):
            if not math.isnan(place) and (own.parts or own.role == "other"):
                names[int(place)] = bin_text(view.name, own, labels)
        names = [name if row in x else "" for row, name in enumerate(names)]
        predicted = ax.plot(binned.predicted, x, "|", color=INK, markersize=8, markeredgewidth=1.3, zorder=3)[
            0
        ]
    else:
        middles = binned.middles
        ruler = axes.ruler_for(view.feature, middles)
        x = ruler.at(middles)
        predicted = axes.draw_series(
            ax, ruler, middles, binned.predicted, color=INK, linewidth=1.1, marker="_", markersize=8
        )
    ruler.draw(ax, labels, names)
    if binned.shares_scale:
        drawing.draw_scale(ax)
    else:
        if ruler.by_level:
            drawing.draw_scale(ax)
        axes.scale_for(binned.extent, labels, view.output, on_response_scale=True).draw(ax, ruler.by_level)
    if binned.is_ratio:
        predicted.remove()
    lines = [] if binned.is_ratio else [("Predicted", predicted)]
    if not np.isnan(binned.actual).all():
        low, high = ax.get_xlim() if ruler.by_level else ax.get_ylim()
        gaps, actual = np.full(len(x), math.nan), binned.actual.clip(low, high)
        whiskers = np.c_[x, x, gaps].ravel(), np.c_[binned.low, binned.high, gaps].clip(low, high).ravel()
        ax.plot(*ruler.xy(*whiskers), color=ORANGE, linewidth=0.8, alpha=0.45, solid_capstyle="butt")
        is_off = (actual != binned.actual) & ~np.isnan(actual)  # a thin bin may lie beyond the scale
        dots: dict[str, Any] = {"color": ORANGE, "linestyle": "none", "markersize": 3.6, "zorder": 4}
        lines.append(("Actual", ax.plot(*ruler.xy(x[~is_off], actual[~is_off]), marker="o", **dots)[0]))
        marks: list[tuple[Any, dict[str, Any]]] = [
            (binned.is_thin & ~is_off, {"marker": "o", "markerfacecolor": "white"}),
            (
                is_off & (actual == high),
                {"marker": ">" if ruler.by_level else "^", "markerfacecolor": "white"},
            ),
            (
                is_off & (actual == low),
                {"marker": "<" if ruler.by_level else "v", "markerfacecolor": "white"},
            ),
            (binned.is_ringed, {"marker": "o", "color": RED, "markersize": 7.5, "fillstyle": "none"}),
        ]
        for chosen, style in marks:
            if chosen.any():
                ax.plot(*ruler.xy(x[chosen], actual[chosen]), clip_on=False, **dots | style)
    if lines[1:]:
        axes.label_lines(ax, ruler, lines)


def _values(binned: Binned, view: View, labels: Labels) -> Table:
    level = percent(CONFIDENCE)
    columns = {
        "Predicted": binned.predicted,
        "Actual": binned.actual,
        f"{level} low": binned.low,
        f"{level} high": binned.high,
    }
    if binned.is_ratio:
        columns = {
            title.replace("Actual", "Actual ÷ predicted"): cells for title, cells in list(columns.items())[1:]
        }
    known = {title: cells for title, cells in columns.items() if not np.isnan(cells).all()}
    style = Style() if binned.is_ratio else labels.response_style
    rows = [
        [
            bin_text(view.name, own, labels),
            f"{own.rows:,}",
            *(labels.exact(float(cells[at]), style) for cells in known.values()),
        ]
        for at, own in enumerate(binned.bins)
    ]
    return number_table([capitalised(labels.axis_label(view.name)), "Rows", *known], rows)

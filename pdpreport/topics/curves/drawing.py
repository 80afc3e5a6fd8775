"""What a curve's chart shows: its lines, its ranges and its scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.base.words import capitalised
from pdpreport.config.settings import Value
from pdpreport.render.colours import GREY, INK, RULE, SERIES
from pdpreport.results.definitions import BAND
from pdpreport.results.pieces import Values
from pdpreport.topics import axes
from pdpreport.topics.axes import Scale
from pdpreport.topics.checks.lines import BreachShown
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.curves.view import View, breach_direction
from pdpreport.topics.derived.words import ALONE, differs_alone
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BARS, _STRIP = 0.08, 0.17  # shares of the Axes: for the rows' bars, and for those and a label above them
REFITTED = "If refitted"
_MOST_BASELINES, _LEVELS_IF_SMALL = 3, 7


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
        points += [breach_heights(shown, self) for shown in view.breaches if shown.whom == "average"]
        points += [[end for _, end in opposites(view, self.labels)], self.beside]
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
            ax, by_level, _STRIP if by_level else min(max(_STRIP, BARS + 0.9 * line), 0.3), headroom
        )


def drawing_of(view: View, review: Review, is_full: bool = False, is_alone: bool = False) -> Drawing:
    """`is_alone` leaves out the other classes."""
    labels, feature = review.labels, view.feature
    outputs = [view.output] if is_alone else drawn_outputs(view, labels)
    series: list[Series] = []
    for output in outputs:
        known = ~np.isnan(view.pd[output])
        values = tuple(value for value, is_known in zip(view.values, known, strict=True) if is_known)
        name, style = own_name(labels), dict[str, Any](zorder=3)
        if outputs[1:]:  # a class has the same look in every chart, as far as the looks go
            look = output if len(feature.importance) <= axes.MOST_CURVES else len(series)
            name, style = labels.output_name(output), {"color": f"C{look}", "zorder": 3}
            style |= {"linewidth": 1.0, "markersize": 3.5, "zorder": 2} if series else {"linestyle": "-"}
        series.append(
            Series(name, values, view.pd[output][known].tolist(), look if outputs[1:] else 0, style)
        )
    return Drawing(view, labels, [*series, *_overlays(view, labels)], list(_reaches(view, labels, is_full)))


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


def drawn_outputs(view: View, labels: Labels) -> list[int]:
    """Classes share an axis, as far as the looks go. Other outputs have their own units."""
    importance = view.feature.importance if labels.explanation.prediction.classes else ()
    others = sorted(range(len(importance)), key=lambda output: -importance[output])
    return list(dict.fromkeys([view.output, *others]))[: axes.MOST_CURVES]


def own_name(labels: Labels) -> str:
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
        if before and view.name not in baseline.recast:
            style = hollow | {"color": RULE if age else GREY, "linewidth": 1.1}
            name = capitalised(baseline_name(baseline, labels.explanation).removeprefix("the "))
            yield Series(name, tuple(before), list(before.values()), 1 + age, style, is_baseline=True)
    # A tariff is read with its challengers laid over it.
    challengers = [
        other for other in explanation.compared if other.kind == "challenger" and labels.is_relative
    ]
    for look, challenger in zip(range(2, axes.MOST_CURVES), challengers, strict=False):
        for change in (change for change in challenger.changes if change.feature == view.name):
            style = hollow | {"color": SERIES[look], "linewidth": 1.2}
            yield Series(challenger.name, change.values, change.before[output], look, style)
    if feature.alone and differs_alone(feature, output, explanation):
        yield Series(
            ALONE,
            feature.alone.values,
            feature.alone.pd[output],
            4,
            hollow | {"color": RULE, "linewidth": 1.1},
        )
    gap = view.reading.ale
    if gap and gap.material and feature.ale and output == feature.lead:
        values = tuple(feature.ale.values[at] for at in gap.points)
        points = [feature.ale.ale[output][at] + gap.shift for at in gap.points]
        yield Series("ALE", values, points, 3, hollow | {"color": INK, "linewidth": 0.7, "linestyle": "-"})


def _reaches(view: View, labels: Labels, is_full: bool) -> Iterator[Reach]:
    feature, output, prediction = view.feature, view.output, labels.explanation.prediction
    is_share = prediction.quantity == "probability" and prediction.scale == "response"
    bounds = (0, 1) if is_share else axes.EVERYWHERE
    if view.band:
        low, high = (
            np.add(edge[output], feature.mean_pd[output]) for edge in (view.band.low, view.band.high)
        )
        if (high - low).max() > prediction.noise[output]:
            yield Reach(REFITTED, low.clip(*bounds), high.clip(*bounds), True)
    # Rows at different levels have different curves even where all share the same relativities.
    is_uneven = (
        feature.spread.unevenness[output] > 1e-3 * prediction.yardstick[output] and not labels.is_relative
    )
    if is_uneven and (is_full or opposites(view, labels)):
        low, high = (np.clip(edge[output], *bounds) for edge in (feature.spread.low, feature.spread.high))
        yield Reach(f"Middle {percent(BAND[1] - BAND[0])} of rows", low, high, False)


def opposites(view: View, labels: Labels) -> list[tuple[str, float]]:
    """Where the rows that rise, and those that fall, get to on average."""
    contrast = view.reading.contrast
    if contrast is None or contrast.output != view.output:
        return []
    start = view.feature.curve.pd[view.output][contrast.start]
    moves = (contrast.share_up, contrast.mean_up), (contrast.share_down, -contrast.mean_down)
    return [(f"{percent(share)} of {labels.rows}", start + move) for share, move in moves]


def curve_at(view: View, values: Values) -> Floats:
    """Read off the line, where the results do not hold the point."""
    return np.asarray(np.interp(view.ruler.at(values), view.ruler.at(view.values), view.pd[view.output]))


def breach_heights(shown: BreachShown, drawing: Drawing) -> Floats:
    """Where the results do not hold its ends, it is drawn to scale from the line."""
    view, ends = drawing.view, (shown.breach.start, shown.breach.end)
    heights = curve_at(view, ends)
    if set(ends) <= set(view.values):
        return heights
    direction = (
        breach_direction(shown, view.name, drawing.labels.explanation)
        or np.sign(heights[1] - heights[0])
        or 1
    )
    return np.asarray(heights.mean() + direction * shown.breach.violation * np.array([-0.5, 0.5]))

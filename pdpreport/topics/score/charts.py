"""The charts of a score: actual against predicted, and lift."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pdpreport.render.blocks import Chart, number_table
from pdpreport.render.colours import BLUE, GREY, RULE, SERIES
from pdpreport.results.score_types import Score, ScoreBand
from pdpreport.topics import axes
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import Style, significant
from pdpreport.topics.score.bands import from_the_top, has_lift

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Named = Sequence[tuple[str, Score]]  # the run's own first
HEIGHT = 42.0
PERCENT = Style("percent")
_MOST_MODELS = 4
_COLOURS = (BLUE, GREY, *SERIES[2:])  # orange is for actuals


def calibration_chart(scores: Named, subject: str, width: float, labels: Labels) -> Chart:
    drawn, own = scores[:_MOST_MODELS], scores[0][1]
    points = [end for band in own.bands for end in (band.low, band.high)]
    points += [mean for _, score in drawn for band in score.bands for mean in (band.predicted, band.actual)]
    scale = axes.scale_for(points, labels, own.output, on_response_scale=True)

    def draw(ax: "Axes") -> None:
        ax.plot([scale.low, scale.high], [scale.low, scale.high], color=RULE, linewidth=0.7, zorder=1)
        draw_intervals(ax, [band.predicted for band in own.bands], own.bands, BLUE)
        for look, (_, score) in enumerate(drawn[1:], start=1):
            ax.plot(
                *np.transpose([(band.predicted, band.actual) for band in score.bands]), **line_style(look)
            )
        scale.draw(ax, by_level=True)
        ax.xaxis.grid(False)
        scale.draw(ax, by_level=False)
        label_models(ax, [(name, score.bands[-1].actual) for name, score in drawn])
        set_titles(ax, f"Actual: {subject}", "Predicted")

    rows = [
        [
            name,
            f"{band.rows:,}",
            *(exact(mean, labels) for mean in (band.predicted, band.actual, band.low, band.high)),
        ]
        for name, score in scores
        for band in score.bands
    ]
    values = number_table(["Model", "Rows", "Predicted", "Actual", "Low", "High"], rows)
    title = f"Actual against predicted: {subject}"
    return Chart(draw, width, HEIGHT, title, "On the diagonal the two are equal.", values)


def lift_chart(scores: Named, subject: str, width: float, labels: Labels) -> Chart:
    """It runs from all rows to the very highest, so that the lines end where they differ most."""
    is_lift = all(has_lift(score.bands) for _, score in scores)
    curves = [(name, *from_the_top(score.bands)) for name, score in scores]
    curves = [(name, shares, means / means[0] if is_lift else means) for name, shares, means in curves]
    drawn, noun = curves[:_MOST_MODELS], "Lift" if is_lift else "Mean actual"
    heights = np.concatenate([means for _, _, means in drawn])
    margin = 0.08 * (np.ptp(heights) or abs(heights[0]) or 1)
    style = Style() if is_lift else labels.response_style
    scale = axes.Scale(heights.min() - margin, heights.max() + margin, style, reference=drawn[0][2][0])

    def draw(ax: "Axes") -> None:
        for look, (_, shares, means) in enumerate(drawn):
            ax.plot(shares, means, **line_style(look))
        ax.set_xlim(1.02, min(shares[-1] for _, shares, _ in drawn) - 0.02)
        axes.format_axis(ax.xaxis, PERCENT, within=(0, 1))
        scale.draw(ax, by_level=False)
        label_models(ax, [(name, means[-1]) for name, _, means in drawn])
        set_titles(ax, f"{noun}: {subject}", "Top share by score")

    rows = [
        [name, PERCENT.figure(share, -3), significant(mean) if is_lift else exact(mean, labels)]
        for name, shares, means in curves
        for share, mean in zip(shares, means, strict=True)
    ]
    values = number_table(["Model", "Top share", noun], rows)
    return Chart(draw, width, HEIGHT, f"{noun} of the highest predictions: {subject}", values=values)


def draw_intervals(ax: "Axes", places: ArrayLike, bands: Sequence[ScoreBand], colour: str) -> None:
    ends = [band.low for band in bands], [band.high for band in bands]
    ax.vlines(places, *ends, color=colour, linewidth=0.8, alpha=0.5, zorder=3)
    ax.plot(places, [band.actual for band in bands], "o", color=colour, markersize=3.4, zorder=4)


def line_style(look: int) -> dict[str, Any]:
    """The run's own model has the first look."""
    width = 1.1 if look else 1.7
    return {
        "color": _COLOURS[look],
        "linestyle": axes.DASHES[look],
        "linewidth": width,
        "zorder": 2.9 - look / 10,
    }


def label_models(
    ax: "Axes", ends: Sequence[tuple[str, float]], more: Sequence[tuple[str, float, str]] = ()
) -> None:
    """A lone model needs no name."""
    letters = 14 if axes.size_in_ems(ax)[0] > 18 else 10
    if ends[1:]:
        named = [(axes.wrapped(name, letters), end, _COLOURS[look]) for look, (name, end) in enumerate(ends)]
        axes.label_ends(ax, [*named, *more])


def set_titles(ax: "Axes", above: str, below: str) -> None:
    letters = int(2.5 * axes.size_in_ems(ax)[0])
    ax.set_title(axes.short(above, letters))
    ax.set_xlabel(axes.short(below, int(0.8 * letters)))


def exact(mean: float, labels: Labels) -> str:
    return labels.exact(mean, labels.response_style)

"""How far each row moves, and which model the actuals follow where the two differ."""

from typing import TYPE_CHECKING

import numpy as np

from pdpreport.base.words import capitalised
from pdpreport.render.blocks import HALF_WIDTH, Chart, number_table
from pdpreport.render.colours import BAR, BLUE, ORANGE, RULE
from pdpreport.results.score_types import Affected
from pdpreport.topics import axes
from pdpreport.topics.affected.words import far_clause, on_response_scale
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import Style, percent, rounded, significant
from pdpreport.topics.score.bands import other_label
from pdpreport.topics.score.charts import PERCENT, draw_intervals, exact, label_models, line_style, set_titles

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEIGHT = 46.0


def moves_chart(affected: Affected, labels: Labels) -> Chart:
    is_in_points = not affected.is_relative and labels.response_style.format == "percent"
    style = PERCENT if affected.is_relative else Style() if is_in_points else labels.response_style
    lower, upper, shares = np.array([(bar.lower, bar.upper, bar.share) for bar in affected.bars]).T
    # A bar that was merged is wider, and only its area stands for its share.
    heights = shares * (upper - lower).min() / (upper - lower)
    factor, far = 100 if is_in_points else 1, affected.far
    unit = "" if affected.is_relative else on_response_scale(labels).size_unit
    of = f" of {labels.output_name(affected.output)}" if labels.outputs[1:] else ""

    def draw(ax: "Axes") -> None:
        for start, end, colour in ((-np.inf, -far, BLUE), (-far, far, BAR), (far, np.inf, BLUE)):
            left, right = factor * lower.clip(start, end), factor * upper.clip(start, end)
            inside = right - left > 1e-9 * far
            ax.bar(
                left[inside],
                heights[inside],
                (right - left)[inside],
                align="edge",
                color=colour,
                edgecolor="white",
                linewidth=0.4,
            )
        ends = factor * np.array([min(lower[0], 0), max(upper[-1], 0)])
        ax.set_xlim(*(ends + np.ptp(ends) * np.array([-0.02, 0.02])))
        ax.set(ylim=(0, 1.2 * heights.max()), yticks=[])
        ax.axvline(0, ymax=0.86, color=RULE, linewidth=0.7)
        axes.format_axis(ax.xaxis, style)
        said = axes.short(capitalised(far_clause(affected, labels)), 40)
        ax.text(1, 1, said, transform=ax.transAxes, ha="right", va="top", color=BLUE, fontweight="bold")
        set_titles(ax, "How far each row moves", f"Change in the prediction{of}{unit}")

    rows = [
        [
            *(
                significant(100 * end if style == PERCENT else factor * end, 6)
                for end in (bar.lower, bar.upper)
            ),
            PERCENT.figure(bar.share, -3),
        ]
        for bar in affected.bars
    ]
    values = number_table(
        [f"From{' (%)' if affected.is_relative else unit}", "To", f"Share of {labels.rows}"], rows
    )
    description = f"{percent(affected.moved_share)} move at all, and {far_clause(affected, labels)}."
    title = f"How far each row moves from {other_label(affected.other, labels.explanation)}"
    return Chart(draw, HALF_WIDTH, _HEIGHT, title, capitalised(description), values)


def double_lift_chart(affected: Affected, labels: Labels) -> Chart:
    bands, name = affected.double_lift, other_label(affected.other, labels.explanation)
    means = np.array([(band.predicted, band.before, band.low, band.high) for band in bands])
    scale = axes.scale_for(means.ravel(), labels, affected.output, on_response_scale=True)
    places, ratios = (
        np.arange(len(bands)),
        [rounded(band.predicted / (band.before or 1), -2) for band in bands],
    )

    def draw(ax: "Axes") -> None:
        for look in (0, 1):
            ax.plot(places, means[:, look], **line_style(look))
        draw_intervals(ax, places, bands, ORANGE)
        named = np.unique(np.linspace(0, len(bands) - 1, 4).round().astype(int))
        ax.set_xticks(named, [ratios[at] for at in named])
        ax.set_xlim(-0.4, len(bands) - 0.6)
        scale.draw(ax, by_level=False)
        label_models(
            ax, [("This model", means[-1, 0]), (name, means[-1, 1])], [("Actual", bands[-1].actual, ORANGE)]
        )
        set_titles(ax, "Double lift: where the two differ", f"This model ÷ {name}")

    rows = [
        [
            ratio,
            f"{band.rows:,}",
            *(
                exact(mean, labels)
                for mean in (band.predicted, band.before, band.actual, band.low, band.high)
            ),
        ]
        for ratio, band in zip(ratios, bands, strict=True)
    ]
    values = number_table(["Ratio", "Rows", "This model", name, "Actual", "Low", "High"], rows)
    return Chart(draw, HALF_WIDTH, _HEIGHT, f"Double lift against {name}", values=values)

"""Every curve in miniature."""

from dataclasses import replace

import numpy as np

from pdpreport.render.charts.framing import axis_of
from pdpreport.render.charts.labels import level_order
from pdpreport.render.charts.specs import Chart, Thumbnail
from pdpreport.review.judgements.shapes import trace
from pdpreport.review.summary import Review
from pdpreport.review.wording.curves import shape_text
from pdpreport.review.wording.numbers import significant


def thumbnails(review: Review, width: float = 27, height: float = 17) -> tuple[list[Chart], str]:
    """Every curve around its own mean, on one scale, and that scale's height in words."""
    yardstick, curves = review.explanation.prediction.yardstick, []
    for reading in review.features:
        feature, curve = reading.feature, trace(reading.feature, reading.feature.lead)
        if axis_of(feature) == "levels":
            order = [
                curve.values.index(value) for value in level_order(feature) if not feature.is_aside(value)
            ]
            curve = replace(curve, x=curve.x[: len(order)], y=curve.y[order])
        curves.append((curve.x, (curve.y - feature.mean_pd[feature.lead]) / yardstick[feature.lead]))
    heights = np.concatenate([[-0.05, 0.05], *(y for _, y in curves)])
    low, span = heights.min(), float(np.ptp(heights))
    charts = []
    for reading, (x, y) in zip(review.features, curves, strict=True):
        joined = axis_of(reading.feature) != "levels"
        across = (
            (x - x[0]) / np.ptp(x)
            if joined and len(x) > 1 and np.ptp(x)
            else (np.arange(len(x)) + 0.5) / max(len(x), 1)
        )
        picture = Thumbnail(
            across.tolist(), ((y - low) / span).tolist(), float(-low / span), joined, width, height
        )
        shape = shape_text(reading, review.explanation.prediction)
        charts.append(Chart(picture, f"Curve of {review.terms.name(reading.name)}: {shape}", ""))
    if len(set(yardstick)) == 1:
        return charts, review.terms.size(span * yardstick[0])
    return charts, f"{significant(span, 2)} standard deviations of its output"

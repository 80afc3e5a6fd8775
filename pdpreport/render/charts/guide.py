"""The annotated chart that teaches the reader to read the others. Its numbers are made up, and say so."""

import math

import numpy as np

from pdpreport.render.charts import looks
from pdpreport.render.charts.specs import Bars, Chart, Profile, Series


def guide_chart() -> Chart:
    x, edges = np.linspace(20, 70, 41), np.linspace(20, 70, 26)
    curve = 0.25 + 0.3 / (1 + np.exp((42 - x) / 4.5)) + 0.006 * (x - 56).clip(0)
    width = 0.025 + 0.05 * np.abs(x - 43) / 25
    local = (curve - 0.009 * (x - 54).clip(0))[::4]
    grid = [*x.tolist(), math.nan]
    series = [
        Series(
            looks.SERIES[0], grid, [*curve, 0.4], "line", [*(curve - width), 0.35], [*(curve + width), 0.45]
        ),
        Series(looks.ALE, x[::4].tolist(), local.tolist(), "marked line"),
    ]
    shares = np.exp(-(((edges[:-1] - 38) / 14) ** 2))
    picture = Profile(
        width=92,
        height=58,
        axis="numeric",
        series=series,
        least_span=0,
        bars=Bars(edges[:-1].tolist(), edges[1:].tolist(), shares.tolist(), 0.5),
        marked=[(at, at > 58) for at in grid],
        callouts=[(0.39, 0.62), (0.15, 0.52), (0.63, 0.2), (0.75, 0.35), (0.8, 0.59), (0.94, 0.68)],
    )
    alt = "An invented example of a feature's chart, with its six parts numbered as in the list that follows."
    return Chart(picture, alt, "Average prediction (an invented example)", "A feature")

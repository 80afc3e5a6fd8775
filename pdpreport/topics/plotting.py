"""A feature's curve, or a pair's map, on ordinary matplotlib Axes, in the caller's own style."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from pdpreport.base.words import sentences
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.results.explanation import Explanation, Pair, Prediction
from pdpreport.topics.axes import short
from pdpreport.topics.curves.charts import draw_curve, quantity_title
from pdpreport.topics.curves.drawing import drawing_of
from pdpreport.topics.curves.view import view_of
from pdpreport.topics.curves.words import undrawn_line
from pdpreport.topics.interactions.charts import draw_pair
from pdpreport.topics.review import Review

_TITLE_LETTERS = 80


def plot(review: Review, wanted: Any, ax: Axes | None, output: str | None) -> Axes:
    names = list(map(str, wanted if isinstance(wanted, list | tuple) else [wanted]))
    for name in names:
        if name not in review.readings:
            raise PdpReportError(f"The report has no curve of {name!r}. {suggestion(name, review.readings)}")
    at = None if output is None else _output(str(output), review.explanation.prediction)
    pair = _pair(names, review.explanation) if len(names) != 1 else None
    if ax is None:
        import matplotlib.pyplot as plt  # which chooses a backend, so only when a figure is needed

        ax = plt.subplots(layout="constrained")[1]
    with matplotlib.rc_context(
        {"text.parse_math": False, "text.usetex": False}
    ):  # a dollar sign is a dollar sign
        if pair:
            draw_pair(ax, pair, names, at or 0, review.labels)
        else:
            _draw_curve(ax, names[0], at, review)
        for axis in (ax.xaxis, ax.yaxis):
            for text in (axis.label, *axis.get_ticklabels(which="both")):
                text.set(parse_math=False, usetex=False)
    return ax


def _output(wanted: str, prediction: Prediction) -> int:
    labels, names = ([getattr(output, key) for output in prediction.outputs] for key in ("label", "name"))
    if wanted not in (*labels, *names):
        raise PdpReportError(f"The report has no output {wanted!r}. {suggestion(wanted, [*labels, *names])}")
    return labels.index(wanted) if wanted in labels else names.index(wanted)


def _pair(names: Sequence[str], explanation: Explanation) -> Pair:
    found = explanation.interactions
    for pair in (*found.pairs, *(found.on_link_scale.pairs if found.on_link_scale else ())):
        if sorted(pair.features) == sorted(names):
            return pair
    if len(set(names)) != 2 or len(names) != 2:
        raise PdpReportError("Name one feature, or a pair of two different ones.")
    raise PdpReportError(
        f"The results do not hold the pair {quoted(names)}. Ask for it with pairs=[{tuple(names)!r}]."
    )


def _draw_curve(ax: Axes, name: str, output: int | None, review: Review) -> None:
    view, first = view_of(review.readings[name], review, output), len(ax.lines)
    drawing = drawing_of(view, review, is_alone=output is not None)
    has_dates = view.feature.kind == "date" and not view.ruler.by_level
    quantity = ax.xaxis if view.ruler.by_level else ax.yaxis
    had_grid = any(line.get_visible() for line in quantity.get_gridlines())
    earlier = (ax.get_xlim(), ax.get_ylim()) if ax.has_data() else None
    if has_dates:
        ax.xaxis_date()
    draw_curve(ax, drawing)
    if has_dates:
        curve = ax.lines[first]
        curve.set_xdata((np.asarray(curve.get_xdata()) * 86_400).round().astype("datetime64[s]"))
    quantity.grid(had_grid)
    # What the caller drew before, or draws after, stays in view.
    for axis, limits in zip((ax.xaxis, ax.yaxis), earlier or (), strict=False):
        axis.set_view_interval(*limits)
    ax.set_autoscalex_on(True)
    ax.set_autoscaley_on(not view.ruler.by_level)
    along = sentences(short(review.labels.axis_label(name), _TITLE_LETTERS), undrawn_line(view))
    across, up = view.ruler.xy(along, short(quantity_title(drawing), _TITLE_LETTERS))
    ax.set(xlabel=across, ylabel=up)

"""A feature's curve, or a pair's map, on ordinary matplotlib Axes, in the caller's own style."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.base.words import one_line, sentences
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.render.charts import looks
from pdpreport.render.charts.feature_charts import curve_chart
from pdpreport.render.charts.framing import quantity_title
from pdpreport.render.charts.joint_charts import pair_cells
from pdpreport.render.charts.labels import level_order
from pdpreport.render.charts.looks import Look
from pdpreport.render.charts.specs import HALF, Profile, Series
from pdpreport.render.document.feature_parts import undrawn_note
from pdpreport.render.drawing.axes import fitted_ticks
from pdpreport.results.explanation import Explanation, Feature, Pair, Prediction
from pdpreport.topics.curves.readings import FeatureReading
from pdpreport.topics.review import Review
from pdpreport.topics.numbers import Style, power_below
from pdpreport.topics.labels import Labels

_MARKERS = {"dot": "o", "square": "s", "diamond": "D", "triangle": "^"}
_PLAIN: dict[str, Any] = {"parse_math": False}  # a dollar sign is a dollar sign
_STRIP = 0.1  # of the Axes, for the bars of the rows' shares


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
    if pair:
        _draw_pair(ax, pair, names, at or 0, review.labels)
    else:
        _draw_curve(ax, review.readings[names[0]], review, at)
    return ax


def _output(wanted: str, prediction: Prediction) -> int:
    labels, names = ([getattr(each, key) for each in prediction.outputs] for key in ("label", "name"))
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


def _draw_curve(ax: Axes, reading: FeatureReading, review: Review, output: int | None) -> None:
    feature, labels, chart = (
        reading.feature,
        review.labels,
        curve_chart(reading, review, (HALF, 50), output, is_alone=True),
    )
    profile, entries, colours = chart.picture, {}, dict[Look, Any]()
    assert isinstance(profile, Profile)
    by_level, along = profile.axis == "levels", _along(profile)
    names: dict[object, str] = {
        (swatch.look, swatch.form in ("band", "edges") and swatch.form): name for swatch, name in chart.legend
    }
    # The curves come first, and take the caller's next colours.
    for series in sorted(profile.series, key=lambda each: (bool(each.low), each.look not in looks.SERIES)):
        (x, is_aside), look = along(series.x), series.look
        colour = colours.get(look, None if look in looks.SERIES else look.colour)
        if series.low:
            drawn = _draw_range(ax, series, x, is_aside | by_level, colour, by_level)
        else:
            y, marker = np.array(series.y), {"marker": _MARKERS[look.marker], "linestyle": "none"}
            line = {
                "linestyle": (0, look.dash) if look.dash else "-",
                "linewidth": None if look in looks.SERIES else look.width,
            }
            own = np.flatnonzero(~is_aside)[np.argsort(x[~is_aside], kind="stable")]
            style: dict[str, Any] = {
                "fillstyle": "none" if look.hollow else "full",
                **(marker if series.form == "point" else line),
            }
            (drawn,) = ax.plot(*(x[own], y[own])[:: -1 if by_level else 1], color=colour, **style)
            colours[look] = drawn.get_color()
            if is_aside.any():
                ax.plot(
                    x[is_aside],
                    y[is_aside],
                    color=colours[look],
                    marker=_MARKERS[look.marker],
                    linestyle="none",
                )
        if name := names.get((look, bool(series.low) and series.around)):
            entries[name] = drawn

    title = labels.axis_label(feature.name)
    if by_level:
        levels = [one_line(labels.value(feature.name, value)) for value in level_order(feature)]
        ax.set_yticks(range(len(levels)), levels, **_PLAIN)
        ax.set_ylim(len(levels) - 0.5, -0.5)
    else:
        _label_asides(ax, profile, along, feature, labels)
    _draw_bars(ax, profile, along)
    _use_style(ax.xaxis if by_level else ax.yaxis, profile.style)
    quantity = chart.below if by_level else chart.above
    ax.set_xlabel(one_line(quantity if by_level else title), **_PLAIN)
    ax.set_ylabel(
        one_line(sentences(title, undrawn_note(reading, labels)) if by_level else quantity), **_PLAIN
    )
    if len(entries) > 1:
        legend = ax.legend(
            list(entries.values()), ["-"] * len(entries), fontsize="x-small"
        )  # it would skip a name like _this
        for text, name in zip(legend.get_texts(), entries, strict=True):
            text.set(text=one_line(name), **_PLAIN)


_Along = Callable[[Sequence[float]], tuple[NDArray[Any], NDArray[np.bool_]]]


def _along(profile: Profile) -> _Along:
    """From a series' x to the Axes', and whether each is aside. Those lie in turn beyond the right end."""
    codes, every = [each.x for each in profile.asides], np.concatenate([each.x for each in profile.series])
    present = every[~np.isnan(every) & ~np.isin(every, codes)]
    end, step = (present.max(), 0.1 * np.ptp(present) or 1) if len(present) else (0, 1)

    def along(values: Sequence[float]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        given = np.array(values, dtype=float)
        x, is_aside = given.copy(), np.zeros(len(given), bool)
        for number, code in enumerate(codes, start=1):
            there = np.isnan(given) if math.isnan(code) else given == code
            x[there], is_aside[there] = end + number * step, True
        return (_dates(x) if profile.axis == "date" else x), is_aside

    return along


def _dates(days: Floats) -> NDArray[np.datetime64]:
    return (days * 86_400).round().astype("datetime64[s]")


def _draw_range(
    ax: Axes, series: Series, x: NDArray[Any], single: NDArray[np.bool_], colour: Any, by_level: bool
) -> Any:
    """An interval is filled, and the range of the rows is dotted."""
    low, high, is_band = np.array(series.low), np.array(series.high), series.around == "band"
    joined = np.flatnonzero(~single)[np.argsort(x[~single])]
    style: dict[str, Any] = (
        {"linewidth": 6, "alpha": 0.2} if is_band else {"linestyle": ":", "linewidth": 0.8}
    )
    drawn: Any = (
        (ax.hlines if by_level else ax.vlines)(x[single], low[single], high[single], color=colour, **style)
        if single.any()
        else None
    )
    if len(joined) and is_band:
        return ax.fill_between(x[joined], low[joined], high[joined], color=colour, alpha=0.2, linewidth=0)
    return ax.plot(x[joined], np.c_[low, high][joined], color=colour, **style)[0] if len(joined) else drawn


def _label_asides(ax: Axes, profile: Profile, along: _Along, feature: Feature, labels: Labels) -> None:
    if profile.axis == "numeric":
        _use_style(ax.xaxis, profile.along)
    if not profile.asides:
        return
    # A tick under a point that is aside would give it a value.
    places = np.asarray(ax.xaxis.convert_units(along([each.x for each in profile.asides])[0]), dtype=float)
    last = places[0] - (ax.get_xlim()[1] - ax.get_xlim()[0]) / 20
    ax.set_xticks([tick for tick in ax.get_xticks() if ax.get_xlim()[0] <= tick < last])
    for aside, place in zip(profile.asides, places, strict=True):
        text = one_line(labels.value(feature.name, None if math.isnan(aside.x) else aside.x))
        ax.text(
            place,
            0.02,
            text,
            transform=ax.get_xaxis_transform(),
            rotation=90,
            ha="center",
            fontsize="small",
            **_PLAIN,
        )


def _draw_bars(ax: Axes, profile: Profile, along: _Along) -> None:
    """The rows' shares, against the edge of the Axes and not against its scale."""
    assert profile.bars
    shares = np.array(profile.bars.shares)
    heights = _STRIP * shares / (shares.max(initial=0) or 1)
    style: dict[str, Any] = {"color": looks.BAR, "zorder": 0}
    if profile.axis == "levels":
        spans = [ax.axhspan(at - 0.3, at + 0.3, 1 - height, 1, **style) for at, height in enumerate(heights)]
    else:
        lower, upper = (
            np.asarray(ax.xaxis.convert_units(along(each)[0]), dtype=float)
            for each in (profile.bars.lower, profile.bars.upper)
        )
        half = 0.4 * np.diff(lower).min(initial=np.ptp(ax.get_xlim()) / 20) * (lower == upper)
        spans = [
            ax.axvspan(start, end, 0, height, **style)
            for start, end, height in zip(lower - half, upper + half, heights, strict=True)
        ]
    for span in spans:
        span.set_linewidth(0)


def _draw_pair(ax: Axes, pair: Pair, names: Sequence[str], output: int, labels: Labels) -> None:
    surface, values = np.ma.masked_array(pair.pd[output], ~np.array(pair.supported)), pair.values
    if tuple(names) != pair.features:
        surface, values = surface.T, values[::-1]
    edges, orders = [], []
    for name, points, axis in zip(names, values, (ax.xaxis, ax.yaxis), strict=True):
        cells, order = pair_cells(labels.features[name], points, labels)
        start = np.array(cells.edges or [-0.5])
        step = np.ptp(start) / 10 or 1
        ends = np.concatenate([start, start[-1] + step * np.arange(1, len(cells.levels) + 1)])
        edges.append(_dates(ends) if cells.is_date else ends)
        orders.append(order)
        axis.set_label_text(one_line(labels.axis_label(name)), **_PLAIN)
        if cells.levels:
            ticks = (
                fitted_ticks(start[0], start[-1], 60, cells.is_date, style=cells.style) if cells.edges else []
            )
            ticks += zip(ends[len(start) :] - step / 2, map(one_line, cells.levels), strict=True)
            axis.set_ticks(*zip(*ticks, strict=True), rotation=90 * (axis is ax.xaxis), **_PLAIN)
        elif not cells.is_date:
            _use_style(axis, cells.style)
    mesh = ax.pcolormesh(*edges, surface[np.ix_(*orders)].T)
    bar = ax.figure.colorbar(mesh, ax=ax)
    bar.set_label(one_line(quantity_title(labels, output)), **_PLAIN)
    _use_style(bar.ax.yaxis, labels.style)


def _use_style(axis: Any, style: Style) -> None:
    def text(value: float, _: object) -> str:
        step = np.abs(np.diff(axis.get_majorticklocs())).min(initial=abs(value) or 1)
        return style.figure(value, power_below(step) - 1, trim=True).replace("$", r"\$")

    if style.format != "number":
        axis.set_major_formatter(FuncFormatter(text))

"""What every chart along one feature shares: its axis, its size and its titles."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from pdpreport.base.words import capitalised
from pdpreport.config.settings import Value
from pdpreport.render.charts import looks
from pdpreport.render.charts.labels import fitted_labels, level_order
from pdpreport.render.charts.looks import Look
from pdpreport.render.charts.specs import HALF, Aside, Chart, Numbers, Profile, Series, Swatch
from pdpreport.results.explanation import Feature
from pdpreport.results.pieces import Values
from pdpreport.results.positions import position
from pdpreport.review.wording.joint import letter
from pdpreport.review.wording.terms import Terms

_FEW_POINTS = 12
_CODE_LETTERS = 18  # that fit beside an axis
_ROW, _LINE = 3.2, 2.7
LEVEL_LETTERS = 26
Legend = Sequence[tuple[Swatch, str]]


def axis_of(feature: Feature) -> Literal["numeric", "date", "levels"]:
    # A line would suggest that a 0/1 flag takes the values in between.
    is_flag = (
        feature.distinct <= 2
        and feature.grid == "observed"
        and not any(own.ends or (own.role == "range" and not own.parts) for own in feature.bins)
    )
    if is_flag or feature.kind == "categorical" or feature.kind == "ordered":
        return "levels"
    return feature.kind


def positions(feature: Feature, values: Values) -> list[float]:
    """Where values lie on the feature's axis. A level that the axis lacks is at -1."""
    if axis_of(feature) == "levels":
        order = {value: float(at) for at, value in enumerate(level_order(feature))}
        return [order.get(value, -1.0) for value in values]
    return [position(value, feature.kind) for value in values]


def series_of(
    feature: Feature,
    look: Look,
    values: Values,
    points: Sequence[float],
    marked: bool = True,
    reach: tuple[Numbers, Numbers] = ((), ()),
    thin: Sequence[bool] = (),
) -> Series:
    x, by_level = positions(feature, values), axis_of(feature) == "levels"
    kept = [at for at, place in enumerate(x) if not by_level or place >= 0]
    form: Literal["line", "marked line", "point"] = (
        "point" if by_level else "marked line" if marked and len(x) <= _FEW_POINTS else "line"
    )
    y, low, high, few = ([each[at] for at in kept if each] for each in (points, *reach, thin))
    return Series(look, [x[at] for at in kept], y, form, low, high, thin=list(map(bool, few)))


def framed(
    feature: Feature,
    terms: Terms,
    series: Sequence[Series],
    size: tuple[float, float],
    output: int,
    levels: Sequence[str] = (),
) -> Chart:
    """On the curves' scale, and as tall as its levels need."""
    prediction, axis, (width, height) = terms.explanation.prediction, axis_of(feature), size
    names = (terms.value(feature.name, value) for value in level_order(feature))
    labels, key = fitted_labels(levels or list(names), LEVEL_LETTERS) if axis == "levels" else ([], "")
    asides, codes = ([], "") if axis == "levels" else _asides(feature, series, terms)
    is_probability = prediction.quantity == "probability" and prediction.scale == "response"
    picture = Profile(
        width,
        levels_height(labels, height) if labels else height,
        axis,
        series,
        0.2 * prediction.yardstick[output],
        (0, 1) if is_probability else (-math.inf, math.inf),
        labels,
        style=terms.style,
        along=terms.style_of(feature.name),
        asides=asides,
        reference=1.0 if terms.is_relative else None,
    )
    return Chart(picture, "", "", key=key or codes)


def _asides(feature: Feature, series: Sequence[Series], terms: Terms) -> tuple[list[Aside], str]:
    """For the special codes and the gap that the series have; and the key to their labels."""
    xs = np.concatenate([each.x for each in series])
    special = [each for each in feature.special if each.value in xs]
    codes = [each.code.replace("-", "−") for each in special]
    marks = codes if sum(map(len, codes)) <= _CODE_LETTERS else [letter(at) for at in range(len(codes))]
    labels = terms.explanation.config.notes(feature.name).special or {}
    key = [
        f"{mark}: {labels[each.code] if mark == code else terms.value(feature.name, each.value)}"
        for each, mark, code in zip(special, marks, codes, strict=True)
        if mark != code or labels.get(each.code)
    ]
    asides = [Aside(each.value, mark, each.share) for each, mark in zip(special, marks, strict=True)]
    return asides + [Aside(math.nan, "missing", feature.missing_share)] * bool(np.isnan(xs).any()), "; ".join(
        key
    )


def levels_height(labels: Sequence[str], usual: float) -> float:
    needed = sum(_ROW + _LINE * label.count("\n") for label in labels)
    return 6 + max(needed, min(usual - 6, 6 + 5.5 * len(labels)))


def titled(
    chart: Chart, title: str, shows: str, quantity: str, feature: str, legend: Legend = (), **changes: Any
) -> Chart:
    assert isinstance(chart.picture, Profile)
    above, below = (feature, quantity) if chart.picture.axis == "levels" else (quantity, feature)
    return Chart(replace(chart.picture, **changes), title, shows, above, below, legend, chart.key)


def quantity_title(
    terms: Terms, output: int | None, feature: Feature | None = None, on_response_scale: bool = False
) -> str:
    """A relativity is to the feature's base or, without one, to the mean."""
    style = terms.response_style if on_response_scale else terms.style
    title = capitalised(terms.quantity(output, on_response_scale).removeprefix("predicted "))
    if terms.is_relative and not on_response_scale:
        return (
            f"{title} (base: "
            f"{terms.amount(feature.name, feature.base) if feature else 'the mean prediction'})"
        )
    return title + f" ({style.unit})" * bool(style.with_unit(""))


def overlay_chart(
    feature: Feature,
    output: int,
    curves: Sequence[tuple[str, Values, Sequence[float]]],
    terms: Terms,
    title: str,
    shows: str = "",
    ring: tuple[Value, float] | None = None,
) -> Chart:
    """Named curves of one feature, as many as there are looks. `ring` is a point to mark."""
    series = [
        series_of(feature, look, values, points)
        for look, (_, values, points) in zip(looks.SERIES, curves, strict=False)
    ]
    legend = [
        (Swatch(each.form, each.look), name) for each, (name, _, _) in zip(series, curves, strict=False)
    ]
    rings = (
        [(at, ring[1]) for at in positions(feature, (ring[0],)) if at != -1 or axis_of(feature) != "levels"]
        if ring
        else []
    )
    chart = framed(feature, terms, series, (HALF, 40), output)
    return titled(
        chart,
        title,
        shows,
        quantity_title(terms, output, feature),
        terms.axis_label(feature.name),
        legend,
        rings=rings,
    )

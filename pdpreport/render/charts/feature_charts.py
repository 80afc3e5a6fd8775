"""What the charts on a feature's page show."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from pdpreport.base.words import capitalised, sentences
from pdpreport.render.charts import looks
from pdpreport.render.charts.specs import Bars, Chart, Map, MapAxis, Profile, Series, Swatch, Thumbnail
from pdpreport.results.definitions import BAND
from pdpreport.results.explanation import Bin, Cells, Comparison, Feature, Values
from pdpreport.results.positions import position
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.reliability import marked_points
from pdpreport.review.judgements.shapes import trace
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import caveat
from pdpreport.review.wording.curves import binned_sentence, curve_sentences, headline, shape_text
from pdpreport.review.wording.numbers import percent, significant
from pdpreport.review.wording.terms import Terms

WIDE = 116.0
MOST_LEVELS_DRAWN = 40
_FEW_POINTS = 12


def axis_of(feature: Feature) -> Literal["numeric", "date", "levels"]:
    # A line would suggest that a 0/1 flag takes the values in between.
    is_flag = feature.distinct <= 2 and feature.grid == "observed" and feature.bins[0].role == "level"
    if is_flag or feature.kind == "categorical" or feature.kind == "ordered":
        return "levels"
    return feature.kind


def positions(feature: Feature, values: Values, among: Values = ()) -> list[float]:
    """Where values lie on the feature's axis. Levels are counted along `among`, or along themselves."""
    if axis_of(feature) == "levels":
        return [float(among.index(value) if among else at) for at, value in enumerate(values)]
    return [position(value, feature.kind) for value in values]


def frame(
    feature: Feature, terms: Terms, series: Sequence[Series], levels: Sequence[str], height: float
) -> Profile:
    """A profile on the curves' scale, as tall as its levels need."""
    prediction, axis = terms.explanation.prediction, axis_of(feature)
    if axis == "levels":
        height = 6 + max(3.0 * len(levels), min(height - 6, 24 + 4.0 * len(levels)))
    is_probability = prediction.quantity == "probability" and prediction.scale == "response"
    bounds = (0, 1) if is_probability else (-math.inf, math.inf)
    return Profile(WIDE, height, axis, series, 0.2 * prediction.yardstick[feature.lead], bounds, levels)


def titled(
    picture: Profile, alt: str, quantity: str, feature: str, legend: Sequence[tuple[Swatch, str]]
) -> Chart:
    above, below = (feature, quantity) if picture.axis == "levels" else (quantity, feature)
    return Chart(picture, alt, above, below, legend)


def drawn_outputs(feature: Feature, terms: Terms) -> list[int]:
    """Classes share an axis, as far as the looks go. Other outputs have their own units: one is drawn."""
    if not terms.explanation.prediction.classes:
        return [feature.lead]
    most_moved = sorted(
        range(len(feature.importance)),
        key=lambda output: (output != feature.lead, -feature.importance[output]),
    )
    return sorted(most_moved[: len(looks.SERIES)])


def curve_chart(reading: FeatureReading, terms: Terms, output: int | None = None) -> Chart:
    """The main chart, or with `output` a plain one for a further output of a regressor."""
    feature, by_level = reading.feature, axis_of(reading.feature) == "levels"
    lead, outputs = (feature.lead, drawn_outputs(feature, terms)) if output is None else (output, [output])
    values, x = feature.curve.values, positions(feature, feature.curve.values)
    form: Literal["line", "marked line", "point"] = (
        "point" if by_level else "marked line" if len(x) <= _FEW_POINTS else "line"
    )
    look_of = dict(zip(outputs, looks.SERIES, strict=False))
    of_lead = f", {terms.explanation.prediction.outputs[lead].name}" if len(outputs) > 1 else ""

    series = [
        Series(looks.OWN_CURVE, x, line[lead], "point" if by_level else "line")
        for line in feature.spread.lines
    ]
    legend: list[tuple[Swatch, str]] = []
    for each in outputs:
        spread = (feature.spread.low[each], feature.spread.high[each]) if each == lead else ((), ())
        series.append(Series(look_of[each], x, feature.curve.pd[each], form, *spread))
        legend.append(
            (Swatch(form, look_of[each]), terms.output_name(each) if of_lead else "Partial dependence")
        )
    if feature.spread.unevenness[lead] > 1e-3 * terms.explanation.prediction.yardstick[lead]:
        legend.append(
            (
                Swatch("band", look_of[lead]),
                f"Middle {percent(BAND[1] - BAND[0])} of rows’ curves, centred{of_lead}",
            )
        )
    if feature.spread.lines:
        legend.append((Swatch("line", looks.OWN_CURVE), f"Individual rows{of_lead}"))
    for overlay, name in _overlays(reading, terms.explanation.comparisons, lead):
        series.append(overlay)
        legend.append((Swatch(overlay.form, overlay.look), name + of_lead))
    marked = marked_points(feature)
    if any(marked):
        legend.append(
            (Swatch("unlikely", replace(looks.ALE, description="amber shading")), "Mostly unlikely rows")
        )
    legend.append(
        (Swatch("bars", replace(looks.ALE, description="grey bars")), "Share of rows" + _outside(feature))
    )

    height = 38 if output is not None else _curve_height(reading, len(outputs), terms)
    picture = frame(feature, terms, series, [terms.value(feature.name, value) for value in values], height)
    picture = replace(
        picture,
        bars=_bars(feature),
        marked=list(zip(x, marked, strict=True)),
        least_span=0.2 * terms.explanation.prediction.yardstick[lead],
        height=min(picture.height, 6 + 3.0 * MOST_LEVELS_DRAWN),
    )
    label, quantity = terms.label(feature.name), terms.quantity(None if of_lead else lead)
    alt = sentences(
        f"Partial dependence of the {quantity} on {label}.", lead == feature.lead and headline(reading, terms)
    )
    legend = legend if output is None else []  # the main chart's serves both
    return titled(picture, alt, f"Average {quantity}", terms.axis_label(feature.name), legend)


def binned_chart(reading: FeatureReading, terms: Terms) -> Chart:
    feature, lead, bins = reading.feature, reading.feature.lead, reading.feature.bins
    by_level = axis_of(feature) == "levels"
    x = [float(at) if by_level else _middle(each, feature) for at, each in enumerate(bins)]
    mean, sd = (
        np.array([getattr(each, field)[lead] for each in bins]) for field in ("predicted", "predicted_sd")
    )
    form: Literal["point", "marked line"] = "point" if by_level else "marked line"
    series = [
        Series(looks.PREDICTED, x, mean.tolist(), form, (mean - sd).tolist(), (mean + sd).tolist(), True)
    ]
    legend = [(Swatch("whisker", looks.PREDICTED), "Mean prediction ± 1 standard deviation")]
    prediction = terms.explanation.prediction
    # A score and a 0/1 outcome have no common axis.
    if any(each.actual for each in bins) and prediction.quantity in ("value", "probability"):
        actuals = [each.actual[lead] if each.actual else math.nan for each in bins]
        series.append(Series(looks.ACTUAL, x, actuals, "point"))
        name = "Actual share" if prediction.quantity == "probability" else "Mean actual"
        legend.append((Swatch("point", looks.ACTUAL), name))
    levels = (
        ["(other levels)" if each.role == "other" else terms.value(feature.name, each.level) for each in bins]
        if by_level
        else []
    )
    picture = frame(feature, terms, series, levels, 40)
    if prediction.scale == "link":
        picture = replace(picture, least_span=0.05 * float(np.abs(mean).max()))
    if prediction.quantity == "probability":
        picture = replace(picture, bounds=(0, 1))
    quantity = terms.quantity(lead, on_response_scale=True)
    alt = (
        f"Mean {quantity} of the real rows, by {'level' if by_level else 'bin'} of "
        f"{terms.label(feature.name)}. {binned_sentence(feature, terms)}"
    )
    return titled(picture, alt.strip(), capitalised(quantity), terms.axis_label(feature.name), legend)


def joint_chart(reading: FeatureReading, terms: Terms) -> Chart | None:
    joint = reading.feature.dependence.joint
    if joint is None or reading.rating == "low":
        return None
    partner = reading.feature.dependence.partners[0].name
    across, up = _map_axis(joint.feature, reading.name, terms), _map_axis(joint.partner, partner, terms)
    shares = [[share or math.nan for share in column] for column in joint.shares]
    upright = sum(map(len, across.levels)) > 22
    alt = (
        f"Where the real rows lie on {terms.label(reading.name)} and {terms.label(partner)}. "
        f"{caveat(reading.feature, terms)[0]}"
    )
    return Chart(
        Map(54, 44 if upright else 34, across, up, shares, "none"),
        alt,
        terms.axis_label(partner),
        terms.axis_label(reading.name),
    )


def thumbnails(review: Review) -> tuple[list[Chart], str]:
    """Every curve around its own mean, on one scale, and that scale's height in words."""
    yardstick, curves = review.explanation.prediction.yardstick, []
    for reading in review.features:
        feature, curve = reading.feature, trace(reading.feature, reading.feature.lead)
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
        picture = Thumbnail(across.tolist(), ((y - low) / span).tolist(), float(-low / span), joined)
        shape = shape_text(reading, review.explanation.prediction)
        charts.append(Chart(picture, f"Curve of {review.terms.label(reading.name)}: {shape}"))
    if len(set(yardstick)) == 1:
        return charts, review.terms.size(span * yardstick[0])
    return charts, f"{significant(span, 2)} standard deviations of its output"


def _curve_height(reading: FeatureReading, outputs: int, terms: Terms) -> float:
    """As tall as the rest of the page allows. Letter is shorter than A4."""
    config = terms.explanation.config
    notes = config.notes(reading.name)
    room = 76.0 if reading.rating in ("moderate", "high") else 105.0
    room -= 18 * (config.report.paper == "Letter") + 8 * (outputs > 1) + 13 * bool(notes.expect)
    room -= 6 * bool(terms.explanation.comparison)
    room -= 50 * (len(reading.feature.importance) > 1 and not terms.explanation.prediction.classes)
    room -= 5 * (len(curve_sentences(reading, terms)) // 200)
    room -= (8 + len(notes.comment) / 25) if notes.comment else 0
    return min(max(room, 42), 80)


def _overlays(
    reading: FeatureReading, comparisons: Sequence[Comparison], lead: int
) -> list[tuple[Series, str]]:
    feature, by_level = reading.feature, axis_of(reading.feature) == "levels"
    overlays = []
    for kind, change in ((each.kind, change) for each in comparisons for change in each.changes):
        values = change.values if change.feature == feature.name else ()
        if kept := [at for at, value in enumerate(values) if not by_level or value in feature.curve.values]:
            x = positions(feature, tuple(change.values[at] for at in kept), feature.curve.values)
            before = [change.before[lead][at] for at in kept]
            overlays.append(
                (Series(looks.BASELINE, x, before, "point" if by_level else "line"), capitalised(kind))
            )
    if reading.ale and feature.ale and lead == feature.lead:
        x = positions(
            feature, tuple(feature.ale.values[at] for at in reading.ale.points), feature.curve.values
        )
        y = [feature.ale.ale[lead][at] + reading.ale.shift for at in reading.ale.points]
        overlays.append((Series(looks.ALE, x, y, "point" if by_level else "marked line"), "ALE"))
    return overlays


def _bars(feature: Feature) -> Bars:
    histogram = feature.histogram
    missing = feature.missing_share if feature.curve.values[-1] is None else 0.0
    if axis_of(feature) == "levels":
        return Bars((), (), (*histogram.shares, missing)[: len(feature.curve.values)])
    return Bars(
        positions(feature, histogram.lower), positions(feature, histogram.upper), histogram.shares, missing
    )


def _outside(feature: Feature) -> str:
    sides = (("left", feature.histogram.share_below), ("right", feature.histogram.share_above))
    beyond = [f"{percent(share)} further {side}" for side, share in sides if share]
    return f" ({', '.join(beyond)})" if beyond else ""


def _middle(each: Bin, feature: Feature) -> float:
    return (position(each.lower, feature.kind) + position(each.upper, feature.kind)) / 2


def _map_axis(cells: Cells, name: str, terms: Terms) -> MapAxis:
    is_date = bool(cells.edges) and isinstance(cells.edges[0], str)
    edges = [position(edge, "date" if is_date else "numeric") for edge in cells.edges]
    return MapAxis(edges, is_date, [terms.value(name, level) for level in cells.levels])

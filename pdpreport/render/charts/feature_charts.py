"""What the charts on a feature's page show."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pdpreport.base.words import capitalised
from pdpreport.config.settings import Value
from pdpreport.render.charts import looks
from pdpreport.render.charts.framing import axis_of, framed, positions, quantity_title, series_of, titled
from pdpreport.render.charts.labels import fitted_labels, level_order
from pdpreport.render.charts.real_rows import ratio_series
from pdpreport.render.charts.specs import (
    Bars,
    Chart,
    Map,
    MapAxis,
    Numbers,
    Series,
    Swatch,
)
from pdpreport.results.definitions import BAND, CONFIDENCE
from pdpreport.results.explanation import Cells, Feature
from pdpreport.results.positions import position
from pdpreport.review.judgements.misses import thin_levels
from pdpreport.review.judgements.movement import LARGE_CHANGE, ChangeReading
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.reliability import marked_points
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import caveat
from pdpreport.review.wording.comparisons import baseline_name
from pdpreport.review.wording.curves import headline
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms


def drawn_outputs(feature: Feature, terms: Terms) -> list[int]:
    """Classes share an axis, as far as the looks go. Other outputs have their own units: one is drawn."""
    if not terms.explanation.prediction.classes:
        return [feature.lead]
    most_moved = sorted(
        range(len(feature.importance)),
        key=lambda output: (output != feature.lead, -feature.importance[output]),
    )
    return sorted(most_moved[: len(looks.SERIES)])


def curve_chart(
    reading: FeatureReading,
    review: Review,
    size: tuple[float, float],
    output: int | None = None,
    is_alone: bool = False,
) -> Chart:
    """The main chart, or that of one `output`. `is_alone` says that no chart of real rows is beside it."""
    feature, terms, values = reading.feature, review.terms, reading.feature.curve.values
    lead, outputs = (feature.lead, drawn_outputs(feature, terms)) if output is None else (output, [output])
    look_of, thin = dict(zip(outputs, looks.SERIES, strict=False)), thin_levels(feature, review.explanation)
    of_lead = ", for the class that it moves most" if len(outputs) > 1 else ""

    series = [
        series_of(feature, looks.OWN_CURVE, values, line[lead], marked=False) for line in feature.spread.lines
    ]
    legend = [(Swatch("line", looks.OWN_CURVE), f"Individual rows{of_lead}")] * bool(series)
    for each in outputs:
        curve = series_of(
            feature, look_of[each], values, feature.curve.pd[each], thin=[value in thin for value in values]
        )
        series.append(curve)
        legend.append(
            (
                Swatch(curve.form, curve.look),
                terms.output_name(each)
                if of_lead
                else "This model"
                if terms.is_relative
                else "Partial dependence",
            )
        )
        for around, low, high, name in _ranges(feature, review, lead) if each == lead else ():
            reach = series_of(feature, curve.look, values, [math.nan] * len(values), reach=(low, high))
            series.insert(0, replace(reach, form="point", around=around))
            legend.append((Swatch(around, curve.look), name + of_lead))
    for overlay, name in _overlays(reading, review, lead):
        series.append(overlay)
        legend.append((Swatch(overlay.form, overlay.look), name + of_lead))

    if terms.is_relative and is_alone and (ratios := ratio_series(feature, lead, review.explanation)).x:
        series.append(ratios)
        legend.append((Swatch("point", looks.ACTUAL), "Actual ÷ expected"))
    marked, failed, rings = (
        marked_points(feature),
        _failed(feature, review, lead),
        _changed(feature, review, lead),
    )
    places = [
        each
        for each in zip(positions(feature, values), marked, strict=True)
        if each[0] != -1 or axis_of(feature) != "levels"
    ]
    drawn = [
        at for at, _ in places if axis_of(feature) == "levels" or not (math.isnan(at) or feature.is_aside(at))
    ]
    pointed_at = [*(at for stretch in failed for at in stretch), *(at for at, _ in rings)]
    beyond = drawn and any(
        at < min(drawn) or at > max(drawn) for at in pointed_at if not feature.is_aside(at)
    )
    if (
        beyond and feature.whole and axis_of(feature) != "levels"
    ):  # so that the failed stretch is on the chart
        series.insert(
            0, series_of(feature, looks.TAILS, feature.whole.values, feature.whole.pd[lead], marked=False)
        )
    elif beyond:
        failed = []
    marks = {
        (Swatch("unlikely", replace(looks.ALE, description="amber shading")), "Mostly unlikely rows"): any(
            mark for _, mark in places
        ),
        (Swatch("failed", looks.MARK), "Fails its check"): failed,
        (Swatch("ring", looks.MARK), "Largest change"): rings,
        (Swatch("bars", replace(looks.ALE, description="grey bars")), share_title(terms)): True,
    }
    quantity = terms.quantity(None if of_lead else lead)
    return titled(
        framed(feature, terms, series, size, lead),
        f"{capitalised(quantity)} by {terms.name(feature.name)}"
        if terms.is_relative
        else f"Partial dependence of the {quantity} on {terms.name(feature.name)}",
        headline(reading, terms) * (lead == feature.lead),
        quantity_title(terms, None if of_lead else lead, feature),
        terms.axis_label(feature.name),
        [*legend, *(mark for mark, is_shown in marks.items() if is_shown)] * (output is None),
        bars=_bars(feature),
        marked=places,
        failed=failed,
        rings=rings,
    )


def share_title(terms: Terms) -> str:
    weight, exposure = terms.explanation.data.weight, terms.explanation.settings.exposure
    return "Share of " + ("rows" if weight is None else "exposure" if weight == exposure else "weight")


def joint_chart(reading: FeatureReading, terms: Terms) -> Chart | None:
    joint = reading.feature.dependence.joint
    if joint is None or reading.rating == "low":
        return None
    partner = reading.feature.dependence.partners[0].name
    across, up = _map_axis(joint.feature, reading.name, terms), _map_axis(joint.partner, partner, terms)
    labels, key = fitted_labels([*across.levels, *up.levels], 16, lines=1)
    across, up = (
        replace(across, levels=labels[: len(across.levels)]),
        replace(up, levels=labels[len(across.levels) :]),
    )
    shares = [[share or math.nan for share in column] for column in joint.shares]
    upright = sum(map(len, across.levels)) > 22
    title = f"Where the real rows lie on {terms.name(reading.name)} and {terms.name(partner)}"
    picture = Map(54, 44 if upright else 34, across, up, shares, "none")
    return Chart(
        picture,
        title,
        caveat(reading.feature, terms)[0],
        terms.axis_label(partner),
        terms.axis_label(reading.name),
        key=key,
    )


def _ranges(feature: Feature, review: Review, output: int) -> Iterator[tuple[Any, Numbers, Numbers, str]]:
    uncertainty, spread = review.explanation.uncertainty, feature.spread
    # Rows at different levels have different curves even where all share the same relativities.
    is_uneven = spread.unevenness[output] > 1e-3 * review.explanation.prediction.yardstick[output]
    if is_uneven and not review.terms.is_relative:
        yield (
            "edges",
            spread.low[output],
            spread.high[output],
            f"Middle {percent(BAND[1] - BAND[0])} of rows’ own curves, centred",
        )
    for band in uncertainty.bands if uncertainty else ():
        if band.feature == feature.name:
            low, high = (
                tuple(np.add(each[output], feature.mean_pd[output]).tolist())
                for each in (band.low, band.high)
            )
            yield "band", low, high, f"{percent(CONFIDENCE)} band from refits"


def _overlays(reading: FeatureReading, review: Review, lead: int) -> Iterator[tuple[Series, str]]:
    feature = reading.feature
    baselines = review.explanation.comparisons[-len(looks.BASELINES) :]
    for look, baseline in zip(looks.BASELINES, reversed(baselines), strict=False):
        for change in (change for change in baseline.changes if change.feature == feature.name):
            if (old := series_of(feature, look, change.values, change.before[lead], False)).x:
                yield old, capitalised(baseline_name(baseline)) if baselines[1:] else "Baseline"
    challengers = [
        each for each in review.explanation.compared if each.kind == "challenger" and review.terms.is_relative
    ]
    spare = [
        each
        for each in looks.SERIES[len(drawn_outputs(feature, review.terms)) :]
        if each.colour != looks.ACTUAL.colour
    ]
    for look, challenger in zip(spare, challengers, strict=False):
        for change in (each for each in challenger.changes if each.feature == feature.name):
            yield series_of(feature, look, change.values, change.before[lead]), challenger.name
    if reading.ale and feature.ale and lead == feature.lead:
        values = tuple(feature.ale.values[at] for at in reading.ale.points)
        line = series_of(
            feature,
            looks.ALE,
            values,
            [feature.ale.ale[lead][at] + reading.ale.shift for at in reading.ale.points],
        )
        yield replace(line, form="point" if line.form == "point" else "marked line"), "ALE"


def _failed(feature: Feature, review: Review, output: int) -> list[tuple[float, float]]:
    label = review.explanation.prediction.outputs[output].label
    breaches = [
        outcome.breach[1]
        for outcome in review.outcomes
        if outcome.breach and outcome.trial and outcome.breaches and outcome.feature == feature.name
        if (outcome.breach[1].output or outcome.trial.output) == label
    ]
    ends = (positions(feature, (breach.start, breach.end)) for breach in breaches)
    return [(start, end) for start, end in ends]


def _changed(feature: Feature, review: Review, output: int) -> list[tuple[float, float]]:
    moved = [
        each
        for each in notable_changes(review)
        if (each.change.feature, each.output) == (feature.name, output)
    ]
    places = [(positions(feature, (each.value,))[0], each.after) for each in moved]
    return [place for place in places if place[0] != -1 or axis_of(feature) != "levels"]


def notable_changes(review: Review) -> list[ChangeReading]:
    """Since the baseline: those that are large, and those that fail a limit."""
    yardstick = review.explanation.prediction.yardstick
    failing = {name for each in review.outcomes if each.reading for name in each.breaches}
    return [
        each
        for each in review.changes
        if each.max_change
        and (each.change.feature in failing or each.max_change >= LARGE_CHANGE * yardstick[each.output])
    ]


def _bars(feature: Feature) -> Bars:
    histogram = feature.histogram
    if axis_of(feature) == "levels":
        shares: dict[Value, float] = dict(zip(histogram.lower, histogram.shares, strict=True))
        shares.update(
            [(None, feature.missing_share), *((each.value, each.share) for each in feature.special)]
        )
        return Bars((), (), [shares.get(value, 0.0) for value in level_order(feature)])
    return Bars(positions(feature, histogram.lower), positions(feature, histogram.upper), histogram.shares)


def _map_axis(cells: Cells, name: str, terms: Terms) -> MapAxis:
    is_date = bool(cells.edges) and isinstance(cells.edges[0], str)
    edges = [position(edge, "date" if is_date else "numeric") for edge in cells.edges]
    return MapAxis(edges, is_date, [terms.value(name, level) for level in cells.levels], terms.style_of(name))

"""What the charts of a feature's unchanged rows show."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pdpreport.render.charts import looks
from pdpreport.render.charts.framing import axis_of, framed, positions, quantity_title, titled
from pdpreport.render.charts.labels import level_order
from pdpreport.render.charts.specs import Chart, Series, Swatch
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import MAIN, BinFit, Span
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.positions import position
from pdpreport.review.judgements.misses import thin_below
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.bin_names import bin_text
from pdpreport.review.wording.curves import binned_sentence
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms

_UNTELLING = 1.0  # the width of an interval for actual over expected


def binned_chart(reading: FeatureReading, review: Review, size: tuple[float, float]) -> Chart | None:
    feature, lead, terms, explanation = (
        reading.feature,
        reading.feature.lead,
        review.terms,
        review.explanation,
    )
    measured = _measured(feature, explanation)
    bins = _in_order(
        feature, measured or [each for each in feature.bins if each.rows >= explanation.settings.min_rows]
    )
    if not bins:
        return None
    by_level, prediction = axis_of(feature) == "levels", explanation.prediction
    x = [float(at) if by_level else _middle(each, feature) for at, each in enumerate(bins)]
    thin = [each.rows < thin_below(explanation) for each in bins]
    as_ratios, interval = (
        terms.is_relative and bool(measured),
        f", with a {percent(CONFIDENCE)} interval" * bool(measured),
    )
    series, legend = list[Series](), list[tuple[Swatch, str]]()
    if not as_ratios:
        series.append(
            Series(
                looks.PREDICTED,
                x,
                [each.predicted[lead] for each in bins],
                "point" if by_level else "marked line",
                thin=thin,
            )
        )
        legend.append((Swatch(series[0].form, looks.PREDICTED), "Mean prediction"))
    # A score and a 0/1 outcome have no common axis.
    if any(each.actual for each in bins) and prediction.quantity in ("value", "probability"):
        series.append(_actuals(bins, x, lead, thin, as_ratios))
        legend.append(
            (
                Swatch("whisker" if measured else "point", looks.ACTUAL),
                ("Actual ÷ expected" if as_ratios else "Actual") + interval,
            )
        )
    missed = [
        bins.index(each.bin)
        for each in review.misses
        if (each.table, each.feature, each.output) == (MAIN, feature.name, lead) and each.bin in bins
    ][:1]
    legend += [(Swatch("ring", looks.MARK), "Worst miss")] * bool(missed)
    legend += [(Swatch("point", looks.FEW_ROWS), f"Under {thin_below(explanation)} rows")] * any(thin)

    changes: dict[str, Any] = {"rings": [(x[at], series[-1].y[at]) for at in missed]}
    if not as_ratios:
        changes |= {"style": terms.response_style, "reference": None}
        changes |= {"bounds": (0, 1)} if prediction.quantity == "probability" else {}
        changes |= {"least_span": 0.05 * max(map(abs, series[0].y))} if prediction.scale != "response" else {}
    what = "Actual over expected" if as_ratios else f"Mean {terms.quantity(lead, on_response_scale=True)}"
    title = f"{what} of the real rows, by {'level' if by_level else 'bin'} of {terms.name(feature.name)}"
    quantity = "Actual ÷ expected" if as_ratios else quantity_title(terms, lead, on_response_scale=True)
    label = terms.axis_label(feature.name)
    axes = (
        (quantity, f"Real rows, by {label}")
        if by_level
        else (f"Real rows: {quantity[0].lower()}{quantity[1:]}", label)
    )
    chart = framed(feature, terms, series, size, lead, [_label(own, feature, terms) for own in bins])
    # On an axis, nothing else would show that a point has the missing value or a code in it.
    mixed = [
        f"One point is for: {bin_text(feature.name, own, terms)}"
        for own in bins
        if not by_level and any(feature.is_aside(part.level) for part in own.parts)
    ]
    chart = replace(chart, key="; ".join(filter(None, [chart.key, *mixed])))
    return titled(chart, title, binned_sentence(feature, terms), *axes, legend, **changes)


def ratio_series(feature: Feature, output: int, explanation: Explanation) -> Series:
    """Actual over expected on the curve's own axis, where there are rows enough for it to tell anything."""
    by_level = axis_of(feature) == "levels"
    bins = [
        each
        for each in _in_order(feature, _measured(feature, explanation))
        if each.role != "other"
        and not (each.parts and by_level)
        and not any(feature.is_aside(part.level) for part in each.parts)
        and each.rows >= thin_below(explanation)
        and each.high[output] - each.low[output] < _UNTELLING * each.predicted[output]
    ]
    x = (
        positions(feature, tuple(each.level for each in bins))
        if by_level
        else [_middle(each, feature) for each in bins]
    )
    return replace(_actuals(bins, x, output, (), as_ratios=True), low=(), high=())


def _measured(feature: Feature, explanation: Explanation) -> Sequence[BinFit]:
    return next(
        (each.bins for each in explanation.actuals if (each.table, each.feature) == (MAIN, feature.name)), ()
    )


def _in_order(feature: Feature, bins: Sequence[Any]) -> list[Any]:
    """Of levels, those that the curve's chart has, and the others if they are just the rest."""
    bins = [own for own in bins if own.role != "no actual"]
    if axis_of(feature) != "levels":
        return bins
    order = {level: at for at, level in enumerate(level_order(feature))}
    places = {
        own: [
            order[part.level] for part in own.parts or [own] if part.role != "other" and part.level in order
        ]
        for own in bins
    }
    drawn = sorted(
        (own for own in bins if places[own]),
        key=lambda own: (bool(own.parts) and feature.kind == "categorical", min(places[own])),
    )
    rest = [own for own in bins if not places[own]]
    return drawn + rest if all(own.role == "other" for own in rest) else drawn


def _label(found: Span, feature: Feature, terms: Terms) -> str:
    if found.parts:
        return bin_text(feature.name, found, terms)
    return "(other levels)" if found.role == "other" else terms.value(feature.name, found.level)


def _actuals(
    bins: Sequence[Any], x: Sequence[float], output: int, thin: Sequence[bool], as_ratios: bool
) -> Series:
    def values(name: str) -> list[float]:
        found = [own[output] if (own := getattr(each, name, None)) else math.nan for each in bins]
        return (
            [value / (each.predicted[output] or math.nan) for value, each in zip(found, bins, strict=True)]
            if as_ratios
            else found
        )

    return Series(looks.ACTUAL, x, values("actual"), "point", values("low"), values("high"), "whiskers", thin)


def _middle(found: Span, feature: Feature) -> float:
    if found.role == "other":  # codes, and perhaps the missing value: at the commonest
        return position(max(found.parts, key=lambda part: part.rows, default=found).level, feature.kind)
    ends = [part.level for part in found.parts if not feature.is_aside(part.level)] or [
        found.lower,
        found.upper,
    ]
    middle = (position(ends[0], feature.kind) + position(ends[-1], feature.kind)) / 2
    return math.nextafter(middle, math.inf) if found.role == "range" else middle  # never a code's place

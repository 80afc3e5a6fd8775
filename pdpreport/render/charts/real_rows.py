"""What the charts of a feature's unchanged rows show. A bin too small to show its actual is left out."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pdpreport.render.charts import looks
from pdpreport.render.charts.framing import axis_of, framed, positions, quantity_title, titled
from pdpreport.render.charts.labels import level_order
from pdpreport.render.charts.specs import Chart, Series, Swatch
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import MAIN, Bin, BinFit
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.positions import position
from pdpreport.review.judgements.misses import thin_below
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.curves import binned_sentence
from pdpreport.review.wording.numbers import percent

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
    levels = [
        "(other levels)" if each.role == "other" else terms.value(feature.name, each.level) for each in bins
    ]
    chart = framed(feature, terms, series, size, lead, levels)
    return titled(chart, title, binned_sentence(feature, terms), *axes, legend, **changes)


def ratio_series(feature: Feature, output: int, explanation: Explanation) -> Series:
    """Actual over expected on the curve's own axis, where there are rows enough for it to tell anything."""
    bins = [
        each
        for each in _in_order(feature, _measured(feature, explanation))
        if each.role != "other"
        and each.rows >= thin_below(explanation)
        and each.high[output] - each.low[output] < _UNTELLING * each.predicted[output]
    ]
    by_level = axis_of(feature) == "levels"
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
    """Of levels, those that the curve's chart has, and the bin of all others if it is just the rest."""
    if axis_of(feature) != "levels":
        return list(bins)
    order, own = level_order(feature), {each.level: each for each in bins if each.role != "other"}
    drawn = [own[level] for level in order if level in own]
    return drawn + [each for each in bins if each.role == "other" and len(drawn) == len(own)]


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


def _middle(each: Bin | BinFit, feature: Feature) -> float:
    middle = (position(each.lower, feature.kind) + position(each.upper, feature.kind)) / 2
    return (
        math.nextafter(middle, math.inf) if each.role == "range" else middle
    )  # never a special code's place

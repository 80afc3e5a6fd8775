"""The rating tables: each band or level with its curve, its weight, and its actual and predicted."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import pandas as pd

from pdpreport.config.settings import Value
from pdpreport.render.charts.labels import level_order
from pdpreport.render.charts.specs import Numbers
from pdpreport.results.evidence_types import MAIN, Bin
from pdpreport.results.explanation import Feature
from pdpreport.results.positions import position
from pdpreport.review.summary import Review
from pdpreport.review.wording.bins import bin_text

RATING_COLUMNS = "feature output band value curve weight rows actual predicted ratio"


def rating_rows(review: Review) -> Iterator[tuple[Any, ...]]:
    explanation, terms = review.explanation, review.terms
    measured = {each.feature: each.bins for each in explanation.actuals if each.table == MAIN}
    for feature in (each.feature for each in review.features):
        # Where actuals are shown, the predictions beside them are of the same rows.
        with_actuals = {(each.role, each.lower, each.level): each for each in measured.get(feature.name, ())}
        curve = _known_points(feature)
        for (at, output), each in product(enumerate(explanation.prediction.outputs), _in_order(feature)):
            value, means = (
                _value_for(each, feature, curve),
                with_actuals.get((each.role, each.lower, each.level), each),
            )
            point = (
                curve[value][at]
                if value in curve and (value is not None or each.role == "missing")
                else math.nan
            )
            actual, predicted = means.actual[at] if means.actual else math.nan, means.predicted[at]
            band = (
                bin_text(feature.name, each, terms)
                if each.role in ("range", "other")
                else terms.value(feature.name, each.level)
            )
            shown = pd.Timestamp(value) if feature.kind == "date" and value else value
            yield (
                feature.name,
                output.label,
                band,
                shown,
                point,
                each.weight,
                each.rows,
                actual,
                predicted,
                actual / (predicted or math.nan),
            )


def _known_points(feature: Feature) -> dict[Value, Numbers]:
    """The curve at each value where it was computed, with the grid's own first."""
    curves = [feature.curve, feature.whole, feature.ale]
    points: dict[Value, Numbers] = {}
    for each in filter(None, curves):
        for value, point in zip(each.values, zip(*each.pd, strict=True), strict=True):
            points.setdefault(value, point)
    return points


def _in_order(feature: Feature) -> list[Bin]:
    if feature.kind in ("numeric", "date"):
        return list(feature.bins)
    order = {level: at for at, level in enumerate(level_order(feature, most=len(feature.curve.values)))}
    return sorted(feature.bins, key=lambda each: (each.role != "level", order.get(each.level, len(order))))


def _value_for(band: Bin, feature: Feature, known: Iterable[Value]) -> Value:
    """The base if the band holds it; else its value nearest the middle, on the grid if one is."""
    if band.role != "range":
        return band.level
    lower, upper = (position(end, feature.kind) for end in (band.lower, band.upper))
    places = {value: position(value, feature.kind) for value in known if not feature.is_aside(value)}
    inside = [
        value
        for value, at in places.items()
        if lower < at <= upper or (at == lower and band is feature.bins[0])
    ]
    return min(
        inside,
        key=lambda value: (
            value != feature.base,
            value not in feature.curve.values,
            abs(places[value] - (lower + upper) / 2),
        ),
        default=None,
    )

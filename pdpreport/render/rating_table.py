"""The rating tables: each band or level with its curve, its weight, and its actual and predicted."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import pandas as pd

from pdpreport.config.settings import Value
from pdpreport.render.charts.labels import level_order
from pdpreport.render.charts.specs import Numbers
from pdpreport.results.evidence_types import MAIN, Bin, Span
from pdpreport.results.explanation import Feature
from pdpreport.results.positions import position
from pdpreport.review.summary import Review
from pdpreport.review.wording.bin_names import bin_text, level_text

RATING_COLUMNS = "feature output band value curve weight rows actual predicted ratio"


def rating_rows(review: Review) -> Iterator[tuple[Any, ...]]:
    explanation, terms = review.explanation, review.terms
    measured = {each.feature: each.bins for each in explanation.actuals if each.table == MAIN}
    for feature in (each.feature for each in review.features):
        # Where actuals are shown, the predictions beside them are of the same rows.
        with_actuals = {_key(fit): fit for fit in measured.get(feature.name, ())}
        curve = _known_points(feature)
        for (at, output), own in product(enumerate(explanation.prediction.outputs), _in_order(feature)):
            means = with_actuals.get(_key(own), own)
            actual, predicted = means.actual[at] if means.actual else math.nan, means.predicted[at]
            value, is_single = _value_for(own, feature, curve), own.role in ("level", "missing")
            band = level_text(feature.name, value, terms) if is_single else bin_text(feature.name, own, terms)
            point = curve[value][at] if value in curve and (is_single or value is not None) else math.nan
            real = own.weight, own.rows, actual, predicted, actual / (predicted or math.nan)
            yield feature.name, output.label, band, _cell(value, feature), point, *real
            # A level's point is the model's and no row's, so it stays when its rows are merged.
            for part in own.parts:
                if part.role != "other" and part.level in curve:
                    band, shown = level_text(feature.name, part.level, terms), _cell(part.level, feature)
                    yield (
                        feature.name,
                        output.label,
                        band,
                        shown,
                        curve[part.level][at],
                        *[math.nan] * len(real),
                    )


def _cell(value: Value, feature: Feature) -> Any:
    return pd.Timestamp(value) if feature.kind == "date" and value else value


def _key(found: Span) -> tuple[object, ...]:
    return found.role, found.lower, found.level, found.parts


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

    def place(band: Bin) -> tuple[bool, int]:
        first = band.parts[0] if band.parts and feature.kind == "ordered" else band
        return first.role != "level", order.get(first.level, len(order))

    return sorted(feature.bins, key=place)


def _value_for(band: Bin, feature: Feature, known: Iterable[Value]) -> Value:
    """The base if the band holds it; else its value nearest the middle, on the grid if one is."""
    if band.role != "range" or (band.parts and not band.ends):
        return band.level
    lower, upper = (position(end, feature.kind) for end in (band.lower, band.upper))
    places = {value: position(value, feature.kind) for value in known if not feature.is_aside(value)}
    if band.ends and feature.base in places:
        low, high = (position(end, feature.kind) for end in band.ends)  # NaN where it is open
        if not (places[feature.base] <= low or places[feature.base] > high):
            return feature.base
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

"""The curves, and what lies around them, as tables."""

import math
from collections.abc import Mapping, Sequence
from itertools import repeat

import pandas as pd

from pdpreport.base.words import sentences, unmarked
from pdpreport.results.definitions import BAND, CONFIDENCE
from pdpreport.results.pieces import Curve, Kind
from pdpreport.topics.curves.rating_table import rating_rows
from pdpreport.topics.curves.view import view_of
from pdpreport.topics.curves.words import description
from pdpreport.topics.derived.words import formula_line
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review
from pdpreport.topics.tidy import (
    ACTUAL,
    BIN,
    FEATURE,
    OUTPUT,
    PD,
    PREDICTED,
    RATIO,
    ROWS,
    VALUE,
    WEIGHT,
    Meaning,
    Rows,
    bin_cells,
    cell,
    tidy_table,
)

_UNLIKELY: Meaning = ("share", "The share of the rows behind the curve that look like no real row.")


@tidy_table(
    "features",
    "Each column of the data, by importance.",
    feature=FEATURE,
    kind=("plain", "Numeric, date, ordered or categorical."),
    importance=("curve", "The curve's standard deviation over the feature's own values."),
    shape=("plain", "How the curve runs on its grid."),
    dependence=("plain", "How far the feature varies with others: low, moderate or high."),
    partner=("plain", "The feature that it varies with most."),
    unlikely_share=_UNLIKELY,
    skipped=("plain", "Why the column has no curve."),
    missing_share=("share", "The share of rows where it is missing."),
    summary=("plain", "The curve in words."),
)
def features(review: Review) -> Rows:
    for reading in review.readings.values():
        feature, found = reading.feature, reading.feature.dependence
        partner = found.partners[0].name if found.partners else None
        share = math.nan if found.unlikely_share is None else found.unlikely_share
        judged = reading.importance, reading.shape, reading.rating, partner, share
        summary = description(view_of(reading, review), review.labels)
        summary = sentences(summary, unmarked(formula_line(feature.name, review.labels)))
        yield feature.name, feature.kind, *judged, None, feature.missing_share, summary
    for column in review.explanation.data.left_out:
        yield column.column, None, math.nan, None, None, None, math.nan, column.reason, math.nan, None


@tidy_table(
    "pd",
    "The curves: the average prediction with a feature set to one value in every row, and all else as it is.",
    feature=FEATURE,
    output=OUTPUT,
    value=VALUE,
    pd=PD,
)
def curves(review: Review) -> Rows:
    found = review.explanation.features
    kinds = {feature.name: feature.kind for feature in found}
    return curve_rows(
        {feature.name: feature.alone or feature.curve for feature in found}, kinds, review.labels.outputs
    )


def pd_table(found: Mapping[str, Curve], kinds: Mapping[str, Kind], outputs: Sequence[str]) -> pd.DataFrame:
    return curves.frame(curve_rows(found, kinds, outputs))


def curve_rows(found: Mapping[str, Curve], kinds: Mapping[str, Kind], outputs: Sequence[str]) -> Rows:
    for name, curve in found.items():
        values = [cell(value, "date") for value in curve.values] if kinds[name] == "date" else curve.values
        for output, points in zip(outputs, curve.pd, strict=True):
            yield from zip(repeat(name), repeat(output), values, points)


@tidy_table(
    "spread",
    "How the rows' own curves lie around each curve. It is no confidence interval.",
    feature=FEATURE,
    output=OUTPUT,
    value=VALUE,
    low=(
        "curve",
        f"Percentile {100 * BAND[0]:g} of the rows' own curves, centred and laid around the curve.",
    ),
    high=("curve", f"Percentile {100 * BAND[1]:g}."),
    unlikely_share=_UNLIKELY,
)
def spread(review: Review) -> Rows:
    for feature in review.explanation.features:
        shares = feature.dependence.by_value or (math.nan,) * len(feature.curve.values)
        for output, low, high in zip(
            review.labels.outputs, feature.spread.low, feature.spread.high, strict=True
        ):
            for value, *numbers in zip(feature.curve.values, low, high, shares, strict=True):
                yield feature.name, output, cell(value, feature.kind), *numbers


@tidy_table(
    "binned",
    "The unchanged rows, by bin of each feature.",
    feature=FEATURE,
    output=OUTPUT,
    **BIN,
    rows=ROWS,
    weight=WEIGHT,
    predicted=PREDICTED,
    predicted_sd=("response", "The standard deviation of their predictions."),
    actual=ACTUAL,
)
def binned(review: Review) -> Rows:
    for feature in review.explanation.features:
        for at, output in enumerate(review.labels.outputs):
            for own in feature.bins:
                means = own.predicted[at], own.predicted_sd[at], own.actual[at] if own.actual else math.nan
                yield (
                    feature.name,
                    output,
                    *bin_cells(feature.name, own, review.labels),
                    own.rows,
                    own.weight,
                    *means,
                )


@tidy_table(
    "uncertainty",
    "A band around each centred curve, from refits.",
    feature=FEATURE,
    output=OUTPUT,
    value=VALUE,
    centred=("curve", "The curve less its mean over the data."),
    low=("curve", f"The lower end of its {percent(CONFIDENCE)} interval."),
    high=("curve", "Its upper end."),
)
def uncertainty(review: Review) -> Rows:
    for band in review.explanation.uncertainty.bands if review.explanation.uncertainty else ():
        feature = review.labels.features[band.feature]
        for output, *edges in zip(review.labels.outputs, band.centred, band.low, band.high, strict=True):
            for value, *numbers in zip(feature.curve.values, *edges, strict=True):
                yield band.feature, output, cell(value, feature.kind), *numbers


rating = tidy_table(
    "rating",
    "Rating tables: each band or level of each feature, with its curve and its real rows.",
    feature=FEATURE,
    output=OUTPUT,
    band=(
        "plain",
        "The level, or the range, which includes its upper end. Levels that were merged follow their band, "
        "each with its curve alone.",
    ),
    value=("value", "The level or, in a range, its base or the grid value nearest its middle."),
    curve=("curve", "The curve at that value."),
    weight=WEIGHT,
    rows=ROWS,
    actual=ACTUAL,
    predicted=PREDICTED,
    ratio=RATIO,
)(rating_rows)

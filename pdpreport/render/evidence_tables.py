"""The rows of the tables on samples, challengers, segments, fit, actuals, refits and regions."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import pandas as pd

from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import Span
from pdpreport.results.pieces import Kind
from pdpreport.review.judgements.fit import fits_of
from pdpreport.review.judgements.movement import read_changes
from pdpreport.review.summary import Review
from pdpreport.review.wording.bin_names import bin_text
from pdpreport.review.wording.joint import rule_text
from pdpreport.review.wording.terms import Terms

Rows = Iterator[tuple[Any, ...]]


def cell(value: Value, kind: Kind) -> Any:
    return pd.Timestamp(value) if kind == "date" and value is not None else value


def bin_cells(name: str, found: Span, terms: Terms) -> tuple[Any, Any, Any]:
    """Its lower edge, upper edge and level. Where those would not say what it holds, the level is words."""
    kind = terms.features[name].kind
    if found.parts or found.role == "no actual" or (found.role == "level" and found.ends):
        level = f"({bin_text(name, found, terms)})"
    else:
        level = "(other levels)" if found.role == "other" else cell(found.level, kind)
    return cell(found.lower, kind), cell(found.upper, kind), level


def output_labels(review: Review) -> list[str]:
    return [output.label for output in review.explanation.prediction.outputs]


def _compared(review: Review) -> Rows:
    for each in review.explanation.compared:
        for change in each.changes:
            kind = review.terms.features[change.feature].kind
            for output, points in zip(output_labels(review), change.before, strict=True):
                for value, point in zip(change.values, points, strict=True):
                    yield each.kind, each.name, change.feature, output, cell(value, kind), point


def _shifts(review: Review) -> Rows:
    explanation, labels = review.explanation, output_labels(review)
    for each in review.changes:
        yield (
            "baseline",
            "baseline",
            each.change.feature,
            labels[each.output],
            each.level_shift,
            each.shape_change,
            each.max_change,
            each.weighted_change,
        )
    for other in explanation.compared:
        for each in read_changes(other.changes, explanation.prediction):
            yield (
                other.kind,
                other.name,
                each.change.feature,
                labels[each.output],
                0 - each.level_shift,
                each.shape_change,
                each.max_change,
                each.weighted_change,
            )


def _stability(review: Review) -> Rows:
    return (
        (each.name, one.feature, one.psi) for each in review.explanation.compared for one in each.stability
    )


def _fit(review: Review) -> Rows:
    return (
        (fit.kind, fit.name, each.output, each.name, each.value)
        for fit in fits_of(review.explanation)
        for each in fit.metrics
    )


def _fit_differences(review: Review) -> Rows:
    for each in (each for fit in review.explanation.fits for each in fit.differences):
        yield (
            each.challenger,
            each.table,
            each.output,
            each.metric,
            each.model,
            each.other,
            each.low,
            each.high,
        )


def _actuals(review: Review) -> Rows:
    missed = {(each.table, each.feature, each.bin, each.output) for each in review.misses}
    for actuals in review.explanation.actuals:
        for (at, output), each in product(enumerate(output_labels(review)), actuals.bins):
            where = actuals.table, actuals.feature, output, *bin_cells(actuals.feature, each, review.terms)
            actual, predicted, ends = each.actual[at], each.predicted[at], (each.low[at], each.high[at])
            ratios = (
                (actual / predicted, *sorted(end / predicted for end in ends))
                if predicted
                else (math.nan,) * 3
            )
            is_miss = (actuals.table, actuals.feature, each, at) in missed
            yield *where, each.weight, actual, predicted, *ratios, each.rows, *ends, is_miss


def _uncertainty(review: Review) -> Rows:
    for band in review.explanation.uncertainty.bands if review.explanation.uncertainty else ():
        feature = review.terms.features[band.feature]
        for output, *curves in zip(output_labels(review), band.centred, band.low, band.high, strict=True):
            for value, *numbers in zip(feature.curve.values, *curves, strict=True):
                yield band.feature, output, cell(value, feature.kind), *numbers


def _regions(review: Review) -> Rows:
    for found in review.explanation.regions:
        feature = review.terms.features[found.feature]
        for region in found.regions:
            rule = rule_text(region, review.terms)
            for output, points in zip(output_labels(review), region.pd, strict=True):
                for value, point in zip(feature.curve.values, points, strict=True):
                    yield found.feature, output, rule, region.share, cell(value, feature.kind), point


def _link_interactions(review: Review) -> Rows:
    link = review.explanation.interactions.on_link_scale
    for pair in link.strengths if link else ():
        for output, h2, h in zip(output_labels(review), pair.h2, pair.h, strict=True):
            yield *pair.features, output, h2, h


EVIDENCE_TABLES: dict[str, tuple[str, Callable[[Review], Rows]]] = {
    "link_interactions": ("feature_a feature_b output h2 h", _link_interactions),
    "regions": ("feature output rule share value pd", _regions),
    "fit": ("kind name output metric value", _fit),
    "fit_differences": ("challenger name output metric model other low high", _fit_differences),
    "actuals": (
        "name feature output lower upper level weight actual predicted ratio low high "
        "rows actual_low actual_high is_miss",
        _actuals,
    ),
    "compared": ("kind name feature output value pd", _compared),
    "shifts": ("kind name feature output level_shift shape_change max_change mean_change", _shifts),
    "stability": ("name feature psi", _stability),
    "uncertainty": ("feature output value centred low high", _uncertainty),
}

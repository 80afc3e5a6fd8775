"""Results as tidy DataFrames. A missing value is null, and a date is a Timestamp."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

import pandas as pd

from pdpreport.errors import PdpReportError, suggestion
from pdpreport.render.evidence_tables import EVIDENCE_TABLES, Rows, bin_cells, cell, output_labels
from pdpreport.render.rating_table import RATING_COLUMNS, rating_rows
from pdpreport.results.pieces import Curve, Kind
from pdpreport.review.judgements.movement import read_changes
from pdpreport.review.summary import Review
from pdpreport.review.wording.curves import curve_sentences
from pdpreport.review.wording.joint import group_title

_PD_COLUMNS = "feature output value pd"


def table_names(review: Review) -> list[str]:
    return [*TABLES, *review.explanation.tables]


def table(review: Review, name: str) -> pd.DataFrame:
    if name in TABLES:
        return _frame(TABLES[name][1](review), TABLES[name][0])
    if stored := review.explanation.tables.get(name):
        return _frame(stored.rows, " ".join(stored.columns))
    raise PdpReportError(f"There is no table {name!r}. {suggestion(str(name), table_names(review))}")


def pd_table(curves: Mapping[str, Curve], kinds: Mapping[str, Kind], outputs: Sequence[str]) -> pd.DataFrame:
    return _frame(_curve_rows(curves, kinds, outputs), _PD_COLUMNS)


def _frame(rows: Iterable[tuple[Any, ...]], columns: str) -> pd.DataFrame:
    names = columns.split()
    by_column = list(zip(*rows, strict=True)) or [()] * len(names)
    return pd.DataFrame(
        {name: _series(cells) for name, cells in zip(names, by_column, strict=True)}, copy=False
    )


def _series(cells: Sequence[Any]) -> pd.Series:
    # As floats, whole numbers past 2**53 would lose their last digits.
    is_exact = int in set(map(type, cells)) and any(type(cell) is int and abs(cell) > 2**53 for cell in cells)
    return pd.Series(list(cells), dtype=object if is_exact or not cells else None)


def _curve_rows(curves: Mapping[str, Curve], kinds: Mapping[str, Kind], outputs: Sequence[str]) -> Rows:
    for name, curve in curves.items():
        values = [cell(value, "date") for value in curve.values] if kinds[name] == "date" else curve.values
        for output, points in zip(outputs, curve.pd, strict=True):
            yield from zip(repeat(name), repeat(output), values, points)


def _pd(review: Review) -> Rows:
    features = review.explanation.features
    return _curve_rows(
        {each.name: each.curve for each in features},
        {each.name: each.kind for each in features},
        output_labels(review),
    )


def _ale(review: Review) -> Rows:
    features = review.explanation.features
    curves = {each.name: Curve(each.ale.values, each.ale.ale) for each in features if each.ale}
    return _curve_rows(curves, {each.name: each.kind for each in features}, output_labels(review))


def _spread(review: Review) -> Rows:
    for feature in review.explanation.features:
        shares = feature.dependence.by_value or (math.nan,) * len(feature.curve.values)
        for output, low, high in zip(
            output_labels(review), feature.spread.low, feature.spread.high, strict=True
        ):
            for value, *numbers in zip(feature.curve.values, low, high, shares, strict=True):
                yield feature.name, output, cell(value, feature.kind), *numbers


def _binned(review: Review) -> Rows:
    for feature in review.explanation.features:
        for at, output in enumerate(output_labels(review)):
            for each in feature.bins:
                where = bin_cells(feature.name, each, review.terms)
                means = (
                    each.predicted[at],
                    each.predicted_sd[at],
                    each.actual[at] if each.actual else math.nan,
                )
                yield feature.name, output, *where, each.rows, each.weight, *means


def _pairs(review: Review) -> Rows:
    for pair in review.explanation.interactions.pairs:
        kinds = [review.terms.features[name].kind for name in pair.features]
        for output, surface in zip(output_labels(review), pair.pd, strict=True):
            for a, points, supported in zip(pair.values[0], surface, pair.supported, strict=True):
                for b, point, has_data in zip(pair.values[1], points, supported, strict=True):
                    yield *pair.features, output, cell(a, kinds[0]), cell(b, kinds[1]), point, has_data


def _features(review: Review) -> Rows:
    for each in review.features:
        feature, found = each.feature, each.feature.dependence
        partner = found.partners[0].name if found.partners else None
        share = math.nan if found.unlikely_share is None else found.unlikely_share
        judged = each.importance, each.shape.name, each.rating, partner, share
        yield (
            feature.name,
            feature.kind,
            *judged,
            None,
            feature.missing_share,
            curve_sentences(each, review.terms),
        )
    for column in review.explanation.data.left_out:
        yield column.column, None, math.nan, None, None, None, math.nan, column.reason, math.nan, None


def _groups(review: Review) -> Rows:
    for each in review.groups:
        for output, points in zip(output_labels(review), each.group.pd, strict=False):
            for step, (combination, point) in enumerate(
                zip(each.group.combinations, points, strict=True), start=1
            ):
                for name, value in zip(each.group.members, combination, strict=True):
                    kind = (
                        review.terms.features[name].kind if name in review.terms.features else "categorical"
                    )
                    yield group_title(each), output, step, name, cell(value, kind), point


def _interactions(review: Review) -> Rows:
    for pair in review.explanation.interactions.strengths:
        for output, h2, h in zip(output_labels(review), pair.h2, pair.h, strict=True):
            yield *pair.features, output, h2, h


def _findings(review: Review) -> Rows:
    return (
        (each.code, each.severity, next(iter(each.features), None), each.message) for each in review.findings
    )


def _checks(review: Review) -> Rows:
    for each in review.checks:
        passed = None if each.status in ("not applicable", "waived") else each.status == "passed"
        numbers = (math.nan if number is None else number for number in (each.value, each.limit))
        yield each.check, each.feature, passed, each.detail, each.status, *numbers


def _changes(review: Review) -> Rows:
    labels, prediction = output_labels(review), review.explanation.prediction
    for baseline in reversed(review.explanation.comparisons):
        # The points of the whole range crowd into the tails, so the mean is over those drawn.
        drawn = {
            (found.change.feature, found.output): found
            for found in read_changes(baseline.changes, prediction)
        }
        for found in read_changes(baseline.judged, prediction):
            name = found.change.feature
            mean = drawn.get((name, found.output), found).mean_change
            yield name, labels[found.output], found.max_change, mean, baseline.name


TABLES: dict[str, tuple[str, Callable[[Review], Rows]]] = {
    "features": (
        "feature kind importance shape dependence partner unlikely_share skipped missing_share summary",
        _features,
    ),
    "findings": ("code severity feature message", _findings),
    "checks": ("check feature passed detail status value limit", _checks),
    "changes": ("feature output max_change mean_change baseline", _changes),
    "pd": (_PD_COLUMNS, _pd),
    "spread": ("feature output value low high unlikely_share", _spread),
    "binned": ("feature output lower upper level rows weight predicted predicted_sd actual", _binned),
    "ale": ("feature output value ale", _ale),
    "groups": ("group output step feature value pd", _groups),
    "interactions": ("feature_a feature_b output h2 h", _interactions),
    "pairs": ("feature_a feature_b output value_a value_b pd supported", _pairs),
    **EVIDENCE_TABLES,
    "rating": (RATING_COLUMNS, rating_rows),
}

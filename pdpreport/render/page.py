"""Everything that the templates lay out, worked out beforehand so that they never calculate."""

import email.utils
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import zip_longest

import numpy as np

from pdpreport.config.settings import Settings
from pdpreport.render.charts import feature_charts, joint_charts
from pdpreport.render.charts.guide import guide_chart
from pdpreport.render.charts.specs import Chart, Map
from pdpreport.render.document.number_tables import (
    Table,
    fit_table,
    members_table,
    strengths_table,
    values_table,
)
from pdpreport.results.explanation import Explanation, Pair
from pdpreport.review.judgements.movement import ChangeReading
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.together import GroupReading, strongest_output
from pdpreport.review.summary import Review
from pdpreport.review.wording.numbers import power_below, rounded, significant
from pdpreport.review.wording.terms import Terms

_INDEX_COLUMNS = 3


@dataclass(frozen=True)
class FeaturePage:
    reading: FeatureReading
    label: str
    comment: str
    thumbnail: Chart
    importance: str
    bar: int  # importance, as a percentage of the largest
    change: ChangeReading | None
    # The rest is None or empty for a feature that shares its page.
    curve: Chart | None = None
    further: Sequence[Chart] = ()
    values: Table | None = None
    joint: Chart | None = None
    binned: Chart | None = None
    withheld: int = 0
    levels_not_drawn: int = 0
    classes_not_drawn: int = 0


@dataclass(frozen=True)
class GroupPart:
    reading: GroupReading
    chart: Chart | None
    members: Table


@dataclass(frozen=True)
class PairPart:
    pair: Pair
    output: int
    chart: Chart
    is_map: bool
    masked_share: float


@dataclass(frozen=True)
class Page:
    features: Sequence[FeaturePage]
    anchors: dict[str, str]
    dependent: Sequence[FeatureReading]
    has_missing_point: bool
    fit: Table | None
    left_out: Sequence[tuple[str, Sequence[str]]]
    strengths: Table | None
    index: Sequence[Sequence[FeaturePage | None]]  # by name, in rows of several columns
    thumbnail_span: str
    guide: Chart
    associations: Chart | None
    groups: Sequence[GroupPart]
    pairs: Sequence[PairPart]

    def charts(self) -> Iterator[Chart]:
        found = [self.guide, self.associations, *(part.chart for part in self.groups)]
        found += [part.chart for part in self.pairs]
        for feature in self.features:
            found += [feature.thumbnail, feature.curve, feature.joint, feature.binned, *feature.further]
        return filter(None, found)


def lay_out(review: Review) -> Page:
    terms, prediction = review.terms, review.explanation.prediction
    thumbnails, span = feature_charts.thumbnails(review)
    features = [
        _feature_page(each, thumbnail, review)
        for each, thumbnail in zip(review.features, thumbnails, strict=True)
    ]
    by_name, length = (
        sorted(features, key=lambda page: page.label.casefold()),
        -(-len(features) // _INDEX_COLUMNS),
    )
    one_unit = len(set(prediction.yardstick)) == 1
    return Page(
        features=features,
        anchors={each.name: f"feature-{each.rank}" for each in review.features},
        dependent=[each for each in review.features if each.rating in ("moderate", "high")],
        has_missing_point=any(each.feature.curve.values[-1] is None for each in review.features),
        fit=fit_table(terms),
        left_out=_by_reason(review.explanation),
        strengths=strengths_table(terms),
        index=list(zip_longest(*(by_name[at * length : (at + 1) * length] for at in range(_INDEX_COLUMNS)))),
        thumbnail_span=terms.size(span * prediction.yardstick[0])
        if one_unit
        else f"{significant(span, 2)} standard deviations of its output",
        guide=guide_chart(),
        associations=joint_charts.association_chart(review),
        groups=[
            GroupPart(each, joint_charts.group_chart(each, terms), members_table(each, terms))
            for each in review.groups
        ],
        pairs=[_pair_part(pair, terms) for pair in review.explanation.interactions.pairs],
    )


def title(explanation: Explanation) -> str:
    details = explanation.config.report
    return details.title or details.model or "Partial dependence report"


def model_name(explanation: Explanation) -> str:
    """The kind of model is always given, since a config outlives the model that it was written for."""
    name, kind = explanation.config.report.model, explanation.prediction.model
    return f"{name} ({kind})" if name and name != kind else kind


def report_date(explanation: Explanation) -> str:
    return (
        explanation.config.report.date
        or datetime.fromisoformat(explanation.record.created).date().isoformat()
    )


def reviewers(explanation: Explanation) -> list[tuple[str, str]]:
    """Each reviewer's name, and address if one was given."""
    found = []
    for entry in explanation.config.report.reviewers:
        name, bracket, address = entry.rpartition("<")
        address = email.utils.parseaddr(bracket + address)[1] if "@" in address else ""
        found.append((name.strip().strip('"') or address, address) if address else (entry, ""))
    return found


def settings_used(settings: Settings) -> list[tuple[str, str]]:
    def text(value: object) -> str:
        if isinstance(value, dict):
            return "; ".join(f"{key}: {text(item)}" for key, item in value.items())
        if isinstance(value, tuple):
            parts = [f"({text(item)})" if isinstance(item, tuple) else text(item) for item in value]
            return ", ".join(parts[:60]) + (f" and {len(parts) - 60} more" if len(parts) > 60 else "")
        return (
            "missing"
            if value is None
            else str(value).removesuffix(".0")
            if isinstance(value, float)
            else str(value)
        )

    pairs = ((field.name, getattr(settings, field.name)) for field in fields(settings))
    return [(name, text(value)) for name, value in pairs if value not in (None, (), {})]


def _feature_page(reading: FeatureReading, thumbnail: Chart, review: Review) -> FeaturePage:
    terms, feature = review.terms, reading.feature
    change = next((each for each in review.changes if each.change.feature == feature.name), None)
    bar = round(100 * reading.strength / (review.features[0].strength or 1))
    common = (
        reading,
        terms.label(feature.name),
        review.explanation.config.notes(feature.name).comment,
        thumbnail,
        _importance(reading, review),
        bar,
        change,
    )
    old = change.change if change else None
    # A feature that has gone flat since the baseline keeps its page, where the old curve shows.
    had_effect = (
        old and max(map(np.ptp, old.before)) > 0.02 * review.explanation.prediction.yardstick[feature.lead]
    )
    if reading.quiet and not had_effect and not feature.spread.lines:
        return FeaturePage(*common)
    drawn = feature_charts.drawn_outputs(feature, terms)
    others = [output for output in range(len(feature.importance)) if output not in drawn]
    is_classifier, by_level = (
        bool(review.explanation.prediction.classes),
        feature_charts.axis_of(feature) == "levels",
    )
    return FeaturePage(
        *common,
        curve=feature_charts.curve_chart(reading, old, terms),
        further=[]
        if is_classifier
        else [feature_charts.curve_chart(reading, old, terms, output) for output in others],
        values=values_table(reading, drawn, terms),
        joint=feature_charts.joint_chart(reading, terms),
        binned=feature_charts.binned_chart(reading, terms),
        withheld=sum(each.actual is None for each in feature.bins)
        if review.explanation.data.rows_with_actual
        else 0,
        levels_not_drawn=max(feature.distinct - sum(share > 0 for share in feature.histogram.shares), 0)
        if by_level
        else 0,
        classes_not_drawn=len(others) if is_classifier else 0,
    )


def _importance(reading: FeatureReading, review: Review) -> str:
    """To the same last digit for all features of one unit, so that a column of them lines up."""
    prediction = review.explanation.prediction
    power = power_below(
        max(review.features[0].strength, 0.01) * prediction.yardstick[reading.feature.lead] / 30
    )
    return rounded(reading.importance, min(power, 0) if power < 3 else power)


def _by_reason(explanation: Explanation) -> list[tuple[str, list[str]]]:
    columns: dict[str, list[str]] = {}
    for each in explanation.data.left_out:
        columns.setdefault(each.reason, []).append(each.column)
    return list(columns.items())


def _pair_part(pair: Pair, terms: Terms) -> PairPart:
    explanation = terms.explanation
    strength = next(
        (each for each in explanation.interactions.strengths if each.features == pair.features), None
    )
    output = strongest_output(strength, explanation) if strength else 0
    chart = joint_charts.pair_chart(pair, output, terms)
    return PairPart(pair, output, chart, isinstance(chart.picture, Map), 1 - float(np.mean(pair.supported)))

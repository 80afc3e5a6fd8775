"""What the types of the results cannot say: that lengths agree, and that names and positions exist."""

import datetime
from collections.abc import Sequence, Sized
from typing import get_args

from pdpreport.config.config_file import Whom
from pdpreport.config.logo import LOGO_PREFIXES
from pdpreport.results.evidence_types import Bin, BinFit
from pdpreport.results.explanation import Cells, Explanation, Feature
from pdpreport.results.pieces import ByOutput, Kind, Values


def check_integrity(explanation: Explanation) -> None:
    """Raise ValueError at the first thing that no run could have written."""
    outputs = explanation.prediction.outputs
    kinds = {feature.name: feature.kind for feature in explanation.features}
    logo = explanation.config.report.logo
    _require(
        bool(outputs) and 0 < len(kinds) == len(explanation.features), "it lacks outputs or distinct features"
    )
    _require(not logo or logo.startswith(LOGO_PREFIXES), "its logo is not an embedded image")
    _require(
        all(min(output.sd, output.usual_sd or 0) >= 0 for output in outputs) and explanation.data.rows > 0,
        "a size is negative",
    )
    _require(
        explanation.prediction.threshold is None or len(explanation.prediction.classes) == 2,
        "a threshold needs two classes",
    )
    is_relative = explanation.prediction.scale == "relativity"
    _require(not is_relative or min(each.mean for each in outputs) > 0, "a relativity has no positive base")
    datetime.datetime.fromisoformat(explanation.record.created)
    for feature in explanation.features:
        try:
            _check_feature(feature, kinds, len(outputs))
            _require(
                bool(feature.bins) or explanation.data.rows < explanation.settings.min_rows,
                "the bins are missing",
            )
        except ValueError as error:
            raise ValueError(f"in the feature {feature.name!r}, {error}") from None
    _check_joint_results(explanation, kinds, len(outputs))
    labels = [output.label for output in outputs]
    _require(all(each.output in labels for each in explanation.data.skill), "a fit names an unknown output")
    for table in explanation.tables.values():
        _check_lengths(table.rows, len(table.columns))
    dropped = [old.trial for comparison in explanation.comparisons for old in comparison.dropped if old.trial]
    for trial in (*explanation.trials, *explanation.constraints, *dropped):
        _check_values((trial.first, trial.last), kinds.get(trial.feature))
        for breach in (found for whom in get_args(Whom) for found in trial.breaches(whom)):
            _require(breach.output in (*labels, None), "an expectation names an unknown output")
            _check_values((breach.start, breach.end), kinds.get(trial.feature))
    _require(all(trial.feature in kinds for trial in explanation.constraints), "a constraint has no feature")
    _require(bool(explanation.comparison) or not explanation.earlier, "its latest baseline is missing")
    removed = {name for comparison in explanation.comparisons for name in comparison.features_removed}
    for comparison in explanation.comparisons:
        datetime.datetime.fromisoformat(comparison.created)
    changes = [change for each in explanation.comparisons for change in (*each.changes, *each.whole)]
    for change in (*changes, *(change for each in explanation.compared for change in each.changes)):
        _require(change.feature in kinds or change.feature in removed, "a change names an unknown feature")
        _check_values(change.values, kinds.get(change.feature))
        _check_tables([change.before, change.after], len(outputs), len(change.values))
        _check_lengths([change.shares] * bool(change.shares), len(change.values))
        _check_lengths([change.mean_before] if change.mean_before else [], len(outputs))
        _require(not change.shares or sum(change.shares) > 0, "a change has no weight")
    _check_evidence(explanation, kinds, labels)


def _check_evidence(explanation: Explanation, kinds: dict[str, Kind], labels: list[str]) -> None:
    points, outputs = {each.name: len(each.curve.values) for each in explanation.features}, len(labels)
    bands = explanation.uncertainty.bands if explanation.uncertainty else ()
    stabilities = [one for each in explanation.compared for one in each.stability]
    named = [
        each.feature
        for part in (explanation.actuals, explanation.regions, bands, stabilities)
        for each in part
    ]
    _require(set(named) <= kinds.keys(), "a comparison names an unknown feature")
    measured = [
        one.output for each in explanation.fits for part in (each.metrics, each.differences) for one in part
    ]
    _require(set(measured) <= {*labels, None}, "a fit names an unknown output")
    for actuals in explanation.actuals:
        for fit in actuals.bins:
            _check_bin(fit, kinds[actuals.feature])
            _check_lengths([fit.actual, fit.predicted, fit.low, fit.high, fit.chance], outputs)
    for band in bands:
        _check_tables([band.centred, band.low, band.high], outputs, points[band.feature])
        ends = [end for leg in band.legs for end in (leg.start, leg.end)]
        _require(all(0 <= end < points[band.feature] for end in ends), "a position is out of range")
    for found in explanation.regions:
        _require(0 <= found.output < outputs and len(found.regions) > 1, "a set of regions is incomplete")
        _check_tables([each.pd for each in found.regions], outputs, points[found.feature])
        for condition in (one for each in found.regions for one in each.conditions):
            _require(bool(condition.values), "a condition has no value")
            _check_values(condition.values, condition.kind)
    if link := explanation.interactions.on_link_scale:
        _check_lengths(
            [link.yardstick, link.total_h2, *(part for each in link.strengths for part in (each.h, each.h2))],
            outputs,
        )
        _require(min(link.yardstick) > 0, "a size is negative")


def _check_feature(feature: Feature, kinds: dict[str, Kind], outputs: int) -> None:
    spread, dependence, histogram = feature.spread, feature.dependence, feature.histogram
    values = feature.curve.values
    _require(bool(values) and None not in values[:-1], "the grid is empty or has a gap")
    _require(0 <= feature.lead < outputs, "the leading output is missing")
    _check_tables([feature.curve.pd, spread.low, spread.high, *spread.lines], outputs, len(values))
    _check_lengths([feature.importance, feature.mean_pd, spread.unevenness], outputs)
    _check_lengths([histogram.lower, histogram.upper], len(histogram.shares))
    _check_values((*values, feature.lowest.value, feature.highest.value), feature.kind)
    _check_values(histogram.lower + histogram.upper, feature.kind, may_be_missing=False)
    if contrast := spread.contrast:
        _require(
            0 <= contrast.output < outputs and 0 <= contrast.start <= contrast.end < len(values),
            "a position is out of range",
        )
    for own in feature.bins:
        _check_bin(own, feature.kind)
        _check_lengths(
            [own.predicted, own.predicted_sd, own.predicted if own.actual is None else own.actual], outputs
        )
    _check_values((feature.base, *feature.suspected), feature.kind)
    _require(not feature.special or feature.kind == "numeric", "only a number can have special codes")
    if feature.whole:
        _check_tables([feature.whole.pd], outputs, len(feature.whole.values))
        _check_values(feature.whole.values, feature.kind)
    if feature.strays:
        _check_lengths([feature.strays.importance], outputs)
        _check_values((feature.strays.furthest,), feature.kind)
    if feature.ale:
        _check_tables([feature.ale.ale, feature.ale.pd], outputs, len(feature.ale.values))
        _check_values(feature.ale.values, feature.kind, may_be_missing=False)
    _check_lengths([dependence.by_value], 0 if dependence.unlikely_share is None else len(values))
    _require(
        bool(dependence.partners) or not (dependence.example or dependence.joint), "a partner is missing"
    )
    partner = kinds.get(dependence.partners[0].name) if dependence.partners else None
    if example := dependence.example:
        _require(len(example.where) in (1, 2) and len(example.usual) in (1, 2), "the example is incomplete")
        _check_values((*example.usual, example.tried), feature.kind)
        _check_values(example.where, partner)
    if joint := dependence.joint:
        _check_tables(
            [joint.shares], _cell_count(joint.feature, feature.kind), _cell_count(joint.partner, partner)
        )


def _check_bin(found: Bin | BinFit, kind: Kind) -> None:
    _require(found.rows > 0 and found.weight > 0, "a bin is empty")
    _require(len(found.ends) in (0, 2), "a bin's range is incomplete")
    _require(not found.ends or kind in ("numeric", "date"), "a category has a range")
    levels = (part.level for part in found.parts)
    _check_values((found.lower, found.upper, found.level, *found.ends, *levels), kind)


def _check_joint_results(explanation: Explanation, kinds: dict[str, Kind], outputs: int) -> None:
    associations, interactions = explanation.associations, explanation.interactions
    triangle = list(range(len(associations.names)))
    _require([len(row) for row in associations.strength] == triangle, "the associations are incomplete")
    for group in explanation.groups:
        _require(len(group.members) > 1, "a group has too few members")
        _check_lengths(group.combinations, len(group.members))
        _check_tables([group.pd], outputs if group.combinations else 0, len(group.combinations))
        for name, values in zip(group.members, zip(*group.combinations, strict=True), strict=False):
            _check_values(values, kinds.get(name))
    _check_lengths(
        [interactions.total_h2, *(part for pair in interactions.strengths for part in (pair.h, pair.h2))],
        outputs,
    )
    for pair in (
        *interactions.pairs,
        *(interactions.on_link_scale.pairs if interactions.on_link_scale else ()),
    ):
        _check_lengths([pair.pd], outputs)
        _check_tables([*pair.pd, pair.supported], len(pair.values[0]), len(pair.values[1]))
        for name, values in zip(pair.features, pair.values, strict=True):
            _require(
                name in kinds and bool(values) and None not in values[:-1],
                "a pair has an unknown feature or no grid",
            )
            _check_values(values, kinds[name])


def _cell_count(cells: Cells, kind: Kind | None) -> int:
    _require(len(cells.edges) > 1 or (not cells.edges and bool(cells.levels)), "an axis has no cells")
    _check_values(cells.levels, kind)
    if cells.edges:
        _check_values(
            cells.edges, "date" if isinstance(cells.edges[0], str) else "numeric", may_be_missing=False
        )
        _check_values(cells.edges, kind)
    return max(len(cells.edges) - 1, 0) + len(cells.levels)


def _check_values(values: Values, kind: Kind | None, may_be_missing: bool = True) -> None:
    for value in values:
        _require(value is not None or may_be_missing, "a value is missing")
        if value is not None and kind == "date":
            datetime.datetime.fromisoformat(str(value))
        elif kind == "numeric":
            _require(not isinstance(value, str), f"{value!r} is no number")


def _check_tables(tables: Sequence[ByOutput], rows: int, columns: int) -> None:
    _check_lengths(tables, rows)
    _check_lengths([row for table in tables for row in table], columns)


def _check_lengths(lists: Sequence[Sized], length: int) -> None:
    _require(all(len(each) == length for each in lists), "a list is too long or too short")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)

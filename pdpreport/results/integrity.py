"""What the types of the results cannot say: that lengths agree, and that names and positions exist."""

import datetime
from collections.abc import Sequence, Sized
from itertools import product
from typing import get_args

from pdpreport.config.config_file import Whom
from pdpreport.config.logo import LOGO_PREFIXES
from pdpreport.results.evidence_types import Span
from pdpreport.results.explanation import Cells, Explanation, Feature
from pdpreport.results.pieces import ByOutput, Kind, Values
from pdpreport.results.proof_types import Proof
from pdpreport.results.score_types import CELLS

_OUT_OF_RANGE = "a position is out of range"


def check_integrity(explanation: Explanation) -> None:
    """Raise ValueError at the first thing that no run could have written."""
    prediction, logo = explanation.prediction, explanation.config.report.logo
    kinds = {feature.name: feature.kind for feature in explanation.features}
    labels = [output.label for output in prediction.outputs]
    _require(len(kinds) == len(explanation.features), "a feature is there twice")
    _require(not logo or logo.startswith(LOGO_PREFIXES), "its logo is not an embedded image")
    _require(prediction.threshold is None or len(prediction.classes) == 2, "a threshold needs two classes")
    if prediction.scale == "relativity":
        _require(min(output.mean for output in prediction.outputs) > 0, "a relativity has no positive base")
    for created in (explanation.record.created, *(baseline.created for baseline in explanation.comparisons)):
        datetime.datetime.fromisoformat(created)
    has_bins = explanation.data.rows >= explanation.settings.min_rows
    for feature in explanation.features:
        try:
            _check_feature(feature, kinds, len(labels))
            _require(bool(feature.bins) or not has_bins, "the bins are missing")
        except ValueError as error:
            raise ValueError(f"in the feature {feature.name!r}, {error}") from None
    _check_joint_results(explanation, kinds, len(labels))
    _check_gate(explanation, kinds, labels)
    _check_evidence(explanation, kinds, labels)
    _check_scores(explanation, len(labels))
    groups = (group for found in explanation.stand_ins for group in found.groups)
    _check_lengths([group.predicted for group in groups], len(labels))


def _check_gate(explanation: Explanation, kinds: dict[str, Kind], labels: list[str]) -> None:
    baselines = explanation.comparisons
    dropped = [old.trial for baseline in baselines for old in baseline.dropped if old.trial]
    for trial in (*explanation.trials, *explanation.constraints, *dropped):
        _check_values((trial.first, trial.last), kinds.get(trial.feature))
        for breach in (found for whom in get_args(Whom) for found in trial.breaches(whom)):
            _require(breach.output in (*labels, None), "an expectation names an unknown output")
            _check_values((breach.start, breach.end), kinds.get(trial.feature))
            _check_lengths([breach.heights] if breach.heights else [], 2)
        if trial.proof:
            _check_proof(trial.proof, trial.tolerance, kinds, trial.feature, labels)
    _require(all(trial.feature in kinds for trial in explanation.constraints), "a constraint has no feature")
    _require(bool(explanation.comparison) or not explanation.earlier, "its latest baseline is missing")
    removed = {name for baseline in baselines for name in baseline.features_removed}
    changes = [change for baseline in baselines for change in (*baseline.changes, *baseline.whole)]
    for change in (*changes, *(change for compared in explanation.compared for change in compared.changes)):
        _require(change.feature in kinds or change.feature in removed, "a change names an unknown feature")
        _check_values(change.values, kinds.get(change.feature))
        _check_tables([change.before, change.after], len(labels), len(change.values))
        _check_lengths([change.shares or change.values], len(change.values))
        _check_lengths([change.mean_before or labels], len(labels))
        _require(not change.shares or sum(change.shares) > 0, "a change has no weight")


def _check_proof(
    proof: Proof, tolerance: float, kinds: dict[str, Kind], name: str, labels: list[str]
) -> None:
    found, is_within = proof.counterexample, proof.bound is not None and proof.bound <= tolerance
    _require(proof.output in (labels if found else (*labels, None)), "a proof names an unknown output")
    _require((proof.outcome == "proved") == is_within, "a proof does not follow from its bound")
    _require(
        (proof.outcome == "refuted") == bool(found and found.step > tolerance), "a refutation has no breach"
    )
    for column, value in ((name, found.start), (name, found.end), *(found.others or ())) if found else ():
        _check_values((value,), kinds.get(column))


def _check_evidence(explanation: Explanation, kinds: dict[str, Kind], labels: list[str]) -> None:
    points = {feature.name: len(feature.curve.values) for feature in explanation.features}
    bands, outputs = explanation.uncertainty.bands if explanation.uncertainty else (), len(labels)
    stabilities = [stability for compared in explanation.compared for stability in compared.stability]
    parts = explanation.actuals, explanation.regions, bands, stabilities
    named = {result.feature for part in parts for result in part}
    _require(named <= kinds.keys(), "a comparison names an unknown feature")
    measured = [metric.output for fit in explanation.fits for metric in fit.metrics + fit.differences]
    measured += [skill.output for skill in explanation.data.skill]
    _require(set(measured) <= {*labels, None}, "a fit names an unknown output")
    for actuals in explanation.actuals:
        for fit in actuals.bins:
            _check_span(fit, kinds[actuals.feature])
            _check_lengths([fit.actual, fit.predicted, fit.low, fit.high, fit.chance], outputs)
    for band in bands:
        _check_tables([band.centred, band.low, band.high], outputs, points[band.feature])
        _require(all(max(leg.start, leg.end) < points[band.feature] for leg in band.legs), _OUT_OF_RANGE)
    for found in explanation.regions:
        _require(found.output < outputs, _OUT_OF_RANGE)
        for region in found.regions:
            _check_tables([region.pd], outputs, points[found.feature])
            for condition in region.conditions:
                _check_values(condition.values, condition.kind)


def _check_scores(explanation: Explanation, outputs: int) -> None:
    stored = [score for baseline in explanation.comparisons for score in baseline.scores]
    parts = explanation.scores, stored, explanation.score_stability, explanation.affected
    _require(all(result.output < outputs for part in parts for result in part), _OUT_OF_RANGE)
    own = [(score.table, score.output) for score in explanation.scores if score.other is None]
    tables = dict.fromkeys(score.table for score in explanation.scores)
    _require(own == list(product(tables, range(outputs))), "the model's own score is missing")
    has_model = explanation.baseline_model is not None
    _require(bool(explanation.comparison) or not has_model, "its baseline is missing")
    for affected in explanation.affected:
        cells = [(cell.before, cell.after) for cell in affected.decisions]
        _require(cells == ([] if affected.cutoff is None else CELLS), "the decisions are incomplete")
        _require(all(bar.lower < bar.upper for bar in affected.bars), "a bar has no width")
        for condition in affected.group.conditions if affected.group else ():
            _check_values(condition.values, condition.kind)


def _check_feature(feature: Feature, kinds: dict[str, Kind], outputs: int) -> None:
    spread, dependence, histogram = feature.spread, feature.dependence, feature.histogram
    values = feature.curve.values
    _require(None not in values[:-1], "the grid has a gap")
    _require(feature.lead < outputs, _OUT_OF_RANGE)
    _check_tables([feature.curve.pd, spread.low, spread.high, *spread.lines], outputs, len(values))
    _check_lengths([feature.importance, feature.mean_pd, spread.unevenness], outputs)
    _check_lengths([histogram.lower, histogram.upper], len(histogram.shares))
    _check_values((*values, feature.lowest.value, feature.highest.value), feature.kind)
    _check_values(histogram.lower + histogram.upper, feature.kind, may_be_missing=False)
    if contrast := spread.contrast:
        _require(contrast.output < outputs and contrast.start <= contrast.end < len(values), _OUT_OF_RANGE)
    for own in feature.bins:
        _check_span(own, feature.kind)
        _check_lengths(
            [own.predicted, own.predicted_sd, *([] if own.actual is None else [own.actual])], outputs
        )
    _check_values((feature.base, *feature.suspected), feature.kind)
    _require(not feature.special or feature.kind == "numeric", "only a number can have special codes")
    if feature.whole:
        _check_tables([feature.whole.pd], outputs, len(feature.whole.values))
        _check_values(feature.whole.values, feature.kind)
    if feature.alone:
        _require(feature.alone.values == values, "its plain curve has another grid")
        _check_tables([feature.alone.pd], outputs, len(values))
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
        _check_values((*example.usual, example.tried), feature.kind)
        _check_values(example.where, partner)
    if joint := dependence.joint:
        _check_tables(
            [joint.shares], _cell_count(joint.feature, feature.kind), _cell_count(joint.partner, partner)
        )


def _check_span(found: Span, kind: Kind) -> None:
    _require(len(found.ends) in (0, 2), "a bin's range is incomplete")
    _require(not found.ends or kind in ("numeric", "date"), "a category has a range")
    levels = (part.level for part in found.parts)
    _check_values((found.lower, found.upper, found.level, *found.ends, *levels), kind)


def _check_joint_results(explanation: Explanation, kinds: dict[str, Kind], outputs: int) -> None:
    associations, interactions = explanation.associations, explanation.interactions
    triangle = list(range(len(associations.names)))
    _require([len(row) for row in associations.strength] == triangle, "the associations are incomplete")
    for group in explanation.groups:
        _check_lengths(group.combinations, len(group.members))
        _check_tables([group.pd], outputs if group.combinations else 0, len(group.combinations))
        for name, values in zip(group.members, zip(*group.combinations, strict=True), strict=False):
            _check_values(values, kinds.get(name))
    link = interactions.on_link_scale
    strengths = interactions.strengths + (link.strengths if link else ())
    _check_lengths([interactions.total_h2, *((link.yardstick, link.total_h2) if link else ())], outputs)
    _check_lengths([part for pair in strengths for part in (pair.h, pair.h2)], outputs)
    for pair in interactions.pairs + (link.pairs if link else ()):
        _check_lengths([pair.pd], outputs)
        _check_tables([*pair.pd, pair.supported], len(pair.values[0]), len(pair.values[1]))
        for name, values in zip(pair.features, pair.values, strict=True):
            _require(name in kinds and None not in values[:-1], "a pair has an unknown feature or a gap")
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
    _require(all(len(items) == length for items in lists), "a list is too long or too short")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)

"""An earlier report as a counterpart. Its stored curves stand in for the old model."""

from collections.abc import Iterable
from dataclasses import replace

from pdpreport.base.spelling import level_finder, name_key
from pdpreport.compute.comparing import SPACED, Counterpart, Reference, joined_curves
from pdpreport.config.config_file import Config
from pdpreport.config.rules import Rule, given_up, rules_of
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, quoted
from pdpreport.inputs.problem import Predictor, Problem
from pdpreport.results.derived import followers
from pdpreport.results.explanation import Explanation, Feature, LeftOut, Record
from pdpreport.results.gate_types import Comparison, Dropped, SampleFit
from pdpreport.results.identity import model_likeness, results_hash
from pdpreport.results.pieces import Curve, SourceFile

_UNNAMED = ["prediction"]


def baseline_counterpart(
    baseline: Explanation,
    name: str,
    file: SourceFile | None,
    settings: Settings,
    config: Config,
    record: Record,
) -> Counterpart:
    old = baseline.record
    spacings = {(own.grid, own.grid_points, own.percentiles) for own in (settings, baseline.settings)}
    references = {
        feature.name: Reference(
            feature.kind,
            feature.curve,
            lends_grid=len(spacings) == 1 and feature.grid in SPACED,
            has_every_level=feature.grid == "levels"
            and len(set(feature.curve.values) - {None}) == feature.distinct,
            special=tuple(code.value for code in feature.special),
            base=feature.base,
        )
        for feature in baseline.features
    }
    shared = old.data_parts.keys() & record.data_parts.keys()
    same_data = all(old.data_parts[part] == record.data_parts[part] for part in shared)
    about = Comparison(
        version=baseline.config.report.version,
        created=old.created,
        model=baseline.prediction.model,
        model_fingerprint=old.model_fingerprint,
        same_model=model_likeness(old, record).is_same,
        same_data=same_data,
        same_sample=True,
        changes=(),
        features_added=(),
        features_removed=(),
        undrawn_before=tuple(column.column for column in baseline.data.left_out if column.read),
        fit=next((fit.metrics for fit in baseline.fits if fit.kind == "main"), ()),
        same_actuals=same_data and "actuals" in shared,
        hash=results_hash(baseline),
        name=name,
        file=file,
        is_whole=True,
        derived=baseline.derived,
        dropped=tuple(map(Dropped, _given_up(baseline, config))),
        scores=tuple(score for score in baseline.scores if score.other is None),
        sample_fits=tuple(
            SampleFit(
                fit.name,
                fit.metrics,
                tuple(filter(None, [old.fingerprint, old.file.sha256 if old.file else None])),
            )
            for old in baseline.compared
            for fit in baseline.fits
            if (fit.kind, fit.name) == (old.kind, old.name) == ("sample", fit.name)
        ),
    )
    is_sampled = baseline.method.pd_rows < baseline.data.rows
    whole = {feature.name: _whole(feature, references[feature.name]) for feature in baseline.features}
    return Counterpart(
        about,
        references,
        (baseline.method.pd_rows, baseline.settings.seed) if is_sampled else None,
        whole,
        tuple(output.mean for output in baseline.prediction.outputs),
        undrawn_inputs(baseline.data.left_out),
    )


def _given_up(baseline: Explanation, config: Config) -> list[Rule]:
    """Denying a formula loosens an expectation too, since a column no longer follows."""
    denied = {name for name, notes in config.features.items() if notes.formula is False}
    expectations = (rule for rule in rules_of(baseline.config) if rule.is_expectation)
    freed = [rule for rule in expectations if denied & set(followers(baseline.derived, str(rule.feature)))]
    return list(dict.fromkeys([*given_up(baseline.config, config), *freed]))


def undrawn_inputs(left_out: Iterable[LeftOut]) -> frozenset[str]:
    return frozenset(column.column for column in left_out if column.read)


def _whole(feature: Feature, drawn: Reference) -> Reference:
    curve = joined_curves(feature.curve, feature.whole)
    present = [value for value in curve.values if not feature.is_aside(value)]
    has_range = feature.whole is not None and feature.kind in ("numeric", "date")
    has_gap = None in curve.values or not feature.missing_share
    has_all = has_gap and (has_range or len(present) >= feature.distinct)
    return replace(drawn, curve=curve, has_every_level=has_all, mean=feature.mean_pd)


def counterpart_on_record(stored: Explanation, comparison: Comparison) -> Counterpart:
    """As much of a counterpart as results keep: its curves, and which features took its grid."""
    features = {feature.name: feature for feature in stored.features}
    kinds = {feature.name: feature.kind for feature in stored.features}
    references = {
        change.feature: Reference(
            features[change.feature].kind,
            Curve(change.values, change.before),
            features[change.feature].grid == "baseline",
            special=tuple(code.value for code in features[change.feature].special),
            base=features[change.feature].base,
        )
        for change in comparison.changes
    }
    whole = {
        change.feature: Reference(
            kinds.get(change.feature, "categorical"),
            Curve(change.values, change.before),
            mean=change.mean_before,
        )
        for change in comparison.whole
    }
    return Counterpart(comparison, references, None, whole)


def check_comparable(problem: Problem, settings: Settings, baseline: Explanation) -> None:
    predictor, old = problem.predictor, baseline.prediction
    labels, old_labels = predictor.shown_labels, [output.label for output in old.outputs]
    if settings.scale != old.scale:
        raise PdpReportError(
            f"The baseline is on the {old.scale} scale and this run on the {settings.scale} scale. "
            f'Use scale="{old.scale}", or leave the baseline out.'
        )
    if predictor.quantity != old.quantity or (old.scale == "link" and predictor.link != old.link):
        raise PdpReportError(
            f"The baseline shows a {old.quantity} (link: {old.link}) and this model gives a "
            f"{predictor.quantity} (link: {predictor.link}). Those outputs cannot be compared."
        )
    # A regressor's one output is named after the target only when a target is given.
    unnamed = len(labels) == len(old_labels) and _UNNAMED in (labels, old_labels)
    if labels != old_labels and not unnamed:
        raise PdpReportError(
            f"The baseline's outputs are {quoted(old_labels)} and this run's are {quoted(labels)}. "
            "Choose the same ones with `outputs`, or leave the baseline out."
        )
    if (settings.exposure is None) != (baseline.settings.exposure is None):
        exposure = settings.exposure or baseline.settings.exposure
        which = "This run" if settings.exposure else "The baseline"
        raise PdpReportError(
            f"{which} shows rates per unit of {exposure!r}, and the other has no exposure. "
            "Give both the same exposure, or leave the baseline out."
        )
    _check_class_names(predictor, baseline)


def _check_class_names(predictor: Predictor, baseline: Explanation) -> None:
    """A class may be renamed, but not given the name that another had."""
    given, labels = baseline.settings.class_names or {}, baseline.prediction.classes or predictor.labels
    find = level_finder(labels)
    old = (
        {find(label): name for label, name in given.items()}
        if isinstance(given, dict)
        else dict(zip(labels, given, strict=False))
    )
    was_label_of = {name_key(name): label for label, name in old.items()}
    for label, name in zip(predictor.labels, predictor.names, strict=True):
        if name != label and (other := was_label_of.get(name_key(name), label)) not in (label, None):
            raise PdpReportError(
                f"In the baseline, {name!r} was the class {other!r}, and in this run it is {label!r}. "
                "Check class_names in both, or leave the baseline out."
            )

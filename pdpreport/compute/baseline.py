"""An earlier report as a counterpart. Its stored curves stand in for the old model."""

from pdpreport.compute.comparing import SPACED, Counterpart, Reference
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, quoted
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Comparison, Curve, Explanation, Record
from pdpreport.results.identity import model_likeness

_UNNAMED = ["prediction"]


def baseline_counterpart(baseline: Explanation, settings: Settings, record: Record) -> Counterpart:
    old = baseline.record
    spacings = {(each.grid, each.grid_points, each.percentiles) for each in (settings, baseline.settings)}
    references = {
        each.name: Reference(
            each.kind,
            each.curve,
            lends_grid=len(spacings) == 1 and each.grid in SPACED,
            has_every_level=each.grid == "levels" and len(set(each.curve.values) - {None}) == each.distinct,
        )
        for each in baseline.features
    }
    shared = old.data_parts.keys() & record.data_parts.keys()
    about = Comparison(
        version=baseline.config.report.version,
        created=old.created,
        model=baseline.prediction.model,
        model_fingerprint=old.model_fingerprint,
        same_model=model_likeness(old, record).is_same,
        same_data=all(old.data_parts[part] == record.data_parts[part] for part in shared),
        same_sample=True,
        changes=(),
        features_added=(),
        features_removed=(),
    )
    is_sampled = baseline.method.pd_rows < baseline.data.rows
    return Counterpart(
        about, references, (baseline.method.pd_rows, baseline.settings.seed) if is_sampled else None
    )


def counterpart_on_record(stored: Explanation, comparison: Comparison) -> Counterpart:
    """As much of a counterpart as results keep: its curves, and which features took its grid."""
    features = {feature.name: feature for feature in stored.features}
    references = {
        each.feature: Reference(
            features[each.feature].kind,
            Curve(each.values, each.before),
            features[each.feature].grid == "baseline",
        )
        for each in comparison.changes
    }
    return Counterpart(comparison, references)


def check_comparable(problem: Problem, baseline: Explanation) -> None:
    predictor, old = problem.predictor, baseline.prediction
    labels, old_labels = predictor.shown_labels, [output.label for output in old.outputs]
    if predictor.scale != old.scale:
        raise PdpReportError(
            f"The baseline is on the {old.scale} scale and this run on the {predictor.scale} scale. "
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

"""Evaluate the model where an earlier report did, so that the two can be compared without the old model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column, level_text, plain
from pdpreport.compute.grids import Grid, joined
from pdpreport.compute.statistics.binned import drawn_range
from pdpreport.compute.weighted import by_output
from pdpreport.config.settings import Settings, Value
from pdpreport.errors import PdpReportError, quoted
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Change, Comparison, Explanation, Feature, Record

_UNNAMED = ["prediction"]


def check_comparable(problem: Problem, baseline: Explanation) -> None:
    predictor, old = problem.predictor, baseline.prediction
    labels = [predictor.labels[position] for position in predictor.shown]
    old_labels = [output.label for output in old.outputs]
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


def common_points(column: Column, old: Feature) -> tuple[pd.Series, Indices]:
    """The old grid's values that this model can be given, and where they lie in that grid."""
    if column.is_continuous:
        alike = old.kind == column.kind or (column.kind == "numeric" and _all_numbers(old))
        usable = [alike and (value is not None or column.missing_share > 0) for value in old.curve.values]
    else:
        levels = _level_texts(column)
        usable = [
            _is_among(value, levels) if value is not None else column.missing_share > 0
            for value in old.curve.values
        ]
    kept = np.flatnonzero(usable)
    values = [old.curve.values[position] for position in kept]
    return (column.parse(values, "baseline values") if values else column.series.iloc[:0]), kept


def shared_grid(column: Column, own: Grid, old: Feature, baseline: Explanation, settings: Settings) -> Grid:
    """Draw a number on the old grid too, unless this run asks for another or most rows have left it."""
    spacings = [(each.grid, each.grid_points, each.percentiles) for each in (settings, baseline.settings)]
    spaced = {"even", "quantile", "sparse", "baseline"}
    if old.kind != column.kind or not {own.kind, old.grid} <= spaced or spacings[0] != spacings[1]:
        return own
    values = common_points(column, old)[0].dropna()
    low, high = drawn_range(column, values)
    own_low, own_high = drawn_range(column, own.values)
    inside = (column.marks >= own_low) & (column.marks <= own_high)
    covered = inside & (column.marks >= low) & (column.marks <= high)
    if column.weights[covered].sum() <= column.weights[inside].sum() / 2:
        return own
    return Grid("baseline", joined(values, column.gap()))


def change(column: Column, grid: pd.Series, old: Feature, after: Floats) -> Change:
    kept = common_points(column, old)[1]
    added, removed = [], []
    if not column.is_continuous:
        before, now = {level_text(value) for value in old.curve.values}, _level_texts(column)
        removed = [value for value in old.curve.values if value is not None and not _is_among(value, now)]
        # A baseline that drew only some of its levels cannot tell whether another is new.
        if old.grid == "levels" and sum(value is not None for value in old.curve.values) == old.distinct:
            drawn = plain(joined(grid, column.at(column.heaviest(2 * len(grid)))).dropna())
            added = [value for value in drawn if not _is_among(value, before) and _is_among(value, now)]
    return Change(
        feature=column.name,
        values=tuple(old.curve.values[position] for position in kept),
        before=by_output(np.array(old.curve.pd).T[kept]),
        after=by_output(after),
        levels_added=tuple(added),
        levels_removed=tuple(removed),
    )


def comparison(
    baseline: Explanation, current: Explanation, features: Mapping[str, Change | None]
) -> Comparison:
    """`features` holds this run's features, with None for those that the baseline lacks."""
    old, record = baseline.record, current.record
    old_names = [feature.name for feature in baseline.features]
    shared = old.data_parts.keys() & record.data_parts.keys()
    changes = [found for found in features.values() if found]
    return Comparison(
        version=baseline.config.report.version,
        created=old.created,
        model=baseline.prediction.model,
        model_fingerprint=old.model_fingerprint,
        same_model=_same_model(old, record),
        same_data=all(old.data_parts[part] == record.data_parts[part] for part in shared),
        same_sample=_sample(baseline) == _sample(current),
        changes=tuple(changes),
        features_added=tuple(name for name, found in features.items() if found is None),
        features_removed=tuple(name for name in old_names if name not in features),
    )


def _sample(run: Explanation) -> tuple[int, int] | None:
    return None if run.method.pd_rows == run.data.rows else (run.method.pd_rows, run.settings.seed)


def _same_model(first: Record, second: Record) -> bool | None:
    """None when there is nothing to tell by."""
    sources = [record.files.model if record.files else None for record in (first, second)]
    files = [source.sha256 if source and not source.is_code else None for source in sources]
    fingerprints = [first.model_fingerprint, second.model_fingerprint]
    verdicts = [pair[0] == pair[1] for pair in (files, fingerprints) if None not in pair]
    return any(verdicts) if verdicts else None


def _level_texts(column: Column) -> set[str]:
    return {level_text(value) for value in plain(column.at(column.marks))}


def _is_among(value: Value, texts: set[str]) -> bool:
    """A flag may be 0 and 1 in one table, and False and True in the next."""
    spellings = (int(value), bool(value)) if value is not None and value in (0, 1) else (value,)
    return any(level_text(spelling) in texts for spelling in spellings)


def _all_numbers(feature: Feature) -> bool:
    return not any(isinstance(value, str) for value in feature.curve.values)

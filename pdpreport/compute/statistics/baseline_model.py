"""The earlier model itself: its record, its fit on the run's tables and, if it stands alone, its curves."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.baseline import undrawn_inputs
from pdpreport.compute.comparing import Counterpart, Reference, point_shares
from pdpreport.compute.declaring import with_base
from pdpreport.compute.distributions import Column, describe_series, plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.grids import joined
from pdpreport.compute.plan import Rows
from pdpreport.compute.record import ModelPrint, model_fingerprint
from pdpreport.compute.statistics import compared
from pdpreport.compute.statistics.fits import baseline_fits
from pdpreport.compute.statistics.partial_dependence import stored_range
from pdpreport.compute.statistics.responses import flat_level
from pdpreport.config.limits import MAX_GRID_POINTS
from pdpreport.errors import about
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.explanation import Record
from pdpreport.results.gate_types import Comparison, SampleFit
from pdpreport.results.identity import likeness
from pdpreport.results.pieces import Curve
from pdpreport.results.score_types import BASELINE, BaselineModel


def compute(run: Evaluation) -> BaselineModel | None:
    if (old := run.plan.others.baseline_model) is None:
        return None
    found, rows = run.once(_fingerprint), run.plan.counterparts[-1].model_rows
    description, notices = old.problem.predictor.description, old.problem.notices
    return BaselineModel(description, found.sha256, old.file, found.modules, notices, rows)


def with_its_fit(run: Evaluation, comparison: Comparison | None) -> Comparison | None:
    """On the run's own tables, whichever rows its stored results had."""
    if comparison is None or run.plan.others.baseline_model is None:
        return comparison
    metrics = {fit.name: fit.metrics for fit in baseline_fits(run)}
    on_samples = tuple(
        SampleFit(sample.name, metrics[sample.name], (str(sample.fingerprint),))
        for sample in run.once(compared.compute)
        if sample.kind == "sample" and sample.name in metrics
    )
    return replace(
        comparison, fit=metrics.get(MAIN, ()), same_actuals=True, sample_fits=on_samples, scores=()
    )


def counterpart(run: Evaluation, record: Record) -> Counterpart:
    """Its curves on the run's rows, at every value that a limit on change is judged at."""
    old, plan = run.plan.others.models[BASELINE], run.plan
    grids = {name: joined(grid.values, stored_range(plan.columns[name])) for name, grid in plan.grids.items()}
    removed = _removed_columns(run)
    wide = replace(
        run, plan=replace(plan, columns={**plan.columns, **{own.name: own for own in removed.values()}})
    )
    of_removed = {column.name: stored_range(column) for column in removed.values()}
    count = plan.pins.rows.get((BASELINE, BASELINE), run.settings.rows)
    ties = compared.challengers_ties(run, old)
    with about("The baseline model"), wide.of_another(old.problem, ties, rows=count) as other:
        rows = other.rows(len(run.rows()))
        curves = other.means(
            rows, {name: grids[name] for name in compared.felt_by(run, old, ties)} | of_removed, "curves"
        )
        if added := grids.keys() - curves.keys():
            level = flat_level(run, BASELINE, rows)
            curves |= {name: np.tile(level, (len(grids[name]), 1)) for name in added}
    if len(rows) < len(run.rows()):
        errors = _sampling_errors(run, run.rows(len(rows)), grids, of_removed)
        curves = {name: curve - errors[name] for name, curve in curves.items()}

    def reference(column: Column, values: pd.Series, points: Floats) -> Reference:
        mean = (
            weighted.numbers(weighted.mean(points, point_shares(column, values)))
            if column.name in of_removed
            else ()
        )
        return Reference(column.kind, Curve(plain(values), weighted.by_output(points)), mean=mean)

    whole = {name: reference(plan.columns[name], grids[name], curves[name]) for name in grids}
    drawn = {
        name: reference(plan.columns[name], grid.values, curves[name][: len(grid.values)])
        for name, grid in plan.grids.items()
        if name in old.reads
    }
    gone = {
        name: reference(column, of_removed[column.name], curves[column.name])
        for name, column in removed.items()
        # A function is handed every column, and reads only those that move it.
        if name in old.also_reads or not np.allclose(curves[column.name], curves[column.name][0], 1e-12, 0)
    }
    sample = (len(run.rows()), run.settings.seed) if len(run.rows()) < len(run.problem.weights) else None
    own_names = {source: name for name, (source, _) in old.own_inputs.items()}
    derived = tuple(replace(one, feature=own_names.get(one.feature, one.feature)) for one in ties.derived)
    known = replace(_about(run, record, removed), derived=derived)
    return Counterpart(known, drawn | gone, sample, whole | gone, model_rows=len(rows), ties=plan.ties)


def _fingerprint(run: Evaluation) -> ModelPrint:
    old = run.plan.others.models[BASELINE]
    return model_fingerprint(old.problem.predictor.model, old.file)


def _about(run: Evaluation, record: Record, removed: Mapping[str, Column]) -> Comparison:
    old, found = run.plan.others.models[BASELINE], run.once(_fingerprint)
    files = [record.files.model if record.files else None, old.file]
    undrawn = undrawn_inputs(run.problem.left_out) - {*run.held, *old.reads}
    uncompared = {name for name in undrawn if run.problem.frame[name].astype(str).nunique(dropna=False) > 1}
    uncompared |= old.own_inputs.keys() - removed.keys()
    columns = (run.plan.columns[name] for name in run.plan.grids)
    uncompared |= {
        column.name for column in columns if not column.is_continuous and len(column.marks) > MAX_GRID_POINTS
    }
    return Comparison(
        version="",
        created=record.created,
        model=old.problem.predictor.description,
        model_fingerprint=found.sha256,
        same_model=likeness(
            files, [record.model_fingerprint, found.sha256], (record.modules, found.modules)
        ).is_same,
        same_data=True,
        same_sample=True,
        changes=(),
        features_added=(),
        features_removed=(),
        is_whole=True,
        uncompared=tuple(sorted(uncompared)),
    )


def _removed_columns(run: Evaluation) -> dict[str, Column]:
    """By the inputs' own names. Each column is named as in the baseline model's frame."""
    old = run.plan.others.models[BASELINE]
    columns = {
        name: describe_series(old.problem.frame[source], kind, run.problem.weights)
        for name, (source, kind) in old.own_inputs.items()
        if kind and name not in run.settings.fixed
    }
    return {name: with_base(column, None) if run.is_relative else column for name, column in columns.items()}


def _sampling_errors(
    run: Evaluation, rows: Rows, grids: Mapping[str, pd.Series], removed: Mapping[str, pd.Series]
) -> dict[str, Floats]:
    """Of the run's curves on these few rows. With them off the baseline's, a gap is that on the same rows."""
    on_few, on_all = (run.means(part, grids, "changes") for part in (rows, run.rows()))
    errors = {name: on_few[name] - on_all[name] for name in grids}
    if removed:
        errors |= dict.fromkeys(removed, run.flat_level(rows) - run.flat_level(run.rows()))
    return errors

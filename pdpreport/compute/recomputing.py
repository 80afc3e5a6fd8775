"""Compute stored results again: on their own rows and, if another release chose them, their own grids."""

from contextlib import suppress
from dataclasses import replace

from pdpreport.base.progress import Progress
from pdpreport.compute.baseline import check_comparable, counterpart_on_record
from pdpreport.compute.explain import explain_problem
from pdpreport.compute.plan import Pins
from pdpreport.config.config_file import DECLARED, Config, FeatureNotes, Limits
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import ComparisonInputs, Problem
from pdpreport.results.explanation import Explanation, Prediction, Record
from pdpreport.results.migrate import follows_ties, is_of_this_release, merges_bins
from pdpreport.results.score_types import BASELINE


def settings_of(stored: Explanation) -> Settings:
    return replace(
        stored.settings,
        rows=stored.method.pd_rows,  # so it does not matter which engine "auto" picks today
        min_rows=stored.settings.min_rows if merges_bins(stored) else 1,
        jobs=None,
        scheduler=None,  # a results file never gets to name a cluster
    )


def recompute(
    stored: Explanation,
    problem: Problem,
    settings: Settings,
    record: Record,
    others: ComparisonInputs,
    progress: Progress,
) -> Explanation:
    pins = Pins({(compared.kind, compared.name): compared.pd_rows for compared in stored.compared})
    if baseline_rows := stored.baseline_model and stored.baseline_model.pd_rows:
        pins = Pins({**pins.rows, (BASELINE, BASELINE): baseline_rows})
    pins = replace(pins, stand_ins=tuple(found.feature for found in stored.stand_ins))
    if not is_of_this_release(stored):
        trials = {
            trial.feature: (
                trial.points,
                trial.every_row.rows if trial.every_row else stored.method.spread_rows,
            )
            for trial in stored.trials
        }
        features = {feature.name: feature for feature in stored.features}
        pins = replace(
            pins,
            features=features,
            trials=trials,
            held=stored.interactions.held,
            has_ties=follows_ties(stored),
        )
        challengers = {
            name: replace(challenger, problem=_with_task(challenger.problem, stored.prediction))
            for name, challenger in others.challengers.items()
        }
        problem = _with_link(_with_task(problem, stored.prediction), stored.prediction)
        others = replace(others, challengers=challengers)
    counterparts = []
    with suppress(PdpReportError):  # with other outputs the numbers will differ, and say so
        check_comparable(problem, settings, stored)
        counterparts = [counterpart_on_record(stored, comparison) for comparison in stored.comparisons]
    if baseline_rows and others.baseline_model:
        counterparts = []
    config = _as_tried(stored, problem)
    return explain_problem(problem, settings, config, record, counterparts, others, progress, pins)


def _with_task(problem: Problem, stored: Prediction) -> Problem:
    """Results that name no task took every value for a mean, and chose the likeliest class."""
    if stored.task:
        return problem
    predictor = replace(problem.predictor, task="mean", quantile=None, quantiles=(), threshold=None)
    return replace(problem, predictor=predictor)


def _with_link(problem: Problem, stored: Prediction) -> Problem:
    """Results that knew no link have nothing on its scale."""
    if stored.link != "other" or stored.scale == "link" or problem.predictor.margin is None:
        return problem
    return replace(problem, predictor=replace(problem.predictor, link="other", margin=None))


def _as_tried(stored: Explanation, problem: Problem) -> Config:
    """With the expectations as they were tried, which a redrawn report's config may no longer hold."""
    columns = {*problem.kinds, *(column.column for column in problem.left_out)}
    features = {
        name: FeatureNotes(**{key: getattr(notes, key) for key in DECLARED})
        for name, notes in stored.config.features.items()
        if name in columns
    }
    for trial in stored.trials:
        if trial.feature in problem.kinds:
            features[trial.feature] = replace(
                features.get(trial.feature, FeatureNotes()),
                expect=trial.expect,
                tolerance=trial.tolerance,
                output=trial.asked,
                holds_for="any input"
                if trial.proof
                else "every row"
                if "every row" in trial.covers
                else None,
            )
    # A small table's large change is kept only for a limit on it.
    was_limited = all(
        affected.large_change is not None for affected in stored.affected if affected.other == BASELINE
    )
    return Config(features=features, checks=Limits(max_row_change=0.0 if was_limited else None))

"""Run every statistic and gather the results."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.base.progress import Progress
from pdpreport.compute import comparing as baselines
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, describe
from pdpreport.compute.engines.choosing import open_engine
from pdpreport.compute.engines.predict_engine import predict_unchanged
from pdpreport.compute.evaluation import Run
from pdpreport.compute.grids import Grid, make_grid
from pdpreport.compute.independence.dependence import find_clusters, measure_dependence, survey, unexamined
from pdpreport.compute.sampling import SAMPLE_ROWS, pd_rows
from pdpreport.compute.statistics.ale import ALE_ROWS
from pdpreport.compute.statistics.binned import Outcomes
from pdpreport.compute.statistics.features import explain_features
from pdpreport.compute.statistics.fit import effective_rows, fit_metrics, rows_with_actual
from pdpreport.compute.statistics.groups import move_groups
from pdpreport.compute.statistics.interactions import find_interactions
from pdpreport.compute.statistics.pairs import pair_axes
from pdpreport.compute.statistics.trials import check_expectations, run_trials
from pdpreport.config.config_file import Config, check_feature_names
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Data, Explanation, Method, Output, Prediction, Record


def compute_explanation(
    problem: Problem,
    settings: Settings,
    config: Config,
    record: Record,
    baseline: Explanation | None,
    progress: Progress,
) -> Explanation:
    check_feature_names(config, [*problem.kinds, *(column.column for column in problem.left_out)])
    check_expectations(problem, config)
    if baseline:
        baselines.check_comparable(problem, baseline)
    progress("Reading the columns", 0, 1)
    columns = {name: describe(problem, name) for name in problem.kinds}
    grids = _grids(problem, columns, settings, baseline)
    for pair in settings.pairs or ():
        pair_axes(columns, pair, settings)  # refuses an oversized pair now, not after the long work

    response = predict_unchanged(problem.predictor.response, problem.frame)
    prediction = _prediction(problem, response)
    shown = problem.predictor.shown
    outcomes = Outcomes(
        problem.weights, response[:, shown], None if problem.actual is None else problem.actual[:, shown]
    )

    sample = survey(problem, columns, settings.seed)
    dependence = measure_dependence(
        sample, {name: grid.values for name, grid in grids.items()}, settings, progress
    )
    associations = find_clusters(sample, dependence)

    progress("Partial dependence", 0, len(grids))
    with open_engine(problem, settings) as engine:
        run = Run(
            problem, settings, engine, pd_rows(problem, settings, engine), np.array(prediction.yardstick)
        )
        earlier = {feature.name: feature for feature in baseline.features} if baseline else {}
        features, changes = [], {}
        for feature, change in explain_features(run, columns, grids, outcomes, dependence, earlier):
            features.append(feature)
            changes[feature.name] = change
            progress("Partial dependence", len(features), len(grids))
        progress("Groups and interactions", 0, 3)
        rows = run.at_most(SAMPLE_ROWS)
        groups = move_groups(
            engine, rows, sample, _groups(settings, associations.clusters), settings.min_rows
        )
        progress("Groups and interactions", 1, 3)
        interactions = find_interactions(run, columns, features)
        progress("Groups and interactions", 2, 3)
        trials = tuple(run_trials(run, columns, config, np.array(prediction.noise)))
        method = Method(
            engine=engine.name,
            engine_note=engine.note,
            pd_rows=len(run.pd_rows),
            spread_rows=len(rows),
            ale_rows=min(len(run.pd_rows), ALE_ROWS),
            dependence_rows=len(sample.rows),
            interaction_rows=len(run.interaction_rows),
        )
    explanation = Explanation(
        config=config,
        # Where the work ran changes no number, and a cluster's address is not for the report's readers.
        settings=dataclasses.replace(settings, jobs=None, scheduler=None),
        record=record,
        prediction=prediction,
        data=_data(problem, response, settings),
        method=method,
        features=tuple(features),
        associations=associations,
        groups=groups,
        interactions=interactions,
        trials=trials,
        comparison=None,
    )
    if baseline is None:
        return explanation
    return dataclasses.replace(explanation, comparison=baselines.comparison(baseline, explanation, changes))


def _grids(
    problem: Problem, columns: Mapping[str, Column], settings: Settings, baseline: Explanation | None
) -> dict[str, Grid]:
    grids = {name: make_grid(columns[name], settings) for name in problem.features}
    for old in baseline.features if baseline else ():
        if baseline and old.name in grids:
            grids[old.name] = baselines.shared_grid(
                columns[old.name], grids[old.name], old, baseline, settings
            )
    return grids


def _prediction(problem: Problem, response: Floats) -> Prediction:
    predictor = problem.predictor
    on_scale = response[:, predictor.shown]
    if predictor.scale == "link":
        on_scale = predict_unchanged(predictor.predict, problem.frame)
    means, sds = weighted.mean(on_scale, problem.weights), weighted.sd(on_scale, problem.weights)
    return Prediction(
        model=predictor.description,
        quantity=predictor.quantity,
        scale=predictor.scale,
        link=predictor.link,
        target=problem.target,
        classes=predictor.labels if predictor.classes else (),
        outputs=tuple(
            Output(predictor.labels[position], predictor.names[position], float(mean), float(sd))
            for position, mean, sd in zip(predictor.shown, means, sds, strict=True)
        ),
    )


def _groups(
    settings: Settings, clusters: tuple[tuple[str, ...], ...]
) -> list[tuple[str | None, tuple[str, ...]]]:
    named = [(name, tuple(dict.fromkeys(members))) for name, members in settings.groups.items()]
    return [*((None, members) for members in clusters), *named]


def _data(problem: Problem, response: Floats, settings: Settings) -> Data:
    return Data(
        rows=len(problem.weights),
        weight=problem.weight_name,
        total_weight=float(problem.weights.sum()),
        rows_with_actual=rows_with_actual(problem),
        effective_rows=effective_rows(problem),
        fit=fit_metrics(problem, response, settings.min_rows),
        left_out=problem.left_out,
        unexamined=unexamined(problem),
        notices=problem.notices,
    )

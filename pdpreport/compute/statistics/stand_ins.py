"""For a column that is expected to be flat: how its real groups fare, and which inputs tell them apart."""

from contextlib import suppress

import numpy as np

from pdpreport.compute import weighted
from pdpreport.compute.declaring import declared
from pdpreport.compute.distributions import Column, describe_series
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.independence.association import associate
from pdpreport.compute.independence.dependence import FEWEST_ROWS
from pdpreport.compute.independence.partners import closest
from pdpreport.compute.independence.ranks import rank_features
from pdpreport.compute.plan import SAMPLE_ROWS, Rows
from pdpreport.compute.segmenting import cut_segments
from pdpreport.compute.statistics.features import swept_features
from pdpreport.errors import PdpReportError
from pdpreport.results.definitions import MOST_STAND_INS, STAND_IN_FROM
from pdpreport.results.derived import RealGroup, StandIn, StandIns


def compute(run: Evaluation) -> tuple[StandIns, ...]:
    names = run.plan.pins.stand_ins
    if names is None:
        names = tuple(name for name, notes in run.plan.config.features.items() if notes.expect == "flat")
    columns = filter(None, (_column(run, name) for name in names))
    return tuple(StandIns(column.name, _groups(run, column), _inputs(run, column)) for column in columns)


def _column(run: Evaluation, name: str) -> Column | None:
    if name in run.plan.columns:
        return run.plan.columns[name]
    if run.plan.others.table_column is None:
        return None
    try:
        series, kind = run.plan.others.table_column(name)
        column = describe_series(series.rename(name), kind, run.problem.weights)
        return declared(column, run.plan.config.notes(name)) if len(column.marks) else None
    except (PdpReportError, TypeError):  # its cells are no values that could be grouped
        return None


def _groups(run: Evaluation, column: Column) -> tuple[RealGroup, ...]:
    response, weights = run.shown_response, run.problem.weights
    with suppress(PdpReportError):  # too many levels, or too few rows
        return tuple(
            RealGroup(name, int(rows.sum()), weighted.numbers(weighted.mean(response[rows], weights[rows])))
            for name, rows in cut_segments(column, None, run.settings.min_rows).items()
        )
    return ()


def _inputs(run: Evaluation, column: Column) -> tuple[StandIn, ...] | None:
    """Not those that moved with the column, nor those that change no prediction."""
    problem, noise = run.problem, np.array(run.prediction.noise)
    if len(problem.weights) < FEWEST_ROWS:
        return None
    idle = (
        feature.name
        for feature, _ in run.once(swept_features)
        if (np.maximum(feature.importance, feature.spread.unevenness) <= noise).all()
    )
    unsuited = {column.name, *run.plan.ties.followers(column.name), *idle}
    columns = {column.name: column} | {
        name: other for name, other in run.plan.columns.items() if name not in unsuited
    }
    order = run.plan.order(problem)[:SAMPLE_ROWS]
    frame = problem.frame.take(order).assign(**{column.name: column.series.array.take(order)})
    rows = Rows(frame, problem.weights[order])
    matrix, names = associate(list(rank_features(columns, rows).values()), rows.weights), list(columns)
    found = (StandIn(names[other], float(matrix.strength[0, other])) for other in closest(0, matrix))
    return tuple(one for one in found if one.association >= STAND_IN_FROM)[:MOST_STAND_INS]

"""Everything that a report says about each single feature, from one sweep of it."""

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.bins import drawn_range
from pdpreport.compute.declaring import special_points, suspect_codes
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.independence.dependence import measure_dependence
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics.ale import ALE_ROWS, accumulate, plan_ale
from pdpreport.compute.statistics.binned import binned_view
from pdpreport.compute.statistics.partial_dependence import extremes, importance, sweep_features
from pdpreport.compute.statistics.spread import error_factor, spread
from pdpreport.results.explanation import Feature, Histogram
from pdpreport.results.pieces import Curve

_BARS = 30
_SINGLE_VALUES_UP_TO = 100


def compute(run: Evaluation) -> tuple[Feature, ...]:
    return tuple(feature for feature, _ in run.once(swept_features))


def swept_features(run: Evaluation) -> list[tuple[Feature, list[Floats]]]:
    """Each feature, with its partial dependence at the points that it shares with each counterpart."""
    settings, columns, grids = run.settings, run.plan.columns, run.plan.grids
    sample, ale_rows, dependence = run.rows(SAMPLE_ROWS), run.rows(ALE_ROWS), run.once(measure_dependence)
    run.progress("Partial dependence", 0, len(grids))
    plans = {name: plan for name in grids if (plan := plan_ale(columns[name], ale_rows, settings))}
    moves = run.engine.working_on("ALE").moves(ale_rows.frame, [plan.move for plan in plans.values()])
    moved = dict(zip(plans, moves, strict=True))

    requests = []
    for name, grid in grids.items():
        edges = plans[name].edges if name in plans else grid.values.iloc[:0]
        shared = [other.common_points(columns[name])[0] for other in run.plan.counterparts]
        requests.append((columns[name], [grid.values, edges, *shared]))

    lines = np.sort(np.random.default_rng(settings.seed).permutation(len(sample))[: settings.ice_lines])
    factor = error_factor(len(sample), len(run.rows()), len(run.problem.weights))
    followed = {name: grid.values for name, grid in grids.items() if run.plan.ties.followers(name)}
    alone = run.alone.means(run.rows(), followed, "curves") if followed else {}
    found, engine = [], run.engine.working_on("curves")
    for swept in sweep_features(engine, run.rows(), sample, requests):
        column, name, notes = swept.column, swept.column.name, run.plan.config.notes(swept.column.name)
        grid, size = grids[name], importance(swept, run.yardstick, run.is_relative)
        drawn, at_edges, *at_shared = (swept.pd[part] for part in swept.parts[:-1])
        lead = int((size.sd / run.yardstick).round(9).argmax())
        lowest, highest = extremes(swept, lead)
        ale = accumulate(plans[name], moved[name], at_edges, size.mean_if_present) if name in plans else None
        values, base = plain(grid.values), None if column.base is None else plain(column.base)[0]
        at_base = values.index(base) if base is not None and base in values else None
        feature = Feature(
            name=name,
            kind=column.kind,
            columns=run.problem.one_hot.get(name, ()),
            distinct=len(column.marks),
            missing_share=column.missing_share,
            grid=grid.kind,
            curve=Curve(values, weighted.by_output(drawn)),
            importance=weighted.numbers(size.sd),
            mean_pd=weighted.numbers(size.mean),
            lead=lead,
            lowest=lowest,
            highest=highest,
            spread=spread(
                swept.own_curves, sample.weights, drawn, run.yardstick, lead, lines, factor, at_base
            ),
            histogram=_histogram(column, grid.values),
            bins=binned_view(run, name),
            ale=ale,
            dependence=dependence[name],
            whole=swept.whole,
            strays=size.strays,
            declared=None if notes.order else run.problem.declared(name),
            special=special_points(column, notes),
            suspected=suspect_codes(column) if notes.special != {} else (),
            base=base,
            is_arranged=bool(notes.order),
            alone=Curve(values, weighted.by_output(alone[name])) if name in alone else None,
        )
        found.append((feature, at_shared))
        run.progress("Partial dependence", len(found), len(grids))
    return found


def _histogram(column: Column, grid: pd.Series) -> Histogram:
    """Where the rows lie along the grid, for the strip under the curve."""
    shares = column.shares
    if not column.is_continuous:
        levels = grid.dropna()
        found = column.positions(levels).astype(np.intp)
        return Histogram(
            plain(levels), plain(levels), weighted.numbers(np.where(found < 0, 0, shares[found])), 0.0, 0.0
        )

    low, high = drawn_range(column, grid)
    marks = column.marks.astype(float)
    start, stop = np.searchsorted(marks, low), np.searchsorted(marks, high, side="right")
    outside = float(shares[:start].sum()), float(shares[stop:].sum())
    if stop - start <= _SINGLE_VALUES_UP_TO:
        # Equal bars would hold unequal numbers of these few values, and show spikes that are not there.
        values = plain(column.at(column.marks[start:stop]))
        return Histogram(values, values, weighted.numbers(shares[start:stop]), *outside)
    edges = np.linspace(low, high, _BARS + 1)
    bars = np.bincount(np.searchsorted(edges[1:-1], marks[start:stop]), shares[start:stop], _BARS)
    values = column.edge_values(edges)
    return Histogram(values[:-1], values[1:], weighted.numbers(bars), *outside)

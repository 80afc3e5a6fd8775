"""Everything that a report says about each single feature."""

from collections.abc import Iterator, Mapping

import numpy as np

from pdpreport.compute import comparing as baseline
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.evaluation import Run
from pdpreport.compute.grids import Grid
from pdpreport.compute.sampling import SAMPLE_ROWS
from pdpreport.compute.statistics.ale import ALE_ROWS, accumulate, plan_ale
from pdpreport.compute.statistics.binned import Outcomes, binned_view
from pdpreport.compute.statistics.histogram import histogram
from pdpreport.compute.statistics.partial_dependence import extremes, importance, sweep_features
from pdpreport.compute.statistics.spread import error_factor, spread
from pdpreport.results.explanation import Change, Curve, Dependence, Feature


def explain_features(
    run: Run,
    columns: Mapping[str, Column],
    grids: Mapping[str, Grid],
    outcomes: Outcomes,
    dependence: Mapping[str, Dependence],
    earlier: Mapping[str, Feature],
) -> Iterator[tuple[Feature, Change | None]]:
    """Each feature of `grids`, with its change from the baseline if it is among the `earlier` ones."""
    settings, sample, ale_rows = run.settings, run.at_most(SAMPLE_ROWS), run.at_most(ALE_ROWS)
    plans = {name: plan for name in grids if (plan := plan_ale(columns[name], ale_rows, settings))}
    moves = run.engine.moves(ale_rows.frame, [plan.move for plan in plans.values()])
    moved = dict(zip(plans, moves, strict=True))

    requests = []
    for name, grid in grids.items():
        column, nothing = columns[name], grid.values.iloc[:0]
        old_points = baseline.common_points(column, earlier[name])[0] if name in earlier else nothing
        requests.append((column, [grid.values, plans[name].edges if name in plans else nothing, old_points]))

    lines = np.sort(np.random.default_rng(settings.seed).permutation(len(sample))[: settings.ice_lines])
    factor = error_factor(len(sample), len(run.pd_rows), len(run.problem.weights))
    for swept in sweep_features(run.engine, run.pd_rows, sample, requests):
        column, name = swept.column, swept.column.name
        grid, size = grids[name], importance(swept)
        drawn, at_edges, at_old_points = (swept.part(index) for index in range(3))
        lead = int((size.sd / run.yardstick).round(9).argmax())
        lowest, highest = extremes(swept, lead)
        feature = Feature(
            name=name,
            kind=column.kind,
            columns=run.problem.one_hot.get(name, ()),
            distinct=len(column.marks),
            missing_share=column.missing_share,
            grid=grid.kind,
            curve=Curve(plain(grid.values), weighted.by_output(drawn)),
            importance=weighted.numbers(size.sd),
            mean_pd=weighted.numbers(size.mean),
            lead=lead,
            lowest=lowest,
            highest=highest,
            spread=spread(swept.own_curves, sample.weights, drawn, run.yardstick, lead, lines, factor),
            histogram=histogram(column, grid.values),
            bins=binned_view(column, grid.values, outcomes, settings),
            ale=accumulate(plans[name], moved[name], at_edges, size.mean_if_present)
            if name in plans
            else None,
            dependence=dependence[name],
        )
        old = earlier.get(name)
        yield feature, baseline.change(column, grid.values, old, at_old_points) if old else None

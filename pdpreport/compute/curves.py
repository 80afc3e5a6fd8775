"""Partial dependence alone. PD(v) is the mean prediction with the feature set to v in every row."""

from pdpreport.compute.distributions import describe, plain
from pdpreport.compute.engines.choosing import open_engine
from pdpreport.compute.grids import make_grid
from pdpreport.compute.sampling import pd_rows
from pdpreport.compute.weighted import by_output
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Curve


def curves_only(problem: Problem, settings: Settings) -> dict[str, Curve]:
    grids = [make_grid(describe(problem, name), settings).values for name in problem.features]
    with open_engine(problem, settings) as engine:
        rows = pd_rows(problem, settings, engine)
        means = engine.means(rows.frame, rows.weights, [grid.to_frame() for grid in grids])
        return {
            name: Curve(plain(grid), by_output(curve))
            for name, grid, curve in zip(problem.features, grids, means, strict=True)
        }

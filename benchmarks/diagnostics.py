"""The independence diagnostics alone: associations, partners, unlikely shares, examples and clusters."""

from collections.abc import Iterator

import pandas as pd

from benchmarks import workloads
from benchmarks.measuring import Row, best_time, seconds
from pdpreport.base.progress import silent
from pdpreport.compute.distributions import describe
from pdpreport.compute.grids import make_grid
from pdpreport.compute.independence.dependence import find_clusters, measure_dependence, survey
from pdpreport.config.settings import Settings
from pdpreport.inputs.assemble import make_problem


def dependence() -> Iterator[Row]:
    yield Row(
        "dependence diagnostics, breast cancer", seconds(_time(workloads.breast_cancer()[0], 3)), "", ""
    )
    table, _ = workloads.synthetic(5_000, 500)
    chained = table + table.shift(1, axis=1, fill_value=0) + table.shift(2, axis=1, fill_value=0)
    yield Row("dependence diagnostics, 5,000 × 500, all correlated", seconds(_time(chained, 1)), "", "")


def _time(table: pd.DataFrame, repeats: int) -> float:
    settings = Settings()
    problem = make_problem(lambda rows: rows.iloc[:, 0], table, None, None, settings)
    columns = {name: describe(problem, name) for name in problem.kinds}
    grids = {name: make_grid(column, settings).values for name, column in columns.items()}

    def run() -> None:
        sample = survey(problem, columns, settings.seed)
        find_clusters(sample, measure_dependence(sample, grids, settings, silent))

    return best_time(run, repeats)

"""The independence diagnostics alone: associations, partners, unlikely shares, examples and clusters."""

from collections.abc import Iterator

import pandas as pd

from benchmarks import workloads
from benchmarks.measuring import Row, best_time, seconds
from pdpreport.compute.evaluation import evaluate
from pdpreport.compute.plan import plan_report
from pdpreport.compute.statistics import associations
from pdpreport.config.config_file import Config
from pdpreport.config.settings import Settings
from pdpreport.inputs.assemble import make_problem


def dependence() -> Iterator[Row]:
    table, _ = workloads.synthetic(5_000, 500)
    chained = table + table.shift(1, axis=1, fill_value=0) + table.shift(2, axis=1, fill_value=0)
    tables = {"breast cancer": workloads.breast_cancer()[0], "5,000 × 500, all correlated": chained}
    for name, rows in tables.items():
        yield Row(f"dependence diagnostics, {name}", seconds(_time(rows, 2)), "", "")


def _time(table: pd.DataFrame, repeats: int) -> float:
    settings = Settings()
    problem = make_problem(lambda rows: rows.iloc[:, 0], table, None, None, settings)
    plan = plan_report(problem, settings, Config())

    def run() -> None:
        with evaluate(plan, problem) as evaluation:
            associations.compute(evaluation)

    return best_time(run, repeats)

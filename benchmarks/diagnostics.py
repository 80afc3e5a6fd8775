"""The independence diagnostics alone: associations, partners, unlikely shares, examples and clusters."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import workloads
from benchmarks.measuring import Row, best_time, faster, in_turns, seconds
from pdpreport.compute.evaluation import evaluate
from pdpreport.compute.plan import plan_report
from pdpreport.compute.statistics import associations
from pdpreport.config.config_file import Config
from pdpreport.config.settings import Settings
from pdpreport.inputs.assemble import make_problem

FIRST_RELEASE = "48023bc3670519a4652830a7ed82909442d2d7b4"
# Run in that release's own tree, whose benchmark times the same work.
_ITS_TIME = """
import sys, pandas, threadpoolctl
from benchmarks.diagnostics import _time
with threadpoolctl.threadpool_limits(1):
    print(_time(pandas.read_parquet(sys.argv[1]), 1))
"""


def dependence() -> Iterator[Row]:
    yield Row(
        "dependence diagnostics, breast cancer", seconds(_time(workloads.breast_cancer()[0], 3)), "", ""
    )
    table, _ = workloads.synthetic(5_000, 500)
    chained = table + table.shift(1, axis=1, fill_value=0) + table.shift(2, axis=1, fill_value=0)
    with tempfile.TemporaryDirectory() as folder:
        tree = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=Path(__file__).parents[1])
        subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
        chained.to_parquet(f"{folder}/table.parquet")
        command = [sys.executable, "-c", _ITS_TIME, "table.parquet"]
        ours, theirs = in_turns(
            2, lambda: _time(chained, 1), lambda: float(subprocess.check_output(command, cwd=folder))
        )
    yield faster("dependence diagnostics, 5,000 × 500, all correlated", ours, "version 0.1", theirs, 4)


def _time(table: pd.DataFrame, repeats: int) -> float:
    settings = Settings()
    problem = make_problem(lambda rows: rows.iloc[:, 0], table, None, None, settings)
    plan = plan_report(problem, settings, Config())

    def run() -> None:
        with evaluate(plan, problem) as evaluation:
            associations.compute(evaluation)

    return best_time(run, repeats)

"""`pdpreport build` to PDF and HTML with default settings, as a whole process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from sklearn.linear_model import Ridge

import pdpreport
from benchmarks import workloads
from benchmarks.measuring import Row, best_time, figure, multiple, seconds

SCIKIT_LEARN_GRID = """
import sys, joblib, matplotlib, pandas
matplotlib.use("agg")
import matplotlib.pyplot as plt
from sklearn.inspection import PartialDependenceDisplay
table = pandas.read_parquet(sys.argv[2])
figure, axes = plt.subplots(figsize=(15, 18))
PartialDependenceDisplay.from_estimator(joblib.load(sys.argv[1]), table, list(table), n_cols=5, ax=axes)
figure.savefig(sys.argv[3])
"""
# A child's peak memory starts from its parent's, so the parent has to be a small process.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - began, peak)
"""


@dataclass(frozen=True)
class Built:
    seconds: float
    peak_bytes: float
    file_bytes: int


def build() -> Iterator[Row]:
    model, table = workloads.breast_cancer_forest()
    with tempfile.TemporaryDirectory() as folder:
        caches = {"NUMBA_CACHE_DIR": f"{folder}/numba", "MPLCONFIGDIR": f"{folder}/matplotlib"}
        first, *later = (_build(model, table, caches).seconds for _ in range(4))
        script = [
            sys.executable,
            "-c",
            SCIKIT_LEARN_GRID,
            *_saved(model, table, folder),
            f"{folder}/grid.pdf",
        ]
        theirs = best_time(lambda: subprocess.run(script, check=True), 1)
    work, warm = "breast cancer report", min(later)
    yield multiple(work, warm, "a script that draws scikit-learn's 30 panels", theirs, 0.2)
    yield Row(
        f"{work}, first run ever",
        seconds(first),
        f"later runs: {seconds(warm)}",
        f"{seconds(first - warm)} more",
        "at most 10 s more",
        first - warm <= 10,
    )


def million() -> Iterator[Row]:
    table, target = workloads.synthetic(1_000_000, 50)
    model = workloads.boosted_regressor(table[:100_000], target[:100_000])
    _warm_up()
    small, large = _build(model, table[:100_000]), _build(model, table)
    work, table_gb, peak_gb = "boosted report, 1,000,000 × 50", table.size * 8 / 1e9, large.peak_bytes / 1e9
    yield multiple(work, large.seconds, "100,000 rows", small.seconds, 10)
    limit = 3 * table_gb + 1
    yield Row(
        f"{work}, peak memory",
        f"{figure(peak_gb)} GB",
        f"the table: {figure(table_gb)} GB",
        f"{figure(peak_gb / table_gb)}× the table",
        f"at most {figure(limit)} GB",
        peak_gb <= limit,
    )


def wide() -> Iterator[Row]:
    tables = [workloads.synthetic(5_000, features) for features in (30, 300)]
    _warm_up()
    few, many = (_build(workloads.boosted_regressor(table, target), table) for table, target in tables)
    work, growth = "boosted report, 5,000 × 300", many.file_bytes / few.file_bytes
    yield multiple(work, many.seconds, "30 features", few.seconds, 10)
    yield Row(
        f"{work}, PDF",
        f"{figure(many.file_bytes / 1e6)} MB",
        f"30 features: {figure(few.file_bytes / 1e6)} MB",
        f"{figure(growth)}× the size",
        "at most 10×, under 10 MB",
        growth <= 10 and many.file_bytes < 10e6,
    )


def ridge() -> Iterator[Row]:
    tables = [workloads.synthetic(10_000, features) for features in (20, 200)]
    _warm_up()
    few, many = (
        _build(Ridge().fit(table, target), table, outputs=["results.json"]) for table, target in tables
    )
    yield multiple("ridge regression, 10,000 × 200, to JSON", many.seconds, "20 features", few.seconds, 5)


def _warm_up() -> None:
    """Fill the compile cache, so that the smaller of two runs does not pay for it."""
    table, target = workloads.synthetic(100, 4)
    pdpreport.explain(workloads.boosted_regressor(table, target), table)


def _saved(model: Any, table: pd.DataFrame, folder: str) -> list[str]:
    paths = [f"{folder}/model.joblib", f"{folder}/table.parquet"]
    joblib.dump(model, paths[0])
    table.to_parquet(paths[1], index=False)
    return paths


def _build(
    model: Any,
    table: pd.DataFrame,
    environment: dict[str, str] | None = None,
    outputs: Sequence[str] = ("report.pdf", "report.html"),
) -> Built:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(Path(sys.executable).with_name("pdpreport")), "build", *_saved(model, table, folder)]
        command += [word for name in outputs for word in ("-o", f"{folder}/{name}")]
        printed = subprocess.check_output(
            [sys.executable, "-c", LAUNCHER, *command], env=os.environ | (environment or {})
        )
        taken, peak = map(float, printed.split())
        return Built(taken, peak, Path(folder, outputs[0]).stat().st_size)

"""Whole reports on a small table, where most of the time is not that of the curves."""

import shutil
import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks import workloads
from benchmarks.measuring import Row, in_turns, multiple
from benchmarks.processes import PDPREPORT, build, cost_of, saved

_SCIKIT_LEARN_PANELS = """
import sys, joblib, matplotlib, pandas
matplotlib.use("agg")
import matplotlib.pyplot as plt
from sklearn.inspection import PartialDependenceDisplay
table = pandas.read_parquet(sys.argv[2])
figure, axes = plt.subplots(figsize=(15, 18))
PartialDependenceDisplay.from_estimator(joblib.load(sys.argv[1]), table, list(table), n_cols=5, ax=axes)
figure.savefig(sys.argv[3])
"""


def forest() -> Iterator[Row]:
    model, table = workloads.breast_cancer_forest()
    with TemporaryDirectory() as folder:
        ours = min(build(model, table, folder).seconds for _ in range(3))
        script = sys.executable, "-c", _SCIKIT_LEARN_PANELS
        theirs = cost_of(*script, *saved(model, table, folder), f"{folder}/panels.pdf").seconds
    yield multiple("report on the breast cancer forest", ours, "scikit-learn's 30 bare panels", theirs, 0.15)


def demo() -> Iterator[Row]:
    with TemporaryDirectory() as folder:

        def run(is_first: bool) -> float:
            if is_first:
                for name in ("numba", "matplotlib"):
                    shutil.rmtree(f"{folder}/{name}", ignore_errors=True)
            caches = {"NUMBA_CACHE_DIR": f"{folder}/numba", "MPLCONFIGDIR": f"{folder}/matplotlib"}
            return cost_of(*PDPREPORT, "demo", "--dir", folder, environment=caches).seconds

        first, later = in_turns(2, lambda: run(is_first=True), lambda: run(is_first=False))
    yield multiple("the demo, with empty caches", first, "a later run", later, 1.2)

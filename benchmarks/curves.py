"""The whole `partial_dependence` call against its peers, on all rows with 100 points and one thread."""

import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.inspection import partial_dependence as scikit_learn_curve
from threadpoolctl import threadpool_limits

import pdpreport
from benchmarks import workloads
from benchmarks.measuring import Row, best_time, faster, in_turns, multiple

POINTS = 100


def forest() -> Iterator[Row]:
    model, table = workloads.breast_cancer_forest()
    with threadpool_limits(1):
        ours, theirs, woodelf = in_turns(
            3,
            lambda: _ours(model, table, repeats=10),
            lambda: _scikit_learn(model, table),
            lambda: _woodelf(model, table, repeats=2),
        )
    yield faster("curves of the breast cancer forest", ours, "scikit-learn, extrapolated", theirs, 300)
    yield faster("curves of the breast cancer forest", ours, "woodelf", woodelf, 15)


def regressor() -> Iterator[Row]:
    table, target = workloads.synthetic(100_000, 50)
    model = workloads.boosted(table, target, trees=300)
    with threadpool_limits(1):
        ours, woodelf = _ours(model, table, repeats=3), _woodelf(model, table, repeats=1)
    yield faster("curves of a boosted regressor, 100,000 × 50", ours, "woodelf", woodelf, 6)


def classifier() -> Iterator[Row]:
    table, target = workloads.synthetic(100_000, 50)
    model, work = workloads.boosted(table, target > 0, trees=300), "a boosted classifier, 100,000 × 50"
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):

        def report() -> None:
            pdpreport.explain(model, table, target > 0, jobs=1).save(f"{folder}/report.pdf")

        ours, whole, predict = in_turns(
            3,
            lambda: _ours(model, table, repeats=1),
            lambda: best_time(report, 1),
            lambda: best_time(lambda: model.predict_proba(table), 1),
        )
    yield multiple(f"curves of {work}", ours, "one predict", predict, 1.2)
    yield multiple(f"`explain` and the PDF of {work}", whole, "one predict", predict, 4)


def _ours(model: Any, table: pd.DataFrame, repeats: int) -> float:
    tables = []

    def run() -> None:
        tables.append(pdpreport.partial_dependence(model, table, rows="all", grid_points=POINTS, jobs=1))

    taken = best_time(run, repeats)
    # A wrong answer does not count, however fast.
    point = tables[-1].iloc[POINTS // 2]
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if hasattr(model, "classes_") else model.predict
    expected = predict(table.assign(**{point["feature"]: point["value"]})).mean(dtype=float)
    np.testing.assert_allclose(point["pd"], expected, atol=1e-9)
    return taken


def _scikit_learn(model: Any, table: pd.DataFrame) -> float:
    """Seconds for all features, scaled up from one: it makes one equal predict call for each point."""
    first = [table.columns[0]]
    taken = best_time(
        lambda: scikit_learn_curve(model, table, first, grid_resolution=POINTS, method="brute"), 1
    )
    return taken * table.shape[1]


def _woodelf(model: Any, table: pd.DataFrame, repeats: int) -> float:
    from woodelf.pdp import woodelf_pdp

    return best_time(lambda: woodelf_pdp(model, table, k=POINTS, accurate=True, verbose=False), repeats)

"""The whole `partial_dependence` call, on all rows with 100 grid points, against its peers."""

import tempfile
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.inspection import partial_dependence as scikit_learn_curve
from sklearn.neural_network import MLPRegressor

import pdpreport
from benchmarks import workloads
from benchmarks.measuring import Row, best_time, faster, in_turns, multiple

POINTS = 100
BOOSTED = "300 trees, 100,000 × 50"
EXTRAPOLATED = "scikit-learn, extrapolated"


def forest(threads: int) -> Iterator[Row]:
    model, table = workloads.breast_cancer_forest(threads)
    ours, theirs, woodelf = in_turns(
        5,
        lambda: _ours(model, table, threads, repeats=10),
        lambda: _scikit_learn(model, table, features=1),
        lambda: _woodelf(model, table, repeats=3),
    )
    yield faster("breast cancer forest", ours, EXTRAPOLATED, theirs, 300)
    yield faster("breast cancer forest", ours, "woodelf", woodelf, 15)


def boosted(threads: int) -> Iterator[Row]:
    table, target = workloads.synthetic(100_000, 50)
    model = workloads.boosted_regressor(table, target)
    work, ours = f"HistGradientBoosting regressor, {BOOSTED}", _ours(model, table, threads)
    yield multiple(work, ours, "one predict", best_time(lambda: model.predict(table), 2), 1.5)
    yield faster(work, ours, "woodelf", _woodelf(model, table), 6)


def lightgbm(threads: int) -> Iterator[Row]:
    from lightgbm import LGBMRegressor

    yield _against_predict("LightGBM", LGBMRegressor(verbose=-1), threads, None)


def xgboost(threads: int) -> Iterator[Row]:
    from xgboost import XGBRegressor

    yield _against_predict("XGBoost", XGBRegressor(), threads, 0.7)


def classifier(threads: int) -> Iterator[Row]:
    table, target = workloads.synthetic(100_000, 50)
    model = HistGradientBoostingClassifier(
        max_iter=workloads.BOOSTED_TREES, early_stopping=False, random_state=0
    )
    model.fit(table, target > 0)
    work, theirs = (
        f"HistGradientBoosting classifier, {BOOSTED}",
        _scikit_learn(model, table, features=1, points=3),
    )
    with tempfile.TemporaryDirectory() as folder:

        def report() -> None:
            pdpreport.explain(model, table, target > 0, jobs=threads).save(f"{folder}/report.pdf")

        ours, whole, predict = in_turns(
            2,
            lambda: _ours(model, table, threads, repeats=1),
            lambda: best_time(report, 1),
            lambda: best_time(lambda: model.predict_proba(table), 1),
        )
    yield faster(work, ours, EXTRAPOLATED, theirs, 200)
    yield multiple(work, ours, "one predict", predict, 2)
    yield multiple(f"{work}, `explain` and the PDF", whole, "one predict", predict, 6)


def deep(threads: int) -> Iterator[Row]:
    table, target = workloads.synthetic(5_000, 10)
    model = RandomForestRegressor(30, random_state=0, n_jobs=threads).fit(table, target)
    work = "full-depth forest, 30 trees, 5,000 × 10"
    ours, theirs = in_turns(5, lambda: _ours(model, table, threads), lambda: _scikit_learn(model, table, 1))
    yield faster(work, ours, EXTRAPOLATED, theirs, 50)
    yield faster(work, ours, "woodelf", _woodelf(model, table), 30)


def predict_forest(threads: int) -> Iterator[Row]:
    model, table = workloads.breast_cancer_forest(threads)
    ours, theirs = _ours(model, table, threads, "predict", repeats=2), _scikit_learn(model, table, features=3)
    yield faster('`engine="predict"`, breast cancer forest', ours, EXTRAPOLATED, theirs, 3)


def predict_mlp(threads: int) -> Iterator[Row]:
    table, target = workloads.synthetic(5_000, 10)
    with warnings.catch_warnings(action="ignore"):  # it need not converge to be timed
        model = MLPRegressor(hidden_layer_sizes=(64, 64), max_iter=20, random_state=0).fit(table, target)
    ours, theirs = in_turns(
        5, lambda: _ours(model, table, threads, "predict", 1), lambda: _scikit_learn(model, table, 10)
    )
    yield faster('`engine="predict"`, MLP (64, 64), 5,000 × 10', ours, "scikit-learn", theirs, 1)


def _against_predict(library: str, model: Any, threads: int, most: float | None) -> Row:
    table, target = workloads.synthetic(100_000, 50)
    model.set_params(n_estimators=workloads.BOOSTED_TREES, n_jobs=threads, random_state=0).fit(table, target)
    ours, theirs = in_turns(
        3, lambda: _ours(model, table, threads, repeats=2), lambda: best_time(lambda: model.predict(table), 1)
    )
    return multiple(f"{library} regressor, {BOOSTED}", ours, "one predict", theirs, most)


def _ours(model: Any, table: pd.DataFrame, threads: int, engine: str = "trees", repeats: int = 3) -> float:
    tables = []

    def run(rows: pd.DataFrame = table) -> None:
        settings = {"rows": "all", "grid_points": POINTS, "engine": engine, "jobs": threads}
        tables.append(pdpreport.partial_dependence(model, rows, **settings))

    run(table[:50])  # loads the compiled kernels
    taken = best_time(run, repeats)
    # A wrong answer does not count, however fast.
    point = tables[-1].iloc[POINTS // 2]
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if hasattr(model, "classes_") else model.predict
    expected = predict(table.assign(**{point["feature"]: point["value"]})).mean(dtype=float)
    np.testing.assert_allclose(point["pd"], expected, atol=1e-5)
    return taken


def _scikit_learn(model: Any, table: pd.DataFrame, features: int, points: int = POINTS) -> float:
    """Seconds for all features and points, scaled up from some: it makes one equal predict call for each."""

    def run() -> None:
        for name in table.columns[:features]:
            scikit_learn_curve(model, table, [name], grid_resolution=points, method="brute")

    return best_time(run, 1) * (table.shape[1] * POINTS) / (features * points)


def _woodelf(model: Any, table: pd.DataFrame, repeats: int = 1) -> float:
    from woodelf.pdp import woodelf_pdp

    return best_time(lambda: woodelf_pdp(model, table, k=POINTS, accurate=True, verbose=False), repeats)

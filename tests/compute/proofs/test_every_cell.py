"""Proofs of small random models, held against the model's own prediction in every cell of its trees."""

import itertools
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler

from pdpreport.compute.evaluation import evaluate
from pdpreport.compute.plan import plan_report
from pdpreport.compute.proofs import proving
from pdpreport.compute.proofs.bounds import bound_of
from pdpreport.compute.proofs.claims import SIGNS, Claim
from pdpreport.compute.statistics.expectation_tests import try_rule
from pdpreport.config.config_file import Config
from pdpreport.config.rules import Rule
from pdpreport.config.settings import make_settings
from pdpreport.inputs.assemble import make_problem
from tests.support import library

NUMBERS, LEVELS = ["a", "b", "c"], ["north", "east", "south", "west"]
# The models are fitted on 0 to 3, so each threshold is a multiple of a half, or lies beyond them all.
AXIS = [-100, *np.arange(-0.25, 3.3, 0.25), 100]


def table(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, 4, (160, 3)).astype(float), columns=NUMBERS)
    region = random.integers(0, 5, 160)
    signal = (
        random.uniform(0, 2) * frame.a
        + random.normal(size=5)[region]
        + frame.b * random.normal(size=4)[frame.c.astype(int)]
    )
    signal += random.uniform(0, 1.5) * random.normal(size=(4, 5))[frame.a.astype(int), region]
    frame["region"] = pd.Categorical(np.array([*LEVELS, None])[region], LEVELS)
    for name in ("a", "b"):
        frame.loc[random.random(160) < 0.1, name] = np.nan
    return frame, (signal / signal.std()).to_numpy()


def behind(model, encoder=None, *steps, **options):
    encoder = encoder or OneHotEncoder(handle_unknown="ignore")
    numbers = make_pipeline(*steps) if steps else "passthrough"
    parts = [("levels", encoder, ["region"]), ("numbers", numbers, NUMBERS[::-1])]
    return make_pipeline(ColumnTransformer(parts, **options), model)


def lightgbm(kind="Regressor", **options):
    options = {"n_estimators": 6, "num_leaves": 6, "learning_rate": 0.4, "min_child_samples": 4} | options
    return getattr(library("lightgbm"), f"LGBM{kind}")(
        min_data_per_group=4, cat_smooth=1, n_jobs=1, verbose=-1, **options
    )


def xgboost(kind="Regressor", **options):
    make = getattr(library("xgboost"), f"XGB{kind}")
    return make(n_estimators=5, max_depth=3, enable_categorical=True, n_jobs=1, **options)


def catboost(**options):
    make = library("catboost").CatBoostRegressor
    return make(iterations=6, depth=3, verbose=0, thread_count=1, allow_writing_files=False, **options)


def histogram(kind=HistGradientBoostingRegressor, **options):
    return kind(
        categorical_features="from_dtype",
        max_iter=5,
        max_leaf_nodes=6,
        learning_rate=0.4,
        min_samples_leaf=4,
        **options,
    )


def forest(kind=RandomForestRegressor, **options):
    return kind(3, max_depth=4, random_state=0, **options)


def ordinal():
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)


UP, MEDIAN = [1, 0, 0, 0], {"strategy": "median", "add_indicator": True}
# Each model, and what it is fitted to.
MODELS = {
    "lightgbm": (lightgbm, "value"),
    "lightgbm, constrained": (
        lambda: lightgbm(monotone_constraints=UP, monotone_constraints_method="advanced"),
        "value",
    ),
    "lightgbm, zero as missing": (lambda: lightgbm(monotone_constraints=UP, zero_as_missing=True), "value"),
    "lightgbm, counts": (lambda: lightgbm(objective="poisson"), "positive"),
    "lightgbm, two classes": (lambda: lightgbm("Classifier"), "binary"),
    "lightgbm, three classes": (lambda: lightgbm("Classifier", n_estimators=3), "classes"),
    "xgboost": (xgboost, "value"),
    "xgboost, 2 as missing": (lambda: xgboost(monotone_constraints=tuple(UP), missing=2.0), "value"),
    "xgboost, sparse": (lambda: behind(xgboost("Classifier"), sparse_threshold=1), "binary"),
    "catboost": (lambda: catboost(cat_features=["region"], max_ctr_complexity=1), "value"),
    "catboost, constrained": (
        lambda: catboost(cat_features=["region"], one_hot_max_size=9, monotone_constraints={"a": 1}),
        "value",
    ),
    "histogram": (histogram, "value"),
    "histogram, median": (
        lambda: behind(histogram(loss="absolute_error", monotonic_cst=[0, 0, 0, 1]), ordinal()),
        "value",
    ),
    "histogram, calibrated": (
        lambda: CalibratedClassifierCV(histogram(HistGradientBoostingClassifier), cv=2),
        "binary",
    ),
    "forest, one-hot": (lambda: behind(forest()), "value"),
    "forest, three classes": (lambda: behind(forest(RandomForestClassifier), ordinal()), "classes"),
    "forest, isotonic": (
        lambda: behind(CalibratedClassifierCV(forest(RandomForestClassifier), method="isotonic", cv=2)),
        "binary",
    ),
    "boosting, imputed and turned": (
        lambda: behind(
            GradientBoostingRegressor(n_estimators=5, random_state=0),
            None,
            SimpleImputer(**MEDIAN),
            FunctionTransformer(np.negative),
            StandardScaler(),
        ),
        "value",
    ),
    "ridge, weighted": (
        lambda: behind(Ridge(), None, SimpleImputer(**MEDIAN), transformer_weights={"numbers": -2}),
        "value",
    ),
    "logistic": (lambda: behind(LogisticRegression(), None, SimpleImputer(), StandardScaler()), "binary"),
    "vote": (
        lambda: VotingRegressor([("one", histogram()), ("other", behind(forest()))], weights=[1, 2]),
        "value",
    ),
    "log target": (
        lambda: TransformedTargetRegressor(histogram(), func=np.log, inverse_func=np.exp),
        "positive",
    ),
}
# With no link and nothing before the trees, the search is exact.
EXACT = ("lightgbm", "lightgbm, constrained", "xgboost", "histogram")


def fitted(name, seed):
    (make, task), (frame, signal) = MODELS[name], table(seed)
    if "catboost" in name or name in ("vote", "log target"):
        frame["region"] = frame["region"].cat.add_categories("none").fillna("none")
    targets = {
        "value": signal,
        "positive": np.exp(signal),
        "binary": signal > np.median(signal),
        "classes": np.digitize(signal, np.quantile(signal, [0.3, 0.7])),
    }
    return make().fit(frame, targets[task] * 1), frame


def predictions(model, rows, output):
    return model.predict_proba(rows)[:, output] if hasattr(model, "predict_proba") else model.predict(rows)


def every_cell(name, model, frame, output):
    """By a, b, c and region. The last of each number is the missing value."""
    levels = [*frame["region"].cat.categories, *([] if "xgboost" in name else ["new"])]
    regions = levels if "catboost" in name else [*levels, None]
    rows = pd.DataFrame(itertools.product(*[[*AXIS, np.nan]] * 3, regions), columns=frame.columns)
    rows["region"] = pd.Categorical(rows["region"], levels)
    return predictions(model, rows, output).astype(float).reshape(*[len(AXIS) + 1] * 3, -1)


def largest_move(cells, axis, expect):
    if expect == "flat":
        return np.ptp(cells, axis=axis).max()
    curves = np.moveaxis(cells, axis, 0)[:-1] * (1 if expect == "increasing" else -1)
    return (np.maximum.accumulate(curves) - curves).max()


@contextmanager
def opened(name, seed):
    model, frame = fitted(name, seed)
    output = seed % len(model.classes_) if hasattr(model, "predict_proba") else 0
    settings = make_settings(
        {"jobs": 1, "outputs": [str(output)] if hasattr(model, "predict_proba") else None}
    )
    problem, cells = make_problem(model, frame, None, None, settings), every_cell(name, model, frame, output)

    def worst(feature, expect):
        return largest_move(cells, list(frame).index(feature), expect)

    with evaluate(plan_report(problem, settings, Config()), problem) as run:
        yield SimpleNamespace(name=name, model=model, frame=frame, output=output, run=run, worst=worst)


def assert_bounds_hold(case, budget=proving.BUDGET):
    """Nothing is proved but by a bound, so none may be below the truth."""
    run = case.run
    for feature, expect in [*itertools.product(NUMBERS, SIGNS), ("region", "flat")]:
        worst, column = case.worst(feature, expect), run.plan.columns[feature]
        for tolerance in (0.0, 1.02 * worst):
            claim = Claim(
                run.problem, run.plain_engine.model, Rule(expect, feature, tolerance), column, None, budget
            )
            size = bound_of(claim, 0).size
            assert size >= worst - 1e-5, (feature, expect, tolerance)
            if case.name in EXACT and budget == proving.BUDGET:
                assert size <= max(worst, tolerance) + 1e-5, (feature, expect, tolerance)


def assert_refuted(case, feature, expect):
    tolerance = case.worst(feature, expect) * (0.98 if case.name in EXACT else 0.2)
    rule, run = Rule(expect, feature, tolerance, "any input"), case.run
    found = try_rule(run, rule, run.plan.columns[feature], run.rows(8)).proof.counterexample
    assert found.step > tolerance
    assert_confirmed(found, case.model, case.frame, feature, expect, case.output)


def assert_confirmed(found, model, frame, feature, expect, output):
    rows = pd.DataFrame(map(dict, found.inputs(feature))).astype(dict.fromkeys(NUMBERS, float))
    levels = dict.fromkeys([*frame["region"].cat.categories, *rows["region"].dropna()])
    rows["region"] = pd.Categorical(rows["region"], list(levels))
    before, after = predictions(model, rows, output)
    assert (before, after) == pytest.approx((found.before, found.after), abs=1e-6)
    step = {"increasing": before - after, "decreasing": after - before, "flat": abs(after - before)}[expect]
    assert step == pytest.approx(found.step, abs=1e-6)
    assert expect == "flat" or found.start < found.end
    assert rows.astype({"region": object}).merge(frame.astype({"region": object})).empty


@pytest.mark.parametrize(
    "name", ["lightgbm", "xgboost, 2 as missing", "catboost, constrained", "forest, one-hot"]
)
def test_one_model_of_each_library(name):
    with opened(name, 0) as case:
        assert_bounds_hold(case)
        assert_refuted(case, "b", "increasing")


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "name"), list(enumerate(MODELS, start=1)))
def test_every_kind_of_model(seed, name):
    claims = [("a", "increasing"), ("a", "decreasing"), ("region", "flat"), ("b", "flat")]
    with opened(name, seed) as case:
        assert_bounds_hold(case)
        assert_refuted(case, *next(claim for claim in claims[seed % 3 :] if case.worst(*claim) > 1e-3))


def test_a_search_that_is_cut_short_proves_nothing_false():
    with opened("lightgbm", 3) as case:
        for budget in (0, 100, 1_000, 5_000):
            assert_bounds_hold(case, budget)

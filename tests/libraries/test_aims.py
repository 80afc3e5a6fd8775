"""What each model says that it predicts, and the threshold at which it decides."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression, QuantileRegressor, RANSACRegressor, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from pdpreport import PdpReportError
from tests.inputs.support import problem_of
from tests.support import library

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.random((120, 2)), columns=["a", "b"])
Y = 1 + 3 * X["a"] + RANDOM.random(120)
IS_HIGH = (Y + RANDOM.normal(size=120) > 3).astype(int)
QUIET = {"iterations": 5, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def aim(model, *target, **settings):
    predictor = problem_of(model, X, *target, **settings).predictor
    return predictor.task, predictor.quantile


def upper():
    return QuantileRegressor(quantile=0.8, alpha=0)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.7, n_estimators=2), ("quantile", 0.7)),
        (ensemble.GradientBoostingRegressor(n_estimators=2), ("mean", None)),
        (ensemble.HistGradientBoostingRegressor(loss="absolute_error", max_iter=2), ("quantile", 0.5)),
        (DummyRegressor(strategy="quantile", quantile=0.3), ("quantile", 0.3)),
        (RANSACRegressor(random_state=0), ("mean", None)),
        (GridSearchCV(make_pipeline(StandardScaler(), upper()), {}, cv=2), ("quantile", 0.8)),
        (ensemble.BaggingRegressor(upper(), n_estimators=2), ("quantile", 0.8)),
        (ensemble.VotingRegressor([("a", upper()), ("b", upper())]), ("quantile", 0.8)),
        (ensemble.VotingRegressor([("a", upper()), ("b", Ridge())]), ("unknown", None)),
        (ensemble.StackingRegressor([("a", upper())], cv=2), ("mean", None)),
        (ensemble.StackingRegressor([("a", Ridge())], upper(), cv=2), ("quantile", 0.8)),
        (TransformedTargetRegressor(upper(), func=np.log, inverse_func=np.exp), ("quantile", 0.8)),
        (TransformedTargetRegressor(upper(), func=np.negative, inverse_func=np.negative), ("quantile", 0.2)),
    ],
)
def test_the_task_is_found_through_wrappers(model, expected):
    assert aim(model.fit(X, Y)) == expected


@pytest.mark.parametrize(
    ("module", "objective", "task"),
    [
        ("lightgbm", "lambdarank", "ranking"),
        ("lightgbm", "mape", "unknown"),
        ("xgboost", "rank:pairwise", "ranking"),
        ("xgboost", "survival:cox", "hazard"),
        ("catboost", "YetiRank", "ranking"),
        ("catboost", "Cox", "hazard"),
        ("catboost", "Expectile:alpha=0.8", "unknown"),
        ("catboost", "Poisson", "mean"),
    ],
)
def test_a_booster_states_its_task(module, objective, task):
    own, y, ranks = library(module), Y.round(), task == "ranking"
    if module == "lightgbm":
        data = own.Dataset(X, y, group=[60, 60] if ranks else None)
        model = own.train({"objective": objective, "verbose": -1}, data, 2)
    elif module == "xgboost":
        model = own.train({"objective": objective}, own.DMatrix(X, y, group=[60, 60] if ranks else None), 2)
    else:
        data = own.Pool(X, y, group_id=np.repeat([0, 1], 60) if ranks else None)
        model = own.CatBoost({"loss_function": objective, **QUIET}).fit(data)
    assert aim(model) == (task, None)


@pytest.mark.parametrize(("module", "name"), [("lightgbm", "LGBMRegressor"), ("xgboost", "XGBRegressor")])
def test_an_objective_of_the_owners_is_unknown(module, name):
    def objective(actual, predicted):
        return predicted - actual, np.ones(len(actual))

    model = getattr(library(module), name)(objective=objective, n_estimators=2).fit(X, Y)
    assert (aim(model), aim(model, task="mean")) == (("unknown", None), ("mean", None))


def test_several_quantiles_are_of_one_target():
    model = (
        library("catboost").CatBoostRegressor(loss_function="MultiQuantile:alpha=0.1,0.9", **QUIET).fit(X, Y)
    )
    problem = problem_of(model, X, Y)
    assert problem.predictor.names == ("quantile 0.1", "quantile 0.9")
    assert_array_equal(problem.actual, np.column_stack([Y, Y]))
    assert (aim(model), aim(model, outputs="quantile 0.9")) == (("quantile", None), ("quantile", 0.9))


@pytest.mark.parametrize("by_formula", [True, False])
def test_a_cox_model_gives_hazard_ratios(by_formula):
    cox = library("statsmodels.api").PHReg
    results = (cox.from_formula("y ~ a + b", X.assign(y=Y)) if by_formula else cox(Y, X)).fit()
    problem = problem_of(results, X)
    assert (problem.predictor.task, problem.predictor.link) == ("hazard", "log")
    assert_allclose(problem.predictor.response(problem.frame)[:, 0], np.exp(X @ results.params))


def test_a_setting_states_the_task_of_a_function():
    def function(rows):
        return rows["a"]

    assert aim(function) == ("mean", None)
    assert aim(function, quantile=0.9) == ("quantile", 0.9)
    assert aim(function, task="ranking") == ("ranking", None)
    problem = problem_of(function, X, IS_HIGH, task="probability")
    assert problem.predictor.quantity == "probability"
    assert_array_equal(problem.actual[:, 1], IS_HIGH)


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [
        (Ridge().fit(X, Y), {"task": "quantile"}, "Give its level"),
        (Ridge().fit(X, Y), {"task": "probability"}, "outside 0 to 1"),
        (Ridge().fit(X, Y), {"task": "mean", "quantile": 0.9}, "Leave out one"),
        (Ridge().fit(X, Y), {"quantile": 90}, "such as 0.9"),
        (LogisticRegression().fit(X, IS_HIGH), {"task": "hazard"}, "cannot be hazard"),
    ],
)
def test_a_task_that_cannot_be_is_refused(model, settings, cause):
    with pytest.raises(PdpReportError, match=cause):
        aim(model, **settings)


class Cautious(LogisticRegression):
    def predict(self, rows):
        return (self.predict_proba(rows)[:, 1] >= 0.3).astype(int)


def moved(name, **options):
    selection = library("sklearn.model_selection")
    if not hasattr(selection, name):
        pytest.skip("needs scikit-learn 1.5")
    return getattr(selection, name)(LogisticRegression(), **options)


@pytest.mark.parametrize(
    "make",
    [
        LinearSVC,
        Cautious,
        lambda: ensemble.RandomForestClassifier(4, random_state=0),
        lambda: make_pipeline(StandardScaler(), moved("TunedThresholdClassifierCV", scoring="f1", cv=2)),
        lambda: moved("FixedThresholdClassifier", threshold=0.3, pos_label=0),
        lambda: moved("FixedThresholdClassifier", threshold=0.4, response_method="decision_function"),
    ],
)
def test_the_threshold_gives_the_models_own_classes(make):
    model = make().fit(X, IS_HIGH)
    predictor = problem_of(model, X, IS_HIGH).predictor
    assert_array_equal(predictor.response(X)[:, 1] > predictor.threshold, model.predict(X))

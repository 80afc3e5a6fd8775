"""A declared constraint is followed back to the table's column, or is not claimed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import pdpreport
from tests.inputs.support import problem_of
from tests.support import library, loop_pd, messages, with_value

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"kind": RANDOM.integers(0, 3, 150), "a": RANDOM.random(150), "b": RANDOM.random(150)})
Y = 3 * X["a"] - 2 * X["b"] + RANDOM.normal(0, 0.5, 150)


def tree(*signs):
    return DecisionTreeRegressor(monotonic_cst=signs, max_depth=4, random_state=0)


def behind(branches, *signs):
    return make_pipeline(make_column_transformer(*branches), tree(*signs))


def assert_declares(model, predict, expected, **settings):
    problem = problem_of(model, X, **settings)
    found = {name: way for name in problem.features if (way := problem.declared(name))}
    assert found == {name: "increasing" if sign > 0 else "decreasing" for name, sign in expected.items()}
    for name, sign in expected.items():
        steps = sign * np.diff(loop_pd(predict, X, name, [0.1, 0.5, 0.9]))
        assert steps.min() >= 0 < steps.max()


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (make_pipeline(SimpleImputer(), StandardScaler(), tree(0, 1, -1)), {"a": 1, "b": -1}),
        (GridSearchCV(make_pipeline(MinMaxScaler(), tree(0, 1, 0)), {}, cv=2), {"a": 1}),
        (make_pipeline(FunctionTransformer(np.negative), tree(0, -1, 0)), {"a": 1}),
        (make_pipeline(SelectKBest(lambda *_: np.arange(3), k=2), tree(1, 0)), {"a": 1}),
        (
            behind(
                [(StandardScaler(), ["b"]), (OneHotEncoder(), ["kind"]), ("passthrough", ["a"])],
                -1,
                0,
                0,
                0,
                1,
            ),
            {"a": 1, "b": -1},
        ),
        (behind([(PCA(1), ["a", "kind"]), ("passthrough", ["a", "b"])], 0, 1, -1), {"b": -1}),
        (behind([("passthrough", ["a", "b"]), (StandardScaler(), ["a", "b"])], 1, -1, 1, 0), {"a": 1}),
        (make_pipeline(FunctionTransformer(np.cos), tree(0, 1, 0)), {}),
        (make_pipeline(SimpleImputer(missing_values=0.5), tree(0, 1, 0)), {}),
        (TransformedTargetRegressor(tree(0, -1, 0), func=np.negative, inverse_func=np.negative), {"a": 1}),
        (VotingRegressor([("one", tree(0, 1, -1)), ("two", tree(0, 1, 0))]), {"a": 1}),
        (VotingRegressor([("one", tree(0, 1, -1)), ("two", Ridge())]), {}),
        (StackingRegressor([("one", tree(0, 1, -1))], cv=2), {}),
    ],
)
def test_a_constraint_is_followed_through_steps_and_wrappers(model, expected):
    assert_declares(model.fit(X, Y), model.predict, expected)


@pytest.mark.parametrize("shown", [0, 1])
def test_a_calibrated_classifier_keeps_its_constraint_for_each_class(shown):
    inner = DecisionTreeClassifier(monotonic_cst=[0, 1, 0], max_depth=3, random_state=0)
    model = CalibratedClassifierCV(inner, cv=2).fit(X, (Y > 0.5) * 1)
    assert_declares(
        model, lambda rows: model.predict_proba(rows)[:, shown], {"a": 2 * shown - 1}, outputs=shown
    )


@pytest.mark.parametrize("linear_tree", [False, True])
def test_a_constraint_that_the_model_breaks_is_a_finding(linear_tree):
    model = library("lightgbm").LGBMRegressor(
        n_estimators=10, monotone_constraints=[0, 1, 0], linear_tree=linear_tree, verbose=-1, n_jobs=1
    )
    model.fit(X, X["a"] + np.sin(12 * X["a"]) + X["b"])
    curves = [model.predict(with_value(X, a=value)) for value in np.linspace(0.01, 0.99, 30)]
    assert (np.diff(curves, axis=0).min() < -1e-9) == linear_tree
    report = pdpreport.explain(model, X, grid_points=3, pairs=[], jobs=1)
    assert bool(messages(report, "constraint-broken")) == linear_tree

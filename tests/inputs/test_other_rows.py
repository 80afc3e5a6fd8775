"""A prediction must be of its own row, and every column that reaches it must get its curve."""

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor

from pdpreport import PdpReportError
from tests.inputs.support import curves, people, problem_of
from tests.support import loop_pd

X, Y = people(600)
X = X[["age", "income"]].astype(float)


@pytest.mark.parametrize(
    "model",
    [
        lambda rows: rows["age"] - rows["age"].mean(),
        lambda rows: rows["age"].rank(),
        lambda rows: rows["age"].cumsum(),
        lambda rows: rows["age"] / len(rows),
        lambda rows: rows["age"].groupby(rows["income"]).transform("mean"),
        lambda rows: rows["income"].clip(upper=rows["income"].quantile(0.99)),
        lambda rows: rows["age"].rank() + np.random.default_rng().normal(0, 0.01, len(rows)),
        TransformedTargetRegressor(
            make_pipeline(FunctionTransformer(lambda rows: rows - rows.mean()), DecisionTreeRegressor())
        ).fit(X, Y),
    ],
)
def test_a_prediction_that_depends_on_its_batch_is_refused(model):
    with pytest.raises(PdpReportError, match=r"depends on the other rows.*fixed numbers from training"):
        problem_of(model, X)


def test_one_gap_shows_that_a_model_fills_it_from_its_batch():
    table = X.assign(income=X["income"].mask(X.index == 301))
    with pytest.raises(PdpReportError, match="depends on the other rows"):
        problem_of(lambda rows: rows["income"].fillna(rows["income"].median()), table)
    assert not problem_of(lambda rows: rows["income"].fillna(2), table).notices


def on_age(estimator):
    return make_pipeline(make_column_transformer(("passthrough", ["age"])), estimator)


class Loaded(Pipeline):
    def predict(self, rows):
        return super().predict(rows) + rows["income"]


@pytest.mark.parametrize(
    "model",
    [
        StackingRegressor([("age", on_age(Ridge()))], cv=2, passthrough=True),
        make_pipeline(StackingClassifier([("age", on_age(LogisticRegression()))], cv=2, passthrough=True)),
        Loaded(on_age(Ridge()).steps),
    ],
)
def test_a_column_that_goes_round_the_step_that_drops_it_has_its_curve(model):
    model.fit(X, (Y > 0) * 1)
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if hasattr(model, "classes_") else model.predict
    curve = curves(problem_of(model, X)).query("feature == 'income'")
    assert np.ptp(curve["pd"]) > 0.1
    np.testing.assert_allclose(curve["pd"], loop_pd(predict, X, "income", curve["value"]))


def test_a_float32_network_is_steady():
    weights = np.random.default_rng(0).normal(size=(2, 300)).astype("float32")

    def network(rows):
        return np.tanh(rows[["age", "income"]].to_numpy("float32") @ weights / 50) @ weights[0]

    assert not problem_of(network, X).notices

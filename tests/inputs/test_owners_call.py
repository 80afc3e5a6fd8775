"""The outermost object's prediction is the truth, however the model is wrapped."""

import math
import sys

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import pdpreport
from pdpreport import PdpReportError
from tests.inputs.support import curves, messages, people, problem_of
from tests.support import assert_matches_loop, html_text

X, Y = people()
NUMBERS = X[["age", "income"]].astype(float)
BACKWARDS = NUMBERS.iloc[:, ::-1]


class Exponential:
    def predict(self, rows):
        return np.exp(super().predict(rows))


class InPounds(Exponential, Pipeline):
    pass


class Search(Exponential, GridSearchCV):
    pass


def trees():
    return HistGradientBoostingRegressor(max_iter=3)


def patched():
    model = trees().fit(NUMBERS, Y)
    own = model.predict
    model.predict = lambda rows: own(rows) + 9 * (rows["age"] * rows["income"] > 500)
    return model


@pytest.mark.parametrize(
    "make",
    [
        lambda: InPounds([("trees", trees())]).fit(NUMBERS, Y),
        lambda: Search(trees(), {"max_depth": [2]}, cv=2).fit(NUMBERS, Y),
        lambda: make_pipeline(StandardScaler(), InPounds([("trees", trees())])).fit(NUMBERS, Y),
        lambda: GridSearchCV(InPounds([("trees", trees())]), {"trees__max_depth": [2]}, cv=2).fit(NUMBERS, Y),
        patched,
    ],
)
def test_nothing_reaches_past_the_owners_predict(make):
    model = make()
    assert_matches_loop(pdpreport.partial_dependence(model, BACKWARDS, grid_points=4), model.predict, NUMBERS)


def test_a_classifier_whose_predict_gives_points_is_explained_in_points():
    class Scorecard(Pipeline):
        def predict(self, rows):
            return np.round(600 - 20 * self.decision_function(rows))

    model = Scorecard([("line", LogisticRegression())]).fit(NUMBERS, Y > 0)
    problem = problem_of(model, NUMBERS)
    assert_matches_loop(curves(problem), model.predict, NUMBERS)
    assert "numbers, not classes" in messages(problem)
    assert problem_of(model.predict_proba, NUMBERS).predictor.quantity == "probability"


@pytest.mark.parametrize("answer", [None, lambda rows: rows["age"]])
def test_having_predict_proba_does_not_make_a_classifier(answer):
    class Automatic:
        def predict(self, rows):
            return rows["age"] * rows["income"]

        def predict_proba(self, rows):
            return answer(rows)

    problem = problem_of(Automatic(), NUMBERS)
    assert problem.predictor.quantity == "value"
    assert_matches_loop(curves(problem), Automatic().predict, NUMBERS)


def test_a_classifier_with_a_threshold_of_its_own_keeps_its_probabilities():
    class Cautious(LogisticRegression):
        def predict(self, rows):
            return (self.predict_proba(rows)[:, 1] > 0.2) * 1

    assert problem_of(Cautious().fit(NUMBERS, Y > 0), NUMBERS).predictor.quantity == "probability"


def test_a_margin_is_held_against_the_prediction_on_changed_rows_too():
    class Capped(LogisticRegression):
        def predict_proba(self, rows):
            return np.where(rows[["age"]] > 100, 0.5, super().predict_proba(rows))

    model = Capped().fit(NUMBERS, Y > 0)
    with pytest.raises(PdpReportError, match="margin does not lead to its own prediction"):
        pdpreport.partial_dependence(model, NUMBERS, scale="link", values={"age": [50, 120]})


def test_names_are_found_inside_a_wrapper_of_unknown_make():
    class Wrapper(BaseEstimator):
        def __init__(self, parts):
            self.parts = parts

        def predict(self, rows):
            return self.parts["line"].predict(rows.to_numpy())

    model = Wrapper({"line": Ridge().fit(NUMBERS, Y)})
    assert_matches_loop(curves(problem_of(model, BACKWARDS)), model.predict, NUMBERS)


@pytest.mark.parametrize(
    ("model", "by_position"),
    [
        (Ridge().fit(NUMBERS.to_numpy(), Y), True),
        (lambda rows: rows.to_numpy() @ [1, 2], True),
        (lambda rows: rows["age"] + 2 * rows["income"], False),
        (Ridge().fit(NUMBERS, Y), False),
    ],
)
def test_columns_that_go_by_position_are_listed_in_order(model, by_position):
    assert ("in this order: 'income', 'age'." in messages(problem_of(model, BACKWARDS))) == by_position


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda rows: rows["age"] + np.random.default_rng().normal(size=len(rows)), "at random"),
        (lambda rows: rows["age"] + np.random.default_rng(0).normal(size=len(rows)), "at random"),
    ],
)
def test_an_unsteady_model_is_never_called_flat_or_additive(model, cause, tmp_path):
    config = {"features": {"income": {"expect": "flat", "tolerance": 99}}}
    report = pdpreport.explain(model, NUMBERS, config=config, grid_points=4)
    (finding,) = report.table("findings").query("code == 'unsteady-model'").itertuples()
    assert (finding.severity, cause in finding.message) == ("serious", True)
    assert list(report.table("checks")["status"]) == ["not tested"]
    assert "flat" not in set(report.table("features")["shape"])
    assert report.table("interactions").empty
    assert "Interactions were not judged" in html_text(report, tmp_path)
    with pytest.warns(pdpreport.PdpReportWarning, match=cause):
        pdpreport.partial_dependence(model, NUMBERS, grid_points=2)


def test_rounding_is_not_unsteadiness():
    noise = np.random.default_rng(0)
    assert not problem_of(lambda rows: rows["age"] + 1e-12 * noise.random(len(rows)), X).notices


def test_a_model_that_ends_the_program_has_failed():
    with pytest.raises(PdpReportError, match=r"called sys\.exit\(0\)"):
        pdpreport.explain(lambda rows: sys.exit(0) if len(rows) > 200 else rows["age"], NUMBERS)


def test_the_cell_that_a_model_fails_on_is_named():
    rows = NUMBERS.assign(income=NUMBERS["income"].mask(NUMBERS.index == 77, -4.0))
    with pytest.raises(PdpReportError, match=r"fails where 'income' is -4\.0"):
        pdpreport.explain(lambda rows: rows["age"] + rows["income"].map(math.log), rows)

"""Targets, classes, weights, exposures and offsets."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.naive_bayes import GaussianNB

from pdpreport import PdpReportError
from tests.inputs.support import curves, dumped, messages, people, problem_from, problem_of, reasons, written
from tests.support import assert_matches_loop

X, Y = people()
X = X[["age", "income"]]
YES = (Y > 0).to_numpy()
YEARS = np.linspace(0.1, 2, len(X))
CLAIMS = np.random.default_rng(0).poisson(YEARS * np.exp(Y / 2))
POLICIES = X.assign(years=YEARS, claims=CLAIMS)
RIDGE = Ridge().fit(X, Y)


@pytest.mark.parametrize(
    ("classes", "values", "class_names"),
    [
        (("no", "yes"), ("no", "yes"), None),
        ((" no", " yes"), ("No", "YES"), None),
        ((1, 2), (1.0, 2.0), None),
        ((1.0, 2.0), ("1", "2"), None),
        ((0, 1), (False, True), None),
        ((False, True), (0, 1), None),
        ((0, 1), ("stays", "leaves"), ["stays", "leaves"]),
        ((0, 1), (1, 2), [1, 2]),
        ((0, 1), (0, 1), {0: "good", 1: "bad"}),
        (("NA", "None"), ("NA", "None"), None),
    ],
)
def test_a_target_is_matched_to_the_classes_and_may_have_gaps(classes, values, class_names, tmp_path):
    model = GaussianNB().fit(X, np.take(classes, YES))
    target = pd.Series([None, *(values[int(yes)] for yes in YES[1:])])
    file, data = dumped(model, tmp_path), written(X.assign(y=target), tmp_path)
    for problem in (
        problem_of(model, X, target, class_names=class_names),
        problem_from(file, data, "y", class_names=class_names),
    ):
        np.testing.assert_array_equal(problem.actual, np.r_[[[np.nan, np.nan]], np.c_[~YES, YES][1:]])


def test_classes_are_chosen_by_label_or_by_name():
    model = GaussianNB().fit(X, pd.qcut(Y, 3, labels=False))
    assert problem_of(model, X).predictor.shown == (0, 1, 2)
    predictor = problem_of(model, X, class_names={2: "high"}, outputs=["high", 0]).predictor
    assert (predictor.names, predictor.shown) == (("0", "1", "high"), (2, 0))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": YES + 1}, "The target has '2', but the model's classes are '0', '1'.*class_names"),
        ({"y": YES * np.nan}, "target has no values"),
        ({"y": YES[1:]}, "119 values, but the table has 120 rows"),
        ({"y": "agee"}, "no target column 'agee'. Did you mean 'age'"),
        ({"y": np.c_[YES, YES]}, "predicts 1 target, but the target has 2 columns"),
        ({"y": pd.Series(YES).sample(frac=1, random_state=0)}, r"another order.*\.loc\[X\.index\]"),
        ({"outputs": ["2"]}, "no such class or output. Choose from '0', '1'"),
        ({"class_names": ["only"]}, "class_names has 1 name"),
        ({"class_names": ["same", "same"]}, "must all differ"),
        ({"weights": YES - 0.5}, r"negative in \d+ rows, down to -0.5"),
        ({"weights": YES * 0}, "zero in every row"),
        ({"weights": np.where(YES, 1, np.nan)}, r"missing in \d+ rows"),
        ({"weights": np.where(YES, 1, np.inf)}, "finite numbers, but has 'inf'"),
        ({"weights": ["a"] * 120}, "finite numbers, but has 'a'"),
        ({"exposure": "age"}, "this model gives a probability"),
    ],
    ids=range(15),
)
def test_a_target_or_weight_that_does_not_fit_is_refused(arguments, message):
    with pytest.raises(PdpReportError, match=message):
        problem_of(GaussianNB().fit(X, YES * 1), X, **arguments)


def test_a_target_in_the_tables_own_shuffled_order_is_taken_as_it_is():
    rows = X.sample(frac=0.5, random_state=0)
    for table in (rows, rows.reset_index(drop=True)):
        np.testing.assert_array_equal(problem_of(RIDGE, table, Y[rows.index]).actual[:, 0], Y[rows.index])


def test_rows_of_weight_zero_are_gone_and_the_report_says_so():
    problem = problem_of(RIDGE, X.assign(w=YES * 2), Y, "w")
    pd.testing.assert_frame_equal(problem.frame, X[YES].reset_index(drop=True))
    np.testing.assert_array_equal(problem.actual[:, 0], Y[YES])
    assert (problem.weight_name, set(problem.weights)) == ("w", {2})
    assert messages(problem) == f"{(~YES).sum()} rows of weight zero were left out."


def test_a_weight_column_is_a_feature_only_if_the_model_reads_it():
    table = X.assign(w=YEARS)
    assert reasons(problem_of(RIDGE.predict, table, weights="w")) == {"w": "it holds the weights"}
    assert reasons(problem_of(lambda rows: rows.sum(axis=1), table, weights="w")) == {
        "w": "it holds the weights"
    }
    assert problem_of(lambda rows: rows.w, table, weights="w").features == ("age", "income", "w")


def test_a_rate_model_is_weighted_by_exposure_and_the_target_is_divided():
    model = PoissonRegressor().fit(X, CLAIMS / YEARS, sample_weight=YEARS)
    problem = problem_of(model, POLICIES, "claims", exposure="years")
    assert_matches_loop(curves(problem), model.predict, X, YEARS)
    np.testing.assert_allclose(problem.actual[:, 0], CLAIMS / YEARS)
    assert "taken to be rates already" in messages(problem)
    np.testing.assert_array_equal(problem_of(model, POLICIES, "claims", "years").actual[:, 0], CLAIMS)
    np.testing.assert_array_equal(problem_of(model, POLICIES, None, "years", exposure="years").weights, YEARS)


@pytest.mark.parametrize("as_function", [False, True])
def test_a_model_that_reads_the_exposure_is_divided_by_it(as_function):
    rows = POLICIES.drop(columns="claims")
    model = PoissonRegressor().fit(rows, CLAIMS)
    given = (lambda table: model.predict(table)) if as_function else model
    problem = problem_of(given, POLICIES, "claims", exposure="years")
    assert (problem.features, reasons(problem)["years"]) == (("age", "income"), "it is the exposure")
    assert_matches_loop(curves(problem), lambda changed: model.predict(changed) / YEARS, rows, YEARS)


def test_an_offset_is_added_to_the_log_odds():
    model = LogisticRegression().fit(X, YES)
    table = curves(problem_of(model, POLICIES, offset="years"))
    assert_matches_loop(table, lambda rows: 1 / (1 + np.exp(-model.decision_function(rows) - YEARS)), X)
    with pytest.raises(PdpReportError, match="no single margin"):
        problem_of(GaussianNB().fit(X, YES), POLICIES, offset="years")


def test_a_fixed_column_is_passed_and_not_swept():
    problem = problem_of(RIDGE, X, fixed="age")
    assert (list(problem.kinds), problem.left_out[0].read) == (["income"], True)
    assert_matches_loop(curves(problem), RIDGE.predict, X)

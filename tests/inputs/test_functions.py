import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pdpreport
from pdpreport import PdpReportError
from tests.inputs.support import curves, people, problem_of
from tests.support import assert_matches_loop

X, Y = people()
NUMBERS = X[["age", "income"]].astype(float)


def chance(rows):
    return expit(rows.age / 20 - rows.income)


def both_chances(rows):
    return np.c_[1 - chance(rows), chance(rows)]


@pytest.mark.parametrize("function", [chance, both_chances])
def test_numbers_between_0_and_1_are_probabilities_only_on_the_users_word(function):
    assert problem_of(function, X).predictor.quantity == "value"
    problem = problem_of(function, X, np.where(Y > 0, "yes", "no"), class_names=["no", "yes"], scale="link")
    assert (problem.predictor.quantity, problem.predictor.shown) == ("probability", (1,))
    np.testing.assert_array_equal(problem.actual[:, 1], Y > 0)
    assert_matches_loop(curves(problem), lambda rows: rows.age / 20 - rows.income, X)


def test_outputs_take_the_names_of_the_functions_columns():
    predictor = problem_of(lambda rows: rows[["age", "income"]] * 2, X).predictor
    assert (predictor.labels, predictor.shown) == (("age", "income"), (0, 1))


def test_one_output_is_named_after_the_target():
    assert problem_of(chance, X).predictor.labels == ("prediction",)
    assert problem_of(chance, X, Y.rename("score")).predictor.labels == ("score",)


def test_a_bound_method_keeps_what_its_model_knows():
    model = LogisticRegression().fit(NUMBERS, np.where(Y > 0, "yes", "no"))
    assert problem_of(model.predict_proba, X).predictor.labels == ("no", "yes")
    assert_matches_loop(curves(problem_of(model.decision_function, X)), model.decision_function, NUMBERS)


@pytest.mark.parametrize(
    "function", [lambda rows: rows[:, 0] * 2, lambda rows: rows[0] * 2, lambda rows: rows.iloc[:, 0] * 2]
)
def test_a_function_of_an_array_may_take_an_array_or_a_dataframe(function):
    table = pdpreport.partial_dependence(function, np.array([[1.0, 5.0], [2.0, 7.0]]), features=[0])
    assert table.pd.tolist() == [2, 4]


def test_answers_in_another_order_are_put_back():
    problem = problem_of(lambda rows: chance(rows.sort_values("age")), X)
    np.testing.assert_array_equal(problem.predictor.predict(X)[:, 0], chance(X))


def overwrites(rows):
    rows *= 2
    return np.asarray(rows).sum(axis=1)


@pytest.mark.parametrize("as_given", [pd.DataFrame, np.array])
@pytest.mark.parametrize("model", [overwrites, make_pipeline(StandardScaler(copy=False), Ridge())])
def test_a_model_that_writes_to_its_input_changes_nothing(model, as_given):
    table = as_given(NUMBERS.copy())
    predict = model if model is overwrites else model.fit(table.copy(), Y).predict
    problem = problem_of(model, table)
    problem.predictor.response(problem.frame)
    found = curves(problem).replace({"feature": {"0": "age", "1": "income"}})
    np.testing.assert_array_equal(table, NUMBERS)
    assert_matches_loop(found, lambda rows: predict(as_given(rows)), NUMBERS)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rows: rows.city, f"values such as '{X.city[0]}', not numbers"),
        (lambda rows: None, "None, not numbers"),
        (lambda rows: rows.age.mean(), r"shape \(\) for 48 rows"),
        (lambda rows: rows["agee"], "KeyError: 'agee'. It was given the columns 'age', 'income'"),
        (lambda rows: rows.age.where(rows.age < 90), "'age' set to 99.*NaN"),
        (lambda rows: rows.age[rows.age < 90], "'age' set to 99.*shape"),
        (lambda rows: [1 / (99 - age) for age in rows.age], "'age' set to 99.*ZeroDivisionError"),
    ],
)
def test_a_bad_answer_is_an_error_that_names_the_cause(function, message):
    with pytest.raises(PdpReportError, match=message):
        pdpreport.partial_dependence(function, X, features="age", values={"age": [50, 99]})


def test_a_function_that_refuses_the_names_is_not_given_bare_numbers_instead():
    model = Ridge().fit(NUMBERS, Y)
    with pytest.raises(PdpReportError, match="feature names should match"):
        problem_of(lambda rows: model.predict(rows), NUMBERS[["income", "age"]])

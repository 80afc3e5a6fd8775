import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from tests.inputs.support import curves, people, problem_of, reasons
from tests.support import assert_matches_loop

X, Y = people(200)
X = X.rename(columns={"city": "home_city"}).replace({"home_city": {"Oslo": "New_York"}})
X = X.astype({"home_city": "category", "grade": "category"})


def zero(rows):
    return np.zeros(len(rows))


@pytest.mark.parametrize("dtype", [bool, "uint8", float])
@pytest.mark.parametrize("drop_first", [False, True])
def test_dummies_are_swept_as_the_category_that_they_came_from(drop_first, dtype):
    def dummies(rows):
        return pd.get_dummies(rows, drop_first=drop_first, dtype=dtype)

    model = Ridge().fit(dummies(X), Y)
    problem = problem_of(model, dummies(X))
    assert (problem.features, problem.left_out) == (tuple(X), ())
    assert problem.one_hot["grade"] == ("grade_10", "grade_20", "grade_30")[drop_first:]
    pd.testing.assert_frame_equal(problem.predictor.prepare(problem.frame), dummies(X))
    table = curves(problem)
    for name, first in {"home_city": "Bern", "grade": "10"}.items():
        curve = table[table.feature == name].replace({"value": {"(other)": first}})
        assert len(curve) == 3
        curve["value"] = curve["value"].astype(X[name].cat.categories.dtype)
        assert_matches_loop(curve, lambda rows: model.predict(dummies(rows)), X)


@pytest.mark.parametrize("setting", ["features", "categorical", "fixed"])
def test_naming_one_dummy_keeps_its_group_apart(setting):
    assert list(problem_of(zero, pd.get_dummies(X), **{setting: ["grade_20"]}).one_hot) == ["home_city"]


def test_a_whole_group_can_be_fixed():
    assert list(reasons(problem_of(zero, pd.get_dummies(X), fixed="grade"))) == ["grade"]


def test_a_group_does_not_take_the_name_of_another_column():
    table = pd.get_dummies(X).assign(grade=X.grade)
    assert list(problem_of(zero, table).one_hot) == ["home_city", "grade_*"]


@pytest.mark.parametrize(
    "flags",
    [
        {"is_young": X.age < 35, "is_old": X.age > 60},
        {"young": X.age < 35, "not young": X.age >= 35},
        {"risk_age": X.age > 40, "risk_income": X.income > 2},
        {"std_a": X.index == 3, "std_b": X.index == 7},
        {"age_low": X.age < 35, "between": X.age, "age_high": X.age > 60},
    ],
    ids=["flag words", "no prefix", "overlapping", "too rare to tell", "apart"],
)
def test_separate_flags_stay_separate(flags):
    assert problem_of(zero, pd.DataFrame(flags)).features == tuple(flags)

"""The model gets its values in the spelling that it was fitted on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from pdpreport import PdpReportError
from tests.inputs.support import curves, dumped, messages, people, problem_from, problem_of, written
from tests.support import assert_matches_loop, library

X, Y = people()


def from_file(expression, table, folder, name="data.csv"):
    (folder / "score.py").write_text(f"import pandas as pd\npredict = lambda rows: {expression}")
    if name.endswith(".parquet"):
        table.to_parquet(folder / name)
    else:
        written(table, folder)
    return problem_from(f"{folder / 'score.py'}:predict", folder / name), eval(f"lambda rows: {expression}")


@pytest.mark.parametrize(
    ("levels", "expression"),
    [
        (["10", "20"], "rows.age * (rows.g == '10')"),
        (["true", "false"], "rows.age + (rows.g == 'true')"),
        (["01", "02"], "rows.age + rows.g.map({'01': 1, '02': 5}) + rows.h.map({'01': 1, '02': 3})"),
        (["1.10", "1.1", "2.0"], "rows.age + rows.g.str.len()"),
        ([10, 20], "rows.age * (rows.g == 10)"),
        ([True, False], "rows.age * rows.g"),
    ],
)
def test_a_function_gets_text_or_numbers_as_it_needs(levels, expression, tmp_path):
    table = X[["age"]].assign(g=np.resize(levels, len(X)).tolist(), h=np.repeat(levels[:2], 60).tolist())
    problem, predict = from_file(expression, table, tmp_path)
    assert set(problem.frame.g) == set(levels)
    assert problem.kinds["age"] == "numeric"
    assert_matches_loop(curves(problem, features=["age", "g"]).query("feature != 'h'"), predict, table)
    assert ("kept as text" in messages(problem)) == isinstance(levels[0], str)


@pytest.mark.parametrize("name", ["data.csv", "data.parquet"])
@pytest.mark.parametrize("expression", ["pd.to_datetime(rows.day).dt.month", "rows.day.dt.dayofyear"])
def test_a_spreadsheets_day_numbers_reach_a_model_of_dates_as_dates(expression, name, tmp_path):
    problem, predict = from_file(expression, X[["age"]].assign(day=44565 + 3 * X.index), tmp_path, name)
    dates = X[["age"]].assign(day=pd.date_range("2022-01-04", periods=len(X), freq="3D"))
    assert_matches_loop(curves(problem), predict, dates)
    assert "44565 is 4 January 2022" in messages(problem)


def test_a_salary_is_not_taken_for_a_date(tmp_path):
    problem, _ = from_file("rows.pay // 100 + rows.age", X[["age"]].assign(pay=44565 + X.index), tmp_path)
    assert (problem.kinds["pay"], messages(problem)) == ("numeric", "")


@pytest.mark.parametrize("name", ["OrdinalEncoder", "TargetEncoder", "CatBoostEncoder", "HashingEncoder"])
def test_codes_that_any_encoder_handles_are_categories(name, tmp_path):
    encoder = getattr(library("category_encoders"), name)(cols=["grade"])
    rows = X[["age", "grade"]]
    model = make_pipeline(encoder, Ridge()).fit(rows, Y)
    problem = problem_from(dumped(model, tmp_path), written(rows, tmp_path))
    assert problem.kinds == {"age": "numeric", "grade": "categorical"}
    assert_matches_loop(curves(problem), model.predict, rows)


@pytest.mark.parametrize("options", [{}, {"drop_first": True}, {"dummy_na": True}, {"prefix_sep": "="}])
@pytest.mark.parametrize("way", ["frame", "file"])
def test_a_raw_table_serves_a_model_of_dummies(way, options, tmp_path):
    rows = X.assign(city=X.city.replace("Rome", "New York").mask(X.age > 75))

    def dummies(rows):
        typed = {
            "city": pd.CategoricalDtype(["Bern", "New York", "Oslo"]),
            "grade": pd.CategoricalDtype([10, 20, 30]),
        }
        return pd.get_dummies(rows.astype(typed), **options)

    model = RandomForestRegressor(3, random_state=0).fit(dummies(rows), Y)
    problem = (
        problem_of(model, rows)
        if way == "frame"
        else problem_from(dumped(model, tmp_path), written(rows, tmp_path))
    )
    assert list(problem.kinds.items())[2:] == [("city", "categorical"), ("grade", "categorical")]
    assert not messages(problem, "unseen-levels")
    assert ("'Bern' has none" in messages(problem)) == ("drop_first" in options)
    for engine in ("predict", "trees"):
        assert_matches_loop(curves(problem, engine=engine), lambda rows: model.predict(dummies(rows)), rows)


def test_a_raw_column_with_other_levels_is_not_taken_for_the_dummies():
    model = Ridge().fit(pd.get_dummies(X), Y)
    assert "'Roma'" in messages(problem_of(model, X.replace("Rome", "Roma")), "unseen-levels")
    with pytest.raises(PdpReportError, match="lacks 3 columns"):
        problem_of(model, X.assign(city=X.city.str[0]))

"""Every column gets a true curve, or is listed with the reason."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import pdpreport
from pdpreport import PdpReportError
from tests.inputs.support import curves, encoding, people, problem_of, reasons
from tests.support import assert_matches_loop, library

ROWS = 100
START = pd.Timestamp("2024-01-01")


def days(rng):
    return pd.Series(START + pd.to_timedelta(rng.integers(0, 400, ROWS), "D"))


def letters(rng):
    return pd.Series(rng.choice(list("abc"), ROWS).tolist())


def with_gaps(values):
    return pd.Series(values).mask(np.arange(ROWS) % 7 == 0)


# name -> (its kind, how to draw it)
COLUMNS = {
    "float": ("numeric", lambda rng: rng.normal(size=ROWS)),
    "float32": ("numeric", lambda rng: with_gaps(rng.normal(size=ROWS).astype("float32"))),
    "integer": ("numeric", lambda rng: rng.integers(-50, 50, ROWS)),
    "uint8": ("numeric", lambda rng: rng.integers(0, 256, ROWS).astype("uint8")),
    "nullable integer": ("numeric", lambda rng: with_gaps(pd.array(rng.integers(0, 50, ROWS), "Int64"))),
    "nullable float": ("numeric", lambda rng: with_gaps(pd.array(rng.normal(size=ROWS), "Float64"))),
    "arrow integer": (
        "numeric",
        lambda rng: with_gaps(pd.array(rng.integers(0, 50, ROWS), "int64[pyarrow]")),
    ),
    "mostly zero": ("numeric", lambda rng: np.r_[np.zeros(97), rng.exponential(size=3)]),
    "tiny": ("numeric", lambda rng: rng.normal(size=ROWS) * 1e-10),
    "huge": ("numeric", lambda rng: 10**15 + rng.integers(0, 1000, ROWS)),
    "long tail": ("numeric", lambda rng: rng.lognormal(0, 6, ROWS)),
    "infinite": ("numeric", lambda rng: np.r_[np.inf, -np.inf, rng.normal(size=ROWS - 2)]),
    "one value and gaps": ("numeric", lambda rng: with_gaps(np.ones(ROWS))),
    "bool": ("categorical", lambda rng: rng.random(ROWS) < 0.5),
    "nullable bool": ("categorical", lambda rng: with_gaps(pd.array(rng.random(ROWS) < 0.5, "boolean"))),
    "text": ("categorical", lambda rng: with_gaps(letters(rng))),
    "object text": ("categorical", lambda rng: with_gaps(letters(rng).astype(object))),
    "nullable text": ("categorical", lambda rng: with_gaps(letters(rng).astype("string"))),
    "category": (
        "categorical",
        lambda rng: with_gaps(letters(rng).astype(pd.CategoricalDtype(list("cbaz")))),
    ),
    "many levels": ("categorical", lambda rng: [f"level {n}" for n in rng.integers(0, 40, ROWS)]),
    "ordered": ("ordered", lambda rng: letters(rng).astype(pd.CategoricalDtype(list("bac"), ordered=True))),
    "date": ("date", lambda rng: with_gaps(days(rng))),
    "zoned date": ("date", lambda rng: days(rng).dt.tz_localize("Europe/Oslo")),
}


def as_number(value):
    if pd.isna(value):
        return 0.123
    if isinstance(value, pd.Timestamp):
        return value.day_of_year / 50
    return (
        sum(map(ord, value))
        if isinstance(value, str)
        else np.arctan(value * 1e9) + np.fmod(min(abs(value), 1e18), 7)
    )


def sensitive_model(rows):
    """It answers to every column, and to each pair of neighbours."""
    codes = [pd.factorize(rows[name].astype(object), use_na_sentinel=False) for name in rows]
    numbers = np.array([np.array([as_number(value) for value in values])[code] for code, values in codes])
    return np.sin(numbers).sum(axis=0) + np.cos(numbers[0] * numbers[-1])


def assert_true_curves(names, seed, weighted):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: COLUMNS[name][1](rng) for name in names}).set_axis(rng.permutation(ROWS))
    weights = rng.integers(1, 4, ROWS) if weighted else None
    before = frame.copy()
    problem = problem_of(sensitive_model, frame, weights=weights)
    assert problem.kinds == {name: COLUMNS[name][0] for name in names}
    table = curves(problem)
    assert_matches_loop(table, sensitive_model, frame, weights)
    for name, curve in table.groupby("feature"):
        assert len(curve) > 1
        assert curve["value"].isna().any() == frame[name].hasnans
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("name", COLUMNS)
def test_each_kind_of_column_matches_the_loop(name):
    assert_true_curves([name], 0, weighted=False)


@given(
    st.lists(st.sampled_from(list(COLUMNS)), min_size=2, max_size=4, unique=True),
    st.integers(0, 999),
    st.booleans(),
)
def test_any_mix_of_columns_matches_the_loop(names, seed, weighted):
    assert_true_curves(names, seed, weighted)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (1.5, "it has one value only"),
        ("a", "it has one value only"),
        (np.nan, "it has no values"),
        (None, "it has no values"),
        ([np.inf, -np.inf] * 15, "it has no finite values"),
        ([np.inf, 1] * 15, "it has one finite value only"),
        (
            [f"id{n}" for n in range(30)],
            "nearly every row has its own value, as in an identifier or free text",
        ),
        ([[n] for n in range(30)], "its cells hold lists or other containers"),
        (pd.to_timedelta(range(30), "D"), "it holds durations, which have no grid"),
        (
            np.array(["2024-01-01", "9999-12-31"] * 15, "datetime64[s]"),
            "it has dates outside the years 1678 to 2261",
        ),
    ],
    ids=range(10),
)
def test_a_column_without_a_curve_is_listed_and_still_passed(values, reason):
    frame = pd.DataFrame({"x": range(30), "odd": values})
    problem = problem_of(lambda rows: rows.x * len(rows[["x", "odd"]].columns), frame)
    assert (problem.features, reasons(problem), problem.left_out[0].read) == (("x",), {"odd": reason}, True)


def test_thousands_of_levels_give_a_curve_of_the_heaviest():
    frame = pd.DataFrame({"shop": [f"s{n}" for n in [*range(3000), *range(3000), *range(100)]]})
    table = curves(problem_of(lambda rows: rows.shop.str.len(), frame))
    assert set(table["value"]) == {f"s{n}" for n in range(100)}


def test_free_text_has_a_curve_only_on_request():
    frame = pd.DataFrame({"note": ["very good", "very bad", "good"] * 4, "n": range(12)})
    columns = make_column_transformer((CountVectorizer(), "note"), remainder="passthrough")
    model = make_pipeline(columns, Ridge()).fit(frame, np.arange(12) % 3)
    assert reasons(problem_of(model, frame)) == {"note": "it is free text"}
    assert_matches_loop(curves(problem_of(model, frame, features="note")), model.predict, frame)


@pytest.mark.parametrize(
    ("values", "predict", "kind"),
    [
        (pd.Series([1, 2.0, 3], dtype=object), lambda x: x, "numeric"),
        ([Decimal(1), Decimal(2), Decimal(3)], lambda x: x, "numeric"),
        (pd.arrays.SparseArray([1, 2, 3]), lambda x: x, "numeric"),
        (
            [datetime.date(2024, month, 1) for month in (1, 2, 3)],
            lambda x: [(d - datetime.date(2023, 12, 1)).days // 30 for d in x],
            "date",
        ),
        (["2024-01-09", "2024-02-09", "2024-03-09"], lambda x: x.str[5:7].astype(int), "date"),
        (
            pd.Series(pd.date_range(START, periods=3), dtype="timestamp[s][pyarrow]"),
            lambda x: x.dt.day,
            "date",
        ),
    ],
    ids=["objects", "decimals", "sparse", "date objects", "date text", "arrow dates"],
)
def test_numbers_and_dates_are_recognised_however_they_are_held(values, predict, kind):
    problem = problem_of(lambda rows: predict(rows.x), pd.DataFrame({"x": values}))
    assert problem.kinds == {"x": kind}
    assert curves(problem).pd.tolist() == pytest.approx([1, 2, 3])


def test_integer_names_reach_the_model_as_integers():
    frame = pd.DataFrame({10: [1, 2], 5: [3.0, 5.0]})
    table = pdpreport.partial_dependence(lambda rows: rows[10] * rows[5], frame, features=[10])
    assert table[["feature", "pd"]].to_numpy().tolist() == [["10", 4], ["10", 8]]


@pytest.mark.parametrize("fitted_on", [pd.DataFrame, np.asarray])
def test_a_fraction_in_an_integer_column_is_not_cut(fitted_on):
    frame = pd.DataFrame({"a": [1, 2, 3, 5], "b": [1, 0, 0, 1]})
    model = Ridge(alpha=1e-12).fit(fitted_on(frame), frame.a)
    assert curves(problem_of(model, frame, features="a"), values={"a": [2.5]}).pd.tolist() == pytest.approx(
        [2.5]
    )


@pytest.mark.parametrize("module", ["polars", "pyarrow"])
def test_polars_and_arrow_tables_give_the_dataframes_curves(module):
    frame, y = people()
    frame["city"] = frame.city.mask(frame.age > 70)
    model = encoding(Ridge()).fit(frame, y)
    table = getattr(library(module), "from_pandas" if module == "polars" else "table")(frame.assign(y=y))
    problem = problem_of(model, table, table["y"])
    np.testing.assert_array_equal(problem.actual[:, 0], y)
    assert_matches_loop(curves(problem), model.predict, frame)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame([[1, 2, 3]], columns=["a", "b", "a"]), "more than one column named 'a'"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "more than one column named '1'"),
        (pd.DataFrame({"a": []}), "no rows"),
        (
            pd.DataFrame({"a": [1, 1]}),
            "No column that the model reads can have a curve: 'a', it has one value only",
        ),
        (np.zeros((2, 2, 2)), "two-dimensional"),
        (np.zeros((1, 10_001)), "the limit is 10,000"),
        ("data.csv", "not a path"),
    ],
    ids=range(7),
)
def test_an_unusable_table_is_refused(table, message):
    with pytest.raises(PdpReportError, match=message):
        problem_of(lambda rows: np.zeros(len(rows)), table)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": ["agee"]}, "features names 'agee'.*Did you mean 'age'"),
        ({"categorical": ["Grade"]}, "categorical names 'Grade'.*Did you mean 'grade'"),
        ({"fixed": ["town"]}, "fixed names 'town', but there is no such column"),
        ({"exposure": "ages"}, "no exposure column 'ages'. Did you mean 'age'"),
        ({"values": {"same": [1]}}, "no curve because it has one value only"),
        (
            {"pairs": [("age", "city")], "fixed": "city"},
            "pairs names 'city', which has no curve because it was held",
        ),
        ({"breaks": {"age": [1, 2]}, "features": "city"}, "breaks names 'age', which is not among features"),
    ],
)
def test_every_name_in_the_settings_is_checked(settings, message):
    with pytest.raises(PdpReportError, match=message):
        problem_of(lambda rows: rows.age, people()[0].assign(same=1), **settings)


@pytest.mark.parametrize(
    "as_given", [np.asarray, lambda array: pd.DataFrame(array, copy=False).assign(extra="a")]
)
def test_a_large_table_is_not_copied_and_not_predicted(as_given):
    array = np.random.default_rng(0).random((5000, 3))
    table = as_given(array)
    sizes = []
    problem = problem_of(lambda rows: sizes.append(len(rows)) or np.zeros(len(rows)), table)
    assert np.shares_memory(problem.frame["1"].to_numpy(), pd.DataFrame(table, copy=False)[1].to_numpy())
    assert sum(sizes) < 200

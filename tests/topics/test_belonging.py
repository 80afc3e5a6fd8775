"""Findings for a model and a table that do not belong together, and none for those that do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import LinearSVC

import pdpreport
from tests.support import library, messages, normal_frame

ROWS = normal_frame(600, "abc")
RANDOM = np.random.default_rng(1)
VALUE = ROWS["a"] + ROWS["b"] / 2 + RANDOM.normal(size=600)


def explain(*arguments, **settings):
    return pdpreport.explain(*arguments, grid_points=4, pairs=[], **settings)


@pytest.mark.parametrize("model", [LogisticRegression(), LinearSVC(dual=False)])
def test_swapped_classes_are_implausible(model):
    model.fit(ROWS, VALUE > 0)
    found = explain(model, ROWS, VALUE <= 0).table("findings").query("code == 'fit-implausible'")
    assert list(found["severity"]) == ["serious"]
    assert "worse than chance" in found["message"].iloc[0]


def test_rebalanced_classes_are_a_gap_and_no_more():
    report = explain(LogisticRegression(class_weight="balanced").fit(ROWS, VALUE > 2.5), ROWS, VALUE > 2.5)
    assert (bool(messages(report, "fit-gap")), messages(report, "fit-implausible")) == (True, "")


def test_a_forgotten_exposure_is_implausible():
    rows, random = normal_frame(8000, "ab"), np.random.default_rng(2)
    years = random.uniform(0.01, 0.8, 8000)
    claims = random.poisson(0.15 * years * np.exp(rows["a"] / 5))
    model = PoissonRegressor(alpha=0).fit(rows, claims / years, sample_weight=years)
    assert messages(explain(model, rows, claims), "fit-implausible")
    assert not messages(explain(model, rows.assign(years=years), claims, exposure="years"), "fit-implausible")


def test_a_model_with_no_skill_is_not_clearly_worse_than_a_constant():
    for seed in range(8):
        noise = np.random.default_rng(seed).normal(size=(2, 100))
        model = LinearRegression().fit(ROWS[:100], noise[0])
        assert not messages(explain(model, ROWS[100:200], noise[1]), "fit-implausible")


def test_one_class_that_stands_apart_is_not_too_good():
    y = np.where(ROWS["c"] > 1, "apart", np.where(VALUE > 0, "high", "low"))
    rows = ROWS.assign(c=ROWS["c"] + 5 * (y == "apart"))
    assert not messages(explain(LogisticRegression().fit(rows, y), rows, y), "fit-too-good")


@pytest.mark.parametrize(
    "make",
    [
        lambda: RandomForestRegressor(5, random_state=0),
        lambda: HistGradientBoostingRegressor(max_iter=20),
        lambda: make_pipeline(MinMaxScaler(), Ridge()),
        lambda: make_pipeline(SimpleImputer(), RobustScaler(), Ridge()),
        lambda: TransformedTargetRegressor(make_pipeline(StandardScaler(), Ridge())),
        lambda: library("lightgbm").LGBMRegressor(n_estimators=5, verbose=-1),
        lambda: library("xgboost").XGBRegressor(n_estimators=9),
        lambda: library("catboost").CatBoostRegressor(40, verbose=0, allow_writing_files=False),
    ],
)
def test_a_column_in_another_unit_is_named_wherever_the_model_shows_its_range(make):
    rows = ROWS.assign(a=ROWS["a"] + 5, c=ROWS["c"].clip(1.2))
    model, fresh = make().fit(rows[:400], VALUE[:400] + rows["c"][:400]), rows[400:]
    assert not messages(explain(model, fresh), "outside-training")
    found = explain(model, fresh.assign(a=12 * fresh["a"])).table("findings")
    assert list(found.query("code == 'outside-training'")["feature"]) == ["a"]


@pytest.mark.parametrize("strays", [1, 3])
@pytest.mark.parametrize(
    "values", [RANDOM.integers(0, 5, 600), RANDOM.uniform(0, 4, 600)], ids=["few", "many"]
)
def test_stray_rows_decide_neither_the_ranking_nor_what_is_flat(values, strays):
    rows = ROWS[["c"]].assign(children=np.where(ROWS.index < strays, 9999, values))
    report = explain(lambda rows: 0.2 * rows["children"] + rows["c"], rows)
    features = report.table("features")
    assert list(features["feature"]) == ["c", "children"]
    assert_allclose(features["importance"], [rows["c"].std(ddof=0), 0.2 * values[strays:].std()])
    assert features["shape"][0] == "linear"
    assert f"leaves out {strays} row" in messages(report, "stray-values")


def test_a_rare_flag_is_no_stray():
    rows = ROWS.assign(flag=(ROWS.index < 12) * 1)
    report = explain(lambda rows: 50 * rows["flag"] + rows["a"], rows)
    assert (report.table("features")["feature"][0], messages(report, "stray-values")) == ("flag", "")


@pytest.mark.slow
@pytest.mark.parametrize(("towns", "counties"), [(60, 6), (150, 3), (16, 4)])
def test_levels_nested_in_others_give_the_share_that_cannot_exist(towns, counties):
    town = pd.Series(np.random.default_rng(0).integers(0, towns, 600))
    rows = ROWS.assign(town="t" + town.astype(str), county="c" + (town % counties).astype(str))
    shares = explain(lambda rows: rows["a"], rows).table("features").set_index("feature")["unlikely_share"]
    assert_allclose(shares[["town", "county"]], 1 - 1 / counties, atol=0.06)
    apart = explain(lambda rows: rows["a"], rows.assign(county=rows["county"].to_numpy()[::-1]))
    assert apart.table("features")["unlikely_share"].max() < 0.1

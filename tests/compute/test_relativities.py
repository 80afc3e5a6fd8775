"""Curves as ratios to a base, the order of levels, and factors with many levels."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import pdpreport
from tests.support import feature_row, html_text, loop_pd, rows_of, run_cli

RANDOM = np.random.default_rng(0)
ZONES = [f"z{number:02}" for number in range(60)]
ROWS = pd.DataFrame(
    {
        "zone": RANDOM.choice(ZONES, 3_000, p=np.arange(160, 40, -2) / np.arange(160, 40, -2).sum()),
        "size": RANDOM.choice(["small", "medium", "large"], 3_000, p=[0.2, 0.5, 0.3]),
        "age": RANDOM.integers(18, 90, 3_000),
    }
)
YEARS = RANDOM.uniform(0.2, 1, 3_000)
RATE = (
    RANDOM.poisson(
        YEARS * np.exp(0.5 * ROWS["size"].map({"small": 0, "medium": 1, "large": 2}) - ROWS["age"] / 60)
    )
    / YEARS
)
ENCODER = make_column_transformer(
    (OneHotEncoder(sparse_output=False), ["zone", "size"]),
    remainder="passthrough",
    verbose_feature_names_out=False,
)
GLM = make_pipeline(ENCODER, PoissonRegressor(alpha=1e-3, solver="newton-cholesky")).fit(
    ROWS, RATE, poissonregressor__sample_weight=YEARS
)
COEFFICIENTS = dict(zip(GLM[0].get_feature_names_out(), GLM[1].coef_, strict=True))
TREES = make_pipeline(ENCODER, HistGradientBoostingRegressor(loss="poisson", max_iter=10)).fit(ROWS, RATE)


def explain(model=GLM, features=(), checks=(), **settings):
    config = {"features": dict(features), "checks": dict(checks)}
    return pdpreport.explain(
        model, ROWS, RATE, YEARS, config=config, **{"scale": "relativity", "rows": 400} | settings
    )


@pytest.fixture(scope="module")
def tariff():
    notes = {"age": {"base": 40}, "size": {"order": ["small", "medium", "large"], "expect": "increasing"}}
    return explain(features=notes, challengers={"trees": TREES}, by="size", rows="all", grid_points=8)


def test_a_glms_relativities_are_the_exponentials_of_its_coefficients(tariff):
    heaviest = pd.Series(YEARS).groupby(ROWS["zone"]).sum().idxmax()
    for name, base in (("zone", heaviest), ("size", "medium")):
        curve = rows_of(tariff, "pd", name)
        assert_allclose(
            curve["pd"],
            [
                np.exp(COEFFICIENTS[f"{name}_{level}"] - COEFFICIENTS[f"{name}_{base}"])
                for level in curve["value"]
            ],
            rtol=1e-9,
        )
    curve = rows_of(tariff, "pd", "age")
    assert 40 in curve["value"].tolist()
    assert_allclose(curve["pd"], np.exp(COEFFICIENTS["age"] * (curve["value"].astype(float) - 40)), rtol=1e-9)


def test_the_default_base_of_a_number_is_its_weighted_median():
    curve = pdpreport.partial_dependence(GLM, ROWS, YEARS, scale="relativity", features="age", rows=50)
    (base,) = curve["value"][np.isclose(curve["pd"], 1, rtol=1e-12)]
    assert YEARS[ROWS["age"] < base].sum() < YEARS.sum() / 2 <= YEARS[ROWS["age"] <= base].sum()


def test_a_challenger_and_a_segment_each_have_their_own_base(tariff):
    curves = tariff.table("compared").query("feature == 'age'")
    theirs = curves.query("name == 'trees'")
    expected = loop_pd(TREES.predict, ROWS, "age", [*theirs["value"], 40], YEARS)
    assert_allclose(theirs["pd"], expected[:-1] / expected[-1], rtol=1e-9)
    assert_allclose(curves.query("name == 'large'")["pd"], rows_of(tariff, "pd", "age")["pd"], rtol=1e-9)


def test_the_pages_show_the_base_the_challenger_and_actual_over_expected(tariff, tmp_path):
    text = html_text(tariff, tmp_path)
    assert all(
        words in text
        for words in ("Actual ÷ predicted", "Not drawn: 40 other levels.", "age This model trees")
    )
    assert "base: 40" in tariff.plot("age").get_ylabel()
    assert "The model has no interaction" in text


def test_the_ranking_does_not_depend_on_the_bases():
    sizes = [
        explain(features={"age": {"base": base}}).table("features").set_index("feature")["importance"]
        for base in (18, 89)
    ]
    assert_allclose(sizes[0], sizes[1], rtol=1e-3)


@pytest.mark.slow
def test_a_level_shift_of_the_predictions_is_no_change_and_a_baseline_is_taken_to_the_new_base():
    def dearer(rows):
        return 1.5 * GLM.predict(rows)

    old, limit = explain(features={"size": {"base": "small"}}), {"max_change": 1e-9}
    assert explain(dearer, checks=limit, baseline=old).passed
    assert explain(dearer, {"size": {"base": "large"}}, limit, baseline=old).passed
    with pytest.raises(pdpreport.PdpReportError, match="The baseline is on the relativity scale"):
        explain(baseline=old, scale="response")


@pytest.mark.parametrize("holds_for", ["average", None, "every row"])
def test_a_tolerance_is_in_relativities(holds_for):
    fall = np.exp(COEFFICIENTS["age"] * (18 - 40)) - np.exp(COEFFICIENTS["age"] * (89 - 40))
    notes = {"base": 40, "expect": "increasing", "holds_for": holds_for}
    for margin, passes in ((1e-6, True), (-1e-6, False)):
        report = explain(features={"age": notes | {"tolerance": fall + margin}}, pairs=[])
        assert (report.passed, report.table("checks")["value"][0]) == (passes, pytest.approx(fall))


def test_an_order_sets_the_levels_and_lets_them_rise(tariff):
    assert rows_of(tariff, "pd", "size")["value"].tolist() == ["small", "medium", "large"]
    assert rows_of(tariff, "rating", "size")["band"].tolist() == ["small", "medium", "large"]
    assert (feature_row(tariff, "size")["kind"], tariff.passed) == ("ordered", True)
    partial = explain(features={"size": {"order": ["medium"]}})
    assert rows_of(partial, "rating", "size")["band"].tolist() == ["medium", "large", "small"]


def test_all_sixty_levels_are_in_the_tables_and_the_checks(tariff):
    for table, column in (("pd", "value"), ("binned", "level"), ("actuals", "level"), ("rating", "band")):
        assert set(rows_of(tariff, table, "zone")[column]) == set(ZONES)

    def changed(rows):
        return GLM.predict(rows) * np.where(rows["zone"] == "z59", 2, 1)

    assert not explain(changed, checks={"max_change": 0.2}, baseline=explain()).passed


def test_actuals_cover_the_values_asked_for():
    report = explain(values={"zone": ["z59", "z58"], "age": list(range(18, 90))})
    assert {"z58", "z59"} <= set(rows_of(report, "actuals", "zone")["level"])
    assert rows_of(report, "actuals", "age")["level"].tolist() == list(range(18, 90))


def test_a_rating_table_has_each_band_beside_its_rows():
    report = explain(features={"age": {"base": 40}}, breaks={"age": [18, 25, 60, 89]})
    table, bands = rows_of(report, "rating", "age"), np.searchsorted([25, 60], ROWS["age"])
    assert table["band"].tolist() == ["up to 25", "25 to 60", "over 60"]
    assert_allclose(table["curve"], np.exp(COEFFICIENTS["age"] * (table["value"].astype(float) - 40)))
    assert_allclose(table["weight"], np.bincount(bands, YEARS))
    assert_allclose(
        table["ratio"], np.bincount(bands, YEARS * RATE) / np.bincount(bands, YEARS * GLM.predict(ROWS))
    )


@pytest.mark.slow
def test_relativities_verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    joblib.dump(TREES, "model.joblib")
    ROWS.assign(y=RATE).to_csv("data.csv", index=False)
    Path("c.toml").write_text('[features.size]\norder = ["small", "medium", "large"]\nbase = "small"')
    build = ("build", "model.joblib", "data.csv", "--target", "y", "--scale", "relativity")
    assert run_cli(*build, "-o", "old.json").exit_code == 0
    assert (
        run_cli(
            *build, "--config", "c.toml", "--baseline", "old.json", "--refits", 3, "--jobs", 1, "-o", "r.json"
        ).exit_code
        == 0
    )
    assert run_cli("verify", "r.json", "model.joblib", "data.csv").output.endswith("Verified.\n")


@pytest.mark.parametrize(
    ("model", "notes", "message"),
    [
        (GLM, {"size": {"base": "meduim"}}, "base of 'size' names 'meduim'.*'medium'"),
        (GLM, {"age": {"base": 17}}, "base 17 is no value of 'age'"),
        (GLM, {"age": {"base": 40.5}}, "base 40.5 is no value of 'age'"),
        (GLM, {"age": {"base": "old"}}, "base of 'age' do not suit"),
        (GLM, {"size": {"order": ["small", "huge"]}}, "order of 'size' names 'huge'"),
        (GLM, {"size": {"order": ["small", "small"]}}, "'small' twice"),
        (GLM, {"size": {"order": ["small"], "expect": "increasing"}}, "add 'large'.* 'medium' to its order"),
        (GLM, {"age": {"order": [18]}}, "'age' is no category"),
        (GLM, {"size": {"special": [1]}}, "only a number has special codes"),
        (lambda rows: rows["age"] - 18.0, {"age": {"base": 18}}, "is zero where 'age' is 18"),
        (lambda rows: -rows["age"], {}, "needs a base above zero"),
    ],
)
def test_what_names_no_value_or_divides_by_zero_is_refused(model, notes, message):
    with pytest.raises(pdpreport.PdpReportError, match=message):
        explain(model, notes)

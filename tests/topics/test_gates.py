"""Expectations that cannot be fooled, and limits on change that tell level from shape."""

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import pdpreport
from tests.support import html_text, library, loop_pd, normal_frame, run_cli, stored

RANDOM = np.random.default_rng(0)
AGE = RANDOM.uniform(20, 70, 600)
DRIVERS = pd.DataFrame({"age": AGE, "years": AGE - 18 + RANDOM.uniform(-1, 1, 600)})
ROWS = normal_frame(400, "ab")


def fooling(rows):
    gap = rows.age - rows.years - 18
    return -0.01 * rows.age + 0.05 * (gap - gap.clip(-4, 4))


def explain(model, rows=ROWS, *more, **settings):
    return pdpreport.explain(model, rows, *more, **{"grid_points": 9, "pairs": []} | settings)


def statuses(report):
    return {(each.check, each.feature): each.status for each in report.table("checks").itertuples()}


@pytest.mark.parametrize(
    ("holds_for", "passes"), [(None, False), ("average", True), ("real rows", False), ("every row", False)]
)
def test_a_model_that_falls_on_every_real_row(holds_for, passes):
    notes = {"expect": "increasing", "tolerance": 0.03} | ({"holds_for": holds_for} if holds_for else {})
    report = explain(fooling, DRIVERS, config={"features": {"age": notes}})
    found = report.table("findings").query("code == 'pass-contradicted'")
    assert (report.passed, list(found["severity"])) == (passes, ["serious"] * passes)
    if holds_for == "real rows":
        assert report.table("checks")["value"][0] == pytest.approx(0.01 * np.ptp(AGE))


def test_every_row_finds_the_one_that_breaks_the_rule_and_says_how_many_were_tried():
    rows = normal_frame(2500, "b").assign(a=np.arange(2500) % 3, odd=np.arange(2500) == 77)
    config = {"features": {"a": {"expect": "increasing", "holds_for": "every row"}}}
    (check,) = (
        pdpreport.explain(lambda rows: rows.a * (1 - 2 * rows.odd), rows, config=config)
        .table("checks")
        .itertuples()
    )
    assert (check.status, check.value) == ("failed", pytest.approx(2))
    assert "2,500 rows" in check.detail


def test_past_the_limit_the_claim_names_the_number_of_rows(monkeypatch, tmp_path):
    monkeypatch.setattr("pdpreport.compute.statistics.expectation_tests.TRIAL_PREDICTIONS", 400 * 123)
    config = {"features": {"a": {"expect": "increasing", "holds_for": "every row"}}}
    (check,) = stored(explain(lambda rows: rows.a, config=config), tmp_path)["checks"]
    assert check["status"] == "passed"
    assert "123 of the 400 rows" in check["claim"]


def test_a_real_row_is_tried_at_every_level():
    rows = ROWS.assign(g=["x", "y"] * 200, b=[1, 1, -1, -1] * 100)
    for holds_for, size in (("average", 0), ("real rows", 1)):
        config = {"features": {"g": {"expect": "flat", "holds_for": holds_for}}}
        report = explain(lambda rows: rows.a + rows.b * (rows.g == "x"), rows, config=config)
        assert (report.passed, report.table("checks")["value"][0]) == (not size, pytest.approx(size))


@pytest.mark.parametrize(
    "make",
    [
        lambda: HistGradientBoostingClassifier(max_iter=3, monotonic_cst={"b": -1}),
        lambda: make_pipeline(SimpleImputer(), RandomForestRegressor(3, monotonic_cst=[0, -1])),
        lambda: library("lightgbm").LGBMClassifier(n_estimators=3, monotone_constraints=[0, -1], verbose=-1),
        lambda: library("xgboost").XGBClassifier(n_estimators=3, monotone_constraints={"b": -1}),
        lambda: library("catboost").CatBoostClassifier(
            3, monotone_constraints={"b": -1}, verbose=0, allow_writing_files=False
        ),
    ],
    ids=["scikit-learn", "pipeline", "lightgbm", "xgboost", "catboost"],
)
def test_a_declared_constraint_is_shown_and_proposed(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    joblib.dump(make().fit(ROWS, (ROWS.a > ROWS.b) * 1), "model.joblib")
    ROWS.to_csv("data.csv", index=False)
    run_cli("init", "model.joblib", "data.csv")
    run_cli(
        "build", "model.joblib", "data.csv", "--config", "pdpreport.toml", "--grid-points", 3, "-o", "r.json"
    )
    report = pdpreport.load("r.json")
    assert statuses(report) == {("decreasing", "b"): "passed"}
    assert [each["declared"] for each in stored(report, tmp_path)["explanation"]["features"]] == [
        None,
        "decreasing",
    ]


def test_one_members_constraint_is_not_the_ensembles(tmp_path):
    model = VotingRegressor(
        [("held", HistGradientBoostingRegressor(max_iter=2, monotonic_cst=[1, 0])), ("free", Ridge())]
    )
    assert "constrained" not in html_text(explain(model.fit(ROWS, -ROWS.a)), tmp_path)
    assert "proved to be increasing" in html_text(explain(model.estimators_[0]), tmp_path)


LIMITS = {"checks": {"max_change": 0.1, "max_shape_change": 0.1, "max_level_shift": 0.1}}


@pytest.mark.parametrize(
    ("new", "failed"),
    [
        (lambda rows: rows.a + rows.b + 0.5, {"max_change", "max_level_shift"}),
        (
            lambda rows: 1.5 * (rows.a - ROWS.a.mean()) + ROWS.a.mean() + rows.b,
            {"max_change", "max_shape_change"},
        ),
        (lambda rows: rows.a + rows.b + 0.05, set()),
    ],
)
def test_a_recalibration_moves_the_level_and_no_shape(new, failed):
    report = explain(new, baseline=explain(lambda rows: rows.a + rows.b), config=LIMITS)
    assert {check for (check, _), status in statuses(report).items() if status == "failed"} == failed


def test_level_shape_and_mean_are_weighted_by_the_data():
    rows = pd.DataFrame({"g": [*"a" * 90, *"b" * 10]})
    report = explain(
        lambda rows: 2.0 * (rows.g == "b"), rows, baseline=explain(lambda rows: 0.0 * (rows.g == "b"), rows)
    )
    assert_allclose(
        report.table("shifts").loc[0, ["level_shift", "shape_change", "mean_change"]].astype(float),
        [0.2, 1.8, 0.2],
    )
    assert report.table("changes")["mean_change"][0] == pytest.approx(1)


def test_a_features_own_limit_replaces_the_general_one_and_is_not_loosened_by_redrawing(tmp_path):
    old, new = (
        explain(lambda rows: rows.a + rows.b),
        lambda rows: 1.5 * (rows.a - ROWS.a.mean()) + ROWS.a.mean() + rows.b,
    )
    loose = {"checks": {"max_change": 0.1}, "features": {"a": {"max_change": 2}}}
    assert explain(new, baseline=old, config=loose).passed
    assert statuses(explain(new, baseline=old, config={"features": {"a": {"max_change": 0.1}}})) == {
        ("max_change", "a"): "failed"
    }
    explain(new, baseline=old, config={"checks": {"max_change": 0.1}}).save(tmp_path / "r.json")
    with pytest.warns(pdpreport.PdpReportWarning, match="stricter max_change"):
        assert not pdpreport.load(tmp_path / "r.json", config=loose).passed


@pytest.mark.parametrize(
    ("slope", "rows", "status"), [(1, ROWS, "passed"), (0, ROWS, "failed"), (1, ROWS[:300], "not tested")]
)
def test_the_fit_is_compared_on_the_same_rows_only(slope, rows, status, tmp_path):
    y = ROWS.a + ROWS.b + normal_frame(400, "n", 1).n
    old = explain(lambda rows: rows.a + rows.b / 2, ROWS, y)
    report = explain(
        lambda rows: rows.a + slope * rows.b,
        rows,
        y[: len(rows)],
        baseline=old,
        config={"checks": {"max_fit_loss": 0.01}},
    )
    assert list(statuses(report).values()) == [status]
    said = {
        "passed": "No held-out rows show whether that is more than overfitting",
        "failed": "Ask why this version should replace the last",
        "not tested": "scored on other rows, so the two fits cannot be compared",
    }
    assert said[status] in html_text(report, tmp_path)


@pytest.mark.parametrize("expect", ["increasing", "flat"])
def test_the_average_curves_breach_is_that_of_a_plain_loop(expect, tmp_path):
    model = RandomForestRegressor(3, max_depth=5, random_state=0).fit(ROWS, ROWS.a + 2 * ROWS.b)
    report = explain(model, config={"features": {"a": {"expect": expect, "holds_for": "average"}}})
    (trial,) = stored(report, tmp_path)["explanation"]["trials"]
    heights = loop_pd(model.predict, ROWS, "a", [trial["start"], trial["end"]])
    assert_allclose(trial["heights"], heights)
    assert 0 < trial["violation"] == pytest.approx(np.ptp(heights))

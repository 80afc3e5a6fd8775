"""Codes such as -9 for "no record" are points of their own."""

import tomllib
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeRegressor

import pdpreport
from pdpreport.compute.declaring import suspect_codes
from pdpreport.compute.distributions import describe_series
from tests.support import assert_matches_loop, feature_row, html_text, loop_pd, messages, rows_of, run_cli

RANDOM = np.random.default_rng(0)
MONTHS = RANDOM.integers(1, 120, 1_500)
CODES = RANDOM.choice([0, -9, -7, 999], 1_500, p=[0.7, 0.15, 0.1, 0.05])
ROWS = pd.DataFrame(
    {
        "months": np.where(CODES == 0, MONTHS, CODES),
        "other": MONTHS * (CODES == 0) + RANDOM.normal(0, 5, 1_500),
    }
)
SPECIAL = {"-9": "no record", "-7": "never", "999": ""}


def model(rows):
    amount = 0.01 * rows["months"] * (1 + rows["other"] / 200)
    return (
        amount.mask(rows["months"] == -9, 3.0)
        .mask(rows["months"] == -7, 2.0)
        .mask(rows["months"] == 999, -1.0)
    )


Y = model(ROWS) + RANDOM.normal(size=1_500)


def explain(rows=ROWS, special=SPECIAL, **settings):
    config = {"features": {"months": {"special": special, "expect": "increasing", "unit": "months"}}}
    return pdpreport.explain(model, rows, Y, config=config, **settings)


@pytest.fixture(scope="module")
def coded():
    return explain(pairs=[("months", "other")], by="months", samples={"later": (ROWS[:500], Y[:500])})


def test_each_code_is_a_point_and_the_grid_keeps_to_the_amounts(coded):
    curve = rows_of(coded, "pd", "months")
    assert curve["value"].tolist()[-3:] == [-9, -7, 999]
    assert curve["value"][:-3].between(1, 119).all()
    assert_matches_loop(coded.table("pd"), model, ROWS)
    assert rows_of(coded, "ale", "months")["value"].between(1, 119).all()
    assert (feature_row(coded, "months")["shape"], coded.passed) == ("linear", True)


@pytest.mark.parametrize("table", ["binned", "actuals", "rating"])
def test_no_bin_pools_a_code_with_amounts(coded, table):
    bins = rows_of(coded, table, "months")
    bins = bins[bins["name"] == "main"] if table == "actuals" else bins
    for code, (_, row) in zip((-9, -7, 999), bins.tail(3).iterrows(), strict=True):
        assert (row["rows"], row["actual"]) == ((code == CODES).sum(), pytest.approx(Y[code == CODES].mean()))
    assert bins["rows"].sum() == len(ROWS)


def test_importance_and_the_level_count_each_code_by_its_rows(coded):
    at_own_values = loop_pd(model, ROWS, "months", values := np.unique(ROWS["months"]))[
        np.searchsorted(values, ROWS["months"])
    ]
    assert feature_row(coded, "months")["importance"] == pytest.approx(at_own_values.std())


def test_a_code_has_its_own_segment_and_its_own_cells(coded):
    assert coded.table("compared").query("name == 'code -9' and feature == 'months'")["value"].tolist() == [
        -9
    ]
    cells = coded.table("pairs").query("value_a == -9 and supported")
    assert 0 < len(cells) < 8
    assert cells["value_b"].abs().max() < 25


def test_the_pages_name_the_codes(coded, tmp_path):
    text = html_text(coded, tmp_path, detail="full")
    assert "is at 3.00 for “no record” (−9), 2.00 for “never” (−7) and −1.00 for code 999." in text
    assert "no record (−9) never (−7) code 999" in text
    assert "leaves out its special codes" in text
    assert not messages(coded, "special-values")


def test_undeclared_codes_break_the_check_and_are_found():
    report = explain(special=None)
    assert not report.passed
    assert "In months, −9, −7 and 999 may be codes" in messages(report, "special-values")
    assert not messages(explain(special=[]), "special-values")


def test_a_code_among_the_amounts_and_beside_gaps(tmp_path):
    rows = pd.DataFrame(
        {"x": np.r_[np.arange(-100.0, 101), np.zeros(50), [np.nan] * 20], "z": np.arange(271) % 7}
    )

    def jumps(rows):
        return rows["x"].mask(rows["x"] == 0, 500).fillna(-300) * (1 + rows["z"])

    config = {"features": {"x": {"special": 0, "expect": "increasing", "holds_for": "real rows"}}}
    report = pdpreport.explain(
        jumps, rows, config=config, grid_points=5, percentiles=(0, 100), pairs=[("x", "z")]
    )
    assert rows_of(report, "pd", "x")["value"].tolist()[:-1] == [-100, -50, 50, 100, 0]
    assert report.passed
    assert "for code 0 and" in html_text(report, tmp_path)


def test_a_baseline_that_ran_through_the_codes_does_not_lend_its_grid():
    report = explain(baseline=explain(special=None))
    assert rows_of(report, "pd", "months")["value"].tolist()[-3:] == [-9, -7, 999]
    assert rows_of(report, "pd", "months")["value"][:-3].min() > 0
    assert report.table("changes")["max_change"].max() == 0


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([-9] * 30 + [-8] * 5 + [-7] * 9 + list(range(80)), (-9, -8, -7)),
        ([-1] * 300 + list(range(1, 400)), (-1,)),
        ([-999] * 9 + list(range(-30, 30)) * 3, (-999,)),
        ([-999] * 9 + list(range(-2, 30)) * 3, (-999,)),
        ([-999.9] * 9 + list(np.linspace(-5, 40, 300)), (-999.9,)),
        ([9998, 9999] * 5 + list(range(60)), (9998, 9999)),
        (list(range(-3, 30)) * 9, ()),
        (list(range(18, 100)) * 9, ()),
        ([-1, 0, 1] * 50, ()),
        ([0] * 500 + list(range(100, 200)), ()),
        ([-9, *range(80)], ()),
        (list(np.random.default_rng(0).normal(3, 1, 5_000)), ()),
    ],
)
def test_which_values_look_like_codes(values, expected):
    assert suspect_codes(describe_series(pd.Series(values), "numeric", np.ones(len(values)))) == expected


@pytest.mark.parametrize(
    ("special", "message"),
    [
        ([-8], "special code -8 is not among the values of 'months'"),
        (["none"], "Write numbers"),
        (list(range(21)), "the limit is 20"),
        ({"-9": 3}, "special cannot be"),
    ],
)
def test_bad_codes_are_refused(special, message):
    with pytest.raises(pdpreport.PdpReportError, match=message):
        explain(special=special)


def test_init_proposes_them_and_the_results_verify_and_redraw(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    joblib.dump(DecisionTreeRegressor(max_depth=4).fit(ROWS, Y), "model.joblib")
    ROWS.to_csv("data.csv", index=False)
    run_cli("init", "model.joblib", "data.csv")
    assert tomllib.loads(Path("pdpreport.toml").read_text())["features"]["months"]["special"] == [-9, -7, 999]
    assert (
        run_cli("build", "model.joblib", "data.csv", "--config", "pdpreport.toml", "-o", "r.json").exit_code
        == 0
    )
    pdpreport.load("r.json", config={"report": {"title": "Without the codes"}}).save("again.json")
    assert run_cli("verify", "again.json", "model.joblib", "data.csv").exit_code == 0
    assert "“none” (−9)" in html_text(
        pdpreport.load("r.json", config={"features": {"months": {"special": {**SPECIAL, "-9": "none"}}}}),
        tmp_path,
    )
    with pytest.warns(pdpreport.PdpReportWarning, match="special of months"):
        pdpreport.load("r.json", config={"features": {"months": {"special": [-9]}}})


def test_a_pair_whose_values_are_all_codes_can_be_plotted():
    report = explain(values={"months": [-9, -7]}, pairs=[("months", "other")])
    ax = report.plot(("months", "other"), Figure().subplots())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["no record (−9)", "never (−7)"]

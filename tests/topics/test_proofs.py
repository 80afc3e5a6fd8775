"""A check for any input passes only with a proof, and a refutation shows two made-up inputs."""

import json
from xml.etree import ElementTree

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, SplineTransformer
from sklearn.tree import DecisionTreeRegressor

import pdpreport
from pdpreport import PdpReportError, PdpReportWarning
from tests.support import edited, fields_of, html_text, library, messages, run_cli

RANDOM = np.random.default_rng(0)
WIDE = pd.DataFrame(RANDOM.uniform(0, 10, (300, 2)), columns=["a", "b"])
ROWS = WIDE[WIDE.b < 7].reset_index(drop=True)
# Rises with a, but for a fall of 4 where no row of the table lies.
CORNER = DecisionTreeRegressor().fit(WIDE, (WIDE.a > 5) * np.where(WIDE.b > 8, -4.0, 1.0))
RISING = RandomForestRegressor(3, max_depth=4, monotonic_cst=[1, 0], random_state=0).fit(
    WIDE, WIDE.a + WIDE.b
)


def config(holds_for="any input", up_to=None, **keys):
    waiver = {
        "check": "increasing",
        "feature": "a",
        "reason": "Known.",
        "approver": "Board",
        "until": "2999-01-01",
    }
    return {
        "features": {"a": {"expect": "increasing", "holds_for": holds_for} | keys},
        "waivers": [waiver | {"up_to": up_to}] if up_to else [],
    }


def explain(model, config=None, rows=ROWS, **more):
    return pdpreport.explain(model, rows, config=config, pairs=[], grid_points=5, jobs=1, **more)


def only(report, table):
    (row,) = report.table(table).itertuples()
    return row


@pytest.fixture(scope="module")
def refuted():
    return explain(CORNER, config())


def test_a_fall_that_no_row_meets_is_refuted(refuted, tmp_path):
    assert explain(CORNER, config("every row")).passed
    check, proof = only(refuted, "checks"), only(refuted, "proofs")
    assert (check.status, check.value, check.limit) == ("failed", 4, 0)
    assert (proof.outcome, proof.step, proof.bound) == ("refuted", 4, 4)
    assert CORNER.predict(pd.DataFrame([proof.before, proof.after])).tolist() == [0, -4]
    assert proof.before["a"] < proof.after["a"]
    assert proof.before["b"] == proof.after["b"]
    assert not ROWS.isin([*proof.before.values(), *proof.after.values()]).any(axis=None)
    page = html_text(refuted, tmp_path)
    assert f"a {proof.before['a']:g} {proof.after['a']:g}" in page
    assert f"Both have: b {proof.before['b']:g}." in page


def test_other_formats_have_the_refutation(refuted, tmp_path):
    refuted.save(tmp_path / "checks.xml")
    (failure,) = ElementTree.parse(tmp_path / "checks.xml").iter("failure")
    assert "for any input" in failure.text
    assert "made-up input it falls by 4" in failure.text
    refuted.save(tmp_path / "out.xlsx")
    sheet = pd.read_excel(tmp_path / "out.xlsx", "proofs", engine="openpyxl")
    assert json.loads(sheet["before"][0]) == only(refuted, "proofs").before


@pytest.mark.parametrize(("tolerance", "status"), [(3.9, "failed"), (4, "passed")])
def test_a_tolerance_is_held_against_the_largest_fall(tolerance, status):
    check = only(explain(CORNER, config(tolerance=tolerance)), "checks")
    assert (check.status, check.value) == (status, 4)


def test_a_waiver_must_cover_every_input():
    assert only(explain(CORNER, config(up_to=4)), "checks").status == "waived"
    assert only(explain(CORNER, config(up_to=3.9)), "checks").status == "failed"
    check = only(explain(LinearRegression().fit(ROWS, -ROWS.a), config(up_to=1e9)), "checks")
    assert check.status == "failed"
    assert "a breach of any size is not ruled out" in check.detail


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: lambda rows: rows.a, "neither trees nor coefficients"),
        (
            lambda: make_pipeline(SplineTransformer(extrapolation="linear"), LinearRegression()).fit(
                ROWS, ROWS.a
            ),
            "SplineTransformer",
        ),
        (
            lambda: make_pipeline(
                FunctionTransformer(np.sqrt), RandomForestRegressor(1, max_depth=1, bootstrap=False)
            ).fit(ROWS, ROWS.a > 1),
            "root",
        ),
        (
            lambda: (
                library("lightgbm")
                .LGBMRegressor(n_estimators=1, linear_tree=True, verbose=-1)
                .fit(ROWS, ROWS.a)
            ),
            "linear models",
        ),
    ],
)
def test_what_cannot_be_proved_does_not_pass(make, reason):
    report = explain(make(), config(up_to=5))
    assert only(report, "proofs").outcome == "undecided"
    assert only(report, "checks").status == "not tested"
    assert reason in only(report, "checks").detail


def test_a_slope_is_refuted_no_further_out_than_it_takes():
    proof = only(explain(LinearRegression().fit(ROWS, -ROWS.a), config(tolerance=50)), "proofs")
    assert 50 < proof.step == pytest.approx(proof.after["a"] - proof.before["a"])
    assert proof.step < 1_000


def test_a_feature_that_others_follow_is_undecided():
    rows = ROWS.assign(twice=2 * ROWS.a)
    model = LinearRegression().fit(rows, rows.a)
    tied = config()
    tied["features"]["twice"] = {"formula": "2 * a"}
    report = explain(model, tied, rows)
    assert (only(report, "proofs").outcome, only(report, "checks").status) == ("undecided", "not tested")
    assert "twice" in only(report, "proofs").reason


def test_the_rows_can_fail_what_is_undecided():
    report = explain(lambda rows: -rows.a, config())
    assert (only(report, "proofs").outcome, only(report, "checks").status) == ("undecided", "failed")


@pytest.mark.parametrize("scale", ["response", "link", "relativity"])
@pytest.mark.parametrize(("shown", "outcome"), [("True", "proved"), ("False", "refuted")])
def test_it_is_about_the_class_that_is_shown(shown, outcome, scale):
    model = make_pipeline(FunctionTransformer(np.log1p), LogisticRegression()).fit(ROWS, ROWS.a > 5)
    proof = only(explain(model, config(), outputs=[shown], scale=scale), "proofs")
    assert (proof.output, proof.outcome) == (shown, outcome)


def test_a_declared_constraint_is_proved_unasked(tmp_path):
    report = explain(RISING)
    assert only(report, "proofs").outcome == "proved"
    assert "proved to be increasing for any input" in html_text(report, tmp_path)
    assert explain(CORNER).table("proofs").empty


def test_a_constraint_that_only_a_made_up_input_breaks(tmp_path):
    fitted = WIDE.assign(a=np.where(WIDE.a < 1, 0, WIDE.a - 5))
    model = library("lightgbm").LGBMRegressor(
        n_estimators=5, monotone_constraints=[1, 0], zero_as_missing=True, verbose=-1
    )
    model.fit(fitted, np.where(fitted.a == 0, 9, fitted.a))
    report = explain(model, rows=fitted[fitted.a > 1])
    proof = only(report, "proofs")
    assert (proof.outcome, proof.before["a"]) == ("refuted", 0)
    assert "made-up input" in messages(report, "constraint-broken")
    page = html_text(report, tmp_path)
    assert "Two made-up inputs" in page
    assert "constrained to be increasing. For a made-up" in page
    # As a special code, the zero is no amount.
    coded = explain(model, {"features": {"a": {"special": [0]}}}, rows=fitted)
    assert only(coded, "proofs").outcome == "proved"


def test_levels_are_proved_in_their_order_and_beyond_the_table():
    rows = ROWS.assign(a=np.array(["low", "mid", "top"])[(ROWS.a // 3.4).astype(int)])
    encoder = make_column_transformer((OneHotEncoder(), ["a"]), remainder="passthrough")
    model = make_pipeline(encoder, DecisionTreeRegressor()).fit(rows, (rows.a == "top") * 2.0)
    for order, outcome in [(["low", "mid", "top"], "proved"), (["low", "top", "mid"], "refuted")]:
        assert only(explain(model, config(order=order), rows), "proofs").outcome == outcome
    proof = only(explain(model, config(expect="flat"), rows[rows.a != "top"]), "proofs")
    assert (proof.outcome, proof.step) == ("refuted", 2)
    assert "top" in (proof.before["a"], proof.after["a"])


def test_no_row_is_shown():
    rows = pd.DataFrame(
        {"a": np.arange(40) % 2, "b": np.arange(40) // 2 % 2, "who": [f"P{at}" for at in range(40)]}
    )
    encoder = make_column_transformer(
        ("passthrough", ["a", "b"]), (OneHotEncoder(handle_unknown="ignore"), ["who"])
    )
    model = make_pipeline(encoder, DecisionTreeRegressor()).fit(rows, -rows.a * rows.b)
    proof = only(explain(model, config(), rows), "proofs")
    inputs = pd.DataFrame([proof.before, proof.after])
    assert model.predict(inputs).tolist() == [0, -1]
    assert inputs[["a", "b"]].astype(float).merge(rows[["a", "b"]].astype(float)).empty
    assert proof.before["who"] not in set(rows["who"])
    # Of two categories, every input is some row.
    flags = only(explain(model, config(expect="flat"), rows, categorical=["a", "b"]), "proofs")
    assert (flags.outcome, list(flags.before)) == ("refuted", ["a"])


def test_an_offset_leaves_the_direction_and_lifts_the_bound():
    rows = WIDE.assign(start=RANDOM.normal(size=300))
    model = library("xgboost").XGBRegressor(n_estimators=3, max_depth=2, objective="count:poisson", n_jobs=1)
    model.fit(WIDE, WIDE.a // 5, base_margin=rows["start"] * 0)
    assert only(explain(model, config(), rows, offset="start"), "proofs").outcome == "proved"
    proof = only(explain(model, config(expect="flat", tolerance=50), rows, offset="start"), "proofs")
    assert proof.outcome != "proved"
    assert np.isnan(proof.bound)


def test_a_baselines_check_cannot_be_loosened_unseen(tmp_path):
    explain(RISING, config()).save(tmp_path / "old.json")
    report = explain(CORNER, config("every row"), baseline=tmp_path / "old.json")
    assert report.table("checks")["status"].tolist() == ["failed", "passed"]
    assert only(report, "proofs").outcome == "refuted"
    assert explain(CORNER, config("every row", up_to=4), baseline=tmp_path / "old.json").passed
    explain(RISING, config("every row")).save(tmp_path / "weak.json")
    assert len(explain(RISING, config(), baseline=tmp_path / "weak.json").table("checks")) == 1


def test_redrawing_neither_proves_nor_loosens(refuted, tmp_path):
    explain(RISING, config("every row")).save(tmp_path / "rows.json")
    assert only(pdpreport.load(tmp_path / "rows.json", config=config()), "checks").status == "not tested"
    refuted.save(tmp_path / "refuted.json")
    for weaker in ("every row", "average"):
        with pytest.warns(PdpReportWarning, match="any input"):
            assert not pdpreport.load(tmp_path / "refuted.json", config=config(weaker)).passed
    assert not pdpreport.load(tmp_path / "refuted.json", config=config(tolerance=5)).passed


def test_verify_covers_every_field_of_a_proof(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    joblib.dump(CORNER, "model.joblib")
    ROWS.to_csv("data.csv", index=False)
    (tmp_path / "c.toml").write_text('[features.a]\nexpect = "increasing"\nholds_for = "any input"\n')
    given = "model.joblib", "data.csv"
    assert run_cli("build", *given, "--config", "c.toml", "--grid-points", 3, "-o", "r.json").exit_code == 1
    assert run_cli("verify", "r.json", *given).exit_code == 0
    document = json.loads((tmp_path / "r.json").read_text(encoding="utf-8"))
    paths = fields_of(document["explanation"]["trials"][0]["proof"], ("explanation", "trials", 0, "proof"))
    for path in paths:
        (tmp_path / "edited.json").write_text(json.dumps(edited(document, path)))
        assert run_cli("verify", "edited.json", *given).exit_code != 0, path
    document["explanation"]["trials"][0]["proof"]["outcome"] = "proved"
    (tmp_path / "edited.json").write_text(json.dumps(document))
    with pytest.raises(PdpReportError, match="does not follow"):
        pdpreport.load("edited.json")

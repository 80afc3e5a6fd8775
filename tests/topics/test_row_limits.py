"""The limits on the rows' changes and on new rows, and the baseline model from the command line."""

import json
import re
import tomllib
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import pdpreport
from pdpreport import PdpReportError, PdpReportWarning
from tests.compute.statistics.test_scores import QUICK, RISK, loans, new, old, quantile
from tests.support import at_threshold, edited, html_text, library, run_cli

MAIN, LATER = loans(200), loans(900, 1)
LIMITS = {"max_flipped_share": 0.5, "max_row_change": 0.5, "min_fit": 0.6, "max_psi": 0.5}
WHOLE = {"samples": {"later": LATER}, "baseline_model": old, "cutoff": 0.4}
BUILD = ["build", "model.joblib", "data.csv", "--target", "y", "--grid-points", "4", "--jobs", "1"]


def explain(checks, waivers=(), **options):
    return pdpreport.explain(
        new, *MAIN, config={"checks": checks, "waivers": list(waivers)}, **RISK, **options
    )


def statuses(report):
    return report.table("checks").set_index("check")["status"].to_dict()


def waiver(check, up_to):
    return {
        "check": check,
        "up_to": up_to,
        "reason": "Meant.",
        "approver": "Committee",
        "until": "2999-01-01",
    }


@pytest.fixture(scope="module")
def passing():
    return explain(LIMITS, **WHOLE)


def test_each_value_is_that_of_the_held_out_rows(passing):
    rows, y, weights = LATER
    expected = {
        "max_flipped_share": np.average((new(rows) >= 0.4) != (old(rows) >= 0.4), weights=weights),
        "max_row_change": quantile(abs(new(rows) - old(rows)), weights, 0.99),
        "min_fit": roc_auc_score(y, new(rows), sample_weight=weights),
        "max_psi": max(*passing.table("stability")["psi"], *passing.table("score_stability")["psi"]),
    }
    assert passing.table("checks").set_index("check")["value"].to_dict() == pytest.approx(expected)
    assert statuses(passing) == dict.fromkeys(LIMITS, "passed")


def test_redrawing_tightens_and_never_eases(passing, tmp_path):
    passing.save(tmp_path / "out.json")
    tight = {"max_flipped_share": 0.01, "max_row_change": 0.01, "min_fit": 0.95, "max_psi": 0.001}
    failing = pdpreport.load(tmp_path / "out.json", config={"checks": tight})
    failing.save(tmp_path / "failed.json", tmp_path / "checks.xml")
    assert ElementTree.parse(tmp_path / "checks.xml").getroot().get("failures") == "4"
    assert "Not passed: of 4 checks, 4 failed" in html_text(failing, tmp_path, detail="brief")
    with pytest.warns(PdpReportWarning, match="stricter"):
        eased = pdpreport.load(tmp_path / "failed.json", config={"checks": LIMITS})
    assert statuses(eased) == dict.fromkeys(LIMITS, "failed")


@pytest.mark.parametrize(("up_to", "status"), [(0.4, "waived"), (0.02, "failed")])
def test_waivers(up_to, status):
    tight = {"max_flipped_share": 0.01, "max_row_change": 0.01, "min_fit": 0.95, "max_psi": 0.001}
    report = explain(tight, [waiver(check, up_to) for check in tight], **WHOLE)
    assert statuses(report) == dict.fromkeys(LIMITS, status)


def test_limits_and_waivers_that_nothing_could_break():
    wide = {"max_flipped_share": 1, "max_row_change": 5, "min_fit": 0}
    assert statuses(explain(wide, **WHOLE)) == dict.fromkeys(wide, "not tested")
    assert statuses(explain({"min_fit": 0.95}, [waiver("min_fit", 0.95)], **WHOLE)) == {"min_fit": "failed"}


@pytest.mark.parametrize(
    ("options", "untested"),
    [
        ({"baseline_model": None}, {"max_flipped_share", "max_row_change"}),
        ({"cutoff": None}, {"max_flipped_share"}),
        ({"cutoff": 0.9999}, {"max_flipped_share"}),
        ({"samples": None}, {"min_fit", "max_psi"}),
        ({"samples": None, "data_role": "test"}, {"max_psi"}),
        ({"samples": {"later": LATER, "this month": LATER[0]}}, {"min_fit"}),
    ],
)
def test_what_was_not_tested_has_not_passed(options, untested):
    found = statuses(explain(LIMITS, **WHOLE | options))
    assert found == {check: "not tested" if check in untested else "passed" for check in LIMITS}


def test_a_month_beside_test_rows_is_judged_too():
    month = LATER[0], np.random.default_rng(0).permutation(LATER[1])
    assert statuses(explain({"min_fit": 0.6}, samples={"month": month}, data_role="test")) == {
        "min_fit": "failed"
    }


def test_a_first_release_excuses_only_the_limits_on_change():
    found = statuses(explain(LIMITS, first_release=True))
    assert [found[check] for check in LIMITS] == ["not applicable"] * 2 + ["not tested"] * 2


def test_a_sample_that_the_baseline_model_cannot_score_is_not_passed_over():
    rows, y = MAIN[0].assign(c=MAIN[0]["a"] ** 2), MAIN[1]
    model, earlier = (LogisticRegression().fit(table, y) for table in (MAIN[0], rows))
    config = {"checks": {"max_row_change": 0.9}}
    report = pdpreport.explain(
        model, rows, y, samples={"later": LATER}, baseline_model=earlier, config=config, **QUICK
    )
    assert statuses(report) == {"max_row_change": "not tested"}


def test_a_change_of_threshold_alone_does_not_pass_unseen():
    model, earlier = (at_threshold(LogisticRegression(), threshold=at).fit(*MAIN[:2]) for at in (0.3, 0.6))
    report = pdpreport.explain(
        model, *MAIN, baseline_model=earlier, config={"checks": {"max_flipped_share": 0.01}}, **QUICK
    )
    assert "different cut-offs" in report.table("checks")["detail"].item()
    assert not report.passed


def test_a_baselines_dropped_limits_are_judged(tmp_path):
    released = pdpreport.explain(old, *MAIN, config={"checks": LIMITS | {"min_fit": 0.95}}, **RISK)
    report = explain({"min_fit": 0.6}, baseline=released, **WHOLE)
    found = report.table("checks")
    assert found.query("status == 'failed'")[["check", "limit"]].to_numpy().tolist() == [["min_fit", 0.95]]
    assert len(found.query("status == 'passed'")) == 4
    stricter = explain(LIMITS | {"min_fit": 0.96}, baseline=released, **WHOLE | {"baseline_model": None})
    assert len(stricter.table("checks")) == 4
    assert "(--baseline-model)" in " ".join(stricter.table("checks")["detail"])
    # The baseline's own bands were stored, and are of the same rows.
    assert re.search(r"Baseline \d+ [\d.]+%", html_text(stricter, tmp_path))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline_model": old, "first_release": True}, "A first release has no baseline model"),
        ({"baseline_model": old, "challengers": {"baseline": old}}, "Give the challenger another"),
        ({"baseline_model": 3}, "The baseline model"),
        ({"cutoff": 40}, "Write 40% as 0.4"),
        ({"cutoff": float("nan")}, "cannot be nan"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(PdpReportError, match=message):
        explain({}, **options)


def test_beside_results_it_must_be_their_model(work):
    assert run_cli("build", "other.joblib", *BUILD[2:], "-o", "old.json").exit_code == 0
    flags = ["--baseline", "old.json", "-o", "new.json", "--baseline-model"]
    refused = run_cli(*BUILD, *flags, "model.joblib")
    assert (refused.exit_code, "is not the model on the record" in refused.output) == (2, True)
    assert run_cli(*BUILD, *flags, "other.joblib").exit_code == 0
    for given in ([], ["--baseline-model", "other.joblib"]):
        assert run_cli("verify", "new.json", "model.joblib", "data.csv", *given).exit_code == 0


def test_it_is_recorded_verified_and_in_every_file(work):
    pd.read_csv("data.csv")[20:].to_csv("later.csv", index=False)
    model, sample = ["--baseline-model", "other.joblib"], ["--sample", "later=later.csv"]
    outputs = [word for name in ("out.json", "out.docx", "out.xlsx", "out.md") for word in ("-o", name)]
    assert run_cli(*BUILD, *model, *sample, "--cutoff", "0.3", *outputs).exit_code == 0
    document = json.loads((work / "out.json").read_text(encoding="utf-8"))
    assert "--baseline-model other.joblib" in document["explanation"]["record"]["command"]
    assert any("get another decision" in paragraph.text for paragraph in docx.Document("out.docx").paragraphs)
    assert pd.read_excel("out.xlsx", "decisions", engine="openpyxl")["rows"].sum() == 220

    def verify(*given, results="out.json"):
        return run_cli("verify", results, "model.joblib", "data.csv", *given)

    assert verify(*model, *sample).output.endswith("Verified.\n")
    assert verify(*sample).output.endswith("Verified, but for the baseline model.\n")
    assert verify(*model).output.endswith("Verified, but for the sample later.\n")
    assert "Baseline model: DIFFERENT" in verify("--baseline-model", "model.joblib").output
    for path in (
        ("scores", 0, "bands", 0, "actual"),
        ("score_stability", 0, "psi"),
        ("affected", 0, "decisions", 1, "rows"),
        ("comparison", "whole", 0, "before", 0, 0),
        ("comparison", "fit", 0, "value"),
    ):
        (work / "edited.json").write_text(
            json.dumps(edited(document, ("explanation", *path))), encoding="utf-8"
        )
        assert "Numbers: DIFFERENT" in verify(*model, *sample, results="edited.json").output, path


def test_no_output_replaces_the_baseline_models_file(work):
    rows = pd.read_csv("data.csv")[["age"]]
    library("xgboost").XGBRegressor(n_estimators=2).fit(rows, rows["age"]).save_model("old.json")
    content = (work / "old.json").read_bytes()
    rows.to_csv("ages.csv", index=False)
    (work / "new.model.json").write_bytes(content)
    assert (
        "would replace"
        in run_cli(
            "build", "new.model.json", "ages.csv", "--baseline-model", "old.json", "-o", "old.json"
        ).output
    )
    report = pdpreport.explain(lambda rows: rows["age"], rows, baseline_model="old.json", **QUICK)
    with pytest.raises(PdpReportError, match="would replace the baseline model"):
        report.save("old.json")
    report.save("new.json")
    assert run_cli("render", "new.json", "-o", "old.json").exit_code == 2
    assert (work / "old.json").read_bytes() == content


def test_init_names_the_new_keys(work):
    run_cli("init", "model.joblib", "data.csv", "--cutoff", "0.3")
    text = (work / "pdpreport.toml").read_text(encoding="utf-8")
    assert tomllib.loads(text)["settings"] == {"cutoff": 0.3}
    assert all(f"# {check} = " in text for check in LIMITS)

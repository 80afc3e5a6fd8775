"""Every example runs on its real data."""

import email
import email.policy
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pdpreport
from examples import (
    bike_sharing,
    credit_special_codes,
    credit_validation,
    motor_relativities,
    penguins,
    titanic,
)
from examples.credit import ratio
from tests.support import assert_matches_loop, feature_row, messages, pdf_pages

CREDIT = Path(__file__).parents[1] / "examples" / "credit"


def run(*command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": ""}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_titanic(data_dir, tmp_path, monkeypatch):
    monkeypatch.setattr(
        sys, "argv", ["titanic.py", "--data", str(data_dir / "titanic.csv"), "--out", str(tmp_path)]
    )
    titanic.main()
    X, X_test, y, y_test = titanic.split(titanic.passengers(data_dir / "titanic.csv"))
    model, report = titanic.fit(X, y), pdpreport.load(tmp_path / "results.json")
    assert [model.score(X, y), model.score(X_test, y_test)] == pytest.approx([0.972, 0.787], abs=0.005)
    assert report.table("pd")["feature"].nunique() == 7
    assert_matches_loop(report.table("pd"), lambda rows: model.predict_proba(rows)[:, 1], X)
    assert feature_row(report, "pclass")["kind"] == "categorical"
    assert feature_row(report, "sex")["dependence"] == "low"
    assert feature_row(report, "fare")["partner"] == "pclass"


def test_penguins(data_dir, tmp_path):
    penguins.main(data_dir / "penguins.csv", tmp_path)
    curves = pdpreport.load(tmp_path / "results.json").table("pd").query("feature == 'island'")
    assert set(curves["output"]) == {"Adelie", "Chinstrap", "Gentoo"}
    assert list(curves.groupby("value")["pd"].sum()) == pytest.approx([1, 1, 1])
    assert "Adelie, Chinstrap and Gentoo" in " ".join(pdf_pages(tmp_path / "report.pdf")[0].split())


def test_bike_sharing(data_dir, tmp_path):
    bike_sharing.main(data_dir / "bike_hour.csv.gz", tmp_path)
    report = pdpreport.load(tmp_path / "results.json")
    assert feature_row(report, "temp")["partner"] == "atemp"
    assert tuple(report.table("pairs").loc[0, ["feature_a", "feature_b"]]) == ("hr", "workingday")
    assert "workingday hides opposite effects" in messages(report, "opposite-effects")
    assert "on the “2012” rows" in messages(report, "fit-differs")
    assert report.table("regions").query("feature == 'hr'")["rule"].str.contains("workingday").all()


def test_the_validators_pack(data_dir, tmp_path):
    credit_validation.main(data_dir / "german_credit.csv", tmp_path)
    report, pages = pdpreport.load(tmp_path / "results.json"), pdf_pages(tmp_path / "report.pdf")
    assert set(report.table("fit")["name"]) == {"main", "held out", "baseline", "scorecard", "female", "male"}
    assert report.passed
    assert "cannot be told apart from “scorecard”" in " ".join(pages[0].split())
    assert "Overview" in pages[1]
    assert len(pages) <= 17
    assert report.table("decisions").query("name == 'held out' and other == 'baseline'")["rows"].sum() == 300
    assert "“held out” rows get another decision" in " ".join(pages[0].split())


def test_motor_relativities(data_dir, tmp_path):
    motor_relativities.main(data_dir / "datacar.csv.gz", tmp_path)
    policies = motor_relativities.read(data_dir / "datacar.csv.gz")
    glm = motor_relativities.fit(policies)[0]
    coefficients = glm[1].coef_[:6]  # of the age bands, whose base is the third
    assert pdpreport.load(tmp_path / "results.json").table("double_lift")["rows"].sum() == len(policies)
    rating = pd.read_excel(tmp_path / "tables.xlsx", "rating").query("feature == 'agecat'")
    assert_allclose(rating["curve"], np.exp(coefficients - coefficients[2]), rtol=1e-9)
    assert_allclose(rating["weight"], policies.groupby("agecat")["exposure"].sum())
    assert_allclose(rating["actual"] * rating["weight"], policies.groupby("agecat")["numclaims"].sum())


def test_special_codes_in_word(data_dir, tmp_path):
    credit_special_codes.main(data_dir / "german_credit.csv", tmp_path)
    document = docx.Document(tmp_path / "report.docx")
    assert document.sections[0].header.paragraphs[0].text == "Model risk management: internal"
    assert "for “no record” (−9)" in "".join(document.element.xpath("//w:t/text()"))
    assert pdpreport.load(tmp_path / "results.json").passed


def test_a_ratio_undoes_a_constraint(data_dir, tmp_path):
    ratio.main(data_dir / "german_credit.csv", tmp_path)
    report = pdpreport.load(tmp_path / "results.json")
    assert set(report.table("recomputed")["feature"]) == {"amount", "months_loan_duration"}
    assert report.table("pd").query("feature == 'months_loan_duration'")["pd"].diff().min() > -1e-12
    assert list(report.table("checks")["status"]) == ["failed", "passed"]


def test_governance(data_dir, tmp_path):
    done = run("sh", CREDIT / "governance.sh", data_dir / "german_credit.csv", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith("Verified.\n")


def test_email(data_dir, tmp_path):
    assert run("sh", CREDIT / "email.sh", data_dir / "german_credit.csv", tmp_path).returncode == 0
    message = email.message_from_bytes((tmp_path / "report.eml").read_bytes(), policy=email.policy.default)
    assert [each.username for each in message["To"].addresses] == ["validation", "committee"]


def test_the_release_gate_passes_a_good_model_and_stops_a_worse_one(data_dir, tmp_path):
    def release(training=(), flags=()):
        data, model = data_dir / "german_credit.csv", tmp_path / "model.joblib"
        run("python", CREDIT / "train.py", data, model, *training)
        return run("sh", CREDIT / "release.sh", model, data, tmp_path, *flags)

    lost = run("sh", CREDIT / "release.sh", "model.joblib", "data.csv", tmp_path)
    assert (lost.returncode, "released.json" in lost.stderr) == (2, True)
    good = release(flags=["--first-release"])
    assert (good.returncode, good.stdout, good.stderr) == (0, "", "")
    released = (tmp_path / "released.json").read_bytes()
    assert pdpreport.load(tmp_path / "released.json").table("proofs")["outcome"].tolist() == ["proved"]
    assert release(["--worse"]).returncode == 1
    assert (tmp_path / "released.json").read_bytes() == released
    failed = pdpreport.load(tmp_path / "candidate.json").table("checks").query("status == 'failed'")
    assert pdpreport.load(tmp_path / "candidate.json").table("proofs")["outcome"].tolist() == ["refuted"]
    assert {"increasing", "max_change"} <= set(failed["check"])
    assert ElementTree.parse(tmp_path / "checks.xml").getroot().get("failures") == str(len(failed))
    assert len(pdf_pages(tmp_path / "report.pdf")) <= 14
    assert "Not passed" in (tmp_path / "summary.md").read_text(encoding="utf-8")

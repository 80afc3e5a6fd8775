"""A waiver accepts one named breach, up to a size and until a day."""

import datetime

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import pdpreport
from pdpreport import PdpReportError, PdpReportWarning
from tests.support import html_text, messages

ROWS = pd.DataFrame({"a": np.arange(60) % 10, "b": np.arange(60) // 10})
RISES = {"features": {"a": {"expect": "increasing"}}}
TODAY = datetime.date(2023, 11, 14)


@pytest.fixture(autouse=True)
def on_a_known_day(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")


def dips(rows):
    """Falls by 2 from 4 to 5."""
    return rows.a - 3.0 * (rows.a == 5) + rows.b


def waiver(**keys):
    usual = {"check": "increasing", "feature": "a", "up_to": 2, "until": TODAY}
    keys = usual | {"reason": "Fives are special.", "approver": "Risk committee"} | keys
    return {key: value for key, value in keys.items() if value is not None}


def explain(model, config, *waivers, **more):
    return pdpreport.explain(
        model, ROWS, config=config | {"waivers": list(waivers)}, pairs=[], jobs=1, **more
    )


@pytest.mark.parametrize(
    ("keys", "status", "is_unused"),
    [
        ({}, "waived", False),
        ({"up_to": 1.99}, "failed", False),
        ({"until": TODAY - datetime.timedelta(1)}, "failed", False),
        ({"feature": "b"}, "failed", True),
        ({"check": "decreasing"}, "failed", True),
    ],
)
def test_it_holds_for_its_own_breach_only(keys, status, is_unused):
    report = explain(dips, RISES, waiver(**keys))
    (check,) = report.table("checks").itertuples()
    assert (check.status, check.value, check.limit) == (status, pytest.approx(2), 0)
    assert report.passed == (status == "waived")
    assert bool(messages(report, "waiver-unused")) == is_unused


def test_one_that_is_not_needed_is_a_finding():
    report = explain(lambda rows: rows.a, RISES, waiver())
    assert list(report.table("checks").status) == ["passed"]
    assert messages(report, "waiver-unused")


def test_the_reports_own_date_does_not_revive_it():
    config = RISES | {"report": {"date": "2020-01-01"}}
    assert not explain(dips, config, waiver(until=datetime.date(2021, 1, 1))).passed


def test_it_is_on_record_and_outlives_its_day_there(tmp_path, monkeypatch):
    explain(dips, RISES, waiver()).save(tmp_path / "results.json")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    report = pdpreport.load(tmp_path / "results.json")
    assert list(report.table("checks").status) == ["waived"]
    text = html_text(report, tmp_path, detail="brief")
    assert all(part in text for part in ("Fives are special.", "Risk committee", "2023-11-14"))


def test_redrawing_adds_none(tmp_path):
    explain(dips, RISES).save(tmp_path / "results.json")
    with pytest.warns(PdpReportWarning, match="waivers"):
        assert not pdpreport.load(tmp_path / "results.json", config=RISES | {"waivers": [waiver()]}).passed


@pytest.mark.parametrize(
    ("features", "status"), [(["a"], "failed"), (["a", "b"], "waived"), ([None], "waived")]
)
def test_a_limit_on_all_curves_needs_each_breach_waived(features, status):
    waivers = [waiver(check="max_change", feature=name, up_to=10) for name in features]
    baseline, config = explain(lambda rows: rows.a + rows.b, {}), {"checks": {"max_change": 0.1}}
    report = explain(lambda rows: rows.a + rows.b + 1, config, *waivers, baseline=baseline)
    assert list(report.table("checks").status) == [status]


def test_it_does_not_stand_in_for_a_test():
    lost_baseline = explain(dips, {"checks": {"max_change": 0.1}}, waiver(check="max_change", feature=None))
    assert list(lost_baseline.table("checks").status) == ["not tested"]
    misfit = explain(dips, RISES, waiver(), y=-dips(ROWS))
    assert list(misfit.table("checks").status) == ["not tested"]


@pytest.mark.parametrize(("up_to", "status"), [(0.9999, "waived"), (5, "failed")])
def test_one_that_would_accept_any_probability_is_void(up_to, status):
    model = LogisticRegression(C=0.01).fit(ROWS, ROWS.a < 5)
    assert list(explain(model, RISES, waiver(up_to=up_to)).table("checks").status) == [status]


@pytest.mark.parametrize(
    "keys",
    [
        *({key: None} for key in ("check", "feature", "up_to", "reason", "approver", "until")),
        {"reason": " "},
        {"up_to": float("inf")},
        {"up_to": float("nan")},
        {"until": "soon"},
        {"check": "rising"},
    ],
    ids=str,
)
def test_one_that_is_incomplete_is_refused(keys):
    with pytest.raises(PdpReportError, match=next(iter(keys))):
        explain(dips, RISES, waiver(**keys))

"""From one release to the next: baselines, their checks, redrawing, and what a release job reads."""

import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import pdpreport
from pdpreport import PdpReportError, PdpReportWarning
from tests.support import html_text, run_cli

ROWS = pd.DataFrame({"a": np.arange(60) % 10, "b": np.arange(60) // 10})
LIMIT = {"checks": {"max_change": 1}}


def explain(model, config=None, rows=ROWS, **more):
    return pdpreport.explain(model, rows, config=config, pairs=[], jobs=1, **more)


def shifted(by):
    return lambda rows: rows.a + rows.b + by


def expects(**keys):
    return {"features": {"a": {"expect": "increasing"} | keys}}


def falls_for_some(rows):
    """By 9 for a sixth of the rows, while the average rises."""
    return rows.a * np.where(rows.b == 0, -1, 1)


def statuses(report):
    return list(report.table("checks").status)


def test_a_limit_on_change_needs_a_baseline_or_a_first_release():
    lost, first = explain(shifted(0), LIMIT), explain(shifted(0), LIMIT, first_release=True)
    assert (statuses(lost), lost.passed) == (["not tested"], False)
    assert (statuses(first), first.passed) == (["not applicable"], True)
    assert not explain(shifted(0), LIMIT, baseline=[]).passed
    with pytest.raises(PdpReportError, match="first release has no baseline"):
        explain(shifted(0), LIMIT, baseline=first, first_release=True)


def test_small_steps_do_not_add_up_unseen(tmp_path):
    explain(shifted(0), {"report": {"version": "1.0"}}).save(tmp_path / "first.json")
    explain(shifted(0.75)).save(tmp_path / "second.json")
    assert explain(shifted(1.5), LIMIT, baseline=tmp_path / "second.json").passed
    report = explain(shifted(1.5), LIMIT, baseline=[tmp_path / "first.json", tmp_path / "second.json"])
    assert (statuses(report), report.table("checks").value[0]) == (["failed"], pytest.approx(1.5))
    largest = report.table("changes").groupby("baseline").max_change.max()
    assert largest.to_dict() == pytest.approx({"1.0": 1.5, "second.json": 0.75})
    assert "second.json" in html_text(report, tmp_path)


@pytest.mark.parametrize(("slope", "status"), [(0.0, "passed"), (1.0, "failed")])
def test_an_input_that_was_removed_is_flat(slope, status):
    baseline = explain(lambda rows: rows.a + slope * (rows.b - 2.5))
    report = explain(lambda rows: rows.a, LIMIT, ROWS[["a"]], baseline=baseline)
    assert (statuses(report), report.table("checks").value[0]) == ([status], pytest.approx(2.5 * slope))


def test_a_change_at_a_code_that_nobody_declared():
    rows = pd.DataFrame({"a": np.append(np.linspace(-50, 50, 1_000), [7.0] * 3)})
    report = explain(
        lambda rows: rows.a + 5 * (rows.a == 7), LIMIT, rows, baseline=explain(lambda rows: rows.a, rows=rows)
    )
    assert (statuses(report), report.table("checks").value[0]) == (["failed"], pytest.approx(5))


def test_a_pass_names_what_it_leaves_out():
    rows = ROWS.assign(shop=list("xyz") * 20)
    baseline = explain(shifted(0), rows=rows, fixed="b")
    report = explain(shifted(0), LIMIT, rows.replace("z", "x"), baseline=baseline, fixed="b")
    assert report.passed
    assert all(part in report.table("checks").detail[0] for part in ("leaves out b", "levels of shop"))


@pytest.mark.parametrize(
    ("before", "now", "model"),
    [
        (expects(), {}, lambda rows: -rows.a),
        (expects(), expects(tolerance=10), lambda rows: -rows.a),
        (expects(), expects(expect="decreasing"), lambda rows: -rows.a),
        (expects(), expects(holds_for="average"), falls_for_some),
        (expects(), expects(special=[9]), lambda rows: rows.a % 9),
        (LIMIT, {}, shifted(2)),
        (LIMIT, {"checks": {"max_change": 3}}, shifted(2)),
        (LIMIT, LIMIT | {"features": {"a": {"max_change": 9}}}, lambda rows: 2 * rows.a - 4.5 + rows.b),
    ],
    ids=["dropped", "tolerance", "turned", "whom", "code", "limit dropped", "limit raised", "own limit"],
)
def test_a_check_that_was_given_up_is_judged_once_more(before, now, model):
    baseline = explain(shifted(0), before, first_release=True)
    report = explain(model, now, baseline=baseline)
    assert statuses(report).count("failed") == 1
    assert set(statuses(report)) <= {"failed", "passed"}
    assert explain(model, now, baseline=report).passed


def test_a_check_that_was_given_up_may_hold_or_be_waived(tmp_path):
    baseline = explain(shifted(0), expects())
    holding = explain(shifted(1), baseline=baseline)
    holding.save(tmp_path / "summary.md")
    assert statuses(holding) == ["passed"]
    assert "dropped" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    waiver = {"check": "increasing", "feature": "a", "up_to": 9, "until": "2999-01-01"}
    config = {"waivers": [waiver | {"reason": "It now counts down.", "approver": "Committee"}]}
    assert statuses(explain(lambda rows: -rows.a, config, baseline=baseline)) == ["waived"]


@pytest.mark.parametrize(
    "now", [expects(tolerance=1), expects(), expects(tolerance=1, holds_for="every row")]
)
def test_a_check_that_was_kept_or_tightened_is_judged_once(now):
    assert statuses(explain(shifted(0), now, baseline=explain(shifted(0), expects(tolerance=1)))) == [
        "passed"
    ]


def redrawn(report, folder, *configs):
    report.save(folder / "results.json")
    for config in configs:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PdpReportWarning)
            report = pdpreport.load(folder / "results.json", config=config)
        report.save(folder / "results.json")
    return report


def test_no_two_redrawings_turn_a_failure_into_a_pass(tmp_path):
    report = explain(falls_for_some, expects())
    eased = [{}, expects(tolerance=10), expects(holds_for="average"), expects(holds_for="every row")]
    eased += [expects(special=list(range(1, 10))), expects(tolerance=10, holds_for="every row")]
    for first in eased:
        for second in eased:
            assert not redrawn(report, tmp_path, first, second).passed, (first, second)


def test_redrawing_passes_nothing_that_needs_the_model(tmp_path):
    assert statuses(redrawn(explain(shifted(0)), tmp_path, expects())) == ["not tested"]
    assert statuses(redrawn(explain(shifted(0)), tmp_path, LIMIT)) == ["not tested"]
    report = explain(shifted(0), expects())
    assert statuses(redrawn(report, tmp_path, expects(holds_for="every row"))) == ["not tested"]


def test_redrawing_tightens_a_limit_and_never_loosens_it(tmp_path):
    baseline = explain(shifted(0))
    failing = explain(shifted(2), LIMIT, baseline=baseline)
    for config in ({}, {"checks": {"max_change": 3}}):
        assert not redrawn(failing, tmp_path, config).passed
    own = {"features": {name: {"max_change": 3} for name in "ab"}}
    assert not redrawn(failing, tmp_path, own).passed
    assert (
        statuses(redrawn(explain(shifted(2), own, baseline=baseline), tmp_path, LIMIT)).count("failed") == 2
    )


@pytest.mark.parametrize("way", ["path", "loaded", "in memory", "among several", "loaded later", "link"])
def test_no_way_of_saving_replaces_a_baseline(way, tmp_path):
    path, old = tmp_path / "released.json", explain(shifted(0))
    old.save(path)
    before = path.read_bytes()
    given = {"loaded": pdpreport.load(path), "in memory": old, "among several": [path, explain(shifted(1))]}
    report, target = explain(shifted(2), LIMIT, baseline=given.get(way, path)), path
    report.save(tmp_path / "candidate.json")
    if way == "loaded later":
        report = pdpreport.load(tmp_path / "candidate.json")
        assert run_cli("render", tmp_path / "candidate.json", "-o", path).exit_code == 2
    if way == "link":
        (target := tmp_path / "latest.json").symlink_to(path)
    with pytest.raises(PdpReportError, match="replace a baseline"):
        report.save(tmp_path / "other.md", target)
    assert path.read_bytes() == before
    assert not (tmp_path / "other.md").exists()


def test_junit_has_a_case_for_each_check(tmp_path):
    name = 'b <&> "\x07'
    waiver = {"check": "flat", "feature": name, "up_to": 5, "until": "2999-01-01"}
    config = LIMIT | {
        "features": {"a": {"expect": "increasing"}, name: {"expect": "flat"}, "c": {"expect": "decreasing"}},
        "waivers": [waiver | {"reason": "]]> known", "approver": "Committee"}],
    }
    rows = ROWS.rename(columns={"b": name}).assign(c=np.arange(60) % 3)
    explain(lambda rows: rows.sum(axis=1), config, rows).save(tmp_path / "checks.xml")
    (suite,) = ElementTree.parse(tmp_path / "checks.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "2", "0", "1"]
    assert {case.get("name"): case[0].tag for case in suite} == {
        "increasing, a": "system-out",
        'flat, b <&> "\\x07': "skipped",
        "decreasing, c": "failure",
        "max_change": "failure",
    }
    assert all(case.get("classname") for case in suite)


def test_the_command_turns_red_without_its_baseline(work):
    Path("gate.toml").write_text("[checks]\nmax_change = 0.001\n")

    def build(model, *flags):
        return run_cli(
            "build", model, "data.csv", "--config", "gate.toml", "--grid-points", 3, *flags
        ).exit_code

    assert build("model.joblib", "-o", "v1.json") == 1
    assert build("model.joblib", "--first-release", "-o", "v1.json") == 0
    assert build("other.joblib", "--first-release", "-o", "v2.json") == 0
    assert build("other.joblib", "--baseline", "v2.json", "-o", "v3.json") == 0
    both = "--baseline", "v1.json", "--baseline", "v2.json"
    assert build("other.joblib", *both, "-o", "v3.json") == 1
    assert build("other.joblib", *both, "-o", "v1.json") == 2


@pytest.mark.parametrize(
    "words",
    [
        "build m d -o r.json --config a.toml --config b.toml",
        "build m d -o r.json --rows=5 --rows 6",
        "render r.json -o r.md --detail full --detail brief",
        "verify r.json m d --target y --target z",
        "init m d -o a.toml --output b.toml",
    ],
)
def test_a_flag_that_takes_one_value_refuses_a_second(words):
    done = run_cli(*words.split())
    assert (done.exit_code, "given twice" in done.output) == (2, True)


@pytest.mark.parametrize(("bend", "statuses"), [(-2, ["failed", "passed"]), (2, ["passed", "passed"])])
def test_denying_a_formula_does_not_slip_an_expectation_through(bend, statuses):
    rows = pd.DataFrame({"age": np.random.default_rng(0).uniform(0, 1, 200)}).assign(
        square=lambda rows: rows.age**2
    )
    features = {"age": {"expect": "increasing"}}
    old = pdpreport.explain(
        lambda rows: rows.age + rows.square, rows, config={"features": features}, grid_points=5
    )
    config = {"features": features | {"square": {"formula": False}}}
    new = pdpreport.explain(
        lambda rows: rows.age + bend * rows.square, rows, config=config, baseline=old, grid_points=5
    )
    assert list(new.table("checks")["status"]) == statuses

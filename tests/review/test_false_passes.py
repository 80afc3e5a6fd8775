"""A check passes only if it was tested."""

from contextlib import nullcontext

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import pdpreport
from pdpreport import PdpReportError
from tests.support import messages, normal_frame

ROWS = normal_frame(300, "ab").assign(sex=["female", "male", "other"] * 100, w=np.linspace(1, 2, 300))
ENCODED = make_pipeline(
    make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["sex"]), ("passthrough", ["a"])),
    Ridge(),
).fit(ROWS, ROWS["a"] + (ROWS["sex"] == "male"))


def explain(model, rows=ROWS, *more, **settings):
    return pdpreport.explain(model, rows, *more, grid_points=5, pairs=[], **settings)


def status(report):
    (found,) = report.table("checks")["status"]
    assert report.passed == (found == "passed")
    return found


@pytest.mark.parametrize(
    ("model", "rows", "name", "expected"),
    [
        (ENCODED, ROWS.assign(sex=ROWS["sex"].str[0]), "sex", "not tested"),
        (ENCODED, ROWS.replace("male", "M"), "sex", "not tested"),
        (ENCODED, ROWS, "sex", "failed"),
        (ENCODED, ROWS, "w", "passed"),
        (lambda rows: rows["a"] + (rows["sex"] == "M"), ROWS, "sex", "not tested"),
        (lambda rows: rows["a"], ROWS, "sex", "passed"),
        (lambda rows: rows["a"] * rows.get("w", 1), ROWS, "w", "not tested"),
        (
            DecisionTreeRegressor().fit(ROWS[["a"]], ROWS["a"]),
            ROWS.assign(a=ROWS["a"] + 50),
            "a",
            "not tested",
        ),
    ],
    ids=range(8),
)
def test_flat_needs_a_column_that_is_not_in_doubt(model, rows, name, expected):
    config = {"features": {name: {"expect": "flat", "tolerance": 0.01}}}
    if model is ENCODED and "M" in set(rows["sex"]):
        config["features"][name]["tolerance"] = 0.5  # what it does know lies within this
    assert status(explain(model, rows, None, "w", config=config)) == expected


@pytest.mark.parametrize(
    ("rows", "settings", "expected"),
    [
        (ROWS, {"fixed": "b"}, "not tested"),
        (ROWS, {"features": "a"}, "not tested"),
        (ROWS.drop(columns="b"), {}, "passed"),
    ],
)
def test_a_curve_that_is_left_out_is_neither_unchanged_nor_removed(rows, settings, expected):
    old = explain(lambda rows: rows["a"])
    report = explain(
        lambda rows: rows["a"], rows, baseline=old, config={"checks": {"max_change": 0.1}}, **settings
    )
    assert status(report) == expected
    assert ("removed" in messages(report, "baseline-structure")) == (expected == "passed")


def test_a_curve_that_the_baseline_left_out_is_not_called_added():
    report = explain(lambda rows: rows["a"], baseline=explain(lambda rows: rows["a"], fixed="b"))
    assert messages(report, "baseline-structure").endswith("for lack of a curve in the baseline: b.")


@pytest.mark.parametrize("levels", [0, 130])
def test_a_change_outside_the_chart_is_a_finding_and_the_limit_keeps_its_meaning(levels):
    rows = ROWS[["a"]].assign(x=np.arange(300))
    if levels:  # the rarest comes last
        rows["x"] = [f"level {number}" for number in [*np.arange(299) % (levels - 1), levels]]
    last = rows["x"].iloc[-1]
    old = explain(lambda rows: rows["a"], rows)
    new = explain(
        lambda rows: rows["a"] + 5 * (rows["x"] == last),
        rows,
        baseline=old,
        config={"checks": {"max_change": 0.1}},
    )
    assert status(new) == "passed"
    assert f"Where x is {f'“{last}”' if levels else last}, " in messages(new, "change-beyond-chart")


@pytest.mark.parametrize(
    ("names", "is_refused"), [(["bad", "good"], True), ({"1": "Good"}, True), (["good", "default"], False)]
)
def test_a_baseline_with_swapped_class_names_is_refused(names, is_refused):
    model = LogisticRegression().fit(ROWS[["a"]], (ROWS["a"] > 0) * 1)
    old = explain(model, class_names=["good", "bad"])
    with pytest.raises(PdpReportError, match="was the class") if is_refused else nullcontext():
        assert messages(explain(model, baseline=old, class_names=names), "baseline-change")


@pytest.mark.parametrize(("before", "now"), [(None, "w"), ("w", None)])
def test_a_baseline_without_the_runs_exposure_is_refused(before, now):
    with pytest.raises(PdpReportError, match="rates per unit of 'w'"):
        explain(ENCODED, baseline=explain(ENCODED, exposure=before), exposure=now)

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
    assert messages(report, "baseline-structure").startswith(
        "Not compared, for lack of a curve in the baseline: b."
    )


@pytest.mark.parametrize("levels", [0, 130])
def test_a_change_outside_the_chart_fails_the_limit(levels):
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
    assert (status(new), new.table("checks").value[0]) == ("failed", pytest.approx(5))
    assert f"where it is {f'“{last}”' if levels else f'{last} (a rare value)'}." in messages(
        new, "change-beyond-chart"
    )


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


def expects(name="a", **keys):
    return {"features": {name: {"expect": "increasing"} | keys}}


def test_a_groups_steady_slope_does_not_hide_within_the_tolerance():
    rows = ROWS[[]].assign(a=np.linspace(0, 1, 300), group=np.arange(300) % 5 == 0)
    report = explain(lambda rows: rows.a * np.where(rows.group, -1, 1), rows, config=expects(tolerance=0.1))
    (check,) = report.table("checks").itertuples()
    assert (check.status, check.value) == ("failed", pytest.approx(0.8, abs=0.2))
    assert "20%" in check.detail


@pytest.mark.parametrize(("holds_for", "expected"), [("real rows", "passed"), ("every row", "failed")])
def test_a_fall_that_no_real_row_takes_is_not_held_against_real_rows(holds_for, expected):
    rows = ROWS[[]].assign(a=np.linspace(0, 1, 300), b=np.linspace(0, 1, 300))
    rows["b"] += np.random.default_rng(0).uniform(0, 0.01, 300)  # an exact copy would follow a

    def model(rows):
        return rows.a - 0.02 * (rows.a > 0.1) - 8 * np.maximum(rows.a - rows.b - 0.2, 0)

    assert status(explain(model, rows, config=expects(tolerance=0.05, holds_for=holds_for))) == expected


def test_a_dip_among_the_few_rows_that_are_not_zero():
    rows = ROWS[["b"]].assign(a=np.maximum(np.arange(300.0) - 280, 0))
    report = explain(lambda rows: rows.a - 3 * (rows.a == 2), rows, config=expects(holds_for="real rows"))
    assert (status(report), report.table("checks").value[0]) == ("failed", pytest.approx(2))


def test_a_curve_that_is_drawn_falling_between_the_observed_values():
    rows = ROWS[[]].assign(a=np.append(np.linspace(0, 1, 150), np.linspace(9, 10, 150)))
    report = explain(lambda rows: rows.a - 20 * rows.a.between(4, 6), rows, config=expects())
    curve = report.table("pd").pd
    assert status(report) == "failed"
    assert report.table("checks").value[0] == pytest.approx((curve.cummax() - curve).max())


def test_what_cannot_fail_is_not_tested():
    model = LogisticRegression().fit(ROWS[["a"]], ROWS["a"] > 0)
    assert status(explain(model, config=expects(tolerance=2))) == "not tested"
    assert (
        status(explain(model, config={"checks": {"max_change": 5}}, baseline=explain(model))) == "not tested"
    )

    def scoring(rows):
        return model.predict_proba(rows[["a"]])[:, 1]

    for target, expected in ((1 * (ROWS["a"] > 0), "not tested"), (scoring(ROWS), "passed")):
        assert status(explain(scoring, ROWS, target, config=expects(tolerance=2))) == expected
    one_amount = ROWS.assign(a=[-9, 1, 1] * 100)
    assert status(explain(lambda rows: -rows.a, one_amount, config=expects(special=[-9]))) == "not tested"


@pytest.mark.parametrize("limit", [float("nan"), float("inf"), -1])
def test_a_limit_that_is_no_amount_is_refused(limit):
    for config in ({"checks": {"max_change": limit}}, expects(tolerance=limit)):
        with pytest.raises(PdpReportError, match=r"max_change|tolerance"):
            explain(ENCODED, config=config)


@pytest.mark.parametrize(
    "config", [expects(), expects("b", expect="flat"), {"checks": {"max_unlikely_share": 0.5}}]
)
def test_nothing_passes_for_a_model_that_is_worse_than_a_constant(config):
    assert status(explain(ENCODED, ROWS, ROWS["a"], config=config)) == "passed"
    assert status(explain(ENCODED, ROWS.assign(a=12 * ROWS["a"]), ROWS["a"], config=config)) == "not tested"

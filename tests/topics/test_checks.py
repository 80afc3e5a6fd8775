"""Expectations, limits and the comparison with a baseline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import pdpreport
from pdpreport import PdpReportError
from tests.support import html_text, messages, normal_frame, rows_of

ROWS = pd.DataFrame({"x": np.arange(200), "group": ["a", "a", "a", "b"] * 50})


def check(model, rows=ROWS, feature="x", **notes):
    report = pdpreport.explain(model, rows, config={"features": {feature: notes}})
    (row,) = report.table("checks").itertuples()
    assert report.passed == row.passed
    return row


def test_a_violation_outside_the_drawn_range_fails():
    row = check(lambda rows: rows["x"] - 8.0 * (rows["x"] == 198), expect="increasing")
    assert not row.passed
    assert "200 values were tried, from 0 to 199" in row.detail
    assert "falls by 7, between 197 and 198" in row.detail


def test_many_small_steps_the_wrong_way_add_up():
    def model(rows):
        return (rows["x"] - 150).abs() / 100

    assert not check(model, expect="increasing", tolerance=1.4).passed
    assert check(model, expect="increasing", tolerance=1.6).passed
    assert check(model, expect="decreasing", tolerance=0.5).passed


@pytest.mark.parametrize("holds_for", [None, "average", "real rows", "every row"])
def test_rows_that_break_the_rule_are_counted_when_the_average_holds(holds_for):
    def model(rows):
        return rows["x"] * np.where(rows["group"] == "a", 1, -1)

    row = check(model, expect="increasing", holds_for=holds_for)
    assert row.passed == (holds_for == "average")
    assert row.value == pytest.approx(0 if row.passed else 199, abs=1)
    assert "25%" in row.detail


def test_flat_covers_levels_and_the_missing_value_but_not_rounding():
    assert not check(lambda rows: rows["x"] + (rows["group"] == "b"), feature="group", expect="flat").passed
    gappy = ROWS.assign(x=ROWS["x"].mask(ROWS["x"] == 3))
    assert not check(lambda rows: 1.0 * rows["x"].isna(), gappy, expect="flat").passed
    assert check(
        lambda rows: (rows["x"] * 0.1 + 0.7 * (rows["group"] == "b")) - rows["x"] * 0.1, expect="flat"
    ).passed


def test_an_expectation_that_cannot_be_tested_does_not_pass():
    row = check(lambda rows: rows["x"], ROWS.assign(same=1), feature="same", expect="increasing")
    assert (row.passed, row.status) == (False, "not tested")
    with pytest.raises(PdpReportError, match="category without an order"):
        check(lambda rows: rows["x"], feature="group", expect="increasing")


def test_with_several_classes_an_expectation_names_one():
    rows = ROWS[["x"]] / 50
    model = LogisticRegression().fit(rows, pd.cut(ROWS["x"], 3, labels=["low", "mid", "high"]).astype(str))
    assert check(model, rows, expect="increasing", output="high").passed
    assert not check(model, rows, expect="increasing", output="mid").passed
    with pytest.raises(PdpReportError, match="must name one"):
        check(model, rows, expect="increasing")


@pytest.mark.parametrize(
    ("count", "link", "status"), [(500, 0, "passed"), (500, 9, "failed"), (20, 0, "not tested")]
)
def test_the_limit_on_unlikely_rows(count, link, status):
    rows = normal_frame(count, "ab").assign(b=lambda rows: rows["b"] + link * rows["a"])
    report = pdpreport.explain(lambda rows: rows["a"], rows, config={"checks": {"max_unlikely_share": 0.2}})
    assert list(report.table("checks")["status"]) == [status]
    assert report.passed == (status == "passed")


def test_changes_are_measured_on_the_old_grid_without_the_old_model(tmp_path):
    rows, config = normal_frame(300, "ab"), {"checks": {"max_change": 0.5}}
    old = pdpreport.explain(lambda rows: rows["a"] + rows["b"], rows, config=config, first_release=True)
    assert old.passed
    assert list(old.table("checks")["status"]) == ["not applicable"]
    old.save(tmp_path / "old.json")
    wider = rows.assign(a=rows["a"] * 2)
    new = pdpreport.explain(
        lambda rows: 3 * rows["a"] + rows["b"], wider, config=config, baseline=tmp_path / "old.json"
    )

    grid = rows_of(old, "pd", "a")["value"]
    assert list(rows_of(new, "pd", "a")["value"]) == list(grid)
    first = new.table("changes").iloc[0]
    assert first["feature"] == "a"
    assert [first["max_change"], first["mean_change"]] == pytest.approx(
        [2 * rows["a"].abs().max(), 2 * grid.abs().mean()]
    )
    assert not new.passed
    assert "The data has changed as well as the model" in messages(new, "baseline-change")
    assert "Baseline" in html_text(new, tmp_path)


def test_the_same_run_shows_no_change_even_on_another_grid():
    def model(rows):
        return rows["x"] ** 0.5

    again = pdpreport.explain(model, ROWS, grid_points=7, baseline=pdpreport.explain(model, ROWS))
    assert len(rows_of(again, "pd", "x")) == 7
    assert list(again.table("changes")["max_change"]) == [0, 0]
    assert "The model and the data are the same" in messages(again, "baseline-change")


def test_features_and_levels_that_came_or_went_are_listed(tmp_path):
    def model(rows):
        return rows["x"]

    old = pdpreport.explain(model, ROWS.assign(gone=ROWS["x"] % 7))
    new = pdpreport.explain(model, ROWS.replace("b", "c").assign(fresh=ROWS["x"] % 5), baseline=old)
    text = html_text(new, tmp_path)
    for sentence in (
        "Features added: fresh.",
        "Features removed: gone.",
        "Levels added to group: c.",
        "Levels removed from group: b.",
    ):
        assert sentence in text
    assert "The model is the same, but the data has changed." in text


@pytest.mark.parametrize(
    ("settings", "message"), [({"scale": "link"}, "response scale"), ({"outputs": [0]}, "outputs are '1'")]
)
def test_a_baseline_with_other_outputs_or_another_scale_is_refused(settings, message):
    rows = normal_frame(80, "ab")
    model = LogisticRegression().fit(rows, (rows["a"] > 0).astype(int))
    with pytest.raises(PdpReportError, match=message):
        pdpreport.explain(model, rows, baseline=pdpreport.explain(model, rows), **settings)


def test_flat_is_tried_on_every_level():
    rows = pd.DataFrame(
        {"x": np.arange(2_400) % 7, "shop": [f"s{number % 1_200}" for number in range(2_400)]}
    )
    config = {"features": {"shop": {"expect": "flat"}}}
    report = pdpreport.explain(lambda rows: 1.0 * (rows["shop"] == "s999"), rows, config=config, rows=20)
    assert not report.passed


def test_flat_is_not_granted_to_a_column_that_the_model_reads_as_dummies():
    rows = ROWS.join(pd.get_dummies(ROWS[["group"]], dtype=int)).assign(spare=1)
    model = LinearRegression().fit(rows[["x", "group_a", "group_b"]], rows["group_a"])
    assert check(model, rows, feature="group", expect="flat").status == "not tested"
    assert check(model, rows, feature="spare", expect="flat").status == "passed"


def test_an_output_that_is_one_classs_label_and_anothers_name_is_refused():
    model = LogisticRegression().fit(ROWS[["x"]], ROWS["x"] // 70)
    config = {"features": {"x": {"expect": "increasing", "output": "2"}}}
    with pytest.raises(PdpReportError, match="one class's label and another's name"):
        pdpreport.explain(model, ROWS, config=config, class_names=["1", "2", "3"])


def test_a_grid_that_the_rows_have_left_is_compared_but_not_drawn():
    old = pdpreport.explain(lambda rows: rows["x"], ROWS)
    new = pdpreport.explain(lambda rows: rows["x"] + 1, ROWS.assign(x=ROWS["x"] + 1_000), baseline=old)
    assert rows_of(new, "pd", "x")["value"].min() > 1_000
    assert list(rows_of(new, "changes", "x")["max_change"]) == pytest.approx([1])


@pytest.mark.parametrize(("spelling", "status"), [((False, True), "failed"), (("no", "yes"), "not tested")])
def test_a_flag_in_another_spelling_does_not_slip_through_max_change(spelling, status):
    old = pdpreport.explain(lambda rows: rows["x"], ROWS.assign(group=[0, 1] * 100))
    new = pdpreport.explain(
        lambda rows: rows["x"] + (rows["group"] == spelling[1]) - 0.5,
        ROWS.assign(group=list(spelling) * 100),
        baseline=old,
        config={"checks": {"max_change": 0.1}},
    )
    assert list(new.table("checks")["status"]) == [status]


def test_the_comparison_says_what_changed_and_nothing_else():
    config = {"report": {"version": "1"}}
    rows = normal_frame(200, "ab")
    old = pdpreport.explain(LinearRegression().fit(rows[["a"]], rows["b"]), rows, "b", config=config)
    new = pdpreport.explain(lambda rows: rows["a"], rows, baseline=old, config=config, rows=50)
    said = messages(new, "baseline-change")
    assert "The data is the same, and the model has changed." in said
    assert all(
        part in said for part in ("was LinearRegression", "Both are called version 1", "another sample")
    )

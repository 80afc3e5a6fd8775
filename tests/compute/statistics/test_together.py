"""ALE, groups and interactions against closed forms."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pdpreport
from tests.support import feature_row, html_text, messages, normal_frame, rows_of, with_value


def correlated(count, rho=0.9):
    return normal_frame(count, "ab").assign(b=lambda rows: rho * rows["a"] + np.sqrt(1 - rho**2) * rows["b"])


def test_with_correlation_and_interaction_ale_is_a_parabola_where_pd_is_flat():
    # For f = ab, the local effect of a is E[b | a] = rho * a, so ALE is rho * a² / 2. PD is a * E[b] = 0.
    report = pdpreport.explain(
        lambda rows: rows["a"] * rows["b"], correlated(10_000), rows="all", grid_points=9
    )
    ale = rows_of(report, "ale", "a").iloc[1:-1].astype({"value": float})
    gap = ale["ale"] - 0.9 * ale["value"] ** 2 / 2
    assert np.ptp(gap) < 0.03
    assert np.ptp(ale["ale"]) > 1
    assert np.ptp(rows_of(report, "pd", "a")["pd"]) < 0.1
    assert "For a and b, small moves of real rows (ALE) differ from the curve" in messages(
        report, "ale-disagrees"
    )


def test_for_an_additive_model_ale_has_the_shape_of_pd_and_raises_no_finding():
    report = pdpreport.explain(lambda rows: rows["a"] ** 3 + rows["b"], correlated(600))
    ale = rows_of(report, "ale", "a")
    assert np.ptp(ale["ale"] - ale["value"] ** 3) < 1e-9
    assert feature_row(report, "a")["dependence"] == "high"
    assert not messages(report, "ale-disagrees")


def test_ale_of_an_ordered_category_follows_its_order():
    sizes = pd.Categorical(["small", "large", "medium"] * 30, ["small", "medium", "large"], ordered=True)
    report = pdpreport.explain(lambda rows: rows["size"].cat.codes ** 2.0, pd.DataFrame({"size": sizes}))
    assert list(report.table("ale")["value"]) == ["small", "medium", "large"]
    assert_allclose(np.diff(report.table("ale")["ale"]), [1, 3])


def test_a_cluster_is_one_finding_and_is_strong_together():
    noise = normal_frame(600, [*"abcdef", "common", "other"])
    rows = (0.1 * noise[list("abcdef")]).add(noise["common"], axis=0).assign(other=noise["other"])

    def model(rows):
        return rows.sum(axis=1)

    report = pdpreport.explain(model, rows)
    assert list(report.table("findings")["code"]).count("dependent-cluster") == 1
    assert re.match(r"Cluster A holds \w, \w, \w and 3 more", messages(report, "dependent-cluster"))
    assert "the strongest alone shifts it by" in messages(report, "dependent-cluster")
    steps = report.table("groups").groupby("step")
    assert len(steps) == 10
    for _, step in steps:
        values = dict(zip(step["feature"], step["value"], strict=True))
        assert step["pd"].iloc[0] == pytest.approx(model(with_value(rows, **values)).mean())
        assert not (rows[list(values)] == pd.Series(values)).all(axis=1).any(), "a data row was stored"


def test_a_named_group_of_mixed_kinds_keeps_to_real_combinations():
    grade = np.random.default_rng(0).integers(0, 4, 400)
    rows = pd.DataFrame(
        {"name": np.array(list("dbac"))[grade], "years": grade * 3, "x": np.arange(400.0) % 7}
    )
    table = pdpreport.explain(
        lambda rows: rows["years"] + rows["x"], rows, groups={"school": ["name", "years"]}
    )
    steps = (
        table.table("groups")
        .query("group == 'school'")
        .pivot(index="step", columns="feature", values="value")
    )
    assert list(steps.itertuples(index=False)) == [("d", 0), ("b", 3), ("a", 6), ("c", 9)]


def test_a_ring_is_never_moved_through_its_empty_middle():
    turn = np.random.default_rng(0).uniform(0, 2 * np.pi, 1000)
    report = pdpreport.explain(lambda rows: rows["x"], pd.DataFrame({"x": np.cos(turn), "y": np.sin(turn)}))
    assert "Cluster A holds x and y" in messages(report, "dependent-cluster")
    assert all(np.hypot(*step["value"]) > 0.6 for _, step in report.table("groups").groupby("step"))


def test_an_additive_model_has_no_interaction(tmp_path):
    report = pdpreport.explain(
        lambda rows: rows["a"] ** 2 + np.sin(rows["b"]) + rows["c"], normal_frame(300, "abc")
    )
    assert list(report.table("interactions")["h"]) == [0, 0, 0]
    assert report.table("pairs").empty
    assert "give the predictions exactly" in html_text(report, tmp_path)


def test_opposite_effects_are_found_and_never_called_no_effect(tmp_path):
    rows = normal_frame(400, ["x", *"abcdefgh"]).assign(sign=[-1, 1] * 200)
    report = pdpreport.explain(
        lambda rows: rows["x"] * rows["sign"] + rows[list("abcdefgh")].sum(axis=1), rows
    )
    assert feature_row(report, "x")["importance"] == pytest.approx(0, abs=1e-12)
    assert re.search(r"sign hides opposite effects.* Likewise x\.", messages(report, "opposite-effects"))
    assert "rises for 50% of rows" in feature_row(report, "x")["summary"]
    assert "little or no effect" not in html_text(report, tmp_path)
    assert set(report.table("pairs").loc[0, ["feature_a", "feature_b"]]) == {"x", "sign"}


def test_a_pairs_empty_corners_are_masked_and_its_diagonal_is_not():
    report = pdpreport.explain(lambda rows: rows["a"] * rows["b"], correlated(1000, 0.95), pairs=[("a", "b")])
    cells = report.table("pairs")
    apart = (cells["value_a"] - cells["value_b"]).abs()
    assert cells["supported"][apart < 0.2].all()
    assert not cells["supported"][apart > 2].any()

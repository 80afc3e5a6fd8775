import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import pdpreport
from pdpreport import PdpReportError
from tests.support import (
    assert_matches_loop,
    feature_row,
    html_text,
    messages,
    normal_frame,
    rows_of,
    stored,
    with_value,
)


def mixed_rows(count=120):
    generator = np.random.default_rng(1)
    return normal_frame(count, ["x", "gappy"]).assign(
        gappy=lambda rows: rows["gappy"].mask(generator.random(count) < 0.2),
        whole=generator.integers(0, 1000, count),
        colour=generator.choice(["red", "green", "blue"], count),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(generator.integers(0, 400, count), "D"),
    )


def mixed_model(rows):
    red = (rows["colour"] == "red").to_numpy(dtype=float)
    return (
        np.sin(rows["x"]) * (1 + red)
        + rows["gappy"].fillna(3) * rows["whole"] / 500
        + rows["day"].dt.month * red
    )


def grid(column, **settings):
    rows = pd.DataFrame({"x": column})
    return list(pdpreport.partial_dependence(lambda rows: np.zeros(len(rows)), rows, **settings)["value"])


@pytest.mark.parametrize("kind", ["even", "quantile", "unique"])
def test_every_grid_equals_the_plain_loop_and_leaves_the_data_alone(kind):
    rows = mixed_rows(60)
    before = rows.copy()
    report = pdpreport.explain(mixed_model, rows, grid=kind, grid_points=7)
    assert_matches_loop(report.table("pd"), mixed_model, rows)
    assert_frame_equal(
        report.table("pd"), pdpreport.partial_dependence(mixed_model, rows, grid=kind, grid_points=7)
    )
    assert_frame_equal(rows, before)


def test_grids():
    hundred = np.arange(1, 101) + 0.5
    assert_allclose(grid(hundred, grid_points=4), [5.5, 35.5, 65.5, 95.5])
    assert grid(hundred**2, grid="quantile", grid_points=3, percentiles=(10, 90)) == [
        10.5**2,
        50.5**2,
        90.5**2,
    ]
    assert grid(hundred, grid="unique") == list(hundred)
    assert grid([3, 1, 2, 1]) == [1, 2, 3]
    assert grid(np.arange(1, 101), grid_points=5) == [5, 28, 50, 73, 95]
    assert grid(np.arange(100), values={"x": [2.5, -1]}) == [2.5, -1]
    assert_allclose(grid([1.5, np.nan, 2.5]), [1.5, 2.5, np.nan])


def test_a_mostly_zero_column_gets_a_grid_across_its_other_values():
    points = grid(np.r_[np.zeros(3000), np.arange(1.5, 90)], grid_points=10)
    assert (len(points), points[0]) == (10, 0)
    assert points[-1] > 80


def test_of_many_levels_all_are_listed_and_twenty_drawn(tmp_path):
    rows = pd.DataFrame({"x": np.repeat([f"level {n:02}" for n in range(30)], np.arange(30) + 2)})
    report = pdpreport.explain(lambda rows: rows["x"].str[-2:].astype(float), rows)
    assert list(report.table("pd")["value"]) == [f"level {n:02}" for n in range(30)]
    assert report.table("binned")["rows"].sum() == len(rows)
    assert "Not drawn: 10 other levels." in html_text(report, tmp_path)


def test_a_linear_model_gives_straight_lines_and_known_importances():
    rows = normal_frame(500, "abc").assign(b=lambda rows: np.exp(2 * rows["b"]))
    slopes = pd.Series({"a": 2.0, "b": -0.3, "c": 0.0})
    report = pdpreport.explain(lambda rows: rows @ slopes + 7, rows)
    for name, slope in slopes.items():
        curve = rows_of(report, "pd", name)
        assert_allclose(curve["pd"], rows.mean() @ slopes + 7 + slope * (curve["value"] - rows[name].mean()))
        assert_allclose(
            feature_row(report, name)["importance"], abs(slope) * rows[name].std(ddof=0), atol=1e-12
        )
        assert feature_row(report, name)["shape"] == ("linear" if slope else "flat")


def test_the_curve_is_the_mean_of_the_rows_own_curves_and_the_band_is_their_spread(tmp_path):
    rows = mixed_rows(50)
    report = pdpreport.explain(mixed_model, rows, features="x", grid_points=6, ice_lines=50)
    curve = report.table("pd")
    own = np.column_stack([mixed_model(with_value(rows, x=value)) for value in curve["value"]])
    lines = np.array(stored(report, tmp_path)["explanation"]["features"][0]["spread"]["lines"])[:, 0]
    assert_allclose(lines, own)
    assert_allclose(lines.mean(axis=0), curve["pd"])
    centred = own - own.mean(axis=1, keepdims=True) + own.mean()
    band = np.quantile(centred, [0.1, 0.9], axis=0, method="inverted_cdf")
    assert_allclose(report.table("spread")[["low", "high"]].T, band)


def test_whole_number_weights_equal_repeated_rows():
    rows = mixed_rows(70)
    weights = np.random.default_rng(2).integers(0, 4, len(rows))
    rows["y"] = mixed_model(rows) + np.arange(len(rows)) % 3
    settings = {"grid_points": 8, "min_rows": 1, "pairs": [("x", "colour")]}
    weighted = pdpreport.explain(mixed_model, rows, "y", weights, **settings)
    repeated = pdpreport.explain(mixed_model, rows.loc[rows.index.repeat(weights)], "y", **settings)
    for name in ("pd", "ale", "pairs", "interactions"):
        assert_frame_equal(weighted.table(name), repeated.table(name))
    # A heading leaves out what few rows stand behind, and a weight is no row.
    by_rows = {"binned": "rows", "spread": "unlikely_share", "features": ["unlikely_share", "summary"]}
    for name, differs in by_rows.items():
        assert_frame_equal(*(report.table(name).drop(columns=differs) for report in (weighted, repeated)))


@pytest.mark.parametrize("pair", [("x", "gappy"), ("colour", "whole"), ("day", "colour")])
def test_pairs_of_any_kinds_equal_the_plain_loop(pair):
    rows = mixed_rows(40)
    cells = pdpreport.explain(mixed_model, rows, pairs=[pair], grid_points=4).table("pairs")
    assert len(cells) >= 12
    for a, b, found in cells[["value_a", "value_b", "pd"]].itertuples(index=False):
        assert found == pytest.approx(mixed_model(with_value(rows, **{pair[0]: a, pair[1]: b})).mean())


def test_bins_equal_a_group_by():
    rows = mixed_rows(200)
    actual = (mixed_model(rows) + 1).mask(rows.index % 9 == 0)
    report = pdpreport.explain(mixed_model, rows, actual, features="gappy", min_rows=1)
    low, high = report.table("pd")["value"].agg(["min", "max"])
    edges = np.r_[-np.inf, np.linspace(low, high, 21)[1:-1], np.inf]
    keys = pd.cut(rows["gappy"], edges, labels=False).fillna(99)
    predicted, actuals = mixed_model(rows).groupby(keys), actual.groupby(keys)
    bins = report.table("binned")
    assert list(bins["rows"]) == list(predicted.size())
    assert_allclose(bins["predicted"], predicted.mean())
    assert_allclose(bins["predicted_sd"], predicted.std(ddof=0), atol=1e-12)
    assert_allclose(bins["actual"], actuals.mean())


@pytest.mark.slow
def test_a_sample_is_seeded_and_states_an_error_that_matches_its_scatter(tmp_path):
    rows, settings = normal_frame(3000, "ab"), {"rows": 300, "values": {"a": [1.0]}, "features": "a"}

    def model(rows):
        return rows["a"] + 5 * rows["b"]

    estimates = [
        pdpreport.partial_dependence(model, rows, seed=seed, **settings)["pd"][0] for seed in range(150)
    ]
    report = pdpreport.explain(model, rows, seed=3, **settings)
    assert report.table("pd")["pd"][0] == pytest.approx(estimates[3])
    stated = stored(report, tmp_path)["explanation"]["features"][0]["spread"]["sampling_error"]
    assert stated == pytest.approx(np.std(estimates), rel=0.2)
    assert "a random 300 of the 3,000 rows" in html_text(report, tmp_path)


def test_all_rows_means_all_rows_even_beyond_the_spreads_sample():
    rows = normal_frame(2500, "ab")

    def model(rows):
        return rows["a"] * rows["b"] ** 2

    assert_matches_loop(pdpreport.explain(model, rows, rows="all", grid_points=3).table("pd"), model, rows)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grid_point": 5}, "Did you mean 'grid_points'"),
        ({"grid": "log"}, "even, quantile or unique"),
        ({"grid_points": 10**9}, "<= 10000"),
        ({"percentiles": (0.05, 0.95)}, r"use \(5, 95\)"),
        ({"percentiles": (95, 5)}, "must rise"),
        ({"rows": 0}, "rows cannot be 0"),
        ({"pairs": [("x", "x")]}, "two different features"),
        ({"values": {"x": ["high"]}}, "values of 'x' do not suit"),
        ({"values": {"day": [3]}}, "Write dates as"),
        ({"breaks": {"x": [2, 1]}}, "must rise"),
        ({"breaks": {"colour": [1, 2]}}, "takes no breaks"),
        ({"pairs": [("x", "gappy")], "values": {"x": range(600), "gappy": range(600)}}, "360,000 cells"),
    ],
)
def test_bad_settings_name_the_cause(settings, message):
    with pytest.raises(PdpReportError, match=message):
        pdpreport.explain(mixed_model, mixed_rows(30), **settings)


def test_a_stated_sampling_error_is_in_the_units_of_the_features_own_output(tmp_path):
    def model(rows):
        return pd.DataFrame({"metres": rows["a"] + rows["b"], "microns": 1e6 * rows["b"]})

    report = pdpreport.explain(model, normal_frame(5_000, "ab"), features="a", rows=100)
    (feature,) = stored(report, tmp_path)["explanation"]["features"]
    assert feature["spread"]["sampling_error"] == pytest.approx(1 / 100**0.5, rel=0.25)
    assert "for metres" in messages(report, "sampling-error")

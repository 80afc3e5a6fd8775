"""Bands from refits, against the exact ones of a linear model and by simulation."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pdpreport
from pdpreport import PdpReportError
from tests.support import html_text, normal_frame, stored

ROWS = normal_frame(200, "ab")
Y = ROWS["a"] + np.random.default_rng(5).normal(size=200)


def explain(model, rows=ROWS, y=Y, *more, **settings):
    return pdpreport.explain(
        model, rows, y, *more, **{"refits": 15, "grid_points": 5, "pairs": []} | settings
    )


def least_squares(X, y, weights):
    slopes = np.linalg.lstsq(np.c_[X, np.ones(len(X))], y, rcond=None)[0]
    return lambda rows: rows["a"] * slopes[0] + rows["b"] * slopes[1]


@pytest.mark.slow
def test_a_band_covers_the_true_curve_and_is_not_much_wider_than_the_exact_one():
    covered, widths = [], []
    for seed in range(100):
        y = ROWS["a"] + np.random.default_rng(seed + 10).normal(size=200)
        report = explain(
            least_squares(ROWS, y, None),
            ROWS,
            y,
            fit=least_squares,
            features="a",
            grid_points=2,
            seed=seed,
            jobs=1,
        )
        band = report.table("uncertainty")
        apart = band["value"] - ROWS["a"].mean()
        covered.append(apart.between(band["low"], band["high"]).mean())
        exact = 2 * 1.96 * apart.abs() * np.linalg.inv(np.cov(ROWS.T) * 199)[0, 0] ** 0.5
        widths.append(((band["high"] - band["low"]) / exact).mean())
    assert np.mean(covered) >= 0.88
    assert 0.9 < np.mean(widths) < 1.4


def test_the_band_is_t_times_the_spread_of_the_refits_own_curves():
    fitted, weights = [], np.linspace(1, 3, 200)

    def fit(X, y, w):
        assert (len(X), X.index.is_unique, len(X.drop_duplicates())) == (100, True, 100)
        assert_allclose(w, pd.Series(weights, ROWS["a"])[X["a"]])
        fitted.append(Ridge().fit(X, y, sample_weight=w))
        return fitted[-1]

    model = Ridge().fit(ROWS, Y)
    band = (
        explain(model, ROWS, Y, weights, fit=fit, refits=5, jobs=1)
        .table("uncertainty")
        .query("feature == 'a'")
    )
    apart = band["value"] - np.average(ROWS["a"], weights=weights)
    assert_allclose(band["centred"], model.coef_[0] * apart)
    assert_allclose(
        band["high"] - band["centred"],
        2.776445 * np.std([each.coef_[0] for each in fitted], ddof=1) * apart.abs(),
        rtol=1e-6,
    )


def test_a_clone_is_seeded_and_leaves_the_model_alone():
    model = make_pipeline(StandardScaler(), RandomForestRegressor(3)).fit(ROWS, Y)
    before, weights = pickle.dumps(model), np.where(ROWS["a"] > 0, 1, 1e-3)
    first, second = (explain(model, ROWS, Y, weights, refits=3).table("uncertainty") for _ in range(2))
    pd.testing.assert_frame_equal(first, second)
    assert pickle.dumps(model) == before


@pytest.mark.slow
def test_worker_processes_give_the_same_band(monkeypatch):
    model = Ridge().fit(ROWS, Y)
    here = explain(model, refits=5, jobs=1).table("uncertainty")
    monkeypatch.setattr("pdpreport.compute.engines.workers.tasks._WORTH_PROCESSES", 0)
    pd.testing.assert_frame_equal(
        explain(model, refits=5, jobs=2).table("uncertainty"), here, check_exact=True
    )


def test_a_real_turn_is_confirmed_and_a_wiggle_is_not(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).uniform(-2, 2, (600, 2)), columns=["a", "b"])
    y = -(rows["a"] ** 2) + np.random.default_rng(1).normal(size=600)
    model = HistGradientBoostingRegressor(max_iter=30, learning_rate=0.3).fit(rows, y)
    bands = stored(explain(model, rows, y, grid_points=20), tmp_path)["explanation"]["uncertainty"]["bands"]
    peak, noise = ([leg["is_real"] for leg in band["legs"]] for band in bands)
    assert (peak[0], peak[-1], sum(peak)) == (True, True, 2)  # between them lie the wiggles on its top
    assert (len(noise) > 2, any(noise)) == (True, False)


MODEL = Ridge().fit(ROWS, Y)


@pytest.mark.parametrize(
    ("model", "given", "message"),
    [
        (lambda rows: rows["a"], {}, "cannot be cloned to refit it. Give fit"),
        (MODEL, {"y": None}, "need the target"),
        (MODEL, {"refits": 2}, "at least 3"),
        (MODEL, {"refits": 0, "fit": least_squares}, "no refits are asked for"),
        (
            MODEL,
            {"fit": lambda X, y, w: 1 / 0},
            "Refit 1, on half of the rows, failed. It raised ZeroDivisionError",
        ),
        (MODEL, {"fit": lambda X, y, w: MODEL}, "the report's own model"),
        (MODEL, {"fit": lambda X, y, w: Ridge().fit(ROWS, Y)}, "Every refit gave the same curves"),
    ],
)
def test_a_refit_that_cannot_be_trusted_is_refused(model, given, message):
    with pytest.raises(PdpReportError, match=message):
        explain(model, **given)


def test_refits_that_all_ignore_a_level_do_not_confirm_it(tmp_path):
    rows = normal_frame(400, "a").assign(rare=(np.arange(400) < 24).astype(float))
    y = rows["a"] + 3 * rows["rare"]
    model = HistGradientBoostingRegressor(max_iter=20, min_samples_leaf=20).fit(
        rows, y
    )  # a half has about 12
    report = explain(model, rows, y, grid_points=5)
    band = stored(report, tmp_path)["explanation"]["uncertainty"]["bands"][1]
    (leg,) = band["legs"]
    assert (leg["size"] > 1, leg["is_real"]) == (True, False)
    assert_allclose(band["low"], band["high"], atol=1e-9)
    assert html_text(report, tmp_path).count("It has no band because the refits all agree") == 1

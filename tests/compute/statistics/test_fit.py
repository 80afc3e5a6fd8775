"""Each measure of fit against its definition."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier

import pdpreport
from tests.support import normal_frame, stored

ROWS = normal_frame(150, "abc")
WEIGHTS = np.random.default_rng(1).exponential(size=150)
KNOWN = ROWS.index % 10 > 0


def fit(model, target, folder, **settings):
    report = pdpreport.explain(
        model, ROWS, target.where(KNOWN), WEIGHTS, features="a", grid_points=2, **settings
    )
    return {
        (each["name"], each["output"]): each["value"]
        for each in stored(report, folder)["explanation"]["data"]["fit"]
    }


def mean(values):
    return np.average(np.asarray(values, dtype=float)[KNOWN], weights=WEIGHTS[KNOWN])


def auc(score, positive):
    """Over every pair of a positive and a negative row, with a tie as half."""
    score, positive, weights = (np.asarray(each)[KNOWN] for each in (score, positive, WEIGHTS))
    wins = (np.sign(score[positive][:, None] - score[~positive]) + 1) / 2
    return np.average(wins, weights=np.outer(weights[positive], weights[~positive]))


def test_values(tmp_path):
    y, predicted = (ROWS["a"] + ROWS["b"] + 3).rename("y"), ROWS["a"] + 2.9
    error = mean((y - predicted) ** 2)
    assert fit(lambda rows: rows["a"] + 2.9, y, tmp_path) == pytest.approx(
        {
            ("rmse", "y"): error**0.5,
            ("r2", "y"): 1 - error / mean((y - mean(y)) ** 2),
            ("mean_predicted", "y"): mean(predicted),
            ("mean_actual", "y"): mean(y),
        }
    )


def test_probabilities_with_ties(tmp_path):
    def model(rows):
        return (1 / (1 + np.exp(-rows["a"]))).round(1).clip(0.01, 0.99) + 0.001

    y, p = ROWS["a"] + ROWS["b"] > 0, model(ROWS)
    assert fit(model, y.astype(float), tmp_path, class_names=["no", "yes"]) == pytest.approx(
        {
            ("accuracy", None): mean((p > 0.5) == y),
            ("auc", "1"): auc(p, y),
            ("brier", "1"): mean((p - y) ** 2),
            ("mean_predicted", "1"): mean(p),
            ("mean_actual", "1"): mean(y),
        }
    )


def test_each_of_three_classes_against_the_rest(tmp_path):
    y = pd.cut(ROWS["a"] + ROWS["b"], 3, labels=["x", "y", "z"]).astype(str)
    model = LogisticRegression().fit(ROWS[["a", "c"]], y)
    found, p = fit(model, y, tmp_path), model.predict_proba(ROWS[["a", "c"]])
    assert found["accuracy", None] == pytest.approx(mean(model.predict(ROWS[["a", "c"]]) == y))
    assert [found["auc", name] for name in "xyz"] == pytest.approx(
        [auc(p[:, at], y == name) for at, name in enumerate("xyz")]
    )


def test_a_score_has_an_auc_alone(tmp_path):
    y = (ROWS["a"] + ROWS["b"] > 0).astype(int)
    model = RidgeClassifier().fit(ROWS[["a"]], y)
    assert fit(model, y, tmp_path) == pytest.approx({("auc", "1"): auc(ROWS["a"], y == 1)})


def test_what_cannot_be_measured_is_left_out(tmp_path):
    assert ("r2", "prediction") not in fit(lambda rows: rows["a"], pd.Series([0.1] * 150), tmp_path)
    assert fit(lambda rows: rows["a"], ROWS["b"], tmp_path, min_rows=140) == {}

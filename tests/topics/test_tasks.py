"""The fit, its findings and its words follow from what the model predicts."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import HuberRegressor, LinearRegression, LogisticRegression, PoissonRegressor

import pdpreport
from tests.support import html_text, library, messages, normal_frame

RANDOM = np.random.default_rng(5)
ROWS = normal_frame(600, "abc")
MEAN = 10 + ROWS["a"] + ROWS["b"] / 2
VALUE = (MEAN + RANDOM.normal(size=600)).rename("price")
GATE = {"checks": {"max_fit_loss": 0.01}}


def explain(*arguments, **settings):
    return pdpreport.explain(*arguments, **{"grid_points": 4, "pairs": [], "jobs": 1} | settings)


def fit(report, kind="main"):
    return report.table("fit").query("kind == @kind").set_index("metric")["value"].to_dict()


def boosted(level, target=VALUE):
    model = GradientBoostingRegressor(
        loss="quantile", alpha=level, n_estimators=25, max_depth=2, random_state=0
    )
    return model.fit(ROWS, target)


def ninetieth(rows):
    return 10 + rows["a"] + rows["b"] / 2 + 1.2816


@pytest.fixture(scope="module")
def model():
    return boosted(0.9)


def test_a_quantile_has_the_measures_of_a_quantile(model, tmp_path):
    weights, predicted = RANDOM.integers(1, 4, 600), model.predict(ROWS)
    report = explain(model, ROWS, VALUE, weights)
    repeated = np.repeat(VALUE, weights), np.repeat(predicted, weights)
    assert fit(report) == pytest.approx(
        {
            "pinball_loss": metrics.mean_pinball_loss(*repeated, alpha=0.9),
            "pinball_explained": metrics.d2_pinball_score(*repeated, alpha=0.9),
            "coverage": np.mean(repeated[0] <= repeated[1]),
        },
        rel=1e-3,
    )
    assert not report.table("findings")["code"].str.startswith(("fit-", "actuals-")).any()
    text = html_text(report, tmp_path)
    assert "It gives the predicted 90% quantile of price," in text
    assert "RMSE" not in text


def test_each_of_several_quantiles_is_measured_at_its_own_level():
    levels = [0.1, 0.9]
    model = library("xgboost").XGBRegressor(
        objective="reg:quantileerror", quantile_alpha=levels, n_estimators=10, max_depth=2, n_jobs=1
    )
    predicted = model.fit(ROWS, VALUE).predict(ROWS)
    losses = explain(model, ROWS, VALUE).table("fit").query("metric == 'pinball_loss'")["value"]
    expected = [metrics.mean_pinball_loss(VALUE, predicted[:, at], alpha=levels[at]) for at in (0, 1)]
    assert list(losses) == pytest.approx(expected, rel=1e-5)


def test_a_quantile_that_slips_towards_the_mean_fails_the_gate(model):
    baseline = explain(model, ROWS, VALUE)
    assert explain(model, ROWS, VALUE, baseline=baseline, config=GATE).passed
    report = explain(boosted(0.9, VALUE - 0.8), ROWS, VALUE, baseline=baseline, config=GATE)
    assert list(report.table("checks")["status"]) == ["failed"]
    assert "pinball" in messages(report, "baseline-fit")
    assert "The 90% quantile covers 6" in messages(report, "fit-gap")


@pytest.mark.parametrize(("level", "named"), [(0.5, "the median"), (None, "the mean")])
def test_fits_of_different_tasks_are_not_compared(model, level, named, tmp_path):
    other = boosted(level) if level else LinearRegression().fit(ROWS, VALUE)
    report = explain(model, ROWS, VALUE, baseline=explain(other, ROWS, VALUE), config=GATE)
    assert list(report.table("checks")["status"]) == ["not tested"]
    text = html_text(report, tmp_path)
    assert f"The fit of the baseline is that of {named}, and the model’s that of the 90% quantile" in text
    with pytest.raises(pdpreport.PdpReportError, match="no measure is fair to both"):
        explain(model, ROWS, VALUE, challengers={"k": other})


def test_a_challenger_of_the_same_quantile_is_compared_by_pinball_loss(model):
    report = explain(boosted(0.9, VALUE - 0.8), ROWS, VALUE, challengers={"k": model})
    (row,) = report.table("fit_differences").itertuples()
    assert row.other == pytest.approx(metrics.mean_pinball_loss(VALUE, model.predict(ROWS), alpha=0.9))
    assert 0 < row.low < row.model - row.other < row.high
    assert "pinball loss" in messages(report, "challenger-better")


@pytest.mark.parametrize(
    ("task", "shows", "why"),
    [
        ("ranking", "It gives the ranking score,", "the groups are not known"),
        ("hazard", "It gives the risk score,", "censored"),
        ("unknown", "It gives the prediction,", "not known what the model predicts"),
    ],
)
def test_where_no_measure_applies_the_page_says_why(task, shows, why, tmp_path):
    def score(rows):
        return -rows["a"]

    baseline = explain(score, ROWS, VALUE, task=task)
    report = explain(score, ROWS, VALUE, task=task, baseline=baseline, config=GATE)
    assert report.table("fit").empty
    assert not report.table("findings")["code"].str.startswith(("fit-", "actuals-")).any()
    assert list(report.table("checks")["status"]) == ["not tested"]
    text = html_text(report, tmp_path)
    assert shows in text
    assert why in text
    assert "No actuals were given" not in text


def test_accuracy_is_at_each_models_own_threshold(tmp_path):
    class Cautious(LogisticRegression):
        threshold = 0.2

        def predict(self, X):
            return self.predict_proba(X)[:, 1] > self.threshold

    y = VALUE > 11
    model, plain = Cautious().fit(ROWS, y), LogisticRegression().fit(ROWS, y)
    report = explain(model, ROWS, y, challengers={"plain": plain})
    assert fit(report)["accuracy"] == pytest.approx(np.mean(model.predict(ROWS) == y))
    assert fit(report, "challenger")["accuracy"] == pytest.approx(plain.score(ROWS, y))
    assert "Accuracy is at the model’s own threshold of 0.200" in html_text(report, tmp_path)


def sound_models(seed):
    """Each has little to go on, and aims elsewhere than the squared error does."""
    random = np.random.default_rng(seed)
    many, few = normal_frame(4000, "ab", seed), normal_frame(40, "ab", seed)
    rare = random.random(4000) < 0.03
    yield "rebalanced", LogisticRegression(class_weight="balanced").fit(many, rare), many, rare, {}
    skewed = random.exponential(size=4000)
    yield "Huber", HuberRegressor(epsilon=1.01).fit(many, skewed), many, skewed, {}
    logs = LinearRegression().fit(many, np.log(skewed))
    yield "logs", lambda rows: np.exp(logs.predict(rows)) * 1.25, many, skewed, {}
    amounts = np.exp(3 * many["a"]) * random.exponential(size=4000)
    amounts[many["a"].nlargest(3).index] /= 50
    yield "gamma", lambda rows: np.exp(3 * rows["a"]), many, amounts, {}
    yield "far tail", lambda rows: 4.6 + rows["a"] / 100, few, skewed[:40], {"quantile": 0.99}
    yield "zeros", lambda rows: -1e-3 + rows["a"] / 1e4, many, skewed * rare, {"quantile": 0.5}


@pytest.mark.parametrize("seed", range(2))
def test_a_sound_model_is_never_worse_than_a_constant(seed):
    for name, model, rows, y, settings in sound_models(seed):
        report = explain(model, rows, y, rows=100, **settings)
        assert not messages(report, "fit-implausible"), name
        assert not (settings and messages(report, "fit-gap")), name


@pytest.mark.parametrize("factor", [1000, 0.001])
@pytest.mark.parametrize("settings", [{}, {"quantile": 0.9}])
def test_a_target_in_another_unit_is_implausible(factor, settings):
    assert messages(explain(ninetieth, ROWS, VALUE * factor, **settings), "fit-implausible")


def test_a_target_of_other_rows_is_implausible():
    y = (MEAN > 10.5).to_numpy()
    report = explain(LogisticRegression().fit(ROWS, y), ROWS, np.roll(y, 1))
    assert messages(report, "fit-implausible")


@pytest.mark.parametrize("is_class", [True, False])
def test_a_challenger_that_is_given_the_target_away_is_too_good(is_class):
    y, learner = (VALUE > 10, LogisticRegression) if is_class else (VALUE, LinearRegression)
    table = ROWS.assign(paid=3 * y + RANDOM.normal(0, 0.01, 600))
    challengers = {"leaky": learner().fit(table, y), "fair": learner().fit(ROWS, y)}
    report = explain(learner().fit(ROWS[["b", "c"]], y), table, y, challengers=challengers)
    warning = messages(report, "fit-too-good")
    assert ("“leaky”" in warning, "it reads a and paid" in warning, "“fair”" in warning) == (
        True,
        True,
        False,
    )
    assert messages(report, "challenger-better").count("is ahead of the model") == 2


def test_the_mean_prediction_does_not_give_away_a_row_without_an_actual():
    report = explain(ninetieth, ROWS, (VALUE / 2).mask(ROWS.index == 0))
    assert {"mean_predicted", "actual_over_predicted"}.isdisjoint(fit(report))
    assert messages(report, "fit-gap")


def policies():
    random, rows = np.random.default_rng(1), normal_frame(600, "ab")
    years = np.exp(random.normal(0, 0.5, 600) + rows["b"])  # so that a split on b sorts them
    claims = random.poisson(years * np.exp(rows["a"] / 3))
    return rows.assign(years=years, log_years=np.log(years), claims=claims)


def additive_with_offsets():
    table = policies()
    features = table[["a", "b"]]
    yield LinearRegression().fit(features, table["claims"]), {"offset": "log_years"}
    yield PoissonRegressor().fit(features, table["claims"]), {"offset": "log_years"}
    yield PoissonRegressor().fit(table[["a", "b", "log_years"]], table["claims"]), {"offset": "log_years"}
    yield PoissonRegressor().fit(table[["a", "b", "years"]], table["claims"]), {"exposure": "years"}
    yield LinearRegression().fit(table[["a", "b", "years"]], table["claims"]), {"exposure": "years"}
    yield LogisticRegression().fit(features, table["claims"] > 0), {"offset": "log_years"}
    yield lambda rows: (5 + rows["a"]) * np.exp(rows["log_years"]), {"offset": "log_years"}


def test_an_offset_is_no_interaction():
    table = policies().drop(columns="claims")
    for model, settings in additive_with_offsets():
        report = pdpreport.explain(model, table, jobs=1, grid_points=5, **settings)
        codes = set(report.table("findings")["code"])
        assert codes.isdisjoint({"interactions", "regions", "opposite-effects"}), (model, settings)


def test_an_offset_hides_no_interaction():
    table = pd.concat([ROWS[["a", "b"]], 50 * ROWS["c"]], axis=1)
    report = pdpreport.explain(
        lambda rows: rows["a"] + rows["a"] * rows["b"] + rows["c"], table, offset="c", jobs=1
    )
    assert "with c held at one value" in messages(report, "interactions")
    assert messages(report, "regions")

"""Logs are not taken for amounts, and a rate is not given without the offset that it needs."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pdpreport
from pdpreport import PdpReportError
from pdpreport.libraries.common.adapter import only_scales
from tests.inputs.support import dumped, messages, problem_from, problem_of, written
from tests.support import library

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.random((800, 2)), columns=["a", "b"])
YEARS = RANDOM.uniform(0.1, 1, len(X))
CLAIMS = RANDOM.poisson(YEARS * 0.2 * np.exp(X["a"]))
PRICE = np.exp(10 + X["a"] + RANDOM.normal(0, 0.1, len(X))).rename("price")
TABLE = X.assign(years=YEARS, start=np.log(YEARS), price=PRICE)


def formula(left):
    return library("statsmodels.formula.api").ols(f"{left} ~ a + b", TABLE).fit()


@pytest.mark.parametrize("left", ["np.log(y)", "I(y - 1)", "I(y ** 0.5)", "I(1 / y)", "np.sqrt(Q('a b'))"])
def test_a_formula_that_moves_zero_keeps_no_ratios(left):
    assert not only_scales(left)


@pytest.mark.parametrize("left", ["I(y / 1000)", "I(y * 1e-3)", "I(y1 / years)", "I(Q('a-b') / 2)"])
def test_a_formula_that_scales_keeps_ratios(left):
    assert only_scales(left)


@pytest.mark.parametrize(
    "make",
    [
        lambda: formula("np.log(price)"),
        lambda: library("glum").GeneralizedLinearRegressor(formula="np.log(price) ~ a + b").fit(TABLE),
    ],
)
def test_a_model_of_logs_has_no_relativities_and_is_not_compared_with_prices(make):
    model = make()
    with pytest.raises(PdpReportError, match=r"np.log\(price\), whose ratios .* np.exp"):
        problem_of(model, TABLE, scale="relativity")
    with pytest.raises(PdpReportError, match="not price"):
        problem_of(model, TABLE, "price")


def test_prices_are_told_from_their_logs_whatever_their_name():
    model = formula("np.log(price)")
    with pytest.raises(PdpReportError, match="not the target as it is"):
        problem_of(model, X, PRICE.to_numpy())
    assert_allclose(problem_of(model, X, np.log(PRICE)).actual[:, 0], np.log(PRICE))


def test_a_ranking_score_has_no_relativities():
    with pytest.raises(PdpReportError, match="gives a score"):
        problem_of(lambda rows: rows["a"], X, task="ranking", scale="relativity")


@pytest.mark.parametrize("subsample", [1, 0.5])
@pytest.mark.parametrize(
    ("module", "name", "options", "keyword"),
    [
        ("xgboost", "XGBRegressor", {"objective": "count:poisson"}, "base_margin"),
        ("xgboost", "XGBRegressor", {"objective": "reg:tweedie"}, "base_margin"),
        ("lightgbm", "LGBMRegressor", {"objective": "poisson", "verbose": -1}, "init_score"),
    ],
)
def test_a_booster_is_asked_for_its_offset_only_if_it_had_one(module, name, options, keyword, subsample):
    model = getattr(library(module), name)(
        n_estimators=30, learning_rate=0.3, max_depth=2, subsample=subsample, **options
    )
    model.fit(X, CLAIMS, **{keyword: np.log(YEARS)})
    with pytest.raises(PdpReportError, match="in the offset setting too"):
        problem_of(model, TABLE, exposure="years")
    problem = problem_of(model, TABLE, exposure="years", offset="start")
    assert YEARS @ problem.predictor.response(problem.frame)[:, 0] == pytest.approx(CLAIMS.sum(), rel=0.3)

    model.fit(X, CLAIMS / YEARS, sample_weight=YEARS)
    problem = problem_of(model, TABLE, exposure="years")
    assert_allclose(problem.predictor.response(problem.frame)[:, 0], model.predict(X))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"learning_rate": 0.1, "leaf_estimation_iterations": 10},
        {"learning_rate": 0.1, "grow_policy": "Lossguide"},
        {"learning_rate": 0.1, "boosting_type": "Ordered", "monotone_constraints": [1, 0]},
    ],
    ids=["default", "many steps", "uneven trees", "ordered"],
)
def test_catboost_is_asked_for_its_baseline_only_if_it_had_one(options, tmp_path):
    def fitted(y, **given):
        quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
        model = library("catboost").CatBoostRegressor(3, loss_function="Poisson", **quiet, **options)
        return model.fit(X, y, **given)

    table = TABLE.assign(start=np.log(0.3 * YEARS))
    model = fitted(CLAIMS, baseline=table["start"].to_numpy())
    model.save_model(tmp_path / "model.cbm")
    with pytest.raises(PdpReportError, match="in the offset setting too"):
        problem_from(tmp_path / "model.cbm", written(table, tmp_path), exposure="years")
    problem = problem_of(model, table, exposure="years", offset="start")
    assert_allclose(problem.predictor.response(problem.frame)[:, 0], 0.3 * model.predict(X))

    for factor in (0.05, 1, 3, 10):
        model = fitted(factor * CLAIMS / YEARS, sample_weight=YEARS)
        problem = problem_of(model, table, exposure="years")
        assert_allclose(problem.predictor.response(problem.frame)[:, 0], model.predict(X))


def ebm(kind, **options):
    small = {"max_rounds": 30, "learning_rate": 0.2, "outer_bags": 1, "interactions": 0, "n_jobs": 1}
    return getattr(library("interpret.glassbox"), f"ExplainableBoosting{kind}")(**small, **options)


def test_an_additive_ebm_adds_up_on_its_link():
    model = ebm("Regressor", objective="gamma_deviance").fit(X, PRICE * np.exp(3 * X["b"]))
    report = pdpreport.explain(model, X, grid_points=4, jobs=1)
    assert "interactions" not in set(report.table("findings")["code"])
    predictor = problem_of(model, X, scale="link").predictor
    assert_allclose(predictor.predict(X)[:, 0], model.intercept_ + model.eval_terms(X).sum(axis=1))


def test_an_ebm_takes_an_offset():
    model = ebm("Regressor", objective="poisson_deviance").fit(X, CLAIMS, init_score=np.log(YEARS))
    problem = problem_of(model, TABLE, offset="start")
    assert_allclose(problem.predictor.response(problem.frame)[:, 0], model.predict(X) * YEARS)


@pytest.mark.parametrize(("classes", "link"), [(2, "logit"), (3, "softmax")])
def test_an_ebm_classifier_fitted_on_an_array(classes, link):
    model = ebm("Classifier").fit(X.to_numpy(), pd.qcut(PRICE, classes, labels=False))
    predictor = problem_of(model, X).predictor
    assert (predictor.link, predictor.task) == (link, "probability")
    assert_allclose(predictor.response(X), model.predict_proba(X.to_numpy()))


def test_an_ebm_knows_its_levels_in_a_file(tmp_path):
    rows = pd.DataFrame(
        {
            "owns": pd.Categorical(X["a"] > 0.5),
            "size": pd.Categorical(np.resize([1.0, 2.5, np.nan], len(X))),
            "town": np.where(X["b"] > 0.5, "Bern", "Oslo"),
        }
    )
    model = ebm("Regressor").fit(rows, PRICE)
    for problem in (problem_of(model, rows), problem_from(dumped(model, tmp_path), written(rows, tmp_path))):
        assert_allclose(problem.predictor.response(problem.frame)[:, 0], model.predict(rows))
        assert not messages(problem, "unseen-levels")
    assert set(problem.frame["owns"].astype(str)) == {"False", "True"}

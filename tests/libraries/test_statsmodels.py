import numpy as np
import pandas as pd
import pytest

import pdpreport
from pdpreport import PdpReportError
from tests.inputs.support import curves, messages, people, problem_from, problem_of, reasons, written
from tests.support import assert_matches_loop, library

sm = library("statsmodels.api")

X, Y = people(200)
YEARS = np.linspace(0.1, 2, len(X))
TABLE = X.assign(
    y=Y,
    yes=(Y > 0) * 1,
    answer=np.where(Y > 0, "yes", "no"),
    third=pd.qcut(Y, 3, labels=False) + 1,
    years=YEARS,
    log_years=np.log(YEARS),
    claims=np.random.default_rng(1).poisson(YEARS * np.exp(Y / 2)),
)


@pytest.mark.parametrize("remove_data", [False, True])
def test_a_saved_formula_shows_the_columns_that_it_uses_and_encodes(remove_data, tmp_path):
    table = TABLE.rename(columns={"income": "net income"})
    results = sm.formula.ols("y ~ np.log(age) + Q('net income') * city + C(grade)", table).fit()
    results.save(tmp_path / "model.pickle", remove_data=remove_data)
    problem = problem_from(tmp_path / "model.pickle", written(table, tmp_path), target="y")
    assert problem.kinds == {
        "age": "numeric",
        "net income": "numeric",
        "city": "categorical",
        "grade": "categorical",
    }
    assert reasons(problem)["claims"] == "the model does not use it"
    assert_matches_loop(curves(problem), results.predict, table)


@pytest.mark.parametrize(("fit", "link"), [(sm.formula.logit, "logit"), (sm.formula.probit, "other")])
def test_binary_models_give_probabilities_under_their_true_link(fit, link):
    results = fit("yes ~ age + city", TABLE).fit(disp=0)
    problem = problem_of(results, TABLE, "yes")
    assert (problem.predictor.quantity, problem.predictor.link) == ("probability", link)
    assert_matches_loop(curves(problem), results.predict, TABLE)


def test_a_binomial_model_of_text_predicts_its_first_level():
    results = sm.formula.glm("answer ~ age + city", TABLE, family=sm.families.Binomial()).fit()
    problem = problem_of(results, TABLE, "answer")
    table = curves(problem)
    assert set(table.output) == {"yes"}
    assert_matches_loop(table, lambda rows: 1 - results.predict(rows), TABLE)
    np.testing.assert_allclose(
        problem.predictor.response(problem.frame).mean(axis=0), problem.actual.mean(axis=0)
    )


def test_a_multinomial_model_names_its_classes():
    results = sm.formula.mnlogit("third ~ age + income", TABLE).fit(disp=0)
    problem = problem_of(results, TABLE, "third", outputs=[3])
    assert_matches_loop(curves(problem), lambda rows: results.predict(rows)[2], TABLE)


@pytest.mark.parametrize("as_given", [pd.DataFrame, np.asarray])
def test_the_constant_of_a_design_matrix_is_added_again(as_given):
    numbers = X[["age", "income"]]
    results = sm.OLS(Y.to_numpy(), sm.add_constant(as_given(numbers))).fit()
    for given in (numbers, sm.add_constant(numbers)):
        table = curves(problem_of(results, given))
        assert_matches_loop(table, lambda rows: results.predict(np.c_[np.ones(len(rows)), rows]), numbers)


@pytest.mark.parametrize(
    ("fitted_with", "settings"),
    [
        ({"exposure": YEARS}, {}),
        ({"exposure": YEARS}, {"offset": "log_years"}),
        ({"offset": np.log(YEARS)}, {}),
        ({"offset": np.log(YEARS)}, {"offset": "log_years"}),
    ],
)
def test_a_count_model_is_shown_as_rates(fitted_with, settings):
    results = sm.formula.glm("claims ~ age + city", TABLE, family=sm.families.Poisson(), **fitted_with).fit()
    problem = problem_of(results, TABLE, "claims", exposure="years", **settings)
    assert_matches_loop(
        curves(problem), lambda rows: results.predict(rows, **fitted_with) / YEARS, TABLE, YEARS
    )
    assert "rates per unit" in messages(problem)
    # A Poisson model with an intercept reproduces the total, so the two rates must agree.
    rates = (problem.predictor.response(problem.frame), problem.actual)
    assert np.average(rates[0][:, 0], weights=YEARS) == pytest.approx(
        np.average(rates[1][:, 0], weights=YEARS)
    )
    on_link = curves(problem_of(results, TABLE, exposure="years", scale="link", **settings))
    assert_matches_loop(on_link, lambda rows: results.predict(rows, which="linear"), TABLE, YEARS)


def test_an_offset_alone_keeps_the_counts():
    results = sm.formula.poisson("claims ~ age + city", TABLE, offset=np.log(YEARS)).fit(disp=0)
    table = curves(problem_of(results, TABLE, offset="log_years"))
    assert_matches_loop(table, lambda rows: results.predict(rows, offset=np.log(YEARS)), TABLE)


@pytest.mark.parametrize("remove_data", [False, True])
@pytest.mark.parametrize("keyword", ["offset", "exposure"])
@pytest.mark.parametrize("kind", ["glm", "poisson"])
def test_a_model_is_not_predicted_without_what_it_was_fitted_with(kind, keyword, remove_data):
    options = {keyword: YEARS} | ({"family": sm.families.Poisson()} if kind == "glm" else {})
    results = getattr(sm.formula, kind)("claims ~ age", TABLE, **options).fit(disp=0)
    if remove_data:
        results.remove_data()
    with pytest.raises(PdpReportError, match=f"fitted with an {keyword}"):
        problem_of(results, TABLE)
    with pytest.raises(PdpReportError, match=f"fitted with an {keyword}"):
        problem_of(results.predict, TABLE)


def test_a_transformed_outcome_is_not_passed_off_as_the_target():
    results = sm.formula.ols("np.log(years) ~ age", TABLE).fit()
    assert problem_of(results, TABLE).predictor.labels == ("np.log(years)",)
    assert problem_of(results, TABLE, "log_years").predictor.labels == ("log_years",)
    with pytest.raises(PdpReportError, match=r"predicts np.log\(years\), not years"):
        problem_of(results, TABLE, "years")


@pytest.mark.parametrize("way", ["formula", "formula and array", "frames"])
def test_an_additive_model_gets_its_smoothed_columns_apart(way):
    smoother = sm.gam.BSplines(
        TABLE[["income"]].to_numpy() if "array" in way else TABLE[["income"]], df=[5], degree=[3]
    )
    if way == "frames":
        results = sm.gam.GLMGam(Y, sm.add_constant(TABLE[["age"]]), smoother=smoother).fit()
    else:
        results = sm.gam.GLMGam.from_formula("y ~ age + city", TABLE, smoother=smoother).fit()

    def predict(rows):
        linear = rows[["age"]].assign(const=1.0)[["const", "age"]] if way == "frames" else rows
        return results.predict(linear, exog_smooth=rows[["income"]])

    problem = problem_of(results, TABLE, "y")
    assert set(problem.kinds) == {"age", "income", *["city"] * (way != "frames")}
    assert_matches_loop(curves(problem), predict, TABLE)


@pytest.mark.parametrize(("formula", "left"), [("y ~ age + city", 14), ("y ~ age.fillna(40) + city", 5)])
def test_rows_that_the_fit_dropped_are_left_out_and_counted(formula, left):
    table = TABLE.assign(age=TABLE.age.mask(TABLE.index < 9), city=TABLE.city.mask(TABLE.index > 194))
    results = sm.formula.ols(formula, table).fit()
    problem = problem_of(results, table, "y", "years")
    kept = table.loc[results.fittedvalues.index]
    assert f"{left} rows with a missing value were left out" in messages(problem)
    assert_matches_loop(curves(problem), results.predict, kept, kept.years)
    np.testing.assert_array_equal(problem.actual[:, 0], kept.y)


@pytest.mark.parametrize("row", [0, 77])
def test_a_row_outside_a_splines_knots_is_named_by_its_column(row):
    results = sm.formula.ols("y ~ age + bs(income, df=4)", TABLE).fit()
    with pytest.raises(PdpReportError, match=r"fails where 'income' is 99\.0"):
        pdpreport.explain(results, TABLE.assign(income=TABLE.income.mask(TABLE.index == row, 99)))


def test_an_offset_that_is_not_log_exposure_is_not_taken_for_it():
    table = TABLE.assign(loading=TABLE.log_years + TABLE.grade / 100)
    results = sm.formula.glm("claims ~ age", table, family=sm.families.Poisson(), offset=table.loading).fit()
    with pytest.raises(PdpReportError, match="offset was not the log of 'years'"):
        problem_of(results, table, exposure="years")
    found = curves(problem_of(results, table, exposure="years", offset="loading"))
    assert_matches_loop(
        found, lambda rows: results.predict(rows, offset=rows.loading) / rows.years, table, table.years
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("groups", ["city", TABLE.city.to_numpy()], ids=["named", "unnamed"])
def test_a_random_effect_never_passes_as_flat(groups):
    results = sm.formula.mixedlm("y ~ age", TABLE, groups=groups, re_formula="~income").fit()
    config = {"features": {name: {"expect": "flat"} for name in ("city", "income", "grade")}}
    checks = pdpreport.explain(results, TABLE, config=config).table("checks").set_index("feature")
    assert checks["status"].to_dict() == {"city": "not tested", "income": "not tested", "grade": "passed"}

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingRegressor,
    IsolationForest,
    RandomForestClassifier,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from pdpreport import PdpReportError
from tests.inputs.support import curves, encoding, messages, people, problem_of, reasons
from tests.support import assert_matches_loop

X, Y = people()
NUMBERS = X[["age", "income"]]
YES = Y.gt(Y.median())
THREE = pd.qcut(Y, 3, labels=False)
KINDS = {"age": "numeric", "income": "numeric", "city": "categorical", "grade": "categorical"}


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(encoding(StandardScaler()), make_pipeline(Ridge())),
        GridSearchCV(encoding(Ridge()), {"ridge__alpha": [0.1, 10]}, cv=2),
        encoding(GridSearchCV(Ridge(), {"alpha": [0.1, 10]}, cv=2)),
        TransformedTargetRegressor(encoding(Ridge()), transformer=StandardScaler()),
        VotingRegressor([("a", encoding(Ridge())), ("b", encoding(LinearRegression()))]),
        make_pipeline(FunctionTransformer(lambda rows: rows.assign(age=np.log(rows.age))), encoding(Ridge())),
        HistGradientBoostingRegressor(categorical_features=["city", "grade"], max_iter=5),
    ],
    ids=["nested", "search", "search inside", "transformed target", "voting", "custom step", "native"],
)
def test_regressors_match_the_loop_and_show_what_they_encode(model):
    problem = problem_of(model.fit(X, Y), X)
    assert problem.kinds == KINDS
    assert_matches_loop(curves(problem), model.predict, X)


def test_a_calibrated_classifier_gives_the_probability_of_its_second_class():
    model = CalibratedClassifierCV(encoding(LinearSVC(dual=False)), cv=2).fit(X, np.where(YES, "yes", "no"))
    problem = problem_of(model, X)
    table = curves(problem)
    assert (problem.kinds, problem.predictor.quantity, set(table.output)) == (KINDS, "probability", {"yes"})
    assert_matches_loop(table, lambda rows: model.predict_proba(rows)[:, 1], X)


def test_titanic_pclass_is_a_category_because_the_pipeline_encodes_it(data_dir):
    table = pd.read_csv(data_dir / "titanic.csv")
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1)
    columns = make_column_transformer(
        (encoder, ["pclass", "sex", "embarked"]), (SimpleImputer(), ["age", "sibsp", "parch", "fare"])
    )
    rows = table.drop(columns="survived")
    model = make_pipeline(columns, DecisionTreeClassifier(max_depth=6)).fit(rows, table.survived)
    problem = problem_of(model, table, "survived")
    assert (problem.kinds["pclass"], problem.kinds["sibsp"]) == ("categorical", "numeric")
    assert_matches_loop(curves(problem), lambda changed: model.predict_proba(changed)[:, 1], rows)


@pytest.mark.parametrize("target", [YES, THREE], ids=["two", "three"])
def test_a_classifier_without_probabilities_gives_scores(target):
    model = LinearSVC(dual=False).fit(NUMBERS, target)
    problem = problem_of(model, NUMBERS, outputs=[model.classes_[-1]])
    assert problem.predictor.quantity == "score"
    assert_matches_loop(curves(problem), lambda rows: np.c_[model.decision_function(rows)][:, -1], NUMBERS)


def test_an_outlier_scorer_says_which_way_its_score_runs():
    model = IsolationForest(n_estimators=5, random_state=0).fit(NUMBERS)
    problem = problem_of(model, NUMBERS)
    assert problem.predictor.quantity == "outlier score"
    assert "the lower it is, the more unusual" in messages(problem)
    assert_matches_loop(curves(problem), model.decision_function, NUMBERS)


def test_each_output_of_a_regressor_is_named_after_its_target():
    targets = pd.DataFrame({"up": Y, "down": -2 * Y})
    model = Ridge().fit(NUMBERS, targets)
    problem = problem_of(model, NUMBERS, targets, outputs="down")
    assert problem.predictor.labels == ("up", "down")
    np.testing.assert_array_equal(problem.actual, targets)
    assert_matches_loop(curves(problem), lambda rows: model.predict(rows)[:, 1], NUMBERS)


def test_a_classifier_of_two_targets_names_the_target_and_the_class():
    targets = pd.DataFrame({"yes": YES.astype(int), "third": THREE})
    model = DecisionTreeClassifier(max_depth=3).fit(NUMBERS, targets)
    problem = problem_of(model, NUMBERS, targets, outputs="third = 2")
    assert problem.predictor.labels == ("yes = 1", "third = 0", "third = 1", "third = 2")
    np.testing.assert_array_equal(problem.actual[:, 3], THREE == 2)
    assert_matches_loop(curves(problem), lambda rows: model.predict_proba(rows)[1][:, 2], NUMBERS)


def test_two_labels_are_not_taken_for_two_classes():
    model = OneVsRestClassifier(LogisticRegression()).fit(NUMBERS, np.c_[YES, THREE == 1].astype(int))
    predictor = problem_of(model, NUMBERS).predictor
    assert (predictor.labels, predictor.shown, predictor.classes) == (
        ("output 0 = 1", "output 1 = 1"),
        (0, 1),
        0,
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "as_given", [pd.DataFrame, np.asarray, csr_matrix, lambda rows: rows.values.tolist()]
)
def test_a_model_fitted_on_an_array_takes_any_table_in_order(as_given):
    model = Ridge().fit(NUMBERS.to_numpy(), Y)
    table = curves(problem_of(model, as_given(NUMBERS))).replace({"feature": {"0": "age", "1": "income"}})
    assert_matches_loop(table, lambda rows: model.predict(rows.to_numpy()), NUMBERS)


def test_a_model_fitted_on_an_array_refuses_a_table_of_another_width():
    with pytest.raises(PdpReportError, match=r"takes 2 columns by position, and the table offers 4"):
        problem_of(Ridge().fit(NUMBERS.to_numpy(), Y), X)


def test_an_array_takes_the_names_that_the_model_was_fitted_with():
    assert problem_of(Ridge().fit(NUMBERS, Y), NUMBERS.to_numpy()).features == ("age", "income")


def test_columns_are_matched_by_name_and_the_others_are_listed():
    model = encoding(Ridge(), categories=["city"]).fit(X, Y)
    table = X[["income", "grade", "city", "age"]].assign(extra=1, y=Y).rename(columns={"age": " AGE"})
    problem = problem_of(model, table, "y", features=["age", "city"])
    assert list(problem.frame) == ["age", "income", "city"]
    assert {(entry.column, entry.reason, entry.read) for entry in problem.left_out} == {
        ("income", "it was not asked for", True),
        ("grade", "the model does not use it", False),
        ("extra", "the model does not use it", False),
        ("y", "it is the target", False),
    }
    assert_matches_loop(curves(problem), model.predict, X)


def test_a_dropped_column_of_an_array_keeps_its_place_but_has_no_curve():
    array = X[["age", "grade", "income"]].to_numpy()
    model = make_pipeline(make_column_transformer(("passthrough", [0, 2])), Ridge()).fit(array, Y)
    problem = problem_of(model, array)
    assert reasons(problem) == {"1": "the model does not use it"}
    np.testing.assert_allclose(problem.predictor.predict(problem.frame)[:, 0], model.predict(array))


def test_a_missing_column_is_named_with_its_nearest_match():
    with pytest.raises(PdpReportError, match=r"lacks 1 column .*'income'.*did you mean 'incom'"):
        problem_of(Ridge().fit(NUMBERS, Y), X.rename(columns={"income": "incom"}))


def test_a_level_that_the_model_never_saw_is_a_finding():
    table = X.assign(city=["Riga"] * 3 + X.city.tolist()[3:])
    (notice,) = problem_of(encoding(Ridge()).fit(X, Y), table).notices
    assert (notice.code, notice.feature) == ("unseen-levels", "city")
    assert "In 3 of 120 rows" in notice.message
    assert "'Riga'" in notice.message


def test_a_model_that_refuses_a_new_level_is_stopped_at_once_with_the_column_named():
    model = make_pipeline(OrdinalEncoder(), Ridge()).fit(X[["city"]], Y)
    with pytest.raises(PdpReportError, match="In 1 of 120 rows, 'city' has a level"):
        problem_of(model, X.assign(city=X.city.mask(X.index == 1, "Riga")))


@pytest.mark.parametrize(
    ("model", "target", "link", "margin"),
    [
        (LogisticRegression(), YES, "logit", lambda model, rows: model.decision_function(rows)),
        (
            LogisticRegression(max_iter=500),
            THREE,
            "softmax",
            lambda model, rows: model.decision_function(rows)[:, 1],
        ),
        (GaussianNB(), YES, "logit", lambda model, rows: logit(model.predict_proba(rows)[:, 1])),
        (
            GradientBoostingClassifier(loss="exponential", n_estimators=3),
            YES,
            "logit",
            lambda model, rows: 2 * model.decision_function(rows),
        ),
        (PoissonRegressor(), np.exp(Y), "log", lambda model, rows: rows @ model.coef_ + model.intercept_),
        (
            TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp),
            np.exp(Y),
            "log",
            lambda model, rows: model.regressor_.predict(rows),
        ),
    ],
    ids=["logistic", "multinomial", "no margin", "half logit", "poisson", "log target"],
)
def test_the_link_scale_averages_the_margin(model, target, link, margin):
    model.fit(NUMBERS, target)
    problem = problem_of(model, NUMBERS, scale="link", outputs=None if link == "log" else [1])
    assert problem.predictor.link == link
    assert_matches_loop(curves(problem), lambda rows: margin(model, rows), NUMBERS)


def test_the_link_scale_is_refused_where_it_has_no_meaning():
    with pytest.raises(PdpReportError, match="has neither"):
        problem_of(Ridge().fit(NUMBERS, Y), NUMBERS, scale="link")
    forest = RandomForestClassifier(3, random_state=0).fit(NUMBERS, YES)
    with pytest.raises(PdpReportError, match="log-odds are infinite"):
        curves(problem_of(forest, NUMBERS, scale="link"))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (encoding(Ridge()), "Ridge is not fitted"),
        (Ridge, "is a class"),
        ("model.joblib", "not a path"),
        ({"model": 1}, "dict, which cannot predict"),
        (KMeans(2, n_init=1).fit(NUMBERS), "no quantity that can be averaged"),
        (StandardScaler().fit(NUMBERS), "no quantity that can be averaged"),
        (SVC(decision_function_shape="ovo").fit(NUMBERS, THREE), "pairs of classes"),
    ],
)
def test_what_cannot_be_explained_is_refused_with_the_cause(model, message):
    with pytest.raises(PdpReportError, match=message):
        problem_of(model, NUMBERS)


def test_a_predictor_can_be_sent_to_another_process():
    problem = problem_of(encoding(LogisticRegression()).fit(X, YES), X, scale="link")
    sent = cloudpickle.loads(cloudpickle.dumps(problem.predictor))
    np.testing.assert_array_equal(sent.predict(problem.frame), problem.predictor.predict(problem.frame))

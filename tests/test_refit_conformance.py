"""Refits of every library that has them: the band is that of the true recipe, or the run is refused."""

import ctypes
import os
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor, StackingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, SGDRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR

import pdpreport
from pdpreport import PdpReportError
from pdpreport.inputs.comparisons.quiet import quietly
from pdpreport.libraries import LIBRARIES
from tests.support import h2o_frame, library, normal_frame, slow_if_h2o

X = normal_frame(160, "ab").assign(k=np.arange(160) % 10)
Y = X["a"] + 3 * (X["k"] % 2) + normal_frame(160, "n", 1)["n"]
WEIGHTS = np.where(X["b"] > 0, 5.0, 0.2)
FEW_TREES = {"n_estimators": 5, "n_jobs": 1}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def band(model, rows=X, y=Y, weights=None, **given):
    settings = {"refits": 3, "grid_points": 3, "features": ["a"], "pairs": [], "engine": "predict", "jobs": 1}
    table = pdpreport.explain(model, rows, y, weights, **settings | given).table("uncertainty")
    return (table["high"] - table["low"]).to_numpy()


def scaled(last):
    return make_pipeline(StandardScaler(), last)


# Each with the name under which its fit takes weights. Those that can print are left to.
LEARNERS = {
    "scikit_learn": (lambda: SVR(verbose=True), "sample_weight"),
    "search over a pipeline": (
        lambda: GridSearchCV(scaled(Ridge()), {"ridge__alpha": [1, 10]}, cv=2, verbose=1),
        "ridge__sample_weight",
    ),
    "pipeline in a target transform in a pipeline": (
        lambda: scaled(TransformedTargetRegressor(scaled(Ridge()), transformer=StandardScaler())),
        "transformedtargetregressor__ridge__sample_weight",
    ),
    "lightgbm": (lambda: library("lightgbm").LGBMRegressor(random_state=0, **FEW_TREES), "sample_weight"),
    "xgboost": (lambda: library("xgboost").XGBRegressor(random_state=0, **FEW_TREES), "sample_weight"),
    "catboost": (lambda: library("catboost").CatBoostRegressor(5, depth=2, thread_count=1), "sample_weight"),
    "catboost with categories": (
        lambda: library("catboost").CatBoostRegressor(5, depth=2, thread_count=1, cat_features=["k"]),
        "sample_weight",
    ),
    "catboost in a pipeline": (
        lambda: scaled(library("catboost").CatBoostRegressor(5, depth=2, thread_count=1, train_dir="logs")),
        "catboostregressor__sample_weight",
    ),
    "glum": (lambda: library("glum").GeneralizedLinearRegressor(alpha=0.1), "sample_weight"),
    "interpret": (
        lambda: library("interpret.glassbox").ExplainableBoostingRegressor(
            interactions=0, outer_bags=1, max_rounds=10, n_jobs=1
        ),
        "sample_weight",
    ),
}


@pytest.mark.parametrize("name", LEARNERS)
def test_a_clone_gives_the_band_of_the_recipe_and_leaves_no_trace(name, tmp_path, monkeypatch, capfd):
    make, keyword = LEARNERS[name]

    def fit(X, y, weights):
        return make().fit(X, y, **{keyword: weights})

    model = fit(X, Y, WEIGHTS)
    expected = band(model, weights=WEIGHTS, fit=fit)
    (folder := tmp_path / "empty").mkdir()
    monkeypatch.chdir(folder)
    capfd.readouterr()
    assert_allclose(band(model, weights=WEIGHTS), expected, rtol=1e-5)
    assert (capfd.readouterr(), list(folder.iterdir())) == (("", ""), [])


def in_statsmodels(X, y, weights):
    return library("statsmodels.api").OLS(y, X.assign(const=1.0)).fit()


def in_onnx(X, y, weights):
    return library("skl2onnx").to_onnx(LinearRegression().fit(np.asarray(X), y), np.asarray(X, "float32"))


def in_mlflow(X, y, weights):
    pyfunc, line, folder = library("mlflow.pyfunc"), LinearRegression().fit(X, y), uuid.uuid4().hex

    class Scorer(pyfunc.PythonModel):
        def predict(self, context, model_input):
            return line.predict(model_input)

    pyfunc.save_model(folder, python_model=Scorer(), pip_requirements=[])
    return pyfunc.load_model(folder)


def in_h2o(X, y, weights):
    model = library("h2o").estimators.H2OGeneralizedLinearEstimator(lambda_=0)
    return model.train(list(X), "y", h2o_frame(X.assign(y=np.asarray(y))))


# Least squares, in each library whose models cannot be cloned.
RECIPES = {"statsmodels": in_statsmodels, "onnx": in_onnx, "mlflow": in_mlflow, "h2o": in_h2o}


def test_every_library_takes_part():
    assert set(LIBRARIES) <= {*LEARNERS, *RECIPES}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", slow_if_h2o(RECIPES))
def test_a_model_that_cannot_be_cloned_is_refitted_by_its_recipe_alone(name, request):
    if name == "h2o":
        request.getfixturevalue("h2o")
    model = RECIPES[name](X, Y, None)
    with pytest.raises(PdpReportError, match=r"cannot be cloned.*Give fit"):
        band(model)
    assert_allclose(band(model, fit=RECIPES[name]), band(LinearRegression().fit(X, Y)), atol=1e-3)


@pytest.mark.parametrize("learner", [Ridge(), KNeighborsRegressor()], ids=["ridge", "takes no weights"])
def test_a_model_that_was_fitted_without_the_reports_weights_is_refitted_without(learner):
    model = clone(learner).fit(X, Y)
    expected = band(model, weights=WEIGHTS, fit=lambda X, y, weights: clone(learner).fit(X, y))
    assert_allclose(band(model, weights=WEIGHTS), expected)


def test_weights_reach_a_pipeline_under_metadata_routing():
    plain = scaled(Ridge()).fit(X, Y, ridge__sample_weight=WEIGHTS)
    expected = band(plain, weights=WEIGHTS)
    with sklearn.config_context(enable_metadata_routing=True):
        assert_allclose(band(plain, weights=WEIGHTS), expected)


@pytest.mark.parametrize(
    "learner",
    [
        RandomForestRegressor(5, random_state=1),
        ExtraTreesRegressor(5, random_state=1),
        scaled(SGDRegressor(random_state=1)),
    ],
    ids=["forest", "interpolating", "descent"],
)
def test_the_learners_own_randomness_is_no_reason_to_refuse(learner):
    order = np.random.default_rng(0).permutation(len(X))
    model = clone(learner).fit(X.take(order), Y.take(order))
    (model[-1] if hasattr(model, "steps") else model).set_params(random_state=None)
    assert band(model).max() > 0


def test_shuffled_folds_give_the_same_band_each_time():
    folds = KFold(2, shuffle=True)
    model = StackingRegressor([("first", KNeighborsRegressor())], cv=folds)
    with mock.patch.object(folds, "random_state", 0):
        model.fit(X, Y)
    assert_allclose(band(model), band(model), rtol=0)
    assert folds.random_state is None


def xgboost_from_a_file():
    xgboost = library("xgboost")
    xgboost.XGBRegressor(max_depth=1, **FEW_TREES).fit(X, Y).save_model("model.json")
    (model := xgboost.XGBRegressor(n_jobs=1)).load_model("model.json")
    return model


def xgboost_stopped_early():
    model = library("xgboost").XGBRegressor(early_stopping_rounds=2, **FEW_TREES)
    return model.fit(X, Y, eval_set=[(X, Y)], verbose=False)


def lightgbm_stopped_early():
    lightgbm = library("lightgbm")
    model = lightgbm.LGBMRegressor(
        n_estimators=60, learning_rate=0.3, subsample=0.8, subsample_freq=1, n_jobs=1
    )
    return model.fit(X, Y, eval_set=[(X, Y / 2)], callbacks=[lightgbm.early_stopping(2)])


def lightgbm_with_categories():
    model = library("lightgbm").LGBMRegressor(num_leaves=3, min_data_per_group=5, **FEW_TREES)
    return model.fit(X, Y, categorical_feature=["k"])


def catboost_with_categories():
    model = library("catboost").CatBoostRegressor(10, 0.3, 2, thread_count=1, max_ctr_complexity=1)
    return model.fit(X, Y, cat_features=["k"])


def frozen_and_calibrated():
    frozen = library("sklearn.frozen")
    return CalibratedClassifierCV(frozen.FrozenEstimator(LogisticRegression().fit(X, Y > 1))).fit(X, Y > 1)


def prefit_stack():
    return StackingRegressor([("first", Ridge().fit(X, Y))], cv="prefit").fit(X, Y)


def fitted_behind_a_function():
    first = Ridge().fit(X, Y)
    return make_pipeline(FunctionTransformer(lambda rows: first.predict(rows)[:, None]), Ridge()).fit(X, Y)


def fitted_behind_a_method():
    return make_pipeline(FunctionTransformer(StandardScaler().fit(X).transform), Ridge()).fit(X, Y)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (xgboost_from_a_file, "does not predict as the model does"),
        (xgboost_stopped_early, "cannot be fitted on the table.*early stopping"),
        (lightgbm_stopped_early, "does not predict as the model does"),
        (lightgbm_with_categories, "does not predict as the model does"),
        (catboost_with_categories, "does not predict as the model does"),
        (frozen_and_calibrated, "LogisticRegression is frozen or prefit"),
        (prefit_stack, "StackingRegressor is frozen or prefit"),
        (fitted_behind_a_function, "Ridge is frozen or prefit"),
        (fitted_behind_a_method, "StandardScaler is frozen or prefit"),
        (lambda: library("lightgbm").LGBMRegressor(**FEW_TREES).fit(X, Y).booster_, "cannot be cloned"),
    ],
)
def test_a_clone_that_is_another_learner_is_refused(make, message):
    model = make()
    with pytest.raises(PdpReportError, match=f"{message}.*Give fit"):
        band(model, y=Y > 1 if hasattr(model, "predict_proba") else Y)


@pytest.mark.parametrize(
    ("role", "message"),
    [
        (None, "Either these are not the training rows"),
        ("train", "If the model was fitted on just these rows"),
        ("test", "to be expected of test data"),
    ],
)
def test_on_other_rows_a_clone_cannot_be_proven_and_fit_is_taken_at_its_word(role, message):
    model, rows, y = Ridge().fit(X[:80], Y[:80]), X[80:], Y[80:]
    with pytest.raises(PdpReportError, match=message):
        band(model, rows, y, data_role=role)
    assert band(model, rows, y, data_role=role, fit=lambda X, y, weights: Ridge().fit(X, y)).max() > 0


def test_the_users_own_fit_leaves_no_log_either(tmp_path, capfd):
    def fit(X, y, weights):
        return library("catboost").CatBoostRegressor(3, depth=2, thread_count=1).fit(X, y)

    library("catboost")
    band(Ridge().fit(X, Y), fit=fit)
    assert (capfd.readouterr(), list(tmp_path.iterdir())) == (("", ""), [])


@pytest.mark.slow
def test_refits_in_worker_processes_are_silent(monkeypatch, capfd):
    model = SVR(verbose=True).fit(X, Y)
    monkeypatch.setattr("pdpreport.compute.engines.workers.tasks._WORTH_PROCESSES", 0)
    capfd.readouterr()
    band(model, refits=4, jobs=2)
    assert capfd.readouterr() == ("", "")


def test_the_streams_come_back_after_refits_in_several_threads(capfd):
    @quietly()
    def chatter(number):
        print(number), os.write(2, b"native"), ctypes.CDLL(None).printf(b"buffered")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(chatter, range(200)))
    ctypes.CDLL(None).fflush(None)
    os.write(1, b"out"), print("error", file=sys.stderr)
    assert capfd.readouterr() == ("out", "error\n")

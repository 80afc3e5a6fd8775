"""Every library, wrapper, kind of column and way in: the curves equal a plain loop, or the run is refused.

A library joins by an entry in MODELS. Each model is fitted on a table with a column of every kind. A refusal
counts only if REFUSALS gives its cause, and such a kind is tried apart, so that it hides no other.
The tests that are not slow hold every pair of model, wrapper, kind and way.
"""

import re
import runpy
from dataclasses import dataclass
from functools import partial
from itertools import islice

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import StackingRegressor, VotingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

from pdpreport import PdpReportError
from pdpreport.libraries import LIBRARIES
from tests.inputs.support import curves, dumped, problem_from, problem_of, written
from tests.support import h2o_frame, library, slow_if_h2o, with_value

pytestmark = pytest.mark.filterwarnings("ignore")
RANDOM, ROWS = np.random.default_rng(0), 240


def column(levels, dtype=None):
    return pd.Series([levels[at] for at in RANDOM.integers(0, len(levels), ROWS)], dtype=dtype)


TABLE = pd.DataFrame(
    {
        "ordered codes": column([2, 1, 3], pd.CategoricalDtype([3, 2, 1], ordered=True)),
        "numbers": RANDOM.normal(size=ROWS),
        "whole numbers": column([1, 2, 20]),
        "text": column(["Bern", "None", "São Paulo"]),
        "numbers with gaps": column([0.5, np.nan, 2.5]),
        "truth values": column([False, True]),
        "digits as text": column(["10", "020", "30"]),
        "true as text": column(["false", "true"]),
        "codes": column([30, 10, 20], "category"),
        "ordered text": column(["très bas", "haut"], pd.CategoricalDtype(["très bas", "haut"], ordered=True)),
    }
)
TARGET = sum(
    np.sign(TABLE[name]) if name == "numbers" else 2 * (TABLE[name] == TABLE[name].dropna().iloc[0])
    for name in TABLE
)
TARGET = TARGET - TARGET.median() + RANDOM.normal(0, 0.1, ROWS)
SMALL_EBM = {"max_rounds": 20, "learning_rate": 0.2, "outer_bags": 1, "interactions": 0, "n_jobs": 1}
WAYS = ("DataFrame", "CSV", "Parquet")


@dataclass
class Fitted:
    model: object
    file: object
    predict: object
    rows: pd.DataFrame  # as its owner has them
    takes_gaps: bool = True


def categories(rows):
    return [name for name in rows if rows[name].dtype.kind == "O"]


def encoded(estimator, rows):
    parts = (
        (OneHotEncoder(sparse_output=False), categories(rows)),
        (SimpleImputer(), [name for name in rows if name not in categories(rows)]),
    )
    return make_pipeline(make_column_transformer(*parts), estimator)


def linear(classifies):
    return LogisticRegression() if classifies else Ridge()


def either(module, name, classifies, **options):
    return getattr(library(module), name + ("Classifier" if classifies else "Regressor"))(**options)


def boosted(rows, classifies):
    options = {
        "max_iter": 6,
        "learning_rate": 0.5,
        "min_samples_leaf": 5,
        "categorical_features": "from_dtype",
    }
    return either("sklearn.ensemble", "HistGradientBoosting", classifies, **options)


def category_encoders(rows, classifies):
    encoder = library("category_encoders").OrdinalEncoder(cols=categories(rows))
    return make_pipeline(encoder, SimpleImputer(), linear(classifies))


def lightgbm(rows, classifies):
    options = {"n_estimators": 9, "learning_rate": 0.5, "min_child_samples": 5, "n_jobs": 1, "verbose": -1}
    return either("lightgbm", "LGBM", classifies, **options)


def xgboost(rows, classifies):
    return either("xgboost", "XGB", classifies, n_estimators=9, enable_categorical=True, n_jobs=1)


def catboost(rows, classifies):
    options = {
        "iterations": 20,
        "one_hot_max_size": 3,
        "verbose": 0,
        "allow_writing_files": False,
        "thread_count": 1,
    }
    return either("catboost", "CatBoost", classifies, cat_features=tuple(categories(rows)), **options)


def interpret(rows, classifies):
    return either("interpret.glassbox", "ExplainableBoosting", classifies, **SMALL_EBM)


class InPounds(Pipeline):
    def predict(self, rows):
        return np.exp(super().predict(rows) / 3)


WRAPPERS = {
    "bare": lambda model: model,
    "pipeline": lambda model: make_pipeline("passthrough", model),
    "own predict": lambda model: InPounds([("model", model)]),
    "search": lambda model: GridSearchCV(model, {}, cv=2, scoring="r2", error_score="raise"),
    "target transform": lambda model: TransformedTargetRegressor(
        model, func=np.arcsinh, inverse_func=np.sinh
    ),
    "voting": lambda model: VotingRegressor([("one", model), ("two", clone(model))], weights=[1, 2]),
    "stacking with passthrough": lambda model: StackingRegressor(
        [("one", model)],
        make_pipeline(make_column_transformer(("passthrough", [0, 2])), Ridge()),
        cv=2,
        passthrough=True,
    ),
    "calibration": lambda model: CalibratedClassifierCV(model, cv=2),
}


def estimator(make, takes_dtypes, wrapper, rows, folder):
    rows = rows.astype(dict.fromkeys(categories(rows), "category")) if takes_dtypes else rows
    classifies = wrapper == "calibration"
    model = WRAPPERS[wrapper](make(rows, classifies)).fit(rows, TARGET > 0 if classifies else TARGET)
    joblib.dump(model, folder / "model.joblib")
    predict = (lambda rows: model.predict_proba(rows)[:, 1]) if classifies else model.predict
    return Fitted(model, folder / "model.joblib", predict, rows)


def function(wrapper, rows, folder):
    terms = "".join(f" + (d[{name!r}] == {rows[name].dropna().tolist()[0]!r})" for name in rows)
    (folder / "score.py").write_text(f"predict = lambda d: d.numbers{terms}", encoding="utf-8")
    predict = runpy.run_path(folder / "score.py")["predict"]
    return Fitted(predict, f"{folder / 'score.py'}:predict", predict, rows)


def statsmodels(wrapper, rows, folder):
    formula = "y ~ " + " + ".join(f"Q({name!r})" for name in rows)
    results = library("statsmodels.formula.api").ols(formula, rows.assign(y=TARGET)).fit()
    results.save(folder / "model.pickle")
    return Fitted(results, folder / "model.pickle", results.predict, rows, takes_gaps=False)


def plainly_typed(rows):
    """For the libraries that know no category dtype."""
    return rows.astype({name: rows[name].cat.categories.dtype for name in rows.select_dtypes("category")})


def onnx(wrapper, rows, folder):
    numbers = [name for name in rows if name not in categories(rows)]
    model = encoded(Ridge(), rows)
    rows = plainly_typed(rows).astype(dict.fromkeys(numbers, float))
    graph = library("skl2onnx").to_onnx(
        model.fit(rows, TARGET), rows.astype(dict.fromkeys(numbers, "float32"))
    )
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    return Fitted(graph, folder / "model.onnx", model.predict, rows)


def mlflow(wrapper, rows, folder):
    client, rows = library("mlflow"), plainly_typed(rows)
    inner = function(wrapper, rows, folder).predict

    class Scorer(client.pyfunc.PythonModel):
        def predict(self, context, model_input):
            return inner(model_input)

    signature = client.models.infer_signature(rows)
    client.pyfunc.save_model(
        folder / "model", python_model=Scorer(), signature=signature, pip_requirements=[]
    )
    model = client.pyfunc.load_model(folder / "model")
    return Fitted(model, folder / "model", model.predict, rows)


def h2o(wrapper, rows, folder):
    frame = h2o_frame(rows.assign(y=TARGET), [*categories(rows), "truth values"])
    model = library("h2o").estimators.H2OGeneralizedLinearEstimator(lambda_=0).train(list(rows), "y", frame)
    slopes, means = model.coef(), rows.mean(numeric_only=True)

    def predict(rows):  # from its coefficients, which takes no calls to the cluster
        return slopes["Intercept"] + sum(
            slopes[name] * rows[name].fillna(means[name])
            if name in slopes
            else np.array([slopes.get(f"{name}.{level}", 0) for level in rows[name]])
            for name in rows
        )

    return Fitted(model, model.download_mojo(str(folder)), predict, rows)


MODELS = {
    "scikit_learn linear": partial(
        estimator, lambda rows, classifies: encoded(linear(classifies), rows), False
    ),
    "scikit_learn boosted": partial(estimator, boosted, True),
    "scikit_learn category_encoders": partial(estimator, category_encoders, False),
    "lightgbm": partial(estimator, lightgbm, True),
    "xgboost": partial(estimator, xgboost, True),
    "catboost": partial(estimator, catboost, False),
    "interpret": partial(estimator, interpret, True),
    "glum": partial(estimator, lambda *_: library("glum").GeneralizedLinearRegressor(alpha=0.1), True),
    **{make.__name__: make for make in (function, statsmodels, onnx, mlflow, h2o)},
}
# What a library cannot fit, as patterns of "model/wrapper/kind".
UNFITTABLE = "glum/calibration|glum/.*gaps"
# What is refused, as model, kind and way; and what the message must say.
REFUSALS = {("xgboost", "ordered text", "CSV"): "levels of 'ordered text' incompletely"}


def cases():
    for row, (name, make) in enumerate(MODELS.items()):
        is_wrapped = isinstance(make, partial)
        for place, wrapper in enumerate(WRAPPERS if is_wrapped else ["bare"]):
            kinds = [kind for kind in TABLE if not re.match(UNFITTABLE, f"{name}/{wrapper}/{kind}")]
            apart = [kind for kind in kinds if any((name, kind, way) in REFUSALS for way in WAYS)]
            tables = {"": [kind for kind in kinds if kind not in apart]} | {kind: [kind] for kind in apart}
            first = [WAYS[(row + place) % len(WAYS)]] if is_wrapped else WAYS
            for label, columns in tables.items():
                for ways in (first, [way for way in WAYS if way not in first]):
                    if columns and ways:
                        marks = pytest.mark.slow if ways is not first or name == "h2o" else ()
                        title = "-".join(filter(None, [name, wrapper, label, *ways]))
                        yield pytest.param(name, wrapper, columns, ways, marks=marks, id=title)


def test_every_library_takes_part():
    assert set(LIBRARIES) <= {name.split()[0] for name in MODELS}


@pytest.mark.parametrize(("name", "wrapper", "kinds", "ways"), list(cases()))
def test_the_curves_equal_a_plain_loop(name, wrapper, kinds, ways, tmp_path, request):
    if name == "h2o":
        request.getfixturevalue("h2o")
    fitted = MODELS[name](wrapper, TABLE[list(dict.fromkeys([kinds[0], "numbers", *kinds]))], tmp_path)
    rows, shuffled = (
        fitted.rows if fitted.takes_gaps else fitted.rows.dropna(),
        fitted.rows.sample(frac=1, axis=1, random_state=0),
    )
    assert list(shuffled) != list(rows)
    shuffled.to_csv(tmp_path / "CSV", index=False)
    shuffled.to_parquet(tmp_path / "Parquet")

    def found_by(way):
        problem = (
            problem_of(fitted.model, shuffled)
            if way == "DataFrame"
            else problem_from(fitted.file, tmp_path / way)
        )
        return curves(problem, engine="auto", grid_points=3)

    for way in ways:
        if cause := REFUSALS.get((name, kinds[0], way)):
            with pytest.raises(PdpReportError, match=cause):
                found_by(way)
            continue
        found = found_by(way)
        by_kind = {kind: found[found["feature"] == kind] for kind in kinds}
        points = [
            {kind: value}
            for kind, curve in by_kind.items()
            for value in (curve["value"] if kind == "numbers" else owners_values(rows[kind], curve["value"]))
        ]
        # One call for all, since a pipeline's every call costs far more than its rows do.
        copies = pd.concat([with_value(rows, **point) for point in points], ignore_index=True)
        means = iter(
            np.reshape(np.asarray(fitted.predict(copies)), (len(points), -1)).mean(axis=1, dtype=float)
        )
        for kind, curve in by_kind.items():
            expected = list(islice(means, len(curve)))
            assert np.ptp(expected) > 0, f"{kind} has no effect, so this would show nothing"
            assert_allclose(curve["pd"], expected, rtol=1e-5, atol=1e-5, err_msg=f"{kind} from {way}")


def owners_values(column, shown):
    """Each value of a curve must be one of the owner's, and none may be missing."""
    own = column.drop_duplicates().tolist()
    assert len(shown) == len(own), column.name
    return [
        np.nan if pd.isna(value) else next(level for level in own if value in (level, str(level)))
        for value in shown
    ]


# Tasks and constraints. Each model is fitted to the 80% quantile where it can be, with "up" constrained to
# rise and "down" to fall. A category comes first, since libraries count their columns differently after one.
SLOPES = pd.DataFrame(
    {"kind": column([10, 20, 30], "category")}
    | {name: RANDOM.random(ROWS) for name in ("free", "up", "down")}
)
OUTCOME = 3 + SLOPES["up"] - SLOPES["down"] + RANDOM.normal(0, 0.3, ROWS)
SIGNS, BY_NAME = [0, 0, 1, -1], {"up": 1, "down": -1}
UPPER, MEAN, BOTH = ("quantile", 0.8), ("mean", None), {"up": "increasing", "down": "decreasing"}


def fitted_to_slopes(module, name, file=None, **options):
    def fit(folder):
        model = getattr(library(module), name)(**options).fit(SLOPES, OUTCOME)
        if file is None:
            return model, dumped(model, folder)
        getattr(model, "booster_", model).save_model(str(folder / file))
        return model, folder / file

    return fit


def quantile_regression(folder):
    results = library("statsmodels.formula.api").quantreg("y ~ up + down", SLOPES.assign(y=OUTCOME)).fit(0.8)
    return results, dumped(results, folder)


def logged_in_mlflow(folder):
    return saved_by_mlflow(CLAIMS["scikit_learn"][0](folder)[0], folder)


def saved_by_mlflow(model, folder):
    library("mlflow.sklearn").save_model(
        model, folder / "logged", pip_requirements=[], serialization_format="cloudpickle"
    )
    return library("mlflow.pyfunc").load_model(folder / "logged"), folder / "logged"


def h2o_boosting(folder):
    options = {"distribution": "quantile", "quantile_alpha": 0.8, "monotone_constraints": BY_NAME}
    model = library("h2o").estimators.H2OGradientBoostingEstimator(ntrees=2, **options)
    model.train(list(SLOPES), "y", h2o_frame(SLOPES.assign(y=OUTCOME), ["kind"]))
    mojo = library("h2o").upload_mojo(model.download_mojo(str(folder)))  # which keeps no constraints
    assert problem_of(mojo, SLOPES).predictor.quantile == 0.8
    return model, model.download_model(str(folder))


LIGHTGBM = {"n_estimators": 2, "verbose": -1}
# How to fit it, its task, and its constraints.
CLAIMS = {
    "scikit_learn": (
        fitted_to_slopes(
            "sklearn.ensemble",
            "HistGradientBoostingRegressor",
            loss="quantile",
            quantile=0.8,
            monotonic_cst=BY_NAME,
            max_iter=2,
            categorical_features=["kind"],
        ),
        UPPER,
        BOTH,
    ),
    "lightgbm quantile": (
        fitted_to_slopes(
            "lightgbm", "LGBMRegressor", "model.txt", objective="quantile", alpha=0.8, **LIGHTGBM
        ),
        UPPER,
        {},
    ),
    "lightgbm constrained": (
        fitted_to_slopes("lightgbm", "LGBMRegressor", "model.txt", mc=SIGNS, **LIGHTGBM),
        MEAN,
        BOTH,
    ),
    "xgboost quantile": (
        fitted_to_slopes(
            "xgboost",
            "XGBRegressor",
            "model.json",
            objective="reg:quantileerror",
            quantile_alpha=0.8,
            n_estimators=2,
            enable_categorical=True,
        ),
        UPPER,
        {},
    ),
    "xgboost constrained": (  # its own files do not keep constraints
        fitted_to_slopes(
            "xgboost", "XGBRegressor", monotone_constraints=BY_NAME, n_estimators=2, enable_categorical=True
        ),
        MEAN,
        BOTH,
    ),
    "catboost": (
        fitted_to_slopes(
            "catboost",
            "CatBoostRegressor",
            "model.cbm",
            loss_function="Quantile:alpha=0.8",
            leaf_estimation_method="Gradient",
            monotone_constraints=SIGNS,
            cat_features=("kind",),
            iterations=2,
            verbose=0,
            allow_writing_files=False,
        ),
        UPPER,
        BOTH,
    ),
    "interpret": (
        fitted_to_slopes(
            "interpret.glassbox", "ExplainableBoostingRegressor", monotone_constraints=SIGNS, **SMALL_EBM
        ),
        MEAN,
        BOTH,
    ),
    "glum": (
        fitted_to_slopes(
            "glum",
            "GeneralizedLinearRegressor",
            formula="free + bs(up, df=4) + bs(down, df=4)",
            alpha=0.01,
            monotonic_constraints=BOTH,
        ),
        MEAN,
        BOTH,
    ),
    "statsmodels": (quantile_regression, UPPER, {}),
    "mlflow": (logged_in_mlflow, UPPER, BOTH),
    "h2o": (h2o_boosting, UPPER, BOTH),
}


def test_every_library_that_keeps_its_loss_states_its_claims():
    assert set(LIBRARIES) - {name.split()[0] for name in CLAIMS} == {"onnx"}


@pytest.mark.parametrize("name", slow_if_h2o(CLAIMS))
def test_the_task_and_the_constraints_are_read(name, tmp_path, request):
    if name == "h2o":
        request.getfixturevalue("h2o")
    fit, task, constraints = CLAIMS[name]
    (model, file), table = fit(tmp_path), SLOPES.iloc[:, ::-1]
    for problem in (problem_of(model, table), problem_from(file, written(table, tmp_path))):
        assert (problem.predictor.task, problem.predictor.quantile) == task
        assert {name: way for name in problem.features if (way := problem.declared(name))} == constraints


# Classes. Each model is a classifier whose own choice is known, at a threshold that is moved where it can be.
IS_HIGH = (OUTCOME > 3.2).astype(int)
PLAIN_SLOPES = SLOPES.drop(columns="kind")


def classifier(make):
    def fit(folder):
        model = make().fit(PLAIN_SLOPES, IS_HIGH)
        return model, dumped(model, folder), model.predict(PLAIN_SLOPES)

    return fit


def catboost_with_a_threshold(folder):
    model = catboost(PLAIN_SLOPES, True).fit(PLAIN_SLOPES, IS_HIGH)
    model.set_probability_threshold(0.3)
    model.save_model(str(folder / "model.cbm"))
    return model, folder / "model.cbm", model.predict(PLAIN_SLOPES)


def logit(folder):
    results = library("statsmodels.formula.api").logit("y ~ up + down", SLOPES.assign(y=IS_HIGH)).fit(disp=0)
    return results, dumped(results, folder), results.predict(SLOPES) > 0.5


def onnx_classifier(folder):
    model = LogisticRegression().fit(PLAIN_SLOPES.to_numpy(), IS_HIGH)
    graph = library("skl2onnx").to_onnx(model, PLAIN_SLOPES.to_numpy("float32"))
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    return graph, folder / "model.onnx", model.predict(PLAIN_SLOPES.to_numpy())


def mlflow_classifier(folder):
    model, _, chosen = CLASSIFIERS["scikit_learn"](folder)
    return *saved_by_mlflow(model, folder), chosen


def h2o_classifier(folder):
    frame = h2o_frame(PLAIN_SLOPES.assign(y=IS_HIGH), ["y"])
    model = library("h2o").estimators.H2OGeneralizedLinearEstimator(family="binomial")
    chosen = model.train(list(PLAIN_SLOPES), "y", frame).predict(frame).as_data_frame()["predict"]
    return model, model.download_mojo(str(folder)), chosen


CLASSIFIERS = {
    "scikit_learn": classifier(LogisticRegression),
    "lightgbm": classifier(partial(lightgbm, PLAIN_SLOPES, True)),
    "xgboost": classifier(partial(xgboost, PLAIN_SLOPES, True)),
    "interpret": classifier(partial(interpret, PLAIN_SLOPES, True)),
    "catboost": catboost_with_a_threshold,
    "statsmodels": logit,
    "onnx": onnx_classifier,
    "mlflow": mlflow_classifier,
    "h2o": h2o_classifier,
}


def test_every_library_that_has_classes_takes_part():
    assert set(LIBRARIES) - set(CLASSIFIERS) == {"glum"}


@pytest.mark.parametrize("name", slow_if_h2o(CLASSIFIERS))
def test_a_classifier_is_cut_where_it_decides(name, tmp_path, request):
    if name == "h2o":
        request.getfixturevalue("h2o")
    model, file, chosen = CLASSIFIERS[name](tmp_path)
    assert 0 < np.mean(chosen) < 1
    for problem in (problem_of(model, PLAIN_SLOPES), problem_from(file, written(PLAIN_SLOPES, tmp_path))):
        predictor = problem.predictor
        assert predictor.task == "probability"
        assert_array_equal(predictor.response(problem.frame)[:, 1] > predictor.threshold, chosen)

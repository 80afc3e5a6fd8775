"""Models beyond plain trees that are read directly, against plain calls of the model."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
    SGDClassifier,
    TweedieRegressor,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, SplineTransformer, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import pdpreport
from pdpreport.libraries.common.readable import linear
from tests.compute.engines.support import (
    assert_engine_matches,
    mixed_table,
    numeric_table,
    observed_grids,
    opened,
    own_predictions,
    target,
)
from tests.support import assert_matches_loop, library, normal_frame, stored, unavailable

FRAME, SIGNAL = numeric_table(0, gaps=False)
MIXED = FRAME.assign(
    zone=np.array(["north", "east", "south"])[np.arange(150) % 3], shop=[f"s{at % 11}" for at in range(150)]
)
ADJUSTED = FRAME.assign(years=np.linspace(0.2, 1, 150), extra=np.cos(np.arange(150)))


def assert_read(model, frame=FRAME, name="trees", predict=None, tolerance=1e-9, **settings):
    random = np.random.default_rng(0)
    with opened(model, frame, **settings) as (problem, engine):
        assert engine.name == name, engine.note
        grids = observed_grids(problem.frame[list(problem.features)], random)
        assert_engine_matches(
            engine, predict or own_predictions(model), problem.frame[:70], grids, random, tolerance
        )
        assert not engine.fallbacks


def assert_left_to_predict(model, reason, frame=FRAME):
    with opened(model, frame) as (_, engine):
        assert (engine.name, reason in engine.note) == ("predict", True), engine.note


def forest():
    return RandomForestClassifier(4, min_samples_leaf=5, random_state=0)


def boosted():
    return HistGradientBoostingClassifier(max_iter=4)


CLASSIFIERS = {
    "sigmoid on a forest": lambda: CalibratedClassifierCV(forest(), cv=2),
    "isotonic on boosting": lambda: CalibratedClassifierCV(boosted(), method="isotonic", cv=3),
    "one calibrated pipeline": lambda: CalibratedClassifierCV(
        make_pipeline(StandardScaler(), forest()), ensemble=False, cv=2
    ),
    "bagging": lambda: BaggingClassifier(
        n_estimators=5, max_features=0.6, bootstrap_features=True, random_state=0
    ),
    "AdaBoost": lambda: AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=2), n_estimators=6, random_state=0
    ),
    "voting": lambda: VotingClassifier(
        [
            ("a", forest()),
            ("b", boosted()),
            ("c", make_pipeline(StandardScaler(), LogisticRegression())),
            ("d", "drop"),
        ],
        voting="soft",
        weights=[1, 2, 3, 4],
    ),
}


@pytest.mark.parametrize("task", ["binary", "multiclass"])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_classifiers_made_of_trees(kind, task):
    assert_read(CLASSIFIERS[kind]().fit(FRAME, target(SIGNAL, task)))


@pytest.mark.parametrize("task", ["binary", "multiclass"])
@pytest.mark.parametrize("inner", [forest, boosted])
def test_temperature_scaling(inner, task):
    if not hasattr(library("sklearn.calibration"), "_TemperatureScaling"):
        unavailable("this scikit-learn has no temperature scaling")
    assert_read(CalibratedClassifierCV(inner(), method="temperature", cv=2).fit(FRAME, target(SIGNAL, task)))


@pytest.mark.parametrize(
    "model",
    [
        BaggingRegressor(n_estimators=4, max_features=3, random_state=0),
        VotingRegressor([("a", DecisionTreeRegressor(max_depth=3)), ("b", Ridge())], weights=[3, 1]),
        TransformedTargetRegressor(DecisionTreeRegressor(max_depth=3), func=np.log1p, inverse_func=np.expm1),
    ],
    ids=lambda model: type(model).__name__,
)
def test_regressors_made_of_trees(model):
    assert_read(model.fit(FRAME, target(SIGNAL, "positive")))


def test_a_calibrated_booster_of_another_library():
    inner = library("lightgbm").LGBMClassifier(n_estimators=4, verbose=-1)
    assert_read(CalibratedClassifierCV(inner, cv=2).fit(FRAME, target(SIGNAL, "binary")))


@pytest.mark.parametrize(
    ("model", "task"),
    [
        (LinearRegression(), "two values"),
        (Ridge(), "value"),
        (TweedieRegressor(power=1.5), "positive"),
        (LogisticRegression(), "binary"),
        (LogisticRegression(), "multiclass"),
        (SGDClassifier(loss="log_loss", alpha=0.1, random_state=0), "multiclass"),
        (CalibratedClassifierCV(LinearSVC(dual=False), cv=2), "binary"),
    ],
    ids=lambda given: given if isinstance(given, str) else type(given).__name__,
)
def test_linear_models_behind_steps(model, task):
    steps = make_column_transformer(
        (OneHotEncoder(drop="first"), ["zone", "shop"]),
        (SplineTransformer(include_bias=False), ["smooth"]),
        remainder=StandardScaler(),
    )
    assert_read(make_pipeline(steps, model).fit(MIXED, target(SIGNAL, task)), MIXED, "linear")


def test_a_linear_model_averages_all_rows_without_a_call_for_each_point(tmp_path, monkeypatch):
    rows, predicted = normal_frame(5_000, "abc"), []
    model = LogisticRegression().fit(rows, rows.sum(axis=1) > 0)
    call = LogisticRegression.predict_proba
    monkeypatch.setattr(
        LogisticRegression, "predict_proba", lambda self, X: (predicted.append(len(X)), call(self, X))[1]
    )
    found = pdpreport.partial_dependence(model, rows, grid_points=20)
    assert 0 < sum(predicted) < len(rows)
    assert_matches_loop(found, lambda rows: model.predict_proba(rows)[:, 1], rows)
    assert (
        stored(pdpreport.explain(model, rows, grid_points=3), tmp_path)["explanation"]["method"]["engine"]
        == "linear"
    )


@pytest.mark.parametrize("family", ["ols", "logit", "probit", "poisson", "mnlogit", "gamma", "text target"])
def test_statsmodels_formulas(family):
    api, formulas = library("statsmodels.api"), library("statsmodels.formula.api")
    y = target(
        SIGNAL + np.random.default_rng(0).normal(size=150) * 2,
        {"logit": "binary", "probit": "binary", "text target": "binary", "mnlogit": "multiclass"}.get(
            family, "positive"
        ),
    )
    options = {
        "gamma": {"family": api.families.Gamma(api.families.links.Log())},
        "text target": {"family": api.families.Binomial()},
    }.get(family, {})
    table = MIXED.assign(y=np.where(y, "yes", "no") if family == "text target" else y)
    model = getattr(formulas, "glm" if options else family)(
        "y ~ smooth + I(smooth**2) + np.log1p(count) + C(zone)", table, **options
    ).fit()

    def predict(rows):
        answer = np.asarray(model.predict(rows)).reshape(len(rows), -1)
        return 1 - answer if family == "text target" else answer

    assert_read(model, MIXED, "linear", predict)


def test_statsmodels_on_a_design_with_a_constant():
    api = library("statsmodels.api")
    model = api.OLS(SIGNAL, api.add_constant(FRAME)).fit()
    assert_read(
        model,
        FRAME,
        "linear",
        lambda rows: np.asarray(model.predict(api.add_constant(rows, has_constant="add")))[:, None],
    )


@pytest.mark.parametrize("formula", [None, "smooth + I(count**2) + C(zone)"])
def test_glum(formula):
    table = MIXED.astype({"zone": "category", "shop": "category"})
    model = library("glum").GeneralizedLinearRegressor(family="gamma", alpha=0.01, formula=formula)
    assert_read(model.fit(table, target(SIGNAL, "positive")), table, "linear")


@pytest.mark.parametrize("scale", ["response", "link"])
@pytest.mark.parametrize("name", ["trees", "linear"])
def test_an_offset_and_an_exposure(name, scale):
    inner = (
        HistGradientBoostingRegressor(loss="poisson", max_iter=4) if name == "trees" else PoissonRegressor()
    )
    model = inner.fit(ADJUSTED.drop(columns="extra"), target(SIGNAL, "positive"))

    def predict(rows):
        rate = model.predict(rows[model.feature_names_in_]) * np.exp(rows["extra"]) / rows["years"]
        return (np.log(rate) if scale == "link" else rate).to_numpy()[:, None]

    assert_read(model, ADJUSTED, name, predict, offset="extra", exposure="years", scale=scale)


def test_xgboost_takes_an_offset_in_place_of_its_start():
    model = (
        library("xgboost").XGBClassifier(n_estimators=4).fit(FRAME, SIGNAL > 1, base_margin=ADJUSTED["extra"])
    )

    def predict(rows):
        return model.predict_proba(rows[list(FRAME)], base_margin=rows["extra"])[:, 1:]

    assert_read(model, ADJUSTED, predict=predict, tolerance=1e-5, offset="extra")


@pytest.mark.parametrize("task", ["value", "multiclass"])
def test_catboost_categories(task):
    frame, signal = mixed_table(0, dtype=object)
    frame, catboost = frame.fillna({"region": "none"}), library("catboost")
    kind = catboost.CatBoostRegressor if task == "value" else catboost.CatBoostClassifier
    model = kind(
        12,
        one_hot_max_size=8,
        max_ctr_complexity=1,
        cat_features=["region", "shop"],
        verbose=0,
        allow_writing_files=False,
    )
    assert_read(model.fit(frame, target(signal, task)), frame)
    if task == "value":
        combined = kind(**model.get_params() | {"iterations": 60, "max_ctr_complexity": 3}).fit(frame, signal)
        assert_left_to_predict(combined, "combinations of categories", frame)


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (AdaBoostRegressor(n_estimators=3), "predicts their median"),
        (
            VotingRegressor([("a", DecisionTreeRegressor()), ("b", KNeighborsRegressor())]),
            "its KNeighborsRegressor has neither",
        ),
        (
            make_pipeline(PolynomialFeatures(), Ridge()),
            "coefficients were not used directly, because its PolynomialFeatures",
        ),
        (make_pipeline(PCA(2), Ridge()), "its PCA step may mix columns"),
    ],
)
def test_what_has_no_exact_shortcut_is_left_to_predict(model, reason):
    assert_left_to_predict(model.fit(FRAME, SIGNAL), reason)


@pytest.mark.parametrize("term", ["smooth:tied", "I(smooth * (count > 5))", "C(zone) * smooth"])
def test_a_formula_with_an_interaction_is_left_to_predict(term):
    model = library("statsmodels.formula.api").ols(f"y ~ sparse + {term}", MIXED.assign(y=SIGNAL)).fit()
    assert_left_to_predict(model, "a term of its formula mixes", MIXED)
    model = (
        library("glum").GeneralizedLinearRegressor(alpha=0.01, formula=f"sparse + {term}").fit(MIXED, SIGNAL)
    )
    assert_left_to_predict(model, "a term of its formula mixes", MIXED)


def test_misread_coefficients_are_noticed(monkeypatch):
    model = Ridge().fit(FRAME, SIGNAL)
    monkeypatch.setattr(
        "pdpreport.libraries.scikit_learn.composites.linear",
        lambda *given: linear(given[0] * (1 + 1e-6), *given[1:]),
    )
    assert_left_to_predict(model, "did not give its own predictions")

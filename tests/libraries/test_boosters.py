import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

from pdpreport import PdpReportError
from tests.inputs.support import curves, dumped, encoding, messages, people, problem_from, problem_of, written
from tests.support import assert_matches_loop, library

lightgbm, xgboost, catboost = map(library, ("lightgbm", "xgboost", "catboost"))

PLAIN, Y = people(200)
# Levels out of sorted order, so that a list rebuilt from a file would give other codes.
CODED = PLAIN.astype(
    {
        "city": pd.CategoricalDtype(["Rome", "Bern", "Oslo"]),
        "grade": pd.CategoricalDtype([30, 10, 20], ordered=True),
    }
)
TARGETS = {
    "value": Y,
    "count": np.round(np.exp(Y / 2)),
    "two": (Y > 0) * 1,
    "three": pd.qcut(Y, 3, labels=False),
}
LINKS = {"value": "identity", "count": "log", "two": "logit", "three": "softmax"}
SMALL_LIGHTGBM = {
    "n_estimators": 6,
    "min_child_samples": 5,
    "min_data_per_group": 5,
    "verbose": -1,
    "n_jobs": 1,
}
SMALL_XGBOOST = {"n_estimators": 6, "max_depth": 3, "enable_categorical": True, "n_jobs": 1}
SMALL_CATBOOST = {"iterations": 8, "depth": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def fit_lightgbm(task, folder):
    kind = lightgbm.LGBMClassifier if task in ("two", "three") else lightgbm.LGBMRegressor
    model = kind(objective="poisson" if task == "count" else None, **SMALL_LIGHTGBM).fit(CODED, TARGETS[task])
    model.booster_.save_model(folder / "model.txt")
    return model, CODED, model.booster_, folder / "model.txt", {"raw_score": True}


def fit_xgboost(task, folder):
    kind = xgboost.XGBClassifier if task in ("two", "three") else xgboost.XGBRegressor
    model = kind(**{"objective": "count:poisson"} if task == "count" else {}, **SMALL_XGBOOST)
    model.fit(CODED, TARGETS[task]).get_booster().save_model(folder / "model.ubj")
    return model, CODED, model.get_booster(), folder / "model.ubj", {"output_margin": True}


def fit_catboost(task, folder):
    kind = catboost.CatBoostClassifier if task in ("two", "three") else catboost.CatBoostRegressor
    model = kind(loss_function={"count": "Poisson", "value": "RMSE"}.get(task), **SMALL_CATBOOST)
    model.fit(PLAIN, TARGETS[task], cat_features=["city", "grade"]).save_model(folder / "model.cbm")
    bare = catboost.CatBoost().load_model(str(folder / "model.cbm"))
    return model, PLAIN, bare, folder / "model.cbm", {"prediction_type": "RawFormulaVal"}


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("fit", [fit_lightgbm, fit_xgboost, fit_catboost])
def test_a_wrapper_its_booster_and_its_file_give_the_same_true_curves(fit, task, tmp_path):
    model, rows, bare, file, as_margin = fit(task, tmp_path)
    data = written(PLAIN[PLAIN.columns[::-1]], tmp_path)
    is_classifier = task in ("two", "three")
    settings = {"outputs": [1] if is_classifier else None}
    predict = (lambda changed: model.predict_proba(changed)[:, 1]) if is_classifier else model.predict
    for problem in (
        problem_of(model, rows, **settings),
        problem_of(bare, PLAIN, **settings),
        problem_from(file, data, **settings),
    ):
        assert problem.predictor.link == LINKS[task]
        assert problem.predictor.quantity == ("probability" if is_classifier else "value")
        assert problem.kinds["grade"] in ("categorical", "ordered")
        assert_matches_loop(curves(problem), predict, rows, tolerance=1e-5)
    if task != "value":
        table = curves(problem_from(file, data, scale="link", **settings))
        column = 1 if task == "three" else 0
        assert_matches_loop(
            table, lambda new: np.c_[model.predict(new, **as_margin)][:, column], rows, None, 1e-5
        )


def test_lightgbm_keeps_the_spaces_in_the_tables_names(tmp_path):
    rows = CODED.rename(columns={"income": "net income"})
    model = lightgbm.LGBMRegressor(**SMALL_LIGHTGBM).fit(rows, Y)
    problem = problem_from(dumped(model, tmp_path), written(rows, tmp_path))
    assert problem.kinds == {
        "age": "numeric",
        "net income": "numeric",
        "city": "categorical",
        "grade": "ordered",
    }
    assert_matches_loop(curves(problem), model.predict, rows)


def test_a_booster_in_a_pipeline_gives_its_own_margin():
    model = encoding(xgboost.XGBClassifier(**SMALL_XGBOOST)).fit(PLAIN, TARGETS["two"])
    table = curves(problem_of(model, PLAIN, scale="link"))
    assert_matches_loop(table, lambda rows: model.predict(rows, output_margin=True), PLAIN, tolerance=1e-5)


def test_categories_are_restored_through_a_pipeline(tmp_path):
    columns = make_column_transformer(("passthrough", ["city", "age"])).set_output(transform="pandas")
    model = make_pipeline(columns, lightgbm.LGBMRegressor(**SMALL_LIGHTGBM)).fit(CODED, Y)
    problem = problem_from(dumped(model, tmp_path), written(PLAIN, tmp_path))
    assert_matches_loop(curves(problem), model.predict, CODED)


def test_xgboost_takes_a_new_level_as_missing_and_the_report_says_so():
    model = xgboost.XGBRegressor(**SMALL_XGBOOST).fit(CODED, Y)
    problem = problem_of(model, PLAIN.replace({"city": {"Bern": "Riga"}}))
    assert "'Riga'. Such values were passed to the model as missing." in messages(problem, "unseen-levels")
    expected = model.predict(CODED.assign(city=CODED.city.where(CODED.city != "Bern")))
    np.testing.assert_allclose(problem.predictor.predict(problem.frame)[:, 0], expected)


def test_xgboost_levels_outside_ascii_are_recovered_or_refused(tmp_path):
    plain = PLAIN.replace({"city": {"Oslo": "Genève", "Rome": "Zürich"}})
    rows = plain.astype({"city": "category"})
    model = xgboost.XGBRegressor(**SMALL_XGBOOST).fit(rows, Y)
    problem = problem_from(dumped(model, tmp_path), written(plain, tmp_path))
    assert_matches_loop(curves(problem), model.predict, rows, tolerance=1e-5)
    with pytest.raises(PdpReportError, match="not ASCII"):
        problem_of(model, plain[plain.city != "Bern"])


def test_an_xgboost_wrapper_file_stops_at_its_best_round(tmp_path):
    model = xgboost.XGBRegressor(**SMALL_XGBOOST | {"early_stopping_rounds": 3})
    model.fit(CODED, Y, eval_set=[(CODED, -Y)], verbose=False).save_model(tmp_path / "model.json")
    problem = problem_from(tmp_path / "model.json", written(PLAIN, tmp_path))
    assert_matches_loop(curves(problem), model.predict, CODED, tolerance=1e-5)
    assert "early stopping found 1 to be best" in messages(problem_of(model.get_booster(), CODED))


@pytest.mark.parametrize(
    ("objective", "quantity"), [("multi:softmax", "probability"), ("binary:hinge", "score")]
)
def test_a_booster_that_predicts_labels_is_never_averaged_as_labels(objective, quantity):
    options = {"objective": objective} | ({"num_class": 2} if quantity == "probability" else {})
    matrix = xgboost.DMatrix(CODED, TARGETS["two"], enable_categorical=True)
    booster = xgboost.train(options, matrix, 3)
    predictor = problem_of(booster, CODED).predictor
    answer = predictor.response(CODED)
    assert predictor.quantity == quantity
    assert len(np.unique(answer)) > 4
    np.testing.assert_array_equal(answer.argmax(axis=1), booster.predict(matrix))


@pytest.mark.parametrize("fitted_with_padding", [True, False])
def test_catboost_gets_padded_levels_as_it_was_fitted_on_them(fitted_with_padding, tmp_path):
    padded = PLAIN.assign(city=" " + PLAIN.city)
    rows = padded if fitted_with_padding else PLAIN
    model = catboost.CatBoostRegressor(**SMALL_CATBOOST).fit(rows, Y, cat_features=["city"])
    problem = problem_from(dumped(model, tmp_path), written(padded, tmp_path))
    np.testing.assert_allclose(problem.predictor.predict(problem.frame)[:, 0], model.predict(rows))


def test_offsets_reach_each_library_as_it_was_trained():
    offset = np.linspace(-1, 1, len(Y))
    table, counts = CODED.assign(offset=offset), TARGETS["count"]
    trees = xgboost.XGBRegressor(objective="count:poisson", **SMALL_XGBOOST).fit(
        CODED, counts, base_margin=offset
    )
    assert_matches_loop(
        curves(problem_of(trees, table, offset="offset")),
        lambda rows: trees.predict(rows, base_margin=offset),
        CODED,
        tolerance=1e-5,
    )
    light = lightgbm.LGBMRegressor(objective="poisson", **SMALL_LIGHTGBM).fit(
        CODED, counts, init_score=offset
    )
    assert_matches_loop(
        curves(problem_of(light, table, offset="offset")),
        lambda rows: np.exp(light.predict(rows, raw_score=True) + offset),
        CODED,
    )


def test_a_log_link_is_not_taken_for_a_logit_when_events_are_rare():
    model = lightgbm.LGBMRegressor(objective="poisson", **SMALL_LIGHTGBM).fit(CODED, TARGETS["count"] * 1e-4)
    assert problem_of(model, CODED).predictor.link == "log"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("fit", [fit_lightgbm, fit_xgboost, fit_catboost])
def test_an_mlflow_folder_gives_the_boosters_probabilities(fit, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    model, rows, *_ = fit("two", tmp_path)
    flavour = library(f"mlflow.{fit.__name__.removeprefix('fit_')}")
    flavour.save_model(model, tmp_path / "saved", pip_requirements=[])
    problem = problem_from(tmp_path / "saved", written(PLAIN, tmp_path))
    np.testing.assert_allclose(
        problem.predictor.response(problem.frame), model.predict_proba(rows), atol=1e-6
    )


@pytest.mark.parametrize("saved", [False, True])
def test_catboosts_variance_is_named_as_one(saved, tmp_path):
    rows, y = people()[0][["age", "income"]], people()[1]
    model = library("catboost").CatBoostRegressor(
        9, loss_function="RMSEWithUncertainty", verbose=0, allow_writing_files=False
    )
    model.fit(rows, y).save_model(tmp_path / "model.cbm")
    problem = (
        problem_from(tmp_path / "model.cbm", written(rows, tmp_path)) if saved else problem_of(model, rows)
    )
    assert_matches_loop(
        curves(problem).query("output == 'variance'"), lambda rows: model.predict(rows)[:, 1], rows
    )
    assert problem_of(model, rows, y.rename("loss")).predictor.shown_labels == ["loss"]
    assert problem_of(model, rows, outputs=1).predictor.shown_labels == ["variance"]


@pytest.mark.parametrize("order", [["children", "grade"], ["grade", "children"]])
def test_lightgbms_ordered_numbers_are_told_from_plain_ones(order, tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"children": random.integers(1, 3, 200), "grade": random.integers(1, 4, 200)})[order]
    rows = rows.astype({"grade": pd.CategoricalDtype([1, 2, 3], ordered=True)})
    model = (
        library("lightgbm").LGBMRegressor(n_estimators=5, verbose=-1).fit(rows, rows.astype(int).prod(axis=1))
    )
    model.booster_.save_model(tmp_path / "model.txt")
    problem = problem_from(tmp_path / "model.txt", written(rows, tmp_path))
    assert problem.kinds == {"children": "numeric", "grade": "ordered"}
    assert_matches_loop(curves(problem), model.predict, rows)


def test_levels_are_not_taken_for_the_codes_that_xgboost_knows():
    codes = pd.DataFrame({"grade": np.arange(90) % 3})
    model = library("xgboost").XGBRegressor(n_estimators=3, feature_types=["c"], enable_categorical=True)
    model.fit(codes, codes["grade"] ** 2)
    assert problem_of(model, codes).features == ("grade",)
    with pytest.raises(PdpReportError, match="only their codes"):
        problem_of(model, 10 + 10 * codes)

"""Every supported family of trees gives what its own library predicts."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree

from tests.compute.engines.support import (
    assert_trees_match,
    mixed_table,
    numeric_table,
    opened,
    own_predictions,
    target,
)
from tests.support import library

# scikit-learn's extra trees take gaps only from 1.6, and its GradientBoosting never does.
NO_GAPS = ("Extra", "GradientBoosting")
FAMILIES = [
    ("sklearn", "DecisionTreeRegressor", "value", {}),
    ("sklearn", "DecisionTreeClassifier", "multiclass", {"class_weight": "balanced"}),
    ("sklearn", "ExtraTreeRegressor", "value", {}),
    ("sklearn", "RandomForestClassifier", "binary", {}),
    ("sklearn", "RandomForestRegressor", "two values", {}),
    ("sklearn", "ExtraTreesClassifier", "multiclass", {}),
    ("sklearn", "GradientBoostingRegressor", "value", {"init": "zero", "loss": "huber"}),
    ("sklearn", "GradientBoostingClassifier", "binary", {"loss": "exponential"}),
    ("sklearn", "GradientBoostingClassifier", "multiclass", {}),
    ("sklearn", "HistGradientBoostingRegressor", "value", {}),
    ("sklearn", "HistGradientBoostingRegressor", "positive", {"loss": "poisson"}),
    ("sklearn", "HistGradientBoostingClassifier", "binary", {}),
    ("sklearn", "HistGradientBoostingClassifier", "multiclass", {}),
    ("lightgbm", "LGBMRegressor", "value", {"zero_as_missing": True}),
    ("lightgbm", "LGBMRegressor", "value", {"use_missing": False, "reg_sqrt": True}),
    ("lightgbm", "LGBMRegressor", "value", {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
    ("lightgbm", "LGBMRegressor", "positive", {"objective": "tweedie", "boosting_type": "dart"}),
    ("lightgbm", "LGBMClassifier", "binary", {"sigmoid": 0.7}),
    ("lightgbm", "LGBMClassifier", "multiclass", {}),
    ("lightgbm", "LGBMClassifier", "multiclass", {"objective": "multiclassova"}),
    ("xgboost", "XGBRegressor", "value", {"booster": "dart", "rate_drop": 0.5}),
    ("xgboost", "XGBRegressor", "value", {"tree_method": "exact", "gamma": 3}),
    ("xgboost", "XGBRegressor", "positive", {"objective": "count:poisson"}),
    ("xgboost", "XGBRegressor", "two values", {"multi_strategy": "multi_output_tree"}),
    ("xgboost", "XGBRFRegressor", "value", {}),
    ("xgboost", "XGBClassifier", "binary", {}),
    ("xgboost", "XGBClassifier", "multiclass", {}),
    ("catboost", "CatBoostRegressor", "value", {"nan_mode": "Max"}),
    ("catboost", "CatBoostRegressor", "positive", {"loss_function": "Poisson", "grow_policy": "Lossguide"}),
    ("catboost", "CatBoostClassifier", "binary", {}),
    ("catboost", "CatBoostClassifier", "multiclass", {}),
    ("catboost", "CatBoostClassifier", "multiclass", {"grow_policy": "Depthwise"}),
]
WITH_CATEGORIES = [
    ("sklearn", "HistGradientBoostingRegressor", "value", {"categorical_features": "from_dtype"}),
    ("sklearn", "HistGradientBoostingClassifier", "binary", {"categorical_features": "from_dtype"}),
    ("lightgbm", "LGBMRegressor", "value", {"min_data_per_group": 2, "cat_smooth": 1}),
    ("lightgbm", "LGBMClassifier", "multiclass", {"max_cat_to_onehot": 8}),
    ("xgboost", "XGBRegressor", "value", {"enable_categorical": True}),
    ("xgboost", "XGBClassifier", "binary", {"enable_categorical": True, "max_cat_to_onehot": 8}),
]
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))]


def make(source, name, seed=0, **options):
    small = {
        "lightgbm": {"n_estimators": 6, "min_child_samples": 3, "verbose": -1, "n_jobs": 1},
        "xgboost": {"n_estimators": 6, "n_jobs": 1},
        "catboost": {
            "iterations": 6,
            "depth": 4,
            "verbose": 0,
            "allow_writing_files": False,
            "thread_count": 1,
        },
    }
    if source != "sklearn":
        return getattr(library(source), name)(random_state=seed, **small[source] | options)
    if hasattr(tree, name):
        return getattr(tree, name)(random_state=seed, **options)
    size = {"max_iter": 6, "min_samples_leaf": 3} if name.startswith("Hist") else {"n_estimators": 6}
    return getattr(ensemble, name)(random_state=seed, **size | options)


def tolerance(source):
    return 1e-5 if source == "xgboost" else 1e-9


def around_thresholds(model, frame, random, gaps):
    """For each float column: thresholds, one step of either precision to each side, zeros and a gap."""
    with opened(model, frame, engine="trees") as (_, engine):
        forest = engine.model.parts[0].solver.forest
    splits = forest.nodes[(forest.nodes["left"] > 0) & (np.abs(forest.nodes["threshold"]) < 1e30)]
    for at, name in enumerate(frame):
        own = splits["threshold"][forest.columns[splits["column"]] == at]
        if len(own) and frame[name].dtype == float:
            chosen = random.choice(own, 3)
            near = [
                np.nextafter(chosen.astype(precision), precision(side))
                for precision in (np.float32, np.float64)
                for side in (-np.inf, np.inf)
            ]
            yield pd.DataFrame({name: np.concatenate([chosen, *near, [0, 1e-36, -1e-36], [np.nan] * gaps])})


def ids(families):
    return ["-".join([name, task, *options]) for _, name, task, options in families]


@pytest.mark.parametrize(("source", "name", "task", "options"), FAMILIES, ids=ids(FAMILIES))
@pytest.mark.parametrize("seed", SEEDS)
def test_trees_equal_predict_on_thresholds_and_gaps(source, name, task, options, seed):
    gaps, random = not name.startswith(NO_GAPS), np.random.default_rng(seed)
    frame, signal = numeric_table(seed, gaps=gaps)
    model = make(source, name, seed, **options).fit(frame, target(signal, task))
    grids = list(around_thresholds(model, frame, random, gaps))
    for grid in grids:  # the rows' own values lie on thresholds too
        frame.loc[: len(grid) - 1, grid.columns[0]] = random.permutation(grid.iloc[:, 0])
    assert grids
    assert_trees_match(model, frame, seed, tolerance(source), grids=grids)


@pytest.mark.parametrize(("source", "name", "task", "options"), WITH_CATEGORIES, ids=ids(WITH_CATEGORIES))
@pytest.mark.parametrize("seed", SEEDS)
def test_trees_equal_predict_on_native_categories(source, name, task, options, seed):
    frame, signal = mixed_table(seed)
    seen = (frame["region"] != "west").to_numpy()
    training = frame[seen].copy()
    if source != "xgboost":  # which refuses a level that is not in its list
        training["region"] = training["region"].cat.remove_unused_categories()
    model = make(source, name, seed, **options).fit(training, target(signal, task)[seen])
    every_level = [frame[[column]].drop_duplicates().reset_index(drop=True) for column in ("region", "shop")]
    with opened(model, frame, engine="trees") as (problem, engine):
        assert engine.model.parts[0].solver.forest.nodes["words"].any()
        every_level = [grid.astype(problem.frame[grid.columns].dtypes) for grid in every_level]
    assert_trees_match(model, frame, seed, tolerance(source), grids=every_level)


@pytest.mark.parametrize("source", ["lightgbm", "xgboost"])
def test_categories_given_as_codes_may_be_negative_fractional_or_huge(source):
    frame, signal = mixed_table(0)
    frame = frame.drop(columns="region").assign(shop=frame["shop"].cat.codes.astype(float))
    if source == "lightgbm":
        model = make(source, "LGBMRegressor", min_data_per_group=2)
        model.fit(frame, signal, categorical_feature=["shop"])
    else:
        model = make(source, "XGBRegressor", enable_categorical=True, feature_types=["q"] * 4 + ["c"])
        model.fit(frame, signal)
    odd = pd.DataFrame({"shop": [-3, -0.5, 0, 0.5, 7.9, 31, 32, 39, 64, 1e6, 1e12, np.nan]})
    assert_trees_match(model, frame, tolerance=tolerance(source), grids=[odd])


def test_xgboost_levels_need_not_be_ascii():
    frame, signal = mixed_table(0)
    frame["region"] = frame["region"].cat.rename_categories({"north": "Zürich", "east": "Genève"})
    model = make("xgboost", "XGBRegressor", enable_categorical=True).fit(frame, signal)
    assert_trees_match(model, frame, tolerance=1e-5)


def test_xgboost_keeps_its_own_missing_value():
    frame, signal = numeric_table(0, gaps=False)
    assert_trees_match(make("xgboost", "XGBRegressor", missing=0).fit(frame, signal), frame, tolerance=1e-5)


@pytest.mark.parametrize("source", ["sklearn", "lightgbm", "xgboost", "catboost"])
def test_early_stopping_uses_the_trees_that_predict_uses(source):
    frame, signal = numeric_table(0, gaps=False)
    held_out = [(frame[:60], signal[:60] + np.random.default_rng(0).normal(size=60))]
    if source == "sklearn":
        model = make(source, "GradientBoostingRegressor", n_estimators=200, n_iter_no_change=2)
        model.fit(frame, signal)
    else:
        name = {"lightgbm": "LGBMRegressor", "xgboost": "XGBRegressor", "catboost": "CatBoostRegressor"}[
            source
        ]
        length = {"iterations" if source == "catboost" else "n_estimators": 200}
        model = make(source, name, learning_rate=0.5, early_stopping_rounds=3, **length)
        model.fit(frame[60:], signal[60:], eval_set=held_out)
    with opened(model, frame, engine="trees") as (_, engine):
        assert len(engine.model.parts[0].solver.forest.roots) < 200
    assert_trees_match(model, frame, tolerance=tolerance(source))


def test_bare_lightgbm_booster():
    frame, signal = mixed_table(0)
    booster = make("lightgbm", "LGBMClassifier").fit(frame, target(signal, "binary")).booster_
    assert_trees_match(booster, frame)


def test_bare_xgboost_booster():
    frame, signal = mixed_table(0)
    model = make("xgboost", "XGBClassifier", enable_categorical=True).fit(frame, target(signal, "multiclass"))
    assert_trees_match(model.get_booster(), frame, tolerance=1e-5, predict=own_predictions(model))


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_link_scale_is_the_margin(task):
    frame, signal = numeric_table(0)
    model = make("sklearn", "HistGradientBoostingClassifier").fit(frame, target(signal, task))

    def margin(rows):
        return model.decision_function(rows).reshape(len(rows), -1)

    assert_trees_match(model, frame, predict=margin, scale="link")


@pytest.mark.parametrize("name", ["RandomForestClassifier", "HistGradientBoostingClassifier"])
@pytest.mark.parametrize(("task", "outputs"), [("binary", [0]), ("multiclass", [0, 2])])
def test_chosen_classes(name, task, outputs):
    frame, signal = numeric_table(0)
    model = make("sklearn", name).fit(frame, target(signal, task))
    assert_trees_match(
        model, frame, predict=lambda rows: model.predict_proba(rows)[:, outputs], outputs=outputs
    )


@pytest.mark.parametrize(
    ("source", "name"),
    [("sklearn", "RandomForestRegressor"), ("lightgbm", "LGBMRegressor"), ("xgboost", "XGBRegressor")],
)
def test_trees_without_a_split(source, name):
    frame, _ = numeric_table(0)
    assert_trees_match(make(source, name).fit(frame, np.full(len(frame), 2.5)), frame)

"""The predict engine equals a plain loop however its work is cut up, and names what the model refuses."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from threadpoolctl import threadpool_info

import pdpreport
from pdpreport.compute.engines import batches
from pdpreport.compute.engines.workers.calls import find_sharing
from tests.compute.engines.support import (
    assert_engine_matches,
    mixed_table,
    numeric_table,
    observed_grids,
    opened,
    own_predictions,
    target,
)
from tests.support import assert_matches_loop, library


def score(rows):
    shift = rows["region"].cat.codes + rows["shop"].cat.codes / 7
    return (rows["smooth"].fillna(3) * rows["tied"] + shift * rows["count"] + rows["sparse"]).to_numpy()


@pytest.mark.parametrize("most", [25, 40, 170, 16_384])
def test_equals_a_plain_loop_within_the_batch_size(monkeypatch, most):
    frame, random, sizes = mixed_table(0, rows=40)[0], np.random.default_rng(0), []

    def model(rows):
        sizes.append(len(rows))
        return score(rows)

    monkeypatch.setattr(batches, "BATCH_ROWS", most)
    with opened(model, frame, jobs=1) as (problem, engine):
        sizes.clear()
        grids = observed_grids(problem.frame, random, points=5)
        assert_engine_matches(engine, score, problem.frame, grids, random)
    assert max(sizes) == {25: 20, 40: 40, 170: 120, 16_384: 200}[most]


def test_means_are_the_same_to_the_last_bit_for_any_batch_size(monkeypatch):
    frame, weights = mixed_table(0, rows=90)[0], np.random.default_rng(0).exponential(size=90)
    whole = pdpreport.partial_dependence(score, frame, weights, features=["smooth", "region"], grid_points=5)
    monkeypatch.setattr(batches, "BATCH_ROWS", 37)
    cut = pdpreport.partial_dependence(score, frame, weights, features=["smooth", "region"], grid_points=5)
    assert cut["pd"].tolist() == whole["pd"].tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [MLPRegressor(max_iter=3, random_state=0), RandomForestRegressor(8, n_jobs=4)],
    ids=["mlp", "forest"],
)
def test_threads_change_no_bit_and_leave_no_setting_behind(model):
    frame, signal = numeric_table(0, rows=700, gaps=False)
    model.fit(frame, signal)
    before = threadpool_info(), list(warnings.filters)
    one, three = (pdpreport.partial_dependence(model, frame, engine="predict", jobs=jobs) for jobs in (1, 3))
    assert (threadpool_info(), warnings.filters) == before
    assert one["pd"].tolist() == three["pd"].tolist()
    assert_matches_loop(three[three["feature"] == "count"], model.predict, frame)


@pytest.mark.parametrize("compute", [pdpreport.partial_dependence, pdpreport.explain])
def test_a_model_that_changes_the_warning_filters_leaves_the_callers_as_they_were(compute):
    def model(rows):
        warnings.filterwarnings("ignore", "left by the model")
        return rows["smooth"]

    frame, _ = numeric_table(0, gaps=False)
    before = list(warnings.filters)
    compute(model, frame, jobs=1)
    assert warnings.filters == before


def test_threads_follow_the_callers_scikit_learn_configuration():
    frame, signal = numeric_table(0, gaps=False)
    random = np.random.default_rng(0)
    with sklearn.config_context(transform_output="pandas"):
        by_name = make_column_transformer(("passthrough", ["smooth", "tied"]))
        model = make_pipeline(StandardScaler(), by_name, LogisticRegression())
        model.fit(frame, target(signal, "multiclass"))
        with opened(model, frame, jobs=2, engine="predict") as (problem, engine):
            engine.workers.recover = pytest.fail
            grids = observed_grids(problem.frame, random, points=3)[:2]
            assert_engine_matches(engine, own_predictions(model), problem.frame, grids, random)


def sharing(model, frame):
    with opened(model, frame, engine="predict") as (problem, _):
        return find_sharing(problem.predictor)


def test_only_scikit_learns_own_code_is_shared_between_threads():
    frame, signal = numeric_table(0, gaps=False)

    def after(function):
        return make_pipeline(FunctionTransformer(function), LinearRegression()).fit(frame, signal)

    assert sharing(after(np.cos), frame) == "threads"
    assert sharing(after(lambda rows: rows + 1), frame) == "processes"
    assert sharing(lambda rows: rows["smooth"], frame) == "processes"
    unpicklable = (number for number in ())
    assert sharing(lambda rows: rows["smooth"] + next(unpicklable, 0), frame) == "itself"


def test_a_library_with_its_own_threads_is_left_to_them():
    frame, signal = numeric_table(0)
    assert (
        sharing(library("lightgbm").LGBMRegressor(n_estimators=2, verbose=-1).fit(frame, signal), frame)
        == "itself"
    )


def test_a_function_may_write_to_its_frame():
    frame = numeric_table(0, gaps=False)[0]
    original = frame.copy()

    def vandal(rows):
        answer = (rows["smooth"] * rows["tied"] + rows["sparse"]).to_numpy(copy=True)
        rows.iloc[:, :] = 0
        return answer

    table = pdpreport.partial_dependence(vandal, frame, grid_points=3)
    pd.testing.assert_frame_equal(frame, original)
    assert_matches_loop(table, vandal, frame)


def refuse(rows):
    if (rows["tied"] == 7).any():
        raise ValueError("too large")
    return rows["smooth"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (refuse, "It raised ValueError: too large"),
        (lambda rows: rows["smooth"].where(rows["tied"] != 7), "It gave NaN or infinity for 150 of 150 rows"),
    ],
)
def test_errors_name_the_feature_and_the_value(model, cause):
    frame = numeric_table(0, gaps=False)[0]
    with pytest.raises(pdpreport.PdpReportError, match=rf"with 'tied' set to 7\.0\. {cause}"):
        pdpreport.partial_dependence(model, frame, values={"tied": [1, 7, 2]})
    move = pd.DataFrame({"tied": [0.0, 1.0, 7.0]}), np.tile([2, 1], (150, 1))
    with opened(model, frame) as (problem, engine), pytest.raises(pdpreport.PdpReportError, match=r"to 7\.0"):
        list(engine.moves(problem.frame, [move]))

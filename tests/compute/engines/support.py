"""Tables for the engines' tests, and the comparison of an engine with plain calls of the model."""

from contextlib import contextmanager
from unittest import mock

import numpy as np
import pandas as pd

from pdpreport.compute.engines.choosing import open_engine
from pdpreport.compute.engines.direct import tree_passes
from pdpreport.config.settings import make_settings
from pdpreport.inputs.assemble import make_problem

LEVELS = ["north", "east", "south", "west", "centre"]


def numeric_table(seed, rows=150, gaps=True):
    """Columns with ties, zeros and gaps, and a signal in which they interact."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "smooth": random.normal(size=rows),
            "tied": random.integers(-3, 4, rows) / 2,
            "count": random.poisson(2, rows),
            "sparse": np.where(random.random(rows) < 0.5, 0, random.normal(size=rows)),
        }
    )
    signal = frame["smooth"] * (frame["tied"] > 0) + np.sin(frame["count"]) + frame["sparse"] + frame["tied"]
    if gaps:
        is_gap = random.random(rows) < 0.2
        frame.loc[is_gap, "smooth"] = np.nan
        signal += is_gap * random.choice([-2, 2])
    return frame, signal.to_numpy() + random.normal(scale=0.2, size=rows)


def mixed_table(seed, rows=300, dtype="category"):
    """Adds a category with gaps, and one with more levels than a word has bits."""
    frame, signal = numeric_table(seed, rows)
    random = np.random.default_rng(seed + 1)
    region, shop = random.integers(0, len(LEVELS) + 1, rows), random.integers(0, 40, rows)
    frame.insert(1, "region", pd.Series(np.array([*LEVELS, np.nan], dtype=object)[region], dtype=dtype))
    frame["shop"] = pd.Series([f"shop {number}" for number in shop], dtype=dtype)
    return frame, signal + random.normal(size=6)[region] * 2 + random.normal(size=40)[shop] * 2


def target(signal, task):
    if task == "binary":
        return (signal > np.median(signal)).astype(int)
    if task == "multiclass":
        return np.digitize(signal, np.quantile(signal, [0.3, 0.7]))
    return {"value": signal, "positive": np.exp(signal / 4), "two values": np.c_[signal, signal**2]}[task]


def own_predictions(model):
    """What a report shows by default, straight from the model: (rows, outputs)."""

    def predict(frame):
        if not hasattr(model, "predict_proba"):
            return np.reshape(model.predict(frame), (len(frame), -1))
        probabilities = model.predict_proba(frame)
        return probabilities[:, 1:] if probabilities.shape[1] == 2 else probabilities

    return predict


@contextmanager
def opened(model, frame, **settings):
    """With the kernels that a large table gets. Tests of the public functions meet those of a small one."""
    checked = make_settings(settings)
    problem = make_problem(model, frame, None, None, checked)
    with mock.patch.object(tree_passes, "WALKED_PATHS", 0), open_engine(problem, checked) as engine:
        yield problem, engine


def plain_curves(predict, rows, grid):
    """(rows, points, outputs) by definition."""
    copies = pd.concat([rows] * len(grid), ignore_index=True)
    for name in grid:
        copies[name] = grid[name].repeat(len(rows)).reset_index(drop=True)
    return predict(copies).reshape(len(grid), len(rows), -1).transpose(1, 0, 2)


def observed_grids(frame, random, points=12):
    """For each column and for some pairs and a triple: values in any order, with repeats and any gaps."""

    def grid(names):
        drawn = {name: frame[name].take(random.integers(0, len(frame), points)) for name in names}
        return pd.DataFrame({name: values.reset_index(drop=True) for name, values in drawn.items()})

    names = list(frame.columns)
    return [grid(chosen) for chosen in [*([name] for name in names), names[:2], names[1:3], names[-3:]]]


def assert_engine_matches(engine, predict, rows, grids, random, tolerance=1e-9):
    expected = [plain_curves(predict, rows, grid) for grid in grids]
    weights = random.exponential(size=len(rows))
    choices = [random.integers(0, len(grid), (len(rows), 2)) for grid in grids]
    found = zip(
        engine.curves(rows, grids),
        engine.means(rows, np.full(len(rows), 3.0), grids),
        engine.means(rows, weights, grids),
        engine.moves(rows, list(zip(grids, choices, strict=True))),
        strict=True,
    )
    for grid, curves, choice, answers in zip(grids, expected, choices, found, strict=True):
        wanted = (
            curves,
            curves.mean(axis=0, dtype=float),
            np.average(curves, axis=0, weights=weights),
            np.take_along_axis(curves, choice[:, :, None], axis=1),
        )
        for answer, truth in zip(answers, wanted, strict=True):
            assert answer.shape == truth.shape
            np.testing.assert_allclose(answer, truth, tolerance, tolerance, err_msg=str(list(grid)))


def without_stand_in(engine):
    """The trees engine, failing where it would hand a grid to the predict engine."""
    assert (engine.name, engine.must_serve) == ("trees", True)
    return engine


def assert_trees_match(model, frame, seed=0, tolerance=1e-9, predict=None, grids=(), **settings):
    random = np.random.default_rng(seed)
    with opened(model, frame, engine="trees", **settings) as (problem, engine):
        rows = problem.frame
        grids = [*observed_grids(rows, random), *grids]
        predict = predict or own_predictions(model)
        assert_engine_matches(without_stand_in(engine), predict, rows[:70], grids, random, tolerance)

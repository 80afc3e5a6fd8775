"""Intervals against SciPy's, and false discoveries by simulation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pdpreport
from pdpreport.compute.evaluation import evaluate
from pdpreport.compute.plan import plan_report
from pdpreport.compute.statistics import actuals
from pdpreport.review.judgements.misses import find_misses
from tests.inputs.support import problem_of
from tests.support import messages, normal_frame

ROWS = normal_frame(600, "abcd").assign(g=np.resize(["x", "y", "z"], 600), years=np.linspace(0.2, 2, 600))
MEAN = ROWS["a"] / 2 - 1
KINDS = {
    "share": (
        lambda rows: 1 / (1 + np.exp(1 - rows["a"] / 2)),
        lambda mean, random: random.binomial(1, mean),
        {},
    ),
    "count": (
        lambda rows: np.exp(rows["a"] / 2 - 1),
        lambda mean, random: random.poisson(mean * ROWS["years"]),
        {"exposure": "years"},
    ),
    "value": (lambda rows: rows["a"], lambda mean, random: random.normal(mean, 1 + (ROWS["b"] > 0)), {}),
    "skewed amount": (lambda rows: 9 + rows["a"], lambda mean, random: random.gamma(0.7, mean / 0.7), {}),
}


@pytest.mark.parametrize("kind", ["share", "count", "value"])
def test_each_interval_is_the_textbook_one(kind):
    model, draw, settings = KINDS[kind]
    y = draw(model(ROWS), np.random.default_rng(0))
    (found,) = (
        pdpreport.explain(model, ROWS, y, features="g", **settings)
        .table("actuals")
        .query("level == 'x'")
        .itertuples()
    )
    own, years = ROWS["g"] == "x", ROWS["years"][ROWS["g"] == "x"]
    if kind == "share":
        expected = stats.binomtest(y[own].sum(), 200).proportion_ci(method="wilson")
    elif kind == "count":
        expected = stats.chi2.ppf([0.025, 0.975], [2 * y[own].sum(), 2 * y[own].sum() + 2]) / 2 / years.sum()
    else:
        expected = np.add(
            stats.ttest_1samp((y - ROWS["a"])[own], 0).confidence_interval(), ROWS["a"][own].mean()
        )
    assert_allclose([found.actual_low, found.actual_high], expected)
    assert found.predicted == pytest.approx(np.average(model(ROWS)[own], weights=years if settings else None))
    assert_allclose(sorted([found.low * found.predicted, found.high * found.predicted]), expected)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_well_specified_model_raises_no_miss_in_95_runs_of_100(kind):
    model, draw, settings = KINDS[kind]
    random = np.random.default_rng(1)
    first = pdpreport.explain(
        model, ROWS, draw(model(ROWS), random), grid_points=2, pairs=[], **settings
    )._review.explanation
    problem = problem_of(model, ROWS, ROWS["a"] * 0, **settings)
    plan, alarms = plan_report(problem, first.settings, first.config), 0
    for _ in range(100):
        y = np.asarray(draw(model(ROWS), random) / (ROWS["years"] if settings else 1))
        with evaluate(plan, replace(problem, actual=y[:, None].astype(float))) as run:
            alarms += bool(find_misses(replace(first, actuals=actuals.compute(run))))
    assert alarms <= 7


def test_misses_are_ranked_by_their_weight():
    rows = pd.DataFrame({"g": [*"a" * 900, *"b" * 60, *"c" * 2000]})
    y = rows["g"].map({"a": 1, "b": 4, "c": 0}) + np.random.default_rng(0).normal(size=len(rows))
    report = pdpreport.explain(lambda rows: (rows["g"] == "c") / 100, rows, y)
    assert list(report.table("actuals")["is_miss"]) == [True, True, False]
    assert "In 2 bins" in messages(report, "actuals-miss")
    assert "where g is a:" in messages(report, "actuals-miss")

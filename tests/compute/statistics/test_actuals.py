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
from pdpreport.compute.statistics import binned
from pdpreport.compute.statistics.bin_intervals import by_bin, outcome_of
from pdpreport.compute.statistics.measures import Scored
from pdpreport.topics.fit.misses import find_misses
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
            alarms += bool(find_misses(replace(first, actuals=binned.actuals(run))))
    assert alarms <= 7


def claims(mean, years, random):
    count = random.poisson(mean * years / 10)
    return random.gamma(count, 10) / years


# How the actuals are drawn around their mean, and whether the rows have weights.
SCATTERS = {
    "overdispersed counts": (lambda mean, _, random: random.negative_binomial(mean / 0.85, 1 / 1.85), False),
    "far overdispersed counts": (lambda mean, _, random: random.negative_binomial(mean / 4, 1 / 5), False),
    "rates": (lambda mean, years, random: random.poisson(mean * years) / years, True),
    "mixed rates": (
        lambda mean, years, random: random.poisson(random.gamma(2, mean * years / 2)) / years,
        True,
    ),
    "weighted counts": (lambda mean, _, random: random.poisson(mean), True),
    "gamma amounts": (lambda mean, _, random: random.gamma(0.7, mean / 0.7), False),
    "lognormal amounts": (
        lambda mean, _, random: mean * random.lognormal(-(1.3**2) / 2, 1.3, len(mean)),
        False,
    ),
    "mostly no claim": (claims, True),
    "a long left tail": (lambda mean, _, random: mean + 1 - random.exponential(1, len(mean)), False),
    "weighted values": (lambda mean, _, random: random.normal(mean), True),
    "means of groups": (lambda mean, years, random: random.normal(mean, years**-0.5), True),
}


@pytest.mark.parametrize("size", [30, 200])
@pytest.mark.parametrize("kind", SCATTERS)
def test_an_interval_holds_the_true_mean_about_95_times_in_100(kind, size):
    (draw, has_weights), random, held = SCATTERS[kind], np.random.default_rng(0), []
    predictor, codes = problem_of(lambda rows: rows["a"], ROWS).predictor, np.arange(6000) // size
    while len(held) < 1500:
        mean = random.lognormal(0, 0.7, 6000)
        weights = random.uniform(0.05, 2, 6000) if has_weights else np.ones(6000)
        scored = Scored(mean[:, None], draw(mean, weights, random)[:, None].astype(float), weights)
        _, truth, low, high, _ = by_bin(outcome_of(scored, 0, predictor, True), codes, codes.max() + 1)
        held += list((low <= truth) & (truth <= high))
    assert 0.935 < np.mean(held) < 0.985


def test_the_whole_table_comes_first_and_then_the_widest_miss():
    rows = pd.DataFrame({"g": [*"a" * 900, *"b" * 60, *"c" * 2000]})
    y = rows["g"].map({"a": 1, "b": 4, "c": 0}) + np.random.default_rng(0).normal(size=len(rows))
    report = pdpreport.explain(lambda rows: (rows["g"] == "c") / 100, rows, y)
    assert list(report.table("actuals")["is_miss"]) == [True, True, False]
    whole, widest = messages(report, "actuals-miss").split("the gap is widest ")
    assert "under-predicts the rows given" in whole
    assert widest.startswith("where g is b:")

"""What is settled before any work, and that one plan serves any model."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pdpreport
from pdpreport.base.progress import silent
from pdpreport.compute.comparing import Counterpart, Reference
from pdpreport.compute.distributions import describe_series
from pdpreport.compute.engines.batches import mixed_rows
from pdpreport.compute.evaluation import evaluate
from pdpreport.compute.explain import explain_problem
from pdpreport.compute.grids import make_grid, quick_grid
from pdpreport.compute.plan import plan_report
from pdpreport.config.config_file import Config
from pdpreport.config.settings import make_settings
from pdpreport.inputs.assemble import make_problem
from pdpreport.inputs.problem import ComparisonInputs
from tests.support import loop_pd, normal_frame

ROWS = normal_frame(120, "ab")


def test_long_values_do_not_stop_the_run_on_a_pair_that_nobody_asked_for():
    def model(rows):
        return rows["a"] * rows["b"]

    values = {name: np.linspace(-2, 2, 600) for name in "ab"}
    report = pdpreport.explain(model, ROWS, values=values)
    cells = report.table("pairs")
    assert (len(report.table("pd")), len(cells)) == (1200, 400)
    assert set(cells["value_a"]) <= set(values["a"])
    assert_allclose(cells["pd"], cells["value_a"] * cells["value_b"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pairs": [("a", "b")], "values": {"a": range(600), "b": range(600)}}, "360,000 cells"),
        ({"config": {"features": {"shop": {"expect": "flat"}}}}, "10,001 levels"),
        ({"breaks": {"shop": [1, 2]}}, "takes no breaks"),
    ],
)
def test_what_is_past_a_limit_is_refused_before_the_model_is_swept(given, message):
    rows, predicted = normal_frame(20_002, "ab").assign(shop=[f"s{n // 2}" for n in range(20_002)]), []

    def model(rows):
        predicted.append(len(rows))
        return rows["a"]

    with pytest.raises(pdpreport.PdpReportError, match=message):
        pdpreport.explain(model, rows, **given)
    assert sum(predicted) < 1000


def test_another_model_on_the_same_plan_is_compared_as_a_baseline_is(report):
    def first(rows):
        return rows["a"] ** 2

    def second(rows):
        return rows["a"] * rows["b"] + 1

    settings, earlier = make_settings({"grid_points": 5}), report._review.explanation
    own, other = (make_problem(model, ROWS, None, None, settings) for model in (first, second))
    with evaluate(plan_report(own, settings, Config()), other) as run:
        references = {name: Reference("numeric", curve) for name, curve in run.curves().items()}
    counterpart = Counterpart(earlier.comparison, references)
    found = explain_problem(
        own, settings, Config(), earlier.record, [counterpart], ComparisonInputs(), silent
    ).comparison
    assert [change.feature for change in found.changes] == ["a", "b"]
    for change in found.changes:
        assert_allclose(change.before[0], loop_pd(second, ROWS, change.feature, change.values))
        assert_allclose(change.after[0], loop_pd(first, ROWS, change.feature, change.values))


def test_rows_are_drawn_without_copying_the_table_or_a_column():
    # Row by row in memory, so that each column is strided.
    table = pd.DataFrame(np.zeros((400_000, 8)), columns=list("abcdefgh"), copy=False)
    picks = np.arange(800).reshape(100, 8)
    tracemalloc.start()
    mixed_rows(table, picks)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < table["a"].nbytes / 10


@pytest.mark.parametrize("percentiles", [(5, 95), (0, 100), (12.5, 13)])
@pytest.mark.parametrize("kind", ["normal", "sorted", "striped", "heaped", "whole", "with a gap"])
def test_the_quick_grid_of_a_long_column_is_the_usual_one(kind, percentiles):
    values = np.random.default_rng(0).normal(size=20_000)
    values = {
        "sorted": np.sort(values),
        "striped": values + 50 * (np.arange(20_000) % 20 == 0),  # which misleads the glimpse
        "heaped": values * (values > 0.5),
        "whole": (100 * values).round(),
        "with a gap": np.r_[values, np.nan],
    }.get(kind, values)
    series, weights, settings = (
        pd.Series(values, name="x"),
        np.ones(len(values)),
        make_settings({"percentiles": percentiles}),
    )
    quick, usual = (
        quick_grid(series, weights, settings),
        make_grid(describe_series(series, "numeric", weights), settings),
    )
    assert (quick is None) == (kind in ("whole", "with a gap") or usual.kind == "sparse")
    assert quick is None or quick.values.equals(usual.values)


def test_the_rows_as_they_are_are_predicted_once_for_the_fit_and_the_checks():
    rows, calls = normal_frame(2100, "ab"), []

    def model(given):
        calls.append(np.array_equal(given, rows))
        return given["a"] + given["b"]

    config = {"features": {"a": {"expect": "increasing"}}}
    pdpreport.explain(model, rows, rows["a"], config=config, grid_points=3, jobs=1)
    assert sum(calls) == 1

"""When the trees engine runs, what guards it, and what its results do not depend on."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression

import pdpreport
from pdpreport.compute.engines.direct import direct_engine, tree_passes
from pdpreport.libraries.common import links
from pdpreport.libraries.common.forest import DamagedError, Tree, make_forest
from pdpreport.libraries.scikit_learn import ensembles
from tests.compute.engines.support import (
    assert_engine_matches,
    assert_trees_match,
    mixed_table,
    numeric_table,
    observed_grids,
    opened,
    own_predictions,
    target,
)
from tests.support import assert_matches_loop, html_text, library, stored


@pytest.fixture(scope="module")
def table():
    return numeric_table(0, rows=200, gaps=False)


@pytest.fixture(scope="module")
def forest(table):
    return RandomForestRegressor(5, random_state=0).fit(*table)


def assert_falls_back(model, frame, reason, **settings):
    with opened(model, frame, **settings) as (_, engine):
        assert engine.name == "predict"
        assert reason in engine.note
    with pytest.raises(pdpreport.PdpReportError, match=reason):
        pdpreport.partial_dependence(model, frame, engine="trees", **settings)


def run_python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_auto_takes_the_trees_and_says_how_they_were_checked(table, forest):
    with opened(forest, table[0]) as (_, engine):
        assert engine.name == "trees"
        assert "5 trees" in engine.note
        assert "128 real rows" in engine.note
    with opened(forest, table[0], engine="predict") as (_, engine):
        assert engine.name == "predict"


def test_other_models_are_refused_by_name(table):
    with pytest.raises(pdpreport.PdpReportError, match="LinearRegression is not one of the tree models"):
        pdpreport.partial_dependence(LinearRegression().fit(*table), table[0], engine="trees")


@pytest.mark.slow
def test_other_models_do_not_import_numba():
    run_python(
        "import sys, numpy, pdpreport\n"
        "pdpreport.partial_dependence(lambda rows: rows.sum(axis=1), numpy.arange(12.0).reshape(4, 3))\n"
        "from sklearn.linear_model import Ridge\n"
        "rows = numpy.arange(12.0).reshape(4, 3)\n"
        "pdpreport.partial_dependence(Ridge().fit(rows, rows[:, 0]), rows)\n"
        "assert 'numba' not in sys.modules"
    )


@pytest.mark.slow
def test_kernels_work_where_no_cache_can_be_written():
    # Code given with -c has no file, so numba finds no place for a cache, as in a read-only install.
    run_python(
        "import numba\n"
        "from pdpreport.compute.compiling import kernel\n"
        "def double(x): return 2 * x\n"
        "try: numba.njit(double, cache=True)\n"
        "except RuntimeError: assert kernel(double)(4) == 8\n"
        "else: raise SystemExit('numba found a place')"
    )


def test_a_start_from_another_model_leads_to_predict(table):
    model = GradientBoostingRegressor(n_estimators=3, init=LinearRegression()).fit(*table)
    assert_falls_back(model, table[0], "starts from another model's predictions")


def test_linear_leaves_lead_to_predict(table):
    model = library("lightgbm").LGBMRegressor(n_estimators=3, linear_tree=True, verbose=-1).fit(*table)
    assert_falls_back(model, table[0], "leaves hold linear models")


def test_an_exposure_that_only_weighs_keeps_the_trees(table, forest):
    years = np.linspace(0.5, 1, 200)
    found = pdpreport.partial_dependence(
        forest, table[0].assign(years=years), engine="trees", exposure="years", grid_points=3
    )
    assert_matches_loop(found, forest.predict, table[0], years)


def misread(monkeypatch, change):
    read = ensembles._tree
    monkeypatch.setattr(ensembles, "_tree", lambda *arguments: change(read(*arguments)))


def test_misread_leaves_are_noticed(table, forest, monkeypatch):
    misread(monkeypatch, lambda tree: replace(tree, values=tree.values * (1 + 1e-6)))
    assert_falls_back(forest, table[0], "did not give its own predictions")


def test_a_misreading_that_only_changed_rows_meet_is_noticed(monkeypatch):
    # Two equal columns: no real row shows which of them a node reads.
    values = np.linspace(0, 1, 100)
    frame = pd.DataFrame({"a": values, "b": values})
    model = RandomForestRegressor(3, random_state=0).fit(frame, values)
    misread(monkeypatch, lambda tree: replace(tree, column=1 - tree.column))
    assert_falls_back(model, frame, "did not give its own predictions")


def test_a_misreading_that_only_a_grid_meets_gives_no_wrong_number(table, forest, monkeypatch):
    misread(monkeypatch, lambda tree: replace(tree, missing_left=1 - tree.missing_left))
    given = {"values": {"tied": [0.5, None]}, "grid_points": 3}
    with opened(forest, table[0]) as (_, engine):
        assert engine.name == "trees"
    assert_matches_loop(pdpreport.partial_dependence(forest, table[0], **given), forest.predict, table[0])
    with pytest.raises(pdpreport.PdpReportError, match="did not give its own predictions"):
        pdpreport.partial_dependence(forest, table[0], engine="trees", **given)


def test_a_reader_that_breaks_leads_to_predict(table, forest, monkeypatch):
    misread(monkeypatch, lambda tree: tree.renamed_in_a_later_release)
    assert_falls_back(forest, table[0], "raised AttributeError")


def test_a_value_that_the_model_refuses_is_named(table):
    model = GradientBoostingRegressor(n_estimators=3).fit(*table)
    with pytest.raises(pdpreport.PdpReportError, match="'tied' set to nan"):
        pdpreport.partial_dependence(model, table[0], engine="trees", values={"tied": [1, None]})


@pytest.mark.parametrize(
    "damage",
    [
        {"left": [3, -1, -1]},
        {"right": [-1, -1, -1]},
        {"right": [1, -1, -1]},
        {"left": [0, -1, -1]},
        {"left": [1, 0, -1], "right": [2, 2, -1]},
        {"column": [2, 0, 0]},
        {"column": [-1, 0, 0]},
        {"values": [[0.0], [1.0]]},
    ],
    ids=str,
)
def test_damaged_trees_are_refused_before_any_walk(damage):
    def tree(**changes):
        parts = {"left": [1, -1, -1], "right": [2, -1, -1], "column": [1, 0, 0], "values": [[0.0]] * 3}
        parts |= {"threshold": [0.0] * 3, "missing_left": [True] * 3}
        return Tree(**{name: np.array(part) for name, part in (parts | changes).items()})

    assert make_forest([tree(), tree()], 2, [0.0]).depth == 1
    with pytest.raises(DamagedError):
        make_forest([tree(**damage), tree()], 2, [0.0])


@pytest.mark.slow
@pytest.mark.parametrize("bitset_nodes", [0, 10**6], ids=["walk", "bitsets"])
def test_small_blocks_and_passes_give_the_same(monkeypatch, bitset_nodes):
    for name, size in {"PASS_VALUES": 2000, "PASS_POINTS": 30, "ENCODED_VALUES": 200}.items():
        monkeypatch.setattr(direct_engine, name, size)
    for name, size in {"PIECE_VALUES": 1, "WALKED_VALUES": 1, "BITSET_NODES_PER_TREE": bitset_nodes}.items():
        monkeypatch.setattr(tree_passes, name, size)
    (frame, signal), random = mixed_table(0, rows=2_200), np.random.default_rng(0)
    for model in (HistGradientBoostingClassifier(max_iter=2), HistGradientBoostingRegressor(max_iter=3)):
        model.set_params(categorical_features="from_dtype").fit(frame, target(signal, "multiclass"))
        with opened(model, frame, engine="trees") as (problem, engine):
            assert_engine_matches(
                engine, own_predictions(model), problem.frame, observed_grids(frame, random, 4), random
            )


def test_a_small_table_needs_none_of_the_kernels_for_large_ones(table, monkeypatch):
    for name in ("mark", "descend", "scatter", "compiled"):
        monkeypatch.delattr(tree_passes, name)
    frame, signal = table
    model = HistGradientBoostingClassifier(max_iter=5).fit(frame, target(signal, "binary"))
    found = pdpreport.partial_dependence(model, frame, engine="trees", grid_points=4)
    assert_matches_loop(found, lambda rows: model.predict_proba(rows)[:, 1], frame)


@pytest.mark.parametrize("link", [links.exponential, links.logistic, links.softmax])
def test_compiled_links_agree_with_numpy_to_the_last_bits(link):
    random = np.random.default_rng(0)
    ends = [0, np.inf, -np.inf, np.nan, 1e300, -1e300]
    margins = np.r_[random.uniform(-760, 760, 3000), random.normal(size=3000), ends].reshape(2, 3, -1)
    expected = margins.copy()
    with np.errstate(all="ignore"):
        link(expected)
        tree_passes.compiled(link)(margins)
    np.testing.assert_allclose(margins, expected, rtol=1e-15, atol=1e-322)


def test_long_grids(table, forest):
    points = np.random.default_rng(0).normal(size=(2, 3000))
    grids = [pd.DataFrame({"smooth": points[0]}), pd.DataFrame({"smooth": points[0], "sparse": points[1]})]
    assert_trees_match(forest, table[0][:8], grids=grids)


@pytest.mark.parametrize("scale", ["response", "link"])
def test_means_are_the_same_to_the_last_bit_for_any_jobs(scale, monkeypatch):
    monkeypatch.setattr(tree_passes, "WALKED_PATHS", 0)
    frame, signal = numeric_table(0, rows=9000)
    model = HistGradientBoostingClassifier(max_iter=5).fit(frame, target(signal, "binary"))
    weights = np.random.default_rng(0).exponential(size=len(frame))
    one, three = (
        pdpreport.partial_dependence(model, frame, weights, engine="trees", scale=scale, jobs=jobs)
        for jobs in (1, 3)
    )
    assert one["pd"].tolist() == three["pd"].tolist()


def test_each_kernel_is_compiled_for_one_signature(table, forest):

    assert_trees_match(forest, table[0])
    assert_trees_match(forest, table[0].astype(np.float32)[:9])
    for kernel in ("walk", "climb", "mark", "descend", "scatter", "find_reach"):
        assert len(getattr(tree_passes, kernel).signatures) == 1


def test_the_record_names_what_the_trees_left_to_predict_and_why(table, forest, monkeypatch, tmp_path):
    misread(monkeypatch, lambda tree: replace(tree, missing_left=1 - tree.missing_left))
    report = pdpreport.explain(forest, table[0], values={"tied": [0.5, None]}, grid_points=3, pairs=[])
    method = stored(report, tmp_path)["explanation"]["method"]
    reason = "in a check they did not give its own predictions"
    assert method["engine"] == "trees and predict"
    assert method["fallbacks"] == [
        {"statistic": each, "features": ["tied"], "reason": reason} for each in ("curves", "regions")
    ]
    assert f"trees, but: predict for the curves of tied, because {reason}" in html_text(report, tmp_path)


def test_a_fault_of_the_engine_itself_is_on_record_or_an_error(table, forest, monkeypatch, tmp_path):
    monkeypatch.setattr("pdpreport.compute.engines.direct.ownership.Ownership.strays", lambda *_: 1 / 0)
    report = pdpreport.explain(forest, table[0], grid_points=3, features="tied")
    assert_matches_loop(report.table("pd"), forest.predict, table[0])
    fallbacks = stored(report, tmp_path)["explanation"]["method"]["fallbacks"]
    assert {each["statistic"] for each in fallbacks} == {"ALE", "curves", "H statistics", "regions"}
    assert {each["reason"] for each in fallbacks} == {"trying them raised ZeroDivisionError"}
    with pytest.raises(pdpreport.PdpReportError, match="raised ZeroDivisionError"):
        pdpreport.partial_dependence(forest, table[0], engine="trees")


def test_the_record_says_why_no_tree_was_used(table, tmp_path):
    model = GradientBoostingRegressor(n_estimators=3, init=LinearRegression()).fit(*table)
    text = html_text(pdpreport.explain(model, table[0], grid_points=3), tmp_path)
    assert "Engine used predict, not trees, because it starts from another model's predictions" in text

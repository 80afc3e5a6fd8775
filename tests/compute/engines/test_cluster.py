"""The predict engine on a Dask cluster, here a local one on loopback."""

import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

import pdpreport
from pdpreport.compute.engines import batches
from tests.compute.engines.support import (
    assert_engine_matches,
    mixed_table,
    numeric_table,
    observed_grids,
    opened,
    target,
)
from tests.compute.engines.test_processes import FRAME, STATE, shifted, wait_until
from tests.support import library, normal_frame

distributed = library("distributed")
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, **LOOPBACK) as running:
        yield running


def test_gives_the_same_bits_as_this_machine_and_leaves_nothing_behind(cluster):
    frame, signal = numeric_table(0, gaps=False)
    model = LogisticRegression().fit(frame, target(signal, "multiclass"))
    there = pdpreport.partial_dependence(model, frame, engine="predict", scheduler=cluster.scheduler_address)
    assert there["pd"].tolist() == pdpreport.partial_dependence(model, frame, engine="predict")["pd"].tolist()
    wait_until(lambda: not cluster.scheduler.tasks)


def test_model_and_rows_are_sent_once_and_a_function_runs_alone(cluster, monkeypatch):
    sent, scatter, busy = [], distributed.Client.scatter, []

    def counting(client, data, **options):
        sent.extend(type(thing).__name__ for thing in data)
        return scatter(client, data, **options)

    def model(rows):
        busy.append(None)
        time.sleep(0.002)
        company = len(busy) - 1
        busy.pop()
        return (rows["tied"] * rows["region"].cat.codes + rows["count"] + company).to_numpy()

    monkeypatch.setattr(distributed.Client, "scatter", counting)
    monkeypatch.setattr(batches, "BATCH_ROWS", 30)
    frame, random = mixed_table(0, rows=50)[0], np.random.default_rng(0)
    with opened(model, frame, scheduler=cluster.scheduler_address) as (problem, engine):
        grids = observed_grids(problem.frame, random, points=3)[-4:]
        assert_engine_matches(engine, model, problem.frame, grids, random)
    assert sent == ["_Parcel", "DataFrame", "DataFrame"]  # a few rows to try the workers, then all of them


def test_errors_name_the_feature_and_the_value(cluster):
    with pytest.raises(pdpreport.PdpReportError, match=r"'a' set to 7\.0\. It gave NaN"):
        pdpreport.partial_dependence(
            lambda rows: rows["b"].where(rows["a"] != 7),
            FRAME,
            values={"a": [1, 7]},
            scheduler=cluster.scheduler_address,
        )


def test_workers_that_predict_differently_are_refused(cluster, monkeypatch):
    monkeypatch.setitem(STATE, "shift", 5.0)
    with pytest.raises(pdpreport.PdpReportError, match="predicts differently on the Dask cluster"):
        pdpreport.partial_dependence(shifted, FRAME, scheduler=cluster.scheduler_address)


def test_workers_that_lack_the_models_code_are_reported(cluster, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def model(rows):\n    return rows['a']\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(pdpreport.PdpReportError, match=r"No module named 'only_here'.*Every worker needs"):
        pdpreport.partial_dependence(library("only_here").model, FRAME, scheduler=cluster.scheduler_address)


def test_a_model_that_cannot_travel_is_reported(cluster):
    lock = threading.Lock()
    with pytest.raises(pdpreport.PdpReportError, match="cannot be pickled"):
        pdpreport.partial_dependence(
            lambda rows: rows["a"] + lock.locked(), FRAME, scheduler=cluster.scheduler_address
        )


def test_a_scheduler_that_is_gone_is_reported():
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as stopped:
        address = stopped.scheduler_address
    with (
        library("dask").config.set({"distributed.comm.timeouts.connect": "200ms"}),
        pytest.raises(pdpreport.PdpReportError, match="Cannot reach a Dask scheduler"),
    ):
        pdpreport.partial_dependence(shifted, FRAME, scheduler=address)


def test_without_dask_the_message_says_what_to_install(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(pdpreport.PdpReportError, match=r"dask\[distributed\]"):
        pdpreport.partial_dependence(shifted, FRAME, scheduler=cluster.scheduler_address)


def test_refits_on_the_cluster_give_the_same_band(cluster):
    rows = normal_frame(80, "ab")
    y = rows["a"] + rows["b"] ** 2
    given = {"refits": 4, "grid_points": 3, "pairs": []}
    model = Ridge().fit(rows, y)
    there = pdpreport.explain(model, rows, y, scheduler=cluster.scheduler_address, **given)
    pd.testing.assert_frame_equal(
        there.table("uncertainty"), pdpreport.explain(model, rows, y, **given).table("uncertainty")
    )

"""A slow function is spread over processes, which change no number and never outlive the run."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import pdpreport
from pdpreport.compute.engines.workers import local
from tests.compute.engines.support import opened, plain_curves

pytestmark = pytest.mark.slow

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["a", "b"])
GRID = pd.DataFrame({"a": [0.1, 0.2, 0.3]})
STATE = {"shift": 0.0}


def shifted(rows):
    return rows["a"] * rows["b"] + STATE["shift"]


def logging_to(folder):
    def model(rows):
        (folder / str(os.getpid())).touch()
        if (rows["a"] == 99).any():
            raise ValueError("too large")
        return np.sin(rows["a"] * rows["b"]).to_numpy()

    return model


def other_processes(folder, parent):
    return {int(path.name) for path in folder.iterdir()} - {parent}


def is_running(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_processes_take_over_give_the_same_bits_name_errors_and_end(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "SECONDS_BEFORE_PROCESSES", 0)
    with opened(logging_to(tmp_path), FRAME, jobs=2) as (problem, engine):

        def means(grid=GRID):
            return next(engine.means(problem.frame, problem.weights, [grid])).tolist()

        in_this_process = means()
        wait_until(lambda: means() and engine.workers.wave > 1)
        for path in tmp_path.iterdir():
            path.unlink()
        assert means() == in_this_process
        workers = {int(path.name) for path in tmp_path.iterdir()}
        assert workers
        assert os.getpid() not in workers
        with pytest.raises(pdpreport.PdpReportError, match=r"'a' set to 99\.0\. It raised ValueError"):
            means(pd.DataFrame({"a": [1.0, 99.0]}))
    assert not any(map(is_running, workers))


def test_a_function_whose_copy_lacks_its_state_stays_in_this_process(monkeypatch):
    monkeypatch.setattr(local, "SECONDS_BEFORE_PROCESSES", 0)
    monkeypatch.setitem(STATE, "shift", 5.0)  # a worker imports this module afresh
    expected = plain_curves(lambda rows: shifted(rows).to_numpy(), FRAME, GRID)
    with opened(shifted, FRAME, jobs=2) as (problem, engine):

        def has_given_up():
            np.testing.assert_array_equal(next(engine.curves(problem.frame, [GRID])), expected)
            return engine.workers._executor is None

        assert not has_given_up()
        wait_until(has_given_up)


SLOW_RUN = """
import os, pathlib, signal, sys, time, numpy, pdpreport
from pdpreport.compute.engines.workers import local

signal.signal(signal.SIGINT, signal.default_int_handler)
local.SECONDS_BEFORE_PROCESSES = 0
parent, folder = os.getpid(), sys.argv[1]

def model(rows):
    if os.getpid() != parent:
        pathlib.Path(folder, str(os.getpid())).touch()
        time.sleep(600)
    time.sleep(0.2)
    return rows[:, 0]

try:
    table = numpy.random.default_rng(0).normal(size=(9000, 2))
    pdpreport.partial_dependence(model, table, rows="all", grid_points=2000, jobs=2)
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_ctrl_c_ends_busy_workers(tmp_path):
    run = subprocess.Popen([sys.executable, "-c", SLOW_RUN, tmp_path], start_new_session=True)
    try:
        wait_until(lambda: other_processes(tmp_path, run.pid) or run.poll() is not None)
        os.killpg(run.pid, signal.SIGINT)  # as a terminal does
        assert run.wait(60) == 130
        assert not any(map(is_running, other_processes(tmp_path, run.pid)))
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)

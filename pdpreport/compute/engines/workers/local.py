"""Workers on this machine.

A batch runs on one core wherever it runs, with native thread pools held to one thread. That prevents
oversubscription, and it makes the last bit of each prediction the same for any number of workers.
"""

import signal
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import ThreadpoolController, threadpool_limits

from pdpreport.base.arrays import Floats
from pdpreport.base.process import worker_count
from pdpreport.compute.engines.batches import Batch, batch_rows
from pdpreport.compute.engines.workers.calls import Call, Workers, find_sharing, make_call
from pdpreport.inputs.problem import Predict, Predictor

BATCHES_PER_WORKER = 16
SECONDS_BEFORE_PROCESSES = 2.0  # about what it takes to start them
_IDLE_SECONDS = 300  # ends the workers of a parent that was killed outright


@contextmanager
def open_threads(jobs: int | None) -> Iterator[Executor]:
    threads = ThreadPoolExecutor(worker_count(jobs), "pdpreport")
    try:
        yield threads
    finally:
        threads.shutdown(cancel_futures=True)


@contextmanager
def open_local_workers(predictor: Predictor, jobs: int | None) -> Iterator[Workers]:
    sharing, count = find_sharing(predictor), worker_count(jobs)
    if predictor.batch_rows:
        yield CoalescingWorkers(predictor.predict, predictor.batch_rows)
    elif sharing == "itself":
        yield InPlace(predictor.predict)
    elif sharing == "threads":
        yield Threads(make_call(predictor.predict), count)
    else:
        processes = Processes(make_call(predictor.predict), count)
        try:
            yield processes
        finally:
            processes.stop()


class InPlace:
    """For a model that runs its own threads, or that cannot be copied."""

    wave = 1

    def __init__(self, predict: Predict) -> None:
        self._predict = predict

    def run(self, rows: pd.DataFrame, batches: Sequence[Batch]) -> list[Floats]:
        return [self._predict(batch.frame(rows.iloc[batch.block])) for batch in batches]

    def recover(self, error: Exception) -> None:
        pass


class CoalescingWorkers(InPlace):
    """For a model whose every call costs much: small batches travel as one."""

    wave = 64

    def __init__(self, predict: Predict, most: int) -> None:
        self._predict, self._most = predict, most

    def run(self, rows: pd.DataFrame, batches: Sequence[Batch]) -> list[Floats]:
        sizes = np.array([len(rows.iloc[batch.block]) * batch.choice.shape[1] for batch in batches])
        call, answers = (np.cumsum(sizes) - 1) // batch_rows(rows.shape[1], self._most), []
        for members in (np.flatnonzero(call == number) for number in np.unique(call)):
            frames = [batches[at].frame(rows.iloc[batches[at].block]) for at in members.tolist()]
            answers += np.split(
                self._predict(pd.concat(frames, ignore_index=True)), np.cumsum(sizes[members])[:-1]
            )
        return answers


class Threads:
    """For scikit-learn's own code, which is safe to share and mostly releases the GIL."""

    def __init__(self, call: Call, count: int) -> None:
        self._call, self._count, self._pools = call, count, ThreadpoolController()
        self.wave = BATCHES_PER_WORKER * count

    def run(self, rows: pd.DataFrame, batches: Sequence[Batch]) -> list[Floats]:
        blocks = [rows.iloc[batch.block] for batch in batches]
        # scikit-learn swaps the warning filters as it goes, so threads garble them unless they are restored.
        with (
            warnings.catch_warnings(record=True),
            self._pools.limit(limits=1),
            open_threads(self._count) as threads,
        ):
            apply = threads.map if self._count > 1 else map
            return list(apply(self._on_one_core, blocks, batches))

    def recover(self, error: Exception) -> None:
        self._count = 1

    def _on_one_core(self, block: pd.DataFrame, batch: Batch) -> Floats:
        with self._pools.select(user_api="openmp").limit(limits=1):  # each thread has its own limit
            return self._call(block, batch)


class Processes:
    """For other code, which may not be thread-safe.

    Work starts in this process. If it lasts, workers start in the background, and they take over once
    one has repeated a batch exactly: a copy of a function may lack state that the original has.
    """

    def __init__(self, call: Call, count: int) -> None:
        self._call, self._count, self._pools = call, count, ThreadpoolController()
        self._seconds = 0.0
        self._executor: Any = None
        self._trial: tuple[Future[Floats], Floats] | None = None
        self._are_ready = False

    @property
    def wave(self) -> int:
        return BATCHES_PER_WORKER * self._count if self._are_ready else 1

    def run(self, rows: pd.DataFrame, batches: Sequence[Batch]) -> list[Floats]:
        if not self._are_ready:
            return [self._run_here(rows.iloc[batch.block], batch) for batch in batches]
        futures = [self._executor.submit(_in_worker, rows.iloc[batch.block], batch) for batch in batches]
        return [future.result() for future in futures]

    def recover(self, error: Exception) -> None:
        self.stop()

    def stop(self) -> None:
        """End the workers at once, and carry on without them."""
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        self._executor, self._trial, self._are_ready, self._count = None, None, False, 1

    def _run_here(self, block: pd.DataFrame, batch: Batch) -> Floats:
        began = time.perf_counter()
        with self._pools.limit(limits=1):
            predictions = self._call(block, batch)
        self._seconds += time.perf_counter() - began
        if self._trial and self._trial[0].done():
            future, expected = self._trial
            self._are_ready = not future.exception() and np.array_equal(future.result(), expected)
            if not self._are_ready:
                self.stop()
        elif not self._trial and self._count > 1 and self._seconds >= SECONDS_BEFORE_PROCESSES:
            self._executor = ProcessPoolExecutor(
                self._count,
                timeout=_IDLE_SECONDS,
                initializer=_start_worker,
                initargs=(cloudpickle.dumps(self._call),),
            )
            self._trial = self._executor.submit(_in_worker, block, batch), predictions
        return predictions


class _Resident:
    """The model in a worker process. It is unpickled by the first batch, so that a failure has a reader."""

    pickled = b""

    @cached_property
    def call(self) -> Call:
        call: Call = cloudpickle.loads(self.pickled)
        threadpool_limits(1)
        return call


_resident = _Resident()  # filled in worker processes only


def _start_worker(pickled: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends its workers
    _resident.pickled = pickled


def _in_worker(block: pd.DataFrame, batch: Batch) -> Floats:
    return _resident.call(block, batch)

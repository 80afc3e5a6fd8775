"""Workers on a Dask cluster. The model and each set of rows are sent once; a task carries only its points."""

import importlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.batches import Batch
from pdpreport.compute.engines.workers.calls import Call, Workers, find_sharing, make_call
from pdpreport.compute.engines.workers.local import BATCHES_PER_WORKER
from pdpreport.errors import PdpReportError, first_line
from pdpreport.inputs.problem import Predictor

_TRIAL_ROWS = 32
_REMEDY = "Every worker needs pdpreport, the model's code and the same library versions as this machine."
# A Dask worker runs tasks in threads, and a user's function may not be thread-safe.
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def open_cluster(address: str, predictor: Predictor, frame: pd.DataFrame) -> Iterator[Workers]:
    call = make_call(predictor.predict)
    try:
        parcel = _Parcel(cloudpickle.dumps(call), find_sharing(predictor) == "threads")
    except Exception as error:
        raise PdpReportError(
            f"The model cannot be pickled to send it to Dask ({first_line(error)}). Leave out scheduler."
        ) from error
    with connected(address) as client:
        cluster = Cluster(client, parcel)
        cluster.check(call, frame.iloc[:_TRIAL_ROWS])
        yield cluster


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise PdpReportError('scheduler needs Dask. Install it: pip install "dask[distributed]"') from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except Exception as error:
        raise PdpReportError(
            f"Cannot reach a Dask scheduler at {address} ({first_line(error)}). "
            "Check the address, or leave out scheduler."
        ) from error
    try:
        yield client
    finally:
        client.close()  # cancels this run's tasks and frees its data


class _Parcel:
    """The model on a worker. It is unpickled by the first batch, so that a failure has a reader."""

    def __init__(self, pickled: bytes, is_thread_safe: bool) -> None:
        self._pickled, self._is_thread_safe = pickled, is_thread_safe
        self._call: Call | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self._pickled, self._is_thread_safe)

    def predict(self, rows: pd.DataFrame, batch: Batch) -> Floats:
        with _ONE_AT_A_TIME:
            call = self._call = self._call or cloudpickle.loads(self._pickled)
        with nullcontext() if self._is_thread_safe else _ONE_AT_A_TIME:
            return np.asarray(call(rows.iloc[batch.block], batch))


class Cluster:
    def __init__(self, client: Any, parcel: _Parcel) -> None:
        self._client = client
        self._sent_rows: list[tuple[pd.DataFrame, Any]] = []
        try:
            self._parcel = self._send(parcel)
        except Exception as error:
            raise PdpReportError(
                f"No Dask worker took the model ({first_line(error)}). Start at least one. {_REMEDY}"
            ) from error

    @property
    def wave(self) -> int:
        return BATCHES_PER_WORKER * max(1, int(sum(self._client.nthreads().values())))

    def run(self, rows: pd.DataFrame, batches: Sequence[Batch]) -> list[Floats]:
        sent = next(
            (future for known, future in self._sent_rows if known is rows or known.equals(rows)), None
        )
        if sent is None:
            self._sent_rows.append((rows, sent := self._send(rows)))
        # Pickled here, as Dask would otherwise take each dataclass apart in search of futures.
        tasks = [cloudpickle.dumps(batch) for batch in batches]
        futures = [self._client.submit(_predict, self._parcel, sent, task, pure=False) for task in tasks]
        return list(self._client.gather(futures))

    def recover(self, error: Exception) -> None:
        raise PdpReportError(
            f"The model fails on the Dask cluster ({first_line(error)}). {_REMEDY}"
        ) from error

    def check(self, call: Call, rows: pd.DataFrame) -> None:
        """A copy of a function may lack state that the original has."""
        unchanged = Batch(slice(None), pd.DataFrame(), np.zeros((1, 1), np.intp))
        try:
            expected, (found,) = call(rows, unchanged), self.run(rows, [unchanged])
        except Exception as error:
            return self.recover(error)
        if found.shape != expected.shape or np.abs(found - expected).max() > 1e-5 * np.abs(expected).max():
            raise PdpReportError(f"The model predicts differently on the Dask cluster than here. {_REMEDY}")
        return None

    def _send(self, thing: object) -> Any:
        return self._client.scatter([thing], broadcast=True, hash=False)[0]


def _predict(parcel: _Parcel, rows: pd.DataFrame, task: bytes) -> Floats:
    return parcel.predict(rows, cloudpickle.loads(task))

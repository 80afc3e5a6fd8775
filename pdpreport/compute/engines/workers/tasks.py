"""Long tasks, such as refits: in this process if they are quick, else on every core or on the cluster."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import cloudpickle
import joblib
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from pdpreport.base.process import worker_count
from pdpreport.compute.engines.workers.cluster import connected
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, first_line

T = TypeVar("T")
_WORTH_PROCESSES = 8.0  # seconds of work left; they take a few to start


def each_result(task: Callable[[Any], T], items: Sequence[Any], settings: Settings) -> Iterator[T]:
    """In order. The first runs here, where a fault is met soonest and reads best."""
    yield _on_one_core(task, items[0])
    began, rest = time.perf_counter(), items[1:]
    if not settings.scheduler and rest:  # timed on the second, since the first loads libraries
        yield _on_one_core(task, rest[0])
        rest = rest[1:]
    workers = min(worker_count(settings.jobs), len(rest))
    is_long = workers > 1 and (time.perf_counter() - began) * len(rest) > _WORTH_PROCESSES
    pickled = _pickled(task, settings) if settings.scheduler or is_long else None
    if pickled is None:
        yield from (_on_one_core(task, item) for item in rest)
    elif settings.scheduler:
        with connected(settings.scheduler) as client:
            (sent,) = client.scatter([pickled], broadcast=True, hash=False)
            yield from (
                future.result()
                for future in [client.submit(_unpickled, sent, item, pure=False) for item in rest]
            )
    else:
        processes = ProcessPoolExecutor(
            workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
        )
        try:
            yield from (
                future.result() for future in [processes.submit(_unpickled, pickled, item) for item in rest]
            )
        finally:
            processes.shutdown(kill_workers=True)


def _pickled(task: Callable[[Any], Any], settings: Settings) -> bytes | None:
    try:
        return bytes(cloudpickle.dumps(task))
    except Exception as error:
        if settings.scheduler:
            raise PdpReportError(
                f"The refits cannot be pickled to send them to Dask ({first_line(error)})."
            ) from error
        return None


def _unpickled(pickled: bytes, item: Any) -> Any:
    return _on_one_core(cloudpickle.loads(pickled), item)


def _on_one_core(task: Callable[[Any], T], item: Any) -> T:
    """So that the result is the same wherever it runs."""
    with threadpool_limits(1), joblib.parallel_config(backend="sequential"):
        return task(item)

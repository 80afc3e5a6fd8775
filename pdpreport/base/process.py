"""This process: its cores, its garbage collector, and requests to stop it."""

import gc
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def worker_count(jobs: int | None) -> int:
    import joblib  # which loads NumPy, and `--help` must not wait for that

    return int(joblib.cpu_count()) if jobs in (None, -1) else jobs or 1


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Laying out pages makes millions of long-lived objects, which the collector would keep walking."""
    threshold = gc.get_threshold()
    gc.set_threshold(500_000, 50, 100)
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # these two lines make all objects old without walking them
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*threshold)


class Terminated(KeyboardInterrupt):
    """A request to stop, as an exception, so that all is cleared away. Its argument is the signal."""


@contextmanager
def ending_tidily() -> Iterator[None]:
    """For a command, which owns its process."""

    def end(number: int, frame: object) -> None:
        raise Terminated(number)

    with _handled([number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL], end):
        yield


@contextmanager
def finishing_first(at_once: bool = False) -> Iterator[None]:
    """Act on a request when the block ends. `at_once` does so earlier too, for code that may swallow it."""
    own = {number: signal.getsignal(number) for number in (signal.SIGINT, *_ENDINGS)}
    handlers: dict[int, Any] = {number: handler for number, handler in own.items() if callable(handler)}
    requests = []

    def note(number: int, frame: object) -> None:
        requests.append(number)
        if at_once:
            handlers[number](number, frame)

    with _handled(list(handlers), note):
        yield
    for number in requests[:1]:
        handlers[number](number, None)


@contextmanager
def _handled(numbers: list[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    earlier = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, own in earlier.items():
            signal.signal(number, own)

"""Requests to stop. Each becomes an exception, so that workers and temporary folders are cleared away."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    """Its argument is the signal's number."""


@contextmanager
def ending_tidily() -> Iterator[None]:
    """For a command, which owns its process."""

    def end(number: int, frame: object) -> None:
        raise Terminated(number)

    with _handled([each for each in _ENDINGS if signal.getsignal(each) == signal.SIG_DFL], end):
        yield


@contextmanager
def finishing_first(at_once: bool = False) -> Iterator[None]:
    """Act on a request when the block ends. `at_once` does so earlier too, for code that may swallow it."""
    own = {each: signal.getsignal(each) for each in (signal.SIGINT, *_ENDINGS)}
    handlers: dict[int, Any] = {each: handler for each, handler in own.items() if callable(handler)}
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
        for number, each in earlier.items():
            signal.signal(number, each)

"""Laying out pages makes millions of long-lived objects, which Python's collector would keep walking."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_rarely() -> Iterator[None]:
    threshold = gc.get_threshold()
    gc.set_threshold(500_000, 50, 100)
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # these two lines make all objects old without walking them
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*threshold)

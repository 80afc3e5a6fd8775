"""Keep a learner's training logs off the screen and out of the working folder."""

import ctypes
import os
import shutil
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import TextIO

import joblib

# The streams belong to the process, and a Dask worker refits in several threads. The last one out restores.
_LOCK = threading.Lock()
_SILENCE = ExitStack()
_INSIDE: list[None] = []


@contextmanager
def quietly() -> Iterator[None]:
    """Silences native code too. No process is started meanwhile, since it would stay silent for good."""
    with _LOCK:
        if not _INSIDE:
            _SILENCE.enter_context(_silenced())
        _INSIDE.append(None)
    try:
        with joblib.parallel_config(backend="sequential"):
            yield
    finally:
        with _LOCK:
            _INSIDE.pop()
            if not _INSIDE:
                _SILENCE.close()


@contextmanager
def leaving_no_logs() -> Iterator[None]:
    """CatBoost makes this folder unasked. A clone is told not to, but the user's own `fit` cannot be."""
    folder = Path("catboost_info").absolute()
    was_there = folder.exists()
    try:
        yield
    finally:
        if not was_there:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _silenced() -> Iterator[None]:
    _flush()
    with ExitStack() as stack:
        for descriptor in (1, 2):
            with suppress(OSError):  # a program without a console has none
                kept = os.dup(descriptor)
                stack.callback(os.close, kept)
                stack.callback(os.dup2, kept, descriptor)
                os.dup2(_nowhere().fileno(), descriptor)
        stack.callback(_flush)
        with (
            redirect_stdout(_nowhere()),
            redirect_stderr(_nowhere()),
            warnings.catch_warnings(action="ignore"),
        ):
            yield


@cache
def _nowhere() -> TextIO:
    """Never closed, since a library may keep hold of it."""
    return open(os.open(os.devnull, os.O_WRONLY), "w", encoding="utf-8", closefd=False)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()
    with suppress(OSError):  # C has buffers of its own
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)

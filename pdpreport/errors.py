"""Errors that the user can mend, and help in wording them."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class PdpReportError(Exception):
    """Something is wrong with the input. The message names the cause and the remedy."""


class PdpReportWarning(UserWarning):
    """The output was written, but has a flaw that the user should know of."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """List names for a message, cut short when there are many."""
    shown = [repr(str(name)) for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Point from a wrong name to the nearest valid one, or else list the valid ones."""
    names = list(dict.fromkeys(valid))
    found = nearest(name, names)
    return f"Choose from {quoted(names, most=24)}." if found is None else f"Did you mean {found!r}?"


def nearest(name: str, valid: Iterable[str]) -> str | None:
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    return next((by_folded[key] for key in difflib.get_close_matches(name.casefold(), by_folded, n=1)), None)


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote."""
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0][:300]}" if lines else type(error).__name__


def cause(error: Exception) -> str:
    """Why a call of the model failed, as a sentence."""
    return str(error) if isinstance(error, PdpReportError) else f"It raised {first_line(error).rstrip('.')}."


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Say which of several inputs a fault is in."""
    try:
        yield
    except PdpReportError as error:
        raise PdpReportError(f"{subject} cannot be used. {error}") from error.__cause__

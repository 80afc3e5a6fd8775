"""Try the model on a few rows, to learn how it must be called and what it answers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.errors import PdpReportError, cause, quoted
from pdpreport.inputs.calling.feed import Feed, Form, as_matrix
from pdpreport.inputs.columns.restoring import Respell
from pdpreport.inputs.columns.table import Table
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.results.explanation import Notice

_ROWS = 48
_UNSTEADY = Notice(
    "note",
    "The model gave different predictions for the same rows when it was asked twice. It is random, or it "
    "looks at the other rows that it is given, so the curves may differ from run to run.",
)


@dataclass(frozen=True)
class Probe:
    feed: Feed
    answer: Floats
    output_names: tuple[str, ...]  # where the model answers with a DataFrame
    notices: tuple[Notice, ...]


def forms_to_try(adapter: Adapter, table: Table) -> tuple[Form, ...]:
    if adapter.columns is not None:
        return ("array",) if adapter.takes_arrays else ("frame",)
    if table.origin == "sparse":
        return ("sparse", "array")
    has_text_names = all(isinstance(name, str) for name in table.names.values())
    if has_text_names:  # a function that refuses these names must not be handed the bare numbers instead
        return ("frame",) if adapter.width is None else ("array", "frame")
    return ("array", "frame") if table.origin == "array" else ("frame", "array")


def probe_rows(frame: pd.DataFrame, doubtful: Sequence[int] = ()) -> pd.DataFrame:
    positions = [*np.linspace(0, len(frame) - 1, min(len(frame), _ROWS)).astype(np.intp), *doubtful]
    if len(positions) == frame.shape[1]:  # an answer for each column would pass as one for each row
        positions.append(0)
    return frame.take(positions).reset_index(drop=True)


def probe(
    adapter: Adapter,
    rows: pd.DataFrame,
    feeds: list[Feed],
    optional: tuple[str, ...],
    as_written: Mapping[str, Respell],
) -> Probe:
    """Use the first way of calling that works. If none does, raise what the fullest plain one raised."""
    failure: Exception | None = None
    for feed in _variations(feeds, optional, as_written):
        try:
            feed = _with_known_spellings(adapter, rows, feed, as_written)
            raw = adapter.response(feed(rows))
            answer = as_matrix(raw, len(rows))
            half = (len(rows) + 1) // 2
            again = _answer(adapter, feed, rows.iloc[:half])
        except Exception as error:
            failure = error if failure is None or feed == feeds[0] else failure
            continue
        names = tuple(map(str, raw.columns)) if isinstance(raw, pd.DataFrame) else ()
        return Probe(feed, answer, names, () if agree(answer[:half], again) else (_UNSTEADY,))
    assert failure is not None
    raise failure


def refusal(failure: Exception, frame: pd.DataFrame, findings: Iterable[Notice]) -> PdpReportError:
    """The model's complaint, with whatever is known that may explain it."""
    context = [*(notice.message for notice in findings if notice.code != "note"), *_hints(failure, frame)]
    return PdpReportError(
        " ".join([f"The model cannot predict the rows as they are. {cause(failure)}", *context[:3]])
    )


def _hints(failure: Exception, frame: pd.DataFrame) -> Iterator[str]:
    """What the table has that bears on the model's complaint."""
    complaint = str(failure).casefold()
    if "infinity" in complaint and (
        names := [name for name in frame if frame[name].isin([np.inf, -np.inf]).any()]
    ):
        yield f"There are infinite values in {quoted(names)}."
    elif re.search(r"\bnan\b", complaint) and (names := [name for name in frame if frame[name].hasnans]):
        yield f"There are missing values in {quoted(names)}."
    elif "datetime" in complaint and not any(dtype.kind == "M" for dtype in frame.dtypes):
        yield "No column holds dates. If a spreadsheet has saved them as numbers, format them as dates."
    elif isinstance(failure, KeyError | AttributeError):
        yield f"It was given the columns {quoted(frame.columns)}."


def agree(first: Floats, second: Floats) -> bool:
    """Whether two answers differ by no more than the rounding of a float32 model."""
    size = np.abs(first[np.isfinite(first)]).max(initial=0)
    return first.shape == second.shape and np.allclose(first, second, 0, 1e-5 * size, equal_nan=True)


def _answer(adapter: Adapter, feed: Feed, rows: pd.DataFrame) -> Floats:
    return as_matrix(adapter.response(feed(rows)), len(rows))


def _variations(
    feeds: list[Feed], optional: tuple[str, ...], as_written: Mapping[str, Respell]
) -> Iterator[Feed]:
    for feed in feeds:
        for respell in [feed.respell, {**feed.respell, **as_written}][: 2 if as_written else 1]:
            for count in range(len(optional), -1, -1):
                for withheld in combinations(optional, count):
                    names = {name: own for name, own in feed.names.items() if name not in withheld}
                    yield replace(feed, names=names, respell=respell)


def _with_known_spellings(
    adapter: Adapter, rows: pd.DataFrame, feed: Feed, as_written: Mapping[str, Respell]
) -> Feed:
    """Keep a file's padding where the model answers the trimmed levels as it does a made-up one."""

    def answer(name: str, respell: Any) -> Floats:
        return _answer(adapter, replace(feed, respell={**feed.respell, name: respell}), rows)

    for name, respell in as_written.items():
        if rows[name].dtype.kind == "O":
            with suppress(Exception):  # a model that refuses a made-up level would refuse trimmed ones too
                made_up = answer(name, lambda levels: levels + "\N{SECTION SIGN}")
                knows_trimmed = not np.array_equal(_answer(adapter, feed, rows), made_up, equal_nan=True)
                if not knows_trimmed and not np.array_equal(answer(name, respell), made_up, equal_nan=True):
                    feed = replace(feed, respell={**feed.respell, name: respell})
    return feed

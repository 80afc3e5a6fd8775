"""Try the model on a few rows, to learn how it must be called and what it answers."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.words import sentences
from pdpreport.errors import PdpReportError, cause, quoted
from pdpreport.inputs.calling.feed import Feed, Form, as_matrix, asked
from pdpreport.inputs.columns.restoring import Respell
from pdpreport.inputs.columns.table import Table
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.results.pieces import Notice

_ROWS = 48


@dataclass(frozen=True)
class Probe:
    adapter: Adapter  # as its answers bear it out
    feed: Feed
    answer: Floats
    output_names: tuple[str, ...]  # where the model answers with a DataFrame


def forms_to_try(adapter: Adapter, table: Table) -> tuple[Form, ...]:
    if adapter.columns is not None:
        return ("array",) if adapter.takes_arrays else ("frame",)
    if table.origin == "sparse":
        return ("sparse", "array")
    has_text_names = all(isinstance(name, str) for name in table.names.values())
    if has_text_names:  # a function that refuses these names must not be handed the bare numbers instead
        if adapter.inner_columns:
            return ("frame", "array")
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
    for feed in variations(feeds, optional, as_written):
        try:
            settled = asked(adapter.settle, adapter, feed(rows)) if adapter.settle else adapter
            feed = _with_known_spellings(settled, rows, feed, as_written)
            raw = asked(settled.response, feed(rows))
            answer = as_matrix(raw, len(rows))
            if not is_known_steady(settled):  # a fixed number of answers can fit one batch by chance
                answer_of(settled, feed, rows.iloc[: (len(rows) + 1) // 2])
        except Exception as error:
            failure = error if failure is None or feed == feeds[0] else failure
            continue
        names = tuple(map(str, raw.columns)) if isinstance(raw, pd.DataFrame) else ()
        return Probe(settled, feed, answer, names)
    assert failure is not None
    raise failure


def attempt(adapter: Adapter, feeds: Iterable[Feed], rows: pd.DataFrame) -> Floats | None:
    """The first answer that holds a number."""
    for feed in feeds:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            settled = asked(adapter.settle, adapter, feed(rows)) if adapter.settle else adapter
            if np.isfinite(answer := answer_of(settled, feed, rows)).any():
                return answer
    return None


def is_known_steady(adapter: Adapter) -> bool:
    """Such a model is a library's own code throughout, and predicts each row by itself."""
    holds_others = any(
        hasattr(adapter.fitted, name)
        for name in ("steps", "estimators", "calibrated_classifiers_", "regressor_")
    )
    return adapter.is_steady or (adapter.read_trees is not None and not holds_others)


def refusal(
    failure: Exception, frame: pd.DataFrame, findings: Iterable[Notice], blamed: str
) -> PdpReportError:
    """The model's complaint, with whatever is known that may explain it."""
    context = [*(notice.message for notice in findings if notice.code != "note"), *_hints(failure, frame)]
    said = f"The model cannot predict the rows as they are. {cause(failure)}"
    return PdpReportError(sentences(said, *context[:3], not context and blamed))


def answer_of(adapter: Adapter, feed: Feed, rows: pd.DataFrame) -> Floats:
    return as_matrix(asked(adapter.response, feed(rows)), len(rows))


def _hints(failure: Exception, frame: pd.DataFrame) -> Iterator[str]:
    """What the table has that bears on the model's complaint."""
    complaint = str(failure).casefold()
    texts = {
        name: column.astype(str) for name, column in frame.iloc[:1000].items() if column.dtype.kind == "O"
    }
    if names := [name for name, text in texts.items() if text.str.fullmatch(r"-?[\d.,]+\s?%").any()]:
        yield (
            f"There are percentages in {quoted(names)}, and 12% may mean 12 or 0.12. "
            "Save them as plain numbers, in the model's unit."
        )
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


def variations(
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
        return answer_of(adapter, replace(feed, respell={**feed.respell, name: respell}), rows)

    for name, respell in as_written.items():
        if rows[name].dtype.kind == "O":
            with suppress(Exception):  # a model that refuses a made-up level would refuse trimmed ones too
                made_up = answer(name, lambda levels: levels + "\N{SECTION SIGN}")
                knows_trimmed = not np.array_equal(answer_of(adapter, feed, rows), made_up, equal_nan=True)
                if not knows_trimmed and not np.array_equal(answer(name, respell), made_up, equal_nan=True):
                    feed = replace(feed, respell={**feed.respell, name: respell})
    return feed

"""Bind the model to the converted columns: find a call that works, and learn what it answers."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pdpreport.base.words import sentences
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, cause, quoted
from pdpreport.inputs.calling import (
    InputEncoder,
    Probe,
    as_matrix,
    call_model,
    confirmed_on,
    diagnose_failure,
    predict_with,
    probe_rows,
    try_predict,
)
from pdpreport.inputs.converting import Converted
from pdpreport.inputs.data_files.cells import ParsedColumn
from pdpreport.inputs.determinism import (
    NO_CURVE,
    RANDOM,
    agree,
    is_known_deterministic,
    nondeterminism,
    reads_by_position,
)
from pdpreport.inputs.exposure import Adjustment, plan_adjustment
from pdpreport.inputs.matching import position_notice
from pdpreport.inputs.outputs import Outputs, describe_outputs
from pdpreport.inputs.roles import Roles
from pdpreport.inputs.spellings import takes_levels_alike
from pdpreport.inputs.table import as_frame
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Binding:
    adapter: Adapter  # as its answers bear it out
    encoder: InputEncoder
    inputs: Converted  # with only the columns that it takes
    roles: Roles
    outputs: Outputs
    adjustment: Adjustment
    adjusting: Mapping[str, pd.Series]  # the columns that `adjustment` names
    ignored: frozenset[str]  # passed only to keep the others in their positions
    withheld: tuple[str, ...]  # of the table's columns: the model might have read them, but runs without
    unconfirmed: tuple[str, ...]  # categories that it reads, and whose levels it seems to take alike
    notices: tuple[Notice, ...]


def bind_model(adapter: Adapter, inputs: Converted, roles: Roles, settings: Settings) -> Binding:
    matching, frame = inputs.matching, as_frame(inputs.columns, inputs.table)
    unseen = (frame[name].isin(column.unseen) for name, column in inputs.parsed.items() if column.unseen)
    rows = probe_rows(frame, [int(found.argmax()) for found in unseen if found.any()])
    fullest = max(inputs.encoders, key=lambda encoder: len(encoder.names))
    try:
        probe = _probe(adapter, inputs, fullest, rows)
        varies_with = nondeterminism(probe, rows, frame)
    except Exception as error:
        diagnosis = diagnose_failure(partial(predict_with, adapter, fullest), rows)
        raise _refusal(error, frame, [*adapter.notices, *inputs.notices], diagnosis) from error
    if varies_with == "batch":
        raise PdpReportError(NO_CURVE)
    notices = [RANDOM] if varies_with else []
    if reads_by_position(probe, rows, matching.is_by_position, is_random=bool(varies_with)):
        notices.insert(0, position_notice(probe.encoder.names))

    taken = [match for match in matching.matches if match.name in probe.encoder.names or match.position < 0]
    ignored = frozenset(match.name for match in taken if match.position in adapter.unused)
    inputs = replace(inputs, columns={match.name: inputs.columns[match.name] for match in taken})
    if not probe.adapter.monotone:  # its answers may have shown that it predicts something else
        inputs = replace(
            inputs, specs={name: replace(spec, monotone=0) for name, spec in inputs.specs.items()}
        )
    outputs = describe_outputs(probe, frame, roles.targets, settings)
    adjustment, adjusting, notes = plan_adjustment(probe.adapter, outputs, roles, inputs)
    return Binding(
        adapter=probe.adapter,
        encoder=probe.encoder,
        inputs=inputs,
        roles=roles,
        outputs=outputs,
        adjustment=adjustment,
        adjusting=adjusting,
        ignored=ignored,
        withheld=tuple(name for name in matching.optional if name not in probe.encoder.names),
        unconfirmed=tuple(
            name
            for name, values in inputs.columns.items()
            if name not in ignored and _is_unconfirmed(probe, rows, values, inputs.specs[name])
        ),
        notices=(*inputs.notices, *notices, *notes),
    )


def _probe(adapter: Adapter, inputs: Converted, fullest: InputEncoder, rows: pd.DataFrame) -> Probe:
    """Use the first way of calling that works. If none does, raise what the fullest raised."""
    failures = []
    for encoder in inputs.encoders:
        try:
            confirmed = confirmed_on(adapter, encoder, rows)
            chosen = _with_known_padding(confirmed, encoder, rows, inputs.parsed)
            raw = call_model(confirmed.response, chosen(rows))
            answer = as_matrix(raw, len(rows))
            if not is_known_deterministic(confirmed):  # a fixed number of answers can fit one batch by chance
                predict_with(confirmed, chosen, rows.iloc[: (len(rows) + 1) // 2])
        except Exception as error:
            failures.append(error)
        else:
            names = tuple(map(str, raw.columns)) if isinstance(raw, pd.DataFrame) else ()
            return Probe(confirmed, chosen, answer, names)
    raise failures[inputs.encoders.index(fullest)]


def _with_known_padding(
    adapter: Adapter, encoder: InputEncoder, rows: pd.DataFrame, parsed: Mapping[str, ParsedColumn]
) -> InputEncoder:
    """Keep a file's padding where the model answers the trimmed levels as it does a made-up one."""
    for name, column in parsed.items():
        if column.as_written and rows[name].dtype.kind == "O":
            made_up, padded = (
                replace(encoder, respell={**encoder.respell, name: respell})
                for respell in (lambda levels: levels + "\N{SECTION SIGN}", column.as_written)
            )
            with suppress(Exception):  # a model that refuses a made-up level would refuse trimmed ones too
                is_unknown = partial(np.array_equal, predict_with(adapter, made_up, rows), equal_nan=True)
                if is_unknown(predict_with(adapter, encoder, rows)):
                    encoder = encoder if is_unknown(predict_with(adapter, padded, rows)) else padded
    return encoder


def _is_unconfirmed(probe: Probe, rows: pd.DataFrame, values: pd.Series, spec: ColumnSpec) -> bool:
    adapter, encoder = replace(probe.adapter, confirm=None), probe.encoder
    if not takes_levels_alike(partial(try_predict, adapter, [encoder]), rows, values, spec):
        return False
    # A function is given every column, and has no use for one that it can do without.
    others = {name: own for name, own in encoder.names.items() if name != values.name}
    answer = (
        try_predict(adapter, [replace(encoder, names=others)], rows) if adapter.takes_any_columns else None
    )
    return answer is None or not agree(probe.answer, answer)


def _refusal(
    failure: Exception, frame: pd.DataFrame, findings: Iterable[Notice], diagnosis: str
) -> PdpReportError:
    """The model's complaint, with whatever is known that may explain it."""
    context = [*(notice.message for notice in findings if notice.code != "note"), *_hints(failure, frame)]
    said = f"The model cannot predict the rows as they are. {cause(failure)}"
    return PdpReportError(sentences(said, *context[:3], not context and diagnosis))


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

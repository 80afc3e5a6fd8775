"""The columns that the model reads, typed as it expects, with a way of calling it that works."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdpreport.config.settings import Settings
from pdpreport.inputs.calling.feed import Feed
from pdpreport.inputs.calling.probing import Probe, forms_to_try, probe, probe_rows, refusal
from pdpreport.inputs.columns.matching import Match, match_columns
from pdpreport.inputs.columns.restoring import restore, unseen_notice
from pdpreport.inputs.columns.table import Table, side_by_side
from pdpreport.inputs.data_files.cells import Typed
from pdpreport.inputs.roles.exposure import Weighting
from pdpreport.inputs.roles.given import Roles
from pdpreport.libraries.common.adapter import Adapter, Expect
from pdpreport.results.explanation import Notice


@dataclass(frozen=True)
class ModelInput:
    """Every mapping is keyed by the name in the report, except `names`, which leads there."""

    columns: Mapping[str, pd.Series]  # the rows of positive weight
    names: Mapping[str, str]
    typed: Mapping[str, Typed]
    expects: Mapping[str, Expect]
    ignored: frozenset[str]  # passed only to keep the others in their positions
    probe: Probe
    notices: tuple[Notice, ...]


def model_input(
    adapter: Adapter, table: Table, roles: Roles, weighting: Weighting, settings: Settings
) -> ModelInput:
    matching = match_columns(adapter, table, roles)
    given = {match.name: _renamed(table.frame[match.column], match.name) for match in matching.matches}
    expects = _expectations(adapter, matching.matches, given, settings)
    restored = {name: restore(column, expects[name], table) for name, column in given.items()}
    columns = {name: kept_rows(one.typed.values, weighting) for name, one in restored.items()}

    model_names = {match.name: match.model_name for match in matching.matches}
    respell = {name: one.respell for name, one in restored.items() if one.respell}
    as_written = {name: one.typed.as_written for name, one in restored.items() if one.typed.as_written}
    feeds = [Feed(model_names, form, respell) for form in forms_to_try(adapter, table)]
    unseen = {
        name: np.flatnonzero(columns[name].isin(one.unseen)) for name, one in restored.items() if one.unseen
    }
    findings = [
        unseen_notice(columns[name], rows, expects[name]) for name, rows in unseen.items() if len(rows)
    ]
    frame = as_frame(columns, table)
    rows = probe_rows(frame, [rows[0] for rows in unseen.values() if len(rows)])
    try:
        trial = probe(adapter, rows, feeds, matching.optional, as_written)
    except Exception as error:
        raise refusal(error, frame, [*adapter.notices, *findings]) from error
    read = [match for match in matching.matches if match.name in trial.feed.names]
    return ModelInput(
        columns={match.name: columns[match.name] for match in read},
        names={match.column: match.name for match in read},
        typed={match.name: restored[match.name].typed for match in read},
        expects=expects,
        ignored=frozenset(match.name for match in read if match.position in adapter.unused),
        probe=trial,
        notices=(*matching.notices, *findings, *trial.notices),
    )


def kept_rows(values: pd.Series, weighting: Weighting) -> pd.Series:
    return values if isinstance(weighting.kept, slice) else values[weighting.kept].reset_index(drop=True)


def as_frame(columns: Mapping[str, pd.Series], table: Table) -> pd.DataFrame:
    """The table's own frame where nothing has changed: its columns lie together, so rows are taken faster."""
    frame = table.frame
    is_unchanged = (
        table.origin != "converted"
        and list(columns) == list(table.names)
        and all(
            len(values) == len(frame) and values.dtype == dtype and dtype.kind in "biuf"
            for values, dtype in zip(columns.values(), frame.dtypes, strict=True)
        )
    )
    return frame if is_unchanged else side_by_side(columns.values())


def _renamed(column: pd.Series, name: str) -> pd.Series:
    if column.name != name:
        column = column.copy(deep=False)
        column.name = name
    return column


def _expectations(
    adapter: Adapter, matches: tuple[Match, ...], given: Mapping[str, pd.Series], settings: Settings
) -> dict[str, Expect]:
    by_position = {match.position: given[match.name] for match in matches}
    known = adapter.expect([by_position.get(at) for at in range(max(by_position, default=-1) + 1)])
    expects = {name: known.get(name, Expect()) for name in given}
    return {
        name: replace(expect, role="category", levels=())
        if name in settings.categorical and expect.role == "unknown"
        else expect
        for name, expect in expects.items()
    }

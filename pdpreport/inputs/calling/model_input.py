"""The columns that the model reads, typed as it expects, with a way of calling it that works."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap

import numpy as np
import pandas as pd

from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.inputs.calling.blaming import blame
from pdpreport.inputs.calling.feed import Feed
from pdpreport.inputs.calling.probing import (
    Probe,
    answer_of,
    attempt,
    forms_to_try,
    is_known_steady,
    probe,
    probe_rows,
    refusal,
    variations,
)
from pdpreport.inputs.calling.spellings import better_readings, reading_notice, takes_levels_alike
from pdpreport.inputs.calling.steadiness import NO_CURVE, RANDOM, agree, reads_by_position, unsteadiness
from pdpreport.inputs.columns.dummies import dummies_notice
from pdpreport.inputs.columns.matching import Matching, match_columns, position_notice
from pdpreport.inputs.columns.restoring import Respell, Restored, restore, unseen_notice
from pdpreport.inputs.columns.table import Table, side_by_side
from pdpreport.inputs.data_files.cells import Typed
from pdpreport.inputs.roles.exposure import Weighting
from pdpreport.inputs.roles.given import Roles
from pdpreport.libraries.common.adapter import Adapter, Expect
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class ModelInput:
    """Every mapping is keyed by the name in the report, except `names`, which leads there."""

    columns: Mapping[str, pd.Series]  # the rows of positive weight
    names: Mapping[str, str]
    typed: Mapping[str, Typed]
    expects: Mapping[str, Expect]
    ignored: frozenset[str]  # passed only to keep the others in their positions
    withheld: tuple[str, ...]  # of the table's columns: the model might have read them, but runs without
    unconfirmed: tuple[str, ...]  # categories that it reads, and whose levels it seems to take alike
    probe: Probe
    notices: tuple[Notice, ...]


def model_input(
    adapter: Adapter, table: Table, roles: Roles, weighting: Weighting, settings: Settings
) -> ModelInput:
    matching = match_columns(adapter, table, roles)
    given = {match.name: _renamed(table.frame[match.column], match.name) for match in matching.matches}
    expects = _expectations(adapter, matching, given, settings)
    restored = {name: restore(column, expects[name], table) for name, column in given.items()}
    respell = {name: one.respell for name, one in restored.items() if one.respell}
    groups = tuple(each.group for each in matching.dummies)
    feeds = [Feed(matching.model_names, form, respell, groups) for form in forms_to_try(adapter, table)]

    typed = {name: one.typed.values for name, one in restored.items()}
    any_way = partial(attempt, adapter, list(variations(feeds, matching.optional, _as_written(restored))))
    kept = np.arange(len(table.frame))[weighting.kept]
    reread = better_readings(any_way, given, typed, expects, table, kept)
    expects |= reread
    restored |= {name: restore(given[name], expect, table) for name, expect in reread.items()}

    columns = {name: kept_rows(one.typed.values, weighting) for name, one in restored.items()}
    unseen = {
        name: np.flatnonzero(columns[name].isin(one.unseen)) for name, one in restored.items() if one.unseen
    }
    findings = [
        unseen_notice(columns[name], rows, expects[name]) for name, rows in unseen.items() if len(rows)
    ]
    frame = as_frame(columns, table)
    rows = probe_rows(frame, [rows[0] for rows in unseen.values() if len(rows)])
    try:
        trial = probe(adapter, rows, feeds, matching.optional, _as_written(restored))
        unsteady = (
            None
            if is_known_steady(trial.adapter)
            else unsteadiness(partial(answer_of, trial.adapter, trial.feed), rows, trial.answer, frame)
        )
        behaviour = _behaviour(trial, rows, matching, unsteady is not None)
    except Exception as error:
        blamed = blame(partial(answer_of, adapter, feeds[0]), rows)
        raise refusal(error, frame, [*adapter.notices, *findings], blamed) from error
    if unsteady == "company":
        raise PdpReportError(NO_CURVE)
    if not trial.adapter.monotone:  # its answers may have shown that it predicts something else
        expects = {name: replace(expect, monotone=0) for name, expect in expects.items()}
    read = [match for match in matching.matches if match.name in trial.feed.names or match.position < 0]
    ignored = frozenset(match.name for match in read if match.position in adapter.unused)
    notes = [*map(dummies_notice, matching.dummies), *starmap(reading_notice, reread.items())]
    return ModelInput(
        columns={match.name: columns[match.name] for match in read},
        names={match.column: match.name for match in read},
        typed={match.name: restored[match.name].typed for match in read},
        expects=expects,
        ignored=ignored,
        withheld=tuple(name for name in matching.optional if name not in trial.feed.names),
        unconfirmed=tuple(
            match.name
            for match in read
            if match.name not in ignored
            and _is_unconfirmed(trial, rows, columns[match.name], expects[match.name])
        ),
        probe=trial,
        notices=(*notes, *findings, *behaviour),
    )


def _as_written(restored: Mapping[str, Restored]) -> dict[str, Respell]:
    return {name: one.typed.as_written for name, one in restored.items() if one.typed.as_written}


def _behaviour(trial: Probe, rows: pd.DataFrame, matching: Matching, unsteady: bool) -> list[Notice]:
    adapter, feed = trial.adapter, trial.feed
    is_by_position = matching.is_by_position
    are_named = all(isinstance(name, str) for name in feed.names.values())
    if adapter.takes_any_columns and not unsteady and are_named and len(feed.names) > 1:
        backwards = replace(feed, names=dict(reversed(list(feed.names.items()))))
        is_by_position = reads_by_position(partial(answer_of, adapter, backwards), rows, trial.answer)
    return ([position_notice(feed.names)] if is_by_position else []) + ([RANDOM] if unsteady else [])


def _is_unconfirmed(trial: Probe, rows: pd.DataFrame, values: pd.Series, expect: Expect) -> bool:
    adapter, feed = replace(trial.adapter, settle=None), trial.feed
    if not takes_levels_alike(partial(attempt, adapter, [feed]), rows, values, expect):
        return False
    # A function is given every column, and has no use for one that it can do without.
    without = replace(feed, names={name: own for name, own in feed.names.items() if name != values.name})
    answer = attempt(adapter, [without], rows) if adapter.takes_any_columns else None
    return answer is None or not agree(trial.answer, answer)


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
    adapter: Adapter, matching: Matching, given: Mapping[str, pd.Series], settings: Settings
) -> dict[str, Expect]:
    by_position = {match.position: given.get(match.name) for match in (*matching.matches, *matching.made)}
    known = dict(adapter.expect([by_position.get(at) for at in range(max(by_position, default=-1) + 1)]))
    known |= {each.group.name: each.expect for each in matching.dummies}
    signs = {match.name: adapter.monotone.get(match.position, 0) for match in matching.matches}
    expects = {name: replace(known.get(name, Expect()), monotone=signs[name]) for name in given}
    return {
        name: replace(expect, role="category", levels=())
        if name in settings.categorical and expect.role == "unknown"
        else expect
        for name, expect in expects.items()
    }

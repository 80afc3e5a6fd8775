"""Convert the named columns to what the model expects, and keep the rows that count."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations, starmap

import numpy as np
import pandas as pd

from pdpreport.config.settings import Settings
from pdpreport.inputs.calling import Form, InputEncoder, try_predict
from pdpreport.inputs.data_files.cells import ParsedColumn
from pdpreport.inputs.matching import Matching
from pdpreport.inputs.one_hot import dummies_notice
from pdpreport.inputs.restoring import read_column, restore, unseen_notice
from pdpreport.inputs.roles import Role, Roles, Weighting, without_rows
from pdpreport.inputs.spellings import better_readings, reading_notice
from pdpreport.inputs.table import Table, side_by_side
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Converted:
    """Every mapping is keyed by the column's name in the report."""

    table: Table
    matching: Matching
    specs: Mapping[str, ColumnSpec]
    parsed: Mapping[str, ParsedColumn]  # of every row
    columns: Mapping[str, pd.Series]  # of the rows that `weighting` keeps
    weighting: Weighting
    encoders: list[InputEncoder]  # the ways in which the model may take them, the likeliest first
    notices: tuple[Notice, ...]

    @cached_property
    def names(self) -> dict[str, str]:
        """From each column's name in the table to that in the report."""
        return {match.column: match.name for match in self.matching.matches if match.name in self.columns}


def convert_roles(roles: Roles, adapter: Adapter, table: Table, settings: Settings) -> Roles:
    def convert(role: Role, spec: ColumnSpec) -> Role:
        if role.column is None:
            return role
        parsed = read_column(role.values, spec, table)
        return replace(role, values=parsed.values, parsed=parsed)

    names = settings.class_names or ()
    classes = (*map(str, adapter.classes), *(names.values() if isinstance(names, dict) else names))
    number, is_value = ColumnSpec("number"), adapter.quantity == "value" and settings.task != "probability"
    target = ColumnSpec("category", classes) if adapter.classes else ColumnSpec()
    targets = tuple(convert(role, number if is_value else target) for role in roles.targets)
    others = (role and convert(role, number) for role in (roles.weight, roles.exposure, roles.offset))
    return Roles(targets, *others)


def convert_columns(
    adapter: Adapter, table: Table, matching: Matching, weighting: Weighting, settings: Settings
) -> Converted:
    given = {match.name: _renamed(table.frame[match.column], match.name) for match in matching.matches}
    specs = _column_specs(adapter, matching, given, settings)
    parsed = {name: restore(column, specs[name], table) for name, column in given.items()}

    encoders = _encoders(adapter, table, matching, parsed)
    values = {name: column.values for name, column in parsed.items()}
    kept = np.arange(len(table.frame))[weighting.kept]
    if reread := better_readings(partial(try_predict, adapter, encoders), given, values, specs, table, kept):
        specs |= reread
        parsed |= {name: restore(given[name], spec, table) for name, spec in reread.items()}
        encoders = _encoders(adapter, table, matching, parsed)

    columns, weighting = select_rows(adapter, encoders, parsed, weighting)
    notices = (
        *map(dummies_notice, matching.dummies),
        *starmap(reading_notice, reread.items()),
        *unseen_notices(columns, parsed, specs),
    )
    return Converted(table, matching, specs, parsed, columns, weighting, encoders, notices)


def select_rows(
    adapter: Adapter, encoders: list[InputEncoder], parsed: Mapping[str, ParsedColumn], weighting: Weighting
) -> tuple[dict[str, pd.Series], Weighting]:
    """Those of positive weight, without any that have a gap and for that reason no prediction."""
    if adapter.drops_missing:
        frame = side_by_side(weighting.select(column.values) for column in parsed.values())
        unanswered = np.array(frame.isna().any(axis=1))
        if unanswered.any() and not unanswered.all():
            # With a whole row among them, since a formula may refuse a table that has none.
            rows = frame.take([unanswered.argmin(), *np.flatnonzero(unanswered)])
            answer = try_predict(adapter, encoders, rows)
            unanswered[unanswered] = answer is not None and np.isnan(answer[1:]).any(axis=1)
            weighting = without_rows(weighting, unanswered) if unanswered.any() else weighting
    return {name: weighting.select(column.values) for name, column in parsed.items()}, weighting


def unseen_notices(
    columns: Mapping[str, pd.Series], parsed: Mapping[str, ParsedColumn], specs: Mapping[str, ColumnSpec]
) -> Iterator[Notice]:
    for name, column in parsed.items():
        if column.unseen and len(rows := np.flatnonzero(columns[name].isin(column.unseen))):
            yield unseen_notice(columns[name], rows, specs[name])


def _column_specs(
    adapter: Adapter, matching: Matching, given: Mapping[str, pd.Series], settings: Settings
) -> dict[str, ColumnSpec]:
    by_position = {match.position: given.get(match.name) for match in (*matching.matches, *matching.made)}
    known = dict(adapter.find_specs([by_position.get(at) for at in range(max(by_position, default=-1) + 1)]))
    known |= {dummies.group.name: dummies.spec for dummies in matching.dummies}
    specs = {}
    for match in matching.matches:
        spec = replace(known.get(match.name, ColumnSpec()), monotone=adapter.monotone.get(match.position, 0))
        is_declared = match.name in settings.categorical and spec.role == "unknown"
        specs[match.name] = replace(spec, role="category", levels=()) if is_declared else spec
    return specs


def _encoders(
    adapter: Adapter, table: Table, matching: Matching, parsed: Mapping[str, ParsedColumn]
) -> list[InputEncoder]:
    """In each form, as converted and as the file has them, and with ever more of the optional columns."""
    usual = {name: column.respell for name, column in parsed.items() if column.respell}
    as_written = {name: column.as_written for name, column in parsed.items() if column.as_written}
    names, optional = matching.model_names, matching.optional
    groups = tuple(dummies.group for dummies in matching.dummies)
    return [
        InputEncoder({name: names[name] for name in names if name not in withheld}, form, respell, groups)
        for form in _forms(adapter, table)
        for respell in ([usual, usual | as_written] if as_written else [usual])
        for count in range(len(optional), -1, -1)
        for withheld in combinations(optional, count)
    ]


def _forms(adapter: Adapter, table: Table) -> tuple[Form, ...]:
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


def _renamed(column: pd.Series, name: str) -> pd.Series:
    if column.name != name:
        column = column.copy(deep=False)
        column.name = name
    return column

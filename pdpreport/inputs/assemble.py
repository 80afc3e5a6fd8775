"""From a model and a table in memory to a `Problem`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pdpreport.config.settings import Settings
from pdpreport.inputs.calling.feed import Feed
from pdpreport.inputs.calling.model_input import ModelInput, as_frame
from pdpreport.inputs.calling.predictor import make_predictor
from pdpreport.inputs.calling.probing import probe_rows
from pdpreport.inputs.columns.kinds import kind_of, why_no_curve
from pdpreport.inputs.columns.one_hot import OneHot, find_one_hot
from pdpreport.inputs.columns.restoring import reading_notes
from pdpreport.inputs.columns.selection import choose_features, named_columns
from pdpreport.inputs.columns.table import Table, as_table
from pdpreport.inputs.joining import Joined, actuals_of, join, read_roles
from pdpreport.inputs.problem import Problem
from pdpreport.inputs.roles.exposure import Adjustment, weigh_rows
from pdpreport.inputs.roles.given import Roles, find_roles
from pdpreport.libraries.common.adapter import Adapter, Expect
from pdpreport.libraries.common.dispatch import adapt
from pdpreport.results.explanation import LeftOut
from pdpreport.results.pieces import Kind

_FIXED = "it was held at each row's own value, as asked"
_UNUSED = "the model does not use it"


@dataclass(frozen=True)
class Assembly:
    """A problem, with what it takes to read another table or another model in the same way."""

    problem: Problem
    joined: Joined
    groups: Sequence[OneHot]  # the table's 0/1 columns that are one feature
    feed: Feed
    settings: Settings


def make_problem(model: Any, table: Any, y: Any, weights: Any, settings: Settings) -> Problem:
    return assemble(adapt(model), as_table(table), y, weights, settings).problem


def assemble(adapter: Adapter, table: Table, y: Any, weights: Any, settings: Settings) -> Assembly:
    roles, typed_roles = read_roles(find_roles(table, y, weights, settings), adapter, table, settings)
    joined = join(adapter, table, roles, weigh_rows(roles, len(table.frame)), settings)
    adapter, read, weighting, adjustment = joined.adapter, joined.read, joined.weighting, joined.adjustment
    actual = actuals_of(joined, roles, weighting)

    held = _held_columns(read, roles, settings)
    groups = find_one_hot(
        {name: values for name, values in read.columns.items() if name not in held or name in settings.fixed},
        separate=named_columns(settings) | {*settings.fixed},
        taken={*table.names, *read.columns},
    )
    columns = collapsed(read.columns, groups)
    held |= {group.name: _FIXED for group in groups if group.name in settings.fixed}
    kinds, unswept = _sort_columns(columns, held, read, settings)
    left_out = [*unswept, *_unread(table, read, roles, adjustment)]
    merged = {column: group.name for group in groups for column in group.levels}
    features = choose_features(kinds, left_out, merged, settings)
    left_out += [LeftOut(name, "it was not asked for", True) for name in kinds if name not in features]

    frame = as_frame(
        columns | {name: values for name, values in joined.adjusting.items() if name not in columns}, table
    )
    feed = replace(read.probe.feed, one_hot=(*read.probe.feed.one_hot, *groups))
    of_file = [*table.notices, *reading_notes({**typed_roles, **read.typed})]
    problem = Problem(
        predictor=make_predictor(
            adapter, feed, joined.outputs, adjustment, settings.scale, probe_rows(frame)
        ),
        frame=frame,
        weights=weighting.weights,
        weight_name=weighting.name,
        actual=actual,
        target=", ".join(role.name for role in roles.targets if role.name) or None,
        kinds=kinds,
        features=features,
        one_hot={group.name: tuple(group.levels) for group in feed.one_hot},
        left_out=tuple(left_out),
        notices=(
            *adapter.notices,
            *(replace(note, of_file=True) for note in of_file),
            *weighting.notices,
            *read.notices,
            *joined.notices,
        ),
        unconfirmed=read.unconfirmed,
        expects=read.expects,
    )
    return Assembly(problem, joined, groups, feed, settings)


def _held_columns(read: ModelInput, roles: Roles, settings: Settings) -> dict[str, str]:
    """Columns that are passed to the model and never swept. Weights that it reads are a feature too."""
    reasons = replace(roles, weight=None).reasons()
    return {
        **{name: _FIXED for name in settings.fixed if name in read.columns},
        **dict.fromkeys(read.ignored, _UNUSED),
        **{read.names[column]: reason for column, reason in reasons.items() if column in read.names},
    }


def collapsed(columns: Mapping[str, pd.Series], groups: Sequence[OneHot]) -> dict[str, pd.Series]:
    group_of = {column: group for group in groups for column in group.levels}
    merged = {}
    for name, values in columns.items():
        if name not in group_of:
            merged[name] = values
        elif group_of[name].name not in merged:
            merged[group_of[name].name] = group_of[name].collapse(columns)
    return merged


def _sort_columns(
    columns: Mapping[str, pd.Series], held: Mapping[str, str], read: ModelInput, settings: Settings
) -> tuple[dict[str, Kind], list[LeftOut]]:
    named = named_columns(settings)
    kinds, unswept = {}, []
    for name, values in columns.items():
        expect = read.expects.get(name, Expect())
        kind = kind_of(values, expect, name in settings.categorical)
        if reason := held.get(name) or why_no_curve(values, kind, expect, name in named):
            unswept.append(LeftOut(name, reason, name not in read.ignored))
        else:
            kinds[name] = kind
    return kinds, unswept


def _unread(table: Table, read: ModelInput, roles: Roles, adjustment: Adjustment) -> list[LeftOut]:
    reasons, grouped_by = roles.reasons(), read.probe.adapter.grouped_by
    if table.row_labels:
        reasons.setdefault(table.row_labels, "it only labels the rows")
    targets = {role.column for role in roles.targets}
    unread = [name for name in table.names if name not in read.names]
    doubts = dict.fromkeys(read.withheld, "it was withheld from the model, which may use it when given it")
    doubts |= {role.column: "it is the exposure" for role in [roles.exposure] if role and role.column}
    for name in unread:
        if grouped_by and name not in targets and grouped_by(table.frame[name]):
            doubts[name] = reasons[name] = "it has a random effect, which the model's predictions leave out"
    return [
        LeftOut(
            name, reasons.get(name, _UNUSED), name == adjustment.offset, name in targets, doubts.get(name, "")
        )
        for name in unread
    ]

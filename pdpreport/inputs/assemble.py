"""From a model and a table in memory to a `Problem`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.inputs.calling.model_input import ModelInput, as_frame, kept_rows, model_input
from pdpreport.inputs.calling.outputs import describe_outputs
from pdpreport.inputs.calling.predictor import make_predictor
from pdpreport.inputs.calling.probing import attempt, probe_rows
from pdpreport.inputs.columns.kinds import kind_of, why_no_curve
from pdpreport.inputs.columns.one_hot import OneHot, find_one_hot
from pdpreport.inputs.columns.restoring import read_column, reading_notes
from pdpreport.inputs.columns.selection import choose_features, named_columns
from pdpreport.inputs.columns.table import Table, as_table, side_by_side
from pdpreport.inputs.data_files.cells import Typed
from pdpreport.inputs.problem import Problem
from pdpreport.inputs.roles.exposure import Adjustment, Weighting, plan_adjustment, weigh_rows, without_rows
from pdpreport.inputs.roles.given import Role, Roles, find_roles
from pdpreport.inputs.roles.targets import actual_values
from pdpreport.libraries.common.adapter import Adapter, Expect
from pdpreport.libraries.common.dispatch import adapt
from pdpreport.results.explanation import Kind, LeftOut

_FIXED = "it was held at each row's own value, as asked"
_UNUSED = "the model does not use it"


def make_problem(model: Any, table: Any, y: Any, weights: Any, settings: Settings) -> Problem:
    return assemble(adapt(model), as_table(table), y, weights, settings)


def assemble(adapter: Adapter, table: Table, y: Any, weights: Any, settings: Settings) -> Problem:
    roles, typed_roles = _read_roles(find_roles(table, y, weights, settings), adapter, table, settings)
    weighting = weigh_rows(roles, len(table.frame))
    read = model_input(adapter, table, roles, weighting, settings)
    if adapter.drops_gaps and (unanswered := _unanswered_gaps(read)).any():
        weighting = without_rows(weighting, unanswered)
        read = model_input(adapter, table, roles, weighting, settings)
    adapter = read.probe.adapter
    outputs = describe_outputs(adapter, read.probe, roles.targets, settings)

    exposure, offset = (_as_read(role, read, weighting) for role in (roles.exposure, roles.offset))
    if exposure and outputs.quantity != "value":
        raise PdpReportError(
            f"exposure turns counts and amounts into rates, but this model gives a {outputs.quantity}. "
            "To weight the rows by that column, name it as the weight."
        )
    adjustment, adjustment_notes = plan_adjustment(adapter, exposure, offset, read.columns)
    actual = actual_values([kept_rows(role.values, weighting) for role in roles.targets], adapter, outputs)
    if actual is not None and exposure:
        actual = actual / exposure.values.to_numpy(dtype=float)[:, None]

    held = _held_columns(read, roles, settings)
    groups = find_one_hot(
        {name: values for name, values in read.columns.items() if name not in held or name in settings.fixed},
        separate=named_columns(settings) | {*settings.fixed},
        taken={*table.names, *read.columns},
    )
    columns = _collapsed(read.columns, groups)
    held |= {group.name: _FIXED for group in groups if group.name in settings.fixed}
    kinds, unswept = _sort_columns(columns, held, read, settings)
    left_out = [*unswept, *_unread(table, read, roles, adjustment)]
    merged = {column: group.name for group in groups for column in group.levels}
    features = choose_features(kinds, left_out, merged, settings)
    left_out += [LeftOut(name, "it was not asked for", True) for name in kinds if name not in features]

    for role in (exposure, offset):
        if role and role.column and role.column in (adjustment.offset, adjustment.divisor):
            columns.setdefault(role.column, role.values.rename(role.column))
    frame = as_frame(columns, table)
    feed = replace(read.probe.feed, one_hot=(*read.probe.feed.one_hot, *groups))
    of_file = [*table.notices, *reading_notes({**typed_roles, **read.typed})]
    return Problem(
        predictor=make_predictor(adapter, feed, outputs, adjustment, settings.scale, probe_rows(frame)),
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
            *adjustment_notes,
        ),
        unconfirmed=read.unconfirmed,
        expects=read.expects,
    )


def _read_roles(
    roles: Roles, adapter: Adapter, table: Table, settings: Settings
) -> tuple[Roles, dict[str, Typed]]:
    """The roles with typed values, and how each was read."""
    typed = {}

    def read(role: Role, expect: Expect) -> Role:
        if role.column is None:
            return role
        typed[role.column] = read_column(role.values, expect, table)
        return replace(role, values=typed[role.column].values)

    names = settings.class_names or ()
    classes = (*map(str, adapter.classes), *(names.values() if isinstance(names, dict) else names))
    number = Expect("number")
    target = Expect("category", classes) if adapter.classes else Expect()
    targets = tuple(read(role, number if adapter.quantity == "value" else target) for role in roles.targets)
    others = (role and read(role, number) for role in (roles.weight, roles.exposure, roles.offset))
    return Roles(targets, *others), typed


def _as_read(role: Role | None, read: ModelInput, weighting: Weighting) -> Role | None:
    """A role in the rows and under the name that `Problem.frame` has."""
    if role is None or role.column is None:
        return None
    return Role(role.name, kept_rows(role.values, weighting), read.names.get(role.column, role.column))


def _held_columns(read: ModelInput, roles: Roles, settings: Settings) -> dict[str, str]:
    """Columns that are passed to the model and never swept. Weights that it reads are a feature too."""
    reasons = replace(roles, weight=None).reasons()
    return {
        **{name: _FIXED for name in settings.fixed if name in read.columns},
        **dict.fromkeys(read.ignored, _UNUSED),
        **{read.names[column]: reason for column, reason in reasons.items() if column in read.names},
    }


def _collapsed(columns: Mapping[str, pd.Series], groups: list[OneHot]) -> dict[str, pd.Series]:
    group_of = {column: group for group in groups for column in group.levels}
    collapsed = {}
    for name, values in columns.items():
        if name not in group_of:
            collapsed[name] = values
        elif group_of[name].name not in collapsed:
            collapsed[group_of[name].name] = group_of[name].collapse(columns)
    return collapsed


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


def _unanswered_gaps(read: ModelInput) -> NDArray[np.bool_]:
    """The rows that have a gap, and for that reason no prediction."""
    frame = side_by_side(read.columns.values())
    unanswered = np.array(frame.isna().any(axis=1))
    if unanswered.any() and not unanswered.all():
        # With a whole row among them, since a formula may refuse a table that has none.
        rows = frame.take([unanswered.argmin(), *np.flatnonzero(unanswered)])
        answer = attempt(read.probe.adapter, [read.probe.feed], rows)
        unanswered[unanswered] = answer is not None and np.isnan(answer[1:]).any(axis=1)
    return np.asarray(unanswered & ~unanswered.all())

"""A model joined to a table: its rows, its columns as it takes them, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError
from pdpreport.inputs.calling.model_input import ModelInput, kept_rows, model_input
from pdpreport.inputs.calling.outputs import Outputs, describe_outputs
from pdpreport.inputs.calling.probing import Probe, attempt
from pdpreport.inputs.calling.thresholds import own_threshold
from pdpreport.inputs.columns.restoring import read_column
from pdpreport.inputs.columns.table import Table, side_by_side
from pdpreport.inputs.data_files.cells import Typed
from pdpreport.inputs.roles.exposure import Adjustment, Weighting, plan_adjustment, without_rows
from pdpreport.inputs.roles.given import Role, Roles
from pdpreport.inputs.roles.targets import actual_values
from pdpreport.libraries.common.adapter import Adapter, Expect
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Joined:
    table: Table
    roles: Roles
    weighting: Weighting
    read: ModelInput
    outputs: Outputs
    adjustment: Adjustment
    adjusting: Mapping[str, pd.Series]  # the columns that `adjustment` names
    notices: tuple[Notice, ...]  # on the adjustment

    @property
    def adapter(self) -> Adapter:
        return self.read.probe.adapter


def join(adapter: Adapter, table: Table, roles: Roles, weighting: Weighting, settings: Settings) -> Joined:
    read = model_input(adapter, table, roles, weighting, settings)
    if (
        adapter.drops_gaps
        and (unanswered := unanswered_gaps(read.probe, side_by_side(read.columns.values()))).any()
    ):
        weighting = without_rows(weighting, unanswered)
        read = model_input(adapter, table, roles, weighting, settings)
    adapter = read.probe.adapter
    outputs = describe_outputs(adapter, read.probe, roles.targets, settings)
    if outputs.are_classes:
        threshold = own_threshold(read.probe, outputs, side_by_side(read.columns.values()))
        outputs = replace(outputs, threshold=threshold)

    exposure, offset = (_as_read(role, read, weighting) for role in (roles.exposure, roles.offset))
    if exposure and outputs.quantity != "value":
        raise PdpReportError(
            f"exposure turns counts and amounts into rates, but this model gives a {outputs.quantity}. "
            "To weight the rows by that column, name it as the weight."
        )
    adjustment, notes = plan_adjustment(adapter, exposure, offset, read.columns)
    adjusting = {
        role.column: role.values.rename(role.column)
        for role in (exposure, offset)
        if role and role.column and role.column in (adjustment.offset, adjustment.divisor)
    }
    return Joined(table, roles, weighting, read, outputs, adjustment, adjusting, tuple(notes))


def actuals_of(joined: Joined, roles: Roles, weighting: Weighting) -> Floats | None:
    targets = [kept_rows(role.values, weighting) for role in roles.targets]
    actual = actual_values(targets, joined.adapter, joined.outputs)
    if actual is None or not roles.exposure:
        return actual
    return np.asarray(actual / kept_rows(roles.exposure.values, weighting).to_numpy(dtype=float)[:, None])


def read_roles(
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
    number, is_value = Expect("number"), adapter.quantity == "value" and settings.task != "probability"
    target = Expect("category", classes) if adapter.classes else Expect()
    targets = tuple(read(role, number if is_value else target) for role in roles.targets)
    others = (role and read(role, number) for role in (roles.weight, roles.exposure, roles.offset))
    return Roles(targets, *others), typed


def _as_read(role: Role | None, read: ModelInput, weighting: Weighting) -> Role | None:
    """A role in the rows and under the name that `Problem.frame` has."""
    if role is None or role.column is None:
        return None
    return Role(role.name, kept_rows(role.values, weighting), read.names.get(role.column, role.column))


def unanswered_gaps(probe: Probe, frame: pd.DataFrame) -> NDArray[np.bool_]:
    """The rows that have a gap, and for that reason no prediction."""
    unanswered = np.array(frame.isna().any(axis=1))
    if unanswered.any() and not unanswered.all():
        # With a whole row among them, since a formula may refuse a table that has none.
        rows = frame.take([unanswered.argmin(), *np.flatnonzero(unanswered)])
        answer = attempt(probe.adapter, [probe.feed], rows)
        unanswered[unanswered] = answer is not None and np.isnan(answer[1:]).any(axis=1)
    return np.asarray(unanswered & ~unanswered.all())

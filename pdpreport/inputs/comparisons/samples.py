"""Another table, read as the main one was."""

from dataclasses import replace
from typing import Any

import pandas as pd

from pdpreport.base.spelling import level_finder, name_finder
from pdpreport.base.words import plural
from pdpreport.errors import PdpReportError, nearest, quoted
from pdpreport.inputs.assemble import Assembly
from pdpreport.inputs.binding import Binding
from pdpreport.inputs.converting import Converted, convert_roles, select_rows, unseen_notices
from pdpreport.inputs.data_files.cells import ParsedColumn
from pdpreport.inputs.one_hot import collapsed
from pdpreport.inputs.outputs import actual_values
from pdpreport.inputs.problem import Problem
from pdpreport.inputs.restoring import restore
from pdpreport.inputs.roles import Roles, Weighting, find_roles, weigh_rows
from pdpreport.inputs.table import Table
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.pieces import Notice


def read_sample(main: Assembly, table: Table, roles: Roles) -> Problem:
    problem, binding = main.problem, main.binding
    columns, weighting, notices = columns_like(binding, table, roles, weigh_rows(roles, len(table.frame)))
    for group in main.groups:
        if (sum(columns[name].to_numpy(dtype=float) for name in group.levels) > 1).any():  # type: ignore[union-attr]
            raise PdpReportError(f"Some of its rows have more than one of the 0/1 columns of {group.name!r}.")
    merged = collapsed(columns, main.groups)
    if problem.weight_name and not weighting.name:
        notices.append(Notice("note", "It has no weights, so its rows count equally."))
    if problem.actual is not None and not roles.targets:
        notices.append(_no_actuals(binding, table))
    return replace(
        problem,
        frame=pd.DataFrame({name: _in_dtype_of(problem.frame[name], merged[name]) for name in problem.frame}),
        weights=weighting.weights,
        weight_name=weighting.name,
        actual=actual_values(roles, weighting, binding.adapter, binding.outputs),
        notices=(*weighting.notices, *notices),
    )


def unread_column(main: Assembly, table: Table, roles: Roles, name: str) -> pd.Series:
    if (found := name_finder(table.names)(name)) is None:
        raise PdpReportError(f"It has no column {name!r}, which a formula reads.")
    _, weighting, _ = columns_like(main.binding, table, roles, weigh_rows(roles, len(table.frame)))
    return weighting.select(restore(table.frame[found], ColumnSpec(), table).values)


def _no_actuals(binding: Binding, table: Table) -> Notice:
    targets = [role.name for role in binding.roles.targets if role.name]
    absent = [name for name in targets if not name_finder(table.names)(name)]
    in_main = name_finder([*binding.inputs.table.names, *targets])
    spare = [name for name in table.names if not in_main(name) and name != table.row_labels]
    likely = [found for name in absent if (found := nearest(name, spare))] or spare
    lack = f"It has no column {quoted(absent)}" if absent else "It was given no target"
    hint = f" If the outcomes are in {quoted(likely, most=3)}, " if likely else ""
    remedy = "rename that column." if absent else "give the sample as (X, y)."
    return Notice("no-actuals", f"{lack}, so the model's fit on it was not measured.{hint and hint + remedy}")


def sample_roles(main: Assembly, table: Table, y: Any, weights: Any) -> Roles:
    """Unless given, its target and its weights are the columns that have the main table's names for them."""
    own, find = main.binding.roles, name_finder(table.names)
    names = [role.name or "" for role in own.targets]
    if y is None and names and all(map(find, names)):
        y = ",".join(names)
    if weights is None and own.weight and (own.weight.column or find(own.weight.name or "")):
        weights = own.weight.name
    roles = find_roles(table, y, weights, main.settings)
    return convert_roles(roles, main.binding.adapter, table, main.settings)


def columns_like(
    binding: Binding, table: Table, roles: Roles, weighting: Weighting
) -> tuple[dict[str, pd.Series], Weighting, list[Notice]]:
    """A table's columns, converted as the binding's own were."""
    inputs = binding.inputs
    parsed = {
        name: _parsed_like(inputs, name, table, source) for name, source in _sources(binding, table).items()
    }
    columns, weighting = select_rows(binding.adapter, [binding.encoder], parsed, weighting)
    notices = list(unseen_notices(columns, parsed, inputs.specs))
    for own, role in ((binding.roles.exposure, roles.exposure), (binding.roles.offset, roles.offset)):
        name = inputs.names.get(str(own.column), str(own.column)) if own else ""
        if role and name in binding.adjusting:
            columns.setdefault(name, weighting.select(role.values).rename(name))
    return columns, weighting, notices


def _parsed_like(main: Converted, name: str, table: Table, source: str) -> ParsedColumn:
    spec, like = main.specs[name], main.columns[name]
    if like.dtype.kind in "iuf" and spec.role == "unknown":
        spec = replace(spec, role="number")
    elif table.cells and not spec.levels and pd.api.types.infer_dtype(like) == "string":
        spec = replace(spec, read_as="as written")
    parsed, currency = restore(table.frame[source].rename(name), spec, table), main.parsed[name].currency
    if currency and parsed.currency not in (None, currency):
        raise PdpReportError(
            f"Its column {source!r} is in {parsed.currency}, and the main table's in {currency}. "
            "Save both in the model's currency."
        )
    if (like.dtype.kind == "M") != (parsed.values.dtype.kind == "M") and parsed.values.notna().any():
        raise PdpReportError(f"Its column {source!r} and the main table's are not both dates.")
    return parsed


def _sources(binding: Binding, table: Table) -> dict[str, str]:
    """For each column that the model reads, the sample's."""
    names, is_numbered = binding.inputs.names, list(table.names.values()) == list(range(len(table.names)))
    if is_numbered and len(table.names) == len(names) and not names.keys() <= table.names.keys():
        return {
            names[column]: own
            for column, own in zip(filter(names.get, binding.inputs.table.names), table.names, strict=True)
        }
    find = name_finder(table.names)
    found = {name: find(column) or find(name) for column, name in names.items()}
    if absent := [column for column, name in names.items() if found[name] is None]:
        raise PdpReportError(
            f"It lacks {plural(len(absent), 'column')} that the model reads: {quoted(absent)}."
        )
    return {name: str(column) for name, column in found.items()}


def _in_dtype_of(main: pd.Series, values: pd.Series) -> pd.Series:
    """A model may know a category by its codes alone."""
    if not isinstance(main.dtype, pd.CategoricalDtype) or values.dtype == main.dtype:
        return values
    find = level_finder(main.cat.categories)
    spelled = values.astype(object).map(
        lambda level: level if (own := find(level)) is None else own, na_action="ignore"
    )
    levels = dict.fromkeys([*main.cat.categories, *spelled.dropna().unique()])
    return spelled.astype(pd.CategoricalDtype(list(levels), main.cat.ordered))

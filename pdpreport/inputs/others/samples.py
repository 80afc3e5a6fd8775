"""Another table, read as the main one was."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.spelling import level_finder, name_finder
from pdpreport.base.words import plural
from pdpreport.errors import PdpReportError, nearest, quoted
from pdpreport.inputs.assemble import Assembly, collapsed
from pdpreport.inputs.calling.model_input import kept_rows
from pdpreport.inputs.columns.restoring import restore, unseen_notice
from pdpreport.inputs.columns.table import Table
from pdpreport.inputs.joining import Joined, actuals_of, read_roles, unanswered_gaps
from pdpreport.inputs.problem import Problem
from pdpreport.inputs.roles.exposure import Weighting, weigh_rows, without_rows
from pdpreport.inputs.roles.given import Roles, find_roles
from pdpreport.results.pieces import Notice


def read_sample(main: Assembly, table: Table, y: Any, weights: Any) -> Problem:
    problem, joined = main.problem, main.joined
    roles = sample_roles(main, table, y, weights)
    weighting = weigh_rows(roles, len(table.frame))
    columns, notices = columns_like(joined, table, roles, weighting)
    if (
        joined.adapter.drops_gaps
        and (gaps := unanswered_gaps(joined.read.probe, pd.DataFrame(columns))).any()
    ):
        weighting = without_rows(weighting, gaps)
        columns, notices = columns_like(joined, table, roles, weighting)
    for group in main.groups:
        if (sum(columns[name].to_numpy(dtype=float) for name in group.levels) > 1).any():  # type: ignore[union-attr]
            raise PdpReportError(f"Some of its rows have more than one of the 0/1 columns of {group.name!r}.")
    merged = collapsed(columns, main.groups)
    if problem.weight_name and not weighting.name:
        notices.append(Notice("note", "It has no weights, so its rows count equally."))
    if problem.actual is not None and not roles.targets:
        notices.append(_no_actuals(joined, table))
    return replace(
        problem,
        frame=pd.DataFrame({name: _in_dtype_of(problem.frame[name], merged[name]) for name in problem.frame}),
        weights=weighting.weights,
        weight_name=weighting.name,
        actual=actuals_of(joined, roles, weighting),
        notices=(*weighting.notices, *notices),
    )


def _no_actuals(joined: Joined, table: Table) -> Notice:
    targets = [role.name for role in joined.roles.targets if role.name]
    absent = [name for name in targets if not name_finder(table.names)(name)]
    in_main = name_finder([*joined.table.names, *targets])
    spare = [name for name in table.names if not in_main(name) and name != table.row_labels]
    likely = [found for name in absent if (found := nearest(name, spare))] or spare
    lack = f"It has no column {quoted(absent)}" if absent else "It was given no target"
    hint = f" If the outcomes are in {quoted(likely, most=3)}, " if likely else ""
    remedy = "rename that column." if absent else "give the sample as (X, y)."
    return Notice("no-actuals", f"{lack}, so the model's fit on it was not measured.{hint and hint + remedy}")


def sample_roles(main: Assembly, table: Table, y: Any, weights: Any) -> Roles:
    """Unless given, its target and its weights are the columns that have the main table's names for them."""
    own, find = main.joined.roles, name_finder(table.names)
    names = [role.name or "" for role in own.targets]
    if y is None and names and all(map(find, names)):
        y = ",".join(names)
    if weights is None and own.weight and (own.weight.column or find(own.weight.name or "")):
        weights = own.weight.name
    return read_roles(
        find_roles(table, y, weights, main.settings), main.joined.adapter, table, main.settings
    )[0]


def columns_like(
    joined: Joined, table: Table, roles: Roles, weighting: Weighting
) -> tuple[dict[str, pd.Series], list[Notice]]:
    columns, notices = {}, []
    for name, source in _sources(joined, table).items():
        expect, like = joined.read.expects[name], joined.read.columns[name]
        if like.dtype.kind in "iuf" and expect.role == "unknown":
            expect = replace(expect, role="number")
        elif table.cells and not expect.levels and pd.api.types.infer_dtype(like) == "string":
            expect = replace(expect, reading="as written")
        restored = restore(table.frame[source].rename(name), expect, table)
        columns[name] = values = kept_rows(restored.typed.values, weighting)
        currencies = restored.typed.currency, joined.read.typed[name].currency
        if None not in currencies and len(set(currencies)) > 1:
            raise PdpReportError(
                f"Its column {source!r} is in {currencies[0]}, and the main table's in {currencies[1]}. "
                "Save both in the model's currency."
            )
        if (like.dtype.kind == "M") != (values.dtype.kind == "M") and values.notna().any():
            raise PdpReportError(f"Its column {source!r} and the main table's are not both dates.")
        if len(rows := np.flatnonzero(values.isin(restored.unseen))):
            notices.append(unseen_notice(values, rows, expect))
    for own, role in ((joined.roles.exposure, roles.exposure), (joined.roles.offset, roles.offset)):
        name = (own and joined.read.names.get(str(own.column), str(own.column))) or ""
        if role and name in joined.adjusting:
            columns.setdefault(name, kept_rows(role.values, weighting).rename(name))
    return columns, notices


def _sources(joined: Joined, table: Table) -> dict[str, str]:
    """For each column that the model reads, the sample's."""
    names, is_numbered = joined.read.names, list(table.names.values()) == list(range(len(table.names)))
    if is_numbered and len(table.names) == len(names) and not names.keys() <= table.names.keys():
        return {
            names[column]: own
            for column, own in zip(filter(names.get, joined.table.names), table.names, strict=True)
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

"""Which columns of the table the model reads, in which order and under which names."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

from pdpreport.base.spelling import level_key, name_finder, name_key
from pdpreport.base.words import plural
from pdpreport.errors import PdpReportError, nearest, quoted
from pdpreport.inputs.one_hot import Dummies, find_dummies
from pdpreport.inputs.roles import Roles
from pdpreport.inputs.table import Table
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Match:
    column: str  # in the table
    name: str  # in the report
    model_name: Hashable
    position: int  # among the columns that the model was fitted on


@dataclass(frozen=True)
class Matching:
    matches: tuple[Match, ...]
    optional: tuple[str, ...] = ()  # columns with another role, passed only if the model fails without them
    dummies: tuple[Dummies, ...] = ()  # each has a match too, whose position is -1
    made: tuple[Match, ...] = ()  # the columns that are made from those
    is_by_position: bool = False

    @property
    def model_names(self) -> dict[str, Hashable]:
        taken = sorted((*self.matches, *self.made), key=lambda match: match.position)
        return {match.name: match.model_name for match in taken if match.position >= 0}


def match_columns(adapter: Adapter, table: Table, roles: Roles) -> Matching:
    is_numbered = list(table.names.values()) == list(range(len(table.names)))
    if adapter.columns is not None and not (is_numbered and set(adapter.columns).isdisjoint(table.names)):
        unused = adapter.unused
        if adapter.constant is not None and adapter.columns[adapter.constant] not in table.names:
            unused |= {adapter.constant}
        return _by_name(adapter.columns, unused, table)
    targets = {target.column for target in roles.targets}
    columns = [name for name in table.names if name not in targets and name != table.row_labels]
    optional = tuple(name for name in columns if name in roles.reasons())
    width = adapter.width if adapter.columns is None else len(adapter.columns)
    inner = (
        [name_finder(columns)(name) for name in adapter.inner_columns]
        if width in (None, len(adapter.inner_columns))
        else []
    )
    if inner and None not in inner:  # the wrapper may hand its columns on by position
        first = list(dict.fromkeys(map(str, inner)))
        columns = first + [name for name in columns if name not in first and width is None]
    if width is None:
        return Matching(_in_order(columns, table.names), optional)
    stored = adapter.columns
    if adapter.constant is not None and not _is_ones(table, columns[adapter.constant :][:1]):
        width -= 1
        stored = stored and stored[: adapter.constant] + stored[adapter.constant + 1 :]
    if len(columns) != width:
        columns = [name for name in columns if name not in optional]
    if len(columns) != width:
        raise PdpReportError(
            f"The model takes {plural(width, 'column')} by position, and the table offers {len(columns):,}: "
            f"{quoted(columns)}. Keep only the model's columns, in the order it was fitted on, "
            "and name any target or weight column as such."
        )
    if stored is not None:
        pairs = enumerate(zip(columns, stored, strict=True))
        return Matching(tuple(Match(column, name, name, at) for at, (column, name) in pairs))
    return Matching(_in_order(columns, table.names), is_by_position=not is_numbered)


def position_notice(names: Iterable[str]) -> Notice:
    return Notice(
        "note",
        "The model takes its columns by position, not by name, so they were passed in this order: "
        f"{quoted(names, most=200)}. The curves are right only if it was fitted in that order.",
    )


def _is_ones(table: Table, names: list[str]) -> bool:
    return any(set(map(level_key, table.frame[name].unique()[:3])) == {"1"} for name in names)


def _in_order(columns: list[str], names: Mapping[str, Hashable]) -> tuple[Match, ...]:
    return tuple(Match(column, column, names[column], at) for at, column in enumerate(columns))


def _by_name(wanted: tuple[str, ...], unused: frozenset[int], table: Table) -> Matching:
    exact = set(wanted) & table.names.keys()
    find = name_finder(name for name in table.names if name not in exact)
    matches: dict[str, Match] = {}
    absent = []
    for position, name in enumerate(wanted):
        if position in unused:
            continue
        column = name if name in exact else find(name)
        if column is None or column in matches:
            absent.append(name)
        else:
            matches[column] = Match(column, _report_name(column, name), name, position)
    spare = {name: table.frame[name] for name in table.names if name not in matches} if absent else {}
    encodings = find_dummies(absent, spare, table.cells is not None)
    made = {
        name: Match(dummies.group.name, name, name, wanted.index(name))
        for dummies in encodings
        for name in dummies.group.levels
    }
    if absent := [name for name in absent if name not in made]:
        raise _absent(absent, list(spare))
    matches |= {
        dummies.group.name: Match(dummies.group.name, dummies.group.name, None, -1) for dummies in encodings
    }
    first = {match.column: match.position for match in reversed(made.values())}
    in_order = sorted(matches.values(), key=lambda match: first.get(match.column, match.position))
    return Matching(tuple(in_order), (), tuple(encodings), tuple(made.values()))


def _report_name(column: str, stored: str) -> str:
    """The model's spelling, unless its library has put underscores in place of what the table has."""
    if column == stored or name_key(column) != name_key(stored) or stored.count("_") > column.count("_"):
        return column
    return stored.strip()


def _absent(names: list[str], spare: list[str]) -> PdpReportError:
    hints = [f" For {name!r}, did you mean {near!r}?" for name in names[:3] if (near := nearest(name, spare))]
    return PdpReportError(
        f"The table lacks {plural(len(names), 'column')} that the model reads: {quoted(names)}."
        + ("".join(hints) or " Use the table in the form that the model was fitted on.")
    )

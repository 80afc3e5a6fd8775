"""Columns that are computed from others, and inputs that carry what a column does."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from pdpreport.results.pieces import Numbers


@dataclass(frozen=True)
class Derived:
    """In any list of them, a column comes after those that it is computed from."""

    feature: str
    formula: str
    declared: bool
    sources: Annotated[tuple[str, ...], Meta(min_length=1)]
    is_dummy: bool = False  # of it and its sources, each row has just one at 1


@dataclass(frozen=True)
class RealGroup:
    name: str
    rows: int
    predicted: Numbers  # [output], the mean response for its rows as they are


@dataclass(frozen=True)
class StandIn:
    name: str
    association: float


@dataclass(frozen=True)
class StandIns:
    """What a flat curve leaves unsaid about a column."""

    feature: str
    groups: tuple[RealGroup, ...]  # none if the column gives no two of `min_rows` rows
    inputs: tuple[StandIn, ...] | None  # strongest first; None if the rows are too few to tell


def reached(derived: Sequence[Derived], *moved: str) -> list[Derived]:
    """Those that are computed again when these columns are set, in order."""
    changed, found = set(moved), []
    for column in derived:
        if column.feature not in moved and not changed.isdisjoint(column.sources):
            changed.update([column.feature, *(column.sources if column.is_dummy else ())])
            found.append(column)
    return found


def followers(derived: Sequence[Derived], *moved: str) -> tuple[str, ...]:
    """The columns that change when these are set."""
    names = (
        name
        for column in reached(derived, *moved)
        for name in (*(column.sources if column.is_dummy else ()), column.feature)
    )
    return tuple(name for name in dict.fromkeys(names) if name not in moved)


def in_others_curves(derived: Sequence[Derived], curves: Collection[str]) -> tuple[str, ...]:
    """The derived columns that follow one of these features."""
    moved, found = set(curves), []
    for column in derived:
        if not moved.isdisjoint(column.sources):
            moved.add(column.feature)
            found.append(column.feature)
    return tuple(found)


def differ_by_row(derived: Sequence[Derived]) -> bool:
    """Whether setting one column gives another a value of its own in each row."""
    return any(column.sources[1:] for column in derived)

"""0/1 columns that stand for one category: found in the table, or made from it for the model.

Sweeping one of them alone would invent impossible rows.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.spelling import finder, level_key
from pdpreport.base.words import sentences
from pdpreport.inputs.data_files.cells import MARKERS
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.pieces import Notice

NONE_OF_THEM = "(other)"  # the level that `drop_first` leaves without a column

_SEPARATOR = re.compile(r"[_=:]+|(?<![\d_=:])\.")  # not the point in a level such as 1.5
# Such a prefix marks separate flags, even where no row happens to have two of them.
_FLAG_WORDS = frozenset({"is", "has", "had", "was", "can", "no", "not", "flag", "flg", "ind", "missing"})
# Without a column for every level, chance alone must have been due to put this many rows in two columns.
_EXPECTED_OVERLAPS = 10


@dataclass(frozen=True)
class OneHot:
    name: str
    levels: Mapping[str, Any]  # column -> the level that it marks; None for the missing value
    dtypes: Mapping[str, Any]

    def collapse(self, columns: Mapping[str, pd.Series]) -> pd.Series:
        flags = np.column_stack([columns[name].to_numpy(dtype=bool) for name in self.levels])
        levels = list(self.levels.values())
        marked = flags.any(axis=1)
        codes = np.where(marked, flags.argmax(axis=1), len(levels))
        categories = levels if marked.all() else [*levels, NONE_OF_THEM]
        return pd.Series(pd.Categorical.from_codes(codes, categories), name=self.name)

    def expand(self, values: pd.Series) -> dict[str, pd.Series]:
        marks = {
            name: values.isna() if level is None else values.isin([level])
            for name, level in self.levels.items()
        }
        return {name: marked.astype(self.dtypes[name]) for name, marked in marks.items()}


def find_one_hot(
    columns: Mapping[str, pd.Series], separate: Collection[str], taken: Collection[str]
) -> list[OneHot]:
    """Groups among `columns`. None includes a column of `separate`, or takes a name from `taken`."""
    by_prefix = defaultdict(list)
    for name, values in columns.items():
        prefixes = list(_prefixes(name))
        if prefixes and _is_flag(values):
            for prefix in prefixes:
                by_prefix[prefix].append(name)
    position = {name: at for at, name in enumerate(columns)}
    groups: list[OneHot] = []
    settled: set[str] = set()
    for prefix in sorted(by_prefix, key=lambda prefix: (-len(by_prefix[prefix]), -len(prefix))):
        members = by_prefix[prefix]
        are_adjacent = position[members[-1]] - position[members[0]] == len(members) - 1
        if len(members) < 2 or not settled.isdisjoint(members):
            continue
        if not _are_one_category([columns[name] for name in members], prefix, are_adjacent):
            continue
        settled.update(members)
        if not any(name in separate for name in members):
            stem = prefix.rstrip("_=:.")
            is_free = stem not in {*taken, *_FLAG_WORDS} and all(stem != group.name for group in groups)
            levels = {name: name.removeprefix(prefix) for name in members}
            dtypes = {name: columns[name].dtype for name in members}
            groups.append(OneHot(stem if is_free else f"{prefix}*", levels, dtypes))
    return groups


def collapsed(columns: Mapping[str, pd.Series], groups: Sequence[OneHot]) -> dict[str, pd.Series]:
    group_of = {column: group for group in groups for column in group.levels}
    merged = {}
    for name, values in columns.items():
        if name not in group_of:
            merged[name] = values
        elif group_of[name].name not in merged:
            merged[group_of[name].name] = group_of[name].collapse(columns)
    return merged


def _prefixes(name: str) -> Iterator[str]:
    for separator in _SEPARATOR.finditer(name):
        if separator.start() > 0 and separator.end() < len(name):
            yield name[: separator.end()]


def _is_flag(values: pd.Series) -> bool:
    if values.dtype.kind not in "biuf":
        return False
    parts = (part.to_numpy(dtype=float, na_value=np.nan) for part in (values.iloc[:16], values))
    return all(((part == 0) | (part == 1)).all() for part in parts)


def _are_one_category(members: list[pd.Series], prefix: str, are_adjacent: bool) -> bool:
    flags = [member.to_numpy(dtype=bool) for member in members]
    marks = sum(flags, np.zeros(len(flags[0]), dtype=np.int32))
    counts = np.array([flag.sum() for flag in flags], dtype=float)
    if marks.max() > 1 or not counts.any():
        return False
    if marks.min() == 1:
        return bool(np.count_nonzero(counts) > 1)
    expected_overlaps = (counts.sum() ** 2 - (counts**2).sum()) / 2 / len(marks)
    is_flag_word = _SEPARATOR.split(prefix.casefold())[-2] in _FLAG_WORDS
    return are_adjacent and not is_flag_word and bool(expected_overlaps >= _EXPECTED_OVERLAPS)


@dataclass(frozen=True)
class Dummies:
    group: OneHot  # named after the table's column
    reference: Any  # the level that has no column of its own, as after `drop_first`; or None

    @property
    def spec(self) -> ColumnSpec:
        levels = (*self.group.levels.values(), self.reference)
        return ColumnSpec("category", tuple(level for level in levels if level is not None))


def find_dummies(absent: Collection[str], spare: Mapping[str, pd.Series], are_cells: bool) -> list[Dummies]:
    """Those of the model's `absent` columns that are named after a spare column and one of its levels."""
    suffixes: dict[str, dict[str, str]] = defaultdict(dict)
    for name in absent:
        for column in sorted(spare, key=len, reverse=True):
            stem = "[ _]".join(map(re.escape, re.split("[ _]", column)))
            if found := re.fullmatch(rf"{stem}[_.=: -](.+)", name, re.IGNORECASE | re.DOTALL):
                suffixes[column][name] = found[1]
                break
    groups = (_matched(spare[column], named, are_cells) for column, named in suffixes.items())
    return [group for group in groups if group]


def dummies_notice(dummies: Dummies) -> Notice:
    made = f"The model reads {dummies.group.name!r} as 0/1 columns, which were made from the table's column."
    reference = f"The level {str(dummies.reference)!r} has none, and was taken as the reference level."
    return Notice("note", sentences(made, dummies.reference is not None and reference))


def _matched(values: pd.Series, suffixes: Mapping[str, str], are_cells: bool) -> Dummies | None:
    present = list(values.dropna().unique())
    if are_cells:
        present = [cell for cell in dict.fromkeys(map(str.strip, present)) if cell]
    # LightGBM and ONNX put underscores for spaces and signs.
    find = finder(present, str, level_key, lambda level: re.sub(r"\W", "_", str(level)))
    found = {name: find(suffix) for name, suffix in suffixes.items()}
    matched = [level for level in found.values() if level is not None]
    if not matched:
        return None
    levels = {
        name: level if level is not None or suffixes[name] == "nan" else suffixes[name]  # of `dummy_na`
        for name, level in found.items()
    }
    others = sorted(
        (level for level in present if level not in matched and str(level).casefold() not in MARKERS),
        key=_order,
    )
    is_only_choice = len(others) == 1 and len(matched) == sum(level is not None for level in levels.values())
    is_first = bool(others) and _order(others[0]) < min(map(_order, suffixes.values()))
    group = OneHot(str(values.name), levels, dict.fromkeys(levels, np.int8))
    return Dummies(group, others[0] if is_only_choice or is_first else None)


def _order(level: Any) -> tuple[float, str]:
    return float(np.nan_to_num(pd.to_numeric(str(level), errors="coerce"), nan=np.inf)), str(level)

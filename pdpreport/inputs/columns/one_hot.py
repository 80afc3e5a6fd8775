"""Recognise 0/1 columns that stand for one category. Sweeping one alone would invent impossible rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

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

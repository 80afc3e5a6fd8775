"""A raw column serves a model that was fitted on its `get_dummies` columns."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.spelling import finder, level_key
from pdpreport.base.words import sentences
from pdpreport.inputs.columns.one_hot import OneHot
from pdpreport.inputs.data_files.cells import MARKERS
from pdpreport.libraries.common.adapter import Expect
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Dummies:
    group: OneHot  # named after the table's column
    reference: Any  # the level that has no column of its own, as after `drop_first`; or None

    @property
    def expect(self) -> Expect:
        levels = (*self.group.levels.values(), self.reference)
        return Expect("category", tuple(level for level in levels if level is not None))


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

"""Learn from a model's answers how a column must be spelled, where the model does not say.

A file's 10 may have been the number or the text "10", and its 44565 a number or a date. A model tells values
apart in the spelling that it was fitted on, and takes them all alike in another.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.inputs.data_files.amounts import amounts_in
from pdpreport.inputs.restoring import restore
from pdpreport.inputs.table import Table
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.pieces import Notice

_ROWS, _LEVELS, _LOOKED_AT = 24, 12, 20_000
_FEW_FRACTIONS = 50
_MOST_TRIES = 100
_SPREADSHEET_DAYS = (10_000, 80_000)  # 1927 to 2119

# The model's answer, or None if it fails on these rows.
TryPredict = Callable[[pd.DataFrame], Floats | None]


@dataclass(frozen=True)
class _Spelling:
    name: str
    spec: ColumnSpec
    in_rows: pd.Series
    levels: pd.Series


def better_readings(
    try_predict: TryPredict,
    given: Mapping[str, pd.Series],
    columns: Mapping[str, pd.Series],
    specs: Mapping[str, ColumnSpec],
    table: Table,
    kept: Indices,
) -> dict[str, ColumnSpec]:
    """New expectations for the columns that the model knows in another spelling than the likeliest."""
    base = kept[np.unique(np.linspace(0, len(kept) - 1, _ROWS).astype(int))]
    others, usual_levels = [], {}
    for name, values in columns.items():
        for spec in _other_readings(values, given[name], specs[name], table):
            first = values.iloc[:_LOOKED_AT].dropna().drop_duplicates().index[:_LEVELS]
            at = np.concatenate([base, first])
            cells = given[name].take(at).reset_index(drop=True)
            other = restore(cells, spec, replace(table, index=table.index[at])).values
            others.append(_Spelling(name, spec, other.iloc[: len(base)], other.iloc[len(base) :]))
            usual_levels[name] = values.take(first)
    if not others:
        return {}
    rows = pd.DataFrame({name: values.take(base).reset_index(drop=True) for name, values in columns.items()})
    chosen = _fewest_that_work(try_predict, rows, sorted(others, key=lambda other: len(other.levels)))
    if chosen is None:
        return {}
    for other in others:
        if other.name not in chosen:
            current = _respelled(rows, list(chosen.values()))
            usual = _distinct_answers(try_predict, current, usual_levels[other.name])
            if usual < len(other.levels) and _distinct_answers(try_predict, current, other.levels) > max(
                usual, 1
            ):
                chosen[other.name] = other
    return {name: spelling.spec for name, spelling in chosen.items()}


def _distinct_answers(try_predict: TryPredict, rows: pd.DataFrame, levels: pd.Series) -> int:
    """How many different answers these values of one column get."""
    rows = rows.iloc[:_ROWS]
    batch = rows.take(np.tile(np.arange(len(rows)), len(levels))).reset_index(drop=True)
    answer = try_predict(batch.assign(**{str(levels.name): levels.repeat(len(rows)).reset_index(drop=True)}))
    if answer is None:
        return 0
    by_level = answer.reshape(len(levels), -1)
    by_level = np.nan_to_num(by_level[np.isfinite(by_level).any(axis=1)], posinf=0, neginf=0)
    return len(np.unique(((by_level - by_level[0]) / (np.abs(by_level).max() or 1)).round(9), axis=0))


def takes_levels_alike(
    try_predict: TryPredict, rows: pd.DataFrame, values: pd.Series, spec: ColumnSpec
) -> bool:
    """Whether a category whose levels the model does not store seems to mean nothing to it."""
    if values.dtype.kind not in "Ob" or spec.levels or spec.is_unused or spec.role in ("number", "text"):
        return False
    try:
        levels = values.iloc[:_LOOKED_AT].dropna().drop_duplicates().iloc[:_LEVELS]
    except TypeError:  # lists
        return False
    return len(levels) > 1 and _distinct_answers(try_predict, rows, levels) == 1


def reading_notice(name: str, spec: ColumnSpec) -> Notice:
    if spec.read_as == "as written":
        return Notice(
            "note", f"{name!r} was kept as text, in which spelling the model knows it.", of_file=True
        )
    message = (
        f"The model takes {name!r} as dates, so its numbers were read as a spreadsheet's: 44565 is 4 January "
        "2022."
    )
    return Notice("note", message, of_file=True)


def _other_readings(values: pd.Series, cells: pd.Series, spec: ColumnSpec, table: Table) -> list[ColumnSpec]:
    is_open = spec.role in ("unknown", "category") and not spec.levels and spec.read_as == "typed"
    if not is_open or table.origin != "converted" or spec.is_unused:
        return []
    present = values.iloc[:_LOOKED_AT].dropna().infer_objects()
    if present.empty or present.dtype.kind not in "biuf":
        return []
    is_code = present.dtype.kind != "f" or (present % 1 == 0).all() or present.nunique() <= _FEW_FRACTIONS
    are_days = (
        spec.role == "unknown"
        and present.dtype.kind != "b"
        and values.dropna().between(*_SPREADSHEET_DAYS).all()
    )
    readings = [replace(spec, read_as="spreadsheet dates")] if are_days else []
    # The model may parse amounts itself.
    if table.cells and (is_code or amounts_in(cells.iloc[:_LOOKED_AT].str.strip())):
        readings.append(replace(spec, role="category", read_as="as written"))
    return readings


def _fewest_that_work(
    try_predict: TryPredict, rows: pd.DataFrame, others: Sequence[_Spelling]
) -> dict[str, _Spelling] | None:
    subsets = (subset for count in range(len(others)) for subset in combinations(others, count))
    for subset in [*islice(subsets, _MOST_TRIES), others]:
        if try_predict(_respelled(rows, subset)) is not None:
            return {spelling.name: spelling for spelling in subset}
    return None


def _respelled(rows: pd.DataFrame, spellings: Sequence[_Spelling]) -> pd.DataFrame:
    return rows.assign(**{spelling.name: spelling.in_rows for spelling in spellings})

"""Values to make inputs from: round numbers between the trees' thresholds, and levels. No row is copied."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.engines.batches import mixed_rows
from pdpreport.compute.engines.direct.direct_model import Part
from pdpreport.compute.engines.direct.self_check import own_predictions
from pdpreport.compute.proofs.boxes import Cases, thresholds_of
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common.forest import Forest
from pdpreport.libraries.common.specs import ColumnSpec

UNSEEN = "(an unseen level)"
_MOST_VALUES = 2_000


def rows_of(problem: Problem, values: Mapping[str, pd.Series], picks: Mapping[str, Indices]) -> pd.DataFrame:
    """Any column that is not given has the first row's value."""
    count = len(next(iter(picks.values())))
    chosen = {name: (values[name], picked) for name, picked in picks.items()}
    return mixed_rows(problem.frame, np.zeros((count, problem.frame.shape[1]), np.intp), chosen)


def along(problem: Problem, values: pd.Series) -> pd.DataFrame:
    name = str(values.name)
    return rows_of(problem, {name: values}, {name: np.arange(len(values))})


def cases_of(problem: Problem, part: Part, values: pd.Series) -> Cases:
    """The part's columns that these values move from where the first row has them."""
    with np.errstate(all="ignore"):
        numbers, first = part.encode(along(problem, values)), part.ownership.first_row
    is_moved = ((numbers != first) & ~(np.isnan(numbers) & np.isnan(first))).any(axis=1)
    return {column: numbers[column] for column in np.flatnonzero(is_moved).tolist()}


def is_number(problem: Problem, name: str) -> bool:
    if name in problem.kinds:
        return problem.kinds[name] == "numeric"
    return problem.frame[name].dtype.kind in "iuf" and _spec(problem, name).role != "category"


def with_accepted(problem: Problem, values: pd.Series, groups: Iterable[Sequence[Any]]) -> pd.Series:
    """With each further group of values, as far as the model gives a prediction for it."""
    for group in filter(len, groups):
        longer = _extended(values, group)
        rows = along(problem, longer.iloc[len(values) :])
        with suppress(Exception):  # the model may refuse a value in any way that it likes
            answers = own_predictions(problem.predictor, rows)
            is_kept = np.r_[np.ones(len(values), dtype=bool), np.isfinite(answers).all(axis=1)]
            values = longer[is_kept].reset_index(drop=True)
    return values


def _extended(values: pd.Series, more: Sequence[Any]) -> pd.Series:
    dtype: Any = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        new = [level for level in more if not pd.isna(level) and level not in dtype.categories]
        dtype = values.cat.add_categories(new).dtype if new else dtype
    elif dtype.kind in "biuf":
        dtype = None if dtype.kind == "b" or any(isinstance(value, str | float) for value in more) else dtype
    return pd.Series([*values, *more], name=values.name, dtype=dtype)


def seen_levels(problem: Problem, name: str, min_rows: int = 1) -> pd.Series:
    """From the commonest down."""
    present = problem.frame[name].dropna()
    codes, levels = pd.factorize(present)
    counts = np.bincount(codes)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_rows)]
    return pd.Series(levels.take(order), name=name, dtype=present.dtype)


def other_levels(problem: Problem, name: str) -> list[list[Any]]:
    """In groups: those that only the model knows, the missing value, and one that nobody has seen."""
    series, seen = problem.frame[name], set(seen_levels(problem, name))
    named = dict.fromkeys([*_spec(problem, name).levels, *getattr(series.dtype, "categories", ())])
    known = [level for level in named if not pd.isna(level) and level not in seen]
    numbers = [level for level in (*seen, *known) if isinstance(level, int | float | np.number)]
    unseen = int(max(numbers)) + 1 if numbers else UNSEEN
    return [known, list(series[series.isna()].iloc[:1]) or [np.nan], [unseen]]


def values_of(problem: Problem, parts: Sequence[Part], name: str, min_rows: int, reach: float) -> pd.Series:
    """The most ordinary first. Numbers go `reach` times the table's range beyond its ends.

    With no reach, all values are present and within what the table has.
    """
    series, is_usual = problem.frame[name], not reach
    if is_number(problem, name):
        inside, *outside = _numbers(problem, parts, name, reach)
        values = pd.Series(inside, name=name, dtype=float)
        if is_usual or name in (problem.predictor.offset, problem.predictor.divisor):
            return values
        with np.errstate(invalid="raise"):  # a number that a logarithm turns into a gap would refute little
            values = with_accepted(problem, values, map(list, outside))
        return with_accepted(problem, values, [[np.nan]])
    if series.dtype.kind == "M":
        middle = series.dropna().sort_values().iloc[[series.count() // 2]]
        return (middle - pd.to_timedelta(middle.dt.day - 1, "D")).dt.normalize().reset_index(drop=True)
    if name in problem.kinds:
        values = seen_levels(problem, name).iloc[:_MOST_VALUES]
        return values if is_usual else with_accepted(problem, values, other_levels(problem, name))
    # The report lists no level of this column, which may name people. So none is used that few rows have.
    _, missing, unseen = other_levels(problem, name)
    values = with_accepted(problem, series.iloc[:0], [unseen, missing])
    common = list(seen_levels(problem, name, max(min_rows, 2)).iloc[:_MOST_VALUES])
    return values if is_usual and len(values) else with_accepted(problem, values, [common])


def _numbers(problem: Problem, parts: Sequence[Part], name: str, reach: float) -> list[Floats]:
    """The usual ones; then the others above zero, and the rest, which a model may refuse."""
    present = problem.frame[name].to_numpy(dtype=float, na_value=np.nan)
    present = present[np.isfinite(present)]
    if not len(present):
        return [np.array([np.nan])]
    marks = np.unique(np.quantile(present, np.linspace(0, 1, 201), method="lower"))
    low, middle, high, is_whole = marks[0], np.median(present), marks[-1], not (present % 1).any()
    cuts = np.unique([cut for part in parts for cut in _cuts(problem, part, pd.Series(marks, name=name))])
    cuts = cuts[:: len(cuts) // _MOST_VALUES + 1]
    beyond = (high - low or abs(high) or 1) * max(reach, 1)
    ends = np.unique(
        [
            *cuts,
            *marks[:: len(marks) // 8 + 1],
            high,
            *cuts[:1] - beyond,
            *cuts[-1:] + beyond,
            low - beyond,
            high + beyond,
        ]
    )
    found: list[Any] = [roundest(ends[:-1], ends[1:]), [0.0], [low] if low == high else []]
    if is_whole:
        found += [np.floor(cuts), np.floor(cuts) + 1, marks if len(marks) < 20 else []]
    numbers = np.unique(np.concatenate(found)) + 0.0
    is_inside = (numbers >= low) & (numbers <= high)
    numbers = numbers[order := np.lexsort([np.abs(numbers - middle), is_whole & (numbers % 1 != 0)])]
    is_usual = is_inside[order] & ~(is_whole & (numbers % 1 != 0))
    return [numbers[is_usual], *(numbers[~is_usual & side] for side in (numbers > 0, numbers <= 0))]


def _cuts(problem: Problem, part: Part, marks: pd.Series) -> Floats:
    """About where the column's values cross a threshold. Exactly, unless a step bends them."""
    forest, found = part.ensemble.terms, [np.empty(0)]
    position = problem.frame.columns.get_loc(str(marks.name))
    if not isinstance(forest, Forest) or position not in part.ownership.source:
        return found[0]
    for column, numbers in cases_of(problem, part, marks).items():
        is_finite = np.isfinite(numbers)
        known, first = np.unique(numbers[is_finite], return_index=True)
        if len(known) > 1:
            given, thresholds = marks.to_numpy()[is_finite][first], thresholds_of(forest, column)
            beyond = (thresholds - thresholds.clip(known[0], known[-1]))[np.abs(thresholds) < 1e30]
            within = np.interp(thresholds[np.abs(thresholds) < 1e30], known, given)
            found.append(within + beyond * (given[-1] - given[0]) / (known[-1] - known[0]))
    return np.concatenate(found)


def roundest(low: Floats, high: Floats) -> Floats:
    """The number with the fewest digits well inside each range."""
    middle, room = (low + high) / 2, (high - low) * 0.45
    power = np.floor(np.log10(room.clip(1e-300))).astype(int)
    found = middle.copy()
    for digits in (-power, -power - 1, -power - 2):
        rounded = np.array([round(*pair) for pair in zip(middle.tolist(), digits.tolist(), strict=True)])
        found = np.where(np.abs(rounded - middle) <= room, rounded, found)
    return found


def _spec(problem: Problem, name: str) -> ColumnSpec:
    return problem.specs.get(name, ColumnSpec())

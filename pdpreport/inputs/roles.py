"""The target, the weights, the exposure and the offset: named as columns, or given beside the table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import name_finder
from pdpreport.base.words import plural
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.inputs.data_files.cells import ParsedColumn
from pdpreport.inputs.table import Table
from pdpreport.libraries.common import dispatch
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Role:
    name: str | None  # as the user spelled it
    values: pd.Series  # in the table's row order
    column: str | None  # of the table, when it was named as one
    parsed: ParsedColumn | None = None  # how that column was read, once it is converted

    def called(self, noun: str) -> str:
        return f"{noun} {self.name!r}" if self.name else noun


@dataclass(frozen=True)
class Roles:
    targets: tuple[Role, ...]
    weight: Role | None
    exposure: Role | None
    offset: Role | None

    def reasons(self) -> dict[str, str]:
        """Why each column that has a role is no feature."""
        roles = [
            (self.weight, "it holds the weights"),
            (self.offset, "it is the offset"),
            (self.exposure, "it is the exposure"),
            *((target, "it is the target") for target in self.targets),
        ]
        return {role.column: reason for role, reason in roles if role and role.column}

    def parsed(self) -> dict[str, ParsedColumn]:
        roles = (*self.targets, self.weight, self.exposure, self.offset)
        return {role.column: role.parsed for role in roles if role and role.column and role.parsed}


@dataclass(frozen=True)
class Weighting:
    kept: slice | NDArray[np.bool_]  # selects the rows of positive weight
    weights: Floats  # of those rows
    name: str | None
    notices: tuple[Notice, ...]

    def select(self, values: pd.Series) -> pd.Series:
        return values if isinstance(self.kept, slice) else values[self.kept].reset_index(drop=True)


def find_roles(table: Table, y: Any, weights: Any, settings: Settings) -> Roles:
    def single(given: Any, noun: str) -> Role | None:
        found = _roles(table, given, noun)
        if len(found) > 1:
            raise PdpReportError(f"The {noun} must be one column, not {len(found)}.")
        return found[0] if found else None

    return Roles(
        _roles(table, y, "target"),
        single(weights, "weight"),
        single(settings.exposure, "exposure"),
        single(settings.offset, "offset"),
    )


def weigh_rows(roles: Roles, rows: int) -> Weighting:
    factors = [(roles.weight, "weight"), (roles.exposure, "exposure")]
    given = [(role, _as_weights(role.values, role.called(noun))) for role, noun in factors if role]
    if len(given) == 2 and np.array_equal(given[0][1], given[1][1]):
        del given[0]  # the exposure, named as the weight too
    weights = np.prod([values for _, values in given], axis=0) if given else np.ones(rows)
    name = " × ".join(role.name or "weights" for role, _ in given) or None
    dropped = int((weights == 0).sum())
    if dropped == rows:
        raise PdpReportError(f"The weight ({name}) is zero in every row. At least one must be positive.")
    if not dropped:
        return Weighting(slice(None), weights, name, ())
    note = f"{plural(dropped, 'row')} of weight zero {'was' if dropped == 1 else 'were'} left out."
    return Weighting(weights > 0, weights[weights > 0], name, (Notice("note", note),))


def without_rows(weighting: Weighting, incomplete: NDArray[np.bool_]) -> Weighting:
    """`incomplete` marks some of the rows that are kept so far."""
    kept = np.ones(len(incomplete), bool) if isinstance(weighting.kept, slice) else weighting.kept.copy()
    kept[kept] = ~incomplete
    count = int(incomplete.sum())
    note = (
        f"{plural(count, 'row')} with a missing value {'was' if count == 1 else 'were'} left out. "
        "The model gives no prediction for such rows, and its fit leaves them out too."
    )
    return Weighting(
        kept, weighting.weights[~incomplete], weighting.name, (*weighting.notices, Notice("note", note))
    )


def as_floats(values: pd.Series, noun: str, remedy: str = "") -> Floats:
    """Numbers with NaN for gaps."""
    numbers = pd.to_numeric(values.astype(object) if values.dtype.kind not in "biuf" else values, "coerce")
    floats = np.asarray(numbers.to_numpy(dtype=float, na_value=np.nan))
    faulty = values[(np.isnan(floats) & values.notna()) | np.isinf(floats)]
    if len(faulty):
        raise PdpReportError(
            f"The {noun} must hold finite numbers, but has {str(faulty.iloc[0])!r:.60}.{remedy}"
        )
    return floats


def complete_floats(values: pd.Series, noun: str) -> Floats:
    floats = as_floats(values, noun)
    if gaps := int(np.isnan(floats).sum()):
        raise PdpReportError(f"The {noun} is missing in {plural(gaps, 'row')}. Fill it in, or remove them.")
    return floats


def _as_weights(values: pd.Series, noun: str) -> Floats:
    weights = complete_floats(values, noun)
    if negative := int((weights < 0).sum()):
        raise PdpReportError(
            f"The {noun} is negative in {plural(negative, 'row')}, down to {weights.min():g}. "
            "It must be zero or more."
        )
    return weights


def _roles(table: Table, given: Any, noun: str) -> tuple[Role, ...]:
    if given is None:
        return ()
    if isinstance(given, str | int | np.integer):
        return _named(table, str(given), noun)
    if isinstance(given, list | tuple) and len(given) != len(table.frame) and _are_columns(table, given):
        return tuple(role for name in given for role in _named(table, name, noun))
    return _beside(table, given, noun)


def _are_columns(table: Table, names: Any) -> bool:
    find = name_finder(table.names)
    return all(isinstance(name, str) and find(name) is not None for name in names)


def _named(table: Table, name: str, noun: str) -> tuple[Role, ...]:
    column = name_finder(table.names)(name)
    if column is not None:
        return (Role(name, table.frame[column], column),)
    parts = [part.strip() for part in name.split(",")]
    if len(parts) > 1 and _are_columns(table, parts):
        return tuple(role for part in parts for role in _named(table, part, noun))
    raise PdpReportError(f"The table has no {noun} column {name!r}. {suggestion(name, table.names)}")


def _beside(table: Table, given: Any, noun: str) -> tuple[Role, ...]:
    if (library := dispatch.library_of(given)) and library.as_pandas:
        given = library.as_pandas(given)
    elif hasattr(given, "to_pandas"):
        given = given.to_pandas()
    is_pandas = isinstance(given, pd.Series | pd.DataFrame)
    try:
        frame = pd.DataFrame(given)
    except (ValueError, TypeError):
        raise PdpReportError(f"The {noun} must be a column's name, or one value for each row.") from None
    if len(frame) != len(table.frame):
        raise PdpReportError(
            f"The {noun} has {plural(len(frame), 'value')}, but the table has "
            f"{plural(len(table.frame), 'row')}. Give one for each row."
        )
    if is_pandas and table.origin == "pandas":
        _check_order(frame.index, table.index, noun)
    names = [given.name] if isinstance(given, pd.Series) else frame.columns
    is_named = is_pandas and not isinstance(getattr(given, "columns", None), pd.RangeIndex)
    return tuple(
        Role(str(name) if is_named and name not in (None, "") else None, values.reset_index(drop=True), None)
        for name, (_, values) in zip(names, frame.items(), strict=True)
    )


def _check_order(labels: pd.Index, rows: pd.Index, noun: str) -> None:
    """Either side may have been shuffled or renumbered, so neither labels nor positions can be trusted."""
    if not labels.equals(rows) and labels.nlevels == rows.nlevels and labels.isin(rows).all():
        raise PdpReportError(
            f"The {noun} has the table's row labels in another order. Pass it as .loc[X.index] to match "
            "rows by label, or as .to_numpy() to match them by position."
        )

"""Which of the model's columns get a curve, of what kind, and why the others get none."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, suggestion
from pdpreport.inputs.binding import Binding
from pdpreport.inputs.one_hot import OneHot, collapsed, find_one_hot
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.explanation import LeftOut
from pdpreport.results.pieces import Kind

_FIXED = "it was held at each row's own value, as asked"
_UNUSED = "the model does not use it"
_HEAD = 64  # rows that are nearly always enough to show that a number varies
_FEW_LEVELS = 20
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Features:
    columns: Mapping[str, pd.Series]  # all that the model takes, with each one-hot group as one
    groups: Sequence[OneHot]
    kinds: Mapping[str, Kind]  # of those that could be swept
    chosen: tuple[str, ...]
    left_out: tuple[LeftOut, ...]


def find_features(binding: Binding, settings: Settings) -> Features:
    inputs, held = binding.inputs, _held_columns(binding, settings)
    named = {name for names in settings.named_features().values() for name in names} | {*settings.categorical}
    groups = find_one_hot(
        {
            name: values
            for name, values in inputs.columns.items()
            if name not in held or name in settings.fixed
        },
        separate=named | {*settings.fixed},
        taken={*inputs.table.names, *inputs.columns},
    )
    columns = collapsed(inputs.columns, groups)
    held |= {group.name: _FIXED for group in groups if group.name in settings.fixed}
    kinds, left_out = {}, []
    for name, values in columns.items():
        spec = inputs.specs.get(name, ColumnSpec())
        kind = kind_of(values, spec, name in settings.categorical)
        if reason := held.get(name) or why_no_curve(values, kind, spec, name in named):
            left_out.append(LeftOut(name, reason, name not in binding.ignored))
        else:
            kinds[name] = kind
    left_out += _unread_columns(binding)
    chosen = _choose(kinds, left_out, [column for group in groups for column in group.levels], settings)
    left_out += [LeftOut(name, "it was not asked for", True) for name in kinds if name not in chosen]
    return Features(columns, groups, kinds, chosen, tuple(left_out))


def _held_columns(binding: Binding, settings: Settings) -> dict[str, str]:
    """Columns that are passed to the model and never swept. Weights that it reads are a feature too."""
    reasons, names = replace(binding.roles, weight=None).reasons(), binding.inputs.names
    return {
        **{name: _FIXED for name in settings.fixed if name in binding.inputs.columns},
        **dict.fromkeys(binding.ignored, _UNUSED),
        **{names[column]: reason for column, reason in reasons.items() if column in names},
    }


def _unread_columns(binding: Binding) -> Iterator[LeftOut]:
    table, roles, grouped_by = binding.inputs.table, binding.roles, binding.adapter.grouped_by
    reasons, targets = roles.reasons(), {role.column for role in roles.targets}
    for name in table.names:
        if name in binding.inputs.names:
            continue
        reason = reasons.get(name, "it only labels the rows" if name == table.row_labels else _UNUSED)
        doubt = ""
        if grouped_by and name not in targets and grouped_by(table.frame[name]):
            doubt = reason = "it has a random effect, which the model's predictions leave out"
        elif roles.exposure and name == roles.exposure.column:
            doubt = "it is the exposure"
        elif name in binding.withheld:
            doubt = "it was withheld from the model, which may use it when given it"
        yield LeftOut(name, reason, name == binding.adjustment.offset, name in targets, doubt)


def kind_of(values: pd.Series, spec: ColumnSpec, is_categorical: bool) -> Kind:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "ordered" if values.dtype.ordered else "categorical"
    if is_categorical or spec.role == "category":
        return "categorical"
    if values.dtype.kind == "M":
        return "date"
    return "numeric" if values.dtype.kind in "iufcm" else "categorical"


def why_no_curve(values: pd.Series, kind: Kind, spec: ColumnSpec, is_named: bool) -> str | None:
    """A clause for the reviewer, or None. A column that the user has named is never taken for a label."""
    if kind == "numeric" and values.dtype.kind in "iuf" and _varies(values):
        return None
    present = values.dropna()
    if present.empty:
        return "it has no values"
    if kind == "numeric" and values.dtype.kind in "cm":
        return (
            f"it holds {'durations' if values.dtype.kind == 'm' else 'complex numbers'}, which have no grid"
        )
    if kind == "date" and not 1678 <= present.min().year <= present.max().year <= 2261:
        return "it has dates outside the years 1678 to 2261"
    try:
        distinct = _finite_values(present) if kind == "numeric" else present.nunique()
    except TypeError:
        return "its cells hold lists or other containers"
    if distinct == 0:
        return "it has no finite values"
    if distinct == 1 and len(present) == len(values):
        return "it has one value only" if present.nunique() == 1 else "it has one finite value only"
    if is_named or kind != "categorical":
        return None
    if spec.role == "text":
        return "it is free text"
    if distinct > max(_FEW_LEVELS, _NEARLY_ALL * len(present)):
        return "nearly every row has its own value, as in an identifier or free text"
    return None


def _varies(numbers: pd.Series) -> bool:
    head = np.asarray(numbers.array[:_HEAD].to_numpy(dtype=float, na_value=np.nan))
    return len(set(head[np.isfinite(head)].tolist())) > 1


def _finite_values(numbers: pd.Series) -> int:
    array = numbers.to_numpy()
    if array.dtype == object:
        array = numbers.dropna().to_numpy()
    return len(pd.unique(array[np.isfinite(array)]))


def _choose(
    kinds: Mapping[str, Kind], left_out: Collection[LeftOut], merged: list[str], settings: Settings
) -> tuple[str, ...]:
    """`left_out` holds the columns that cannot be swept; `merged` those of the one-hot groups."""
    reasons = {entry.column: entry.reason for entry in left_out}
    features = tuple(name for name in kinds if settings.features is None or name in settings.features)
    for setting, names in {"categorical": settings.categorical, "fixed": settings.fixed}.items():
        for name in names:
            if name not in kinds and name not in reasons:
                raise _unknown(setting, name, [*kinds, *reasons, *merged])
    for setting, names in settings.named_features().items():
        for name in names:
            if name in reasons:
                raise PdpReportError(f"{setting} names {name!r}, which has no curve because {reasons[name]}.")
            if name not in kinds:
                raise _unknown(setting, name, [*kinds, *merged])
            if name not in features:
                raise PdpReportError(f"{setting} names {name!r}, which is not among features. Add it there.")
    if not features:
        causes = [f"{entry.column!r}, {entry.reason}" for entry in left_out if entry.read]
        raise PdpReportError(f"No column that the model reads can have a curve: {'; '.join(causes[:8])}.")
    return features


def _unknown(setting: str, name: str, valid: list[str]) -> PdpReportError:
    return PdpReportError(f"{setting} names {name!r}, but there is no such column. {suggestion(name, valid)}")

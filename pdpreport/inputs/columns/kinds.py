"""What kind of feature each column is, or why it can have no curve."""

import numpy as np
import pandas as pd

from pdpreport.libraries.common.adapter import Expect
from pdpreport.results.pieces import Kind

_HEAD = 64  # rows that are nearly always enough to show that a number varies
_FEW_LEVELS = 20
_NEARLY_ALL = 0.9


def kind_of(values: pd.Series, expect: Expect, is_categorical: bool) -> Kind:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "ordered" if values.dtype.ordered else "categorical"
    if is_categorical or expect.role == "category":
        return "categorical"
    if values.dtype.kind == "M":
        return "date"
    return "numeric" if values.dtype.kind in "iufcm" else "categorical"


def why_no_curve(values: pd.Series, kind: Kind, expect: Expect, is_named: bool) -> str | None:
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
    if expect.role == "text":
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

"""A model's input as plain numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices


def as_numbers(data: Any, columns: Indices, precision: type[np.floating[Any]], absent: float = 0.0) -> Floats:
    """A new (columns, rows) array, rounded to a library's precision. Sparse gaps become `absent`."""
    if isinstance(data, pd.DataFrame):
        chosen = data if len(columns) == data.shape[1] else data.iloc[:, columns]
        if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in chosen.dtypes):
            return np.array(chosen.to_numpy(dtype=precision).T, dtype=float, order="C")
        series = [chosen.iloc[:, at].astype(precision).to_numpy() for at in range(len(columns))]
        return np.array(series, dtype=float).reshape(len(columns), len(data))
    if hasattr(data, "tocsc"):
        stored = data.tocsc()[:, columns].tocoo()
        numbers = np.full(stored.shape[::-1], absent)
        numbers[stored.col, stored.row] = stored.data.astype(precision)
        return numbers
    return np.array(np.asarray(data).T[columns].astype(precision, copy=False), dtype=float, order="C")


def category_positions(data: Any) -> list[int]:
    dtypes = data.dtypes if isinstance(data, pd.DataFrame) else ()
    return [at for at, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)]


def with_codes(data: Any, levels: Mapping[int, Sequence[Any]]) -> Any:
    """Replace the category columns at these positions by their codes. Any other level becomes NaN."""
    if not levels:
        return data
    coded = data.copy(deep=False)
    for at, known in levels.items():
        codes = data.iloc[:, at].cat.set_categories(known).cat.codes.to_numpy()
        coded.isetitem(at, np.where(codes < 0, np.nan, codes))
    return coded

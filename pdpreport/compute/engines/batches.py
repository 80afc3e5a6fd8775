"""Frames of changed rows, and how large they may be."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Indices
from pdpreport.compute.derived.ties import Ties

BATCH_CELLS = 2_000_000
# A network or a kernel model holds many numbers for each row, and slows down once they outgrow the cache.
BATCH_ROWS = 12_288


def batch_rows(columns: int, wanted: int | None = None) -> int:
    if wanted:
        return max(1, min(wanted, 10 * BATCH_CELLS // max(1, columns)))
    return max(1, min(BATCH_ROWS, BATCH_CELLS // max(1, columns)))


@dataclass(frozen=True)
class Batch:
    """One call of the model: a block of rows, each tried at some points of a grid."""

    block: slice
    grid: pd.DataFrame
    choice: Indices  # positions in the grid: (rows, choices), or (1, choices) if all rows try the same
    ties: Ties | None = None  # of the columns that follow the grid's

    def frame(self, rows: pd.DataFrame) -> pd.DataFrame:
        """A new frame from the block's rows. A row's copies are adjacent, which trees predict fastest."""
        changed = self._with_grid(rows)
        followed = self.ties.follow(changed, self.grid.columns) if self.ties else changed
        assert followed is not None
        return followed

    def _with_grid(self, rows: pd.DataFrame) -> pd.DataFrame:
        choices = self.choice.shape[1]
        point = np.broadcast_to(self.choice, (len(rows), choices)).ravel()
        if {*rows.dtypes, *self.grid.dtypes} == {np.dtype(float)}:  # without pandas, whose cost would show
            matrix = np.repeat(rows.to_numpy().T, choices, axis=1)
            for name, values in zip(self.grid.columns, self.grid.to_numpy().T, strict=True):
                matrix[rows.columns.get_loc(name)] = values[point]
            return pd.DataFrame(matrix.T, columns=rows.columns, copy=False)
        changed = rows.take(np.repeat(np.arange(len(rows)), choices)) if choices > 1 else rows.copy()
        changed.index = pd.RangeIndex(len(changed))
        for name, values in self.grid.items():
            changed[name] = _taken(values, point)
        return changed


def mixed_rows(
    frame: pd.DataFrame, picks: Indices, replaced: Mapping[str, tuple[pd.Series, Indices]] | None = None
) -> pd.DataFrame:
    """New rows whose cell (i, j) is from the frame's row picks[i, j], or from a column's replacement."""
    if {*frame.dtypes, *(values.dtype for values, _ in (replaced or {}).values())} == {np.dtype(float)}:
        rows = np.sort(pd.unique(picks.ravel()))
        matrix = np.take_along_axis(frame.take(rows).to_numpy(), np.searchsorted(rows, picks), axis=0)
        for name, (values, positions) in (replaced or {}).items():
            matrix[:, frame.columns.get_loc(name)] = values.to_numpy()[positions]
        return pd.DataFrame(matrix, columns=frame.columns, copy=False)
    sources = {name: (values, picks[:, at]) for at, (name, values) in enumerate(frame.items())}
    return pd.DataFrame({name: _taken(*source) for name, source in {**sources, **(replaced or {})}.items()})


def _taken(values: pd.Series, positions: Indices) -> Any:
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        return values.to_numpy()[positions]  # `take` would first copy a strided column whole
    # With the dtype named, pandas does not infer another one for objects.
    return pd.Series(values.array.take(positions), dtype=values.dtype, copy=False)

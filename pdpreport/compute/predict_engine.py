"""The engine that works for any model: call its own predict on changed rows, in bounded batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from pdpreport.compute.sweep import Move
from pdpreport.errors import PdpReportError, first_line
from pdpreport.problem import Floats, Indices, Predict

BATCH_CELLS = 2_000_000


def batch_rows(frame: pd.DataFrame) -> int:
    return max(1, BATCH_CELLS // max(int(frame.shape[1]), 20))


def predict_unchanged(predict: Predict, frame: pd.DataFrame) -> Floats:
    """Predictions for the rows as they are."""
    step = batch_rows(frame)
    try:
        parts = [_finite(predict, frame.iloc[at : at + step].copy()) for at in range(0, len(frame), step)]
    except Exception as error:
        raise PdpReportError(f"The model cannot predict the rows as they are. {_cause(error)}") from error
    return np.concatenate(parts)


@dataclass(frozen=True)
class PredictEngine:
    predict: Predict
    note: str
    name: Literal["predict", "trees"] = "predict"

    def means(self, rows: pd.DataFrame, weights: Floats, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        shares = weights / weights.sum()
        step = max(1, batch_rows(rows) // len(rows))
        for grid in grids:
            parts = [grid.iloc[at : at + step] for at in range(0, len(grid), step)]
            yield np.concatenate([np.tensordot(shares, curves, 1) for curves in self.curves(rows, parts)])

    def curves(self, rows: pd.DataFrame, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        every_point = [np.broadcast_to(np.arange(len(grid)), (len(rows), len(grid))) for grid in grids]
        return self.moves(rows, list(zip(grids, every_point, strict=True)))

    def moves(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Floats]:
        step = batch_rows(rows)
        for grid, choice in moves:
            point = choice.T.ravel()
            row = np.tile(np.arange(len(rows)), choice.shape[1])
            parts = [
                self._batch(rows, grid, row[at : at + step], point[at : at + step])
                for at in range(0, len(row), step)
            ]
            yield np.concatenate(parts).reshape(choice.shape[1], len(rows), -1).transpose(1, 0, 2)

    def _batch(self, rows: pd.DataFrame, grid: pd.DataFrame, row: Indices, point: Indices) -> Floats:
        try:
            return _finite(self.predict, _changed(rows, grid, row, point))
        except Exception as error:
            failure = error
        # Go through the points one by one, so that the message can name the value at fault.
        setting = " and ".join(map(repr, grid.columns)) + " changed"
        for position in np.unique(point):
            chosen = point == position
            try:
                _finite(self.predict, _changed(rows, grid, row[chosen], point[chosen]))
            except Exception as error:
                failure = error
                setting = " and ".join(f"{name!r} set to {grid[name].iloc[position]}" for name in grid)
                break
        raise PdpReportError(
            f"The model cannot predict with {setting}. {_cause(failure)} "
            "Give the feature other `values`, or name it in `fixed`."
        ) from failure


def _changed(rows: pd.DataFrame, grid: pd.DataFrame, row: Indices, point: Indices) -> pd.DataFrame:
    batch = rows.take(row).reset_index(drop=True)
    for name in grid.columns:
        batch[name] = grid[name].take(point).reset_index(drop=True)
    return batch


def _finite(predict: Predict, frame: pd.DataFrame) -> Floats:
    predictions = predict(frame)
    faulty = int((~np.isfinite(predictions)).any(axis=1).sum())
    if faulty:
        raise PdpReportError(f"It gave NaN or infinity for {faulty:,} of {len(predictions):,} rows.")
    return predictions


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, PdpReportError) else f"It raised {first_line(error).rstrip('.')}."

"""The engine that works for any model: call its own predict on changed rows, in bounded batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.words import sentences
from pdpreport.compute.derived.ties import Ties
from pdpreport.compute.engines.batches import Batch, batch_rows
from pdpreport.compute.engines.sweep import EngineName, Move
from pdpreport.compute.engines.workers.calls import Workers
from pdpreport.errors import PdpReportError, cause, quoted
from pdpreport.inputs.calling import diagnose_failure
from pdpreport.inputs.problem import Predict
from pdpreport.results.explanation import Fallback


def predict_unchanged(predict: Predict, frame: pd.DataFrame, batch: int | None = None) -> Floats:
    """Predictions for the rows as they are."""
    step, parts = batch_rows(frame.shape[1], batch), []
    for rows in (frame.iloc[at : at + step] for at in range(0, len(frame), step)):
        try:
            parts.append(_finite(predict(rows.copy())))
        except Exception as error:
            said = "The model cannot predict the rows as they are."
            raise PdpReportError(sentences(said, cause(error), diagnose_failure(predict, rows))) from error
    return np.concatenate(parts)


@dataclass(frozen=True)
class PredictEngine:
    """Batches are cut the same way for any workers, and each point's mean is taken over all rows at once."""

    predict: Predict
    workers: Workers
    note: str
    name: EngineName = "predict"
    fallbacks: Sequence[Fallback] = ()
    batch: int | None = None
    ties: Ties | None = None

    def working_on(self, statistic: str) -> "PredictEngine":
        return self

    def means(self, rows: pd.DataFrame, weights: Floats, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        for slabs in self._slabs(rows, [_every_point(grid) for grid in grids]):
            # A plain sum along contiguous rows: what BLAS gives depends on its threads and on the shape.
            totals = [np.multiply(slab.transpose(1, 2, 0), weights, order="C").sum(axis=2) for slab in slabs]
            yield np.concatenate(totals) / weights.sum()

    def curves(self, rows: pd.DataFrame, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        return self.moves(rows, [_every_point(grid) for grid in grids])

    def moves(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Floats]:
        for slabs in self._slabs(rows, moves):
            yield np.concatenate(list(slabs), axis=1)

    def _slabs(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Iterator[Floats]]:
        """For each move, all rows' predictions for a few choices at a time: (rows, choices, outputs)."""
        most = batch_rows(rows.shape[1], self.batch)
        blocks = _even_slices(len(rows), most)
        cuts = [_even_slices(choice.shape[1], max(1, most // len(rows))) for _, choice in moves]
        batches = (
            _batch(block, grid, choice[block if len(choice) > 1 else slice(None), cut], self.ties)
            for (grid, choice), move_cuts in zip(moves, cuts, strict=True)
            for cut in move_cuts
            for block in blocks
        )
        answers = self._answers(rows, batches)
        for move_cuts in cuts:
            yield (np.concatenate(list(islice(answers, len(blocks)))) for _ in move_cuts)

    def _answers(self, rows: pd.DataFrame, batches: Iterable[Batch]) -> Iterator[Floats]:
        waiting = iter(batches)
        while wave := list(islice(waiting, self.workers.wave)):
            try:
                answers = [_finite(answer) for answer in self.workers.run(rows, wave)]
            except Exception as error:
                answers = [self._here(rows.iloc[batch.block], batch) for batch in wave]
                self.workers.recover(error)
            for batch, answer in zip(wave, answers, strict=True):
                yield answer.reshape(-1, batch.choice.shape[1], answer.shape[1])

    def _here(self, block: pd.DataFrame, batch: Batch) -> Floats:
        """Predict a batch in this thread, naming the value at fault if it fails."""
        try:
            return _finite(self.predict(batch.frame(block)))
        except Exception as error:
            failure = error
        grid, choice = batch.grid, np.broadcast_to(batch.choice, (len(block), batch.choice.shape[1]))
        setting = " and ".join(map(repr, grid.columns)) + " changed"
        for point in np.unique(choice):
            trying = block[(choice == point).any(axis=1)]
            try:
                _finite(self.predict(replace(batch, choice=np.array([[point]])).frame(trying)))
            except Exception as error:
                failure = error
                setting = " and ".join(f"{name!r} set to {grid[name].iloc[point]}" for name in grid)
                break
        following = quoted(self.ties.followers(*grid.columns)) if self.ties else ""
        raise PdpReportError(
            sentences(
                f"The model cannot predict with {setting}{following and f', and {following} following'}.",
                cause(failure),
                "Give the feature other `values`, or name it in `fixed`.",
                following and "If the tie is wrong, correct the `formula` or set it to false.",
            )
        ) from failure


def _every_point(grid: pd.DataFrame) -> Move:
    return grid, np.arange(len(grid))[None]


def _batch(block: slice, grid: pd.DataFrame, choice: Indices, ties: Ties | None) -> Batch:
    """With only the stretch of the grid that it needs, since it may travel."""
    first = choice.min()
    return Batch(block, grid.iloc[first : choice.max() + 1], choice - first, ties)


def _even_slices(count: int, most: int) -> list[slice]:
    parts = -(-count // most)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def _finite(predictions: Floats) -> Floats:
    if not np.isfinite(predictions).all():
        faulty = int((~np.isfinite(predictions)).any(axis=1).sum())
        raise PdpReportError(f"It gave NaN or infinity for {faulty:,} of {len(predictions):,} rows.")
    return predictions

"""Which column of the table each of the model's columns is made from.

It is found by trial, so it needs no knowledge of how a step orders or names its outputs. That is sound
because every step is known to make each output from one input.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.engines.batches import batch_rows, mixed_rows
from pdpreport.libraries.common.forest import UnreadableError

_FIRST_LOOK = 256  # rows; most columns vary within these


@dataclass(frozen=True)
class Ownership:
    source: Indices  # (model columns,) a position in the table, or -1 where no row differs from the first
    first_row: Floats  # (model columns, 1)

    def strays(self, numbers: Floats) -> NDArray[np.bool_]:
        """The columns of unknown source that these rows do change."""
        return np.asarray((self.source < 0) & _differ(numbers, self.first_row).any(axis=1))


def find_ownership(encode: Callable[[pd.DataFrame], Floats], frame: pd.DataFrame) -> Ownership:
    first_row, witness = _witnesses(encode, frame)
    source, width = np.full(len(witness), -1), frame.shape[1]
    # Number the table's columns from 1. Trial b is the first row with a witness's values in the
    # columns whose number has bit b, so the trials that change a model column spell its source.
    bits = np.arange(width.bit_length())
    is_taken = (np.arange(1, width + 1) >> bits[:, None]) & 1
    # A few witnesses at a time, since each level of a one-hot category has a column and a witness.
    donors, step = np.unique(witness[witness >= 0]), max(batch_rows(max(width, len(witness))) // len(bits), 1)
    for some in (donors[at : at + step] for at in range(0, len(donors), step)):
        columns = np.flatnonzero(np.isin(witness, some))
        numbers = encode(mixed_rows(frame, (some[:, None, None] * is_taken).reshape(-1, width)))
        trials = numbers.reshape(len(witness), len(some), -1)[
            columns, np.searchsorted(some, witness[columns])
        ]
        number = _differ(trials, first_row[columns]) @ (1 << bits)
        if not ((number >= 1) & (number <= width)).all():
            raise UnreadableError("its preprocessing mixes columns")
        source[columns] = number - 1
    return Ownership(source, first_row)


def _witnesses(encode: Callable[[pd.DataFrame], Floats], frame: pd.DataFrame) -> tuple[Floats, Indices]:
    """The first row's numbers, and for each model column a row in which it differs from them, or -1."""
    numbers = encode(frame.iloc[:_FIRST_LOOK])
    first_row, witness, start = numbers[:, :1].copy(), np.full(len(numbers), -1), 0
    while True:
        differs = _differ(numbers, first_row)
        witness = np.where((witness < 0) & differs.any(axis=1), start + differs.argmax(axis=1), witness)
        start += numbers.shape[1]
        if start >= len(frame) or (witness >= 0).all():
            return first_row, witness
        numbers = encode(frame.iloc[start : start + batch_rows(max(frame.shape[1], len(witness)))])


def _differ(first: Floats, second: Floats) -> NDArray[Any]:
    return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))

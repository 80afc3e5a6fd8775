"""The one primitive: set some columns to given values and see what the model predicts."""

from collections.abc import Iterator, Sequence
from typing import Literal, Protocol

import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.results.explanation import Fallback

# A grid, and for each row the positions in it of the points to try: (rows, choices).
Move = tuple[pd.DataFrame, Indices]


EngineName = Literal["predict", "trees", "linear"]


class Engine(Protocol):
    """Sweeps rows of the problem's frame. Results come in the order asked for, on the curves' scale.

    A grid is a frame with a row for each point and a column, of the feature's own dtype, for each
    feature that is set: one for a curve, two for a pair, more for a group. Asking for many grids in
    one call lets an engine share work between them.
    """

    @property
    def name(self) -> EngineName: ...

    @property
    def note(self) -> str:
        """One or two sentences for the method notes: why this engine ran and how it was checked."""

    @property
    def fallbacks(self) -> Sequence[Fallback]:
        """What it has left to the predict engine so far."""

    def working_on(self, statistic: str) -> "Engine":
        """The same engine, which notes its fallbacks under that name."""

    def means(self, rows: pd.DataFrame, weights: Floats, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        """For each grid, the weighted mean prediction at each point: (points, outputs)."""

    def curves(self, rows: pd.DataFrame, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        """For each grid, every row's prediction at each point: (rows, points, outputs)."""

    def moves(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Floats]:
        """For each (grid, choice), row i's prediction at the points choice[i]: (rows, choices, outputs)."""

"""Any engine's answers as relativities."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.sweep import Engine, EngineName, Move
from pdpreport.results.explanation import Fallback


@dataclass(frozen=True)
class RelativeEngine:
    inner: Engine
    divisor: Callable[[pd.DataFrame], Floats]  # of a grid's predictions, for each output

    @property
    def name(self) -> EngineName:
        return self.inner.name

    @property
    def note(self) -> str:
        return self.inner.note

    @property
    def fallbacks(self) -> Sequence[Fallback]:
        return self.inner.fallbacks

    def working_on(self, statistic: str) -> "RelativeEngine":
        return replace(self, inner=self.inner.working_on(statistic))

    def means(self, rows: pd.DataFrame, weights: Floats, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        return self._divided(grids, self.inner.means(rows, weights, grids))

    def curves(self, rows: pd.DataFrame, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        return self._divided(grids, self.inner.curves(rows, grids))

    def moves(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Floats]:
        return self._divided([grid for grid, _ in moves], self.inner.moves(rows, moves))

    def _divided(self, grids: Sequence[pd.DataFrame], answers: Iterator[Floats]) -> Iterator[Floats]:
        divisors = list(map(self.divisor, grids))  # first, since finding them keeps the workers busy
        return (answer / divisor for answer, divisor in zip(answers, divisors, strict=True))

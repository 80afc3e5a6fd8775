"""Any engine, with the derived columns following those that a grid sets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.derived.ties import Ties
from pdpreport.compute.engines.predict_engine import PredictEngine
from pdpreport.compute.engines.sweep import Engine, EngineName, Move
from pdpreport.results.explanation import Fallback

_BY_ROW = "what is computed from them differs from row to row"

Ask = Callable[[Engine, list[pd.DataFrame], list[int]], Iterator[Floats]]  # for these grids, at these places


@dataclass(frozen=True)
class FollowingEngine:
    """What the grid alone decides, such as a square, joins the grid. All else is computed row by row."""

    inner: Engine
    by_row: Callable[[], PredictEngine]
    ties: Ties
    left_to_predict: list[Fallback] = field(default_factory=list)

    @property
    def name(self) -> EngineName:
        return self.inner.name

    @property
    def note(self) -> str:
        return self.inner.note

    @property
    def fallbacks(self) -> Sequence[Fallback]:
        return [*self.inner.fallbacks, *self.left_to_predict]

    def working_on(self, statistic: str) -> "FollowingEngine":
        return replace(self, inner=self.inner.working_on(statistic))

    def means(self, rows: pd.DataFrame, weights: Floats, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        return self._shared_out(grids, lambda engine, some, _: engine.means(rows, weights, some))

    def curves(self, rows: pd.DataFrame, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        return self._shared_out(grids, lambda engine, some, _: engine.curves(rows, some))

    def moves(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Floats]:
        def ask(engine: Engine, some: list[pd.DataFrame], places: list[int]) -> Iterator[Floats]:
            return engine.moves(rows, [(grid, moves[at][1]) for grid, at in zip(some, places, strict=True)])

        return self._shared_out([grid for grid, _ in moves], ask)

    def _shared_out(self, grids: Sequence[pd.DataFrame], ask: Ask) -> Iterator[Floats]:
        widened = [self.ties.follow(grid, grid.columns) for grid in grids]
        whole = {at: grid for at, grid in enumerate(widened) if grid is not None}
        answers = ask(self.inner, list(whole.values()), list(whole))
        for at, grid in enumerate(grids):
            if at in whole:
                yield next(answers)
                continue
            if self.name != "predict":
                led = (name for name in grid if self.ties.followers(name))
                self.left_to_predict.extend(Fallback("curves", (name,), _BY_ROW) for name in led)
            yield from ask(replace(self.by_row(), ties=self.ties.behind(*grid.columns)), [grid], [at])

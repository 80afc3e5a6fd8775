"""The `trees` engine: grids grouped into passes, and rows into blocks for the threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.batches import mixed_rows
from pdpreport.compute.engines.predict_engine import PredictEngine
from pdpreport.compute.engines.sweep import Engine, Move
from pdpreport.compute.engines.trees import passes
from pdpreport.compute.engines.trees.ownership import Ownership, find_ownership
from pdpreport.compute.engines.trees.passes import Pass
from pdpreport.compute.engines.trees.proving import check_model, require_agreement
from pdpreport.compute.engines.trees.tree_model import TreeModel, trees_refused, why_unreadable
from pdpreport.compute.engines.workers.local import InPlace
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Fallback

T = TypeVar("T")

# No size depends on the number of threads, and blocks are summed in order, so neither do the results.
PASS_VALUES = 8_000_000  # results held for a pass, unless a single grid needs more
PASS_POINTS = 100_000
ENCODED_VALUES = 4_000_000  # of the rows, at a time
CURVE_VALUES = 160_000  # of a block's own curves: about what a core's cache holds
COUNTED_ROWS = 2_048
WALKED_ROWS = 512
# Bitsets visit every node for 64 rows at once; the walk visits a few nodes for each row.
COUNTED_NODES_PER_TREE = 8_000
COUNTED_DEPTH = 64


@dataclass(frozen=True)
class TreesEngine:
    problem: Problem
    model: TreeModel
    ownership: Ownership
    threads: Executor
    note: str
    must_serve: bool  # the user asked for this engine, so its failure is an error
    name: Literal["predict", "trees"] = "trees"
    statistic: str | None = None
    fallbacks: list[Fallback] = field(default_factory=list)

    def working_on(self, statistic: str) -> "TreesEngine":
        return replace(self, statistic=statistic)

    def means(self, rows: pd.DataFrame, weights: Floats, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        for part, plan in self._passes(grids, [0] * len(grids)):
            if isinstance(plan, Pass):
                means = self.model.show(self._means(plan, rows, weights))
                yield from (means[cells] for cells in plan.cells)
            else:
                yield from plan.means(rows, weights, grids[part])

    def curves(self, rows: pd.DataFrame, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        for part, plan in self._passes(grids, [len(rows) * len(grid) for grid in grids]):
            if isinstance(plan, Pass):
                curves = self._curves(plan, rows)
                yield from (self.model.show(curves[cells].transpose(2, 0, 1)) for cells in plan.cells)
            else:
                yield from plan.curves(rows, grids[part])

    def moves(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Floats]:
        for part, plan in self._passes([grid for grid, _ in moves], [choice.size for _, choice in moves]):
            if isinstance(plan, Pass):
                yield from self._moves(plan, rows, moves[part])
            else:
                yield from plan.moves(rows, moves[part])

    def _means(self, plan: Pass, rows: pd.DataFrame, weights: Floats) -> Floats:
        model, forest = self.model, self.model.forest
        if model.inverse_link:

            def total(numbers: Floats, block: slice) -> Floats:
                # einsum keeps clear of BLAS, whose sums depend on its threads.
                return np.asarray(
                    np.einsum("cor,r->co", passes.row_curves(model, plan, numbers), weights[block])
                )

            return np.asarray(sum(self._blocks(rows, self._curve_rows(plan), total)) / weights.sum())

        is_small = len(forest.nodes) <= COUNTED_NODES_PER_TREE * len(forest.roots)
        counts = is_small and forest.depth <= COUNTED_DEPTH
        totals, size = (
            (passes.counted_totals, COUNTED_ROWS) if counts else (passes.walked_totals, WALKED_ROWS)
        )
        parts = self._blocks(rows, size, lambda numbers, block: totals(forest, plan, numbers, weights[block]))
        return np.asarray(forest.baseline + sum(parts) / (weights.sum() * forest.divisor))

    def _curves(self, plan: Pass, rows: pd.DataFrame) -> Floats:
        curves = np.empty((plan.cell_count, len(self.model.forest.baseline), len(rows)))

        def fill(numbers: Floats, block: slice) -> None:
            curves[:, :, block] = passes.row_curves(self.model, plan, numbers)

        list(self._blocks(rows, self._curve_rows(plan), fill))
        return curves

    def _moves(self, plan: Pass, rows: pd.DataFrame, moves: Sequence[Move]) -> list[Floats]:
        chosen = np.hstack([cells[choice] for cells, (_, choice) in zip(plan.cells, moves, strict=True)])

        def pick(numbers: Floats, block: slice) -> Floats:
            row = np.arange(numbers.shape[1])[:, None]
            return passes.row_curves(self.model, plan, numbers)[chosen[block], :, row]

        picked = self.model.show(np.concatenate(list(self._blocks(rows, self._curve_rows(plan), pick))))
        return np.split(picked, np.cumsum([choice.shape[1] for _, choice in moves])[:-1], axis=1)

    def _curve_rows(self, plan: Pass) -> int:
        fitting = CURVE_VALUES // (plan.cell_count * len(self.model.forest.baseline))
        return int(np.clip(fitting // 8 * 8, 8, WALKED_ROWS))

    def _blocks(self, rows: pd.DataFrame, size: int, work: Callable[[Floats, slice], T]) -> Iterator[T]:
        """The results, in order, of `work` on the numbers of each block of rows."""

        def on_block(numbers: Floats, first: int, at: int) -> T:
            return work(numbers[:, at : at + size], slice(first + at, first + at + size))

        width = max(rows.shape[1], len(self.ownership.source))
        step = size * int(np.clip(ENCODED_VALUES // (width * size), 1, 256))
        under_way: Iterator[T] = iter(())
        for first in range(0, len(rows), step):
            # The user's preprocessing stays in this thread, and overlaps with the blocks before.
            numbers = self.model.encode(rows.iloc[first : first + step])
            started = self.threads.map(partial(on_block, numbers, first), range(0, numbers.shape[1], size))
            yield from under_way
            under_way = started
        yield from under_way

    def _passes(
        self, grids: Sequence[pd.DataFrame], results: Sequence[int]
    ) -> Iterator[tuple[slice, Pass | Engine]]:
        """Runs of grids that can share a pass, each with its plan or with the engine to use instead."""
        outputs, first = len(self.model.forest.baseline), 0
        while first < len(grids):
            names, points, held, end = set[str](), 0, 0, first
            while end < len(grids) and names.isdisjoint(grids[end].columns):
                points, held = points + len(grids[end]), held + results[end] * outputs
                if end > first and (points > PASS_POINTS or held > PASS_VALUES):
                    break
                names.update(grids[end].columns)
                end += 1
            yield from self._planned(grids, slice(first, end))
            first = end

    def _planned(self, grids: Sequence[pd.DataFrame], part: slice) -> Iterator[tuple[slice, Pass | Engine]]:
        try:
            plan = self._plan(grids[part])
        except Exception as error:  # the model may refuse a value in any way that it likes
            if len(grids[part]) == 1:
                yield part, self._stand_in(grids[part.start], error)
                return
            plan = None
        if plan:
            yield part, plan
        else:
            middle = (part.start + part.stop) // 2
            yield from self._planned(grids, slice(part.start, middle))
            yield from self._planned(grids, slice(middle, part.stop))

    def _stand_in(self, grid: pd.DataFrame, error: Exception) -> Engine:
        predict = self.problem.predictor.predict
        engine = PredictEngine(predict, InPlace(predict), "")
        if self.must_serve:
            list(engine.curves(self.problem.frame.iloc[:1], [grid]))  # names a value that the model refuses
            raise trees_refused(error) from error
        self.fallbacks.append(Fallback(self.statistic, tuple(grid.columns), why_unreadable(error)))
        return engine

    def _plan(self, grids: Sequence[pd.DataFrame]) -> Pass | None:
        """Encode all the grids in one frame, and check the trees on it. None if they must go separately."""
        frame, count = self.problem.frame, max(map(len, grids))
        position = np.arange(count)
        replaced = {name: (values, position % len(grid)) for grid in grids for name, values in grid.items()}
        picks = np.broadcast_to(position[:, None] % len(frame), (count, frame.shape[1]))
        trial = mixed_rows(frame, picks, replaced)
        points = self.model.encode(trial)
        expected = self.problem.predictor.predict(trial)
        require_agreement(self.model, passes.plain_predictions(self.model, points), expected)

        grid_of = {name: at for at, grid in enumerate(grids) for name in grid.columns}
        owner = np.array([*(grid_of.get(name, -1) for name in frame.columns), -1])[self.ownership.source]
        strays = self.ownership.strays(points)
        if strays.any() and len(grids) > 1:
            return None
        owner[strays] = 0
        return passes.make_pass(self.model.forest, owner, points, [len(grid) for grid in grids])


def checked_engine(
    problem: Problem,
    settings: Settings,
    model: TreeModel,
    threads: Executor,
) -> TreesEngine:
    ownership = find_ownership(model.encode, problem.frame)
    adjusting = [name for name in (settings.offset, settings.exposure) if name]
    compared = check_model(model, ownership, problem, adjusting)
    count = len(model.forest.roots)
    trees = f"{count:,} trees" if count > 1 else "tree"
    note = (
        f"The curves were computed directly from the model's {trees}, by a method that matched its own "
        f"predictions on {compared}. Each grid value was also tried on one row; a curve that fails "
        "this check is computed from the model's own predictions instead."
    )
    return TreesEngine(problem, model, ownership, threads, note, settings.engine == "trees")

"""The engine for trees and coefficients: grids grouped into passes, and rows into blocks for the threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.process import worker_count
from pdpreport.compute.engines.batches import mixed_rows
from pdpreport.compute.engines.direct.direct_model import DirectModel, Part, trees_refused, why_unreadable
from pdpreport.compute.engines.direct.passes import Pass, Piece
from pdpreport.compute.engines.direct.self_check import check_model, own_predictions, require_agreement
from pdpreport.compute.engines.predict_engine import PredictEngine
from pdpreport.compute.engines.sweep import Engine, EngineName, Move
from pdpreport.compute.engines.workers.local import InPlace
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Fallback

T = TypeVar("T")

# No size depends on the number of threads, and blocks are summed in order, so neither do the results.
PASS_VALUES = 8_000_000  # results held for a pass, unless a single grid needs more
PASS_POINTS = 100_000
ENCODED_VALUES = 500_000  # of the rows, at a time: few enough to stay in the cache
BLOCK_VALUES = 2_000_000  # so a model with a column for each of many levels takes fewer rows in a block

Plans = list[Pass]  # one for each part of the model


@dataclass(frozen=True)
class DirectEngine:
    problem: Problem
    model: DirectModel
    threads: Executor
    workers: int
    note: str
    must_serve: bool  # the user asked for this engine, so its failure is an error
    name: EngineName
    statistic: str | None = None
    fallbacks: list[Fallback] = field(default_factory=list)

    def working_on(self, statistic: str) -> "DirectEngine":
        return replace(self, statistic=statistic)

    def means(self, rows: pd.DataFrame, weights: Floats, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        weights = np.array(weights, dtype=float)  # as the kernels were compiled for
        for chosen, plans in self._passes(grids, [0] * len(grids)):
            if isinstance(plans, list):
                yield from self._blended(plans, lambda part, plan: self._means(part, plan, rows, weights))
            else:
                yield from plans.means(rows, weights, grids[chosen])

    def curves(self, rows: pd.DataFrame, grids: Sequence[pd.DataFrame]) -> Iterator[Floats]:
        for chosen, plans in self._passes(grids, [len(rows) * len(grid) for grid in grids]):
            if isinstance(plans, list):
                yield from self._blended(plans, lambda part, plan: self._curves(part, plan, rows))
            else:
                yield from plans.curves(rows, grids[chosen])

    def moves(self, rows: pd.DataFrame, moves: Sequence[Move]) -> Iterator[Floats]:
        for chosen, plans in self._passes([grid for grid, _ in moves], [choice.size for _, choice in moves]):
            if isinstance(plans, list):
                yield from self._blended(plans, partial(self._moves, rows=rows, moves=moves[chosen]))
            else:
                yield from plans.moves(rows, moves[chosen])

    def _blended(self, plans: Plans, by_grid: Callable[[Part, Pass], Iterable[Floats]]) -> Iterator[Floats]:
        return map(self.model.blend, zip(*map(by_grid, self.model.parts, plans), strict=True))

    def _means(self, part: Part, plan: Pass, rows: pd.DataFrame, weights: Floats) -> list[Floats]:
        def total(numbers: Floats, block: slice, first: int, adjustments: Floats | None) -> Floats:
            own = weights[first : first + numbers.shape[1]]
            if part.inverse_link is None and adjustments is None:
                return plan.totals(numbers, block, own)
            totals = np.zeros((plan.cell_count, part.outputs))
            for cells, some, piece in self._pieces(part, plan, numbers, block, adjustments):
                # einsum keeps clear of BLAS, whose sums depend on its threads.
                totals[cells] += np.einsum("cor,r->co", piece, own[block][some])
            return totals

        means = np.asarray(sum(self._blocks(part, rows, total)) / weights.sum())
        return [means[cells] for cells in plan.cells]

    def _curves(self, part: Part, plan: Pass, rows: pd.DataFrame) -> Iterator[Floats]:
        curves = np.empty((plan.cell_count, part.outputs, len(rows)))

        def fill(numbers: Floats, block: slice, first: int, adjustments: Floats | None) -> None:
            for cells, some, piece in self._pieces(part, plan, numbers, block, adjustments):
                curves[cells, :, first:][:, :, block][:, :, some] = piece

        list(self._blocks(part, rows, fill))
        return (curves[cells].transpose(2, 0, 1) for cells in plan.cells)

    def _moves(self, part: Part, plan: Pass, rows: pd.DataFrame, moves: Sequence[Move]) -> list[Floats]:
        chosen = [cells[choice] for cells, (_, choice) in zip(plan.cells, moves, strict=True)]
        picked = [np.empty((*choice.shape, part.outputs)) for choice in chosen]
        lowest = np.array([cells.min() for cells in plan.cells])

        def pick(numbers: Floats, block: slice, first: int, adjustments: Floats | None) -> None:
            for cells, some, piece in self._pieces(part, plan, numbers, block, adjustments):
                row = np.arange(piece.shape[2])[:, None]
                for grid in np.flatnonzero((lowest >= cells.start) & (lowest < cells.stop)):
                    picked[grid][first:][block][some] = piece[
                        chosen[grid][first:][block][some] - cells.start, :, row
                    ]

        list(self._blocks(part, rows, pick))
        return picked

    def _pieces(
        self, part: Part, plan: Pass, numbers: Floats, block: slice, adjustments: Floats | None
    ) -> Iterator[Piece]:
        for cells, some, margins in plan.margins(numbers, block):
            yield (
                cells,
                some,
                self.model.finish(
                    part, margins, None if adjustments is None else adjustments[:, block][:, some]
                ),
            )

    def _blocks(
        self, part: Part, rows: pd.DataFrame, work: Callable[[Floats, slice, int, Floats | None], T]
    ) -> Iterator[T]:
        """In order, `work` on each block of some rows' numbers, given their first row and adjustments."""
        width = max(rows.shape[1], len(part.ownership.source))
        size = min(part.solver.block_rows, 64 * max(BLOCK_VALUES // (64 * width), 1))
        step = size * int(np.clip(ENCODED_VALUES // (width * size), 2, 256))
        under_way = deque[Future[T]]()
        for first in range(0, len(rows), step):
            # The user's preprocessing stays in this thread, and overlaps with the blocks before.
            some = rows.iloc[first : first + step]
            numbers, adjustments = part.encode(some), self.model.adjust(some) if self.model.adjust else None
            blocks = [slice(at, min(at + size, len(some))) for at in range(0, len(some), size)]
            under_way += [self.threads.submit(work, numbers, block, first, adjustments) for block in blocks]
            while len(under_way) > max(len(blocks), 2 * self.workers):
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)

    def _passes(
        self, grids: Sequence[pd.DataFrame], results: Sequence[int]
    ) -> Iterator[tuple[slice, Plans | Engine]]:
        """Runs of grids that can share a pass, each with its plan or with the engine to use instead."""
        outputs, first = sum(part.outputs for part in self.model.parts), 0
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

    def _planned(self, grids: Sequence[pd.DataFrame], part: slice) -> Iterator[tuple[slice, Plans | Engine]]:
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

    def _plan(self, grids: Sequence[pd.DataFrame]) -> Plans | None:
        """Encode all the grids in one frame, and check the model on it. None if they must go separately."""
        frame, count = self.problem.frame, max(map(len, grids))
        position = np.arange(count)
        replaced = {name: (values, position % len(grid)) for grid in grids for name, values in grid.items()}
        picks = np.broadcast_to(position[:, None] % len(frame), (count, frame.shape[1]))
        trial = mixed_rows(frame, picks, replaced)

        points = [part.encode(trial) for part in self.model.parts]
        require_agreement(
            self.model,
            self.model.plain_predictions(trial, points),
            own_predictions(self.problem.predictor, trial),
        )

        grid_of, plans = {name: at for at, grid in enumerate(grids) for name in grid.columns}, []
        for part, own in zip(self.model.parts, points, strict=True):
            owner = np.array([*(grid_of.get(name, -1) for name in frame.columns), -1])[part.ownership.source]
            strays = part.ownership.strays(own)
            if strays.any() and len(grids) > 1:
                return None
            owner[strays] = 0
            plans.append(part.solver.plan(owner, own, [len(grid) for grid in grids]))
        return plans


def checked_engine(
    problem: Problem, settings: Settings, model: DirectModel, threads: Executor
) -> DirectEngine:
    compared, count = check_model(model, problem), model.trees
    source = f"{count:,} trees" if count > 1 else "tree" if count else "coefficients"
    note = (
        f"The curves were computed directly from the model's {source}, by a method that matched its own "
        f"predictions on {compared}. Each grid value was also tried on one row; a curve that fails "
        "this check is computed from the model's own predictions instead."
    )
    return DirectEngine(
        problem,
        model,
        threads,
        worker_count(settings.jobs),
        note,
        settings.engine == "trees",
        "trees" if count else "linear",
    )

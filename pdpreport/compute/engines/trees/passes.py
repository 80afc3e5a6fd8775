"""What a pass over the trees needs to know about its grids, and the passes themselves on a block of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.engines.trees.kernels.bitsets import descend
from pdpreport.compute.engines.trees.kernels.splits import find_reach
from pdpreport.compute.engines.trees.kernels.walk import climb, walk
from pdpreport.compute.engines.trees.tree_model import TreeModel
from pdpreport.libraries.common.forest import Forest


@dataclass(frozen=True)
class Pass:
    """Grids that set different columns. Neighbouring points that no split tells apart share a *cell*."""

    owner: Indices  # (columns,) the grid that sets each, or -1
    first_run: NDArray[np.int32]
    runs: NDArray[np.int32]  # in cells
    starts: Indices  # (grids + 1,) each grid's first cell
    cells: Sequence[Indices]  # for each grid, the cell of each point

    @property
    def cell_count(self) -> int:
        return int(self.starts[-1])


def make_pass(forest: Forest, owner: Indices, points: Floats, sizes: Sequence[int]) -> Pass:
    """Grid g has sizes[g] points: the first entries of `points` (columns, points) in the columns it owns."""
    starts = np.cumsum([0, *(size + 1 for size in sizes)], dtype=np.intp)
    in_order, places = np.array(points, order="C"), []
    for grid, size in enumerate(sizes):
        # Sorted, the points that reach a node form few runs: one, for a plain number.
        owned = points[owner == grid, :size]
        order = np.lexsort(owned) if len(owned) else np.arange(size)
        in_order[owner == grid, :size] = owned[:, order]
        places.append(starts[grid] + np.argsort(order))

    rising = np.logical_and.accumulate(in_order >= np.maximum.accumulate(in_order, axis=1), axis=1).sum(
        axis=1
    )
    first_run = np.empty(len(forest.nodes) + 1, np.int32)
    count, room = -1, len(forest.nodes) + len(sizes)
    while count < 0:
        runs = np.empty((room := 4 * room, 2), np.int32)
        count = find_reach(forest.nodes, forest.level_bits, owner, starts, in_order, rising, first_run, runs)
    is_edge = np.zeros(starts[-1] + 1, dtype=bool)
    is_edge[runs[:count]] = is_edge[-1] = True
    cell = np.cumsum(is_edge, dtype=np.intp) - 1
    return Pass(
        owner, first_run, cell.astype(np.int32)[runs[:count]], cell[starts], [cell[at] for at in places]
    )


def plain_predictions(model: TreeModel, numbers: Floats) -> Floats:
    """(rows, shown outputs) for rows as they are."""
    no_owner, no_runs = np.full(len(numbers), -1, np.intp), np.zeros(len(model.forest.nodes) + 1, np.int32)
    nothing = Pass(no_owner, no_runs, np.empty((0, 2), np.int32), np.array([0, 1], np.intp), [])
    return model.show(row_curves(model, nothing, numbers)[0].T)


def row_curves(model: TreeModel, plan: Pass, numbers: Floats) -> Floats:
    """Each row's predictions: (cells, outputs, rows)."""
    forest, rows = model.forest, numbers.shape[1]
    curves = _walked(forest, plan, numbers, np.ones(rows), lanes=rows, start=forest.baseline * forest.divisor)
    if forest.divisor != 1:
        curves /= forest.divisor
    if model.inverse_link:
        model.inverse_link(curves)
    return curves


def walked_totals(forest: Forest, plan: Pass, numbers: Floats, weights: Floats) -> Floats:
    """The weighted sum over rows of the sum of leaves: (cells, outputs)."""
    return _walked(forest, plan, numbers, weights, lanes=1, start=np.zeros_like(forest.baseline))[:, :, 0]


def counted_totals(forest: Forest, plan: Pass, numbers: Floats, weights: Floats) -> Floats:
    """The same as `walked_totals`, by row bitsets."""
    columns, rows = numbers.shape
    words = -(-rows // 64)
    padded = np.zeros((columns, words * 64))
    padded[:, :rows] = numbers
    shape = (forest.depth + 2, min(forest.depth, len(plan.cells)) + 2)
    sets = np.zeros((*shape, words), np.uint64)
    sets[0, 0] = np.packbits(np.arange(words * 64) < rows, bitorder="little").view("<u8")
    sums, steps = np.zeros_like(forest.baseline), np.zeros((plan.cell_count, len(forest.baseline)))
    is_even = weights.min() == weights.max()
    descend(
        *_shared_arguments(forest, plan),
        padded.reshape(columns, words, 64),
        np.array(weights[:0] if is_even else weights),
        sets,
        np.zeros(shape, np.intp),
        np.zeros(shape[1], np.intp),
        np.zeros((shape[0], 2), np.intp),
        sums,
        steps,
    )
    climb(plan.starts, sums, steps)
    return steps * weights[0] if is_even else steps


def _walked(
    forest: Forest, plan: Pass, numbers: Floats, weights: Floats, lanes: int, start: Floats
) -> Floats:
    sums = np.repeat(start[:, None], lanes, axis=1)
    steps = np.zeros((plan.cell_count, len(start), lanes))
    pending = np.empty(2 * forest.depth + 2, np.intp)
    # Fresh arrays: a strided or read-only one would make numba compile the kernel again.
    walk(
        *_shared_arguments(forest, plan),
        np.array(numbers, order="C"),
        np.array(weights),
        pending,
        sums,
        steps,
    )
    climb(plan.starts, sums.ravel(), steps.reshape(len(steps), -1))
    return steps


def _shared_arguments(forest: Forest, plan: Pass) -> tuple[Any, Any, Any, Any, Any, Any, Any, Any]:
    trees = (forest.nodes, forest.values, forest.level_bits, forest.roots, forest.tree_outputs)
    return (*trees, plan.owner, plan.first_run, plan.runs)

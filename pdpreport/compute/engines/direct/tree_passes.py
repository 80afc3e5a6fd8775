"""Passes over a model's trees: by row bitsets, or for few rows or very large trees by the detour walk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.engines.direct.kernels.bitsets import descend, mark, scatter
from pdpreport.compute.engines.direct.kernels.links import compiled
from pdpreport.compute.engines.direct.kernels.row_sets import ROWS, WORDS
from pdpreport.compute.engines.direct.kernels.splits import find_reach
from pdpreport.compute.engines.direct.kernels.walk import climb, walk
from pdpreport.compute.engines.direct.passes import PIECE_VALUES, Piece
from pdpreport.libraries.common.forest import Forest
from pdpreport.libraries.common.links import InverseLink

# Bitsets visit every node for a block of rows at once; the walk visits a few nodes for each row.
BITSET_NODES_PER_TREE, BITSET_DEPTH = 8_000, 64
BITSETS_HELD = 250_000  # for distinct thresholds, and for detours
WALKED_PATHS = 100_000  # rows times trees, up to which the walk costs a report only tenths of a second more
WALKED_VALUES = 160_000  # of rows' own curves at a time: about what a core's cache holds


@dataclass(frozen=True)
class TreeSolver:
    forest: Forest
    table_rows: int
    block_rows: int = ROWS

    @property
    def repays_compiling(self) -> bool:
        """The walk is compiled in any case, for the self-check. The faster kernels take seconds more."""
        return self.table_rows * len(self.forest.roots) > WALKED_PATHS

    def fastest(self, link: InverseLink) -> InverseLink:
        return compiled(link) if self.repays_compiling else link

    def plan(self, owner: Indices, points: Floats, sizes: Sequence[int]) -> "TreePass":
        return TreePass(self, owner, *_reach(self.forest, owner, points, sizes))

    def plain_margins(self, numbers: Floats) -> Floats:
        no_owner, no_runs = np.full(len(numbers), -1, np.intp), np.zeros(len(self.forest.nodes) + 1, np.int32)
        nothing = TreePass(self, no_owner, no_runs, np.empty((0, 2), np.int32), np.array([0, 1], np.intp), [])
        return nothing.walked(numbers)

    @cached_property
    def thresholds(self) -> tuple[Floats, Indices, NDArray[np.int32]]:
        """The distinct ones, by column and rising; each column's first; and each node's."""
        nodes = self.forest.nodes
        splits = np.flatnonzero((nodes["left"] > 0) & (nodes["words"] == 0))
        splits = splits[np.lexsort((nodes["threshold"][splits], nodes["column"][splits]))]
        column, threshold = nodes["column"][splits], nodes["threshold"][splits]
        is_new = np.ones(len(splits), bool)
        is_new[1:] = (column[1:] != column[:-1]) | (threshold[1:] != threshold[:-1])
        of_node = np.zeros(len(nodes), np.int32)
        of_node[splits] = np.cumsum(is_new) - 1
        return (
            threshold[is_new],
            np.searchsorted(column[is_new], np.arange(len(self.forest.columns) + 1)),
            of_node,
        )

    @cached_property
    def takes_bitsets(self) -> bool:
        forest = self.forest
        is_small = (
            len(forest.nodes) <= BITSET_NODES_PER_TREE * len(forest.roots) and forest.depth <= BITSET_DEPTH
        )
        return self.repays_compiling and is_small and len(self.thresholds[0]) <= BITSETS_HELD


@dataclass(frozen=True)
class TreePass:
    solver: TreeSolver
    owner: Indices  # (columns,) the grid that sets each, or -1
    first_run: NDArray[np.int32]
    runs: NDArray[np.int32]  # in cells
    starts: Indices  # (grids + 1,) each grid's first cell
    cells: Sequence[Indices]

    @property
    def cell_count(self) -> int:
        return int(self.starts[-1])

    def totals(self, numbers: Floats, block: slice, weights: Floats) -> Floats:
        forest, own = self.solver.forest, weights[block]
        if self.solver.takes_bitsets:
            is_even = own.min() == own.max()
            sums, steps = np.zeros_like(forest.baseline), np.zeros((self.cell_count, len(forest.baseline)))
            self._descend(numbers, block, weights=weights[:0] if is_even else weights, sums=sums, steps=steps)
            climb(self.starts, sums, steps)
            leaves = steps * own[0] if is_even else steps
        else:
            leaves = self._walk(numbers[:, block], own, lanes=1, start=np.zeros_like(forest.baseline))[
                :, :, 0
            ]
        return np.asarray(forest.baseline * own.sum() + leaves / forest.divisor)

    def margins(self, numbers: Floats, block: slice) -> Iterator[Piece]:
        forest, rows = self.solver.forest, block.stop - block.start
        outputs, width = len(forest.baseline), forest.values.shape[1]
        if self._detours is None:
            step = max(WALKED_VALUES // (self.cell_count * outputs) // 8 * 8, 8)
            for part in (slice(at, at + step) for at in range(0, rows, step)):
                yield slice(0, self.cell_count), part, self.walked(numbers[:, block][:, part])
            return
        detours, places, firsts = self._detours
        own, found = np.empty((len(forest.roots) * width, rows)), np.empty((len(detours), WORDS), np.uint64)
        self._descend(numbers, block, own=own, places=places, found=found)
        sums, listed = (
            np.repeat(forest.baseline[:, None] * forest.divisor, rows, axis=1),
            np.empty(ROWS + 4, np.intp),
        )
        for output in np.unique(forest.tree_outputs):
            is_its = forest.tree_outputs == output
            sums[output : output + width] += own.reshape(-1, width, rows).sum(
                axis=0, where=is_its[:, None, None]
            )
        for (first, end), chosen in zip(
            pairwise(self.starts.tolist()), starmap(slice, pairwise(firsts)), strict=True
        ):
            step = max(PIECE_VALUES // ((end - first) * outputs) // 64, 1) * 64
            for at in range(0, rows, step):
                steps = np.zeros((end - first, outputs, min(step, rows - at)))
                scatter(
                    forest.values,
                    forest.tree_outputs,
                    self.first_run,
                    self.runs,
                    detours[chosen],
                    found[chosen],
                    own,
                    at // 64,
                    first,
                    listed,
                    steps,
                )
                climb(
                    np.array([0, end - first - 1]),
                    sums[:, at : at + step].ravel(),
                    steps.reshape(len(steps), -1),
                )
                yield (
                    slice(first, end - 1),
                    slice(at, at + step),
                    self._divided(steps[:-1]),
                )  # the last cell is spare

    def walked(self, numbers: Floats) -> Floats:
        forest, rows = self.solver.forest, numbers.shape[1]
        return self._divided(
            self._walk(numbers, np.ones(rows), lanes=rows, start=forest.baseline * forest.divisor)
        )

    def _divided(self, sums: Floats) -> Floats:
        if self.solver.forest.divisor != 1:
            sums /= self.solver.forest.divisor
        return sums

    @cached_property
    def _detours(self) -> tuple[NDArray[np.int32], NDArray[np.int32], list[int]] | None:
        """In the order of their sweeps; where each goes, in the order found; and each sweep's first."""
        nothing = np.zeros((len(self.owner), 0)), slice(0, 0)
        if not self.solver.takes_bitsets or (count := self._descend(*nothing)) > BITSETS_HELD:
            return None
        detours, places = np.empty((count, 4), np.int32), np.empty(count, np.int32)
        self._descend(*nothing, detours=detours)
        order = np.argsort(detours[:, 0], kind="stable")
        places[order] = np.arange(count)
        return (
            detours[order],
            places,
            np.searchsorted(detours[order, 0], np.arange(len(self.starts))).tolist(),
        )

    def _descend(self, numbers: Floats, block: slice, **wanted: NDArray[Any]) -> int:
        forest, rows, (thresholds, firsts, mark_of) = (
            self.solver.forest,
            block.stop - block.start,
            self.solver.thresholds,
        )
        marks, listed = (
            np.zeros((len(thresholds) + len(numbers), WORDS), np.uint64),
            np.empty(ROWS + 4, np.intp),
        )
        mark(numbers, block.start, rows, thresholds, firsts, listed, marks)
        levels, slots = forest.depth + 1, min(forest.depth, len(self.cells)) + 1
        sets = _aligned(levels * slots + 2)
        sets[-2] = np.packbits(np.arange(ROWS) < rows, bitorder="little").view("<u8")
        stack = np.zeros((levels, slots), np.intp), np.zeros(slots, np.intp), np.zeros((levels, 2), np.intp)
        none, no_sets = np.empty((0, 0)), np.empty((0, WORDS), np.uint64)
        results = {"weights": none.ravel(), "sums": none.ravel(), "steps": none, "own": none}
        results |= {"places": np.empty(0, np.int32), "detours": np.empty((0, 4), np.int32), "found": no_sets}
        given: list[Any] = [*self._shared(), numbers, block.start, rows, mark_of, marks, sets, *stack, listed]
        return descend(*given, *(results | wanted).values())

    def _walk(self, numbers: Floats, weights: Floats, lanes: int, start: Floats) -> Floats:
        sums, steps = np.repeat(start[:, None], lanes, axis=1), np.zeros((self.cell_count, len(start), lanes))
        pending = np.empty(2 * self.solver.forest.depth + 2, np.intp)
        # Fresh arrays: a strided or read-only one would make numba compile the kernel again.
        given: list[Any] = [
            *self._shared(),
            np.array(numbers, order="C"),
            np.array(weights),
            pending,
            sums,
            steps,
        ]
        walk(*given)
        climb(self.starts, sums.ravel(), steps.reshape(len(steps), -1))
        return steps

    def _shared(self) -> list[NDArray[Any]]:
        forest = self.solver.forest
        return [
            forest.nodes,
            forest.values,
            forest.level_bits,
            forest.roots,
            forest.tree_outputs,
            self.owner,
            self.first_run,
            self.runs,
        ]


def _aligned(count: int) -> NDArray[np.uint64]:
    """Sets that start on a cache line, so that none lies across two."""
    room = np.empty(count * WORDS + 8, np.uint64)
    return room[-room.ctypes.data % 64 // 8 :][: count * WORDS].reshape(count, WORDS)


def _reach(
    forest: Forest, owner: Indices, points: Floats, sizes: Sequence[int]
) -> tuple[NDArray[np.int32], NDArray[np.int32], Indices, list[Indices]]:
    """The runs of cells that reach each node; each grid's first cell; and each point's."""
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
    return first_run, cell.astype(np.int32)[runs[:count]], cell[starts], [cell[at] for at in places]

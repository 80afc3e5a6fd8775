"""Passes over a linear model: a grid's point adds the same amount to every row, in place of the row's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.engines.direct.passes import PIECE_VALUES, Piece
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Linear

_BLOCK_ROWS = 1_024


@dataclass(frozen=True)
class LinearSolver:
    terms: Linear
    block_rows: int = _BLOCK_ROWS

    def plan(self, owner: Indices, points: Floats, sizes: Sequence[int]) -> "LinearPass":
        owned = [np.flatnonzero(owner == grid) for grid in range(len(sizes))]
        added = [self.added(points[:, :size], columns).T for columns, size in zip(owned, sizes, strict=True)]
        starts = np.cumsum([0, *sizes])
        return LinearPass(
            self, owned, added, [np.arange(*ends) for ends in pairwise(starts)], int(starts[-1])
        )

    def fastest(self, link: InverseLink) -> InverseLink:
        return link

    def plain_margins(self, numbers: Floats) -> Floats:
        return (self.added(numbers, slice(None)) + self.terms.baseline[:, None])[None]

    def added(self, numbers: Floats, columns: Indices | slice) -> Floats:
        """By these columns: (outputs, rows). einsum keeps clear of BLAS, whose sums depend on its threads."""
        return np.asarray(np.einsum("co,cr->or", self.terms.coefficients[columns], numbers[columns]))


@dataclass(frozen=True)
class LinearPass:
    solver: LinearSolver
    owned: Sequence[Indices]  # each grid's columns
    added: Sequence[Floats]  # by each grid's points: (points, outputs)
    cells: Sequence[Indices]
    cell_count: int

    def margins(self, numbers: Floats, block: slice) -> Iterator[Piece]:
        numbers = numbers[:, block]
        (whole,) = self.solver.plain_margins(numbers)
        for columns, added, cells in zip(self.owned, self.added, self.cells, strict=True):
            rest, step = whole - self.solver.added(numbers, columns), max(PIECE_VALUES // added.size, 64)
            for part in (slice(at, at + step) for at in range(0, numbers.shape[1], step)):
                yield slice(cells[0], cells[-1] + 1), part, added[:, :, None] + rest[:, part]

    def totals(self, numbers: Floats, block: slice, weights: Floats) -> Floats:
        """The sum of the margins is the margin of the mean row, times the weight."""
        weight = weights[block].sum()
        mean_row = np.einsum("cr,r->c", numbers[:, block], weights[block] / weight)[:, None]
        return np.concatenate(
            [margins[:, :, 0] for _, _, margins in self.margins(mean_row, slice(0, 1))]
        ) * float(weight)

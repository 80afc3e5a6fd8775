"""One pass over the rows, which serves grids that set different columns."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from pdpreport.base.arrays import Floats, Indices
from pdpreport.libraries.common.links import InverseLink

# Some cells, some of a block's rows, and those rows' margins there: (cells, outputs, rows).
Piece = tuple[slice, slice, Floats]
PIECE_VALUES = 110_000  # in a piece: about what a core's cache holds, unless one grid needs more for 64 rows


class Pass(Protocol):
    """Points that the model cannot tell apart may share a *cell*. Numbers are (columns, rows)."""

    @property
    def cells(self) -> Sequence[Indices]:
        """For each grid, the cell of each point."""

    @property
    def cell_count(self) -> int: ...

    def margins(self, numbers: Floats, block: slice) -> Iterator[Piece]:
        """Each row's own, at every cell. The caller may write to a piece."""

    def totals(self, numbers: Floats, block: slice, weights: Floats) -> Floats:
        """Their weighted sum: (cells, outputs). `weights` has one for each row of `numbers`."""


class Solver(Protocol):
    """Trees or coefficients, ready for passes."""

    @property
    def block_rows(self) -> int: ...

    def plan(self, owner: Indices, points: Floats, sizes: Sequence[int]) -> Pass:
        """Grid g has sizes[g] points: the first of `points` (columns, points) in the columns that it owns."""

    def fastest(self, link: InverseLink) -> InverseLink:
        """The quickest way to apply this link to its margins."""

    def plain_margins(self, numbers: Floats) -> Floats:
        """Of rows as they are: (1, outputs, rows)."""

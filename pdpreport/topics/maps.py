"""Values on two axes, as shades. Importing this does not import matplotlib."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.render.blocks import Table, number_table
from pdpreport.results.positions import date_at
from pdpreport.topics import axes
from pdpreport.topics.numbers import Style, value_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

_MOST_ACROSS = 26  # letters of all the levels' names, beyond which they stand upright


@dataclass(frozen=True)
class MapAxis:
    """Cells between `edges`, then one for each of `levels`."""

    title: str = ""
    edges: Sequence[float] = ()
    levels: Sequence[str] = ()
    style: Style = Style()
    is_date: bool = False

    @property
    def bounds(self) -> Floats:
        start = np.array(self.edges or [-0.5], dtype=float)
        return np.concatenate(
            [start, start[-1] + (np.ptp(start) / 8 or 1) * np.arange(1, len(self.levels) + 1)]
        )

    @property
    def is_upright(self) -> bool:
        return sum(map(len, self.levels)) > _MOST_ACROSS and not all(map(str.isdigit, self.levels))

    def height(self, across: "MapAxis") -> float:
        """Of a map in millimetres, with this axis running up."""
        return max(52, 3.4 * len(self.levels) + 16) + (22 if across.is_upright else 0)

    def names(self) -> list[str]:
        ends = [
            date_at(edge).date().isoformat() if self.is_date else value_text(edge, "numeric")
            for edge in self.edges
        ]
        return [*(f"{low} to {high}" for low, high in pairwise(ends)), *self.levels]

    def draw(self, axis: "Axis", letters: int) -> None:
        middles = ((self.bounds[:-1] + self.bounds[1:]) / 2)[max(len(self.edges) - 1, 0) :]
        if self.edges:
            axes.format_axis(axis, self.style, self.is_date, (self.edges[0], self.edges[-1]))
        if self.levels:
            names = [axes.short(level, letters) for level in self.levels]
            rotation = 90 if self.is_upright and axis.axis_name == "x" else 0  # type: ignore[attr-defined]
            axis.set_ticks(middles, names, minor=bool(self.edges), rotation=rotation, parse_math=False)


def draw_map(ax: "Axes", across: MapAxis, up: MapAxis, values: Floats, title: str) -> Any:
    """`values` is [across][up]. NaN is left blank."""
    from matplotlib.colors import ListedColormap

    mesh = ax.pcolormesh(
        across.bounds, up.bounds, np.ma.masked_invalid(values).T, cmap=ListedColormap(list(axes.RAMP))
    )
    across.draw(ax.xaxis, 18)
    up.draw(ax.yaxis, 32 if not up.title else 20)
    ax.set_title(axes.short(title, int(2.6 * axes.size_in_ems(ax)[0])), parse_math=False)
    ax.set_xlabel(axes.short(across.title, 44), parse_math=False)
    return mesh


def map_values(across: MapAxis, up: MapAxis, values: Floats, text: Callable[[float], str]) -> Table:
    rows = [
        [name, *("" if math.isnan(value) else text(value) for value in row)]
        for name, row in zip(up.names(), values.T.tolist(), strict=True)
    ]
    return number_table(
        [", by ".join(filter(None, [up.title, across.title])) or "Feature", *across.names()], rows
    )

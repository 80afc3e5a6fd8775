"""A picture as plain outlines and labels, measured in millimetres from its lower left corner."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pdpreport.base.arrays import Floats
from pdpreport.base.words import one_line
from pdpreport.render.charts.looks import MUTED, Look
from pdpreport.render.drawing.fonts import width_in_ems

FONT_POINTS = 7.5
POINT = 25.4 / 72
WIDER_FALLBACK = 1.12  # a browser without the font uses a wider one
Align = Literal["left", "center", "right"]
_OUTLINES = {
    "square": np.array([(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)]),
    "diamond": np.array([(-1.1, 0), (0, -1.1), (1.1, 0), (0, 1.1)]),
    "triangle": np.array([(-1.05, -0.7), (1.05, -0.7), (0, 1.15)]),
}


@dataclass(frozen=True)
class Outlines:
    """Of one style. Widths are in points, and dashes in widths."""

    parts: Sequence[Floats]  # each is (points, x and y)
    is_closed: bool
    fill: str
    stroke: str
    width: float
    dash: Sequence[float] = ()
    cap: str = "butt"


@dataclass(frozen=True)
class Label:
    x: float
    y: float  # of its baseline
    text: str
    align: Align
    colour: str
    upright: bool


def text_width(text: str) -> float:
    return width_in_ems(text) * FONT_POINTS * POINT * WIDER_FALLBACK


def shortened(text: str, width: float) -> str:
    """For letters far wider than `charts.labels` allows for. Names often differ only at their ends."""
    text = one_line(text)
    if text_width(text) <= width:
        return text
    cuts = (
        f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
        for keep in range(min(len(text), 80), 0, -1)
    )
    return next((cut for cut in cuts if text_width(cut) <= width), "…")


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.outlines: list[Outlines] = []
        self.labels: list[Label] = []  # which lie over all outlines

    def lines(
        self,
        lines: Iterable[ArrayLike],
        colour: str,
        width: float,
        dash: Sequence[float] = (),
        cap: str = "butt",
    ) -> None:
        """Each line is a list of (x, y)."""
        if parts := [np.asarray(line, dtype=float) for line in lines]:
            self.outlines.append(Outlines(parts, False, "none", colour, width, dash, cap))

    def polygons(
        self, polygons: Iterable[ArrayLike], colour: str, edge: str = "none", width: float = 0
    ) -> None:
        if parts := [np.asarray(polygon, dtype=float) for polygon in polygons]:
            self.outlines.append(Outlines(parts, True, colour, edge, width))

    def boxes(
        self, boxes: Iterable[Sequence[float]], colour: str, edge: str = "none", width: float = 0
    ) -> None:
        """Each box is left, right, bottom, top."""
        self.polygons(
            [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, x1, y0, y1 in boxes], colour, edge, width
        )

    def dots(self, points: Iterable[Sequence[float]], colour: str, radius: float) -> None:
        # A round-capped stroke of almost no length: a tenth of the size of a circle's curves.
        self.lines(
            [[(x - 0.01, y), (x + 0.01, y)] for x, y in points], colour, 2 * radius / POINT, cap="round"
        )

    def markers(self, points: Sequence[Sequence[float]], look: Look, radius: float = 0.8) -> None:
        if look.marker == "dot":
            self.dots(points, look.colour, radius)
            self.dots(points if look.hollow else [], "#ffffff", radius - 0.25)
        else:
            shapes = [_OUTLINES[look.marker] * radius + point for point in points]
            self.polygons(
                shapes, "none" if look.hollow else look.colour, look.colour, 0.7 if look.hollow else 0
            )

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: Align = "center",
        colour: str = MUTED,
        upright: bool = False,
    ) -> None:
        """`y` is the middle of a line of digits."""
        x, y = (x + 0.85, y) if upright else (x, y - 0.85)
        self.labels.append(Label(x, y, one_line(text), align, colour, upright))

    def place(self, other: "Canvas", x: float, y: float) -> None:
        self.outlines += [
            replace(each, parts=[np.add(part, (x, y)) for part in each.parts]) for each in other.outlines
        ]
        self.labels += [replace(each, x=each.x + x, y=each.y + y) for each in other.labels]

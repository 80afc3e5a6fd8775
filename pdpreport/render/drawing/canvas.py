"""A matplotlib figure measured in millimetres.

Charts are put together from bare artists: an Axes with its tick objects costs several times the drawing.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, get_font
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from pdpreport.base.words import one_line
from pdpreport.render.charts.looks import MUTED, Look
from pdpreport.render.drawing.fonts import SANS, SANS_STACK, font_file

FONT_POINTS = 7.5
_POINT = 25.4 / 72
_FONT = font_file(SANS, "Regular")
_WIDER_FALLBACK = 1.12  # a browser without the font uses a wider one
_BROWSER_WIDTH = 1.08  # and is held to this, since some are wider still and would be cut off
_OUTLINES = {
    "square": np.array([(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)]),
    "diamond": np.array([(-1.1, 0), (0, -1.1), (1.1, 0), (0, 1.1)]),
    "triangle": np.array([(-1.05, -0.7), (1.05, -0.7), (0, 1.15)]),
}


@contextmanager
def drawing() -> Iterator[None]:
    """Draw with matplotlib's defaults, whatever style the caller has set, and put theirs back after."""
    with (
        matplotlib.style.context(["default", {"svg.fonttype": "none", "path.simplify": False}]),
        warnings.catch_warnings(),
    ):
        # Text stays text, so whoever shows the picture finds a font for it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def has_glyphs(text: str) -> bool:
    return all(get_font(_FONT).get_char_index(ord(letter)) for letter in text)


def text_width(text: str) -> float:
    return sum(map(_advance, text)) * FONT_POINTS * _POINT * _WIDER_FALLBACK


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


@cache
def _advance(letter: str) -> float:
    """In ems. A letter from another font is taken to be as wide as a CJK one."""
    font = get_font(_FONT)
    if not has_glyphs(letter):
        return 1.0
    font.set_size(100, 72)
    return float(font.load_char(ord(letter)).linearHoriAdvance) / 65_536 / 100


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._figure = Figure(figsize=(width / 25.4, height / 25.4), frameon=False)
        self._millimetres = Affine2D().scale(1 / 25.4) + self._figure.dpi_scale_trans
        self._font = FontProperties(fname=_FONT, size=FONT_POINTS)

    def lines(
        self,
        lines: Iterable[ArrayLike],
        colour: str,
        width: float,
        dash: Sequence[float] = (),
        cap: str = "butt",
    ) -> None:
        """Each line is a list of (x, y). One path holds them all, which keeps the SVG small."""
        style = {
            "linewidth": width,
            "linestyle": (0, dash) if dash else "-",
            "capstyle": cap,
            "joinstyle": "round",
        }
        self._add([Path(line) for line in lines], facecolor="none", edgecolor=colour, **style)

    def polygons(
        self, polygons: Iterable[ArrayLike], colour: str, edge: str = "none", width: float = 0
    ) -> None:
        closed = [Path(np.vstack([polygon, np.asarray(polygon)[:1]]), closed=True) for polygon in polygons]
        self._add(closed, facecolor=colour, edgecolor=edge, linewidth=width)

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
            [[(x - 0.01, y), (x + 0.01, y)] for x, y in points], colour, 2 * radius / _POINT, cap="round"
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
        align: Literal["left", "center", "right"] = "center",
        colour: str = MUTED,
        upright: bool = False,
    ) -> None:
        """`y` is the middle of a line of digits."""
        x, y = (x + 0.85, y) if upright else (x, y - 0.85)
        self._figure.add_artist(
            Text(
                x,
                y,
                one_line(text),
                color=colour,
                horizontalalignment=align,
                fontproperties=self._font,
                rotation=90 * upright,
                rotation_mode="anchor",
                parse_math=False,
                transform=self._millimetres,
                clip_on=False,
                zorder=2,
            )
        )

    def svg(self) -> bytes:
        file = io.BytesIO()
        FigureCanvasSVG(self._figure).print_svg(
            file, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
        return _compact(ElementTree.fromstring(file.getvalue()))

    def png(self, dpi: int) -> bytes:
        file = io.BytesIO()
        self._figure.set_frameon(True)
        self._figure.savefig(file, format="png", dpi=dpi, facecolor="white", metadata={"Software": None})
        return file.getvalue()

    def _add(self, paths: Sequence[Path], **style: Any) -> None:
        if paths:
            whole = Path.make_compound_path(*paths)
            self._figure.add_artist(
                PathPatch(whole, transform=self._millimetres, clip_on=False, snap=False, **style)
            )


def _compact(drawn: ElementTree.Element) -> bytes:
    """Keep the paths and texts alone, to a hundredth of a point, with the font named once."""
    size = {name: _rounded(drawn.attrib[name]) for name in ("width", "height", "viewBox")}
    font = {"font-family": SANS_STACK.replace("'", "").replace(", ", ","), "font-size": str(FONT_POINTS)}
    root = ElementTree.Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", **size, **font, "stroke-linejoin": "round"}
    )
    for element in drawn.iter():
        tag = element.tag.rpartition("}")[2]
        if tag in ("path", "text"):
            style = dict(part.split(": ") for part in element.attrib.pop("style", "").split("; ") if part)
            kept = {
                name: value
                for name, value in style.items()
                if not name.startswith(("font", "stroke-linejoin"))
            }
            kept |= {name: _rounded(value) for name, value in element.attrib.items()}
            if re.match(r"rotate\(-?0[ ,]", kept.get("transform", "")):
                del kept["transform"]
            if tag == "text" and element.text and len(element.text) > 4 and has_glyphs(element.text):
                length = text_width(element.text) / _POINT * _BROWSER_WIDTH / _WIDER_FALLBACK
                kept |= {"textLength": f"{length:.1f}", "lengthAdjust": "spacingAndGlyphs"}
            ElementTree.SubElement(root, tag, kept).text = element.text
    return ElementTree.tostring(root, encoding="unicode").encode()


def _rounded(numbers: str) -> str:
    return re.sub(r"\s*([MLz])\s*", r"\1", re.sub(r"(\.\d\d)\d+", r"\1", numbers))

"""A canvas as PNG, by matplotlib, whose style and backend stay as the caller has them."""

import io
import warnings
from functools import lru_cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D

from pdpreport.errors import PdpReportWarning
from pdpreport.render.drawing.canvas import FONT_POINTS, Canvas
from pdpreport.render.drawing.fonts import SANS, font_file, has_glyphs


def png_bytes(canvas: Canvas, dpi: int) -> bytes:
    file = io.BytesIO()
    with matplotlib.style.context(["default", {"path.simplify": False}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(canvas.width / 25.4, canvas.height / 25.4))
        millimetres = Affine2D().scale(1 / 25.4) + figure.dpi_scale_trans
        for each in canvas.outlines:
            parts = (
                Outline(np.vstack([part, part[:1]]), closed=True) if each.is_closed else Outline(part)
                for part in each.parts
            )
            style: dict[str, Any] = {
                "linewidth": each.width,
                "linestyle": (0, each.dash) if each.dash else "-",
                "capstyle": each.cap,
            }
            figure.add_artist(
                PathPatch(
                    Outline.make_compound_path(*parts),
                    facecolor=each.fill,
                    edgecolor=each.stroke,
                    joinstyle="round",
                    snap=False,
                    transform=millimetres,
                    **style,
                )
            )
        for label in canvas.labels:
            figure.text(
                label.x,
                label.y,
                label.text,
                color=label.colour,
                horizontalalignment=label.align,
                fontproperties=FontProperties(fname=_font_for(label.text), size=FONT_POINTS),
                rotation=90 * label.upright,
                rotation_mode="anchor",
                parse_math=False,
                transform=millimetres,
            )
        figure.savefig(file, format="png", dpi=dpi, facecolor="white", metadata={"Software": None})
    if lacking := [label.text for label in canvas.labels if _font_for(label.text) is None]:
        warnings.warn(
            f"No installed font has all the characters of {lacking[0]!r}, so a picture shows boxes in their "
            "place. "
            "Install a font that has them, such as Noto Sans CJK.",
            PdpReportWarning,
            stacklevel=2,
        )
    return file.getvalue()


@lru_cache(4096)
def _font_for(text: str) -> str | None:
    """The report's own, or else a plain one on this machine that has every letter."""
    if has_glyphs(text):
        return str(font_file(SANS, "Regular"))
    plain = (
        each for each in fontManager.ttflist if each.style == "normal" and "Last Resort" not in each.name
    )
    paths = (
        each.fname
        for each in sorted(plain, key=lambda each: (each.weight != 400, "Sans" not in each.name, each.name))
    )
    return next(
        (path for path in paths if all(get_font(path).get_char_index(ord(letter)) for letter in text)), None
    )

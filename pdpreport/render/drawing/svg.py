"""A canvas as SVG. Its text stays text, so whoever shows the picture finds a font for it."""

import html

import numpy as np

from pdpreport.render.drawing.canvas import FONT_POINTS, POINT, Canvas, Label, Outlines
from pdpreport.render.drawing.fonts import SANS_STACK, has_glyphs, width_in_ems

_BROWSER_WIDTH = 1.08  # of the font's own, to which labels are held, since some fonts would be cut off
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_FAMILY = SANS_STACK.replace("'", "").replace(", ", ",")


def svg_bytes(canvas: Canvas, holds_lengths: bool) -> bytes:
    """A PDF has the charts' own font, so its labels need not be held to a length."""
    width, height = (f"{side / POINT:.2f}" for side in (canvas.width, canvas.height))
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" ',
            f'viewBox="0 0 {width} {height}" font-family="{_FAMILY}" font-size="{FONT_POINTS}" ',
            'stroke-linejoin="round">',
            *(_path(each, canvas.height) for each in canvas.outlines),
            *(_text(each, canvas.height, holds_lengths) for each in canvas.labels),
            "</svg>",
        ]
    ).encode()


def _path(outlines: Outlines, height: float) -> str:
    points = (np.concatenate(outlines.parts) * (1, -1) + (0, height)) / POINT
    form = "".join(
        "M" + "L".join(["%.2f %.2f"] * len(part)) + "z" * outlines.is_closed for part in outlines.parts
    )
    style = f'fill="{outlines.fill}"'
    if outlines.width:
        style += f' stroke="{outlines.stroke}" stroke-width="{outlines.width:.4g}"'
    if outlines.dash:
        dashes = ",".join(f"{each * outlines.width:.3g}" for each in outlines.dash)
        style += f' stroke-dasharray="{dashes}"'
    if outlines.cap != "butt":
        style += f' stroke-linecap="{outlines.cap}"'
    return f'<path {style} d="{form % tuple(points.ravel().tolist())}"/>'


def _text(label: Label, height: float, holds_length: bool) -> str:
    x, y = f"{label.x / POINT:.2f}", f"{(height - label.y) / POINT:.2f}"
    style = f'fill="{label.colour}" text-anchor="{_ANCHORS[label.align]}" x="{x}" y="{y}"'
    if label.upright:
        style += f' transform="rotate(-90 {x} {y})"'
    if holds_length and len(label.text) > 4 and has_glyphs(label.text):
        length = width_in_ems(label.text) * FONT_POINTS * _BROWSER_WIDTH
        style += f' textLength="{length:.1f}" lengthAdjust="spacingAndGlyphs"'
    return f"<text {style}>{html.escape(label.text, quote=False)}</text>"

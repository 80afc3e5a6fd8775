"""Draw the small pictures: thumbnails, legend swatches, and the overview for email."""

import numpy as np

from pdpreport.render.charts.looks import AMBER, BAR, BLUE, INK, PALE_AMBER, RULE, tint
from pdpreport.render.charts.specs import Sheet, Swatch, Thumbnail
from pdpreport.render.drawing.canvas import Canvas, text_width
from pdpreport.render.drawing.profiles import BAND_TINT, EDGE_DASH, EDGE_TINT, WHISKER_TINT, ring


def draw_thumbnail(thumbnail: Thumbnail) -> Canvas:
    canvas = Canvas(thumbnail.width, thumbnail.height)
    _thumbnail_in(canvas, thumbnail, 0, 0, thumbnail.width, thumbnail.height)
    return canvas


def draw_sheet(sheet: Sheet) -> Canvas:
    rows = -(-len(sheet.thumbnails) // 3)
    canvas = Canvas(126, 30 * rows)
    for at, (title, thumbnail) in enumerate(sheet.thumbnails):
        assert isinstance(thumbnail, Thumbnail)
        left, floor = 42 * (at % 3) + 1, 30 * (rows - 1 - at // 3) + 1
        _thumbnail_in(canvas, thumbnail, left, floor, 39, 23)
        # A long name is left to the text beside the picture.
        title = f"{at + 1}. {title}"
        canvas.text(
            left,
            floor + 25.3,
            title if text_width(title) <= 43 else f"{at + 1}.",
            "left",
            INK,
        )
    return canvas


def draw_swatch(swatch: Swatch) -> Canvas:
    canvas, look, across = Canvas(6, 2.6), swatch.look, [[(0, 1.3), (6, 1.3)]]
    match swatch.form:
        case "line" | "marked line":
            canvas.lines(across, look.colour, look.width, look.dash)
        case "whisker":
            canvas.lines(across, tint(look.colour, WHISKER_TINT), 0.8)
        case "band":
            canvas.boxes([(0, 6, 0, 2.6)], tint(look.colour, BAND_TINT))
        case "edges":
            canvas.lines([[(0, y), (6, y)] for y in (0.3, 2.3)], tint(look.colour, EDGE_TINT), 0.6, EDGE_DASH)
        case "failed":
            canvas.lines([[(0.4, 2.2), (0.4, 0.5), (5.6, 0.5), (5.6, 2.2)]], look.colour, 1.3)
        case "ring":
            canvas.polygons([ring((3, 1.3), 1.1)], "none", look.colour, 0.9)
        case "unlikely":
            canvas.boxes([(0, 6, 0, 2)], PALE_AMBER)
            canvas.boxes([(0, 6, 2, 2.6)], AMBER)
        case "bars":
            canvas.boxes([(0.4, 1.9, 0, 1.4), (2.2, 3.7, 0, 2.6), (4, 5.5, 0, 1.9)], BAR)
        case "masked":
            canvas.dots([(x, y) for x in (1, 3, 5) for y in (0.6, 2)], RULE, 0.22)
    if swatch.form in ("marked line", "point", "whisker"):
        canvas.markers([(3, 1.3)], look)
    return canvas


def _thumbnail_in(
    canvas: Canvas, thumbnail: Thumbnail, left: float, floor: float, width: float, height: float
) -> None:
    canvas.boxes([(left, left + width, floor, floor + height)], "#f3f6f8")
    across = left + 1.5 + np.array(thumbnail.x) * (width - 3)
    *up, middle = floor + 0.8 + np.array([*thumbnail.y, thumbnail.middle]) * (height - 1.6)
    canvas.lines([[(left, middle), (left + width, middle)]], RULE, 0.4, (1, 2))
    points = list(zip(across, up, strict=True))
    if thumbnail.joined and len(points) > 1:
        canvas.lines([points], BLUE, 1.3 if height > 10 else 1)
    else:
        canvas.dots(points, BLUE, (0.7 if len(points) < 10 else 0.45) * (1 if height > 10 else 0.65))

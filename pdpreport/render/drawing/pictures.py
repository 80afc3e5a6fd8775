"""Draw any picture, and a chart with its titles and legend for use by itself."""

import math
import textwrap
from collections.abc import Sequence
from itertools import count

from pdpreport.base.words import one_line
from pdpreport.render.charts.looks import INK
from pdpreport.render.charts.specs import Chart, Map, Picture, Profile, Sheet, Swatch, Thumbnail
from pdpreport.render.drawing.canvas import Canvas, text_width
from pdpreport.render.drawing.maps import draw_map
from pdpreport.render.drawing.miniatures import draw_sheet, draw_swatch, draw_thumbnail
from pdpreport.render.drawing.profiles import draw_profile

_LINE, _MARGIN = 3.4, 1.0


def draw(picture: Picture) -> Canvas:
    match picture:
        case Profile():
            return draw_profile(picture)
        case Map():
            return draw_map(picture)
        case Thumbnail():
            return draw_thumbnail(picture)
        case Sheet():
            return draw_sheet(picture)
        case Swatch():
            return draw_swatch(picture)


def draw_whole(chart: Chart, with_title: bool = False) -> Canvas:
    picture = draw(chart.picture)
    width = picture.width
    above, below, key = (_wrapped(text, width) for text in (chart.above, chart.below, chart.key))
    above = [*_wrapped(chart.title, width), "", *above] if with_title else above
    legend = _legend_lines(chart.legend, width)
    height = picture.height + _LINE * len([*above, *below, *key, *legend]) + 2 * _MARGIN
    canvas, middles = Canvas(width + 2 * _MARGIN, height), count(height - _MARGIN - _LINE / 2, -_LINE)
    for line in above:
        canvas.text(_MARGIN, next(middles), line, "left", INK)
    canvas.place(picture, _MARGIN, height - _MARGIN - _LINE * len(above) - picture.height)
    lower = (middle - picture.height for middle in middles)
    for line in below:
        canvas.text(canvas.width / 2, next(lower), line, "center", INK)
    for entries, middle in zip(legend, lower, strict=False):
        for left, swatch, name in entries:
            if swatch:
                canvas.place(draw_swatch(swatch), _MARGIN + left, middle - 1.3)
            canvas.text(_MARGIN + left + 7, middle, name, "left")
    for line in key:
        canvas.text(_MARGIN, next(lower), line, "left")
    return canvas


def _wrapped(text: str, width: float) -> list[str]:
    letters = len(text) * width / (text_width(text) or 1)
    return textwrap.wrap(one_line(text), max(int(letters), 1), break_on_hyphens=False)


def _legend_lines(
    legend: Sequence[tuple[Swatch, str]], width: float
) -> list[list[tuple[float, Swatch | None, str]]]:
    """The entries of each line, with where each starts."""
    lines, left = list[list[tuple[float, Swatch | None, str]]](), math.inf
    for swatch, name in legend:
        for number, part in enumerate(_wrapped(name, width - 7)):
            if number or left + 7 + text_width(part) > width:
                lines.append([])
                left = 0
            lines[-1].append((left, None if number else swatch, part))
            left += 8 + text_width(part)
    return lines

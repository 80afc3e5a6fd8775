"""A chart as SVG or PNG, in the report's own style. The caller's style neither changes nor shows."""

import html
import io
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, fontManager, get_font
from matplotlib.text import Annotation, Text

from pdpreport.errors import PdpReportWarning
from pdpreport.render.blocks import Chart
from pdpreport.render.colours import GRID, INK, MUTED, RULE, SERIES
from pdpreport.render.fonts import SANS, SANS_STACK, font_file, has_glyphs, width_in_ems

_FAMILY = "pdpreport sans"  # a name of its own, so that no installed font is taken for it
_POINTS = 72 / 25.4  # in a millimetre
_EDGE, _TICK, _LINE = 2.0, 5.0, 1.25  # points around a chart; points for a tick; the height of a line in ems
_COLOUR_BAR = 6.0
_STYLE = {
    "font.family": _FAMILY,
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "axes.prop_cycle": f"cycler(color={list(SERIES)})",
    "axes.facecolor": "none",
    "axes.edgecolor": RULE,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.labelcolor": MUTED,
    "axes.labelpad": 2,
    "axes.titlelocation": "left",
    "axes.titlesize": 8,
    "axes.titleweight": "semibold",
    "axes.titlepad": 5,
    "axes.titley": 1.0,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.7,
    "lines.markersize": 4.5,
    "lines.solid_capstyle": "round",
    "legend.frameon": False,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "xtick.major.pad": 2,
    "xtick.minor.size": 2.5,
    "xtick.minor.pad": 2,
    "ytick.left": False,
    "ytick.labelcolor": MUTED,
    "ytick.major.size": 0,
    "ytick.major.pad": 4,
    "svg.fonttype": "none",
    "svg.hashsalt": "pdpreport",
}
_DRAWING = threading.RLock()  # matplotlib has one set of parameters for all threads


def svg(chart: Chart) -> bytes:
    """Its text stays text, so whoever shows the picture finds a font for it."""
    file = io.StringIO()
    with _report_style():
        FigureCanvasSVG(figure_of(chart)).print_svg(
            file, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return _compact(file.getvalue()).encode()


def png(chart: Chart, dpi: int) -> bytes:
    file = io.BytesIO()
    with _report_style():
        figure = figure_of(chart)
        figure.set(dpi=dpi, frameon=True)
        fonts = {text: _font_for(text.get_text()) for text in figure.findobj(Text) if text.get_text()}
        for text, font in fonts.items():
            if font and not has_glyphs(text.get_text()):
                text.set_fontproperties(FontProperties(fname=font, size=text.get_fontsize()))
        FigureCanvasAgg(figure).print_png(file, metadata={"Software": None})
    if lacking := [text.get_text() for text, font in fonts.items() if font is None]:
        warnings.warn(
            f"No installed font has all the characters of {lacking[0]!r}, so a picture shows boxes in their "
            "place. Install a font that has them, such as Noto Sans CJK.",
            PdpReportWarning,
            stacklevel=2,
        )
    return file.getvalue()


def figure_of(chart: Chart) -> Figure:
    """Drawn, with margins that hold its labels. Charts that have the same kinds of label line up."""
    with _report_style():
        width, height = chart.width * _POINTS, chart.height * _POINTS
        figure = Figure((width / 72, height / 72), dpi=72, frameon=False)
        # While it is drawn, a chart sees about the room that it will have.
        ax = figure.add_axes((0.15, 0.2, 0.75, max(1 - 44 / height, 0.5)))
        ax.patch.set_visible(False)
        chart.draw(ax)
        _set_margins(ax, width, height)
    return figure


@contextmanager
def _report_style() -> Iterator[None]:
    with _DRAWING:
        if matplotlib.rcParams["font.family"] == [_FAMILY]:
            yield
            return
        with matplotlib.rc_context(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            parameters: dict[Any, Any] = matplotlib.rcParams
            dict.update(parameters, _parameters())  # validated once, and not for every chart
            yield


@cache
def _parameters() -> dict[str, Any]:
    for weight, name in ((400, "Regular"), (600, "Semibold"), (700, "Semibold")):
        entry = FontEntry(fname=str(font_file(SANS, name)), name=_FAMILY, weight=weight, size="scalable")
        fontManager.ttflist.append(entry)
    parameters = dict(dict.items(matplotlib.rcParamsDefault)) | dict(matplotlib.RcParams(_STYLE))
    return {key: value for key, value in parameters.items() if key not in ("backend", "date.epoch")}


def _set_margins(ax: Axes, width: float, height: float) -> None:
    """From the letters' widths, since matplotlib's layout engines would draw everything twice."""
    titles = [text for text in ax.get_children() if isinstance(text, Text) and text not in ax.texts]
    left = right = bottom = top = _EDGE
    if ax.axison:
        ax.set_position((0, 0, 0.75, ax.get_position().height))
        left += _extent(ax.get_yticklabels(which="both"))[0] + _TICK + _extent([ax.yaxis.label])[0]
        across, down = _extent(ax.get_xticklabels(which="both"))
        bottom += down + _TICK + _extent([ax.xaxis.label])[1]
        top += max(_extent(titles)[1], 10 if ax.get_legend() else 0) + 4
        right += min(across / 2, 12)
        left = max(left, right)
    beside = [text for text in ax.texts if isinstance(text, Annotation) and text.get_gid() == "beside"]
    if beside:
        right = max(right, _extent(beside)[0] + 8)
    if (legend := ax.get_legend()) and legend.get_gid() == "beside":
        right = max(right, _extent(legend.get_texts())[0] + 17)
    bars = [*ax.figure.axes[1:], *ax.child_axes]
    for bar in bars:
        right = _COLOUR_BAR + 3 * _TICK + _extent(bar.get_yticklabels())[0] + _extent([bar.yaxis.label])[0]
    inner = max(width - left - right, width / 5), max(height - bottom - top, height / 5)
    ax.set_position((left / width, bottom / height, inner[0] / width, inner[1] / height))
    for bar in bars:
        bar.set(axes_locator=None, box_aspect=None)
        bar.set_position(
            ((left + inner[0] + _TICK) / width, bottom / height, _COLOUR_BAR / width, inner[1] / height)
        )
    # Placing the labels here spares matplotlib from measuring every tick for it.
    ax.xaxis.set_label_coords(0.5, (_EDGE + _extent([ax.xaxis.label])[1] - 1 - bottom) / inner[1])
    ax.yaxis.set_label_coords((_extent([ax.yaxis.label])[0] - left) / inner[0], 0.5)
    for title in titles:
        title.set_x((1 - left) / inner[0])


def _extent(texts: Iterable[Text]) -> tuple[float, float]:
    """The largest width and height, in points."""
    sizes = [(0.0, 0.0)]
    for text in texts:
        if text.get_visible() and (lines := text.get_text().splitlines()):
            size = float(text.get_fontsize())
            wide, high = 1.05 * size * max(map(width_in_ems, lines)), _LINE * size * len(lines)
            sizes.append((high, wide) if text.get_rotation() % 180 else (wide, high))
    return max(wide for wide, _ in sizes), max(high for _, high in sizes)


def _compact(source: str) -> str:
    """Without what no viewer needs, and with text that keeps its width in a reader's own font."""
    source = re.sub(r"<defs>\s*<style.*?</defs>|<metadata>.*?</metadata>", "", source, flags=re.DOTALL)
    source = re.sub(r"<text ([^>]*)>([^<]*)", _held_text, source[source.index("<svg") :])
    source = re.sub(r"\s*<[^>]*>", lambda tag: _compact_tag(tag[0].lstrip()), source)
    while (bare := re.sub(r"<g>((?:(?!</?g[ >]).)*)</g>|<g/>", r"\1", source)) != source:
        source = bare
    return source.replace("<svg ", f'<svg font-family="{SANS_STACK}" stroke-linejoin="round" ', 1)


def _compact_tag(tag: str) -> str:
    tag = re.sub(r'(?<=<g) id="[^"]*"| transform="rotate\(-?0 [^"]*"', "", " ".join(tag.split()))
    return tag if "scale(" in tag or "matrix(" in tag else re.sub(r"(\.\d\d)\d+", r"\1", tag)


def _held_text(found: re.Match[str]) -> str:
    attributes = re.sub(rf"font-family: '{_FAMILY}'(; )?", "", found[1]).replace("weight: 700", "weight: 600")
    text, size = html.unescape(found[2]), re.search(r"font-size: ([\d.]+)", attributes)
    if size and len(text) > 5 and has_glyphs(text):
        length = width_in_ems(text) * float(size[1]) * (1.04 if "font-weight" in attributes else 1)
        attributes += f' textLength="{length:.1f}" lengthAdjust="spacingAndGlyphs"'
    return f"<text {attributes}>{found[2]}"


@lru_cache(4096)
def _font_for(text: str) -> str | None:
    """The report's own, or else a plain one on this machine that has every letter."""
    if has_glyphs(text):
        return str(font_file(SANS, "Regular"))
    plain = [
        font for font in fontManager.ttflist if font.style == "normal" and "Last Resort" not in font.name
    ]
    plain.sort(key=lambda font: (font.weight != 400, "Sans" not in font.name, font.name))
    letters = [ord(letter) for letter in text if letter != "\n"]
    return next(
        (font.fname for font in plain if all(map(get_font(font.fname).get_char_index, letters))), None
    )

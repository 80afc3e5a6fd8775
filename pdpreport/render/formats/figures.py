"""Every chart of the report as PNG and SVG, with an index."""

import re
import textwrap
import unicodedata
from dataclasses import replace

import pandas as pd
from matplotlib.axes import Axes

from pdpreport.base.words import one_line, unmarked
from pdpreport.base.zipping import zipped
from pdpreport.render.blocks import Chart, Section, walk
from pdpreport.render.figures import png, svg
from pdpreport.render.formats.curves_csv import csv_bytes
from pdpreport.render.publication import Publication

_DPI, _NAME_LETTERS = 300, 80
_LETTER_MM, _LINE_MM = 1.5, 3.6  # of a title


def write(publication: Publication) -> bytes:
    if publication.shown_detail == "brief":  # which has few charts
        publication = Publication(publication.review, detail="standard")
    charts = [
        (section.name if isinstance(section, Section) else "Summary", block)
        for sections in publication.sections.values()
        for section in sections
        for block in walk([section])
        if isinstance(block, Chart)
    ]
    files, index = dict[str, bytes](), []
    for number, (section, chart) in enumerate(charts, start=1):
        title = one_line(unmarked(chart.title))
        name, titled = f"{number:03}-{_slug(title)}", _with_title(chart, title)
        files |= {f"{name}.png": png(titled, _DPI), f"{name}.svg": svg(titled)}
        index.append((f"{name}.png", f"{name}.svg", section, title, unmarked(chart.description)))
    listing = pd.DataFrame(index, columns=["png", "svg", "section", "title", "description"])
    return zipped({"index.csv": csv_bytes(listing), **files})


def _with_title(chart: Chart, title: str) -> Chart:
    """On the pages a heading names it, and a file has none."""
    lines = textwrap.wrap(title, int(chart.width / _LETTER_MM), max_lines=3, placeholder="…")

    def draw(ax: Axes) -> None:
        chart.draw(ax)
        own = ax.get_title("left")
        ax.set_title("\n".join([*lines, own] if own and own not in title else lines), loc="left")

    return replace(chart, draw=draw, height=chart.height + _LINE_MM * len(lines))


def _slug(title: str) -> str:
    """Safe on every file system. The end of a title names its feature, so that is what is kept."""
    words = re.findall(
        r"[a-z0-9]+", unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    )
    return "-".join(words)[-_NAME_LETTERS:].strip("-")

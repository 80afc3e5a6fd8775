"""Every chart of the report as PNG and SVG, with an index."""

import re
import unicodedata

import pandas as pd

from pdpreport.base.zipping import zipped
from pdpreport.render.charts.specs import Chart
from pdpreport.render.blocks import leaves
from pdpreport.topics.outline import listed_sections, report_sections
from pdpreport.render.drawing.pictures import draw_whole
from pdpreport.render.drawing.png import png_bytes
from pdpreport.render.drawing.svg import svg_bytes
from pdpreport.render.formats.curves_csv import csv_bytes
from pdpreport.render.publication import Publication

_DPI, _NAME_LETTERS = 300, 80


def write(publication: Publication) -> bytes:
    review = publication.review
    is_brief = (
        publication.detail or review.explanation.config.report.detail
    ) == "brief"  # which has no chart
    sections = report_sections(review, "standard") if is_brief else publication.sections
    charts = [
        (section.listed_as, block)
        for section in listed_sections(sections.values())
        for block in leaves(section)
        if isinstance(block, Chart)
    ]
    files, index = dict[str, bytes](), []
    for number, (section, chart) in enumerate(charts, start=1):
        name, canvas = f"{number:03}-{_slug(chart.title)}", draw_whole(chart, with_title=True)
        files |= {
            f"{name}.png": png_bytes(canvas, _DPI),
            f"{name}.svg": svg_bytes(canvas, holds_lengths=True),
        }
        index.append((f"{name}.png", f"{name}.svg", section, chart.title, chart.shows))
    listing = pd.DataFrame(index, columns=["png", "svg", "section", "title", "description"])
    return zipped({"index.csv": csv_bytes(listing), **files})


def _slug(title: str) -> str:
    """Safe on every file system. The end of a title names its feature, so that is what is kept."""
    words = re.findall(
        r"[a-z0-9]+", unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    )
    return "-".join(words)[-_NAME_LETTERS:].strip("-")

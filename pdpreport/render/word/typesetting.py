"""Blocks as Word's paragraphs, tables and pictures."""

import io
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Mm, Pt, RGBColor
from PIL import Image, ImageOps

from pdpreport.base.words import printable, unmarked
from pdpreport.config.sections import image_bytes
from pdpreport.errors import PdpReportWarning
from pdpreport.render import blocks as b
from pdpreport.render.figures import png
from pdpreport.render.fonts import width_in_ems
from pdpreport.render.word import fields
from pdpreport.render.word.template import (
    BULLET,
    CELL,
    CODE,
    LEAD_IN,
    NOTE,
    NUMBER,
    QUOTE,
    TABLE,
    new_list,
    style_named,
)

_DPI = 220
_UNKNOWN_PAGE = "→"
_INK = {"good": "0A6B50", "warning": "8F5200", "bad": "A8261B", "neutral": "5B6773"}
_TINT = {"good": "EBF5F0", "warning": "FCF3E2", "bad": "FBEEEC", "neutral": "F1F4F7"}
_LINK = "14568C"
# In millimetres.
_EM, _CELL_MARGIN, _INDENT, _LABELS, _PIXEL, _TALLEST = 4.0, 2.5, 6.35, 26.0, 25.4 / 96, 113.0


@dataclass(frozen=True)
class Place:
    holder: Any  # the document's body, its header or footer, or a table's cell
    width: float  # in millimetres
    level: int = 1  # of the next heading
    style: str | None = None  # of its plain paragraphs
    depth: int = 0  # how many lists it lies in
    has_captions: bool = True


@dataclass
class Layout:
    document: Document
    _counts: Counter[str] = field(default_factory=Counter)
    _styles: dict[str, str | None] = field(default_factory=dict)
    _anchors: list[str] = field(default_factory=list)  # that wait for a paragraph

    def blocks(self, blocks: Sequence[b.Block], place: Place) -> None:
        for block in blocks:
            if not isinstance(block, b.Chart) and (anchor := getattr(block, "anchor", "")):
                self._anchors.append(anchor)
            self._block(block, place)

    def _block(self, block: b.Block, place: Place) -> None:
        match block:
            case b.FirstPage():
                self.blocks(block.blocks, replace(place, level=2, has_captions=False))
            case b.Section():
                self.paragraph(place, block.heading, "Heading 1")
                if block.kicker:
                    self.paragraph(place, block.kicker, NOTE).paragraph_format.keep_with_next = True
                self.blocks(block.blocks, replace(place, level=2))
            case b.Card():
                self._card(block, place)
            case b.Row() if all(isinstance(member, b.Chart) for member in block.blocks):
                self._figure([member for member in block.blocks if isinstance(member, b.Chart)], place)
            case b.Row():
                # Word's navigation passes over a heading in a table, so cards follow one another.
                self.blocks(block.blocks, place)
            case b.Chart():
                self._figure([block], place)
            case b.Title():
                self._title(block, place)
            case b.Heading():
                self.paragraph(place, block.text, f"Heading {place.level + block.depth}")
            case b.Paragraph():
                self.paragraph(place, block.text, place.style)
            case b.Note():
                self.paragraph(place, block.text, NOTE)
            case b.Code():
                self.paragraph(place, block.text, CODE)
            case b.Quote():
                self.blocks(block.blocks, replace(place, style=QUOTE))
            case b.Items():
                self._items(block, place)
            case b.Verdict():
                self._verdict(block, place)
            case b.Lines():
                self._lines([(b.soft(label), text) for label, text in block.lines], place)
            case b.Glossary():
                terms = [(b.strong(entry.term), entry.meaning) for entry in block.definitions]
                self._lines(terms, place)
            case b.Table():
                self._table(block, _widths(block, place.width), place)
            case b.Signatures():
                rows = [(["\n", name], "", "", "") for name in block.reviewers]
                self._table(b.Table(list(map(b.Column, block.TITLES)), rows), [place.width / 4] * 4, place)
            case b.Contents():
                self._contents(block, place)

    def paragraph(self, place: Place, text: b.Text, style: str | None = None) -> Any:
        paragraph = place.holder.add_paragraph()
        if style_id := style and self._style_id(style):
            paragraph._p.style = style_id
        if place.depth:
            paragraph.paragraph_format.left_indent = Mm(_INDENT * place.depth)
        while self._anchors:
            self._counts["bookmark"] += 1
            fields.add_bookmark(paragraph, self._anchors.pop(), self._counts["bookmark"])
        self._text(paragraph, text, place.width - _INDENT * place.depth)
        return paragraph

    def _style_id(self, name: str) -> str | None:
        if name not in self._styles:  # python-docx would search the styles for every paragraph
            self._styles[name] = getattr(style_named(self.document, name), "style_id", None)
        return self._styles[name]

    def _title(self, title: b.Title, place: Place) -> None:
        if title.logo.startswith("data:image/svg"):
            message = "The Word file has no logo, since that is an SVG. Give a PNG or a JPEG."
            warnings.warn(message, PdpReportWarning, stacklevel=2)
        elif title.logo:
            _add_image(self.paragraph(place, ""), b.Picture(title.logo, "Logo"), 45, 14)
        self.paragraph(place, title.text, "Title")
        self.paragraph(place, title.dateline, "Subtitle")

    def _verdict(self, verdict: b.Verdict, place: Place) -> None:
        headline = self.paragraph(place, b.Badge(verdict.headline, verdict.tone), LEAD_IN)
        headline.runs[-1].bold, headline.runs[-1].font.size = True, Pt(14)
        for paragraph in [headline, *(self.paragraph(place, line) for line in verdict.lines)]:
            fields.box(paragraph, _INK[verdict.tone], _TINT[verdict.tone])

    def _card(self, card: b.Card, place: Place) -> None:
        if card.heading:
            self.paragraph(place, card.heading, f"Heading {place.level}")
            place = replace(place, level=place.level + 1)
        if row := card.side_by_side:
            (cells,) = self._grid(place, [place.width / 2] * 2, 1, None)
            for block, cell in zip(row.blocks, cells, strict=True):
                self.blocks([block], cell)
                _drop_first_paragraph(cell)
        else:
            self.blocks(card.blocks, place)

    def _items(self, items: b.Items, place: Place) -> None:
        is_plain = not (items.numbered or place.depth)  # so a template's own bullet applies
        number = None if is_plain else new_list(self.document, items.numbered, place.depth, items.start)
        for item in items.items:
            rest = list(item.blocks) if isinstance(item, b.Item) else [b.Paragraph(item)]
            text = rest.pop(0).text if rest and isinstance(rest[0], b.Paragraph) else ""  # type: ignore[union-attr]
            style = NUMBER if items.numbered else BULLET
            paragraph = self.paragraph(replace(place, depth=0), text, style)
            if number is not None:
                numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
                numbering.get_or_add_ilvl().val, numbering.get_or_add_numId().val = (
                    min(place.depth, 8),
                    number,
                )
            self.blocks(rest, replace(place, depth=place.depth + 1))

    def _figure(self, charts: Sequence[b.Chart], place: Place) -> None:
        paragraph = self.paragraph(place, "", CELL)
        paragraph.paragraph_format.keep_with_next = True
        scale = min(1, 0.99 * place.width / sum(chart.width for chart in charts))
        for chart in charts:
            self._text(paragraph, chart, chart.width * scale)
        if not place.has_captions:
            return
        self._counts["figure"] += 1
        caption = self.paragraph(place, "Figure ", "Caption")
        fields.add_field(caption, "SEQ Figure \\* ARABIC", str(self._counts["figure"]))
        self._text(caption, ". " + "; ".join(chart.title for chart in charts), place.width)

    def _grid(self, place: Place, widths: Sequence[float], rows: int, style: str | None) -> list[list[Place]]:
        table = place.holder.add_table(rows, len(widths))
        table.autofit, table._tbl.tblStyle_val = False, style and self._style_id(style)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Mm(width)
        grid = []
        for row in table.rows:
            row._tr.get_or_add_trPr().append(fields.element("cantSplit"))
            cells = list(zip(row.cells, widths, strict=True))
            for cell, width in cells:
                cell.width = Mm(width)
            grid.append([Place(cell, width - _CELL_MARGIN, place.level) for cell, width in cells])
        return grid

    def _lines(self, lines: Sequence[tuple[b.Text, b.Text]], place: Place) -> None:
        labels = min(_LABELS, place.width / 4)
        self._table(b.Table([b.Column("")] * 2, lines), [labels, place.width - labels], place)

    def _table(self, table: b.Table, widths: Sequence[float], place: Place) -> None:
        has_head = any(b.plain_text(column.title) for column in table.columns)
        head = [[b.strong(column.title) for column in table.columns]] if has_head else []
        rows = [*head, *table.rows]
        grid = self._grid(place, widths, len(rows), TABLE)
        for row, cells in zip(rows, grid, strict=True):
            for text, cell, column in zip(row, cells, table.columns, strict=True):
                if column.holds == "page" and isinstance(text, b.PageLink):
                    paragraph = self.paragraph(cell, "", CELL)
                    _add_page_number(paragraph, text.anchor)
                else:
                    paragraph = self.paragraph(cell, text, CELL)
                if column.holds in ("number", "page"):
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                paragraph.paragraph_format.keep_with_next = (has_head and cells is grid[0]) or None
                _drop_first_paragraph(cell)
        if has_head:
            grid[0][0].holder._tc.getparent().get_or_add_trPr().append(fields.element("tblHeader"))
        self.paragraph(place, "", CELL).paragraph_format.line_spacing = Mm(1)  # or two tables would join

    def _contents(self, contents: b.Contents, place: Place) -> None:
        """Kept whole. A page break would leave a page nearly empty when the first one runs over."""
        self.paragraph(place, "Contents", LEAD_IN).paragraph_format.space_before = Pt(20)
        for number, (link, heading) in enumerate(contents.entries):
            paragraph = self.paragraph(place, "", "toc 1")
            paragraph.paragraph_format.keep_with_next = number + 1 < len(contents.entries)
            stops = paragraph.paragraph_format.tab_stops
            stops.add_tab_stop(Mm(place.width), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
            if not number:
                fields.open_field(paragraph, 'TOC \\o "1-1" \\h \\z')
            self._text(paragraph, b.Link(f"{heading or link.text}\t", link.anchor), place.width)
            _add_page_number(paragraph, link.anchor)
        fields.close_field(paragraph)

    def _text(self, paragraph: Any, text: b.Text, width: float, **font: Any) -> None:
        match text:
            case "":
                pass
            case str():
                run = paragraph.add_run(printable(unmarked(text)))
                if colour := font.pop("colour", None):
                    run.font.color.rgb = RGBColor.from_string(colour)
                for name, value in font.items():
                    setattr(run.font, name, value)
            case b.Styled():
                looks: dict[str, dict[str, Any]] = {
                    "strong": {"bold": True},
                    "emphasis": {"italic": True},
                    "soft": {"colour": _INK["neutral"]},
                    "code": {"name": "Consolas"},
                }
                self._text(paragraph, text.text, width, **font | looks[text.style])
            case b.Badge():
                self._text(paragraph, text.text, width, bold=text.tone != "neutral", colour=_INK[text.tone])
            case b.Term():
                self._text(paragraph, text.text, width, **font)
            case b.Link():
                with fields.linking(paragraph, text.anchor):
                    self._text(paragraph, text.text, width, **font | {"colour": _LINK})
            case b.WebLink():
                with fields.linking(paragraph, url=text.url):
                    self._text(paragraph, text.text, width, **font | {"colour": _LINK, "underline": True})
            case b.PageLink():
                self._text(paragraph, b.Link("Page\xa0", text.anchor), width)
                _add_page_number(paragraph, text.anchor)
            case b.Picture():
                _add_image(paragraph, text, width, _TALLEST)
            case b.Chart():
                with fields.linking(paragraph, text.anchor):
                    _add_picture(paragraph, png(text, _DPI), min(text.width, width), text.alt)
            case _:
                for part in text:
                    self._text(paragraph, part, width, **font)


def _add_page_number(paragraph: Any, anchor: str) -> None:
    with fields.linking(paragraph, anchor):
        fields.add_field(paragraph, f"PAGEREF {fields.bookmark_name(anchor)} \\h", _UNKNOWN_PAGE)


def _add_image(paragraph: Any, picture: b.Picture, widest: float, tallest: float) -> None:
    """A JPEG is saved again: Word ignores its orientation, and python-docx knows only some kinds."""
    content = image_bytes(picture.url)
    with Image.open(io.BytesIO(content)) as image:
        upright = image if image.format == "PNG" else ImageOps.exif_transpose(image).convert("RGB")
        if upright is not image:
            upright.save(file := io.BytesIO(), "JPEG", quality=92)
            content = file.getvalue()
        width = min(upright.width * _PIXEL, widest, tallest * upright.width / upright.height)
    _add_picture(paragraph, content, width, printable(picture.description))


def _add_picture(paragraph: Any, content: bytes, width: float, description: str) -> None:
    shape = paragraph.add_run().add_picture(io.BytesIO(content), width=Mm(max(width, 1)))
    shape._inline.docPr.set("descr", description)
    shape._inline.attrib.update({"distL": "0", "distR": "0"})  # or LibreOffice pads it


def _drop_first_paragraph(cell: Place) -> None:
    """A new cell comes with an empty one."""
    first, *others = cell.holder.paragraphs
    if others:
        first._p.getparent().remove(first._p)


def _charts(text: b.Text) -> Iterator[b.Chart]:
    if isinstance(text, b.Chart):
        yield text
    elif isinstance(text, list | tuple):
        yield from (chart for part in text for chart in _charts(part))


def _widths(table: b.Table, width: float) -> list[float]:
    """As a browser shares them out, which not every word processor does: each column has room for its
    longest word, and a part of the rest by its longest line."""
    least, most = [], []
    for column, *cells in zip(table.columns, *table.rows, strict=True):
        lines = [line for cell in cells for line in b.plain_text(cell).split("\n")]
        words = lines if column.holds == "number" else " ".join(lines).split(" ")
        longest = max(map(width_in_ems, ["000", *words, *b.plain_text(column.title).split()]))
        least.append(max([_EM * min(longest, 12), *(chart.width for chart in _charts(cells))]) + _CELL_MARGIN)
        most.append(_EM * max(map(width_in_ems, lines), default=0) + _CELL_MARGIN)
    wanted = np.maximum(np.array(most) - least, 0) + 3
    widths = least + wanted / wanted.sum() * max(width - sum(least), 0)
    return list(map(float, widths * width / widths.sum()))

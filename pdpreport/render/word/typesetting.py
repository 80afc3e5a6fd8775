"""Blocks as Word's paragraphs, tables and pictures."""

import base64
import io
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Mm, RGBColor

from pdpreport.base.words import one_line, printable
from pdpreport.errors import PdpReportWarning
from pdpreport.render.charts.specs import Chart
from pdpreport.render.blocks import (
    Block,
    Box,
    Heading,
    Image,
    Items,
    Key,
    Paragraph,
    Span,
    Table,
    Text,
    leaves,
    plain_text,
)
from pdpreport.render.drawing.canvas import Canvas
from pdpreport.render.drawing.pictures import draw, draw_whole
from pdpreport.render.drawing.png import png_bytes
from pdpreport.render.word.fields import (
    add_bookmark,
    add_field,
    bookmark_name,
    close_field,
    element,
    linking,
    open_field,
)
from pdpreport.render.word.template import BULLET, CELL, LEAD_IN, NOTE, TABLE, style_named

_DPI = 220
_UNKNOWN_PAGE = "→"
_HEADINGS = {1: "Title", 2: "Heading 1", 3: "Heading 2"}
_PARAGRAPHS = {
    "dateline": "Subtitle",
    "minor": LEAD_IN,
    "kicker": LEAD_IN,
    **dict.fromkeys(("small", "meta", "soft", "caption"), NOTE),
}
_COLOURS = {
    "serious": "A8261B",
    "high": "A8261B",
    "caution": "8F5200",
    "moderate": "8F5200",
    "passed": "0A6B50",
    "soft": "566370",
    "aside": "566370",
}
_LINK = "14568C"
_MM_PER_LETTER = 1.9


@dataclass(frozen=True)
class Place:
    """The document's body or a table's cell, with its width in millimetres."""

    holder: Any
    width: float


@dataclass
class Layout:
    document: Document
    sections: Sequence[Box]  # for the contents
    _counts: Counter[str] = field(default_factory=Counter)
    _anchors: list[str] = field(default_factory=list)  # that wait for a paragraph
    _heading: str = ""
    _starts_page: bool = False
    _styles: dict[str, Any] = field(default_factory=dict)

    def block(self, block: Block, place: Place) -> None:
        match block:
            case Box():
                self._box(block, place)
            case Heading():
                self._heading = block.text
                self.paragraph(place, block.text, _HEADINGS[block.level])
            case Paragraph(style="steps") | Key():  # each figure has its own legend
                pass
            case Paragraph():
                paragraph = self.paragraph(place, block.text, _PARAGRAPHS.get(block.style))
                paragraph.paragraph_format.keep_with_next = block.style in ("meta", "headline") or None
            case Items():
                for item in block.items:
                    self.paragraph(place, item, BULLET)
            case Table():
                self._table(block, place)
            case Chart():
                paragraph = self.paragraph(place, "", CELL)
                paragraph.paragraph_format.keep_with_next = True
                self._picture(paragraph, draw_whole(block), block.alt, place.width)
                self._caption(place, "Figure", block.title)
            case _:
                self.paragraph(place, block, CELL)

    def paragraph(self, place: Place, text: Text, style: str | None = None) -> Any:
        paragraph = place.holder.add_paragraph()
        if style_id := style and self._style_id(style):
            paragraph._p.style = style_id
        if self._starts_page:
            paragraph.paragraph_format.page_break_before, self._starts_page = True, False
        while self._anchors:
            self._counts["bookmark"] += 1
            add_bookmark(paragraph, self._anchors.pop(), self._counts["bookmark"])
        self._text(paragraph, text, place.width)
        return paragraph

    def _style_id(self, name: str) -> str | None:
        if name not in self._styles:  # python-docx would search the styles for every paragraph
            self._styles[name] = getattr(style_named(self.document, name), "style_id", None)
        found: str | None = self._styles[name]
        return found

    def _box(self, box: Box, place: Place) -> None:
        roles = box.style.split()
        self._anchors += [box.anchor] * bool(box.anchor)
        self._starts_page |= "new-page" in roles or "contents" in roles
        has_headings = any(isinstance(each, Heading) for each in leaves(box))
        if "contents" in roles:
            self._contents(place)
        elif {"pair", "drivers"} & set(roles) and not has_headings:
            self._side_by_side(box.blocks, place)
        else:
            # Word's navigation passes over a heading in a table, so cards follow one another.
            for block in box.blocks:
                (self._card if "pair" in roles else self.block)(block, place)

    def _card(self, card: Block, place: Place) -> None:
        """Its heading, and then its chart beside its words."""
        assert isinstance(card, Box)
        charts = [each for each in card.blocks if isinstance(each, Chart)]
        first = [
            each for each in card.blocks if isinstance(each, Heading) or getattr(each, "style", "") == "meta"
        ]
        words = [each for each in card.blocks if not any(each is other for other in (*first, *charts))]
        beside = Box("pair", [Box("", charts), Box("", words)]) if charts else Box("", words)
        self.block(replace(card, blocks=[*first, beside]), place)

    def _side_by_side(self, blocks: Sequence[Block], place: Place) -> None:
        (cells,) = self._grid(place, [place.width / len(blocks)] * len(blocks), 1, None)
        for block, cell in zip(blocks, cells, strict=True):
            self.block(block, cell)
            _drop_first_paragraph(cell)

    def _grid(self, place: Place, widths: Sequence[float], rows: int, style: str | None) -> list[list[Place]]:
        table = place.holder.add_table(rows, len(widths))
        table.autofit, table._tbl.tblStyle_val = False, style and self._style_id(style)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Mm(width)
        grid = []
        for row in table.rows:
            row._tr.get_or_add_trPr().append(element("cantSplit"))
            grid.append([Place(cell, width - 4) for cell, width in zip(row.cells, widths, strict=True)])
            for cell, width in zip(grid[-1], widths, strict=True):
                cell.holder.width = Mm(width)
        return grid

    def _table(self, table: Table, place: Place) -> None:
        has_head, is_numbers = any(each.title for each in table.columns), "numbers" in table.style
        if has_head and "signatures" not in table.style:
            self._caption(place, "Table", self._heading).paragraph_format.keep_with_next = True
        rows = [[[Span(each.title, "strong") for each in table.columns]] * has_head, table.rows]
        lines: list[Sequence[Text]] = [line for part in rows for line in part]
        grid = self._grid(place, _widths(table, place.width), len(lines), TABLE)
        for number, (line, cells) in enumerate(zip(lines, grid, strict=True)):
            for at, (text, cell, column) in enumerate(zip(line, cells, table.columns, strict=True)):
                is_head = table.row_heads and not at and isinstance(text, str)
                paragraph = self.paragraph(cell, Span(str(text), "strong") if is_head else text, CELL)
                if (is_numbers and at) or {"right", "page"} & set(column.style.split()):
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                if "signatures" in table.style and number:
                    paragraph.paragraph_format.space_before = Mm(6)
                paragraph.paragraph_format.keep_with_next = (has_head and not number) or None
                _drop_first_paragraph(cell)
        if has_head:
            grid[0][0].holder._tc.getparent().get_or_add_trPr().append(element("tblHeader"))
        self.paragraph(place, "", CELL).paragraph_format.line_spacing = Mm(1)  # or two tables would join

    def _caption(self, place: Place, kind: str, text: str) -> Any:
        self._counts[kind] += 1
        paragraph = self.paragraph(place, f"{kind} ", "Caption")
        add_field(paragraph, f"SEQ {kind} \\* ARABIC", str(self._counts[kind]))
        self._text(paragraph, f". {text}", place.width)
        return paragraph

    def _contents(self, place: Place) -> None:
        self.paragraph(place, "Contents", LEAD_IN)
        for number, section in enumerate(self.sections):
            paragraph = self.paragraph(place, "", "toc 1")
            paragraph.paragraph_format.tab_stops.add_tab_stop(
                Mm(place.width), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS
            )
            if not number:
                open_field(paragraph, 'TOC \\o "1-1" \\h \\z')
            self._text(
                paragraph,
                [Span(f"{section.listed_as}\t", "", section.anchor), Span("", "", section.anchor)],
                place.width,
            )
        close_field(paragraph)

    def _text(self, paragraph: Any, text: Text, width: float) -> None:
        match text:
            case str():
                if text:
                    paragraph.add_run(printable(text))
            case Image():
                with linking(paragraph, text.target):
                    self._image(paragraph, text, width)
            case Span():
                with linking(paragraph, text.target):
                    self._span(paragraph, text)
            case _:
                for each in text:
                    self._text(paragraph, each, width)

    def _span(self, paragraph: Any, span: Span) -> None:
        roles = span.style.split()
        if span.text:
            run = paragraph.add_run(printable(span.text))
            run.bold = False if "aside" in roles else bool({"strong", "serious", "term"} & set(roles)) or None
            if colour := next((_COLOURS[role] for role in roles if role in _COLOURS), span.target and _LINK):
                run.font.color.rgb = RGBColor.from_string(colour)
        elif span.target:
            add_field(paragraph, f"PAGEREF {bookmark_name(span.target)} \\h", _UNKNOWN_PAGE)

    def _image(self, paragraph: Any, image: Image, width: float) -> None:
        if not isinstance(image.picture, str):
            self._picture(paragraph, draw(image.picture), image.alt, width)
        elif image.picture.startswith("data:image/svg"):
            warnings.warn(
                "The Word file has no logo, since that is an SVG. Give a PNG or a JPEG.",
                PdpReportWarning,
                stacklevel=2,
            )
        else:
            content = io.BytesIO(base64.b64decode(image.picture.partition(",")[2]))
            shape = paragraph.add_run().add_picture(content, height=Mm(14))
            shape._inline.docPr.set("descr", image.alt)

    def _picture(self, paragraph: Any, canvas: Canvas, alt: str, width: float) -> None:
        shape = paragraph.add_run().add_picture(
            io.BytesIO(png_bytes(canvas, _DPI)), width=Mm(min(canvas.width, width))
        )
        shape._inline.docPr.set("descr", one_line(alt))


def _drop_first_paragraph(cell: Place) -> None:
    """A new cell comes with an empty one."""
    first, *others = cell.holder.paragraphs
    if others:
        first._p.getparent().remove(first._p)


def _widths(table: Table, width: float) -> list[float]:
    """Each column has room for its longest word, and a share of the rest by the length of its text."""
    least, wanted = [], []
    for column, *cells in zip(table.columns, *table.rows, strict=True):
        texts = list(map(plain_text, cells))
        longest = max(map(len, " ".join([column.title, "000", *texts]).split()))
        pictures = (getattr(each.picture, "width", 0) for each in cells if isinstance(each, Image))
        least.append(4.5 + max([_MM_PER_LETTER * min(longest, 24), *pictures]))
        wanted.append(1 + max(_MM_PER_LETTER * max(map(len, texts), default=0) + 3 - least[-1], 0))
    spare = np.array(wanted) if "signatures" not in table.style else np.ones(len(wanted))
    widths = np.array(least) + spare / spare.sum() * max(width - sum(least), 0)
    return list(map(float, widths * width / widths.sum()))

"""Blocks as HTML, for the browser, the PDF and the email."""

from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import escape

from pdpreport.base.words import printable
from pdpreport.render.charts.specs import Chart, Picture
from pdpreport.render.document.blocks import (
    Bar,
    Block,
    Box,
    Heading,
    Image,
    Items,
    Paragraph,
    Span,
    Table,
    Text,
)

_INLINE_TAGS = {"strong": "b", "term": "i"}


@dataclass(frozen=True)
class Html:
    url: Callable[[Picture], str]
    paged: bool = False
    # The attribute that styles an element, given its tag and its style.
    styled: Callable[[str, str], dict[str, str]] = lambda tag, style: {"class": style}

    def block(self, block: Block) -> str:
        match block:
            case Box():
                return self._tag(
                    block.role, block.style, "\n".join(map(self.block, block.blocks)), id=block.anchor
                )
            case Heading():
                return self._tag(f"h{block.level}", block.style, self._text(block.text))
            case Paragraph():
                # When a last line fits but for a trailing space, WeasyPrint breaks it after its first word.
                return self._tag("p", block.style, self._text(block.text).rstrip())
            case Items():
                items = "".join(self._tag("li", "", self._text(item)) for item in block.items)
                return self._tag("ol" if block.numbered else "ul", block.style, items)
            case Table():
                return self._table(block)
            case Image():
                source = block.picture if isinstance(block.picture, str) else self.url(block.picture)
                return self._tag("img", block.style, None, src=source, alt=block.alt)
            case Chart():
                return self._figure(block)
        return self._text(block)

    def _text(self, text: Text) -> str:
        match text:
            case str():
                return str(escape(printable(text)))
            case Bar():
                return f'<div class="size" style="width: {text.percent}%"></div>'
            case Span(target=""):
                tag = _INLINE_TAGS.get(text.style, "span")
                return self._tag(tag, text.style * (tag == "span"), self._text(text.text))
            case Span():
                # On a screen a name_like_this may break after an underscore. In a PDF that spoils searching.
                mark = "_<wbr>" if text.style == "name" and not self.paged else "_"
                return self._tag("a", "", self._text(text.text).replace("_", mark), href=f"#{text.target}")
        return "".join(map(self._text, text))

    def _table(self, table: Table) -> str:
        columns = {at: each for at, each in enumerate(table.columns) if self.paged or each.style != "page"}

        def cell(text: Text, at: int) -> str:
            if at or not table.row_heads:
                return self._tag("td", columns[at].style, self._text(text))
            style, text = (
                (text.style, text.text) if isinstance(text, Span) and not text.target else ("", text)
            )
            return self._tag("th", style, self._text(text), scope="row")

        head = "".join(
            self._tag("th", each.title_style, self._text(each.title), scope="col")
            for each in columns.values()
        )
        head = f"<thead><tr>{head}</tr></thead>" * any(each.title for each in table.columns)
        rows = "\n".join(f"<tr>{''.join(cell(row[at], at) for at in columns)}</tr>" for row in table.rows)
        return self._tag("table", table.style, f"{head}<tbody>{rows}</tbody>")

    def _figure(self, chart: Chart) -> str:
        above, below = (
            self._tag("div", side, self._text(text)) * bool(text)
            for side, text in (("above", chart.above), ("below", chart.below))
        )
        legend = " ".join(
            f"<span>{self.block(Image(swatch, f'{swatch.look.description}:'))}&nbsp;{self._text(name)}</span>"
            for swatch, name in chart.legend
        )
        parts = (
            above
            + self.block(Image(chart.picture, chart.alt))
            + below
            + self._tag("figcaption", "", legend) * bool(legend)
        )
        return f'<figure style="width: {getattr(chart.picture, "width", "")}mm">{parts}</figure>'

    def _tag(self, tag: str, style: str, content: str | None, **more: str) -> str:
        given = self.styled(tag, style.strip()) | more
        attributes = "".join(f' {name}="{self._text(value)}"' for name, value in given.items() if value)
        return f"<{tag}{attributes}>" + ("" if content is None else f"{content}</{tag}>")

"""Blocks as HTML, for the browser, the PDF and the email."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import escape

from pdpreport.base.words import printable
from pdpreport.render.charts.specs import HALF, Chart, Picture, Swatch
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
)

_INLINE_TAGS = {"strong": "b", "term": "i"}
_PIXELS_PER_MM = 4.25  # at which a chart's text is 11 px high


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
            case Paragraph(style="steps") if self.paged:
                return ""
            case Key():
                return self._tag("p", "key", self._legend(block.legend))
            case Paragraph():
                # When a last line fits but for a trailing space, WeasyPrint breaks it after its first word.
                return self._tag("p", block.style, self._text(block.text).rstrip())
            case Items():
                items = "".join(self._tag("li", "", self._text(item)) for item in block.items)
                return self._tag("ol" if block.numbered else "ul", block.style, items)
            case Table():
                return self._table(block)
            case Chart():
                return self._figure(block)
        return self._text(block)

    def _text(self, text: Text) -> str:
        match text:
            case str():
                return str(escape(printable(text)))
            case Image():
                source = text.picture if isinstance(text.picture, str) else self.url(text.picture)
                image = self._tag("img", text.style, None, src=source, alt=text.alt)
                return self._tag("a", "", image, href=f"#{text.target}") if text.target else image
            case Span(target=""):
                tag = _INLINE_TAGS.get(text.style, "span")
                return self._tag(tag, text.style * (tag == "span"), self._text(text.text))
            case Span():
                # In a narrow column, a name_like_this breaks after an underscore.
                mark = "_<wbr>" if text.style.startswith("name") else "_"
                return self._tag(
                    "a", text.style, self._text(text.text).replace("_", mark), href=f"#{text.target}"
                )
        return "".join(map(self._text, text))

    def _table(self, table: Table) -> str:
        columns = {at: each for at, each in enumerate(table.columns) if self.paged or each.style != "page"}

        def cell(text: Text, at: int) -> str:
            if at or not table.row_heads:
                return self._tag("td", columns[at].style, self._text(text))
            return self._tag("th", "", self._text(text), scope="row")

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
        caption = self._legend([each for each in chart.legend if each[1] not in chart.keyed]) + self._text(
            f" {chart.key}" * bool(chart.key)
        )
        width = getattr(chart.picture, "width", 0)
        parts = (
            above
            + self.block(Image(chart.picture, chart.alt))
            + below
            + self._tag("figcaption", "", caption) * bool(caption)
        )
        if width <= HALF:
            return f'<figure style="width: {width:g}mm">{parts}</figure>'
        style = f"width: {width:g}mm; --least: {_PIXELS_PER_MM * width:.0f}px"
        return f'<figure class="wide" style="{style}">{parts}</figure>'

    def _legend(self, legend: Sequence[tuple[Swatch, str]]) -> str:
        return " ".join(
            f"<span>{self.block(Image(swatch, f'{swatch.look.description}:'))}&nbsp;{self._text(name)}</span>"
            for swatch, name in legend
        )

    def _tag(self, tag: str, style: str, content: str | None, **more: str) -> str:
        given = self.styled(tag, style.strip()) | more
        attributes = "".join(f' {name}="{self._text(value)}"' for name, value in given.items() if value)
        return f"<{tag}{attributes}>" + ("" if content is None else f"{content}</{tag}>")

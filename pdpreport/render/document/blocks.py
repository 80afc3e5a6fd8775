"""What a document is made of. A `style` names a part's role, which a format may show or ignore."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal

from pdpreport.render.charts.specs import Chart, Picture, Swatch


@dataclass(frozen=True)
class Span:
    text: str
    style: str  # such as "strong" or "soft"
    target: str = ""  # the anchor that it links to; without text, it stands for that page's number


@dataclass(frozen=True)
class Image:
    picture: Picture | str  # or a data URL
    alt: str
    style: str = ""
    target: str = ""  # the anchor that it links to


Text = str | Span | Image | Sequence["Text"]


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    style: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: str = ""


@dataclass(frozen=True)
class Items:
    items: Sequence[Text]
    numbered: bool = False
    style: str = ""


@dataclass(frozen=True)
class Column:
    title: str = ""
    style: str = ""  # "page" holds page numbers, and is left out where there are no pages
    title_style: str = ""


@dataclass(frozen=True)
class Table:
    """Without titles, it has no head. With `row_heads`, each row is named by its first cell."""

    style: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Text]]
    row_heads: bool = False


@dataclass(frozen=True)
class Key:
    """What the marks in the charts that follow mean."""

    legend: Sequence[tuple[Swatch, str]]


@dataclass(frozen=True)
class Box:
    """Blocks that belong together: on one page if "whole", side by side if "columns"."""

    style: str
    blocks: Sequence["Block"]
    anchor: str = ""
    role: Literal["div", "section", "article", "header"] = "div"
    listed_as: str = ""  # a section's name in the contents


Block = Heading | Paragraph | Items | Table | Image | Chart | Key | Box | Span


def box(style: str, *parts: Any, **more: Any) -> Box:
    """Lists among the parts are unpacked and empty parts dropped, so a part may be `condition and block`."""
    blocks = [block for part in parts for block in (part if isinstance(part, list) else [part])]
    return Box(style, [block for block in blocks if block], **more)


def plain_text(text: Text) -> str:
    if isinstance(text, str | Span | Image):
        return text if isinstance(text, str) else getattr(text, "text", "")
    return "".join(map(plain_text, text))


def leaves(block: Block, without: str | None = None) -> Iterator[Block]:
    """All but the boxes, in reading order. A box of the style `without` is passed over."""
    if not isinstance(block, Box):
        yield block
    elif block.style != without:
        yield from (leaf for inner in block.blocks for leaf in leaves(inner, without))


def texts_in(block: Block) -> Iterator[Text]:
    """All that a reader of it sees as text, and the pictures among that text."""
    for leaf in leaves(block):
        match leaf:
            case Heading() | Paragraph():
                yield leaf.text
            case Items():
                yield from leaf.items
            case Table():
                yield from (column.title for column in leaf.columns)
                yield from chain(*leaf.rows)
            case Chart():
                yield from (leaf.above, leaf.below, *(name for _, name in leaf.legend))
            case Key():
                yield from (name for _, name in leaf.legend)
            case Span() | Image():
                yield leaf

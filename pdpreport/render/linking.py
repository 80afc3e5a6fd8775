"""Turn the marked mentions of features into links, and keep every link to a place that the document has."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from pdpreport.base.words import mentions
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
)


def feature_anchor(rank: int) -> str:
    return f"feature-{rank}"


def anchors_in(block: Block) -> Iterator[str]:
    if isinstance(block, Box):
        yield block.anchor
        yield from (anchor for inner in block.blocks for anchor in anchors_in(inner))


def unmarked(text: str) -> str:
    return "".join(piece for piece, _ in mentions(text))


def linked(block: Any, anchors: Collection[str], inside: str = "") -> Any:
    """A feature does not link to itself. A link to what is left out leads to the overview."""

    def target(anchor: str) -> str:
        return anchor if anchor in anchors or not anchor else "overview" * ("overview" in anchors)

    def pieces(marked: str) -> list[tuple[str, str]]:
        found = ((piece, target(feature_anchor(rank)) if rank else "") for piece, rank in mentions(marked))
        return [(piece, to * (to != inside)) for piece, to in found]

    def text(given: Text) -> Text:
        if isinstance(given, str):
            return [Span(piece, "mention", to) if to else piece for piece, to in pieces(given)]
        if isinstance(given, Span) and given.style == "strong" and not given.target:
            return [Span(piece, "strong", to) for piece, to in pieces(given.text)]
        if isinstance(given, Span):
            return Span(unmarked(given.text), given.style, target(given.target))
        if isinstance(given, Image):
            return replace(given, alt=unmarked(given.alt), target=target(given.target))
        return [text(each) for each in given]

    match block:
        case Box():
            return replace(
                block, blocks=[linked(each, anchors, block.anchor or inside) for each in block.blocks]
            )
        case Heading():
            return replace(block, text=unmarked(block.text))
        case Paragraph():
            return replace(block, text=text(block.text))
        case Items():
            return replace(block, items=list(map(text, block.items)))
        case Table():
            return replace(block, rows=[list(map(text, row)) for row in block.rows])
        case Chart():
            return replace(
                block,
                title=unmarked(block.title),
                shows=unmarked(block.shows),
                legend=[(swatch, unmarked(name)) for swatch, name in block.legend],
            )
    return block if isinstance(block, Key) else text(block)

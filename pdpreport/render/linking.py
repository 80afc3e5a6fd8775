"""Turn the mentions of features into links, and keep every link to a place that the document has."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pdpreport.base.words import mentions, unmarked
from pdpreport.render import blocks as b


def rewritten(part: Any, rewrite: Callable[[Any], b.Text]) -> Any:
    """Blocks or text, with each string and link of the running text rewritten, in reading order."""

    def within(*names: str) -> Any:
        return replace(part, **{name: rewritten(getattr(part, name), rewrite) for name in names})

    match part:
        case str() | b.Link() | b.PageLink() | b.Chart():
            return rewrite(part)
        case list() | tuple():
            return [rewritten(member, rewrite) for member in part]
        case b.Paragraph() | b.Note() | b.Styled():
            return within("text")
        case b.Title():
            return within("dateline")
        case b.Items():
            return within("items")
        case b.Lines() | b.Verdict():
            return within("lines")
        case b.Column():
            return within("title")
        case b.Table():
            return within("columns", "rows")
        case b.Index():
            return within("links")
        case b.Section() | b.FirstPage() | b.Card() | b.Row() | b.Quote() | b.Item():
            return within("blocks")
    return part


def linked(sections: Mapping[str, Sequence[b.Block]]) -> dict[str, list[b.Block]]:
    every = (block for blocks in sections.values() for block in b.walk(blocks))
    anchors = {getattr(block, "anchor", "") for block in every if not isinstance(block, b.Chart)} - {""}
    return {name: [_linked(block, anchors, "") for block in blocks] for name, blocks in sections.items()}


def _linked(block: Any, anchors: Collection[str], inside: str) -> Any:
    """Nothing links to where it stands. A link to a feature that has no card leads to the overview."""
    if isinstance(block, b.Section | b.FirstPage | b.Card | b.Row):
        here = getattr(block, "anchor", "") or inside
        return replace(block, blocks=[_linked(inner, anchors, here) for inner in block.blocks])

    def target(anchor: str) -> str:
        if anchor not in anchors and anchor.startswith("feature-"):
            anchor = "overview"
        return anchor if anchor in anchors and anchor != inside else ""

    def link(words: str, anchor: str) -> b.Text:
        return b.Link(unmarked(words), target(anchor)) if target(anchor) else unmarked(words)

    def rewrite(part: str | b.Link | b.PageLink | b.Chart) -> b.Text:
        match part:
            case b.Term():
                return part
            case b.Link():
                return link(part.text, part.anchor)
            case b.PageLink():
                return b.PageLink(target(part.anchor)) if target(part.anchor) else ""
            case b.Chart():
                return replace(part, anchor=target(part.anchor))
        return [link(words, b.feature_anchor(rank)) if rank else words for words, rank in mentions(part)]

    return rewritten(block, rewrite)

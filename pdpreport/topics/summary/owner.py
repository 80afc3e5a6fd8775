"""The owner's own sections: their Markdown as blocks, and their lines in the record."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pdpreport.base.words import one_line, printable
from pdpreport.config.config_file import Detail
from pdpreport.config.sections import OwnerSection, parse_markdown
from pdpreport.render.blocks import (
    Block,
    Code,
    Column,
    Heading,
    Item,
    Items,
    Link,
    Paragraph,
    Picture,
    Quote,
    Section,
    Styled,
    Table,
    Text,
    WebLink,
    plain_text,
    strong,
)
from pdpreport.results.explanation import Explanation
from pdpreport.topics.review import Review

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_DEEPEST = 2  # of the headings within a section


def owner_sections(review: Review, detail: Detail) -> list[Section]:
    return [
        Section(title, title, list(_body(section)), f"section-{number}", kicker="From the model’s owner")
        for number, section in enumerate(review.explanation.config.sections, start=1)
        for title in [one_line(section.title)]
    ]


def owner_record(explanation: Explanation) -> list[tuple[Text, Text]]:
    return [
        (
            "Owner’s section",
            one_line(section.title)
            + "".join(f"\n{name or 'Its text'}: SHA-256 {digest}" for name, digest in section.hashes),
        )
        for section in explanation.config.sections
    ]


def _body(section: OwnerSection) -> Iterator[Block]:
    """A heading lies one level under the last larger one, since a tagged PDF may skip no level."""
    above: list[str] = []
    for position, node in enumerate(parse_markdown(section.text).children):
        if node.type != "heading":
            yield from _blocks([node], section)
            continue
        words = plain_text(_text(node, section))
        repeats_title = not position and words.casefold() == one_line(section.title).casefold()
        if words and not repeats_title:
            above = [*(tag for tag in above if tag < node.tag), node.tag]
            yield Heading(words, min(len(above) - 1, _DEEPEST))


def _blocks(nodes: list["Node"], section: OwnerSection) -> Iterator[Block]:
    for node in nodes:
        match node.type:
            case "paragraph":
                yield Paragraph(_text(node, section))
            case "heading":  # within a list or a quote
                yield Paragraph(strong(_text(node, section)))
            case "bullet_list" | "ordered_list":
                items = [Item(list(_blocks(item.children, section))) for item in node.children]
                yield Items(items, node.type == "ordered_list", int(node.attrs.get("start", 1)))
            case "blockquote":
                yield Quote(list(_blocks(node.children, section)))
            case "fence" | "code_block":
                yield Code(printable(node.content.rstrip("\n")))
            case "table":
                head, *rows = (row.children for part in node.children for row in part.children)
                columns = [
                    Column(_text(cell, section), "number" if "right" in str(cell.attrs) else "text")
                    for cell in head
                ]
                yield Table(columns, [[_text(cell, section) for cell in row] for row in rows])


def _text(node: "Node", section: OwnerSection) -> Text:
    inner = [_text(child, section) for child in node.children]
    match node.type:
        case "text" | "text_special":
            return printable(node.content)
        case "softbreak":
            return " "
        case "hardbreak":
            return "\n"
        case "code_inline":
            return Styled(printable(node.content), "code")
        case "strong":
            return strong(inner)
        case "em":
            return Styled(inner, "emphasis")
        case "image" if url := section.images.get(str(node.attrs["src"])):
            return Picture(url, plain_text(inner).strip() or "An image from the model’s owner")
        case "link" if not any(part.type == "image" for part in node.walk()):
            address = str(node.attrs["href"])
            words = plain_text(inner).strip() or address
            if address.startswith("#"):
                return Link(words, address[1:])
            # The report travels alone, so a link to a file would lead nowhere.
            return WebLink(words, address) if _WEB.match(address) else [inner, f" ({address})"]
    return inner

"""A summary for a pull request or a CI job."""

import re

from pdpreport.base.words import one_line
from pdpreport.render.blocks import (
    Block,
    Heading,
    Items,
    Paragraph,
    Span,
    Table,
    Text,
    leaves,
    plain_text,
)
from pdpreport.render.document.summaries import release_summary
from pdpreport.render.publication import Publication

# An underscore within a word is plain, and is left so that column names stay readable as source.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060"})  # no one gets notified


def write(publication: Publication) -> bytes:
    return ("\n\n".join(map(_block, leaves(release_summary(publication.review)))) + "\n").encode()


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * (block.level + 1)} {_text(block.text)}"
        case Paragraph():
            return _text(block.text)
        case Items():
            return "\n".join(f"- {_text(item)}" for item in block.items)
        case Table():
            rows = [[column.title for column in block.columns], *block.rows]
            head, *lines = (f"| {' | '.join(map(_text, row))} |" for row in rows)
            rule = "".join("|--:" if column.style == "right" else "|---" for column in block.columns)
            return "\n".join([head, f"{rule}|", *lines])
    raise TypeError(f"Markdown has no layout for {type(block).__name__}")


def _text(text: Text) -> str:
    if isinstance(text, Span) and text.style == "strong":
        return f"**{_text(text.text)}**"
    if isinstance(text, list):
        return " ".join(filter(None, map(_text, text)))
    return _MARKUP.sub(r"\\\g<0>", one_line(plain_text(text))).translate(_ENTITIES)

"""A summary for a pull request or a CI job."""

import re
from collections.abc import Iterator
from itertools import groupby

from pdpreport.base.words import one_line
from pdpreport.render import blocks as b
from pdpreport.render.publication import Publication
from pdpreport.topics.summary.letters import release_summary

# An underscore within a word is plain, and is left so that column names stay readable as source.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")
_OPENS_A_LIST = re.compile(r"^(\d*)([-+.)])(?=\s|-)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060"})  # no one gets notified


def write(publication: Publication) -> bytes:
    paragraphs = map(_block, b.walk(release_summary(publication.review)))
    return ("\n\n".join(filter(None, paragraphs)) + "\n").encode()


def _block(block: b.Block) -> str:
    match block:
        case b.Title():
            return f"## {_text(block.text)}\n\n{_text(block.dateline)}".rstrip()
        case b.Heading():
            return f"### {_text(block.text)}"
        case b.Section() | b.Card():
            return block.heading and f"### {_text(block.heading)}"
        case b.Paragraph() | b.Note():
            return _text(block.text)
        case b.Verdict():
            return "\n>\n".join(f"> {_text(line)}" for line in (b.strong(block.headline), *block.lines))
        case b.Items():
            items = (item for item in block.items if not isinstance(item, b.Item))
            return "\n".join(
                f"{f'{number}.' if block.numbered else '-'} {_text(item)}"
                for number, item in enumerate(items, start=block.start)
            )
        case b.Lines():
            return "\n".join(f"- {_text([b.strong([label, '.']), ' ', text])}" for label, text in block.lines)
        case b.Table():
            shown = {
                at: column for at, column in enumerate(block.columns) if column.holds in ("text", "number")
            }
            rows = [[column.title for column in block.columns], *block.rows]
            head, *lines = (f"| {' | '.join(_text(row[at]) for at in shown)} |" for row in rows)
            rule = "".join("|--:" if column.holds == "number" else "|---" for column in shown.values())
            return "\n".join([head, f"{rule}|", *lines])
        case b.Chart() | b.Row() | b.FirstPage():
            return ""
    raise TypeError(f"Markdown has no layout for {type(block).__name__}")


def _text(text: b.Text) -> str:
    """Neighbouring pieces are escaped as one, since markup may span them."""
    written = ""
    for is_bold, pieces in groupby(_pieces(text), key=lambda piece: piece[1]):
        words = _MARKUP.sub(r"\\\g<0>", "".join(words for words, _ in pieces)).translate(_ENTITIES)
        written += re.sub(r"(?s)\S(.*\S)?", r"**\g<0>**", words) if is_bold else words
    return _OPENS_A_LIST.sub(r"\1\\\2", one_line(written))


def _pieces(text: b.Text) -> Iterator[tuple[str, bool]]:
    """Each with whether it is bold."""
    if isinstance(text, list | tuple):
        yield from (piece for part in text for piece in _pieces(part))
    else:
        is_strong = isinstance(text, b.Styled) and text.style == "strong"
        yield b.plain_text(text), is_strong or (isinstance(text, b.Badge) and text.tone == "bad")

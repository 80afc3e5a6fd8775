"""A summary for a pull request or a CI job."""

import re

from pdpreport.base.words import one_line
from pdpreport.render.formats.templating import fill
from pdpreport.review.summary import Review

# An underscore within a word is plain, and is left so that column names stay readable as source.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060"})  # no one gets notified


def markdown_bytes(review: Review) -> bytes:
    return fill("summary.md", review, text=_text).encode()


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)

"""Counts, lists and users' text as a reader should see them."""

import re
from collections.abc import Iterable

# Control characters, invisible direction marks that reorder what follows them, and non-characters.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out what would otherwise vanish, mislead, or break an XML file. Line breaks and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], most: int = 4) -> str:
    """ "a, b and c", or "a, b, c and 9 more"."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: object) -> str:
    """Those that are text, joined. So `condition and "..."` is a sentence that may be left out."""
    return " ".join(part for part in parts if part and isinstance(part, str))

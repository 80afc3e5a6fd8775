"""Counts, lists and users' text as a reader should see them."""

import re
from collections.abc import Iterable

# Control characters, invisible direction marks that reorder what follows them, and non-characters.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
_MENTION = re.compile("\ufdd0(\\d{1,9})\ufdd1([^\ufdd0-\ufdd2]*)\ufdd2")


def printable(text: str) -> str:
    """Spell out what would otherwise vanish, mislead, or break an XML file. Line breaks and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], most: int = 4, joiner: str = "and") -> str:
    """ "a, b and c", or "a, b, c and 9 more"."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: object) -> str:
    """Those that are text, joined. So `condition and "..."` is a sentence that may be left out."""
    return " ".join(part for part in parts if part and isinstance(part, str))


def mention(label: str, number: int) -> str:
    """Marked with non-characters, which `printable` spells out in users' text."""
    return f"\ufdd0{number}\ufdd1{printable(label)}\ufdd2"


def mentions(text: str) -> list[tuple[str, int | None]]:
    """The text in pieces, each with its number if it is a mention."""
    parts = _MENTION.split(text)
    pieces = [(part, int(parts[at - 1]) if at % 3 else None) for at, part in enumerate(parts) if at % 3 != 1]
    return [piece for piece in pieces if piece[0]]


def unmarked(text: str) -> str:
    return _MENTION.sub(r"\2", text)


def letter(index: int) -> str:
    """A, B, and after Z, AA."""
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)

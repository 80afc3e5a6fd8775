"""The order of a category's levels in a chart, and labels that fit without being cut."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from pdpreport.base.words import one_line
from pdpreport.config.settings import Value
from pdpreport.results.definitions import MOST_LEVELS
from pdpreport.results.explanation import Feature
from pdpreport.results.pieces import Values
from pdpreport.review.judgements.misses import single_levels, thin_rows
from pdpreport.review.wording.joint import letter

_NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:,\d{3})*(?:\.\d+)?|\d+")
_BELOW = re.compile(r"[<≤]|\b(under|below|less|up to)\b", re.IGNORECASE)
_ABOVE = re.compile(r"[>≥+]|\b(over|above|more)\b", re.IGNORECASE)


def level_order(feature: Feature, most: int = MOST_LEVELS) -> Values:
    """The values that a chart has: in its own order; else by the numbers in the levels; else by effect."""
    values = feature.curve.values
    if feature.grid != "levels":
        return values
    effect = dict(zip(values, feature.curve.pd[feature.lead], strict=True))
    present = [value for value in values if value is not None]
    gap = values[len(present) :]
    if len(present) > most:
        present = _most_telling(feature, present, effect, most)
    if feature.kind == "ordered" or feature.is_arranged:
        return (*present, *gap)
    numbers = {value: found for value in present if (found := _numbers_in(value))}
    if len(numbers) > max(1, len(present) / 2):
        present.sort(key=lambda value: (value not in numbers, numbers.get(value, ())))
    else:
        present.sort(key=lambda value: -float(f"{effect[value]:.9g}"))
    return (*present, *gap)


def _most_telling(
    feature: Feature, levels: Sequence[Any], effect: Mapping[Value, float], most: int
) -> list[Any]:
    """The base, the lowest and the highest that are not thin, and then the heaviest."""
    shares = dict(zip(feature.histogram.lower, feature.histogram.shares, strict=True))
    least = thin_rows(sum(own.rows for own in feature.bins))
    heaviest = sorted(levels, key=lambda level: -shares.get(level, 0))
    are_solid = {part.level for part in single_levels(feature) if part.rows >= least}
    solid = sorted((level for level in heaviest if level in are_solid), key=effect.__getitem__)
    wanted = dict.fromkeys([feature.base, *solid[:1], *solid[-1:], *heaviest])
    chosen = [level for level in wanted if level in levels][:most]
    return [level for level in levels if level in chosen]


def fitted_labels(names: Sequence[str], width: int, lines: int = 2) -> tuple[list[str], str]:
    """Each broken between words into lines of `width` letters, or else replaced by a mark in a key."""
    labels, key = [], list[str]()
    for name in map(one_line, names):
        wrapped = textwrap.wrap(name, width, break_long_words=False, break_on_hyphens=False) or [name]
        if len(wrapped) <= lines and all(_letters(line) <= width for line in wrapped):
            labels.append("\n".join(wrapped))
        else:
            labels.append(f"[{letter(len(key))}]")
            key.append(f"{labels[-1]} {name}")
    return labels, "; ".join(key)


def _letters(text: str) -> float:
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else 1.2 if each.isupper() else 1 for each in text
    )


def _numbers_in(level: Value) -> tuple[float, ...]:
    """So that "< 100" comes before "100–500", and that before "> 500"."""
    if not isinstance(level, str):
        return () if level is None else (float(level), 0)
    found = _NUMBER.search(level)
    side = -1 if _BELOW.search(level) else 1 if _ABOVE.search(level) else 0
    return (float(found[0].replace(",", "").replace("−", "-")), side) if found else ()

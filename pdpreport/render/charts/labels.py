"""The order of a category's levels in a chart, and labels that fit without being cut."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from pdpreport.base.words import one_line
from pdpreport.config.settings import Value
from pdpreport.results.explanation import Feature
from pdpreport.results.pieces import Values
from pdpreport.review.wording.joint import letter

_NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:,\d{3})*(?:\.\d+)?|\d+")
_BELOW = re.compile(r"[<≤]|\b(under|below|less|up to)\b", re.IGNORECASE)
_ABOVE = re.compile(r"[>≥+]|\b(over|above|more)\b", re.IGNORECASE)


def level_order(feature: Feature) -> Values:
    """Its own order; else by the numbers in the levels; else by effect. The missing value comes last."""
    values = feature.curve.values
    if feature.kind != "categorical" or feature.grid == "given":
        return values
    effect = dict(zip(values, feature.curve.pd[feature.lead], strict=True))
    present = [value for value in values if value is not None]
    numbers = {value: found for value in present if (found := _numbers_in(value))}
    if len(numbers) > max(1, len(present) / 2):
        present.sort(key=lambda value: (value not in numbers, numbers.get(value, ())))
    else:
        present.sort(key=lambda value: -float(f"{effect[value]:.9g}"))
    return (*present, *values[len(present) :])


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

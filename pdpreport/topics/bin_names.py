"""Bins of real rows, and their misses, in words."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from pdpreport.base.words import listed
from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import Part, Span
from pdpreport.results.pieces import Values
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import value_text

_MOST_NAMED = 4


def bin_text(name: str, found: Span, labels: Labels) -> str:
    """The rows that it holds, as words that follow "the feature is"."""
    feature = labels.features[name]
    if found.role == "no actual":
        return "any value, without an actual"
    parts = sorted(found.parts, key=lambda part: -part.rows if feature.kind == "categorical" else 0)
    if found.role == "range" or found.ends:
        values = [part.level for part in parts if not feature.is_aside(part.level)]
        asides = [labels.amount(name, part.level) for part in parts if feature.is_aside(part.level)]
        if only := _only_value(name, found, labels):
            own = labels.amount(name, only[0])
        elif found.ends or not values:
            own = _range_text(name, found.ends or _ends(name, found, labels), labels)
        elif len(values) <= _MOST_NAMED:
            own = listed((level_text(name, value, labels) for value in values), _MOST_NAMED, "or")
            own = labels.style_of(name).with_unit(own)
        else:
            own = f"from {_range_text(name, (_short(values[0]), _short(values[-1])), labels)}"
        return ", or ".join([own, *asides])
    if found.role == "level" and feature.kind in ("numeric", "date") and not feature.is_aside(found.level):
        return labels.style_of(name).with_unit(level_text(name, found.level, labels))
    return _parts_text(name, parts or [Part(found.role, found.level, 0)], labels)


def _only_value(name: str, found: Span, labels: Labels) -> Values:
    """Where the grid has every value, a range may be seen to hold just one."""
    feature = labels.features[name]
    if (feature.grid, feature.kind) != ("observed", "numeric") or not found.ends or None in found.ends:
        return ()
    low, high = (float(str(end)) for end in found.ends)
    inside = tuple(
        value
        for value in feature.curve.values
        if not feature.is_aside(value) and low <= float(str(value)) <= high
    )
    return inside if len(inside) == 1 else ()


def level_text(name: str, level: Value, labels: Labels) -> str:
    """A number that has a bin to itself keeps its digits."""
    feature = labels.features[name]
    is_amount = feature.kind in ("numeric", "date") and not feature.is_aside(level)
    return _exact(name, _short(level), labels) if is_amount else labels.value(name, level)


def _short(value: Value) -> Value:
    """Without the digits that only floating point has put there."""
    if not isinstance(value, float):
        return value
    single = np.float32(value) if abs(value) < 1e7 else value
    return float(str(single) if float(single) == value else f"{value:.12g}")


def _parts_text(name: str, parts: Sequence[Part], labels: Labels) -> str:
    """The missing value is always named, and of many levels only the first."""
    levels = [labels.amount(name, part.level) for part in parts if part.role == "level"]
    roles = {part.role for part in parts}
    if len(levels) > _MOST_NAMED:
        levels = [*levels[:2], f"{len(levels) - 2} more"]
    rest = [text for role, text in (("other", "any rarer level"), ("missing", "missing")) if role in roles]
    return listed([*levels, *rest], _MOST_NAMED + 2, "or")


def _range_text(name: str, ends: Values, labels: Labels) -> str:
    lower, upper = (None if end is None else _exact(name, end, labels) for end in ends)
    if lower is None and upper is None:
        return "any amount" if labels.features[name].kind == "numeric" else "any date"
    text = f"up to {upper}" if lower is None else f"over {lower}" if upper is None else f"{lower} to {upper}"
    return labels.style_of(name).with_unit(text)


def _exact(name: str, value: Value, labels: Labels) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value_text(value, labels.features[name].kind)
    power = int(Decimal(repr(value)).normalize().as_tuple().exponent)
    return labels.style_of(name).figure(value, min(power, 0) if abs(value) < 1e12 else power, trim=True)


def _ends(name: str, found: Span, labels: Labels) -> Values:
    """For results from before 0.3, which have only the edges. The end bins take in the tails."""
    ranges: list[Span] = [own for own in labels.features[name].bins if own.role == "range"] or [found]
    edges = (found.lower, ranges[0].lower), (found.upper, ranges[-1].upper)
    return tuple(
        None if edge == last else float(f"{edge:.7g}") if isinstance(edge, float) else edge
        for edge, last in edges
    )

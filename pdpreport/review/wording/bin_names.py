"""Bins of real rows, and their misses, in words."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from pdpreport.base.words import listed, plural
from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import Part, Span
from pdpreport.results.pieces import Values
from pdpreport.review.judgements.misses import Miss
from pdpreport.review.wording.fit_sentences import table_name
from pdpreport.review.wording.numbers import value_text
from pdpreport.review.wording.terms import Terms

_MOST_NAMED = 4


def bin_text(name: str, found: Span, terms: Terms) -> str:
    """The rows that it holds, as words that follow "the feature is"."""
    feature = terms.features[name]
    if found.role == "no actual":
        return "any value, without an actual"
    parts = sorted(found.parts, key=lambda part: -part.rows if feature.kind == "categorical" else 0)
    if found.role == "range" or found.ends:
        values = [part.level for part in parts if not feature.is_aside(part.level)]
        asides = [terms.amount(name, part.level) for part in parts if feature.is_aside(part.level)]
        if found.ends or not values:
            own = _range_text(name, found.ends or _ends(name, found, terms), terms)
        elif len(values) <= _MOST_NAMED:
            own = listed((level_text(name, value, terms) for value in values), _MOST_NAMED, "or")
            own = terms.style_of(name).with_unit(own)
        else:
            own = f"from {_range_text(name, (_short(values[0]), _short(values[-1])), terms)}"
        return ", or ".join([own, *asides])
    if found.role == "level" and feature.kind in ("numeric", "date") and not feature.is_aside(found.level):
        return terms.style_of(name).with_unit(level_text(name, found.level, terms))
    return _parts_text(name, parts or [Part(found.role, found.level, 0)], terms)


def level_text(name: str, level: Value, terms: Terms) -> str:
    """A number that has a bin to itself keeps its digits."""
    feature = terms.features[name]
    is_amount = feature.kind in ("numeric", "date") and not feature.is_aside(level)
    return _exact(name, _short(level), terms) if is_amount else terms.value(name, level)


def _short(value: Value) -> Value:
    """Without the digits that only floating point has put there."""
    if not isinstance(value, float):
        return value
    single = np.float32(value) if abs(value) < 1e7 else value
    return float(str(single) if float(single) == value else f"{value:.12g}")


def _parts_text(name: str, parts: Sequence[Part], terms: Terms) -> str:
    """The missing value is always named, and of many levels only the first."""
    levels = [terms.amount(name, part.level) for part in parts if part.role == "level"]
    roles = {part.role for part in parts}
    if len(levels) > _MOST_NAMED:
        levels = [*levels[:2], f"{len(levels) - 2} more"]
    rest = [text for role, text in (("other", "any rarer level"), ("missing", "missing")) if role in roles]
    return listed([*levels, *rest], _MOST_NAMED + 2, "or")


def _range_text(name: str, ends: Values, terms: Terms) -> str:
    lower, upper = (None if end is None else _exact(name, end, terms) for end in ends)
    if lower is None and upper is None:
        return "any amount" if terms.features[name].kind == "numeric" else "any date"
    text = f"up to {upper}" if lower is None else f"over {lower}" if upper is None else f"{lower} to {upper}"
    return terms.style_of(name).with_unit(text)


def _exact(name: str, value: Value, terms: Terms) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value_text(value, terms.features[name].kind)
    power = int(Decimal(repr(value)).normalize().as_tuple().exponent)
    return terms.style_of(name).figure(value, min(power, 0) if abs(value) < 1e12 else power, trim=True)


def _ends(name: str, found: Span, terms: Terms) -> Values:
    """For results from before 0.3, which have only the edges. The end bins take in the tails."""
    ranges: list[Span] = [own for own in terms.features[name].bins if own.role == "range"] or [found]
    edges = (found.lower, ranges[0].lower), (found.upper, ranges[-1].upper)
    return tuple(
        None if edge == last else float(f"{edge:.7g}") if isinstance(edge, float) else edge
        for edge, last in edges
    )


def miss_sentences(misses: Sequence[Miss], terms: Terms) -> str:
    worst = misses[0]
    actual, predicted = worst.bin.actual[worst.output], worst.bin.predicted[worst.output]
    which = f" for {terms.output_name(worst.output)}" * (len(worst.bin.actual) > 1)
    figures = [terms.response(each, abs(actual - predicted)) for each in (predicted, actual)]
    return (
        f"In {plural(len(misses), 'bin')}, the actuals differ from the predictions by more than chance. The "
        f"weightiest is on {table_name(worst.table)}, where {terms.label(worst.feature)} is "
        f"{bin_text(worst.feature, worst.bin, terms)}: predicted {figures[0]}{which}, actual {figures[1]}."
    )

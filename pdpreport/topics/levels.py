"""Which of a feature's levels a chart has, in what order, and which rest on thin evidence."""

import re
from collections.abc import Iterable
from typing import Literal

from pdpreport.config.settings import Value
from pdpreport.results.definitions import MOST_LEVELS
from pdpreport.results.evidence_types import Part
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.pieces import Values

FEW_ROWS, FEW_EVENTS = 30, 30
_NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:,\d{3})*(?:\.\d+)?|\d+")
_BELOW = re.compile(r"[<≤]|\b(under|below|less|up to)\b", re.IGNORECASE)
_ABOVE = re.compile(r"[>≥+]|\b(over|above|more)\b", re.IGNORECASE)


def axis_of(feature: Feature) -> Literal["numeric", "date", "levels"]:
    # A line would suggest that a 0/1 flag takes the values in between.
    is_flag = (
        feature.distinct <= 2
        and feature.grid == "observed"
        and not any(own.ends or (own.role == "range" and not own.parts) for own in feature.bins)
    )
    if is_flag or feature.kind == "categorical" or feature.kind == "ordered":
        return "levels"
    return feature.kind


def level_order(feature: Feature, most: int = MOST_LEVELS, keep: Iterable[Value] = ()) -> Values:
    """In the feature's own order; else by the numbers in the levels; else by effect. Missing is last.

    Of too many levels, those to `keep`, the base and the heaviest stay.
    """
    values = feature.curve.values
    if feature.grid != "levels":
        return values
    effect = dict(zip(values, feature.curve.pd[feature.lead], strict=True))
    present = [value for value in values if value is not None]
    gap = values[len(present) :]
    if len(present) > most:
        shares = level_shares(feature)
        wanted = [*keep, feature.base, *sorted(present, key=lambda level: -shares.get(level, 0))]
        chosen = set(
            [level for level in dict.fromkeys(wanted) if level is not None and level in effect][:most]
        )
        present = [level for level in present if level in chosen]
    if feature.kind == "ordered" or feature.is_arranged:
        return (*present, *gap)
    numbers = {value: found for value in present if (found := _numbers_in(value))}
    if len(numbers) > max(1, len(present) / 2):
        present.sort(key=lambda value: (value not in numbers, numbers.get(value, ())))
    else:
        present.sort(key=lambda value: -float(f"{effect[value]:.9g}"))
    return (*present, *gap)


def level_shares(feature: Feature) -> dict[Value, float]:
    """Of the rows, for each level, each special code and the missing value."""
    shares: dict[Value, float] = dict(zip(feature.histogram.lower, feature.histogram.shares, strict=True))
    return shares | {None: feature.missing_share} | {code.value: code.share for code in feature.special}


def fewest_rows(explanation: Explanation) -> int:
    """That a level needs to be quoted in a heading."""
    return max(explanation.settings.min_rows, 10, min(FEW_ROWS, explanation.data.rows // 50))


def counts_events(explanation: Explanation) -> bool:
    return any(actuals.interval == "Poisson" for actuals in explanation.actuals[:1])


def thin_values(feature: Feature, explanation: Explanation) -> set[Value]:
    """The values with too few rows or, where events such as claims are counted, too few of those."""
    least, has_events = fewest_rows(explanation), counts_events(explanation)
    is_thin: dict[Value, bool] = {}
    for own in feature.bins:
        events = own.actual[feature.lead] * own.weight / own.rows if has_events and own.actual else None
        for part in own.parts or [Part(own.role, own.level, own.rows)]:
            if part.role in ("level", "missing"):
                is_thin[part.level] = part.rows < least or (
                    events is not None and events * part.rows < FEW_EVENTS
                )
    if axis_of(feature) == "levels":  # the rarest of many levels have no bin
        shares, rows = level_shares(feature), explanation.data.rows
        is_thin = {
            level: shares.get(level, 0) * rows < least - 0.5 for level in feature.curve.values
        } | is_thin
    return {value for value, thin in is_thin.items() if thin}


def _numbers_in(level: Value) -> tuple[float, ...]:
    """So that "< 100" comes before "100–500", and that before "> 500"."""
    if not isinstance(level, str):
        return () if level is None else (float(level), 0)
    found = _NUMBER.search(level)
    side = -1 if _BELOW.search(level) else 1 if _ABOVE.search(level) else 0
    return (float(found[0].replace(",", "").replace("−", "-")), side) if found else ()

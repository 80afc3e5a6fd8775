"""Neighbouring bins of a few rows each, pooled so that a chart of them shows more than noise."""

import math
from collections.abc import Collection, Sequence
from itertools import groupby

import numpy as np

from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import BinFit, Part, Span
from pdpreport.results.explanation import Feature
from pdpreport.results.positions import date_at, position

POOLED_BELOW, _BANDS = 100, 7  # the rows in the median bin; and about how many are made of them


def pools(bins: Sequence[BinFit], feature: Feature, alone: Collection[BinFit]) -> list[list[BinFit]]:
    """Runs with about as many rows each. Codes, the missing value and the bins `alone` stay apart."""
    if len(bins) <= _BANDS + 1 or np.median([own.rows for own in bins]) >= POOLED_BELOW:
        return [[own] for own in bins]
    rows = np.array([own.rows for own in bins])
    bands = ((np.cumsum(rows) - rows / 2) * _BANDS // rows.sum()).tolist()

    def key(at: int) -> object:
        own = bins[at]
        values = [part.level for part in _parts(own)]
        is_apart = own in alone or own.role not in ("range", "level") or any(map(feature.is_aside, values))
        return at if is_apart else (bands[at], bool(own.ends), bool(values))

    return [[bins[at] for at in run] for _, run in groupby(range(len(bins)), key)]


def pooled(run: Sequence[BinFit]) -> BinFit:
    """The interval is recovered from those of the parts (Zou and Donner 2008)."""
    first, last = run[0], run[-1]
    if len(run) == 1:
        return first
    weight = sum(own.weight for own in run)
    shares = np.array([[own.weight / weight] for own in run])
    actual, predicted, low, high = (
        shares * [getattr(own, name) for own in run] for name in ("actual", "predicted", "low", "high")
    )
    below, above = (np.linalg.norm(end - actual, axis=0) for end in (low, high))
    mean = actual.sum(axis=0)
    means = [tuple(cells.tolist()) for cells in (mean, predicted.sum(axis=0), mean - below, mean + above)]
    return BinFit(
        "range",
        first.lower,
        last.upper,
        None,
        sum(own.rows for own in run),
        weight,
        actual=means[0],
        predicted=means[1],
        low=means[2],
        high=means[3],
        chance=(),
        parts=() if first.ends else tuple(part for own in run for part in _parts(own)),
        ends=(first.ends[0], last.ends[1]) if first.ends else (),
    )


def middle(run: Sequence[Span], weights: Sequence[float], feature: Feature) -> Value:
    """Where a bin, or a run of them, stands on the feature's axis."""
    if len(run) == 1 and run[0].role != "range":  # several codes stand at the commonest
        return max(run[0].parts, key=lambda part: part.rows, default=run[0]).level
    middles = []
    for own in run:
        ends = [part.level for part in _parts(own) if not feature.is_aside(part.level)] or [
            own.lower,
            own.upper,
        ]
        middles.append((position(ends[0], feature.kind) + position(ends[-1], feature.kind)) / 2)
    place = float(np.average(middles, weights=weights if any(weights) else None))
    return (
        date_at(place).isoformat() if feature.kind == "date" else math.nextafter(place, math.inf)
    )  # no code


def _parts(own: Span) -> Sequence[Part]:
    return own.parts or ([Part("level", own.level, 0)] if own.role == "level" else [])

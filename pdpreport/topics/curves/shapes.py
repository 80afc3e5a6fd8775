"""Name the shape of a curve. Effects are large or small beside the spread of the predictions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.config.settings import Value
from pdpreport.results.explanation import Contrast, Feature, Prediction
from pdpreport.results.positions import position

Shape = Literal[
    "flat", "linear", "increasing", "decreasing", "step", "peak", "valley", "irregular", "varies", "unknown"
]

FLAT_BELOW = 0.02  # of the predictions' standard deviation
# The rest are shares of the curve's own range.
_STRAIGHT = 0.02
_WOBBLE = 0.15
_ROUGH = 0.3
MOSTLY = 0.7
_STEP = 0.85
TURN_FROM = 0.2


@dataclass(frozen=True)
class Trace:
    """One output's curve without the missing value or special codes, in the order of its axis."""

    values: tuple[Value, ...]
    x: Floats
    y: Floats

    @property
    def range(self) -> float:
        return float(np.ptp(self.y)) if len(self.y) else 0.0


def trace(feature: Feature, output: int) -> Trace:
    points = [
        point
        for point in zip(feature.curve.values, feature.curve.pd[output], strict=True)
        if not feature.is_aside(point[0])
    ]
    x = np.arange(len(points), dtype=float)
    if feature.kind in ("numeric", "date"):
        points.sort(key=lambda point: position(point[0], feature.kind))
        x = np.array([position(value, feature.kind) for value, _ in points])
    return Trace(tuple(value for value, _ in points), x, np.array([pd for _, pd in points]))


def classify(feature: Feature, prediction: Prediction) -> Shape:
    curve = trace(feature, feature.lead)
    x, y, extent = curve.x, curve.y, curve.range
    if extent <= FLAT_BELOW * prediction.yardstick[feature.lead]:
        return "flat"
    if feature.kind == "categorical":
        return "varies"
    rising = y if y[-1] >= y[0] else -y
    setback = largest_fall(rising)
    if setback > _WOBBLE * extent and (turn := _single_turn(y)):
        return turn
    if setback > _ROUGH * extent:
        return "irregular"
    spaced = feature.kind != "ordered" and len(y) > 2 and x[-1] > x[0]
    if spaced and np.abs(y - np.interp(x, x[[0, -1]], y[[0, -1]])).max() <= _STRAIGHT * extent:
        return "linear"
    if spaced and len(y) > 3 and setback <= _WOBBLE * extent:
        jump = _shortest_stretch(x, rising, _STEP, max(0.1, 1.01 / (len(y) - 1)))
        if jump:
            return "step"
    return "increasing" if y[-1] > y[0] else "decreasing"


def find_turns(y: Floats) -> list[int]:
    """The lows and highs in turn, each well away from the last. The lowest and the highest are among them."""
    least = TURN_FROM * np.ptp(y)
    first = int(np.flatnonzero(np.maximum.accumulate(y) - np.minimum.accumulate(y) >= least)[0])
    sign = 1 if y[first] == y[: first + 1].max() else -1
    turns = [int((sign * y[:first]).argmin()), first]
    for at in range(first + 1, len(y)):
        if sign * (y[at] - y[turns[-1]]) > 0:
            turns[-1] = at
        elif sign * (y[turns[-1]] - y[at]) >= least:
            turns.append(at)
            sign = -sign
    return turns


def opposite_effects(feature: Feature, prediction: Prediction) -> Contrast | None:
    """Rows that move up and rows that move down, if they cancel so that the curve shows little of either."""
    contrast = feature.spread.contrast
    if contrast is None:
        return None
    gross = contrast.share_up * contrast.mean_up + contrast.share_down * contrast.mean_down
    shown = float(np.ptp(feature.curve.pd[contrast.output]))
    yardstick = prediction.yardstick[contrast.output]
    if shown <= FLAT_BELOW * yardstick:
        return contrast if gross >= 2 * FLAT_BELOW * yardstick else None
    return contrast if gross >= max(0.1 * yardstick, 3 * shown) else None


def _single_turn(y: Floats) -> Shape | None:
    turns: tuple[tuple[Shape, Floats], ...] = (("peak", y), ("valley", -y))
    for name, upright in turns:
        top = int(upright.argmax())
        setback = max(largest_fall(upright[: top + 1]), largest_fall(upright[top:][::-1]))
        if setback <= _WOBBLE * np.ptp(y) < upright[top] - max(upright[0], upright[-1]):
            return name
    return None


def largest_fall(y: Floats) -> float:
    return float((np.maximum.accumulate(y) - y).max())


def _shortest_stretch(x: Floats, rising: Floats, share: float, widest: float) -> tuple[int, int] | None:
    """The shortest stretch with this share of the net rise, if it is within `widest` of the axis."""
    ends = np.searchsorted(np.maximum.accumulate(rising), rising + share * (rising[-1] - rising[0]))
    starts = np.flatnonzero((ends < len(x)) & (ends > np.arange(len(x))))
    if not len(starts):
        return None
    start = int(starts[(x[ends[starts]] - x[starts]).argmin()])
    return (start, int(ends[start])) if x[ends[start]] - x[start] <= widest * (x[-1] - x[0]) else None

"""Scales and their ticks."""

import datetime
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pdpreport.render.charts.looks import RULE
from pdpreport.render.drawing.canvas import Canvas, text_width
from pdpreport.results.positions import date_at
from pdpreport.review.wording.numbers import Style, power_below

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Scale:
    """From the data's units to millimetres."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, values: ArrayLike) -> NDArray[np.float64]:
        shares = (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)
        return np.asarray(self.start + shares * (self.end - self.start))

    def at(self, value: float) -> float:
        return float(self(value))


def widened(low: float, high: float, least_span: float = 0.0, margin: float = 0.0) -> tuple[float, float]:
    span = max(high - low, least_span, 1e-14 * abs(low)) or 1.0
    extra = (span - (high - low)) / 2 + margin * span
    return low - extra, high + extra


def number_ticks(
    low: float, high: float, most: int, whole: bool = False, style: Style | None = None
) -> Ticks:
    """Steps of 1, 2 or 5 times a power of ten: at most `most`, unless that leaves under two ticks."""

    def multiples(step: float) -> range:
        return range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)

    decade = 10.0 ** power_below((high - low) / most)
    steps = [decade * each for each in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20)]
    steps = [step for step in steps if step >= 1 or not whole or len(multiples(1)) < 2] or [1.0]
    fitting = next(
        step
        for step in steps
        if math.ceil(high / step - 1e-9) - math.floor(low / step + 1e-9) <= most or step == steps[-1]
    )
    step = next((step for step in reversed(steps) if step <= fitting and len(multiples(step)) > 1), steps[0])
    return [
        (at * step, (style or Style()).figure(at * step, power_below(1.01 * step))) for at in multiples(step)
    ]


def fitted_ticks(
    low: float,
    high: float,
    length: float,
    is_date: bool = False,
    whole: bool = False,
    style: Style | None = None,
) -> Ticks:
    """As many ticks along a horizontal axis as have room for their labels."""

    def fit(ticks: Ticks) -> bool:
        gaps = np.diff([tick for tick, _ in ticks]) / (high - low) * length
        return len(ticks) < 2 or gaps.min() >= label_width(ticks) + 1.5

    ticks: Ticks = []
    for most in range(min(8, max(int(length // 10), 3)), 0, -1):
        ticks = _date_ticks(low, high, most) if is_date else number_ticks(low, high, most, whole, style)
        if fit(ticks):
            return ticks
    ends = [ticks[0], ticks[-1]]
    return ends if fit(ends) else ticks[:1]


def label_width(ticks: Ticks) -> float:
    return max((text_width(label) for _, label in ticks), default=0.0)


def bottom_axis(canvas: Canvas, scale: Scale, ticks: Ticks, y: float) -> None:
    marks = [[(scale.at(tick), y), (scale.at(tick), y - 0.9)] for tick, _ in ticks]
    canvas.lines([[(scale.start, y), (scale.end, y)], *marks], RULE, 0.5)
    for tick, label in ticks:
        half = text_width(label) / 2
        canvas.text(min(max(scale.at(tick), half), canvas.width - half), y - 2.8, label)


def _date_ticks(low: float, high: float, most: int) -> Ticks:
    from matplotlib.dates import AutoDateLocator, num2date  # slow to import, and few reports have dates

    ends = [date_at(end).replace(tzinfo=datetime.UTC) for end in (low, high)]
    found = AutoDateLocator(datetime.UTC, minticks=2, maxticks=11).tick_values(*ends)
    moments = [moment for moment in num2date(found, datetime.UTC) if ends[0] <= moment <= ends[1]] or ends[:1]
    moments = moments[:: -(-len(moments) // (most + 1))]
    form = "%Y-%m-%d %H:%M:%S" if any(moment.second for moment in moments) else "%Y-%m-%d %H:%M"
    if all(moment.time() == datetime.time() for moment in moments):
        form = "%Y-%m-%d" if any(moment.day > 1 for moment in moments) else "%Y-%m"
    return [(moment.timestamp() / 86_400, moment.strftime(form)) for moment in moments]

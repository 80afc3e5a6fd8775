"""Round ticks, as many as have room, written as the report writes its numbers."""

import datetime
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.dates import AutoDateLocator, num2date
from matplotlib.ticker import Formatter, Locator, MaxNLocator

from pdpreport.render.fonts import width_in_ems
from pdpreport.results.positions import date_at
from pdpreport.topics.numbers import Style, power_below

_MOST = 6


class StyledFormatter(Formatter):
    def __init__(self, style: Style, is_date: bool) -> None:
        self.style, self.is_date = style, is_date

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        if self.is_date:
            return _date_texts([date_at(round(value * 86_400) / 86_400) for value in values])
        if len(values) < 2:
            return [self.style.figure(value, power_below(abs(value)) - 2, trim=True) for value in values]
        power = power_below(1.01 * float(np.abs(np.diff(values)).min()))
        return [self.style.figure(float(value), power) for value in values]


class RoomyLocator(Locator):
    """Its ticks keep `within` a stretch, since an axis may also hold what is not on its scale."""

    def __init__(
        self, formatter: StyledFormatter, within: tuple[float, float], limits: Sequence[float], is_whole: bool
    ) -> None:
        self.formatter, self.within, self.limits, self.is_whole = formatter, within, limits, is_whole
        self._found: dict[tuple[float, ...], list[float]] = {}

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        ends, is_across = sorted(axis.get_view_interval()), axis.axis_name == "x"
        # Where the caller has widened the axis, the ticks follow.
        low = ends[0] if ends[0] < self.limits[0] else max(ends[0], self.within[0])
        high = ends[1] if ends[1] > self.limits[1] else min(ends[1], self.within[1])
        if low >= high:
            return [low] if low == high else []
        scaled = axis.get_transform().transform(np.array([low, high, *ends]))
        pixels = axis.axes.bbox.width if is_across else axis.axes.bbox.height
        points = pixels * 72 / axis.axes.figure.dpi * (scaled[1] - scaled[0]) / (scaled[3] - scaled[2])
        key = low, high, round(points / axis.majorTicks[0].label1.get_fontsize())
        if key not in self._found:
            self._found[key] = self._ticks(*key, is_across)
        return self._found[key]

    def _ticks(self, low: float, high: float, ems: float, is_across: bool) -> list[float]:
        """The most that are not crowded; but two, if they can be told apart at all."""
        wanted, ticks = int(min(max(ems / (5.5 if is_across else 1.9), 2), _MOST)), list[float]()
        for most in (*range(wanted, 0, -1), *range(wanted + 1, wanted + 4)):
            found = _date_ticks(low, high, most) if self.formatter.is_date else self._round(low, high, most)
            ticks = ticks or found
            if len(found) > 1:
                needed = (
                    1.15 * max(map(width_in_ems, self.formatter.format_ticks(found))) + 0.6
                    if is_across
                    else 1.1
                )
                if np.diff(found).min() / (high - low) * ems >= needed:
                    return found
        return ticks[len(ticks) // 2 :][:1]

    def _round(self, low: float, high: float, most: int) -> list[float]:
        found = MaxNLocator(most + 1, steps=[1, 2, 5, 10], integer=self.is_whole).tick_values(low, high)
        slack = 1e-9 * (high - low)
        return [float(tick) for tick in found if low - slack <= tick <= high + slack]


def _date_ticks(low: float, high: float, most: int) -> list[float]:
    ends = [date_at(end).replace(tzinfo=datetime.UTC) for end in (low, high)]
    found = AutoDateLocator(datetime.UTC, minticks=2, maxticks=11).tick_values(*ends)
    moments = [moment for moment in num2date(found, datetime.UTC) if ends[0] <= moment <= ends[1]] or ends[:1]
    return [moment.timestamp() / 86_400 for moment in moments[:: math.ceil(len(moments) / (most + 1))]]


def _date_texts(moments: Sequence[datetime.datetime]) -> list[str]:
    form = "%Y-%m-%d %H:%M:%S" if any(moment.second for moment in moments) else "%Y-%m-%d %H:%M"
    if all(moment.time() == datetime.time() for moment in moments):
        form = "%Y-%m-%d" if any(moment.day > 1 for moment in moments) else "%Y-%m"
    return [moment.strftime(form) for moment in moments]

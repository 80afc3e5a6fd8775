"""The bins in which the actuals are further from the predictions than chance allows."""

from dataclasses import dataclass

import numpy as np

from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import BinFit, Part
from pdpreport.results.explanation import Explanation, Feature

FALSE_DISCOVERIES = 0.05
# A large table makes any miss certain. One matters from these shares of the prediction and of its spread.
_OF_PREDICTION, _OF_SPREAD = 0.02, 0.05


@dataclass(frozen=True)
class Miss:
    table: str
    feature: str
    bin: BinFit
    output: int
    weight: float  # of the miss: the bin's share of its table times the gap, in the predictions' spread


def find_misses(explanation: Explanation) -> tuple[Miss, ...]:
    """By Benjamini and Hochberg's rule, over all the bins of all tables. The weightiest first."""
    prediction = explanation.prediction
    spreads = prediction.yardstick if prediction.scale == "response" else None
    tested = [
        (each.chance[output], actuals, each, output)
        for actuals in explanation.actuals
        for each in actuals.bins
        for output in range(len(prediction.outputs))
    ]
    chances = np.sort([chance for chance, *_ in tested])
    passing = chances[chances <= FALSE_DISCOVERIES * np.arange(1, len(chances) + 1) / max(len(chances), 1)]
    totals = {
        (each.table, each.feature): sum(one.weight for one in each.bins) for each in explanation.actuals
    }
    found = []
    for chance, actuals, each, output in tested:
        gap, spread = abs(each.actual[output] - each.predicted[output]), spreads[output] if spreads else 0.0
        matters = gap >= (_OF_SPREAD * spread if spreads else _OF_PREDICTION * abs(each.predicted[output]))
        is_outside = not each.low[output] <= each.predicted[output] <= each.high[output]
        if chance <= passing.max(initial=-1) and matters and is_outside:
            weight = gap * each.weight / totals[actuals.table, actuals.feature] / (spread or 1)
            found.append(Miss(actuals.table, actuals.feature, each, output, weight))
    return tuple(sorted(found, key=lambda each: -round(each.weight, 9)))


def thin_below(explanation: Explanation) -> int:
    """The number of rows under which a level or a bin is too thin to be evidence."""
    return max(explanation.settings.min_rows, thin_rows(explanation.data.rows))


def thin_rows(rows: int) -> int:
    return min(30, rows // 50)


def thin_levels(feature: Feature, explanation: Explanation) -> list[Value]:
    """Those of its drawn values that have a bin or a part of one, with too few rows in it."""
    least = thin_below(explanation)
    return [part.level for part in single_levels(feature) if part.rows < least]


def single_levels(feature: Feature) -> list[Part]:
    """Each level or value whose rows were counted, whether or not its bin was merged."""
    parts = (part for own in feature.bins for part in own.parts or [Part(own.role, own.level, own.rows)])
    return [part for part in parts if part.role == "level"]

"""The bins in which the actuals are further from the predictions than chance allows."""

from dataclasses import dataclass

import numpy as np

from pdpreport.results.evidence_types import Actuals, BinFit
from pdpreport.results.explanation import Explanation
from pdpreport.topics.fit.scores import FEWEST_ROWS, SLIGHT_GAP, is_held_out

FALSE_DISCOVERIES = 0.05
_OF_PREDICTION = 0.02  # from which a miss matters, where the predictions' spread is on another scale


@dataclass(frozen=True)
class Miss:
    table: str
    feature: str
    bin: BinFit
    output: int

    @property
    def gap(self) -> float:
        return abs(self.bin.actual[self.output] - self.bin.predicted[self.output])


def find_misses(explanation: Explanation) -> tuple[Miss, ...]:
    """By Benjamini and Hochberg's rule, over all the bins of all tables. The largest first."""
    prediction = explanation.prediction
    spreads = prediction.yardstick if prediction.scale == "response" else None
    tested = [
        Miss(actuals.table, actuals.feature, fit, output)
        for actuals in explanation.actuals
        for fit in actuals.bins
        for output in range(len(prediction.outputs))
    ]
    p_values = np.sort([miss.bin.chance[miss.output] for miss in tested])
    line = p_values[p_values <= FALSE_DISCOVERIES * np.arange(1, len(tested) + 1) / max(len(tested), 1)]

    def counts(miss: Miss) -> bool:
        fit, at = miss.bin, miss.output
        # A large table makes any miss certain, so a slight one is let pass.
        least = SLIGHT_GAP * spreads[at] if spreads else _OF_PREDICTION * abs(fit.predicted[at])
        is_outside = not fit.low[at] <= fit.predicted[at] <= fit.high[at]
        return bool(fit.chance[at] <= line.max(initial=-1) and miss.gap >= least and is_outside)

    found = filter(counts, tested)
    return tuple(
        sorted(found, key=lambda miss: -round(miss.gap / (spreads[miss.output] if spreads else 1), 9))
    )


def widest_gap(explanation: Explanation) -> Miss | None:
    """On held-out rows, among the bins that are not thin."""
    found = [
        Miss(actuals.table, actuals.feature, fit, output)
        for actuals in explanation.actuals
        for fit in actuals.bins
        for output in range(len(fit.actual))
        if is_held_out(actuals.table, explanation) and fit.rows >= FEWEST_ROWS
    ]
    return max(
        found,
        key=lambda miss: round(miss.gap / explanation.prediction.yardstick[miss.output], 9),
        default=None,
    )


def shown_actuals(name: str, explanation: Explanation) -> Actuals | None:
    """Of held-out rows where there are any, and of several such tables the largest."""
    found = [actuals for actuals in explanation.actuals if actuals.feature == name and actuals.bins]
    return max(
        found,
        key=lambda actuals: (is_held_out(actuals.table, explanation), sum(fit.rows for fit in actuals.bins)),
        default=None,
    )

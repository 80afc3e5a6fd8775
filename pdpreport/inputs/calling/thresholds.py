"""The response above which a model picks the second of two classes."""

import numpy as np
import pandas as pd

from pdpreport.base.spelling import level_finder
from pdpreport.inputs.calling.feed import asked
from pdpreport.inputs.calling.outputs import Outputs
from pdpreport.inputs.calling.probing import Probe, answer_of

_FIRST_ROWS = 1000


def own_threshold(probe: Probe, outputs: Outputs, frame: pd.DataFrame) -> float | None:
    """The one that it states, unless its choices show another. None if it has none that explains them."""
    adapter = probe.adapter
    if not outputs.are_classes or len(outputs.labels) != 2 or not adapter.classes:
        return None
    usual = 0.5 if outputs.quantity == "probability" else 0.0
    stated = usual if adapter.threshold is None else adapter.threshold
    for rows in (frame.iloc[:: len(frame) // _FIRST_ROWS + 1], frame):
        bounds = _bounds(probe, outputs, rows)
        if bounds is None or bounds[0] <= stated < bounds[1]:
            return stated
    low, high = bounds or (stated, stated)
    if low >= high:
        return None
    if np.isinf(high - low):  # it picks one class for every row
        return low if np.isinf(high) else float(np.nextafter(high, -np.inf))
    # The shortest number that parts them is the likeliest to be the one that its owner typed.
    rounded = (round((low + high) / 2, digits) for digits in range(1, 16))
    shortest = next((value for value in rounded if low <= value <= high), low)
    return min(shortest, float(np.nextafter(high, -np.inf)))


def _bounds(probe: Probe, outputs: Outputs, rows: pd.DataFrame) -> tuple[float, float] | None:
    """The highest response that gets the first class, and the lowest that gets the second."""
    if probe.adapter.decide is None:
        return None
    try:
        codes, picked = pd.factorize(np.ravel(asked(probe.adapter.decide, probe.feed(rows))))
        labels = list(map(level_finder(outputs.labels), picked[:3]))
        if None in labels or len(picked) > 2:
            return None
        is_second = (np.array(labels) == outputs.labels[1])[codes]
        response = answer_of(probe.adapter, probe.feed, rows)[:, -1]
        return float(response[~is_second].max(initial=-np.inf)), float(
            response[is_second].min(initial=np.inf)
        )
    except Exception:  # the curves need no classes, and a row that fails is reported when they are computed
        return None

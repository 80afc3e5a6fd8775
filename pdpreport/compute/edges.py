"""Names for the edges of bins. An edge that was merely rounded would name rows that its bin does not hold."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.compute.distributions import Column, plain
from pdpreport.config.settings import Value


def plainest(column: Column, edge: Value, marks: NDArray[Any], slack: float) -> Value:
    """The plainest value that has the same `marks` up to it as `edge` has. A number moves at most `slack`."""
    if column.kind == "date":
        exact = pd.Timestamp(edge)
        day = exact.normalize()
        before, after = np.searchsorted(marks, [day.value, exact.value], side="right")
        return plain(pd.Series([day]))[0] if before == after and slack else edge
    if not isinstance(edge, float) or not edge:
        return edge
    # A float32 column holds 0.1 as a little more than 0.1.
    as_held = np.float32 if str(column.series.dtype).lower() == "float32" else float
    count, first = np.searchsorted(marks, edge, side="right"), math.ceil(math.log10(max(abs(edge), slack)))
    for digits in range(-first, 16 - first):
        for shift in (0, -1, 1):
            name = round(edge + shift * 10.0**-digits, digits) + 0.0
            held = float(as_held(name))
            if abs(held - edge) <= slack and np.searchsorted(marks, held, side="right") == count:
                return name
    return edge

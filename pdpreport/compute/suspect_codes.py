"""Values of a number that look like codes, as -9 or 9999 for "no record", and not like amounts."""

import re
from itertools import takewhile

import numpy as np

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column, plain
from pdpreport.results.pieces import Values

_NINES = re.compile(r"-?9{2,}\d?(\.9+)?|-?9{2,}0+")
_FEWEST_VALUES, _MOST_CODES = 5, 9
_FEWEST_ROWS = 3
_FAR = 3  # times the usual step at that end of the other values
_HEAPED = 5  # times the weight of each of the nearest other values


def suspect_codes(column: Column) -> Values:
    """Repeated nines at either end, or a few negative whole numbers where nothing else is negative.

    They must also stand apart from the other values, by a gap or by a heap of rows.
    """
    if column.kind != "numeric":
        return ()
    marks, found = column.marks.astype(float), list[int]()
    negative = int((marks < 0).sum())
    are_codes = negative <= _MOST_CODES and not (marks[:negative] % 1).any()
    rising = np.arange(len(marks))
    for inward, count in (
        (rising, negative * are_codes or _nines(marks)),
        (rising[::-1], _nines(marks[::-1])),
    ):
        # From the most codes down, since -999 may lie beside real values of -1 and -2.
        counts = (each for each in range(count, 0, -1) if _stand_apart(column, inward[:each], inward[each:]))
        found += inward[: next(counts, 0)].tolist()
    is_repeated = column.shares * len(column.series) >= _FEWEST_ROWS - 0.5
    return plain(column.at(column.marks[sorted(set(found))])) if is_repeated[found].any() else ()


def _nines(inward: Floats) -> int:
    return len(
        list(
            takewhile(
                lambda mark: _NINES.fullmatch(f"{mark:.7g}" if mark % 1 else f"{mark:.0f}"),
                inward[:_MOST_CODES],
            )
        )
    )


def _stand_apart(column: Column, codes: Indices, others: Indices) -> bool:
    if len(others) < _FEWEST_VALUES:
        return False
    marks, weights = column.marks.astype(float), column.weights
    gap, steps = abs(marks[others[0]] - marks[codes[-1]]), np.abs(np.diff(marks[others[:11]]))
    return bool(gap > _FAR * np.median(steps) or weights[codes[-1]] > _HEAPED * weights[others[:3]].max())

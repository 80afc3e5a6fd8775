"""Which way values go at the nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.compiling import inlined, kernel


@inlined
def goes_right(node: Any, value: float, level_bits: NDArray[np.uint32]) -> bool:
    right = value > node.threshold
    if value != value:
        right = node.missing_right
    elif node.words:
        right = True
        if value >= 0 and value < 32.0 * node.words:
            code = int(value)
            right = (level_bits[node.first_word + (code >> 5)] >> (code & 31)) & 1 == 0
    return bool(right)


@kernel
def find_reach(
    nodes: NDArray[Any],
    level_bits: NDArray[np.uint32],
    owner: Indices,
    starts: Indices,
    points: Floats,
    rising: Indices,
    first_run: NDArray[np.int32],
    runs: NDArray[np.int32],
) -> int:
    """For each child of a swept node, the points that pass all of that sweep's splits on the way to it.

    No row comes into this, so it is done once. `points` is (columns, points of the longest sweep), and
    `rising` counts each column's first points that are in order and not missing.
    Node n gets runs[first_run[n]:first_run[n + 1]], each from a first point up to a last plus one, and
    the first runs are the whole sweeps. Returns the number of runs, or -1 if `runs` is too short.
    """
    count = len(starts) - 1
    for sweep in range(count):
        runs[sweep, 0] = starts[sweep]
        runs[sweep, 1] = starts[sweep + 1] - 1
    first_run[0] = count
    for child in range(len(nodes)):
        parent = nodes[child].parent
        if parent >= 0 and owner[nodes[parent].column] >= 0:
            split = nodes[parent]
            sweep = owner[split.column]
            above = parent
            while nodes[above].parent >= 0 and owner[nodes[nodes[above].parent].column] != sweep:
                above = nodes[above].parent
            first, last = sweep, sweep + 1
            if nodes[above].parent >= 0:
                first, last = first_run[above], first_run[above + 1]
            is_right, start = child != split.left, starts[sweep]
            for run in range(first, last):
                is_open, point, end = False, runs[run, 0] - start, runs[run, 1] - start
                while point < end:
                    right, stop = goes_right(split, points[split.column, point], level_bits), point + 1
                    # Along rising points a threshold's answer changes once at most, so bisect for that.
                    beyond = stop if split.words else min(end, rising[split.column])
                    while stop < beyond:
                        middle = (stop + beyond) // 2
                        if (points[split.column, middle] > split.threshold) == right:
                            stop = middle + 1
                        else:
                            beyond = middle
                    passes = right == is_right
                    if passes and not is_open:
                        if count == len(runs):
                            return -1
                        runs[count, 0] = start + point
                        count += 1
                    if passes:
                        runs[count - 1, 1] = start + stop
                    is_open, point = passes, stop
        first_run[child + 1] = count
    return count

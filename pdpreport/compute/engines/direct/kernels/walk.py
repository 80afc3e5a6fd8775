"""The detour walk: every row's own curve for every sweep, in one pass over the trees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.compiling import kernel
from pdpreport.compute.engines.direct.kernels.splits import goes_right


@kernel
def walk(
    nodes: NDArray[Any],
    values: Floats,
    level_bits: NDArray[np.uint32],
    roots: Indices,
    tree_outputs: Indices,
    owner: Indices,
    first_run: NDArray[np.int32],
    runs: NDArray[np.int32],
    numbers: Floats,
    weights: Floats,
    pending: Indices,
    sums: Floats,
    steps: Floats,
) -> None:
    """Add each row's leaves to `sums` (outputs, rows) and its changes to `steps` (cells, outputs, rows).

    Follow a row to its leaf. A branch not taken matters only to the sweep that owns the split, so descend
    it following the row at other splits and the points at that sweep's. Each leaf reached changes the
    prediction at the points that reach it. Where the last axis has length 1, all rows add to it.
    """
    width, apart = values.shape[1], sums.shape[1] > 1
    for tree in range(len(roots)):
        output = tree_outputs[tree]
        for row in range(numbers.shape[1]):
            lane, weight = row * apart, weights[row]
            own, waiting = roots[tree], 0
            while nodes[own].left:
                node = nodes[own]
                right = goes_right(node, numbers[node.column, row], level_bits)
                own, other = node.left + right, node.left + 1 - right
                pending[waiting] = other
                waiting += first_run[other + 1] > first_run[other]
            for k in range(width):
                sums[output + k, lane] += weight * values[own, k]

            while waiting:
                waiting -= 1
                at = turn = pending[waiting]  # `turn` is the last node that the points chose
                sweep = owner[nodes[nodes[at].parent].column]
                while nodes[at].left:
                    node = nodes[at]
                    if owner[node.column] != sweep:
                        at = node.left + goes_right(node, numbers[node.column, row], level_bits)
                    else:
                        left = node.left
                        some_left = first_run[left + 1] > first_run[left]
                        pending[waiting] = left + 1
                        waiting += some_left & (first_run[left + 2] > first_run[left + 1])
                        at = turn = left + 1 - some_left
                for k in range(width):
                    change = weight * (values[at, k] - values[own, k])
                    for run in range(first_run[turn], first_run[turn + 1]):
                        steps[runs[run, 0], output + k, lane] += change
                        steps[runs[run, 1], output + k, lane] -= change


@kernel
def climb(starts: Indices, sums: Floats, steps: Floats) -> None:
    """Turn `steps` (cells, n) into curves in place. Every sweep sets out from `sums` (n,)."""
    for sweep in range(len(starts) - 1):
        for lane in range(len(sums)):
            steps[starts[sweep], lane] += sums[lane]
        for cell in range(starts[sweep] + 1, starts[sweep + 1]):
            for lane in range(len(sums)):
                steps[cell, lane] += steps[cell - 1, lane]

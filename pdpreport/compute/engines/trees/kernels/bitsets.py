"""Row bitsets: the mean curve of every sweep, 64 rows at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.engines.trees.kernels.compiling import count_bits, inlined, kernel, lowest_bit
from pdpreport.compute.engines.trees.kernels.splits import goes_right

Words = NDArray[np.uint64]


@kernel
def descend(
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
    sets: Words,
    turns: Indices,
    sweeps: Indices,
    pending: Indices,
    sums: Floats,
    steps: Floats,
) -> None:
    """Add the rows' weighted leaves to `sums` (outputs,) and their changes to `steps` (cells, outputs).

    Each level of a depth-first stack has `sets` (level, slot, word). Slot 0 holds the rows that meet every
    condition so far, and is given for level 0. Each further slot belongs to one of the `sweeps` on the path
    and holds the rows that fail only that sweep's conditions; `turns` (level, slot) has its last node.
    `numbers` is (columns, words, 64). Empty `weights` mean that every row counts 1.
    """
    words, top = sets.shape[2], len(sets) - 1
    for word in range(words):
        sets[top, 0, word] = sets[0, 0, word]
    for tree in range(len(roots)):
        for word in range(words):
            sets[0, 0, word] = sets[top, 0, word]
        pending[0, 0], pending[0, 1] = roots[tree], 1
        level, output = 0, tree_outputs[tree]
        while level >= 0:
            at, slots = pending[level, 0], pending[level, 1]
            node = nodes[at]
            if node.left == 0:
                own = 0.0
                for slot in range(slots):
                    weight = _weight(sets, level, slot, weights)
                    if slot == 0:
                        own = weight
                        for k in range(values.shape[1]):
                            sums[output + k] += own * values[at, k]
                        continue
                    # The leaf's own rows leave it at every point, and come back at those that reach it.
                    turn, whole = turns[level, slot], sweeps[slot]
                    for k in range(values.shape[1]):
                        steps[runs[whole, 0], output + k] -= own * values[at, k]
                        change = (own + weight) * values[at, k]
                        for run in range(first_run[turn], first_run[turn + 1]):
                            steps[runs[run, 0], output + k] += change
                            steps[runs[run, 1], output + k] -= change
                level -= 1
                continue

            # The right child takes this level's place and the left child goes on top of it.
            _mark_right(node, numbers, level_bits, sets, top)
            sweep, swept = owner[node.column], 0
            for slot in range(1, slots):
                if sweeps[slot] == sweep:
                    swept = slot
            if sweep >= 0 and swept == 0:
                swept, slots = slots, slots + 1
                sweeps[swept] = sweep
                for word in range(words):
                    sets[level, swept, word] = 0
            if swept:
                for word in range(words):
                    meeting, right = sets[level, 0, word], sets[top, 1, word]
                    sets[level + 1, swept, word] = sets[level, swept, word] | (meeting & right)
                    sets[level, swept, word] |= meeting & ~right
            for slot in range(slots):
                turns[level + 1, slot] = turns[level, slot]
                if slot == 0 or slot != swept:
                    for word in range(words):
                        rows, right = sets[level, slot, word], sets[top, 1, word]
                        sets[level + 1, slot, word] = rows & ~right
                        sets[level, slot, word] = rows & right
            turns[level + 1, swept], turns[level, swept] = node.left, node.left + 1
            pending[level + 1, 0], pending[level + 1, 1] = node.left, slots
            pending[level, 0], pending[level, 1] = node.left + 1, slots
            level += 1


@inlined
def _mark_right(node: Any, numbers: Floats, level_bits: NDArray[np.uint32], sets: Words, top: int) -> None:
    """Put the rows that go right in sets[top, 1]. The loops on numbers are shaped to be vectorised."""
    column, threshold = np.uint64(node.column), node.threshold
    for word in range(sets.shape[2]):
        bits = np.uint64(0)
        if node.words:
            for bit in range(64):
                bits |= np.uint64(goes_right(node, numbers[column, word, bit], level_bits)) << np.uint64(bit)
        elif node.missing_right:
            for bit in range(numbers.shape[2]):
                bits |= np.uint64(not numbers[column, word, bit] <= threshold) << np.uint64(bit)
        else:
            for bit in range(numbers.shape[2]):
                bits |= np.uint64(numbers[column, word, bit] > threshold) << np.uint64(bit)
        sets[top, 1, word] = bits


@inlined
def _weight(sets: Words, level: int, slot: int, weights: Floats) -> float:
    count, total = 0, 0.0
    if len(weights) == 0:
        for word in range(sets.shape[2]):
            count += count_bits(sets[level, slot, word])
    else:
        for word in range(sets.shape[2]):
            bits = sets[level, slot, word]
            while bits:
                total += weights[64 * word + lowest_bit(bits)]
                bits &= bits - np.uint64(1)
    return total + count

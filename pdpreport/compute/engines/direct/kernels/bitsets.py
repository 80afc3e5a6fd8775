"""Row bitsets: every sweep's curves, for a block of rows at a time, with almost no branch on the data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.compiling import count_bits, inlined, kernel, lowest_bit, opaque
from pdpreport.compute.engines.direct.kernels.row_sets import WORDS, both, count, either, load, store, without
from pdpreport.compute.engines.direct.kernels.splits import goes_right

Sets = NDArray[np.uint64]  # (sets, WORDS)
_ONE = np.uint64(1)


@kernel
def mark(
    numbers: Floats,
    first_row: int,
    rows: int,
    thresholds: Floats,
    firsts: Indices,
    below: Indices,
    marks: Sets,
) -> None:
    """Fill the empty `marks` with the rows above each threshold, and then with each column's gaps.

    Column c has thresholds[firsts[c]:firsts[c + 1]], which rise. `below` is room for a number for each row.
    """
    for column in range(len(numbers)):
        first, span = firsts[column], firsts[column + 1] - firsts[column]
        values = numbers[column, first_row : first_row + rows]
        for row in range(rows):
            below[row] = first
        # All rows bisect in step, so that no row waits for its last answer.
        while span > 1:
            half = span // 2
            for row in range(rows):
                is_above = values[row] > thresholds[np.uint64(below[row] + half)]
                below[row] += half * opaque(np.uint64(is_above))
            span -= half
        for row in range(rows):
            bit, word = _ONE << np.uint64(row & 63), np.uint64(row >> 6)
            if values[row] != values[row]:
                marks[len(thresholds) + column, word] |= bit
            elif span:
                marks[np.uint64(below[row]), word] |= bit * np.uint64(
                    values[row] > thresholds[np.uint64(below[row])]
                )
        for at in range(firsts[column + 1] - 1, first, -1):
            store(marks, at - 1, either(load(marks, at - 1), load(marks, at)))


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
    first_row: int,
    rows: int,
    mark_of: NDArray[np.int32],
    marks: Sets,
    sets: Sets,
    turns: Indices,
    sweeps: Indices,
    pending: Indices,
    listed: Indices,
    weights: Floats,
    sums: Floats,
    steps: Floats,
    own: Floats,
    places: NDArray[np.int32],
    detours: NDArray[np.int32],
    found: Sets,
) -> int:
    """Take a block of rows down every tree. Returns the number of *detours*: one for each leaf and sweep
    on its path.

    Each level of a depth-first stack has a set for each slot. Slot 0 holds the rows that meet every condition
    so far. Each further slot belongs to one of the `sweeps` on the path, and holds the rows that fail only
    that sweep's conditions; `turns` (level, slot) has its last node. The last two `sets` are all the rows,
    and room to work in.

    What it gives depends on which arrays are not empty:
    - `steps` (cells, outputs) and `sums` (outputs,) get the rows' total changes and leaves, by any `weights`;
    - `own` (trees × width, ROWS) gets each row's leaves, and `found`, at the `places`, each detour's rows;
    - `detours` gets each one's sweep, tree, leaf and last node.
    """
    slot_count, width, number = turns.shape[1], values.shape[1], 0
    every, room, first_gap = len(sets) - 2, len(sets) - 1, len(marks) - len(numbers)
    for tree in range(len(roots)):
        store(sets, 0, load(sets, every))
        pending[0, 0], pending[0, 1] = roots[tree], 1
        level, output = 0, tree_outputs[tree]
        while level >= 0:
            at, slots, here = pending[level, 0], pending[level, 1], level * slot_count
            node = nodes[at]
            if node.left == 0:
                if len(steps):
                    staying = _weight(sets, here, weights, first_row)
                    for k in range(width):
                        sums[output + k] += staying * values[at, k]
                    for slot in range(1, slots):
                        # The leaf's own rows leave it at every point, and come back at those that reach it.
                        turn, start = turns[level, slot], runs[sweeps[slot], 0]
                        reaching = staying + _weight(sets, here + slot, weights, first_row)
                        for k in range(width):
                            steps[start, output + k] -= staying * values[at, k]
                            for run in range(first_run[turn], first_run[turn + 1]):
                                steps[runs[run, 0], output + k] += reaching * values[at, k]
                                steps[runs[run, 1], output + k] -= reaching * values[at, k]
                elif len(own):
                    staying_rows = _list_rows(sets, here, 0, WORDS, listed)
                    for k in range(width):
                        for place in range(staying_rows):
                            own[tree * width + k, np.uint64(listed[place])] = values[at, k]
                    for slot in range(1, slots):
                        store(found, places[number + slot - 1], load(sets, here + slot))
                elif len(detours):
                    for slot in range(1, slots):
                        detour = detours[number + slot - 1]
                        detour[0], detour[1], detour[2], detour[3] = (
                            sweeps[slot],
                            tree,
                            at,
                            turns[level, slot],
                        )
                number, level = number + slots - 1, level - 1
                continue

            if node.words:
                for word in range(WORDS):
                    sets[room, word] = 0
                for row in range(rows):
                    is_right = goes_right(node, numbers[node.column, first_row + row], level_bits)
                    sets[room, row >> 6] |= np.uint64(is_right) << np.uint64(row & 63)
                right = load(sets, room)
            else:
                right = load(marks, mark_of[at])
                if node.missing_right:
                    right = either(right, load(marks, first_gap + node.column))
            # The right child takes this level's place and the left child goes on top of it.
            sweep, swept, above, meeting = owner[node.column], 0, here + slot_count, load(sets, here)
            for slot in range(1, slots):
                failing = load(sets, here + slot)
                if sweeps[slot] == sweep:
                    swept = slot
                    store(sets, above + slot, either(failing, both(meeting, right)))
                    store(sets, here + slot, either(failing, without(meeting, right)))
                else:
                    turns[level + 1, slot] = turns[level, slot]
                    store(sets, above + slot, without(failing, right))
                    store(sets, here + slot, both(failing, right))
            store(sets, above, without(meeting, right))
            store(sets, here, both(meeting, right))
            if sweep >= 0 and swept == 0:
                swept, slots = slots, slots + 1
                sweeps[swept] = sweep
                store(sets, above + swept, both(meeting, right))
                store(sets, here + swept, without(meeting, right))
            turns[level + 1, swept], turns[level, swept] = node.left, node.left + 1
            pending[level + 1, 0], pending[level + 1, 1] = node.left, slots
            pending[level, 0], pending[level, 1] = node.left + 1, slots
            level += 1
    return number


@kernel
def scatter(
    values: Floats,
    tree_outputs: Indices,
    first_run: NDArray[np.int32],
    runs: NDArray[np.int32],
    detours: NDArray[np.int32],
    found: Sets,
    own: Floats,
    first_word: int,
    first_cell: int,
    listed: Indices,
    steps: Floats,
) -> None:
    """Add the changes of one sweep's detours to its `steps` (cells, outputs, rows), from a word's rows on."""
    width, words = values.shape[1], (steps.shape[2] + 63) // 64
    for number in range(len(detours)):
        tree, leaf, turn = detours[number, 1], detours[number, 2], detours[number, 3]
        rows = _list_rows(found, number, first_word, words, listed)
        for k in range(width):
            value, before = values[leaf, k], own[tree * width + k, 64 * first_word :]
            for run in range(first_run[turn], first_run[turn + 1]):
                start = steps[runs[run, 0] - first_cell, tree_outputs[tree] + k]
                end = steps[runs[run, 1] - first_cell, tree_outputs[tree] + k]
                for place in range(rows):
                    row = np.uint64(listed[place])
                    change = value - before[row]
                    start[row] += change
                    end[row] -= change


@inlined
def _list_rows(sets: Sets, at: int, first_word: int, words: int, listed: Indices) -> int:
    """Put a set's rows in `listed`, which has room for four more. Four at a time spares most branches."""
    total = 0
    for word in range(words):
        bits, place = sets[at, np.uint64(first_word + word)], np.uint64(total)
        total += count_bits(bits)
        while True:
            for _ in range(4):
                listed[place] = 64 * word + lowest_bit(bits)
                bits, place = bits & (bits - _ONE), place + _ONE
            if not bits:
                break
    return total


@inlined
def _weight(sets: Sets, at: int, weights: Floats, first_row: int) -> float:
    if len(weights) == 0:
        return float(count(load(sets, at)))
    total = 0.0
    for word in range(WORDS):
        bits = sets[at, word]
        while bits:
            total += weights[first_row + 64 * word + lowest_bit(bits)]
            bits &= bits - _ONE
    return total

"""Sets of inputs as whole numbers, so that two of them meet in one operation.

Each column takes one of a few values. A box has a bit for each of those, and a spare bit after each column.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.libraries.common.forest import Forest

# Columns of the trees that change together, each with its number in every case.
Cases = Mapping[int, Floats]


def goes_right(node: Any, numbers: Floats, forest: Forest) -> NDArray[np.bool_]:
    if words := int(node["words"]):
        is_listed = (numbers >= 0) & (numbers < 32 * words)
        codes = np.where(is_listed, numbers, 0).astype(np.intp)
        right = ~is_listed | (forest.level_bits[node["first_word"] + (codes >> 5)] >> (codes & 31) & 1 == 0)
    else:
        right = numbers > node["threshold"]
    return np.asarray(np.where(np.isnan(numbers), node["missing_right"], right))


def splits_on(forest: Forest, column: int) -> NDArray[np.void]:
    return forest.nodes.compress((forest.nodes["left"] > 0) & (forest.nodes["column"] == column))


def thresholds_of(forest: Forest, column: int) -> Floats:
    splits = splits_on(forest, column)
    thresholds = np.unique(splits["threshold"][splits["words"] == 0])
    return np.asarray(thresholds[thresholds < np.inf])


def cells_of(forest: Forest, column: int) -> Floats:
    """In rising order, a number of each kind that the trees tell apart, but for the missing value."""
    words = splits_on(forest, column)["words"].max(initial=0)
    codes = np.arange(32 * words + 1 if words else 0)
    return np.unique([-np.inf, *np.nextafter(thresholds_of(forest, column), np.inf), *codes])


class Space:
    """The inputs that take one case from each group."""

    def __init__(self, forest: Forest, groups: Sequence[Cases]) -> None:
        self._forest, self._sides = forest, dict[int, tuple[int, int, int]]()
        self._fields = list[tuple[int, int]]()  # each group's first bit, and its bits shifted down
        self._columns = dict[int, tuple[int, int, Floats]]()
        self.everything = self.spares = first = 0
        for cases in groups:
            count = len(next(iter(cases.values()), [0]))
            self._fields.append((first, bits := (1 << count) - 1))
            self._columns |= {column: (first, bits, numbers) for column, numbers in cases.items()}
            self.everything |= bits << first
            self.spares |= 1 << (first + count)
            first += count + 1

    def divide(self, box: int, node: int) -> tuple[int, int]:
        """The parts of a box that go left and right at a split. An empty one is 0."""
        if node not in self._sides:
            split = self._forest.nodes[node]
            first, bits, numbers = self._columns[int(split["column"])]
            packed = np.packbits(goes_right(split, numbers, self._forest), bitorder="little")
            self._sides[node] = first, bits, int.from_bytes(packed.tobytes(), "little")
        first, bits, right_bits = self._sides[node]
        own = box >> first & bits
        right = own & right_bits
        if not right or right == own:
            return (0, box) if right else (box, 0)
        return box ^ right << first, box ^ (own ^ right) << first

    def first_cases(self, box: int) -> list[int]:
        owns = (box >> first & bits for first, bits in self._fields)
        return [(own & -own).bit_length() - 1 for own in owns]

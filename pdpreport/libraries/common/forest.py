"""One format for the trees of every library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.errors import PdpReportError

NODE = np.dtype(
    [
        ("threshold", "f8"),  # a value above it goes right
        ("column", "i4"),  # a position in `Forest.columns`
        ("left", "i4"),  # the right child comes next; 0 at a leaf
        ("parent", "i4"),  # -1 at a root
        ("first_word", "i4"),  # where the codes that go left start in `Forest.level_bits`
        ("words", "i4"),  # 0 unless the split is on a category
        ("missing_right", "?"),
    ],
    align=True,
)


class UnreadableError(Exception):
    """The trees cannot stand in for this model. The message completes "... because"."""


class DamagedError(PdpReportError):
    """No fallback helps here: the model's own predict would follow the same bad index."""


@dataclass(frozen=True)
class Tree:
    """A tree as a reader finds it. Node 0 is the root, and a leaf has a negative left child."""

    left: NDArray[Any]
    right: NDArray[Any]
    column: NDArray[Any]
    threshold: NDArray[Any]  # left if value <= threshold
    missing_left: NDArray[Any]
    values: NDArray[Any]  # (nodes, width)
    output: int = 0  # the first of the `width` outputs that it adds to
    left_levels: Mapping[int, NDArray[np.uint32]] = field(default_factory=dict)  # node -> bits of codes


@dataclass(frozen=True)
class Forest:
    """margin = baseline + (sum of each tree's leaf) / divisor. A node comes after its parent."""

    nodes: NDArray[np.void]
    values: Floats  # (nodes, width)
    level_bits: NDArray[np.uint32]
    roots: Indices  # (trees,)
    tree_outputs: Indices  # (trees,)
    depth: int
    columns: Indices  # the model's columns that some node splits on
    baseline: Floats  # (outputs,)
    divisor: float


def make_forest(trees: Sequence[Tree], column_count: int, baseline: Any, divisor: float = 1.0) -> Forest:
    """Join trees, checking every index: the kernels do not check bounds."""
    if not trees:
        raise UnreadableError("it has no trees")
    baseline = np.array(baseline, dtype=float).ravel()
    width = trees[0].values.shape[1]
    for tree in trees:
        parts = (tree.right, tree.column, tree.threshold, tree.missing_left, tree.values)
        _require(len(tree.left) > 0 and all(len(part) == len(tree.left) for part in parts))
        _require(tree.values.shape[1] == width and 0 <= tree.output <= len(baseline) - width)
        _require(all(0 <= node < len(tree.left) for node in tree.left_levels))

    sizes = np.array([len(tree.left) for tree in trees])
    starts = np.cumsum(sizes) - sizes
    tree_of = np.repeat(np.arange(len(trees)), sizes)

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, name) for tree in trees])

    left, right = joined("left").astype(np.intp), joined("right").astype(np.intp)
    is_split = left >= 0
    _require(not (is_split & ((right < 0) | (np.maximum(left, right) >= sizes[tree_of]))).any())
    left, right = left + starts[tree_of], right + starts[tree_of]
    order, depth = _level_order(starts, left, right, is_split)
    order = order[np.argsort(tree_of[order], kind="stable")]
    place = np.full(len(left), -1)
    place[order] = np.arange(len(order))
    _require(np.count_nonzero(place >= 0) == len(order))

    splits = np.flatnonzero(is_split[order])
    found = order[splits]
    column = joined("column")[found].astype(np.intp)
    _require(bool(((column >= 0) & (column < column_count)).all()))
    is_used = np.bincount(column, minlength=column_count) > 0

    nodes = np.zeros(len(order), NODE)
    children = place[left[found]]
    nodes["left"][splits] = children
    nodes["column"][splits] = (np.cumsum(is_used) - 1)[column]
    nodes["threshold"][splits] = joined("threshold")[found]
    nodes["missing_right"][splits] = joined("missing_left")[found] == 0
    nodes["parent"] = -1
    nodes["parent"][children] = nodes["parent"][children + 1] = splits
    return Forest(
        nodes=nodes,
        values=joined("values")[order].astype(float),
        level_bits=_attach_levels(trees, starts, place, nodes),
        roots=place[starts],
        tree_outputs=np.array([tree.output for tree in trees], dtype=np.intp),
        depth=depth,
        columns=np.flatnonzero(is_used),
        baseline=baseline,
        divisor=divisor,
    )


def _level_order(
    roots: Indices, left: Indices, right: Indices, is_split: NDArray[np.bool_]
) -> tuple[Indices, int]:
    """The nodes that can be reached, level by level with siblings side by side, and the greatest depth."""
    levels, count = [roots], len(roots)
    while len(parents := levels[-1][is_split[levels[-1]]]):
        levels.append(np.column_stack([left[parents], right[parents]]).ravel())
        count += 2 * len(parents)
        _require(count <= len(left))  # a cycle would go on for ever
    return np.concatenate(levels), len(levels) - 1


def _attach_levels(
    trees: Sequence[Tree], starts: Indices, place: Indices, nodes: NDArray[np.void]
) -> NDArray[np.uint32]:
    """Point each split on a category at its bits, and return them all."""
    nothing = np.zeros(1, np.uint32)
    sets = {
        place[start + node]: bits if len(bits) else nothing
        for tree, start in zip(trees, starts, strict=True)
        for node, bits in tree.left_levels.items()
        if place[start + node] >= 0
    }
    words = np.array([len(bits) for bits in sets.values()], dtype=np.intp)
    nodes["words"][list(sets)] = words
    nodes["first_word"][list(sets)] = np.cumsum(words) - words
    return np.concatenate([*sets.values(), nothing]).astype(np.uint32)


def _require(holds: bool) -> None:
    if not holds:
        raise DamagedError("The model's trees are damaged: a node points outside its tree. Save it again.")

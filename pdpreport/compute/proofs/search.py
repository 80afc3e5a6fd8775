"""The largest fall of a sum of trees from one case of a feature to a later one, whatever the other inputs.

Only the trees that tell two cases apart take part. Each cuts the other inputs into boxes, with a fall in
each. The sum of their worst is a bound, and a search of the boxes that overlap finds the true worst.
"""

import math
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute.proofs.boxes import Cases, Space, goes_right
from pdpreport.libraries.common.forest import Forest

MOST_CASES = 1_500
_MOST_SIDES = 50_000_000  # splits times cases
_ROUNDING = 1e-12  # of the largest leaf
_SHARE_OF_ONE_PAIR = 0.1  # of the budget

Pieces = list[tuple[float, int]]  # a tree's falls, each in its box, from the largest down


@dataclass(frozen=True)
class Fall:
    size: float
    start: int
    end: int
    box: int


def leaf_values(forest: Forest, output: int) -> Floats:
    """What each node adds to one margin, if it is a leaf."""
    place = output - np.repeat(forest.tree_outputs, np.diff(forest.roots, append=len(forest.nodes)))
    adds = (place >= 0) & (place < forest.values.shape[1]) & (forest.nodes["left"] == 0)
    return np.where(adds, forest.values[np.arange(len(place)), np.where(adds, place, 0)], 0) / forest.divisor


def leaf_ranges(forest: Forest, values: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest leaf under each node."""
    left, low, high, levels = forest.nodes["left"], values.copy(), values.copy(), [forest.roots]
    while len(splits := levels[-1][left[levels[-1]] > 0]):
        levels[-1:] = [splits, np.concatenate([left[splits], left[splits] + 1])]
    for splits in reversed(levels[:-1]):
        low[splits] = np.minimum(low[left[splits]], low[left[splits] + 1])
        high[splits] = np.maximum(high[left[splits]], high[left[splits] + 1])
    return low, high


def rises_at_every_split(forest: Forest, values: Floats, column: int) -> bool:
    """No leaf on the left of a threshold is above one on its right, as most libraries' constraints ensure."""
    (low, high), nodes = leaf_ranges(forest, values), forest.nodes
    left = nodes["left"][(nodes["left"] > 0) & (nodes["column"] == column)]
    return bool((high[left] <= low[left + 1]).all())


def most_cases(forest: Forest, cases: Cases) -> int:
    splits = int(((forest.nodes["left"] > 0) & np.isin(forest.nodes["column"], list(cases))).sum())
    return min(MOST_CASES, max(_MOST_SIDES // max(splits, 1), 2))


class Search:
    """Its budget counts operations on boxes, so it ends at the same point on any machine."""

    def __init__(self, forest: Forest, values: Floats, cases: Cases, space: Space, budget: int) -> None:
        nodes, self.count = forest.nodes, len(next(iter(cases.values())))
        self.splits = np.flatnonzero((nodes["left"] > 0) & np.isin(nodes["column"], list(cases)))
        sides = [goes_right(node, cases[int(node["column"])], forest) for node in nodes[self.splits]]
        self.sides = np.array(sides, dtype=bool).reshape(len(self.splits), self.count).T.copy()
        self.place = {node: at for at, node in enumerate(self.splits.tolist())}
        self.left, self.parent, self.values = (
            nodes["left"].tolist(),
            nodes["parent"].tolist(),
            values.tolist(),
        )
        self.rounding, self.space = _ROUNDING * float(np.abs(values).max()), space
        self.budget = budget // (1 + space.spares.bit_length() // 16_384)  # a wide box costs more
        self.of_one_pair = int(_SHARE_OF_ONE_PAIR * self.budget)
        self.worst: Fall | None = None

    def bound(self, allowed: float) -> float:
        """No fall is larger. It stops once that is within what is allowed, and leaves the `worst` found."""
        steps = np.array([self._pair(at, at + 1, math.inf) for at in range(self.count - 1)])
        for at in np.argsort(-steps, kind="stable").tolist():
            if steps[at] <= 0 or self.budget <= 0 or _largest_run(steps) <= allowed:
                break
            steps[at] = min(steps[at], self._pair(at, at + 1, 0.0))
        if (bound := _largest_run(steps)) <= allowed or bound == math.inf:
            return bound

        # The worst steps need not all be one input's, so runs of them are searched as wholes.
        bounds = np.full((self.count, self.count), -math.inf)
        for start in range(self.count):
            bounds[start, start:] = np.cumsum([0, *steps[start:]])
        is_open = np.triu(np.ones(bounds.shape, dtype=bool), 2)
        while self.budget > 0:
            start, end = divmod(int(np.where(is_open, bounds, -math.inf).argmax()), self.count)
            enough = max(allowed, self.worst.size if self.worst else 0)
            if not is_open[start, end] or bounds[start, end] <= enough:
                break
            is_open[start, end], around = False, bounds[: start + 1, end:]
            through = bounds[: start + 1, start, None] + self._pair(start, end, enough) + bounds[end, end:]
            np.minimum(around, through, out=around)
            self.budget -= bounds.size // 200
        return float(bounds.max())

    def _pair(self, start: int, end: int, enough: float) -> float:
        """A bound on the fall between two cases, searched until it is no more than `enough`."""
        trees = self._pieces(start, end)
        if trees is None:
            return math.inf
        bound = sum(pieces[0][0] for pieces in trees)
        if bound > enough + self.rounding:
            bound = min(bound, self._searched(trees, start, end, enough + self.rounding))
        return 0.0 if abs(bound) <= self.rounding else bound

    def _pieces(self, start: int, end: int) -> list[Pieces] | None:
        """Of each tree that tells the cases apart. None if the budget runs out."""
        above, roots = set[int](), []
        for node in self.splits[self.sides[start] != self.sides[end]].tolist() if self.budget > 0 else ():
            while node >= 0 and node not in above:
                above.add(node)
                roots += [node] if self.parent[node] < 0 else []
                node = self.parent[node]
        left, place, divide, values = self.left, self.place, self.space.divide, self.values
        at_start, at_end, trees = self.sides[start].tobytes(), self.sides[end].tobytes(), []
        for root in roots:
            pieces, stack = [], [(root, root, self.space.everything)]
            while stack and self.budget > 0:
                first, second, box = stack.pop()
                self.budget -= 2
                if first == second and first not in above:
                    pieces.append((0.0, box))
                    continue
                while first in place:
                    first = left[first] + at_start[place[first]]
                while second in place:
                    second = left[second] + at_end[place[second]]
                node = first if left[first] else second
                if not left[node]:
                    pieces.append((values[first] - values[second], box))
                    continue
                for child, part in enumerate(divide(box, node), left[node]):
                    if part:
                        stack.append(
                            (child if first == node else first, child if second == node else second, part)
                        )
            trees.append(sorted(pieces, key=itemgetter(0), reverse=True))
        return trees if self.budget > 0 else None

    def _searched(self, trees: list[Pieces], start: int, end: int, enough: float) -> float:
        """Depth first, a piece of one tree after another. Infinite if it had to give up."""
        trees = sorted(trees, key=lambda pieces: pieces[-1][0] - pieces[0][0])
        everything, spares = self.space.everything, self.space.spares
        bound, last = -math.inf, max(self.budget - self.of_one_pair, 0)
        # The trees that are settled, their fall and their box; and the first piece left to each other tree.
        stack = [(0, 0.0, everything, [0] * len(trees))]
        while stack:
            if self.budget <= last:
                return math.inf
            depth, fall, box, firsts = stack.pop()
            best, fitting = fall, []
            for pieces, at in zip(trees[depth:], firsts, strict=True):
                first = at
                # Adding carries into a column's spare bit unless the two boxes share no value of it.
                while at < len(pieces) and ((pieces[at][1] & box) + everything) & spares != spares:
                    at += 1
                self.budget -= 1 + at - first
                best += pieces[at][0] if at < len(pieces) else -math.inf
                fitting.append(at)
            if best <= enough:
                bound = max(bound, best)
            elif depth == len(trees):
                bound = enough = fall
                if not self.worst or fall > self.worst.size:
                    self.worst = Fall(fall, start, end, box)
            else:
                own, own_box = trees[depth][fitting[0]]
                stack.append((depth, fall, box, [fitting[0] + 1, *fitting[1:]]))
                stack.append((depth + 1, fall + own, box & own_box, fitting[1:]))
        return bound


def _largest_run(steps: Floats) -> float:
    if np.isinf(steps).any():
        return math.inf
    totals = np.cumsum([0, *steps])
    return float((totals - np.minimum.accumulate(totals)).max())

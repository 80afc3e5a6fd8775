"""The bins of a feature's real rows: cutting them, merging the small ones, and naming their edges.

To withhold a small bin would hide nothing, since a total gives it back. An edge that was merely rounded would
name rows that its bin does not hold.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column, plain
from pdpreport.config.settings import Settings, Value
from pdpreport.errors import PdpReportError
from pdpreport.results.evidence_types import Part, Span
from pdpreport.results.pieces import Values

_EDGE_SLACK = 0.01  # of a bin's width


@dataclass(frozen=True)
class Cut:
    """Ranges between `marks`, which are right-closed and open at both ends; or one bin for each of them."""

    named: list[Span]
    marks: Floats
    by_level: bool = False
    special: Values = ()  # each has a bin of its own
    slack: float = 0.0  # how far the name of an edge may lie from it

    @property
    def labels(self) -> list[Span]:
        codes = [Span("level", code, code, code) for code in self.special]
        return [*self.named, *codes, Span("missing", None, None, None)]

    def codes(self, positions: Floats) -> Indices:
        """Each row's bin."""
        codes = np.searchsorted(self.marks, positions)
        if self.by_level:
            codes[~np.isin(positions, self.marks)] = len(self.marks)
        for at, code in enumerate(self.special):
            codes[positions == code] = len(self.named) + at
        return np.where(np.isnan(positions), len(self.named) + len(self.special), codes)


def make_cut(column: Column, grid: pd.Series, settings: Settings, stored: Sequence[Span] = ()) -> Cut:
    """Each level on the grid has a bin, as has each number if all were asked for; or as in `stored` bins."""
    special, asked = plain(column.at(column.special)) if len(column.special) else (), column.positions(grid)
    spans: list[Span | Part] = [*stored, *(part for span in stored for part in span.parts)]
    named = {span.level for span in spans if span.role == "level"} - set(special)
    are_all_asked_for = column.name in settings.values and np.isin(column.marks, asked).all()
    if column.name in settings.breaks:
        given = given_edges(column, settings)
        edges, values, slack = column.positions(given), plain(given), 0.0
    elif not column.is_continuous:
        kept = np.union1d(column.heaviest(), asked[asked >= 0].astype(np.intp))
        if stored:
            kept = column.marks[[level in named for level in plain(column.at(column.marks))]]
        levels = [Span("level", None, None, level) for level in plain(column.at(kept))]
        return Cut([*levels, Span("other", None, None, None)], kept, by_level=True)
    elif len(column.marks) <= settings.bins or (are_all_asked_for and (named or not stored)):
        levels = [Span("level", value, value, value) for value in plain(column.at(column.marks))]
        return Cut(levels, column.marks[:-1].astype(float), special=special)
    else:
        edges = np.linspace(*drawn_range(column, grid), settings.bins + 1)
        values, slack = column.edge_values(edges), _EDGE_SLACK * (edges[1] - edges[0])
    ranges = [Span("range", lower, upper, None) for lower, upper in pairwise(values)]
    return Cut(ranges, edges[1:-1], special=special, slack=slack)


def fill(
    cut: Cut, column: Column, series: pd.Series, kinds: Sequence[NDArray[np.bool_]], min_rows: int
) -> tuple[list[Span], Indices]:
    """A table's bins, and each row's. A bin has no row of each kind, or at least `min_rows`."""
    positions, labels, count = column.positions(series), cut.labels, len(cut.named)
    codes = cut.codes(positions)
    rows = np.bincount(codes, minlength=len(labels))
    counts = np.column_stack([np.bincount(codes[kind], minlength=len(labels)) for kind in kinds])
    in_line = {"categorical": 0, "ordered": count - 1}.get(column.kind, count)
    groups = merged(counts, in_line, min_rows, rest=count - 1 if cut.by_level else None)
    marks = np.unique(positions[codes < count]) if column.is_continuous else np.empty(0)
    name = cache(partial(plainest, column, marks=marks, slack=cut.slack))
    # A sample may have values between those of a number that has a bin for each.
    is_by_value = cut.named[0].role == "level" and column.is_continuous
    wider = cut.codes(np.setdiff1d(marks, column.marks)) if is_by_value else ()

    def span(group: list[int]) -> Span:
        line = [code for code in group if code < count and column.is_continuous]
        parts = tuple(
            Part(labels[code].role, labels[code].level, int(rows[code]))
            for code in group
            if len(group) > 1 and labels[code].role != "range"
        )
        if not line:
            return Span("other", None, None, None, parts=parts) if parts else labels[group[0]]
        first, last = line[0], line[-1]
        lower, upper = labels[first - 1].upper if first else labels[0].lower, labels[last].upper
        found = Span("range", lower, upper, None, parts=parts) if len(group) > 1 else labels[first]
        if is_by_value and not np.isin(line, wider).any():
            return found
        return replace(
            found, ends=(name(lower) if first else None, name(upper) if last < count - 1 else None)
        )

    return list(map(span, groups)), group_of(groups, codes)


def given_edges(column: Column, settings: Settings) -> pd.Series:
    if not column.is_continuous:
        raise PdpReportError(f"{column.name!r} is a category, so it takes no breaks. Use values instead.")
    edges = column.parse(settings.breaks[column.name], "breaks")
    if not (np.diff(column.positions(edges)) > 0).all():
        raise PdpReportError(f"The breaks of {column.name!r} must rise from first to last.")
    return edges


def drawn_range(column: Column, grid: pd.Series) -> tuple[float, float]:
    """From the grid's lowest mark to its highest; the data's own range if the grid has no width."""
    marks = column.positions(grid)
    marks = marks[~column.is_aside(marks)]
    if len(np.unique(marks)) < 2:
        marks = column.marks
    return float(marks.min()), float(marks.max())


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


def merged(counts: Indices, in_line: int, min_rows: int, rest: int | None = None) -> list[list[int]]:
    """The groups that have rows, joined until each has no row of a kind or at least `min_rows` of it.

    `counts` is (groups, kinds of row). The first `in_line` groups lie in order, and join their neighbours.
    The others are pooled, with the group `rest` if there is one, and then with the smallest that serves.
    """
    counts = counts * (counts.sum(axis=0) >= min_rows)  # no merging could mend such a kind
    members = {int(at): [int(at)] for at in np.flatnonzero(counts.any(axis=1))}

    def join(groups: list[int]) -> None:
        first, *others = sorted(groups)
        for other in others:
            members[first] += members.pop(other)
            counts[first] += counts[other]
            counts[other] = 0

    while (lacking := (counts > 0) & (counts < min_rows)).any():
        is_short, sizes = lacking.any(axis=1), counts.sum(axis=1)
        short = np.flatnonzero(is_short).tolist()
        if len(aside := [at for at in short if at >= in_line]) > 1:
            join(aside)
            continue
        group = min(short, key=lambda at: (at >= in_line, sizes[at]))
        able = [at for at in np.flatnonzero(counts[:, lacking[group]].any(axis=1)).tolist() if at != group]
        line = {at: place for place, at in enumerate(members) if at < in_line}
        if group in line and (near := [at for at in able if at in line]):
            partner = min(near, key=lambda at: (abs(line[at] - line[group]), not is_short[at], sizes[at]))
        else:
            partner = min(able, key=lambda at: (not is_short[at], at != rest, at < in_line, sizes[at]))
        low, high = sorted((group, partner))
        join([at for at in line if low <= at <= high] if high in line else [low, high])
    return [sorted(group) for group in members.values()]


def group_of(groups: list[list[int]], codes: Indices) -> Indices:
    """Each row's place among the merged groups. That of a row in none of them means nothing."""
    places = np.zeros(codes.max() + 1, dtype=np.intp)
    for place, group in enumerate(groups):
        places[group] = place
    return places[codes]

"""The bins into which a feature's real rows are cut."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.edges import plainest
from pdpreport.compute.merging import group_of, merged
from pdpreport.config.settings import Settings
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

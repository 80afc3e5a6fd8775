"""Cut the rows into segments by one column."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.compute.bins import merged, plainest
from pdpreport.compute.distributions import Column, plain
from pdpreport.config.limits import MAX_SEGMENTS
from pdpreport.config.settings import Value
from pdpreport.errors import PdpReportError

_OWN_SEGMENT_UP_TO = 8  # distinct numbers
_MISSING = "(missing)"


def cut_segments(column: Column, actual: Floats | None, min_rows: int) -> dict[str, NDArray[np.bool_]]:
    """Each has `min_rows` rows and, unless it has none, as many actuals."""
    if not column.is_continuous and len(column.marks) > MAX_SEGMENTS:
        raise PdpReportError(
            f"by names {column.name!r}, which has {len(column.marks):,} levels, and the limit is "
            f"{MAX_SEGMENTS}. Group them, or choose another column."
        )
    is_ranged = column.is_continuous and len(column.marks) > _OWN_SEGMENT_UP_TO
    edges = column.marks[:-1]
    if is_ranged:
        quartiles = np.setdiff1d(column.quantiles([0.25, 0.5, 0.75]), column.marks[-1:])
        edges = quartiles if len(quartiles) else edges[-1:]
    positions, count = column.positions(column.series), len(edges) + 1
    codes = np.searchsorted(edges.astype(float), positions)
    for at, code in enumerate(column.special):
        codes[positions == code] = count + at
    codes[np.isnan(positions)] = count + len(column.special)
    if codes.min() == codes.max():
        raise PdpReportError(f"by names {column.name!r}, which has one value only. Choose another column.")

    known = codes[:0] if actual is None else codes[~np.isnan(actual).any(axis=1)]
    counts = np.column_stack([np.bincount(own, minlength=codes.max() + 1) for own in (codes, known)])
    groups = merged(counts, 0 if column.kind == "categorical" else count, min_rows)
    if len(groups) < 2:
        raise PdpReportError(
            f"by names {column.name!r}, which does not give two segments of {min_rows} rows or actuals "
            "each. Choose another column, or lower min_rows."
        )
    asides = [*(f"code {code:.15g}" for code in column.special), _MISSING]
    values = plain(column.at(edges if is_ranged else column.marks))
    texts = [_edge_text(column, value) if is_ranged else _level_text(value) for value in values]

    def name(group: list[int]) -> str:
        line = [code for code in group if code < count]
        own = [_range_text(texts, line[0], line[-1])] if is_ranged and line else [texts[at] for at in line]
        return " or ".join([*own, *(asides[code - count] for code in group if code >= count)])

    names = list(map(name, groups))
    if len(set(names)) < len(names):
        names = [f"{text} ({number})" for number, text in enumerate(names, start=1)]
    return {text: np.isin(codes, group) for text, group in zip(names, groups, strict=True)}


def _range_text(edges: Sequence[str], first: int, last: int) -> str:
    if last == len(edges):
        return f"over {edges[first - 1]}" if first else "any value"
    return f"over {edges[first - 1]} to {edges[last]}" if first else f"up to {edges[last]}"


def _edge_text(column: Column, edge: Value) -> str:
    """To six digits, or as many more as it takes to part the same rows."""
    if isinstance(edge, float) and abs(edge) < 1e5:
        short = float(f"{edge:.6g}")
        ours, theirs = np.searchsorted(column.marks, [edge, short], side="right")
        edge = short if ours == theirs else plainest(column, edge, column.marks, 1e-5 * abs(edge))
    return str(edge).removesuffix(".0")


def _level_text(level: Value) -> str:
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)

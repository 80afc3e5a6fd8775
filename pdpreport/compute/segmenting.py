"""Cut the rows into segments by one column."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pdpreport.compute.distributions import Column, plain
from pdpreport.config.limits import MAX_SEGMENTS
from pdpreport.config.settings import Value
from pdpreport.errors import PdpReportError

_OWN_SEGMENT_UP_TO = 8  # distinct numbers
MISSING_SEGMENT = "(missing)"


def cut_segments(column: Column) -> dict[str, NDArray[np.bool_]]:
    positions = column.positions(column.series)
    if not column.is_continuous and len(column.marks) > MAX_SEGMENTS:
        raise PdpReportError(
            f"by names {column.name!r}, which has {len(column.marks):,} levels, and the limit is "
            f"{MAX_SEGMENTS}. Group them, or choose another column."
        )
    if column.is_continuous and len(column.marks) > _OWN_SEGMENT_UP_TO:
        edges = np.setdiff1d(column.quantiles([0.25, 0.5, 0.75]), column.marks[-1:])
        edges = edges if len(edges) else column.marks[-2:-1]
        ends = list(map(_text, plain(column.at(edges))))
        names = [f"up to {ends[0]}", *(f"over {a} to {b}" for a, b in pairwise(ends)), f"over {ends[-1]}"]
    else:
        edges = column.marks[:-1]
        names = [
            str(level).removesuffix(".0") if isinstance(level, float) else str(level)
            for level in plain(column.at(column.marks))
        ]
    codes = np.where(column.is_aside(positions), -1, np.searchsorted(edges.astype(float), positions))
    if len({*names, MISSING_SEGMENT}) <= len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, start=1)]
    segments = {name: codes == at for at, name in enumerate(names)}
    segments |= {f"code {code:.15g}": positions == code for code in column.special}
    segments[MISSING_SEGMENT] = np.isnan(positions)
    segments = {name: rows for name, rows in segments.items() if rows.any()}
    if len(segments) < 2:
        raise PdpReportError(f"by names {column.name!r}, which has one value only. Choose another column.")
    return segments


def _text(edge: Value) -> str:
    return f"{edge:.6g}" if isinstance(edge, float) and abs(edge) < 1e5 else str(edge).removesuffix(".0")

"""Merge small groups of rows. To withhold one would hide nothing, since a total gives it back."""

import numpy as np

from pdpreport.base.arrays import Indices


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

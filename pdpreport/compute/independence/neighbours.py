"""The compiled loops that look for a real row near each probe. They check no bounds."""

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.compiling import kernel

Ranks = NDArray[np.int32]
_ALL = ~np.uint64(0)
FAR = 255  # beyond any limit, so that a distance fits a byte


@kernel
def measure(
    own: Ranks, partners: Ranks, probes: Indices, widest: Ranks, apart: NDArray[np.uint8], nearest: Indices
) -> None:
    """Fill `apart` (probes, rows) with the distances in the `partners` (partners, rows).

    `nearest` gets each probe's least distance once `own` counts too. `probes` are positions among the rows,
    and `widest` is room for a number for each row.
    """
    for number, probe in enumerate(probes):
        places, here = partners[0], partners[0, probe]
        for row in range(len(own)):
            widest[row] = abs(np.int32(places[row] - here))
        for partner in range(1, len(partners)):
            places, here = partners[partner], partners[partner, probe]
            for row in range(len(own)):
                widest[row] = max(widest[row], np.int32(abs(np.int32(places[row] - here))))
        widest[probe] = FAR  # no row is near itself
        least, here, found = np.int32(FAR), own[probe], apart[number]
        for row in range(len(own)):
            found[row] = min(widest[row], np.int32(FAR))
            least = min(least, max(widest[row], np.int32(abs(np.int32(own[row] - here)))))
        nearest[number] = least


@kernel
def add_lonely(
    near: NDArray[np.uint64],
    starts: Indices,
    ends: Indices,
    weights: Floats,
    seen: NDArray[np.uint64],
    shares: Floats,
) -> None:
    """Add to each value's share the weights of the probes that no row from its start to its end is near.

    `near` is (words of rows, probes), and `seen` is room for a word for each probe.
    """
    for value in range(len(starts)):
        start, end = starts[value], ends[value]
        for probe in range(len(seen)):
            seen[probe] = 0
        for word in range(start >> 6, (end + 63) >> 6):
            inside, rows = _ALL << np.uint64(max(start - 64 * word, 0)), near[word]
            inside &= _ALL >> np.uint64(max(64 * word + 64 - end, 0))
            for probe in range(len(seen)):
                seen[probe] |= rows[probe] & inside
        total = 0.0
        for probe in range(len(seen)):
            total += weights[probe] * (seen[probe] == 0)
        shares[value] += total

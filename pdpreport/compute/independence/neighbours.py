"""The compiled loops that look for a real row near each probe. They check no bounds."""

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.compiling import kernel, lowest_bit

Ranks = NDArray[np.int32]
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
        for row in range(len(own)):
            widest[row] = 0
        for partner in range(len(partners)):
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
    near: NDArray[np.uint64], starts: Indices, ends: Indices, weights: Floats, onward: Indices, shares: Floats
) -> None:
    """Add to each value's share the weights of the probes that no row from its start to its end is near.

    `near` is (probes, words), with a word to spare. `onward` is room for one number more than that.
    """
    words = near.shape[1]
    onward[words] = 64 * words
    for probe in range(len(near)):
        rows, weight = near[probe], weights[probe]
        for word in range(words - 1, -1, -1):  # the first near row from each word on
            onward[word] = 64 * word + lowest_bit(rows[word]) if rows[word] else onward[word + 1]
        for value in range(len(starts)):
            start = np.uint64(starts[value])
            bits, later = (
                rows[start >> np.uint64(6)] >> (start & np.uint64(63)),
                onward[(start >> np.uint64(6)) + np.uint64(1)],
            )
            here = starts[value] + lowest_bit(bits)
            shares[value] += weight * np.float64((here if bits else later) >= ends[value])

"""The inverse links that need an exponential, in vector instructions.

Without AVX-512, NumPy takes the exponential of one number at a time, which was half of a classifier's work.
"""

import math

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute.compiling import inlined, kernel, multiply_add
from pdpreport.libraries.common import links

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest whole number in the lowest bits
# log 2 in two parts. The first is short enough for its multiples to be exact.
_LOG_2, _REST_OF_LOG_2 = 0.6931471803691238, 1.9082149292705877e-10
_TAYLOR = tuple((1 / math.factorial(power), 1 / math.factorial(power + 1)) for power in range(12, 0, -2))


def compiled(link: links.InverseLink) -> links.InverseLink:
    """The same link to within rounding, for contiguous margins."""
    if link is links.logistic:
        return lambda margins: _logistic(_flat(margins))
    if link is links.exponential:
        return lambda margins: _exponential(_flat(margins))
    if link is links.softmax:
        return lambda margins: links.softmax(margins, compiled(links.exponential))
    return link


def _flat(margins: Floats) -> Floats:
    assert margins.flags.c_contiguous  # or this would be a copy
    return margins.ravel()


@kernel
def _exponential(margins: Floats) -> None:
    for at in range(len(margins)):
        margins[at] = _exp(margins[at])


@kernel
def _logistic(margins: Floats) -> None:
    for at in range(len(margins)):
        margins[at] = 1 / (1 + _exp(-margins[at]))


@inlined
def _exp(x: float) -> float:
    """exp(x) = 2ⁿ exp(x - n log 2), where the second factor's series is short."""
    x = -750.0 if x < -750.0 else 750.0 if x > 750.0 else x
    rounded = multiply_add(x, 1 / _LOG_2, _ROUNDER)
    n = rounded - _ROUNDER
    rest = multiply_add(n, -_REST_OF_LOG_2, multiply_add(n, -_LOG_2, x))
    # The even and the odd powers are summed apart, so that neither waits for the other.
    square, (even, odd) = rest * rest, _TAYLOR[0]
    for at in range(1, len(_TAYLOR)):
        even, odd = multiply_add(even, square, _TAYLOR[at][0]), multiply_add(odd, square, _TAYLOR[at][1])
    total = 1 + multiply_add(multiply_add(odd, rest, even), square, rest)
    # In two halves, each of which a float can hold even where the result overflows.
    half = n * 0.5 + _ROUNDER
    return total * _power_of_two(half) * _power_of_two(rounded - (half - _ROUNDER))


@inlined
def _power_of_two(rounded: float) -> float:
    return float(np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64))

"""From margins to predictions, in place. Margins are (points, outputs, rows)."""

import numpy as np

from pdpreport.problem import Floats


def exponential(margins: Floats) -> None:
    np.exp(margins, out=margins)


def logistic(margins: Floats) -> None:
    # Several times faster than scipy's expit, which is not vectorised.
    np.negative(margins, out=margins)
    with np.errstate(over="ignore"):
        np.exp(margins, out=margins)
    margins += 1
    np.divide(1, margins, out=margins)


def softmax(margins: Floats) -> None:
    margins -= margins.max(axis=1, keepdims=True)
    np.exp(margins, out=margins)
    margins /= margins.sum(axis=1, keepdims=True)


def softplus(margins: Floats) -> None:
    np.logaddexp(0, margins, out=margins)


def signed_square(margins: Floats) -> None:
    margins *= np.abs(margins)

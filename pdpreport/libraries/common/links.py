"""The way between a model's margin and its response."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.errors import PdpReportError
from pdpreport.results.explanation import Link

# Turns margins into predictions in place. Their second axis is the outputs.
InverseLink = Callable[[Floats], object]


def exponential(margins: Floats) -> None:
    np.exp(margins, out=margins)


def logistic(margins: Floats) -> None:
    # Several times faster than scipy's expit, which is not vectorised.
    np.negative(margins, out=margins)
    with np.errstate(over="ignore"):
        np.exp(margins, out=margins)
    margins += 1
    np.divide(1, margins, out=margins)


def probit(margins: Floats) -> None:
    from scipy.special import ndtr

    ndtr(margins, out=margins)


def softmax(margins: Floats, exponentiate: InverseLink = exponential) -> None:
    margins -= margins.max(axis=1, keepdims=True)
    exponentiate(margins)
    margins /= margins.sum(axis=1, keepdims=True)


def softplus(margins: Floats) -> None:
    np.logaddexp(0, margins, out=margins)


def signed_square(margins: Floats) -> None:
    margins *= np.abs(margins)


@dataclass(frozen=True)
class Chained:
    first: InverseLink | None
    last: InverseLink
    sign: int  # as `direction` gives it

    def __call__(self, margins: Floats) -> None:
        for step in filter(None, [self.first, self.last]):
            step(margins)


def direction(link: InverseLink | None) -> int:
    """1 if each prediction is known to rise with its own margin alone, -1 if to fall; else 0."""
    if isinstance(link, Chained):
        return link.sign
    return int(link in (None, exponential, logistic, probit, softplus, signed_square))


_INVERSES: dict[Link, InverseLink] = {
    "identity": np.asarray,
    "logit": logistic,
    "softmax": softmax,
    "log": exponential,
}


def to_response(margin: Floats, link: Link) -> Floats:
    response = np.array(margin, dtype=float)
    _INVERSES[link](response)
    return response


def measured_link(margin: Floats, response: Floats) -> Link:
    """Names of losses and options vary by library and version; what the model does is certain."""
    if margin.shape != response.shape:
        return "other"

    def misfit(link: Link) -> float:
        """In units of a float32 model's rounding."""
        with np.errstate(all="ignore"):
            gaps = np.abs(to_response(margin, link) - response) / (1e-5 * np.abs(response) + 1e-6)
        return float(gaps[np.isfinite(response)].max(initial=0))

    # Under a softmax, the margins of two classes would be half their log-odds.
    links = [link for link in _INVERSES if link != "softmax" or response.shape[1] > 2]
    # The best fit, not the first: for rare events a logit and a log hardly differ.
    best = min(links, key=misfit)
    return best if misfit(best) <= 1 else "other"


def to_margin(response: Floats, link: Link) -> Floats:
    """For a model that does not give its own."""
    if link == "identity":
        return response
    if (response <= 0).any() or (link == "logit" and (response >= 1).any()):
        cause = "a probability of 0 or 1, whose log-odds are" if link == "logit" else "0, whose log is"
        raise PdpReportError(f'It predicts {cause} infinite. Use scale="response".')
    return np.log(response) - np.log1p(-response) if link == "logit" else np.log(response)


def could_be_probabilities(answer: Floats) -> bool:
    finite = answer[np.isfinite(answer).all(axis=1)]
    sum_to_one = answer.shape[1] == 1 or np.allclose(finite.sum(axis=1), 1, atol=1e-4)
    return bool(sum_to_one and (np.abs(finite - 0.5) <= 0.5 + 1e-6).all())

"""The way between a model's margin and its response."""

from collections.abc import Callable

import numpy as np

from pdpreport.errors import PdpReportError
from pdpreport.problem import Floats
from pdpreport.results import Link


def _logistic(margin: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -margin))


def _softmax(margin: Floats) -> Floats:
    return np.asarray(np.exp(margin - np.logaddexp.reduce(margin, axis=1, keepdims=True)))


INVERSES: dict[Link, Callable[[Floats], Floats]] = {
    "identity": np.asarray,
    "logit": _logistic,
    "softmax": _softmax,
    "log": np.exp,
}


def measured_link(margin: Floats, response: Floats) -> Link:
    """Names of losses and options vary by library and version; what the model does is certain."""
    if margin.shape != response.shape:
        return "other"

    def misfit(link: Link) -> float:
        """In units of a float32 model's rounding."""
        with np.errstate(all="ignore"):
            gaps = np.abs(INVERSES[link](margin) - response) / (1e-5 * np.abs(response) + 1e-6)
        return float(gaps[np.isfinite(response)].max(initial=0))

    # Under a softmax, the margins of two classes would be half their log-odds.
    links = [link for link in INVERSES if link != "softmax" or response.shape[1] > 2]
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

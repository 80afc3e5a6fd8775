"""A user's model as trees, with the way from the table's rows to them and from them to the curves' scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.errors import PdpReportError, first_line
from pdpreport.inputs.problem import Predictor
from pdpreport.libraries.common.forest import Ensemble, Forest, UnreadableError
from pdpreport.libraries.common.links import InverseLink


@dataclass(frozen=True)
class TreeModel:
    forest: Forest
    encode: Callable[[pd.DataFrame], Floats]  # rows like the problem's -> (forest.columns, rows)
    inverse_link: InverseLink | None  # None where the curves' scale is the margin
    # The forest's outputs -> the shown ones, along the last axis. It is linear, so it may follow a mean.
    show: Callable[[Floats], Floats]
    tolerance: float


def read_model(predictor: Predictor, ensemble: Ensemble) -> TreeModel:
    def encode(rows: pd.DataFrame) -> Floats:
        return ensemble.numbers(predictor.prepare(rows))

    forest, shown = ensemble.forest, list(predictor.shown)
    on_margin = predictor.scale == "link" and predictor.margin is not None
    is_probability = predictor.quantity == "probability" and not on_margin
    is_binary = (len(forest.baseline), len(predictor.labels)) == (1, 2)
    if len(forest.baseline) != len(predictor.labels) and not is_binary:
        raise UnreadableError("its trees do not give one number for each of its outputs")
    if on_margin and ensemble.inverse_link is None:
        raise UnreadableError("they do not add up to its predictions on the link scale")
    inverse_link = None if on_margin else ensemble.inverse_link
    if inverse_link is None and forest.values.shape[1] > len(shown):
        forest = replace(forest, values=forest.values.take(shown, axis=1), baseline=forest.baseline[shown])
        shown = list(range(len(shown)))

    def show(outputs: Floats) -> Floats:
        if is_binary:
            outputs = np.concatenate([is_probability - outputs, outputs], axis=-1)
        chosen = outputs[..., shown]
        return np.clip(chosen, 0, 1, out=chosen) if is_probability else chosen  # rounding can pass the ends

    return TreeModel(forest, encode, inverse_link, show, ensemble.tolerance)


def why_unreadable(error: Exception) -> str:
    """Another library's message may name folders, so it stays out of the results."""
    return str(error) if isinstance(error, UnreadableError) else f"trying them raised {type(error).__name__}"


def trees_refused(error: Exception) -> PdpReportError:
    reason = str(error) if isinstance(error, UnreadableError) else f"trying them raised {first_line(error)}"
    return PdpReportError(
        f'The trees engine cannot use the model\'s trees, because {reason.rstrip(".")}. Use engine="auto".'
    )

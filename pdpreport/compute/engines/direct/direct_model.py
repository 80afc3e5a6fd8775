"""A user's model as parts, each with the way from the table's rows to it and from it to the curves' scale."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.direct.linear_passes import LinearSolver
from pdpreport.compute.engines.direct.ownership import Ownership, find_ownership
from pdpreport.compute.engines.direct.passes import Solver
from pdpreport.errors import PdpReportError, first_line
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common.forest import Forest, UnreadableError
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Blend, Ensemble, Linear, as_blend


@dataclass(frozen=True)
class Part:
    """The model's prediction is the sum of its parts', each times its share."""

    solver: Solver
    ownership: Ownership
    encode: Callable[[pd.DataFrame], Floats]  # rows like the problem's -> (columns, rows)
    inverse_link: InverseLink | None  # None where the curves' scale is the margin
    # The part's outputs -> the shown ones, along the last axis. It is linear, so it may follow a mean.
    show: Callable[[Floats], Floats]
    outputs: int
    share: float
    ensemble: Ensemble  # as it was read


@dataclass(frozen=True)
class DirectModel:
    parts: Sequence[Part]
    # For rows like the problem's, what is added to the margin and what divides the response: (2, rows).
    adjust: Callable[[pd.DataFrame], Floats] | None
    tolerance: float
    trees: int

    def finish(self, part: Part, margins: Floats, adjustments: Floats | None) -> Floats:
        """Turn margins (cells, outputs, rows) into predictions, in place."""
        if adjustments is not None:
            margins += adjustments[0]
        if part.inverse_link:
            part.solver.fastest(part.inverse_link)(margins)
        if adjustments is not None:
            margins /= adjustments[1]
        return margins

    def plain_predictions(self, rows: pd.DataFrame, numbers: Sequence[Floats]) -> Floats:
        """(rows, shown outputs), given each part's numbers for these rows."""
        adjustments = self.adjust(rows) if self.adjust else None
        finished = (
            self.finish(part, part.solver.plain_margins(own), adjustments)
            for part, own in zip(self.parts, numbers, strict=True)
        )
        return self.blend(answer[0].T for answer in finished)

    def blend(self, predictions: Iterable[Floats]) -> Floats:
        """From each part's, with its outputs along the last axis."""
        shown = (part.show(answer) for part, answer in zip(self.parts, predictions, strict=True))
        return (
            next(shown)
            if len(self.parts) == 1
            else np.asarray(sum(part.share * answer for part, answer in zip(self.parts, shown, strict=True)))
        )


def read_model(problem: Problem, read: Ensemble | Blend) -> DirectModel:
    predictor, blend = problem.predictor, as_blend(read)
    on_margin = predictor.scale == "link" and predictor.margin is not None
    if on_margin and (len(blend.members) > 1 or blend.members[0].inverse_link is None):
        raise UnreadableError("they do not add up to its predictions on the link scale")
    if predictor.offset and len(blend.members) > 1:
        raise UnreadableError("an offset is added to the mean of several models")

    def adjust(rows: pd.DataFrame) -> Floats:
        added = rows[predictor.offset].to_numpy(dtype=float) if predictor.offset else np.zeros(len(rows))
        divisor = rows[predictor.divisor].to_numpy(dtype=float) if predictor.divisor else np.ones(len(rows))
        return np.array([added - np.log(divisor), np.ones(len(rows))] if on_margin else [added, divisor])

    return DirectModel(
        [
            _part(problem, member, share, on_margin)
            for member, share in zip(blend.members, blend.shares, strict=True)
        ],
        adjust if predictor.offset or predictor.divisor else None,
        max(member.tolerance for member in blend.members),
        sum(len(member.terms.roots) for member in blend.members if isinstance(member.terms, Forest)),
    )


def _part(problem: Problem, ensemble: Ensemble, share: float, on_margin: bool) -> Part:
    predictor, terms, shown = problem.predictor, ensemble.terms, list(problem.predictor.shown)
    is_probability = predictor.quantity == "probability" and not on_margin
    is_binary = (len(terms.baseline), len(predictor.labels)) == (1, 2)
    if len(terms.baseline) != len(predictor.labels) and not is_binary:
        raise UnreadableError("they do not give one number for each of its outputs")
    inverse_link = None if on_margin else ensemble.inverse_link
    if predictor.offset and ensemble.offset_is_baseline:
        terms = replace(terms, baseline=np.zeros_like(terms.baseline))
    if isinstance(terms, Forest) and inverse_link is None and terms.values.shape[1] > len(shown):
        terms = replace(terms, values=terms.values.take(shown, axis=1), baseline=terms.baseline[shown])
        shown = list(range(len(shown)))

    def encode(rows: pd.DataFrame) -> Floats:
        return np.require(ensemble.numbers(predictor.prepare(rows)), float, ["C", "W"])

    def show(outputs: Floats) -> Floats:
        if is_binary and shown != [1]:
            outputs = np.concatenate([is_probability - outputs, outputs], axis=-1)
        chosen = outputs[..., [0] if is_binary and shown == [1] else shown]
        return np.clip(chosen, 0, 1, out=chosen) if is_probability else chosen  # rounding can pass the ends

    return Part(
        _solver(terms, len(problem.frame)),
        find_ownership(encode, problem.frame),
        encode,
        inverse_link,
        show,
        len(terms.baseline),
        share,
        ensemble,
    )


def _solver(terms: Forest | Linear, rows: int) -> Solver:
    if isinstance(terms, Linear):
        return LinearSolver(terms)
    from pdpreport.compute.engines.direct.tree_passes import TreeSolver  # loads numba

    return TreeSolver(terms, rows)


def why_unreadable(error: Exception) -> str:
    """Another library's message may name folders, so it stays out of the results."""
    return str(error) if isinstance(error, UnreadableError) else f"trying them raised {type(error).__name__}"


def trees_refused(error: Exception) -> PdpReportError:
    reason = str(error) if isinstance(error, UnreadableError) else f"trying them raised {first_line(error)}"
    return PdpReportError(
        f'The trees engine cannot use the model\'s trees, because {reason.rstrip(".")}. Use engine="auto".'
    )

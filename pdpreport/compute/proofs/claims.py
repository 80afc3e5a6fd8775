"""What is to be proved of a model's prediction, and what that asks of each of its margins."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.distributions import Column
from pdpreport.compute.engines.direct.direct_model import DirectModel, Part
from pdpreport.compute.proofs.search import leaf_ranges, leaf_values
from pdpreport.config.rules import Rule
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common import links
from pdpreport.libraries.common.forest import Forest

SIGNS = {"increasing": (1,), "decreasing": (-1,), "flat": (1, -1)}


@dataclass(frozen=True)
class Claim:
    problem: Problem
    model: DirectModel
    rule: Rule
    column: Column
    base: pd.Series | None  # of a relativity
    budget: int  # for each search

    @property
    def is_flat(self) -> bool:
        return self.rule.check == "flat"

    @property
    def ordered_levels(self) -> pd.Series:
        """Those that the config puts in order, or else all of the column's type, with or without a row."""
        levels, dtype = self.column.levels, self.column.series.dtype
        assert levels is not None
        if self.rule.order or not isinstance(dtype, pd.CategoricalDtype):
            return levels
        return pd.Series(dtype.categories, name=self.column.name, dtype=dtype)


@dataclass(frozen=True)
class Aim:
    """A margin that, times `sign`, should never fall."""

    part: Part
    margin: int
    sign: int
    slope: float  # the most that the prediction can move for each unit of it
    doubt: str = ""  # why that is not known


def aims(claim: Claim, part: Part, output: int) -> Iterator[Aim]:
    """For one of the shown outputs."""
    predictor, count = claim.problem.predictor, len(part.ensemble.terms.baseline)
    label, direction = predictor.shown[output], links.direction(part.inverse_link)
    if not direction:  # then only a model that does not move at all is sure to keep the rule
        doubt = (
            "each class's probability depends on the trees or coefficients of all"
            if predictor.classes and count > 1
            else "the model's link is not known to keep order"
        )
        margins = sorted(range(count), key=lambda margin: margin != label)
        yield from (Aim(part, margin, sign, math.inf, doubt) for margin in margins for sign in (1, -1))
        return
    margin = label if count > 1 else 0
    if (count, len(predictor.labels), label) == (1, 2, 0):  # the first class has what the second leaves
        direction = -direction
    slope = _slope(claim, part, margin)
    for sign in SIGNS[claim.rule.check]:
        yield Aim(part, margin, sign * direction * int(np.sign(part.share) or 1), slope)


def _slope(claim: Claim, part: Part, margin: int) -> float:
    predictor, terms, link = claim.problem.predictor, part.ensemble.terms, part.inverse_link
    if claim.base is not None or (predictor.divisor and predictor.scale != "link"):
        return math.inf
    if link is links.exponential and isinstance(terms, Forest) and not predictor.offset:
        _, high = leaf_ranges(terms, leaf_values(terms, margin))
        return math.exp(min(terms.baseline[margin] + high[terms.roots].sum(), 700))
    return 1.0 if link is None else 0.25 if link is links.logistic else math.inf


def falls(curves: Floats) -> Floats:
    """Along the first axis, how far each point lies below the highest before it."""
    return np.asarray(np.maximum.accumulate(curves) - curves)

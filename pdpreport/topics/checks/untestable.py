"""Why a check that nothing broke may still not have been tested."""

import re

import numpy as np

from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.gate_types import Comparison
from pdpreport.topics.fit.scores import worse_than_constant


def ignored_levels(explanation: Explanation) -> tuple[str, ...]:
    """Categories that the model reads, may know in another spelling, and makes no difference between."""
    features, noise = (
        {feature.name: feature for feature in explanation.features},
        explanation.prediction.noise,
    )

    def has_effect(feature: Feature) -> bool:
        present = [at for at, value in enumerate(feature.curve.values) if value is not None]
        return bool((np.ptp(np.array(feature.curve.pd)[:, present or [0]], axis=1) > noise).any())

    return tuple(
        name
        for name in explanation.data.unconfirmed
        if name not in features or not has_effect(features[name])
    )


def doubt_about(name: str | None, explanation: Explanation) -> str:
    """A clause that follows "because", or nothing. Without a name, about the run as a whole."""
    data = explanation.data
    clauses = [notice.doubt for notice in data.notices if notice.feature in (name, None)]
    clauses += [left_out.doubt for left_out in data.left_out if left_out.column == name]
    if name in ignored_levels(explanation):
        clauses.append(
            "the model reads the column and gives all its levels one prediction, so it may not know them"
        )
    return next(filter(None, clauses), "")


def misfit(explanation: Explanation) -> str:
    """Likewise, if this does not seem to be the table that the model expects."""
    if worse_than_constant(explanation):
        return "the model does worse than a constant on these rows, so they may not be what it expects"
    return ""


def read_in_parts(name: str, explanation: Explanation) -> tuple[str, ...]:
    """The columns that the model reads and that seem to be made from this one."""
    read = [feature.name for feature in explanation.features]
    read += [left_out.column for left_out in explanation.data.left_out if left_out.read]
    return tuple(other for other in read if re.match(rf"{re.escape(name)}[\W_]", other, re.IGNORECASE))


def no_longer_drawn(comparison: Comparison, explanation: Explanation) -> tuple[str, ...]:
    """The baseline's features that the model still reads, though this run has no curve of them."""
    read = {left_out.column for left_out in explanation.data.left_out if left_out.read}
    read |= {column for feature in explanation.features for column in feature.columns}
    added = set(comparison.features_added)
    return tuple(
        name
        for name in comparison.features_removed
        if name in read or len(added.intersection(read_in_parts(name, explanation))) > 1
    )

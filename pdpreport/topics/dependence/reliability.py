"""How far a curve can be trusted, given its unlikely rows and its ALE."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.explanation import Feature
from pdpreport.results.positions import position

Rating = Literal["low", "moderate", "high"]
MOSTLY_UNLIKELY = 0.5
# ALE disagrees from a gap of these shares of the larger range, and of the predictions' standard deviation.
ALE_GAP_OF_RANGE, ALE_GAP_OF_SPREAD = 1 / 3, 0.1
_NEARLY_FIXED, _NEARLY_ALL_UNLIKELY = 0.98, 0.8  # a rank correlation, and an unlikely share


@dataclass(frozen=True)
class AleGap:
    """ALE beside PD, over the bin edges that lie within the drawn range."""

    points: tuple[int, ...]
    shift: float  # lays ALE over PD, since only their shapes can be compared
    gap: float  # the most that the two differ about the change between any two of the points
    pd_range: float
    ale_range: float
    material: bool


def rate(feature: Feature) -> Rating | None:
    share = feature.dependence.unlikely_share
    if share is None:
        return None
    return "high" if share >= HIGH_FROM else "moderate" if share >= MODERATE_FROM else "low"


def marked_points(feature: Feature) -> tuple[bool, ...]:
    """The grid points that rest mostly on unlikely rows.

    Without a partner, a point is only marked where the data never goes; a merely rare level is no fault.
    """
    shares = feature.dependence.by_value or (0.0,) * len(feature.curve.values)
    return tuple(
        share > MOSTLY_UNLIKELY if feature.dependence.partners else _unseen(feature, at)
        for at, share in enumerate(shares)
    )


def compare_ale(feature: Feature, yardstick: float) -> AleGap | None:
    """None where ALE is not drawn: it adds nothing to the curve of an independent feature."""
    ale = feature.ale
    if ale is None or rate(feature) not in ("moderate", "high"):
        return None
    drawn = [value for value in feature.curve.values if not feature.is_aside(value)]
    if feature.kind == "ordered":
        points = [at for at, value in enumerate(ale.values) if value in drawn]
    else:
        ends = [position(value, feature.kind) for value in drawn]
        edges = [position(value, feature.kind) for value in ale.values]
        points = [at for at, edge in enumerate(edges) if ends and min(ends) <= edge <= max(ends)]
    if len(points) < 2:
        return None
    local, partial = (np.array(curve[feature.lead])[points] for curve in (ale.ale, ale.pd))
    gap, ranges = float(np.ptp(partial - local)), (float(np.ptp(partial)), float(np.ptp(local)))
    material = gap >= ALE_GAP_OF_SPREAD * yardstick and gap >= ALE_GAP_OF_RANGE * max(ranges)
    return AleGap(tuple(points), float((partial - local).mean()), gap, *ranges, material)


def _unseen(feature: Feature, point: int) -> bool:
    by_value = feature.dependence.by_value
    return feature.grid in ("given", "baseline") and bool(by_value) and by_value[point] == 1


def is_nearly_fixed(feature: Feature) -> bool:
    """As a column is by its square. Even a small move then leaves the data, so ALE says no more."""
    found = feature.dependence
    is_tied = any(abs(partner.spearman or 0) >= _NEARLY_FIXED for partner in found.partners)
    return bool(found.partners) and (is_tied or (found.unlikely_share or 0) >= _NEARLY_ALL_UNLIKELY)

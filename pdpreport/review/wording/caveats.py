"""Each feature's independence caveat: how much it matters, where, and what to read instead."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from pdpreport.base.words import listed
from pdpreport.results.explanation import HIGH_FROM, MODERATE_FROM, Example, Feature, Partner, Values
from pdpreport.review.wording.numbers import percent, position, rounded
from pdpreport.review.wording.terms import Terms

Rating = Literal["low", "moderate", "high"]
MOSTLY_UNLIKELY = 0.5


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


def share_text(feature: Feature) -> str:
    """The unlikely share, never rounded up across the line of the next rating."""
    share = feature.dependence.unlikely_share
    if share is None:
        return "–"
    return percent(
        next((line - 0.01 for line in (MODERATE_FROM, HIGH_FROM) if line - 0.005 <= share < line), share)
    )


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
    drawn = [value for value in feature.curve.values if value is not None]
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
    material = gap >= 0.1 * yardstick and gap >= max(ranges) / 3
    return AleGap(tuple(points), float((partial - local).mean()), gap, *ranges, material)


def caveat(feature: Feature, terms: Terms) -> tuple[str, ...]:
    """The first sentence stands alone, for places that have room for one."""
    found, label = feature.dependence, terms.label(feature.name)
    if found.unlikely_share is None:
        return (f"Whether {label} depends on other features is unknown: {found.unmeasured}.",)
    if not found.partners and len(terms.explanation.associations.names) <= 1 and not found.unlikely_share:
        first = f"No dependence was found between {label} and another feature."
    elif not found.partners:
        first = f"No other feature was found to vary with {label}. Unlikely rows: {share_text(feature)}."
    elif rate(feature) == "low":
        few = f"Few of the rows behind this curve are unlikely ({share_text(feature)})"
        none = "None of the rows behind this curve was found unlikely"
        first = f"{few if found.unlikely_share else none}, judged against {_partners(feature, terms)}."
    else:
        first = (
            f"{share_text(feature).capitalize()} of the rows behind this curve look like no real row, "
            f"because {label} varies with {_partners(feature, terms)}."
        )
    example = _example(feature, found.example, terms) if found.example and rate(feature) != "low" else ""
    return tuple(filter(None, [first, example, _stretches(feature, terms)]))


def unexamined_sentence(terms: Terms) -> str:
    names = terms.explanation.data.unexamined
    return f"Dependence on {terms.labels(names)} was not measured." if names else ""


def ale_sentence(feature: Feature, gap: AleGap, terms: Terms) -> str:
    if gap.gap <= terms.explanation.prediction.noise[feature.lead]:
        return "ALE, which moves each row only a little and so stays near the data, has the same shape."
    if not gap.material:
        return (
            "ALE, which moves each row only a little and so stays near the data, does not differ materially "
            f"from the curve (by at most {terms.size(gap.gap)} between any two values)."
        )
    return (
        f"ALE, which stays near the data, disagrees: it spans {terms.size(gap.ale_range)} where the "
        "curve spans "
        f"{terms.size(gap.pd_range)}, and they differ by up to {terms.size(gap.gap)} about the "
        "change between two "
        f"values. For what a small change in {terms.label(feature.name)} does to real rows, read ALE."
    )


def _unseen(feature: Feature, point: int) -> bool:
    by_value = feature.dependence.by_value
    return feature.grid in ("given", "baseline") and bool(by_value) and by_value[point] == 1


def _partners(feature: Feature, terms: Terms) -> str:
    def described(partner: Partner) -> str:
        # A curved relation has a rank correlation near zero, which would read as independence.
        if partner.spearman is None or abs(partner.spearman) < 0.3:
            return f"{terms.label(partner.name)} (association {partner.association:.2f})"
        digits = -3 if 0.995 <= abs(partner.spearman) < 0.9995 else -2
        return f"{terms.label(partner.name)} (rank correlation {rounded(partner.spearman, digits)})"

    return listed(map(described, feature.dependence.partners))


def _example(feature: Feature, example: Example, terms: Terms) -> str:
    partner, name = feature.dependence.partners[0].name, feature.name
    tried = "leaving it missing" if example.tried is None else terms.amount(name, example.tried)
    share = percent(example.tried_share) if example.tried_share else "none"
    if feature.kind in ("categorical", "ordered"):
        tried = tried if example.tried is None else f"the level {tried}"
        tried += f", found in {share} of them"
    elif None not in example.usual:
        tried += f", reached by {share} of them"
    return (
        f"Where {terms.label(partner)} is {_between(partner, example.where, terms)}, {terms.label(name)} is "
        f"{_between(name, example.usual, terms)} in {percent(example.usual_share)} of the rows examined; "
        f"the curve also tries {tried}."
    )


def _between(name: str, ends: Values, terms: Terms) -> str:
    if len(ends) == 1:
        return terms.amount(name, ends[0])
    if terms.value(name, ends[0]) == terms.value(name, ends[1]):
        return f"about {terms.amount(name, ends[0])}"
    return f"between {terms.value(name, ends[0])} and {terms.amount(name, ends[1])}"


def _stretches(feature: Feature, terms: Terms) -> str:
    marked, name = marked_points(feature), feature.name
    if not any(marked):
        return ""
    if all(marked):
        return "Every point of the curve rests mostly on unlikely rows."
    points = list(zip(feature.curve.values, marked, strict=True))
    if feature.kind in ("categorical", "ordered"):
        where = "at " + listed(terms.amount(name, value) for value, mark in points if mark)
    else:
        present = sorted(
            (point for point in points if point[0] is not None),
            key=lambda point: position(point[0], feature.kind),
        )
        runs = [
            [value for value, _ in run] for mark, run in groupby(present, key=lambda point: point[1]) if mark
        ]
        parts = [
            f"at {terms.amount(name, run[0])}"
            if len(run) == 1
            else f"from {terms.value(name, run[0])} to {terms.amount(name, run[-1])}"
            for run in runs
        ]
        parts += ["at the missing value"] if (None, True) in points else []
        where = listed(parts) if len(parts) <= 3 else f"in {len(parts)} stretches"
    return f"The curve rests mostly on unlikely rows {where}."

"""Findings on features that vary together."""

import math
from collections.abc import Sequence

from pdpreport.base.words import listed, plural, sentences
from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.verdicts import Severity
from pdpreport.topics.dependence.groups import GroupReading
from pdpreport.topics.dependence.reliability import (
    ALE_GAP_OF_RANGE,
    ALE_GAP_OF_SPREAD,
    marked_points,
)
from pdpreport.topics.dependence.words import group_sentence, unexamined_sentence, unlikely_example
from pdpreport.topics.finding import Found, finding
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

_LEADING = 5


@finding(
    "independence",
    "Inputs that are not independent",
    "serious",
    when=f"always, as the verdict: serious if one of the {_LEADING} leading features has an effect and high "
    "dependence; a caution if any is moderate or high, or if it could not be measured; else a note",
    advice="Read those curves as descriptions of the model, not of real cases.",
    place="independence",
)
def independence(review: Review) -> Found:
    readings, labels = review.features, review.labels
    changes = "Each curve changes one input and leaves the others as they are."
    if review.explanation.derived:
        changes = (
            "Each curve changes one input, with any computed from it, and leaves the others as they are."
        )
    for reading in readings:
        if reading.rating is None:
            said = (
                f"{changes} Whether that makes unlikely rows could not be tested: "
                f"{reading.feature.dependence.unmeasured}."
            )
            return Found(
                said, (), "Read every curve as a description of the model, not of real cases.", "caution"
            )
    high, moderate = ([one for one in readings if one.rating == rating] for rating in ("high", "moderate"))
    if not (worst := high or moderate):
        marked = [one.name for one in readings if any(marked_points(one.feature))]
        said = sentences(
            f"{changes} Here that seldom makes an unlikely row.",
            marked and f"Still, some points of {labels.mentions(marked)} rest mostly on such rows.",
            unexamined_sentence(labels),
        )
        is_whole = not (marked or review.explanation.data.unexamined)
        return Found(
            said, (), "It does not limit how the curves are read." if is_whole else "Allow for that.", "note"
        )
    example = next(filter(None, (unlikely_example(one.feature, labels) for one in worst)), "")
    said = sentences(
        changes,
        f"For {len(worst)} of {plural(len(readings), 'curve')} "
        f"({labels.mentions(one.name for one in worst)}), {percent(HIGH_FROM if high else MODERATE_FROM)} "
        f"or more of the rows so made are unlike any real one{f', such as {example}' if example else ''}.",
        unexamined_sentence(labels),
    )
    severity: Severity = (
        "serious" if any(one.rating == "high" and not one.quiet for one in readings[:_LEADING]) else "caution"
    )
    return Found(said, [one.name for one in (*high, *moderate)], severity=severity)


def _groups(groups: Sequence[GroupReading], review: Review, severity: Severity | None = None) -> Found:
    """The first in full, and how many more there are."""
    ranks, first = review.labels.ranks, groups[0]
    members = [sorted(one.group.members, key=lambda name: ranks.get(name, math.inf)) for one in groups]
    evidence = sentences(
        f"{first.title} holds {review.labels.mentions(members[0])}.",
        group_sentence(first, review.labels),
        groups[1:] and f"Likewise {listed(one.title for one in groups[1:])}.",
    )
    return Found(
        evidence, list(dict.fromkeys(name for names in members for name in names)), severity=severity
    )


@finding(
    "strong-together",
    "Joint effect",
    "caution",
    when="a group that you named shifts the prediction by 25% of σ, and by 1.75 times as much as its "
    "strongest member",
    advice="Judge the group by its joint curve, not by its members’ ranks.",
    place="independence",
)
def strong_together(review: Review) -> Found | None:
    groups = [one for one in review.groups if one.cluster is None and one.strong_together]
    return _groups(groups, review) if groups else None


@finding(
    "dependent-cluster",
    "Joint effect",
    "caution",
    when="features vary together; a note unless they are strong together, or shift the prediction by 25% "
    "of σ and one is highly dependent",
    advice="Judge inputs that vary together by their joint curve, not one by one.",
    place="independence",
)
def dependent_cluster(review: Review) -> Found | None:
    high = {reading.name for reading in review.features if reading.rating == "high"}
    clusters = [one for one in review.groups if one.cluster is not None]
    weighty = [
        one for one in clusters if one.strong_together or (one.matters and high & set(one.group.members))
    ]
    return _groups(weighty or clusters, review, None if weighty else "note") if clusters else None


@finding(
    "ale-disagrees",
    "A curve that may mislead",
    "caution",
    when=f"for a dependent feature, ALE and the curve differ by {percent(ALE_GAP_OF_SPREAD)} of σ and by "
    f"{percent(ALE_GAP_OF_RANGE)} of the larger range",
    advice="Treat a shape that ALE contradicts as uncertain.",
)
def ale_disagrees(review: Review) -> Found | None:
    found = [reading for reading in review.features if reading.ale and reading.ale.material]
    if not found:
        return None
    names = [reading.name for reading in found]
    said = f"For {review.labels.mentions(names)}, small moves of real rows (ALE) differ from the curve."

    return Found(said, names)


@finding(
    "dependent-feature",
    "Dependent feature",
    "note",
    when="a highly dependent feature is in no cluster",
    advice="Read the caveat under the curve, or name a group that holds the feature.",
)
def dependent_feature(review: Review) -> Found | None:
    clustered = {name for one in review.groups if one.cluster is not None for name in one.group.members}
    names = [one.name for one in review.features if one.rating == "high" and one.name not in clustered]
    return (
        Found(f"Outside the clusters, dependence is high for {review.labels.mentions(names)}.", names)
        if names
        else None
    )

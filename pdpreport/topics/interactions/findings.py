"""Findings on effects that depend on other features."""

from pdpreport.base.words import sentences
from pdpreport.topics.finding import Found, finding
from pdpreport.topics.interactions.strengths import explained_share, judged_interactions
from pdpreport.topics.interactions.words import explained_sentence
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

_NOTED_BELOW, _CAUTION_BELOW = 0.95, 0.8


@finding(
    "interactions",
    "Interactions",
    "caution",
    when=f"the curves explain under {percent(_CAUTION_BELOW)} of the predictions' variance, on the link "
    f"scale if there is one; a note under {percent(_NOTED_BELOW)}",
    advice="Do not take a curve for the response of any one row.",
    place="interactions",
)
def interactions(review: Review) -> Found | None:
    explanation, share = review.explanation, explained_share(review.explanation)
    if share is None or share >= _NOTED_BELOW or not explanation.data.is_steady:
        return None
    pair = [
        name for one in judged_interactions(explanation).strengths[:1] if any(one.h) for name in one.features
    ]
    said = sentences(
        explained_sentence(explanation),
        pair and f"The strongest pair tested is {review.labels.mentions(pair)}.",
    )
    return Found(said, pair, severity=None if share < _CAUTION_BELOW else "note")


@finding(
    "regions",
    "Groups of rows",
    "note",
    when="a feature's effect differs between groups of rows",
    advice="Read each group’s own curve.",
    place="interactions",
)
def regions(review: Review) -> Found | None:
    names = sorted((one.feature for one in review.explanation.regions), key=review.labels.ranks.__getitem__)
    return (
        Found(f"The effect of {review.labels.mentions(names)} differs between groups of rows.", names)
        if names
        else None
    )

"""The tables of interactions, pairs and regions."""

from collections.abc import Sequence

from pdpreport.results.explanation import Interaction
from pdpreport.topics import tidy
from pdpreport.topics.interactions.words import rule_text
from pdpreport.topics.review import Review
from pdpreport.topics.tidy import Meaning, Rows, tidy_table

_PAIR: dict[str, Meaning] = {
    "feature_a": ("plain", "The first feature of the pair."),
    "feature_b": ("plain", "The second."),
    "output": tidy.OUTPUT,
}
_H2: Meaning = ("ratio", "H squared, over the variance of the pair's joint curve.")
_H = "H: the typical size of what the pair does beyond the sum of its two curves."


def _strengths(pairs: Sequence[Interaction], review: Review) -> Rows:
    return (
        (*pair.features, *cells)
        for pair in pairs
        for cells in zip(review.labels.outputs, pair.h2, pair.h, strict=True)
    )


@tidy_table(
    "interactions",
    "The strength of each pair tested, on the curves' scale.",
    **_PAIR,
    h2=_H2,
    h=("curve", _H),
)
def interactions(review: Review) -> Rows:
    return _strengths(review.explanation.interactions.strengths, review)


@tidy_table(
    "link_interactions",
    "The strength of each pair tested, on the model's link scale.",
    **_PAIR,
    h2=_H2,
    h=("ratio", _H),
)
def link_interactions(review: Review) -> Rows:
    link = review.explanation.interactions.on_link_scale
    return _strengths(link.strengths if link else (), review)


@tidy_table(
    "pairs",
    "The average prediction with two features set at once.",
    **_PAIR,
    value_a=("value", "The first feature's value. Empty is the missing value."),
    value_b=("value", "The second feature's."),
    pd=tidy.PD,
    supported=("plain", "Whether real rows lie near."),
)
def pairs(review: Review) -> Rows:
    for pair in review.explanation.interactions.pairs:
        first, second = (review.labels.features[name].kind for name in pair.features)
        for output, surface in zip(review.labels.outputs, pair.pd, strict=True):
            for a, points, supported in zip(pair.values[0], surface, pair.supported, strict=True):
                for b, point, has_data in zip(pair.values[1], points, supported, strict=True):
                    yield *pair.features, output, tidy.cell(a, first), tidy.cell(b, second), point, has_data


@tidy_table(
    "regions",
    "The curves of groups of rows that differ in shape.",
    feature=tidy.FEATURE,
    output=tidy.OUTPUT,
    rule=("plain", "Which rows are in the group."),
    share=("share", "Their share of all rows."),
    value=tidy.VALUE,
    pd=tidy.PD,
)
def regions(review: Review) -> Rows:
    for found in review.explanation.regions:
        feature = review.labels.features[found.feature]
        for region in found.regions:
            rule = rule_text(region, review.labels)
            for output, points in zip(review.labels.outputs, region.pd, strict=True):
                for value, point in zip(feature.curve.values, points, strict=True):
                    yield found.feature, output, rule, region.share, tidy.cell(value, feature.kind), point

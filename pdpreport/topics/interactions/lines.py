"""What a feature's card says of its groups of rows and its pairs."""

from pdpreport.render.blocks import Link, Text
from pdpreport.results.evidence_types import Regions
from pdpreport.topics.interactions.strengths import real_pairs
from pdpreport.topics.review import Review

MOST_PAIRS = 2  # that are drawn unasked, short of full detail


def regions_anchor(name: str, review: Review) -> str:
    return f"regions-{review.readings[name].rank}"


def pair_anchor(names: tuple[str, str], review: Review) -> str:
    return "pair-" + "-".join(str(review.readings[name].rank) for name in names)


def splitters(regions: Regions) -> list[str]:
    """The features by which the rows are grouped."""
    return list(
        dict.fromkeys(condition.feature for region in regions.regions for condition in region.conditions)
    )


def groups_line(name: str, review: Review) -> Text:
    explanation, labels, said = review.explanation, review.labels, list[Text]()
    by = [other for regions in explanation.regions if regions.feature == name for other in splitters(regions)]
    if by:
        said += [
            Link(f"Its effect differs by {' and '.join(map(labels.name, by))}", regions_anchor(name, review)),
            ". ",
        ]
    for pair in (
        real_pairs(explanation)[:MOST_PAIRS]
        if explanation.data.is_steady and explanation.settings.pairs is None
        else ()
    ):
        for other in set(pair.features) - {name, *by} if name in pair.features else ():
            said += [
                Link(f"It interacts with {labels.name(other)}", pair_anchor(pair.features, review)),
                ". ",
            ]
    return said

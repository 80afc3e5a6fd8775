"""What a feature's card says of its groups of rows and its pairs."""

from pdpreport.render.blocks import Link, Text
from pdpreport.results.evidence_types import Regions
from pdpreport.topics.interactions.strengths import real_pairs
from pdpreport.topics.interactions.words import course, rule_text
from pdpreport.topics.review import Review

MOST_PAIRS = _MOST_REGIONS = 2  # that are drawn unasked, short of full detail


def regions_anchor(name: str, review: Review) -> str:
    return f"regions-{review.readings[name].rank}"


def pair_anchor(names: tuple[str, str], review: Review) -> str:
    return "pair-" + "-".join(str(review.readings[name].rank) for name in names)


def splitters(regions: Regions) -> list[str]:
    """The features by which the rows are grouped."""
    return list(
        dict.fromkeys(condition.feature for region in regions.regions for condition in region.conditions)
    )


def leading_regions(review: Review) -> list[Regions]:
    """One feature by another, and the other by the one, would show the same thing twice."""
    firsts: dict[frozenset[str], Regions] = {}
    for found in sorted(review.explanation.regions, key=lambda found: review.labels.ranks[found.feature]):
        firsts.setdefault(frozenset([found.feature, *splitters(found)]), found)
    return list(firsts.values())[:_MOST_REGIONS]


def groups_line(name: str, review: Review) -> Text:
    explanation, labels, said, by = review.explanation, review.labels, list[Text](), list[str]()
    for found in (found for found in explanation.regions if found.feature == name):
        by = splitters(found)
        said += [
            Link(f"Its effect differs by {' and '.join(map(labels.name, by))}", regions_anchor(name, review))
        ]
        # One that may have no chart is told here, if that can be done in a line.
        is_told = found not in leading_regions(review) and len(found.regions) == 2
        courses = (
            f"{course(labels.features[name], region.pd[found.output], labels)} where "
            f"{rule_text(region, labels)}"
            for region in found.regions
        )
        said += [f": it {', and '.join(courses)}. " if is_told else ". "]
    is_drawn = explanation.data.is_steady and explanation.settings.pairs is None
    for pair in real_pairs(explanation)[:MOST_PAIRS] if is_drawn else ():
        for other in set(pair.features) - {name, *by} if name in pair.features else ():
            said += [
                Link(f"It interacts with {labels.name(other)}", pair_anchor(pair.features, review)),
                ". ",
            ]
    return said

"""The section on how an effect differs by group, and on pairs of features."""

from pdpreport.base.words import capitalised, letter, listed, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    Card,
    Items,
    Note,
    Paragraph,
    Section,
    Table,
    Text,
    card,
    in_pairs,
    number_table,
    section,
)
from pdpreport.results.definitions import PAIRED_FEATURES, REGION_GAIN, REGION_SHARE
from pdpreport.results.evidence_types import Regions
from pdpreport.results.explanation import Pair
from pdpreport.topics import axes
from pdpreport.topics.checks.untestable import doubt_about
from pdpreport.topics.interactions.charts import pair_chart
from pdpreport.topics.interactions.lines import (
    MOST_PAIRS,
    leading_regions,
    pair_anchor,
    regions_anchor,
    splitters,
)
from pdpreport.topics.interactions.strengths import judged_interactions, real_pairs, strongest_output
from pdpreport.topics.interactions.words import (
    course,
    explained_sentence,
    pair_sentence,
    rule_text,
    scale_of_interactions,
)
from pdpreport.topics.numbers import percent, significant
from pdpreport.topics.review import Review

_LONGEST_RULE = 30  # letters that still make a line's label


def interactions_section(review: Review, detail: Detail) -> Section:
    explanation, labels, is_full = review.explanation, review.labels, detail == "full"
    if not explanation.data.is_steady:
        return section(
            "Interactions",
            "Interactions were not judged",
            Paragraph(f"That is because {doubt_about(None, explanation)}."),
        )
    regions = sorted(explanation.regions, key=lambda found: labels.ranks[found.feature])
    shown, pairs = regions if is_full else leading_regions(review), real_pairs(explanation)
    if not is_full and explanation.settings.pairs is None:
        told = [{found.feature, other} for found in shown for other in splitters(found)]
        pairs = [pair for pair in pairs[:MOST_PAIRS] if set(pair.features) not in told][
            : MOST_PAIRS - len(shown)
        ]
    further = [found.feature for found in regions if found not in shown]
    cards_are_untested = explanation.uncertainty and (shown or pairs)
    said = sentences(
        explained_sentence(explanation),
        shown
        and explanation.prediction.quantity == "probability"
        and explanation.prediction.scale == "response"
        and "Near 0% or 100%, a curve has less room to move.",
        cards_are_untested and "The refits do not test these differences: they may be noise.",
        further and f"The effects of {labels.mentions(further, 8)} also differ by group.",
    )
    cards = [*(_regions(found, review) for found in shown), *(_pair(pair, review) for pair in pairs)]
    return section(
        "Interactions",
        _heading(regions, review),
        Paragraph(said),
        is_full and _strengths(review),
        in_pairs(cards),
    )


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    explanation = review.explanation
    return {
        "Interactions": sentences(
            explanation.data.is_steady
            and explanation.interactions.strengths
            and "H statistics (Friedman and Popescu 2008) were computed on "
            f"{plural(explanation.method.interaction_rows, 'row')}, for pairs among the {PAIRED_FEATURES} "
            "features at most whose effects vary most between "
            f"rows{', and for the pairs requested' if explanation.settings.pairs else ''}. They too rest on "
            "unlikely rows.",
            explanation.regions
            and f"Rows were grouped where that removes {percent(REGION_GAIN)} of the differences between "
            f"their own curves, with {percent(REGION_SHARE)} of the rows on each side (Herbinger et al. "
            "2022).",
        )
    }


def _heading(regions: list[Regions], review: Review) -> str:
    name, tested = review.labels.name, judged_interactions(review.explanation).strengths
    if regions:
        return (
            f"The effect of {name(regions[0].feature)} differs by {listed(map(name, splitters(regions[0])))}"
        )
    if not tested:
        return "There is no pair of features to test"
    if any(tested[0].h):
        return (
            f"Of {plural(len(tested), 'pair')} tested, {listed(map(name, tested[0].features))} interact most"
        )
    return f"The model has no interaction in the {plural(len(tested), 'pair')} tested"


def _strengths(review: Review) -> Table | None:
    explanation, labels, rows = review.explanation, review.labels, list[list[Text]]()
    scale = scale_of_interactions(explanation)
    for pair in judged_interactions(explanation).strengths[:8]:
        at = strongest_output(pair, explanation)
        which = f" ({labels.output_name(at)})" if labels.outputs[1:] else ""
        size = significant(pair.h[at], 2) if scale else labels.size(pair.h[at])
        rows += (
            [[labels.mentions(pair.features) + which, size, significant(pair.h2[at], 2)]]
            if pair.h[at]
            else []
        )
    return (
        number_table(
            [f"Pair, on the {scale} scale" if scale else "Pair", "Size of interaction (H)", "H²"], rows
        )
        if rows
        else None
    )


def _regions(found: Regions, review: Review) -> Card:
    labels = review.labels
    feature, name = labels.features[found.feature], labels.name(found.feature)
    rules, curves, said = [rule_text(region, labels) for region in found.regions], [], []
    is_lettered = max(map(len, rules)) > _LONGEST_RULE
    for at, (region, rule) in enumerate(zip(found.regions, rules, strict=True)):
        label, points = f"Group {letter(at)}" if is_lettered else rule, region.pd[found.output]
        who = f"{label}, where {rule}" if is_lettered else f"Where {rule}"
        curves.append((label, feature.curve.values, points))
        said.append(
            f"{who} ({percent(region.share)} of {labels.rows}): it {course(feature, points, labels)}."
        )
    heading = f"{name}, by {listed(map(labels.name, splitters(found)))}"
    chart = axes.overlay_chart(
        feature, found.output, curves, labels, f"The curve of {heading}", sentences(*said)
    )
    return card(capitalised(heading), chart, Items(said), anchor=regions_anchor(found.feature, review))


def _pair(pair: Pair, review: Review) -> Card:
    explanation, labels = review.explanation, review.labels
    strengths = (one for one in judged_interactions(explanation).strengths if one.features == pair.features)
    output = next((strongest_output(one, explanation) for one in strengths), 0)
    undrawn = {
        name: labels.features[name].distinct - sum(value is not None for value in values)
        for name, values in zip(pair.features, pair.values, strict=True)
        if labels.features[name].kind in ("categorical", "ordered")
    }
    note = sentences(
        not all(map(all, pair.supported)) and "It is blank where no real row lies near.",
        *(
            f"Not drawn: {plural(count, 'other level')} of {labels.mention(name)}."
            for name, count in undrawn.items()
            if count > 0
        ),
        pair.pd[1:] and f"Shown for {labels.output_name(output)}, where the interaction is strongest.",
    )
    said = pair_sentence(pair, output, labels)
    heading = capitalised(" with ".join(map(labels.name, pair.features)))
    return card(
        heading,
        pair_chart(pair, output, labels),
        said and Paragraph(said),
        note and Note(note),
        anchor=pair_anchor(pair.features, review),
    )

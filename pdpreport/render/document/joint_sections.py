"""The sections on several features at once: independence and interactions."""

from itertools import compress

import numpy as np

from pdpreport.base.words import plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.charts.framing import overlay_chart
from pdpreport.render.charts.joint_charts import association_chart, group_chart, pair_chart
from pdpreport.render.charts.specs import HALF, Map
from pdpreport.render.document.blocks import Block, Box, Column, Heading, Paragraph, Table, Text, box
from pdpreport.render.document.number_tables import members_table, strengths_table
from pdpreport.render.document.parts import link, section, side_by_side, small
from pdpreport.results.evidence_types import Regions
from pdpreport.results.explanation import Pair
from pdpreport.review.judgements.doubts import doubt_about
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.together import (
    GroupReading,
    judged_interactions,
    real_pairs,
    strongest_output,
)
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import share_text
from pdpreport.review.wording.joint import (
    group_sentence,
    group_title,
    regions_sentence,
    rule_text,
    scale_of_interactions,
)
from pdpreport.review.wording.terms import Terms

_GROUPS, _REGIONS, _PAIRS = 2, 2, 2


def independence_section(review: Review, detail: Detail) -> Box:
    is_full, dependent = (
        detail == "full",
        [each for each in review.features if each.rating in ("moderate", "high")],
    )
    chart = association_chart(review) if is_full or dependent else None
    has_boxes = chart and isinstance(chart.picture, Map) and chart.picture.boxes
    key = small("Columns are numbered as the rows are.", has_boxes and "Lettered outlines mark the clusters.")
    named = sum(each.cluster is None for each in review.groups)
    groups = review.groups if is_full else review.groups[: named + _GROUPS + named % 2]
    disagreeing = [each.name for each in dependent if each.ale and each.ale.material]
    return section(
        "Independence",
        Paragraph(
            style="whole",
            text=sentences(
                "Partial dependence sets one feature to a new value and leaves the others as they are. Where "
                "features vary together, that invents rows unlike any real one, on which the model was "
                "never tested.",
                dependent and f"Read {plural(len(dependent), 'curve')} with care: the overview rates each.",
                groups and "The joint curves below move a group through combinations that the data has.",
                disagreeing and "Where a chart shows ALE, that moves each row only a little.",
                not dependent
                and all(each.rating for each in review.features)
                and "Here the dependence of every feature is low.",
                review.features[0].rating is None
                and f"That could not be measured: {review.features[0].feature.dependence.unmeasured}.",
            ),
        ),
        chart and box("whole", chart, key),
        is_full and _dependent_features(dependent, review),
        [_group(each, review, True) for each in groups]
        if is_full
        else side_by_side([_group(each, review, False) for each in groups]),
        len(groups) < len(review.groups)
        and small(f"The {len(groups)} of {len(review.groups)} groups with the largest joint effect."),
    )


def interactions_section(review: Review, detail: Detail) -> Box:
    explanation, terms, is_full = review.explanation, review.terms, detail == "full"
    if not explanation.data.is_steady:
        return section(
            "Interactions",
            Paragraph(f"Interactions were not judged, because {doubt_about(None, explanation)}."),
        )
    judged, scale = judged_interactions(explanation), scale_of_interactions(explanation)
    strengths, tested = strengths_table(review, 8 if is_full else 3, with_h2=is_full), len(judged.strengths)
    key = small(
        f"The {len(strengths.rows)} strongest of the" if len(strengths.rows) < tested else "The",
        f"{plural(tested, 'pair')} tested, estimated on {plural(explanation.method.interaction_rows, 'row')}"
        f"{f' and on the {scale} scale' * bool(scale)}.",
    )
    regions = sorted(explanation.regions, key=lambda each: review.readings[each.feature].rank)
    pairs = real_pairs(explanation)
    shown = regions if is_full else regions[:_REGIONS]
    if not is_full and explanation.settings.pairs is None:
        pairs = pairs[: _PAIRS + len(shown) % 2]
    cards = [*(_region(each, terms) for each in shown), *(_pair(pair, terms) for pair in pairs)]
    is_wide = [
        any(getattr(getattr(block, "picture", None), "width", 0) > HALF for block in card.blocks)
        for card in cards
    ]
    none = (
        f"No interaction was found in the {plural(tested, 'pair')} tested."
        if tested
        else "With one feature, there is no pair to test."
    )
    return section(
        "Interactions",
        Paragraph(
            sentences(
                "Two features interact when the effect of one depends on the other.",
                scale and f"That is judged on the {scale} scale, where effects that do not interact add up.",
                not strengths.rows and none,
                strengths.rows
                and not regions
                and "No simple split of the rows accounts for much of these interactions.",
                len(shown) < len(regions)
                and "Besides those below, groups of rows differ in "
                f"{terms.labels([each.feature for each in regions[len(shown) :]], 8)}.",
            )
        ),
        strengths.rows and box("whole", strengths, key),
        side_by_side([card for card, wide in zip(cards, is_wide, strict=True) if not wide]),
        list(compress(cards, is_wide)),
    )


def _dependent_features(dependent: list[FeatureReading], review: Review) -> list[Block]:
    columns = [
        Column("Feature", "name", "long"),
        Column("Unlikely rows", "right", "right short"),
        Column("Varies with", "spaced", "spaced"),
        Column("Gap to ALE", "right", "right medium"),
    ]
    rows: list[list[Text]] = [
        [
            link(each.name, review),
            share_text(each.feature),
            review.terms.labels(partner.name for partner in each.feature.dependence.partners),
            review.terms.size(each.ale.gap) if each.ale else "–",
        ]
        for each in dependent
    ]
    return [Heading(3, "Curves to read with care"), Table("plain", columns, rows)] if rows else []


def _group(reading: GroupReading, review: Review, with_table: bool) -> Box:
    terms, chart = review.terms, group_chart(reading, review)
    said = Paragraph(
        f"{terms.labels(reading.group.members, 12 if len(reading.group.members) < 5 or with_table else 4)}. "
        f"{group_sentence(reading, terms)}"
    )
    body = (
        box("pair", chart and box("", chart), box("", members_table(reading, terms))) if with_table else chart
    )
    style = "whole" * (len(reading.group.members) < 30)
    return box(style, Heading(3, group_title(reading)), said, body, anchor=f"group-{reading.number}")


def _region(found: Regions, terms: Terms) -> Box:
    feature, said = terms.features[found.feature], regions_sentence(found, terms)
    curves = [(rule_text(each, terms), feature.curve.values, each.pd[found.output]) for each in found.regions]
    chart = overlay_chart(
        feature,
        found.output,
        curves,
        terms,
        f"The curve of {terms.name(found.feature)}, by group of rows",
        said,
    )
    return box(
        "whole", Heading(3, f"{terms.name(found.feature)}, by group of rows"), chart, Paragraph(said, "after")
    )


def _pair(pair: Pair, terms: Terms) -> Box:
    explanation = terms.explanation
    strengths = (
        each for each in judged_interactions(explanation).strengths if each.features == pair.features
    )
    output = next((strongest_output(each, explanation) for each in strengths), 0)
    undrawn = {
        name: terms.features[name].distinct - sum(value is not None for value in values)
        for name, values in zip(pair.features, pair.values, strict=True)
        if terms.features[name].kind in ("categorical", "ordered")
    }
    chart = pair_chart(pair, output, terms)
    has_gaps = any(np.isnan(each.y).any() for each in getattr(chart.picture, "series", ()))
    note = small(
        has_gaps and "Stretches with no real row nearby are left blank.",
        *(
            f"Not drawn: {plural(count, 'other level')} of {terms.label(name)}."
            for name, count in undrawn.items()
            if count > 0
        ),
        len(pair.pd) > 1 and f"Shown for {terms.output_name(output)}, where the interaction is strongest.",
    )
    return box("whole", Heading(3, terms.labels(pair.features)), chart, note.text and note)

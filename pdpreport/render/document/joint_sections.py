"""The sections on several features at once: independence and interactions."""

import numpy as np

from pdpreport.base.words import plural, sentences
from pdpreport.render.charts.joint_charts import association_chart, group_chart, pair_chart
from pdpreport.render.charts.specs import Map
from pdpreport.render.document.blocks import Block, Box, Column, Heading, Paragraph, Table, Text, box
from pdpreport.render.document.number_tables import members_table, strengths_table
from pdpreport.render.document.parts import finding_list, link, rating, section, small, strong
from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.explanation import Pair
from pdpreport.review.judgements.doubts import doubt_about
from pdpreport.review.judgements.together import GroupReading, strongest_output
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import share_text
from pdpreport.review.wording.joint import explained_sentence, group_sentence, group_title
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms


def independence_section(review: Review) -> Box:
    chart = association_chart(review)
    has_boxes = chart and isinstance(chart.picture, Map) and chart.picture.boxes
    outlines = "Lettered outlines mark the clusters." if has_boxes else "No cluster was found."
    key = small("Columns are numbered as the rows are.", outlines)
    return section(
        "Independence",
        "Which curves to read with care, and what to read instead",
        Paragraph(
            "Partial dependence sets one feature to a new value and leaves the others as they are. Where "
            "features vary together, that invents rows unlike any real one, and the model’s answer for such "
            "rows cannot be checked against this data.",
            "lead",
        ),
        finding_list(each for each in review.findings if each.code == "independence"),
        chart and box("whole", Heading(3, "Which features vary together"), chart, key),
        _dependent_features(review),
        [_group(each, review.terms) for each in review.groups],
    )


def interactions_section(review: Review) -> Box:
    explanation, strengths = review.explanation, strengths_table(review.terms)
    prediction, tested = explanation.prediction, len(explanation.interactions.strengths)
    summary = "What the one-way curves leave out"
    if not explanation.data.is_steady:
        said = f"Interactions were not judged, because {doubt_about(None, explanation)}."
        return section("Interactions", summary, Paragraph(said, "lead"))
    lead = sentences(
        "Two features interact when the effect of one depends on the other.",
        explained_sentence(explanation),
        prediction.scale == "response"
        and prediction.link in ("logit", "softmax", "log")
        and f"Effects that simply add up on the {'log' if prediction.link == 'log' else 'log-odds'} scale "
        "count as interacting on this one.",
    )
    key = small(
        f"The {len(strengths.rows)} strongest of the" if len(strengths.rows) < tested else "The",
        f"{plural(tested, 'pair')} tested, estimated on "
        f"{plural(explanation.method.interaction_rows, 'row')}.",
        "H is the typical size of the interaction, in the curves’ units.",
        "H² is its share of the variance of the pair’s joint effect.",
    )
    none = f"No interaction was found in the {plural(tested, 'pair')} tested."
    return section(
        "Interactions",
        summary,
        Paragraph(lead, "lead"),
        [strengths, key]
        if strengths.rows
        else Paragraph(none if tested else "With one feature, there is no pair to test."),
        [_pair(pair, review.terms) for pair in explanation.interactions.pairs],
        style="new-page",
    )


def _dependent_features(review: Review) -> list[Block]:
    columns = [
        Column("Feature", "name", "long"),
        Column("Unlikely rows", "right", "right short"),
        Column("Dependence", "wide-only", "wide-only short"),
        Column("Varies with"),
        Column("ALE", "tight", "medium"),
    ]
    rows: list[list[Text]] = [
        [
            link(each.name, review),
            share_text(each.feature),
            rating(each),
            ", ".join(review.terms.label(partner.name) for partner in each.feature.dependence.partners),
            "–" if not each.ale else strong("disagrees") if each.ale.material else "broadly agrees",
        ]
        for each in review.features
        if each.rating in ("moderate", "high")
    ]
    key = small(
        f"Dependence is moderate from {percent(MODERATE_FROM)} unlikely rows, and high from "
        f"{percent(HIGH_FROM)}.",
        "Where ALE disagrees, prefer it for what a small change does to real rows.",
    )
    return [Heading(3, "Curves to read with care"), key, Table("plain", columns, rows)] if rows else []


def _group(reading: GroupReading, terms: Terms) -> Box:
    chart, members = group_chart(reading, terms), members_table(reading, terms)
    key = small(
        "Each step is a combination that is typical of the data.",
        "A shift is the range of a curve, from its lowest point to its highest.",
    )
    return box(
        "whole" if len(members.rows) < 30 else "",
        reading.number == 0 and [Heading(3, "Features moved together"), key],
        Heading(4, group_title(reading)),
        Paragraph(group_sentence(reading, terms)),
        box("columns", chart and box("group-chart", chart), box("", members)),
        anchor=f"group-{reading.number}",
    )


def _pair(pair: Pair, terms: Terms) -> Box:
    explanation, masked = terms.explanation, 1 - float(np.mean(pair.supported))
    strengths = (each for each in explanation.interactions.strengths if each.features == pair.features)
    output = next((strongest_output(each, explanation) for each in strengths), 0)
    chart, additive = (
        pair_chart(pair, output, terms),
        "the gaps between the series would be the same everywhere",
    )
    if isinstance(chart.picture, Map):
        additive = "the shading would change from left to right in the same way at every height"
    notes = [
        f"Both features are set in each of {plural(pair.rows, 'row')}, and the predictions averaged. "
        f"Without interaction, {additive}.",
        f"Combinations with no real row nearby are left blank: {percent(masked)} of them." * (masked > 0),
        f"Shown for {terms.output_name(output)}, where the interaction is strongest." * (len(pair.pd) > 1),
    ]
    beside = box("small", [Paragraph(note) for note in notes if note])
    return box("whole", Heading(3, terms.labels(pair.features)), box("columns", box("main", chart), beside))

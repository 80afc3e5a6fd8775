"""The features at full detail: a page for each, with all its panels and its values."""

from collections.abc import Mapping

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.render.charts.feature_charts import curve_chart, drawn_outputs, joint_chart
from pdpreport.render.charts.real_rows import binned_chart
from pdpreport.render.charts.specs import WIDE
from pdpreport.render.document.blocks import Block, Box, Paragraph, Span, box
from pdpreport.render.document.feature_parts import heading, remarks, turns, undrawn_note
from pdpreport.render.document.number_tables import values_table
from pdpreport.render.document.parts import anchor, rating, small, strong
from pdpreport.results.explanation import Feature
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import ale_sentence, caveat
from pdpreport.review.wording.curves import binned_sentence, curve_sentences
from pdpreport.review.wording.joint import group_title
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms


def feature_pages(review: Review, importance: Mapping[str, str]) -> list[Box]:
    return [_page(each, review, importance[each.name]) for each in review.features]


def _page(reading: FeatureReading, review: Review, importance: str) -> Box:
    terms, feature = review.terms, reading.feature
    height = 56 if reading.rating in ("moderate", "high") else 76
    chart, drawn = curve_chart(reading, review, (WIDE, height)), drawn_outputs(feature, terms)
    others = [output for output in range(len(feature.importance)) if output not in drawn]
    are_classes, values = bool(review.explanation.prediction.classes), values_table(reading, drawn, terms)
    note = small(
        len(values.rows) < len(feature.curve.values)
        and f"{len(values.rows)} of the {len(feature.curve.values)} values drawn.",
        _outside(feature, terms),
        (are_classes or not others) and undrawn_note(reading, terms),
    )
    return box(
        "feature page-long" + " new-page" * (reading.rank > 1),
        heading(reading, review, importance),
        Paragraph(sentences(curve_sentences(reading, terms), turns(reading, review)), "headline"),
        box(
            "columns" + " whole" * (len(values.rows) < 30),
            box("main", chart),
            box("", values, note.text and note),
        ),
        not are_classes and [curve_chart(reading, review, (WIDE, 38), output) for output in others],
        remarks(reading, review),
        _dependence(reading, review),
        _real_rows(reading, review),
        anchor=anchor(reading),
        role="article",
    )


def _outside(feature: Feature, terms: Terms) -> str:
    sides = (("left", feature.histogram.share_below), ("right", feature.histogram.share_above))
    beyond = [f"{percent(share)} further {side}" for side, share in sides if share]
    return f"Of the {terms.rows}, {listed(beyond)}." if beyond else ""


def _dependence(reading: FeatureReading, review: Review) -> Block:
    terms, chart = review.terms, joint_chart(reading, review.terms)
    said, ale = sentences(*caveat(reading.feature, terms)), ale_sentence(reading, terms)
    opening = strong(f"{capitalised(rating(reading).text)} dependence.")
    if chart is None:
        return Paragraph([opening, " ", sentences(said, ale)], "part")
    groups = [each for each in review.groups if reading.name in each.group.members and each.group.pd]
    words = box(
        "main",
        Paragraph([opening, " ", said]),
        ale and Paragraph(ale),
        [
            Paragraph(
                ["For the joint effect, see ", Span(group_title(each), "", f"group-{each.number}"), "."]
            )
            for each in groups
        ],
    )
    return box(
        "part whole",
        box("columns", words, box("", chart, Paragraph("Where real rows lie; darker is more.", "caption"))),
    )


def _real_rows(reading: FeatureReading, review: Review) -> Box | None:
    feature, least, chart = (
        reading.feature,
        review.explanation.settings.min_rows,
        binned_chart(reading, review, (WIDE, 38)),
    )
    few = sum(each.rows < least for each in feature.bins)
    said = small(
        "No row is changed here, so this is not partial dependence.",
        binned_sentence(feature, review.terms),
        few and f"Not drawn: {plural(few, 'bin')} of fewer than {least} rows.",
    )
    return box("part whole", box("columns", box("main", chart), box("", said))) if chart else None

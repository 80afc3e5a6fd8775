"""A page for each feature with an effect, and a few lines for each of the others."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from pdpreport.base.words import plural, sentences
from pdpreport.config.config_file import Direction
from pdpreport.render.charts.feature_charts import (
    axis_of,
    binned_chart,
    curve_chart,
    drawn_outputs,
    joint_chart,
    thumbnails,
)
from pdpreport.render.charts.specs import Chart, Profile
from pdpreport.render.document.blocks import Block, Box, Heading, Image, Paragraph, Span, box
from pdpreport.render.document.number_tables import values_table
from pdpreport.render.document.parts import anchor, check_list, importance_text, rating, small, strong
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.shapes import FLAT_BELOW
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import ale_sentence, caveat
from pdpreport.review.wording.comparisons import change_sentence
from pdpreport.review.wording.curves import binned_sentence, curve_sentences
from pdpreport.review.wording.joint import group_title
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms

_QUIET = (
    " Each of these, changed alone, barely moves the prediction: on average, from row to row, or at the ends "
    "of its range. A feature that varies with others may still matter together with them."
)


def features_section(review: Review) -> Box:
    paged = [each for each in review.features if _needs_page(each, review)]
    pictures = dict(zip(review.readings, thumbnails(review)[0], strict=True))
    quiet = [
        _few_lines(each, pictures[each.name], review)
        for each in review.features
        if not _needs_page(each, review)
    ]
    return box(
        "new-page",
        Heading(2, "Features", "over-feature"),
        [_page(each, review, "feature new-page" if at else "feature") for at, each in enumerate(paged)],
        quiet
        and Paragraph(
            [strong("Features with little or no effect."), _QUIET], "lead" + " new-page" * bool(paged)
        ),
        quiet,
        anchor="features",
        role="section",
        listed_as=("Features", "Each feature’s curve and caveat, by rank"),
    )


def _needs_page(reading: FeatureReading, review: Review) -> bool:
    """A feature that has gone flat since the baseline keeps its page, where the old curve shows."""
    flat = FLAT_BELOW * review.explanation.prediction.yardstick[reading.feature.lead]
    old = (
        curve
        for each in review.changes
        if each.change.feature == reading.name
        for curve in each.change.before
    )
    return (
        not reading.quiet or bool(reading.feature.spread.lines) or any(np.ptp(curve) > flat for curve in old)
    )


def _page(reading: FeatureReading, review: Review, style: str) -> Box:
    terms, feature = review.terms, reading.feature
    chart, drawn = curve_chart(reading, terms), drawn_outputs(feature, terms)
    others = [output for output in range(len(feature.importance)) if output not in drawn]
    are_classes = bool(review.explanation.prediction.classes)
    hidden = feature.distinct - sum(share > 0 for share in feature.histogram.shares)
    assert isinstance(chart.picture, Profile)
    beside = [
        values_table(reading, drawn, chart.picture.height, terms),
        hidden > 0 and axis_of(feature) == "levels" and small(f"Not drawn: {plural(hidden, 'other level')}."),
        are_classes and others and small(f"Other classes not drawn: {len(others)}. It moves them less."),
    ]
    moved = [each for each in review.changes if each.change.feature == feature.name and each.max_change]
    return box(
        style,
        _heading(reading, review),
        Paragraph(curve_sentences(reading, terms), "headline"),
        box("columns whole", box("main", chart), box("", beside)),
        not are_classes and [curve_chart(reading, terms, output) for output in others],
        moved
        and Paragraph([strong("Largest change."), f" {change_sentence(moved[0], terms)}"], "small change"),
        _remarks(reading, review),
        _dependence(reading, review),
        _real_rows(reading, terms),
        anchor=anchor(reading),
        role="article",
    )


def _few_lines(reading: FeatureReading, thumbnail: Chart, review: Review) -> Box:
    return box(
        "quiet whole",
        Image(thumbnail.picture, thumbnail.alt),
        _heading(reading, review),
        Paragraph(curve_sentences(reading, review.terms)),
        _caveat_line(reading, caveat(reading.feature, review.terms)[:2], "small"),
        _remarks(reading, review),
        anchor=anchor(reading),
        role="article",
    )


def _heading(reading: FeatureReading, review: Review) -> list[Block]:
    feature, label, error = (
        reading.feature,
        review.terms.label(reading.name),
        reading.feature.spread.sampling_error,
    )
    about = [
        f"Rank {reading.rank} of {len(review.features)}",
        f"importance {importance_text(reading, review)}",
        f"column {reading.name}" * (label != reading.name),
        f"from {len(feature.columns)} one-hot columns" * bool(feature.columns),
        f"{percent(feature.missing_share)} missing" * bool(feature.missing_share),
        f"standard error from sampling rows up to {review.terms.size(error)}" if error else "",
    ]
    return [Heading(3, label), Paragraph(" · ".join(filter(None, about)), "meta")]


def _remarks(reading: FeatureReading, review: Review) -> list[object]:
    comment = review.explanation.config.notes(reading.name).comment
    checks = [
        each for each in review.checks if each.feature == reading.name and each.check in get_args(Direction)
    ]
    return [
        comment and Paragraph([strong("Owner’s comment."), f" {comment}"], "comment"),
        checks and check_list(checks),
    ]


def _caveat_line(reading: FeatureReading, said: Sequence[str], style: str) -> Paragraph:
    return Paragraph(
        [strong(f"Dependence on other features: {rating(reading).text}."), " ", sentences(*said)], style
    )


def _dependence(reading: FeatureReading, review: Review) -> Block:
    terms = review.terms
    chart, said, ale = (
        joint_chart(reading, terms),
        caveat(reading.feature, terms),
        ale_sentence(reading, terms),
    )
    if chart is None:
        return _caveat_line(reading, [*said, ale], "part")
    see = "For the joint effect with the features that it moves with, see "
    words = box(
        "main",
        Paragraph(["Dependence on other features: ", rating(reading)], "minor"),
        [Paragraph(text) for text in (sentences(*said), ale) if text],
        [
            Paragraph(
                [see, Span(group_title(each), "", f"group-{each.number}"), " in the Independence section."]
            )
            for each in review.groups
            if reading.name in each.group.members and each.group.pd
        ],
    )
    picture = box("", chart, Paragraph("Where real rows lie; darker is more.", "caption"))
    return box("part whole", box("columns", words, picture))


def _real_rows(reading: FeatureReading, terms: Terms) -> Box:
    feature, explanation = reading.feature, terms.explanation
    withheld = explanation.data.rows_with_actual and sum(each.actual is None for each in feature.bins)
    said = (
        "Here no row is changed, so the chart includes the effect of everything that varies with "
        "this feature."
    )
    few = f"{plural(withheld, 'bin')} with fewer than {explanation.settings.min_rows} of them"
    beside = box(
        "small",
        Paragraph(sentences(said, binned_sentence(feature, terms))),
        withheld and Paragraph(f"Actuals are withheld for {few}."),
    )
    title = f"Real rows by {'level' if axis_of(feature) == 'levels' else 'bin'}: not partial dependence"
    return box(
        "part whole",
        Paragraph(title, "minor"),
        box("columns", box("main", binned_chart(reading, terms)), beside),
    )

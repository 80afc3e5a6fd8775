"""The two short documents: a summary for a pull request, and the note that covers an emailed report."""

from collections.abc import Sequence

from pdpreport.base.words import capitalised, sentences
from pdpreport.render.charts.specs import Sheet
from pdpreport.render.charts.thumbnails import thumbnails
from pdpreport.render.document.blocks import Box, Column, Heading, Image, Items, Paragraph, Table, Text, box
from pdpreport.render.document.parts import (
    NOT_THE_WORLD,
    check_list,
    checks_heading,
    dateline,
    drivers_sentences,
    facts,
    finding_list,
    model_facts,
    rating,
    report_title,
    small,
    strong,
)
from pdpreport.results.explanation import Explanation
from pdpreport.review.judgements.flagging import first_page
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import share_text
from pdpreport.review.wording.claims import checks_sentence
from pdpreport.review.wording.comparisons import structure_sentences
from pdpreport.review.wording.curves import headline, opposite_sentence, shape_text

_LISTED, _PICTURED = 10, 6


def release_summary(review: Review) -> Box:
    explanation, terms, comparison = review.explanation, review.terms, review.explanation.comparison
    checks = [
        (strong(each.status) if each.blocks_release else each.status, each.claim, each.detail)
        for each in review.checks
    ]
    changes = [
        (
            terms.label(each.change.feature),
            *map(terms.size, (each.max_change, each.level_shift, each.shape_change)),
        )
        for each in review.changes[:_LISTED]
        if each.max_change
    ]
    features = [
        (
            terms.label(each.name),
            terms.size(each.importance),
            shape_text(each, explanation.prediction),
            rating(each),
            share_text(each.feature),
        )
        for each in review.features[:_LISTED]
    ]
    structure = structure_sentences(comparison, terms, 40) if comparison else []
    return box(
        "",
        Heading(1, versioned_title(explanation)),
        Paragraph([strong(f"{checks_heading(review)}."), f" {checks_sentence(review.checks)}"]),
        checks and _table("Result|Check|Detail", checks),
        Items([[strong(f"{name}."), f" {text}"] for name, text in model_facts(review) if text]),
        Heading(2, "What drives it"),
        Paragraph(drivers_sentences(review)),
        _table("Feature|Importance|Shape|Dependence|Unlikely rows", features, right=(1, 4)),
        len(features) < len(review.features)
        and Paragraph(f"The {len(features)} most important of {len(review.features)} features."),
        Heading(2, "What needs attention"),
        Items(
            [
                [strong(f"{capitalised(each.severity)}."), " ", each.message]
                for each in first_page(review.findings)
            ]
        ),
        (changes or structure) and Heading(2, "Changes from the baseline"),
        structure and Paragraph(sentences(*structure)),
        changes and _table("Feature|Largest change|Level shift|Change of shape", changes, right=(1, 2, 3)),
        Paragraph(f"The {NOT_THE_WORLD}"),
    )


def covering_note(review: Review) -> Box:
    terms, leading, (charts, span) = review.terms, review.features[:_PICTURED], thumbnails(review)
    sheet = [(terms.label(each.name), chart.picture) for each, chart in zip(leading, charts, strict=False)]
    curves = [
        Image(Sheet(sheet), "The curves of the leading features on one scale, as listed below."),
        Items([sentences(headline(each, terms), opposite_sentence(each, terms)) for each in leading], True),
        small(f"Each box spans {span} from bottom to top, and a dot is one level."),
    ]
    return box(
        "letter",
        Heading(1, report_title(review.explanation)),
        Paragraph(dateline(review.explanation), "dateline"),
        Paragraph("The partial dependence report is attached as report.pdf, for your review."),
        facts(*model_facts(review)),
        Heading(2, checks_heading(review), "" if review.passed else "serious"),
        Paragraph(checks_sentence(review.checks)),
        review.checks and check_list(review.checks, review, pages=False),
        Heading(2, "What drives it"),
        Paragraph(drivers_sentences(review)),
        box("illustrated", curves),
        Heading(2, "What needs attention"),
        finding_list(first_page(review.findings), review, pages=False),
        small(f"The {NOT_THE_WORLD}"),
    )


def versioned_title(explanation: Explanation) -> str:
    version = explanation.config.report.version
    return report_title(explanation) + f", version {version}" * bool(version)


def _table(titles: str, rows: Sequence[Sequence[Text]], right: Sequence[int] = ()) -> Table:
    return Table(
        "plain", [Column(title, "right" * (at in right)) for at, title in enumerate(titles.split("|"))], rows
    )

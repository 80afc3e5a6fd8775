"""The two short documents: a summary for a pull request, and the note that covers an emailed report."""

from collections.abc import Sequence

from pdpreport.base.words import capitalised, plural, sentences
from pdpreport.render.charts.feature_charts import thumbnails
from pdpreport.render.charts.specs import Sheet
from pdpreport.render.document.blocks import Box, Column, Heading, Image, Items, Paragraph, Table, Text, box
from pdpreport.render.document.parts import (
    NOT_THE_WORLD,
    check_list,
    checks_heading,
    dateline,
    facts,
    finding_list,
    model_facts,
    predicted_sentence,
    rating,
    report_title,
    small,
    strong,
)
from pdpreport.results.explanation import Explanation
from pdpreport.review.judgements.rules import first_page
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import share_text
from pdpreport.review.wording.claims import checks_sentence
from pdpreport.review.wording.comparisons import change_sentence, origin_sentence, structure_sentences
from pdpreport.review.wording.curves import headline, opposite_sentence, shape_text

_LISTED, _PICTURED = 10, 6


def release_summary(review: Review) -> Box:
    explanation, terms, comparison = review.explanation, review.terms, review.explanation.comparison
    covers = (
        f"{plural(len(review.features), 'feature')}, averaged over "
        f"{plural(explanation.method.pd_rows, 'row')}."
    )
    checks = [
        (strong(each.status) if each.blocks_release else each.status, each.claim, each.detail)
        for each in review.checks
    ]
    changes = [
        (
            terms.label(each.change.feature),
            terms.size(each.max_change),
            change_sentence(each, terms) * bool(each.max_change),
        )
        for each in review.changes[:_LISTED]
    ]
    features = [
        (
            str(each.rank),
            terms.label(each.name),
            terms.size(each.importance),
            shape_text(each, explanation.prediction),
            rating(each),
            share_text(each.feature),
        )
        for each in review.features[:_LISTED]
    ]
    return box(
        "",
        Heading(1, versioned_title(explanation)),
        Paragraph([strong(f"{checks_heading(review)}."), f" {checks_sentence(review.checks)}"]),
        Paragraph(f"{predicted_sentence(terms)} {covers}"),
        checks and _table("Result|Check|Detail", checks),
        Heading(2, "Main findings"),
        Items(
            [
                [strong(f"{capitalised(each.severity)}."), " ", each.message]
                for each in first_page(review.findings)
            ]
        ),
        comparison and Heading(2, "Changes from the baseline"),
        comparison
        and Paragraph(sentences(origin_sentence(explanation), *structure_sentences(comparison, terms, 40))),
        changes and _table("Feature|Largest change|Where", changes, right=(1,)),
        Heading(2, "Leading features"),
        _table("Rank|Feature|Importance|Shape|Dependence|Unlikely rows", features, right=(0, 2, 5)),
        Paragraph(
            "The curves describe the model, not what would happen in the world if an input changed. "
            "The full report has the rest."
        ),
    )


def covering_note(review: Review) -> Box:
    terms, leading, (charts, span) = review.terms, review.features[:_PICTURED], thumbnails(review)
    sheet = [(terms.label(each.name), chart.picture) for each, chart in zip(leading, charts, strict=False)]
    curves = [
        Heading(2, "The leading curves"),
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
        review.checks and check_list(review.checks),
        Heading(2, "Main findings"),
        finding_list(first_page(review.findings), topics=False),
        box("illustrated", curves),
        small(f"The {NOT_THE_WORLD}"),
    )


def versioned_title(explanation: Explanation) -> str:
    version = explanation.config.report.version
    return report_title(explanation) + f", version {version}" * bool(version)


def _table(titles: str, rows: Sequence[Sequence[Text]], right: Sequence[int] = ()) -> Table:
    return Table(
        "plain", [Column(title, "right" * (at in right)) for at, title in enumerate(titles.split("|"))], rows
    )

"""The two short documents: a summary for a pull request, and the note that covers an emailed report."""

from pdpreport.render.blocks import Block, Heading, Items, Paragraph, Title, present
from pdpreport.topics.affected.section import affected_line
from pdpreport.topics.checks.section import checks_table
from pdpreport.topics.checks.verdict import verdict
from pdpreport.topics.comparisons.baselines import changes_table
from pdpreport.topics.comparisons.words import origin_sentence, structure_sentences
from pdpreport.topics.curves.charts import drivers
from pdpreport.topics.curves.words import drivers_heading, headline
from pdpreport.topics.fit.section import fit_summary
from pdpreport.topics.review import Review
from pdpreport.topics.summary import parts
from pdpreport.topics.summary.details import dateline, report_title, versioned_title

_MOST_CURVES, _MOST_CHANGES = 5, 10


def release_summary(review: Review) -> list[Block]:
    explanation, baseline = review.explanation, review.explanation.comparison
    moved = [reading for reading in review.changes[:_MOST_CHANGES] if reading.max_change]
    return present(
        Title(versioned_title(explanation), ""),
        verdict(review, "see below."),
        review.checks and checks_table(review),
        _findings(review, None),
        baseline and Heading("Changes from the baseline"),
        baseline
        and Paragraph(
            " ".join([origin_sentence(explanation), *structure_sentences(baseline, review.labels, 40)])
        ),
        moved and changes_table(moved, review.labels),
    )


def covering_note(review: Review) -> list[Block]:
    charts, change = drivers(review), parts.since_baseline(review)
    return present(
        Title(report_title(review.explanation), dateline(review.explanation)),
        Paragraph("The report is attached as report.pdf, for your review."),
        verdict(review, "see the report."),
        change and Paragraph(change),
        _findings(review, charts if charts.blocks else None),
    )


def _findings(review: Review, charts: Block | None) -> list[Block]:
    curves = [headline(reading, review) for reading in review.features[:_MOST_CURVES] if not reading.quiet]
    return present(
        parts.about_the_model(review),
        fit_summary(review),
        (affected := affected_line(review)) and Paragraph(affected),
        Heading(drivers_heading(review)),
        charts,
        curves and Items(curves),
        parts.independence_caveat(review),
        parts.before_signing(review, "see the report"),
    )

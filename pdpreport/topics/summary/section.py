"""The first page, which stands alone, and the findings that it has no room for."""

from pdpreport.base.words import plural
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    FirstPage,
    Heading,
    Lines,
    Note,
    PageLink,
    Paragraph,
    Section,
    Text,
    Title,
    present,
    section,
    strong,
)
from pdpreport.topics.affected.section import affected_line
from pdpreport.topics.checks.verdict import verdict
from pdpreport.topics.curves.charts import drivers
from pdpreport.topics.curves.words import drivers_heading
from pdpreport.topics.fit.section import fit_summary
from pdpreport.topics.review import Review
from pdpreport.topics.summary import parts
from pdpreport.topics.summary.details import dateline, report_title


def first_page(review: Review, detail: Detail) -> FirstPage:
    explanation, charts, change = review.explanation, drivers(review), parts.since_baseline(review)
    scale = f"The {review.labels.quantity(None if review.labels.outputs[1:] else 0)} as one input changes"
    turns = "" if explanation.uncertainty else "Without refits, it is not known which turns are only noise."
    return FirstPage(
        present(
            Title(report_title(explanation), dateline(explanation), explanation.config.report.logo or ""),
            parts.about_the_model(review),
            verdict(review, PageLink("checks")),
            fit_summary(review),
            (affected := affected_line(review)) and Paragraph(affected),
            Heading(drivers_heading(review)),
            charts.blocks
            and [
                charts,
                Note(f"{scale}, averaged over the rows. Rare values may be left out. {turns}"),
            ],
            parts.independence_caveat(review),
            change and Paragraph(change),
            parts.before_signing(review, PageLink("findings")),
        )
    )


def findings_section(review: Review, detail: Detail) -> Section | None:
    findings = (
        review.raised if detail == "full" else parts.needing_attention(review)[len(parts.to_do(review)) :]
    )
    said: list[tuple[Text, Text]] = [
        (
            parts.severity_badge(finding),
            [strong(finding.advice), f" {finding.evidence} ", PageLink(finding.place)],
        )
        for finding in findings
    ]
    heading = (
        f"All {plural(len(said), 'finding')}"
        if detail == "full"
        else f"{plural(len(said), 'further finding')} to weigh"
    )
    return section("Findings", heading, Lines(said)) if said else None

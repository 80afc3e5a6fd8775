"""The first page, the contents, the overview and the findings."""

from collections.abc import Iterable

from pdpreport.base.words import plural
from pdpreport.render.charts.feature_charts import thumbnails
from pdpreport.render.charts.guide import guide_chart
from pdpreport.render.document.blocks import (
    Bar,
    Box,
    Column,
    Heading,
    Image,
    Items,
    Paragraph,
    Span,
    Table,
    Text,
    box,
)
from pdpreport.render.document.parts import (
    DEFAULT_TITLE,
    NOT_THE_WORLD,
    anchor,
    check_list,
    checks_heading,
    dateline,
    facts,
    finding_list,
    importance_text,
    link,
    model_facts,
    rating,
    report_title,
    section,
    small,
    strong,
    which_output,
)
from pdpreport.results.definitions import BAND
from pdpreport.review.judgements.rules import first_page
from pdpreport.review.summary import Review
from pdpreport.review.wording.claims import checks_sentence
from pdpreport.review.wording.curves import shape_text
from pdpreport.review.wording.numbers import percent

_INDEX_COLUMNS = 3
_GUIDE = {
    "Partial dependence": "The model’s average prediction when this feature is set to one value in every "
    "row, and all else is left as it is.",
    "Spread": f"Where the middle {percent(BAND[1] - BAND[0])} of the rows’ own curves lie. "
    "It is not a confidence interval.",
    "The data": "Where the real rows are.",
    "Unlikely rows": "Here most of the changed rows look like no real row.",
    "ALE": "Accumulated local effects: a second curve that stays near the data, drawn when the feature "
    "depends on others.",
    "Missing": "The same average with the feature left empty.",
}


def first_page_section(review: Review) -> Box:
    explanation, checks, leading = review.explanation, review.checks, first_page(review.findings)
    details, data, rows = explanation.config.report, explanation.data, explanation.method.pd_rows
    title, sample = report_title(explanation), f"a random sample of {rows:,} of the " * (rows < data.rows)
    covers = f"{plural(len(review.features), 'feature')}, averaged over {sample}{plural(data.rows, 'row')}"
    header = [
        details.logo and Image(details.logo, "Logo", "logo"),
        Paragraph("Model review" if title == DEFAULT_TITLE else DEFAULT_TITLE, "kicker"),
        Heading(1, title),
        Paragraph(dateline(explanation), "dateline"),
    ]
    verdict = (
        [Paragraph("No checks were set, so this report passes and fails nothing.")]
        if not checks
        else [
            Paragraph([checks_sentence(checks), " ", Span("See the checks in full", "", "checks"), "."]),
            check_list(checks[:3], details=False),
        ]
    )
    more: list[Text] = [
        Span(f"All {len(review.findings)} findings", "", "findings"),
        " follow the overview. ",
    ]
    state = "unset" if not checks else "passed" if review.passed else "failed"
    return box(
        "first",
        box("", header, role="header"),
        facts(*model_facts(review), ("Covers", covers + (", weighted." if data.weight else "."))),
        box(f"verdict {state}", Paragraph(checks_heading(review), "minor"), verdict),
        Paragraph("Main findings", "minor"),
        finding_list(leading),
        Paragraph([more * (len(review.findings) > len(leading)), f"This {NOT_THE_WORLD}"], "small"),
        anchor="summary",
        role="section",
        listed_as=("Summary", "The model, its checks and the main findings"),
    )


def contents_section(review: Review, sections: Iterable[Box]) -> Box:
    entries = [
        (Span(each.listed_as[0], "", each.anchor), each.listed_as[1], Span("", "", each.anchor))
        for each in sections
        if each.listed_as
    ]
    by_name = sorted(review.features, key=lambda each: review.terms.label(each.name).casefold())
    cells: list[list[Text]] = [[link(each.name, review), Span("", "", anchor(each))] for each in by_name]
    length = -(-len(cells) // _INDEX_COLUMNS)
    cells += [["", ""]] * (length * _INDEX_COLUMNS - len(cells))
    index = [[cell for pair in cells[row::length] for cell in pair] for row in range(length)]
    guide = Items([[strong(f"{name}."), f" {text}"] for name, text in _GUIDE.items()], True, "guide")
    return box(
        "new-page",
        Heading(2, "Contents"),
        Table("contents", [Column(), Column(), Column(style="page")], entries, row_heads=True),
        box(
            "whole",
            Heading(3, "How to read a chart"),
            box("columns", box("guide-chart", guide_chart()), guide),
        ),
        Heading(3, "Features by name"),
        Table("index", [Column(), Column(style="page")] * _INDEX_COLUMNS, index),
        anchor="contents",
        role="section",
    )


def overview_section(review: Review) -> Box:
    terms, prediction = review.terms, review.explanation.prediction
    units = (
        "class that it moves most"
        if prediction.classes
        else "output that it moves most for that output’s spread"
    )
    columns = [
        Column("Rank", "right wide-only soft", "right wide-only narrow"),
        Column("Feature", "name"),
        Column("Importance", "right", "right short"),
        Column("Relative size", "wide-only", "wide-only medium"),
        Column("Shape", "", "medium"),
        Column("Dependence", "", "short"),
        Column("Missing", "right wide-only", "right wide-only short"),
        Column("Page", "page", "right narrow"),
    ]
    rows: list[list[Text]] = [
        [
            str(each.rank),
            [link(each.name, review), which_output(each.feature.lead, review)],
            importance_text(each, review),
            Bar(round(100 * each.strength / (review.features[0].strength or 1))),
            shape_text(each, prediction),
            rating(each),
            percent(each.feature.missing_share) if each.feature.missing_share else "–",
            Span("", "", anchor(each)),
        ]
        for each in review.features
    ]
    charts, span = thumbnails(review)
    labels = [label[:43] + "…" if len(label) > 44 else label for label in map(terms.label, review.readings)]
    gallery = [
        box("", Image(chart.picture, chart.alt), Span(f"{each.rank}\xa0 {label}", "name", anchor(each)))
        for each, chart, label in zip(review.features, charts, labels, strict=True)
    ]
    return section(
        "Overview",
        "Features ranked by effect, and every curve on one scale",
        Paragraph(
            "Features are ranked by importance: the standard deviation of the feature’s curve over its own "
            f"values, in the units of the {units if len(prediction.outputs) > 1 else terms.quantity(0)}. "
            "Dependence rates the share of unlikely rows behind the curve.",
            "lead",
        ),
        Table("ranking", columns, rows),
        box(
            "whole" if len(gallery) <= 42 else "",
            Heading(3, "Every curve on one scale"),
            small(
                f"Each box spans {span} from bottom to top. The dotted line is the curve’s mean.",
                "The features’ own pages zoom in.",
            ),
            box("thumbnails", gallery),
        ),
        style="new-page",
    )


def findings_section(review: Review) -> Box:
    lead = (
        "Fixed rules raise these from the results. A serious finding changes how the report should be read; "
        "a caution limits one part of it; a note informs."
    )
    findings = finding_list(review.findings, codes=True)
    return section(
        "Findings", "Everything that the results flag, by severity", Paragraph(lead, "lead"), findings
    )

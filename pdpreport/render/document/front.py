"""The first page, which stands alone; the contents; the overview; and the further findings."""

from collections.abc import Callable, Iterable

from pdpreport.base.words import listed, plural
from pdpreport.config.config_file import Detail
from pdpreport.render.charts.thumbnails import thumbnails
from pdpreport.render.document.blocks import Box, Column, Heading, Image, Paragraph, Span, Table, Text, box
from pdpreport.render.document.linking import unmarked
from pdpreport.render.document.parts import (
    DEFAULT_TITLE,
    NOT_THE_WORLD,
    anchor,
    check_list,
    checks_heading,
    checks_of,
    dateline,
    drivers_sentences,
    facts,
    finding_list,
    importance_texts,
    is_notable,
    link,
    model_facts,
    page_of,
    rating,
    report_title,
    section,
    small,
    status_style,
    strong,
    which_output,
)
from pdpreport.results.verdicts import Check, Finding
from pdpreport.review.judgements.flagging import first_page
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import share_text
from pdpreport.review.wording.claims import checks_sentence, rule_name
from pdpreport.review.wording.curves import shape_text

_DRIVERS, _CHECKS = 5, 4
_ROOM = 3_050  # letters of text that the first page holds besides its fixed parts
_ROW = 70  # and as many as the start of a row takes up


def first_page_section(review: Review, detail: Detail) -> Box:
    explanation, checks, attention = review.explanation, review.checks, on_first_page(review)
    details, title, shown = explanation.config.report, report_title(explanation), _leading_checks(review)
    header = [
        details.logo and Image(details.logo, "Logo", "logo"),
        Paragraph("Model review" if title == DEFAULT_TITLE else DEFAULT_TITLE, "kicker"),
        Heading(1, title),
        Paragraph(dateline(explanation), "dateline"),
    ]
    others = f"Not listed here: {checks_sentence(checks[len(shown) :])}"
    verdict = [
        Paragraph([strong(checks_sentence(checks)), " This report passes and fails nothing." * (not checks)])
        if not any(map(is_notable, checks))
        else Paragraph([strong(f"{checks_heading(review)}."), " ", checks_sentence(checks)]),
        shown and check_list(shown, review, details=False),
        len(shown) < len(checks) and Paragraph([Span(others, "", "checks")], "small"),
        _dropped(review) and Paragraph(_dropped(review)),
    ]
    further = len(_further(review))
    state = (
        "unset"
        if not checks
        else "failed"
        if not review.passed
        else "waived"
        if any(map(is_notable, checks))
        else "passed"
    )
    return box(
        "first",
        box("", header, role="header"),
        facts(*model_facts(review)),
        box(f"verdict {state}", verdict),
        Paragraph(
            [
                "What drives it",
                Span(" on one scale, with each curve’s typical distance from its mean", "aside"),
            ],
            "minor",
        ),
        _drivers(review),
        Paragraph(drivers_sentences(review)),
        Paragraph("What needs attention", "minor"),
        finding_list(attention, review),
        Paragraph(
            [
                [
                    Span(plural(further, "further finding"), "", "findings"),
                    " follow the overview. " if further > 1 else " follows the overview. ",
                ]
                * bool(further),
                f"This {NOT_THE_WORLD}",
            ],
            "small",
        ),
        anchor="summary",
        role="section",
        listed_as="Summary",
    )


def on_first_page(review: Review) -> list[Finding]:
    """As many as there is room for. Every serious one has its place, whatever that takes."""
    taken = [text for _, text in model_facts(review) if text] + [drivers_sentences(review)]
    taken += [each.claim + each.detail * is_notable(each) for each in _leading_checks(review)]
    taken += filter(None, [_dropped(review)])
    choices = (first_page(review.findings, most) for most in range(6, 0, -1))
    for chosen in choices:
        length = sum(len(unmarked(text)) + _ROW for text in (*taken, *(each.message for each in chosen)))
        if length <= _ROOM or sum(each.severity != "serious" for each in chosen) <= 1:
            break
    return chosen


def contents_section(sections: Iterable[Box]) -> Box:
    entries: list[Text] = [[Span(each.listed_as, "entry", each.anchor), " "] for each in list(sections)[1:]]
    return box("contents", Paragraph([strong("Contents"), " ", entries]), anchor="contents", role="section")


def overview_section(review: Review, detail: Detail) -> Box:
    terms, prediction, (pictures, span) = (
        review.terms,
        review.explanation.prediction,
        thumbnails(review, 19, 5.4),
    )
    importance, checks = (
        importance_texts(review),
        {each.name: checks_of(each.name, review) for each in review.features},
    )
    largest = {each.change.feature: each for each in reversed(review.changes)}
    changes = dict(zip(largest, terms.sizes(each.max_change for each in largest.values()), strict=True))
    unit = terms.size_unit
    columns: dict[Column, Callable[[FeatureReading], Text]] = {
        Column("", "right wide-only soft", "wide-only rank"): lambda each: str(each.rank),
        Column("Curve", "picture", "picture"): lambda each: Image(
            pictures[each.rank - 1].picture, pictures[each.rank - 1].alt, "", anchor(each)
        ),
        Column("Feature", "name"): lambda each: [
            link(each.name, review),
            which_output(each.feature.lead, review),
        ],
        Column(f"Importance{unit}", "right", "right short"): lambda each: importance[each.name],
        Column("Shape", "wide-only spaced", "wide-only spaced shape"): lambda each: shape_text(
            each, prediction
        ),
        Column("Dependence", "tight", "trust"): lambda each: [
            rating(each),
            Span(f" {share_text(each.feature, '<', '>')}", "soft wide-only"),
        ],
    }
    if any(checks.values()):
        columns[Column("Check", "wide-only", "wide-only check")] = lambda each: _worst_status(
            checks[each.name]
        )
    if changes:
        columns[Column(f"Change{unit}", "right wide-only", "right wide-only brief")] = lambda each: (
            changes.get(each.name, "new")
        )
    if detail != "brief":
        columns[Column("Page", "page", "right narrow")] = lambda each: page_of(anchor(each))
    rows: list[list[Text]] = [[cell(each) for cell in columns.values()] for each in review.features]
    note = small(
        "Features are ranked by importance.",
        f"All curves share one scale, {span} from bottom to top.",
        "Beside the dependence is the share of unlikely rows: the higher it is, the less a curve says about "
        "real cases.",
    )
    return section("Overview", note, Table("ranking", list(columns), rows))


def findings_section(review: Review, detail: Detail) -> Box | None:
    findings = review.findings if detail == "full" else _further(review)
    note = small(
        "A serious finding changes how the report should be read; a caution limits one part of it; a note "
        "informs."
    )
    title = "Findings" if detail == "full" else "Further findings"
    return section(title, note, finding_list(findings, review), anchor="findings") if findings else None


def _further(review: Review) -> list[Finding]:
    """Those that no other part of the first page or of the checks has said."""
    said, codes = on_first_page(review), ("largest-effect", "check-failed")
    return [each for each in review.findings if each not in said and each.code not in codes]


def _leading_checks(review: Review) -> list[Check]:
    blocking = [each for each in review.checks if is_notable(each)]
    return list(review.checks) if len(review.checks) <= _CHECKS and len(blocking) < 3 else blocking[:3]


def _dropped(review: Review) -> str:
    rules = [outcome.rule for outcome in review.outcomes if outcome.dropped_since]
    names = dict.fromkeys(rule_name(rule.check, rule.feature, review.terms) for rule in rules)
    return f"Dropped or loosened since the baseline: {listed(names, 30)}." if rules else ""


def _drivers(review: Review) -> Box:
    pictures, importance = thumbnails(review, 31, 15)[0], importance_texts(review)
    unit = review.terms.size_unit.replace("(", "").replace(")", "")
    cards = [
        box(
            "",
            Image(picture.picture, picture.alt, "", anchor(each)),
            Paragraph(Span(review.terms.name(each.name), "name numbered", anchor(each))),
            Paragraph(
                f"{shape_text(each, review.explanation.prediction)}, {importance[each.name]}{unit}", "soft"
            ),
        )
        for each, picture in zip(review.features[:_DRIVERS], pictures, strict=False)
    ]
    return box("drivers", cards)


def _worst_status(checks: list[Check]) -> Text:
    return [Span(each.status, status_style(each)) for each in checks[:1]]

"""What the first page, the email and the summary for a pull request all say."""

from pdpreport.base.words import listed, plural, sentences
from pdpreport.render.blocks import (
    Badge,
    Block,
    Heading,
    Items,
    Lines,
    Note,
    PageLink,
    Paragraph,
    Text,
    Tone,
    present,
    strong,
)
from pdpreport.results.verdicts import Severity
from pdpreport.topics.checks.verdict import things_to_mend
from pdpreport.topics.comparisons.words import baseline_name, largest_change_sentence
from pdpreport.topics.finding import Raised
from pdpreport.topics.fit.words import ROLES
from pdpreport.topics.review import Review
from pdpreport.topics.summary.details import model_name, predicted_sentence

MOST_TO_DO = 3
_TONES: dict[Severity, Tone] = {"serious": "bad", "caution": "warning", "note": "neutral"}
NOT_THE_WORLD = (
    "The curves describe the model. They do not show what would happen in the world if an input changed."
)


def severity_badge(finding: Raised, end: str = "") -> Badge:
    return Badge(finding.severity.capitalize() + end, _TONES[finding.severity])


def about_the_model(review: Review) -> Lines:
    """The owner's words have lines of their own, so that none is taken for the report's."""
    explanation = review.explanation
    details, data, role = explanation.config.report, explanation.data, explanation.settings.data_role
    samples = [
        f"{other.rows:,} in “{other.name}”" for other in explanation.compared if other.kind == "sample"
    ]
    counted = plural(data.rows, f"{ROLES[role]} row" if role else "row")
    counted += f", weighted by {data.weight}" if data.weight else ""
    rows = sentences(
        f"{counted}; {listed(samples)}." if samples else f"{counted}.",
        not role and f"Whether the model was trained on {'the first' if samples else 'them'} was not stated.",
    )
    inputs = len(review.readings) + sum(column.read for column in data.left_out)
    said = {
        "Purpose": details.purpose,
        "Owner": details.owner,
        "Model": f"{model_name(explanation)}, {plural(inputs, 'input')}. {predicted_sentence(review.labels)}",
        "Data": details.data,
        "Rows": rows,
    }
    return Lines([(label, text) for label, text in said.items() if text])


def since_baseline(review: Review) -> Text:
    """Unless a thing to do says the same."""
    baseline = review.explanation.comparison
    if baseline is None or any(finding.code == "baseline-change" for finding in to_do(review)):
        return ""
    return [
        strong(f"Since {baseline_name(baseline, review.explanation)}."),
        f" {largest_change_sentence(review.changes, review.labels)} ",
        PageLink("changes"),
    ]


def independence_caveat(review: Review) -> Paragraph:
    caveat = next(finding for finding in review.raised if finding.code == "independence")
    opening = (
        "Independence."
        if caveat.severity == "note"
        else "The inputs are not independent."
        if caveat.features
        else "Independence is unknown."
    )
    return Paragraph(
        [
            [severity_badge(caveat, "."), " "] if caveat.severity != "note" else "",
            strong(opening),
            f" {caveat.evidence} {caveat.advice} ",
            PageLink(caveat.place),
        ]
    )


def needing_attention(review: Review) -> list[Raised]:
    """The failed checks and the independence caveat have places of their own."""
    return [
        one
        for one in review.raised
        if one.severity != "note" and one.code not in ("check-failed", "independence")
    ]


def to_do(review: Review) -> list[Raised]:
    return needing_attention(review)[: MOST_TO_DO - len(things_to_mend(review))]


def before_signing(review: Review, where_the_rest: Text) -> list[Block]:
    items = things_to_mend(review)
    for finding in to_do(review):
        items.append(
            [
                severity_badge(finding, "."),
                " ",
                strong(finding.advice),
                f" {finding.evidence} ",
                PageLink(finding.place),
            ]
        )
    further = len(needing_attention(review)) - len(to_do(review))
    return present(
        Heading("Before signing"),
        Items(items, numbered=True) if items else Paragraph("Nothing else was found that needs a decision."),
        Note(
            [
                [f"{plural(further, 'further finding')}: ", where_the_rest, ". "] if further else "",
                NOT_THE_WORLD,
            ]
        ),
    )

"""Pieces that several sections, and the summaries, share."""

import email.utils
from collections.abc import Iterable
from datetime import datetime

from pdpreport.base.words import capitalised, listed, sentences
from pdpreport.render.document.blocks import Box, Column, Heading, Paragraph, Span, Table, Text, box
from pdpreport.results.explanation import Explanation
from pdpreport.results.verdicts import Check, Finding
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.messages import TOPICS
from pdpreport.review.wording.numbers import power_below, rounded, significant
from pdpreport.review.wording.terms import Terms

DEFAULT_TITLE = "Partial dependence report"
NOT_THE_WORLD = (
    "report describes how the model’s predictions respond to its inputs. "
    "It does not show what would happen in the world if an input changed."
)


def report_title(explanation: Explanation) -> str:
    details = explanation.config.report
    return details.title or details.model or DEFAULT_TITLE


def model_name(explanation: Explanation) -> str:
    """The kind of model is always given, since a config outlives the model that it was written for."""
    name, kind = explanation.config.report.model, explanation.prediction.model
    return f"{name} ({kind})" if name and name != kind else kind


def report_date(explanation: Explanation) -> str:
    return (
        explanation.config.report.date
        or datetime.fromisoformat(explanation.record.created).date().isoformat()
    )


def reviewers(explanation: Explanation) -> list[tuple[str, str]]:
    """Each reviewer's name, and address if one was given."""
    found = []
    for entry in explanation.config.report.reviewers:
        name, bracket, address = entry.rpartition("<")
        address = email.utils.parseaddr(bracket + address)[1] if "@" in address else ""
        found.append((name.strip().strip('"') or address, address) if address else (entry, ""))
    return found


def dateline(explanation: Explanation) -> str:
    version = explanation.config.report.version
    return f"Version {version} · " * bool(version) + report_date(explanation)


def predicted_sentence(terms: Terms) -> str:
    """Exactly what the curves show."""
    prediction = terms.explanation.prediction
    first, *others = prediction.outputs
    if others:
        names = [each.name + f" ({each.label})" * (each.name != each.label) for each in prediction.outputs]
        which = (
            " shown" * (len(prediction.classes) > len(names)) if prediction.classes else ", for each output"
        )
        return f"The {terms.quantity(None)}{which}: {listed(names, 12)}."
    return sentences(
        f"The {terms.quantity(0)}.",
        prediction.classes
        and first.name != first.label
        and f"For this model, class {first.label} is {first.name}.",
        (prediction.scale, prediction.link) == ("link", "logit") and "Zero is a probability of one half.",
        terms.has_relativities and "A difference on this scale multiplies the prediction.",
        prediction.quantity in ("score", "outlier score") and "A score is not a probability.",
        f"Its mean over the rows is {significant(first.mean)}, with a standard deviation of "
        f"{significant(first.sd)}.",
    )


def section(title: str, summary: str, *parts: object, style: str = "") -> Box:
    """One that the contents list, with its heading."""
    return box(
        style, Heading(2, title), *parts, anchor=title.lower(), role="section", listed_as=(title, summary)
    )


def strong(text: str) -> Span:
    return Span(text, "strong")


def small(*parts: object) -> Paragraph:
    return Paragraph(sentences(*parts), "small")


def anchor(reading: FeatureReading) -> str:
    return f"feature-{reading.rank}"


def link(name: str, review: Review) -> Span:
    return Span(review.terms.label(name), "name", anchor(review.readings[name]))


def rating(reading: FeatureReading) -> Span:
    return Span(reading.rating or "unknown", f"rating {reading.rating or 'unknown'}")


def which_output(output: int, review: Review) -> Text:
    outputs = review.explanation.prediction.outputs
    return [" ", Span(f"({outputs[output].name})", "soft")] if len(outputs) > 1 else ""


def facts(*rows: tuple[str, object], style: str = "") -> Table:
    """Named values, without the empty ones."""
    return Table(
        f"facts {style}", [Column()] * 2, [(name, str(value)) for name, value in rows if value], True
    )


def model_facts(review: Review) -> list[tuple[str, str]]:
    details = review.explanation.config.report
    named = [
        ("Model", model_name(review.explanation)),
        ("Purpose", details.purpose),
        ("Owner", details.owner),
    ]
    return [*named, ("Predicts", predicted_sentence(review.terms))]


def checks_heading(review: Review) -> str:
    return "Checks" if review.passed else "Checks not passed"


def finding_list(findings: Iterable[Finding], topics: bool = True, codes: bool = False) -> Table:
    rows: list[list[Text]] = [
        [
            Span(capitalised(each.severity), each.severity),
            [
                [strong(f"{TOPICS[each.code]}."), " "] * topics,
                each.message,
                [" ", Span(each.code, "code")] * codes,
            ],
        ]
        for each in findings
    ]
    return Table("findings", [Column()] * 2, rows, row_heads=True)


def check_list(checks: Iterable[Check], details: bool = True) -> Table:
    rows: list[list[Text]] = [
        [
            Span(
                capitalised(each.status),
                {"passed": "passed", "not applicable": "note"}.get(each.status, "serious"),
            ),
            [strong(f"{each.claim}."), f" {each.detail}" * (details or each.blocks_release)],
        ]
        for each in checks
    ]
    return Table("findings", [Column()] * 2, rows, row_heads=True)


def importance_text(reading: FeatureReading, review: Review) -> str:
    """To the same last digit for all features of one unit, so that a column of them lines up."""
    prediction = review.explanation.prediction
    power = power_below(
        max(review.features[0].strength, 0.01) * prediction.yardstick[reading.feature.lead] / 30
    )
    return rounded(reading.importance, min(power, 0) if power < 3 else power)

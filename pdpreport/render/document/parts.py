"""Pieces that several sections, and the summaries, share."""

import email.utils
from collections.abc import Iterable, Sequence
from datetime import datetime

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.render.document.blocks import Block, Box, Column, Heading, Paragraph, Span, Table, Text, box
from pdpreport.render.document.linking import feature_anchor
from pdpreport.results.explanation import Explanation, Prediction
from pdpreport.results.verdicts import Check, Finding
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.comparisons import origin_sentence
from pdpreport.review.wording.fit_sentences import (
    challenger_sentences,
    fit_sentence,
    role_sentence,
    since_baseline_sentence,
    threshold_sentence,
)
from pdpreport.review.wording.joint import explained_sentence
from pdpreport.review.wording.messages import TOPICS
from pdpreport.review.wording.terms import Terms

DEFAULT_TITLE = "Partial dependence report"
NOT_THE_WORLD = (
    "report describes how the model’s predictions respond to its inputs. "
    "It does not show what would happen in the world if an input changed."
)
_PLACES = {
    **dict.fromkeys(("check-failed", "check-cannot-fail", "waiver-unused"), "checks"),
    **dict.fromkeys(("independence", "strong-together", "dependent-cluster"), "independence"),
    **dict.fromkeys(("baseline-change", "baseline-structure"), "changes"),
    **dict.fromkeys(("input-moved", "curve-moved"), "samples"),
    **dict.fromkeys(("challenger-disagrees", "challenger-better"), "challengers"),
    **dict.fromkeys(("refits-not-training", "turns-unconfirmed"), "refits"),
    **dict.fromkeys(("interactions", "regions"), "interactions"),
    **dict.fromkeys(("actuals-miss", "no-curve", "fit-differs"), "data"),
    "segment-differs": "segments",
}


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
    if terms.is_relative:
        return sentences(
            f"The {terms.quantity(None if others else 0, on_response_scale=True)}.",
            not others and f"The mean over the rows is {terms.response(first.mean, first.sd / 5)}.",
            "The curves are relativities: 1.20 is 20% more than at the feature’s base.",
        )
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
        terms.is_logarithmic and "A difference on this scale multiplies the prediction.",
        threshold_sentence(terms),
        _what_it_is_not(prediction),
        f"The mean over the rows is {terms.level(first.mean, first.sd / 5, 0)}, with a standard deviation of "
        f"{terms.size(first.sd)}.",
    )


def _what_it_is_not(prediction: Prediction) -> str:
    if prediction.task == "ranking" and prediction.quantity == "value":
        return "Only the order of the scores has a meaning."
    if prediction.task == "hazard":
        return "A higher score means an earlier event. It is neither a time nor a probability."
    if prediction.task == "quantile":
        return "A curve averages the rows’ own quantiles, which is not the quantile of all rows."
    return "A score is not a probability." if prediction.quantity in ("score", "outlier score") else ""


def section(title: str, *parts: object, style: str = "", anchor: str = "") -> Box:
    """One that the contents list, with its heading."""
    return box(
        style, Heading(2, title), *parts, anchor=anchor or title.lower(), role="section", listed_as=title
    )


def lead(*parts: object) -> Paragraph:
    return Paragraph(sentences(*parts), "lead")


def side_by_side(cards: Sequence[Block]) -> list[Box]:
    """Two to a row."""
    return [
        box("pair whole", list(cards[at : at + 2]), len(cards) == at + 1 and Box("", []))
        for at in range(0, len(cards), 2)
    ]


def strong(text: str) -> Span:
    return Span(text, "strong")


def small(*parts: object) -> Paragraph:
    return Paragraph(sentences(*parts), "small")


def anchor(reading: FeatureReading) -> str:
    return feature_anchor(reading.rank)


def page_of(target: str) -> Span:
    return Span("", "", target)


def link(name: str, review: Review) -> Span:
    reading = review.readings.get(name)  # an input that was removed has no page
    return Span(review.terms.name(name), "name", anchor(reading) if reading else "")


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
    """What the first page and the email say of the model, the data and the fit."""
    explanation, terms = review.explanation, review.terms
    details, data, baseline = explanation.config.report, explanation.data, explanation.comparison
    has_samples = any(each.kind == "sample" for each in explanation.compared)
    covers = (
        f"{'The main table has ' * has_samples}{plural(len(review.features), 'feature')} on "
        f"{plural(data.rows, 'row')}{f', weighted by {data.weight}' * bool(data.weight)}."
    )
    moved = [each for each in review.changes[:1] if each.max_change]
    change = [
        f"The curve of {terms.label(each.change.feature)} moved most, by {terms.size(each.max_change)}."
        for each in moved
    ]
    return [
        ("Model", model_name(explanation)),
        ("Purpose", details.purpose),
        ("Owner", details.owner),
        ("Predicts", predicted_sentence(terms)),
        ("Data", sentences(details.data, covers, role_sentence(explanation))),
        ("Fit", sentences(fit_sentence(terms), *challenger_sentences(explanation, most=1)[:2])),
        (
            "Since the baseline",
            sentences(
                origin_sentence(explanation),
                since_baseline_sentence(explanation),
                *change,
                review.changes and not moved and "No curve has moved at the values compared.",
            )
            * bool(baseline),
        ),
    ]


def drivers_sentences(review: Review) -> str:
    largest = [each.message for each in review.findings if each.code == "largest-effect"]
    return sentences(*largest, explained_sentence(review.explanation))


def checks_heading(review: Review) -> str:
    if not review.passed:
        return "Checks not passed"
    return "Passed only by waiver" if any(check.status == "waived" for check in review.checks) else "Checks"


def finding_list(findings: Iterable[Finding], review: Review, pages: bool = True) -> Table:
    rows: list[list[Text]] = []
    for each in findings:
        target = _place_of(each, review) * pages
        topic = Span(f"{TOPICS[each.code]}.", "strong", target)
        rows.append(
            [Span(capitalised(each.severity), each.severity), [topic, " ", each.message], page_of(target)]
        )
    return Table(
        "findings",
        [Column(), Column(), Column(style="page")][: 2 + pages],
        [row[: 2 + pages] for row in rows],
        row_heads=True,
    )


def status_style(check: Check) -> str:
    return {"passed": "passed", "not applicable": "note", "waived": "caution"}.get(check.status, "serious")


def is_notable(check: Check) -> bool:
    return check.blocks_release or check.status == "waived"


def check_list(checks: Iterable[Check], review: Review, details: bool = True, pages: bool = True) -> Table:
    rows: list[list[Text]] = []
    for each in checks:
        reading = review.readings.get(each.feature or "")
        target = (anchor(reading) if reading else "checks") * pages
        said: Text = [strong(f"{each.claim}."), f" {each.detail}" * (details or is_notable(each))]
        rows.append([Span(capitalised(each.status), status_style(each), target), said, page_of(target)])
    return Table(
        "findings",
        [Column(), Column(), Column(style="page")][: 2 + pages],
        [row[: 2 + pages] for row in rows],
        row_heads=True,
    )


def checks_of(name: str, review: Review) -> list[Check]:
    """Its own, and each limit on all curves that it fails."""
    pairs = zip(review.outcomes, review.checks, strict=True)
    return [check for outcome, check in pairs if outcome.rule.feature == name or name in outcome.breaches]


def importance_texts(review: Review) -> dict[str, str]:
    """To the same last digit for all features of one unit, so that a column of them lines up."""
    yardstick, texts = review.explanation.prediction.yardstick, dict[str, str]()
    for spread in dict.fromkeys(yardstick):
        alike = [each for each in review.features if yardstick[each.feature.lead] == spread]
        sizes = review.terms.sizes((each.importance for each in alike), yardstick.index(spread))
        texts |= dict(zip((each.name for each in alike), sizes, strict=True))
    return texts


def _place_of(finding: Finding, review: Review) -> str:
    """Where a reader finds the evidence."""
    if finding.code in _PLACES:
        return _PLACES[finding.code]
    first = review.readings.get(next(iter(finding.features), ""))
    return anchor(first) if first else "data"

"""The record and the sign-off."""

from collections import defaultdict

from pdpreport.render.document.blocks import Box, Column, Heading, Paragraph, Span, Table, Text, box
from pdpreport.render.document.parts import facts, reviewers, section
from pdpreport.results.explanation import Method
from pdpreport.review.summary import Review
from pdpreport.review.wording.terms import Terms


def record_section(review: Review) -> Box:
    explanation, record, baseline = (
        review.explanation,
        review.explanation.record,
        review.explanation.comparison,
    )
    files = {"Model file": record.files.model, "Data file": record.files.data} if record.files else {}
    settings = {
        name: value for name, value in vars(explanation.settings).items() if value not in (None, (), {})
    }
    earlier = baseline and (
        f"{baseline.model}, computed {_moment(baseline.created)}\n"
        f"Model fingerprint {baseline.model_fingerprint or 'not available'}"
    )
    table = facts(
        ("Computed", _moment(record.created)),
        ("Model type", explanation.prediction.model),
        *((name, f"{file.name}\nSHA-256 {file.sha256 or 'not available'}") for name, file in files.items()),
        ("Model fingerprint", record.model_fingerprint or "Not available: the model cannot be serialised."),
        ("Data fingerprint", record.data_fingerprint),
        ("Baseline", earlier),
        ("Versions", ", ".join(f"{name} {version}" for name, version in record.versions.items())),
        ("Settings", "; ".join(f"{name} = {_setting(value)}" for name, value in settings.items())),
        ("Engine used", _engines(explanation.method, review.terms)),
        ("To reproduce", record.command),
        style="record",
    )
    note: Text = [
        "A fingerprint is the SHA-256 of the model, or of the values that it read, as held in memory. "
        "Given the results, the model and the data, ",
        Span("pdpreport verify", "term"),
        f" computes every number again{', but for the baseline’s' * bool(baseline)}.",
    ]
    summary = "Hashes, versions and settings, followed by the sign-off"
    return section("Record", summary, table, Paragraph(note, "small"), style="whole")


def sign_off_section(review: Review) -> Box:
    names = [name for name, _ in reviewers(review.explanation)] or ["", ""]
    columns = [Column(title) for title in ("Reviewer", "Decision", "Signature", "Date")]
    table = Table("plain signatures", columns, [(name, "", "", "") for name in names])
    return box("whole", Heading(2, "Sign-off"), table, anchor="sign-off", role="section")


def _engines(method: Method, terms: Terms) -> str:
    if method.engine != "trees and predict":
        return method.engine + "".join(f", not trees, because {each.reason}" for each in method.fallbacks)
    exceptions = defaultdict(list)
    for each in method.fallbacks:
        exceptions[each.statistic, each.reason].append(" × ".join(map(terms.label, each.features)))
    return "trees, but:" + "".join(
        f"\npredict for the {statistic} of {', '.join(names)}, because {reason}"
        for (statistic, reason), names in exceptions.items()
    )


def _moment(created: str) -> str:
    return created.replace("T", " ").replace("+00:00", " UTC")


def _setting(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_setting(item)}" for key, item in value.items())
    if isinstance(value, tuple):
        parts = [f"({_setting(item)})" if isinstance(item, tuple) else _setting(item) for item in value]
        return ", ".join(parts[:60]) + f" and {len(parts) - 60} more" * (len(parts) > 60)
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "missing" if value is None else str(value)

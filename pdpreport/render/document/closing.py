"""The record and the sign-off."""

from collections import Counter, defaultdict

from pdpreport.base.words import capitalised, plural
from pdpreport.config.config_file import Detail
from pdpreport.config.settings import Settings
from pdpreport.render.document.blocks import Box, Column, Paragraph, Span, Table, Text
from pdpreport.render.document.parts import facts, reviewers, section
from pdpreport.results.explanation import Method
from pdpreport.results.pieces import SourceFile
from pdpreport.review.summary import Review
from pdpreport.review.wording.claims import checks_sentence, waiver_sentence
from pdpreport.review.wording.comparisons import baseline_name
from pdpreport.review.wording.terms import Terms

_STATEMENT = (
    "I have reviewed this report on the model named here, with its checks and its findings. "
    "My decision is recorded below."
)
_SHORT = 12  # characters of a hash


def record_section(review: Review, detail: Detail) -> Box:
    explanation, record, baselines = (
        review.explanation,
        review.explanation.record,
        review.explanation.comparisons,
    )
    default = Settings()
    settings = {
        name: value
        for name, value in vars(explanation.settings).items()
        if value not in (None, (), {})
        and (detail == "full" or name == "seed" or value != getattr(default, name))
    }
    rows = [
        (
            "Model",
            _hashes(record.files.model if record.files else None, record.model_fingerprint)
            or "It cannot be serialised, so it has no fingerprint.",
        ),
        ("Data", _hashes(record.files.data if record.files else None, record.data_fingerprint)),
        ("Config", _hashes(record.config, None)),
        ("Modules", "\n".join(_hashes(module, None) for module in record.modules)),
        *(
            (
                capitalised(baseline_name(baseline)) if baselines[1:] else "Baseline",
                f"{baseline.model}, {_moment(baseline.created)}\n"
                + (
                    _hashes(baseline.file, None)
                    or (baseline.hash and f"SHA-256 of its results {baseline.hash}")
                ),
            )
            for baseline in baselines
        ),
        ("Baseline", explanation.first_release and "None: the run was declared a first release."),
        *(("Waiver", waiver_sentence(waiver, review.terms)) for waiver in explanation.config.waivers),
        *(
            (
                f"{each.kind.capitalize()} {each.name}",
                _hashes(each.file, each.fingerprint) or "It has no fingerprint.",
            )
            for each in explanation.compared
            if each.kind != "segment"
        ),
    ]
    table = facts(
        ("Computed", _moment(record.created)),
        *rows,
        ("Versions", ", ".join(f"{name} {version}" for name, version in record.versions.items())),
        (
            "Settings",
            "; ".join(f"{name} = {_setting(value)}" for name, value in settings.items())
            + "; otherwise the defaults" * (detail != "full"),
        ),
        ("Engine used", _engines(explanation.method, review.terms)),
        ("To reproduce", record.command),
        style="record",
    )
    note: Text = [
        "A fingerprint is the SHA-256 of what was held in memory. Given the results and their inputs, ",
        Span("pdpreport verify", "term"),
        f" computes every number again{', but for the baseline’s' * bool(baselines)}.",
    ]
    return section("Record", table, Paragraph(note, "small"), style="whole")


def sign_off_section(review: Review, detail: Detail) -> Box:
    explanation, record = review.explanation, review.explanation.record
    details, files = explanation.config.report, record.files
    hashes = {
        "model": (files and files.model.sha256) or record.model_fingerprint,
        "data": (files and files.data.sha256) or record.data_fingerprint,
        "config": record.config and record.config.sha256,
    }
    counts = Counter(each.severity for each in review.findings if each.code != "check-failed")
    pleas = (plea for outcome in review.outcomes if outcome.status == "waived" for plea in outcome.pleas)
    waivers = dict.fromkeys(plea.waiver for plea in pleas if plea.standing == "holds")
    attested = facts(
        (
            "Model",
            f"{details.model or details.title or explanation.prediction.model}, "
            f"{f'version {details.version}' if details.version else 'version not stated'}",
        ),
        (
            "Outcome",
            f"{checks_sentence(review.checks)} {'Other findings' if review.checks else 'Findings'}: "
            f"{counts['serious']} serious, {plural(counts['caution'], 'caution')}.",
        ),
        *(("Waived", waiver_sentence(waiver, review.terms)) for waiver in waivers),
        ("Hashes", ", ".join(f"{name} {digest[:_SHORT]}" for name, digest in hashes.items() if digest)),
    )
    names = [name for name, _ in reviewers(explanation)] or ["", ""]
    columns = [Column(title) for title in ("Reviewer", "Decision", "Signature", "Date")]
    table = Table("plain signatures", columns, [(name, "", "", "") for name in names])
    return section(
        "Sign-off", Paragraph(details.statement or _STATEMENT, "statement"), attested, table, style="whole"
    )


def _hashes(file: SourceFile | None, fingerprint: str | None) -> str:
    lines = [
        file and file.name,
        file and file.sha256 and f"SHA-256 {file.sha256}",
        fingerprint and f"Fingerprint {fingerprint}",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _engines(method: Method, terms: Terms) -> str:
    if not method.engine.endswith(" and predict"):
        return method.engine + "".join(f", not trees, because {each.reason}" for each in method.fallbacks)
    exceptions = defaultdict(list)
    for each in method.fallbacks:
        exceptions[each.statistic, each.reason].append(" × ".join(map(terms.label, each.features)))
    return f"{method.engine.removesuffix(' and predict')}, but:" + "".join(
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

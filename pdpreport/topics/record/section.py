"""The record and the sign-off."""

from collections import defaultdict

from pdpreport.base.words import capitalised, sentences
from pdpreport.config.config_file import Detail
from pdpreport.config.settings import Settings
from pdpreport.render.blocks import Note, Paragraph, Section, Signatures, Styled, lines, section
from pdpreport.results.explanation import Method
from pdpreport.results.gate_types import Comparison
from pdpreport.results.pieces import SourceFile
from pdpreport.topics.checks.verdict import findings_sentence
from pdpreport.topics.checks.words import checks_sentence, waiver_sentence
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.labels import Labels
from pdpreport.topics.review import Review
from pdpreport.topics.summary.details import reviewers
from pdpreport.topics.summary.owner import owner_record

_STATEMENT = "I have reviewed this report on the model named here."
_SHORT = 12  # characters of a hash


def record_section(review: Review, detail: Detail) -> Section:
    explanation, record = review.explanation, review.explanation.record
    files, baselines, default = record.files, explanation.comparisons, Settings()
    model = explanation.baseline_model
    stored = () if model and model.pd_rows else baselines
    settings = [
        f"{name} = {_setting(value)}"
        for name, value in vars(explanation.settings).items()
        if value not in (None, (), {})
        and (detail == "full" or name == "seed" or value != getattr(default, name))
    ]
    table = lines(
        ("Computed", _moment(record.created)),
        (
            "Model",
            _hashes(files.model if files else None, record.model_fingerprint)
            or "It cannot be serialised, so it has no fingerprint.",
        ),
        ("Modules", "\n".join(_hashes(module) for module in record.modules)),
        ("Data", _hashes(files.data if files else None, record.data_fingerprint)),
        *(
            (
                f"{other.kind.capitalize()} {other.name}",
                _hashes(other.file, other.fingerprint) or "It has no fingerprint.",
            )
            for other in explanation.compared
            if other.kind != "segment"
        ),
        ("Config", _hashes(record.config)),
        *owner_record(explanation),
        *(("Baseline", _baseline(baseline, review.labels)) for baseline in stored),
        (
            "Baseline model",
            model
            and "\n".join(
                [model.model, _hashes(model.file, model.fingerprint), *map(_hashes, model.modules)]
            ),
        ),
        ("Baseline", explanation.first_release and "None: the run was declared a first release."),
        *(("Waiver", waiver_sentence(waiver, review.labels)) for waiver in explanation.config.waivers),
        ("Versions", ", ".join(f"{name} {version}" for name, version in record.versions.items())),
        ("Settings", "; ".join(settings if detail == "full" else [*settings, "otherwise the defaults"])),
        ("Engine used", _engines(explanation.method, review.labels)),
        ("To reproduce", record.command),
    )
    note = [
        "A fingerprint is the SHA-256 of what was held in memory. Given the results and their inputs, ",
        Styled("pdpreport verify", "code"),
        f" computes the numbers again{', but for the baseline’s' if stored else ''}.",
    ]
    return section("Record", "Record", table, Note(note))  # type: ignore[arg-type]


def sign_off_section(review: Review, detail: Detail) -> Section:
    explanation, record = review.explanation, review.explanation.record
    details, files = explanation.config.report, record.files
    hashes = {
        "model": (files and files.model.sha256) or record.model_fingerprint,
        "data": (files and files.data.sha256) or record.data_fingerprint,
        "config": record.config and record.config.sha256,
    }

    pleas = (plea for outcome in review.outcomes if outcome.status == "waived" for plea in outcome.pleas)
    waivers = dict.fromkeys(plea.waiver for plea in pleas if plea.standing == "holds")
    version = f"version {details.version}" if details.version else "version not stated"
    attested = lines(
        ("Model", f"{details.model or details.title or explanation.prediction.model}, {version}"),
        ("Outcome", sentences(checks_sentence(review.checks), findings_sentence(review))),
        *(("Waived", waiver_sentence(waiver, review.labels)) for waiver in waivers),
        ("Hashes", ", ".join(f"{name} {digest[:_SHORT]}" for name, digest in hashes.items() if digest)),
    )
    names = [name for name, _ in reviewers(explanation)] or ["", ""]
    return section(
        "Sign-off", "Sign-off", Paragraph(details.statement or _STATEMENT), attested, Signatures(names)
    )


def _baseline(baseline: Comparison, labels: Labels) -> str:
    results = _hashes(baseline.file) or (baseline.hash and f"SHA-256 of its results {baseline.hash}")
    model = baseline.model_fingerprint and f"Its model’s fingerprint {baseline.model_fingerprint}"
    about = (
        f"{capitalised(baseline_name(baseline, labels.explanation))}: {baseline.model}, "
        f"{_moment(baseline.created)}"
    )
    return "\n".join(filter(None, [about, results, model]))


def _hashes(file: SourceFile | None, fingerprint: str | None = None) -> str:
    found = [
        file and file.name,
        file and file.sha256 and f"SHA-256 {file.sha256}",
        fingerprint and f"Fingerprint {fingerprint}",
    ]
    return "\n".join(line for line in found if isinstance(line, str) and line)


def _engines(method: Method, labels: Labels) -> str:
    if not method.engine.endswith(" and predict"):
        return method.engine + "".join(
            f", not trees, because {fallback.reason}" for fallback in method.fallbacks
        )
    exceptions = defaultdict(list)
    for fallback in method.fallbacks:
        exceptions[fallback.statistic, fallback.reason].append(
            " × ".join(map(labels.name, fallback.features))
        )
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
        items = [f"({_setting(item)})" if isinstance(item, tuple) else _setting(item) for item in value]
        return ", ".join(items[:60]) + (f" and {len(items) - 60} more" if items[60:] else "")
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "missing" if value is None else str(value)

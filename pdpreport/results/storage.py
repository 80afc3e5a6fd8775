"""The results file: writing it, and reading it back from JSON or from an archive PDF."""

import io
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from pdpreport.config.limits import MAX_NESTING, MAX_RESULTS_BYTES, is_too_deep
from pdpreport.errors import PdpReportError, first_line
from pdpreport.results.explanation import Explanation
from pdpreport.results.integrity import check_integrity
from pdpreport.results.migrate import migrated
from pdpreport.results.verdicts import Check, Finding
from pdpreport.version import __version__

FORMAT_VERSION = 2
ATTACHMENT = "results.json"


@dataclass(frozen=True)
class ResultsFile:
    """`passed`, `checks` and `findings` are for other programs; a report derives them anew."""

    format: Literal["pdpreport-results"]
    format_version: int
    passed: bool
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...]
    explanation: Explanation


def results_file(
    explanation: Explanation, checks: tuple[Check, ...], findings: tuple[Finding, ...]
) -> ResultsFile:
    passed = not any(check.blocks_release for check in checks)
    return ResultsFile("pdpreport-results", FORMAT_VERSION, passed, checks, findings, explanation)


def read_results(path: Path, codes: Collection[str] | None = None) -> ResultsFile:
    """With the `codes` of the findings that this release knows, a file that has another is refused."""
    results = read_with_document(path)[0]
    for finding in results.findings:
        if codes is not None and finding.code not in codes:
            raise PdpReportError(f"{str(path)!r} {_unknown(repr(finding.code))}")
    return results


def read_with_document(path: Path) -> tuple[ResultsFile, dict[str, Any]]:
    """The results, and the JSON that they were read from."""
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > MAX_RESULTS_BYTES
            content = b"" if too_large else file.read(MAX_RESULTS_BYTES)
    except OSError as error:
        raise PdpReportError(f"Cannot read the results {str(path)!r}: {error.strerror}.") from None
    try:
        if too_large:
            raise PdpReportError(f"is larger than the limit of {MAX_RESULTS_BYTES // 2**20} MB for results.")
        return decode(_attached(content) if content.startswith(b"%PDF") else content)
    except PdpReportError as error:
        raise PdpReportError(f"{str(path)!r} {error}") from None


def _attached(pdf: bytes) -> bytes:
    import pypdf

    try:
        found = pypdf.PdfReader(io.BytesIO(pdf), strict=True).attachments.get(ATTACHMENT)
    except Exception as error:  # pypdf raises many kinds of error on a damaged file
        raise PdpReportError(f"is a damaged PDF ({first_line(error)}). Restore it from a copy.") from None
    if not found:
        raise PdpReportError("holds no results. Only a PDF written with --archive does; give the JSON file.")
    return found[0]


def decode(content: bytes) -> tuple[ResultsFile, dict[str, Any]]:
    remedy = "Restore it from a copy, or build it again with -o results.json."
    try:
        document = msgspec.json.decode(content.decode(json.detect_encoding(content)))
        if is_too_deep(document):
            raise RecursionError
    except (msgspec.DecodeError, UnicodeError) as error:
        raise PdpReportError(f"is not JSON, or is cut short or damaged ({error}). {remedy}") from None
    except RecursionError:
        raise PdpReportError(f"is nested more than {MAX_NESTING} deep, so it is no results file.") from None
    if not isinstance(document, dict) or document.get("format") != "pdpreport-results":
        raise PdpReportError(
            "is not a pdpreport results file. `pdpreport build` writes one with -o results.json."
        )
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise PdpReportError(
            f"has format version {version}, which is newer than this pdpreport reads (up to "
            f"{FORMAT_VERSION}). Upgrade pdpreport."
        )
    try:
        if version not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"there is no format version {version!r}")
        results = msgspec.convert(document, ResultsFile)
        check_integrity(results.explanation)
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        # Leaving out a finding or a check that is unknown here could turn a failure into a pass.
        if unknown := re.match("Invalid enum value (.*)", str(error)):
            raise PdpReportError(_unknown(unknown[1])) from None
        raise PdpReportError(f"is damaged: {error}. {remedy}") from None
    return replace(results, explanation=migrated(results.explanation, results.format_version)), document


def _unknown(name: str) -> str:
    return (
        f"holds {name:.200}, which this pdpreport ({__version__}) does not know. Unless it was edited, it "
        "comes from a newer version. Upgrade pdpreport."
    )

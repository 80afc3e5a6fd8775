"""The earlier releases that a run is held against, and the guard that keeps their files."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pdpreport.config.limits import MAX_COMPARED
from pdpreport.errors import PdpReportError
from pdpreport.results.explanation import Explanation
from pdpreport.results.identity import results_hash
from pdpreport.results.pieces import SourceFile
from pdpreport.results.storage import read_results
from pdpreport.topics import declared
from pdpreport.topics.finding import FindingKind


@dataclass(frozen=True)
class Baseline:
    explanation: Explanation
    file: SourceFile | None = None
    path: Path | None = None  # resolved, since the working folder may change


@dataclass(frozen=True)
class History:
    baselines: tuple[Baseline, ...] = ()  # oldest first
    first_release: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.first_release, bool):
            raise PdpReportError(f"first_release is True or False, not {self.first_release!r:.40}.")
        if self.first_release and self.baselines:
            raise PdpReportError("A first release has no baseline. Leave one of the two out.")
        if len(self.baselines) > MAX_COMPARED:
            raise PdpReportError(
                f"There are {len(self.baselines):,} baselines, and the limit is {MAX_COMPARED}."
            )

    @property
    def names(self) -> list[str]:
        """Each one's version, or else its file's name. Those that are alike are numbered."""
        names = [
            baseline.explanation.config.report.version
            or (baseline.file.name if baseline.file else "baseline")
            for baseline in self.baselines
        ]
        return [f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, start=1)]

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(baseline.path for baseline in self.baselines if baseline.path)


def read_baseline(path: Path) -> Baseline:
    codes = {kind.code for kind in declared("findings", FindingKind)}
    return Baseline(
        read_results(path, codes).explanation, SourceFile(path.name, _digest(path)), path.resolve()
    )


def keep_baselines(outputs: Iterable[Path], explanation: Explanation, known: Iterable[Path] = ()) -> None:
    """Results name no folder, so a baseline that is not among the `known` paths is told by its content."""
    model_file = explanation.baseline_model.file if explanation.baseline_model else None
    for path in filter(Path.is_file, outputs):
        if model_file and model_file.sha256 == _digest(path):
            raise PdpReportError(
                f"Writing {str(path)!r} would replace the baseline model. Choose another name."
            )
        if any(other.is_file() and path.samefile(other) for other in known) or _holds_baseline(
            path, explanation
        ):
            raise PdpReportError(
                f"Writing {str(path)!r} would replace a baseline of these results. Choose another name, and "
                "copy the file over the baseline once it is released."
            )


def _holds_baseline(path: Path, explanation: Explanation) -> bool:
    for baseline in explanation.comparisons:
        # A copy under another name is most often the candidate that was released, and may be replaced.
        if baseline.file and baseline.file.name in (path.name, path.resolve().name):
            if baseline.file.sha256 == _digest(path):
                return True
        elif not baseline.file and path.suffix.lower() in (".json", ".pdf"):
            with suppress(PdpReportError):
                if results_hash(read_results(path).explanation) == baseline.hash:
                    return True
    return False


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()

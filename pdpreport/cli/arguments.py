"""The model and the table as the command line names them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pdpreport.config.config_file import ComparisonSources
from pdpreport.config.settings import ReadOptions, Settings, convert
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import ComparisonInputs
from pdpreport.results.explanation import Files

if TYPE_CHECKING:
    from pdpreport.inputs.assemble import Assembly


@dataclass(frozen=True)
class Sources:
    model: str
    data: Path
    target: str | None
    weight: str | None
    reading: Mapping[str, Any]  # the fields of `ReadOptions` that were given
    trust: tuple[str, ...]
    h2o: str | None = None  # the address of a cluster
    companions: ComparisonSources = field(default_factory=ComparisonSources)

    def read(self, settings: Settings) -> tuple["Assembly", Files]:
        from pdpreport.inputs.assemble import read_assembly
        from pdpreport.libraries.h2o.connection import connect

        if self.h2o:
            connect(self.h2o)
        return read_assembly(
            self.model,
            self.data,
            target=self.target,
            weight=self.weight,
            reading=convert(self.reading, ReadOptions, "option"),
            trust=self.trust,
            settings=settings,
        )

    def others(self, main: "Assembly", files: Files, configured: ComparisonSources) -> ComparisonInputs:
        from pdpreport.inputs.comparisons.gathering import gather

        return gather(main, configured.overridden(self.companions), files.reading, self.trust)


def named_files(given: Iterable[str], flag: str) -> dict[str, str]:
    named = {}
    for text in given:
        name, equals, file = text.partition("=")
        if not (equals and file) or name.strip() in named:
            raise PdpReportError(f"Write {flag} as NAME=FILE, each with a name of its own, not as {text!r}.")
        named[name.strip()] = file
    return named

"""The model and the table as the command line names them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pdpreport.config.reading import Reading
from pdpreport.config.settings import Settings, convert
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Files


@dataclass(frozen=True)
class Sources:
    model: str
    data: Path
    target: str | None
    weight: str | None
    reading: Mapping[str, Any]  # the fields of `Reading` that were given
    trust: tuple[str, ...]
    h2o: str | None = None  # the address of a cluster

    def read(self, settings: Settings) -> tuple[Problem, Files]:
        from pdpreport.inputs.files import read_problem
        from pdpreport.libraries.h2o.connection import connect

        if self.h2o:
            connect(self.h2o)
        return read_problem(
            self.model,
            self.data,
            target=self.target,
            weight=self.weight,
            reading=convert(self.reading, Reading, "option"),
            trust=self.trust,
            settings=settings,
        )

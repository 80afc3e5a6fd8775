"""From a model file and a data file to a `Problem`."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import joblib
import pandas as pd

from pdpreport.inputs.assemble import make_problem
from pdpreport.problem import Problem
from pdpreport.reading import Reading
from pdpreport.results import Files, SourceFile
from pdpreport.settings import Settings


def read_problem(
    model: str,
    data: Path,
    *,
    target: str | None,
    weight: str | None,
    reading: Reading,
    trust: Sequence[str],
    settings: Settings,
) -> tuple[Problem, Files]:
    table = pd.read_csv(data, float_precision="round_trip")
    y = table.pop(target) if target else None
    weights = table.pop(weight) if weight else None
    problem = make_problem(joblib.load(model), table, y, weights, settings)
    return problem, Files(_source(Path(model)), _source(data), target, weight, reading)


def _source(path: Path) -> SourceFile:
    with path.open("rb") as file:
        return SourceFile(path.name, hashlib.file_digest(file, "sha256").hexdigest())

"""From a model file and a data file to a `Problem`."""

from collections.abc import Sequence
from pathlib import Path

from pdpreport.config.reading import Reading
from pdpreport.config.settings import Settings
from pdpreport.inputs.assemble import assemble
from pdpreport.inputs.data_files.opening import read_table
from pdpreport.inputs.model_files.loading import load_model, source_file
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Files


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
    adapter, model_file = load_model(model, trust)
    names = (*(adapter.columns or ()), target, weight, settings.exposure, settings.offset)
    table = read_table(data, reading, [name for name in names if name])
    problem = assemble(adapter, table, target, weight, settings)
    return problem, Files(model_file, source_file(data), target, weight, reading)

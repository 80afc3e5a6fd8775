"""From a model file and a data file to a `Problem`."""

from collections.abc import Sequence
from pathlib import Path

from pdpreport.config.reading import Reading
from pdpreport.config.settings import Settings
from pdpreport.inputs.assemble import Assembly, assemble
from pdpreport.inputs.data_files.opening import read_table
from pdpreport.inputs.model_files.loading import load_model, source_file
from pdpreport.results.explanation import Files


def read_assembly(
    model: str,
    data: Path,
    *,
    target: str | None,
    weight: str | None,
    reading: Reading,
    trust: Sequence[str],
    settings: Settings,
) -> tuple[Assembly, Files]:
    adapter, model_file = load_model(model, trust)
    names = (*(adapter.columns or ()), target, weight, settings.exposure, settings.offset)
    table = read_table(data, reading, [name for name in names if name])
    assembly = assemble(adapter, table, target, weight, settings)
    return assembly, Files(model_file, source_file(data), target, weight, reading)

"""From a model and a table to a `Problem`: read, name the columns, convert them, bind the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pdpreport.config.settings import ReadOptions, Settings
from pdpreport.inputs.binding import Binding, bind_model
from pdpreport.inputs.calling import InputEncoder
from pdpreport.inputs.converting import convert_columns, convert_roles
from pdpreport.inputs.data_files.opening import read_table
from pdpreport.inputs.features import Features, find_features
from pdpreport.inputs.matching import match_columns
from pdpreport.inputs.model_files import load_model, source_file
from pdpreport.inputs.one_hot import OneHot
from pdpreport.inputs.outputs import actual_values
from pdpreport.inputs.predictor import make_predictor
from pdpreport.inputs.problem import Problem
from pdpreport.inputs.restoring import reading_notes
from pdpreport.inputs.roles import find_roles, weigh_rows
from pdpreport.inputs.table import Table, as_frame, as_table
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.dispatch import adapt
from pdpreport.results.explanation import Files


@dataclass(frozen=True)
class Assembly:
    """A problem, with what it takes to read another table or another model in the same way."""

    problem: Problem
    binding: Binding
    groups: Sequence[OneHot]  # the table's 0/1 columns that are one feature
    encoder: InputEncoder  # of the problem's frame
    settings: Settings


def make_problem(model: Any, table: Any, y: Any, weights: Any, settings: Settings) -> Problem:
    return assemble(adapt(model), as_table(table), y, weights, settings).problem


def read_assembly(
    model: str,
    data: Path,
    *,
    target: str | None,
    weight: str | None,
    reading: ReadOptions,
    trust: Sequence[str],
    settings: Settings,
) -> tuple[Assembly, Files]:
    adapter, model_file = load_model(model, trust)
    names = (*(adapter.columns or ()), target, weight, settings.exposure, settings.offset)
    table = read_table(data, reading, [name for name in names if name])
    assembly = assemble(adapter, table, target, weight, settings)
    return assembly, Files(model_file, source_file(data), target, weight, reading)


def assemble(adapter: Adapter, table: Table, y: Any, weights: Any, settings: Settings) -> Assembly:
    """The steps, once the model and the table are read. Each runs once, and needs only those before it."""
    roles = find_roles(table, y, weights, settings)
    matching = match_columns(adapter, table, roles)
    roles = convert_roles(roles, adapter, table, settings)
    inputs = convert_columns(adapter, table, matching, weigh_rows(roles, len(table.frame)), settings)
    binding = bind_model(adapter, inputs, roles, settings)
    return _assembly(binding, find_features(binding, settings), settings)


def _assembly(binding: Binding, features: Features, settings: Settings) -> Assembly:
    inputs, roles, weighting = binding.inputs, binding.roles, binding.inputs.weighting
    actual = actual_values(roles, weighting, binding.adapter, binding.outputs)
    adjusting = {name: values for name, values in binding.adjusting.items() if name not in features.columns}
    frame = as_frame({**features.columns, **adjusting}, inputs.table)
    encoder = replace(binding.encoder, one_hot=(*binding.encoder.one_hot, *features.groups))
    parsed = roles.parsed() | {name: inputs.parsed[name] for name in inputs.columns}
    of_file = [replace(note, of_file=True) for note in (*inputs.table.notices, *reading_notes(parsed))]
    problem = Problem(
        predictor=make_predictor(
            binding.adapter, encoder, binding.outputs, binding.adjustment, settings.scale, frame
        ),
        frame=frame,
        weights=weighting.weights,
        weight_name=weighting.name,
        actual=actual,
        target=", ".join(role.name for role in roles.targets if role.name) or None,
        kinds=features.kinds,
        features=features.chosen,
        one_hot={group.name: tuple(group.levels) for group in encoder.one_hot},
        left_out=features.left_out,
        notices=(*binding.adapter.notices, *of_file, *weighting.notices, *binding.notices),
        unconfirmed=binding.unconfirmed,
        specs=inputs.specs,
    )
    return Assembly(problem, binding, features.groups, encoder, settings)

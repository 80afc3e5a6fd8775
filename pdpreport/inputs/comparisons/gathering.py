"""Read all that a run sets beside its model, and name whichever is at fault."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from pdpreport.base.spelling import name_finder
from pdpreport.config.config_file import ComparisonSources
from pdpreport.config.limits import MAX_COMPARED
from pdpreport.config.settings import ReadOptions
from pdpreport.errors import PdpReportError, about, suggestion
from pdpreport.inputs.assemble import Assembly
from pdpreport.inputs.comparisons.challengers import read_challenger
from pdpreport.inputs.comparisons.refitting import make_refitter
from pdpreport.inputs.comparisons.samples import read_sample, sample_roles, unread_column
from pdpreport.inputs.data_files.opening import read_alike
from pdpreport.inputs.features import kind_of
from pdpreport.inputs.model_files import load_function, load_model, source_file
from pdpreport.inputs.problem import Challenger, ComparisonInputs, Sample
from pdpreport.inputs.restoring import restore
from pdpreport.inputs.table import Table, as_table
from pdpreport.libraries.common.dispatch import adapt
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.pieces import Kind, SourceFile
from pdpreport.results.score_types import BASELINE


def gather(
    main: Assembly, given: ComparisonSources, reading: ReadOptions, trust: Sequence[str]
) -> ComparisonInputs:
    """Text stands for a file, which is read as the main one was."""
    _check_names(given.samples, "samples")
    _check_names(given.challengers, "challengers")
    samples, tables = {}, {}
    for name, sample in given.samples.items():
        with about(f"The sample {name!r}"):
            table, y, weights, file = _table(sample, main, reading)
            roles = sample_roles(main, table, y, weights)
            samples[name] = Sample(
                read_sample(main, table, roles), partial(unread_column, main, table, roles), file
            )
            tables[name] = table, roles, samples[name].problem

    def read(model: Any, subject: str) -> Challenger:
        with about(subject):
            adapter, file = load_model(str(model), trust) if _is_file(model) else (adapt(model), None)
            return replace(read_challenger(main, adapter, tables), file=file)

    if given.baseline_model is not None and BASELINE in given.challengers:
        raise PdpReportError(f"{BASELINE!r} is the baseline model's name. Give the challenger another.")
    challengers = {name: read(model, f"The challenger {name!r}") for name, model in given.challengers.items()}
    baseline_model = (
        None if given.baseline_model is None else read(given.baseline_model, "The baseline model")
    )
    refitter = None
    if main.settings.refits:
        refitter = make_refitter(main, load_function(str(given.fit)) if _is_file(given.fit) else given.fit)
    elif given.fit is not None:
        raise PdpReportError("fit is given, but no refits are asked for. Set refits to 15, or leave fit out.")
    by = _column(main, str(main.settings.by)) if main.settings.by is not None else None
    return ComparisonInputs(samples, challengers, by, refitter, baseline_model, partial(_column, main))


def _is_file(given: Any) -> bool:
    return isinstance(given, str | PathLike)


def _check_names(named: Mapping[str, Any], noun: str) -> None:
    if len(named) > MAX_COMPARED:
        raise PdpReportError(f"There are {len(named):,} {noun}, and the limit is {MAX_COMPARED}.")
    if any(not name.strip() or name == MAIN for name in named):
        raise PdpReportError(f"Each of the {noun} needs a name, and {MAIN!r} is the main table's.")


def _table(given: Any, main: Assembly, reading: ReadOptions) -> tuple[Table, Any, Any, SourceFile | None]:
    if _is_file(given):
        names = list(main.binding.inputs.names)
        table = read_alike(Path(given), reading, names)
        if reading.sheet is not None and table.frame.equals(main.binding.inputs.table.frame):
            # The main table's own workbook, of which another sheet may be meant.
            table = read_alike(Path(given), replace(reading, sheet=None), names)
        return table, None, None, source_file(Path(given))
    parts = given if isinstance(given, tuple) else (given,)
    if not 1 <= len(parts) <= 3:
        raise PdpReportError("It must be a table, (X, y) or (X, y, weights).")
    rows, y, weights = (*parts, None, None)[:3]
    return as_table(rows), y, weights, None


def _column(main: Assembly, wanted: str) -> tuple[pd.Series, Kind]:
    inputs, problem = main.binding.inputs, main.problem
    name = name_finder([*dict.fromkeys([*problem.kinds, *inputs.table.names])])(wanted)
    if name is None:
        raise PdpReportError(
            f"by names {wanted!r}, but there is no such column. {suggestion(wanted, inputs.table.names)}"
        )
    name = inputs.names.get(name, name)
    if name in problem.kinds:
        return problem.frame[name], problem.kinds[name]
    is_category = name in main.settings.categorical
    spec = ColumnSpec("category" if is_category else "unknown")
    values = inputs.columns.get(name)
    if values is None:
        values = inputs.weighting.select(restore(inputs.table.frame[name], spec, inputs.table).values)
    return values, kind_of(values, spec, is_category)

"""Another model on the main table's rows. It is swept in the main model's columns, and takes its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.spelling import level_finder
from pdpreport.base.words import plural
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, quoted
from pdpreport.inputs.assemble import Assembly
from pdpreport.inputs.binding import Binding, bind_model
from pdpreport.inputs.comparisons.samples import columns_like
from pdpreport.inputs.converting import convert_columns
from pdpreport.inputs.features import kind_of, why_no_curve
from pdpreport.inputs.matching import match_columns
from pdpreport.inputs.one_hot import OneHot
from pdpreport.inputs.outputs import Outputs
from pdpreport.inputs.predictor import make_predictor
from pdpreport.inputs.problem import Challenger, Predictor, Problem
from pdpreport.inputs.roles import Roles, weigh_rows
from pdpreport.inputs.table import Table
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.pieces import Kind, Notice

_ROWS_TRIED = 5000


@dataclass(frozen=True)
class _Spelling:
    """The challenger's value for each of the main model's, as the table pairs them."""

    main: pd.Index
    own: pd.Series

    def __call__(self, values: pd.Series) -> pd.Series:
        at = self.main.get_indexer(_with_one_gap(values))
        if (at < 0).any():
            raise PdpReportError(
                f"It takes {self.own.name!r} as a category, which has no level {values.iloc[at.argmin()]}. "
                "Name that column in categorical."
            )
        return self.own.take(at).set_axis(values.index)


@dataclass(frozen=True)
class _Translation:
    groups: Sequence[OneHot]
    sources: Mapping[str, tuple[str, _Spelling | None]]  # for each of the challenger's columns

    def __call__(self, method: Callable[[pd.DataFrame], Any], rows: pd.DataFrame) -> Any:
        columns = dict(rows.items())
        for group in self.groups:
            columns |= group.expand(columns[group.name])
        own = {
            name: spell(columns[source]) if spell else columns[source]
            for name, (source, spell) in self.sources.items()
        }
        return method(pd.DataFrame(own, copy=False))


def read_challenger(
    main: Assembly, adapter: Adapter, samples: Mapping[str, tuple[Table, Roles, Problem]]
) -> Challenger:
    targets = _target_columns(main)
    binding = _bind(main, adapter, targets)
    order, problem = _order(main.problem.predictor, binding), main.problem
    own = {**binding.adjusting, **binding.inputs.columns}
    outputs = replace(binding.outputs, shown=tuple(order[at] for at in problem.predictor.shown))
    if binding.adapter.quantity is None:  # a function cannot say what it predicts
        levels = main.binding.outputs.quantiles
        levels = tuple(levels[at] for at in np.argsort(order)) if levels else ()
        outputs = replace(outputs, task=problem.predictor.task, quantiles=levels)
    _check_task(main.binding.outputs, outputs, order)
    rows = pd.DataFrame(own)
    predictor = make_predictor(
        binding.adapter, binding.encoder, outputs, binding.adjustment, main.settings.scale, rows
    )
    _check_blind(predictor, rows, binding, targets)
    if predictor.scale == "link" and predictor.link != problem.predictor.link:
        raise PdpReportError(f'Its link is {predictor.link}, unlike the model\'s. Use scale="response".')

    shared = {
        name: main.binding.inputs.names[column]
        for column, name in binding.inputs.names.items()
        if column in main.binding.inputs.names
    }
    sources = {
        name: (source, _spelling(main.binding.inputs.columns[source], own[name]))
        for name, source in shared.items()
    }
    extra = {name: f"{name}\N{MIDDLE DOT}challenger" for name in own if name not in shared}
    translate = _Translation(main.groups, sources | {name: (source, None) for name, source in extra.items()})
    translated = replace(
        predictor,
        prepare=partial(translate, predictor.prepare),
        response=partial(translate, predictor.response),
        margin=predictor.margin and partial(translate, predictor.margin),
    )
    used = {source for name, source in shared.items() if name not in binding.ignored}
    frame = problem.frame.assign(**{source: own[name] for name, source in extra.items()})
    notices, on_samples = [*binding.adapter.notices, *binding.notices], {}
    for name, sample in samples.items():
        try:
            on_samples[name] = _on_sample(binding, predictor, *sample)
        except PdpReportError as error:
            notices.append(Notice("note", f"Its fit was not measured on the sample {name!r}. {error}"))
    return Challenger(
        problem=replace(problem, predictor=translated, frame=frame, notices=tuple(notices)),
        order=order,
        reads=frozenset(used | {group.name for group in main.groups if not used.isdisjoint(group.levels)}),
        also_reads=tuple(
            name for name in extra if name in binding.inputs.columns and not binding.adapter.takes_any_columns
        ),
        on_samples=on_samples,
        own_inputs=_own_inputs(main, binding, frame, shared | extra),
    )


def _own_inputs(
    main: Assembly, binding: Binding, frame: pd.DataFrame, sources: Mapping[str, str]
) -> dict[str, tuple[str, Kind | None]]:
    roles = {binding.inputs.names.get(column) for column in replace(binding.roles, weight=None).reasons()}
    found: dict[str, tuple[str, Kind | None]] = {}
    for name, source in sources.items():
        is_shared = source in main.binding.inputs.columns and source not in main.binding.ignored
        if is_shared or name in roles | binding.ignored or name not in binding.inputs.columns:
            continue
        spec = binding.inputs.specs.get(name, ColumnSpec())
        kind = kind_of(frame[source], spec, name in main.settings.categorical)
        if not why_no_curve(frame[source], kind, spec, False):
            found[name] = source, kind
        elif not binding.adapter.takes_any_columns and frame[source].astype(str).nunique(dropna=False) > 1:
            found[name] = source, None
    return found


def _bind(main: Assembly, adapter: Adapter, targets: Sequence[str]) -> Binding:
    predictor, given = main.problem.predictor, main.settings
    # A function's numbers between 0 and 1 are the probabilities of the model's own classes.
    names = (
        predictor.labels if predictor.classes and adapter.quantity is None and not adapter.classes else None
    )
    settings = Settings(
        categorical=given.categorical, exposure=given.exposure, offset=given.offset, class_names=names
    )
    table, roles = main.binding.inputs.table, main.binding.roles
    if adapter.takes_any_columns and targets:
        kept = {name: own for name, own in table.names.items() if name not in targets}
        table = replace(table, frame=table.frame[list(kept)], names=kept)
    try:
        matching = match_columns(adapter, table, roles)
        inputs = convert_columns(adapter, table, matching, main.binding.inputs.weighting, settings)
        binding = bind_model(adapter, inputs, roles, settings)
    except PdpReportError as error:
        asked_for = [name for name in targets if repr(name) in str(error.__cause__)]
        if adapter.takes_any_columns and asked_for:
            raise _reads_the_target(asked_for[0]) from error
        raise
    if lost := len(main.problem.weights) - len(binding.inputs.weighting.weights):
        raise PdpReportError(
            f"It gives no prediction for {plural(lost, 'row')} with gaps. Remove those, or fill them."
        )
    return binding


def _check_task(main: Outputs, own: Outputs, order: Sequence[int]) -> None:
    levels = tuple(own.quantiles[at] for at in order) if own.quantiles else ()
    if own.task != main.task or not np.allclose(levels, main.quantiles):
        raise PdpReportError(
            f"Its task is {_task_words(own.task, levels)}, and the model's is "
            f"{_task_words(main.task, main.quantiles)}, so no measure is fair to both. If they predict the "
            "same, give it as a function, which takes the model's task."
        )


def _task_words(task: str, levels: Sequence[float]) -> str:
    return f"quantile {', '.join(f'{level:g}' for level in levels)}" if levels else task


def _target_columns(main: Assembly) -> list[str]:
    """Those named as the target, and those that repeat it, if need be in other words for its classes."""
    table, roles = main.binding.inputs.table, main.binding.roles.targets
    named = [role.column for role in roles if role.column]

    def repeats(column: pd.Series, target: pd.Series) -> bool:
        if main.problem.predictor.classes:
            return np.array_equal(*(pd.factorize(values.astype(str))[0] for values in (column, target)))
        own, actual = (pd.to_numeric(values, errors="coerce").astype(float) for values in (column, target))
        return np.array_equal(own, actual, equal_nan=True)

    taken = {*named, *main.binding.inputs.names, *main.binding.roles.reasons()}
    return named + [
        name
        for name in table.names
        if name not in taken and any(repeats(table.frame[name], role.values) for role in roles)
    ]


def _check_blind(predictor: Predictor, frame: pd.DataFrame, binding: Binding, targets: Sequence[str]) -> None:
    """A pipeline may take the target's column only to drop it, so its answers decide."""
    for column in targets:
        if name := binding.inputs.names.get(column):
            rows = frame.take(np.random.default_rng(0).permutation(len(frame))[:_ROWS_TRIED])
            swapped = rows.assign(**{name: rows[name].iloc[::-1].set_axis(rows.index)})
            if not np.allclose(predictor.response(rows), predictor.response(swapped), equal_nan=True):
                raise _reads_the_target(column)


def _reads_the_target(column: str) -> PdpReportError:
    return PdpReportError(
        f"It reads the column {column!r}, which holds the target, so its fit would mean nothing. "
        "Fit it without that column."
    )


def _order(main: Predictor, binding: Binding) -> tuple[int, ...]:
    own = binding.outputs
    if own.quantity != main.quantity or len(own.labels) != len(main.labels):
        raise PdpReportError(
            f"It gives a {own.quantity} for {quoted(own.labels)}, and the model a {main.quantity} for "
            f"{quoted(main.labels)}. Both need the same classes or outputs."
        )
    found = list(map(level_finder(own.labels), main.labels))
    if None not in found:
        return tuple(map(own.labels.index, found))
    if main.classes and binding.adapter.classes:
        raise PdpReportError(
            f"Its classes are {quoted(own.labels)}, and the model's are {quoted(main.labels)}. If they mean "
            "the same, give a function that returns its probabilities in the order of the model's classes."
        )
    return tuple(range(len(main.labels)))


def _spelling(main: pd.Series, own: pd.Series) -> _Spelling | None:
    are_numbers = main.dtype.kind in "iuf" and own.dtype.kind in "iuf"
    if main.equals(own) or (are_numbers and main.astype(float).equals(own.astype(float))):
        return None
    first = np.flatnonzero(~_with_one_gap(main).duplicated())
    spelling = _Spelling(_with_one_gap(main.take(first)), own.take(first))
    if not spelling(main).equals(own):
        raise PdpReportError(f"It tells values of {own.name!r} apart that the model takes as one.")
    return spelling


def _with_one_gap(values: pd.Series) -> pd.Index:
    return pd.Index(values.astype(object).where(values.notna(), np.nan), dtype=object)


def _on_sample(
    binding: Binding, predictor: Predictor, table: Table, roles: Roles, sample: Problem
) -> Problem:
    weighting = weigh_rows(roles, len(table.frame))
    frame = pd.DataFrame(columns_like(binding, table, roles, weighting)[0])
    if not len(frame) == len(weighting.weights) == len(sample.frame):
        raise PdpReportError("The two models do not predict the same of its rows, because of gaps.")
    return replace(sample, predictor=predictor, frame=frame)

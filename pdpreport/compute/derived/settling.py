"""The ties of a run, and those under which it compares with a baseline."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from pdpreport.compute.derived.formulas import columns_in
from pdpreport.compute.derived.searching import find_ties
from pdpreport.compute.derived.ties import Tie, Ties, make_tie, with_others
from pdpreport.config.config_file import Config
from pdpreport.errors import PdpReportError, about
from pdpreport.inputs.problem import Challenger, ComparisonInputs, Problem
from pdpreport.results.derived import Derived


def with_sources(
    problem: Problem, others: ComparisonInputs, config: Config, earlier: Iterable[Derived] = ()
) -> tuple[Problem, ComparisonInputs]:
    """With the table's columns that the model does not read, but that formulas do. They are never swept."""
    unread = {column.column for column in problem.left_out if column.column not in problem.frame}
    needed, waiting = list[str](), list(problem.frame.columns)
    while waiting:
        if isinstance(formula := config.notes(name := waiting.pop()).formula, str):
            with about(f"The formula of {name!r}"):
                further = [source for source in columns_in(formula) if source in unread - set(needed)]
            needed += further
            waiting += further
    before = (source for column in earlier for source in column.sources if source in unread)
    names = dict.fromkeys([*needed, *before])
    if not names or others.table_column is None:
        return problem, others

    def widened(own: Problem, columns: Mapping[str, pd.Series]) -> Problem:
        return replace(
            own, frame=own.frame.assign(**{name: values.array for name, values in columns.items()})
        )

    columns, samples = {name: others.table_column(name)[0] for name in names}, dict(others.samples)
    for label, sample in others.samples.items():
        with about(f"The sample {label!r}"):
            theirs = {name: sample.table_column(name) for name in needed}
        samples[label] = replace(sample, problem=widened(sample.problem, theirs))

    def with_columns(model: Challenger) -> Challenger:
        return replace(model, problem=widened(model.problem, columns))

    return widened(problem, columns), replace(
        others,
        samples=samples,
        challengers={label: with_columns(model) for label, model in others.challengers.items()},
        baseline_model=others.baseline_model and with_columns(others.baseline_model),
    )


def settle_ties(problem: Problem, config: Config) -> Ties:
    """Those that the config declares, and those found for the columns of which it says nothing."""
    declared = []
    for name, notes in config.features.items():
        if isinstance(notes.formula, str) and name in problem.frame:  # else nothing reads the column
            with about(f"The formula of {name!r}"):
                declared.append(make_tie(name, notes.formula, problem.frame, is_declared=True))
    found = find_ties(problem.frame, problem.kinds).ties
    return with_others(declared, (tie for tie in found if config.notes(tie.about.feature).formula is None))


def borne_out(derived: Sequence[Derived], frame: pd.DataFrame) -> Ties:
    """Those of some stored formulas that hold in this table."""
    ties: list[Tie] = []
    for column in derived:
        with suppress(PdpReportError):
            ties.append(make_tie(column.feature, column.formula, frame, column.declared))
    return with_others([], ties)


def ties_as_before(
    before: Sequence[Derived], was_read: Collection[str], own: Ties, problem: Problem
) -> tuple[Ties, set[str]]:
    """Ties that move this model's inputs as a baseline's were moved, and the columns for which none do.

    What its model never read follows as it does now: that changes none of the baseline's curves.
    """
    before = [column for column in before if column.feature in problem.frame]
    sources = {column.feature: set(column.sources) for column in before}
    # A column in other units has another formula, and follows the same sources.
    alike = (
        tie
        for tie in own.ties
        if tie.about.feature not in was_read or sources.get(tie.about.feature) == set(tie.about.sources)
    )
    ties = with_others(borne_out(before, problem.frame).ties, alike)
    return ties, sources.keys() - ties.names

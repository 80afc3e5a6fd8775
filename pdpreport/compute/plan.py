"""What a run will evaluate: rows, grids and bins, chosen once and held to the limits before any work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.bins import Cut, make_cut
from pdpreport.compute.comparing import Counterpart
from pdpreport.compute.distributions import Column, describe
from pdpreport.compute.grids import PAIR_POINTS, Grid, joined, make_grid, pair_axis, trial_grid
from pdpreport.compute.segmenting import cut_segments
from pdpreport.config.config_file import Config, FeatureNotes, check_feature_names
from pdpreport.config.limits import MAX_PAIR_CELLS
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.inputs.problem import Others, Problem

SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Rows:
    frame: pd.DataFrame
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)


@dataclass(frozen=True)
class Plan:
    """Made from the main table. Any model, and any table with its columns, can be evaluated on it."""

    settings: Settings
    config: Config
    columns: Mapping[str, Column]  # all that could be swept
    grids: Mapping[str, Grid]  # of those that are explained
    counterparts: Sequence[Counterpart]
    others: Others = field(default_factory=Others)
    segments: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)  # each one's rows

    @cached_property
    def cuts(self) -> dict[str, Cut]:
        return {
            name: make_cut(self.columns[name], grid.values, self.settings)
            for name, grid in self.grids.items()
        }

    @cached_property
    def trial_grids(self) -> dict[str, pd.Series]:
        return {
            name: trial_grid(self.columns[name], notes.expect)
            for name, notes in self.config.features.items()
            if notes.expect and name in self.columns
        }

    def pair_axes(self, pair: tuple[str, str]) -> list[pd.Series]:
        axes = [pair_axis(self.columns[name], self.settings) for name in pair]
        if (cells := len(axes[0]) * len(axes[1])) <= MAX_PAIR_CELLS:
            return axes
        if pair in (self.settings.pairs or ()):
            raise PdpReportError(
                f"The pair {pair[0]!r}, {pair[1]!r} would have {cells:,} cells, and the limit is "
                f"{MAX_PAIR_CELLS:,}. Give its features fewer values."
            )
        # Nobody asked for this pair, so it must not stop the run: it gets some of the values given.
        steps = (np.linspace(0, len(axis) - 1, PAIR_POINTS).round() for axis in axes)
        return [joined(axis.take(at.astype(np.intp))) for axis, at in zip(axes, steps, strict=True)]

    def order(self, problem: Problem) -> Indices:
        """Every sample of rows is the start of this order, so smaller samples lie inside larger ones."""
        return np.random.default_rng(self.settings.seed).permutation(len(problem.weights))


def plan_curves(problem: Problem, settings: Settings) -> Plan:
    columns = {name: describe(problem, name) for name in problem.features}
    return Plan(
        settings, Config(), columns, {name: make_grid(columns[name], settings) for name in columns}, ()
    )


def plan_report(
    problem: Problem,
    settings: Settings,
    config: Config,
    counterparts: Sequence[Counterpart] = (),
    others: Others | None = None,
) -> Plan:
    check_feature_names(config, [*problem.kinds, *(column.column for column in problem.left_out)])
    for name, notes in config.features.items():
        if notes.expect:
            expected_outputs(problem, name, notes)
    columns = {name: describe(problem, name) for name in problem.kinds}
    grids = {name: make_grid(columns[name], settings) for name in problem.features}
    for counterpart in counterparts:
        grids = {name: counterpart.shared_grid(columns[name], grid) for name, grid in grids.items()}
    others = others or Others()
    segments = cut_segments(*others.by, problem.weights) if others.by else {}
    plan = Plan(settings, config, columns, grids, counterparts, others, segments)
    # Working these out refuses what is past a limit.
    _ = plan.cuts, plan.trial_grids, [plan.pair_axes(pair) for pair in settings.pairs or ()]
    return plan


def expected_outputs(problem: Problem, name: str, notes: FeatureNotes) -> list[int]:
    """The shown outputs that an expectation is about. One that means nothing is refused."""
    if notes.expect != "flat" and problem.kinds.get(name) == "categorical":
        raise PdpReportError(
            f"{name!r} is a category without an order, so it cannot be expected to be {notes.expect}. "
            'Use expect = "flat", or make it an ordered category.'
        )
    if notes.holds_for == "real rows" and problem.kinds.get(name) == "categorical":
        raise PdpReportError(
            f"{name!r} is a category without an order, so its rows cannot be moved a little. "
            'Use holds_for = "every row".'
        )
    predictor, labels = problem.predictor, problem.predictor.shown_labels
    names = [predictor.names[position] for position in predictor.shown]
    if notes.output is None:
        if len(labels) > 1 and notes.expect != "flat":
            raise PdpReportError(
                f"The model has several outputs, so the expectation for {name!r} must name one. "
                f'Add output = "..." with one of {quoted(labels)}.'
            )
        return list(range(len(labels)))
    found = {known.index(notes.output) for known in (labels, names) if notes.output in known}
    if len(found) > 1:
        raise PdpReportError(
            f"The expectation for {name!r} is about {notes.output!r}, which is one class's label and "
            "another's name. Give the classes names that differ from the labels."
        )
    if found:
        return list(found)
    raise PdpReportError(
        f"The expectation for {name!r} is about {notes.output!r}, which has no curve. "
        f"{suggestion(notes.output, labels)}"
    )

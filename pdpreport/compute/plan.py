"""What a run will evaluate: rows, grids and bins, chosen once and held to the limits before any work."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.bins import Cut, make_cut
from pdpreport.compute.comparing import Counterpart
from pdpreport.compute.declaring import declared, with_base
from pdpreport.compute.derived.settling import settle_ties
from pdpreport.compute.derived.ties import Ties
from pdpreport.compute.distributions import Column, describe_series, plain
from pdpreport.compute.grids import PAIR_POINTS, Grid, joined, make_grid, pair_axis, quick_grid, trial_marks
from pdpreport.compute.segmenting import cut_segments
from pdpreport.config.config_file import Config, check_feature_names
from pdpreport.config.limits import MAX_PAIR_CELLS
from pdpreport.config.rules import Rule, rules_of
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.inputs.problem import ComparisonInputs, Problem
from pdpreport.results.definitions import LISTED_LEVELS
from pdpreport.results.derived import in_others_curves
from pdpreport.results.explanation import Feature

SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Rows:
    frame: pd.DataFrame
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)


@dataclass(frozen=True)
class Pins:
    """What stored results were computed at, in place of what a new run would choose."""

    rows: Mapping[tuple[str, str], int] = field(default_factory=dict)  # of a comparison, by kind and name
    features: Mapping[str, Feature] = field(default_factory=dict)  # for their grids and bins
    trials: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # how many points and rows
    held: tuple[str, ...] | None = None  # the offset and the exposure
    has_ties: bool = True  # false for results from before derived columns followed
    stand_ins: tuple[str, ...] | None = None  # the columns that have them


@dataclass(frozen=True)
class Plan:
    """Made from the main table. Any model, and any table with its columns, can be evaluated on it."""

    settings: Settings
    config: Config
    columns: Mapping[str, Column]  # all that could be swept
    grids: Mapping[str, Grid]  # of those that are explained
    counterparts: Sequence[Counterpart]
    others: ComparisonInputs = field(default_factory=ComparisonInputs)
    segments: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)  # each one's rows
    pins: Pins = field(default_factory=Pins)
    ties: Ties = field(default_factory=Ties)

    @cached_property
    def cuts(self) -> dict[str, Cut]:
        bins = {name: feature.bins for name, feature in self.pins.features.items()}
        return {
            name: make_cut(self.columns[name], grid.values, self.settings, bins.get(name, ()))
            for name, grid in self.grids.items()
        }

    @cached_property
    def expectations(self) -> list[Rule]:
        """The config's own, on columns that can be swept."""
        return [
            rule for rule in rules_of(self.config) if rule.is_expectation and rule.feature in self.columns
        ]

    @property
    def swept(self) -> list[str]:
        """The features that are explained, and any others that an expectation is about."""
        dropped = [old.rule for other in self.counterparts for old in other.about.dropped]
        expected = {rule.feature for rule in (*self.expectations, *dropped) if rule.is_expectation}
        return [name for name in self.columns if name in self.grids or name in expected]

    @cached_property
    def leading(self) -> list[str]:
        """The explained features, but for those whose effect is in the curves of their sources."""
        following = in_others_curves(self.ties.derived, self.grids)
        return [name for name in self.grids if name not in following]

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
    """For the curves alone, which need of most numbers only their grids."""
    numbers = (name for name in problem.features if problem.kinds[name] == "numeric")
    quick = {
        name: grid for name in numbers if (grid := quick_grid(problem.frame[name], problem.weights, settings))
    }
    columns = _columns(
        problem, [name for name in problem.features if name not in quick], settings, Config(), ()
    )
    grids = {name: quick.get(name) or make_grid(columns[name], settings) for name in problem.features}
    return Plan(settings, Config(), columns, grids, ())


def plan_report(
    problem: Problem,
    settings: Settings,
    config: Config,
    counterparts: Sequence[Counterpart] = (),
    others: ComparisonInputs | None = None,
    pins: Pins | None = None,
) -> Plan:
    _check_cutoff(settings.cutoff, problem)
    check_feature_names(config, [*problem.kinds, *(column.column for column in problem.left_out)])
    others, columns = (
        others or ComparisonInputs(),
        _columns(problem, problem.kinds, settings, config, counterparts),
    )
    for rule in rules_of(config):
        if rule.is_expectation:
            check_expectation(rule, columns.get(str(rule.feature)), problem)
    grids = {
        name: make_grid(columns[name], settings, max(LISTED_LEVELS, len(config.notes(name).order)))
        for name in problem.features
    }
    pins = pins or Pins()
    ties = settle_ties(problem, config) if pins.has_ties else Ties()
    counterparts = [other.with_ties(ties, problem) for other in counterparts]
    counterparts = [other.on_bases({name: columns[name] for name in grids}) for other in counterparts]
    for counterpart in counterparts[-1:]:
        grids = {name: counterpart.shared_grid(columns[name], grid) for name, grid in grids.items()}
    grids = {name: _pinned(grid, columns[name], pins.features.get(name)) for name, grid in grids.items()}
    by = others.by and declared(describe_series(*others.by, problem.weights), config.notes(str(settings.by)))
    segments = cut_segments(by, problem.actual, settings.min_rows) if by else {}
    plan = Plan(settings, config, columns, grids, counterparts, others, segments, pins, ties)
    # Working these out refuses what is past a limit.
    _ = plan.cuts, [plan.pair_axes(pair) for pair in settings.pairs or ()]
    return plan


def _check_cutoff(cutoff: float | None, problem: Problem) -> None:
    predictor = problem.predictor
    if cutoff is None:
        return
    if len(predictor.shown) > 1 and predictor.classes != 2:
        raise PdpReportError(
            f"A cutoff is for one class or output, and there are {quoted(predictor.shown_labels)}. "
            "Choose one with `outputs`."
        )
    if predictor.quantity == "probability" and not 0 < cutoff <= 1:
        raise PdpReportError(f"The cutoff is a probability, so it cannot be {cutoff:g}. Write 40% as 0.4.")


def _pinned(grid: Grid, column: Column, stored: Feature | None) -> Grid:
    if stored and stored.curve.values != plain(grid.values):
        with suppress(PdpReportError):  # with another table the numbers will differ, and say so
            return Grid(grid.kind, column.parse(stored.curve.values, "stored values"))
    return grid


def _columns(
    problem: Problem,
    names: Iterable[str],
    settings: Settings,
    config: Config,
    counterparts: Sequence[Counterpart],
) -> dict[str, Column]:
    columns = {
        name: declared(
            describe_series(problem.frame[name], problem.kinds[name], problem.weights), config.notes(name)
        )
        for name in names
    }
    if settings.scale != "relativity":
        return {
            name: column if column.base is None else replace(column, base=None)
            for name, column in columns.items()
        }
    earlier = {name: old.base for other in counterparts for name, old in other.references.items()}
    return {name: with_base(column, earlier.get(name)) for name, column in columns.items()}


def check_expectation(rule: Rule, column: Column | None, problem: Problem) -> None:
    """Refuse one that means nothing, or that is past a limit."""
    expected_outputs(problem, rule)
    if column is None:
        return
    trial_marks(column)
    if column.kind == "categorical" and rule.check != "flat":
        lacking = quoted(map(str, plain(column.at(column.marks[len(rule.order) :]))))
        remedy = f"add {lacking} to its order" if rule.order else "give its levels in order"
        raise PdpReportError(
            f"{column.name!r} is a category without an order, so it cannot be expected to be {rule.check}. "
            f'Use expect = "flat", or {remedy}.'
        )


def expected_outputs(problem: Problem, rule: Rule) -> list[int]:
    """The shown outputs that an expectation is about."""
    predictor, labels = problem.predictor, problem.predictor.shown_labels
    names = [predictor.names[position] for position in predictor.shown]
    if rule.output is None:
        if len(labels) > 1 and rule.check != "flat":
            raise PdpReportError(
                f"The model has several outputs, so the expectation for {rule.feature!r} must name one. "
                f'Add output = "..." with one of {quoted(labels)}.'
            )
        return list(range(len(labels)))
    found = {known.index(rule.output) for known in (labels, names) if rule.output in known}
    if len(found) > 1:
        raise PdpReportError(
            f"The expectation for {rule.feature!r} is about {rule.output!r}, which is one class's label and "
            "another's name. Give the classes names that differ from the labels."
        )
    if found:
        return list(found)
    raise PdpReportError(
        f"The expectation for {rule.feature!r} is about {rule.output!r}, which has no curve. "
        f"{suggestion(rule.output, labels)}"
    )

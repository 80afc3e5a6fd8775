"""The one way to compare: a counterpart's curves, at whose values the run's own model is evaluated too."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.spelling import level_finder
from pdpreport.compute import weighted
from pdpreport.compute.bins import drawn_range
from pdpreport.compute.derived.settling import ties_as_before
from pdpreport.compute.derived.ties import Ties
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.grids import Grid, joined, on_axis
from pdpreport.compute.weighted import by_output
from pdpreport.config.settings import Value
from pdpreport.errors import PdpReportError
from pdpreport.inputs.problem import Problem
from pdpreport.results.derived import followers
from pdpreport.results.gate_types import Comparison
from pdpreport.results.pieces import Change, Curve, Kind, Numbers, Values

SPACED = {"even", "quantile", "sparse", "baseline"}


@dataclass(frozen=True)
class Reference:
    """A counterpart's curve of one feature."""

    kind: Kind
    curve: Curve
    lends_grid: bool = False  # the run may draw its own curve at these values
    has_every_level: bool = False
    special: Values = ()
    base: Value = None  # of a relativity
    mean: Numbers = ()  # over its own rows


@dataclass(frozen=True)
class Counterpart:
    """The curves of another model or of other rows: stored ones, or `Evaluation.curves` of the same plan."""

    about: Comparison  # all that is known before the curves are compared
    references: Mapping[str, Reference]
    sample: tuple[int, int] | None = None  # the number of rows and the seed, unless its curves average all
    whole: Mapping[str, Reference] = field(default_factory=dict)  # at every value that it holds
    level: Numbers | None = None  # its mean prediction; None where `whole` is what was compared before
    undrawn: frozenset[str] = frozenset()  # the inputs that its model read, without a curve
    model_rows: int | None = None  # behind curves that this run has computed from the baseline model
    ties: Ties = field(default_factory=Ties)  # under which the run's curves are like its own

    def with_ties(self, own: Ties, problem: Problem) -> "Counterpart":
        """Less any curve that rests on a formula which cannot be applied here."""
        about = self.about
        was_read = {*self.references, *about.features_removed, *about.undrawn_before}
        ties, unusable = ties_as_before(about.derived, was_read, own, problem)
        lost = [
            name
            for name in self.references
            if name in problem.kinds and not unusable.isdisjoint(followers(about.derived, name))
        ]
        return replace(
            self,
            about=replace(about, undrawn_before=(*about.undrawn_before, *lost)),
            references={name: old for name, old in self.references.items() if name not in lost},
            whole={name: old for name, old in self.whole.items() if name not in lost},
            undrawn=self.undrawn.union(lost),
            ties=ties,
        )

    def common_points(self, column: Column) -> tuple[pd.Series, Indices]:
        """Its values that the run's model can be given, and where they lie in its curve."""
        old = self.references.get(column.name)
        values = old.curve.values if old else ()
        are_numbers = column.kind == "numeric" and not any(isinstance(value, str) for value in values)
        find = level_finder(() if column.is_continuous else plain(column.at(column.marks)))

        def is_usable(value: Value) -> bool:
            if column.is_continuous and not (are_numbers or (old and old.kind == column.kind)):
                return False
            if value is None:
                return column.missing_share > 0
            return column.is_continuous or find(value) is not None

        kept = np.flatnonzero(list(map(is_usable, values)))
        points = [values[position] for position in kept]
        return (column.parse(points, "baseline values") if points else column.series.iloc[:0]), kept

    def shared_grid(self, column: Column, own: Grid) -> Grid:
        """Draw a number on the counterpart's grid too, unless most rows have left it."""
        old = self.references.get(column.name)
        if not (old and old.lends_grid and old.kind == column.kind and own.kind in SPACED):
            return own
        if old.special != tuple(
            column.special
        ):  # its steps would run through the codes, or stop short of them
            return own
        values = self.common_points(column)[0].dropna()
        low, high = drawn_range(column, values)
        own_low, own_high = drawn_range(column, own.values)
        inside = (column.marks >= own_low) & (column.marks <= own_high)
        covered = inside & (column.marks >= low) & (column.marks <= high)
        if column.weights[covered].sum() <= column.weights[inside].sum() / 2:
            return own
        return Grid("baseline", on_axis(column, values))

    def on_bases(self, columns: Mapping[str, Column]) -> "Counterpart":
        """With its relativities taken to the run's bases."""
        references, whole = dict(self.references), dict(self.whole)
        for name, old in self.references.items():
            column = columns.get(name)
            if (
                column is None
                or column.base is None
                or level_finder([old.base])(plain(column.base)[0]) is not None
            ):
                continue
            found = level_finder(old.curve.values)(base := plain(column.base)[0])
            divisors = (
                np.array(old.curve.pd)[:, old.curve.values.index(found)] if found is not None else np.zeros(1)
            )
            if divisors.min() <= 0:
                raise PdpReportError(
                    f"The baseline has no relativity of {name!r} at {base!r}, this run's base. Choose a base "
                    f"that it has, such as {old.base!r}."
                )
            for curves in (references, whole):
                if name in curves:
                    curve, mean = curves[name].curve, curves[name].mean
                    curves[name] = replace(
                        curves[name],
                        curve=Curve(curve.values, by_output(np.transpose(curve.pd) / divisors)),
                        mean=mean and weighted.numbers(mean / divisors),
                    )
        return replace(self, references=references, whole=whole)

    def change(self, column: Column, grid: pd.Series, after: Floats) -> Change:
        """`after` is the run's partial dependence at the common points."""
        old, (points, kept) = self.references[column.name], self.common_points(column)
        added, removed = [], []
        if not column.is_continuous:
            levels = [value for value in old.curve.values if value is not None]
            before, now = level_finder(levels), level_finder(plain(column.at(column.marks)))
            removed = [value for value in levels if now(value) is None]
            if old.has_every_level:
                drawn = plain(joined(grid, column.at(column.heaviest(2 * len(grid)))).dropna())
                added = [value for value in drawn if before(value) is None and now(value) is not None]
        return Change(
            feature=column.name,
            values=tuple(old.curve.values[position] for position in kept),
            before=by_output(np.array(old.curve.pd).T[kept]),
            after=by_output(after),
            levels_added=tuple(added),
            levels_removed=tuple(removed),
            shares=weighted.numbers(point_shares(column, points)),
        )


def joined_curves(first: Curve, second: Curve | None) -> Curve:
    """At the values of both, each once."""
    points = {
        value: point
        for curve in filter(None, [second, first])
        for value, point in zip(curve.values, zip(*curve.pd, strict=True), strict=True)
    }
    return Curve(tuple(points), tuple(zip(*points.values(), strict=True)))


def point_shares(column: Column, points: pd.Series) -> Floats:
    """Weights under which the mean of a curve at these points is its mean over the column's rows.

    A number's curve is taken to be straight between the points, and level beyond them.
    """
    at, shares = column.positions(points), column.shares
    found = np.where(
        np.isnan(at), column.missing_share, (at[:, None] == column.special) @ column.special_shares
    )
    present = np.flatnonzero(at >= 0 if not column.is_continuous else ~column.is_aside(at))
    if not column.is_continuous:
        found[present] = shares[at[present].astype(np.intp)]
    elif len(present):
        present = present[np.argsort(at[present])]
        place = np.interp(column.marks, at[present], np.arange(len(present)))
        below, size = place.astype(np.intp), len(present) + 1
        onward = shares * (place - below)
        found[present] = (np.bincount(below, shares - onward, size) + np.bincount(below + 1, onward, size))[
            :-1
        ]
    return np.asarray(found / found.sum() if found.any() else np.ones(len(found)) / max(len(found), 1))


def beside(column: Column, grid: pd.Series, theirs: Floats, ours: Floats) -> Change:
    """Two curves of one plan, each (points, outputs)."""
    shares = weighted.numbers(point_shares(column, grid))
    return Change(column.name, plain(grid), by_output(theirs), by_output(ours), (), (), shares)

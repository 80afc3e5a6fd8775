"""The run's curves beside each baseline's: where they are drawn, and at every value that can be judged."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import level_finder
from pdpreport.compute import weighted
from pdpreport.compute.baseline import undrawn_inputs
from pdpreport.compute.comparing import Counterpart, Reference, joined_curves
from pdpreport.compute.declaring import declared
from pdpreport.compute.derived.ties import Ties
from pdpreport.compute.distributions import Column, describe_series, plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import check_expectation
from pdpreport.compute.statistics.expectation_tests import try_rule
from pdpreport.compute.statistics.features import swept_features
from pdpreport.config.config_file import FeatureNotes
from pdpreport.config.limits import MAX_GRID_POINTS
from pdpreport.config.rules import Rule
from pdpreport.errors import PdpReportError
from pdpreport.results.derived import differ_by_row, in_others_curves
from pdpreport.results.gate_types import Comparison, Dropped, Trial
from pdpreport.results.pieces import Change, Curve, Values


def compute(run: Evaluation) -> Comparison | None:
    return next(reversed(run.once(comparisons)), None)


def comparisons(run: Evaluation) -> list[Comparison]:
    plan, count = run.plan, len(run.rows())
    sample = (count, run.settings.seed) if count < len(run.problem.weights) else None
    trials = {}
    for other in plan.counterparts:
        for rule in (old.rule for old in other.about.dropped):
            has_lost_followers = _moves(str(rule.feature), other.ties) - _moves(str(rule.feature), plan.ties)
            trials[rule] = _old_form(run.under(other.ties, None) if has_lost_followers else run, rule)
    found = []
    for index, other in enumerate(plan.counterparts):
        pd_rows = other.about.pd_rows if other.level is None else _rows_as_before(run, other, sample)
        recast = tuple(name for name in plan.grids if _moves(name, other.ties) != _moves(name, plan.ties))
        alike, anew = run.under(other.ties, pd_rows), tuple(plan.grids) if pd_rows else recast
        other = other if other.level is None else _completed(run, other, alike)
        drawn = {feature.name: at_shared[index] for feature, at_shared in run.once(swept_features)}
        drawn |= _swept(
            alike,
            {name: other.common_points(plan.columns[name])[0] for name in anew if name in other.references},
        )
        whole = tuple(_over_whole_range(run, other, alike, anew))
        compared = {change.feature for change in whole if change.values and change.feature in plan.grids}
        gone = (old for old in other.about.derived if old.feature not in run.problem.kinds)
        found.append(
            replace(
                other.about,
                same_sample=other.sample == sample or pd_rows is not None,
                pd_rows=pd_rows,
                changes=tuple(
                    other.change(plan.columns[name], grid.values, drawn[name])
                    for name, grid in plan.grids.items()
                    if name in other.references
                ),
                features_added=tuple(name for name in plan.grids if name not in other.references),
                features_removed=tuple(name for name in other.references if name not in plan.grids),
                whole=whole,
                dropped=tuple(Dropped(old.rule, trials[old.rule]) for old in other.about.dropped),
                recast=recast,
                followed=in_others_curves([*other.ties.derived, *gone], compared),
            )
        )
    return found


def _rows_as_before(run: Evaluation, other: Counterpart, sample: tuple[int, int] | None) -> int | None:
    """A tie that comes or goes changes how many rows are averaged, which must not look like a change."""
    count, seed = other.sample or (len(run.problem.weights), run.settings.seed)
    is_free = run.settings.rows == "auto" and run.engine.name != "predict" and seed == run.settings.seed
    has_tie = differ_by_row([*run.plan.ties.derived, *other.about.derived])
    return count if is_free and has_tie and other.sample != sample else None


def _moves(name: str, ties: Ties) -> set[tuple[str, str]]:
    return {(column.feature, column.formula) for column in ties.behind(name).derived}


def _old_form(run: Evaluation, rule: Rule) -> Trial | None:
    """With the baseline's own codes and order, since declaring others can loosen an expectation too."""
    if not rule.is_expectation or (now := run.plan.columns.get(str(rule.feature))) is None:
        return None
    column = describe_series(now.series, run.problem.kinds[now.name], run.problem.weights)
    codes = {code: "" for code in rule.special if column.kind == "numeric" and float(code) in column.marks}
    find = level_finder(plain(column.at(column.marks)) if rule.order else ())
    order = tuple(level for level in rule.order if find(level) is not None)
    try:
        column = declared(column, FeatureNotes(special=codes, order=order))
        check_expectation(rule, column, run.problem)
    except PdpReportError:  # the column or the outputs are no longer what it was about
        return None
    return try_rule(run, rule, column, run.rows())


def _own_curves(run: Evaluation) -> dict[str, Curve]:
    return {
        feature.name: joined_curves(feature.curve, feature.whole) for feature, _ in run.once(swept_features)
    }


def _flat_level(run: Evaluation) -> Floats:
    return run.flat_level(run.rows())


def _flat(values: Values, level: Floats) -> Curve:
    return Curve(values, weighted.by_output(np.tile(level, (len(values), 1))))


def _completed(run: Evaluation, other: Counterpart, alike: Evaluation) -> Counterpart:
    """With `whole` holding just the points to compare. What the baseline's model never had is flat."""
    curves, undrawn = run.once(_own_curves), undrawn_inputs(run.problem.left_out)
    whole, held_in_part = {}, []
    # An input without a curve on either side is no curve to judge, unless it came or went.
    uncompared = {
        name for name in undrawn ^ other.undrawn if name in other.whole or not _is_constant(run, name)
    }
    for name, curve in curves.items():
        column = run.plan.columns[name]
        if name in other.whole:
            whole[name], is_in_full = _shared(
                column, curve.values, other, other.references[name].curve.values
            )
            if not column.is_continuous and len(column.marks) > MAX_GRID_POINTS:
                uncompared.add(name)
            elif not is_in_full:
                held_in_part.append(name)
        elif name not in uncompared:
            # Less the error of the run's sample of rows, which its own curve has too.
            error = alike.once(_flat_level) - [output.mean for output in run.prediction.outputs]
            level = alike.once(_flat_level) if run.is_relative else np.array(other.level) + error
            whole[name] = Reference(column.kind, _flat(curve.values, level))
    whole |= {name: old for name, old in other.whole.items() if name not in curves and name not in uncompared}
    about = replace(other.about, uncompared=tuple(sorted(uncompared)), held_in_part=tuple(held_in_part))
    return replace(other, about=about, whole=whole)


def _is_constant(run: Evaluation, name: str) -> bool:
    return name in run.problem.frame and run.problem.frame[name].astype(str).nunique(dropna=False) <= 1


def _shared(column: Column, values: Values, other: Counterpart, drawn: Values) -> tuple[Reference, bool]:
    """The baseline's curve as far as the run's values reach, and whether that leaves none of them out."""
    old = other.whole[column.name]
    points, kept = replace(other, references=other.whole).common_points(column)
    at = column.positions(points)
    if column.is_continuous:
        was_drawn = np.array([old.curve.values[position] in drawn for position in kept], dtype=bool)
        kept = kept[((at >= column.marks[0]) & (at <= column.marks[-1])) | column.is_aside(at) | was_drawn]
        values = plain(column.asides())
    curve = Curve(
        tuple(old.curve.values[position] for position in kept),
        weighted.by_output(np.array(old.curve.pd).T[kept]),
    )
    find = level_finder(value for value in curve.values if value is not None)
    lacking = [
        value for value in values if (None not in curve.values if value is None else find(value) is None)
    ]
    if not (old.has_every_level and any(value is not None for value in curve.values)):
        return replace(old, curve=curve), not (lacking or column.is_continuous)
    # A code within the baseline's range may have been in its table, with an effect that was not stored.
    amounts = [
        value for value in old.curve.values if isinstance(value, int | float) and value not in old.special
    ]
    unknown = [
        code
        for code in lacking
        if column.is_continuous
        and isinstance(code, int | float)
        and min(amounts, default=code) < code < max(amounts, default=code)
    ]
    new = tuple(value for value in lacking if value not in unknown)
    return replace(old, curve=joined_curves(curve, _flat(new, np.array(old.mean)))), not unknown


def _over_whole_range(
    run: Evaluation, other: Counterpart, alike: Evaluation, anew: Collection[str]
) -> Iterator[Change]:
    # The levels that came or went are listed with the drawn curves.
    references = {name: replace(old, has_every_level=False) for name, old in other.whole.items()}
    wide, columns = replace(other, references=references), run.plan.columns
    grids = {name: wide.common_points(columns[name])[0] for name in other.whole if name in run.plan.grids}
    after = _curves_at(run, {name: grid for name, grid in grids.items() if name not in anew})
    after |= _swept(alike, {name: grid for name, grid in grids.items() if name in anew})
    for name, old in other.whole.items():
        if name in grids:
            change = wide.change(columns[name], grids[name], after[name])
            yield replace(change, levels_removed=())
        elif name not in columns:
            flat = _flat(old.curve.values, alike.once(_flat_level))
            yield Change(name, old.curve.values, old.curve.pd, flat.pd, (), (), mean_before=old.mean)


def _curves_at(run: Evaluation, grids: Mapping[str, pd.Series]) -> dict[str, Floats]:
    """On an unchanged table, the run has all these points already."""
    found = {}
    for name, grid in grids.items():
        curve = run.once(_own_curves)[name]
        places = {value: at for at, value in enumerate(curve.values)}
        if set(values := plain(grid)) <= places.keys():
            found[name] = np.array(curve.pd).T[[places[value] for value in values]]
    return found | _swept(run, {name: grid for name, grid in grids.items() if name not in found})


def _swept(run: Evaluation, grids: Mapping[str, pd.Series]) -> dict[str, Floats]:
    """A baseline may share no value with the run."""
    found = {
        name: np.empty((0, len(run.problem.predictor.shown))) for name, grid in grids.items() if grid.empty
    }
    if rest := {name: grid.to_frame() for name, grid in grids.items() if name not in found}:
        rows = run.rows()
        means = run.engine.working_on("changes").means(rows.frame, rows.weights, list(rest.values()))
        found |= zip(rest, means, strict=True)
    return found

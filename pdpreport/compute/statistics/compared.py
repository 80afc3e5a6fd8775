"""The plan's curves on each sample, of each challenger, and within each segment."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtrc

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute import weighted
from pdpreport.compute.comparing import beside
from pdpreport.compute.derived.searching import find_ties
from pdpreport.compute.derived.settling import borne_out
from pdpreport.compute.derived.ties import Ties, with_others
from pdpreport.compute.distributions import Column
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.record import data_fingerprints, model_fingerprint
from pdpreport.compute.statistics.features import swept_features
from pdpreport.compute.statistics.responses import flat_level
from pdpreport.errors import PdpReportError, about
from pdpreport.inputs.problem import Challenger, Problem
from pdpreport.results.evidence_types import Compared, Stability
from pdpreport.results.pieces import Change, Notice

_FEWEST_OF_A_SEGMENT = 200  # rows, where the run averages only a sample


def compute(run: Evaluation) -> tuple[Compared, ...]:
    others, found = run.plan.others, list[Compared]()
    count = len(others.samples) + len(others.challengers) + len(run.plan.segments)
    for compared in chain(_samples(run), _challengers(run), _segments(run)):
        found.append(compared)
        run.progress("Comparisons", len(found), count)
    return tuple(found)


def _grids(run: Evaluation) -> dict[str, pd.Series]:
    return {name: grid.values for name, grid in run.plan.grids.items()}


def _own_curves(run: Evaluation) -> dict[str, Floats]:
    return {feature.name: np.array(feature.curve.pd).T for feature, _ in run.once(swept_features)}


def _changes(run: Evaluation, theirs: Mapping[str, Floats], ours: Mapping[str, Floats]) -> tuple[Change, ...]:
    return tuple(
        beside(run.plan.columns[name], grid, theirs[name], ours[name]) for name, grid in _grids(run).items()
    )


def _samples(run: Evaluation) -> Iterator[Compared]:
    for name, sample in run.plan.others.samples.items():
        problem, count = sample.problem, run.plan.pins.rows.get(("sample", name), run.settings.rows)
        if len(problem.weights) < run.settings.min_rows:
            raise PdpReportError(
                f"The sample {name!r} has fewer than {run.settings.min_rows} rows, so its curves would show "
                "those of single rows. Give a larger sample, or lower min_rows."
            )
        with about(f"The sample {name!r}"), run.of_another(problem, rows=count) as other:
            changes = _changes(run, other.means(other.rows(), _grids(run), "curves"), run.once(_own_curves))
            yield Compared(
                "sample",
                name,
                len(problem.weights),
                len(other.rows()),
                other.engine_name,
                changes,
                stability=tuple(_stability(run, feature, problem) for feature in run.plan.grids),
                notices=(*problem.notices, *_broken_formulas(run, problem)),
                fingerprint=data_fingerprints(problem)[0],
                file=sample.file,
            )


def _broken_formulas(run: Evaluation, sample: Problem) -> Iterator[Notice]:
    derived = run.plan.ties.derived
    holding = borne_out(derived, sample.frame).names
    for column in (column for column in derived if column.feature not in holding):
        yield Notice(
            "note",
            f"Here {column.feature!r} is not {column.formula}, as it is in the main table. The curves of its "
            "sources compute it so all the same.",
        )


def _stability(run: Evaluation, name: str, sample: Problem) -> Stability:
    cut, column, tables = run.plan.cuts[name], run.plan.columns[name], (run.problem, sample)
    codes = [cut.codes(column.positions(table.frame[name])) for table in tables]
    return Stability(name, *population_stability(codes, [table.weights for table in tables], len(cut.labels)))


def population_stability(
    codes: Sequence[Indices], weights: Sequence[Floats], bins: int
) -> tuple[float, float]:
    """The index between two tables, and the chance that two draws from one population differ as much."""
    shares = np.array(
        [np.bincount(own, sizes, bins) / sizes.sum() for own, sizes in zip(codes, weights, strict=True)]
    )
    counts = np.array([[weighted.effective_count(sizes)] for sizes in weights])
    shares = shares[:, shares.any(axis=0)]
    # An empty bin would make the index infinite, so it gets half a row, or as much as the other has.
    main, other = np.where(shares > 0, shares, np.minimum(0.5 / counts, shares[::-1]))
    psi = float(((other - main) * np.log(other / main)).sum())
    return psi, float(chdtrc(max(len(main) - 1, 1), psi / (1 / counts).sum()))


def _challengers(run: Evaluation) -> Iterator[Compared]:
    for name, challenger in run.plan.others.challengers.items():
        problem, grids = challenger.problem, _grids(run)
        count = run.plan.pins.rows.get(("challenger", name), run.settings.rows)
        ties = challengers_ties(run, challenger)
        with about(f"The challenger {name!r}"), run.of_another(problem, ties, rows=count) as other:
            rows, predictor = other.rows(len(run.rows())), problem.predictor
            read = felt_by(run, challenger, ties)
            theirs = other.means(rows, {feature: grids[feature] for feature in read}, "curves")
            if unread := grids.keys() - theirs.keys():
                level = flat_level(run, name, rows)
                theirs |= {feature: np.tile(level, (len(grids[feature]), 1)) for feature in unread}
            engine = other.engine_name
        # A challenger that is slow to call averages fewer rows, and the model is then held to the same.
        ours = (
            run.once(_own_curves)
            if len(rows) == len(run.rows())
            else run.means(run.rows(len(rows)), grids, "challengers")
        )
        model = model_fingerprint(predictor.model, challenger.file)
        yield Compared(
            "challenger",
            name,
            len(problem.weights),
            len(rows),
            engine,
            _changes(run, theirs, ours),
            model=predictor.description,
            also_reads=challenger.also_reads,
            notices=problem.notices,
            fingerprint=model.sha256,
            modules=model.modules,
            file=challenger.file,
        )


def felt_by(run: Evaluation, challenger: Challenger, ties: Ties) -> list[str]:
    """The features that it reads, or that move a column which it reads."""
    reads = challenger.reads | (ties.names - run.plan.ties.names)
    return [name for name in run.plan.grids if not reads.isdisjoint([name, *ties.followers(name)])]


def challengers_ties(run: Evaluation, challenger: Challenger) -> Ties:
    """With any columns of its own that are computed from the model's."""
    frame, own = challenger.problem.frame, run.plan.ties
    further = {source: kind for source, kind in challenger.own_inputs.values() if kind}
    if not further or not run.plan.pins.has_ties:
        return own
    found = find_ties(frame, {**run.problem.kinds, **further}).ties
    return with_others(own.ties, (tie for tie in found if tie.about.feature in further))


def _segments(run: Evaluation) -> Iterator[Compared]:
    for name, chosen in run.plan.segments.items():
        columns, ours, rows = (
            run.plan.columns,
            run.once(_own_curves),
            run.part_of_rows(chosen, max(_FEWEST_OF_A_SEGMENT, run.settings.min_rows)),
        )
        covered = {feature: _covered(columns[feature], grid, chosen) for feature, grid in _grids(run).items()}
        grids = {
            feature: grid[covered[feature]].reset_index(drop=True)
            for feature, grid in _grids(run).items()
            if covered[feature].any()
        }
        with about(f"The segment {name!r}"):
            theirs = run.means(rows, grids, "segments")
        changes = tuple(
            beside(columns[feature], grid, theirs[feature], ours[feature][covered[feature]])
            for feature, grid in grids.items()
        )
        yield Compared("segment", name, int(chosen.sum()), len(rows), run.engine_name, changes)


def _covered(column: Column, grid: pd.Series, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    own, at = column.positions(column.series[chosen]), column.positions(grid)
    present = own[~column.is_aside(own)]
    inside = (at >= present.min(initial=np.inf)) & (at <= present.max(initial=-np.inf)) & ~column.is_aside(at)
    return np.asarray(
        (inside & column.is_continuous) | np.isin(at, own) | (np.isnan(at) & np.isnan(own).any())
    )

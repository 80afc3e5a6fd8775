"""The fit on the main table, on each sample and segment, and of each challenger."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.predict_engine import predict_unchanged
from pdpreport.compute.evaluation import Evaluation, with_actual
from pdpreport.compute.statistics.measures import Scored, measures, paired_interval
from pdpreport.errors import PdpReportError, about
from pdpreport.inputs.problem import Problem
from pdpreport.results.evidence_types import MAIN, Difference, Fit


def compute(run: Evaluation) -> tuple[Fit, ...]:
    tables, others = run.once(scored_tables), run.plan.others
    fits = [_fit(run, "main" if name == MAIN else "sample", name, each) for name, each in tables.items()]
    for name, challenger in others.challengers.items():
        problems, theirs = {MAIN: challenger.problem, **challenger.on_samples}, dict[str, Scored]()
        for table, problem in problems.items():
            # Its fit on a sample is an extra, which its failing there must not cost the run.
            with about(f"The challenger {name!r}") if table == MAIN else suppress(PdpReportError):
                response = _response(problem)[:, challenger.order]
                theirs |= {table: _scored(problem, response)} if table in tables else {}
        differences = tuple(_differences(run, name, tables, theirs))
        if MAIN in theirs:
            fits.append(replace(_fit(run, "challenger", name, theirs[MAIN]), differences=differences))
        elif differences:
            fits.append(Fit("challenger", name, 0, (), differences))
    for name, rows in run.plan.segments.items() if MAIN in tables else ():
        if (chosen := rows[run.has_actual]).sum() >= run.settings.min_rows:
            fits.append(_fit(run, "segment", name, tables[MAIN].part(chosen)))
    return tuple(fits)


def scored_tables(run: Evaluation) -> dict[str, Scored]:
    """Those with enough actuals: fewer are withheld, as a bin's are."""
    problems = {MAIN: (run.problem, run.response)}
    for name, sample in run.plan.others.samples.items():
        with about(f"The sample {name!r}"):
            problems[name] = sample.problem, _response(sample.problem)
    return {
        name: _scored(problem, response)
        for name, (problem, response) in problems.items()
        if with_actual(problem).sum() >= run.settings.min_rows
    }


def are_amounts(run: Evaluation) -> bool:
    return run.problem.predictor.link == "log" or run.settings.exposure is not None


def _response(problem: Problem) -> Floats:
    return predict_unchanged(problem.predictor.response, problem.frame, problem.predictor.batch_rows)


def _scored(problem: Problem, response: Floats) -> Scored:
    assert problem.actual is not None
    whole, known = Scored(response, problem.actual, problem.weights), with_actual(problem)
    return whole if known.all() else whole.part(known)


def _fit(run: Evaluation, kind: Any, name: str, scored: Scored) -> Fit:
    return Fit(
        kind, name, len(scored.weights), tuple(measures(scored, run.problem.predictor, are_amounts(run)))
    )


def _differences(
    run: Evaluation, name: str, ours: Mapping[str, Scored], theirs: Mapping[str, Scored]
) -> Iterator[Difference]:
    predictor = run.problem.predictor
    for table, scored in theirs.items():
        other = {
            (each.name, each.output): each.value for each in measures(scored, predictor, are_amounts(run))
        }
        for each in measures(ours[table], predictor, are_amounts(run)):
            if (each.name, each.output) in other and (
                ends := paired_interval(each, predictor, ours[table], scored, run.settings.seed)
            ):
                yield Difference(
                    name, table, each.name, each.output, each.value, other[each.name, each.output], *ends
                )

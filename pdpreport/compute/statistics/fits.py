"""The fit on the main table, on each sample and segment, and of each challenger."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pdpreport.base.arrays import Floats
from pdpreport.compute.evaluation import Evaluation, with_actual
from pdpreport.compute.statistics.measures import Scored, measures, paired_interval, scored_as
from pdpreport.compute.statistics.responses import other_responses, own_responses, tables_of
from pdpreport.inputs.problem import Challenger, Predictor, Problem
from pdpreport.results.evidence_types import MAIN, Difference, Fit
from pdpreport.results.score_types import BASELINE

_TELLING = ("mean_predicted", "actual_over_predicted")


def compute(run: Evaluation) -> tuple[Fit, ...]:
    tables, others, model = run.once(scored_tables), run.plan.others, run.problem.predictor
    fits = [
        _fit(run, "main" if name == MAIN else "sample", name, rows, model) for name, rows in tables.items()
    ]
    for name, challenger in others.challengers.items():
        theirs = _scored_as_the_model(run, name)
        rival = in_models_order(challenger, model)
        is_comparable = (scored_as(rival), rival.quantiles) == (scored_as(model), model.quantiles)
        differences = tuple(_differences(run, name, tables, theirs, rival)) if is_comparable else ()
        if MAIN in theirs:
            fits.append(replace(_fit(run, "challenger", name, theirs[MAIN], rival), differences=differences))
        elif differences:
            fits.append(Fit("challenger", name, 0, (), differences))
    for name, rows in run.plan.segments.items() if MAIN in tables else ():
        if (chosen := rows[run.has_actual]).sum() >= run.settings.min_rows:
            fits.append(_fit(run, "segment", name, tables[MAIN].part(chosen), model))
    return tuple(_without_telling_means(fit, run) for fit in fits)


def scored_tables(run: Evaluation) -> dict[str, Scored]:
    """Those with enough actuals: fewer are withheld, as a bin's are."""
    return _scored_tables(run, run.once(own_responses))


def baseline_fits(run: Evaluation) -> Iterator[Fit]:
    """Of the baseline model, each as the fit of a table."""
    rival = in_models_order(run.plan.others.models[BASELINE], run.problem.predictor)
    for table, scored in _scored_as_the_model(run, BASELINE).items():
        fit = _fit(run, "main" if table == MAIN else "sample", table, scored, rival)
        yield _without_telling_means(fit, run)


def _scored_as_the_model(run: Evaluation, other: str) -> dict[str, Scored]:
    return _scored_tables(run, run.once(other_responses)[other])


def _scored_tables(run: Evaluation, responses: Mapping[str, Floats]) -> dict[str, Scored]:
    return {
        table: _scored(problem, responses[table])
        for table, problem in tables_of(run).items()
        if table in responses and with_actual(problem).sum() >= run.settings.min_rows
    }


def are_amounts(run: Evaluation) -> bool:
    return run.problem.predictor.link == "log" or run.settings.exposure is not None


def _scored(problem: Problem, response: Floats) -> Scored:
    assert problem.actual is not None
    whole, known = Scored(response, problem.actual, problem.weights), with_actual(problem)
    return whole if known.all() else whole.part(known)


def _without_telling_means(fit: Fit, run: Evaluation) -> Fit:
    """Where a few rows lack an actual, the mean prediction of all less that of the rest would be theirs."""
    table = run.plan.others.samples[fit.name].problem if fit.kind == "sample" else run.problem
    lacking = ~with_actual(table)
    counts = [lacking.sum(), *([lacking[run.plan.segments[fit.name]].sum()] if fit.kind == "segment" else [])]
    if not any(0 < count < run.settings.min_rows for count in counts):
        return fit
    return replace(fit, metrics=tuple(metric for metric in fit.metrics if metric.name not in _TELLING))


def in_models_order(challenger: Challenger, model: Predictor) -> Predictor:
    """The model's outputs, with the challenger's own task and threshold."""
    own = challenger.problem.predictor
    is_turned = challenger.order == (1, 0)
    threshold = 1 - own.threshold if own.threshold is not None and is_turned else own.threshold
    quantiles = tuple(own.quantiles[at] for at in challenger.order) if own.quantiles else ()
    return replace(model, task=own.task, quantile=own.quantile, quantiles=quantiles, threshold=threshold)


def _fit(run: Evaluation, kind: Any, name: str, scored: Scored, predictor: Predictor) -> Fit:
    return Fit(kind, name, len(scored.weights), tuple(measures(scored, predictor, are_amounts(run))))


def _differences(
    run: Evaluation, name: str, ours: Mapping[str, Scored], theirs: Mapping[str, Scored], rival: Predictor
) -> Iterator[Difference]:
    predictor = run.problem.predictor
    for table, scored in theirs.items():
        other = {
            (metric.name, metric.output): metric.value for metric in measures(scored, rival, are_amounts(run))
        }
        for metric in measures(ours[table], predictor, are_amounts(run)):
            key = metric.name, metric.output
            if key in other and (
                ends := paired_interval(metric, predictor, ours[table], scored, run.settings.seed)
            ):
                yield Difference(name, table, *key, metric.value, other[key], *ends)

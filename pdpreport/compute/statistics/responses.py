"""Each model's predictions for the rows of each table, made once: (rows, every output)."""

from contextlib import suppress

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.engines.predict_engine import predict_unchanged
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import Rows
from pdpreport.errors import PdpReportError, about
from pdpreport.inputs.problem import Problem
from pdpreport.results.evidence_types import MAIN


def tables_of(run: Evaluation) -> dict[str, Problem]:
    return {MAIN: run.problem} | {name: sample.problem for name, sample in run.plan.others.samples.items()}


def own_responses(run: Evaluation) -> dict[str, Floats]:
    responses = {MAIN: run.response}
    for name, sample in run.plan.others.samples.items():
        with about(f"The sample {name!r}"):
            responses[name] = _response(sample.problem)
    return responses


def other_responses(run: Evaluation) -> dict[str, dict[str, Floats]]:
    """By model and table, in the order of the run's own outputs."""
    responses: dict[str, dict[str, Floats]] = {}
    for name, other in run.plan.others.models.items():
        with about(
            "The baseline model" if other is run.plan.others.baseline_model else f"The challenger {name!r}"
        ):
            responses[name] = {MAIN: _response(other.problem)[:, other.order]}
        for table, problem in other.on_samples.items():
            with suppress(PdpReportError):  # a sample is an extra, whose failing must not cost the run
                responses[name][table] = _response(problem)[:, other.order]
    return responses


def flat_level(run: Evaluation, other: str, rows: Rows) -> Floats:
    """Where another model's curve lies, of an input that it does not read."""
    predictor, shown = run.plan.others.models[other].problem.predictor, run.problem.predictor.shown
    if run.is_relative:
        return np.ones(len(shown))
    if predictor.scale == "response" and len(rows) == len(run.problem.weights):
        return weighted.mean(run.once(other_responses)[other][MAIN][:, shown], rows.weights)
    return weighted.mean(predict_unchanged(predictor.predict, rows.frame, predictor.batch_rows), rows.weights)


def _response(problem: Problem) -> Floats:
    return predict_unchanged(problem.predictor.response, problem.frame, problem.predictor.batch_rows)

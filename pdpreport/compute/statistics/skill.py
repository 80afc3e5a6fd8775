"""Whether the model does better than a constant, with the error that chance leaves in the answer."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.statistics.measures import poisson_losses
from pdpreport.results.explanation import Skill


def against_constant(run: Evaluation) -> Iterator[Skill]:
    from sklearn.metrics import roc_auc_score

    problem, predictor, known = run.problem, run.problem.predictor, run.has_actual
    assert problem.actual is not None
    weights = problem.weights[known]
    for output in predictor.shown:
        y, p, label = problem.actual[known, output], run.response[known, output], predictor.labels[output]
        mean = np.full(len(y), weighted.mean(y, weights))
        if not np.ptp(y):
            continue
        if predictor.quantity in ("value", "probability"):
            yield _paired(label, "squared error", (y - p) ** 2, (y - mean) ** 2, weights)
        if predictor.link == "log" and y.min() >= 0 and p.min() > 0:
            yield _paired(label, "Poisson deviance", poisson_losses(y, p), poisson_losses(y, mean), weights)
        if predictor.quantity != "value":
            inside, outside = (weighted.effective_count(weights[y == side]) for side in (1, 0))
            error = np.sqrt((inside + outside + 1) / (12 * inside * outside))  # Mann and Whitney's, at chance
            misordered = 1 - float(roc_auc_score(y, p, sample_weight=weights))
            yield Skill(label, "misordered pairs", misordered, 0.5, float(error))


def _paired(label: str, loss: Any, model: Floats, constant: Floats, weights: Floats) -> Skill:
    error = np.linalg.norm(weighted.centred(model - constant, weights) * weights) / weights.sum()
    return Skill(
        label,
        loss,
        float(weighted.mean(model, weights)),
        float(weighted.mean(constant, weights)),
        float(error),
    )

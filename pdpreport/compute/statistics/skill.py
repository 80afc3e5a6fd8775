"""Whether the model does better than a constant, with the error that chance leaves in the answer."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.statistics.measures import pinball_losses, poisson_losses, scored_as
from pdpreport.results.explanation import Skill

_NEVER_CERTAIN = 1e-6
_UNSEEN_TAIL = 10  # times the actuals' range: how far off a quantile may lie that too few rows reach


def against_constant(run: Evaluation) -> Iterator[Skill]:
    problem, predictor, known = run.problem, run.problem.predictor, run.has_actual
    assert problem.actual is not None
    weights, kind = problem.weights[known], scored_as(predictor)
    for output in predictor.shown if kind else ():
        y, p, label = problem.actual[known, output], run.response[known, output], predictor.labels[output]
        if not np.ptp(y):
            continue
        if kind == "mean":
            yield from _of_mean(label, y, p, weights, predictor.link == "log")
        elif kind == "quantile":
            yield _of_quantile(label, y, p, weights, predictor.quantiles[output])
        else:
            if kind == "probability":
                yield _of_probability(label, y, p, weights)
            if set(np.unique(y)) == {0, 1}:
                yield _of_order(label, y, p, weights)


def _of_mean(label: str, y: Floats, p: Floats, weights: Floats, has_log_link: bool) -> Iterator[Skill]:
    mean, median = weighted.mean(y, weights), weighted.quantiles(y, weights, [0.5])[0]
    squared = _paired(label, "squared error", (y - p) ** 2, (y - mean) ** 2, weights)
    # A robust loss, or a fit to logs, aims somewhere between the mean and the median.
    skills = [replace(squared, allowance=float((mean - median) ** 2))]
    if y.min() >= 0 and p.min() > 0:
        if has_log_link:
            losses = poisson_losses(y, p), poisson_losses(y, mean)
            skills.append(_paired(label, "Poisson deviance", *losses, weights))
        # A gamma or Tweedie loss forgives a large miss of a large amount, which can decide those above.
        tweedie = _paired(label, None, _tweedie_losses(y, p), _tweedie_losses(y, mean), weights)
        if tweedie.model < tweedie.constant - 2 * tweedie.error:
            skills = [replace(skill, allowance=max(skill.model - skill.constant, 0.0)) for skill in skills]
    yield from skills


def _tweedie_losses(actual: Floats, predicted: Floats) -> Floats:
    """Of power 1.5, halfway between Poisson's and the gamma deviance."""
    return np.asarray(4 * (np.sqrt(actual) - np.sqrt(predicted)) ** 2 / np.sqrt(predicted))


def _of_quantile(label: str, y: Floats, p: Floats, weights: Floats, level: float) -> Skill:
    def loss(predicted: Floats) -> float:
        return float(weighted.mean(pinball_losses(y, predicted, level), weights))

    constant = pinball_losses(y, weighted.quantiles(y, weights, [level]), level)
    skill = _paired(label, "pinball loss", pinball_losses(y, p, level), constant, weights)
    # The constant has seen these rows, and few of them lie in the tail. The true quantile is between these.
    levels = level + np.array([-3, 3]) * np.sqrt(level * (1 - level) / weighted.effective_count(weights))
    beyond = _UNSEEN_TAIL * np.ptp(y) * np.sign(levels - levels.clip(0, 1))
    ends = weighted.quantiles(y, weights, levels.clip(0, 1)) + beyond
    return replace(
        skill,
        allowance=max(map(loss, ends)) - skill.constant,
        off_level=skill.model - loss(p + weighted.quantiles(y - p, weights, [level])),
    )


def _of_probability(label: str, y: Floats, p: Floats, weights: Floats) -> Skill:
    from scipy.optimize import brentq

    mean, odds = weighted.mean(y, weights), logit(p.clip(_NEVER_CERTAIN, 1 - _NEVER_CERTAIN))
    skill = _paired(label, "squared error", (y - p) ** 2, (y - mean) ** 2, weights)
    if skill.model <= skill.constant or not 0 < mean < 1:
        return skill
    # Class weights and resampling add one number to the log-odds of every row.
    shift = brentq(lambda shift: weighted.mean(expit(odds + shift) - y, weights), -800, 800)
    corrected = float(weighted.mean((y - expit(odds + shift)) ** 2, weights))
    return replace(skill, allowance=max(skill.model - corrected, 0.0))


def _of_order(label: str, y: Floats, p: Floats, weights: Floats) -> Skill:
    from sklearn.metrics import roc_auc_score

    inside, outside = (weighted.effective_count(weights[y == side]) for side in (1, 0))
    error = np.sqrt((inside + outside + 1) / (12 * inside * outside))  # Mann and Whitney's, at chance
    misordered = 1 - float(roc_auc_score(y, p, sample_weight=weights))
    return Skill(label, "misordered pairs", misordered, 0.5, float(error))


def _paired(label: str, loss: Any, model: Floats, constant: Floats, weights: Floats) -> Skill:
    error = np.linalg.norm(weighted.centred(model - constant, weights) * weights) / weights.sum()
    return Skill(
        label,
        loss,
        float(weighted.mean(model, weights)),
        float(weighted.mean(constant, weights)),
        float(error),
    )

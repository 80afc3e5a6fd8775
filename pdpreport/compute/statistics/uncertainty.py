"""A band around each centred curve, from refits on random halves of the rows (Molnar et al. 2023).

Halves need no rescaling: the variance between halves of one table is about that between whole tables.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.special import stdtrit

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.engines.workers.tasks import each_result
from pdpreport.compute.evaluation import Evaluation, evaluate, for_another
from pdpreport.compute.plan import Plan
from pdpreport.compute.statistics.features import swept_features
from pdpreport.compute.statistics.partial_dependence import centred_curves
from pdpreport.config.config_file import Config
from pdpreport.errors import PdpReportError, cause
from pdpreport.inputs.comparisons.quiet import leaving_no_logs, quietly
from pdpreport.inputs.comparisons.refitting import REMEDY
from pdpreport.inputs.problem import Problem, Refitter
from pdpreport.results.definitions import CONFIDENCE, LEG_FROM
from pdpreport.results.evidence_types import Band, Leg, Uncertainty
from pdpreport.results.explanation import Feature, Prediction
from pdpreport.results.positions import position

_SHOWN_BY_REFITS = 0.5  # of a leg's size, on average


def compute(run: Evaluation) -> Uncertainty | None:
    refitter, count = run.plan.others.refitter, run.settings.refits
    if refitter is None:
        return None
    # All that travels to a worker is the table, the grids and the way to fit.
    settings = for_another(run.settings, jobs=1, scheduler=None, rows=len(run.rows()))
    plan = Plan(
        settings,
        Config(),
        {name: run.plan.columns[name] for name in run.plan.grids},
        run.plan.grids,
        (),
        ties=run.plan.ties,
    )
    task, refits = partial(_refit_curves, refitter, plan, replace(run.problem, specs={})), []
    run.progress("Refits", 0, count)
    with leaving_no_logs():
        for curves in each_result(task, range(count), run.settings):
            refits.append(curves)
            run.progress("Refits", len(refits), count)
    features = [feature for feature, _ in run.once(swept_features)]
    by_feature = [np.array(curves) for curves in zip(*refits, strict=True)]  # (refits, points, outputs)
    if max(np.abs(curves).max() for curves in by_feature) > 0 and not any(
        np.ptp(curves, axis=0).any() for curves in by_feature
    ):
        raise PdpReportError(
            "Every refit gave the same curves, so the fit does not learn from its rows. Give fit."
        )
    bands = tuple(_band(*pair, run.prediction) for pair in zip(features, by_feature, strict=True))
    return Uncertainty(count, len(refitter.known) // 2, refitter.is_cloned, bands)


@quietly()
def _refit_curves(refitter: Refitter, plan: Plan, problem: Problem, number: int) -> list[Floats]:
    random = np.random.default_rng([plan.settings.seed, number, 1])
    half = np.sort(random.permutation(refitter.known)[: len(refitter.known) // 2])
    try:
        predictor = refitter.refit(half, int(random.integers(2**31)))
        with evaluate(plan, replace(problem, predictor=predictor)) as run:
            return list(
                centred_curves(
                    run.engine,
                    run.rows(),
                    [(plan.columns[name], grid.values) for name, grid in plan.grids.items()],
                )
            )
    except Exception as error:
        remedy = f" {REMEDY}" if refitter.is_cloned else ""
        raise PdpReportError(
            f"Refit {number + 1}, on half of the rows, failed. {cause(error)}{remedy}"
        ) from error


def _band(feature: Feature, refits: Floats, prediction: Prediction) -> Band:
    centred = np.array(feature.curve.pd).T - feature.mean_pd
    reach = stdtrit(len(refits) - 1, (1 + CONFIDENCE) / 2) * refits.std(axis=0, ddof=1)
    legs = _legs(
        feature, centred[:, feature.lead], refits[:, :, feature.lead], prediction.noise[feature.lead]
    )
    middle, low, high = map(weighted.by_output, (centred, centred - reach, centred + reach))
    return Band(feature.name, middle, low, high, tuple(legs))


def _legs(feature: Feature, curve: Floats, refits: Floats, noise: float) -> Iterator[Leg]:
    points = [at for at, value in enumerate(feature.curve.values) if not feature.is_aside(value)]
    if feature.kind in ("numeric", "date"):
        points.sort(key=lambda at: position(feature.curve.values[at], feature.kind))
    if len(points) < 2 or np.ptp(curve[points]) <= noise:
        return
    y = curve[points]
    turns = (
        [int(y.argmin()), int(y.argmax())]
        if feature.kind == "categorical"
        else _turns(y, LEG_FROM * np.ptp(y))
    )
    # A leg was picked for its size, from about as many as there are pairs of independent points.
    sizes = np.linalg.svd(refits[:, points] - refits[:, points].mean(axis=0), compute_uv=False) ** 2
    independent = sizes.sum() ** 2 / (sizes**2).sum() if sizes.any() else 1
    critical = stdtrit(len(refits) - 1, 1 - (1 - CONFIDENCE) / (independent * (independent + 1)))
    for start, end in pairwise(points[at] for at in turns):
        size, theirs = float(curve[end] - curve[start]), refits[:, end] - refits[:, start]
        # Refits that all ignore a rare level agree closely, and confirm nothing.
        is_shown = theirs.mean() / size >= _SHOWN_BY_REFITS
        error = float(theirs.std(ddof=1))
        yield Leg(start, end, size, error, bool(is_shown and abs(size) > critical * error))


def _turns(y: Floats, least: float) -> list[int]:
    """The lows and highs in turn, each at least this far from the last."""
    first = int(np.flatnonzero(np.maximum.accumulate(y) - np.minimum.accumulate(y) >= least)[0])
    sign = 1 if y[first] == y[: first + 1].max() else -1
    turns = [first - int((sign * y[first::-1]).argmin()), first]
    for at in range(first + 1, len(y)):
        if sign * (y[at] - y[turns[-1]]) > 0:
            turns[-1] = at
        elif sign * (y[turns[-1]] - y[at]) >= least:
            turns.append(at)
            sign = -sign
    return turns

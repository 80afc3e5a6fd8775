"""Which pairs of features to test and to draw."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics.features import swept_features
from pdpreport.compute.statistics.friedman import h_statistics
from pdpreport.compute.statistics.pairs import pair_surfaces
from pdpreport.errors import PdpReportError
from pdpreport.results.definitions import PAIR_FROM, PAIRED_FEATURES
from pdpreport.results.explanation import Feature, Interaction, Interactions, OnLinkScale

_DRAWN = 3


def compute(run: Evaluation) -> Interactions:
    run.progress("Groups and interactions", 1, 3)
    if not run.is_steady:
        return Interactions((None,) * len(run.yardstick), (), ())
    named = list(dict.fromkeys(run.settings.pairs or ()))
    total, strengths = h_statistics(run, run.once(_tested), run.yardstick)
    link = run.once(link_statistics)
    if run.settings.pairs is not None:
        return Interactions(total, strengths, tuple(pair_surfaces(run, run.rows(), named)), link, run.held)
    strong = _strong(strengths, run.yardstick)
    further = (
        [pair for pair in _strong(link.strengths, np.array(link.yardstick)) if pair not in strong]
        if link
        else []
    )
    drawn = tuple(pair_surfaces(run, run.rows(SAMPLE_ROWS), strong + further))
    return Interactions(
        total, strengths, drawn[: len(strong)], link and replace(link, pairs=drawn[len(strong) :]), run.held
    )


def _strong(strengths: Sequence[Interaction], yardstick: Floats) -> list[tuple[str, str]]:
    return [pair.features for pair in strengths if (pair.h / yardstick).max() >= PAIR_FROM][:_DRAWN]


def link_statistics(run: Evaluation) -> OnLinkScale | None:
    linked, rows = run.on_link_scale, run.held_rows(SAMPLE_ROWS)
    if linked is None:
        return None
    try:
        spreads = weighted.sd(linked.predict(rows.frame), rows.weights)
        yardstick = np.full(len(spreads), spreads.max()) if run.prediction.classes else spreads
        if not yardstick.all():
            return None
        return OnLinkScale(weighted.numbers(yardstick), *h_statistics(linked, run.once(_tested), yardstick))
    except PdpReportError:  # it has no finite margin for some rows, so the response scale must do
        return None


def _tested(run: Evaluation) -> list[tuple[str, str]]:
    named = list(dict.fromkeys(run.settings.pairs or ()))
    known = {frozenset(pair) for pair in named}
    features = [feature for feature, _ in run.once(swept_features) if feature.name in run.plan.leading]
    leading = _leading(features, run.yardstick)
    return named + [pair for pair in combinations(leading, 2) if set(pair) not in known]


def _leading(features: Sequence[Feature], yardstick: Floats) -> list[str]:
    """A feature interacts just when its rows' curves are not parallel, even if its own curve is flat."""

    def promise(feature: Feature) -> tuple[float, float]:
        uneven, important = np.array([feature.spread.unevenness, feature.importance]) / yardstick
        return -round(float(uneven.max()), 4), -round(float(important.max()), 9)

    chosen = {feature.name for feature in sorted(features, key=promise)[:PAIRED_FEATURES]}
    return [feature.name for feature in features if feature.name in chosen]

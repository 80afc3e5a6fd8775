"""Which pairs of features to test and to draw."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics.features import swept_features
from pdpreport.compute.statistics.friedman import h_statistics
from pdpreport.compute.statistics.pairs import pair_surfaces
from pdpreport.results.definitions import PAIRED_FEATURES
from pdpreport.results.explanation import Feature, Interactions

_DRAWN = 3
_WORTH_DRAWING = 0.01  # H, as a share of the predictions' spread


def compute(run: Evaluation) -> Interactions:
    run.progress("Groups and interactions", 1, 3)
    if any(notice.code == "unsteady-model" for notice in run.problem.notices):
        return Interactions((None,) * len(run.yardstick), (), ())
    named = list(dict.fromkeys(run.settings.pairs or ()))
    known = {frozenset(pair) for pair in named}
    leading = _leading([feature for feature, _ in run.once(swept_features)], run.yardstick)
    total, strengths = h_statistics(
        run, named + [pair for pair in combinations(leading, 2) if set(pair) not in known]
    )
    if run.settings.pairs is not None:
        drawn = pair_surfaces(run, run.rows(), named)
    else:
        strong = [pair.features for pair in strengths if (pair.h / run.yardstick).max() >= _WORTH_DRAWING]
        drawn = pair_surfaces(run, run.rows(SAMPLE_ROWS), strong[:_DRAWN])
    return Interactions(total, strengths, tuple(drawn))


def _leading(features: Sequence[Feature], yardstick: Floats) -> list[str]:
    """A feature interacts just when its rows' curves are not parallel, even if its own curve is flat."""

    def promise(feature: Feature) -> tuple[float, float]:
        uneven, important = np.array([feature.spread.unevenness, feature.importance]) / yardstick
        return -round(float(uneven.max()), 4), -round(float(important.max()), 9)

    chosen = {feature.name for feature in sorted(features, key=promise)[:PAIRED_FEATURES]}
    return [feature.name for feature in features if feature.name in chosen]

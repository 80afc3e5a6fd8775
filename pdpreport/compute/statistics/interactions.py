"""Which pairs of features to test and to draw."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute.distributions import Column
from pdpreport.compute.evaluation import Run
from pdpreport.compute.sampling import SAMPLE_ROWS
from pdpreport.compute.statistics.friedman import h_statistics
from pdpreport.compute.statistics.pairs import pair_surfaces
from pdpreport.results.explanation import Feature, Interactions

LEADING = 6
_DRAWN = 3
_WORTH_DRAWING = 0.01  # H, as a share of the predictions' spread


def find_interactions(run: Run, columns: Mapping[str, Column], features: Sequence[Feature]) -> Interactions:
    named = list(dict.fromkeys(run.settings.pairs or ()))
    known = {frozenset(pair) for pair in named}
    tested = named + [
        pair for pair in combinations(_leading(features, run.yardstick), 2) if set(pair) not in known
    ]
    rows = run.interaction_rows
    total, strengths = h_statistics(
        run.engine, rows, run.predict(rows), [feature.name for feature in features], tested, run.yardstick
    )
    if run.settings.pairs is not None:
        drawn = pair_surfaces(run.engine, run.pd_rows, columns, named, run.settings)
    else:
        strong = [pair.features for pair in strengths if (pair.h / run.yardstick).max() >= _WORTH_DRAWING]
        drawn = pair_surfaces(run.engine, run.at_most(SAMPLE_ROWS), columns, strong[:_DRAWN], run.settings)
    return Interactions(total, strengths, tuple(drawn))


def _leading(features: Sequence[Feature], yardstick: Floats) -> list[str]:
    """A feature interacts just when its rows' curves are not parallel, even if its own curve is flat."""

    def promise(feature: Feature) -> tuple[float, float]:
        uneven, important = np.array([feature.spread.unevenness, feature.importance]) / yardstick
        return -round(float(uneven.max()), 4), -round(float(important.max()), 9)

    chosen = {feature.name for feature in sorted(features, key=promise)[:LEADING]}
    return [feature.name for feature in features if feature.name in chosen]

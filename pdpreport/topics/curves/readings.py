"""Each feature as the report presents it, ranked by effect."""

from dataclasses import dataclass, replace

import numpy as np

from pdpreport.results.derived import in_others_curves
from pdpreport.results.explanation import Contrast, Explanation, Feature, Prediction
from pdpreport.topics.curves.shapes import Shape, classify, opposite_effects
from pdpreport.topics.dependence.reliability import AleGap, Rating, compare_ale, rate

LITTLE, _FAR = 0.05, 0.25  # of the predictions' standard deviation


@dataclass(frozen=True)
class FeatureReading:
    feature: Feature
    rank: int
    strength: float  # importance as a share of the predictions' standard deviation
    shape: Shape
    contrast: Contrast | None  # opposite effects that the curve hides
    is_far_reaching: bool  # most of its range lies at values beyond the grid
    rating: Rating | None
    ale: AleGap | None
    quiet: bool  # nothing to see: no effect on average, on any row, or in the tails
    is_idle: bool  # it changes no prediction at all
    is_derived: bool = False  # its effect is in the curves of its sources, so it ranks after all others

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def importance(self) -> float:
        return self.feature.usual_importance[self.feature.lead]


def read_features(explanation: Explanation) -> tuple[FeatureReading, ...]:
    yardstick = explanation.prediction.yardstick
    strengths = {
        feature.name: round(feature.usual_importance[feature.lead] / yardstick[feature.lead], 7)
        for feature in explanation.features
    }
    derived = in_others_curves(explanation.derived, strengths)
    ranked = sorted(
        explanation.features, key=lambda feature: (feature.name in derived, -strengths[feature.name])
    )
    readings = (
        _read(feature, rank, strengths[feature.name], explanation.prediction, explanation.data.is_steady)
        for rank, feature in enumerate(ranked, start=1)
    )
    return tuple(
        replace(reading, is_derived=True, ale=None, contrast=None) if reading.name in derived else reading
        for reading in readings
    )


def _read(
    feature: Feature, rank: int, strength: float, prediction: Prediction, is_steady: bool
) -> FeatureReading:
    yardstick = prediction.yardstick[feature.lead]
    shape, contrast = classify(feature, prediction), opposite_effects(feature, prediction)
    if not is_steady:  # noise, or the company that a row keeps, can make or hide either
        shape, contrast = "unknown" if shape == "flat" else shape, None
    whole_range = feature.highest.pd - feature.lowest.pd
    beyond = whole_range - float(np.ptp(feature.curve.pd[feature.lead]))
    is_far = beyond >= max(_FAR * yardstick, whole_range / 2) and not feature.strays
    uneven = (np.array(feature.spread.unevenness) > LITTLE / 2 * np.array(prediction.yardstick)).any()
    ale = compare_ale(feature, yardstick)
    is_slight = shape != "unknown" and whole_range <= LITTLE * yardstick
    quiet = is_slight and not (uneven or contrast or (ale and ale.material))
    moves = np.maximum(feature.spread.unevenness, np.ptp((feature.whole or feature.curve).pd, axis=1))
    is_idle = quiet and bool((moves <= prediction.noise).all())
    return FeatureReading(
        feature, rank, strength, shape, contrast, is_far, rate(feature), ale, quiet, is_idle
    )

"""Each feature as the report presents it, ranked by effect."""

from dataclasses import dataclass

import numpy as np

from pdpreport.results.explanation import Contrast, Explanation, Feature, Prediction
from pdpreport.topics.dependence.reliability import AleGap, Rating, compare_ale, rate
from pdpreport.topics.curves.shapes import FLAT_BELOW, Shape, classify, opposite_effects

_LITTLE = 0.05  # of the predictions' standard deviation


@dataclass(frozen=True)
class FeatureReading:
    feature: Feature
    rank: int
    strength: float  # importance as a share of the predictions' standard deviation
    shape: Shape
    contrast: Contrast | None  # opposite effects that the curve hides
    beyond: float  # how much wider the curve's range is over all observed values; 0 if that is little
    rating: Rating | None
    ale: AleGap | None
    quiet: bool  # nothing to see: no effect on average, on any row, or in the tails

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
    ranked = sorted(explanation.features, key=lambda feature: -strengths[feature.name])
    return tuple(
        _read(feature, rank, strengths[feature.name], explanation.prediction, explanation.data.is_steady)
        for rank, feature in enumerate(ranked, start=1)
    )


def _read(
    feature: Feature, rank: int, strength: float, prediction: Prediction, is_steady: bool
) -> FeatureReading:
    yardstick = prediction.yardstick[feature.lead]
    shape, contrast = classify(feature, prediction), opposite_effects(feature, prediction)
    if not is_steady:  # noise, or the company that a row keeps, can make or hide either
        shape, contrast = Shape("unknown") if shape.name == "flat" else shape, None
    whole_range = feature.highest.pd - feature.lowest.pd
    beyond = whole_range - float(np.ptp(feature.curve.pd[feature.lead]))
    beyond *= beyond > max(FLAT_BELOW * yardstick, whole_range / 4)
    uneven = (np.array(feature.spread.unevenness) > _LITTLE / 2 * np.array(prediction.yardstick)).any()
    ale = compare_ale(feature, yardstick)
    is_flat = shape.name == "flat" and whole_range <= _LITTLE * yardstick
    quiet = is_flat and not (uneven or contrast or (ale and ale.material))
    return FeatureReading(feature, rank, strength, shape, contrast, beyond, rate(feature), ale, quiet)

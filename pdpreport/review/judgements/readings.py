"""Each feature as the report presents it, ranked by effect."""

from dataclasses import dataclass

from pdpreport.results.explanation import Explanation, Feature, Prediction
from pdpreport.review.judgements.shapes import FLAT_BELOW, Shape, classify, opposite_effects, trace
from pdpreport.review.wording import caveats
from pdpreport.review.wording import curves as sentences
from pdpreport.review.wording.terms import Terms

_LITTLE = 0.05  # of the predictions' standard deviation


@dataclass(frozen=True)
class FeatureReading:
    feature: Feature
    rank: int
    strength: float  # importance as a share of the predictions' standard deviation
    shape: Shape
    shape_text: str
    headline: str
    opposite: str  # this and the next are empty unless the curve hides something
    undrawn: str
    binned: str
    rating: caveats.Rating | None
    share_text: str
    caveat: tuple[str, ...]
    ale: caveats.AleGap | None
    ale_text: str
    quiet: bool  # nothing to see: no effect on average, on any row, or in the tails

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def importance(self) -> float:
        return self.feature.importance[self.feature.lead]


def read_features(explanation: Explanation, terms: Terms) -> tuple[FeatureReading, ...]:
    yardstick = explanation.prediction.yardstick
    strengths = {
        feature.name: round(feature.importance[feature.lead] / yardstick[feature.lead], 7)
        for feature in explanation.features
    }
    ranked = sorted(explanation.features, key=lambda feature: -strengths[feature.name])
    return tuple(
        _read(feature, rank, strengths[feature.name], terms) for rank, feature in enumerate(ranked, start=1)
    )


def _read(feature: Feature, rank: int, strength: float, terms: Terms) -> FeatureReading:
    prediction = terms.explanation.prediction
    yardstick = prediction.yardstick[feature.lead]
    shape, contrast = classify(feature, prediction), opposite_effects(feature, prediction)
    whole_range, beyond = feature.highest.pd - feature.lowest.pd, sentences.undrawn_effect(feature)
    goes_further = beyond > max(FLAT_BELOW * yardstick, whole_range / 4)
    uneven = any(
        own > _LITTLE / 2 * unit
        for own, unit in zip(feature.spread.unevenness, prediction.yardstick, strict=True)
    )
    ale = caveats.compare_ale(feature, yardstick)
    return FeatureReading(
        feature=feature,
        rank=rank,
        strength=strength,
        shape=shape,
        shape_text="opposite effects" if contrast else _shape_text(feature, shape, prediction),
        headline=sentences.headline(feature, shape, terms),
        opposite=sentences.opposite_effects_sentence(feature, contrast, terms) if contrast else "",
        undrawn=sentences.undrawn_sentence(feature, terms) if goes_further else "",
        binned=sentences.binned_sentence(feature, terms),
        rating=caveats.rate(feature),
        share_text=caveats.share_text(feature),
        caveat=caveats.caveat(feature, terms),
        ale=ale,
        ale_text=caveats.ale_sentence(feature, ale, terms) if ale else "",
        quiet=shape.name == "flat"
        and whole_range <= _LITTLE * yardstick
        and not (uneven or contrast or (ale and ale.material)),
    )


def _shape_text(feature: Feature, shape: Shape, prediction: Prediction) -> str:
    noise, flat = prediction.noise[feature.lead], FLAT_BELOW * prediction.yardstick[feature.lead]
    if shape.name == "flat":
        drawn = feature.curve.pd[feature.lead]
        if max(drawn) - min(drawn) > flat:
            return "flat unless missing"
        return "flat" if feature.highest.pd - feature.lowest.pd <= flat else "flat where drawn"
    y = trace(feature, feature.lead).y
    rises = y[-1] > y[0]
    if shape.name in ("increasing", "decreasing"):
        return f"{'mostly ' if shape.setback > noise else ''}{'rising' if rises else 'falling'}"
    directed = {"linear": ("linear, falling", "linear, rising"), "step": ("step down", "step up")}
    return (
        directed[shape.name][int(rises)]
        if shape.name in directed
        else {"varies": "by level"}.get(shape.name, shape.name)
    )

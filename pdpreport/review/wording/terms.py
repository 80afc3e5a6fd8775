"""What the report calls each feature and output, and how it writes their values."""

import math
from dataclasses import dataclass
from functools import cached_property

from pdpreport.base.words import listed
from pdpreport.config.settings import Value
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.positions import position
from pdpreport.review.judgements.shapes import FLAT_BELOW
from pdpreport.review.wording.numbers import power_below, rounded, value_text


@dataclass(frozen=True)
class Terms:
    explanation: Explanation

    @cached_property
    def features(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.explanation.features}

    @cached_property
    def _spans(self) -> dict[str, float]:
        spans = {}
        for name, feature in self.features.items():
            if feature.kind in ("numeric", "date"):
                at = [position(value, feature.kind) for value in feature.curve.values if value is not None]
                spans[name] = max(at, default=0) - min(at, default=0)
        return spans

    def label(self, name: str) -> str:
        return self.explanation.config.notes(name).label or name

    def labels(self, names: tuple[str, ...] | list[str], most: int = 4) -> str:
        return listed(map(self.label, names), most)

    def axis_label(self, name: str) -> str:
        unit = self.explanation.config.notes(name).unit
        return f"{self.label(name)} ({unit})" if unit else self.label(name)

    def value(self, name: str, value: Value) -> str:
        kind = self.features[name].kind if name in self.features else None
        return value_text(value, kind, self._spans.get(name, 0.0))

    def amount(self, name: str, value: Value) -> str:
        """A value with its unit."""
        unit = self.explanation.config.notes(name).unit
        if not unit or value is None:
            return self.value(name, value)
        return f"{self.value(name, value)}{'' if unit == '%' else ' '}{unit}"

    def output_name(self, output: int) -> str:
        prediction = self.explanation.prediction
        found = prediction.outputs[output]
        speaks_for_itself = len(prediction.classes) > 2 and found.label[:3].isalpha() and len(found.label) > 3
        if found.name != found.label or not prediction.classes or speaks_for_itself:
            return found.name
        return f"“{prediction.target} = {found.label}”" if prediction.target else f"class {found.label}"

    def quantity(self, output: int | None, on_response_scale: bool = False) -> str:
        """What an axis shows, as "predicted probability of benign". None stands for several outputs."""
        prediction, exposure = self.explanation.prediction, self.explanation.settings.exposure
        link = "identity" if on_response_scale or prediction.scale == "response" else prediction.link
        name = "each class" if output is None else self.output_name(output)
        if prediction.quantity == "outlier score":
            return "outlier score"
        if prediction.quantity == "score":
            return f"decision score for {name}" if prediction.classes else "decision score"
        if prediction.quantity == "probability":
            noun = {"identity": "probability", "logit": "log-odds", "log": "log probability"}.get(
                link, "margin"
            )
            return f"predicted {noun}" if name == "prediction" else f"predicted {noun} of {name}"
        plain = "prediction" if output is None or name == "prediction" else f"prediction of {name}"
        plain += f" per unit of {exposure}" if exposure else ""
        return {"identity": plain, "log": f"log of the {plain}", "logit": f"log-odds of the {plain}"}.get(
            link, f"margin of the {plain}"
        )

    def subject(self, output: int) -> str:
        return f"the average {self.quantity(output)}"

    @property
    def has_relativities(self) -> bool:
        prediction = self.explanation.prediction
        return prediction.scale == "link" and prediction.link == "log"

    def power(self, span: float, output: int) -> int:
        """The last digit worth printing of predictions that range over `span`."""
        prediction = self.explanation.prediction
        power = power_below(max(span, FLAT_BELOW * prediction.yardstick[output]) / 20)
        if prediction.quantity == "probability":
            return -2 if span >= 0.1 else power
        return min(power, 0) if abs(prediction.outputs[output].mean) + span < 10_000 else power

    def level(self, number: float, span: float, output: int) -> str:
        """A prediction, among others that range over `span`."""
        return rounded(number, self.power(span, output))

    def size(self, number: float) -> str:
        """The size of a change, to two significant digits or to the unit."""
        power = power_below(abs(number)) - 1
        return rounded(number, min(power, 0) if abs(number) < 10_000 else power) if number else "0"

    def factor(self, log_change: float) -> str:
        """A change on the log scale as a relativity."""
        return rounded(math.exp(min(log_change, 700)), -2)

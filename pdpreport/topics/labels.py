"""What the report calls each feature and output, and how it writes their values."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from pdpreport.base.words import listed, mention
from pdpreport.config.settings import Value
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.pieces import Kind
from pdpreport.results.positions import date_at, position
from pdpreport.topics.curves.shapes import FLAT_BELOW
from pdpreport.topics.numbers import Style, power_below, rounded, trimmed, value_text

_LONGEST_LABEL = 200
_PLAIN_WORDS = ("none", "no", "yes", "other", "others", "unknown", "all", "own", "not")


@dataclass(frozen=True)
class Labels:
    explanation: Explanation
    ranks: Mapping[str, int]

    @cached_property
    def features(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.explanation.features}

    @cached_property
    def _spans(self) -> dict[str, float]:
        spans = {}
        for name, feature in self.features.items():
            if feature.kind in ("numeric", "date"):
                at = [
                    position(value, feature.kind)
                    for value in feature.curve.values
                    if not feature.is_aside(value)
                ]
                spans[name] = max(at, default=0) - min(at, default=0)
        return spans

    def name(self, name: str) -> str:
        """A feature's label, for a chart or a table of data. A huge one is cut in the middle."""
        label = self.explanation.config.notes(name).label or name
        return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 40]}…{label[-39:]}"

    def mention(self, name: str) -> str:
        """The same within a sentence, marked so that a document can make it a link."""
        return mention(self.name(name), self.ranks[name]) if name in self.ranks else self.name(name)

    def mentions(self, names: Iterable[str], most: int = 4) -> str:
        return listed(map(self.mention, names), most)

    @cached_property
    def outputs(self) -> list[str]:
        """As the model labels them."""
        return [output.label for output in self.explanation.prediction.outputs]

    def style_of(self, name: str) -> Style:
        notes = self.explanation.config.notes(name)
        return Style(notes.format, notes.unit)

    def axis_label(self, name: str) -> str:
        style = self.style_of(name)
        return f"{self.name(name)} ({style.unit})" if style.with_unit("") else self.name(name)

    def _code(self, name: str, value: Value, quotes: str = "") -> str:
        """Empty unless the value is a special code."""
        codes = self.features[name].special if name in self.features else ()
        for code in (special.code for special in codes if special.value == value):
            label, text = (
                (self.explanation.config.notes(name).special or {}).get(code),
                code.replace("-", "−"),
            )
            return f"{quotes[:1]}{label}{quotes[1:]} ({text})" if label else f"code {text}"
        return ""

    def value(self, name: str, value: Value, kind: Kind | None = None) -> str:
        kind = self.features[name].kind if name in self.features else kind
        return self._code(name, value) or value_text(
            value, kind, self._spans.get(name, 0.0), self.style_of(name)
        )

    def code(self, name: str, value: Value) -> str:
        """A value beside the scale, as briefly as a tick needs it."""
        codes = (code.code for code in self.features[name].special if code.value == value)
        return next(codes, "missing").replace("-", "−")

    def position(self, name: str, place: float) -> str:
        """The number or the date at a place on the feature's axis."""
        return self.value(name, date_at(place).isoformat() if self.features[name].kind == "date" else place)

    def exact_value(self, name: str, value: Value) -> str:
        """With more digits, for a table."""
        kind, span = self.features[name].kind, self._spans.get(name, 0.0) / 100
        return self._code(name, value) or value_text(value, kind, span, self.style_of(name))

    def exact(self, number: float, style: Style | None = None) -> str:
        """A point of a curve, likewise."""
        power = min(power_below(abs(number)) - 3, power_below(min(self._yardstick) / 500))
        return "" if math.isnan(number) else (style or self.style).figure(number, power)

    @cached_property
    def _yardstick(self) -> tuple[float, ...]:
        return self.explanation.prediction.yardstick

    def quoted(self, name: str, value: Value, kind: Kind | None = None) -> str:
        """A value within a sentence, where a level such as "for free" would run into the words around it."""
        text, kind = (
            self.value(name, value, kind),
            self.features[name].kind if name in self.features else kind,
        )
        is_phrase = (
            text == value
            and kind != "date"
            and (not text.replace("_", "").isalnum() or text.casefold() in _PLAIN_WORDS)
        )
        return self._code(name, value, "“”") or (f"“{text}”" if is_phrase else text)

    def amount(self, name: str, value: Value, kind: Kind | None = None) -> str:
        """A value with its unit."""
        text = self.quoted(name, value, kind)
        return text if value is None or self._code(name, value) else self.style_of(name).with_unit(text)

    @property
    def rows(self) -> str:
        """What a share is a share of."""
        return "weighted rows" if self.explanation.data.weight else "rows"

    @cached_property
    def response_style(self) -> Style:
        details, is_probability = (
            self.explanation.config.report,
            self.explanation.prediction.quantity == "probability",
        )
        return Style(details.format or ("percent" if is_probability else "number"), details.unit)

    @cached_property
    def style(self) -> Style:
        """Of the curves."""
        return self.response_style if self.explanation.prediction.scale == "response" else Style()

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
        if self.is_relative and not on_response_scale:
            return (
                f"relativity of {name}"
                if len(prediction.outputs) > 1 and output is not None
                else "relativity"
            )
        if prediction.quantity == "outlier score":
            return "outlier score"
        if prediction.quantity == "score":
            return f"decision score for {name}" if prediction.classes else "decision score"
        if prediction.quantity == "probability":
            noun = {"identity": "probability", "logit": "log-odds", "log": "log probability"}.get(
                link, "margin"
            )
            return f"predicted {noun}" if name == "prediction" else f"predicted {noun} of {name}"
        if prediction.task == "ranking":
            return "ranking score"
        if prediction.task == "hazard":
            return "log of the risk score" if link == "log" else "risk score"
        plain = "prediction"
        if prediction.quantile is not None:
            plain = f"predicted {quantile_name(prediction.quantile)}"
        elif prediction.task == "quantile":  # each output is named for its level
            plain, name = f"predicted {'quantile' if output is None else name}", "prediction"
        # What an unknown prediction has to do with the target is unknown too.
        is_of_target = prediction.task != "unknown" or len(prediction.outputs) > 1
        plain += f" of {name}" if output is not None and name != "prediction" and is_of_target else ""
        plain += f" per unit of {exposure}" if exposure else ""
        return {"identity": plain, "log": f"log of the {plain}", "logit": f"log-odds of the {plain}"}.get(
            link, f"margin of the {plain}"
        )

    def noun(self, output: int | None, on_response_scale: bool = False) -> str:
        """The same as briefly as a heading needs it: "probability of benign", or "prediction of rentals"."""
        text = self.quantity(output, on_response_scale)
        return (
            text.removeprefix("predicted ") if self.explanation.prediction.quantity == "probability" else text
        )

    def subject(self, output: int) -> str:
        return f"the {'' if self.is_relative else 'average '}{self.quantity(output)}"

    @property
    def is_relative(self) -> bool:
        return self.explanation.prediction.scale == "relativity"

    @property
    def is_logarithmic(self) -> bool:
        prediction = self.explanation.prediction
        return prediction.scale == "link" and prediction.link == "log"

    def power(self, span: float, output: int) -> int:
        """The last digit worth printing of predictions that range over `span`."""
        prediction = self.explanation.prediction
        power = power_below(max(span, FLAT_BELOW * prediction.yardstick[output]) / 20)
        if self.is_relative:
            return max(min(power, -2), -3)
        if prediction.quantity == "probability" or self.style.format == "percent":
            return -2 if span >= 0.1 else max(power, min(power_below(prediction.yardstick[output] / 100), -2))
        return min(power, 0) if abs(prediction.outputs[output].mean) + span < 10_000 else power

    def level(self, number: float, span: float, output: int, with_unit: bool = True) -> str:
        """A prediction, among others that range over `span`."""
        return _written(number, self.power(span, output), self.style, with_unit)

    def to_power(self, number: float, power: int) -> str:
        """A prediction, with its last digit at this power of ten."""
        return _written(number, power, self.style, True)

    def response(self, number: float, span: float, with_unit: bool = True) -> str:
        """Likewise on the response scale, which the curves need not be on."""
        power = power_below(max(span, abs(number) / 1000) / 20)
        power = min(
            power, -2 if self.response_style.format == "percent" else 0 if abs(number) < 10_000 else power
        )
        return _written(number, power, self.response_style, with_unit)

    def size(self, number: float, digits: int = 2, with_unit: bool = True, trim: bool = False) -> str:
        """The size of a change, to two significant digits or to the unit."""
        power = power_below(abs(number)) - digits + 1
        if self.style.format == "percent":
            text = (trimmed if trim or not number else rounded)(100 * number, min(power + 2, 0))
            return f"{text} {'point' if text == '1' else 'points'}" if with_unit else text
        text = self.style.figure(number, min(power, 0) if abs(number) < 10_000 else power, trim or not number)
        return self.style.with_unit(text) if with_unit else text

    def sizes(self, numbers: Iterable[float], output: int = 0) -> list[str]:
        """Without their unit, and to the same last digit, so that a column of them lines up."""
        numbers, least = list(numbers), self.explanation.prediction.yardstick[output] / 100
        power = power_below(max([least, *map(abs, numbers)]) / 30)
        if self.style.format == "percent":
            return [rounded(100 * number, min(power + 2, 0)) for number in numbers]
        return [self.style.figure(number, min(power, 0) if power < 3 else power) for number in numbers]

    @property
    def size_unit(self) -> str:
        """For the head of such a column."""
        unit = "points" if self.style.format == "percent" else self.style.with_unit("").strip()
        return f" ({unit})" if unit else ""

    def factor(self, log_change: float) -> str:
        """A change on the log scale as a relativity."""
        return rounded(math.exp(min(log_change, 700)), -2)


def quantile_name(level: float) -> str:
    return "median" if level == 0.5 else f"{100 * level:g}% quantile"


def _written(number: float, power: int, style: Style, with_unit: bool) -> str:
    if style.format == "percent" and 1e-9 < min(number, 1 - number) < 0.095:
        # A small chance keeps two digits, and neither end is ever rounded to certainty.
        power = min(power, max(power_below(min(number, 1 - number)) - (number < 0.5), -6))
    figure = style.figure(number, power)
    return style.with_unit(figure) if with_unit else figure

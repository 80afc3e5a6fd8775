"""The independence caveat in plain words: which rows are unusual, and what to read instead."""

from pdpreport.base.words import sentences
from pdpreport.render.blocks import Badge, Tone
from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.explanation import Feature
from pdpreport.results.pieces import Values
from pdpreport.topics.curves.readings import FeatureReading
from pdpreport.topics.dependence.groups import GroupReading
from pdpreport.topics.dependence.reliability import is_nearly_fixed, marked_points
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent

_TONES: dict[str | None, Tone] = {"high": "bad", "moderate": "warning"}
_RARE = 0.05  # of the rows beside which a value is tried, that have it


def share_text(feature: Feature, *signs: str) -> str:
    """The unlikely share, never rounded up across the line of the next rating."""
    share = feature.dependence.unlikely_share
    if share is None:
        return "–"
    below = (line - 0.01 for line in (MODERATE_FROM, HIGH_FROM) if line - 0.005 <= share < line)
    return percent(next(below, share), *signs)


def rating_badge(reading: FeatureReading) -> Badge:
    return Badge(reading.rating or "unknown", _TONES.get(reading.rating, "neutral"))


def trust_line(reading: FeatureReading, labels: Labels) -> str:
    """Empty for a curve that needs no caveat."""
    feature, dependence = reading.feature, reading.feature.dependence
    if reading.rating is None:
        return f"Dependence on other inputs is unknown: {dependence.unmeasured}."
    partners = labels.mentions(partner.name for partner in dependence.partners)
    if reading.rating == "low":
        cause = f", since it varies with {partners}" if partners else ""
        return f"The marked part rests on unlikely rows{cause}." if any(marked_points(feature)) else ""
    example = unlikely_example(feature, labels)
    return sentences(
        partners and f"It varies with {partners}.",
        f"{share_text(feature).capitalize()} of the rows behind this curve are "
        f"unlikely{f', such as {example}' if example else ''}.",
        _instead(reading, labels),
    )


def short_trust(reading: FeatureReading, labels: Labels) -> str:
    if reading.rating not in ("moderate", "high"):
        return ""
    partners = [partner.name for partner in reading.feature.dependence.partners[:1]]
    tied = f"; tied to {labels.mentions(partners)}" if partners else ""
    return f"{share_text(reading.feature).capitalize()} unlikely rows{tied}."


def unlikely_example(feature: Feature, labels: Labels) -> str:
    """As in "age 20 with tenure 30 to 40". Empty unless hardly any real row is like that."""
    example = feature.dependence.example
    if example is None or example.tried_share > _RARE:
        return ""
    partner = feature.dependence.partners[0].name
    return (
        f"{labels.name(feature.name)} {labels.amount(feature.name, example.tried)} with "
        f"{labels.name(partner)} {_between(partner, example.where, labels)}"
    )


def unexamined_sentence(labels: Labels) -> str:
    names = labels.explanation.data.unexamined
    return f"Dependence on {labels.mentions(names)} was not measured." if names else ""


def group_sentence(reading: GroupReading, labels: Labels) -> str:
    if not reading.group.pd:
        return "The data has too few typical combinations of these features to move them together."
    said = f"Moved together, they shift {labels.subject(reading.output)} by {labels.size(reading.joint)}"
    if len(reading.alone) == len(reading.group.members):
        said += (
            "; over its usual range, the strongest alone shifts it by "
            f"{labels.size(max(reading.alone.values()))}"
        )
    return f"{said}."


def _instead(reading: FeatureReading, labels: Labels) -> str:
    """It never reassures: ALE comes from the same model on the same table."""
    gap = reading.ale and reading.ale.material and labels.size(reading.ale.gap)
    ale = f"Small moves of real rows (the ALE line) differ from it by up to {gap}. " if gap else ""
    if is_nearly_fixed(reading.feature):
        return f"{ale}Its value is nearly fixed by other inputs, so judge them together."
    return f"{ale}Its shape is uncertain." if ale else "It describes the model, not real cases."


def _between(name: str, ends: Values, labels: Labels) -> str:
    if labels.value(name, ends[0]) == labels.value(name, ends[-1]):
        return labels.amount(name, ends[0])
    return f"{labels.value(name, ends[0])} to {labels.amount(name, ends[-1])}"

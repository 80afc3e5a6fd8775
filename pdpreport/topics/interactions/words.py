"""What features do together, in words."""

from dataclasses import replace

import numpy as np

from pdpreport.base.words import listed, sentences
from pdpreport.results.evidence_types import Condition, Region, Regions
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.pieces import Curve, Numbers
from pdpreport.topics.curves.shapes import MOSTLY, trace
from pdpreport.topics.dependence.groups import GroupReading, explained_share
from pdpreport.topics.numbers import percent
from pdpreport.topics.labels import Labels


def group_title(reading: GroupReading) -> str:
    return str(reading.group.name) if reading.cluster is None else f"Cluster {letter(reading.cluster)}"


def letter(index: int) -> str:
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def group_sentence(reading: GroupReading, labels: Labels) -> str:
    if not reading.group.pd:
        return "The data has too few typical combinations of these features to move them together."
    said = f"Moved together, they shift {labels.subject(reading.output)} by {labels.size(reading.joint)}"
    if len(reading.alone) == len(reading.group.members):
        said += f"; the strongest alone shifts it by {labels.size(max(reading.alone.values()))}"
    return f"{said}."


def scale_of_interactions(explanation: Explanation) -> str:
    """Empty where they are judged on the curves' own scale."""
    names = {"log": "log", "logit": "log-odds"}
    return names.get(explanation.prediction.link, "link") if explanation.interactions.on_link_scale else ""


def explained_sentence(explanation: Explanation) -> str:
    share, rows = explained_share(explanation), explanation.method.interaction_rows
    scale = scale_of_interactions(explanation)
    held = explanation.interactions.held
    how = sentences(scale and f"on the {scale} scale", held and f"with {listed(held)} held at one value")
    added = f"{sentences('Added up', how)}, the one-way curves"
    if not explanation.data.is_steady:
        return ""
    if share is None:
        start = f"Apart from {listed(held)}, the" if held else "The"
        return (
            f"{start} predictions do not vary over the {rows:,} rows examined, "
            "so there is nothing to explain."
        )
    if share == 1:
        return f"{added} give the predictions exactly, on the {rows:,} rows examined."
    incomplete = any(column.read and column.column not in held for column in explanation.data.left_out)
    rest = "interactions, and inputs that have no curve here" if incomplete else "interactions"
    if share <= 0:
        return (
            f"{added} do no better than a constant at reproducing the predictions: the model lies in {rest}."
        )
    worst = " for the output that they explain least" if len(explanation.prediction.outputs) > 1 else ""
    amount = f"{'about ' * (0.005 <= share < 0.995)}{percent(min(share, 0.999))}"
    return f"{added} explain {amount} of the variance of the predictions{worst}. The rest is due to {rest}."


def rule_text(region: Region, labels: Labels) -> str:
    first, last, conditions = region.conditions[0], region.conditions[-1], region.conditions
    if first.kind != "categorical" and (first.feature, first.holds) == (last.feature, last.holds):
        conditions = (
            replace(last, takes_gaps=first.takes_gaps and last.takes_gaps),
        )  # the narrower says it all
    joiner = ", and " if any(len(each.values) > 1 for each in conditions) else " and "
    return joiner.join(_condition(each, labels) for each in conditions)


def regions_sentence(found: Regions, labels: Labels) -> str:
    feature = labels.features[found.feature]
    parts = [
        f"{_course(feature, region.pd[found.output], labels)} for {rule_text(region, labels)} "
        f"({percent(region.share)}{f' of {labels.rows}' * (at == 0)})"
        for at, region in enumerate(found.regions)
    ]
    return f"With {labels.mention(found.feature)}, {labels.subject(found.output)} {'; it '.join(parts)}."


def _condition(condition: Condition, labels: Labels) -> str:
    name, kind = condition.feature, condition.kind
    levels = (
        [value for value in labels.features[name].curve.values if value is not None]
        if name in labels.features
        else []
    )
    rest = tuple(level for level in levels if level not in condition.values)
    if (
        kind == "categorical"
        and not condition.holds
        and 0 < len(rest) <= 3
        and len(levels) == labels.features[name].distinct
    ):
        condition = replace(condition, values=rest, holds=True)
    values = listed((labels.amount(name, value, kind) for value in condition.values), 20, "or")
    if kind == "numeric":  # exactly, since it decides which rows are meant
        style, edge = labels.style_of(name), float(str(condition.values[0]))
        digits = next((count for count in range(15) if round(edge, count) == edge), 15)
        values = style.with_unit(style.figure(edge, -digits, trim=True))
    words = (
        ("", "other than ") if kind == "categorical" else ("up to ", "after " if kind == "date" else "above ")
    )
    special = labels.features[name].special if name in labels.features else ()
    also = [
        each.value for each in special if (each.value <= float(str(condition.values[0]))) == condition.holds
    ]
    asides = [labels.amount(name, value) for value in (*also, *[None] * condition.takes_gaps)]
    return f"{labels.mention(name)} {' or '.join([words[not condition.holds] + values, *asides])}"


def _course(feature: Feature, points: Numbers, labels: Labels) -> str:
    curve = trace(replace(feature, curve=Curve(feature.curve.values, (points,))), 0)
    if (
        feature.kind != "categorical"
        and curve.range
        and abs(curve.y[-1] - curve.y[0]) >= MOSTLY * curve.range
    ):
        return (
            f"{'rises' if curve.y[-1] > curve.y[0] else 'falls'} by "
            f"{labels.size(abs(curve.y[-1] - curve.y[0]))}"
        )
    extent = float(np.ptp(points))
    return (
        f"varies by {labels.size(extent)}"
        if extent > max(labels.explanation.prediction.noise)
        else "does not move"
    )

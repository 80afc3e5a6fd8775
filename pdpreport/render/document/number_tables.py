"""The report's tables of numbers, as text."""

from collections.abc import Sequence

import numpy as np

from pdpreport.render.charts.framing import axis_of
from pdpreport.render.charts.labels import level_order
from pdpreport.render.document.blocks import Column, Table, Text
from pdpreport.render.document.parts import which_output
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.together import GroupReading, judged_interactions, strongest_output
from pdpreport.review.summary import Review
from pdpreport.review.wording.numbers import significant
from pdpreport.review.wording.terms import Terms

_TABLE_POINTS = 11
_CLASS_COLUMNS = 3


def number_table(head: Sequence[str], rows: Sequence[Sequence[Text]], style: str = "") -> Table:
    """The first column names the rows, and the others hold numbers."""
    return Table(f"numbers {style}", [Column(title) for title in head], rows)


def values_table(reading: FeatureReading, outputs: Sequence[int], terms: Terms) -> Table:
    feature, prediction = reading.feature, terms.explanation.prediction
    values, outputs = feature.curve.values, outputs if len(outputs) <= _CLASS_COLUMNS else [feature.lead]
    present = sum(not feature.is_aside(value) for value in values)
    points = list(map(values.index, level_order(feature, most=len(values))))
    if axis_of(feature) != "levels" and present > _TABLE_POINTS + 1:
        points = [*_telling_points(feature.curve.pd[feature.lead][:present]), *points[present:]]
    columns = {}
    for output in outputs:
        curve = feature.curve.pd[output]
        name = prediction.outputs[output].name if len(prediction.outputs) > 1 else "Average"
        columns[name] = [
            terms.level(curve[at], float(np.ptp(feature.curve.pd[feature.lead])), output, False)
            for at in points
        ]
    if terms.is_logarithmic and len(outputs) == 1:
        columns["Relativity"] = [
            terms.factor(feature.curve.pd[outputs[0]][at] - feature.mean_pd[outputs[0]]) for at in points
        ]
    if reading.rating in ("moderate", "high") and len(columns) < _CLASS_COLUMNS:
        columns["Unlikely"] = [f"{feature.dependence.by_value[at]:.0%}" for at in points]
    names = [terms.value(feature.name, values[at]) for at in points]
    head = ["Level" if axis_of(feature) == "levels" else "Value", *columns]
    style = "dense" + " many" * (len(head) > 3)
    return number_table(head, list(zip(names, *columns.values(), strict=True)), style)


def members_table(reading: GroupReading, terms: Terms) -> Table:
    group = reading.group
    curve = group.pd[reading.output] if group.pd else ()
    steps = sorted({int(np.argmin(curve)), int(np.argmax(curve))}) if curve else []
    rows = [
        [
            terms.axis_label(name),
            *(terms.value(name, group.combinations[step][at]) for step in steps),
            terms.size(reading.alone[name]) if name in reading.alone else "–",
        ]
        for at, name in enumerate(group.members)
    ]
    return number_table(
        [
            "Feature",
            *("Curve lowest" if curve[step] == min(curve) else "Curve highest" for step in steps),
            "Shift alone",
        ],
        rows,
        "members",
    )


def strengths_table(review: Review, most: int, with_h2: bool) -> Table:
    explanation, terms, rows = review.explanation, review.terms, list[list[Text]]()
    on_link = bool(explanation.interactions.on_link_scale)
    for pair in judged_interactions(explanation).strengths[:most]:
        output = strongest_output(pair, explanation)
        size = significant(pair.h[output], 2) if on_link else terms.size(pair.h[output])
        if pair.h[output]:
            rows.append(
                [
                    [terms.labels(pair.features), which_output(output, review)],
                    size,
                    *[significant(pair.h2[output], 2)] * with_h2,
                ]
            )
    return number_table(["Pair", "Size of interaction (H)", *["H²"] * with_h2], rows, "short-table")


def _telling_points(curve: Sequence[float]) -> list[int]:
    """Even steps, moved to take in the curve's lowest and highest point, which the sentence may quote."""
    steps = np.linspace(0, len(curve) - 1, _TABLE_POINTS - 1).round().astype(int).tolist()
    kept = {0, len(curve) - 1, int(np.argmin(curve)), int(np.argmax(curve))}
    for extreme in sorted(kept.difference(steps)):
        steps[min((abs(step - extreme), at) for at, step in enumerate(steps) if step not in kept)[1]] = (
            extreme
        )
    return sorted(steps)

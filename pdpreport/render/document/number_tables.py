"""The report's tables of numbers, as text."""

from collections.abc import Sequence

import numpy as np

from pdpreport.render.charts.feature_charts import axis_of
from pdpreport.render.document.blocks import Column, Table
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.together import GroupReading, strongest_output
from pdpreport.review.wording.numbers import percent, rounded, significant
from pdpreport.review.wording.terms import Terms

_TABLE_POINTS = 11
_CLASS_COLUMNS = 3
_STRONGEST = 8
_METRICS = {
    "accuracy": "Accuracy of the likeliest class",
    "auc": "AUC",
    "brier": "Brier score",
    "rmse": "Root mean squared error",
    "r2": "Share of variance explained (R²)",
    "mean_predicted": "Mean prediction",
    "mean_actual": "Mean actual",
}


def number_table(head: Sequence[str], rows: Sequence[Sequence[str]], style: str) -> Table:
    """The first column names the rows, and the others hold numbers."""
    return Table(f"numbers {style}", [Column(title) for title in head], rows)


def values_table(reading: FeatureReading, outputs: Sequence[int], height: float, terms: Terms) -> Table:
    feature, prediction = reading.feature, terms.explanation.prediction
    values, outputs = feature.curve.values, outputs if len(outputs) <= _CLASS_COLUMNS else [feature.lead]
    present = len(values) - (values[-1] is None)
    points = list(range(len(values)))
    if axis_of(feature) != "levels" and present > _TABLE_POINTS + 1:
        points = [*_telling_points(feature.curve.pd[feature.lead][:present]), *points[present:]]
    columns = {}
    for output in outputs:
        curve = feature.curve.pd[output]
        name = prediction.outputs[output].name if len(prediction.outputs) > 1 else "Average"
        columns[name] = [
            terms.level(curve[at], float(np.ptp(feature.curve.pd[feature.lead])), output) for at in points
        ]
    if terms.has_relativities and len(outputs) == 1:
        columns["Relativity"] = [
            terms.factor(feature.curve.pd[outputs[0]][at] - feature.mean_pd[outputs[0]]) for at in points
        ]
    if reading.rating in ("moderate", "high") and len(columns) < _CLASS_COLUMNS:
        columns["Unlikely"] = [f"{feature.dependence.by_value[at]:.0%}" for at in points]
    names = [terms.value(feature.name, values[at]) for at in points]
    head = ["Level" if axis_of(feature) == "levels" else "Value", *columns]
    style = "dense" * (len(names) * 5.5 > height + 12) + " many" * (len(head) > 3)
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
        ["Feature", *(f"At step {step + 1}" for step in steps), "Shift alone"], rows, "members"
    )


def fit_table(terms: Terms) -> Table:
    outputs = terms.explanation.prediction.outputs
    names = {
        output.label: f", {terms.output_name(at)}" for at, output in enumerate(outputs) if len(outputs) > 1
    }
    rows = [
        (_METRICS.get(metric.name, metric.name) + names.get(metric.output or "", ""), _measure(metric.value))
        for metric in terms.explanation.data.fit
    ]
    return number_table(["Measure", "Value"], rows, "fit")


def strengths_table(terms: Terms) -> Table:
    explanation, rows = terms.explanation, []
    for pair in explanation.interactions.strengths[:_STRONGEST]:
        output = strongest_output(pair, explanation)
        which = f" ({explanation.prediction.outputs[output].name})" if len(pair.h) > 1 else ""
        if pair.h[output]:
            rows.append(
                (terms.labels(pair.features) + which, terms.size(pair.h[output]), percent(pair.h2[output]))
            )
    return number_table(["Pair", "H", "H²"], rows, "fit")


def _telling_points(curve: Sequence[float]) -> list[int]:
    """Even steps, moved to take in the curve's lowest and highest point, which the sentence may quote."""
    steps = np.linspace(0, len(curve) - 1, _TABLE_POINTS - 1).round().astype(int).tolist()
    kept = {0, len(curve) - 1, int(np.argmin(curve)), int(np.argmax(curve))}
    for extreme in sorted(kept.difference(steps)):
        steps[min((abs(step - extreme), at) for at, step in enumerate(steps) if step not in kept)[1]] = (
            extreme
        )
    return sorted(steps)


def _measure(value: float) -> str:
    # A near-perfect score must not print as a perfect one.
    if 0.9995 <= value < 1 - 1e-12:
        return "over 0.999"
    return rounded(value, -3) if 0.1 <= abs(value) <= 1 + 1e-12 else significant(value, 3)

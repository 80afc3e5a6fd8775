"""Say in plain words what a feature's curve shows. Every number in a sentence is read off the results."""

import numpy as np

from pdpreport.base.words import capitalised, sentences
from pdpreport.results.explanation import Feature, Prediction
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.shapes import FLAT_BELOW, Shape, Trace, trace
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms


def curve_sentences(reading: FeatureReading, terms: Terms) -> str:
    return sentences(
        headline(reading, terms), opposite_sentence(reading, terms), undrawn_sentence(reading, terms)
    )


def shape_text(reading: FeatureReading, prediction: Prediction) -> str:
    if reading.contrast:
        return "opposite effects"
    feature, shape = reading.feature, reading.shape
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


def headline(reading: FeatureReading, terms: Terms) -> str:
    feature, shape = reading.feature, reading.shape
    curve, name = trace(feature, feature.lead), feature.name
    label, subject = terms.label(name), terms.subject(feature.lead)
    span = float(np.ptp(feature.curve.pd[feature.lead]))
    y = [terms.level(point, span, feature.lead) for point in curve.y]
    x = [terms.amount(name, value) for value in curve.values]
    gap = terms.level(feature.curve.pd[feature.lead][-1], span, feature.lead)
    if shape.name == "unknown":
        return f"The effect of {label} cannot be told, because the model is unsteady."
    if not y:
        return f"{capitalised(subject)} is {gap} when {label} is missing."

    low, high = int(curve.y.argmin()), int(curve.y.argmax())
    stays = f"stays at {y[low]}" if y[low] == y[high] else f"stays between {y[low]} and {y[high]}"
    if len(y) == 1:
        said = f"{capitalised(subject)} is {y[0]} when {label} is {x[0]}."
    elif feature.kind == "categorical" and shape.name == "flat":
        said = f"Across the {len(y)} levels of {label} shown, {subject} {stays}."
    elif len(y) == 2 and shape.name != "flat":
        said = f"{capitalised(subject)} is {y[0]} when {label} is {x[0]}, and {y[1]} when it is {x[1]}."
    elif feature.kind == "categorical":
        among = (
            f"Among the {len(y)} levels shown, {subject}"
            if len(y) < feature.distinct
            else capitalised(subject)
        )
        said = f"{among} runs from {y[low]} when {label} is {x[low]} to {y[high]} when it is {x[high]}."
    else:
        course = stays if shape.name == "flat" else _course(shape, curve, x, y)
        if round(shape.setback, -terms.power(span, feature.lead)):
            course += f", with reversals of up to {terms.level(shape.setback, span, feature.lead)}"
        said = f"As {label} goes from {terms.value(name, curve.values[0])} to {x[-1]}, {subject} {course}."
    if feature.curve.values[-1] is None:
        said += f" When {label} is missing, it is {gap}."
    if terms.has_relativities and shape.name != "flat":
        said += f" From lowest to highest, that multiplies the prediction by {terms.factor(curve.range)}."
    return said


def opposite_sentence(reading: FeatureReading, terms: Terms) -> str:
    contrast, values = reading.contrast, reading.feature.curve.values
    if contrast is None:
        return ""
    start, end = (terms.amount(reading.name, values[at]) for at in (contrast.start, contrast.end))
    return (
        f"The average curve of {terms.label(reading.name)} hides opposite effects: from {start} to {end}, "
        f"the {terms.quantity(contrast.output)} rises for {percent(contrast.share_up)} of rows, by "
        f"{terms.size(contrast.mean_up)} on average, and falls for {percent(contrast.share_down)}, by "
        f"{terms.size(contrast.mean_down)}."
    )


def undrawn_sentence(reading: FeatureReading, terms: Terms) -> str:
    if not reading.beyond:
        return ""
    feature, drawn = reading.feature, reading.feature.curve.pd[reading.feature.lead]
    far = (
        feature.highest
        if feature.highest.pd - max(drawn) >= min(drawn) - feature.lowest.pd
        else feature.lowest
    )
    reached = terms.level(far.pd, feature.highest.pd - feature.lowest.pd, feature.lead)
    return (
        f"The curve goes further at values that are not drawn: it reaches {reached} when "
        f"{terms.label(feature.name)} is {terms.amount(feature.name, far.value)}."
    )


def binned_sentence(feature: Feature, terms: Terms) -> str:
    """Set the binned view beside the curve, and explain a large gap between them."""
    explanation, lead = terms.explanation, feature.lead
    means = [
        each.predicted[lead]
        for each in feature.bins
        if each.rows >= explanation.settings.min_rows and each.role in ("range", "level")
    ]
    curve, yardstick = trace(feature, lead), explanation.prediction.yardstick[lead]
    if len(means) < 2 or not len(curve.y) or explanation.prediction.scale != "response":
        return ""
    extent = max(means) - min(means)
    ends = [terms.level(end, extent, lead) for end in (min(means), max(means))]
    ends += [terms.level(end, curve.range, lead) for end in (curve.y.min(), curve.y.max())]
    thin = any(each.rows < explanation.settings.min_rows for each in feature.bins)
    bins = f"bins of {explanation.settings.min_rows} or more rows" if thin else "the bins"
    said = (
        f"Over {bins}, the mean prediction runs from {ends[0]} to {ends[1]}; the curve above, from "
        f"{ends[2]} to {ends[3]}."
    )
    if abs(extent - curve.range) < max(0.25 * yardstick, 0.5 * min(extent, curve.range)):
        return said
    tails = feature.histogram.share_below + feature.histogram.share_above > 0
    return (
        f"{said} The gap is large because these rows differ in other features too"
        f"{', and the end bins take in the tails' if tails else ''}."
    )


def _course(shape: Shape, curve: Trace, x: list[str], y: list[str]) -> str:
    low, high = int(curve.y.argmin()), int(curve.y.argmax())
    if shape.name == "peak":
        return f"rises from {y[0]} to a peak of {y[high]} at {x[high]}, then falls to {y[-1]}"
    if shape.name == "valley":
        return f"falls from {y[0]} to a low of {y[low]} at {x[low]}, then rises to {y[-1]}"
    if shape.name == "irregular":
        return f"moves up and down, between {y[low]} (at {x[low]}) and {y[high]} (at {x[high]})"
    rises = curve.y[-1] > curve.y[0]
    verb = (
        ("steps up" if rises else "steps down") if shape.name == "step" else ("rises" if rises else "falls")
    )
    course = f"{verb}{' at a steady rate' if shape.name == 'linear' else ''} from {y[0]} to {y[-1]}"
    if shape.mostly is None:
        return course
    start, end = shape.mostly
    if start == 0 or end == len(y) - 1:
        return f"{course}, mostly {f'up to {x[end]}' if start == 0 else f'after {x[start]}'}"
    return f"{course}, mostly between {x[start]} and {x[end]}"

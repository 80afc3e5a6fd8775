"""Say in plain words what a feature's curve shows. Every number in a sentence is read off the results."""

import numpy as np

from pdpreport.base.words import capitalised, listed, sentences
from pdpreport.results.definitions import MOST_LEVELS
from pdpreport.results.explanation import Feature, Prediction
from pdpreport.review.judgements.misses import thin_below, thin_levels
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.shapes import FLAT_BELOW, Shape, Trace, trace
from pdpreport.review.wording.bin_names import bin_text
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms

_FEW_LEVELS = 6


def curve_sentences(reading: FeatureReading, terms: Terms) -> str:
    return sentences(
        headline(reading, terms),
        opposite_sentence(reading, terms),
        undrawn_sentence(reading, terms),
        indirect_sentence(reading, terms),
    )


def shape_text(reading: FeatureReading, prediction: Prediction) -> str:
    if reading.contrast:
        return "opposite effects"
    feature, shape = reading.feature, reading.shape
    noise, flat = prediction.noise[feature.lead], FLAT_BELOW * prediction.yardstick[feature.lead]
    if shape.name == "flat":
        drawn = feature.curve.pd[feature.lead]
        if max(drawn) - min(drawn) > flat:
            return "flat but for codes" if feature.special else "flat unless missing"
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
    drawn, thin = len(curve.y), thin_levels(feature, terms.explanation)
    solid = [at for at, value in enumerate(curve.values) if value not in thin]
    if feature.kind == "categorical" and len(solid) > 1:
        curve = Trace(tuple(curve.values[at] for at in solid), curve.x[solid], curve.y[solid])
    label, subject = terms.label(name), terms.subject(feature.lead)
    span = float(np.ptp(feature.curve.pd[feature.lead]))
    y = [terms.level(point, span, feature.lead) for point in curve.y]
    x = [terms.amount(name, value) for value in curve.values]
    asides = [
        (terms.amount(name, value), terms.level(point, span, feature.lead))
        for value, point in zip(feature.curve.values, feature.curve.pd[feature.lead], strict=True)
        if feature.is_aside(value)
    ]
    if shape.name == "unknown":
        return f"The effect of {label} cannot be told, because the model is unsteady."
    if not y:
        return (
            f"{capitalised(subject)} is "
            f"{listed(f'{level} when {label} is {value}' for value, level in asides)}."
        )

    low, high = int(curve.y.argmin()), int(curve.y.argmax())
    stays = f"stays at {y[low]}" if y[low] == y[high] else f"stays between {y[low]} and {y[high]}"
    which = (
        ("shown" if drawn <= MOST_LEVELS else "tried")
        if len(y) == drawn
        else f"with {thin_below(terms.explanation)} or more rows"
    )
    if len(y) == 1:
        said = f"{capitalised(subject)} is {y[0]} when {label} is {x[0]}."
    elif feature.kind == "categorical" and (shape.name == "flat" or y[low] == y[high]):
        said = f"Across the {len(y)} levels of {label} {which}, {subject} {stays}."
    elif len(y) == drawn == 2 and shape.name != "flat":
        said = f"{capitalised(subject)} is {y[0]} when {label} is {x[0]}, and {y[1]} when it is {x[1]}."
    elif feature.kind == "categorical":
        among = (
            f"Among the {len(y)} levels {which}, {subject}"
            if len(y) < feature.distinct
            else capitalised(subject)
        )
        said = f"{among} runs from {y[low]} when {label} is {x[low]} to {y[high]} when it is {x[high]}."
    else:
        course = stays if shape.name == "flat" else _course(shape, curve, x, y)
        if round(shape.setback, -terms.power(span, feature.lead)):
            is_share = terms.style.format == "percent"
            setback = (
                terms.size(shape.setback) if is_share else terms.level(shape.setback, span, feature.lead)
            )
            course += f", with reversals of up to {setback}"
        said = f"As {label} goes from {terms.quoted(name, curve.values[0])} to {x[-1]}, {subject} {course}."
    if feature.kind == "categorical" and (few := [x[at] for at in {low, high} if curve.values[at] in thin]):
        said += f" Few rows have {listed(sorted(few))}."
    if feature.special:
        said += f" It is {listed((f'{level} for {value}' for value, level in asides), 5)}."
    elif asides:
        said += f" When {label} is missing, it is {asides[0][1]}."
    if terms.is_logarithmic and shape.name != "flat":
        said += f" From lowest to highest, that multiplies the prediction by {terms.factor(curve.range)}."
    return said


def opposite_sentence(reading: FeatureReading, terms: Terms) -> str:
    contrast, values = reading.contrast, reading.feature.curve.values
    if contrast is None:
        return ""
    start, end = (terms.amount(reading.name, values[at]) for at in (contrast.start, contrast.end))
    return (
        f"The average curve of {terms.label(reading.name)} hides opposite effects: from {start} to {end}, "
        f"the {terms.quantity(contrast.output)} rises for {percent(contrast.share_up)} of {terms.rows}, by "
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
        f"The curve goes further at {'rarer levels' if feature.kind == 'categorical' else 'values'} that are "
        f"not drawn: it reaches {reached} when "
        f"{terms.label(feature.name)} is {terms.amount(feature.name, far.value)}."
    )


def binned_sentence(feature: Feature, terms: Terms) -> str:
    least, lead = thin_below(terms.explanation), feature.lead
    bins = [own for own in feature.bins if own.role in ("range", "level") or own.parts]
    means = [own.predicted[lead] for own in bins if own.rows >= least]
    if len(means) < 2:
        return ""
    low, high = (terms.response(end, max(means) - min(means)) for end in (min(means), max(means)))
    which = f"bins of {least} or more rows" if any(own.rows < least for own in feature.bins) else "the bins"
    return f"Over {which}, the mean prediction for real rows runs from {low} to {high}."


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


def indirect_sentence(reading: FeatureReading, terms: Terms) -> str:
    """A flat curve on a column such as sex must not read as proof that its groups are treated alike."""
    feature, least = reading.feature, terms.explanation.settings.min_rows
    levels = [own for own in feature.bins if (own.role == "level" or own.parts) and own.rows >= least]
    is_group = feature.kind == "categorical" or feature.distinct == 2
    if reading.shape.name != "flat" or reading.contrast or not is_group or not 1 < len(levels) <= _FEW_LEVELS:
        return ""
    low, high = (pick(levels, key=lambda each: each.predicted[feature.lead]) for pick in (min, max))
    span = high.predicted[feature.lead] - low.predicted[feature.lead]
    means = [
        f"{terms.response(each.predicted[feature.lead], span)} for {bin_text(feature.name, each, terms)}"
        for each in (low, high)
    ]
    return (
        f"That shows only that it has little direct effect: on real rows, the mean prediction is {means[0]} "
        f"and {means[1]}."
    )

"""What the charts of several features show: associations, groups and pairs."""

import math
from dataclasses import replace

import numpy as np

from pdpreport.base.words import plural
from pdpreport.render.charts import looks
from pdpreport.render.charts.feature_charts import axis_of, frame, positions, titled
from pdpreport.render.charts.specs import Chart, Map, MapAxis, Profile, Series, Swatch
from pdpreport.results.explanation import Feature, Pair, Values
from pdpreport.review.judgements.together import GroupReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.joint import group_sentence, group_title, letter
from pdpreport.review.wording.terms import Terms

MOST_MAPPED = 40
_AS_LINES_UP_TO = 5


def association_chart(review: Review) -> Chart | None:
    """The map of all features or, of many, those that matter most among the dependent ones."""
    associations, terms = review.explanation.associations, review.terms
    names = associations.names
    if len(names) < 2:
        return None
    strength = np.zeros((len(names), len(names)))
    strength[np.tril_indices(len(names), -1)] = np.concatenate(associations.strength)
    strength += strength.T
    clusters = [each for each in review.groups if each.cluster is not None]
    place = {name: at for at, each in enumerate(clusters) for name in each.group.members}
    by_interest = sorted(
        range(len(names)), key=lambda at: (place.get(names[at], len(clusters)), -strength[at].max())
    )
    kept = sorted(by_interest[:MOST_MAPPED])
    values = strength[np.ix_(kept, kept)]
    np.fill_diagonal(values, math.nan)
    inside = {
        letter(number): [at for at, k in enumerate(kept) if names[k] in each.group.members]
        for number, each in enumerate(clusters)
    }
    side = float(np.clip(9 * len(kept), 45, 3.6 * max(len(kept), 22)))
    picture = Map(
        width=min(side + 56, 174),
        height=min(side, 118) + 6,
        across=MapAxis(levels=[str(number + 1) for number in range(len(kept))]),
        up=MapAxis(levels=[f"{terms.label(names[k])} ({number + 1})" for number, k in enumerate(kept)]),
        values=values.tolist(),
        key="unit",
        boxes=[(min(found), max(found), mark) for mark, found in inside.items() if len(found) > 1],
        downwards=True,
    )
    alt = (
        f"Map of the association between every two of {len(kept)} features, with "
        f"{plural(len(picture.boxes), 'cluster')} outlined."
    )
    which = "" if len(kept) == len(names) else f", for {len(kept)} of the {len(names)} features"
    return Chart(picture, alt, f"Association, from 0 (none) to 1 (one fixes the other){which}")


def group_chart(reading: GroupReading, terms: Terms) -> Chart | None:
    group, prediction = reading.group, terms.explanation.prediction
    if not group.pd:
        return None
    has_levels = any(
        isinstance(value, str | bool) for combination in group.combinations for value in combination
    )
    steps = [float(step + 1) for step in range(len(group.combinations))]
    series = [
        Series(looks.SERIES[0], steps, group.pd[reading.output], "point" if has_levels else "marked line")
    ]
    picture = Profile(62, 34, "numeric", series, 0.2 * prediction.yardstick[reading.output])
    alt = (
        f"{group_title(reading)} moved through {len(steps)} typical combinations. "
        f"{group_sentence(reading, terms)}"
    )
    return Chart(
        picture, alt, f"Average {terms.quantity(reading.output)}", "Step through typical combinations"
    )


def pair_chart(pair: Pair, output: int, terms: Terms) -> Chart:
    """Lines where one feature has few values, since heights are easier to compare than shades."""
    features, values = [terms.features[name] for name in pair.features], list(pair.values)
    surface = np.where(pair.supported, pair.pd[output], math.nan)
    few = [len(axis) <= _AS_LINES_UP_TO for axis in values]
    by_level = [axis_of(feature) == "levels" for feature in features]
    if (few[0], by_level[0], -len(values[0])) > (few[1], by_level[1], -len(values[1])):
        features, values, surface = features[::-1], values[::-1], surface.T
    labels = [terms.label(feature.name) for feature in features]
    quantity = f"Average {terms.quantity(output)}"
    alt = f"{quantity} by {labels[0]} and {labels[1]}."
    if any(map(any, pair.supported)):
        low, high = float(np.nanmin(surface)), float(np.nanmax(surface))
        alt += (
            f" Where there is data, it runs from {terms.level(low, high - low, output)} to "
            f"{terms.level(high, high - low, output)}."
        )
    if any(few):
        return _pair_lines(features, values, surface, alt, quantity, terms, output)
    (across, columns), (up, rows) = (
        _pair_axis(feature, axis, terms) for feature, axis in zip(features, values, strict=True)
    )
    height = max(64, 3.0 * len(up.levels) + 30)
    picture = Map(116, min(height, 130), across, up, surface[np.ix_(columns, rows)].tolist(), "steps")
    legend = (
        [(Swatch("masked", replace(looks.ALE, description="grey dots")), "No real rows nearby")]
        if np.isnan(surface).any()
        else []
    )
    return Chart(
        picture,
        alt,
        f"Vertical axis: {terms.axis_label(features[1].name)}. Shade: {quantity[0].lower()}{quantity[1:]}",
        terms.axis_label(features[0].name),
        legend,
    )


def _pair_lines(
    features: list[Feature],
    values: list[Values],
    surface: np.ndarray,
    alt: str,
    quantity: str,
    terms: Terms,
    output: int,
) -> Chart:
    along, by = features
    x, by_level = positions(along, values[0]), axis_of(along) == "levels"
    series = [
        Series(look, x, line.tolist(), "point" if by_level else "marked line" if len(x) <= 12 else "line")
        for look, line in zip(looks.SERIES, surface.T, strict=False)
    ]
    legend = [
        (Swatch(each.form, each.look), f"{terms.label(by.name)}: {terms.amount(by.name, value)}")
        for each, value in zip(series, values[1], strict=True)
    ]
    picture = frame(along, terms, series, [terms.value(along.name, value) for value in values[0]], 52)
    picture = replace(picture, least_span=0.2 * terms.explanation.prediction.yardstick[output])
    return titled(picture, alt, quantity, terms.axis_label(along.name), legend)


def _pair_axis(feature: Feature, values: Values, terms: Terms) -> tuple[MapAxis, list[int]]:
    """The axis, and the order of the values along it."""
    if axis_of(feature) == "levels":
        return MapAxis(levels=[terms.value(feature.name, value) for value in values]), list(
            range(len(values))
        )
    at = np.array(positions(feature, values))
    order = np.argsort(at)
    centres = at[order][~np.isnan(at[order])]
    middles = (centres[:-1] + centres[1:]) / 2
    edges = [2 * centres[0] - middles[0], *middles, 2 * centres[-1] - middles[-1]]
    return MapAxis(
        [float(edge) for edge in edges], feature.kind == "date", ["missing"] * (values[-1] is None)
    ), order.tolist()

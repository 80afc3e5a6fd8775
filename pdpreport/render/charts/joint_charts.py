"""What the charts of several features show: associations, groups and pairs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.words import plural
from pdpreport.render.charts import looks
from pdpreport.render.charts.framing import (
    axis_of,
    framed,
    levels_height,
    overlay_chart,
    positions,
    quantity_title,
    series_of,
    titled,
)
from pdpreport.render.charts.labels import fitted_labels, level_order
from pdpreport.render.charts.specs import HALF, WHOLE, Chart, Map, MapAxis, Profile, Series, Swatch
from pdpreport.results.explanation import Feature, Pair
from pdpreport.results.pieces import Values
from pdpreport.results.positions import position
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
    labels, key = fitted_labels([terms.name(names[k]) for k in kept], 36, lines=1)
    side, margin = (
        float(np.clip(7 * len(kept), 32, 3.3 * max(len(kept), 14))),
        1.45 * max(map(len, labels)) + 22,
    )
    picture = Map(
        width=min(side * (1.1 if len(kept) > 14 else 1) + margin, WHOLE),
        height=max(min(side, 2.9 * len(kept) + 10), 38) + 6,
        across=MapAxis(levels=[str(number + 1) for number in range(len(kept))]),
        up=MapAxis(levels=[f"{label} ({number + 1})" for number, label in enumerate(labels)]),
        values=values.tolist(),
        key="unit",
        boxes=[(min(found), max(found), mark) for mark, found in inside.items() if len(found) > 1],
        downwards=True,
    )
    title = (
        f"Map of the association between every two of {len(kept)} features, with "
        f"{plural(len(picture.boxes), 'cluster')} outlined"
    )
    which = "" if len(kept) == len(names) else f", for {len(kept)} of the {len(names)} features"
    return Chart(picture, title, "", f"Association, from 0 (none) to 1 (one fixes the other){which}", key=key)


def group_chart(reading: GroupReading, review: Review) -> Chart | None:
    """Along the group's leading member where that rises steadily, else by its combinations."""
    group, terms = reading.group, review.terms
    if not group.pd:
        return None
    members = sorted(
        group.members, key=lambda name: review.readings[name].rank if name in review.readings else math.inf
    )
    values = dict(zip(group.members, zip(*group.combinations, strict=True), strict=True))
    words = (
        f"{group_title(reading)} moved through {len(group.combinations)} typical combinations",
        group_sentence(reading, terms),
    )
    curve, quantity = group.pd[reading.output], quantity_title(terms, reading.output)
    for feature in (terms.features[name] for name in members if name in terms.features):
        steps = np.diff(positions(feature, values[feature.name]))
        is_on_axis = axis_of(feature) != "levels" and not any(map(feature.is_aside, values[feature.name]))
        if is_on_axis and ((steps > 0).all() or (steps < 0).all()):
            chart = framed(
                feature,
                terms,
                [series_of(feature, looks.SERIES[0], values[feature.name], curve)],
                (HALF, 30),
                reading.output,
            )
            return titled(
                chart, *words, quantity, f"{terms.axis_label(feature.name)}, with the others moved along"
            )
    named = members[:2]
    labels, key = fitted_labels(
        [", ".join(terms.value(name, values[name][at]) for name in named) for at in range(len(curve))], 36
    )
    series = [Series(looks.SERIES[0], list(map(float, range(len(curve)))), curve, "point")]
    least = 0.2 * review.explanation.prediction.yardstick[reading.output]
    picture = Profile(
        HALF, levels_height(labels, 30), "levels", series, least, levels=labels, style=terms.style
    )
    return Chart(
        picture,
        *words,
        ", ".join(map(terms.axis_label, named)) + ", with the others moved along" * (len(members) > 2),
        quantity,
        key=key,
    )


def pair_chart(pair: Pair, output: int, terms: Terms) -> Chart:
    """Lines where one feature has few values, since heights are easier to compare than shades."""
    features, values = [terms.features[name] for name in pair.features], list(pair.values)
    surface = np.where(pair.supported, pair.pd[output], math.nan)
    few = [len(axis) <= _AS_LINES_UP_TO for axis in values]
    by_level = [axis_of(feature) == "levels" for feature in features]
    if (few[0], by_level[0], -len(values[0])) > (few[1], by_level[1], -len(values[1])):
        features, values, surface = features[::-1], values[::-1], surface.T
    title, shows = (
        f"Average {terms.quantity(output)} by {' and '.join(terms.name(each.name) for each in features)}",
        "",
    )
    if any(map(any, pair.supported)):
        low, high = float(np.nanmin(surface)), float(np.nanmax(surface))
        shows = (
            f"Where there is data, it runs from {terms.level(low, high - low, output)} to "
            f"{terms.level(high, high - low, output)}."
        )
    if any(few):
        if axis_of(features[0]) != "levels":  # a hole of a point or two would only break the line into scraps
            whole = (
                np.array(pair.pd[output])
                if features[0].name == pair.features[0]
                else np.transpose(pair.pd[output])
            )
            surface = np.where(
                _bridged(
                    ~np.isnan(surface),
                    [
                        math.nan if features[0].is_aside(value) else position(value, features[0].kind)
                        for value in values[0]
                    ],
                ),
                whole,
                math.nan,
            )
        names = (
            f"{terms.name(features[1].name)}: {terms.amount(features[1].name, value)}" for value in values[1]
        )
        curves = [(name, values[0], line.tolist()) for name, line in zip(names, surface.T, strict=True)]
        curves = [curves[at] for at in np.argsort(positions(features[1], values[1]), kind="stable")]
        chart = overlay_chart(features[0], output, curves, terms, title, shows)
        side: dict[str, Any] = {
            "below" if axis_of(features[0]) == "levels" else "above": quantity_title(terms, output)
        }
        return replace(chart, **side)
    (across, columns), (up, rows) = (
        pair_cells(feature, axis, terms) for feature, axis in zip(features, values, strict=True)
    )
    labels, key = fitted_labels([*across.levels, *up.levels], 22, lines=1)
    across, up = (
        replace(across, levels=labels[: len(across.levels)]),
        replace(up, levels=labels[len(across.levels) :]),
    )
    height = max(52, 3.0 * len(up.levels) + (8 if across.edges else 36))
    width = HALF if len(across.levels) <= 10 else WHOLE
    picture = Map(
        width,
        min(height, 200),
        across,
        up,
        surface[np.ix_(columns, rows)].tolist(),
        "steps",
        style=terms.style,
    )
    legend = [(Swatch("masked", replace(looks.ALE, description="grey dots")), "No real rows nearby")]
    above = f"{quantity_title(terms, output)} as shade; upwards, {terms.axis_label(features[1].name)}"
    return Chart(
        picture,
        title,
        shows,
        above,
        terms.axis_label(features[0].name),
        legend * bool(np.isnan(surface).any()),
        key,
    )


def pair_cells(feature: Feature, values: Values, terms: Terms) -> tuple[MapAxis, list[int]]:
    """The axis, and the order of the values along it."""
    if axis_of(feature) == "levels":
        every = level_order(feature, most=len(feature.curve.values))
        in_order = sorted(
            range(len(values)), key=lambda at: every.index(values[at]) if values[at] in every else -1
        )
        return MapAxis(levels=[terms.value(feature.name, values[at]) for at in in_order]), in_order
    names = [terms.value(feature.name, value) for value in values if feature.is_aside(value)]
    at = np.array(positions(feature, values[: len(values) - len(names)]))
    centres = np.sort(at)
    middles = (centres[:-1] + centres[1:]) / 2
    edges = (
        [2 * centres[0] - middles[0], *middles, 2 * centres[-1] - middles[-1]]
        if len(at) > 1
        else [*(at - 0.5), *(at + 0.5)]
    )
    axis = MapAxis(
        list(map(float, edges)), feature.kind == "date" and bool(edges), names, terms.style_of(feature.name)
    )
    return axis, [*np.argsort(at).tolist(), *range(len(at), len(values))]


def _bridged(supported: NDArray[np.bool_], places: Sequence[float]) -> NDArray[np.bool_]:
    """(points, lines), with each hole of up to two points filled."""
    order, filled = np.argsort(places)[: np.isfinite(places).sum()], supported.copy()
    for line, column in enumerate(supported[order].T):
        for before, after in pairwise(np.flatnonzero(column)):
            filled[order[before:after], line] |= after - before <= 3
    return filled

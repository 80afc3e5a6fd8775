"""The charts of features that vary together."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pdpreport.base.words import letter, plural
from pdpreport.render.blocks import HALF_WIDTH, PAGE_WIDTH, Chart, number_table
from pdpreport.results.explanation import Cells
from pdpreport.results.positions import position
from pdpreport.topics import axes
from pdpreport.topics.curves.readings import FeatureReading
from pdpreport.topics.dependence.groups import GroupReading
from pdpreport.topics.dependence.words import group_sentence
from pdpreport.topics.labels import Labels
from pdpreport.topics.maps import MapAxis, draw_map, map_values
from pdpreport.topics.review import Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_MAPPED = 40


def association_chart(review: Review) -> Chart | None:
    """The map of all features or, of many, those that matter most among the dependent ones."""
    associations, labels = review.explanation.associations, review.labels
    names, clusters = (
        associations.names,
        [one.group.members for one in review.groups if one.cluster is not None],
    )
    if len(names) < 2:
        return None
    strength = np.zeros((len(names), len(names)))
    strength[np.tril_indices(len(names), -1)] = np.concatenate(associations.strength)
    strength += strength.T
    place = {name: at for at, members in enumerate(clusters) for name in members}
    by_interest = sorted(
        range(len(names)), key=lambda at: (place.get(names[at], len(clusters)), -strength[at].max())
    )
    kept = sorted(by_interest[:_MOST_MAPPED])
    values = strength[np.ix_(kept, kept)]
    np.fill_diagonal(values, math.nan)
    across = MapAxis(levels=[str(number + 1) for number in range(len(kept))])
    down = MapAxis(levels=[f"{labels.name(names[at])} ({number + 1})" for number, at in enumerate(kept)])
    which = "" if len(kept) == len(names) else f", for {len(kept)} of the {len(names)} features"

    def draw(ax: "Axes") -> None:
        mesh = draw_map(
            ax, across, down, values, f"Association, from 0 (none) to 1 (one fixes the other){which}"
        )
        mesh.set_clim(0, 1)
        ax.figure.colorbar(mesh, ax=ax)
        ax.invert_yaxis()
        for number, members in enumerate(clusters):
            if len(inside := [row for row, at in enumerate(kept) if names[at] in members]) > 1:
                low, high = min(inside) - 0.5, max(inside) + 0.5
                ax.plot(
                    [low, high, high, low, low], [low, low, high, high, low], color=axes.ORANGE, linewidth=1
                )
                ax.text(low + 0.5, low + 0.5, letter(number), ha="center", va="center", color=axes.ORANGE)

    title = (
        f"The association between every two of {len(kept)} features, with "
        f"{plural(len(clusters), 'cluster')} outlined"
    )
    side = max(3.6 * len(kept), 34)
    return Chart(
        draw,
        min(side + 66, PAGE_WIDTH),
        side + 14,
        title,
        values=map_values(across, down, values, "{:.2f}".format),
    )


def joint_chart(reading: FeatureReading, labels: Labels) -> Chart | None:
    """Where the real rows lie on a dependent feature and its closest partner."""
    joint = reading.feature.dependence.joint
    if joint is None or reading.rating == "low":
        return None
    partner = reading.feature.dependence.partners[0].name
    across, up = _cells_axis(joint.feature, reading.name, labels), _cells_axis(joint.partner, partner, labels)
    shares = np.array([[share or math.nan for share in column] for column in joint.shares])
    return Chart(
        lambda ax: draw_map(ax, across, up, shares, f"Real rows by {up.title}; darker is more"),
        HALF_WIDTH,
        up.height(across),
        f"Where the real rows lie on {labels.name(reading.name)} and {labels.name(partner)}",
        values=map_values(across, up, shares, "{:.1%}".format),
    )


def group_chart(reading: GroupReading, labels: Labels) -> Chart | None:
    """Along the group's leading member where that rises steadily, else by its combinations."""
    group, output = reading.group, reading.output
    if not group.pd:
        return None
    members = sorted(group.members, key=lambda name: labels.ranks.get(name, math.inf))
    values, curve = (
        dict(zip(group.members, zip(*group.combinations, strict=True), strict=True)),
        group.pd[output],
    )
    title, said = (
        f"{reading.title} moved through {len(curve)} typical combinations",
        group_sentence(reading, labels),
    )
    table = number_table(
        [*map(labels.axis_label, members), axes.quantity_title(labels, output)],
        [
            [*(labels.value(name, values[name][at]) for name in members), labels.exact(point)]
            for at, point in enumerate(curve)
        ],
    )
    for feature in (labels.features[name] for name in members if name in labels.features):
        steps = np.diff(axes.positions(feature, values[feature.name]))
        is_on_axis = axes.axis_of(feature) != "levels" and not any(
            map(feature.is_aside, values[feature.name])
        )
        if is_on_axis and ((steps > 0).all() or (steps < 0).all()):
            curves = [
                ("Together", values[feature.name], curve),
                ("Alone", feature.curve.values, feature.curve.pd[output]),
            ]
            return replace(axes.overlay_chart(feature, output, curves, labels, title, said), values=table)
    first, second = members[0], members[1:2]
    names = [
        " | ".join(axes.short(labels.value(name, values[name][at]), 17) for name in (first, *second))
        for at in range(len(curve))
    ]

    def draw(ax: "Axes") -> None:
        ax.plot(curve, range(len(curve)), "o")
        ax.set_yticks(range(len(curve)), [axes.short(name, 36) for name in names])
        ax.set_ylim(len(curve) - 0.5, -0.5)
        axes.scale_for(curve, labels, output).draw(ax, by_level=True)
        ax.set_title(axes.short(" | ".join(map(labels.name, (first, *second))), 58))
        ax.set_xlabel(axes.short(axes.quantity_title(labels, output), 40))

    return Chart(draw, HALF_WIDTH, 18 + 3.6 * len(curve), title, said, table)


def _cells_axis(cells: Cells, name: str, labels: Labels) -> MapAxis:
    is_date = bool(cells.edges) and isinstance(cells.edges[0], str)
    edges = [position(edge, "date" if is_date else "numeric") for edge in cells.edges]
    levels = [labels.value(name, level) for level in cells.levels]
    return MapAxis(labels.axis_label(name), edges, levels, labels.style_of(name), is_date)

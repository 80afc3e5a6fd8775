"""The section on independence: which curves to read with care, and the joint curves to read instead."""

import numpy as np

from pdpreport.base.words import plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    Card,
    Column,
    Note,
    Paragraph,
    Section,
    Table,
    Text,
    card,
    in_pairs,
    number_table,
    section,
)
from pdpreport.results import definitions
from pdpreport.topics.curves.readings import FeatureReading
from pdpreport.topics.dependence.charts import association_chart, group_chart
from pdpreport.topics.dependence.groups import GroupReading
from pdpreport.topics.dependence.reliability import ALE_GAP_OF_RANGE, ALE_GAP_OF_SPREAD
from pdpreport.topics.dependence.words import group_sentence, share_text, unlikely_example
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

_MOST_CLUSTERS, _MOST_LISTED = 2, 4


def independence_section(review: Review, detail: Detail) -> Section:
    is_full, unmeasured = detail == "full", review.features[0].feature.dependence.unmeasured
    dependent = [reading for reading in review.features if reading.rating in ("moderate", "high")]
    named = [one for one in review.groups if one.cluster is None]
    telling = [one for one in review.groups if one.cluster is not None and one.matters]
    groups = review.groups if is_full else [*named, *telling[: _MOST_CLUSTERS + len(named) % 2]]
    shown = dependent if is_full else [] if groups else dependent[:_MOST_LISTED]
    further = [one for one in telling if one not in groups]
    high = sum(reading.rating == "high" for reading in dependent)
    count, rest = high or len(dependent), len(dependent) - high
    heading = f"{count} of {plural(len(review.features), 'curve')} {'rest' if count > 1 else 'rests'} "
    heading += (
        f"{'heavily' if high else 'partly'} on unlikely "
        f"rows{f', and {rest} more partly' if high and rest else ''}"
    )
    if not dependent:
        heading = (
            "Dependence could not be measured"
            if unmeasured
            else "The inputs are independent enough for the curves"
        )
    said = sentences(
        "Where inputs vary together, changing one alone makes rows unlike any real one, on which the model "
        "was never tested.",
        unmeasured and f"That could not be measured, because {unmeasured}.",
        not dependent
        and not unmeasured
        and f"Here under {percent(definitions.MODERATE_FROM)} of the rows behind each curve are of that "
        "kind.",
        groups and "A joint curve avoids them: it moves a group through combinations that the data has.",
    )
    cards = [_group(reading, review, is_full) for reading in groups]
    return section(
        "Independence",
        heading,
        Paragraph(said),
        shown and _dependent_table(shown, review.labels),
        0 < len(shown) < len(dependent)
        and Note(f"The {len(shown)} most important of them. The overview rates every curve."),
        is_full and association_chart(review),
        cards if is_full else in_pairs(cards),
        further
        and Note(
            sentences(
                *(
                    f"Not drawn: {one.title}, which holds {review.labels.mentions(one.group.members, 5)}."
                    for one in further[:3]
                )
            )
        ),
    )


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    explanation, is_full = review.explanation, detail == "full"
    if explanation.features[0].dependence.unmeasured:
        return {}
    has_ale = any(reading.ale and (is_full or reading.ale.material) for reading in review.features)
    return {
        "Dependence": sentences(
            f"On {plural(explanation.method.dependence_rows, 'row')}, each feature was judged against the "
            f"{definitions.MOST_PARTNERS} at most that tell most about it. Dependence is moderate from "
            f"{percent(definitions.MODERATE_FROM)} unlikely rows, and high from "
            f"{percent(definitions.HIGH_FROM)}.",
            is_full
            and "Association is Cramér’s V on quantile bins, corrected for bias (Bergsma 2013). Two rows "
            "are as far apart as their largest difference in rank on the feature and its partners, so an "
            f"independent feature scores about {percent(definitions.REAL_ROWS_BEYOND)}. A cluster has a "
            f"mean association of {definitions.CLUSTER_FROM} or more, or is a highly dependent feature with "
            "its partners.",
            has_ale
            and "ALE (Apley and Zhu 2020) disagrees where its gap to the curve is "
            f"{percent(ALE_GAP_OF_RANGE)} of the wider range and {percent(ALE_GAP_OF_SPREAD)} of the "
            "predictions’ standard deviation.",
            is_full
            and explanation.groups
            and f"A group’s rows were cut into up to {definitions.GROUP_SLICES} slices along its first "
            "principal component. Each slice’s medians and commonest levels make one combination.",
        )
    }


def _dependent_table(readings: list[FeatureReading], labels: Labels) -> Table:
    columns = [Column("Curve"), Column("Unlikely rows", "number"), Column("Such as")]
    rows: list[list[Text]] = []
    for reading in readings:
        partners = labels.mentions(partner.name for partner in reading.feature.dependence.partners)
        example = (
            unlikely_example(reading.feature, labels) or f"rare combinations with {partners or 'others'}"
        )
        rows.append([labels.mention(reading.name), share_text(reading.feature), example])
    return Table(columns, rows)


def _group(reading: GroupReading, review: Review, with_members: bool) -> Card:
    labels, group = review.labels, reading.group
    members = sorted(group.members, key=lambda name: labels.ranks.get(name, len(labels.ranks)))
    said = Paragraph(
        f"It holds {labels.mentions(members, 12 if with_members else 8)}. {group_sentence(reading, labels)}"
    )
    table = with_members and group.pd and _members_table(reading, labels)
    return card(reading.title, group_chart(reading, labels), said, table, anchor=reading.anchor)


def _members_table(reading: GroupReading, labels: Labels) -> Table:
    group, curve = reading.group, reading.group.pd[reading.output]
    ends = [group.combinations[int(step)] for step in (np.argmin(curve), np.argmax(curve))]
    rows = [
        [
            labels.axis_label(name),
            *(labels.value(name, end[at]) for end in ends),
            labels.size(reading.alone[name]) if name in reading.alone else "–",
        ]
        for at, name in enumerate(group.members)
    ]
    return number_table(["Feature", "Where the curve is lowest", "Where it is highest", "Shift alone"], rows)

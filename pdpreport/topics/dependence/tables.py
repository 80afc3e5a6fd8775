"""The tables of ALE and of groups."""

from pdpreport.topics import tidy
from pdpreport.topics.review import Review
from pdpreport.topics.tidy import Rows, tidy_table


@tidy_table(
    "ale",
    "Accumulated local effects: curves from small moves of real rows.",
    feature=tidy.FEATURE,
    output=tidy.OUTPUT,
    value=tidy.VALUE,
    ale=("curve", "ALE there, shifted to have the curve's mean."),
)
def ale(review: Review) -> Rows:
    for feature in review.explanation.features:
        if feature.ale:
            for output, points in zip(review.labels.outputs, feature.ale.ale, strict=True):
                for value, point in zip(feature.ale.values, points, strict=True):
                    yield feature.name, output, tidy.cell(value, feature.kind), point


@tidy_table(
    "groups",
    "Features moved together through typical combinations.",
    group=("plain", "The cluster, or the group that was named."),
    output=tidy.OUTPUT,
    step=("count", "The number of the combination."),
    feature=tidy.FEATURE,
    value=tidy.VALUE,
    pd=tidy.PD,
)
def groups(review: Review) -> Rows:
    kinds = {feature.name: feature.kind for feature in review.explanation.features}
    for reading in review.groups:
        group = reading.group
        for output, points in zip(review.labels.outputs, group.pd, strict=False):
            for step, (combination, point) in enumerate(
                zip(group.combinations, points, strict=True), start=1
            ):
                for name, value in zip(group.members, combination, strict=True):
                    yield (
                        reading.title,
                        output,
                        step,
                        name,
                        tidy.cell(value, kinds.get(name, "categorical")),
                        point,
                    )

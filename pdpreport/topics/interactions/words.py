"""What features do together, in words."""

from dataclasses import replace
from itertools import compress

import numpy as np

from pdpreport.base.words import listed, sentences
from pdpreport.results.evidence_types import Condition, Region
from pdpreport.results.explanation import Explanation, Feature, Pair
from pdpreport.results.pieces import Curve, Numbers
from pdpreport.results.score_types import MovedGroup
from pdpreport.topics.curves.shapes import MOSTLY, trace
from pdpreport.topics.interactions.strengths import explained_share
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent

_FEW_VALUES = 3  # that a rule names one by one


def scale_of_interactions(explanation: Explanation) -> str:
    """Empty where they are judged on the curves' own scale."""
    names = {"log": "log", "logit": "log-odds"}
    return names.get(explanation.prediction.link, "link") if explanation.interactions.on_link_scale else ""


def explained_sentence(explanation: Explanation) -> str:
    share, rows = explained_share(explanation), explanation.method.interaction_rows
    scale, held = scale_of_interactions(explanation), explanation.interactions.held
    added = (
        sentences(
            "Added up", scale and f"on the {scale} scale", held and f"with {listed(held)} held at one value"
        )
        + ", the curves"
    )
    if not explanation.data.is_steady:
        return ""
    if share is None:
        return (
            f"{f'Apart from {listed(held)}, the' if held else 'The'} predictions do not vary over the "
            f"{rows:,} rows examined."
        )
    if share == 1:
        return f"{added} give the predictions exactly, on the {rows:,} rows examined."
    is_incomplete = any(column.read and column.column not in held for column in explanation.data.left_out)
    rest = "interactions, and inputs that have no curve here" if is_incomplete else "interactions"
    if share <= 0:
        return (
            f"{added} do no better than a constant at reproducing the predictions: the model lies in {rest}."
        )
    worst = " for the output that they explain least" if explanation.prediction.outputs[1:] else ""
    amount = f"{'about ' if 0.005 <= share < 0.995 else ''}{percent(min(share, 0.999))}"
    return f"{added} explain {amount} of the variance of the predictions{worst}. The rest is due to {rest}."


def rule_text(region: Region | MovedGroup, labels: Labels) -> str:
    first, last, conditions = region.conditions[0], region.conditions[-1], region.conditions
    if first.kind != "categorical" and (first.feature, first.holds) == (last.feature, last.holds):
        conditions = (
            replace(last, takes_gaps=first.takes_gaps and last.takes_gaps),
        )  # the narrower says it all
    joiner = ", and " if any(condition.values[1:] for condition in conditions) else " and "
    return joiner.join(_condition(condition, labels) for condition in conditions)


def course(feature: Feature, points: Numbers, labels: Labels) -> str:
    """How one group's curve runs."""
    curve = trace(replace(feature, curve=Curve(feature.curve.values, (points,))), 0)
    if (
        feature.kind != "categorical"
        and curve.range
        and abs(net := curve.y[-1] - curve.y[0]) >= MOSTLY * curve.range
    ):
        return f"{'rises' if net > 0 else 'falls'} by {labels.size(abs(net))}"
    extent = float(np.ptp(points))
    return (
        f"varies by {labels.size(extent)}"
        if extent > max(labels.explanation.prediction.noise)
        else "does not move"
    )


def _condition(condition: Condition, labels: Labels) -> str:
    name, kind, feature = condition.feature, condition.kind, labels.features.get(condition.feature)

    def is_inside(value: object) -> bool:
        is_met = (
            float(str(value)) <= float(str(condition.values[0]))
            if kind == "numeric"
            else value in condition.values
        )
        return is_met == condition.holds

    known = [value for value in feature.curve.values if not feature.is_aside(value)] if feature else []
    has_all = (
        feature is not None
        and feature.grid in ("levels", "observed")
        and len(known) + len(feature.special) >= feature.distinct
    )
    inside = list(filter(is_inside, known)) if has_all and kind in ("numeric", "categorical") else []
    if 0 < len(inside) <= (1 if kind == "numeric" else _FEW_VALUES):
        said = "is " + listed((labels.amount(name, value, kind) for value in inside), _FEW_VALUES, "or")
    elif kind == "numeric":  # exactly, since it decides which rows are meant
        style, edge = labels.style_of(name), float(str(condition.values[0]))
        digits = next((count for count in range(15) if round(edge, count) == edge), 15)
        said = (
            f"is {'up to' if condition.holds else 'above'} "
            f"{style.with_unit(style.figure(edge, -digits, trim=True))}"
        )
    else:
        words = (
            ("is", "is not")
            if kind == "categorical"
            else ("is up to", "is after" if kind == "date" else "is above")
        )
        said = (
            f"{words[not condition.holds]} "
            f"{listed((labels.amount(name, value, kind) for value in condition.values), 20, 'or')}"
        )
    codes = [
        labels.amount(name, code.value)
        for code in (feature.special if feature else ())
        if is_inside(code.value)
    ]
    return (
        f"{labels.name(name)} {' or '.join([said, *codes, *(['missing'] if condition.takes_gaps else [])])}"
    )


def pair_sentence(pair: Pair, output: int, labels: Labels) -> str:
    """Where one feature's effect is largest, and where smallest, over the cells that have real rows."""
    by = int(len(pair.values[1]) <= len(pair.values[0]))
    lines = np.moveaxis(np.ma.masked_array(pair.pd[output], ~np.array(pair.supported)), by, 0)
    long = [at for at, line in enumerate(lines) if line.count() >= max(2, len(line) / 2)]
    ends = [pick(long, key=lambda at: lines[at].ptp()) for pick in (max, min)] if long else []
    if len(set(ends)) < 2 or (is_shared := ~np.ma.getmaskarray(lines[ends]).any(axis=0)).sum() < 2:
        return ""
    name, along = pair.features[by], labels.features[pair.features[1 - by]]
    values = list(compress(pair.values[1 - by], np.ravel(is_shared)))
    is_ordered = along.kind != "categorical" and not any(map(along.is_aside, values))
    courses = []
    for at, line in zip(ends, lines[ends].data[:, is_shared], strict=True):
        size, net = float(np.ptp(line)), line[-1] - line[0]
        verb = "varies" if not is_ordered or abs(net) < MOSTLY * size else "rises" if net > 0 else "falls"
        where = f"{labels.mention(name)} is {labels.amount(name, pair.values[by][at])}"
        courses.append(f"{verb} by {labels.size(size if verb == 'varies' else abs(net))} where {where}")
    over = f"Over the values of {labels.mention(along.name)} that both have"
    if is_ordered:
        over = (
            f"As {labels.mention(along.name)} goes from {labels.quoted(along.name, values[0])} to "
            f"{labels.amount(along.name, values[-1])}"
        )
    return f"{over}, the prediction {', and '.join(courses)}."

"""The tables of who is affected."""

import math

from pdpreport.results.score_types import Affected
from pdpreport.topics import tidy
from pdpreport.topics.interactions.words import rule_text
from pdpreport.topics.review import Review
from pdpreport.topics.score.tables import MEANS, OTHER
from pdpreport.topics.tidy import Meaning, Rows, tidy_table

_WHOSE: dict[str, Meaning] = {"name": tidy.NAME, "other": OTHER, "output": tidy.OUTPUT}
_OTHER_PREDICTED: Meaning = ("response", "The other model's mean prediction.")


@tidy_table(
    "row_changes",
    "How far the rows' predictions lie from another model's.",
    **_WHOSE,
    quantile=("plain", "The share of the weight with a change up to this one."),
    change=("response", "The model's prediction less the other's."),
    ratio=("ratio", "For counts and amounts, the same quantile of the one over the other."),
)
def row_changes(review: Review) -> Rows:
    for affected in review.explanation.affected:
        for quantile in affected.quantiles:
            yield *_whose(affected, review), quantile.level, quantile.change, _number(quantile.ratio)


@tidy_table(
    "decisions",
    "The rows on each side of the cut-off, for the other model and for this one.",
    name=tidy.NAME,
    other=OTHER,
    before=("plain", "Whether the other model's prediction is at or above the cut-off."),
    after=("plain", "Whether the model's is."),
    rows=tidy.ROWS,
    weight=tidy.WEIGHT,
    actual=(
        "response",
        "Their mean actual. Empty if none is known, or it would give away that of a few rows.",
    ),
    cutoff=("response", "The cut-off."),
)
def decisions(review: Review) -> Rows:
    for affected in review.explanation.affected:
        for cell in affected.decisions:
            figures = cell.rows, cell.weight, _number(cell.actual), affected.cutoff
            yield affected.table, affected.other, cell.before, cell.after, *figures


@tidy_table(
    "affected",
    "How far all rows move, each segment, and the group that moves most.",
    **_WHOSE,
    kind=("plain", "All, segment or group."),
    group=("plain", "The segment's name, or the group's rule."),
    rows=tidy.ROWS,
    weight=tidy.WEIGHT,
    predicted=tidy.PREDICTED,
    other_predicted=_OTHER_PREDICTED,
    far=("plain", "A round change. For counts and amounts, it is a share of the other's prediction."),
    far_share=("share", "The share of the weight that moves further."),
    flipped_share=("share", "The share that gets another decision."),
)
def affected_groups(review: Review) -> Rows:
    for affected in review.explanation.affected:
        parts = [
            ("all", "", affected.movement),
            *(("segment", segment.name, segment.movement) for segment in affected.segments),
        ]
        if group := affected.group:
            parts.append(("group", rule_text(group, review.labels), group.movement))
        for kind, name, movement in parts:
            means = movement.rows, movement.weight, movement.predicted, movement.before
            shares = movement.far_share, _number(movement.flipped_share)
            yield *_whose(affected, review), kind, name or None, *means, affected.far, *shares


@tidy_table(
    "double_lift",
    "For counts and amounts: both models and the actuals, in bands of the one's prediction over the other's.",
    **_WHOSE,
    lower=("ratio", "A round number below the band's ratios."),
    upper=("ratio", "One above them, at which the next band starts."),
    **MEANS,
    other_predicted=_OTHER_PREDICTED,
)
def double_lift(review: Review) -> Rows:
    for affected in review.explanation.affected:
        for band in affected.double_lift:
            means = (getattr(band, column) for column in MEANS)
            yield *_whose(affected, review), band.lower, band.upper, *means, band.before


def _whose(affected: Affected, review: Review) -> tuple[str, str, str]:
    return affected.table, affected.other, review.labels.outputs[affected.output]


def _number(number: float | None) -> float:
    return math.nan if number is None else number

"""Whom another model moves, in words."""

from dataclasses import replace

from pdpreport.base.words import capitalised, sentences
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.explanation import Explanation
from pdpreport.results.score_types import Affected, Movement
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.fit.scores import is_held_out
from pdpreport.topics.fit.words import table_name
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent, power_below, significant
from pdpreport.topics.score.bands import is_baseline


def telling(other: str, explanation: Explanation) -> list[Affected]:
    """On the held-out tables, or else on the main one. The one that moves most comes first."""
    found = [affected for affected in explanation.affected if affected.other == other]
    chosen = [affected for affected in found if is_held_out(affected.table, explanation)]
    return sorted(
        chosen or [affected for affected in found if affected.table == MAIN],
        key=lambda affected: (
            affected.cutoff is None,
            -(affected.movement.flipped_share or 0),
            -affected.movement.far_share,
        ),
    )


def other_name(other: str, explanation: Explanation) -> str:
    return (
        baseline_name(explanation.comparisons[-1], explanation)
        if is_baseline(other, explanation)
        else f"“{other}”"
    )


def on_response_scale(labels: Labels) -> Labels:
    """A row's change is in the prediction's own units, whatever scale the curves are on."""
    prediction = replace(labels.explanation.prediction, scale="response")
    return replace(labels, explanation=replace(labels.explanation, prediction=prediction))


def rows_name(affected: Affected, explanation: Explanation) -> str:
    """As in "the 400 “held out” rows"."""
    name = (
        table_name(affected.table, explanation)
        .removeprefix("the ")
        .replace("main table", "rows of the main table")
    )
    return f"the {affected.movement.rows:,} {name}"


def has_both_decisions(affected: Affected) -> bool:
    """Otherwise both models put every row on one side, and the cut-off shows nothing."""
    return len({side for cell in affected.decisions if cell.rows for side in (cell.before, cell.after)}) > 1


def flipped_rows(affected: Affected) -> int:
    return sum(cell.rows for cell in affected.decisions if cell.before != cell.after)


def cutoff_text(cutoff: float, labels: Labels) -> str:
    style = labels.response_style
    return style.with_unit(style.figure(cutoff, power_below(abs(cutoff)) - 5, trim=True))


def far_text(affected: Affected, labels: Labels) -> str:
    return (
        f"{significant(100 * affected.far)}%"
        if affected.is_relative
        else on_response_scale(labels).size(affected.far, trim=True)
    )


def far_clause(affected: Affected, labels: Labels) -> str:
    share = affected.movement.far_share
    return f"{percent(share) if share else 'none'} move by over {far_text(affected, labels)}"


def headline(affected: Affected, labels: Labels) -> str:
    """A clause that follows "against the baseline"."""
    explanation, share, flipped = labels.explanation, affected.movement.far_share, flipped_rows(affected)
    rows = rows_name(affected, explanation)
    if not affected.moved_share:
        return f"none of {rows} moves"
    if has_both_decisions(affected):
        return (
            f"{f'{flipped:,}' if flipped else 'none'} of {rows} {'get' if flipped > 1 else 'gets'} another "
            "decision"
        )
    by_weight = ", by weight," if explanation.data.weight and share else ""
    which = f" for {labels.output_name(affected.output)}" if labels.outputs[1:] else ""
    return (
        f"{percent(share) if share else 'none'} of {rows}{by_weight} move by over "
        f"{far_text(affected, labels)}{which}"
    )


def mean_change(movement: Movement, affected: Affected, labels: Labels) -> str:
    """With its sign."""
    change = movement.predicted - movement.before
    if abs(change) <= 1e-7 * affected.far * (movement.before if affected.is_relative else 1):
        return "0"
    if affected.is_relative:
        size = f"{significant(100 * abs(change) / movement.before, 2)}%"
    else:
        size = on_response_scale(labels).size(abs(change))
    return f"{'+' if change > 0 else '−'}{size}"


def mean_clause(movement: Movement, affected: Affected, labels: Labels) -> str:
    change = mean_change(movement, affected, labels)
    if change == "0":
        return "the mean is unchanged"
    span = max(2 * abs(movement.predicted - movement.before), abs(movement.before) / 10)
    before, after = (labels.response(mean, span) for mean in (movement.before, movement.predicted))
    return f"the mean goes from {before} to {after} ({change})"


def double_lift_sentence(affected: Affected, labels: Labels) -> str:
    bands = affected.double_lift
    if len(bands) < 2:
        return ""
    nearer = sum(abs(band.actual - band.predicted) < abs(band.actual - band.before) for band in bands)
    return sentences(
        capitalised(f"they lie nearer to this model in {nearer} of {len(bands)} bands."),
        not is_held_out(affected.table, labels.explanation) and "No held-out rows confirm that.",
    )

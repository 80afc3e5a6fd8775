"""The section on who is affected, and its line on the first page."""

from pdpreport.base.words import capitalised, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    Block,
    Card,
    Chart,
    Heading,
    Note,
    PageLink,
    Section,
    Table,
    Text,
    card,
    in_pairs,
    lines,
    number_table,
    present,
    section,
    soft,
    strong,
)
from pdpreport.results.definitions import MOVED_GROUP_SHARE
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.score_types import Affected, Decision, Movement
from pdpreport.topics.affected import words
from pdpreport.topics.affected.charts import double_lift_chart, moves_chart
from pdpreport.topics.fit.words import table_name
from pdpreport.topics.interactions.words import rule_text
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review
from pdpreport.topics.score.bands import is_baseline, other_label

ANCHOR = "affected"


def affected_section(review: Review, detail: Detail) -> Section | None:
    shown = _leading(review)[: 1 if detail == "brief" else None]
    if not shown:
        return None
    first, *others = (
        [Heading(_heading(affected, review.labels)), *_page(affected, review.labels, detail)]
        for affected in shown
    )
    heading = _heading(shown[0], review.labels)
    return section("Who is affected", heading, first[1:], *others, anchor=ANCHOR)


def affected_line(review: Review) -> Text:
    """Of the baseline model, or else of the first challenger."""
    return [
        text
        for affected in _leading(review)[:1]
        for text in (
            sentences(f"{_heading(affected, review.labels)}.", _direction(affected)),
            " ",
            PageLink(ANCHOR),
        )
    ]


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    has_group = any(affected.group for affected in _leading(review))
    return {
        "Who is affected": sentences(
            any(affected.bars for affected in _leading(review))
            and "The outermost bars hold all rows beyond them.",
            has_group
            and f"The group has at least {percent(MOVED_GROUP_SHARE)} of the rows. It was found on part of "
            "the rows, and confirmed on the rest.",
        )
    }


def _leading(review: Review) -> list[Affected]:
    others = dict.fromkeys(affected.other for affected in review.explanation.affected)
    return [affected for other in others for affected in words.telling(other, review.explanation)[:1]]


def _heading(affected: Affected, labels: Labels) -> str:
    return (
        f"Against {words.other_name(affected.other, labels.explanation)}, {words.headline(affected, labels)}"
    )


def _page(affected: Affected, labels: Labels, detail: Detail) -> list[Block]:
    explanation, has_decisions = labels.explanation, words.has_both_decisions(affected)
    panels: list[Chart | Card] = present(
        affected.bars and moves_chart(affected, labels),
        has_decisions
        and affected.moved_share
        and card("", _decisions(affected, labels), _withheld(affected, labels)),
        affected.double_lift[1:] and double_lift_chart(affected, labels),
    )
    tables = {other.table for other in words.telling(affected.other, explanation)}
    model = explanation.baseline_model if is_baseline(affected.other, explanation) else None
    known = [notice.message for notice in explanation.data.notices]
    said = lines(
        ("Overall", affected.moved_share and _overall(affected, labels)),
        ("Moves most", _group(affected, labels)),
        ("Actuals", words.double_lift_sentence(affected, labels)),
        ("Cut-off", _cutoff(affected, labels)),
        (
            "Rows",
            len(tables) > 1 and f"Of {len(tables)} held-out tables, the one that changes most is shown.",
        ),
        (
            "Notes",
            model and sentences(*(notice.message for notice in model.notices if notice.message not in known)),
        ),
    )
    return present(in_pairs(panels), said, _breakdown(affected, labels, detail))


def _direction(affected: Affected) -> str:
    before, after = (
        sum(cell.rows for cell in affected.decisions if getattr(cell, side)) for side in ("before", "after")
    )
    return (
        f"Those at or over the cut-off go from {before:,} to {after:,}."
        if words.flipped_rows(affected)
        else ""
    )


def _overall(affected: Affected, labels: Labels) -> str:
    movement = affected.movement
    is_weighted = labels.explanation.data.weight and movement.flipped_share
    return sentences(
        f"From {words.other_name(affected.other, labels.explanation)} to this model, "
        f"{words.mean_clause(movement, affected, labels)}.",
        _direction(affected),
        not affected.bars and f"Fewer than {labels.explanation.settings.min_rows} rows move at all.",
        affected.bars
        and affected.moved_share < 0.9
        and f"The chart leaves out the {percent(1 - affected.moved_share)} that do not move.",
        is_weighted and f"By weight, {percent(movement.flipped_share or 0)} get another decision.",
    )


def _group(affected: Affected, labels: Labels) -> str:
    if affected.group is None:
        return "No group of rows stands out." if affected.moved_share else ""
    movement = affected.group.movement
    return (
        f"Where {rule_text(affected.group, labels)} ({percent(movement.weight / affected.movement.weight)} "
        f"of {labels.rows}), {words.mean_clause(movement, affected, labels)}."
    )


def _cutoff(affected: Affected, labels: Labels) -> str:
    if affected.cutoff is None:
        return ""
    cutoff = words.cutoff_text(affected.cutoff, labels)
    return sentences(
        not words.has_both_decisions(affected) and f"Both models put every row on one side of {cutoff}.",
        affected.other_cutoff is not None
        and f"Both are held to this model’s own {cutoff}, though the other’s is "
        f"{words.cutoff_text(affected.other_cutoff, labels)}.",
    )


def _decisions(affected: Affected, labels: Labels) -> Table:
    cutoff = words.cutoff_text(affected.cutoff or 0, labels)
    actuals = [cell.actual for cell in affected.decisions if cell.actual is not None]
    span = max(actuals, default=0) - min(actuals, default=0)

    def text(cell: Decision) -> Text:
        count = plural(cell.rows, "row")
        actual = "" if cell.actual is None else f"actual {labels.response(cell.actual, span)}"
        if labels.explanation.prediction.classes and cell.actual is not None:
            actual = f"{percent(cell.actual)} {labels.output_name(affected.output)}"
        return [strong(count) if cell.before != cell.after else count, ["\n", soft(actual)] if actual else ""]

    sides, cells = (f"under {cutoff}", f"{cutoff} or more"), list(map(text, affected.decisions))
    name = other_label(affected.other, labels.explanation)
    return number_table(
        [name, *(f"This model:\n{side}" for side in sides)],
        [[capitalised(sides[0]), *cells[:2]], [sides[1], *cells[2:]]],
    )


def _withheld(affected: Affected, labels: Labels) -> Note | None:
    is_scored = any(score.table == affected.table for score in labels.explanation.scores)
    if is_scored and any(cell.rows and cell.actual is None for cell in affected.decisions):
        return Note(
            f"For privacy, outcomes are withheld where under {labels.explanation.settings.min_rows} rows "
            "could be singled out."
        )
    return None


def _breakdown(shown: Affected, labels: Labels, detail: Detail) -> Table | None:
    """The segments, which are of the main table; and in full, every table."""
    explanation = labels.explanation
    tables = [
        affected
        for affected in explanation.affected
        if (affected.other, affected.output) == (shown.other, shown.output)
    ]
    main = next((affected for affected in tables if affected.table == MAIN), shown)
    by, has_decisions = labels.name(str(explanation.settings.by)), words.has_both_decisions(main)
    where = "" if shown is main else f", in {table_name(MAIN, explanation)}"

    def row(name: str, movement: Movement, affected: Affected) -> list[Text]:
        far = f" (over {words.far_text(affected, labels)})" if affected.far != main.far else ""
        figures = [
            f"{movement.rows:,}",
            words.mean_change(movement, affected, labels),
            percent(movement.far_share) + far,
        ]
        return [name, *figures, *([percent(movement.flipped_share or 0)] if has_decisions else [])]

    rows = [row(f"{by}: {segment.name}{where}", segment.movement, main) for segment in main.segments]
    if detail == "full" and tables[1:]:
        rows += [
            row(capitalised(table_name(affected.table, explanation)), affected.movement, affected)
            for affected in tables
        ]
    head = ["Among", "Rows", "Mean change", f"Move by over {words.far_text(main, labels)}"]
    return (
        number_table([*head, *(["Another decision"] if has_decisions else [])], rows)
        if rows and main.moved_share
        else None
    )

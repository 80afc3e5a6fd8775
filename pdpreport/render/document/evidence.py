"""The data, the checks, the changes, and the statistics that carry their own tables."""

from collections import defaultdict
from collections.abc import Sequence

from pdpreport.base.words import capitalised, plural
from pdpreport.config.settings import Value
from pdpreport.render.document.blocks import Box, Column, Heading, Paragraph, Table, Text, box
from pdpreport.render.document.number_tables import fit_table, number_table
from pdpreport.render.document.parts import check_list, facts, link, section, small, which_output
from pdpreport.review.judgements.movement import ChangeReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.claims import checks_sentence
from pdpreport.review.wording.comparisons import origin_sentence, structure_sentences
from pdpreport.review.wording.numbers import significant, value_text


def data_section(review: Review) -> Box:
    explanation, fit = review.explanation, fit_table(review.terms)
    data, rows, target = explanation.data, explanation.method.pd_rows, explanation.prediction.target
    sampled = (
        f"a random sample of {rows:,}; the bins and the fit use every row"
        if rows < data.rows
        else "all of them"
    )
    weights = (
        f"Every average and share is weighted by {data.weight}, which sums to "
        f"{significant(data.total_weight, 6)}."
    )
    actuals = f"Known for {plural(data.rows_with_actual, 'row')}{f', from {target}' if target else ''}."
    by_reason = defaultdict(list)
    for each in data.left_out:
        by_reason[f"{capitalised(each.reason)}."].append(each.column)
    left_out = [(", ".join(columns), reason) for reason, columns in by_reason.items()]
    flatters = "If the model was trained on these rows, the figures flatter it. They are no validation."
    return section(
        "Data",
        "The rows behind the report, and the columns left out",
        facts(
            ("Source", explanation.config.report.data),
            ("Rows", f"{data.rows:,}. The curves average {sampled}."),
            ("Weights", weights if data.weight else "None: every row counts equally."),
            (
                "Actuals",
                actuals
                if data.rows_with_actual
                else "None were given, so the report says nothing about accuracy.",
            ),
            *(("Note", notice.message) for notice in data.notices if notice.code == "note"),
        ),
        fit.rows and box("whole", Heading(3, "Fit on these rows"), small(flatters), fit),
        left_out and Heading(3, "Columns without a curve"),
        left_out and Table("plain", [Column("Column"), Column("Reason")], left_out),
    )


def checks_section(review: Review) -> Box | None:
    lead = (
        f"{checks_sentence(review.checks)} An expectation is judged on the average curve, over the feature’s "
        "whole observed range. The share of rows whose own curve breaks it is for information."
    )
    summary = "What the owner expects of the model, and whether it holds"
    return (
        section("Checks", summary, Paragraph(lead, "lead"), check_list(review.checks))
        if review.checks
        else None
    )


def changes_section(review: Review) -> Box | None:
    comparison = review.explanation.comparison
    if comparison is None:
        return None
    which = f"version {comparison.version}," if comparison.version else "the report"
    structure = structure_sentences(comparison, review.terms, most=40)
    return section(
        "Changes",
        "Differences from the baseline",
        Paragraph(
            f"The baseline is {which} computed on {comparison.created[:10]}. "
            f"{origin_sentence(review.explanation)} "
            "The table compares each curve at the values that the baseline drew. "
            f"{'A larger change beyond them is a finding. ' if comparison.whole else ''}"
            "On the features’ pages the baseline is dashed, or hollow.",
            "lead",
        ),
        [
            Paragraph(each)
            for each in structure or ["No feature or level is known to have been added or removed."]
        ],
        review.changes and _changes_table(review.changes, review),
    )


def statistics_section(review: Review) -> Box | None:
    def text(cell: Value) -> str:
        return significant(cell) if isinstance(cell, float) else value_text(cell, "categorical")

    blocks = [
        box(
            "",
            Heading(3, each.title),
            small(each.note),
            number_table(each.columns, [list(map(text, row)) for row in each.rows], "many"),
        )
        for each in review.explanation.tables.values()
        if each.title
    ]
    return section("Statistics", "Further measures of the model and the data", blocks) if blocks else None


def _changes_table(changes: Sequence[ChangeReading], review: Review) -> Table:
    terms, yardstick = review.terms, review.explanation.prediction.yardstick
    # To the same last digit for all changes of one output, so that a column of them lines up.
    spans = {each.output: min(each.max_change, yardstick[each.output] / 5) for each in reversed(changes)}
    columns = [
        Column("Feature", "name", "long"),
        Column("Largest change", "right", "right medium"),
        Column("At", "right loose", "right"),
        *(Column(title, "right", "right short") for title in ("Was", "Is")),
        Column("Mean change", "right wide-only", "right wide-only medium"),
    ]
    rows: list[list[Text]] = []
    for each in changes:
        name, numbers = each.change.feature, (each.max_change, each.before, each.after, each.mean_change)
        largest, before, after, mean = (
            terms.level(number, spans[each.output], each.output) for number in numbers
        )
        where = [terms.value(name, each.value), before, after] if each.max_change else ["–"] * 3
        rows.append([[link(name, review), which_output(each.output, review)], largest, *where, mean])
    return Table("plain", columns, rows)

"""The checks, the changes since the baseline, and the statistics that carry their own tables."""

from collections.abc import Sequence
from itertools import chain, islice

from pdpreport.base.words import sentences
from pdpreport.config.config_file import Detail
from pdpreport.config.settings import Value
from pdpreport.render.document.blocks import Box, Heading, Paragraph, Table, Text, box
from pdpreport.render.document.number_tables import number_table
from pdpreport.render.document.parts import check_list, link, section, small, which_output
from pdpreport.review.judgements.movement import ChangeReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.comparisons import structure_sentences
from pdpreport.review.wording.numbers import significant, value_text

_MOST_CHANGES = 6


def checks_section(review: Review, detail: Detail) -> Box | None:
    return section("Checks", check_list(review.checks, review)) if review.checks else None


def changes_section(review: Review, detail: Detail) -> Box | None:
    comparison = review.explanation.comparison
    if comparison is None:
        return None
    which = f"version {comparison.version}," if comparison.version else "the report"
    structure = structure_sentences(comparison, review.terms, most=40)
    moved = [each for each in review.changes if each.max_change]
    shown = moved if detail == "full" else moved[:_MOST_CHANGES]
    return section(
        "Changes",
        Paragraph(
            sentences(
                f"The baseline is {which} computed on {comparison.created[:10]}.",
                *structure or ["No feature or level is known to have been added or removed."],
                review.changes and not moved and "No curve has moved at the baseline's grid values.",
            )
        ),
        shown and box("whole" * (len(shown) < 20), _changes_table(shown, review)),
        shown
        and small(
            f"The {len(shown)} largest of {len(moved)} changes,"
            if len(shown) < len(moved)
            else "All changes,",
            "at the baseline's grid values.",
            "The mean change is weighted by the data."
            if shown[0].change.shares
            else "Every value counts equally in the means.",
        ),
    )


def statistics_section(review: Review, detail: Detail) -> Box | None:
    def text(cell: Value) -> str:
        return significant(cell) if isinstance(cell, float) else value_text(cell, "categorical")

    blocks = [
        box(
            "",
            Heading(3, each.title),
            small(each.note),
            number_table(each.columns, [list(map(text, row)) for row in each.rows]),
        )
        for each in review.explanation.tables.values()
        if each.title
    ]
    return section("Statistics", blocks) if blocks else None


def _changes_table(changes: Sequence[ChangeReading], review: Review) -> Table:
    terms, rows = review.terms, list[list[Text]]()
    parts = [(each.max_change, each.level_shift, each.shape_change, each.weighted_change) for each in changes]
    sizes = iter(terms.sizes(chain(*parts), changes[0].output))
    for each in changes:
        name, (largest, *others) = each.change.feature, islice(sizes, 4)
        rows.append(
            [
                [link(name, review), which_output(each.output, review)],
                largest,
                terms.amount(name, each.value),
                *others,
            ]
        )
    return number_table(
        [f"Change{terms.size_unit}", "Largest", "Where", "Level shift", "Change of shape", "Mean"], rows
    )

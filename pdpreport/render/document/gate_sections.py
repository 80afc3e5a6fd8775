"""The checks, the changes since the baseline, and the statistics that carry their own tables."""

from collections.abc import Sequence
from itertools import chain, islice

from pdpreport.base.words import capitalised, sentences
from pdpreport.config.config_file import Detail
from pdpreport.config.settings import Value
from pdpreport.render.charts import looks
from pdpreport.render.charts.framing import overlay_chart
from pdpreport.render.document.blocks import Box, Heading, Paragraph, Table, Text, box
from pdpreport.render.document.number_tables import number_table
from pdpreport.render.document.parts import check_list, link, section, side_by_side, small, which_output
from pdpreport.results.pieces import Metric
from pdpreport.review.judgements.fit import leading_score
from pdpreport.review.judgements.movement import ChangeReading, read_changes
from pdpreport.review.summary import Review
from pdpreport.review.wording.comparisons import baseline_name, structure_sentences
from pdpreport.review.wording.fit_sentences import METRICS, measure
from pdpreport.review.wording.numbers import significant, value_text

_MOST_CHANGES = 6


def checks_section(review: Review, detail: Detail) -> Box | None:
    return section("Checks", check_list(review.checks, review)) if review.checks else None


def changes_section(review: Review, detail: Detail) -> Box | None:
    comparison = review.explanation.comparison
    if comparison is None:
        return None
    which = f"version {comparison.version}," if comparison.version else "the report"
    latest = "latest " if review.explanation.earlier else ""
    structure = structure_sentences(comparison, review.terms, most=40)
    moved = [each for each in review.changes if each.max_change]
    shown = moved if detail == "full" else moved[:_MOST_CHANGES]
    return section(
        "Changes",
        Paragraph(
            sentences(
                f"The {latest}baseline is {which} computed on {comparison.created[:10]}.",
                *structure or ["No feature or level is known to have been added or removed."],
                review.changes and not moved and "No curve has moved at the values compared.",
            )
        ),
        shown and box("whole" * (len(shown) < 20), _changes_table(shown, review)),
        shown
        and small(
            f"The {len(shown)} largest of {len(moved)} changes,"
            if len(shown) < len(moved)
            else "All changes,",
            "over the range that both tables share."
            if comparison.is_whole
            else "at the baseline's grid values.",
            "The mean change is weighted by the data."
            if shown[0].change.shares
            else "Every value counts equally in the means.",
        ),
        review.explanation.earlier and _across_versions(review, detail),
    )


def _across_versions(review: Review, detail: Detail) -> list[Box]:
    """Small steps can add up, so each baseline stands beside the model."""
    explanation, terms, rows = review.explanation, review.terms, list[list[Text]]()
    readings = [read_changes(baseline.judged, explanation.prediction) for baseline in explanation.comparisons]
    for baseline, changes in zip(explanation.comparisons, readings, strict=True):
        worst = next((found for found in changes if found.max_change), None)
        rows.append(
            [
                capitalised(baseline_name(baseline)),
                baseline.created[:10],
                _fit_text(baseline.fit)
                + (", on other rows" if baseline.fit and not baseline.same_actuals else ""),
                terms.size(worst.max_change) if worst else "none",
                link(worst.change.feature, review) if worst else "–",
            ]
        )
    own_fit = next((fit.metrics for fit in explanation.fits if fit.kind == "main"), ())
    rows.append(["This model", explanation.record.created[:10], _fit_text(own_fit), "–", "–"])
    largest: dict[str, int] = {}
    for found in sorted(chain(*readings), key=lambda found: -found.max_change):
        if found.max_change and found.change.feature in terms.features:
            largest.setdefault(found.change.feature, found.output)
    # With more versions than looks, the oldest is kept: it is the furthest back that was validated.
    older = explanation.comparisons[:1] + explanation.comparisons[1:][2 - len(looks.SERIES) :]
    cards = []
    for name, output in islice(largest.items(), None if detail == "full" else 2):
        feature = terms.features[name]
        curves = [
            (capitalised(baseline_name(baseline)), change.values, change.before[output])
            for baseline in reversed(older)
            for change in baseline.changes
            if change.feature == name
        ]
        own = "This model", feature.curve.values, feature.curve.pd[output]
        title = f"The curve of {terms.name(name)} across the versions"
        cards.append(box("", overlay_chart(feature, output, [own, *curves], terms, title)))
    table = number_table(["Version", "Computed", "Fit", "Largest change since", "In"], rows)
    return [box("whole", Heading(3, "Across the versions"), table), *side_by_side(cards)]


def _fit_text(metrics: Sequence[Metric]) -> str:
    score = leading_score(metrics)
    return f"{METRICS[score.name]} {measure(score.value)}" if score else "–"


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

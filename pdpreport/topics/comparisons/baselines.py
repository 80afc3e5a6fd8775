"""The section on what has changed since each baseline."""

from collections.abc import Sequence
from itertools import chain, islice

from pdpreport.base.words import capitalised, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    Block,
    Chart,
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
from pdpreport.results.evidence_types import Fit
from pdpreport.results.pieces import Metric
from pdpreport.topics import axes
from pdpreport.topics.comparisons.changes import ChangeReading, all_changes
from pdpreport.topics.comparisons.words import baseline_name, origin_sentence, structure_sentences
from pdpreport.topics.fit.scores import baseline_metrics, leading_score, table_fits, telling_change
from pdpreport.topics.fit.words import METRICS, measure, table_name
from pdpreport.topics.labels import Labels
from pdpreport.topics.review import Review

_MOST_CHANGES = 6


def changes_section(review: Review, detail: Detail) -> Section | None:
    explanation, labels, baseline = review.explanation, review.labels, review.explanation.comparison
    if baseline is None:
        return None
    moved, name = (
        [reading for reading in review.changes if reading.max_change],
        baseline_name(baseline, review.explanation),
    )
    shown = moved if detail == "full" else moved[:_MOST_CHANGES]
    heading = f"No curve {'has moved since' if review.changes else 'could be compared with'} {name}"
    if moved:
        heading = (
            f"Since {name}, {labels.name(moved[0].change.feature)} moved most, by "
            f"{labels.size(moved[0].max_change)}"
        )
    said = sentences(
        f"The baseline model was tried on {model.pd_rows:,} of the same rows."
        if (model := explanation.baseline_model) and model.pd_rows
        else f"{capitalised(name)} was computed on {baseline.created[:10]}.",
        origin_sentence(explanation),
        *structure_sentences(baseline, labels, most=40),
    )
    note = sentences(
        len(shown) < len(moved) and f"The {len(shown)} largest of {len(moved)} changes.",
        "Each curve was compared over all the values that both versions hold.",
    )
    return section(
        "Changes",
        heading,
        Paragraph(said),
        shown and [changes_table(shown, labels), Note(note)],
        explanation.earlier and _across_versions(review, detail),
    )


def changes_table(changes: Sequence[ChangeReading], labels: Labels) -> Table:
    parts = [(one.max_change, one.level_shift, one.shape_change) for one in changes]
    sizes, rows = iter(labels.sizes(chain(*parts), changes[0].output)), list[list[Text]]()
    for reading in changes:
        name, (largest, *others) = reading.change.feature, islice(sizes, 3)
        which = f" ({labels.output_name(reading.output)})" if labels.outputs[1:] else ""
        rows.append([labels.mention(name) + which, largest, labels.amount(name, reading.value), *others])
    return number_table(
        [f"Change{labels.size_unit}", "Largest", "Where", "Level shift", "Change of shape"], rows
    )


def _across_versions(review: Review, detail: Detail) -> list[Block]:
    """Small steps can add up, so each baseline stands beside the model."""
    explanation, labels, rows = review.explanation, review.labels, list[list[Text]]()
    change = telling_change(explanation)
    table: Fit | None = change[0] if change else next(iter(table_fits(explanation)), None)
    readings = [all_changes(baseline, explanation.prediction) for baseline in explanation.comparisons]
    for baseline, changes in zip(explanation.comparisons, readings, strict=True):
        worst = next((reading for reading in changes if reading.max_change), None)
        same_rows = baseline_metrics(baseline, table, explanation) if table else ()
        fit = _score(same_rows) if same_rows or not baseline.fit else f"{_score(baseline.fit)}, on other rows"
        largest = (
            f"{labels.size(worst.max_change)}, in {labels.mention(worst.change.feature)}" if worst else "none"
        )
        rows.append(
            [capitalised(baseline_name(baseline, review.explanation)), baseline.created[:10], fit, largest]
        )
    rows.append(["This model", explanation.record.created[:10], _score(table.metrics if table else ()), "–"])
    furthest: dict[str, ChangeReading] = {}
    for reading in sorted(chain(*readings), key=lambda reading: -reading.max_change):
        if reading.max_change and reading.change.feature in labels.features:
            furthest.setdefault(reading.change.feature, reading)
    charts = [
        _versions_chart(reading, labels)
        for reading in islice(furthest.values(), None if detail == "full" else 2)
    ]
    fit_title = f"Fit on {table_name(table.name, explanation)}" if table else "Fit"
    summary = number_table(["Version", "Computed", fit_title, "Largest change since"], rows)
    return [card("Across the versions", summary), *in_pairs(charts)]


def _versions_chart(reading: ChangeReading, labels: Labels) -> Chart:
    name, output, baselines = reading.change.feature, reading.output, labels.explanation.comparisons
    # Of too many versions the oldest is kept, since it is the furthest back that was validated.
    drawn = baselines[:1] + baselines[1:][2 - axes.MOST_CURVES :]
    is_recast = any(name in old.recast and reading.change in old.judged for old in baselines)
    curves = [
        (capitalised(baseline_name(baseline, labels.explanation)), change.values, change.before[output])
        for baseline in reversed(drawn)
        for change in baseline.judged
        if change.feature == name and (name in baseline.recast) == is_recast
    ]
    own = "This model", reading.change.values, reading.change.after[output]
    title, mark = (
        f"The curve of {labels.name(name)} across the versions",
        (reading.value, f"Moved by {labels.size(reading.max_change)}"),
    )
    return axes.overlay_chart(labels.features[name], output, [own, *curves], labels, title, mark=mark)


def _score(metrics: Sequence[Metric]) -> str:
    score = leading_score(metrics)
    return f"{METRICS[score.name]} {measure(score.value)}" if score else "–"

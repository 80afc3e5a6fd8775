"""The sections on samples, challengers and segments: the same curves on other rows, or of other models."""

from collections.abc import Sequence
from typing import get_args

from pdpreport.base.words import listed, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    Chart,
    Note,
    Section,
    Table,
    Text,
    card,
    in_pairs,
    lines,
    number_table,
    section,
)
from pdpreport.results.evidence_types import MAIN, ComparedKind
from pdpreport.topics import axes
from pdpreport.topics.comparisons.changes import ChangeReading, by_shape
from pdpreport.topics.comparisons.drift import PSI_MOVED, ComparedReading
from pdpreport.topics.comparisons.words import differing_sentence, moved_sentence
from pdpreport.topics.fit.words import table_name
from pdpreport.topics.numbers import rounded
from pdpreport.topics.review import Review

_MOST_CHARTS = 2
_LINED_UP = "The other curves are moved up or down to the same mean. Rare levels are left out."


def comparison_sections(review: Review, detail: Detail) -> list[Section]:
    by_kind = {
        kind: [one for one in review.compared if one.compared.kind == kind] for kind in get_args(ComparedKind)
    }
    return [_section(kind, readings, review, detail) for kind, readings in by_kind.items() if readings]


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    kinds = {other.kind for other in review.explanation.compared}
    return {
        "Comparisons": sentences(
            "sample" in kinds and f"An input has moved if its PSI is {PSI_MOVED} or more, beyond chance.",
            "challenger" in kinds and "A gap in fit has a paired bootstrap interval.",
            kinds and "A difference in shape leaves out rare levels.",
            "segment" in kinds
            and "A segment’s curve averages its own rows, over the values that they cover.",
        )
    }


def _section(
    kind: ComparedKind, readings: Sequence[ComparedReading], review: Review, detail: Detail
) -> Section:
    prediction, by = review.explanation.prediction, review.explanation.settings.by
    every = by_shape((one for reading in readings for one in reading.changes), prediction)
    changed = [one for one in every if one.shape_change and (kind != "segment" or one.change.feature != by)]
    differing = {one.change.feature for reading in readings for one in reading.differing}
    # Curves that lie on one another show nothing.
    drawn = changed if detail == "full" else changed[:_MOST_CHARTS] if differing else []
    charts = [_chart(kind, worst, readings, review) for worst in drawn]
    return section(
        f"{kind.capitalize()}s",
        _heading(kind, readings, differing, review),
        lines(*((reading.compared.name, _said(reading, review)) for reading in readings)),
        detail == "full" and _table(readings, review),
        charts and card("Where the shapes differ most", *in_pairs(charts), Note(_LINED_UP)),
        kind == "sample"
        and Note("This sets the same model on other rows. It does not show that a curve is right."),
    )


def _heading(
    kind: ComparedKind, readings: Sequence[ComparedReading], differing: set[str], review: Review
) -> str:
    name, labels = readings[0].compared.name, review.labels
    whose = {
        "sample": "On the samples" if readings[1:] else f"On {table_name(name, review.explanation)}",
        "challenger": "In the challengers" if readings[1:] else f"In the challenger “{name}”",
        "segment": f"By {labels.name(str(review.explanation.settings.by))}",
    }[kind]
    moved = {one.feature for reading in readings for one in reading.moved}
    if kind == "sample" and not (moved or differing):
        return (
            f"{'The samples' if readings[1:] else f'The “{name}” rows'} have inputs like "
            f"{table_name(MAIN, review.explanation)}"
        )
    shapes = "the curves have like shapes"
    if differing:
        shapes = (
            f"{len(differing)} curves differ in shape"
            if len(differing) > 1
            else f"the curve of {labels.name(*differing)} differs"
        )
    inputs = f"{plural(len(moved), 'input')} moved, {'and' if differing else 'but'} " if moved else ""
    return f"{whose}, {inputs}{shapes}"


def _said(reading: ComparedReading, review: Review) -> str:
    compared, explanation = reading.compared, review.explanation
    if not compared.pd_rows:
        return f"Withheld, with fewer than {explanation.settings.min_rows} rows."
    known = [notice.message for notice in explanation.data.notices]
    is_model = compared.kind == "challenger"
    shift = max((0 - one.level_shift for one in reading.changes), key=abs, default=0)
    return sentences(
        f"{compared.model}." if is_model else f"{plural(compared.rows, 'row')}.",
        compared.kind == "sample" and moved_sentence(reading, review.labels),
        differing_sentence(reading, review.labels),
        reading.differing
        and shift
        and f"In overall level, they differ by up to {review.labels.size(abs(shift))}.",
        compared.also_reads and f"It also reads {listed(compared.also_reads, 8)}.",
        is_model
        and compared.pd_rows < explanation.method.pd_rows
        and f"Both models’ curves here average {compared.pd_rows:,} rows.",
        *(
            notice.message
            for notice in compared.notices
            if notice.code == "note" and notice.message not in known
        ),
    )


def _table(readings: Sequence[ComparedReading], review: Review) -> Table:
    labels, rows = review.labels, list[list[Text]]()
    for reading in readings:
        psi = {one.feature: rounded(one.psi, -2) for one in reading.compared.stability}
        for one in reading.changes:
            name = one.change.feature
            where = labels.amount(name, one.change.values[one.shape_at]) if one.shape_change else "–"
            which = f" ({labels.output_name(one.output)})" if labels.outputs[1:] else ""
            sizes = labels.sizes([0 - one.level_shift, one.shape_change], one.output)
            rows.append(
                [f"{labels.mention(name)}{which}, {reading.compared.name}", *sizes, where, psi.get(name, "–")]
            )
    count = 5 if readings[0].compared.stability else 4
    head = [f"Difference{labels.size_unit}", "Level shift", "Change of shape", "Where", "PSI"]
    return number_table(head[:count], [row[:count] for row in rows])


def _chart(
    kind: ComparedKind, worst: ChangeReading, readings: Sequence[ComparedReading], review: Review
) -> Chart:
    labels, change, output = review.labels, worst.change, worst.output
    feature = labels.features[change.feature]
    found = [
        (reading.compared.name, one)
        for reading in readings
        for one in reading.changes
        if one.change.feature == feature.name
    ]
    found = sorted(found, key=lambda pair: -pair[1].shape_change)[: axes.MOST_CURVES - 1]
    main = table_name(MAIN, review.explanation).removeprefix("the ").capitalize()
    name = {"sample": main, "challenger": "This model", "segment": "All rows"}[kind]
    own = change.values, change.after[output]
    lined_up = [
        (other, one.change.values, [point + one.level_shift for point in one.change.before[output]])
        for other, one in found
    ]
    curves = [(name, *own), *lined_up]
    title = f"The curve of {labels.name(feature.name)}, beside that for {listed(other for other, _ in found)}"
    mark = change.values[worst.shape_at], f"Gap of {labels.size(worst.shape_change)}"
    return axes.overlay_chart(feature, output, curves, labels, title, mark=mark)

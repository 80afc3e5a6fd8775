"""Samples, challengers, segments and refits: each with sentences, a table and charts."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import get_args

import numpy as np

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.charts import looks
from pdpreport.render.charts.framing import overlay_chart
from pdpreport.render.document.blocks import Box, Column, Paragraph, Table, Text, box
from pdpreport.render.document.number_tables import number_table
from pdpreport.render.document.parts import link, section, side_by_side, small, strong, which_output
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import MAIN, Compared, ComparedKind
from pdpreport.review.judgements.beside import ComparedReading
from pdpreport.review.judgements.movement import by_shape
from pdpreport.review.summary import Review
from pdpreport.review.wording.comparisons import (
    differing_sentence,
    legs_sentence,
    level_sentence,
    moved_sentence,
)
from pdpreport.review.wording.fit_sentences import METRICS, challenger_sentences, other_task_sentence
from pdpreport.review.wording.numbers import percent, power_below, rounded

_CHARTS, _ROWS = 4, 6


def comparisons_section(review: Review, detail: Detail) -> Box:
    by_kind = {
        kind: [each for each in review.compared if each.compared.kind == kind]
        for kind in get_args(ComparedKind)
    }
    return box(
        "",
        by_kind["sample"] and _samples(by_kind["sample"], review, detail),
        by_kind["challenger"] and _challengers(by_kind["challenger"], review, detail),
        by_kind["segment"] and _segments(by_kind["segment"], review, detail),
        _refits(review, detail),
    )


def _samples(readings: Sequence[ComparedReading], review: Review, detail: Detail) -> Box:
    terms = review.terms
    said = [
        Paragraph(
            [
                strong(f"{each.compared.name}, {plural(each.compared.rows, 'row')}."),
                " ",
                sentences(
                    differing_sentence(each, terms),
                    level_sentence(each, terms),
                    moved_sentence(each, terms),
                    *_notes(each.compared, review),
                ),
            ]
        )
        for each in readings
    ]
    names = _ranked(
        [*([one.feature for one in each.moved[:2]] for each in readings), _by_shape(readings, review)]
    )
    return section(
        "Samples",
        said,
        _table(readings, names, review, detail),
        _charts(readings, _by_shape(readings, review), review, detail, "Main table"),
    )


def _challengers(readings: Sequence[ComparedReading], review: Review, detail: Detail) -> Box:
    terms, explanation = review.terms, review.explanation
    said = []
    for each in readings:
        compared = each.compared
        fewer = (
            compared.pd_rows < explanation.method.pd_rows
            and f"Both models' curves here average {compared.pd_rows:,} rows."
        )
        reads = compared.also_reads and f"It also reads {listed(compared.also_reads, 8)}."
        unlike = [
            other_task_sentence("this challenger", fit.metrics, explanation)
            for fit in explanation.fits
            if (fit.kind, fit.name) == ("challenger", compared.name) and not fit.differences
        ]
        said.append(
            Paragraph(
                [
                    strong(f"{compared.name}: {compared.model}."),
                    " ",
                    sentences(
                        differing_sentence(each, terms),
                        level_sentence(each, terms),
                        reads,
                        fewer,
                        *unlike,
                        *_notes(compared, review),
                    ),
                ]
            )
        )
    names = _by_shape(readings, review)
    return section(
        "Challengers",
        said,
        any(fit.differences for fit in explanation.fits)
        and box("whole", _differences(review), small(*challenger_sentences(explanation))),
        _table(readings, names, review, detail),
        _charts(readings, names, review, detail, "This model"),
    )


def _segments(readings: Sequence[ComparedReading], review: Review, detail: Detail) -> Box:
    terms, settings = review.terms, review.explanation.settings
    shown = [each for each in readings if each.compared.pd_rows]
    withheld = [f"“{each.compared.name}”" for each in readings if not each.compared.pd_rows]
    drawn = sorted(
        sorted(shown, key=lambda each: -each.compared.rows)[: len(looks.SERIES) - 1], key=shown.index
    )
    furthest = max(shown, key=lambda each: each.changes[0].shape_change if each.changes else 0, default=None)
    names = [name for name in _by_shape(shown, review) if name != settings.by]
    rows: list[list[Text]] = []
    for each in (each for each in shown if each.changes):
        worst = each.changes[0]
        shift, shape = terms.sizes([-worst.level_shift, worst.shape_change], worst.output)
        rows.append(
            [each.compared.name, f"{each.compared.rows:,}", link(worst.change.feature, review), shift, shape]
        )
    head = [
        "Segment",
        "Rows",
        "Least alike curve",
        f"Level shift{terms.size_unit}",
        f"Change of shape{terms.size_unit}",
    ]
    return section(
        "Segments",
        Paragraph(
            sentences(
                f"The rows were cut by {terms.label(str(settings.by))}. Each segment's curve averages its "
                "own rows, over the values that they cover.",
                furthest and differing_sentence(furthest, terms),
                withheld and f"Withheld, with fewer than {settings.min_rows} rows: {listed(withheld, 50)}.",
                len(drawn) < len(shown) and f"The charts show the {len(drawn)} largest segments.",
            )
        ),
        rows and number_table(head, rows),
        _charts(drawn, names, review, detail, "All rows"),
    )


def _refits(review: Review, detail: Detail) -> Box | None:
    uncertainty, terms = review.explanation.uncertainty, review.terms
    if uncertainty is None:
        return None
    bands = {band.feature: band for band in uncertainty.bands}
    moving = [
        each
        for each in review.features
        if each.name in bands and bands[each.name].legs and each.shape.name != "flat"
    ]
    shown = moving if detail == "full" else moving[:10]
    reaches = [
        float(np.max(np.subtract(bands[each.name].high, bands[each.name].centred)[each.feature.lead]))
        for each in shown
    ]
    rows: list[list[Text]] = [
        [link(each.name, review), f"± {reach}", legs_sentence(bands[each.name], terms)]
        for each, reach in zip(shown, terms.sizes(reaches), strict=True)
    ]
    columns = [
        Column("Feature", "name", "long"),
        Column(f"Widest band{terms.size_unit}", "right", "right medium"),
        Column("Which turns are real", "spaced", "spaced"),
    ]
    return section(
        "Refits",
        Paragraph(
            sentences(
                f"The model was fitted again {uncertainty.refits} times, each on a random "
                f"{uncertainty.rows:,} of the rows.",
                f"The shaded band on a feature's chart is a {percent(CONFIDENCE)} interval for its shape. "
                "It shows how much another training table would change the curve, and not whether the model "
                "is right.",
                review.explanation.settings.data_role is None
                and "It means that only if these are the training rows.",
            )
        ),
        rows and Table("plain", columns, rows),
        len(shown) < len(moving)
        and small(f"The {len(shown)} most important of {len(moving)} features whose curves move."),
    )


def _notes(compared: Compared, review: Review) -> list[str]:
    """Those that do not just repeat the model's own."""
    said = [notice.message for notice in review.explanation.data.notices]
    return [each.message for each in compared.notices if each.code == "note" and each.message not in said]


def _ranked(lists: Sequence[Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(chain(*lists)))


def _by_shape(readings: Sequence[ComparedReading], review: Review) -> list[str]:
    changes = by_shape((one for each in readings for one in each.changes), review.explanation.prediction)
    ranked = sorted(
        changes, key=lambda each: 0 if each.shape_change else review.readings[each.change.feature].rank
    )
    return [each.change.feature for each in ranked]


def _table(readings: Sequence[ComparedReading], names: Sequence[str], review: Review, detail: Detail) -> Box:
    terms, shown = review.terms, names if detail == "full" else names[: max(_ROWS // len(readings), 2)]
    found = [
        (each, one)
        for name in shown
        for each in readings
        for one in each.changes
        if one.change.feature == name
    ]
    sizes = iter(terms.sizes(chain(*((-one.level_shift, one.shape_change) for _, one in found))))
    rows: list[list[Text]] = []
    for each, one in found:
        name = one.change.feature
        stability = [rounded(own.psi, -2) for own in each.compared.stability if own.feature == name]
        where = terms.amount(name, one.change.values[one.shape_at]) if one.shape_change else "–"
        feature: Text = [
            link(name, review),
            which_output(one.output, review),
            f", {each.compared.name}" * (len(readings) > 1),
        ]
        rows.append([feature, *islice(sizes, 2), where, *stability])
    head = [
        f"Difference{terms.size_unit}",
        "Level shift",
        "Change of shape",
        "Where",
        *["PSI"] * bool(readings[0].compared.stability),
    ]
    note = len(shown) < len(names) and small(
        f"The {len(shown)} of {len(names)} features that differ most in "
        f"{'shape or in PSI' if readings[0].moved else 'shape'}."
    )
    return box("whole" * (len(rows) < 20), number_table(head, rows), note)


def _differences(review: Review) -> Table:
    explanation, rows = review.explanation, list[list[Text]]()
    for each in (
        each
        for fit in explanation.fits
        for each in fit.differences
        if each.output is None or len(explanation.prediction.outputs) < 3
    ):
        is_one_of_several = each.output is not None and len(explanation.prediction.outputs) > 1
        what = capitalised(METRICS[each.metric]) + f" for {each.output}" * is_one_of_several
        power = power_below(max(each.high - each.low, abs(each.model) / 1000) / 10)
        figures = [rounded(number, power) for number in (each.model, each.other, each.low, each.high)]
        rows.append(
            [
                f"{what}, {'main table' if each.table == MAIN else each.table}",
                each.challenger,
                *figures[:2],
                " to ".join(figures[2:]),
            ]
        )
    return number_table(
        [
            "On the same rows",
            "Challenger",
            "This model",
            "Its figure",
            f"{percent(CONFIDENCE)} interval of the gap",
        ],
        rows,
    )


def _charts(
    readings: Sequence[ComparedReading], names: Sequence[str], review: Review, detail: Detail, own: str
) -> list[Box]:
    terms, cards = review.terms, []
    differing = len({one.change.feature for each in readings for one in each.differing})
    for name in names if detail == "full" else names[: _CHARTS if differing > 2 else 2]:
        found = [
            (each.compared.name, one)
            for each in readings
            for one in each.changes
            if one.change.feature == name
        ]
        if not found:
            continue
        worst, feature = (
            max((one for _, one in found), key=lambda one: one.shape_change),
            terms.features[name],
        )
        output, change = worst.output, worst.change
        main = (
            (change.values, change.after[output])
            if len(change.values) == len(feature.curve.values)
            else (feature.curve.values, feature.curve.pd[output])
        )
        curves = [
            (own, *main),
            *((label, one.change.values, one.change.before[output]) for label, one in found),
        ]
        ring = (
            (change.values[worst.shape_at], change.before[output][worst.shape_at])
            if worst.shape_change
            else None
        )
        title = f"The curve of {terms.name(name)}, beside that for {listed(label for label, _ in found)}"
        cards.append(box("", overlay_chart(feature, output, curves, terms, title, ring=ring)))
    rings = [chart.picture.rings for card in cards for chart in card.blocks]  # type: ignore[union-attr]
    return [
        *side_by_side(cards),
        *[box("", small("A red ring marks where the shapes differ most, once the level shift is taken off."))]
        * any(rings),
    ]

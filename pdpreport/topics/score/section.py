"""The score's part of the section on fit."""

from collections.abc import Sequence

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import HALF_WIDTH, Block, Chart, Heading, Note, Row, present
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.explanation import Explanation
from pdpreport.results.score_types import Score
from pdpreport.topics.comparisons.drift import PSI_MOVED
from pdpreport.topics.fit.scores import is_held_out
from pdpreport.topics.fit.words import table_name
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent, rounded
from pdpreport.topics.review import Review
from pdpreport.topics.score.bands import (
    bands_off,
    from_the_top,
    has_lift,
    is_calibrated,
    scored_tables,
    scores_on,
)
from pdpreport.topics.score.charts import calibration_chart, lift_chart

_THIRD_WIDTH = 54.0
_IN_A_ROW, _MOST_OUTPUTS = 3, 6
_TOP = 0.2  # of the rows, about


def score_blocks(review: Review, detail: Detail) -> list[Block]:
    explanation, labels = review.explanation, review.labels
    tables, stability = scored_tables(explanation), _stability_sentence(explanation)
    if not tables:
        return present(stability and Note(stability))
    own = [score for score in explanation.scores if (score.table, score.other) == (tables[0], None)]
    is_one = len(own) == 1
    shown = tables if detail == "full" else tables[: _IN_A_ROW if is_one else 1]
    outputs = [score.output for score in own[: None if detail == "full" else _MOST_OUTPUTS]]
    top = is_one and is_calibrated(explanation) and _top_clause(own[0], labels)
    note = sentences(
        top and f"Of {table_name(tables[0], explanation)}, {top}.",
        is_one and _gini_sentence(tables[0], explanation),
        stability,
        is_calibrated(explanation) and f"The actuals have {percent(CONFIDENCE)} intervals.",
        (len(shown) < len(tables) or len(outputs) < len(own)) and "The full report draws the rest.",
    )
    rows = _by_table(shown, labels) if is_one else _by_output(shown, outputs, labels)
    return present(Heading(_heading(own, labels)), rows, note and Note(note))


def _by_table(tables: Sequence[str], labels: Labels) -> list[Row]:
    explanation, width = labels.explanation, HALF_WIDTH if len(tables) < _IN_A_ROW else _THIRD_WIDTH
    kinds = [calibration_chart, lift_chart] if is_calibrated(explanation) else [lift_chart]
    charts = [
        [
            chart(scores_on(table, 0, explanation), _subject(table, explanation), width, labels)
            for table in tables
        ]
        for chart in kinds
    ]
    return (
        [row for kind in charts for row in _rows(kind)] if tables[1:] else [Row([kind[0] for kind in charts])]
    )


def _by_output(tables: Sequence[str], outputs: Sequence[int], labels: Labels) -> list[Row]:
    explanation, rows = labels.explanation, []
    chart = calibration_chart if is_calibrated(explanation) else lift_chart
    for table in tables:
        where = f", {_subject(table, explanation)}" if tables[1:] else ""
        rows += _rows(
            [
                chart(
                    scores_on(table, output, explanation),
                    labels.output_name(output) + where,
                    _THIRD_WIDTH,
                    labels,
                )
                for output in outputs
            ]
        )
    return rows


def _rows(charts: Sequence[Chart]) -> list[Row]:
    return [Row(charts[at : at + _IN_A_ROW]) for at in range(0, len(charts), _IN_A_ROW)]


def _subject(table: str, explanation: Explanation) -> str:
    return table_name(table, explanation).removeprefix("the ")


def _heading(own: Sequence[Score], labels: Labels) -> str:
    where, bands = (
        table_name(own[0].table, labels.explanation),
        [band for score in own for band in score.bands],
    )
    if is_calibrated(labels.explanation):
        off = len(bands_off(bands))
        if not is_held_out(own[0].table, labels.explanation):
            return f"Calibration on {where}, where the model may look better than it is"
        count = f"{off or 'none'} of {plural(len(bands), 'band')} of the score"
        return f"On {where}, {count} {'lie' if off > 1 else 'lies'} outside the actuals’ interval"
    top = "" if own[1:] else _top_clause(own[0], labels)
    return f"On {where}, {top}" if top else f"The lift on {where}"


def _top_clause(score: Score, labels: Labels) -> str:
    if len(score.bands) < 2 or not has_lift(score.bands):
        return ""
    shares, means = from_the_top(score.bands)
    at = 1 + int(abs(shares[1:] - _TOP).argmin())
    whole = (
        f"all cases of {labels.output_name(score.output)}"
        if labels.explanation.prediction.classes
        else "the actual total"
    )
    return (
        f"the top {percent(shares[at])} by score hold {percent(shares[at] * means[at] / means[0])} of {whole}"
    )


def _gini_sentence(table: str, explanation: Explanation) -> str:
    (_, own), *others = scores_on(table, 0, explanation)
    if own.gini is None:
        return ""
    theirs = listed(
        f"{rounded(score.gini, -3)} for “{name}”" for name, score in others if score.gini is not None
    )
    return f"The Gini is {rounded(own.gini, -3)}{f', against {theirs}' if theirs else ''}."


def _stability_sentence(explanation: Explanation) -> str:
    largest: dict[str, float] = {}
    for shift in sorted(explanation.score_stability, key=lambda shift: -shift.psi):
        largest.setdefault(shift.table, shift.psi)
    said = listed(f"{rounded(psi, -2)} on {table_name(table, explanation)}" for table, psi in largest.items())
    subject = "the scores’ largest PSI" if explanation.prediction.outputs[1:] else "the score’s PSI"
    shifted = (
        f" Above {PSI_MOVED}, that counts as a shift."
        if max(largest.values(), default=0) >= PSI_MOVED
        else ""
    )
    return f"{capitalised(subject)} is {said}.{shifted}" if said else ""

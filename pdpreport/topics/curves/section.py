"""A card for each feature: large for the leading and the flagged, and small for the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdpreport.base.words import listed, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    HALF_WIDTH,
    Block,
    Card,
    Items,
    Lines,
    Note,
    Paragraph,
    Row,
    Section,
    Table,
    Text,
    card,
    feature_anchor,
    in_pairs,
    lines,
    number_table,
    present,
    section,
    strong,
)
from pdpreport.results.definitions import BAND, CONFIDENCE, IMPORTANCE_VALUES
from pdpreport.results.explanation import Explanation
from pdpreport.topics.checks.lines import breaches_shown, check_line
from pdpreport.topics.comparisons.lines import change_line, change_shown
from pdpreport.topics.curves import words
from pdpreport.topics.curves.actuals import actuals_chart, binned_of
from pdpreport.topics.curves.charts import curve_chart
from pdpreport.topics.curves.drawing import Drawing, drawing_of, drawn_outputs, small_drawing
from pdpreport.topics.curves.pooling import POOLED_BELOW
from pdpreport.topics.curves.readings import FeatureReading
from pdpreport.topics.curves.shapes import FLAT_BELOW, TURN_FROM
from pdpreport.topics.curves.view import View, is_blank, pointed_outputs, view_of
from pdpreport.topics.dependence.charts import joint_chart
from pdpreport.topics.dependence.reliability import marked_points
from pdpreport.topics.dependence.words import short_trust, trust_line
from pdpreport.topics.derived.section import derived_card
from pdpreport.topics.derived.words import following_line, formula_line
from pdpreport.topics.fit.lines import actuals_line
from pdpreport.topics.fit.scores import is_held_out
from pdpreport.topics.interactions.lines import groups_line
from pdpreport.topics.labels import Labels
from pdpreport.topics.levels import FEW_EVENTS, counts_events, fewest_rows
from pdpreport.topics.numbers import percent, significant
from pdpreport.topics.review import Review

_LEADING, _MOST_LARGE = 4, 8
_WIDTHS, _WIDTHS_OF_LEVELS = (100.0, 69.0), (86.0, 83.0)  # of a curve, and of the actuals beside it
# So that a page takes two cards with much to say, or three with little.
_TALL, _LOW, _FEW_LINES, _SMALL_HEIGHT = 60.0, 47.0, 2, 27.0
_TABLE_POINTS = 12
# Findings whose evidence has a section of its own, but shows on a large card too.
_FLAGGING = ("actuals-miss", "baseline-change", "change-beyond-chart", "pass-contradicted", "undrawn-effect")


def features_section(review: Review, detail: Detail) -> Section:
    drawn = [reading for reading in review.features if _needs_chart(reading, review)]
    large = {reading.name for reading in drawn} if detail == "full" else _large(drawn, review)
    names = {reading.name for reading in drawn}
    quiet = [reading for reading in review.features if reading.name not in names]
    missed = {
        name for finding in review.raised if finding.code == "actuals-miss" for name in finding.features[:1]
    }
    derived = {
        reading.name: reading
        for reading in review.derived
        if detail == "full" or reading.name in missed or breaches_shown(reading.name, review)
    }
    return section(
        "Features",
        f"How the prediction moves with {'each input' if review.features[1:] else 'its input'}",
        drawn and Note(_guide(review)),
        *(_large_cards(reading, review, detail == "full") for reading in drawn if reading.name in large),
        in_pairs([_small_card(reading, review) for reading in drawn if reading.name not in large]),
        derived_card(review, derived, detail == "full"),
        *(_large_cards(reading, review, detail == "full") for reading in derived.values()),
        _quiet_card([reading for reading in quiet if not reading.is_idle], review),
        _quiet_card([reading for reading in quiet if reading.is_idle], review),
    )


def _needs_chart(reading: FeatureReading, review: Review) -> bool:
    is_pointed_at = breaches_shown(reading.name, review) or change_shown(reading.name, review)
    return bool(is_pointed_at) or not is_blank(view_of(reading, review), review)


def _large(drawn: Sequence[FeatureReading], review: Review) -> set[str]:
    names = [reading.name for reading in drawn]
    needed = [
        reading.name
        for reading in drawn
        if breaches_shown(reading.name, review) or pointed_outputs(reading, review)
    ]
    needed += [check.feature for check in review.checks if check.blocks_release and check.feature in names]
    flagged = [
        finding.features[0]
        for finding in review.raised
        if finding.features
        and (
            finding.code in _FLAGGING
            or (finding.severity != "note" and finding.place == review.anchor(finding.features[0]))
        )
    ]
    checked = [outcome.rule.feature for outcome in review.outcomes]
    wanted = [
        name
        for name in dict.fromkeys([*needed, *names[:2], *flagged, *names[:_LEADING], *checked])
        if name in names
    ]
    count = max(min(len(wanted), _MOST_LARGE), len({*needed, *names[:2]}))
    if len(names) <= _LEADING + 2:
        count = len(names)
    # A lone small card would leave half a row to fill.
    return set(list(dict.fromkeys([*wanted, *names]))[: count + (len(names) - count) % 2])


def _guide(review: Review) -> str:
    explanation = review.explanation

    is_trimmed = any(
        feature.histogram.share_below + feature.histogram.share_above for feature in explanation.features
    )
    return sentences(
        "Each curve is the average prediction with that input set to one value"
        + (", any that are computed from it following," if explanation.derived else "")
        + " and all else as it is"
        + (", over that at the input’s base." if review.labels.is_relative else "."),
        "Grey bars show where the rows lie.",
        any(any(marked_points(feature)) for feature in explanation.features)
        and "Amber marks values at which most of the changed rows are unlikely.",
        is_trimmed and "Rare values are drawn only where they matter.",
        "Each card has its own scale.",
        explanation.uncertainty and "A pale band shows where the curve may lie if the model is refitted.",
        explanation.actuals
        and f"Actuals have {percent(CONFIDENCE)} intervals; hollow ones rest on few cases.",
        explanation.actuals
        and not any(is_held_out(actuals.table, explanation) for actuals in explanation.actuals)
        and "On rows that the model was trained on, agreement says little.",
        review.misses and "A ring marks the worst that is off by more than chance.",
    )


def _large_cards(reading: FeatureReading, review: Review, is_full: bool) -> list[Block]:
    """What only full detail has is in blocks of its own, so that a page can break between them."""
    view, labels = view_of(reading, review), review.labels
    drawing = drawing_of(view, review, is_full)
    undrawn = set(range(len(labels.outputs))) - set(drawn_outputs(view, labels))
    others = sorted({*pointed_outputs(reading, review), *(undrawn if is_full else ())})
    apart = [
        drawing_of(view_of(reading, review, output), review, is_full, is_alone=True) for output in others
    ]
    said = _lines(view, review, len(undrawn - set(others)), is_full)
    charts = _charts(
        drawing, review, _TALL if view.breaches or (said and len(said.lines) > _FEW_LINES) else _LOW
    )
    joint = joint_chart(reading, labels) if is_full else None
    return present(
        card(words.heading(view, labels), charts, said, anchor=feature_anchor(reading.rank)),
        in_pairs(
            [card(words.heading(other.view, labels), curve_chart(other, HALF_WIDTH, _LOW)) for other in apart]
        ),
        is_full and Row(present(card("", _values(drawing)), joint)),
    )


def _lines(view: View, review: Review, undrawn: int, is_full: bool) -> Lines | None:
    reading, name, labels = view.reading, view.name, review.labels
    return lines(
        ("Check", check_line(name, review)),
        ("With it", following_line(name, labels)),
        ("Change", change_line(name, review)),
        ("Model", words.constraint_line(view, review.explanation)),
        ("Rows", words.opposite_line(reading, labels)),
        ("Refits", words.refits_line(view, labels)),
        ("Trust", formula_line(name, labels) or trust_line(reading, labels)),
        ("Actuals", actuals_line(name, review)),
        ("Groups", groups_line(name, review)),
        ("Extremes", words.far_line(view, labels)),
        ("Codes" if reading.feature.special else "Missing", words.aside_line(view, labels)),
        ("Factor", words.factor_line(view, labels)),
        ("Real rows", words.indirect_line(reading, labels)),
        ("Levels", words.thin_line(view, labels)),
        ("Outputs", undrawn and f"Not drawn: {undrawn} more, which it moves less."),
        ("Owner", review.explanation.config.notes(name).comment),
        ("Column", is_full and _facts(reading, labels)),
    )


def _charts(drawing: Drawing, review: Review, height: float) -> Row:
    view, binned = drawing.view, binned_of(drawing.view, review)
    left, right = _WIDTHS_OF_LEVELS if view.ruler.by_level else _WIDTHS
    if binned is None:
        return Row([curve_chart(drawing, left, height)])
    more_rows = (
        int(np.nanmax(binned.places, initial=0)) + 1 - len(view.ruler.slots) if view.ruler.by_level else 0
    )
    drawing = replace(
        drawing, beside=binned.extent if binned.shares_scale else (), more_rows=max(more_rows, 0)
    )
    curve = curve_chart(drawing, left, height)
    return Row([curve, actuals_chart(binned, drawing, right, curve.height)])


def _small_card(reading: FeatureReading, review: Review) -> Card:
    view, labels, name = view_of(reading, review), review.labels, reading.name
    drawing = small_drawing(view, review)
    notes = [
        following_line(name, labels),
        words.change_note(view, labels),
        words.constraint_line(view, review.explanation),
        short_trust(reading, labels),
        reading.feature.special and words.aside_line(view, labels),
        words.indirect_line(reading, labels),
        words.thin_line(drawing.view, labels),
    ]
    said: list[Text] = [[note, " "] for note in notes if note]
    return card(
        words.heading(view, labels, is_brief=True),
        curve_chart(drawing, HALF_WIDTH, _SMALL_HEIGHT),
        said and Note(said),
        lines(("Check", check_line(name, review)), ("Owner", review.explanation.config.notes(name).comment)),
        anchor=feature_anchor(reading.rank),
    )


def _quiet_card(readings: Sequence[FeatureReading], review: Review) -> Card | None:
    if not readings:
        return None
    labels, count, is_idle = review.labels, len(readings), readings[0].is_idle
    verb = (
        f"{'change' if count > 1 else 'changes'} no"
        if is_idle
        else f"hardly {'change' if count > 1 else 'changes'} the"
    )
    names = listed((labels.name(reading.name) for reading in readings), count)
    ranges = {reading.feature.highest.pd - reading.feature.lowest.pd: reading for reading in readings}
    has_one_scale = len(set(review.explanation.prediction.yardstick)) == 1
    size = (
        f"No curve varies by more than about {labels.size(max(ranges))}."
        if not is_idle and has_one_scale
        else ""
    )
    remarks: list[Text] = []
    for reading in readings:
        said = (
            check_line(reading.name, review),
            words.constraint_line(view_of(reading, review), review.explanation),
            words.indirect_line(reading, labels),
            (comment := review.explanation.config.notes(reading.name).comment) and f"Owner: {comment}",
        )
        if any(said):
            remarks.append([strong(f"{labels.name(reading.name)}:"), [[" ", text] for text in said if text]])
    anchors: list[Block] = [Card("", [], feature_anchor(reading.rank)) for reading in readings]
    return card(
        f"{plural(count, 'input')} {verb} {'prediction' if is_idle else 'average prediction'}",
        anchors,
        Paragraph(sentences(f"{names}.", size)),
        remarks and Items(remarks),
    )


def _facts(reading: FeatureReading, labels: Labels) -> str:
    feature, error = reading.feature, reading.feature.spread.sampling_error
    outside = feature.histogram.share_below + feature.histogram.share_above
    facts = [
        f"{reading.name}, rank {reading.rank}",
        f"importance {labels.size(reading.importance)}",
        feature.columns and f"from {len(feature.columns)} one-hot columns",
        feature.missing_share and f"{percent(feature.missing_share)} missing",
        outside and f"{percent(outside)} of {labels.rows} beyond the grid",
        error and f"sampling error up to {labels.size(error)}",
    ]
    return "; ".join(fact for fact in facts if isinstance(fact, str)) + "."


def _values(drawing: Drawing) -> Table:
    """For paper: every level, or even steps along a number with the points that the words quote."""
    view, labels = drawing.view, drawing.labels
    feature = view.feature
    points = dict(zip(feature.curve.values, feature.curve.pd[view.output], strict=True))
    points |= dict(zip(view.values, view.pd[view.output].tolist(), strict=True))
    values = list(dict.fromkeys([*view.values, *points]))
    if not view.ruler.by_level and len(values) > _TABLE_POINTS:
        steps = (
            np.linspace(0, len(view.usual) - 1, min(len(view.usual), _TABLE_POINTS - 4)).round().astype(int)
        )
        kept = {*(view.usual[at] for at in steps), *words.quoted_turns(view), *view.far, *view.asides}
        values = [value for value in values if value in kept]
    columns = {"Curve": [labels.level(points[value], view.span, view.output, False) for value in values]}
    if labels.is_logarithmic:
        columns["Relativity"] = [
            labels.factor(points[value] - feature.mean_pd[view.output]) for value in values
        ]
    if view.reading.rating in ("moderate", "high"):
        shares = dict(zip(feature.curve.values, feature.dependence.by_value, strict=True))
        columns["Unlikely rows"] = [f"{shares[value]:.0%}" if value in shares else "" for value in values]
    names = [labels.value(view.name, value) for value in values]
    return number_table(
        [labels.axis_label(view.name), *columns],
        list(zip(names, *columns.values(), strict=True)),
    )


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    explanation, labels = review.explanation, review.labels
    method, settings, is_full = explanation.method, explanation.settings, detail == "full"
    rows = f"all {plural(method.pd_rows, 'row')}"
    if method.pd_rows < explanation.data.rows:
        rows = f"{method.pd_rows:,} rows drawn at random (seed {settings.seed})"
    events = f" or {FEW_EVENTS} events" if counts_events(explanation) else ""
    notes = {
        "Curves": sentences(
            f"Each input was set to each value of its grid in {rows}, and the",
            f"{'weighted ' if explanation.data.weight else ''}mean prediction taken"
            f"{' on the link scale' if settings.scale == 'link' else ''} (Friedman 2001).",
            labels.is_relative and "A relativity is that mean over the mean at the base.",
            is_full and labels.is_logarithmic and "A relativity is e to the curve’s distance from its mean.",
            method.engine_note,
        ),
        "Grids": _grids(explanation),
        "Headings": is_full
        and sentences(
            f"A heading gives the lows and highs on the grid, without turns under {percent(TURN_FROM)}",
            f"of the range or levels with under {fewest_rows(explanation)} rows{events}.",
            f"A range within {percent(FLAT_BELOW)} of the predictions’ standard deviation is flat.",
        ),
        "Importance": is_full
        and "The standard deviation of the curve over the input’s own distribution, tails and gaps "
        f"included (of many levels, the {IMPORTANCE_VALUES} commonest)."
        + (" That of a relativity is a share of its mean." if labels.is_relative else ""),
        "Spread": is_full
        and sentences(
            f"The own curves of {plural(method.spread_rows, 'row')} were each centred on their mean.",
            f"The dotted lines run along their {100 * BAND[0]:g}th and {100 * BAND[1]:g}th percentiles.",
            f"Up to {settings.ice_lines} of these curves are drawn, as requested."
            if settings.ice_lines
            else "No individual’s curve is drawn or stored.",
        ),
        "Pooled bins": explanation.actuals
        and is_full
        and f"Beside a curve, neighbouring bins are pooled if most have under {POOLED_BELOW} rows. The "
        "interval comes from theirs (Zou and Donner 2008).",
        "Refits": explanation.uncertainty
        and f"The model was fitted again on {explanation.uncertainty.refits} random halves of the rows. The "
        f"{percent(CONFIDENCE)} band is the curve plus or minus Student’s t times the standard deviation of "
        "their centred curves (Molnar et al. 2023). A rise or fall is confirmed if the refits show it too, "
        "beyond their own scatter, allowing for its having been picked as the largest.",
    }
    return {topic: note for topic, note in notes.items() if isinstance(note, str)}


def _grids(explanation: Explanation) -> str:
    settings, features = explanation.settings, explanation.features
    counts = Counter(feature.grid for feature in features)
    between = "between percentiles " + " and ".join(map(significant, settings.percentiles))
    listed_levels = [
        len(feature.histogram.shares)
        for feature in features
        if feature.grid == "levels" and len(feature.histogram.shares) < feature.distinct
    ]
    kinds = {
        "even": f"up to {settings.grid_points} even steps {between}",
        "quantile": f"up to {settings.grid_points} steps of equal data share {between}",
        "observed": "every observed value",
        "sparse": "the value that nearly all rows have, and quantiles of the distinct values",
        "levels": f"the {min(listed_levels)} commonest levels at most" if listed_levels else "every level",
        "given": "the values given in the settings",
        "baseline": "the baseline’s grid",
    }
    return sentences(
        *(f"For {plural(counts[kind], 'input')}, {kinds[kind]}." for kind in sorted(counts)),
        any(feature.curve.values[-1] is None for feature in features) and "Missing is a point of its own.",
        any(feature.special for feature in features)
        and "Each special code is a point and a bin of its own, outside the shape, ALE and any expectation.",
    )

"""What a feature's curve shows, in plain words. Every number is read off the view that its chart draws."""

from itertools import pairwise

import numpy as np

from pdpreport.base.words import capitalised, listed, plural, sentences, unmarked
from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import Leg
from pdpreport.results.explanation import Explanation
from pdpreport.topics.bin_names import bin_text
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.curves.readings import LITTLE, FeatureReading
from pdpreport.topics.curves.shapes import FLAT_BELOW, TURN_FROM, largest_fall
from pdpreport.topics.curves.view import View, unconfirmed_moves, view_of
from pdpreport.topics.labels import Labels
from pdpreport.topics.levels import FEW_EVENTS, counts_events, fewest_rows
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

MOST_MOVES = 3  # that a heading spells out
_MOST_DRIVERS, _FEW_LEVELS, _NAME_LETTERS = 4, 6, 80


def headline(reading: FeatureReading, review: Review) -> str:
    """As in "Loan amount: probability of default falls from 40% to 18%, then rises to 42%"."""
    return heading(view_of(reading, review), review.labels)


def heading(view: View, labels: Labels, is_brief: bool = False) -> str:
    is_plain = is_brief and len(labels.outputs) == 1 and labels.explanation.prediction.scale == "response"
    noun = "prediction" if is_plain else labels.noun(view.output)
    return f"{title_of(view.name, labels)}: {_effect(view, labels, noun, is_brief)}"


def title_of(name: str, labels: Labels) -> str:
    """A column's name keeps its spelling, unless it is plain words."""
    label = labels.name(name)
    is_words = len(label) > 2 and label.split(" ")[0].replace("’", "").replace("'", "").isalpha()
    return capitalised(label) if is_words and label.split(" ")[0].islower() else label


def height_text(view: View, value: Value, labels: Labels, with_unit: bool = True) -> str:
    return labels.level(view.at(value), view.span, view.output, with_unit)


def shape_text(view: View, labels: Labels) -> str:
    """For the overview."""
    reading = view.reading
    if reading.shape == "unknown":
        return "unknown"
    if reading.contrast:
        return "opposite effects"
    if not view.turns:
        if reading.quiet:
            return "no effect" if reading.is_idle else "almost none"
        if aside := _odd_asides(view, labels):
            return "only if missing" if aside == [None] else "only its codes"
        return "only rare values" if view.far else "flat on average"
    if view.ruler.by_level and view.feature.kind == "categorical":
        shape = "by level"
    else:
        verbs = _verbs(view, labels)
        shape = ", then ".join(verbs) if len(verbs) <= 2 else "up and down"
    doubted = len(unconfirmed_moves(view))
    return f"{shape} ({'partly ' if doubted < len(view.turns) - 1 else ''}unconfirmed)" if doubted else shape


def _effect(view: View, labels: Labels, noun: str, is_brief: bool) -> str:
    reading, contrast, prediction = view.reading, view.reading.contrast, labels.explanation.prediction
    if reading.shape == "unknown":
        return "its effect cannot be told, because the model is unsteady"
    if contrast and contrast.output == view.output:
        up, down = percent(contrast.share_up), percent(contrast.share_down)
        return f"{noun} rises for {up} of {labels.rows} and falls for {down}"
    if view.breaches and not view.turns and all(shown.whom != "average" for shown in view.breaches):
        return "almost no effect on average, but single rows move"
    if reading.quiet and not view.breaches:
        return "no effect" if reading.is_idle else "almost no effect"
    asides = [_points(view, [value], labels) for value in _odd_asides(view, labels)[:1]]
    if view.turns:
        course = f"{noun} {_course(view, labels)}{_elsewhere(view)}"
        return "; ".join([course, *asides]) + _doubt(view, labels, is_brief)
    if not view.usual:
        return f"{noun} is {_points(view, list(view.values), labels)}"
    if asides and not view.far:
        return (
            f"{noun} is {asides[0]}, and about {height_text(view, view.usual[0], labels)} at ordinary values"
        )
    differs = view.far or np.ptp(view.heights(view.values)) > 2 * LITTLE * prediction.yardstick[view.output]
    if len(view.usual) == 1:
        rest = (
            f", and differs at {'rare levels' if view.ruler.by_level else 'other values'}" if differs else ""
        )
        return f"{noun} is {_points(view, list(view.usual), labels)}{rest}"
    size = (
        "no effect"
        if np.ptp(view.heights(view.usual)) <= prediction.noise[view.output]
        else "almost no effect"
    )
    return "; ".join([f"{size}, except at rare values", *asides]) if differs else f"{size} on average"


def _course(view: View, labels: Labels) -> str:
    turns = view.turns
    texts = [height_text(view, value, labels) for value in turns]
    if view.ruler.by_level:
        texts = [f"{text} {_when(view, value, labels)}" for text, value in zip(texts, turns, strict=True)]
    if view.feature.kind == "categorical":
        return f"runs from {texts[0]} to {texts[1]}"
    verbs = _verbs(view, labels)
    if len(verbs) > MOST_MOVES:
        ends = (pick(turns, key=view.at) for pick in (min, max))
        low, high = (f"{height_text(view, end, labels)} ({_when(view, end, labels)})" for end in ends)
        return f"moves up and down, between {low} and {high}"
    moves = [f"{verb} to {text}" for verb, text in zip(verbs, texts[1:], strict=True)]
    moves[0] = f"{verbs[0]} from {texts[0]} to {texts[1]}"
    return ", then ".join(filter(None, [", ".join(moves[:-1]), moves[-1]]))


def _verbs(view: View, labels: Labels) -> list[str]:
    """A curve only "rises" if it never falls: neither where it is drawn, nor where a check found it to."""
    moves = np.sign(np.diff(view.heights(view.turns)))
    verbs = ["rises" if move > 0 else "falls" for move in moves]
    if len(verbs) > 1:
        return verbs
    drawn = (
        view.usual
        if view.ruler.by_level
        else tuple(value for value in view.values if value not in view.asides)
    )
    tried = view.name, labels.outputs[view.output], "increasing" if moves[0] > 0 else "decreasing"
    trials = (*labels.explanation.trials, *labels.explanation.constraints)
    against = [trial.violation for trial in trials if (trial.feature, trial.output, trial.expect) == tried]
    setback = max([largest_fall(moves[0] * view.heights(drawn)), *against])
    is_broken = any(against) and any(shown.whom == "average" for shown in view.breaches)
    wavers = setback >= 10.0 ** labels.power(view.span, view.output) / 2
    return [f"mostly {verbs[0]}" if is_broken or wavers else verbs[0]]


def _elsewhere(view: View) -> str:
    """Where the curve passes the numbers of its heading, on evidence too thin to be quoted there."""
    drawn = view.heights(tuple(value for value in view.values if not view.feature.is_aside(value)))
    usual, slack = view.heights(view.turns), TURN_FROM * view.span
    is_lower, is_higher = drawn.min() < usual.min() - slack, drawn.max() > usual.max() + slack
    if not (is_lower or is_higher):
        return ""
    way = "further" if is_lower and is_higher else "lower" if is_lower else "higher"
    return f", and goes {way} at rare {'levels' if view.ruler.by_level else 'values'}"


def _doubt(view: View, labels: Labels, is_brief: bool) -> str:
    """What a reader must know before repeating the heading."""
    if not labels.explanation.data.is_steady:
        return " (from an unsteady model)"
    if view.is_thin:
        return " (on thin evidence)"
    doubted, moves = unconfirmed_moves(view), list(pairwise(view.turns))
    by = "" if is_brief else " by refits"
    if len(doubted) in (0, len(moves)):
        return f" (unconfirmed{by})" if doubted else ""
    kinds = ["rise" if view.at(end) > view.at(start) else "fall" for start, end in moves]
    kind = kinds[moves.index(doubted[0])]
    if len(moves) <= MOST_MOVES and kinds.count(kind) == len(doubted) == 1:
        return f" (the {kind} is unconfirmed{by})"
    return f" (partly unconfirmed{by})"


def change_text(view: View, labels: Labels) -> str:
    change = view.change
    return (
        f"{'Up' if change.after > change.before else 'Down'} {labels.size(change.max_change)}"
        if change
        else ""
    )


def change_note(view: View, labels: Labels) -> str:
    """For a small card."""
    baseline = labels.explanation.comparison
    if not (view.change and baseline):
        return ""
    where = _when(view, view.change.value, labels)
    return f"{change_text(view, labels)} {where} since {baseline_name(baseline, labels.explanation)}."


def _odd_asides(view: View, labels: Labels) -> list[Value]:
    """The codes and the missing value that lie well outside the rest, furthest first, unless thin."""
    solid = [value for value in view.asides if value not in view.thin]
    if not view.usual:
        return solid
    usual, spread = view.heights(view.usual), labels.explanation.prediction.yardstick[view.output]
    gaps = {value: max(usual.min() - view.at(value), view.at(value) - usual.max()) for value in solid}
    least = max(TURN_FROM * float(np.ptp(usual)), FLAT_BELOW * spread)
    return sorted((value for value in solid if gaps[value] > least), key=lambda value: -gaps[value])


def _when(view: View, value: Value, labels: Labels) -> str:
    if value is None:
        return "when missing"
    text = labels.amount(view.name, value)
    text = text if len(text) <= _NAME_LETTERS else f"{text[: _NAME_LETTERS - 10]}…{text[-9:]}"
    if view.feature.kind in ("categorical", "ordered") and text.isdigit():
        return f"at level {text}"
    return f"{'for' if view.feature.kind == 'categorical' or view.feature.is_aside(value) else 'at'} {text}"


def _points(view: View, values: list[Value], labels: Labels) -> str:
    return listed((f"{height_text(view, value, labels)} {_when(view, value, labels)}" for value in values), 6)


def quoted_turns(view: View) -> list[Value]:
    """Those whose heights the heading gives."""
    if len(view.turns) <= MOST_MOVES + 1:
        return list(view.turns)
    ends = {pick(view.turns, key=view.at) for pick in (min, max)}
    return [value for value in view.turns if value in ends]


def description(view: View, labels: Labels) -> str:
    """All that the chart shows of the curve itself, for a reader who has no chart."""
    turns = quoted_turns(view)
    return unmarked(
        sentences(
            f"{heading(view, labels)}.",
            turns and not view.ruler.by_level and f"It is {_points(view, turns, labels)}.",
            opposite_line(view.reading, labels),
            far_line(view, labels),
            aside_line(view, labels),
            factor_line(view, labels),
            indirect_line(view.reading, labels),
        )
    )


def opposite_line(reading: FeatureReading, labels: Labels) -> str:
    contrast, values = reading.contrast, reading.feature.curve.values
    if contrast is None:
        return ""
    start, end = (labels.amount(reading.name, values[at]) for at in (contrast.start, contrast.end))
    return (
        f"From {start} to {end}, the {labels.noun(contrast.output)} rises for {percent(contrast.share_up)} "
        f"of {labels.rows}, by {labels.size(contrast.mean_up)} on average, and falls for "
        f"{percent(contrast.share_down)}, by {labels.size(contrast.mean_down)}. The curve averages that away."
    )


def far_line(view: View, labels: Labels) -> str:
    return f"Where rows are few, it reaches {_points(view, list(view.far), labels)}." if view.far else ""


def aside_line(view: View, labels: Labels) -> str:
    return f"The curve is at {_points(view, list(view.asides), labels)}." if view.asides else ""


def factor_line(view: View, labels: Labels) -> str:
    if not (labels.is_logarithmic and view.turns):
        return ""
    return f"From lowest to highest, that multiplies the prediction by {labels.factor(view.span)}."


def constraint_line(view: View, explanation: Explanation) -> str:
    """The line on its checks speaks of one that is broken, or that the owner wants proved."""
    trials = (trial for trial in explanation.constraints if trial.feature == view.name)
    outcome, declared = (
        next((trial.proof.outcome for trial in trials if trial.proof), None),
        view.feature.declared,
    )
    notes = explanation.config.notes(view.name)
    is_checked = (notes.expect, notes.holds_for, notes.tolerance) == (declared, "any input", 0)
    if not declared or view.breaches or is_checked or outcome == "refuted":
        return ""
    subject = "Moved alone, it" if view.feature.alone else "It"
    return (
        f"{subject} is proved to be {declared} for any input."
        if outcome == "proved"
        else f"{subject} is constrained to be {declared}."
    )


def thin_line(view: View, labels: Labels) -> str:
    """What the hollow points are, and what is left out."""
    explanation, thin = labels.explanation, [value for value in view.values if value in view.thin]
    events = f" or {FEW_EVENTS} events" if counts_events(explanation) else ""
    return sentences(
        view.ruler.by_level and thin and f"Hollow points have under {fewest_rows(explanation)} rows{events}.",
        undrawn_line(view),
    )


def undrawn_line(view: View) -> str:
    feature = view.feature
    shares = dict(zip(feature.histogram.lower, feature.histogram.shares, strict=True))
    hidden = feature.distinct - sum(shares.get(value, 0) > 0 for value in view.ruler.slots)
    return f"Not drawn: {plural(hidden, 'other level')}." if feature.grid == "levels" and hidden > 0 else ""


def refits_line(view: View, labels: Labels) -> str:
    """Which turns of the curve are real."""
    if view.band is None or not view.band.legs:
        return ""
    feature, lead = view.feature, view.feature.lead
    widest = np.subtract(view.band.high[lead], view.band.low[lead]).max()
    if widest <= labels.explanation.prediction.noise[lead] and not all(leg.is_real for leg in view.band.legs):
        return "It has no band because the refits all agree, but not with this curve."

    def named(leg: Leg) -> str:
        start, end = (feature.curve.values[at] for at in (leg.start, leg.end))
        if feature.kind == "categorical":
            return f"the gap between {labels.amount(view.name, start)} and {labels.amount(view.name, end)}"
        move = "rise" if leg.size > 0 else "fall"
        return f"the {move} from {labels.quoted(view.name, start)} to {labels.amount(view.name, end)}"

    def several(legs: list[Leg]) -> str:
        legs = sorted(legs, key=lambda leg: -abs(leg.size))
        names = [named(leg) for leg in sorted(legs[:2], key=lambda leg: leg.start)]
        return listed([*names, *([plural(len(legs) - 2, "smaller move")] if legs[2:] else [])])

    real, doubted = ([leg for leg in view.band.legs if leg.is_real == is_real] for is_real in (True, False))
    return sentences(
        real and f"Confirmed: {several(real)}.", doubted and f"May be noise: {several(doubted)}."
    )


def indirect_line(reading: FeatureReading, labels: Labels) -> str:
    """A flat curve on a column such as sex must not read as proof that its groups are treated alike."""
    if any(found.feature == reading.name for found in labels.explanation.stand_ins):
        return ""  # its check says so
    feature, least = reading.feature, fewest_rows(labels.explanation)
    levels = [own for own in feature.bins if (own.role == "level" or own.parts) and own.rows >= least]
    is_group = feature.kind == "categorical" or feature.distinct == 2
    is_flat = (reading.quiet or reading.shape == "flat") and not reading.contrast
    if not (is_flat and is_group and 1 < len(levels) <= _FEW_LEVELS):
        return ""
    low, high = (pick(levels, key=lambda own: own.predicted[feature.lead]) for pick in (min, max))
    span = high.predicted[feature.lead] - low.predicted[feature.lead]
    if not span:
        return ""
    span = max(span, abs(high.predicted[feature.lead]) / 10)  # a slight gap gets no more digits
    means = [
        f"{labels.response(own.predicted[feature.lead], span)} for {bin_text(feature.name, own, labels)}"
        for own in (low, high)
    ]
    return f"On real rows, where other inputs differ too, the mean prediction is {means[0]} and {means[1]}."


def driver_views(review: Review) -> list[View]:
    """The leading features that have a clear effect on rows enough, and share a scale."""
    views, spreads = list[View](), review.explanation.prediction.yardstick
    for reading in review.features:
        if len(views) == _MOST_DRIVERS or reading.quiet:
            break
        view = view_of(reading, review)
        is_clear = view.turns and not reading.contrast and not view.is_thin
        if is_clear and spreads[view.output] == spreads[(views or [view])[0].output]:
            views.append(view)
    return views


def drivers_heading(review: Review) -> str:
    views, labels = driver_views(review)[:2], review.labels
    if not views:
        return "No input has a clear effect of its own"
    leading = [view for rank, view in enumerate(views, start=1) if view.reading.rank == rank]
    names = [view.name for view in leading or views]
    named = listed([title_of(names[0], labels), *map(labels.name, names[1:])])
    if leading:
        return f"{named} {'matter' if names[1:] else 'matters'} most to the prediction"
    return f"{named} {'have' if names[1:] else 'has'} the clearest effect"

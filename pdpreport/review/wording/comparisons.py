"""What has changed since a counterpart, in words."""

from pdpreport.base.words import listed, plural, sentences
from pdpreport.results.evidence_types import Band, Compared, Leg
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Comparison
from pdpreport.review.judgements.beside import PSI_MOVED, ComparedReading
from pdpreport.review.judgements.doubts import no_longer_drawn
from pdpreport.review.judgements.evidence_rules import unconfirmed
from pdpreport.review.judgements.movement import ChangeReading, any_value
from pdpreport.review.wording.numbers import rounded
from pdpreport.review.wording.terms import Terms


def baseline_name(baseline: Comparison) -> str:
    if baseline.name == "baseline":
        return f"version {baseline.version}" if baseline.version else "the baseline"
    return (
        f"version {baseline.name}"
        if baseline.version and baseline.name.startswith(baseline.version)
        else baseline.name
    )


def change_sentence(reading: ChangeReading, terms: Terms) -> str:
    name = reading.change.feature
    before, after = (
        terms.level(end, reading.max_change, reading.output) for end in (reading.before, reading.after)
    )
    return (
        f"Where {terms.label(name)} is {terms.amount(name, reading.value)}, {terms.subject(reading.output)} "
        f"was {before} in the baseline and is now {after}."
    )


def shape_place(reading: ChangeReading, terms: Terms) -> str:
    name = reading.change.feature
    return f"where {terms.label(name)} is {terms.amount(name, reading.change.values[reading.shape_at])}"


def subject_name(compared: Compared, terms: Terms) -> str:
    if compared.kind == "segment":
        return f"{terms.label(str(terms.explanation.settings.by))} “{compared.name}”"
    return f"the {compared.kind} “{compared.name}”"


def differing_sentence(reading: ComparedReading, terms: Terms) -> str:
    """Which curves differ in shape from the model's on the main table, and where most."""
    compared, differing = reading.compared, reading.differing
    opening = {"sample": "On", "challenger": "In", "segment": "For"}[
        compared.kind
    ] + f" {subject_name(compared, terms)}"
    if not reading.changes or not reading.changes[0].shape_change:
        return f"{opening}, every curve has the same shape."
    worst = reading.changes[0]
    largest = f"{terms.size(worst.shape_change)}, {shape_place(worst, terms)}"
    if not differing:
        return f"{opening}, the largest difference in shape is {largest}."
    names = terms.labels(each.change.feature for each in differing)
    have = (
        f"{len(differing)} curves have another shape ({names})"
        if differing[1:]
        else f"the curve of {names} has another shape"
    )
    return f"{opening}, {have}. The largest gap is {largest}."


def level_sentence(reading: ComparedReading, terms: Terms) -> str:
    shifts = [-each.level_shift for each in reading.changes if each.output == reading.changes[0].output]
    if not any(shifts):
        return "Its curves lie at the same level."
    lower, higher = f"{terms.size(abs(min(shifts)))} lower", f"{terms.size(abs(max(shifts)))} higher"
    if min(shifts) < 0 < max(shifts):
        return f"In level, its curves lie between {lower} and {higher}."
    return f"In level, its curves lie up to {higher if max(shifts) > 0 else lower}."


def moved_sentence(reading: ComparedReading, terms: Terms) -> str:
    subject = subject_name(reading.compared, terms)
    if not reading.moved:
        return f"No input has moved: none has a PSI of {PSI_MOVED} or more that is beyond chance."
    names = listed(f"{terms.label(each.feature)} ({rounded(each.psi, -2)})" for each in reading.moved)
    return (
        f"In {subject}, {plural(len(reading.moved), 'input')} moved, by population stability index: {names}."
    )


def legs_sentence(band: Band, terms: Terms) -> str:
    """Which rises and falls the refits bear out."""
    feature, doubted = terms.features[band.feature], unconfirmed(band)

    def leg(each: Leg) -> str:
        start, end = (feature.curve.values[at] for at in (each.start, each.end))
        if feature.kind == "categorical":
            return (
                f"the gap between {terms.quoted(feature.name, start)} and {terms.amount(feature.name, end)}"
            )
        return (
            f"the {'rise' if each.size > 0 else 'fall'} from {terms.quoted(feature.name, start)} to "
            f"{terms.amount(feature.name, end)}"
        )

    real = [each for each in band.legs if each.is_real]
    return sentences(
        real and f"The refits confirm {listed(map(leg, real), 3)}.",
        doubted
        and f"{'They' if real else 'The refits'} do not confirm {listed(map(leg, doubted), 3, 'or')}.",
    )


def bandless_sentence(band: Band, terms: Terms) -> str:
    """A band of no width would otherwise pass for certainty."""
    lead = terms.features[band.feature].lead
    widest = max(high - low for low, high in zip(band.low[lead], band.high[lead], strict=True))
    is_bandless = widest <= terms.explanation.prediction.noise[lead] and bool(unconfirmed(band))
    return "It has no band because the refits all agree, but not with this curve." * is_bandless


def origin_sentence(explanation: Explanation) -> str:
    """What changed, since a curve depends on the model, the data and the sample of its rows."""
    comparison, model = explanation.comparison, explanation.prediction.model
    if comparison is None:
        return ""
    said = [_what_changed(comparison)]
    if comparison.same_model is False and comparison.model != model:
        said.append(f"The baseline's model was {comparison.model}, and this one is {model}.")
    if comparison.same_model is False and comparison.version == explanation.config.report.version != "":
        said.append(f"Both are called version {comparison.version}.")
    if comparison.same_data and not comparison.same_sample:
        said.append("The curves average another sample of the rows, which by itself moves them.")
    return " ".join(said)


def _what_changed(comparison: Comparison) -> str:
    if comparison.same_data:
        return {
            True: "The model and the data are the same as in the baseline.",
            False: "The data is the same as in the baseline, and the model has changed.",
            None: "The data is the same as in the baseline; whether the model is could not be told.",
        }[comparison.same_model]
    return {
        True: "The model is the same as in the baseline, but the data has changed.",
        False: "The data has changed as well as the model, so a curve's change may come from either.",
        None: "The data has changed since the baseline, so a curve's change need not come from the model.",
    }[comparison.same_model]


def structure_sentences(comparison: Comparison, terms: Terms, most: int) -> list[str]:
    """Features and levels that came or went, and features that could not be compared."""
    undrawn = no_longer_drawn(comparison, terms.explanation)
    new = [name for name in comparison.features_added if name not in comparison.undrawn_before]
    lists = {
        "Features added": [terms.label(name) for name in new],
        "Features removed": [
            terms.label(name) for name in comparison.features_removed if name not in undrawn
        ],
        "Not compared, for lack of a curve in this run": [terms.label(name) for name in undrawn],
        "Not compared, for lack of a curve in the baseline": [
            terms.label(name) for name in comparison.features_added if name not in new
        ],
        "Not compared, for lack of a common value": [
            terms.label(change.feature) for change in comparison.changes if not any_value(change)
        ],
    }
    for change in comparison.changes:
        for verb, levels in (("added to", change.levels_added), ("removed from", change.levels_removed)):
            lists[f"Levels {verb} {terms.label(change.feature)}"] = [
                terms.value(change.feature, level) for level in levels
            ]
    return [f"{heading}: {listed(items, most)}." for heading, items in lists.items() if items]

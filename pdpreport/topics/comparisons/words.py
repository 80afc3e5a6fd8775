"""What has changed since a counterpart, in words."""

from pdpreport.base.words import listed, plural, sentences
from pdpreport.results.evidence_types import Band, Compared, Leg
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Comparison
from pdpreport.topics.comparisons.drift import PSI_MOVED, ComparedReading
from pdpreport.topics.checks.untestable import no_longer_drawn
from pdpreport.topics.comparisons.changes import ChangeReading, any_value
from pdpreport.topics.numbers import rounded
from pdpreport.topics.labels import Labels


def baseline_name(baseline: Comparison) -> str:
    if baseline.name == "baseline":
        return f"version {baseline.version}" if baseline.version else "the baseline"
    return (
        f"version {baseline.name}"
        if baseline.version and baseline.name.startswith(baseline.version)
        else baseline.name
    )


def change_sentence(reading: ChangeReading, labels: Labels) -> str:
    name = reading.change.feature
    before, after = (
        labels.level(end, reading.max_change, reading.output) for end in (reading.before, reading.after)
    )
    return (
        f"Where {labels.mention(name)} is {labels.amount(name, reading.value)}, {labels.subject(reading.output)} "
        f"was {before} in the baseline and is now {after}."
    )


def shape_place(reading: ChangeReading, labels: Labels) -> str:
    name = reading.change.feature
    return f"where {labels.mention(name)} is {labels.amount(name, reading.change.values[reading.shape_at])}"


def subject_name(compared: Compared, labels: Labels) -> str:
    if compared.kind == "segment":
        return f"{labels.mention(str(labels.explanation.settings.by))} “{compared.name}”"
    return f"the {compared.kind} “{compared.name}”"


def differing_sentence(reading: ComparedReading, labels: Labels) -> str:
    """Which curves differ in shape from the model's on the main table, and where most."""
    compared, differing = reading.compared, reading.differing
    opening = {"sample": "On", "challenger": "In", "segment": "For"}[
        compared.kind
    ] + f" {subject_name(compared, labels)}"
    if not reading.changes or not reading.changes[0].shape_change:
        return f"{opening}, every curve has the same shape."
    worst = reading.changes[0]
    largest = f"{labels.size(worst.shape_change)}, {shape_place(worst, labels)}"
    if not differing:
        return f"{opening}, the largest difference in shape is {largest}."
    names = labels.mentions(each.change.feature for each in differing)
    have = (
        f"{len(differing)} curves have another shape ({names})"
        if differing[1:]
        else f"the curve of {names} has another shape"
    )
    return f"{opening}, {have}. The largest gap is {largest}."


def level_sentence(reading: ComparedReading, labels: Labels) -> str:
    shifts = [-each.level_shift for each in reading.changes if each.output == reading.changes[0].output]
    if not any(shifts):
        return "Its curves lie at the same level."
    lower, higher = f"{labels.size(abs(min(shifts)))} lower", f"{labels.size(abs(max(shifts)))} higher"
    if min(shifts) < 0 < max(shifts):
        return f"In level, its curves lie between {lower} and {higher}."
    return f"In level, its curves lie up to {higher if max(shifts) > 0 else lower}."


def moved_sentence(reading: ComparedReading, labels: Labels) -> str:
    subject = subject_name(reading.compared, labels)
    if not reading.moved:
        return f"No input has moved: none has a PSI of {PSI_MOVED} or more that is beyond chance."
    names = listed(f"{labels.mention(each.feature)} ({rounded(each.psi, -2)})" for each in reading.moved)
    return (
        f"In {subject}, {plural(len(reading.moved), 'input')} moved, by population stability index: {names}."
    )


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


def structure_sentences(comparison: Comparison, labels: Labels, most: int) -> list[str]:
    """Features and levels that came or went, and features that could not be compared."""
    undrawn = no_longer_drawn(comparison, labels.explanation)
    new = [name for name in comparison.features_added if name not in comparison.undrawn_before]
    lists = {
        "Features added": [labels.mention(name) for name in new],
        "Features removed": [
            labels.mention(name) for name in comparison.features_removed if name not in undrawn
        ],
        "Not compared, for lack of a curve in this run": [labels.mention(name) for name in undrawn],
        "Not compared, for lack of a curve in the baseline": [
            labels.mention(name) for name in comparison.features_added if name not in new
        ],
        "Not compared, for lack of a common value": [
            labels.mention(change.feature) for change in comparison.changes if not any_value(change)
        ],
    }
    for change in comparison.changes:
        for verb, levels in (("added to", change.levels_added), ("removed from", change.levels_removed)):
            lists[f"Levels {verb} {labels.mention(change.feature)}"] = [
                labels.value(change.feature, level) for level in levels
            ]
    return [f"{heading}: {listed(items, most)}." for heading, items in lists.items() if items]

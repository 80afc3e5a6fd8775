"""What has changed since a counterpart, in words."""

from collections.abc import Sequence

from pdpreport.base.words import listed, plural, sentences
from pdpreport.results.evidence_types import Compared
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Comparison
from pdpreport.results.positions import position
from pdpreport.topics.checks.untestable import no_longer_drawn
from pdpreport.topics.comparisons.changes import ChangeReading, any_value
from pdpreport.topics.comparisons.drift import ComparedReading
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import rounded

# By whether the data is the same, and whether the model is.
_ORIGINS = {
    (True, True): "The model and the data are the same.",
    (True, False): "The data is the same, and the model has changed.",
    (True, None): "The data is the same; whether the model is could not be told.",
    (False, True): "The model is the same, but the data has changed.",
    (False, False): "The data has changed as well as the model, so a curve's change may come from either.",
    (False, None): "The data has changed, so a curve's change need not come from the model.",
}


def baseline_name(baseline: Comparison, explanation: Explanation) -> str:
    if baseline.version and baseline.version == explanation.config.report.version:
        return "the baseline" if not explanation.earlier else f"the earlier {baseline.name}"
    if baseline.name == "baseline":
        return f"version {baseline.version}" if baseline.version else "the baseline"
    return (
        f"version {baseline.name}"
        if baseline.version and baseline.name.startswith(baseline.version)
        else baseline.name
    )


def change_clause(reading: ChangeReading, labels: Labels) -> str:
    """As in "by 7 points, from 31% to 38%, where it is 738 DM"."""
    before, after = (
        labels.level(end, reading.max_change, reading.output) for end in (reading.before, reading.after)
    )
    which = f" for {labels.output_name(reading.output)}" if labels.outputs[1:] else ""
    place = f"where it is {changed_value(reading, labels)}"
    return f"by {labels.size(reading.max_change)}{which}, from {before} to {after}, {place}"


def changed_value(reading: ChangeReading, labels: Labels) -> str:
    """Where the change is largest. Beyond a number's grid lie few rows, and a reader must know that."""
    name, value = reading.change.feature, reading.value
    feature, text = labels.features.get(name), labels.amount(name, value)
    if (
        feature is None
        or feature.kind not in ("numeric", "date")
        or feature.grid == "given"
        or feature.is_aside(value)
    ):
        return text
    grid = [position(point, feature.kind) for point in feature.curve.values if not feature.is_aside(point)]
    is_beyond = grid and not min(grid) <= position(value, feature.kind) <= max(grid)
    return f"{text} (a rare value)" if is_beyond else text


def largest_change_sentence(changes: Sequence[ChangeReading], labels: Labels) -> str:
    if not (changes and changes[0].max_change):
        return "No curve has moved at the values compared." if changes else "No curve could be compared."
    return (
        f"The curve of {labels.mention(changes[0].change.feature)} moved most: "
        f"{change_clause(changes[0], labels)}."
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
    names = [one.change.feature for one in reading.differing]
    if not reading.changes or not reading.changes[0].shape_change:
        return "Every curve has the same shape."
    largest = f"{labels.size(reading.changes[0].shape_change)}, {shape_place(reading.changes[0], labels)}"
    if not names:
        return f"The curves’ shapes are alike: they differ by at most {largest}."
    which = (
        f"{len(names)} curves differ in shape ({labels.mentions(names, 6)})"
        if names[1:]
        else "One curve differs in shape"
    )
    return f"{which}, {'most ' if names[1:] else ''}by {largest}."


def moved_sentence(reading: ComparedReading, labels: Labels) -> str:
    if not reading.moved:
        return "No input has clearly moved."
    names = listed(f"{labels.mention(one.feature)} (PSI {rounded(one.psi, -2)})" for one in reading.moved)
    return f"{plural(len(reading.moved), 'input')} moved: {names}."


def origin_sentence(explanation: Explanation) -> str:
    """What changed, since a curve depends on the model, the data and the sample of its rows."""
    baseline, model = explanation.comparisons[-1], explanation.prediction.model
    is_new = baseline.same_model is False
    return sentences(
        _ORIGINS[baseline.same_data, baseline.same_model],
        is_new and baseline.model != model and f"It was {baseline.model}, and is now {model}.",
        is_new
        and baseline.version == explanation.config.report.version != ""
        and f"Both are called version {baseline.version}.",
        baseline.same_data
        and not baseline.same_sample
        and "The curves average another sample of the rows, which by itself moves them.",
        baseline.recast
        and "To compare like with like, derived inputs follow as they did in the baseline, and not as "
        "drawn here.",
    )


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

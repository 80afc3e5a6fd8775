"""What has changed since a counterpart, in words."""

from pdpreport.base.words import listed
from pdpreport.results.explanation import Comparison, Explanation
from pdpreport.review.judgements.doubts import no_longer_drawn
from pdpreport.review.judgements.movement import ChangeReading, any_value
from pdpreport.review.wording.terms import Terms


def change_sentence(reading: ChangeReading, terms: Terms) -> str:
    name = reading.change.feature
    before, after = (
        terms.level(end, reading.max_change, reading.output) for end in (reading.before, reading.after)
    )
    return (
        f"Where {terms.label(name)} is {terms.amount(name, reading.value)}, {terms.subject(reading.output)} "
        f"was {before} in the baseline and is now {after}."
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

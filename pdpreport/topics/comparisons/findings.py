"""Findings on what differs from the baseline, on other rows, and in other models."""

from pdpreport.base.words import listed, sentences
from pdpreport.results.evidence_types import ComparedKind
from pdpreport.topics.comparisons.changes import LARGE_CHANGE, is_large, read_changes
from pdpreport.topics.comparisons.drift import DIFFERS_FROM, PSI_FAR, PSI_MOVED
from pdpreport.topics.comparisons.words import (
    change_clause,
    differing_sentence,
    largest_change_sentence,
    moved_sentence,
    origin_sentence,
    structure_sentences,
    subject_name,
)
from pdpreport.topics.finding import Found, finding
from pdpreport.topics.levels import axis_of, thin_values
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

_FAR_LARGER = 3  # a steeper line alone gives about twice the change at the ends of a normal column


@finding(
    "input-moved",
    "Moved inputs",
    "caution",
    when=f"a feature's PSI in a sample is {PSI_MOVED} or more, beyond chance; a note under {PSI_FAR}",
    advice="Check that the sample comes from the population that the model is meant for.",
    place="samples",
)
def input_moved(review: Review) -> Found | None:
    samples = sorted((one for one in review.compared if one.moved), key=lambda one: -one.moved[0].psi)
    if not samples:
        return None
    others = [f"“{one.compared.name}”" for one in samples[1:]]
    evidence = sentences(
        f"In {subject_name(samples[0].compared, review.labels)}, {moved_sentence(samples[0], review.labels)}",
        others and f"Inputs moved less in {listed(others)}.",
    )
    features = list(dict.fromkeys(moved.feature for one in samples for moved in one.moved))
    return Found(evidence, features, severity=None if samples[0].moved[0].psi >= PSI_FAR else "note")


@finding(
    "baseline-structure",
    "Changed inputs",
    "caution",
    when="features or levels were added or removed, or a feature could not be compared",
    advice="Confirm that the change of inputs was meant.",
    place="changes",
)
def baseline_structure(review: Review) -> Found | None:
    baseline = review.explanation.comparison
    said = structure_sentences(baseline, review.labels, most=4) if baseline else []
    return Found(sentences(*said[:3], said[3:] and "There are more.")) if said else None


@finding(
    "baseline-change",
    "Since the baseline",
    "caution",
    when=f"there is a baseline; a note unless a curve moved by {percent(LARGE_CHANGE)} of σ or more",
    advice="Confirm that the curves were meant to move.",
    place="changes",
)
def baseline_change(review: Review) -> Found | None:
    if review.explanation.comparison is None:
        return None
    moved = [reading for reading in review.changes[:1] if reading.max_change]
    evidence = sentences(
        origin_sentence(review.explanation), largest_change_sentence(review.changes, review.labels)
    )
    features = [reading.change.feature for reading in moved]
    if moved and is_large(moved[0], review.explanation.prediction):
        return Found(evidence, features)
    return Found(evidence, features, "Nothing need be done.", "note")


@finding(
    "change-beyond-chart",
    "Change at rare values",
    "caution",
    when=f"beyond its grid a curve moved by {percent(LARGE_CHANGE)} of σ and {_FAR_LARGER} times as much as "
    "on it, or by more than a `max_change` that it meets on it",
    advice="Check how the model treats rare values.",
)
def change_beyond_chart(review: Review) -> Found | None:
    baseline, prediction = review.explanation.comparison, review.explanation.prediction
    if baseline is None:
        return None
    on_grid = {
        (one.change.feature, one.output): one.max_change for one in read_changes(baseline.changes, prediction)
    }
    limit, beyond = review.explanation.config.checks.max_change, []
    for reading in review.changes:
        if (seen := on_grid.get((reading.change.feature, reading.output))) is not None:
            is_far_larger = is_large(reading, prediction) and reading.max_change >= _FAR_LARGER * seen
            beyond += (
                [reading]
                if is_far_larger or (limit is not None and seen <= limit < reading.max_change)
                else []
            )
    if not beyond:
        return None
    names = list(dict.fromkeys(reading.change.feature for reading in beyond))
    evidence = sentences(
        f"The curve of {review.labels.mention(names[0])} moved most beyond its usual values: "
        f"{change_clause(beyond[0], review.labels)}.",
        names[1:] and f"So did {review.labels.mentions(names[1:])}, by less.",
        limit is not None and not baseline.is_whole and "The limit on change did not cover this.",
    )
    return Found(evidence, names)


def _differing(kind: ComparedKind, review: Review) -> Found | None:
    found = [reading for reading in review.compared if reading.compared.kind == kind and reading.differing]
    if not found:
        return None
    others = [f"“{reading.compared.name}”" for reading in found[1:]]
    said = differing_sentence(found[0], review.labels)
    features = review.explanation.features
    has_rare = any(thin_values(one, review.explanation) for one in features if axis_of(one) == "levels")
    evidence = sentences(
        f"For {subject_name(found[0].compared, review.labels)}, {said[:1].lower()}{said[1:]}",
        has_rare and "Rare levels are left out.",
        others and f"Curves differ less for {listed(others)}.",
    )
    return Found(
        evidence, list(dict.fromkeys(one.change.feature for reading in found for one in reading.differing))
    )


@finding(
    "curve-moved",
    "Moved curves",
    "caution",
    when=f"on a sample, a curve changes shape by {percent(DIFFERS_FROM['sample'])} of σ",
    advice="For rows like the sample’s, read the sample’s curve.",
    place="samples",
)
def curve_moved(review: Review) -> Found | None:
    return _differing("sample", review)


@finding(
    "challenger-disagrees",
    "A challenger disagrees",
    "caution",
    when=f"a challenger's curve differs in shape by {percent(DIFFERS_FROM['challenger'])} of σ",
    advice="Judge which model’s shape is the more plausible.",
    place="challengers",
)
def challenger_disagrees(review: Review) -> Found | None:
    return _differing("challenger", review)


@finding(
    "segment-differs",
    "A segment differs",
    "caution",
    when=f"a segment's curve differs in shape by {percent(DIFFERS_FROM['segment'])} of σ",
    advice="Do not apply the average curve to that segment.",
    place="segments",
)
def segment_differs(review: Review) -> Found | None:
    return _differing("segment", review)

"""What a feature's card says of the change since the baseline."""

from pdpreport.base.words import sentences
from pdpreport.topics.comparisons.changes import ChangeReading, is_large
from pdpreport.topics.comparisons.words import baseline_name, change_clause
from pdpreport.topics.review import Review


def change_shown(name: str, review: Review) -> ChangeReading | None:
    """Its largest change, if that is large, is over a limit, or is the largest of all."""
    is_over = any(outcome.reading and name in outcome.breaches for outcome in review.outcomes)
    for reading in review.changes:
        if reading.change.feature == name and reading.max_change:
            is_notable = (
                is_over or reading is review.changes[0] or is_large(reading, review.explanation.prediction)
            )
            return reading if is_notable else None
    return None


def change_line(name: str, review: Review) -> str:
    baseline, reading = review.explanation.comparison, change_shown(name, review)
    if baseline and name in baseline.features_added and name not in baseline.undrawn_before:
        return f"New since {baseline_name(baseline, review.explanation)}."
    if not (baseline and reading):
        return ""
    return sentences(
        f"Moved since {baseline_name(baseline, review.explanation)}, most "
        f"{change_clause(reading, review.labels)}.",
        name in baseline.recast and "That is with the baseline’s formulas, unlike this chart.",
    )

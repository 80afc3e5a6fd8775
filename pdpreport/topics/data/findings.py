"""Findings on how the model and the table were read, and on whether they belong together."""

from pdpreport.base.words import sentences
from pdpreport.topics.checks.untestable import ignored_levels
from pdpreport.topics.finding import Found, finding
from pdpreport.topics.review import Review

_MOST_QUOTED = 3


def _noticed(code: str, review: Review) -> Found | None:
    """What was noticed while the main table, the samples and the challengers were read."""
    explanation = review.explanation
    found = [(notice.feature, notice.message) for notice in explanation.data.notices if notice.code == code]
    own = {message for _, message in found}
    found += [
        (notice.feature, f"The {other.kind} “{other.name}”: {notice.message}")
        for other in explanation.compared
        for notice in other.notices
        if notice.code == code and notice.message not in own
    ]
    if not found:
        return None
    further = dict.fromkeys(name for name, _ in found[_MOST_QUOTED:] if name)
    evidence = sentences(
        *(message for _, message in found[:_MOST_QUOTED]),
        further and f"The same goes for {review.labels.mentions(further, 8)}.",
    )
    features = list(dict.fromkeys(name for name, _ in found if name))
    return Found(evidence, features, severity=None if own else "caution")


@finding(
    "unsteady-model",
    "Unsteady model",
    "serious",
    when="the model answers at random; then no check of a curve passes, no curve is called flat, and "
    "interactions are not judged",
    advice="Make its predictions repeatable.",
)
def unsteady_model(review: Review) -> Found | None:
    return _noticed("unsteady-model", review)


@finding(
    "version-mismatch",
    "Library version",
    "caution",
    when="the model was saved with another version of its library",
    advice="Build again with the version that saved the model.",
)
def version_mismatch(review: Review) -> Found | None:
    return _noticed("version-mismatch", review)


@finding(
    "outside-training",
    "Outside the training data",
    "caution",
    when="many of a number's values lie outside the [training range](methods.md#the-training-range)",
    advice="Confirm that the table is on the scale of the training data.",
)
def outside_training(review: Review) -> Found | None:
    return _noticed("outside-training", review)


@finding(
    "unseen-levels",
    "Unseen levels",
    "caution",
    when="a table has levels that the model was not fitted on",
    advice="Check the spelling of the levels that the model does not know.",
)
def unseen_levels(review: Review) -> Found | None:
    return _noticed("unseen-levels", review)


@finding(
    "levels-ignored",
    "Levels ignored",
    "caution",
    when="the model reads a category, stores no levels, and gives them all one prediction",
    advice="Check that the table spells the levels as the training rows did.",
)
def levels_ignored(review: Review) -> Found | None:
    if not (names := ignored_levels(review.explanation)):
        return None
    return Found(
        f"The model reads {review.labels.mentions(names)}, yet gives every level the same prediction. "
        "Either it makes no use of them, or it was fitted on levels that are spelled otherwise.",
        names,
    )


@finding(
    "no-actuals",
    "No actuals",
    "caution",
    when="the main table has a target, and a sample has no column of that name",
    advice="Give the sample its outcomes, if they are known.",
)
def no_actuals(review: Review) -> Found | None:
    return _noticed("no-actuals", review)


@finding(
    "no-curve",
    "Not covered",
    "note",
    when="the model reads a column that has no curve",
    advice="Review that input another way.",
    place="data",
)
def no_curve(review: Review) -> Found | None:
    names = [column.column for column in review.explanation.data.left_out if column.read]
    return (
        Found(f"The model reads {review.labels.mentions(names)}, for which this report has no curve.", names)
        if names
        else None
    )

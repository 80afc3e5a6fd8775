"""What moved with a feature, and what a derived column is."""

from pdpreport.base.words import listed, sentences
from pdpreport.results.derived import Derived, followers, reached
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.topics.labels import Labels

ALONE = "Moved alone"
_VISIBLE = 0.02  # of the predictions' standard deviation
_LONGEST = 60  # letters of a formula within a sentence


def formula_of(name: str, explanation: Explanation) -> Derived | None:
    return next((column for column in explanation.derived if column.feature == name), None)


def equation(column: Derived, labels: Labels, is_whole: bool = False) -> str:
    if is_whole or len(column.formula) <= _LONGEST:
        return f"{labels.name(column.feature)} = {column.formula}"
    return f"{labels.name(column.feature)}, from {listed(map(labels.name, column.sources))}"


def differs_alone(feature: Feature, output: int, explanation: Explanation) -> bool:
    least = _VISIBLE * explanation.prediction.yardstick[output]
    points = zip(feature.curve.pd[output], feature.alone.pd[output], strict=True) if feature.alone else ()
    return any(abs(own - alone) > least for own, alone in points)


def following_line(name: str, labels: Labels) -> str:
    columns = reached(labels.explanation.derived, name)
    if any(column.is_dummy for column in columns):
        return f"{labels.mentions(followers(labels.explanation.derived, name))} moved with it."
    return (
        f"Recomputed at each value: {listed((equation(column, labels) for column in columns), 3)}."
        if columns
        else ""
    )


def formula_line(name: str, labels: Labels) -> str:
    """For a derived column's own chart."""
    column = formula_of(name, labels.explanation)
    if column is None:
        return ""
    return (
        f"It is computed from {labels.mentions(column.sources)}. This curve moves it alone, which describes "
        "the model and no real case."
    )


def origin(column: Derived, labels: Labels) -> str:
    if column.declared:
        return "Declared by the owner."
    return sentences(
        "Found in the table.",
        column.sources[1:] and "Of these columns, the last was taken as the derived one.",
    )


def unconfirmed_tie(name: str, explanation: Explanation) -> Derived | None:
    """One on whose direction it depends what moving this column means."""
    ties = [
        formula_of(name, explanation),
        *(tie for tie in reached(explanation.derived, name) if tie.sources[1:]),
    ]
    return next((tie for tie in ties if tie and not tie.declared), None)


def unconfirmed_sentence(name: str, labels: Labels) -> str:
    tie = unconfirmed_tie(name, labels.explanation)
    assert tie
    return (
        f"The table has {equation(tie, labels)}, and the verdict depends on which column follows which. "
        f"Confirm the formula of {tie.feature} in the config, give another, or set it to false."
    )


def moved_clause(name: str, labels: Labels) -> str:
    """For the claim of a check."""
    own, following = formula_of(name, labels.explanation), followers(labels.explanation.derived, name)
    parts = [
        following and f"{labels.mentions(following)} following",
        own and not own.is_dummy and f"{labels.mentions(own.sources)} held",
    ]
    return f", with {' and '.join(part for part in parts if isinstance(part, str))}," if any(parts) else ""

"""The formulas, and the curves that rest on them, as tables."""

from pdpreport.topics.curves.tables import curve_rows
from pdpreport.topics.review import Review
from pdpreport.topics.tidy import FEATURE, OUTPUT, PD, VALUE, Rows, tidy_table


@tidy_table(
    "derived",
    "The columns that are computed from others.",
    feature=FEATURE,
    formula=("plain", "How it is computed."),
    declared=("plain", "True if the config gives the formula, and false if it was found in the table."),
)
def derived(review: Review) -> Rows:
    return [(column.feature, column.formula, column.declared) for column in review.explanation.derived]


@tidy_table(
    "recomputed",
    "The curves with the derived columns following. Where a feature has one, the report uses it.",
    feature=FEATURE,
    output=OUTPUT,
    value=VALUE,
    pd=PD,
)
def recomputed(review: Review) -> Rows:
    found = [feature for feature in review.explanation.features if feature.alone]
    kinds = {feature.name: feature.kind for feature in found}
    return curve_rows({feature.name: feature.curve for feature in found}, kinds, review.labels.outputs)

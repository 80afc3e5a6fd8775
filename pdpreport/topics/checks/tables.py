"""The tables of the verdict."""

import math

from pdpreport.topics import tidy
from pdpreport.topics.review import Review
from pdpreport.topics.tidy import Rows, tidy_table


@tidy_table(
    "findings",
    "What needs attention, from the most serious down.",
    code=("plain", "The kind of finding."),
    severity=("plain", "Serious, caution or note."),
    feature=("plain", "The first feature that it is about."),
    message=("plain", "The finding in words."),
    features=("plain", "All of those features, with commas between them."),
)
def findings(review: Review) -> Rows:
    for one in review.findings:
        yield (
            one.code,
            one.severity,
            next(iter(one.features), None),
            one.message,
            ", ".join(one.features) or None,
        )


@tidy_table(
    "checks",
    "The owner's expectations and limits, and whether they hold.",
    check=("plain", "The expectation or the limit."),
    feature=tidy.FEATURE,
    passed=("plain", "Whether it passed. Empty if it is waived or does not apply."),
    detail=("plain", "What was measured."),
    status=("plain", "Passed, failed, not tested, waived or not applicable."),
    value=("plain", "The breach or the change that was measured."),
    limit=("plain", "The tolerance or the limit."),
)
def checks(review: Review) -> Rows:
    for check in review.checks:
        passed = None if check.status in ("not applicable", "waived") else check.status == "passed"
        numbers = (math.nan if number is None else number for number in (check.value, check.limit))
        yield check.check, check.feature, passed, check.detail, check.status, *numbers

"""The tables of the verdict."""

import math

from pdpreport.topics import tidy
from pdpreport.topics.checks.proofs import proofs_of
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


@tidy_table(
    "proofs",
    "Whether an expectation, or a constraint that the model declares, holds for any input.",
    feature=tidy.FEATURE,
    output=("plain", "The class or output. Empty if it is about all that are shown."),
    outcome=("plain", "Proved, refuted or undecided."),
    step=("curve", "How far the prediction moves the wrong way between the two inputs of a refutation."),
    before=("plain", "The first of those made-up inputs, by column."),
    after=("plain", "The second, which differs in the feature alone."),
    expect=("plain", "Increasing, decreasing or flat."),
    tolerance=("curve", "The largest move that is allowed."),
    bound=("curve", "No input moves the wrong way by more. Empty if no bound is known."),
    reason=("plain", "Why it is undecided."),
)
def proofs(review: Review) -> Rows:
    kinds = {feature.name: feature.kind for feature in review.explanation.features}
    for trial, proof in proofs_of(review.explanation):
        step, inputs = math.nan, list[object]([None, None])
        if found := proof.counterexample:
            step = found.step
            inputs = [
                {name: tidy.cell(value, kinds.get(name, "categorical")) for name, value in values}
                for values in found.inputs(trial.feature)
            ]
        bound = math.nan if proof.bound is None else proof.bound
        about = trial.expect, trial.tolerance, bound, proof.reason or None
        yield trial.feature, proof.output, proof.outcome, step, *inputs, *about

"""Findings on the checks, the waivers and the model's own constraints."""

from pdpreport.base.words import sentences
from pdpreport.topics.checks.expectations import breach_sentence
from pdpreport.topics.checks.judging import cannot_fail
from pdpreport.topics.checks.lines import how_broken
from pdpreport.topics.checks.words import advice, check_words, waiver_sentence
from pdpreport.topics.finding import Found, finding
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review

_CONTRADICTED_FROM = 0.1  # of the predictions' standard deviation, beyond the tolerance


@finding(
    "check-failed",
    "Check",
    "serious",
    when="a check failed or could not be tested; one for each",
    advice="Mend the model, or have the breach waived.",
    place="checks",
)
def check_failed(review: Review) -> list[Found]:
    return [
        Found(
            f'The check "{check.claim}" {"failed" if check.status == "failed" else "was not tested"}. '
            f"{check.detail}",
            [check.feature] if check.feature else [],
            advice(outcome, review.labels),
        )
        for outcome, check in zip(review.outcomes, review.checks, strict=True)
        if check.blocks_release
    ]


@finding(
    "pass-contradicted",
    "A pass that real rows contradict",
    "serious",
    when="an expectation that is set to hold on average passes, but small moves of real rows break it by the "
    f"tolerance plus {percent(_CONTRADICTED_FROM)} of σ",
    advice="Have the check judged on real rows too, by leaving holds_for out.",
)
def pass_contradicted(review: Review) -> Found | None:
    labels, said = review.labels, {}
    for outcome in review.outcomes:
        trial, is_weak_pass = (
            outcome.trial,
            outcome.status == "passed" and outcome.rule.holds_for == "average",
        )
        if trial and trial.real_rows and is_weak_pass and not outcome.dropped_since:
            spread = review.explanation.prediction.yardstick[labels.outputs.index(trial.output)]
            if trial.real_rows.violation > outcome.rule.limit + _CONTRADICTED_FROM * spread:
                said[trial.feature] = (
                    f'The check "{check_words(outcome, labels).claim}" passes only on rows that '
                    "the curve invents. " + breach_sentence(trial, "real rows", trial.real_rows, labels)
                )
    return _first_of(said, review)


@finding(
    "constraint-broken",
    "A broken constraint",
    "serious",
    when="the model declares a monotone constraint, and breaks it on average, for a row or for a made-up "
    "input",
    advice="Do not rely on the declared constraint: some losses and options override it.",
)
def constraint_broken(review: Review) -> Found | None:
    said = {
        trial.feature: (
            f"The model declares that it is {trial.expect} in {review.labels.mention(trial.feature)}, and "
            "is not. "
        )
        + how
        for trial in review.explanation.constraints
        if (how := how_broken(trial, review.labels))
    }
    return _first_of(said, review)


def _first_of(said: dict[str, str], review: Review) -> Found | None:
    names = list(said)
    others = names[1:] and f"The same goes for {review.labels.mentions(names[1:], 8)}."
    return Found(sentences(said[names[0]], others), names) if names else None


@finding(
    "check-cannot-fail",
    "Empty check",
    "caution",
    when="a tolerance or a limit is 1 or more on a probability or a share",
    advice="Write five percentage points as 0.05.",
    place="checks",
)
def check_cannot_fail(review: Review) -> Found | None:
    empty = [outcome for outcome in review.outcomes if cannot_fail(outcome.rule, review.explanation)]
    said = (f'The check "{check_words(outcome, review.labels).claim}" cannot fail.' for outcome in empty)
    features = [outcome.rule.feature for outcome in empty if outcome.rule.feature]
    return (
        Found(sentences(*said, "No probability or share can differ by more than 1."), features)
        if empty
        else None
    )


@finding(
    "waiver-unused",
    "Unused waiver",
    "caution",
    when="a waiver matches no breach",
    advice="Correct or remove the waiver that matches no breach.",
    place="record",
)
def waiver_unused(review: Review) -> Found | None:
    used = {plea.waiver for outcome in review.outcomes for plea in outcome.pleas}
    unused = [waiver for waiver in review.explanation.config.waivers if waiver not in used]
    said = sentences(*(waiver_sentence(waiver, review.labels) for waiver in unused))
    return Found(said, [waiver.feature for waiver in unused if waiver.feature]) if unused else None

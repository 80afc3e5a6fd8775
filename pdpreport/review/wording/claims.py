"""Each check's claim, and why it holds or not."""

from collections.abc import Sequence
from typing import get_args

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.results.explanation import Trial
from pdpreport.results.verdicts import Check, Status
from pdpreport.review.judgements.checks import Outcome, subject_of
from pdpreport.review.judgements.doubts import doubt_about
from pdpreport.review.judgements.movement import ChangeReading
from pdpreport.review.wording.caveats import unexamined_sentence
from pdpreport.review.wording.comparisons import change_sentence
from pdpreport.review.wording.numbers import percent, significant
from pdpreport.review.wording.terms import Terms


def worded_check(outcome: Outcome, changes: Sequence[ChangeReading], terms: Terms) -> Check:
    if outcome.check == "max_change":
        words = _max_change(outcome, changes, terms)
    else:
        words = (_max_unlikely_share if outcome.check == "max_unlikely_share" else _expectation)(
            outcome, terms
        )
    claim, detail = words
    if outcome.reason == "in doubt":
        detail = f"It cannot be tested, because {doubt_about(subject_of(outcome), terms.explanation)}."
    return Check(outcome.check, outcome.feature, outcome.status, claim, detail)


def checks_sentence(checks: Sequence[Check]) -> str:
    if not checks:
        return "No checks were set."
    counts = {status: sum(check.status == status for check in checks) for status in get_args(Status)}
    return (
        f"{plural(len(checks), 'check')}: "
        + ", ".join(f"{n} {status}" for status, n in counts.items() if n)
        + "."
    )


def _expectation(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    name, explanation = str(outcome.feature), terms.explanation
    output = explanation.config.notes(name).output
    within = f"within {significant(outcome.limit, 6)}" if outcome.limit else "with no tolerance"
    claim = (
        f"The curve of {terms.label(name)} should be "
        f"{outcome.check}{f' for {output}' if output else ''}, {within}"
    )
    if outcome.trial:
        return claim, _trial_detail(outcome.trial, terms)
    reasons = {column.column: column.reason for column in explanation.data.left_out}
    return claim, {
        "unread": "The model does not read this column.",
        "read as dummies": f"The model reads not this column but {listed(outcome.names)}. "
        "Set the expectation there.",
        "no curve": f"The column has no curve: {reasons.get(name)}.",
        "set later": "The expectation was set after the results were computed. "
        "Testing it needs the model: build again.",
    }.get(outcome.reason, "")


def _max_change(outcome: Outcome, changes: Sequence[ChangeReading], terms: Terms) -> tuple[str, str]:
    limit = significant(outcome.limit, 6)
    claim = f"No curve should change by more than {limit} at the values that the baseline drew"
    if outcome.status == "not applicable":
        return claim, "There is no baseline to compare with."
    if outcome.reason == "nothing to measure":
        return claim, "No feature can be compared with the baseline."
    return claim, sentences(
        f"The largest change is {_beside(outcome.measured, outcome.limit)}.",
        outcome.measured and change_sentence(changes[0], terms),
        outcome.over > 1 and f"{outcome.over} curves are over the limit.",
        outcome.names and f"No value of {terms.labels(outcome.names)} is in both, so there is no comparison.",
        outcome.undrawn
        and f"The model still reads {terms.labels(outcome.undrawn)}, but this run has no curve to compare.",
    )


def _max_unlikely_share(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    claim = f"At most {significant(100 * outcome.limit, 6)}% of the rows behind each curve should be unlikely"
    if outcome.feature is None:
        return claim, f"{terms.features[outcome.names[0]].dependence.unmeasured}."
    share = _beside(100 * outcome.measured, 100 * outcome.limit)
    return claim, sentences(
        f"The largest share is {share}%, for {terms.label(outcome.feature)}.",
        outcome.over > 1 and f"{outcome.over} curves are over the limit.",
        unexamined_sentence(terms),
    )


def _trial_detail(trial: Trial, terms: Terms) -> str:
    name, outputs = trial.feature, [output.label for output in terms.explanation.prediction.outputs]
    subject = terms.subject(outputs.index(trial.output))
    unordered = name in terms.features and terms.features[name].kind == "categorical"
    reach = (
        "" if unordered else f", from {terms.value(name, trial.first)} to {terms.amount(name, trial.last)}"
    )
    verb = {"increasing": "fall", "decreasing": "rise", "flat": "move"}[trial.expect]
    outcome = f"never {verb}s"
    if trial.violation:
        start, end = terms.value(name, trial.start), terms.amount(name, trial.end)
        stretch = f"near {end}" if start == terms.value(name, trial.end) else f"between {start} and {end}"
        outcome = f"{verb}s by at most " if trial.violation <= trial.tolerance else f"{verb}s by as much as "
        outcome += f"{_beside(trial.violation, trial.tolerance)}, {stretch}"
    rows = f"{percent(trial.share_breaking).capitalize()} of the rows' own curves break the rule somewhere."
    if not trial.share_breaking:
        rows = "None of the rows' own curves that were examined breaks the rule."
    return f"{trial.points:,} values were tried{reach}. {capitalised(subject)} {outcome}. {rows}"


def _beside(number: float, limit: float) -> str:
    """A number with enough digits to show on which side of the limit it lies."""
    digits = next((n for n in range(2, 16) if significant(number, n) != significant(limit, n)), 6)
    return significant(number, digits)

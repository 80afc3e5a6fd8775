"""Each check's claim, and why it holds or not."""

from collections.abc import Sequence
from typing import get_args

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.results.evidence_types import Breach
from pdpreport.results.explanation import Trial
from pdpreport.results.verdicts import Check, CheckName, Status
from pdpreport.review.judgements.checks import Outcome, breach_of, subject_of
from pdpreport.review.judgements.doubts import doubt_about
from pdpreport.review.judgements.fit import fit_since_baseline
from pdpreport.review.wording.caveats import unexamined_sentence
from pdpreport.review.wording.comparisons import shape_place
from pdpreport.review.wording.fit_sentences import METRICS
from pdpreport.review.wording.numbers import percent, significant
from pdpreport.review.wording.terms import Terms

_DIRECT_USE = "That rules out direct use only: other columns may carry the same information."
_CHANGES: dict[CheckName, tuple[str, str]] = {
    "max_change": ("change", "change"),
    "max_shape_change": ("change in shape", "change of shape"),
    "max_level_shift": ("shift in level", "level shift"),
}


def worded_check(outcome: Outcome, terms: Terms) -> Check:
    others = {"max_unlikely_share": _max_unlikely_share, "max_fit_loss": _max_fit_loss}
    word = _limit_on_change if outcome.check in _CHANGES else others.get(outcome.check, _expectation)
    claim, detail = word(outcome, terms)
    if outcome.reason == "in doubt":
        detail = f"It cannot be tested, because {doubt_about(subject_of(outcome), terms.explanation)}."
    if outcome.status == "not applicable":
        detail = "There is no baseline to compare with."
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


def breach_text(trial: Trial, breach: Breach, terms: Terms) -> str:
    """As in "falls by as much as 3, between 1 and 2"."""
    name, verb = trial.feature, {"increasing": "falls", "decreasing": "rises", "flat": "moves"}[trial.expect]
    if not breach.violation:
        return f"never {verb}"
    start, end = terms.quoted(name, breach.start), terms.amount(name, breach.end)
    stretch = f"near {end}" if start == terms.quoted(name, breach.end) else f"between {start} and {end}"
    size = terms.size(breach.violation, _digits(breach.violation, trial.tolerance), trim=True)
    return f"{verb} by {'at most' if breach.violation <= trial.tolerance else 'as much as'} {size}, {stretch}"


def _expectation(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    name, explanation = str(outcome.feature), terms.explanation
    notes = explanation.config.notes(name)
    within = f"within {terms.size(outcome.limit, 6, trim=True)}" if outcome.limit else "with no tolerance"
    whom = {"average": "", "real rows": " on real rows", "every row": " for every row"}[notes.holds_for]
    claim = (
        f"The curve of {terms.label(name)} should be "
        f"{outcome.check}{f' for {notes.output}' if notes.output else ''}{whom}, {within}"
    )
    is_flat = outcome.check == "flat" and outcome.status == "passed"
    if outcome.trial:
        is_group = (
            name not in terms.features
            or terms.features[name].kind == "categorical"
            or terms.features[name].distinct == 2
        )
        moves = outcome.measured or outcome.trial.share_breaking
        limit = "Other columns may carry the same information." if moves else _DIRECT_USE
        return claim, sentences(
            _trial_detail(outcome.trial, notes.holds_for, terms),
            notes.special and "Its special codes were left out.",
            is_flat and is_group and limit,
        )
    reasons = {column.column: column.reason for column in explanation.data.left_out}
    return claim, {
        "unread": f"The model does not read this column. {_DIRECT_USE}",
        "read as dummies": f"The model reads not this column but {listed(outcome.names)}. "
        "Set the expectation there.",
        "no curve": f"The column has no curve: {reasons.get(name)}.",
        "set later": "The expectation was set after the results were computed. "
        "Testing it needs the model: build again.",
    }.get(outcome.reason, "")


def _limit_on_change(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    (verb, noun), worst, config = _CHANGES[outcome.check], outcome.reading, terms.explanation.config
    has_exceptions = outcome.check == "max_change" and any(
        each.max_change is not None for each in config.features.values()
    )
    who = f"No {'other ' * has_exceptions}curve should"
    if outcome.is_own:
        who = f"The curve of {terms.label(str(outcome.feature))} should not"
    claim = (
        f"{who} {verb} by more than {terms.size(outcome.limit, 6, trim=True)} at the baseline's grid values"
    )
    if worst is None:
        return claim, f"{'It cannot' if outcome.is_own else 'No feature can'} be compared with the baseline."
    name = worst.change.feature
    places = {
        "max_change": f"where {terms.label(name)} is {terms.amount(name, worst.value)}",
        "max_shape_change": shape_place(worst, terms),
    }
    place = f", {places.get(outcome.check, f'for {terms.label(name)}')}" * bool(outcome.measured)
    return claim, sentences(
        f"The largest {noun} is "
        f"{terms.size(outcome.measured, _digits(outcome.measured, outcome.limit), trim=True)}{place}.",
        outcome.over_limit[1:] and f"{len(outcome.over_limit)} curves are over the limit.",
        outcome.names and f"No value of {terms.labels(outcome.names)} is in both, so there is no comparison.",
        outcome.undrawn
        and f"The model still reads {terms.labels(outcome.undrawn)}, but this run has no curve to compare.",
    )


def _max_fit_loss(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    pair = fit_since_baseline(terms.explanation)
    name = METRICS[pair[0].name] if pair else "fit"
    claim = f"The {name} should not fall by more than {significant(outcome.limit, 6)} from the baseline's"
    if pair is None:
        return claim, "Both fits must be measured on the same rows, with the same target and weights."
    size = significant(abs(outcome.measured), _digits(outcome.measured, outcome.limit))
    return (
        claim,
        f"It {'fell' if outcome.measured > 0 else 'rose'} by {size}."
        if outcome.measured
        else "It is unchanged.",
    )


def _max_unlikely_share(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    claim = f"At most {significant(100 * outcome.limit, 6)}% of the rows behind each curve should be unlikely"
    if outcome.feature is None:
        return claim, f"{terms.features[outcome.names[0]].dependence.unmeasured}."
    share = significant(100 * outcome.measured, _digits(outcome.measured, outcome.limit))
    return claim, sentences(
        f"The largest share is {share}%, for {terms.label(outcome.feature)}.",
        outcome.over_limit[1:] and f"{len(outcome.over_limit)} curves are over the limit.",
        unexamined_sentence(terms),
    )


def _trial_detail(trial: Trial, holds_for: str, terms: Terms) -> str:
    name, outputs = trial.feature, [output.label for output in terms.explanation.prediction.outputs]
    output, breach = outputs.index(trial.output), breach_of(trial, holds_for)
    assert breach
    outcome = breach_text(trial, breach, terms)
    if holds_for == "real rows":
        return (
            f"{breach.rows:,} real rows were each moved a little. Added up, {terms.subject(output)} "
            f"{outcome}."
        )
    unordered = name in terms.features and terms.features[name].kind == "categorical"
    reach = (
        "" if unordered else f", from {terms.quoted(name, trial.first)} to {terms.amount(name, trial.last)}"
    )
    if holds_for == "every row":
        return (
            f"{trial.points:,} values were tried{reach}, on {plural(breach.rows, 'row')}. The worst row's "
            f"curve {outcome}."
        )
    rows = (
        f"{percent(trial.share_breaking).capitalize()} of the {terms.rows}' own curves break the rule "
        "somewhere."
    )
    if not trial.share_breaking:
        rows = "None of the rows' own curves that were examined breaks the rule."
    return (
        f"{trial.points:,} values were tried{reach}. {capitalised(terms.subject(output))} {outcome}. {rows}"
    )


def _digits(number: float, limit: float) -> int:
    """Enough to show on which side of the limit a number lies."""
    return next((n for n in range(2, 16) if significant(number, n) != significant(limit, n)), 6)

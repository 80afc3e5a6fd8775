"""The checks of a curve's direction."""

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.config.config_file import Direction, Whom
from pdpreport.config.rules import Rule
from pdpreport.results.derived import followers
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Breach, Trial
from pdpreport.results.proof_types import Proof
from pdpreport.topics.checks.drawn_curves import with_drawn_curve
from pdpreport.topics.checks.outcome import VERBS, CheckKind, Outcome, Reason, Words, size_beside
from pdpreport.topics.checks.proofs import proof_sentence
from pdpreport.topics.checks.untestable import read_in_parts
from pdpreport.topics.dependence.reliability import rate
from pdpreport.topics.dependence.words import share_text
from pdpreport.topics.derived.words import moved_clause, unconfirmed_tie
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent

DIRECT_USE = "That rules out direct use only: other columns may carry the same information."


def _measure(rule: Rule, trial: Trial | None, explanation: Explanation) -> Outcome:
    if trial is None:
        return _without_trial(rule, explanation)
    if unconfirmed_tie(trial.feature, explanation):
        return Outcome(rule, reason="unconfirmed tie")
    is_signed = rule in explanation.signed
    # A dropped check may have had other codes than the chart, which would then be no evidence on it.
    if not is_signed and set(rule.special) == set(explanation.config.notes(trial.feature).special or ()):
        trial = with_drawn_curve(trial, explanation)
    breaches = [(whom, breach) for whom in rule.whom for breach in trial.breaches(whom)]
    if not breaches:
        return Outcome(rule, reason="set later")
    # Of equal breaches, the average curve's, which the chart shows.
    whom, worst = max(breaches, key=lambda found: float(f"{found[1].violation:.7g}"))
    reason: Reason | None = None
    size = worst.violation
    if rule.holds_for == "any input":
        size, reason = _for_any_input(trial.proof, size)
    elif not is_signed and not set(rule.whom) <= set(trial.covers):
        reason = "set later"
    elif not is_signed and trial.points < 2:
        reason = "one value"
    return Outcome(rule, {rule.feature: size}, reason, trial=trial, breach=(whom, worst))


def _for_any_input(proof: Proof | None, on_rows: float) -> tuple[float, Reason | None]:
    """What was proved counts at its bound, and what was refuted at the largest breach that was seen."""
    if proof is None:
        return on_rows, "set later"
    if proof.outcome == "undecided":
        return on_rows, "undecided"
    return max(on_rows, proof.counterexample.step if proof.counterexample else proof.bound or 0.0), None


def _without_trial(rule: Rule, explanation: Explanation) -> Outcome:
    name, is_read = str(rule.feature), {column.column: column.read for column in explanation.data.left_out}
    has_curve = any(name in (feature.name, *feature.columns) for feature in explanation.features)
    if has_curve or is_read.get(name):
        return Outcome(rule, reason="set later" if has_curve else "no curve")
    # A column that the model ignores is flat, unless the model seems to read it as dummy columns.
    if dummies := read_in_parts(name, explanation):
        return Outcome(rule, reason="read as dummies", names=dummies)
    return Outcome(rule, {name: 0.0} if rule.check == "flat" else {}, "unread")


def quoted_breaches(outcome: Outcome) -> list[tuple[Whom, Breach]]:
    """Those that the words give and the chart draws: the average's, the worst row's, and any larger."""
    if not (outcome.trial and outcome.breach):
        return []
    firsts = [(whom, breach) for whom in outcome.rule.whom for breach in outcome.trial.breaches(whom)[:1]]
    return [
        found for found in dict.fromkeys([*firsts, outcome.breach]) if found[1].violation > outcome.rule.limit
    ]


def _words(outcome: Outcome, labels: Labels) -> Words:
    rule, trial, name = outcome.rule, outcome.trial, str(outcome.feature)
    within = f"within {labels.size(rule.limit, 6, trim=True)}" if rule.limit else "with no tolerance"
    which = f" for {rule.output}" if rule.output else ""
    claim = (
        f"The curve of {labels.mention(name)}{moved_clause(name, labels)} should be {rule.check}{which} "
        f"{_whom(rule, trial, labels)}, {within}"
    )
    if not (trial and outcome.breach):
        return Words(claim)
    feature, quoted = labels.features.get(name), quoted_breaches(outcome)
    result = sentences(*(breach_sentence(trial, *found, labels) for found in quoted or [outcome.breach]))
    if rule.holds_for == "any input":
        is_contradicted = outcome.proof and outcome.proof.outcome == "proved" and outcome.breaches
        result = sentences(not is_contradicted and proof_sentence(trial, labels), quoted and result)
    elif not outcome.value:
        result = f"It never {VERBS[rule.check]}s."
    elif rule.holds_for is None and all(whom != "average" for whom, _ in quoted or [outcome.breach]):
        result = f"{result} The average holds."
    if rule.holds_for == "average" and trial.share_breaking and trial.every_row:
        worst = labels.size(trial.every_row.violation)
        result += (
            f" Single rows are not held to it: {percent(trial.share_breaking)} of the {labels.rows}' own "
            f"curves break the rule somewhere, by up to {worst}."
        )
    if rule.holds_for == "average" and outcome.status == "passed" and feature and rate(feature) == "high":
        result += f" {share_text(feature).capitalize()} of the rows averaged are unlikely."
    is_unordered = feature is not None and feature.kind == "categorical"
    reach = (
        ""
        if is_unordered
        else f", from {labels.quoted(name, trial.first)} to {labels.amount(name, trial.last)}"
    )
    rows = [breach.rows for breach in trial.breaches(rule.whom[-1]) if breach.rows]
    on_rows = f", on {plural(rows[0], 'row')}" if rows else ""
    may_be_missing = (outcome.proof and outcome.status == "passed") or (
        feature is not None and feature.missing_share > 0
    )
    has_gaps = may_be_missing and rule.check != "flat"
    has_codes = rule.special and (rule.check != "flat" or not trial.covers)
    left_out = listed(filter(None, [has_codes and "its special codes", has_gaps and "the missing value"]))  # type: ignore[list-item]
    is_group = feature is None or is_unordered or feature.distinct == 2
    scope = sentences(
        rule.holds_for != "any input" and f"{trial.points:,} values were tried{reach}{on_rows}.",
        left_out and f"That leaves out {left_out}.",
        rule.check == "flat"
        and outcome.status == "passed"
        and is_group
        and (
            "Other columns may carry the same information."
            if outcome.value or trial.share_breaking
            else DIRECT_USE
        ),
    )
    return Words(claim, result, scope)


def _whom(rule: Rule, trial: Trial | None, labels: Labels) -> str:
    """Past the limit on rows, the claim itself names how many were tried."""
    tried = [breach.rows for breach in trial.breaches(rule.whom[-1]) if breach.rows] if trial else []
    total = labels.explanation.data.rows
    some = f"{tried[0]:,} of the {total:,} rows" if tried and tried[0] < total else ""
    return {
        None: f"on average and on {some or 'real rows'}",
        "average": "on average",
        "real rows": f"on {some or 'real rows'}",
        "every row": f"for each of {some}" if some else "for every row",
        "any input": "for any input",
    }[rule.holds_for]


def breach_sentence(trial: Trial, whom: Whom, breach: Breach, labels: Labels) -> str:
    name, output = trial.feature, breach.output or trial.output
    start, end = labels.quoted(name, breach.start), labels.amount(name, breach.end)
    stretch = f"near {end}" if start == labels.quoted(name, breach.end) else f"between {start} and {end}"
    at_most = "at most " if breach.violation <= trial.tolerance else ""
    which = f" for {labels.output_name(labels.outputs.index(output))}" if labels.outputs[1:] else ""
    moves = (
        f"{VERBS[trial.expect]}s by "
        f"{at_most}{size_beside(breach.violation, trial.tolerance, labels)}{which}, {stretch}"
    )
    if whom == "average":
        return f"The average {moves}."
    if breach == trial.real_rows:
        return f"With the small moves of real rows added up, it {moves}."
    share = (
        f"{capitalised(percent(breach.share))} of the {labels.rows} break the rule; the"
        if breach.share
        else "The"
    )
    return f"{share} worst row {moves}."


def broken_constraint(trial: Trial) -> tuple[Whom, Breach] | None:
    """On average if it is broken there, which the chart shows; else by the worst row."""
    order: tuple[Whom, ...] = ("average", "every row", "real rows")
    return next(
        ((whom, breach) for whom in order for breach in trial.breaches(whom) if breach.violation), None
    )


def _remedy(outcome: Outcome, labels: Labels) -> str:
    name = str(outcome.feature)
    feature, following = labels.features.get(name), followers(labels.explanation.derived, name)
    if outcome.rule.check == "flat":
        return f"retrain without {labels.mentions([name, *following])}"
    if following:
        return f"retrain so that {labels.mentions(following)} cannot work against {labels.mention(name)}"
    if feature and feature.declared == outcome.rule.check:
        return f"retrain with a loss that keeps the constraint on {labels.mention(name)}"
    return f"retrain with a monotone constraint on {labels.mention(name)}"


def _expectation(direction: Direction) -> CheckKind:
    meaning = f"the curve does not {VERBS[direction]} by more than the tolerance between any two values"
    return CheckKind(direction, meaning, _measure, _words, _remedy)


INCREASING, DECREASING, FLAT = _expectation("increasing"), _expectation("decreasing"), _expectation("flat")

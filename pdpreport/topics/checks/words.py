"""Each check's claim, and why it holds or not."""

from collections.abc import Sequence
from typing import get_args

from pdpreport.base.words import capitalised, listed, plural, sentences, unmarked
from pdpreport.config.config_file import CheckName, Waiver
from pdpreport.results.verdicts import Check, Status
from pdpreport.topics.checks.expectations import DIRECT_USE
from pdpreport.topics.checks.judging import KINDS
from pdpreport.topics.checks.outcome import Outcome, Words
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.derived.stand_ins import stand_ins_sentence
from pdpreport.topics.derived.words import unconfirmed_sentence
from pdpreport.topics.fit.words import why_no_fit_loss
from pdpreport.topics.labels import Labels

_POINTS = "Write five points as 0.05."


def check_words(outcome: Outcome, labels: Labels) -> Words:
    own = KINDS[outcome.rule.check].words(outcome, labels)
    dropped = (
        f" (a check of {baseline_name(outcome.dropped_since, labels.explanation)} that was dropped or "
        "loosened)"
        if outcome.dropped_since
        else ""
    )
    # What was measured would read as a pass, so it stands only where it decides or is waived.
    is_shown = outcome.status != "not tested" or outcome.breaches or outcome.reason == "uncompared"
    stand_ins = (
        is_shown and outcome.rule.check == "flat" and stand_ins_sentence(str(outcome.rule.feature), labels)
    )
    # They qualify an all-clear. After a failure they say what dropping the column would leave.
    is_all_clear = outcome.status in ("passed", "waived")
    result = sentences(
        is_shown and own.result,
        _reason(outcome, labels),
        is_all_clear and stand_ins,
        *_pleas(outcome, labels),
    )
    return Words(
        own.claim + dropped, result, sentences(is_shown and own.scope, not is_all_clear and stand_ins)
    )


def worded_check(outcome: Outcome, labels: Labels) -> Check:
    rule, words = outcome.rule, check_words(outcome, labels)
    claim, detail = unmarked(words.claim), unmarked(sentences(words.result, words.scope))
    return Check(rule.check, outcome.feature, outcome.status, claim, detail, outcome.value, rule.limit)


def advice(outcome: Outcome, labels: Labels) -> str:
    """For a check that blocks the release."""
    if outcome.status == "failed":
        return f"{capitalised(KINDS[outcome.rule.check].remedy(outcome, labels))}, or have the breach waived."
    name = rule_name(outcome.rule.check, outcome.rule.feature, labels)
    if outcome.reason == "unconfirmed tie":
        return f"Settle the formula, so that {name} can be tested."
    if outcome.reason == "undecided" and not outcome.dropped_since:
        return f"Ask {name} of every row in place of any input, or use a model that can be proved."
    return f"Make {name} testable, or {'have it waived' if outcome.dropped_since else 'remove it'}."


def checks_sentence(checks: Sequence[Check]) -> str:
    if not checks:
        return "No checks were set."
    counts = {status: sum(check.status == status for check in checks) for status in get_args(Status)}
    return (
        f"{plural(len(checks), 'check')}: "
        + ", ".join(f"{n} {status}" for status, n in counts.items() if n)
        + "."
    )


def rule_name(check: CheckName, feature: str | None, labels: Labels) -> str:
    return f"“{check}” on {labels.mention(feature)}" if feature else f"“{check}”"


def waiver_sentence(waiver: Waiver, labels: Labels) -> str:
    return (
        f"{waiver.approver} accepts a breach of {rule_name(waiver.check, waiver.feature, labels)} of up to "
        f"{KINDS[waiver.check].amount(waiver.up_to, labels)} until {waiver.until}: “{waiver.reason.strip()}”"
    )


def _reason(outcome: Outcome, labels: Labels) -> str:
    explanation, name = labels.explanation, outcome.rule.feature
    match outcome.reason:
        case "unread":
            return sentences("The model does not read this column.", outcome.sizes and DIRECT_USE)
        case "read as dummies":
            return f"The model reads not this column but {listed(outcome.names)}. Set the expectation there."
        case "no curve":
            reasons = {column.column: column.reason for column in explanation.data.left_out}
            return f"The column has no curve: {reasons.get(str(name))}."
        case "unconfirmed tie":
            return unconfirmed_sentence(str(name), labels)
        case "one value":
            return "There is only one value to try, so it cannot fail."
        case "set later" if outcome.dropped_since:
            return "It no longer suits the column or the model's outputs."
        case "set later":
            return (
                "The check was set after the results were computed. Testing it needs the model: build again."
            )
        case "no baseline" if outcome.status == "not applicable":
            return sentences(
                "There is no baseline to compare with.",
                explanation.first_release and "The run was declared a first release.",
            )
        case "no baseline":
            return "No baseline was given. Give one, or if there is none yet, say so with --first-release."
        case "nothing to measure" if outcome.rule.check == "max_unlikely_share":
            return f"{capitalised(str(labels.features[outcome.names[0]].dependence.unmeasured))}."
        case "nothing to measure" if outcome.rule.check == "max_fit_loss":
            return why_no_fit_loss(explanation)
        case "nothing to measure":
            return f"{'It cannot' if name else 'No feature can'} be compared with the baseline."
        case "uncompared":
            return (
                f"A change in {labels.mentions(outcome.names)} cannot be measured, for want of a curve, or "
                "of the same values or formulas, in both runs."
            )
        case "undecided" if outcome.proof:
            return (
                f"{'The proof' if outcome.breaches else 'It'} is undecided, because {outcome.proof.reason}."
            )
        case "cannot fail":
            return f"The limit is so wide that nothing could break it. {_POINTS}"
        case "in doubt" if outcome.status != "failed":
            return f"It cannot be tested, because {outcome.doubt}."
    return ""


def _unproved(outcome: Outcome, labels: Labels) -> str:
    bound = outcome.proof and outcome.proof.bound
    return (
        f"a breach of {f'about {labels.size(bound, 3, trim=True)}' if bound else 'any size'} is not ruled out"
    )


def _pleas(outcome: Outcome, labels: Labels) -> list[str]:
    accepted = {plea.feature for plea in outcome.pleas if plea.standing == "holds"}
    said = []
    for plea in outcome.pleas:
        waiver, size = plea.waiver, KINDS[plea.waiver.check].amount(plea.waiver.up_to, labels)
        its = (
            f"The waiver for {labels.mention(plea.feature)}"
            if plea.feature and not outcome.rule.feature
            else "Its waiver"
        )
        if plea.standing == "holds" or plea.feature not in accepted:
            said.append(
                {
                    "holds": waiver_sentence(waiver, labels),
                    "expired": f"{its} expired on {waiver.until}.",
                    "exceeded": f"{its} accepts only up to {size}.",
                    "unbounded": f"{its} would accept any breach, so it is void. {_POINTS}",
                    "unproved": f"{its} accepts up to {size}, and {_unproved(outcome, labels)}.",
                }[plea.standing]
            )
    unnamed = [
        name or "the score"
        for name in outcome.breaches
        if name not in {plea.feature for plea in outcome.pleas}
    ]
    if said and unnamed:
        said.append(f"No waiver names {labels.mentions(unnamed)}.")
    return list(dict.fromkeys(said))

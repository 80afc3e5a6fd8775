"""What a feature's card says of its checks, and what its chart must show for that."""

from dataclasses import dataclass

from pdpreport.config.config_file import Whom
from pdpreport.render.blocks import Badge, PageLink, Text, Tone
from pdpreport.results.derived import followers
from pdpreport.results.gate_types import Breach, Trial
from pdpreport.results.verdicts import Status
from pdpreport.topics.checks.expectations import breach_sentence, broken_constraint, quoted_breaches
from pdpreport.topics.checks.judging import KINDS
from pdpreport.topics.checks.outcome import VERBS, Outcome, size_beside
from pdpreport.topics.checks.proofs import proof_sentence, proofs_of
from pdpreport.topics.checks.words import check_words
from pdpreport.topics.labels import Labels
from pdpreport.topics.review import Review

_TONES: dict[Status, Tone] = {"passed": "good", "not applicable": "neutral", "waived": "warning"}


@dataclass(frozen=True)
class BreachShown:
    whom: Whom
    output: int
    breach: Breach
    label: str
    is_waived: bool


def badge(status: Status, end: str = "") -> Badge:
    return Badge(status.capitalize() + end, _TONES.get(status, "bad"))


def status_badge(name: str, review: Review) -> Text:
    """The worst of its own checks, and of the limits on all curves that it is over."""
    return [badge(outcome.status) for outcome in _outcomes(name, review)[:1]]


def check_line(name: str, review: Review) -> Text:
    labels, said = review.labels, list[Text]()
    for outcome in _outcomes(name, review):
        words = check_words(outcome, labels)
        result = words.result
        if outcome.feature != name:
            kind = KINDS[outcome.rule.check]
            result = f"Here it is {kind.amount(float(f'{outcome.sizes[name]:.3g}'), labels)}."
        said += ["\n" if said else "", badge(outcome.status, "."), f" {words.claim}. {result}"]
    for trial in _constraints(name, review):
        if how := how_broken(trial, labels):
            alone = (
                "With this input moved alone, the" if followers(review.explanation.derived, name) else "The"
            )
            broken: list[Text] = [
                Badge("Broken.", "bad"),
                f" {alone} model is constrained to be {trial.expect}. {how}",
            ]
            said += ["\n" if said else "", *broken]
    is_refuted = any(
        trial.feature == name and proof.counterexample for trial, proof in proofs_of(review.explanation)
    )
    return [*said, " ", PageLink("checks")] if said and is_refuted else said


def how_broken(constraint: Trial, labels: Labels) -> str:
    """By the table's rows if they show it, and else by a made-up input. Empty if it is not."""
    if found := broken_constraint(constraint):
        return breach_sentence(constraint, *found, labels)
    return proof_sentence(constraint, labels) if constraint.proof and constraint.proof.counterexample else ""


def breaches_shown(name: str, review: Review) -> list[BreachShown]:
    found = [
        (outcome.trial, whom, breach, outcome.status == "waived")
        for outcome in _outcomes(name, review)
        for whom, breach in quoted_breaches(outcome)
        if outcome.trial
    ]
    found += [
        (trial, *broken, False)
        for trial in _constraints(name, review)
        # With followers, the curve that is drawn is not the one that was constrained.
        if (broken := broken_constraint(trial)) and not followers(review.explanation.derived, name)
    ]
    shown = {
        breach: BreachShown(
            whom,
            review.labels.outputs.index(breach.output or trial.output),
            breach,
            _label(trial, whom, breach, review.labels),
            is_waived,
        )
        for trial, whom, breach, is_waived in reversed(found)
    }
    return list(reversed(shown.values()))


def _label(trial: Trial, whom: Whom, breach: Breach, labels: Labels) -> str:
    verb, size = VERBS[trial.expect], size_beside(breach.violation, trial.tolerance, labels)
    who = (
        f"{verb.capitalize()}s"
        if whom == "average"
        else f"Real rows {verb}"
        if breach == trial.real_rows
        else f"One row {verb}s"
    )
    return (
        f"{who} {size};\n{labels.size(trial.tolerance, 6, False, True) if trial.tolerance else 'none'} "
        "allowed"
    )


def _outcomes(name: str, review: Review) -> list[Outcome]:
    return [
        outcome for outcome in review.outcomes if outcome.rule.feature == name or name in outcome.breaches
    ]


def _constraints(name: str, review: Review) -> list[Trial]:
    """Unless a check of the owner's has failed on the same."""
    failed = {outcome.rule.check for outcome in _outcomes(name, review) if outcome.breaches}
    return [
        trial
        for trial in review.explanation.constraints
        if trial.feature == name and trial.expect not in failed
    ]

"""What a feature's card says of its checks, and what its chart must show for that."""

from dataclasses import dataclass

from pdpreport.config.config_file import Whom
from pdpreport.render.blocks import Badge, Text, Tone
from pdpreport.results.gate_types import Breach, Trial
from pdpreport.results.verdicts import Status
from pdpreport.topics.checks.expectations import VERBS, breach_sentence, broken_constraint, quoted_breaches
from pdpreport.topics.checks.judging import KINDS
from pdpreport.topics.checks.outcome import Outcome, size_beside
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
    for trial, whom, breach in _broken_constraints(name, review):
        broken = Badge("Broken.", "bad")
        said += [
            "\n" if said else "",
            broken,
            f" The model is constrained to be {trial.expect}. {breach_sentence(trial, whom, breach, labels)}",
        ]
    return said


def breaches_shown(name: str, review: Review) -> list[BreachShown]:
    found = [
        (outcome.trial, whom, breach, outcome.status == "waived")
        for outcome in _outcomes(name, review)
        for whom, breach in quoted_breaches(outcome)
        if outcome.trial
    ]
    found += [(*broken, False) for broken in _broken_constraints(name, review)]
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


def _broken_constraints(name: str, review: Review) -> list[tuple[Trial, Whom, Breach]]:
    """Unless a check of the owner's has failed on the same."""
    failed = {outcome.rule.check for outcome in _outcomes(name, review) if outcome.breaches}
    trials = (
        trial
        for trial in review.explanation.constraints
        if trial.feature == name and trial.expect not in failed
    )
    return [(trial, *found) for trial in trials if (found := broken_constraint(trial))]

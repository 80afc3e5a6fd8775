"""The owner's checks, held against the results. One passes only if it was tested, and holds."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from pdpreport.config.rules import Rule, rules_of
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Trial
from pdpreport.results.verdicts import Status
from pdpreport.topics.checks import expectations, limits, row_limits
from pdpreport.topics.checks.outcome import CheckKind, Outcome
from pdpreport.topics.checks.untestable import doubt_about, misfit
from pdpreport.topics.checks.waivers import is_accepted, pleas_for

KINDS = {
    kind.name: kind
    for module in (expectations, limits, row_limits)
    for kind in vars(module).values()
    if isinstance(kind, CheckKind)
}


def run_checks(explanation: Explanation) -> tuple[Outcome, ...]:
    trials: dict[tuple[object, ...], Trial] = {
        (trial.feature, trial.expect, trial.tolerance, trial.asked): trial for trial in explanation.trials
    }
    found = [
        KINDS[rule.check].measure(
            rule, trials.get((rule.feature, rule.check, rule.limit, rule.output)), explanation
        )
        for rule in rules_of(explanation.config)
    ]
    judged = (_judge(outcome, explanation) for outcome in (*found, *_dropped(explanation)))
    return tuple(sorted(judged, key=lambda outcome: get_args(Status).index(outcome.status)))


def cannot_fail(rule: Rule, explanation: Explanation) -> bool:
    return KINDS[rule.check].is_unreachable(rule.limit, explanation.prediction)


def _dropped(explanation: Explanation) -> Iterator[Outcome]:
    """Each in its old form, once. One that could not fail was no check, and is not missed."""
    latest = {
        old.rule: (old.trial, baseline) for baseline in explanation.comparisons for old in baseline.dropped
    }
    for rule, (trial, baseline) in latest.items():
        if not cannot_fail(rule, explanation):
            yield replace(KINDS[rule.check].measure(rule, trial, explanation), dropped_since=baseline)


def _judge(outcome: Outcome, explanation: Explanation) -> Outcome:
    rule, reason = outcome.rule, outcome.reason
    if reason == "no baseline":
        is_excused = explanation.first_release or rule in explanation.signed
        return replace(outcome, status="not applicable" if is_excused else "not tested")
    if reason == "unread" and rule.check != "flat":
        # An input that is gone runs in no direction. The owner may rightly drop its check, but not keep it.
        return replace(outcome, status="not applicable" if outcome.dropped_since else "not tested")
    if reason in (None, "unread"):
        outcome = _with_doubts(outcome, explanation)
    is_tested = outcome.reason in (None, "unread")
    # A dropped check that can no longer be tested would otherwise bar every release.
    may_go_untested = outcome.dropped_since is not None and not misfit(explanation)
    breaches = outcome.breaches or ({rule.feature: 0.0} if may_go_untested and not is_tested else {})

    def accepts_anything(size: float) -> bool:
        return cannot_fail(replace(rule, limit=rule.limit - size if rule.is_floor else size), explanation)

    pleas = tuple(pleas_for(rule, breaches, explanation, accepts_anything, _bound(outcome)))
    status: Status = "passed" if is_tested else "not tested"
    if breaches and is_accepted(breaches, pleas):
        status = "waived" if is_tested or may_go_untested else "not tested"
    elif outcome.breaches:
        status = "failed"
    return replace(outcome, status=status, pleas=pleas)


def _bound(outcome: Outcome) -> float:
    """For any input, a breach that was found need not be the largest. A dropped check claims no more."""
    if outcome.proof is None or outcome.dropped_since:
        return 0.0
    return math.inf if outcome.proof.bound is None else outcome.proof.bound


def _with_doubts(outcome: Outcome, explanation: Explanation) -> Outcome:
    """What keeps a check from passing, though nothing may have broken it."""
    rule = outcome.rule
    doubt = "" if rule.check == "max_unlikely_share" else doubt_about(rule.feature, explanation)
    if rule not in explanation.signed:
        doubted = (notice for notice in explanation.data.notices if notice.feature in outcome.sizes)
        of_curves = [f"for {notice.feature}, {notice.doubt}" for notice in doubted if notice.doubt]
        doubt = doubt or misfit(explanation) or next(iter(of_curves if outcome.reading else ()), "")
        is_beyond_auc = outcome.fits and outcome.fits[0].name == "auc" and rule.limit >= outcome.fits[0].value
        if cannot_fail(rule, explanation) or is_beyond_auc:
            return replace(outcome, reason="cannot fail")
    return replace(outcome, reason="in doubt", doubt=doubt) if doubt else outcome

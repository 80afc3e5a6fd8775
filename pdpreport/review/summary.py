"""Every judgement on one set of results, made and worded once for all outputs."""

from dataclasses import dataclass

from pdpreport.results.explanation import Explanation
from pdpreport.results.verdicts import Check, Finding
from pdpreport.review.judgements.checks import run_checks
from pdpreport.review.judgements.movement import read_changes
from pdpreport.review.judgements.readings import read_features
from pdpreport.review.judgements.rules import Judged, raise_flags
from pdpreport.review.judgements.together import read_groups
from pdpreport.review.wording.claims import worded_check
from pdpreport.review.wording.messages import message
from pdpreport.review.wording.terms import Terms


@dataclass(frozen=True)
class Review(Judged):
    terms: Terms
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        return not any(check.blocks_release for check in self.checks)


def review(explanation: Explanation) -> Review:
    changes = read_changes(
        explanation.comparison.changes if explanation.comparison else (), explanation.prediction
    )
    parts = explanation, read_features(explanation), read_groups(explanation), changes
    judged, outcomes, terms = Judged(*parts), run_checks(explanation, changes), Terms(explanation)
    checks = tuple(worded_check(outcome, changes, terms) for outcome in outcomes)
    findings = tuple(
        Finding(flag.code, flag.severity, flag.features, message(flag, judged, checks, terms))
        for flag in raise_flags(judged, outcomes)
    )
    return Review(*parts, terms, checks, findings)

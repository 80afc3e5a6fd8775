"""Every judgement on one set of results, made once for all outputs."""

from dataclasses import dataclass

from pdpreport.results.explanation import Explanation
from pdpreport.review.judgements.checks import Check, run_checks
from pdpreport.review.judgements.movement import ChangeReading, read_changes
from pdpreport.review.judgements.readings import FeatureReading, read_features
from pdpreport.review.judgements.rules import Finding, find
from pdpreport.review.judgements.together import GroupReading, read_groups
from pdpreport.review.wording.terms import Terms


@dataclass(frozen=True)
class Review:
    explanation: Explanation
    terms: Terms
    features: tuple[FeatureReading, ...]
    groups: tuple[GroupReading, ...]
    changes: tuple[ChangeReading, ...]
    checks: tuple[Check, ...]
    findings: tuple[Finding, ...]

    @property
    def passed(self) -> bool:
        return not any(check.blocks_release for check in self.checks)


def review(explanation: Explanation) -> Review:
    terms = Terms(explanation)
    features, groups = read_features(explanation, terms), read_groups(explanation, terms)
    changes = read_changes(explanation)
    checks = run_checks(explanation, changes, terms)
    return Review(
        explanation, terms, features, groups, changes, checks, find(terms, features, groups, changes, checks)
    )

"""Every judgement on one set of results, made and worded once for all outputs."""

from dataclasses import dataclass, replace
from functools import cached_property

from pdpreport.results.explanation import Explanation
from pdpreport.results.verdicts import Check, Finding
from pdpreport.review.judgements.beside import read_compared
from pdpreport.review.judgements.checks import Outcome, run_checks
from pdpreport.review.judgements.flagging import raise_flags
from pdpreport.review.judgements.judged import Flag, Judged
from pdpreport.review.judgements.misses import find_misses
from pdpreport.review.judgements.movement import read_changes
from pdpreport.review.judgements.readings import read_features
from pdpreport.review.judgements.together import read_groups
from pdpreport.review.wording.claims import worded_check
from pdpreport.review.wording.messages import message
from pdpreport.review.wording.terms import Terms


@dataclass(frozen=True)
class Review(Judged):
    outcomes: tuple[Outcome, ...]
    flags: tuple[Flag, ...]
    terms: Terms

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        return tuple(worded_check(outcome, self.terms) for outcome in self.outcomes)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(
            Finding(flag.code, flag.severity, flag.features, message(flag, self, self.checks, self.terms))
            for flag in self.flags
        )

    @property
    def passed(self) -> bool:
        return not any(check.blocks_release for check in self.checks)

    def with_mentions(self) -> "Review":
        """The same, with every mention of a feature marked by its rank."""
        return replace(self, terms=Terms(self.explanation, {each.name: each.rank for each in self.features}))


def review(explanation: Explanation) -> Review:
    baseline = explanation.comparison
    changes = read_changes(baseline.judged if baseline else (), explanation.prediction)
    readings = read_features(explanation), read_groups(explanation), changes
    parts = explanation, *readings, read_compared(explanation), find_misses(explanation)
    outcomes = run_checks(explanation)
    return Review(*parts, outcomes, tuple(raise_flags(Judged(*parts), outcomes)), Terms(explanation))

"""Every judgement on one set of results, made once for all outputs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

from pdpreport.base.words import sentences, unmarked
from pdpreport.render.blocks import feature_anchor
from pdpreport.results.explanation import Explanation
from pdpreport.results.verdicts import Check, Finding, Severity
from pdpreport.topics import declared
from pdpreport.topics.checks.judging import run_checks
from pdpreport.topics.checks.outcome import Outcome
from pdpreport.topics.checks.words import worded_check
from pdpreport.topics.comparisons.changes import ChangeReading, all_changes
from pdpreport.topics.comparisons.drift import ComparedReading, read_compared
from pdpreport.topics.curves.readings import FeatureReading, read_features
from pdpreport.topics.dependence.groups import GroupReading, read_groups
from pdpreport.topics.finding import FindingKind, Found, Raised
from pdpreport.topics.fit.misses import Miss, find_misses
from pdpreport.topics.labels import Labels


@dataclass(frozen=True)
class Review:
    explanation: Explanation

    @cached_property
    def features(self) -> tuple[FeatureReading, ...]:
        """From the largest effect down, without those that move with their sources."""
        return tuple(reading for reading in self.readings.values() if not reading.is_derived)

    @cached_property
    def derived(self) -> tuple[FeatureReading, ...]:
        return tuple(reading for reading in self.readings.values() if reading.is_derived)

    @cached_property
    def readings(self) -> dict[str, FeatureReading]:
        return {reading.name: reading for reading in read_features(self.explanation)}

    @cached_property
    def views(self) -> dict[tuple[str, int], Any]:
        """What `view_of` has made so far, by feature and output. Many sections show each curve."""
        return {}

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.explanation, {reading.name: reading.rank for reading in self.readings.values()})

    @cached_property
    def groups(self) -> tuple[GroupReading, ...]:
        return read_groups(self.explanation)

    @cached_property
    def changes(self) -> tuple[ChangeReading, ...]:
        """Since the latest baseline, over all that was compared, from the largest down."""
        baseline = self.explanation.comparison
        return all_changes(baseline, self.explanation.prediction) if baseline else ()

    @cached_property
    def compared(self) -> tuple[ComparedReading, ...]:
        return read_compared(self.explanation)

    @cached_property
    def misses(self) -> tuple[Miss, ...]:
        return find_misses(self.explanation)

    @cached_property
    def outcomes(self) -> tuple[Outcome, ...]:
        """Of the checks, from the worst down."""
        return run_checks(self.explanation)

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        """The outcomes in words, as they are stored."""
        return tuple(worded_check(outcome, self.labels) for outcome in self.outcomes)

    @cached_property
    def raised(self) -> tuple[Raised, ...]:
        """From the most serious down."""
        raised = []
        for kind in declared("findings", FindingKind):
            found = kind.rule(self) or []
            raised += [self._raise(kind, one) for one in ([found] if isinstance(found, Found) else found)]
        return tuple(sorted(raised, key=lambda finding: get_args(Severity).index(finding.severity)))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The same, as they are stored."""
        return tuple(
            Finding(one.code, one.severity, one.features, unmarked(sentences(one.evidence, one.advice)))
            for one in self.raised
        )

    @property
    def passed(self) -> bool:
        return not any(check.blocks_release for check in self.checks)

    def anchor(self, feature: str | None) -> str:
        """Empty for a column that has no curve."""
        return feature_anchor(self.readings[feature].rank) if feature in self.readings else ""

    def _raise(self, kind: FindingKind, found: Found) -> Raised:
        place = found.place or kind.place or self.anchor(next(iter(found.features), None)) or "data"
        severity, advice = found.severity or kind.severity, found.advice or kind.advice
        return Raised(kind.code, kind.title, severity, tuple(found.features), found.evidence, advice, place)

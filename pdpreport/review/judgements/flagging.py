"""The rules that raise findings. docs/findings.md explains each code."""

import math
from collections.abc import Iterator, Sequence
from typing import get_args

from pdpreport.results.explanation import Feature
from pdpreport.results.verdicts import Code, Finding, Severity
from pdpreport.review.judgements.checks import Outcome, broken_constraint, cannot_fail, is_contradicted
from pdpreport.review.judgements.doubts import ignored_levels
from pdpreport.review.judgements.evidence_rules import evidence_flags
from pdpreport.review.judgements.fit import level_gaps, too_good, worse_than_constant
from pdpreport.review.judgements.judged import Flag, Judged
from pdpreport.review.judgements.movement import LARGE_CHANGE, any_value, changes_beyond_charts
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.together import explained_share, judged_interactions

_MERGE_FROM = 4
_LEADING = 5


def raise_flags(judged: Judged, outcomes: Sequence[Outcome]) -> list[Flag]:
    flags = list(_checks(judged, outcomes))
    flags += evidence_flags(judged)
    rules = (_inputs, _fit, _independence, _dependence, _effects, _sampling, _interactions, _baseline)
    flags += [flag for rule in rules for flag in rule(judged)]
    severities, codes = get_args(Severity), get_args(Code)
    return sorted(flags, key=lambda each: (severities.index(each.severity), codes.index(each.code)))


def first_page(findings: Sequence[Finding], most: int = 5) -> list[Finding]:
    """The weightiest of each kind that needs attention, and the verdict on independence."""
    firsts: dict[Code, Finding] = {}
    for each in findings:
        if each.code == "independence" or (each.severity != "note" and each.code != "check-failed"):
            firsts.setdefault(each.code, each)
    chosen = sorted(firsts.values(), key=lambda each: each.code != "independence")[:most]
    return [each for each in firsts.values() if each in chosen]


def _checks(judged: Judged, outcomes: Sequence[Outcome]) -> Iterator[Flag]:
    explanation = judged.explanation
    for at, outcome in enumerate(outcomes):
        rule, features = outcome.rule, (outcome.feature,) if outcome.feature else ()
        if outcome.status in ("failed", "not tested"):
            yield Flag("check-failed", "serious", features, at)
        if cannot_fail(rule.check, rule.limit, explanation.prediction):
            yield Flag("check-cannot-fail", "caution", features if rule.feature else (), at)
        if is_contradicted(outcome, explanation):
            yield Flag("pass-contradicted", "serious", features, at)
    used = {plea.waiver for outcome in outcomes for plea in outcome.pleas}
    for at, waiver in enumerate(explanation.config.waivers):
        if waiver not in used:
            yield Flag("waiver-unused", "caution", (waiver.feature,) if waiver.feature else (), at)
    for at, trial in enumerate(explanation.constraints):
        if broken_constraint(trial):
            yield Flag("constraint-broken", "serious", (trial.feature,), at)


def _inputs(judged: Judged) -> Iterator[Flag]:
    data = judged.explanation.data
    outside = [at for at, notice in enumerate(data.notices) if notice.code == "outside-training"]
    for at, notice in enumerate(data.notices):
        if notice.code != "note" and not (at in outside and len(outside) >= _MERGE_FROM):
            severity: Severity = "serious" if notice.code == "unsteady-model" else "caution"
            yield Flag(notice.code, severity, (notice.feature,) if notice.feature else (), at)
    if len(outside) >= _MERGE_FROM:
        yield Flag(
            "outside-training", "caution", tuple(str(data.notices[at].feature) for at in outside), outside[0]
        )
    if ignored := ignored_levels(judged.explanation):
        yield Flag("levels-ignored", "caution", ignored)
    yield from _each_or_merged(
        "stray-values", "caution", [each for each in judged.features if each.feature.strays]
    )
    yield from _each_or_merged(
        "special-values", "caution", [each for each in judged.features if each.feature.suspected]
    )
    if unexplained := tuple(column.column for column in data.left_out if column.read):
        yield Flag("no-curve", "note", unexplained)


def _fit(judged: Judged) -> Iterator[Flag]:
    yield from (
        Flag("fit-implausible", "serious", (), at) for at in worse_than_constant(judged.explanation)[:1]
    )
    if metric := too_good(judged.explanation):
        yield Flag("fit-too-good", "caution", (), judged.explanation.data.fit.index(metric))
    for at, claimed, found in level_gaps(judged.explanation):
        yield Flag("fit-gap", "caution", (), at, (claimed, found))


def _independence(judged: Judged) -> Iterator[Flag]:
    """The verdict, whose numbers count the highly and the moderately dependent features."""
    readings = judged.features
    if any(each.rating is None for each in readings):
        yield Flag("independence", "caution")
        return
    high, moderate = (
        [each.name for each in readings if each.rating == rating] for rating in ("high", "moderate")
    )
    leading = any(each.rating == "high" and not each.quiet for each in readings[:_LEADING])
    severity: Severity = "serious" if leading else "caution" if high or moderate else "note"
    yield Flag("independence", severity, (*high, *moderate), numbers=(len(high), len(moderate)))


def _dependence(judged: Judged) -> Iterator[Flag]:
    ranks, clustered = {each.name: each.rank for each in judged.features}, set[str]()
    high = [each for each in judged.features if each.rating == "high"]
    for each in judged.groups:
        members = tuple(sorted(each.group.members, key=lambda name: ranks.get(name, math.inf)))
        if each.cluster is not None:
            clustered.update(members)
            weighty = each.strong_together or (each.matters and any(one.name in members for one in high))
            yield Flag("dependent-cluster", "caution" if weighty else "note", members, each.number)
        elif each.strong_together:
            yield Flag("strong-together", "caution", members, each.number)
    yield from _each_or_merged(
        "dependent-feature", "note", [each for each in high if each.name not in clustered]
    )
    disagreeing = [each for each in judged.features if each.ale and each.ale.material]
    yield from _each_or_merged("ale-disagrees", "caution", disagreeing)


def _effects(judged: Judged) -> Iterator[Flag]:
    prediction, readings = judged.explanation.prediction, judged.features
    if all(output.sd <= noise for output, noise in zip(prediction.outputs, prediction.noise, strict=True)):
        yield Flag("constant-prediction", "serious")
    elif leading := tuple(each.name for each in readings[:3] if each.strength > 0.01):
        yield Flag("largest-effect", "note", leading)
    yield from _each_or_merged("opposite-effects", "caution", [each for each in readings if each.contrast])

    def lies_beyond(feature: Feature, beyond: float) -> bool:
        return beyond >= max(
            0.25 * prediction.yardstick[feature.lead], (feature.highest.pd - feature.lowest.pd) / 2
        )

    large = [each for each in readings if lies_beyond(each.feature, each.beyond)]
    yield from _each_or_merged("undrawn-effect", "note", large)


def _sampling(judged: Judged) -> Iterator[Flag]:
    yardstick = judged.explanation.prediction.yardstick
    errors = [(feature.spread.sampling_error or 0.0, feature.lead) for feature in judged.explanation.features]
    share, error, lead = max((error / yardstick[lead], error, lead) for error, lead in errors)
    if share > 0.05:
        yield Flag("sampling-error", "caution", (), lead, (error,))


def _interactions(judged: Judged) -> Iterator[Flag]:
    share, strongest = (
        explained_share(judged.explanation),
        judged_interactions(judged.explanation).strengths[:1],
    )
    if share is not None and share < 0.95 and judged.explanation.data.is_steady:
        pair = strongest[0].features if strongest and any(strongest[0].h) else ()
        yield Flag("interactions", "caution" if share < 0.8 else "note", pair)


def _baseline(judged: Judged) -> Iterator[Flag]:
    comparison, changes = judged.explanation.comparison, judged.changes
    if comparison is None:
        return
    if changes and (worst := changes[0]).max_change:
        large = worst.max_change >= LARGE_CHANGE * judged.explanation.prediction.yardstick[worst.output]
        yield Flag("baseline-change", "caution" if large else "note", (worst.change.feature,))
    else:
        yield Flag("baseline-change", "note")
    if beyond := changes_beyond_charts(judged.explanation):
        yield Flag("change-beyond-chart", "caution", tuple(each.change.feature for each in beyond))
    altered = any(
        each.levels_added or each.levels_removed or not any_value(each) for each in comparison.changes
    )
    if altered or comparison.features_added or comparison.features_removed:
        yield Flag("baseline-structure", "caution")


def _each_or_merged(code: Code, severity: Severity, readings: Sequence[FeatureReading]) -> list[Flag]:
    names = tuple(each.name for each in readings)
    if len(names) >= _MERGE_FROM:
        return [Flag(code, severity, names)]
    return [Flag(code, severity, (name,)) for name in names]

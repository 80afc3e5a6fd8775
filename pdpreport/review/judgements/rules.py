"""What a reviewer should know first, ranked and merged. docs/findings.md explains each code."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pdpreport.base.words import plural
from pdpreport.results.explanation import HIGH_FROM, MODERATE_FROM, Explanation
from pdpreport.review.judgements.checks import Check
from pdpreport.review.judgements.movement import (
    ChangeReading,
    change_sentence,
    origin_sentence,
    structure_sentences,
)
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.together import GroupReading, explained_sentence, explained_share
from pdpreport.review.wording import curves as sentences
from pdpreport.review.wording.caveats import marked_points, unexamined_sentence
from pdpreport.review.wording.numbers import percent, significant
from pdpreport.review.wording.terms import Terms

Severity = Literal["serious", "caution", "note"]
# Codes never change their meaning. Within a severity, findings come in this order.
Code = Literal[
    "check-failed",
    "constant-prediction",
    "version-mismatch",
    "independence",
    "unseen-levels",
    "fit-gap",
    "largest-effect",
    "baseline-change",
    "baseline-structure",
    "opposite-effects",
    "strong-together",
    "dependent-cluster",
    "ale-disagrees",
    "interactions",
    "undrawn-effect",
    "dependent-feature",
    "sampling-error",
    "no-curve",
]
_MERGE_FROM = 4
_LEADING = 5


@dataclass(frozen=True)
class Finding:
    code: Code
    severity: Severity
    features: tuple[str, ...]  # the most important first
    message: str


def find(
    terms: Terms,
    readings: Sequence[FeatureReading],
    groups: Sequence[GroupReading],
    changes: Sequence[ChangeReading],
    checks: Sequence[Check],
) -> tuple[Finding, ...]:
    found = [
        *_failed_checks(checks),
        *_inputs(terms),
        _verdict(readings, terms),
        *_dependence(readings, groups, terms),
        *_effects(readings, terms),
        *_sampling(terms),
        *_interactions(terms),
        *_baseline(changes, terms),
    ]
    severities, codes = get_args(Severity), get_args(Code)
    return tuple(sorted(found, key=lambda each: (severities.index(each.severity), codes.index(each.code))))


def first_page(findings: Sequence[Finding], most: int = 5) -> tuple[Finding, ...]:
    """The verdict, the largest effect, and the weightiest of each other kind. Checks have a box."""
    firsts = [
        next(each for each in findings if each.code == code)
        for code in dict.fromkeys(f.code for f in findings)
    ]
    candidates = [each for each in firsts if each.code != "check-failed"]
    chosen = sorted(candidates, key=lambda each: each.code not in ("independence", "largest-effect"))[:most]
    return tuple(
        sorted(
            chosen,
            key=lambda each: (
                each.severity != "serious",
                each.code != "largest-effect",
                candidates.index(each),
            ),
        )
    )


def _failed_checks(checks: Sequence[Check]) -> Iterator[Finding]:
    for check in checks:
        if check.blocks_release:
            features = (check.feature,) if check.feature else ()
            yield Finding(
                "check-failed",
                "serious",
                features,
                f'The check "{check.claim}" '
                f"{'failed' if check.status == 'failed' else 'was not tested'}. {check.detail}",
            )


def _inputs(terms: Terms) -> Iterator[Finding]:
    explanation = terms.explanation
    for notice in explanation.data.notices:
        if notice.code != "note":
            yield Finding(notice.code, "caution", (notice.feature,) if notice.feature else (), notice.message)
    if unexplained := [column.column for column in explanation.data.left_out if column.read]:
        message = f"The model reads {terms.labels(unexplained)}, for which this report has no curve."
        yield Finding("no-curve", "note", tuple(unexplained), message)
    yield from _fit_gaps(terms)


def _fit_gaps(terms: Terms) -> Iterator[Finding]:
    fit = {(metric.name, metric.output): metric.value for metric in terms.explanation.data.fit}
    for index, output in enumerate(terms.explanation.prediction.outputs):
        predicted, actual = (fit.get((name, output.label)) for name in ("mean_predicted", "mean_actual"))
        if predicted is None or actual is None:
            continue
        error = fit.get(("rmse", output.label)) or fit.get(("brier", output.label), 0.0) ** 0.5
        by_chance = 3 * error / max(terms.explanation.data.effective_rows, 1) ** 0.5
        if abs(predicted - actual) > max(
            0.2 * abs(actual), by_chance, 1e-6 * terms.explanation.prediction.yardstick[index]
        ):
            message = (
                f"On these rows the mean {terms.quantity(index, on_response_scale=True)} is "
                f"{significant(predicted)}, "
                f"but the mean actual is {significant(actual)}. Check that the target and the "
                "weights suit the model."
            )
            yield Finding("fit-gap", "caution", (), message)


def _verdict(readings: Sequence[FeatureReading], terms: Terms) -> Finding:
    if unknown := next(
        (each.feature.dependence.unmeasured for each in readings if each.rating is None), None
    ):
        message = f"Partial dependence assumes independent features, and that could not be tested: {unknown}."
        return Finding("independence", "caution", (), message)
    high, moderate = (
        [each.name for each in readings if each.rating == rating] for rating in ("high", "moderate")
    )
    if not high and not moderate:
        message = (
            "The independence that partial dependence assumes holds well here: over each feature's own "
            f"values, under {percent(MODERATE_FROM)} of the rows behind its curve are unlike any real row."
        )
        if marked := [each.name for each in readings if any(marked_points(each.feature))]:
            message += f" Still, some points drawn for {terms.labels(marked)} rest mostly on such rows."
        return Finding("independence", "note", (), f"{message} {unexamined_sentence(terms)}".strip())
    worst, line = (high, HIGH_FROM) if high else (moderate, MODERATE_FROM)
    message = (
        "Partial dependence assumes independent features, and "
        f"{'here many' if len(worst) > 4 else 'here some'} are not. "
        f"For {len(worst)} of {plural(len(readings), 'curve')} ({terms.labels(worst)}), "
        f"{percent(line)} or more of the rows averaged "
        "look like no real row."
    )
    if high:
        message += " Such a curve describes the model, but not how real cases differ."
        message += (
            f" For {len(moderate)} more, the share is {percent(MODERATE_FROM)} or more." if moderate else ""
        )
    message = f"{message} {unexamined_sentence(terms)}".strip()
    leading = any(each.rating == "high" and not each.quiet for each in readings[:_LEADING])
    return Finding("independence", "serious" if leading else "caution", tuple(high + moderate), message)


def _dependence(
    readings: Sequence[FeatureReading], groups: Sequence[GroupReading], terms: Terms
) -> Iterator[Finding]:
    by_name = {each.name: each for each in readings}
    clustered: set[str] = set()
    for each in groups:
        members = sorted(
            each.group.members, key=lambda name: by_name[name].rank if name in by_name else len(by_name) + 1
        )
        names = terms.labels(members)
        if each.letter:
            clustered.update(members)
            shaky = (
                any(by_name[name].rating == "high" for name in members if name in by_name) and each.matters
            )
            message = (
                f"The {len(members)} features of cluster {each.letter} ({names}) vary together. "
                f"{each.sentence}"
            )
            yield Finding(
                "dependent-cluster",
                "caution" if shaky or each.strong_together else "note",
                tuple(members),
                message,
            )
        elif each.strong_together:
            yield Finding(
                "strong-together",
                "caution",
                tuple(members),
                f"The group {each.title} holds {names}. {each.sentence}",
            )
    yield from _each_or_merged(
        "dependent-feature",
        "note",
        [each for each in readings if each.rating == "high" and each.name not in clustered],
        lambda each: each.caveat[0].replace("this curve", f"the curve of {terms.label(each.name)}", 1),
        "Outside the clusters, {count} features depend highly on others: {names}.",
        terms,
    )
    yield from _each_or_merged(
        "ale-disagrees",
        "caution",
        [each for each in readings if each.ale and each.ale.material],
        lambda each: (
            f"The curve of {terms.label(each.name)} may mislead. "
            + each.ale_text.replace("ALE", "ALE (accumulated local effects)", 1)
        ),
        "For {count} features ({names}), ALE (accumulated local effects), which stays near the data, "
        "disagrees materially with the curve. For what a small change does to real rows, read the ALE on "
        "their pages.",
        terms,
    )


def _effects(readings: Sequence[FeatureReading], terms: Terms) -> Iterator[Finding]:
    prediction, top = terms.explanation.prediction, readings[0]
    if all(output.sd <= noise for output, noise in zip(prediction.outputs, prediction.noise, strict=True)):
        message = "The model gives every row the same prediction. Check that the data suits the model."
        yield Finding("constant-prediction", "serious", (), message)
    elif top.strength > 0.01:
        others = [each.name for each in readings[1:3] if each.strength > 0.01]
        message = f"Taken one at a time, {terms.label(top.name)} has the largest effect"
        message += f", followed by {terms.labels(others)}. " if others else ". "
        yield Finding(
            "largest-effect",
            "note",
            (top.name, *others),
            " ".join(filter(None, [message + top.headline, top.undrawn])),
        )
    yield from _each_or_merged(
        "opposite-effects",
        "caution",
        [each for each in readings if each.opposite],
        lambda each: each.opposite,
        "The curves of {count} features ({names}) hide opposite effects: some rows rise and others "
        "fall, so the average shows little of either.",
        terms,
    )
    large = [
        each
        for each in readings
        if each.undrawn
        and sentences.undrawn_effect(each.feature)
        >= max(
            0.25 * prediction.yardstick[each.feature.lead],
            (each.feature.highest.pd - each.feature.lowest.pd) / 2,
        )
    ]
    yield from _each_or_merged(
        "undrawn-effect",
        "note",
        large,
        lambda each: (
            f"Most of the range of {terms.label(each.name)}'s curve lies outside its chart. {each.undrawn}"
        ),
        "For {count} features ({names}), most of the curve's range lies at values outside the chart.",
        terms,
    )


def _sampling(terms: Terms) -> Iterator[Finding]:
    explanation = terms.explanation
    share, error, lead = max(
        (error / explanation.prediction.yardstick[feature.lead], error, feature.lead)
        for feature in explanation.features
        for error in [feature.spread.sampling_error or 0.0]
    )
    if share > 0.05:
        which = f" for {terms.output_name(lead)}" if len(set(explanation.prediction.yardstick)) > 1 else ""
        message = (
            f"The curves average a sample of {explanation.method.pd_rows:,} rows, and a point's standard "
            f"error is as large as {terms.size(error)}{which}. More rows would make it smaller."
        )
        yield Finding("sampling-error", "caution", (), message)


def _interactions(terms: Terms) -> Iterator[Finding]:
    explanation: Explanation = terms.explanation
    share, strongest = explained_share(explanation), explanation.interactions.strengths[:1]
    if share is not None and share < 0.95:
        pair = strongest[0].features if strongest and any(strongest[0].h) else ()
        named = f" The strongest pair found is {terms.labels(pair)}." if pair else ""
        yield Finding(
            "interactions",
            "caution" if share < 0.8 else "note",
            pair,
            explained_sentence(explanation) + named,
        )


def _baseline(changes: Sequence[ChangeReading], terms: Terms) -> Iterator[Finding]:
    comparison = terms.explanation.comparison
    if comparison is None:
        return
    origin = origin_sentence(terms.explanation)
    if changes and (worst := changes[0]).max_change:
        large = worst.max_change >= 0.1 * terms.explanation.prediction.yardstick[worst.output]
        message = (
            f"{origin} The curve of {terms.label(worst.change.feature)} has moved most. "
            f"{change_sentence(worst, terms)}"
        )
        yield Finding("baseline-change", "caution" if large else "note", (worst.change.feature,), message)
    else:
        yield Finding(
            "baseline-change",
            "note",
            (),
            f"{origin} {'No curve that both have has moved.' if changes else 'No curve could be compared.'}",
        )
    if structure := structure_sentences(comparison, terms, most=4):
        more = " The Changes section lists more." if len(structure) > 3 else ""
        yield Finding(
            "baseline-structure",
            "caution",
            (),
            "The inputs differ from the baseline's. " + " ".join(structure[:3]) + more,
        )


def _each_or_merged(
    code: Code,
    severity: Severity,
    readings: Sequence[FeatureReading],
    alone: Callable[[FeatureReading], str],
    merged: str,
    terms: Terms,
) -> Iterator[Finding]:
    names = tuple(each.name for each in readings)
    if len(readings) >= _MERGE_FROM:
        yield Finding(code, severity, names, merged.format(count=len(names), names=terms.labels(names)))
    else:
        yield from (Finding(code, severity, (each.name,), alone(each)) for each in readings)

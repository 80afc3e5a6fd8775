"""The verdict, and what would mend it."""

from pdpreport.base.words import listed, plural, sentences
from pdpreport.render.blocks import PageLink, Text, Tone, Verdict, strong
from pdpreport.topics.checks.judging import KINDS
from pdpreport.topics.checks.lines import badge
from pdpreport.topics.checks.outcome import Outcome
from pdpreport.topics.checks.words import advice, check_words, rule_name
from pdpreport.topics.review import Review

_MOST_QUOTED, _MOST_TO_MEND = 3, 2


def headline(review: Review) -> str:
    statuses: list[str] = [outcome.status for outcome in review.outcomes]
    failed, untested, waived, idle = map(statuses.count, ("failed", "not tested", "waived", "not applicable"))
    total = plural(len(statuses), "check")
    if failed or untested:
        counts = [failed and f"{failed} failed", untested and f"{untested} could not be tested"]
        return f"Not passed: of {total}, {' and '.join(count for count in counts if count)}"
    if waived:
        return f"Passed only by waiver: {waived} of {total} {'are' if waived > 1 else 'is'} waived"
    if len(statuses) == idle:
        return "No check applies yet" if statuses else "No checks were set"
    held = len(statuses) - idle
    said = (
        "the one check holds" if held == 1 else "both checks hold" if held == 2 else f"all {held} checks hold"
    )
    return (
        f"Passed: {said}"
        if not idle
        else f"Passed: {held} of {total} {'hold' if held > 1 else 'holds'}; the rest do not apply"
    )


def verdict(review: Review, where_the_rest: Text) -> Verdict:
    outcomes, labels = review.outcomes, review.labels
    notable = [outcome for outcome in outcomes if outcome.blocks_release or outcome.status == "waived"]
    quoted = (notable or [outcome for outcome in outcomes if outcome.status == "passed"])[:_MOST_QUOTED]
    said: list[Text] = []
    for outcome in quoted:
        words = check_words(outcome, labels)
        result = (
            f" {words.result} "
            if notable or outcome.rule.holds_for == "average" or outcome.rule.check == "flat"
            else " "
        )
        said.append(
            [
                [badge(outcome.status, "."), " "] if notable else "",
                f"{words.claim}.{result}",
                PageLink(place(outcome, review)),
            ]
        )
    waived = [outcome for outcome in notable[_MOST_QUOTED:] if outcome.status == "waived"]
    dropped = [outcome for outcome in outcomes if outcome.dropped_since]
    rest = sentences(
        waived and f"Waived: {_names(waived, review)}.",
        dropped and f"Dropped or loosened since the baseline: {_names(dropped, review)}.",
    )
    said += [rest] if rest else []
    said += [[f"All {len(outcomes)} checks: ", where_the_rest]] if len(outcomes) > len(quoted) > 0 else []
    findings = findings_sentence(review)
    said += [findings] if findings else []
    tone: Tone = (
        "bad"
        if not review.passed
        else "warning"
        if notable or (findings and not quoted)
        else "good"
        if quoted
        else "neutral"
    )
    return Verdict(tone, headline(review), said)


def findings_sentence(review: Review) -> str:
    """Those that no check decides."""
    raised = [finding for finding in review.raised if finding.code != "check-failed"]
    serious = [
        finding.title[0].lower() + finding.title[1:] for finding in raised if finding.severity == "serious"
    ]
    cautions = sum(finding.severity == "caution" for finding in raised)
    counts = [
        serious and f"{plural(len(serious), 'serious finding')} ({listed(serious, 6)})",
        cautions and plural(cautions, "caution"),
    ]
    said = " and ".join(count for count in counts if isinstance(count, str))
    return f"To weigh{' besides' if review.outcomes else ''}: {said}." if said else ""


def things_to_mend(review: Review) -> list[Text]:
    blocking = [outcome for outcome in review.outcomes if outcome.blocks_release]
    said: list[Text] = [
        [strong(advice(outcome, review.labels)), " ", PageLink(place(outcome, review))]
        for outcome in blocking
    ]
    if len(said) <= _MOST_TO_MEND:
        return said
    return [
        said[0],
        [strong(f"Settle the {len(said) - 1} other checks that did not pass."), " ", PageLink("checks")],
    ]


def place(outcome: Outcome, review: Review) -> str:
    """Where a reader sees it."""
    if anchor := KINDS[outcome.rule.check].place:
        return anchor if outcome.sizes else "checks"
    is_drawn = outcome.rule.feature or outcome.breaches
    return (review.anchor(outcome.feature) if is_drawn else "") or "checks"


def _names(outcomes: list[Outcome], review: Review) -> str:
    return listed(
        dict.fromkeys(rule_name(one.rule.check, one.rule.feature, review.labels) for one in outcomes), 30
    )

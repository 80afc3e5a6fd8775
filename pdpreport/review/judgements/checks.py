"""The owner's expectations and limits, held against the results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

from pdpreport.config.config_file import Direction, FeatureNotes
from pdpreport.results.explanation import Explanation, Prediction, Trial
from pdpreport.results.verdicts import CheckName, Status
from pdpreport.review.judgements.doubts import doubt_about, no_longer_drawn, read_in_parts
from pdpreport.review.judgements.movement import ChangeReading, any_value

Reason = Literal[
    "measured", "unread", "read as dummies", "no curve", "set later", "nothing to measure", "in doubt"
]


@dataclass(frozen=True)
class Outcome:
    check: CheckName
    feature: str | None
    status: Status
    reason: Reason
    limit: float
    measured: float = 0.0
    over: int = 0  # how many curves are over the limit
    names: tuple[str, ...] = ()  # the columns that kept it from being tested
    trial: Trial | None = None
    undrawn: tuple[str, ...] = ()  # curves that the baseline has and this run leaves out


def run_checks(explanation: Explanation, changes: Sequence[ChangeReading]) -> tuple[Outcome, ...]:
    config = explanation.config
    found = [
        _expectation(name, notes, explanation) for name, notes in config.features.items() if notes.expect
    ]
    if config.checks.max_change is not None:
        found.append(_max_change(config.checks.max_change, changes, explanation))
    found = [_unless_in_doubt(outcome, explanation) for outcome in found]
    if config.checks.max_unlikely_share is not None:  # which is about the table alone
        found.append(_max_unlikely_share(config.checks.max_unlikely_share, explanation))
    return tuple(sorted(found, key=lambda outcome: get_args(Status).index(outcome.status)))


def cannot_fail(outcome: Outcome, prediction: Prediction) -> bool:
    is_share = prediction.quantity == "probability" and prediction.scale == "response"
    return outcome.limit >= 1 and (is_share or outcome.check == "max_unlikely_share")


def subject_of(outcome: Outcome) -> str | None:
    """The column that an expectation is about. A limit is about them all."""
    return outcome.feature if outcome.check in get_args(Direction) else None


def _unless_in_doubt(outcome: Outcome, explanation: Explanation) -> Outcome:
    if outcome.status == "passed" and doubt_about(subject_of(outcome), explanation):
        return replace(outcome, status="not tested", reason="in doubt")
    return outcome


def _expectation(name: str, notes: FeatureNotes, explanation: Explanation) -> Outcome:
    assert notes.expect
    outcome = partial(Outcome, notes.expect, name, limit=notes.tolerance)
    asked = name, notes.expect, notes.tolerance, notes.output
    for trial in explanation.trials:
        if (trial.feature, trial.expect, trial.tolerance, trial.asked) == asked:
            return outcome(
                "passed" if trial.violation <= trial.tolerance else "failed", "measured", trial=trial
            )
    is_read = {column.column: column.read for column in explanation.data.left_out}
    if name not in is_read:
        return outcome("not tested", "set later")
    if is_read[name] or notes.expect != "flat":
        return outcome("not tested", "no curve")
    # A column that the model ignores is flat, unless the model seems to read it as dummy columns.
    if derived := read_in_parts(name, explanation):
        return outcome("not tested", "read as dummies", names=derived)
    return outcome("passed", "unread")


def _max_change(limit: float, changes: Sequence[ChangeReading], explanation: Explanation) -> Outcome:
    comparison = explanation.comparison
    if comparison is None or not changes:
        status: Status = "not tested" if comparison else "not applicable"
        return Outcome("max_change", None, status, "nothing to measure", limit)
    worst, over = changes[0], len({each.change.feature for each in changes if each.max_change > limit})
    uncompared = tuple(each.feature for each in comparison.changes if not any_value(each))
    undrawn = no_longer_drawn(comparison, explanation)
    status = "failed" if over else "not tested" if uncompared or undrawn else "passed"
    feature, largest = worst.change.feature, worst.max_change
    return Outcome("max_change", feature, status, "measured", limit, largest, over, uncompared, None, undrawn)


def _max_unlikely_share(limit: float, explanation: Explanation) -> Outcome:
    shares = {}
    for feature in explanation.features:
        if feature.dependence.unlikely_share is None:
            return Outcome(
                "max_unlikely_share", None, "not tested", "nothing to measure", limit, names=(feature.name,)
            )
        shares[feature.name] = feature.dependence.unlikely_share
    worst, over = max(shares, key=shares.__getitem__), sum(share > limit for share in shares.values())
    return Outcome(
        "max_unlikely_share", worst, "failed" if over else "passed", "measured", limit, shares[worst], over
    )

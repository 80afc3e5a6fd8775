"""The owner's expectations and limits, held against the results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from pdpreport.config.config_file import FeatureNotes
from pdpreport.results.explanation import Explanation, Trial
from pdpreport.results.verdicts import CheckName, Status
from pdpreport.review.judgements.movement import ChangeReading, any_value

Reason = Literal["measured", "unread", "read as dummies", "no curve", "set later", "nothing to measure"]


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


def run_checks(explanation: Explanation, changes: Sequence[ChangeReading]) -> tuple[Outcome, ...]:
    config = explanation.config
    found = [
        _expectation(name, notes, explanation) for name, notes in config.features.items() if notes.expect
    ]
    if config.checks.max_change is not None:
        found.append(_max_change(config.checks.max_change, changes, explanation))
    if config.checks.max_unlikely_share is not None:
        found.append(_max_unlikely_share(config.checks.max_unlikely_share, explanation))
    return tuple(sorted(found, key=lambda outcome: get_args(Status).index(outcome.status)))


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
    read = [*(feature.name for feature in explanation.features), *filter(is_read.get, is_read)]
    if derived := tuple(other for other in read if re.match(rf"{re.escape(name)}[\W_]", other)):
        return outcome("not tested", "read as dummies", names=derived)
    return outcome("passed", "unread")


def _max_change(limit: float, changes: Sequence[ChangeReading], explanation: Explanation) -> Outcome:
    comparison = explanation.comparison
    if comparison is None or not changes:
        status: Status = "not tested" if comparison else "not applicable"
        return Outcome("max_change", None, status, "nothing to measure", limit)
    worst, over = changes[0], len({each.change.feature for each in changes if each.max_change > limit})
    uncompared = tuple(each.feature for each in comparison.changes if not any_value(each))
    status = "failed" if over else "not tested" if uncompared else "passed"
    return Outcome(
        "max_change", worst.change.feature, status, "measured", limit, worst.max_change, over, uncompared
    )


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

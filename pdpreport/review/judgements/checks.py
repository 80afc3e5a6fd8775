"""The owner's expectations and limits, held against the results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

from pdpreport.config.config_file import Direction, FeatureNotes
from pdpreport.results.evidence_types import Breach
from pdpreport.results.explanation import Explanation, Prediction, Trial
from pdpreport.results.verdicts import CheckName, Status
from pdpreport.review.judgements.doubts import doubt_about, no_longer_drawn, read_in_parts
from pdpreport.review.judgements.fit import fit_since_baseline
from pdpreport.review.judgements.movement import ChangeReading, any_value

Reason = Literal[
    "measured", "unread", "read as dummies", "no curve", "set later", "nothing to measure", "in doubt"
]
CONTRADICTED_FROM = 0.1  # of the predictions' standard deviation, beyond the tolerance
CHANGE_SIZES: dict[CheckName, Callable[[ChangeReading], float]] = {
    "max_change": lambda reading: reading.max_change,
    "max_shape_change": lambda reading: reading.shape_change,
    "max_level_shift": lambda reading: abs(reading.level_shift),
}


@dataclass(frozen=True)
class Outcome:
    check: CheckName
    feature: str | None
    status: Status
    reason: Reason
    limit: float
    measured: float = 0.0
    names: tuple[str, ...] = ()  # the columns that kept it from being tested
    trial: Trial | None = None
    undrawn: tuple[str, ...] = ()  # curves that the baseline has and this run leaves out
    over_limit: tuple[str, ...] = ()  # the features that fail a limit on all curves
    is_own: bool = False  # a limit on one feature's change
    reading: ChangeReading | None = None  # of the curve that changed most


def run_checks(explanation: Explanation, changes: Sequence[ChangeReading]) -> tuple[Outcome, ...]:
    config, found = explanation.config, []
    own_limits = {
        name: notes.max_change for name, notes in config.features.items() if notes.max_change is not None
    }
    found += [
        _expectation(name, notes, explanation) for name, notes in config.features.items() if notes.expect
    ]
    for check in CHANGE_SIZES:
        if (limit := getattr(config.checks, check)) is not None:
            covers = (lambda name: name not in own_limits) if check == "max_change" else (lambda name: True)
            found.append(_limit_on_change(check, limit, changes, explanation, covers))
    for name, limit in own_limits.items():
        found.append(
            replace(
                _limit_on_change("max_change", limit, changes, explanation, name.__eq__),
                feature=name,
                is_own=True,
            )
        )
    if config.checks.max_fit_loss is not None:
        found.append(_max_fit_loss(config.checks.max_fit_loss, explanation))
    found = [_unless_in_doubt(outcome, explanation) for outcome in found]
    if config.checks.max_unlikely_share is not None:  # which is about the table alone
        found.append(_max_unlikely_share(config.checks.max_unlikely_share, explanation))
    return tuple(sorted(found, key=lambda outcome: get_args(Status).index(outcome.status)))


def breach_of(trial: Trial, holds_for: str) -> Breach | None:
    """What the verdict rests on. None if the results do not hold it."""
    average = Breach(trial.violation, trial.start, trial.end, 0)
    return {"average": average, "real rows": trial.real_rows, "every row": trial.every_row}[holds_for]


def is_contradicted(outcome: Outcome, explanation: Explanation) -> bool:
    """Whether a curve passes only by the rows that partial dependence invents."""
    trial, prediction = outcome.trial, explanation.prediction
    if not (trial and trial.real_rows and outcome.status == "passed"):
        return False
    spread = prediction.yardstick[[each.label for each in prediction.outputs].index(trial.output)]
    is_on_average = explanation.config.notes(trial.feature).holds_for == "average"
    return is_on_average and trial.real_rows.violation > outcome.limit + CONTRADICTED_FROM * spread


def cannot_fail(outcome: Outcome, prediction: Prediction) -> bool:
    is_share = prediction.quantity == "probability" and prediction.scale == "response"
    return (
        outcome.limit >= 1
        and (is_share or outcome.check == "max_unlikely_share")
        and outcome.check != "max_fit_loss"
    )


def subject_of(outcome: Outcome) -> str | None:
    """The column that a check is about, unless it is about them all."""
    return outcome.feature if outcome.check in get_args(Direction) or outcome.is_own else None


def _limit_on_change(
    check: CheckName,
    limit: float,
    changes: Sequence[ChangeReading],
    explanation: Explanation,
    covers: Callable[[str], bool],
) -> Outcome:
    comparison, size = explanation.comparison, CHANGE_SIZES[check]
    changes = [each for each in changes if covers(each.change.feature)]
    if comparison is None or not changes:
        status: Status = "not tested" if comparison else "not applicable"
        return Outcome(check, None, status, "nothing to measure", limit)
    worst, over = (
        max(changes, key=size),
        tuple(dict.fromkeys(each.change.feature for each in changes if size(each) > limit)),
    )
    uncompared = tuple(
        each.feature for each in comparison.changes if covers(each.feature) and not any_value(each)
    )
    undrawn = tuple(filter(covers, no_longer_drawn(comparison, explanation)))
    status = "failed" if over else "not tested" if uncompared or undrawn else "passed"
    return Outcome(
        check,
        worst.change.feature,
        status,
        "measured",
        limit,
        size(worst),
        uncompared,
        None,
        undrawn,
        over,
        reading=worst,
    )


def _max_fit_loss(limit: float, explanation: Explanation) -> Outcome:
    if (pair := fit_since_baseline(explanation)) is None:
        status: Status = "not tested" if explanation.comparison else "not applicable"
        return Outcome("max_fit_loss", None, status, "nothing to measure", limit)
    loss = round(pair[0].value - pair[1].value, 12)
    return Outcome("max_fit_loss", None, "failed" if loss > limit else "passed", "measured", limit, loss)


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
            if (breach := breach_of(trial, notes.holds_for)) is None:
                return outcome("not tested", "set later")
            status: Status = "passed" if breach.violation <= trial.tolerance else "failed"
            return outcome(status, "measured", measured=breach.violation, trial=trial)
    is_read = {column.column: column.read for column in explanation.data.left_out}
    if name not in is_read:
        return outcome("not tested", "set later")
    if is_read[name] or notes.expect != "flat":
        return outcome("not tested", "no curve")
    # A column that the model ignores is flat, unless the model seems to read it as dummy columns.
    if derived := read_in_parts(name, explanation):
        return outcome("not tested", "read as dummies", names=derived)
    return outcome("passed", "unread")


def _max_unlikely_share(limit: float, explanation: Explanation) -> Outcome:
    shares = {}
    for feature in explanation.features:
        if feature.dependence.unlikely_share is None:
            return Outcome(
                "max_unlikely_share", None, "not tested", "nothing to measure", limit, names=(feature.name,)
            )
        shares[feature.name] = feature.dependence.unlikely_share
    worst, over = max(shares, key=shares.__getitem__), tuple(name for name in shares if shares[name] > limit)
    return Outcome(
        "max_unlikely_share",
        worst,
        "failed" if over else "passed",
        "measured",
        limit,
        shares[worst],
        over_limit=over,
    )

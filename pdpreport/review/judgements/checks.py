"""The owner's checks, held against the results. One passes only if it was tested, and holds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from pdpreport.config.config_file import CheckName, Whom
from pdpreport.config.rules import Rule, rules_of
from pdpreport.results.explanation import Explanation, Prediction
from pdpreport.results.gate_types import Breach, Comparison, Trial
from pdpreport.results.pieces import Metric
from pdpreport.results.verdicts import Status
from pdpreport.review.judgements.doubts import doubt_about, misfit, no_longer_drawn, read_in_parts
from pdpreport.review.judgements.drawn_curves import with_drawn_curve
from pdpreport.review.judgements.fit import fit_since_baseline
from pdpreport.review.judgements.movement import ChangeReading, any_value, read_changes
from pdpreport.review.judgements.waivers import Plea, is_accepted, pleas_for

# Why a check was not tested in full, or was decided without a measurement.
Reason = Literal[
    "unread",
    "read as dummies",
    "no curve",
    "one value",
    "set later",
    "no baseline",
    "nothing to measure",
    "uncompared",
    "cannot fail",
    "in doubt",
]
CONTRADICTED_FROM = 0.1  # of the predictions' standard deviation, beyond the tolerance
CHANGE_SIZES: dict[CheckName, Callable[[ChangeReading], float]] = {
    "max_change": lambda reading: reading.max_change,
    "max_shape_change": lambda reading: reading.shape_change,
    "max_level_shift": lambda reading: abs(reading.level_shift),
}


@dataclass(frozen=True)
class Outcome:
    rule: Rule
    sizes: Mapping[str | None, float] = field(default_factory=dict)  # what was measured, by feature
    reason: Reason | None = None
    status: Status = "not tested"
    names: tuple[str, ...] = ()  # the columns that kept it from being tested
    doubt: str = ""  # a clause that follows "because"
    trial: Trial | None = None
    breach: tuple[Whom, Breach] | None = None  # the largest
    baseline: Comparison | None = None  # the one from which the model is furthest
    reading: ChangeReading | None = None  # of the curve that changed most
    fits: tuple[Metric, Metric] | None = None  # the baseline's, and the model's
    dropped_since: Comparison | None = None  # the baseline whose check this was
    pleas: tuple[Plea, ...] = ()

    @property
    def value(self) -> float | None:
        return max(self.sizes.values(), default=None)

    @property
    def feature(self) -> str | None:
        """The one that it is about, or else the one that comes nearest to the limit."""
        return self.rule.feature or max(self.sizes, key=self.sizes.__getitem__, default=None)

    @property
    def breaches(self) -> dict[str | None, float]:
        return {name: size for name, size in self.sizes.items() if size > self.rule.limit}


def run_checks(explanation: Explanation) -> tuple[Outcome, ...]:
    trials: dict[tuple[object, ...], Trial] = {
        (trial.feature, trial.expect, trial.tolerance, trial.asked): trial for trial in explanation.trials
    }
    found = [
        _measure(rule, trials.get((rule.feature, rule.check, rule.limit, rule.output)), explanation)
        for rule in rules_of(explanation.config)
    ]
    judged = (_judge(outcome, explanation) for outcome in (*found, *_dropped(explanation)))
    return tuple(sorted(judged, key=lambda outcome: get_args(Status).index(outcome.status)))


def is_contradicted(outcome: Outcome, explanation: Explanation) -> bool:
    """Whether a curve that was asked to hold on average does so only by the rows that it invents."""
    trial, prediction = outcome.trial, explanation.prediction
    if not (trial and trial.real_rows and outcome.status == "passed" and outcome.rule.holds_for == "average"):
        return False
    if outcome.dropped_since:
        return False
    spread = prediction.yardstick[[output.label for output in prediction.outputs].index(trial.output)]
    return trial.real_rows.violation > outcome.rule.limit + CONTRADICTED_FROM * spread


def broken_constraint(trial: Trial) -> tuple[Whom, Breach] | None:
    """On average if it is broken there, which the chart shows; else by the worst row."""
    order: tuple[Whom, ...] = ("average", "every row", "real rows")
    return next(
        ((whom, breach) for whom in order for breach in trial.breaches(whom) if breach.violation), None
    )


def cannot_fail(check: CheckName, limit: float, prediction: Prediction) -> bool:
    if check == "max_fit_loss":
        return limit >= 1 and prediction.quantity != "value"  # it is in AUC
    is_probability = prediction.quantity == "probability" or prediction.reads_as_probability
    return limit >= 1 and (
        check == "max_unlikely_share" or (is_probability and prediction.scale == "response")
    )


def _dropped(explanation: Explanation) -> Iterator[Outcome]:
    """Each in its old form, once. One that could not fail was no check, and is not missed."""
    latest = {
        old.rule: (old.trial, baseline) for baseline in explanation.comparisons for old in baseline.dropped
    }
    for rule, (trial, baseline) in latest.items():
        if not cannot_fail(rule.check, rule.limit, explanation.prediction):
            yield replace(_measure(rule, trial, explanation), dropped_since=baseline)


def _judge(outcome: Outcome, explanation: Explanation) -> Outcome:
    rule, reason = outcome.rule, outcome.reason
    if reason == "no baseline":
        is_excused = explanation.first_release or rule in explanation.signed
        return replace(outcome, status="not applicable" if is_excused else "not tested")
    if reason == "unread" and rule.check != "flat":
        # An input that is gone runs in no direction. The owner may rightly drop its check, but not keep it.
        return replace(outcome, status="not applicable" if outcome.dropped_since else "not tested")
    if reason in (None, "unread"):
        outcome = _with_doubts(outcome, explanation)
    is_tested = outcome.reason in (None, "unread")
    # A dropped check that can no longer be tested would otherwise bar every release.
    may_go_untested = outcome.dropped_since is not None and not misfit(explanation)
    breaches = outcome.breaches or ({rule.feature: 0.0} if may_go_untested and not is_tested else {})
    pleas = tuple(
        pleas_for(
            rule, breaches, explanation, lambda size: cannot_fail(rule.check, size, explanation.prediction)
        )
    )
    status: Status = "passed" if is_tested else "not tested"
    if breaches and is_accepted(breaches, pleas):
        status = "waived" if is_tested or may_go_untested else "not tested"
    elif outcome.breaches:
        status = "failed"
    return replace(outcome, status=status, pleas=pleas)


def _with_doubts(outcome: Outcome, explanation: Explanation) -> Outcome:
    """What keeps a check from passing, though nothing may have broken it."""
    rule = outcome.rule
    doubt = "" if rule.check == "max_unlikely_share" else doubt_about(rule.feature, explanation)
    if rule not in explanation.signed:
        doubted = (notice for notice in explanation.data.notices if notice.feature in outcome.sizes)
        of_curves = [f"for {notice.feature}, {notice.doubt}" for notice in doubted if notice.doubt]
        doubt = doubt or misfit(explanation) or next(iter(of_curves if outcome.reading else ()), "")
        is_beyond_auc = outcome.fits and outcome.fits[0].name == "auc" and rule.limit >= outcome.fits[0].value
        if cannot_fail(rule.check, rule.limit, explanation.prediction) or is_beyond_auc:
            return replace(outcome, reason="cannot fail")
    return replace(outcome, reason="in doubt", doubt=doubt) if doubt else outcome


def _measure(rule: Rule, trial: Trial | None, explanation: Explanation) -> Outcome:
    if rule.is_expectation:
        return _on_trial(rule, trial, explanation) if trial else _without_trial(rule, explanation)
    if rule.check == "max_unlikely_share":
        return _unlikely_share(rule, explanation)
    measure = _fit_loss if rule.check == "max_fit_loss" else _change
    found = [measure(rule, baseline, explanation) for baseline in reversed(explanation.comparisons)]
    if not found:
        return Outcome(rule, reason="no baseline")
    sizes: dict[str | None, float] = {}
    for name, size in (item for outcome in found for item in outcome.sizes.items()):
        sizes[name] = max(size, sizes.get(name, size))
    worst = max(found, key=lambda outcome: (bool(outcome.sizes), outcome.value or 0))
    names = tuple(dict.fromkeys(name for outcome in found for name in outcome.names))
    return replace(
        worst, sizes=sizes, names=names, reason=next(filter(None, (o.reason for o in found)), None)
    )


def _on_trial(rule: Rule, trial: Trial, explanation: Explanation) -> Outcome:
    is_signed = rule in explanation.signed
    # A dropped check may have had other codes than the chart, which would then be no evidence on it.
    if not is_signed and set(rule.special) == set(explanation.config.notes(trial.feature).special or ()):
        trial = with_drawn_curve(trial, explanation)
    breaches = [(whom, breach) for whom in rule.whom for breach in trial.breaches(whom)]
    if not breaches:
        return Outcome(rule, reason="set later")
    # Of equal breaches, the average curve's, which the chart shows.
    whom, worst = max(breaches, key=lambda found: float(f"{found[1].violation:.7g}"))
    reason: Reason | None = None
    if not is_signed and not set(rule.whom) <= set(trial.covers):
        reason = "set later"
    elif not is_signed and trial.points < 2:
        reason = "one value"
    return Outcome(rule, {rule.feature: worst.violation}, reason, trial=trial, breach=(whom, worst))


def _without_trial(rule: Rule, explanation: Explanation) -> Outcome:
    name, is_read = str(rule.feature), {column.column: column.read for column in explanation.data.left_out}
    has_curve = any(name in (feature.name, *feature.columns) for feature in explanation.features)
    if has_curve or is_read.get(name):
        return Outcome(rule, reason="set later" if has_curve else "no curve")
    # A column that the model ignores is flat, unless the model seems to read it as dummy columns.
    if derived := read_in_parts(name, explanation):
        return Outcome(rule, reason="read as dummies", names=derived)
    return Outcome(rule, {name: 0.0} if rule.check == "flat" else {}, "unread")


def _change(rule: Rule, baseline: Comparison, explanation: Explanation) -> Outcome:
    size, changes = (
        CHANGE_SIZES[rule.check],
        [change for change in baseline.judged if rule.covers(change.feature)],
    )
    readings = sorted(read_changes(changes, explanation.prediction), key=size)
    if not readings:
        return Outcome(rule, reason="nothing to measure", baseline=baseline)
    lacking = [
        *(change.feature for change in changes if not any_value(change)),
        *filter(rule.covers, (*no_longer_drawn(baseline, explanation), *baseline.uncompared)),
    ]
    reason: Reason | None = "uncompared" if lacking else None
    if not (baseline.is_whole or rule in explanation.signed):
        reason = "set later"
    worst = max(reversed(readings), key=size)
    sizes: dict[str | None, float] = {worst.change.feature: 0.0}
    sizes |= {reading.change.feature: size(reading) for reading in readings}
    return Outcome(rule, sizes, reason, names=tuple(lacking), baseline=baseline, reading=worst)


def _fit_loss(rule: Rule, baseline: Comparison, explanation: Explanation) -> Outcome:
    if (fits := fit_since_baseline(replace(explanation, comparison=baseline))) is None:
        return Outcome(rule, reason="nothing to measure", baseline=baseline)
    return Outcome(rule, {None: round(fits[0].value - fits[1].value, 12)}, baseline=baseline, fits=fits)


def _unlikely_share(rule: Rule, explanation: Explanation) -> Outcome:
    shares: dict[str | None, float] = {}
    for feature in explanation.features:
        if feature.dependence.unlikely_share is None:
            return Outcome(rule, reason="nothing to measure", names=(feature.name,))
        shares[feature.name] = feature.dependence.unlikely_share
    return Outcome(rule, shares)

"""The owner's expectations and limits, held against the results."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pdpreport.base.words import capitalised, listed, plural
from pdpreport.config.config_file import FeatureNotes
from pdpreport.results.explanation import Explanation, Trial
from pdpreport.review.judgements.movement import ChangeReading, any_value, change_sentence
from pdpreport.review.wording.caveats import unexamined_sentence
from pdpreport.review.wording.numbers import percent, significant
from pdpreport.review.wording.terms import Terms

Status = Literal["failed", "not tested", "passed", "not applicable"]
_ORDER: tuple[Status, ...] = ("failed", "not tested", "passed", "not applicable")


@dataclass(frozen=True)
class Check:
    check: Literal["increasing", "decreasing", "flat", "max_change", "max_unlikely_share"]
    feature: str | None
    status: Status
    claim: str
    detail: str

    @property
    def blocks_release(self) -> bool:
        """A check that could not be tested has not passed."""
        return self.status in ("failed", "not tested")


def run_checks(explanation: Explanation, changes: Sequence[ChangeReading], terms: Terms) -> tuple[Check, ...]:
    config = explanation.config
    checks = [_expectation(name, notes, terms) for name, notes in config.features.items() if notes.expect]
    if config.checks.max_change is not None:
        checks.append(_max_change(config.checks.max_change, changes, terms))
    if config.checks.max_unlikely_share is not None:
        checks.append(_max_unlikely_share(config.checks.max_unlikely_share, terms))
    return tuple(sorted(checks, key=lambda check: _ORDER.index(check.status)))


def checks_sentence(checks: Sequence[Check]) -> str:
    if not checks:
        return "No checks were set."
    counts = {status: sum(check.status == status for check in checks) for status in _ORDER}
    return (
        f"{plural(len(checks), 'check')}: "
        + ", ".join(f"{n} {status}" for status, n in counts.items() if n)
        + "."
    )


def _expectation(name: str, notes: FeatureNotes, terms: Terms) -> Check:
    assert notes.expect
    explanation = terms.explanation
    within = f", within {significant(notes.tolerance, 6)}" if notes.tolerance else ", with no tolerance"
    about = f" for {notes.output}" if notes.output else ""
    claim = f"The curve of {terms.label(name)} should be {notes.expect}{about}{within}"
    for trial in explanation.trials:
        if (trial.feature, trial.expect, trial.tolerance, trial.asked) == (
            name,
            notes.expect,
            notes.tolerance,
            notes.output,
        ):
            status: Status = "passed" if trial.violation <= trial.tolerance else "failed"
            return Check(notes.expect, name, status, claim, _trial_detail(trial, terms))
    for column in explanation.data.left_out:
        if column.column == name and notes.expect == "flat" and not column.read:
            return _unread(name, claim, explanation)
        if column.column == name:
            return Check(
                notes.expect, name, "not tested", claim, f"The column has no curve: {column.reason}."
            )
    detail = (
        "The expectation was set after the results were computed. Testing it needs the model: build again."
    )
    return Check(notes.expect, name, "not tested", claim, detail)


def _unread(name: str, claim: str, explanation: Explanation) -> Check:
    """A column that the model ignores is flat, unless the model seems to read it as dummy columns."""
    read = [feature.name for feature in explanation.features]
    read += [column.column for column in explanation.data.left_out if column.read]
    if derived := [other for other in read if re.match(rf"{re.escape(name)}[\W_]", other)]:
        detail = f"The model reads not this column but {listed(derived)}. Set the expectation there."
        return Check("flat", name, "not tested", claim, detail)
    return Check("flat", name, "passed", claim, "The model does not read this column.")


def _trial_detail(trial: Trial, terms: Terms) -> str:
    name, outputs = trial.feature, [output.label for output in terms.explanation.prediction.outputs]
    subject = terms.subject(outputs.index(trial.output))
    unordered = name in terms.features and terms.features[name].kind == "categorical"
    reach = (
        "" if unordered else f", from {terms.value(name, trial.first)} to {terms.amount(name, trial.last)}"
    )
    verb = {"increasing": "fall", "decreasing": "rise", "flat": "move"}[trial.expect]
    outcome = f"never {verb}s"
    if trial.violation:
        start, end = terms.value(name, trial.start), terms.amount(name, trial.end)
        stretch = f"near {end}" if start == terms.value(name, trial.end) else f"between {start} and {end}"
        outcome = f"{verb}s by at most " if trial.violation <= trial.tolerance else f"{verb}s by as much as "
        outcome += f"{_beside(trial.violation, trial.tolerance)}, {stretch}"
    rows = f"{percent(trial.share_breaking).capitalize()} of the rows' own curves break the rule somewhere."
    if not trial.share_breaking:
        rows = "None of the rows' own curves that were examined breaks the rule."
    return f"{trial.points:,} values were tried{reach}. {capitalised(subject)} {outcome}. {rows}"


def _beside(number: float, limit: float) -> str:
    """A number with enough digits to show on which side of the limit it lies."""
    digits = next((n for n in range(2, 16) if significant(number, n) != significant(limit, n)), 6)
    return significant(number, digits)


def _max_change(limit: float, changes: Sequence[ChangeReading], terms: Terms) -> Check:
    claim = (
        f"No curve should change by more than {significant(limit, 6)} at the values that the baseline drew"
    )
    if terms.explanation.comparison is None:
        return Check("max_change", None, "not applicable", claim, "There is no baseline to compare with.")
    if not changes:
        return Check("max_change", None, "not tested", claim, "No feature can be compared with the baseline.")
    worst, over = changes[0], {each.change.feature for each in changes if each.max_change > limit}
    detail = f"The largest change is {_beside(worst.max_change, limit)}."
    detail += f" {change_sentence(worst, terms)}" if worst.max_change else ""
    detail += f" {len(over)} curves are over the limit." if len(over) > 1 else ""
    status: Status = "failed" if over else "passed"
    if uncompared := [each.feature for each in terms.explanation.comparison.changes if not any_value(each)]:
        detail += f" No value of {terms.labels(uncompared)} is in both, so there is no comparison."
        status = "failed" if over else "not tested"
    return Check("max_change", worst.change.feature, status, claim, detail)


def _max_unlikely_share(limit: float, terms: Terms) -> Check:
    claim = f"At most {significant(100 * limit, 6)}% of the rows behind each curve should be unlikely"
    shares = {}
    for feature in terms.explanation.features:
        if feature.dependence.unlikely_share is None:
            return Check("max_unlikely_share", None, "not tested", claim, f"{feature.dependence.unmeasured}.")
        shares[feature.name] = feature.dependence.unlikely_share
    worst, over = max(shares, key=shares.__getitem__), sum(share > limit for share in shares.values())
    detail = f"The largest share is {_beside(100 * shares[worst], 100 * limit)}%, for {terms.label(worst)}."
    detail += f" {over} curves are over the limit." if over > 1 else ""
    detail = f"{detail} {unexamined_sentence(terms)}".strip()
    return Check("max_unlikely_share", worst, "failed" if over else "passed", claim, detail)

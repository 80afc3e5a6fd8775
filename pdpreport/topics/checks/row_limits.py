"""The limits on how far the rows move from the baseline model, and those that watch new rows."""

from collections.abc import Callable
from functools import partial

from pdpreport.base.words import listed, sentences
from pdpreport.config.rules import Rule
from pdpreport.results.definitions import LARGE_CHANGE_QUANTILE
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Trial
from pdpreport.results.score_types import BASELINE, Affected
from pdpreport.topics.affected.words import cutoff_text, has_both_decisions, on_response_scale, telling
from pdpreport.topics.checks.outcome import CheckKind, Outcome, Words, size_beside, telling_digits
from pdpreport.topics.fit.scores import is_held_out, leading_score, table_fits
from pdpreport.topics.fit.words import METRICS, table_name
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent, significant

_NO_MODEL = "it needs the earlier model itself (--baseline-model)"


def _samples(explanation: Explanation) -> list[str]:
    return [compared.name for compared in explanation.compared if compared.kind == "sample"]


def _worst(rule: Rule, found: list[tuple[float, str]], doubt: str) -> Outcome:
    """Of the values on each table."""
    value, table = (min if rule.is_floor else max)(found, default=(None, ""))
    sizes: dict[str | None, float] = {} if value is None else {None: round(value, 12)}
    return Outcome(rule, sizes, "in doubt" if doubt else None, doubt=doubt, table=table)


def _against_the_model(
    measure: Callable[[Rule, list[Affected], str], Outcome],
    rule: Rule,
    _: Trial | None,
    explanation: Explanation,
) -> Outcome:
    if not explanation.comparison:
        return Outcome(rule, reason="no baseline")
    if not explanation.baseline_model:
        return Outcome(rule, reason="in doubt", doubt=_NO_MODEL)
    found = telling(BASELINE, explanation)
    wanted = [table for table in (MAIN, *_samples(explanation)) if is_held_out(table, explanation)] or [MAIN]
    lacking = [
        table_name(table, explanation)
        for table in wanted
        if all(affected.table != table for affected in found)
    ]
    return measure(
        rule, found, f"the two models could not be compared on {listed(lacking)}" if lacking else ""
    )


def _flipped_share(rule: Rule, found: list[Affected], doubt: str) -> Outcome:
    decided = [affected for affected in found if affected.cutoff is not None]
    if not decided:
        doubt = doubt or "the model has no cut-off of its own, and no cutoff was set"
    elif any(affected.other_cutoff is not None for affected in decided):
        doubt = doubt or "the two models have different cut-offs of their own, and no cutoff was set"
    elif not any(map(has_both_decisions, decided)):
        doubt = doubt or "both models put every row on one side of the cut-off"
    return _worst(
        rule, [(affected.movement.flipped_share or 0.0, affected.table) for affected in decided], doubt
    )


def _flipped_share_words(outcome: Outcome, labels: Labels) -> Words:
    explanation, limit = labels.explanation, outcome.rule.limit
    claim = (
        f"At most {_share(limit, labels)} of the {labels.rows} should get another decision than from the "
        "baseline"
    )
    if outcome.value is None:
        return Words(claim)
    cutoff = cutoff_text(telling(BASELINE, explanation)[0].cutoff or 0, labels)
    share = significant(100 * outcome.value, telling_digits(outcome.value, limit))
    return Words(
        claim, f"On {table_name(outcome.table, explanation)}, {share}% do, at a cut-off of {cutoff}."
    )


def _share(size: float, labels: Labels) -> str:
    return f"{significant(100 * size, 6)}%"


def _plain(size: float, labels: Labels) -> str:
    return significant(size, 6)


MAX_FLIPPED_SHARE = CheckKind(
    "max_flipped_share",
    "no larger share of the rows gets another decision than from the baseline model",
    partial(_against_the_model, _flipped_share),
    _flipped_share_words,
    lambda outcome, labels: "bring the decisions nearer to the baseline’s",
    amount=_share,
    is_unreachable=lambda size, prediction: size >= 1,
    place="affected",
)


def _row_change(rule: Rule, found: list[Affected], doubt: str) -> Outcome:
    sizes = [
        (affected.large_change, affected.table) for affected in found if affected.large_change is not None
    ]
    return _worst(rule, sizes, doubt) if len(sizes) == len(found) else Outcome(rule, reason="set later")


def _row_change_words(outcome: Outcome, labels: Labels) -> Words:
    limit, most = outcome.rule.limit, percent(LARGE_CHANGE_QUANTILE)
    claim = f"{most} of the {labels.rows} should move by at most {_change(limit, labels)} from the baseline"
    if outcome.value is None:
        return Words(claim)
    size = size_beside(outcome.value, limit, on_response_scale(labels))
    return Words(claim, f"On {table_name(outcome.table, labels.explanation)}, they move by up to {size}.")


def _change(size: float, labels: Labels) -> str:
    return on_response_scale(labels).size(size, 6, trim=True)


MAX_ROW_CHANGE = CheckKind(
    "max_row_change",
    f"{percent(LARGE_CHANGE_QUANTILE)} of the rows lie no further than this from the baseline model's "
    "prediction",
    partial(_against_the_model, _row_change),
    _row_change_words,
    lambda outcome, labels: "bring the predictions nearer to the baseline’s",
    amount=_change,
    is_unreachable=lambda size, prediction: (
        size >= 1 and (prediction.quantity == "probability" or prediction.reads_as_probability)
    ),
    place="affected",
)


def _fit(rule: Rule, _: Trial | None, explanation: Explanation) -> Outcome:
    # Beside a held-out main table a sample may be training data, but it may as well be this month's rows.
    wanted = [*([MAIN] if is_held_out(MAIN, explanation) else []), *_samples(explanation)]
    scores = {
        fit.name: score.value for fit in table_fits(explanation) if (score := leading_score(fit.metrics))
    }
    lacking = [table_name(table, explanation) for table in wanted if table not in scores]
    doubt = f"no fit could be measured on {listed(lacking)}" if lacking else ""
    if not wanted:
        doubt = "no table is known not to be training data (give a sample, or set data_role)"
    return _worst(rule, [(scores[table], table) for table in wanted if table in scores], doubt)


def _fit_words(outcome: Outcome, labels: Labels) -> Words:
    explanation, limit = labels.explanation, outcome.rule.limit
    scores = (
        leading_score(fit.metrics) for fit in table_fits(explanation) if outcome.table in ("", fit.name)
    )
    name = next((METRICS[score.name] for score in scores if score), "fit")
    claim = f"The {name} should be at least {_plain(limit, labels)} outside the training data"
    if outcome.value is None:
        return Words(claim)
    value = significant(outcome.value, max(telling_digits(outcome.value, limit), 3))
    return Words(claim, f"The lowest is {value}, on {table_name(outcome.table, explanation)}.")


MIN_FIT = CheckKind(
    "min_fit",
    "the AUC or the share explained is at least this on every table that is not training data",
    _fit,
    _fit_words,
    lambda outcome, labels: f"find out why the fit is low on {table_name(outcome.table, labels.explanation)}",
    amount=lambda size, labels: f"{significant(size, 6)} below the limit",
    is_unreachable=lambda size, prediction: size <= 0 and prediction.quantity != "value",
    place="data",
)


def _psi(rule: Rule, _: Trial | None, explanation: Explanation) -> Outcome:
    if not _samples(explanation):
        return Outcome(rule, reason="in doubt", doubt="there is no sample to compare with the main table")
    if not explanation.score_stability:
        return Outcome(rule, reason="set later")
    found: list[tuple[float, str | None, str]] = [
        (shift.psi, None, shift.table) for shift in explanation.score_stability
    ]
    found += [
        (shift.psi, shift.feature, sample.name)
        for sample in explanation.compared
        for shift in sample.stability
    ]
    found.sort(key=lambda shift: shift[0])
    return Outcome(rule, {feature: round(psi, 12) for psi, feature, _ in found}, table=found[-1][2])


def _psi_words(outcome: Outcome, labels: Labels) -> Words:
    limit = outcome.rule.limit
    claim = f"Neither the score nor any input should have a PSI over {_plain(limit, labels)}"
    if outcome.value is None:
        return Words(claim)

    def name(feature: str | None) -> str:
        return labels.mention(feature) if feature else "the score"

    others = [name(feature) for feature in outcome.breaches if feature != outcome.feature]
    unjudged = [column.column for column in labels.explanation.data.left_out if column.read]
    result = sentences(
        f"The largest is {significant(outcome.value, telling_digits(outcome.value, limit))}, for "
        f"{name(outcome.feature)} on {table_name(outcome.table, labels.explanation)}.",
        others and f"Also over the limit: {listed(others)}.",
    )
    return Words(
        claim,
        result,
        sentences(unjudged and f"It leaves out {labels.mentions(unjudged)}, for want of a curve."),
    )


MAX_PSI = CheckKind(
    "max_psi",
    "in no sample is the PSI of the score, or of an input, above this",
    _psi,
    _psi_words,
    lambda outcome, labels: f"find out why {table_name(outcome.table, labels.explanation)} have shifted",
    amount=_plain,
    is_unreachable=lambda size, prediction: False,
    place="samples",
)

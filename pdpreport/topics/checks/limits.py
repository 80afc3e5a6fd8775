"""The limits on change since each baseline, and on unlikely rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pdpreport.base.words import sentences
from pdpreport.config.config_file import CheckName
from pdpreport.config.rules import Rule
from pdpreport.results.derived import in_others_curves
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Comparison, Trial
from pdpreport.topics.checks.outcome import CheckKind, Outcome, Reason, Words, size_beside, telling_digits
from pdpreport.topics.checks.untestable import no_longer_drawn
from pdpreport.topics.comparisons.changes import ChangeReading, any_value, read_changes
from pdpreport.topics.comparisons.words import baseline_name, changed_value, shape_place
from pdpreport.topics.dependence.words import unexamined_sentence
from pdpreport.topics.fit.scores import fit_since_baseline
from pdpreport.topics.fit.words import METRICS
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import significant


def _against_each(
    measure: Callable[[Rule, Comparison, Explanation], Outcome],
    rule: Rule,
    _: Trial | None,
    explanation: Explanation,
) -> Outcome:
    """The worst over all baselines, so that small steps cannot add up unseen."""
    found = [measure(rule, baseline, explanation) for baseline in reversed(explanation.comparisons)]
    if not found:
        return Outcome(rule, reason="no baseline")
    sizes: dict[str | None, float] = {}
    for name, size in (item for outcome in found for item in outcome.sizes.items()):
        sizes[name] = max(size, sizes.get(name, size))
    worst = max(found, key=lambda outcome: (bool(outcome.sizes), outcome.value or 0))
    names = tuple(dict.fromkeys(name for outcome in found for name in outcome.names))
    return replace(
        worst,
        sizes=sizes,
        names=names,
        reason=next(filter(None, (outcome.reason for outcome in found)), None),
    )


def _change(
    size: Callable[[ChangeReading], float], rule: Rule, baseline: Comparison, explanation: Explanation
) -> Outcome:
    # A derived column is judged by itself only under a limit of its own.
    judged = baseline.whole if rule.feature in baseline.followed else baseline.judged
    changes = [change for change in judged if rule.covers(change.feature)]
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


def _change_words(
    verb: str, noun: str, place: Callable[[ChangeReading, Labels], str], outcome: Outcome, labels: Labels
) -> Words:
    rule, worst, baselines = outcome.rule, outcome.reading, labels.explanation.comparisons
    who = "No other curve should" if rule.excepted else "No curve should"
    who = f"The curve of {labels.mention(rule.feature)} should not" if rule.feature else who
    since = f"since any of {len(baselines)} baselines" if baselines[1:] else "since the baseline"
    if outcome.baseline and not outcome.baseline.is_whole and outcome.reason != "set later":
        since = "at the baseline's grid values"
    claim = f"{who} {verb} by more than {labels.size(rule.limit, 6, trim=True)} {since}"
    if worst is None or outcome.baseline is None:
        return Words(claim)
    name, size = worst.change.feature, outcome.value or 0.0
    where = (
        f"{f' since {baseline_name(outcome.baseline, labels.explanation)}' if baselines[1:] else ''}, "
        f"{place(worst, labels)}"
        if size
        else ""
    )
    came_or_went = {"added": outcome.baseline.features_added, "removed": outcome.baseline.features_removed}
    in_part = dict.fromkeys(name for old in baselines for name in old.held_in_part if rule.covers(name))
    curveless = [column.column for column in labels.explanation.data.left_out if column.read]
    unjudged = [name for name in curveless if rule.covers(name) and name not in outcome.names]
    followed = dict.fromkeys(name for old in baselines for name in old.followed if not rule.feature)
    shrunk = dict.fromkeys(
        one.feature
        for old in baselines
        for one in old.changes
        if one.levels_removed and rule.covers(one.feature)
    )
    result = sentences(
        f"The largest {noun} is {size_beside(size, rule.limit, labels)}{where}.",
        *(
            f"That input was {how}, and a missing curve counts as flat."
            for how, names in came_or_went.items()
            if size and name in names
        ),
        _count_over(outcome),
    )
    scope = sentences(
        in_part
        and f"For {labels.mentions(in_part)}, the baseline holds too little for the whole range or every "
        "level, so only its stored values were judged.",
        followed and f"A change in {labels.mentions(followed)} counts through the curves of its sources.",
        unjudged and f"It leaves out {labels.mentions(unjudged)}, for want of a curve.",
        shrunk and f"It leaves out the levels of {labels.mentions(shrunk)} that the table no longer has.",
    )
    return Words(claim, result, scope)


def _limit_on_change(
    name: CheckName,
    verb: str,
    noun: str,
    size: Callable[[ChangeReading], float],
    place: Callable[[ChangeReading, Labels], str],
) -> CheckKind:
    return CheckKind(
        name,
        f"no curve's {noun} since any baseline is over the limit",
        partial(_against_each, partial(_change, size)),
        partial(_change_words, verb, noun, place),
        lambda outcome, labels: (
            f"retrain with a smoother fit of {labels.mentions(map(str, outcome.breaches))}, keep the baseline"
        ),
    )


MAX_CHANGE = _limit_on_change(
    "max_change",
    "change",
    "change",
    lambda reading: reading.max_change,
    lambda one, labels: f"where {labels.mention(one.change.feature)} is {changed_value(one, labels)}",
)
MAX_SHAPE_CHANGE = _limit_on_change(
    "max_shape_change",
    "change in shape",
    "change of shape",
    lambda reading: reading.shape_change,
    shape_place,
)
MAX_LEVEL_SHIFT = _limit_on_change(
    "max_level_shift",
    "shift in level",
    "level shift",
    lambda reading: abs(reading.level_shift),
    lambda reading, labels: f"for {labels.mention(reading.change.feature)}",
)


def _fit_loss(rule: Rule, baseline: Comparison, explanation: Explanation) -> Outcome:
    if (fits := fit_since_baseline(replace(explanation, comparison=baseline))) is None:
        return Outcome(rule, reason="nothing to measure", baseline=baseline)
    return Outcome(rule, {None: round(fits[0].value - fits[1].value, 12)}, baseline=baseline, fits=fits)


def _fit_loss_words(outcome: Outcome, labels: Labels) -> Words:
    rule, loss, has_several = outcome.rule, outcome.value, bool(labels.explanation.earlier)
    name, whose = (
        METRICS[outcome.fits[0].name] if outcome.fits else "fit",
        "any baseline's" if has_several else "the baseline's",
    )
    claim = (
        f"The {name} on the main table should not fall by more than {significant(rule.limit, 6)} from {whose}"
    )
    if not loss or outcome.baseline is None:
        return Words(claim, "" if loss is None else "It is unchanged.")
    since = f" since {baseline_name(outcome.baseline, labels.explanation)}" if has_several else ""
    return Words(
        claim,
        f"It {'fell' if loss > 0 else 'rose'} by "
        f"{significant(abs(loss), telling_digits(loss, rule.limit))}{since}.",
    )


MAX_FIT_LOSS = CheckKind(
    "max_fit_loss",
    "on the same rows, the AUC or the share explained is no further than this below any baseline's",
    partial(_against_each, _fit_loss),
    _fit_loss_words,
    lambda outcome, labels: "regain the fit or keep the earlier version",
    amount=lambda size, labels: significant(size, 6),
    is_unreachable=lambda size, prediction: size >= 1 and prediction.quantity != "value",
)


def _unlikely_share(rule: Rule, _: Trial | None, explanation: Explanation) -> Outcome:
    shares: dict[str | None, float] = {}
    derived = in_others_curves(explanation.derived, [feature.name for feature in explanation.features])
    for feature in (feature for feature in explanation.features if feature.name not in derived):
        if feature.dependence.unlikely_share is None:
            return Outcome(rule, reason="nothing to measure", names=(feature.name,))
        shares[feature.name] = feature.dependence.unlikely_share
    return Outcome(rule, shares)


def _unlikely_share_words(outcome: Outcome, labels: Labels) -> Words:
    claim = (
        f"At most {significant(100 * outcome.rule.limit, 6)}% of the rows behind each curve should be "
        "unlikely"
    )
    if outcome.value is None:
        return Words(claim)
    share = significant(100 * outcome.value, telling_digits(outcome.value, outcome.rule.limit))
    result = sentences(
        f"The largest share is {share}%, for {labels.mention(str(outcome.feature))}.", _count_over(outcome)
    )
    return Words(claim, result, unexamined_sentence(labels))


MAX_UNLIKELY_SHARE = CheckKind(
    "max_unlikely_share",
    "no curve has a larger share of unlikely rows",
    _unlikely_share,
    _unlikely_share_words,
    lambda outcome, labels: (
        f"drop or combine the inputs that vary with {labels.mention(str(outcome.feature))}"
    ),
    amount=lambda size, labels: f"{significant(100 * size, 6)}%",
    is_unreachable=lambda size, prediction: size >= 1,
)


def _count_over(outcome: Outcome) -> str:
    return f"{len(outcome.breaches)} curves are over the limit." if len(outcome.breaches) > 1 else ""

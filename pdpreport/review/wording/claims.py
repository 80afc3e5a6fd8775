"""Each check's claim, and why it holds or not."""

from collections.abc import Sequence
from typing import get_args

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.config.config_file import CheckName, Waiver, Whom
from pdpreport.config.rules import Rule
from pdpreport.results.gate_types import Breach, Trial
from pdpreport.results.verdicts import Check, Status
from pdpreport.review.judgements.checks import Outcome, broken_constraint
from pdpreport.review.wording.caveats import unexamined_sentence
from pdpreport.review.wording.comparisons import baseline_name, shape_place
from pdpreport.review.wording.fit_sentences import METRICS, why_no_fit_loss
from pdpreport.review.wording.numbers import percent, significant
from pdpreport.review.wording.terms import Terms

_DIRECT_USE = "That rules out direct use only: other columns may carry the same information."
_CHANGES: dict[CheckName, tuple[str, str]] = {
    "max_change": ("change", "change"),
    "max_shape_change": ("change in shape", "change of shape"),
    "max_level_shift": ("shift in level", "level shift"),
}
_POINTS = "Write five points as 0.05."
_VERBS = {"increasing": "falls", "decreasing": "rises", "flat": "moves"}


def worded_check(outcome: Outcome, terms: Terms) -> Check:
    rule, others = outcome.rule, {"max_unlikely_share": _max_unlikely_share, "max_fit_loss": _max_fit_loss}
    word = _limit_on_change if rule.check in _CHANGES else others.get(rule.check, _expectation)
    claim, measured = word(outcome, terms)
    if outcome.dropped_since:
        claim += f" (a check of {baseline_name(outcome.dropped_since)} that was dropped or loosened)"
    # What was measured would read as a pass, so it stands only where it decides or is waived.
    is_shown = outcome.status != "not tested" or outcome.breaches or outcome.reason == "uncompared"
    detail = sentences(is_shown and measured, _reason(outcome, terms), *_pleas(outcome, terms))
    return Check(rule.check, outcome.feature, outcome.status, claim, detail, outcome.value, rule.limit)


def checks_sentence(checks: Sequence[Check]) -> str:
    if not checks:
        return "No checks were set."
    counts = {status: sum(check.status == status for check in checks) for status in get_args(Status)}
    return (
        f"{plural(len(checks), 'check')}: "
        + ", ".join(f"{n} {status}" for status, n in counts.items() if n)
        + "."
    )


def rule_name(check: CheckName, feature: str | None, terms: Terms) -> str:
    return f"“{check}” on {terms.label(feature)}" if feature else f"“{check}”"


def waiver_sentence(waiver: Waiver, terms: Terms) -> str:
    return (
        f"{waiver.approver} accepts a breach of {rule_name(waiver.check, waiver.feature, terms)} of up to "
        f"{_amount(waiver.check, waiver.up_to, terms)} until {waiver.until}: “{waiver.reason.strip()}”"
    )


def constraint_sentences(trial: Trial, terms: Terms) -> str:
    found = broken_constraint(trial)
    assert found
    return (
        f"The model declares a constraint that makes it {trial.expect} in {terms.label(trial.feature)}, and "
        f"breaks it. {_breach_sentence(trial, *found, terms)} Some losses and options override a constraint: "
        "fit without them, or do not rely on it."
    )


def breach_text(trial: Trial, breach: Breach, terms: Terms) -> str:
    """As in "falls by as much as 3, between 1 and 2"."""
    name, verb = trial.feature, _VERBS[trial.expect]
    if not breach.violation:
        return f"never {verb}"
    start, end = terms.quoted(name, breach.start), terms.amount(name, breach.end)
    stretch = f"near {end}" if start == terms.quoted(name, breach.end) else f"between {start} and {end}"
    size = terms.size(breach.violation, _digits(breach.violation, trial.tolerance), trim=True)
    return f"{verb} by {'at most' if breach.violation <= trial.tolerance else 'as much as'} {size}, {stretch}"


def _reason(outcome: Outcome, terms: Terms) -> str:
    explanation, name = terms.explanation, outcome.rule.feature
    match outcome.reason:
        case "unread":
            return sentences("The model does not read this column.", outcome.sizes and _DIRECT_USE)
        case "read as dummies":
            return f"The model reads not this column but {listed(outcome.names)}. Set the expectation there."
        case "no curve":
            reasons = {column.column: column.reason for column in explanation.data.left_out}
            return f"The column has no curve: {reasons.get(str(name))}."
        case "one value":
            return "There is only one value to try, so it cannot fail."
        case "set later" if outcome.dropped_since:
            return "It no longer suits the column or the model's outputs."
        case "set later":
            return (
                "The check was set after the results were computed. Testing it needs the model: build again."
            )
        case "no baseline" if outcome.status == "not applicable":
            return sentences(
                "There is no baseline to compare with.",
                explanation.first_release and "The run was declared a first release.",
            )
        case "no baseline":
            return "No baseline was given. Give one, or if there is none yet, say so with --first-release."
        case "nothing to measure" if outcome.rule.check == "max_unlikely_share":
            return f"{capitalised(str(terms.features[outcome.names[0]].dependence.unmeasured))}."
        case "nothing to measure" if outcome.rule.check == "max_fit_loss":
            return why_no_fit_loss(explanation)
        case "nothing to measure":
            return f"{'It cannot' if name else 'No feature can'} be compared with the baseline."
        case "uncompared":
            return (
                f"A change in {terms.labels(outcome.names)} cannot be measured, for want of a curve, or of "
                "the same values, in both runs."
            )
        case "cannot fail":
            return f"The limit is so wide that nothing could break it. {_POINTS}"
        case "in doubt" if outcome.status != "failed":
            return f"It cannot be tested, because {outcome.doubt}."
    return ""


def _pleas(outcome: Outcome, terms: Terms) -> list[str]:
    accepted = {plea.feature for plea in outcome.pleas if plea.standing == "holds"}
    said = []
    for plea in outcome.pleas:
        waiver, size = plea.waiver, _amount(plea.waiver.check, plea.waiver.up_to, terms)
        its = (
            f"The waiver for {terms.label(plea.feature)}"
            if plea.feature and not outcome.rule.feature
            else "Its waiver"
        )
        if plea.standing == "holds" or plea.feature not in accepted:
            said.append(
                {
                    "holds": waiver_sentence(waiver, terms),
                    "expired": f"{its} expired on {waiver.until}.",
                    "exceeded": f"{its} accepts only up to {size}.",
                    "unbounded": f"{its} would accept any breach, so it is void. {_POINTS}",
                }[plea.standing]
            )
    unnamed = [str(name) for name in outcome.breaches if name not in {plea.feature for plea in outcome.pleas}]
    if said and unnamed:
        said.append(f"No waiver names {terms.labels(unnamed)}.")
    return list(dict.fromkeys(said))


def _amount(check: CheckName, size: float, terms: Terms) -> str:
    if check == "max_unlikely_share":
        return f"{significant(100 * size, 6)}%"
    return significant(size, 6) if check == "max_fit_loss" else terms.size(size, 6, trim=True)


def _expectation(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    rule, trial, name = outcome.rule, outcome.trial, str(outcome.feature)
    within = f"within {_amount(rule.check, rule.limit, terms)}" if rule.limit else "with no tolerance"
    claim = (
        f"The curve of {terms.label(name)} should be {rule.check}"
        f"{f' for {rule.output}' if rule.output else ''} {_whom(rule, trial, terms)}, {within}"
    )
    if not (trial and outcome.breach):
        return claim, ""
    feature = terms.features.get(name)
    is_unordered = feature is not None and feature.kind == "categorical"
    reach = (
        ""
        if is_unordered
        else f", from {terms.quoted(name, trial.first)} to {terms.amount(name, trial.last)}"
    )
    # Of a pair that says the same, the worst row speaks for the real rows.
    shown = [(whom, trial.breaches(whom)[0]) for whom in rule.whom if trial.breaches(whom)]
    said = [_breach_sentence(trial, *found, terms) for found in dict.fromkeys([*shown, outcome.breach])]
    if rule.holds_for == "average" and trial.share_breaking:
        share = percent(trial.share_breaking).capitalize()
        said.append(f"{share} of the {terms.rows}' own curves break the rule somewhere.")
    has_gaps = feature is not None and feature.missing_share > 0 and rule.check != "flat"
    has_codes = rule.special and (rule.check != "flat" or not trial.covers)
    asides = {"its special codes": has_codes, "the missing value": has_gaps}
    left_out = listed(what for what, is_there in asides.items() if is_there)
    is_group = feature is None or is_unordered or feature.distinct == 2
    direct_use = (
        "Other columns may carry the same information."
        if outcome.value or trial.share_breaking
        else _DIRECT_USE
    )
    return claim, sentences(
        f"{trial.points:,} values were tried{reach}.",
        *said,
        left_out and f"That leaves out {left_out}.",
        rule.check == "flat" and outcome.status == "passed" and is_group and direct_use,
    )


def _whom(rule: Rule, trial: Trial | None, terms: Terms) -> str:
    """Past the limit on rows, the claim itself names how many were tried."""
    tried = [breach.rows for breach in trial.breaches(rule.whom[-1]) if breach.rows] if trial else []
    total = terms.explanation.data.rows
    is_sample = tried and tried[0] < total
    some = f"{tried[0]:,} of the {total:,} rows" if is_sample else ""
    return {
        None: f"on average and on {some or 'real rows'}",
        "average": "on average",
        "real rows": f"on {some or 'real rows'}",
        "every row": f"for each of {some}" if some else "for every row",
    }[rule.holds_for]


def _breach_sentence(trial: Trial, whom: Whom, breach: Breach, terms: Terms) -> str:
    labels = [output.label for output in terms.explanation.prediction.outputs]
    subject, moves = (
        terms.subject(labels.index(breach.output or trial.output)),
        breach_text(trial, breach, terms),
    )
    if whom == "average":
        return f"{capitalised(subject)} {moves}."
    if breach == trial.real_rows:
        return f"With the small moves of {breach.rows:,} real rows added up, it {moves}."
    rows = plural(breach.rows, "row")
    tried = f"Of {rows}" if breach == trial.every_row else f"Of {plural(breach.rows, 'real row')}"
    if not breach.violation:
        return f"{tried}, none {_VERBS[trial.expect]}."
    share = f"; {percent(breach.share)} of the {terms.rows} break the rule" if breach.share else ""
    return f"{tried}, the worst {moves}{share}."


def _limit_on_change(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    rule, worst, baselines = outcome.rule, outcome.reading, terms.explanation.comparisons
    verb, noun = _CHANGES[rule.check]
    who = "No other curve should" if rule.excepted else "No curve should"
    if rule.feature:
        who = f"The curve of {terms.label(rule.feature)} should not"
    scope = f"since any of {len(baselines)} baselines" if baselines[1:] else "since the baseline"
    if outcome.baseline and not outcome.baseline.is_whole and outcome.reason != "set later":
        scope = "at the baseline's grid values"
    claim = f"{who} {verb} by more than {_amount(rule.check, rule.limit, terms)} {scope}"
    if worst is None or outcome.baseline is None:
        return claim, ""
    name, size = worst.change.feature, outcome.value or 0.0
    places = {
        "max_change": f"where {terms.label(name)} is {terms.amount(name, worst.value)}",
        "max_shape_change": shape_place(worst, terms),
    }
    since = f" since {baseline_name(outcome.baseline)}" if baselines[1:] else ""
    place = f"{since}, {places.get(rule.check, f'for {terms.label(name)}')}" if size else ""
    came_or_went = {"added": outcome.baseline.features_added, "removed": outcome.baseline.features_removed}
    in_part = list(dict.fromkeys(name for old in baselines for name in old.held_in_part if rule.covers(name)))
    curveless = [column.column for column in terms.explanation.data.left_out if column.read]
    unjudged = [name for name in curveless if rule.covers(name) and name not in outcome.names]
    shrunk = (change.feature for old in baselines for change in old.changes if change.levels_removed)
    with_fewer_levels = list(dict.fromkeys(filter(rule.covers, shrunk)))
    return claim, sentences(
        f"The largest {noun} is {terms.size(size, _digits(size, rule.limit), trim=True)}{place}.",
        *(
            f"That input was {verb}, and a missing curve counts as flat."
            for verb, names in came_or_went.items()
            if size and name in names
        ),
        _count_over(outcome),
        in_part
        and f"For {terms.labels(in_part)}, the baseline holds too little for the whole range or every level, "
        "so only its stored values were judged.",
        unjudged and f"It leaves out {terms.labels(unjudged)}, for want of a curve.",
        with_fewer_levels
        and f"It leaves out the levels of {terms.labels(with_fewer_levels)} that the table no longer has.",
    )


def _max_fit_loss(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    rule, loss, several = outcome.rule, outcome.value, len(terms.explanation.comparisons) > 1
    name = METRICS[outcome.fits[0].name] if outcome.fits else "fit"
    whose = "any baseline's" if several else "the baseline's"
    claim = f"The {name} should not fall by more than {significant(rule.limit, 6)} from {whose}"
    if not loss or outcome.baseline is None:
        return claim, "" if loss is None else "It is unchanged."
    since = f" since {baseline_name(outcome.baseline)}" if several else ""
    return (
        claim,
        f"It {'fell' if loss > 0 else 'rose'} by {significant(abs(loss), _digits(loss, rule.limit))}{since}.",
    )


def _max_unlikely_share(outcome: Outcome, terms: Terms) -> tuple[str, str]:
    rule = outcome.rule
    claim = (
        f"At most {_amount(rule.check, rule.limit, terms)} of the rows behind each curve should be unlikely"
    )
    if outcome.value is None:
        return claim, ""
    share = significant(100 * outcome.value, _digits(outcome.value, rule.limit))
    return claim, sentences(
        f"The largest share is {share}%, for {terms.label(str(outcome.feature))}.",
        _count_over(outcome),
        unexamined_sentence(terms),
    )


def _count_over(outcome: Outcome) -> str:
    return f"{len(outcome.breaches)} curves are over the limit." if len(outcome.breaches) > 1 else ""


def _digits(number: float, limit: float) -> int:
    """Enough to show on which side of the limit a number lies."""
    return next((n for n in range(2, 16) if significant(number, n) != significant(limit, n)), 6)

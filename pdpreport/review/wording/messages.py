"""Each finding in words."""

from collections.abc import Sequence

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.verdicts import Check, Code
from pdpreport.review.judgements.fit import leading_score
from pdpreport.review.judgements.judged import Flag, Judged
from pdpreport.review.judgements.movement import changes_beyond_charts
from pdpreport.review.judgements.reliability import marked_points
from pdpreport.review.wording.bin_names import miss_sentences
from pdpreport.review.wording.caveats import ale_sentence, caveat, unexamined_sentence
from pdpreport.review.wording.claims import breach_text, constraint_sentences, waiver_sentence
from pdpreport.review.wording.comparisons import (
    change_sentence,
    differing_sentence,
    moved_sentence,
    origin_sentence,
    structure_sentences,
    subject_name,
)
from pdpreport.review.wording.curves import headline, opposite_sentence, undrawn_sentence
from pdpreport.review.wording.fit_sentences import (
    METRICS,
    ROLES,
    challenger_too_good_sentences,
    difference_sentence,
    gap_sentences,
    implausible_sentences,
    measure,
    since_baseline_sentence,
    too_good_sentences,
)
from pdpreport.review.wording.joint import explained_sentence, group_sentence, letter
from pdpreport.review.wording.numbers import percent, trimmed
from pdpreport.review.wording.terms import Terms

TOPICS: dict[Code, str] = {
    "check-failed": "Check",
    "pass-contradicted": "A pass that real rows contradict",
    "baseline-fit": "Fit since the baseline",
    "fit-differs": "Fit on other rows",
    "challenger-better": "A better challenger",
    "actuals-miss": "Actuals",
    "input-moved": "Moved inputs",
    "curve-moved": "Moved curves",
    "challenger-disagrees": "Challenger",
    "segment-differs": "Segments",
    "refits-not-training": "Refits",
    "turns-unconfirmed": "Unconfirmed turns",
    "regions": "Regions",
    "constraint-broken": "A broken constraint",
    "waiver-unused": "Unused waiver",
    "constant-prediction": "Constant prediction",
    "unsteady-model": "Unsteady model",
    "fit-implausible": "Implausible fit",
    "check-cannot-fail": "Empty check",
    "outside-training": "Outside the training data",
    "levels-ignored": "Levels ignored",
    "fit-too-good": "Suspiciously good fit",
    "stray-values": "Stray values",
    "special-values": "Undeclared codes",
    "change-beyond-chart": "Change beyond the chart",
    "version-mismatch": "Library version",
    "independence": "Independence",
    "unseen-levels": "Unseen levels",
    "fit-gap": "Fit",
    "no-actuals": "No actuals",
    "largest-effect": "Largest effect",
    "baseline-change": "Since the baseline",
    "baseline-structure": "Changed inputs",
    "opposite-effects": "Opposite effects",
    "strong-together": "Joint effect",
    "dependent-cluster": "Joint effect",
    "ale-disagrees": "Unreliable curve",
    "interactions": "Interactions",
    "undrawn-effect": "Beyond the chart",
    "dependent-feature": "Dependent feature",
    "sampling-error": "Sampling error",
    "no-curve": "Not covered",
}
_ALE = "ALE (accumulated local effects)"
_MERGED: dict[Code, str] = {
    "stray-values": "For {count} features ({names}), a few rows with extreme values would decide the "
    "importance, and are left out of it. Check those values.",
    "outside-training": "For {count} features ({names}), many of the rows lie outside the range that the "
    "model was fitted on. Check their units and their scaling.",
    "special-values": "{count} features ({names}) have values that look like codes, such as for “no "
    "record”. Their curves, bins and checks treat them as amounts. If they are codes, declare them as "
    "special.",
    "dependent-feature": "Outside the clusters, {count} features depend highly on others: {names}.",
    "ale-disagrees": f"For {{count}} features ({{names}}), {_ALE}, which stays near the data, disagrees "
    "materially with the curve. Their charts show both.",
    "opposite-effects": "The curves of {count} features ({names}) hide opposite effects: some rows rise and "
    "others fall, so the average shows little of either.",
    "undrawn-effect": "For {count} features ({names}), most of the curve's range lies at values outside the "
    "chart.",
}


def message(flag: Flag, judged: Judged, checks: Sequence[Check], terms: Terms) -> str:
    explanation, names = judged.explanation, terms.labels(flag.features)
    if said := _on_evidence(flag, judged, checks, terms):
        return said
    if flag.code in _MERGED and len(flag.features) > 1:
        return _MERGED[flag.code].format(count=len(flag.features), names=names)
    first = judged.readings.get(next(iter(flag.features), ""), judged.features[0])
    match flag.code:
        case "check-failed":
            check = checks[flag.about]
            result = "failed" if check.status == "failed" else "was not tested"
            return f'The check "{check.claim}" {result}. {check.detail}'
        case "constraint-broken":
            return constraint_sentences(explanation.constraints[flag.about], terms)
        case "waiver-unused":
            waiver = waiver_sentence(explanation.config.waivers[flag.about], terms)
            return f"A waiver matches no breach, so correct it or remove it. {waiver}"
        case "constant-prediction":
            return "The model gives every row the same prediction. Check that the data suits the model."
        case "check-cannot-fail":
            return (
                f'The check "{checks[flag.about].claim}" cannot fail, since no probability or share can '
                "differ by more than 1. Write five percentage points as 0.05."
            )
        case "fit-implausible":
            return implausible_sentences(explanation.data.skill[flag.about], terms)
        case "fit-too-good":
            return too_good_sentences(explanation.data.fit[flag.about])
        case "levels-ignored":
            return (
                f"The model reads {names}, yet gives every level the same prediction. Either it makes no use "
                "of them, or it was fitted on levels that are spelled otherwise."
            )
        case "stray-values" if strays := first.feature.strays:
            rows, lead = strays.share * explanation.data.rows, first.feature.lead
            few = (
                f"{percent(strays.share)} of the weight"
                if explanation.data.weight
                else plural(max(round(rows), 1), "row")
            )
            return (
                f"The importance of {names} leaves out {few}, with values such as "
                f"{terms.amount(first.name, strays.furthest)}, which would raise it from "
                f"{terms.size(strays.importance[lead])} to {terms.size(first.feature.importance[lead])}. "
                "Check those values."
            )
        case "special-values":
            codes = listed((trimmed(float(str(value)), -2) for value in first.feature.suspected), 9)
            return (
                f"In {names}, {codes} may be {'codes' if first.feature.suspected[1:] else 'a code'}, such as "
                "for “no record”. "
                "The curve, the bins and any check treat every value as an amount. Declare codes as special "
                "in the config."
            )
        case "change-beyond-chart":
            return sentences(
                f"Outside the values drawn, {names} changed more than the "
                f"{'charts show' if flag.features[1:] else 'chart shows'}.",
                change_sentence(changes_beyond_charts(explanation)[0], terms),
                explanation.config.checks.max_change is not None
                and not explanation.comparisons[-1].is_whole
                and "The limit on change does not cover this.",
            )
        case "independence":
            return _independence(flag, judged, terms)
        case "fit-gap":
            return gap_sentences(flag.about, flag.numbers[0], flag.numbers[1], terms)
        case "largest-effect":
            others = f", followed by {terms.labels(flag.features[1:])}" if flag.features[1:] else ""
            said = f"Taken one at a time, {terms.label(first.name)} has the largest effect{others}."
            return sentences(said, headline(first, terms))
        case "baseline-change" if flag.features:
            moved = f"The curve of {names} has moved most. {change_sentence(judged.changes[0], terms)}"
            return f"{origin_sentence(explanation)} {moved}"
        case "baseline-change":
            moved = (
                "No curve has moved at the values compared."
                if judged.changes
                else "No curve could be compared."
            )
            return f"{origin_sentence(explanation)} {moved}"
        case "baseline-structure":
            structure = structure_sentences(explanation.comparisons[-1], terms, most=4)
            more = len(structure) > 3 and "The Changes section lists more."
            return sentences("The features differ from the baseline's.", *structure[:3], more)
        case "opposite-effects":
            return opposite_sentence(first, terms)
        case "strong-together" | "dependent-cluster":
            group = judged.groups[flag.about]
            said = f"The group {group.group.name} holds {names}."
            if group.cluster is not None:
                said = (
                    f"The {len(flag.features)} features of cluster {letter(group.cluster)} ({names}) "
                    "vary together."
                )
            return sentences(
                said,
                group_sentence(group, terms),
                group.strong_together and "So no single rank shows their weight.",
            )
        case "ale-disagrees":
            return f"The curve of {names} may mislead. {ale_sentence(first, terms, _ALE)}"
        case "interactions":
            return sentences(
                explained_sentence(explanation), names and f"The strongest pair found is {names}."
            )
        case "undrawn-effect":
            return (
                f"Most of the range of {names}'s curve lies outside its chart. "
                f"{undrawn_sentence(first, terms)}"
            )
        case "dependent-feature":
            return caveat(first.feature, terms, f"the curve of {names}")[0]
        case "sampling-error":
            several = len(set(explanation.prediction.yardstick)) > 1
            size = terms.size(flag.numbers[0]) + f" for {terms.output_name(flag.about)}" * several
            return (
                f"The curves average a sample of {explanation.method.pd_rows:,} rows, and a point's standard "
                f"error is as large as {size}. More rows would make it smaller."
            )
        case "no-curve":
            return f"The model reads {names}, for which this report has no curve."
    return explanation.data.notices[flag.about].message


def _on_evidence(flag: Flag, judged: Judged, checks: Sequence[Check], terms: Terms) -> str:
    """Empty for the findings that are about the model and the main table alone."""
    explanation = judged.explanation
    if flag.of is not None:
        reading = judged.compared[flag.of]
        if flag.code == "input-moved":
            return moved_sentence(reading, terms)
        if flag.code in ("curve-moved", "challenger-disagrees", "segment-differs"):
            return differing_sentence(reading, terms)
        return (
            f"{capitalised(subject_name(reading.compared, terms))}: "
            f"{reading.compared.notices[flag.about].message}"
        )
    match flag.code:
        case "pass-contradicted":
            trial = next(each for each in explanation.trials if each.feature == flag.features[0])
            assert trial.real_rows
            return (
                f'The check "{checks[flag.about].claim}" passes only on rows that the curve invents. On real '
                f"rows, moved a little, the prediction {breach_text(trial, trial.real_rows, terms)}. "
                "To judge by those too, leave holds_for out."
            )
        case "baseline-fit":
            return since_baseline_sentence(explanation)
        case "fit-differs" if score := leading_score(explanation.fits[flag.about].metrics):
            name = explanation.fits[flag.about].name
            has_moved = any(each.moved for each in judged.compared if each.compared.name == name)
            other = (
                "those rows come from another population"
                if has_moved
                else "the target behaves otherwise there"
            )
            return (
                f"The {METRICS[score.name]} falls from {measure(flag.numbers[0])} on the main table to "
                f"{measure(score.value)} on “{name}”. It may be that the model is overfitted, or that "
                f"{other}."
            )
        case "challenger-better" | "fit-too-good" if flag.numbers:
            word = difference_sentence if flag.code == "challenger-better" else challenger_too_good_sentences
            return word(explanation.fits[flag.about].differences[int(flag.numbers[0])], explanation)
        case "actuals-miss":
            return miss_sentences(judged.misses, terms)
        case "refits-not-training":
            return (
                f"The refits were made on {ROLES[str(explanation.settings.data_role)]} data. Their bands "
                "show how "
                "a model fitted on these rows would vary, which need not be how this one does."
            )
        case "turns-unconfirmed" if explanation.uncertainty:
            return (
                f"Among the leading features, {terms.labels(flag.features, 5)} "
                f"{'have' if flag.features[1:] else 'has'} rises or falls that the refits do not confirm. "
                "Those may be noise."
            )
        case "regions":
            return (
                f"The effect of {terms.labels(flag.features)} differs between groups of rows, so the average "
                "curve is wrong for some of them."
            )
    return ""


def _independence(flag: Flag, judged: Judged, terms: Terms) -> str:
    readings, assumes = judged.features, "Partial dependence assumes independent features, and"
    if not flag.numbers:
        reason = next(each.feature.dependence.unmeasured for each in readings if each.rating is None)
        return f"{assumes} that could not be tested: {reason}."
    if not flag.features:
        marked = [each.name for each in readings if any(marked_points(each.feature))]
        return sentences(
            "The independence that partial dependence assumes holds well here: over each feature's own "
            f"values, under {percent(MODERATE_FROM)} of the rows behind its curve are unlike any real row.",
            marked and f"Still, some points drawn for {terms.labels(marked)} rest mostly on such rows.",
            unexamined_sentence(terms),
        )
    high, moderate = map(int, flag.numbers)
    worst, line = flag.features[: high or moderate], percent(HIGH_FROM if high else MODERATE_FROM)
    return sentences(
        f"{assumes} here {'many' if len(worst) > 4 else 'some'} are not.",
        f"For {len(worst)} of {plural(len(readings), 'curve')} ({terms.labels(worst)}), {line} or more of "
        "the rows averaged look like no real row.",
        high and "Such a curve describes the model, but not how real cases differ.",
        high and moderate and f"For {moderate} more, the share is {percent(MODERATE_FROM)} or more.",
        unexamined_sentence(terms),
    )

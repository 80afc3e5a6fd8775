"""Each finding in words."""

from collections.abc import Sequence

from pdpreport.base.words import plural, sentences
from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.verdicts import Check, Code
from pdpreport.review.judgements.reliability import marked_points
from pdpreport.review.judgements.rules import Flag, Judged
from pdpreport.review.wording.caveats import ale_sentence, caveat, unexamined_sentence
from pdpreport.review.wording.comparisons import change_sentence, origin_sentence, structure_sentences
from pdpreport.review.wording.curves import headline, opposite_sentence, undrawn_sentence
from pdpreport.review.wording.joint import explained_sentence, group_sentence, letter
from pdpreport.review.wording.numbers import percent, significant
from pdpreport.review.wording.terms import Terms

TOPICS: dict[Code, str] = {
    "check-failed": "Check",
    "constant-prediction": "Constant prediction",
    "version-mismatch": "Library version",
    "independence": "Independence",
    "unseen-levels": "Unseen levels",
    "fit-gap": "Fit",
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
    "dependent-feature": "Outside the clusters, {count} features depend highly on others: {names}.",
    "ale-disagrees": f"For {{count}} features ({{names}}), {_ALE}, which stays near the data, disagrees "
    "materially with the curve. For what a small change does to real rows, read the ALE on their pages.",
    "opposite-effects": "The curves of {count} features ({names}) hide opposite effects: some rows rise and "
    "others fall, so the average shows little of either.",
    "undrawn-effect": "For {count} features ({names}), most of the curve's range lies at values outside the "
    "chart.",
}


def message(flag: Flag, judged: Judged, checks: Sequence[Check], terms: Terms) -> str:
    explanation, names = judged.explanation, terms.labels(flag.features)
    if flag.code in _MERGED and len(flag.features) > 1:
        return _MERGED[flag.code].format(count=len(flag.features), names=names)
    first = judged.readings.get(next(iter(flag.features), ""), judged.features[0])
    match flag.code:
        case "check-failed":
            check = checks[flag.about]
            result = "failed" if check.status == "failed" else "was not tested"
            return f'The check "{check.claim}" {result}. {check.detail}'
        case "constant-prediction":
            return "The model gives every row the same prediction. Check that the data suits the model."
        case "independence":
            return _independence(flag, judged, terms)
        case "fit-gap":
            predicted, actual = map(significant, flag.numbers)
            return (
                f"On these rows the mean {terms.quantity(flag.about, on_response_scale=True)} is "
                f"{predicted}, "
                f"but the mean actual is {actual}. Check that the target and the weights suit the model."
            )
        case "largest-effect":
            others = f", followed by {terms.labels(flag.features[1:])}" if flag.features[1:] else ""
            said = f"Taken one at a time, {terms.label(first.name)} has the largest effect{others}."
            return sentences(said, headline(first, terms), undrawn_sentence(first, terms))
        case "baseline-change" if flag.features:
            moved = f"The curve of {names} has moved most. {change_sentence(judged.changes[0], terms)}"
            return f"{origin_sentence(explanation)} {moved}"
        case "baseline-change":
            moved = "No curve that both have has moved." if judged.changes else "No curve could be compared."
            return f"{origin_sentence(explanation)} {moved}"
        case "baseline-structure":
            structure = structure_sentences(explanation.comparisons[0], terms, most=4)
            more = len(structure) > 3 and "The Changes section lists more."
            return sentences("The inputs differ from the baseline's.", *structure[:3], more)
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
            return f"{said} {group_sentence(group, terms)}"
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

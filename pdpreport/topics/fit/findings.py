"""Findings on the fit."""

from pdpreport.base.words import listed, plural, sentences
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.pieces import Metric
from pdpreport.topics.finding import Found, finding
from pdpreport.topics.fit import scores
from pdpreport.topics.fit.words import (
    METRICS,
    baseline_fit_sentence,
    contest_sentence,
    gap_sentence,
    measure,
    miss_clause,
    table_name,
)
from pdpreport.topics.labels import quantile_name
from pdpreport.topics.numbers import percent, rounded, significant
from pdpreport.topics.review import Review


@finding(
    "fit-implausible",
    "Implausible fit",
    "serious",
    when="the model does clearly [worse than a constant](comparisons.md#against-a-constant)",
    advice="Check the target, its unit, any offset or exposure, and the task that is set.",
    place="data",
)
def fit_implausible(review: Review) -> Found | None:
    explanation, labels = review.explanation, review.labels
    for skill in scores.worse_than_constant(explanation):
        which = f" for {labels.output_name(labels.outputs.index(skill.output))}" if labels.outputs[1:] else ""
        if skill.loss == "misordered pairs":
            return Found(
                f"The model ranks these rows worse than chance{which}: its AUC is "
                f"{rounded(1 - skill.model, -2)}, and guessing gives 0.5.",
                advice="Check that the target's classes are the right way round.",
            )
        levels = scores.quantile_levels([one for one in explanation.data.fit if one.output == skill.output])
        return Found(
            f"The model does worse than a constant on these rows{which}: its mean {skill.loss} is "
            f"{significant(skill.model / (skill.constant or 1))} times that of the "
            f"{f'actuals’ {quantile_name(levels[0])}' if levels else 'mean actual'}."
        )
    return None


@finding(
    "fit-gap",
    "Predictions that are off as a whole",
    "caution",
    when=f"on the main table or a sample, the mean prediction is off by over {percent(scores.LARGE_GAP)} "
    "and three standard errors; or a quantile's coverage of the main table is as far off, and that matters "
    "to its loss; serious on held-out rows; rebalanced classes raise it too, and so may a robust loss",
    advice="Recalibrate or retrain before the predictions are used as they are.",
    place="data",
)
def fit_gap(review: Review) -> Found | None:
    gaps = [gap for gap in scores.level_gaps(review.explanation) if gap.is_large]
    if not gaps:
        return None
    others = {
        table_name(gap.table.name, review.explanation): None for gap in gaps if gap.table != gaps[0].table
    }
    return Found(
        sentences(gap_sentence(gaps[0], review.labels), others and f"It is also off on {listed(others)}."),
        severity="serious"
        if any(scores.is_held_out(gap.table.name, review.explanation) for gap in gaps)
        else None,
    )


@finding(
    "baseline-fit",
    "Lower fit than the baseline",
    "caution",
    when=f"the AUC or the share explained is {scores.FIT_FALLEN} or more below the baseline's on the same "
    "rows: held-out ones, if both have them",
    advice="Ask why this version should replace the last.",
    place="data",
)
def baseline_fit(review: Review) -> Found | None:
    change = scores.telling_change(review.explanation)
    has_fallen = change and change[1].value - change[2].value >= scores.FIT_FALLEN
    return Found(baseline_fit_sentence(review.explanation)) if has_fallen else None


@finding(
    "challenger-better",
    "A challenger is ahead",
    "caution",
    when="a challenger is ahead by more than chance: on held-out rows, if there are any",
    advice="Ask why the model should be preferred to the challenger.",
    place="data",
)
def challenger_better(review: Review) -> Found | None:
    lost = [gap for gap in scores.contests(review.explanation) if scores.winner(gap) == "challenger"]
    evidence = sentences(*(contest_sentence(gap, review.explanation) for gap in lost[:3]))
    is_shown = any(scores.is_held_out(gap.table, review.explanation) for gap in lost)
    return Found(evidence, advice="" if is_shown else "Score both models on held-out rows.") if lost else None


@finding(
    "fit-too-good",
    "Suspiciously good fit",
    "caution",
    when=f"on {scores.FEWEST_ROWS} rows or more, an R² or every class's AUC is "
    f"{scores.NEARLY_PERFECT['auc']} or more, or {percent(scores.NEARLY_PERFECT['pinball_explained'])} of a "
    "pinball loss is explained, unless those are training rows and held-out ones score lower; or a "
    "challenger that is ahead does so well",
    advice="Check that no input gives the target away, and judge the fit on unseen rows.",
    place="data",
)
def fit_too_good(review: Review) -> Found | None:
    explanation, said = review.explanation, []
    tables = {fit.name: fit for fit in scores.table_fits(explanation)}
    is_put_in_place = explanation.settings.data_role == "train" and any(
        name != MAIN and not scores.nearly_perfect(fit.metrics, explanation) for name, fit in tables.items()
    )
    if (metric := scores.too_good(explanation)) and not is_put_in_place:
        said.append(f"On {table_name(MAIN, explanation)}, the fit is {_nearly_perfect(metric)}.")
    for gap in scores.contests(explanation):
        theirs = scores.challenger_scores(gap.challenger, tables[gap.table], explanation)
        if scores.winner(gap) == "challenger" and (metric := scores.nearly_perfect(theirs, explanation)):
            further = [
                name for one in explanation.compared if one.name == gap.challenger for name in one.also_reads
            ]
            said.append(
                f"On {table_name(gap.table, explanation)}, the challenger “{gap.challenger}” is "
                f"{_nearly_perfect(metric)}."
            )
            said += [f"Unlike the model, it reads {listed(further, 5)}."] if further else []
    return Found(sentences(*dict.fromkeys(said))) if said else None


def _nearly_perfect(metric: Metric) -> str:
    score = "1" if metric.value >= 1 - 1e-12 else f"{scores.NEARLY_PERFECT[metric.name]} or more"
    return (
        f"nearly perfect, with {'an' if metric.name in ('auc', 'r2') else 'a'} {METRICS[metric.name]} of "
        f"{score}"
    )


@finding(
    "fit-differs",
    "Lower fit on other rows",
    "caution",
    when=f"the AUC or the share explained is {scores.FIT_APART} or more lower on a sample than on the main "
    "table",
    advice="Judge the model by the lower figure.",
    place="data",
)
def fit_differs(review: Review) -> Found | None:
    explanation = review.explanation
    found = {
        fit.name: score
        for fit in scores.table_fits(explanation)
        if (score := scores.leading_score(fit.metrics))
    }
    worst = min(found, key=lambda name: found[name].value, default=MAIN)
    if MAIN not in found or found[MAIN].value - found[worst].value < scores.FIT_APART:
        return None
    has_moved = any(reading.moved for reading in review.compared if reading.compared.name == worst)
    cause = "The inputs are alike and the mean is right, so it may be overfitted."
    if any(gap.table.name == worst for gap in scores.level_gaps(explanation)):
        cause = "The predictions’ level is off there, which accounts for some of that."
    elif has_moved:
        cause = "Inputs moved too, which may explain it."
    return Found(
        f"The {METRICS[found[worst].name]} falls from {measure(found[MAIN].value)} on "
        f"{table_name(MAIN, explanation)} to {measure(found[worst].value)} on "
        f"{table_name(worst, explanation)}. {cause}"
    )


@finding(
    "actuals-miss",
    "Misses the actuals",
    "caution",
    when="a bin's actuals differ from the predictions by more than chance; a note if its whole table is "
    "far off",
    advice="Decide whether the model may be used for the rows that it misses.",
    place="data",
)
def actuals_miss(review: Review) -> Found | None:
    if not review.misses:
        return None
    gaps = scores.level_gaps(review.explanation)
    off = {gap.table.name for gap in gaps}
    own = [miss for miss in review.misses if miss.table not in off]
    features = list(dict.fromkeys(miss.feature for miss in (*own, *review.misses)))
    evidence = sentences(
        gaps and gap_sentence(gaps[0], review.labels),
        not own and f"By size, the gap is widest {miss_clause(review.misses[0], review.labels)}.",
        own
        and f"{'Elsewhere the' if gaps else 'The'} actuals differ by more than chance in "
        f"{plural(len(own), 'bin')}, most {miss_clause(own[0], review.labels)}.",
    )
    return Found(evidence, features, severity="note" if not own and gaps[0].is_large else None)

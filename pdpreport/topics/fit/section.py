"""How good the model is beside the others, and where it is furthest from the actuals."""

from collections.abc import Sequence
from itertools import product

from pdpreport.base.words import capitalised, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import (
    Block,
    Heading,
    Note,
    Paragraph,
    Section,
    Table,
    Text,
    card,
    number_table,
    present,
    section,
    strong,
)
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import MAIN, Fit
from pdpreport.results.explanation import Explanation
from pdpreport.results.migrate import merges_bins
from pdpreport.results.pieces import Metric
from pdpreport.topics.bin_names import bin_text
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.data.section import data_lines
from pdpreport.topics.fit import scores
from pdpreport.topics.fit.misses import FALSE_DISCOVERIES, Miss, widest_gap
from pdpreport.topics.fit.words import (
    METRICS,
    baseline_fit_sentence,
    contest_sentence,
    fit_heading,
    gap_clause,
    gap_sentence,
    has_own_threshold,
    measure,
    miss_clause,
    no_fit_sentence,
    other_task_sentence,
    table_name,
)
from pdpreport.topics.labels import Labels
from pdpreport.topics.numbers import percent, power_below, rounded
from pdpreport.topics.review import Review
from pdpreport.topics.score.section import score_blocks

_MOST_MISSES, _MOST_TABLES = 5, 4
_ONLY_IN_FULL = {"gini", "gamma_deviance", "brier", "actual_over_predicted"}
_SCALES = {
    "auc": "AUC (0.5 is guessing, 1 is perfect)",
    "r2": "R² (0 is a constant, 1 is perfect)",
    "deviance_explained": "Deviance explained (0 is a constant; higher is better)",
}
_INTERVALS = {
    "Wilson": "Wilson’s",
    "Poisson": "Poisson’s, widened if the counts scatter more",
    "normal": "Student’s, allowing for skew",
}


def fit_summary(review: Review) -> list[Block]:
    """For the first page: each model's leading score on each table."""
    explanation = review.explanation
    own = {
        fit: score for fit in scores.table_fits(explanation) if (score := scores.leading_score(fit.metrics))
    }
    if not own:
        return [] if scores.table_fits(explanation) else [Paragraph(no_fit_sentence(explanation))]
    first, *samples = own
    worst = sorted(samples, key=lambda fit: own[fit].value)[: _MOST_TABLES - 1]
    tables, name = [first, *(fit for fit in samples if fit in worst)], own[first].name
    models: dict[str, list[Sequence[Metric]]] = {}
    for baseline in explanation.comparisons[-1:]:
        models[capitalised(baseline_name(baseline, review.explanation))] = [
            scores.baseline_metrics(baseline, fit, explanation) for fit in tables
        ]
    for challenger in list(dict.fromkeys(gap.challenger for gap in scores.contests(explanation)))[:2]:
        models[f"Challenger “{challenger}”"] = [
            scores.challenger_scores(challenger, fit, explanation) for fit in tables
        ]

    def figure(metrics: Sequence[Metric]) -> str:
        values = [metric.value for metric in metrics if metric.name == name]
        return measure(min(values)) if values else "–"

    rows: list[list[Text]] = [[strong("This model"), *(strong(figure(fit.metrics)) for fit in tables)]]
    rows += [[model, *map(figure, fits)] for model, fits in models.items() if any(fits)]
    title = _SCALES.get(name, capitalised(METRICS[name])) + (
        ", at its lowest" if review.labels.outputs[1:] else ""
    )
    head = [title, *(_table_title(fit.name, explanation) for fit in tables)]
    change = scores.telling_change(explanation)
    said = sentences(
        not (change and scores.is_held_out(change[0].name, explanation))
        and baseline_fit_sentence(explanation),
        *(
            contest_sentence(gap, explanation)
            for gap in scores.contests(explanation)[:1]
            if gap.metric != name or not scores.is_held_out(gap.table, explanation)
        ),
        not (models or explanation.comparisons) and "No earlier version or challenger was scored.",
        len(tables) < len(own) and f"Of {len(samples)} samples, those that score lowest are shown.",
    )

    return present(Heading(fit_heading(review.labels)), number_table(head, rows), said and Note(said))


def fit_section(review: Review, detail: Detail) -> Section:
    explanation, tables = review.explanation, scores.table_fits(review.explanation)
    if not tables:
        said = Paragraph(no_fit_sentence(explanation))
        return section(
            "Fit and data",
            "The fit is not scored",
            said,
            score_blocks(review, detail),
            data_lines(review, detail),
            anchor="data",
        )
    fits = [fit for fit in explanation.fits if fit.kind != "challenger" and fit.metrics]
    unlike = [
        other_task_sentence(f"the challenger “{fit.name}”", fit.metrics, explanation)
        for fit in explanation.fits
        if fit.kind == "challenger" and not fit.differences
    ]
    note = sentences(
        not explanation.data.fit
        and f"The main table has {'too few' if explanation.data.rows_with_actual else 'no'} actuals.",
        "accuracy" in _measures_shown(fits, review, detail) and _accuracy_sentence(explanation),
        *unlike,
    )
    gaps = (gap_sentence(gap, review.labels) for gap in scores.level_gaps(explanation)[:3])
    misses = sentences(*gaps, _furthest(review))
    return section(
        "Fit and data",
        _misses_heading(review),
        misses and Paragraph(misses),
        _measures(fits, review, detail),
        note and Note(note),
        _contests(review, detail),
        score_blocks(review, detail),
        _misses(review, detail),
        data_lines(review, detail),
        anchor="data",
    )


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    explanation, settings = review.explanation, review.explanation.settings
    if not explanation.actuals:
        return {}
    merged = (
        f"One with under {settings.min_rows} rows is merged. Its interval is "
        f"{_INTERVALS[explanation.actuals[0].interval]}."
    )
    return {
        "Actuals": sentences(
            f"Rows were put in up to {settings.bins} bins of each feature, or by level.",
            merged
            if merges_bins(explanation)
            else f"One with under {settings.min_rows} actuals is withheld.",
            f"Of the bins called off by more than chance, up to {percent(FALSE_DISCOVERIES)} may be false "
            f"alarms (Benjamini and Hochberg 1995). A gap under {percent(scores.SLIGHT_GAP)} of the "
            "predictions’ standard deviation is let pass.",
        )
    }


def _table_title(table: str, explanation: Explanation) -> str:
    return capitalised(table_name(table, explanation).removeprefix("the "))


def _misses_heading(review: Review) -> str:
    explanation, labels = review.explanation, review.labels
    if gaps := scores.level_gaps(explanation):
        return capitalised(gap_clause(gaps[0], labels))
    for miss in review.misses:
        return (
            f"The largest miss beyond chance is where {labels.name(miss.feature)} is "
            f"{bin_text(miss.feature, miss.bin, labels)}"
        )
    if not explanation.actuals:
        return fit_heading(labels)
    if not any(scores.is_held_out(actuals.table, explanation) for actuals in explanation.actuals):
        return "No rows are known to be held out, to show where the model misses"
    if widest_gap(explanation):
        return "By input, the widest gap on held-out rows may be chance"
    return "The held-out rows are too few to show where the model misses"


def _furthest(review: Review) -> str:
    """Unless a table of misses says it."""
    explanation, off = review.explanation, {gap.table.name for gap in scores.level_gaps(review.explanation)}
    for miss in review.misses[:1]:
        return f"By size, the gap is widest {miss_clause(miss, review.labels)}." if miss.table in off else ""
    if widest := widest_gap(explanation):
        return (
            f"Of the bins with {scores.FEWEST_ROWS} rows or more, the gap is widest "
            f"{miss_clause(widest, review.labels)}. With "
            f"{sum(len(actuals.bins) for actuals in explanation.actuals):,} bins in all tables, chance "
            "alone puts some this far off."
        )
    return "A model is close to its own training rows by design." if explanation.actuals else ""


def _measures_shown(fits: Sequence[Fit], review: Review, detail: Detail) -> list[str]:
    names = {metric.name for fit in fits for metric in fit.metrics}
    is_telling = review.labels.outputs[1:] or has_own_threshold(review.explanation.prediction)
    hidden = set() if detail == "full" else _ONLY_IN_FULL if is_telling else {*_ONLY_IN_FULL, "accuracy"}
    return [name for name in METRICS if name in names - hidden]


def _measures(fits: Sequence[Fit], review: Review, detail: Detail) -> Table:
    explanation, labels, rows = review.explanation, review.labels, list[list[Text]]()
    names, outputs = _measures_shown(fits, review, detail), explanation.prediction.outputs
    for fit, (at, output) in product(fits, enumerate(outputs)):
        values = {
            one.name: one.value for one in fit.metrics if one.output == output.label or not (one.output or at)
        }
        span = (
            abs(values.get("mean_actual", 0)) / 10
            if explanation.prediction.scale == "link"
            else output.sd / 5
        )
        texts = {
            name: labels.response(value, span, False) if name.startswith("mean") else measure(value)
            for name, value in values.items()
        }
        what = _table_title(fit.name, explanation)
        if fit.kind == "segment":
            what = (
                f"{_table_title(MAIN, explanation)}, {labels.name(str(explanation.settings.by))}: {fit.name}"
            )
        which = f" ({output.name})" if outputs[1:] else ""
        rows.append([what + which, f"{fit.rows:,}", *(texts.get(name, "–") for name in names)])
    return number_table(["This model on", "Rows", *(capitalised(METRICS[name]) for name in names)], rows)


def _accuracy_sentence(explanation: Explanation) -> str:
    threshold = next(one.at for fit in explanation.fits for one in fit.metrics if one.name == "accuracy")
    if threshold is None or abs(threshold - 0.5) < 1e-9:
        return "Accuracy is that of the most probable class."
    return f"Accuracy is at the model’s own threshold of {measure(threshold)}."


def _contests(review: Review, detail: Detail) -> Block | None:
    explanation, rows = review.explanation, list[list[Text]]()
    every = [gap for fit in explanation.fits for gap in fit.differences]
    for gap in every if detail == "full" else scores.contests(explanation):
        power = power_below(max(gap.high - gap.low, abs(gap.model) / 1000) / 10)
        model, other, low, high = (
            rounded(number, min(power, -3) if gap.metric == "auc" else power)
            for number in (gap.model, gap.other, gap.low, gap.high)
        )
        which = f" for {gap.output}" if gap.output and review.labels.outputs[1:] else ""
        what = f"{capitalised(METRICS[gap.metric])}{which} on {table_name(gap.table, explanation)}"
        ahead = {"model": "This model", "challenger": gap.challenger, None: "Too close to tell"}[
            scores.winner(gap)
        ]
        rows.append([[f"{gap.challenger}: ", what], model, other, f"{low} to {high}", ahead])
    head = ["Beside", "This model", "Challenger", f"Gap, {percent(CONFIDENCE)} interval", "Which is ahead"]
    return number_table(head, rows) if rows else None


def _misses(review: Review, detail: Detail) -> Block | None:
    """The bins of a table that is off as a whole would only repeat that."""
    explanation, labels = review.explanation, review.labels
    off = set() if detail == "full" else {gap.table.name for gap in scores.level_gaps(explanation)}
    misses = [miss for miss in review.misses if miss.table not in off]
    shown = misses[: 40 if detail == "full" else _MOST_MISSES]
    if not shown:
        return None
    head = ["Bin", "Rows", "Predicted", "Actual", f"{percent(CONFIDENCE)} interval"]
    note = sentences(
        len(shown) < len(misses) and f"The {len(shown)} largest of {len(misses)}.",
        len(misses) < len(review.misses) and "The bins of a table that is off as a whole are left out.",
    )
    table = number_table(head, [_miss_row(miss, labels) for miss in shown])
    return card("Bins that are off by more than chance", table, note and Note(note))


def _miss_row(miss: Miss, labels: Labels) -> list[Text]:
    fit, at = miss.bin, miss.output
    span = 2 * min(miss.gap, fit.high[at] - fit.low[at])
    predicted, actual, low, high = (
        labels.response(part[at], span, False) for part in (fit.predicted, fit.actual, fit.low, fit.high)
    )
    where = f"{labels.mention(miss.feature)}: {bin_text(miss.feature, fit, labels)}"
    which = f" ({labels.output_name(at)})" if labels.outputs[1:] else ""
    return [
        f"{where}{which}, in {table_name(miss.table, labels.explanation)}",
        f"{fit.rows:,}",
        predicted,
        actual,
        f"{low} to {high}",
    ]

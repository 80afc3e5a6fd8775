"""How good the model is, where it misses, and what was left out."""

from collections import defaultdict
from itertools import product

from pdpreport.base.words import capitalised, listed, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.document.blocks import Box, Heading, Paragraph, Table, Text, box
from pdpreport.render.document.number_tables import number_table
from pdpreport.render.document.parts import facts, link, section, which_output
from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.evidence_types import MAIN, Fit
from pdpreport.results.explanation import Explanation
from pdpreport.review.judgements.fit import are_comparable, fits_of
from pdpreport.review.summary import Review
from pdpreport.review.wording.bin_names import bin_text
from pdpreport.review.wording.fit_sentences import (
    METRICS,
    accuracy_sentence,
    has_own_threshold,
    measure,
    no_fit_sentence,
    table_name,
)
from pdpreport.review.wording.numbers import percent, significant

_MOST_MISSES = 5
_ORDER = (
    *("accuracy", "auc", "gini", "log_loss", "brier", "rmse", "r2", "poisson_deviance", "gamma_deviance"),
    *("pinball_loss", "pinball_explained", "coverage"),
)
_KINDS = {"main": "Main table", "sample": "Sample", "challenger": "Challenger", "baseline": "Baseline"}


def data_section(review: Review, detail: Detail) -> Box:
    explanation, fits = review.explanation, _comparable_fits(review.explanation)
    names = _measures_shown(fits, explanation, detail)
    data, rows, target = explanation.data, explanation.method.pd_rows, explanation.prediction.target
    by_reason = defaultdict(list)
    for each in data.left_out:
        if not each.is_target:
            by_reason[each.reason].append(each.column)
    most = 200 if detail == "full" else 20
    baseline = explanation.comparison
    tested = listed(map(table_name, dict.fromkeys(each.table for each in explanation.actuals)), 11, "or")
    return section(
        "Fit and data",
        fits and box("whole" * (len(fits) < 20), _fit_table(fits, names, review)),
        Paragraph(
            sentences(
                not fits and no_fit_sentence(explanation),
                fits
                and not data.fit
                and f"The main table has {'too few' if data.rows_with_actual else 'no'} actuals.",
                "accuracy" in names and accuracy_sentence(fits),
                baseline
                and any(fit.kind == "baseline" for fit in fits)
                and not baseline.same_actuals
                and "The baseline's figures are from other rows.",
                any(each.kind in ("sample", "segment") for each in fits)
                and "Figures from different rows can differ by chance, and by how hard the rows are to "
                "predict.",
                explanation.actuals
                and not review.misses
                and "In no bin of "
                f"{tested} "
                "do the actuals differ from the predictions by more than chance allows.",
                explanation.actuals
                and not review.misses
                and explanation.settings.data_role in (None, "train")
                and "On training rows, that says little.",
            ),
            "after",
        ),
        review.misses
        and box("whole", Heading(3, "Furthest from the actuals"), _misses_table(review, detail)),
        facts(
            (
                "Rows",
                sentences(
                    "The curves average "
                    f"{f'a random sample of {rows:,} of the' if rows < data.rows else 'all'} "
                    f"{plural(data.rows, 'row')}.",
                    data.weight
                    and f"Every average and share is weighted by {data.weight}, which sums to "
                    f"{significant(data.total_weight, 6)}.",
                    data.rows_with_actual
                    and f"The actual{f', {target},' if target else ''} is known for "
                    f"{'all' if data.rows_with_actual == data.rows else f'{data.rows_with_actual:,}'}.",
                ),
            ),
            *(("No curve", f"{listed(columns, most)}: {reason}.") for reason, columns in by_reason.items()),
            *(("Note", notice.message) for notice in data.notices if notice.code == "note"),
            ("Not used", _not_asked_for(explanation)),
            style="after",
        ),
        anchor="data",
    )


def _not_asked_for(explanation: Explanation) -> str:
    kinds = {each.kind for each in explanation.compared}
    parts = {
        "a baseline": explanation.comparison,
        "other samples": "sample" in kinds,
        "a challenger": "challenger" in kinds,
        "segments": "segment" in kinds,
        "refits": explanation.uncertainty,
    }
    absent = [name for name, is_there in parts.items() if not is_there]
    return f"{capitalised(listed(absent, 5))}." if absent else ""


def _comparable_fits(explanation: Explanation) -> list[Fit]:
    """A figure of another task or quantile would be misread beside the model's."""
    fits = [fit for fit in fits_of(explanation) if fit.metrics]
    own = [fit for fit in fits if fit.kind not in ("challenger", "baseline")]
    return [fit for fit in fits if own and (fit in own or are_comparable(fit.metrics, own[0].metrics))]


def _measures_shown(fits: list[Fit], explanation: Explanation, detail: Detail) -> list[str]:
    prediction = explanation.prediction
    names = {metric.name for fit in fits for metric in fit.metrics}
    if detail != "full":
        is_telling = len(prediction.outputs) > 1 or has_own_threshold(prediction)
        names -= {"gini", "gamma_deviance"} | (set() if is_telling else {"accuracy"})
    return [name for name in (*_ORDER, "mean_predicted", "mean_actual") if name in names]


def _fit_table(fits: list[Fit], names: list[str], review: Review) -> Table:
    terms, outputs = review.terms, review.explanation.prediction.outputs
    rows = []
    for fit, (at, output) in product(fits, enumerate(outputs)):
        # A baseline's one output may have had another name.
        values = {
            each.name: each.value
            for each in fit.metrics
            if len(outputs) == 1 or each.output == output.label or (each.output is None and not at)
        }
        span = (
            output.sd / 5
            if review.explanation.prediction.scale == "response"
            else values.get("mean_predicted", 0) / 10
        )
        texts = {
            name: terms.response(value, span, False) if name.startswith("mean") else measure(value)
            for name, value in values.items()
        }
        what = (
            f"{terms.name(str(review.explanation.settings.by))}: {fit.name}"
            if fit.kind == "segment"
            else _KINDS[fit.kind]
        )
        what += f" {fit.name}" * (fit.kind in ("sample", "challenger", "baseline") and fit.name != "baseline")
        rows.append(
            [
                what + f" ({output.name})" * (len(outputs) > 1),
                f"{fit.rows:,}" if fit.rows else "–",
                *(texts.get(name, "–") for name in names),
            ]
        )
    return number_table(["Fit", "Rows", *(capitalised(METRICS[name]) for name in names)], rows)


def _misses_table(review: Review, detail: Detail) -> Table:
    terms, rows = review.terms, list[list[Text]]()
    for each in review.misses[: 40 if detail == "full" else _MOST_MISSES]:
        found, at = each.bin, each.output
        span = min(abs(found.actual[at] - found.predicted[at]), found.high[at] - found.low[at]) * 2
        predicted, actual, low, high = (
            terms.response(part[at], span, False)
            for part in (found.predicted, found.actual, found.low, found.high)
        )
        where: Text = [
            link(each.feature, review),
            f": {bin_text(each.feature, found, terms)}",
            which_output(at, review),
            f", in {each.table}" * (each.table != MAIN),
        ]
        rows.append([where, f"{found.rows:,}", predicted, actual, f"{low} to {high}"])
    return number_table(
        ["Bin, by the weight of its miss", "Rows", "Predicted", "Actual", f"{percent(CONFIDENCE)} interval"],
        rows,
    )

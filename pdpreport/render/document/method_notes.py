"""What was done in this run, and what it cannot show. Every threshold comes from its constant."""

from collections import Counter
from functools import partial

from pdpreport.base.words import capitalised, plural, sentences
from pdpreport.render.document.blocks import Box, Heading, Items, Paragraph, Span, Text, box
from pdpreport.render.document.parts import facts, section, strong
from pdpreport.results.definitions import (
    BAND,
    CLUSTER_FROM,
    GROUP_SLICES,
    IMPORTANCE_VALUES,
    LIKENESS_BETWEEN,
    MOST_LEVELS,
    MOST_PARTNERS,
    PAIRED_FEATURES,
    REAL_ROWS_BEYOND,
    TRIAL_VALUES,
)
from pdpreport.results.explanation import Explanation
from pdpreport.review.judgements.reliability import ALE_GAP_OF_RANGE, ALE_GAP_OF_SPREAD
from pdpreport.review.judgements.shapes import FLAT_BELOW, MOSTLY, ROUGH
from pdpreport.review.summary import Review
from pdpreport.review.wording.numbers import percent, significant, spelled
from pdpreport.review.wording.terms import Terms

_CANNOT_SHOW = {
    "Real-world effects": "A curve shows how the model responds to an input, not how the outcome would.",
    "Any one case": "It is an average. A single row’s curve may be steeper, flatter or run the other way.",
    "That a feature is irrelevant": "A flat curve may belong to a feature whose information reaches the "
    "model through others.",
    "Whether the model is accurate, or how it treats groups of people": "Those need their own tests.",
    "The uncertainty of the model": "A model refitted on other rows may have other curves.",
    "Other populations": "Every average is over this data, and other rows may give other curves.",
}


def methods_section(review: Review) -> Box:
    explanation = review.explanation
    notes = _notes_on_curves(review.terms) | _notes_on_several_features(explanation)
    measured = {metric.name for metric in explanation.data.fit}
    scale = (
        "The response scale is that of the prediction itself. The link scale is its log-odds or "
        "its logarithm."
    )
    auc = "The chance that a row of the class scores above a row outside it. Guessing gives 0.5."
    glossary = facts(
        ("Feature", "A column that the model reads. A level is one value of a category."),
        (
            "Curve",
            "A feature’s partial dependence, at the values on its grid. A one-way curve changes one "
            "feature only.",
        ),
        ("Partner", "A feature that varies with another, and so limits which of its values are plausible."),
        ("Rank correlation", "Spearman’s rho: from −1 to 1, how steadily one number rises with another."),
        ("Scale", explanation.prediction.link != "identity" and scale),
        ("AUC", "auc" in measured and auc),
        (
            "Brier score",
            "brier" in measured and "The mean squared error of the probabilities. Zero is perfect.",
        ),
    )
    return section(
        "Methods",
        "What was done, and what it cannot show",
        Heading(3, "What was done in this run"),
        [Paragraph([strong(f"{topic}."), " ", text]) for topic, text in notes.items() if text],
        Heading(3, "What partial dependence cannot show"),
        Items([[strong(f"{topic}."), " ", text] for topic, text in _CANNOT_SHOW.items()]),
        box("whole", Heading(3, "Glossary"), glossary),
        style="methods",
    )


def _rows(count: int, explanation: Explanation) -> str:
    return "all " * (count == explanation.data.rows) + plural(count, "row")


def _notes_on_curves(terms: Terms) -> dict[str, Text]:
    explanation = terms.explanation
    method, settings, data = explanation.method, explanation.settings, explanation.data
    rows, is_sampled = partial(_rows, explanation=explanation), method.pd_rows < data.rows
    drawn = f"each of {method.pd_rows:,} rows, drawn at random without replacement (seed {settings.seed}),"
    return {
        "Partial dependence": sentences(
            "For each value on a feature’s grid, the feature was set to that value in",
            drawn if is_sampled else rows(method.pd_rows),
            f"and the {'weighted ' * bool(data.weight)}mean of the predictions taken (Friedman 2001).",
            settings.scale == "link" and "The predictions were averaged on the link scale.",
            terms.has_relativities
            and "A relativity is the exponential of the curve’s distance from its own mean.",
            is_sampled
            and "Each feature’s page gives the largest standard error that the sampling leaves in its curve.",
            method.engine_note,
        ),
        "Grids": _grids(explanation),
        "Spread": sentences(
            f"The rows’ own curves were computed for {rows(method.spread_rows)}. Each was centred "
            "on its mean,",
            f"and the band runs from the {100 * BAND[0]:g}th to the {100 * BAND[1]:g}th percentile of them.",
            f"Up to {settings.ice_lines} of these individual curves are drawn, as requested."
            if settings.ice_lines
            else "No individual’s curve is drawn or stored.",
        ),
        "Importance and shape": "Importance is the standard deviation of the curve over the feature’s own "
        f"distribution, tails and gaps included (of many levels, the {IMPORTANCE_VALUES} commonest). A curve "
        f"is flat when its range is at most {percent(FLAT_BELOW)} of the standard deviation of the "
        f"predictions. A curve called rising or falling may reverse by up to {percent(ROUGH)} of its range, "
        "and is then listed as “mostly” so. Its sentence gives the largest reversal, and where "
        f"{percent(MOSTLY)} or more of the change happens.",
        "Real rows by bin": sentences(
            f"{capitalised(rows(data.rows))}, unchanged, were put in {settings.bins} right-closed "
            "bins of equal",
            "width over the grid’s "
            f"range{', or between the breaks given' * bool(settings.breaks)}; rows beyond",
            "it join the end bins. A category, or a number with no more values than that, has a "
            "bin for each.",
            "The view is always on the response scale.",
            data.rows_with_actual and f"Actuals are withheld where a bin has fewer than {settings.min_rows}.",
        ),
    }


def _grids(explanation: Explanation) -> str:
    settings, counts = explanation.settings, Counter(feature.grid for feature in explanation.features)
    between = "between percentiles " + " and ".join(map(significant, settings.percentiles))
    kinds = {
        "even": f"up to {settings.grid_points} even steps {between}, keeping to whole numbers or observed "
        "dates where the data does",
        "quantile": f"up to {settings.grid_points} steps of equal data share {between}",
        "observed": "every observed value",
        "sparse": "the value that nearly all rows have, and quantiles of the distinct values",
        "levels": f"every level, up to the {MOST_LEVELS} commonest",
        "given": "the values given in the settings",
        "baseline": "the baseline’s grid",
    }
    return sentences(
        *(f"For {plural(counts[kind], 'feature')}, {kinds[kind]}." for kind in sorted(counts)),
        any(each.curve.values[-1] is None for each in explanation.features)
        and "Missing is a point of its own.",
    )


def _notes_on_several_features(explanation: Explanation) -> dict[str, Text]:
    method, settings, rows = explanation.method, explanation.settings, partial(_rows, explanation=explanation)
    unmeasured = explanation.features[0].dependence.unmeasured
    dependence: Text = [
        f"On {rows(method.dependence_rows)}, the association of two features is Cramér’s V on quantile bins, "
        f"corrected for bias (Bergsma 2013). Up to {spelled(MOST_PARTNERS)} partners were chosen for each "
        "feature, for what they reveal together. Two rows are as far apart as their largest difference in "
        "rank on the feature and its partners. A changed row is ",
        Span("unlikely", "term"),
        f" when it lies further from every other real row than {percent(1 - REAL_ROWS_BEYOND)} of real rows "
        f"do (a limit kept between {100 * LIKENESS_BETWEEN[0]:g} and "
        f"{100 * LIKENESS_BETWEEN[1]:g} percentile "
        f"points), so an independent feature scores about {percent(REAL_ROWS_BEYOND)}. A curve’s overall "
        "share counts each value of the feature by how common it is. Columns that are never swept, such as "
        "free text, are left out of this. A cluster is a set of features with a mean association of "
        f"{CLUSTER_FROM} or more, or a highly dependent feature with its partners.",
    ]
    return {
        "Dependence": f"It was not measured: {unmeasured}." if unmeasured else dependence,
        "ALE": any(each.ale for each in explanation.features)
        * (
            "Accumulated local effects (Apley and Zhu 2020) were computed on "
            f"{rows(method.ale_rows)}: within "
            f"each of up to {settings.bins} quantile bins{', or the breaks given' * bool(settings.breaks)}, "
            "rows move only from the lower edge to the upper, and the mean changes are added up. ALE is laid "
            "over the curve so that their shapes can be compared. It disagrees when they differ by "
            f"{spelled(ALE_GAP_OF_RANGE)} of the larger range and by {spelled(ALE_GAP_OF_SPREAD)} of the "
            "predictions’ standard deviation."
        ),
        "Groups": bool(explanation.groups)
        * (
            "The rows were sorted along the group’s first principal component and cut into up to "
            f"{spelled(GROUP_SLICES)} slices. Each slice gives one combination, of its commonest levels and "
            f"its medians, which was set in {rows(method.spread_rows)}."
        ),
        "Interactions": f"H statistics (Friedman and Popescu 2008) were computed on "
        f"{rows(method.interaction_rows)}, for pairs of the {spelled(PAIRED_FEATURES)} features "
        "at most whose "
        f"rows’ curves are least parallel{', and for the pairs requested' * bool(settings.pairs)}. The share "
        "explained is one minus total H². Like the curves, these statistics rest on unlikely rows where "
        "features are dependent.",
        "Expectations": bool(explanation.trials)
        * (
            f"Each was tried at every observed value or, beyond {TRIAL_VALUES:,} of them, at up to "
            f"{TRIAL_VALUES:,} values across the whole range. A violation is the largest move against the "
            "rule between any two of those values. The share of rows that break the rule comes from "
            f"{rows(method.spread_rows)}."
        ),
    }

"""What was done in this run, and what it cannot show. Every threshold comes from its constant."""

from collections import Counter
from functools import partial

from pdpreport.base.words import capitalised, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.document.blocks import Box, Heading, Items, Paragraph, Span, Text
from pdpreport.render.document.parts import section, strong
from pdpreport.results.definitions import (
    BAND,
    CLUSTER_FROM,
    GROUP_SLICES,
    HIGH_FROM,
    IMPORTANCE_VALUES,
    LIKENESS_BETWEEN,
    MODERATE_FROM,
    MOST_PARTNERS,
    PAIRED_FEATURES,
    REAL_ROWS_BEYOND,
    REGION_GAIN,
    REGION_SHARE,
    TRIAL_VALUES,
)
from pdpreport.results.explanation import Explanation
from pdpreport.results.migrate import merges_bins
from pdpreport.review.judgements.beside import PSI_FAR, PSI_MOVED
from pdpreport.review.judgements.misses import FALSE_DISCOVERIES
from pdpreport.review.judgements.reliability import ALE_GAP_OF_RANGE, ALE_GAP_OF_SPREAD
from pdpreport.review.judgements.shapes import FLAT_BELOW, MOSTLY, ROUGH
from pdpreport.review.summary import Review
from pdpreport.review.wording.numbers import percent, significant, spelled
from pdpreport.review.wording.terms import Terms

_INTERVALS = {
    "Wilson": "Wilson’s",
    "Poisson": "Poisson’s, widened if the counts scatter more",
    "normal": "Student’s, allowing for any skew",
}
_EARLIER_INTERVALS = {"Wilson": "Wilson’s", "Poisson": "Poisson’s exact one", "normal": "a normal one"}
_UNCERTAINTY = "The uncertainty of the model"
_CANNOT_SHOW = {
    "Real-world effects": "A curve shows how the model responds to an input, not how the outcome would.",
    "Any one case": "A single row’s curve may be steeper, flatter or run the other way.",
    "That a feature is irrelevant, or that people are treated alike": "Its information may reach the model "
    "through other features.",
    _UNCERTAINTY: "A model refitted on other rows may have other curves.",
}


def methods_section(review: Review, detail: Detail) -> Box:
    explanation = review.explanation
    if detail == "full":
        notes = _notes_on_curves(review.terms) | _notes_on_several_features(explanation)
    else:
        notes = _short_notes(explanation)
    limits = [
        (topic, text)
        for topic, text in _CANNOT_SHOW.items()
        if topic != _UNCERTAINTY or not explanation.uncertainty
    ]
    return section(
        "Methods",
        [
            Paragraph([strong(f"{topic}."), " ", text])
            for topic, text in (notes | _notes_on_evidence(explanation)).items()
            if text
        ],
        Heading(3, "What the curves cannot show"),
        Items([[strong(f"{topic}."), " ", text] for topic, text in limits]),
        style="methods",
    )


def _short_notes(explanation: Explanation) -> dict[str, Text]:
    method, settings, rows = explanation.method, explanation.settings, partial(_rows, explanation=explanation)
    sampled = f"{method.pd_rows:,} rows drawn at random (seed {settings.seed})"
    unmeasured = explanation.features[0].dependence.unmeasured
    return {
        "Curves": sentences(
            "Each feature was set to each value of its grid in "
            f"{sampled if method.pd_rows < explanation.data.rows else rows(method.pd_rows)},",
            f"and the predictions{' on the link scale' * (settings.scale == 'link')} were averaged (Friedman "
            "2001).",
            method.engine_note,
            f"The rows’ own curves were computed for {rows(method.spread_rows)}, and centred.",
        ),
        "Grids": _grids(explanation),
        "Shape": f"A curve is flat when its range is at most {percent(FLAT_BELOW)} of the predictions’ "
        "standard deviation. One that is “mostly” rising or falling reverses by up to "
        f"{percent(ROUGH)} of its range.",
        "Dependence": f"It was not measured: {unmeasured}."
        if unmeasured
        else f"On {rows(method.dependence_rows)}, each feature was judged against up to "
        f"{spelled(MOST_PARTNERS)} "
        f"partners. Dependence is moderate from {percent(MODERATE_FROM)} unlikely rows and high from "
        f"{percent(HIGH_FROM)}. ALE is said to disagree when its gap to the curve is at least "
        f"{spelled(ALE_GAP_OF_RANGE)} of the wider one’s "
        f"range and {spelled(ALE_GAP_OF_SPREAD)} of the predictions’ standard deviation.",
        "Interactions": explanation.data.is_steady
        * (
            "H statistics (Friedman and Popescu 2008) were computed for pairs of at most "
            f"{spelled(PAIRED_FEATURES)} "
            "features, those whose rows’ curves are least "
            f"parallel{', and for the pairs requested' * bool(settings.pairs)}. "
            "Like the curves, they rest on unlikely rows where features are dependent."
        ),
        "Expectations": bool(explanation.trials)
        * (
            "Each was tried over the feature’s whole range. A violation is the largest move against the rule "
            "between any two values. A real row is moved only to the values next to its own."
        ),
    }


def _notes_on_evidence(explanation: Explanation) -> dict[str, Text]:
    kinds, uncertainty = {each.kind for each in explanation.compared}, explanation.uncertainty
    return {
        "Actuals": _actuals(explanation),
        "Comparisons": sentences(
            kinds and "All curves share the main table’s grids.",
            "sample" in kinds
            and f"An input has moved if its PSI is at least {PSI_MOVED} and beyond chance; at {PSI_FAR} that "
            "is a caution.",
            "challenger" in kinds and "A gap in fit has a paired bootstrap interval.",
        ),
        "Refits": (
            "The band is the centred curve plus or minus Student’s t times the standard deviation of the "
            "refits’ curves (Molnar et al. 2023). A rise or fall is confirmed if the refits show it too, "
            "beyond their own scatter, allowing for its having been picked as the largest. So a gap between "
            "two bands alone confirms nothing."
        )
        * bool(uncertainty),
        "Groups of rows": bool(explanation.regions)
        * (
            f"Rows were split by another feature where that removes {percent(REGION_GAIN)} of the "
            "differences "
            f"between their own curves, with {percent(REGION_SHARE)} of the rows on each side (Herbinger et "
            "al. 2022)."
        ),
    }


def _actuals(explanation: Explanation) -> str:
    if not explanation.actuals:
        return ""
    settings, interval = explanation.settings, explanation.actuals[0].interval
    if merges_bins(explanation):
        small = (
            f"A bin with under {settings.min_rows} rows or actuals is merged with another. "
            f"Its interval is {_INTERVALS[interval]}."
        )
    else:
        small = (
            f"A bin’s interval is {_EARLIER_INTERVALS[interval]}, and one with under {settings.min_rows} "
            "actuals is withheld."
        )
    return (
        f"Rows were put in up to {settings.bins} bins of each feature, or by level; the end bins take in the "
        f"tails. {small} Misses are those that pass Benjamini and Hochberg’s rule at "
        f"{percent(FALSE_DISCOVERIES)} and are not slight."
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
            terms.is_logarithmic
            and "A relativity is the exponential of the curve’s distance from its own mean.",
            is_sampled
            and "Each feature’s page gives the largest standard error that the sampling leaves in its curve.",
            method.engine_note,
        ),
        "Grids": _grids(explanation),
        "Spread": sentences(
            f"The rows’ own curves were computed for {rows(method.spread_rows)}. Each was centred "
            "on its mean,",
            f"and the dotted lines run along the {100 * BAND[0]:g}th and the {100 * BAND[1]:g}th percentile "
            "of them.",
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
            f"A bin with under {settings.min_rows} rows is merged with another."
            if merges_bins(explanation)
            else data.rows_with_actual
            and f"Actuals are withheld where a bin has fewer than {settings.min_rows}.",
        ),
    }


def _grids(explanation: Explanation) -> str:
    settings, counts = explanation.settings, Counter(feature.grid for feature in explanation.features)
    between = "between percentiles " + " and ".join(map(significant, settings.percentiles))
    cut_short = [
        len(each.histogram.shares)
        for each in explanation.features
        if each.grid == "levels" and len(each.histogram.shares) < each.distinct
    ]
    most_levels = min(cut_short, default=0)
    kinds = {
        "even": f"up to {settings.grid_points} even steps {between}, keeping to whole numbers or observed "
        "dates where the data does",
        "quantile": f"up to {settings.grid_points} steps of equal data share {between}",
        "observed": "every observed value",
        "sparse": "the value that nearly all rows have, and quantiles of the distinct values",
        "levels": "every level" + f", up to the {most_levels} commonest" * bool(most_levels),
        "given": "the values given in the settings",
        "baseline": "the baseline’s grid",
    }
    return sentences(
        *(f"For {plural(counts[kind], 'feature')}, {kinds[kind]}." for kind in sorted(counts)),
        any(each.curve.values[-1] is None for each in explanation.features)
        and "Missing is a point of its own.",
        any(each.special for each in explanation.features)
        and "Each special code is a point and a bin of its own, outside the shape, ALE and any expectation.",
        settings.scale == "relativity"
        and "A relativity is that average over the average at the base. Its importance is taken as a share "
        "of its mean.",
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
            f"Each was tried at every observed value or, beyond {TRIAL_VALUES:,} of them, at about "
            f"{TRIAL_VALUES:,} values across the whole range. A violation is the largest move against the "
            "rule between any two of those values. A real row is moved to the values next to its own; "
            "neither its own move nor those moves added up may break the rule. One that moves against the "
            "rule is followed further, each step counting only as far as a real row takes it."
        ),
    }

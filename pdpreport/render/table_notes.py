"""What each table and each of its columns holds, for a reader who has only the workbook."""

from typing import Literal

from pdpreport.results.definitions import BAND, CONFIDENCE
from pdpreport.review.wording.numbers import percent

# How a column's numbers are written: as the curves are, as predictions, as a feature's values, and so on.
Unit = Literal["curve", "response", "value", "share", "ratio", "count", "weight", "plain"]

TABLE_NOTES = {
    "rating": "Rating tables: each band or level of each feature, with its curve and its real rows.",
    "features": "Each column of the data, by importance.",
    "findings": "What needs attention, from the most serious down.",
    "checks": "The owner's expectations and limits, and whether they hold.",
    "changes": "How far each curve has moved since the baseline.",
    "pd": "The curves: the average prediction with a feature set to one value in every row.",
    "spread": "How the rows' own curves lie around each curve. It is no confidence interval.",
    "binned": "The unchanged rows, by bin of each feature.",
    "ale": "Accumulated local effects: curves from small moves of real rows.",
    "groups": "Features moved together through typical combinations.",
    "interactions": "The strength of each pair tested, on the curves' scale.",
    "pairs": "The average prediction with two features set at once.",
    "link_interactions": "The strength of each pair tested, on the model's link scale.",
    "regions": "The curves of groups of rows that differ in shape.",
    "fit": "Measures of fit on each table and segment, and of each other model.",
    "fit_differences": "The model against each challenger, on the same rows.",
    "actuals": "Actual against predicted in each bin, over the rows that have an actual.",
    "compared": "The curves on each sample, of each challenger and in each segment.",
    "shifts": "How far those curves, and the baseline's, lie from the model's.",
    "stability": "How far each feature's distribution has moved in each sample.",
    "uncertainty": "A band around each centred curve, from refits.",
}
_INTERVAL = f"{percent(CONFIDENCE)} interval"
# By column, or by table and column where the name has a meaning of its own there.
_COLUMNS: dict[str, tuple[Unit, str]] = {
    "feature": ("plain", "The column's name."),
    "feature_a": ("plain", "The first feature of the pair."),
    "feature_b": ("plain", "The second."),
    "output": ("plain", "The class or output."),
    "value": ("value", "The feature's value. Empty is the missing value."),
    "value_a": ("value", "The first feature's value. Empty is the missing value."),
    "value_b": ("value", "The second feature's."),
    "pd": ("curve", "The curve there."),
    "curve": ("curve", "The curve at that value."),
    "band": (
        "plain",
        "The level, or the range, which includes its upper end. Levels that were merged follow their band, "
        "each with its curve alone.",
    ),
    "rating.value": ("value", "The level or, in a range, its base or the grid value nearest its middle."),
    "lower": ("value", "The bin's lower edge. The first bin also has the rows below it."),
    "upper": ("value", "Its upper edge, which it includes. The last bin also has the rows above it."),
    "level": (
        "value",
        "Its level or, in brackets, what a merged bin holds. With no edges and no level, it has "
        "the missing values.",
    ),
    "rows": ("count", "The number of rows."),
    "weight": ("weight", "The rows' total weight or exposure."),
    "predicted": ("response", "The rows' mean prediction."),
    "predicted_sd": ("response", "The standard deviation of their predictions."),
    "actual": ("response", "Their mean actual. Empty if none is known, or the prediction is no mean."),
    "ratio": ("ratio", "Actual over predicted."),
    "actuals.low": ("ratio", f"The lower end of a {_INTERVAL} for the ratio."),
    "actuals.high": ("ratio", "Its upper end."),
    "actual_low": ("response", f"The lower end of a {_INTERVAL} for the mean actual."),
    "actual_high": ("response", "Its upper end."),
    "is_miss": ("plain", "Whether the gap is beyond chance, among all bins, and not slight."),
    "features.kind": ("plain", "Numeric, date, ordered or categorical."),
    "kind": ("plain", "Main table, sample, challenger, segment or baseline."),
    "name": ("plain", "Which one. The main table is called main."),
    "importance": ("curve", "The curve's standard deviation over the feature's own values."),
    "shape": ("plain", "How the curve runs."),
    "dependence": ("plain", "How far the feature varies with others: low, moderate or high."),
    "partner": ("plain", "The feature that it varies with most."),
    "unlikely_share": ("share", "The share of the rows behind the curve that look like no real row."),
    "skipped": ("plain", "Why the column has no curve."),
    "missing_share": ("share", "The share of rows where it is missing."),
    "summary": ("plain", "The curve in words."),
    "code": ("plain", "The kind of finding."),
    "severity": ("plain", "Serious, caution or note."),
    "message": ("plain", "The finding in words."),
    "check": ("plain", "The expectation or the limit."),
    "passed": ("plain", "Whether it passed. Empty if it does not apply."),
    "detail": ("plain", "What was measured."),
    "status": ("plain", "Passed, failed, not tested or not applicable."),
    "max_change": ("curve", "The largest gap between the two curves."),
    "changes.mean_change": ("curve", "The mean gap, with every grid value counted equally."),
    "mean_change": ("curve", "The mean gap, weighted by the data."),
    "level_shift": ("curve", "The other curve's mean less the model's; for the baseline, the reverse."),
    "shape_change": ("curve", "The largest gap once the level shift is taken off."),
    "spread.low": (
        "curve",
        f"Percentile {100 * BAND[0]:g} of the rows' own curves, centred and laid around the curve.",
    ),
    "spread.high": ("curve", f"Percentile {100 * BAND[1]:g}."),
    "ale": ("curve", "ALE there, shifted to have the curve's mean."),
    "group": ("plain", "The cluster, or the group that was named."),
    "step": ("count", "The number of the combination."),
    "h2": ("ratio", "H squared, over the variance of the pair's joint curve."),
    "h": ("curve", "H: the typical size of what the pair does beyond the sum of its two curves."),
    "link_interactions.h": (
        "ratio",
        "H: the typical size of what the pair does beyond the sum of its two curves.",
    ),
    "supported": ("plain", "Whether real rows lie near."),
    "rule": ("plain", "Which rows are in the group."),
    "share": ("share", "Their share of all rows."),
    "metric": ("plain", "The measure of fit."),
    "fit.value": ("plain", "Its value."),
    "challenger": ("plain", "The challenger's name."),
    "model": ("plain", "The measure for the model."),
    "other": ("plain", "The measure for the challenger."),
    "fit_differences.low": ("plain", f"The lower end of a {_INTERVAL} for model minus challenger."),
    "fit_differences.high": ("plain", "Its upper end."),
    "psi": ("ratio", "The population stability index."),
    "centred": ("curve", "The curve less its mean over the data."),
    "uncertainty.low": ("curve", f"The lower end of its {_INTERVAL}."),
    "uncertainty.high": ("curve", "Its upper end."),
}


def column_note(table: str, column: str) -> tuple[Unit, str]:
    """A statistic that carries its own table explains it in its own note."""
    known = _COLUMNS.get(f"{table}.{column}") or _COLUMNS.get(column)
    return known if known and table in TABLE_NOTES else ("plain", "")

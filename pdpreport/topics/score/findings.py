"""A finding on the score."""

from pdpreport.topics.finding import Found, finding
from pdpreport.topics.fit.scores import SLIGHT_GAP, is_held_out, level_gaps
from pdpreport.topics.fit.words import table_name
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review
from pdpreport.topics.score.bands import bands_off, is_calibrated

_MANY = 0.25  # of the bands; by chance, one in twenty is off


@finding(
    "miscalibrated",
    "Poor calibration",
    "caution",
    when=f"on held-out rows, at least two and over {percent(_MANY)} of the score's bands lie outside the "
    f"actuals' interval, one by {percent(SLIGHT_GAP)} of σ, and the table is not far off as a whole",
    advice="Recalibrate, or use the predictions only to rank.",
    place="data",
)
def miscalibrated(review: Review) -> Found | None:
    explanation, labels = review.explanation, review.labels
    off = {gap.table.name for gap in level_gaps(explanation) if gap.is_large}
    own = [score for score in explanation.scores if score.other is None and score.table not in off]
    found = [
        (abs(band.actual - band.predicted), band, score)
        for score in own
        if is_calibrated(explanation) and is_held_out(score.table, explanation)
        if len(bands_off(score.bands)) > max(1, _MANY * len(score.bands))
        for band in bands_off(score.bands)
    ]
    if not found:
        return None
    gap, band, score = max(found, key=lambda one: one[0])
    is_slight = gap < SLIGHT_GAP * explanation.prediction.outputs[score.output].sd
    if is_slight and explanation.prediction.scale != "link":  # on that scale the spread is in other units
        return None
    which = f" for {labels.output_name(score.output)}" if labels.outputs[1:] else ""
    return Found(
        f"On {table_name(score.table, explanation)}, {len(bands_off(score.bands))} of {len(score.bands)} "
        f"bands of the score{which} lie outside the actuals’ interval. In the worst, the mean prediction is "
        f"{labels.response(band.predicted, gap)} and the actual {labels.response(band.actual, gap)}."
    )

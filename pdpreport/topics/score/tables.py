"""The tables of the score."""

import math

from pdpreport.results.definitions import CONFIDENCE
from pdpreport.results.score_types import Score
from pdpreport.topics import tidy
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review
from pdpreport.topics.score.bands import from_the_top, has_lift, is_calibrated
from pdpreport.topics.tidy import Meaning, Rows, tidy_table

OTHER: Meaning = ("plain", "The other model: baseline, or a challenger's name.")
MEANS: dict[str, Meaning] = {
    "rows": tidy.ROWS,
    "weight": tidy.WEIGHT,
    "predicted": tidy.PREDICTED,
    "actual": ("response", "Their mean actual."),
    "low": ("response", f"The lower end of a {percent(CONFIDENCE)} interval for the mean actual."),
    "high": ("response", "Its upper end."),
}
_BAND: dict[str, Meaning] = {
    "lower": ("response", "A round number below the band's predictions."),
    "upper": ("response", "One above them, at which the next band starts."),
    **MEANS,
}


@tidy_table(
    "calibration",
    "Actual against predicted, in bands of the prediction with equal weight.",
    name=tidy.NAME,
    output=tidy.OUTPUT,
    **_BAND,
)
def calibration(review: Review) -> Rows:
    for score in review.explanation.scores:
        if score.other is None:
            yield from ((score.table, *cells) for cells in _calibration(score, review))


@tidy_table(
    "other_calibration",
    "The same for the baseline model and each challenger, in bands of their own.",
    name=tidy.NAME,
    other=OTHER,
    output=tidy.OUTPUT,
    **_BAND,
)
def other_calibration(review: Review) -> Rows:
    for score in review.explanation.scores:
        if score.other is not None:
            yield from ((score.table, score.other, *cells) for cells in _calibration(score, review))


def _calibration(score: Score, review: Review) -> Rows:
    for band in score.bands if is_calibrated(review.explanation) else ():
        yield review.labels.outputs[score.output], *(getattr(band, column) for column in _BAND)


@tidy_table(
    "lift",
    "What the rows with the highest predictions hold, band by band from the top.",
    name=tidy.NAME,
    other=("plain", "The other model. Empty for the model itself."),
    output=tidy.OUTPUT,
    share=("share", "The share of the weight in this band and those above it."),
    actual=("response", "Their mean actual."),
    lift=("ratio", "That over the table's mean actual."),
    caught=("share", "Their share of all events, or of the actuals' total."),
    gini=("ratio", "Of the whole ordered Lorenz curve, for counts and amounts."),
)
def lift(review: Review) -> Rows:
    for score in review.explanation.scores:
        shares, means = from_the_top(score.bands)
        overall, gini = (
            means[0] if has_lift(score.bands) else math.nan,
            math.nan if score.gini is None else score.gini,
        )
        whose = score.table, score.other, review.labels.outputs[score.output]
        for share, mean in zip(shares[::-1], means[::-1], strict=True):
            yield *whose, share, mean, mean / overall, share * mean / overall, gini


@tidy_table(
    "score_stability",
    "How far the predictions' distribution has moved in each sample.",
    name=tidy.NAME,
    output=tidy.OUTPUT,
    psi=("ratio", "The population stability index, over the main table's bands."),
)
def score_stability(review: Review) -> Rows:
    for shift in review.explanation.score_stability:
        yield shift.table, review.labels.outputs[shift.output], shift.psi

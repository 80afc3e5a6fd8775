"""The tables of fit and of actuals."""

import math
from itertools import product

from pdpreport.results.definitions import CONFIDENCE
from pdpreport.topics import tidy
from pdpreport.topics.numbers import percent
from pdpreport.topics.review import Review
from pdpreport.topics.tidy import Meaning, Rows, tidy_table

_LOW = f"The lower end of a {percent(CONFIDENCE)} interval for"
_METRIC: Meaning = ("plain", "The measure of fit.")


@tidy_table(
    "fit",
    "Measures of fit on each table and segment, and of each other model.",
    kind=tidy.KIND,
    name=tidy.NAME,
    output=tidy.OUTPUT,
    metric=_METRIC,
    value=("plain", "Its value."),
)
def fit(review: Review) -> Rows:
    baseline = review.explanation.comparison
    found = [(str(one.kind), one.name, one.metrics) for one in review.explanation.fits]
    found += [("baseline", baseline.version or "baseline", baseline.fit)] if baseline else []
    for kind, name, metrics in sorted(found, key=lambda one: one[0] == "segment"):
        yield from ((kind, name, metric.output, metric.name, metric.value) for metric in metrics)


@tidy_table(
    "fit_differences",
    "The model against each challenger, on the same rows.",
    challenger=("plain", "The challenger's name."),
    name=tidy.NAME,
    output=tidy.OUTPUT,
    metric=_METRIC,
    model=("plain", "The measure for the model."),
    other=("plain", "The measure for the challenger."),
    low=("plain", f"{_LOW} model minus challenger."),
    high=("plain", "Its upper end."),
)
def fit_differences(review: Review) -> Rows:
    for gap in (gap for one in review.explanation.fits for gap in one.differences):
        yield gap.challenger, gap.table, gap.output, gap.metric, gap.model, gap.other, gap.low, gap.high


@tidy_table(
    "actuals",
    "Actual against predicted in each bin, over the rows that have an actual.",
    name=tidy.NAME,
    feature=tidy.FEATURE,
    output=tidy.OUTPUT,
    **tidy.BIN,
    weight=tidy.WEIGHT,
    actual=tidy.ACTUAL,
    predicted=tidy.PREDICTED,
    ratio=tidy.RATIO,
    low=("ratio", f"{_LOW} the ratio."),
    high=("ratio", "Its upper end."),
    rows=tidy.ROWS,
    actual_low=("response", f"{_LOW} the mean actual."),
    actual_high=("response", "Its upper end."),
    is_miss=("plain", "Whether the gap is beyond chance, among all bins, and not slight."),
)
def actuals(review: Review) -> Rows:
    missed = {(miss.table, miss.feature, miss.bin, miss.output) for miss in review.misses}
    for found in review.explanation.actuals:
        for (at, output), own in product(enumerate(review.labels.outputs), found.bins):
            where = found.table, found.feature, output, *tidy.bin_cells(found.feature, own, review.labels)
            actual, predicted, ends = own.actual[at], own.predicted[at], (own.low[at], own.high[at])
            divisor = predicted or math.nan
            ratios = actual / divisor, *sorted(end / divisor for end in ends)
            is_miss = (found.table, found.feature, own, at) in missed
            yield *where, own.weight, actual, predicted, *ratios, own.rows, *ends, is_miss

"""What the bands of a score show."""

from collections.abc import Sequence

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.base.words import capitalised
from pdpreport.results.evidence_types import MAIN
from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Comparison
from pdpreport.results.score_types import BASELINE, Score, ScoreBand
from pdpreport.topics.comparisons.words import baseline_name
from pdpreport.topics.fit.scores import baseline_metrics, is_held_out, table_fits


def is_calibrated(explanation: Explanation) -> bool:
    """Whether a prediction is meant to equal the mean actual, as a decision score is not."""
    prediction = explanation.prediction
    return prediction.task in ("probability", "mean") and prediction.quantity in ("value", "probability")


def from_the_top(bands: Sequence[ScoreBand]) -> tuple[Floats, Floats]:
    """For each band with all those above it: their share of the weight, and their mean actual."""
    weights, actual = np.array([(band.weight, band.actual) for band in reversed(bands)]).T
    above = np.cumsum(weights)
    return (above / above[-1])[::-1], (np.cumsum(weights * actual) / above)[::-1]


def has_lift(bands: Sequence[ScoreBand]) -> bool:
    """A multiple of the mean says something only of actuals that start from zero."""
    return min(band.actual for band in bands) >= 0 < max(band.actual for band in bands)


def scored_tables(explanation: Explanation) -> list[str]:
    """Held-out ones first, and of those the largest."""
    rows = {score.table: sum(band.rows for band in score.bands) for score in explanation.scores}
    return sorted(rows, key=lambda table: (not is_held_out(table, explanation), -rows[table]))


def scores_on(table: str, output: int, explanation: Explanation) -> list[tuple[str, Score]]:
    """Each with its model's name on a chart: the run's own, then the baseline and the challengers."""
    own, *others = (score for score in explanation.scores if (score.table, score.output) == (table, output))
    baseline = explanation.comparison
    stored = (
        [score for score in _stored(baseline, table, explanation) if score.output == output]
        if baseline
        else []
    )
    return [
        ("This model", own),
        *((_baseline_label(explanation), score) for score in stored),
        *((other_label(str(score.other), explanation), score) for score in others),
    ]


def other_label(other: str, explanation: Explanation) -> str:
    return _baseline_label(explanation) if is_baseline(other, explanation) else other


def is_baseline(other: str, explanation: Explanation) -> bool:
    """Where there is no baseline model, a challenger may have its name."""
    return other == BASELINE and explanation.baseline_model is not None


def _baseline_label(explanation: Explanation) -> str:
    return capitalised(baseline_name(explanation.comparisons[-1], explanation).removeprefix("the "))


def _stored(baseline: Comparison, table: str, explanation: Explanation) -> list[Score]:
    """Those of its results that are on this very table, whatever it was called there."""
    fits = [fit for fit in table_fits(explanation) if fit.name == table]
    metrics = baseline_metrics(baseline, fits[0], explanation) if fits else ()
    names = [MAIN] if table == MAIN else [old.name for old in baseline.sample_fits if old.metrics == metrics]
    return [score for score in baseline.scores if metrics and score.table in names[:1]]


def bands_off(bands: Sequence[ScoreBand]) -> list[ScoreBand]:
    """Those whose mean prediction lies outside the actuals' interval."""
    return [
        band
        for band in bands
        if not band.low - 1e-9 * abs(band.low) <= band.predicted <= band.high + 1e-9 * abs(band.high)
    ]

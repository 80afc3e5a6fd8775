"""The results on the predictions of the rows as they are: how good they are, and whom another model moves.

They are part of the results format, under the same rules as `explanation.py`. All are on the response scale.
"""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from pdpreport.results.evidence_types import Condition
from pdpreport.results.pieces import Count, Index, Notice, Positive, Size, SourceFile

BASELINE = "baseline"  # the name of the baseline model among the challengers
CELLS = [(False, False), (False, True), (True, False), (True, True)]  # of decisions: before, and after


@dataclass(frozen=True)
class ScoreBand:
    """Rows with like predictions that have an actual. Its edges lie between predictions, and are no row's."""

    lower: float
    upper: float
    rows: Count
    weight: Positive
    predicted: float
    actual: float
    low: float  # a 95% interval for the actual
    high: float


Bands = Annotated[tuple[ScoreBand, ...], Meta(min_length=1)]


@dataclass(frozen=True)
class Score:
    """One model's output on one table, from the lowest predictions up."""

    table: str
    other: str | None  # None for the run's own model
    output: Index
    bands: Bands
    gini: float | None = None  # of the ordered Lorenz curve, for counts and amounts


@dataclass(frozen=True)
class ScoreStability:
    """The predictions on a sample, over the main table's bands."""

    table: str
    output: Index
    psi: Size
    chance: float  # that two draws from one population differ as much


@dataclass(frozen=True)
class Movement:
    """How far the predictions of some rows lie from another model's."""

    rows: Count
    weight: Positive
    predicted: float  # the run's mean
    before: float  # the other model's
    far_share: float
    flipped_share: float | None  # None without a cut-off


@dataclass(frozen=True)
class Quantile:
    level: float
    change: float
    ratio: float | None  # the same quantile of new over old, for counts and amounts


@dataclass(frozen=True)
class Bar:
    """Of the rows that move. The outermost bars also hold all those beyond them."""

    lower: float
    upper: float
    share: Size


@dataclass(frozen=True)
class Decision:
    """The rows on one side of the cut-off for the other model, and on one side for the run's."""

    before: bool  # at or above it
    after: bool
    rows: Index
    weight: Size
    actual: float | None  # None where none is known, or it would give away that of a few rows


@dataclass(frozen=True)
class MovedGroup:
    conditions: Annotated[tuple[Condition, ...], Meta(min_length=1)]
    movement: Movement


@dataclass(frozen=True)
class MovedSegment:
    name: str
    movement: Movement


@dataclass(frozen=True)
class LiftBand(ScoreBand):
    """Its edges are of the ratio of the run's prediction to the other's."""

    before: float  # the other model's mean prediction


@dataclass(frozen=True)
class Affected:
    """One output of the run's model beside another's, row by row, on one table."""

    table: str
    other: str
    output: Index
    is_relative: bool  # `far` and the bars are in shares of the other's prediction
    far: Positive
    movement: Movement
    moved_share: float
    quantiles: tuple[Quantile, ...]
    bars: tuple[Bar, ...]
    large_change: Size | None  # the 99th percentile of the size. None if of few rows, and no check needs it
    cutoff: float | None
    other_cutoff: float | None  # where none was given, and the other model has another of its own
    decisions: tuple[Decision, ...]
    group: MovedGroup | None
    segments: tuple[MovedSegment, ...]
    double_lift: tuple[LiftBand, ...]


@dataclass(frozen=True)
class BaselineModel:
    model: str  # its kind
    fingerprint: str | None
    file: SourceFile | None
    modules: tuple[SourceFile, ...]
    notices: tuple[Notice, ...]
    pd_rows: Count | None  # behind its curves, where it serves as the baseline by itself

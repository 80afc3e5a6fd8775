"""The results that set the model beside something: other rows, other models, the actuals, its own refits.

They are part of the results format, under the same rules as `explanation.py`.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from pdpreport.config.settings import Value
from pdpreport.results.pieces import (
    ByOutput,
    Change,
    Count,
    Index,
    Kind,
    Metric,
    Notice,
    Numbers,
    Positive,
    SomeValues,
    SourceFile,
    Values,
)

ComparedKind = Literal["sample", "challenger", "segment"]
Role = Literal["range", "level", "missing", "other", "no actual"]
Interval = Literal["Wilson", "Poisson", "normal"]
MAIN = "main"  # the name of the main table among the others


@dataclass(frozen=True)
class Stability:
    feature: str
    psi: float
    chance: float  # that two draws from one population differ as much


@dataclass(frozen=True)
class Compared:
    """The plan's curves on another model or on other rows. A segment withheld before 0.3 has none."""

    kind: ComparedKind
    name: str
    rows: int
    pd_rows: int
    engine: str
    changes: tuple[Change, ...]
    stability: tuple[Stability, ...] = ()  # of a sample
    model: str = ""  # a challenger's kind
    also_reads: tuple[str, ...] = ()  # columns that a challenger reads and the model does not
    notices: tuple[Notice, ...] = ()
    fingerprint: str | None = None
    file: SourceFile | None = None
    modules: tuple[SourceFile, ...] = ()  # the local ones that a challenger imports


@dataclass(frozen=True)
class Difference:
    """A measure of the model and of a challenger on the same rows, with an interval for the gap."""

    challenger: str
    table: str
    metric: str
    output: str | None
    model: float
    other: float
    low: float  # of model minus challenger
    high: float


@dataclass(frozen=True)
class Fit:
    kind: Literal["main", "sample", "challenger", "segment", "baseline"]
    name: str
    rows: int  # that have an actual
    metrics: tuple[Metric, ...]
    differences: tuple[Difference, ...] = ()  # of a challenger


@dataclass(frozen=True)
class Part:
    """A level, the other levels or the missing value, within a merged bin."""

    role: Role
    level: Value
    rows: int


@dataclass(frozen=True)
class Span:
    """Which rows a bin holds: a range, a level, the missing value, or `other` levels.

    A merged bin is a range or `other`. "no actual" pools the few rows of each bin that lack one.
    """

    role: Role
    lower: Value
    upper: Value
    level: Value
    parts: tuple[Part, ...] = field(default=(), kw_only=True)  # of a merged bin, all but its ranges
    # What to call the ends of its range, so that the name is true of every row. An open end is None.
    ends: Values = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Bin(Span):
    """Unchanged rows, on the response scale."""

    rows: Count
    weight: Positive
    predicted: Numbers
    predicted_sd: Numbers
    actual: Numbers | None  # None where no row has one, or the prediction is no mean


@dataclass(frozen=True)
class BinFit(Span):
    """Over the bin's rows that have an actual. Each list of numbers is by output."""

    rows: Count
    weight: Positive
    actual: Numbers
    predicted: Numbers
    low: Numbers  # a 95% interval for the actual
    high: Numbers
    chance: Numbers  # of so large a miss, if the model were right


@dataclass(frozen=True)
class Actuals:
    table: str
    feature: str
    interval: Interval
    bins: tuple[BinFit, ...]


@dataclass(frozen=True)
class Leg:
    """A stretch over which the leading output's curve rises or falls, between two grid points."""

    start: Index
    end: Index
    size: float
    error: float  # the standard deviation of that size among the refits
    is_real: bool


@dataclass(frozen=True)
class Band:
    feature: str
    centred: ByOutput
    low: ByOutput
    high: ByOutput
    legs: tuple[Leg, ...]


@dataclass(frozen=True)
class Uncertainty:
    refits: int
    rows: int  # that each was fitted on
    is_cloned: bool  # or else fitted by the user's function
    bands: tuple[Band, ...]


@dataclass(frozen=True)
class Condition:
    """A number or a date is up to `values[0]`, or a level is among `values`. Or it is not."""

    feature: str
    kind: Kind
    values: SomeValues
    holds: bool
    takes_gaps: bool  # the rows where the feature is missing lie on this side


@dataclass(frozen=True)
class Region:
    conditions: tuple[Condition, ...]
    share: float
    pd: ByOutput  # on the feature's grid


@dataclass(frozen=True)
class Regions:
    """Groups of rows whose curves of one feature differ in shape."""

    feature: str
    output: Index
    regions: Annotated[tuple[Region, ...], Meta(min_length=2)]

"""What a run found: numbers and labels, with no model and no data rows.

These classes are the results format. A released field keeps its name and meaning, and a new one
needs a default. Every share is a share of weight, from 0 to 1.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta

from pdpreport.config.config_file import Config
from pdpreport.config.rules import Rule
from pdpreport.config.settings import ReadOptions, Scale, Settings, Task, Value
from pdpreport.results.derived import Derived, StandIns
from pdpreport.results.evidence_types import Actuals, Bin, Compared, Fit, Regions, Uncertainty
from pdpreport.results.gate_types import Comparison, Trial
from pdpreport.results.pieces import (
    ByOutput,
    Count,
    Curve,
    Index,
    Kind,
    Metric,
    Notice,
    Numbers,
    Positive,
    Size,
    SomeValues,
    SourceFile,
    Values,
)
from pdpreport.results.score_types import Affected, BaselineModel, Score, ScoreStability

Quantity = Literal["value", "probability", "score", "outlier score"]
Link = Literal["identity", "logit", "softmax", "log", "other"]
EngineUsed = Literal["predict", "trees", "trees and predict", "linear", "linear and predict"]
GridKind = Literal["even", "quantile", "observed", "sparse", "levels", "given", "baseline"]


@dataclass(frozen=True)
class Output:
    label: str  # the class label or output name, as the model has it
    name: str  # what the report calls it
    mean: float  # of the predictions for the rows as they are, on the link scale if the curves are
    sd: Size
    usual_sd: Size | None = None  # without a few stray rows, where those make up most of `sd`


@dataclass(frozen=True)
class Prediction:
    """Exactly what the curves show."""

    model: str
    quantity: Quantity
    scale: Scale
    link: Link
    target: str | None
    classes: tuple[str, ...]  # every label of a classifier, shown or not
    outputs: Annotated[tuple[Output, ...], Meta(min_length=1)]
    task: Task | None = None  # None in results from before version 0.3, which took every value for a mean
    quantile: float | None = None  # None too where several are shown
    threshold: float | None = None  # of two classes, the response above which the model chooses the second
    reads_as_probability: bool = False  # every actual is 0 or 1, and every prediction lies between

    @property
    def yardstick(self) -> Numbers:
        """For each output, the spread of the predictions, against which an effect is large or small."""
        spreads = [
            output.usual_sd or output.sd if output.sd > 1e-13 * abs(output.mean) else abs(output.mean) or 1.0
            for output in self.outputs
        ]
        if self.scale == "relativity":
            return tuple(spread / output.mean for spread, output in zip(spreads, self.outputs, strict=True))
        # Classes share one scale, and a rare class's small spread would make its every wobble look large.
        return (max(spreads),) * len(spreads) if self.classes else tuple(spreads)

    @property
    def noise(self) -> Numbers:
        """For each output, the largest difference that is only floating-point rounding."""
        levels = (1 if self.scale == "relativity" else abs(output.mean) for output in self.outputs)
        return tuple(
            1e-7 * spread + 1e-13 * level for spread, level in zip(self.yardstick, levels, strict=True)
        )


@dataclass(frozen=True)
class Contrast:
    """The two grid points between which the rows' own curves disagree most."""

    output: Index
    start: Index
    end: Index
    share_up: float
    mean_up: float
    share_down: float
    mean_down: float


@dataclass(frozen=True)
class Spread:
    """How the rows' own curves lie around partial dependence."""

    low: ByOutput
    high: ByOutput
    unevenness: Numbers  # [output], root mean square gap between the centred curves and their mean
    contrast: Contrast | None
    sampling_error: float | None  # largest of a point, in the leading output's units; None with every row
    lines: tuple[ByOutput, ...]  # individual curves, only on request


@dataclass(frozen=True)
class Histogram:
    """Where the rows lie along the grid. A bar whose ends are equal stands for a single value."""

    lower: Values
    upper: Values
    shares: Numbers
    share_below: float
    share_above: float


@dataclass(frozen=True)
class Ale:
    values: Values
    ale: ByOutput
    pd: ByOutput  # at the same values, so that the two can be compared without interpolation


@dataclass(frozen=True)
class Partner:
    name: str
    association: float
    spearman: float | None


@dataclass(frozen=True)
class Example:
    """What is usual beside one stretch of the closest partner, and a value that the curve tries there."""

    where: Annotated[Values, Meta(min_length=1, max_length=2)]  # one level, or the two ends of a range
    usual: Annotated[Values, Meta(min_length=1, max_length=2)]  # likewise
    usual_share: float
    tried: Value
    tried_share: float  # of those rows, the share at the tried value or beyond it


@dataclass(frozen=True)
class Cells:
    """How an axis is cut: into the ranges between `edges`, then one cell for each of `levels`."""

    edges: Values
    levels: Values


@dataclass(frozen=True)
class JointCounts:
    """Where the rows lie on a feature and its closest partner."""

    feature: Cells
    partner: Cells
    shares: tuple[Numbers, ...]  # [feature cell][partner cell]


@dataclass(frozen=True)
class Dependence:
    unlikely_share: float | None
    unmeasured: str | None  # why there is no share
    partners: tuple[Partner, ...]
    by_value: Numbers
    example: Example | None
    joint: JointCounts | None


@dataclass(frozen=True)
class Extreme:
    value: Value
    pd: float


@dataclass(frozen=True)
class Strays:
    """A few rows whose values make up most of a feature's importance."""

    share: float
    furthest: Value
    importance: Numbers  # [output], without them


@dataclass(frozen=True)
class Special:
    """A code, such as -9 for "no record", that is a point of its own and no amount."""

    value: int | float
    code: str  # as the config has it
    share: float


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    columns: tuple[str, ...]  # the one-hot columns that it stands for, if any
    distinct: int
    missing_share: float
    grid: GridKind
    curve: Curve
    importance: Numbers  # [output]
    mean_pd: Numbers  # [output], over the feature's own distribution
    lead: Index  # the output that it moves most
    lowest: Extreme  # of the leading output, over the whole observed range
    highest: Extreme
    spread: Spread
    histogram: Histogram
    bins: tuple[Bin, ...]
    ale: Ale | None
    dependence: Dependence
    whole: Curve | None = None  # for later releases: out to both ends of a number, and at every level
    strays: Strays | None = None
    declared: Literal["increasing", "decreasing"] | None = None  # by a monotone constraint in the model
    special: tuple[Special, ...] = ()
    suspected: Values = ()  # values that look like special codes, and were not declared
    base: Value = None  # of a relativity
    is_arranged: bool = False  # its levels are in an order that the config gave
    alone: Curve | None = None  # plain partial dependence, where in `curve` derived columns follow it

    def is_aside(self, value: Value) -> bool:
        """Whether it lies off the feature's axis: the missing value, or a special code."""
        return value is None or any(value == code.value for code in self.special)

    @property
    def usual_importance(self) -> Numbers:
        return self.strays.importance if self.strays else self.importance


@dataclass(frozen=True)
class Associations:
    names: tuple[str, ...]  # ordered so that dependent features lie together
    strength: tuple[Numbers, ...]  # lower triangle: row i holds the pairs (i, 0) to (i, i - 1)
    clusters: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Group:
    """Features moved together through typical combinations."""

    name: str | None  # None for a cluster that was found
    members: Annotated[tuple[str, ...], Meta(min_length=2)]
    combinations: tuple[Values, ...]  # [point][member]; empty when the data has too few typical ones
    pd: ByOutput


@dataclass(frozen=True)
class Pair:
    features: tuple[str, str]
    values: tuple[SomeValues, SomeValues]
    pd: tuple[tuple[Numbers, ...], ...]  # [output][first][second]
    supported: tuple[tuple[bool, ...], ...]  # [first][second]: real rows lie near
    rows: int


@dataclass(frozen=True)
class Interaction:
    features: tuple[str, str]
    h2: Numbers  # [output]
    h: Numbers


@dataclass(frozen=True)
class OnLinkScale:
    """The same statistics of the margin, where the curves are on the response scale."""

    yardstick: tuple[Positive, ...]
    total_h2: tuple[float | None, ...]
    strengths: tuple[Interaction, ...]
    pairs: tuple[Pair, ...] = ()  # those strong on this scale that `Interactions.pairs` lacks


@dataclass(frozen=True)
class Interactions:
    total_h2: tuple[float | None, ...]  # [output]; None where the predictions do not vary
    strengths: tuple[Interaction, ...]  # strongest first
    pairs: tuple[Pair, ...]
    on_link_scale: OnLinkScale | None = None
    held: tuple[str, ...] = ()  # the offset and the exposure, which have one value in `total_h2`


@dataclass(frozen=True)
class LeftOut:
    column: str
    reason: str  # a clause such as "it has one value only"
    read: bool  # whether the model reads it
    is_target: bool = False
    doubt: str = ""  # a clause on why the prediction may depend on it although it is not read


@dataclass(frozen=True)
class Skill:
    """The model's mean loss beside that of the best constant."""

    output: str
    loss: Literal["squared error", "Poisson deviance", "pinball loss", "misordered pairs"]
    model: float
    constant: float
    error: float  # the standard error of their difference
    allowance: float = 0.0  # how far a sound model's loss may lie above the constant's, by how it was fitted
    off_level: float = 0.0  # of a pinball loss, the part that one shift of all predictions would remove


@dataclass(frozen=True)
class Data:
    rows: Count
    weight: str | None  # the name of the weights; None when rows count equally
    total_weight: float
    rows_with_actual: int
    effective_rows: float  # how many equal rows those with an actual are worth, under their weights
    fit: tuple[Metric, ...]
    left_out: tuple[LeftOut, ...]
    unexamined: tuple[str, ...]  # the model reads them and they vary, but dependence on them is not measured
    notices: tuple[Notice, ...]
    skill: tuple[Skill, ...] = ()
    unconfirmed: tuple[str, ...] = ()  # categories that the model reads, and may know in another spelling

    @property
    def is_steady(self) -> bool:
        return not any(notice.code == "unsteady-model" for notice in self.notices)


@dataclass(frozen=True)
class Fallback:
    """Numbers that were left to the predict engine. Without a statistic, that is all of them."""

    statistic: str | None
    features: tuple[str, ...]
    reason: str  # a clause that follows "because"


@dataclass(frozen=True)
class Method:
    """The engine, and how many rows stand behind each statistic."""

    engine: EngineUsed
    engine_note: str  # why, and how it was checked
    pd_rows: int
    spread_rows: int
    ale_rows: int
    dependence_rows: int
    interaction_rows: int
    fallbacks: tuple[Fallback, ...] = ()


@dataclass(frozen=True)
class Files:
    """Where a command-line run took its model and table from."""

    model: SourceFile
    data: SourceFile
    target: str | None
    weight: str | None
    reading: ReadOptions


@dataclass(frozen=True)
class Record:
    created: str
    versions: dict[str, str]
    model_fingerprint: str | None
    data_fingerprint: str
    data_parts: dict[str, str]  # a fingerprint of each column read, of the weights and of the actuals
    files: Files | None
    command: str
    config: SourceFile | None = None
    baseline: SourceFile | None = None  # the latest
    modules: tuple[SourceFile, ...] = ()  # the local ones that the model imports, by their dotted names


@dataclass(frozen=True)
class Explanation:
    config: Config
    settings: Settings
    record: Record
    prediction: Prediction
    data: Data
    method: Method
    features: Annotated[tuple[Feature, ...], Meta(min_length=1)]  # in the model's column order
    associations: Associations
    groups: tuple[Group, ...]
    interactions: Interactions
    trials: tuple[Trial, ...]
    comparison: Comparison | None  # with the latest baseline
    tables: dict[str, Any] = field(default_factory=dict)  # unused; released files have the key
    compared: tuple[Compared, ...] = ()
    fits: tuple[Fit, ...] = ()
    actuals: tuple[Actuals, ...] = ()
    uncertainty: Uncertainty | None = None
    regions: tuple[Regions, ...] = ()
    earlier: tuple[Comparison, ...] = ()  # with the other baselines, oldest first
    first_release: bool = False  # the run said that there is no baseline yet
    constraints: tuple[Trial, ...] = ()  # of the directions that the model itself declares
    signed: tuple[Rule, ...] = ()  # checks of an older file, which keep the verdicts of their time
    scores: tuple[Score, ...] = ()
    score_stability: tuple[ScoreStability, ...] = ()
    affected: tuple[Affected, ...] = ()
    baseline_model: BaselineModel | None = None
    derived: tuple[Derived, ...] = ()
    stand_ins: tuple[StandIns, ...] = ()  # of the columns that are expected to be flat

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return (*self.earlier, self.comparison) if self.comparison else ()

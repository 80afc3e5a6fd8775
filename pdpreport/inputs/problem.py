"""What `inputs` hands to `compute`: a model that can be called and a table that suits it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.config.settings import Scale, Task
from pdpreport.libraries.common.readable import Reader
from pdpreport.libraries.common.specs import ColumnSpec
from pdpreport.results.explanation import LeftOut, Link, Quantity
from pdpreport.results.pieces import Kind, Notice, SourceFile
from pdpreport.results.score_types import BASELINE

Predict = Callable[[pd.DataFrame], Floats]


@dataclass(frozen=True)
class Predictor:
    """Any model behind one interface. Each callable takes rows shaped like `Problem.frame`."""

    model: object  # as the user gave it
    description: str  # "RandomForestClassifier in a scikit-learn pipeline"
    prepare: Callable[[pd.DataFrame], Any]  # what the model's own predict is called with
    read_trees: Reader | None  # which take what `prepare` gives
    response: Predict  # (rows, labels): probabilities, or predictions in the target's units
    margin: Predict | None  # (rows, labels) on the link scale; needed only when that is the scale
    quantity: Quantity
    link: Link
    scale: Scale
    labels: tuple[str, ...]  # every class or output, in the model's order
    names: tuple[str, ...]  # what the report calls each
    shown: tuple[int, ...]  # positions in `labels` that get curves
    classes: int = 0  # how many labels are the classes of one target: all of them, or none
    batch_rows: int | None = None  # for a model whose every call costs much
    read_linear: Reader | None = None
    offset: str | None = None  # the column that is added to the margin
    divisor: str | None = None  # and the one that divides the response
    task: Task = "mean"
    quantile: float | None = None  # the level, such as 0.9; None where several quantiles are shown
    quantiles: tuple[float, ...] = ()  # the level of each label
    threshold: float | None = None  # of two classes, the response above which the model chooses the second

    @property
    def shown_labels(self) -> list[str]:
        return [self.labels[position] for position in self.shown]

    def predict(self, frame: pd.DataFrame) -> Floats:
        """(rows, shown outputs) on the scale of the curves."""
        on_scale = self.margin if self.scale == "link" and self.margin else self.response
        return on_scale(frame)[:, self.shown]


@dataclass(frozen=True)
class Problem:
    predictor: Predictor
    frame: pd.DataFrame  # every column that the model reads; text names, a RangeIndex; never written to
    weights: Floats  # (rows,), all positive: rows of weight zero are gone
    weight_name: str | None  # None when rows count equally
    actual: Floats | None  # (rows, labels), comparable with `response`: 0 or 1 for classes, NaN for gaps
    target: str | None
    kinds: Mapping[str, Kind]  # every column that could be swept, and so can be another's partner
    features: tuple[str, ...]  # those of `kinds` to explain, in the frame's order
    one_hot: Mapping[str, tuple[str, ...]]  # a column of `frame` -> the model's 0/1 columns behind it
    left_out: tuple[LeftOut, ...]  # every other column of the user's table, with the reason
    notices: tuple[Notice, ...]
    unconfirmed: tuple[str, ...] = ()  # as in `Data`
    specs: Mapping[str, ColumnSpec] = field(default_factory=dict)

    def declared(self, name: str) -> Literal["increasing", "decreasing"] | None:
        """The monotone constraint that the model declares, for the one output that is shown."""
        sign, predictor = self.specs.get(name, ColumnSpec()).monotone, self.predictor
        if not sign or len(predictor.shown) > 1 or predictor.classes > 2 or self.kinds[name] == "categorical":
            return None
        if predictor.shown_labels == ["variance"]:  # the constraint is on the mean beside it
            return None
        is_first_class = predictor.classes == 2 and predictor.shown == (0,)
        return "increasing" if (sign > 0) != is_first_class else "decreasing"


@dataclass(frozen=True)
class Sample:
    problem: Problem  # with the main table's predictor and columns
    table_column: Callable[[str], pd.Series]  # one that the model does not read
    file: SourceFile | None = None


@dataclass(frozen=True)
class Challenger:
    problem: Problem  # on the main table's rows, with its columns and any further ones
    order: tuple[int, ...]  # where each of the main model's outputs is among its own
    reads: frozenset[str]  # of the main table's features
    also_reads: tuple[str, ...]
    on_samples: Mapping[str, Problem]  # those that have its columns, for its fit alone
    file: SourceFile | None = None
    # The inputs that the model lacks, each with its column in the frame, and its kind if it can be swept.
    own_inputs: Mapping[str, tuple[str, Kind | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class Refitter:
    refit: Callable[[Indices, int], Predictor]  # given positions in the frame, and a seed
    known: Indices  # the rows that have an actual
    is_cloned: bool


@dataclass(frozen=True)
class ComparisonInputs:
    """What the model and its table are set beside."""

    samples: Mapping[str, Sample] = field(default_factory=dict)
    challengers: Mapping[str, Challenger] = field(default_factory=dict)
    by: tuple[pd.Series, Kind] | None = None
    refitter: Refitter | None = None
    baseline_model: Challenger | None = None
    table_column: Callable[[str], tuple[pd.Series, Kind]] | None = None  # read by the model or not

    @property
    def models(self) -> dict[str, Challenger]:
        return {**({BASELINE: self.baseline_model} if self.baseline_model else {}), **self.challengers}

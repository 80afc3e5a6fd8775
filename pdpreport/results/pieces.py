"""The small parts of the results format, which its larger parts share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from pdpreport.config.settings import Value

Kind = Literal["numeric", "date", "ordered", "categorical"]
Numbers = tuple[float, ...]
Values = tuple[Value, ...]
ByOutput = tuple[Numbers, ...]  # [output][point]
SomeValues = Annotated[Values, Meta(min_length=1)]
Index = Annotated[int, Meta(ge=0)]
Count = Annotated[int, Meta(ge=1)]
Size = Annotated[float, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]


@dataclass(frozen=True)
class Curve:
    """Partial dependence on a grid. The missing value, if there is one, comes last."""

    values: SomeValues
    pd: ByOutput


@dataclass(frozen=True)
class Change:
    """A counterpart's curve of a feature, and the run's, at those of the counterpart's values that apply."""

    feature: str
    values: Values
    before: ByOutput
    after: ByOutput
    levels_added: Values
    levels_removed: Values
    shares: Numbers = ()  # of the run's rows, nearest each value
    mean_before: Numbers = ()  # [output], in place of the shares, for a feature that the run does not have


@dataclass(frozen=True)
class Metric:
    name: str
    output: str | None
    value: float
    at: float | None = None  # the quantile that it is for, or the model's own threshold behind an accuracy


@dataclass(frozen=True)
class SourceFile:
    name: str  # without its folder
    sha256: str | None
    is_code: bool = False  # such a file may hold several models, or load one, so its hash alone tells little


@dataclass(frozen=True)
class Notice:
    """Something about the inputs that the reviewer should know. A `note` is no finding."""

    code: Literal[
        "version-mismatch", "unseen-levels", "note", "unsteady-model", "outside-training", "no-actuals"
    ]
    message: str
    feature: str | None = None
    of_file: bool = False  # it is about how a file was read, so a run on objects in memory lacks it
    doubt: str = ""  # a clause on why no check of the feature can pass; without a feature, no check at all

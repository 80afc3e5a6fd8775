"""The results that checks are judged on: trials of expectations, and comparisons with baselines.

They are part of the results format, under the same rules as `explanation.py`.
"""

from dataclasses import dataclass
from typing import Literal

from pdpreport.config.config_file import Direction, Whom
from pdpreport.config.rules import Rule
from pdpreport.config.settings import Value
from pdpreport.results.derived import Derived
from pdpreport.results.pieces import Change, Count, Metric, Numbers, SourceFile
from pdpreport.results.proof_types import Proof
from pdpreport.results.score_types import Score


@dataclass(frozen=True)
class Breach:
    """The largest move against an expectation."""

    violation: float
    start: Value
    end: Value
    rows: int  # that were tried
    share: float | None = None  # of them, whose own move is beyond the tolerance
    output: str | None = None
    heights: Numbers = ()  # of the average curve alone, at `start` and at `end`


@dataclass(frozen=True)
class Trial:
    """An expectation tried over a feature's whole observed range."""

    feature: str
    expect: Direction
    tolerance: float
    asked: str | None  # the output that the config named
    output: str  # where the average curve's violation is
    points: int
    first: Value
    last: Value
    violation: float  # the average curve's largest move against the expectation, from `start` to `end`
    start: Value
    end: Value
    share_breaking: float  # of the rows in `every_row`
    real_rows: Breach | None = None  # the small moves of the rows that lie at each value, added up
    every_row: Breach | None = None  # the worst of the rows' own curves
    worst_real_row: Breach | None = None  # the worst of those small moves
    covers: tuple[Whom, ...] = ()  # for whom it was tried in full
    heights: Numbers = ()  # of the average curve, at `start` and at `end`
    proof: Proof | None = None  # for any input, if that was asked or the model declares the direction

    def breaches(self, whom: Whom) -> list[Breach]:
        average = Breach(self.violation, self.start, self.end, 0, None, self.output, self.heights)
        found: dict[Whom, list[Breach | None]] = {
            "average": [average],
            "real rows": [self.worst_real_row, self.real_rows],
            "every row": [self.every_row],
        }
        return [breach for breach in found[whom] if breach]


@dataclass(frozen=True)
class Dropped:
    """A check of a baseline that the run's config drops or loosens."""

    rule: Rule
    trial: Trial | None = None  # of an expectation, if it can still be tried


@dataclass(frozen=True)
class SampleFit:
    """A baseline's fit on one of its samples."""

    name: str
    metrics: tuple[Metric, ...]
    digests: tuple[str, ...]  # of the sample's rows and of its file, by which it is known again


@dataclass(frozen=True)
class Comparison:
    """The run's curves beside those of a counterpart."""

    version: str  # of the baseline's model, as its config gave it
    created: str
    model: str  # the baseline's kind of model
    model_fingerprint: str | None
    same_model: bool | None  # None when either has no fingerprint
    same_data: bool  # in the columns that both read
    same_sample: bool  # false when the curves average different draws of the rows
    changes: tuple[Change, ...]
    features_added: tuple[str, ...]
    features_removed: tuple[str, ...]
    kind: Literal["baseline"] = "baseline"
    whole: tuple[Change, ...] = ()  # over the whole range that both tables cover
    undrawn_before: tuple[str, ...] = ()  # its model read these, but it has no curve of them
    fit: tuple[Metric, ...] = ()
    same_actuals: bool = False  # its fit was measured on the run's rows, weights and target
    hash: str = ""  # of its results
    name: str = "baseline"  # its version, or else its file's name
    file: SourceFile | None = None
    is_whole: bool = False  # `whole` has every value that was compared, of added and removed inputs too
    uncompared: tuple[str, ...] = ()  # inputs that may have changed, and lack a curve or a level on one side
    held_in_part: tuple[str, ...] = ()  # of these it holds too little for their whole range, or every level
    dropped: tuple[Dropped, ...] = ()
    sample_fits: tuple[SampleFit, ...] = ()
    scores: tuple[Score, ...] = ()  # as its results hold them, under the names of its own tables
    derived: tuple[Derived, ...] = ()  # the baseline's
    recast: tuple[str, ...] = ()  # compared under those formulas, which differ from the run's
    pd_rows: Count | None = None  # on which the run was compared, if not on those of its own curves
    followed: tuple[str, ...] = ()  # derived columns, whose change shows in the curves of their sources

    @property
    def judged(self) -> tuple[Change, ...]:
        changes = self.whole if self.is_whole else self.changes
        return tuple(change for change in changes if change.feature not in self.followed)

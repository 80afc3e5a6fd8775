"""What a chart shows, as plain data. Sizes are in millimetres.

Titles and legends are set as text around the picture, where they wrap, can be searched, and cost the PDF
far less than text inside an SVG.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pdpreport.base.words import sentences
from pdpreport.render.charts.looks import Look
from pdpreport.review.wording.numbers import Style

Numbers = Sequence[float]
# A chart of this width shows its text at over 11 px on a phone. A wider one scrolls there.
HALF, WIDE, WHOLE = 84.0, 116.0, 174.0


@dataclass(frozen=True)
class Swatch:
    """A legend's small picture."""

    form: Literal[
        "line",
        "marked line",
        "point",
        "whisker",
        "band",
        "edges",
        "unlikely",
        "bars",
        "masked",
        "failed",
        "ring",
    ]
    look: Look


@dataclass(frozen=True)
class Series:
    """An x of NaN is the missing value, and a y of NaN is a gap. On an axis of levels, x counts them."""

    look: Look
    x: Numbers
    y: Numbers
    form: Literal["line", "marked line", "point"] = "line"
    low: Numbers = ()
    high: Numbers = ()
    # An interval is a band or has whiskers. The range of the rows has faint edges and no fill.
    around: Literal["band", "whiskers", "edges"] = "edges"
    thin: Sequence[bool] = ()  # the points that few rows stand behind


@dataclass(frozen=True)
class Bars:
    lower: Numbers
    upper: Numbers
    shares: Numbers


@dataclass(frozen=True)
class Aside:
    """A place beside a numeric axis, for the points whose x is this one: a special code, or NaN."""

    x: float
    label: str
    share: float


@dataclass(frozen=True)
class Profile:
    """Predictions along one feature: across the page for a number or date, down it for levels."""

    width: float
    height: float
    axis: Literal["numeric", "date", "levels"]
    series: Sequence[Series]
    least_span: float  # keeps a flat curve looking flat
    bounds: tuple[float, float] = (-math.inf, math.inf)
    levels: Sequence[str] = ()
    bars: Bars | None = None
    marked: Sequence[tuple[float, bool]] = ()  # each grid point's x, and whether it is mostly unlikely
    style: Style = Style()  # of the predictions
    along: Style = Style()  # of the feature
    failed: Sequence[tuple[float, float]] = ()  # the ends of each stretch that fails a check
    rings: Sequence[tuple[float, float]] = ()  # around the points that a sentence names
    asides: Sequence[Aside] = ()
    reference: float | None = None  # a level to mark with a line


@dataclass(frozen=True)
class MapAxis:
    """Cells between `edges`, then one for each of `levels`."""

    edges: Numbers = ()
    is_date: bool = False
    levels: Sequence[str] = ()
    style: Style = Style()


@dataclass(frozen=True)
class Map:
    """Values on two features. NaN is a cell without data."""

    width: float
    height: float
    across: MapAxis
    up: MapAxis
    values: Sequence[Numbers]  # [across][up]
    key: Literal["none", "steps", "unit"]  # "unit" is a key from 0 to 1
    boxes: Sequence[tuple[int, int, str]] = ()  # outlined, lettered squares on the diagonal
    downwards: bool = False
    style: Style = Style()


@dataclass(frozen=True)
class Thumbnail:
    """A curve without axes. Both x and y run from 0 to 1."""

    x: Numbers
    y: Numbers
    middle: float
    joined: bool
    width: float = 27
    height: float = 17


@dataclass(frozen=True)
class Sheet:
    """Titled thumbnails, by rank."""

    thumbnails: Sequence[tuple[str, "Picture"]]


Picture = Swatch | Profile | Map | Thumbnail | Sheet


@dataclass(frozen=True)
class Chart:
    picture: Picture
    title: str  # for a caption or an index
    shows: str  # what a reader who cannot see it should know besides
    above: str = ""
    below: str = ""
    legend: Sequence[tuple[Swatch, str]] = ()
    key: str = ""  # the labels that were too long for the picture
    keyed: frozenset[str] = frozenset()  # the entries of its legend that a `Key` before it has

    @property
    def alt(self) -> str:
        return sentences(f"{self.title}.", self.shows)

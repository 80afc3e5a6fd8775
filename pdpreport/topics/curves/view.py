"""One view of a curve, from which its heading, its lines and its chart are all made."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.config.settings import Value
from pdpreport.results.evidence_types import Band
from pdpreport.results.explanation import Explanation, Feature
from pdpreport.results.pieces import Values
from pdpreport.results.positions import position
from pdpreport.topics.axes import Ruler, ruler_for
from pdpreport.topics.checks.lines import BreachShown, breaches_shown
from pdpreport.topics.comparisons.changes import ChangeReading
from pdpreport.topics.comparisons.lines import change_shown
from pdpreport.topics.curves.readings import LITTLE, FeatureReading
from pdpreport.topics.curves.shapes import FLAT_BELOW, TURN_FROM, find_turns
from pdpreport.topics.levels import axis_of, level_order, thin_values
from pdpreport.topics.review import Review

Points = dict[Value, Sequence[float]]  # by output; NaN where that one is not known


@dataclass(frozen=True)
class View:
    reading: FeatureReading
    output: int
    ruler: Ruler
    values: Values  # in the order of the axis
    pd: Floats  # [output][point]
    thin: set[Value]
    usual: Values  # those on the grid's stretch of the scale, with rows enough to be quoted
    turns: Values  # the lows and highs among them, in turn; none if the curve is flat there
    far: Values  # where the curve goes much further than at the usual values
    breaches: Sequence[BreachShown]
    change: ChangeReading | None
    band: Band | None

    @property
    def feature(self) -> Feature:
        return self.reading.feature

    @property
    def name(self) -> str:
        return self.reading.name

    @property
    def asides(self) -> Values:
        return tuple(value for value in self.values if self.feature.is_aside(value))

    @property
    def is_thin(self) -> bool:
        """Whether no level has rows enough, so that thin ones must be quoted."""
        return self.ruler.by_level and any(value in self.thin for value in self.turns)

    def at(self, value: Value) -> float:
        return float(self.pd[self.output][self.values.index(value)])

    def heights(self, values: Values) -> Floats:
        places = {value: at for at, value in enumerate(self.values)}
        return np.asarray(self.pd[self.output][[places[value] for value in values]])

    @property
    def span(self) -> float:
        """Which decides how many digits its numbers have."""
        return float(np.ptp(self.heights(self.turns or self.values)))


def view_of(reading: FeatureReading, review: Review, output: int | None = None) -> View:
    """The grid's curve, with the further points that a check, a change or a finding is about."""
    output = reading.feature.lead if output is None else output
    if (reading.name, output) not in review.views:
        review.views[reading.name, output] = _view(reading, review, output)
    view: View = review.views[reading.name, output]
    return view


def _view(reading: FeatureReading, review: Review, output: int) -> View:
    feature, explanation = reading.feature, review.explanation
    breaches = [shown for shown in breaches_shown(feature.name, review) if shown.output == output]
    change = change_shown(feature.name, review)
    is_recast = explanation.comparison and feature.name in explanation.comparison.recast
    change = change if change and change.output == output and not is_recast else None
    known = _known_points(feature, change, breaches, output, explanation)
    heights = {value: point[output] for value, point in known.items() if not math.isnan(point[output])}
    pointed = [
        *_breach_ends(feature.name, breaches, review),
        *([change.value] if change else []),
        *feature.suspected,
    ]

    thin, spread = thin_values(feature, explanation), explanation.prediction.yardstick[output]
    for _ in range(2):  # what is found may lie between two grid points, and so be a usual value
        usual = _usual(feature, [value for value in pointed if value in heights], thin, explanation.data.rows)
        turns = _turns(reading, usual, np.array([heights[value] for value in usual]), spread)
        far = _far(reading, heights, usual, turns, spread)
        pointed += far
    ruler = ruler_for(feature, [*feature.curve.values, *pointed], [*pointed, *turns])
    values = _drawn(ruler, list(heights), pointed)
    bands = explanation.uncertainty.bands if explanation.uncertainty else ()
    return View(
        reading,
        output,
        ruler,
        values,
        np.array([known[value] for value in values]).T,
        thin,
        tuple(value for value in usual if value in values),
        turns,
        far,
        breaches,
        change,
        next((band for band in bands if band.feature == feature.name), None),
    )


def _breach_ends(name: str, breaches: Sequence[BreachShown], review: Review) -> list[Value]:
    """A check that passes also says where it comes nearest to failing."""
    nearest = [outcome.breach[1] for outcome in review.outcomes if outcome.feature == name and outcome.breach]
    found = [*(shown.breach for shown in breaches), *nearest]
    return [end for breach in found if breach.violation for end in (breach.start, breach.end)]


def _drawn(ruler: Ruler, known: Sequence[Value], pointed: Sequence[Value]) -> Values:
    """The grid, the values pointed at, and all that is known between the grid and the axis's ends."""
    places = dict(zip(known, ruler.at(known).tolist(), strict=True))
    (low, high), (first, last) = ruler.core, ruler.ends
    tails = [value for value, at in places.items() if first <= at < low or high < at <= last]
    wanted = ruler.slots if ruler.by_level else dict.fromkeys([*ruler.feature.curve.values, *pointed, *tails])
    return tuple(sorted((value for value in wanted if value in places), key=places.__getitem__))


def is_blank(view: View, review: Review) -> bool:
    """Whether its effect is too slight for a chart to show anything."""
    reading, feature = view.reading, view.feature
    if view.breaches or reading.quiet:
        return not view.breaches
    is_slight = (
        feature.highest.pd - feature.lowest.pd
        <= 2 * LITTLE * review.explanation.prediction.yardstick[feature.lead]
    )
    has_more = (
        view.turns or view.far or view.asides or reading.contrast or (reading.ale and reading.ale.material)
    )
    has_regions = any(found.feature == feature.name for found in review.explanation.regions)
    return is_slight and not (has_more or has_regions or reading.shape == "unknown")


def pointed_outputs(reading: FeatureReading, review: Review) -> list[int]:
    """Besides the leading one, those that a line under the chart is about."""
    about = [*breaches_shown(reading.name, review), change_shown(reading.name, review), reading.contrast]
    return sorted({subject.output for subject in about if subject} - {reading.feature.lead})


def unconfirmed_moves(view: View) -> list[tuple[Value, Value]]:
    """Of the moves from each turn to the next, those that the refits do not bear out."""
    if view.band is None or view.output != view.feature.lead:
        return []
    return [move for move in pairwise(view.turns) if not _is_confirmed(*move, view, view.band)]


def _is_confirmed(start: Value, end: Value, view: View, band: Band) -> bool:
    grid, size = view.feature.curve.values, view.at(end) - view.at(start)
    if view.feature.kind == "categorical":
        for leg in band.legs:
            if (grid[leg.start], grid[leg.end]) == (start, end):
                return leg.is_real
        # The refits were tried on a thinner level, so only the bands can speak.
        return band.high[view.output][grid.index(start)] < band.low[view.output][grid.index(end)]

    def place(value: Value) -> float:
        return grid.index(value) if view.feature.kind == "ordered" else position(value, view.feature.kind)

    real = [
        leg.size
        for leg in band.legs
        if leg.is_real and place(grid[leg.start]) < place(end) and place(grid[leg.end]) > place(start)
    ]
    return sum(part / size for part in real if part * size > 0) >= 0.5


def _known_points(
    feature: Feature,
    change: ChangeReading | None,
    breaches: Sequence[BreachShown],
    output: int,
    explanation: Explanation,
) -> Points:
    def alone(at: int, height: float) -> list[float]:
        return [height if other == at else math.nan for other in range(len(feature.curve.pd))]

    known: Points = {
        extreme.value: alone(feature.lead, extreme.pd) for extreme in (feature.lowest, feature.highest)
    }
    curves = [(change.change.values, change.change.after)] if change else []
    curves += [(curve.values, curve.pd) for curve in (feature.whole, feature.curve) if curve]
    for values, by_output in curves:
        known.update(zip(values, zip(*by_output, strict=True), strict=True))
    for shown in (shown for shown in breaches if shown.whom == "average"):
        start, end = shown.breach.start, shown.breach.end
        for value, height in zip((start, end), shown.breach.heights, strict=False):
            known.setdefault(value, alone(output, height))
        # Older results lack the heights. There, one end of a breach and its size give the other.
        if move := shown.breach.violation * breach_direction(shown, feature.name, explanation):
            if start in known:
                known.setdefault(end, alone(output, known[start][output] + move))
            elif end in known:
                known[start] = alone(output, known[end][output] - move)
    return known


def breach_direction(shown: BreachShown, name: str, explanation: Explanation) -> int:
    """1 for a rise and -1 for a fall. 0 where either would be a breach."""
    for trial in (*explanation.trials, *explanation.constraints):
        if trial.feature == name and shown.breach in trial.breaches(shown.whom):
            return {"increasing": -1, "decreasing": 1}.get(trial.expect, 0)
    return 0


def _usual(feature: Feature, pointed: Sequence[Value], thin: set[Value], rows: int) -> Values:
    values = [
        value for value in level_order(feature, len(feature.curve.values)) if not feature.is_aside(value)
    ]
    if axis_of(feature) == "levels":
        return tuple([value for value in values if value not in thin] or values)
    places = {
        value: position(value, feature.kind) for value in (*values, *pointed) if not feature.is_aside(value)
    }
    solid = sorted(values, key=places.__getitem__)
    if thin and rows >= 10 * len(
        values
    ):  # in a smaller table every value is thin, and a line rests on them all
        enough = [value for value in solid if value not in thin]
        solid = enough if enough[1:] else solid
    inside = (value for value, at in places.items() if solid and places[solid[0]] <= at <= places[solid[-1]])
    return tuple(sorted(inside, key=places.__getitem__))


def _turns(reading: FeatureReading, usual: Values, heights: Floats, spread: float) -> Values:
    if len(usual) < 2 or reading.quiet or np.ptp(heights) <= FLAT_BELOW * spread:
        return ()
    if reading.feature.kind == "categorical":
        return usual[heights.argmin()], usual[heights.argmax()]
    return tuple(usual[at] for at in find_turns(heights))


def _far(
    reading: FeatureReading, heights: dict[Value, float], usual: Values, turns: Values, spread: float
) -> Values:
    """A large effect at rare values; or one that passes a peak or a low, or belies a flat curve."""
    feature = reading.feature
    if not usual or (turns and feature.strays):  # a stray would flatten all else
        return ()
    low, high = (pick(heights[value] for value in usual) for pick in (min, max))
    if reading.is_far_reaching or not turns or (len(turns) > 2 and axis_of(feature) != "levels"):
        least = max(TURN_FROM * (high - low), LITTLE * spread)
        return tuple(_beyond(feature, heights, usual, low - least, high + least))
    return ()


def _beyond(
    feature: Feature, heights: dict[Value, float], usual: Values, low: float, high: float
) -> Iterator[Value]:
    values = [value for value in heights if not feature.is_aside(value)]
    if feature.kind in ("numeric", "date"):  # of equal points the nearest, so that the axis widens least
        middle = position(usual[len(usual) // 2], feature.kind)
        values.sort(key=lambda value: abs(position(value, feature.kind) - middle))
    lowest, highest = (pick(values, key=heights.__getitem__) for pick in (min, max))
    if heights[lowest] < low:
        yield lowest
    if heights[highest] > high:
        yield highest

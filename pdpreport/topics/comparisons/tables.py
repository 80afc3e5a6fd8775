"""The tables of changes, and of samples, challengers and segments."""

from pdpreport.topics import tidy
from pdpreport.topics.comparisons.changes import read_changes
from pdpreport.topics.review import Review
from pdpreport.topics.tidy import Meaning, Rows, tidy_table

_LARGEST: Meaning = ("curve", "The largest gap between the two curves.")


@tidy_table(
    "changes",
    "How far each curve has moved since each baseline.",
    feature=tidy.FEATURE,
    output=tidy.OUTPUT,
    max_change=_LARGEST,
    mean_change=("curve", "The mean gap, with every grid value counted equally."),
    baseline=("plain", "Its version, or else its file's name."),
)
def changes(review: Review) -> Rows:
    prediction = review.explanation.prediction
    for baseline in reversed(review.explanation.comparisons):
        # The points of the whole range crowd into the tails, so the mean is over those of the grid.
        on_grid = {
            (one.change.feature, one.output): one for one in read_changes(baseline.changes, prediction)
        }
        for reading in read_changes(baseline.judged, prediction):
            name = reading.change.feature
            mean = on_grid.get((name, reading.output), reading).mean_change
            yield name, review.labels.outputs[reading.output], reading.max_change, mean, baseline.name


@tidy_table(
    "compared",
    "The curves on each sample, of each challenger and in each segment.",
    kind=tidy.KIND,
    name=tidy.NAME,
    feature=tidy.FEATURE,
    output=tidy.OUTPUT,
    value=tidy.VALUE,
    pd=tidy.PD,
)
def compared(review: Review) -> Rows:
    for other in review.explanation.compared:
        for change in other.changes:
            kind = review.labels.features[change.feature].kind
            for output, points in zip(review.labels.outputs, change.before, strict=True):
                for value, point in zip(change.values, points, strict=True):
                    yield other.kind, other.name, change.feature, output, tidy.cell(value, kind), point


@tidy_table(
    "shifts",
    "How far those curves, and the baseline's, lie from the model's.",
    kind=tidy.KIND,
    name=tidy.NAME,
    feature=tidy.FEATURE,
    output=tidy.OUTPUT,
    level_shift=("curve", "The other curve's mean less the model's; for the baseline, the reverse."),
    shape_change=("curve", "The largest gap once the level shift is taken off."),
    max_change=_LARGEST,
    mean_change=("curve", "The mean gap, weighted by the data."),
)
def shifts(review: Review) -> Rows:
    explanation, baseline = review.explanation, review.explanation.comparison
    others = [("baseline", "baseline", baseline.judged if baseline else ())]
    others += [(other.kind, other.name, other.changes) for other in explanation.compared]
    for kind, name, found in others:
        for one in read_changes(found, explanation.prediction):
            shift = one.level_shift if kind == "baseline" else 0 - one.level_shift
            sizes = shift, one.shape_change, one.max_change, one.weighted_change
            yield kind, name, one.change.feature, review.labels.outputs[one.output], *sizes


@tidy_table(
    "stability",
    "How far each feature's distribution has moved in each sample.",
    name=tidy.NAME,
    feature=tidy.FEATURE,
    psi=("ratio", "The population stability index."),
)
def stability(review: Review) -> Rows:
    return (
        (other.name, one.feature, one.psi) for other in review.explanation.compared for one in other.stability
    )

"""Each feature's independence caveat: how much it matters, where, and what to read instead."""

from itertools import groupby

from pdpreport.base.words import capitalised, listed
from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.explanation import Example, Feature, Partner
from pdpreport.results.pieces import Values
from pdpreport.results.positions import position
from pdpreport.topics.curves.readings import FeatureReading
from pdpreport.topics.dependence.reliability import is_nearly_fixed, marked_points, rate
from pdpreport.topics.numbers import percent, rounded
from pdpreport.topics.labels import Labels


def share_text(feature: Feature, *signs: str) -> str:
    """The unlikely share, never rounded up across the line of the next rating."""
    share = feature.dependence.unlikely_share
    if share is None:
        return "–"
    return percent(
        next((line - 0.01 for line in (MODERATE_FROM, HIGH_FROM) if line - 0.005 <= share < line), share),
        *signs,
    )


def caveat(feature: Feature, labels: Labels, curve: str = "this curve") -> tuple[str, ...]:
    """The first sentence stands alone, for places that have room for one."""
    found, label = feature.dependence, labels.mention(feature.name)
    if found.unlikely_share is None:
        return (f"Whether {label} depends on other features is unknown: {found.unmeasured}.",)
    if not found.partners and len(labels.explanation.associations.names) <= 1 and not found.unlikely_share:
        first = f"No dependence was found between {label} and another feature."
    elif not found.partners:
        first = f"No other feature was found to vary with {label}. Unlikely rows: {share_text(feature)}."
    elif rate(feature) == "low":
        # Beside a point that is shaded as unlikely, a small share would look like a contradiction.
        counting = "Counting each value by how common it is, " * any(marked_points(feature))
        few = capitalised(f"{counting}few of the rows behind {curve} are unlikely ({share_text(feature)})")
        none = f"None of the rows behind {curve} was found unlikely"
        first = f"{few if found.unlikely_share else none}, judged against {_partners(feature, labels)}."
    else:
        first = (
            f"{share_text(feature).capitalize()} of the rows behind {curve} look like no real row, "
            f"because {label} varies with {_partners(feature, labels)}."
        )
    example = _example(feature, found.example, labels) if found.example and rate(feature) != "low" else ""
    return tuple(filter(None, [first, example, _stretches(feature, labels)]))


def unexamined_sentence(labels: Labels) -> str:
    names = labels.explanation.data.unexamined
    return f"Dependence on {labels.mentions(names)} was not measured." if names else ""


def ale_sentence(reading: FeatureReading, labels: Labels, ale: str = "ALE") -> str:
    """It gives the gap and never reassures: both curves come from one model on one table."""
    gap, feature = reading.ale, reading.feature
    if gap is None:
        return ""
    differ = f"On the change between two values, {ale} and the curve differ by up to {labels.size(gap.gap)}"
    if is_nearly_fixed(feature):
        both = f"{differ}, but " * gap.material
        said = (
            f"{both}its partners nearly fix {labels.mention(feature.name)}, so neither "
            f"{'the curve nor ALE ' * (not both)}shows its effect alone."
        )
        return capitalised(said)
    if gap.gap <= labels.explanation.prediction.noise[feature.lead]:
        return f"{ale} has the same shape."
    share = percent(gap.gap / max(gap.pd_range, gap.ale_range))
    said = f"{differ} ({share} of the wider one's range)"
    return f"{said}. For what a small change does to real rows, read ALE." if gap.material else f"{said}."


def _partners(feature: Feature, labels: Labels) -> str:
    def described(partner: Partner) -> str:
        # A curved relation has a rank correlation near zero, which would read as independence.
        if partner.spearman is None or abs(partner.spearman) < 0.3:
            return f"{labels.mention(partner.name)} (association {partner.association:.2f})"
        digits = -3 if 0.995 <= abs(partner.spearman) < 0.9995 else -2
        return f"{labels.mention(partner.name)} (rank correlation {rounded(partner.spearman, digits)})"

    return listed(map(described, feature.dependence.partners))


def _example(feature: Feature, example: Example, labels: Labels) -> str:
    partner, name = feature.dependence.partners[0].name, feature.name
    tried = "leaving it missing" if example.tried is None else labels.amount(name, example.tried)
    share = percent(example.tried_share) if example.tried_share else "none"
    if feature.kind in ("categorical", "ordered"):
        tried = tried if example.tried is None else f"the level {tried}"
        tried += f", found in {share} of them"
    elif not any(map(feature.is_aside, example.usual)):
        tried += f", reached by {share} of them"
    return (
        f"Where {labels.mention(partner)} is {_between(partner, example.where, labels)}, {labels.mention(name)} is "
        f"{_between(name, example.usual, labels)} in {percent(example.usual_share)} of the {labels.rows} "
        "examined; "
        f"the curve also tries {tried}."
    )


def _between(name: str, ends: Values, labels: Labels) -> str:
    if len(ends) == 1:
        return labels.amount(name, ends[0])
    if labels.value(name, ends[0]) == labels.value(name, ends[1]):
        return f"about {labels.amount(name, ends[0])}"
    return f"between {labels.value(name, ends[0])} and {labels.amount(name, ends[1])}"


def _stretches(feature: Feature, labels: Labels) -> str:
    marked, name = marked_points(feature), feature.name
    if not any(marked):
        return ""
    if all(marked):
        return "Every point of the curve rests mostly on unlikely rows."
    points = list(zip(feature.curve.values, marked, strict=True))
    if feature.kind in ("categorical", "ordered"):
        where = f"where {labels.mention(name)} is " + listed(
            (labels.amount(name, value) for value, mark in points if mark), joiner="or"
        )
    else:
        present = sorted(
            (point for point in points if not feature.is_aside(point[0])),
            key=lambda point: position(point[0], feature.kind),
        )
        runs = [
            [value for value, _ in run] for mark, run in groupby(present, key=lambda point: point[1]) if mark
        ]
        parts = [
            f"at {labels.amount(name, run[0])}"
            if len(run) == 1
            else f"from {labels.value(name, run[0])} to {labels.amount(name, run[-1])}"
            for run in runs
        ]
        parts += [
            f"at {labels.amount(name, each.value)}" for each in feature.special if (each.value, True) in points
        ]
        parts += ["at the missing value"] if (None, True) in points else []
        where = listed(parts) if len(parts) <= 3 else f"in {len(parts)} stretches"
    return f"The curve rests mostly on unlikely rows {where}."


def short_caveat(reading: FeatureReading, labels: Labels) -> str:
    feature, found = reading.feature, reading.feature.dependence
    if reading.rating is None:
        return "Dependence not measured."
    given = f", given {labels.mentions(each.name for each in found.partners)}" if found.partners else ""
    disagrees = " ALE disagrees." * bool(reading.ale and reading.ale.material)
    return f"{reading.rating.capitalize()} dependence: {share_text(feature)} unlikely rows{given}.{disagrees}"

"""Each feature's independence caveat: how much it matters, where, and what to read instead."""

from itertools import groupby

from pdpreport.base.words import capitalised, listed
from pdpreport.results.definitions import HIGH_FROM, MODERATE_FROM
from pdpreport.results.explanation import Example, Feature, Partner
from pdpreport.results.pieces import Values
from pdpreport.results.positions import position
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.judgements.reliability import is_nearly_fixed, marked_points, rate
from pdpreport.review.wording.numbers import percent, rounded
from pdpreport.review.wording.terms import Terms


def share_text(feature: Feature, *signs: str) -> str:
    """The unlikely share, never rounded up across the line of the next rating."""
    share = feature.dependence.unlikely_share
    if share is None:
        return "–"
    return percent(
        next((line - 0.01 for line in (MODERATE_FROM, HIGH_FROM) if line - 0.005 <= share < line), share),
        *signs,
    )


def caveat(feature: Feature, terms: Terms, curve: str = "this curve") -> tuple[str, ...]:
    """The first sentence stands alone, for places that have room for one."""
    found, label = feature.dependence, terms.label(feature.name)
    if found.unlikely_share is None:
        return (f"Whether {label} depends on other features is unknown: {found.unmeasured}.",)
    if not found.partners and len(terms.explanation.associations.names) <= 1 and not found.unlikely_share:
        first = f"No dependence was found between {label} and another feature."
    elif not found.partners:
        first = f"No other feature was found to vary with {label}. Unlikely rows: {share_text(feature)}."
    elif rate(feature) == "low":
        # Beside a point that is shaded as unlikely, a small share would look like a contradiction.
        counting = "Counting each value by how common it is, " * any(marked_points(feature))
        few = capitalised(f"{counting}few of the rows behind {curve} are unlikely ({share_text(feature)})")
        none = f"None of the rows behind {curve} was found unlikely"
        first = f"{few if found.unlikely_share else none}, judged against {_partners(feature, terms)}."
    else:
        first = (
            f"{share_text(feature).capitalize()} of the rows behind {curve} look like no real row, "
            f"because {label} varies with {_partners(feature, terms)}."
        )
    example = _example(feature, found.example, terms) if found.example and rate(feature) != "low" else ""
    return tuple(filter(None, [first, example, _stretches(feature, terms)]))


def unexamined_sentence(terms: Terms) -> str:
    names = terms.explanation.data.unexamined
    return f"Dependence on {terms.labels(names)} was not measured." if names else ""


def ale_sentence(reading: FeatureReading, terms: Terms, ale: str = "ALE") -> str:
    """It gives the gap and never reassures: both curves come from one model on one table."""
    gap, feature = reading.ale, reading.feature
    if gap is None:
        return ""
    differ = f"On the change between two values, {ale} and the curve differ by up to {terms.size(gap.gap)}"
    if is_nearly_fixed(feature):
        both = f"{differ}, but " * gap.material
        said = (
            f"{both}its partners nearly fix {terms.label(feature.name)}, so neither "
            f"{'the curve nor ALE ' * (not both)}shows its effect alone."
        )
        return capitalised(said)
    if gap.gap <= terms.explanation.prediction.noise[feature.lead]:
        return f"{ale} has the same shape."
    share = percent(gap.gap / max(gap.pd_range, gap.ale_range))
    said = f"{differ} ({share} of the wider one's range)"
    return f"{said}. For what a small change does to real rows, read ALE." if gap.material else f"{said}."


def _partners(feature: Feature, terms: Terms) -> str:
    def described(partner: Partner) -> str:
        # A curved relation has a rank correlation near zero, which would read as independence.
        if partner.spearman is None or abs(partner.spearman) < 0.3:
            return f"{terms.label(partner.name)} (association {partner.association:.2f})"
        digits = -3 if 0.995 <= abs(partner.spearman) < 0.9995 else -2
        return f"{terms.label(partner.name)} (rank correlation {rounded(partner.spearman, digits)})"

    return listed(map(described, feature.dependence.partners))


def _example(feature: Feature, example: Example, terms: Terms) -> str:
    partner, name = feature.dependence.partners[0].name, feature.name
    tried = "leaving it missing" if example.tried is None else terms.amount(name, example.tried)
    share = percent(example.tried_share) if example.tried_share else "none"
    if feature.kind in ("categorical", "ordered"):
        tried = tried if example.tried is None else f"the level {tried}"
        tried += f", found in {share} of them"
    elif not any(map(feature.is_aside, example.usual)):
        tried += f", reached by {share} of them"
    return (
        f"Where {terms.label(partner)} is {_between(partner, example.where, terms)}, {terms.label(name)} is "
        f"{_between(name, example.usual, terms)} in {percent(example.usual_share)} of the {terms.rows} "
        "examined; "
        f"the curve also tries {tried}."
    )


def _between(name: str, ends: Values, terms: Terms) -> str:
    if len(ends) == 1:
        return terms.amount(name, ends[0])
    if terms.value(name, ends[0]) == terms.value(name, ends[1]):
        return f"about {terms.amount(name, ends[0])}"
    return f"between {terms.value(name, ends[0])} and {terms.amount(name, ends[1])}"


def _stretches(feature: Feature, terms: Terms) -> str:
    marked, name = marked_points(feature), feature.name
    if not any(marked):
        return ""
    if all(marked):
        return "Every point of the curve rests mostly on unlikely rows."
    points = list(zip(feature.curve.values, marked, strict=True))
    if feature.kind in ("categorical", "ordered"):
        where = f"where {terms.label(name)} is " + listed(
            (terms.amount(name, value) for value, mark in points if mark), joiner="or"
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
            f"at {terms.amount(name, run[0])}"
            if len(run) == 1
            else f"from {terms.value(name, run[0])} to {terms.amount(name, run[-1])}"
            for run in runs
        ]
        parts += [
            f"at {terms.amount(name, each.value)}" for each in feature.special if (each.value, True) in points
        ]
        parts += ["at the missing value"] if (None, True) in points else []
        where = listed(parts) if len(parts) <= 3 else f"in {len(parts)} stretches"
    return f"The curve rests mostly on unlikely rows {where}."


def short_caveat(reading: FeatureReading, terms: Terms) -> str:
    feature, found = reading.feature, reading.feature.dependence
    if reading.rating is None:
        return "Dependence not measured."
    given = f", given {terms.labels(each.name for each in found.partners)}" if found.partners else ""
    disagrees = " ALE disagrees." * bool(reading.ale and reading.ale.material)
    return f"{reading.rating.capitalize()} dependence: {share_text(feature)} unlikely rows{given}.{disagrees}"

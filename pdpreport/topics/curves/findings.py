"""What the curves themselves give reason to say."""

from collections.abc import Callable, Sequence

from pdpreport.base.words import listed, plural, sentences
from pdpreport.topics.curves import words
from pdpreport.topics.curves.readings import FeatureReading
from pdpreport.topics.curves.view import unconfirmed_moves, view_of
from pdpreport.topics.finding import Found, finding
from pdpreport.topics.fit.words import ROLES
from pdpreport.topics.numbers import percent, trimmed
from pdpreport.topics.review import Review

_LEADING = 5
_SLIGHT, _NOISY = 0.01, 0.05  # of the predictions' standard deviation


def _first_of(
    readings: Sequence[FeatureReading], review: Review, say: Callable[[FeatureReading], str]
) -> Found | None:
    """The most important in full, and the others by name."""
    if not readings:
        return None
    names = [reading.name for reading in readings]
    return Found(
        sentences(say(readings[0]), names[1:] and f"Likewise {review.labels.mentions(names[1:])}."), names
    )


def _is_constant(review: Review) -> bool:
    prediction = review.explanation.prediction
    return all(output.sd <= noise for output, noise in zip(prediction.outputs, prediction.noise, strict=True))


@finding(
    "constant-prediction",
    "Constant prediction",
    "serious",
    when="every row gets the same prediction",
    advice="Check that the data suits the model.",
    place="overview",
)
def constant_prediction(review: Review) -> Found | None:
    return Found("The model gives every row the same prediction.") if _is_constant(review) else None


@finding(
    "stray-values",
    "Stray values",
    "caution",
    when="a few rows with extreme values would make up most of a feature's importance",
    advice="Check the stray values.",
)
def stray_values(review: Review) -> Found | None:
    labels, data = review.labels, review.explanation.data

    def say(reading: FeatureReading) -> str:
        strays, lead = reading.feature.strays, reading.feature.lead
        assert strays
        rows = plural(max(round(strays.share * data.rows), 1), "row")
        return (
            f"The importance of {labels.mention(reading.name)} leaves out "
            f"{f'{percent(strays.share)} of the weight' if data.weight else rows}, with values such as "
            f"{labels.amount(reading.name, strays.furthest)}, which would raise it from "
            f"{labels.size(strays.importance[lead])} to {labels.size(reading.feature.importance[lead])}."
        )

    return _first_of([reading for reading in review.features if reading.feature.strays], review, say)


@finding(
    "special-values",
    "Undeclared codes",
    "caution",
    when="a number has values that [look like codes](tables.md#special-codes), and `special` is not set",
    advice="If they are codes, declare them as special in the config.",
)
def special_values(review: Review) -> Found | None:
    def say(reading: FeatureReading) -> str:
        suspected = reading.feature.suspected
        codes = listed((trimmed(float(str(value)), -2) for value in suspected), 9)
        return (
            f"In {review.labels.mention(reading.name)}, {codes} may be "
            f"{'codes' if suspected[1:] else 'a code'}, such as for “no record”, but the curve, the bins and "
            "any check treat every value as an amount."
        )

    return _first_of([reading for reading in review.features if reading.feature.suspected], review, say)


@finding(
    "opposite-effects",
    "Opposite effects",
    "caution",
    when="between two grid values some rows rise and others fall, on average by 3 times the curve's range "
    "and 10% of σ; for a flat curve, by 4% of σ",
    advice="Do not read the flat curve as no effect.",
)
def opposite_effects(review: Review) -> Found | None:
    def say(reading: FeatureReading) -> str:
        name = review.labels.mention(reading.name)
        return f"The curve of {name} hides opposite effects. {words.opposite_line(reading, review.labels)}"

    return _first_of([reading for reading in review.features if reading.contrast], review, say)


@finding(
    "turns-unconfirmed",
    "Unconfirmed turns",
    "caution",
    when=f"refits do not confirm a rise or a fall in the heading of one of the {_LEADING} leading features",
    advice="Rely on an unconfirmed turn only if the actuals bear it out.",
)
def turns_unconfirmed(review: Review) -> Found | None:
    leading = review.features[:_LEADING] if review.explanation.uncertainty else ()
    names = [reading.name for reading in leading if unconfirmed_moves(view_of(reading, review))]
    if not names:
        return None
    return Found(
        f"Among the leading features, {review.labels.mentions(names, _LEADING)} "
        f"{'have' if names[1:] else 'has'} rises or falls that the refits do not confirm.",
        names,
    )


@finding(
    "refits-not-training",
    "Refits on other rows",
    "caution",
    when="there are refits, and `data_role` says that the table is not the training data",
    advice="Run the refits on the training rows.",
    place="features",
)
def refits_not_training(review: Review) -> Found | None:
    role = review.explanation.settings.data_role
    if review.explanation.uncertainty is None or role in (None, "train"):
        return None
    return Found(
        f"The refits were made on {ROLES[str(role)]} data. Their bands show how a model fitted on these rows "
        "would vary, which need not be how this one does."
    )


@finding(
    "sampling-error",
    "Sampling error",
    "caution",
    when=f"the curves average a sample of the rows, and a point's standard error is over {percent(_NOISY)} "
    "of σ",
    advice="Average more rows to make it smaller.",
    place="features",
)
def sampling_error(review: Review) -> Found | None:
    explanation, spreads = review.explanation, review.explanation.prediction.yardstick
    worst = max(
        explanation.features, key=lambda feature: (feature.spread.sampling_error or 0) / spreads[feature.lead]
    )
    error = worst.spread.sampling_error or 0.0
    if error <= _NOISY * spreads[worst.lead]:
        return None
    which = f" for {review.labels.output_name(worst.lead)}" if len(set(spreads)) > 1 else ""
    return Found(
        f"The curves average a sample of {explanation.method.pd_rows:,} rows, and a point's standard "
        f"error is as large as {review.labels.size(error)}{which}."
    )


@finding(
    "largest-effect",
    "Largest effect",
    "note",
    when=f"a feature's importance is over {percent(_SLIGHT)} of σ; it names up to three",
    advice="Check that these are the inputs that should matter most.",
)
def largest_effect(review: Review) -> Found | None:
    names = [reading.name for reading in review.features[:3] if reading.strength > _SLIGHT]
    if not names or _is_constant(review):
        return None
    others = f", followed by {review.labels.mentions(names[1:])}" if names[1:] else ""
    said = f"Taken one at a time, {review.labels.mention(names[0])} is the most important input{others}."
    return Found(f"{said} {words.headline(review.features[0], review)}.", names)


@finding(
    "undrawn-effect",
    "Large effect at rare values",
    "note",
    when="half or more of a curve's range, and 25% of σ, lies beyond its grid",
    advice="Check that the model should go so far for such rows.",
)
def undrawn_effect(review: Review) -> Found | None:
    views = {reading.name: view_of(reading, review) for reading in review.features if reading.is_far_reaching}

    def say(reading: FeatureReading) -> str:
        name, line = review.labels.mention(reading.name), words.far_line(views[reading.name], review.labels)
        return f"Most of the range of the curve of {name} lies at rare values. {line}"

    return _first_of([view.reading for view in views.values() if view.far], review, say)

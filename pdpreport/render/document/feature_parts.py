"""What a feature's part of the report holds, at any level of detail."""

from pdpreport.base.words import listed, plural, sentences
from pdpreport.render.charts.feature_charts import drawn_outputs, notable_changes
from pdpreport.render.charts.framing import axis_of
from pdpreport.render.charts.labels import level_order
from pdpreport.render.document.blocks import Block, Heading, Paragraph, Span, Text
from pdpreport.render.document.linking import feature_anchor
from pdpreport.render.document.parts import check_list, checks_of, strong
from pdpreport.results.evidence_types import Band
from pdpreport.review.judgements.checks import broken_constraint
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.comparisons import bandless_sentence, change_sentence, legs_sentence
from pdpreport.review.wording.numbers import percent
from pdpreport.review.wording.terms import Terms


def heading(reading: FeatureReading, review: Review, importance: str) -> list[Block]:
    feature, terms, count = reading.feature, review.terms, len(review.features)
    label, error = terms.name(reading.name), feature.spread.sampling_error
    is_broken = any(
        broken_constraint(trial) for trial in review.explanation.constraints if trial.feature == feature.name
    )
    about = [
        f"Rank {reading.rank}",
        f"importance {importance}{terms.size_unit.replace('(', '').replace(')', '')}",
        f"column {reading.name}" * (label != reading.name),
        f"from {len(feature.columns)} one-hot columns" * bool(feature.columns),
        f"{'breaks its constraint' if is_broken else 'constrained'} to be {feature.declared}"
        if feature.declared
        else "",
        f"{percent(feature.missing_share)} missing" * bool(feature.missing_share),
        f"sampling error up to {terms.size(error)}" if error else "",
    ]
    steps = {"Previous": reading.rank - 1, "Overview": None, "Next": reading.rank + 1}
    links: list[Text] = [
        [Span(name, "", "overview" if rank is None else feature_anchor(rank)), " "]
        for name, rank in steps.items()
        if rank is None or 1 <= rank <= count
    ]
    return [Heading(3, label), Paragraph(" · ".join(filter(None, about)), "meta"), Paragraph(links, "steps")]


def undrawn_note(reading: FeatureReading, terms: Terms) -> str:
    feature, drawn = reading.feature, drawn_outputs(reading.feature, terms)
    shares = dict(zip(feature.histogram.lower, feature.histogram.shares, strict=True))
    seen = sum(shares.get(value, 0) > 0 for value in level_order(feature))
    hidden = (feature.distinct - seen) * (axis_of(feature) == "levels")
    others = len(feature.importance) - len(drawn)
    which = "class" if terms.explanation.prediction.classes else "output"
    return sentences(
        hidden > 0 and f"Not drawn: {plural(hidden, 'other level')}.",
        others
        and f"Not drawn: {others} other {which}{('es' if which == 'class' else 's') * (others > 1)}, which "
        "it moves less.",
    )


def remarks(reading: FeatureReading, review: Review) -> list[object]:
    """The change, the refits, the checks and the owner's comment."""
    explanation, terms = review.explanation, review.terms
    comment = explanation.config.notes(reading.name).comment
    moved = [each for each in notable_changes(review) if each.change.feature == reading.name]
    own = [
        check
        for outcome, check in zip(review.outcomes, review.checks, strict=True)
        if outcome.rule.feature == reading.name
    ]
    limits = {
        check.check: check.status for check in reversed(checks_of(reading.name, review)) if check not in own
    }
    over: Text = [
        Span("Waived." if set(limits.values()) == {"waived"} else "Failed.", "serious", "checks"),
        f" It is over the limit on {listed(_LIMITS[name] for name in limits)}.",
    ]
    return [
        moved and Paragraph([strong("Largest change."), f" {change_sentence(moved[0], terms)}"]),
        limits and Paragraph(over),
        own and check_list(own, review, pages=False),
        comment and Paragraph([strong("Owner’s comment."), f" {comment}"], "comment"),
    ]


def turns(reading: FeatureReading, review: Review) -> str:
    said = (legs_sentence(band, review.terms) for band in _bands(reading, review))
    return sentences(*said, missing_band(reading, review))


def missing_band(reading: FeatureReading, review: Review) -> str:
    return sentences(*(bandless_sentence(band, review.terms) for band in _bands(reading, review)))


def _bands(reading: FeatureReading, review: Review) -> list[Band]:
    uncertainty = review.explanation.uncertainty
    return [band for band in uncertainty.bands if band.feature == reading.name] if uncertainty else []


_LIMITS: dict[str, str] = {
    "max_change": "change",
    "max_shape_change": "change of shape",
    "max_level_shift": "level shift",
    "max_unlikely_share": "unlikely rows",
}

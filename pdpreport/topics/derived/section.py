"""The card that lists the derived columns, and the notes on method."""

from collections.abc import Collection

from pdpreport.base.words import plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Block, Card, Items, Paragraph, Text, card, strong
from pdpreport.results.definitions import STAND_IN_FROM
from pdpreport.topics.checks.lines import check_line
from pdpreport.topics.derived.words import equation, origin
from pdpreport.topics.review import Review


def derived_card(review: Review, drawn: Collection[str], is_full: bool) -> Card | None:
    """Those in `drawn` have a card of their own too."""
    explanation, labels = review.explanation, review.labels
    if not explanation.derived:
        return None
    listed_only = {reading.name for reading in review.derived} - set(drawn)
    items: list[Text] = []
    anchors: list[Block] = []
    for column in explanation.derived:
        name, said = column.feature, list[Text]()
        if name in listed_only:
            comment = explanation.config.notes(name).comment
            said = [check_line(name, review), comment and f"Owner: {comment}"]
            anchors.append(Card("", [], review.anchor(name)))
        remarks = [[" ", text] for text in (origin(column, labels), *said) if text]
        items.append([strong(f"{equation(column, labels, is_full)}."), remarks])
    count = len(explanation.derived)
    sources = dict.fromkeys(
        source for column in explanation.derived for source in column.sources if source in labels.features
    )
    curves = [reading.name for reading in review.features if reading.name in sources]
    return card(
        f"{plural(count, 'input')} {'are' if count > 1 else 'is'} computed from others",
        anchors,
        curves
        and Paragraph(
            f"{'Their' if count > 1 else 'Its'} effect is in the curves of {labels.mentions(curves)}."
        ),
        Items(items),
    )


def method_notes(review: Review, detail: Detail) -> dict[str, str]:
    explanation, labels = review.explanation, review.labels
    denied = [name for name, notes in explanation.config.features.items() if notes.formula is False]
    notes = {
        "Derived inputs": sentences(
            explanation.derived
            and "Whenever an input was set, those computed from it were computed again. Each formula gives "
            "its column, to within rounding, in at least 99% of the rows where it has a value.",
            denied and f"The owner denies that {labels.mentions(denied)} can be computed from other inputs.",
        ),
        "Stand-ins": (
            "Inputs that stand in for a column expected to be flat are named, if any reaches an "
            f"association (Cramér’s V) of {STAND_IN_FROM}. Weaker ones may together tell the groups apart. "
            "Neither it nor a gap between groups says whether the model is fair."
        )
        if explanation.stand_ins
        else "",
    }
    return {topic: note for topic, note in notes.items() if note}

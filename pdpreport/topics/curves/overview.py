"""Every feature in one table, by importance."""

from pdpreport.base.words import plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Column, Index, Link, Note, PageLink, Section, Table, Text, section, soft
from pdpreport.topics.checks.lines import status_badge
from pdpreport.topics.checks.outcome import telling_digits
from pdpreport.topics.curves.charts import thumbnails
from pdpreport.topics.curves.view import View, is_blank, view_of
from pdpreport.topics.curves.words import shape_text
from pdpreport.topics.dependence.words import rating_badge, share_text
from pdpreport.topics.review import Review

_INDEX_FROM = 8  # features


def overview_section(review: Review, detail: Detail) -> Section:
    labels, readings, unit = review.labels, review.features, review.labels.size_unit
    views, anchors = (
        [view_of(reading, review) for reading in readings],
        [review.anchor(reading.name) for reading in readings],
    )
    links = [
        Link(labels.name(reading.name), anchor) for reading, anchor in zip(readings, anchors, strict=True)
    ]
    outputs = [soft(f" ({labels.output_name(view.output)})") if labels.outputs[1:] else "" for view in views]
    largest = {change.change.feature: change.max_change for change in reversed(review.changes)}
    changes = dict(zip(largest, labels.sizes(largest.values()), strict=True))
    if limit := review.explanation.config.checks.max_change:  # none may read as the limit itself
        near = {name: size for name, size in largest.items() if len(set(labels.sizes([size, limit]))) == 1}
        changes |= {
            name: labels.size(size, telling_digits(size, limit), False) for name, size in near.items()
        }
    columns: dict[Column, list[Text]] = {
        Column("Input"): [list(cell) for cell in zip(links, outputs, strict=True)],
        Column("Curve", "chart", is_minor=True): [chart or "" for chart in thumbnails(views, labels)],
        Column("Shape", is_minor=True): [shape_text(view, labels) for view in views],
        Column(f"Importance{unit}", "number"): _importances(review),
        Column("Dependence"): [
            [
                rating_badge(reading),
                soft(f"\xa0{share_text(reading.feature)}") if reading.rating in ("moderate", "high") else "",
            ]
            for reading in readings
        ],
        Column("Check"): [status_badge(reading.name, review) or "" for reading in readings],
        Column(f"Change{unit}", "number", is_minor=True): [
            changes.get(reading.name, "–" if changes else "") for reading in readings
        ],
        Column("Page", "page"): [PageLink(anchor) if detail != "brief" else "" for anchor in anchors],
    }
    shown = {column: cells for column, cells in columns.items() if any(cells)}
    note = sentences(
        "Importance is how far an input’s curve typically lies from its mean. The curves share one scale.",
        any(reading.rating in ("moderate", "high") for reading in readings)
        and "Beside the dependence is the share of unlikely rows behind the curve.",
        review.derived
        and "Computed from these, and so not listed: "
        f"{labels.mentions(reading.name for reading in review.derived)}.",
        changes and "Change is the largest since the baseline, at any value.",
    )
    return section(
        "Overview",
        _heading(len(views), sum(_is_flat_on_average(view, review) for view in views)),
        Table(list(shown), list(zip(*shown.values(), strict=True))),
        Note(note),
        len(links) >= _INDEX_FROM
        and detail != "brief"
        and Index("A to Z", sorted(links, key=lambda link: link.text.casefold())),
    )


def _is_flat_on_average(view: View, review: Review) -> bool:
    is_level = (
        not (view.turns or view.far or view.asides or view.reading.contrast) and view.reading.shape == "flat"
    )
    return is_level or is_blank(view, review)


def _heading(count: int, quiet: int) -> str:
    if count == 1:
        return f"The one input has {'little or no' if quiet else 'an'} effect"
    if quiet:
        return (
            f"{quiet} of {plural(count, 'input')} {'have' if quiet > 1 else 'has'} little or no effect on "
            "average"
        )
    return f"The {count} inputs, from the most important down"


def _importances(review: Review) -> list[Text]:
    """To the same last digit for all features of one unit, so that the column lines up."""
    spreads, texts = review.explanation.prediction.yardstick, dict[str, str]()
    for spread in dict.fromkeys(spreads):
        alike = [reading for reading in review.features if spreads[reading.feature.lead] == spread]
        sizes = review.labels.sizes((reading.importance for reading in alike), spreads.index(spread))
        texts |= dict(zip((reading.name for reading in alike), sizes, strict=True))
    return [texts[reading.name] for reading in review.features]

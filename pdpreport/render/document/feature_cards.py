"""The features at standard detail: the leading and the flagged two to a page, and the rest six to a page."""

from dataclasses import replace

from pdpreport.base.words import capitalised, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.charts.feature_charts import curve_chart
from pdpreport.render.charts.real_rows import binned_chart
from pdpreport.render.charts.specs import HALF, Chart
from pdpreport.render.document.blocks import Block, Box, Key, Paragraph, box, leaves
from pdpreport.render.document.feature_pages import feature_pages
from pdpreport.render.document.feature_parts import heading, missing_band, remarks, turns, undrawn_note
from pdpreport.render.document.parts import (
    anchor,
    importance_texts,
    rating,
    section,
    side_by_side,
    small,
    strong,
)
from pdpreport.review.judgements.readings import FeatureReading
from pdpreport.review.summary import Review
from pdpreport.review.wording.caveats import ale_sentence, caveat, short_caveat
from pdpreport.review.wording.curves import curve_sentences

_LEADING, _MOST_LARGE = 4, 8
_LARGE, _SMALL = (HALF, 56.0), (HALF, 36.0)
# Findings about one feature that its larger card has the room to show.
_FLAGGING = (
    "pass-contradicted",
    "opposite-effects",
    "outside-training",
    "stray-values",
    "special-values",
    "levels-ignored",
    "actuals-miss",
)


def features_section(review: Review, detail: Detail) -> Box:
    importance, large = importance_texts(review), _large(review)
    if detail == "full":
        return section("Features", feature_pages(review, importance), style="new-page")
    parts = [
        _large_card(each, review, importance[each.name]) for each in review.features if each.name in large
    ]
    rest = [
        _small_card(each, review, importance[each.name]) for each in review.features if each.name not in large
    ]
    charts = [block for card in (*parts, *rest) for block in leaves(card) if isinstance(block, Chart)]
    key = {name: swatch for chart in reversed(charts) for swatch, name in chart.legend}
    # One entry serves both the charts of numbers and those of levels.
    lined = {
        name for chart in charts for swatch, name in chart.legend if swatch.form in ("line", "marked line")
    }
    key |= {name: replace(key[name], form="marked line") for name in lined}
    classes = set(map(review.terms.output_name, range(len(review.explanation.prediction.outputs))))
    in_order = dict.fromkeys(name for chart in charts for _, name in chart.legend if name not in classes)
    guide = small(
        "Each curve is the average prediction with the feature set to one value in every row"
        + ", divided by that at the feature's base" * review.terms.is_relative
        + ".",
        any(
            each.histogram.share_below + each.histogram.share_above > 0
            for each in review.explanation.features
        )
        and "Of a number with many values, the rarest at each end are not drawn.",
        parts
        and f"The first {plural(len(parts), 'feature')}, picked by rank, checks and findings, also "
        f"{'have' if parts[1:] else 'has'} a chart of the unchanged rows, which includes the effect of all "
        "that varies with the feature.",
        "Every chart has its own scale.",
    )
    return section(
        "Features",
        guide,
        Key([(key[name], name) for name in in_order]),
        [_keyed(each, classes) for each in (*parts, *side_by_side(rest))],
    )


def _large(review: Review) -> set[str]:
    failing = [
        each.feature for each in review.checks if each.blocks_release and each.feature in review.readings
    ]
    flagged = [each.features[0] for each in review.findings if each.code in _FLAGGING and each.features]
    leading = [each.name for each in review.features if not each.quiet]
    chosen = list(dict.fromkeys(filter(None, [*leading[:2], *failing, *flagged, *leading[:_LEADING]])))[
        :_MOST_LARGE
    ]
    # An odd one would leave half a page to fill.
    return set(list(dict.fromkeys([*chosen, *leading]))[: len(chosen) + len(chosen) % 2])


def _large_card(reading: FeatureReading, review: Review, importance: str) -> Box:
    terms, real = review.terms, binned_chart(reading, review, _LARGE)
    said = sentences(*caveat(reading.feature, terms)[:2], ale_sentence(reading, terms))
    return box(
        "feature large whole",
        heading(reading, review, importance),
        Paragraph(sentences(curve_sentences(reading, terms), turns(reading, review)), "headline"),
        box("pair", box("", curve_chart(reading, review, _LARGE)), box("", real)),
        Paragraph(
            [
                strong(f"{capitalised(rating(reading).text)} dependence."),
                " ",
                sentences(said, undrawn_note(reading, terms)),
            ],
            "after",
        ),
        remarks(reading, review),
        anchor=anchor(reading),
        role="article",
    )


def _small_card(reading: FeatureReading, review: Review, importance: str) -> Box:
    terms, chart = review.terms, curve_chart(reading, review, _SMALL, is_alone=True)
    # The heading names the feature, so its axis needs a title only for a unit.
    title = terms.axis_label(reading.name)
    if title == terms.name(reading.name):
        chart = replace(
            chart, above=chart.above * (chart.above != title), below=chart.below * (chart.below != title)
        )
    return box(
        "feature",
        heading(reading, review, importance),
        chart,
        Paragraph(curve_sentences(reading, terms), "after"),
        small(short_caveat(reading, terms), missing_band(reading, review), undrawn_note(reading, terms)),
        remarks(reading, review),
        anchor=anchor(reading),
        role="article",
    )


def _keyed(block: Block, classes: set[str]) -> Block:
    """The key says it once. Only where classes share a chart does it keep their names."""
    if isinstance(block, Box):
        return replace(block, blocks=[_keyed(each, classes) for each in block.blocks])
    if isinstance(block, Chart):
        return replace(block, keyed=frozenset(name for _, name in block.legend if name not in classes))
    return block

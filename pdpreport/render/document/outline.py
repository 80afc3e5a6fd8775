"""The report's sections, in order. Each name is a block that a user's template may replace."""

from collections.abc import Callable, Iterable

from pdpreport.config.config_file import Detail
from pdpreport.render.document import (
    closing,
    comparison_sections,
    feature_cards,
    fit_section,
    front,
    gate_sections,
    joint_sections,
    method_notes,
)
from pdpreport.render.document.blocks import Block, Box, box
from pdpreport.render.document.glossary import glossary
from pdpreport.render.document.linking import anchors_in, linked
from pdpreport.review.summary import Review

SECTIONS: dict[str, Callable[[Review, Detail], Box | None]] = {
    "first_page": front.first_page_section,
    "overview": front.overview_section,
    "findings": front.findings_section,
    "data": fit_section.data_section,
    "checks": gate_sections.checks_section,
    "changes": gate_sections.changes_section,
    "comparisons": comparison_sections.comparisons_section,
    "independence": joint_sections.independence_section,
    "features": feature_cards.features_section,
    "interactions": joint_sections.interactions_section,
    "statistics": gate_sections.statistics_section,
    "methods": method_notes.methods_section,
    "record": closing.record_section,
    "sign_off": closing.sign_off_section,
}
_NOT_IN_BRIEF = ("comparisons", "independence", "features", "interactions", "statistics", "methods")


def report_sections(review: Review, detail: Detail) -> dict[str, Box]:
    """With the contents and the glossary. A section that has nothing to say is an empty box."""
    marked = review.with_mentions()
    written = {
        name: (None if detail == "brief" and name in _NOT_IN_BRIEF else write(marked, detail)) or box("")
        for name, write in SECTIONS.items()
    }
    terms = glossary(box("", *written.values()))
    written["methods"] = box("", written["methods"].blocks and written["methods"], terms, role="section")
    first, *rest = written.items()
    sections = dict([first, ("contents", front.contents_section(listed_sections(written.values()))), *rest])
    anchors = set(anchors_in(box("", *sections.values())))
    return {name: linked(section, anchors) for name, section in sections.items()}


def listed_sections(blocks: Iterable[Block]) -> list[Box]:
    boxes = (block for block in blocks if isinstance(block, Box))
    return [found for each in boxes for found in ([each] if each.listed_as else listed_sections(each.blocks))]

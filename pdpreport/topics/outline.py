"""The report's sections, in order. Each name is a block that a user's template may replace."""

from collections.abc import Callable, Mapping, Sequence

from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Block, Contents, Link, Section, plain_text, present
from pdpreport.render.linking import linked
from pdpreport.topics.affected.section import affected_section
from pdpreport.topics.checks.section import checks_section
from pdpreport.topics.comparisons.baselines import changes_section
from pdpreport.topics.comparisons.section import comparison_sections
from pdpreport.topics.curves.overview import overview_section
from pdpreport.topics.curves.section import features_section
from pdpreport.topics.dependence.section import independence_section
from pdpreport.topics.fit.section import fit_section
from pdpreport.topics.interactions.section import interactions_section
from pdpreport.topics.record.glossary import with_glossary
from pdpreport.topics.record.methods import methods_section
from pdpreport.topics.record.section import record_section, sign_off_section
from pdpreport.topics.review import Review
from pdpreport.topics.summary.owner import owner_sections
from pdpreport.topics.summary.section import findings_section, first_page

SECTIONS: dict[str, Callable[[Review, Detail], Block | Sequence[Block] | None]] = {
    "first_page": first_page,
    "checks": checks_section,
    "findings": findings_section,
    "sections": owner_sections,
    "data": fit_section,
    "affected": affected_section,
    "overview": overview_section,
    "features": features_section,
    "changes": changes_section,
    "comparisons": comparison_sections,
    "independence": independence_section,
    "interactions": interactions_section,
    "methods": methods_section,
    "record": record_section,
    "sign_off": sign_off_section,
}
_NOT_IN_BRIEF = ("features", "comparisons", "independence", "interactions", "methods")


def report_sections(review: Review, detail: Detail) -> dict[str, list[Block]]:
    """With the contents and the glossary, which are made from the others."""
    written = {
        name: [] if detail == "brief" and name in _NOT_IN_BRIEF else present(write(review, detail))
        for name, write in SECTIONS.items()
    }
    # The owner's words may mean something else than ours.
    written |= with_glossary({name: blocks for name, blocks in written.items() if name != "sections"})
    entries = [
        (
            Link(section.name, section.anchor),
            "" if section.heading == section.name else plain_text(section.heading),
        )
        for section in listed_sections(written)
    ]
    return linked({"first_page": written.pop("first_page"), "contents": [Contents(entries)], **written})


def listed_sections(sections: Mapping[str, Sequence[Block]]) -> list[Section]:
    return [block for blocks in sections.values() for block in blocks if isinstance(block, Section)]

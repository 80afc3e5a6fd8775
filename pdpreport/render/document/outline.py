"""The report's sections, in order. Each name is a block that a user's template may replace."""

from collections.abc import Callable

from pdpreport.render.document import closing, evidence, feature_pages, front, joint_sections, method_notes
from pdpreport.render.document.blocks import Box, box
from pdpreport.review.summary import Review

SECTIONS: dict[str, Callable[[Review], Box | None]] = {
    "first_page": front.first_page_section,
    "overview": front.overview_section,
    "findings": front.findings_section,
    "data": evidence.data_section,
    "independence": joint_sections.independence_section,
    "checks": evidence.checks_section,
    "changes": evidence.changes_section,
    "features": feature_pages.features_section,
    "interactions": joint_sections.interactions_section,
    "statistics": evidence.statistics_section,
    "methods": method_notes.methods_section,
    "record": closing.record_section,
    "sign_off": closing.sign_off_section,
}


def report_sections(review: Review) -> dict[str, Box]:
    """With the contents after the first page. A section that has nothing to say is an empty box."""
    first, *rest = sections = [(name, write(review) or box("")) for name, write in SECTIONS.items()]
    return dict([first, ("contents", front.contents_section(review, dict(sections).values())), *rest])

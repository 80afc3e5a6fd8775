"""The report's sections, in order. Each name is a block that a user's template may replace."""

from collections.abc import Callable, Sequence

from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Block, present
from pdpreport.topics.checks.section import checks_section
from pdpreport.topics.comparisons.baselines import changes_section
from pdpreport.topics.comparisons.section import comparison_sections
from pdpreport.topics.curves.overview import overview_section
from pdpreport.topics.curves.section import features_section
from pdpreport.topics.dependence.section import independence_section
from pdpreport.topics.fit.section import fit_section
from pdpreport.topics.interactions.section import interactions_section
from pdpreport.topics.record.methods import methods_section
from pdpreport.topics.record.section import record_section, sign_off_section
from pdpreport.topics.review import Review
from pdpreport.topics.summary.section import findings_section, first_page

SECTIONS: dict[str, Callable[[Review, Detail], Block | Sequence[Block] | None]] = {
    "first_page": first_page,
    "checks": checks_section,
    "findings": findings_section,
    "data": fit_section,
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
    return {
        name: [] if detail == "brief" and name in _NOT_IN_BRIEF else present(write(review, detail))
        for name, write in SECTIONS.items()
    }

"""What was done in this run, as each topic tells it, and what the curves cannot show."""

from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Items, Section, lines, section
from pdpreport.topics.affected import section as affected
from pdpreport.topics.checks import section as checks
from pdpreport.topics.comparisons import section as comparisons
from pdpreport.topics.curves import section as curves
from pdpreport.topics.dependence import section as dependence
from pdpreport.topics.derived import section as derived
from pdpreport.topics.fit import section as fit
from pdpreport.topics.interactions import section as interactions
from pdpreport.topics.review import Review

_LIMITS = (
    "A curve is an average: one row may respond otherwise.",
    "A flat curve does not show that people are treated alike: other inputs may carry the same information.",
)


def methods_section(review: Review, detail: Detail) -> Section:
    topics = (curves, derived, checks, dependence, fit, affected, comparisons, interactions)
    notes = [note for topic in topics for note in topic.method_notes(review, detail).items()]

    return section("Methods", "Methods, and their limits", lines(*notes), Items(_LIMITS))

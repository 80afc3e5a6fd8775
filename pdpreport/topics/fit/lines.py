"""What a feature's card says of the actuals."""

from pdpreport.base.words import capitalised
from pdpreport.topics.fit.misses import shown_actuals
from pdpreport.topics.fit.scores import level_gaps
from pdpreport.topics.fit.words import gap_clause, miss_clause
from pdpreport.topics.review import Review


def actuals_line(name: str, review: Review) -> str:
    """Of the table that its chart shows. A whole table that is off comes before any bin of it."""
    shown = shown_actuals(name, review.explanation)
    misses = [miss for miss in review.misses if shown and (miss.table, miss.feature) == (shown.table, name)]
    if not misses:
        return ""
    for gap in level_gaps(review.explanation):
        if gap.table.name == misses[0].table:
            return (
                f"{capitalised(gap_clause(gap, review.labels))} overall; here most "
                f"{miss_clause(misses[0], review.labels)}."
            )
    count = len({miss.bin for miss in misses})
    return (
        "Off by more than chance "
        f"{f'in {count} bins, most ' if count > 1 else ''}{miss_clause(misses[0], review.labels)}."
    )

"""Which rows and columns the report rests on."""

from collections import defaultdict

from pdpreport.base.words import listed, plural, sentences
from pdpreport.config.config_file import Detail
from pdpreport.render.blocks import Lines, lines
from pdpreport.topics.numbers import significant
from pdpreport.topics.review import Review


def data_lines(review: Review, detail: Detail) -> Lines | None:
    explanation, by_reason = review.explanation, defaultdict(list)
    data, averaged = explanation.data, explanation.method.pd_rows
    for column in data.left_out:
        if not column.is_target:
            by_reason[column.reason].append(column.column)
    rows = sentences(
        averaged < data.rows
        and f"The curves average a random {averaged:,} of the {plural(data.rows, 'row')}.",
        data.weight
        and f"Every average and share is weighted by {data.weight}, which sums to "
        f"{significant(data.total_weight, 6)}.",
        0 < data.rows_with_actual < data.rows
        and f"The actual is known for {data.rows_with_actual:,} of the {data.rows:,} rows.",
    )
    most = 200 if detail == "full" else 20
    return lines(
        ("Rows", rows),
        *(("No curve", f"{listed(columns, most)}: {reason}.") for reason, columns in by_reason.items()),
        *(("Note", notice.message) for notice in data.notices if notice.code == "note"),
    )

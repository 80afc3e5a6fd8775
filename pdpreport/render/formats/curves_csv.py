"""The pd table as CSV. Text never turns into a formula."""

import re
from typing import Any

import pandas as pd

from pdpreport.base.words import printable
from pdpreport.render.publication import Publication
from pdpreport.topics.tidy import table

_FORMULA = re.compile(r"(?![-+]?[\d.]+$)\s*[-+=@]")


def write(publication: Publication) -> bytes:
    return csv_bytes(table(publication.review, "pd"))


def csv_bytes(frame: pd.DataFrame) -> bytes:
    cells = [[_csv_cell(cell) for cell in row] for row in frame.astype(object).to_numpy()]
    return str(
        pd.DataFrame(cells, columns=frame.columns, dtype=object).to_csv(index=False, lineterminator="\n")
    ).encode()


def _csv_cell(cell: Any) -> Any:
    """CSV has no way to say "text", so what a spreadsheet would run gets the apostrophe that marks it."""
    if not isinstance(cell, str):
        return cell
    return f"'{printable(cell)}" if _FORMULA.match(cell) else printable(cell)

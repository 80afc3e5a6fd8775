"""The pd table as CSV, and every table as a workbook. Text never turns into a formula."""

import io
import re
from datetime import datetime
from typing import Any

import pandas as pd

from pdpreport.base.words import printable
from pdpreport.errors import PdpReportError
from pdpreport.render.tidy import TABLES, table
from pdpreport.review.summary import Review

_FORMULA = re.compile(r"(?![-+]?[\d.]+$)\s*[-+=@]")
_SHEET_ROWS = 1_048_576


def csv_bytes(review: Review) -> bytes:
    frame = table(review, "pd").astype(object)
    cells = pd.DataFrame(
        [[_csv_cell(cell) for cell in row] for row in frame.to_numpy()], columns=frame.columns, dtype=object
    )
    return str(cells.to_csv(index=False, lineterminator="\n")).encode()


def xlsx_bytes(review: Review) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    options = {"in_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(file, options) as book:
        book.set_properties({"created": datetime.fromisoformat(review.explanation.record.created)})
        bold = book.add_format({"bold": True, "bottom": 1})
        for name in TABLES:
            frame, sheet = table(review, name), book.add_worksheet(name)
            if len(frame) >= _SHEET_ROWS:
                raise PdpReportError(
                    f"The {name} table has more rows than a sheet holds. Write .json or .csv."
                )
            sheet.write_row(0, 0, frame.columns, bold)
            sheet.freeze_panes(1, 0)
            for at, column in enumerate(frame):
                cells = frame[column].tolist()
                longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
                sheet.set_column(at, at, min(max(longest + 2, 16), 100))
                for row, cell in enumerate(cells, start=1):
                    if isinstance(cell, str) or (type(cell) is int and abs(cell) > 2**53):
                        sheet.write_string(row, at, printable(str(cell)))
                    elif not pd.isna(cell):
                        sheet.write(row, at, cell)
    return file.getvalue()


def _csv_cell(cell: Any) -> Any:
    """CSV has no way to say "text", so what a spreadsheet would run gets the apostrophe that marks it."""
    if not isinstance(cell, str):
        return cell
    return "'" * bool(_FORMULA.match(cell)) + printable(cell)

"""Every table as a sheet. Text never turns into a formula."""

import io
from datetime import datetime

import pandas as pd
import xlsxwriter

from pdpreport.base.words import printable
from pdpreport.errors import PdpReportError
from pdpreport.render.publication import Publication
from pdpreport.render.tidy import table, table_names

_SHEET_ROWS = 1_048_576


def write(publication: Publication) -> bytes:
    review, file = publication.review, io.BytesIO()
    options = {"in_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(file, options) as book:
        book.set_properties({"created": datetime.fromisoformat(review.explanation.record.created)})
        bold = book.add_format({"bold": True, "bottom": 1})
        for name in table_names(review):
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

"""Excel workbooks. Cells become text first, because a sheet may hold numbers as text and the reverse."""

import datetime
import re
import zipfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from pdpreport.base.spelling import bare_name_key, name_finder
from pdpreport.config.settings import ReadOptions
from pdpreport.errors import PdpReportError, first_line, quoted, suggestion
from pdpreport.inputs.data_files.layout import HEAD_ROWS, TEXT, find_header, table_from_cells
from pdpreport.inputs.table import Table, check_size
from pdpreport.results.pieces import Notice

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how its file starts
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_workbook(path: Path, reading: ReadOptions, names: Collection[str], is_sample: bool) -> Table:
    if zipfile.is_zipfile(path):
        _check_unpacked_size(path)
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheet = _choose_sheet(book, reading.sheet, names, is_sample)
        rows = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise PdpReportError(
            f"{path.name} cannot be read as a workbook. If it is an archive, unpack it. {first_line(error)}"
        ) from error
    cells = [[_text(cell, reading.decimal or ".") for cell in row] for row in rows]
    header = find_header(cells[: HEAD_ROWS + (reading.header_row or 0)], reading, names)
    below = pd.DataFrame(cells[header:], range(header + 1, len(cells) + 1), dtype=TEXT)
    table = table_from_cells(cells[:header], below, reading, point_is_usual=True)
    if len(book.sheet_names) > 1:
        table = replace(table, notices=(Notice("note", f"The table is the sheet {sheet!r}."), *table.notices))
    return table


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_size(size=sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            with archive.open(entry) as part:
                corner = _LAST_CELL.search(part.read(4096))
            if corner:  # one far cell is enough to make the reader lay out every cell before it
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                check_size(size=32 * columns * int(corner[2]))


def _choose_sheet(book: Any, wanted: str | None, names: Collection[str], is_sample: bool) -> str:
    """A sample need not have the main table's sheet."""
    if wanted is not None and (found := name_finder(book.sheet_names)(wanted)):
        return found
    if wanted is not None and not is_sample:
        raise PdpReportError(f"The workbook has no sheet {wanted!r}. {suggestion(wanted, book.sheet_names)}")
    likely = _likely_sheets(book, names)
    if len(likely) > 1:
        raise PdpReportError(
            f"It could be any of the sheets {quoted(likely)}. Save its sheet as a file of its own."
            if is_sample
            else f"The workbook has the sheets {quoted(likely)}. Choose one with --sheet."
        )
    return likely[0]


def _likely_sheets(book: Any, names: Collection[str]) -> list[str]:
    """Those that hold rows. Where some have a header with these names, only they."""
    titles: list[str] = book.sheet_names
    if len(titles) == 1:
        return titles
    keys, found = set(map(bare_name_key, names)), {}
    for title in titles:
        if (sheet := book.get_sheet_by_name(title)).height > 1:
            head = sheet.to_python(nrows=HEAD_ROWS)
            found[title] = max(len(keys & {bare_name_key(str(cell)) for cell in row}) for row in head)
    # A list of the columns has one name in each row.
    return [title for title, count in found.items() if count > 1] or list(found) or titles[:1]


def _text(cell: Any, mark: str) -> str:
    if isinstance(cell, float):
        # A trailing zero keeps 1.234 from ever being taken for a grouped thousand.
        number = str(int(cell)) if cell.is_integer() and abs(cell) < 2**53 else repr(cell)
        return (f"{number}0" if number[-4:-3] == "." else number).replace(".", mark)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)

"""Find the table in a grid of text cells: its header, its rows, and how it writes numbers."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pdpreport.base.spelling import bare_name_key
from pdpreport.base.words import listed, plural
from pdpreport.config.settings import ReadOptions
from pdpreport.errors import PdpReportError
from pdpreport.inputs.data_files.amounts import amounts_in, as_numerals
from pdpreport.inputs.data_files.cells import MARKERS, CellStyle
from pdpreport.inputs.data_files.numerals import Decimals, count_numbers, mark_shown
from pdpreport.inputs.table import Table, check_names
from pdpreport.results.pieces import Notice

TEXT = pd.StringDtype("pyarrow")
HEAD_ROWS = 100

_SAMPLE_ROWS = 2000
_TOTALS = ("total", "totals", "grand total", "sum")


def find_header(head: list[list[str]], reading: ReadOptions, names: Collection[str]) -> int:
    """The header's row, counted from 1, or 0 for none."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    if not any(filled):
        raise PdpReportError("The data file is empty.")
    if reading.header_row is not None:
        if reading.header_row > len(head):
            raise PdpReportError(
                f"--header-row is {reading.header_row}, but the data has only {len(head)} rows."
            )
        return reading.header_row
    keys = set(map(bare_name_key, names))
    usual = float(np.median([len(cells) for cells in filled if cells]))
    known = [len(keys & set(map(bare_name_key, cells))) if 2 * len(cells) > usual else 0 for cells in filled]
    if max(known):
        return known.index(max(known)) + 1
    # A header may lack one name, above the row labels. Titles are much shorter than that.
    row = next(row for row, cells in enumerate(filled) if len(cells) >= max(usual - 1, min(usual, 2)))
    if len(filled[row]) < usual and _is_above_header(filled[row + 1 :], usual):
        row = next(below for below in range(row + 1, len(filled)) if filled[below])
    cells = filled[row]
    is_numbering = cells == [str(position) for position in range(len(cells))]
    if 2 * count_numbers(pd.Series(cells)) >= len(cells) and not is_numbering:
        raise PdpReportError(
            f"Row {row + 1} holds numbers where the column names should be. If the file has no names, "
            f"add --header-row 0. If these are the names, add --header-row {row + 1}."
        )
    return row + 1


def _is_above_header(below: list[list[str]], width: float) -> bool:
    """Whether a full row of words comes next, and then numbers."""
    following = [pd.Series(cells) for cells in below if cells][:2]
    numbers = [count_numbers(cells) > 0 for cells in following]
    return numbers == [False, True] and len(following[0]) >= width


def table_from_cells(
    top: list[list[str]], below: pd.DataFrame, reading: ReadOptions, point_is_usual: bool
) -> Table:
    """`top` holds the rows down to the header, and `below` the rest, indexed by row number."""
    body = _without_empty_rows(below)
    notes = []
    if titles := sum(any(map(str.strip, row)) for row in top[:-1]):
        notes.append(f"The column names were taken from row {len(top)}, below {plural(titles, 'other row')}.")
    if repeats := _repeated_headers(body, top[-1]) if top else []:
        where = f"{'rows' if repeats[1:] else 'row'} {listed(map(str, repeats))}"
        notes.append(f"The column names stand again in {where} of the data, and were left out there.")
        body = body.drop(repeats)
    if top and _starts_with_units(body.iloc[:HEAD_ROWS]):
        notes.append(
            f"Row {body.index[0]} of the data has text above every column of numbers and was left out."
        )
        body = body.iloc[1:]
    if _ends_with_totals(body):
        notes.append(f"Row {body.index[-1]} of the data holds totals and was left out.")
        body = body.iloc[:-1]
    if body.empty:
        raise PdpReportError("The data file has column names but no rows.")
    given = [name.strip() for name in top[-1]] if top else list(map(str, body.columns))
    kept = [at for at, name in enumerate(given) if name or (body[at].str.strip() != "").any()]
    labels = [given[at] or f"Unnamed: {at - kept[0]}" for at in kept]  # as pandas would call it
    check_names(labels)
    frame = body[kept].set_axis(labels, axis=1).reset_index(drop=True)
    is_numbered = labels == [str(position) for position in range(len(labels))]
    has_row_labels = labels[0] == "Unnamed: 0" and frame[labels[0]].is_unique
    return Table(
        frame,
        {label: int(label) if is_numbered else label for label in labels},
        body.index,
        "converted",
        _style(frame.iloc[:: len(frame) // _SAMPLE_ROWS + 1], reading, point_is_usual),
        labels[0] if has_row_labels else None,
        tuple(Notice("note", note) for note in notes),
    )


def _without_empty_rows(cells: pd.DataFrame) -> pd.DataFrame:
    empty = np.arange(len(cells))
    for _, column in cells.items():
        empty = empty[(column.iloc[empty].str.strip() == "").to_numpy(dtype=bool)]
        if not len(empty):
            return cells
    if not len(empty) or empty[0] + len(empty) == len(cells):  # all at the end, and a slice copies nothing
        return cells.iloc[: len(cells) - len(empty)]
    return cells.drop(cells.index[empty])


def _repeated_headers(body: pd.DataFrame, header: list[str]) -> list[int]:
    """Where files that were joined end to end begin."""
    names = [name.strip() for name in header]
    if body.empty or count_numbers(pd.Series(names)) == len(names):  # a row of data could look the same
        return []
    for at in body:
        body = body[body[at].str.strip(' \t"\ufeff').isin(names)]
    found = []
    for number, row in body.iterrows():
        cells = [cell.strip(' \t"\ufeff') for cell in row]
        if cells == names:
            found.append(number)
        elif sorted(cells) == sorted(names):
            raise PdpReportError(
                f"Row {number} has the column names again, in another order. Put all rows in one order."
            )
    return found


def _starts_with_units(head: pd.DataFrame) -> bool:
    """Whether the first row holds units or descriptions. A row of gaps is data."""
    first = head.iloc[0].str.strip() if len(head) > 2 else pd.Series([], dtype=TEXT)
    if first.empty or count_numbers(first) or amounts_in(first):
        return False
    above_numbers = [
        cell
        for cell, (_, below) in zip(first, head.iloc[1:].items(), strict=True)
        if _numbers_in(below) is not None
    ]
    dashes = set(first) <= {"-", ""} and not (head.iloc[1:] == "-").any(axis=None)
    return len(above_numbers) > 1 and (
        dashes or any(cell and cell.lower() not in MARKERS for cell in above_numbers)
    )


def _numbers_in(column: pd.Series) -> pd.Series | None:
    """The distinct numbers of a column that holds nothing else but gaps."""
    distinct = pd.Series(column.unique()).str.strip()
    values = distinct[~distinct.str.lower().isin([*MARKERS, ""])]
    if len(values) and count_numbers(values) == len(values):
        return values
    values = as_numerals(values, amounts_in(values))
    return values if 0 < len(values) == count_numbers(values) else None


def _ends_with_totals(body: pd.DataFrame) -> bool:
    if len(body) < 3:
        return False
    first = next(column for _, column in body.items() if column.iloc[-1].strip())
    return first.iloc[-1].strip(" :").casefold() in _TOTALS and bool((first == first.iloc[-1]).sum() == 1)


def _style(sample: pd.DataFrame, reading: ReadOptions, point_is_usual: bool) -> CellStyle:
    """What the file's columns of numbers show about the rest."""
    marks, seen_missing = set(), set()
    for _, column in sample.items():
        if (numbers := _numbers_in(column)) is not None:
            marks.add(mark_shown(numbers))
            text = column.str.strip()
            seen_missing.update(text[text.str.lower().isin(MARKERS)].unique())
    marks.discard(None)
    mark = reading.decimal or (marks.pop() if len(marks) == 1 else None)
    return CellStyle(
        Decimals(mark, reading.decimal is not None, point_is_usual),
        reading.date_format,
        None if reading.missing is None else frozenset(reading.missing),
        frozenset(seen_missing),
    )

"""CSV and its relatives, as a grid of text cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pdpreport.base.words import plural
from pdpreport.config.settings import ReadOptions
from pdpreport.errors import PdpReportError
from pdpreport.inputs.data_files.layout import HEAD_ROWS, TEXT, find_header, table_from_cells
from pdpreport.inputs.table import Table, check_size
from pdpreport.results.pieces import Notice

_SEPARATORS = "\t;|,"  # the comma last: on a tie it is more likely to be a decimal mark
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SAMPLE = 2**21


def read_delimited(content: bytes, reading: ReadOptions, names: Collection[str]) -> Table:
    encoding = (
        reading.encoding
        or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    )
    text = _decode(content, encoding)
    is_windows = not reading.encoding and encoding == "Windows-1252" and not text.isascii()
    del content  # here and below, a large file is otherwise held several times over
    separator = _separator(text[:_SAMPLE], reading.separator)
    if separator == " " or re.search(f'{re.escape(separator)} +"', text[:_SAMPLE]):
        text = _without_leading_spaces(text, separator)
    top, width, start = _layout(text[:_SAMPLE], separator, reading, names)
    utf8 = text.encode()
    del text
    body = _body(pa.py_buffer(utf8)[start:], separator, width, len(top))
    if top:
        top[-1] = _fitted(top[-1], body)
    table = table_from_cells(top, body, reading, point_is_usual=separator != ";")
    note = Notice("note", "The data file was read as Windows-1252 text.")
    return replace(table, notices=(note, *table.notices)) if is_windows else table


def _decode(content: bytes, encoding: str | None) -> str:
    try:
        return content.decode(encoding or "").removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        cause = (
            f"cannot be read as {encoding}: {error}"
            if encoding
            else "is not Parquet, Excel, or text in UTF-8, UTF-16 or Windows-1252"
        )
        raise PdpReportError(f"The data file {cause}. If it is text, name its --encoding.") from None


def _records(text: str, separator: str, **options: Any) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, **options)


def _head(sample: str, separator: str, count: int = HEAD_ROWS) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        for row in islice(_records(sample, separator, skipinitialspace=True), count):
            rows.append(row)
    except csv.Error:  # a field too long for this module: under the wrong separator, a whole line is one
        pass
    return rows


def _separator(sample: str, stated: str | None) -> str:
    if stated is not None:
        separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(stated, stated)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
            raise PdpReportError(f"--separator takes one character, or tab, not {stated!r}.")
        return separator

    def rows_of_one_width(separator: str) -> int:
        widths = Counter(len(row) for row in _head(sample, separator) if any(map(str.strip, row)))
        width, rows = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
        return rows if width > 1 else 0

    return max(_SEPARATORS, key=rows_of_one_width)


def _without_leading_spaces(text: str, separator: str) -> str:
    """Arrow's reader does not see a quote that follows a space."""
    tidy = io.StringIO()
    try:
        csv.writer(tidy, delimiter=separator).writerows(_records(text, separator, skipinitialspace=True))
    except csv.Error as error:
        raise PdpReportError(f"The data file has a quote that is never closed: {error}.") from None
    return tidy.getvalue()


def _layout(
    sample: str, separator: str, reading: ReadOptions, names: Collection[str]
) -> tuple[list[list[str]], int, int]:
    """The rows down to the header, the number of fields in the rows below, and the byte where they start."""
    head = _head(sample, separator, HEAD_ROWS + (reading.header_row or 0))
    check_size(columns=max(map(len, head), default=0) - 1)
    header = find_header(head, reading, names)
    if head[-1] and len(sample) < _SAMPLE:
        _check_closed(head[-1][-1], len(head), sample)
    below = Counter(len(row) for row in head[header:] if any(map(str.strip, row)))
    width = max(below, key=below.__getitem__, default=len(head[header - 1]))
    if width <= 1 < len(names):
        raise PdpReportError("The data file reads as a single column. Name its --separator, such as space.")
    lines = io.StringIO(sample, newline="")
    for _ in islice(csv.reader(iter(lines.readline, ""), delimiter=separator), header):
        pass
    return head[:header], width, len(sample[: lines.tell()].encode())


def _fitted(header: list[str], body: pd.DataFrame) -> list[str]:
    """The header with one name for each field of the rows below."""
    width = body.shape[1]
    while len(header) > width and not header[-1].strip():
        header = header[:-1]
    if len(header) < width and (body.iloc[:, len(header) :] == "").all(axis=None):
        return header + [""] * (width - len(header))
    if len(header) == width - 1 > 1 and body[0].is_unique:  # R leaves its row names without a header
        return ["", *header]
    if len(header) != width:
        raise PdpReportError(
            f"The header has {plural(len(header), 'field')}, but the rows below have {width}. "
            "Check --separator and --header-row."
        )
    return header


def _body(content: pa.Buffer, separator: str, width: int, header: int) -> pd.DataFrame:
    skipped: list[int] = []
    ragged: list[Any] = []

    def on_other_width(row: Any) -> str:
        if row.text.strip(separator + ' \t"`\x1a'):  # more than bare separators or a code fence
            ragged.append(row)
            return "error"
        skipped.append(row.number - 1)
        return "skip"

    names = [str(position) for position in range(width)]
    try:
        grid = pyarrow.csv.read_csv(
            content if content.size else pa.py_buffer(b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        _check_closed(row.text, row.number + header, row.text)
        raise PdpReportError(
            f"Row {row.number + header} has {plural(row.actual_columns, 'field')}, but the others "
            f"have {width}: {row.text!r:.80}. Correct or remove it, or name the right --separator."
        ) from None
    cells: pd.DataFrame = grid.to_pandas(types_mapper=lambda _: TEXT)
    cells.columns = pd.RangeIndex(width)
    cells.index = pd.Index(np.delete(np.arange(len(cells) + len(skipped)), skipped) + header + 1)
    if len(cells) and "\n" in cells.iloc[-1, -1]:
        _check_closed(cells.iloc[-1, -1], cells.index[-1], content.to_pybytes().decode())
    return cells


def _check_closed(last_cell: str, row: int, text: str) -> None:
    """An open quote swallows the rest of the file into one cell."""
    if "\n" in last_cell and text.count('"') % 2:
        raise PdpReportError(f"Row {row} opens a quote that is never closed. Close it, or remove it.")

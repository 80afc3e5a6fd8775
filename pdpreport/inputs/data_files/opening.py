"""Open a data file, whose format is told from its first bytes."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pdpreport.base.spelling import name_finder
from pdpreport.config.settings import ReadOptions
from pdpreport.errors import PdpReportError, first_line, quoted
from pdpreport.inputs.data_files.delimited import read_delimited
from pdpreport.inputs.data_files.workbooks import WORKBOOK, read_workbook
from pdpreport.inputs.table import Table, as_table, check_names, check_size
from pdpreport.results.pieces import Notice

_PACKED: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CHUNK = 2**24
_ENOUGH_TO_PROJECT = 2**28  # unpacking all the way to the limit would take many seconds


def read_table(path: Path, reading: ReadOptions, names: Collection[str], is_sample: bool = False) -> Table:
    """`names` are columns that the table should have. They show which row is the header."""
    if not path.is_file():
        raise PdpReportError(f"There is no data file {str(path)!r}. Give a local CSV, Parquet or Excel file.")
    try:
        check_size(size=path.stat().st_size)
        with path.open("rb") as file:
            start = file.read(32)
        if start.startswith(WORKBOOK):
            return read_workbook(path, reading, names, is_sample)
        if reading.sheet is not None and not is_sample:
            raise PdpReportError(f"{path.name} is not a workbook, so it has no sheets. Leave out --sheet.")
        if start.startswith(b"PAR1"):
            return _with_gaps(_read_parquet(path), reading.missing or ())
        if start.startswith(b"version https://git-lfs"):
            raise PdpReportError(f"{path.name} is a Git LFS pointer, not the table. Run: git lfs pull")
        return read_delimited(_unpacked(path, start), reading, names)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException) as error:
        raise PdpReportError(
            f"{path.name} cannot be read, and may be damaged. {first_line(error)}"
        ) from error


def read_alike(path: Path, reading: ReadOptions, names: Collection[str]) -> Table:
    """Another table, with the main one's options. Its sheet and its header's row may be its own."""
    if reading.header_row:
        with suppress(PdpReportError):
            table = read_table(path, reading, names, is_sample=True)
            if all(map(name_finder(table.names), names)):
                return table
        reading = replace(reading, header_row=None)
    return read_table(path, reading, names, is_sample=True)


def _unpacked(path: Path, start: bytes) -> bytes:
    unpack = next((unpack for magic, unpack in _PACKED.items() if re.match(magic, start)), None)
    if unpack is None:
        return path.read_bytes()
    # Measured first, so that a file past the limit never fills the memory.
    with path.open("rb") as packed, unpack(packed) as file:
        size = 0
        while chunk := file.read(_CHUNK):
            size += len(chunk)
            share_read = packed.tell() / path.stat().st_size
            check_size(size=int(size / share_read) if size >= _ENOUGH_TO_PROJECT else size)
        file.seek(0)
        return bytes(file.read())


def _read_parquet(path: Path) -> Table:
    with path.open("rb") as opened:
        file = pq.ParquetFile(opened)
        check_names(file.schema_arrow.names)
        layout = file.metadata
        stored = sum(layout.row_group(group).total_byte_size for group in range(layout.num_row_groups))
        check_size(size=max(stored, 8 * layout.num_rows * layout.num_columns))
        frame: pd.DataFrame = file.read().to_pandas(date_as_object=False)
    pa.default_memory_pool().release_unused()  # Arrow would otherwise keep a second table's worth
    return replace(as_table(frame), origin="converted")


def _with_gaps(table: Table, markers: Collection[str]) -> Table:
    """A Parquet file has gaps of its own, and may use codes besides."""
    codes = pd.to_numeric(pd.Series(list(markers), dtype=object), errors="coerce").dropna().tolist()
    found = {
        name: gaps
        for name, column in (table.frame.items() if markers else ())
        if column.dtype.kind in "iufO" and (gaps := column.isin([*markers, *codes])).any()
    }
    if not found:
        return table
    frame = table.frame.assign(**{name: table.frame[name].mask(gaps) for name, gaps in found.items()})
    note = Notice("note", f"The values {quoted(markers)} were read as missing in {quoted(found)}.")
    return replace(table, frame=frame, notices=(note,))

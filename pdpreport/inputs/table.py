"""Any table in memory as a DataFrame with text names, without copying it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal

import numpy as np
import pandas as pd

from pdpreport.config import limits
from pdpreport.errors import PdpReportError, first_line, quoted
from pdpreport.inputs.data_files.cells import CellStyle
from pdpreport.libraries.common import dispatch
from pdpreport.results.pieces import Notice

# "converted" tables come from Polars, Arrow or a file, so their dtypes are not of the user's choosing.
Origin = Literal["pandas", "array", "sparse", "converted"]


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # text names and a RangeIndex; it may share memory with the caller's
    names: Mapping[str, Hashable]  # each column's name as the user has it
    index: pd.Index  # the rows' labels as the user has them; in a file, their row numbers
    origin: Origin
    cells: CellStyle | None = None  # set when every cell is still text
    row_labels: str | None = None  # a column without a name that only labels the rows
    notices: tuple[Notice, ...] = ()


def as_table(given: Any) -> Table:
    frame, origin = _as_frame(given)
    names = [str(name) for name in frame.columns]
    check_names(names)
    if frame.empty:
        raise PdpReportError(f"The table has no {'rows' if names else 'columns'}.")
    renamed = frame.copy(deep=False)
    renamed.columns, renamed.index = pd.Index(names), pd.RangeIndex(len(frame))
    return Table(renamed, dict(zip(names, frame.columns, strict=True)), frame.index, origin)


def check_names(names: list[str]) -> None:
    check_size(columns=len(names))
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise PdpReportError(
            f"The table has more than one column named {quoted(repeated)}. Give each its own name."
        )


def check_size(*, columns: int = 0, size: int = 0) -> None:
    if columns > limits.MAX_COLUMNS:
        raise PdpReportError(
            f"The table has {columns:,} columns, and the limit is {limits.MAX_COLUMNS:,}. "
            "Keep only those that the model reads."
        )
    if size > limits.MAX_TABLE_BYTES:
        raise PdpReportError(
            f"Unpacked, the table is over the limit of {limits.MAX_TABLE_BYTES / 2**30:g} GiB. "
            "Use a sample of its rows."
        )


def side_by_side(columns: Iterable[pd.Series]) -> pd.DataFrame:
    """A frame that shares these columns' memory. Selecting from a frame would copy them."""
    return pd.DataFrame({column.name: column for column in columns}, copy=False)


def _as_frame(given: Any) -> tuple[pd.DataFrame, Origin]:
    if isinstance(given, pd.DataFrame):
        return given, "pandas"
    if isinstance(given, str | PathLike):
        raise PdpReportError("X must be a table, not a path. Read the file first, or use `pdpreport build`.")
    library = type(given).__module__.partition(".")[0]
    if library == "scipy":
        check_size(columns=given.shape[-1], size=8 * given.shape[0] * given.shape[-1])
        return pd.DataFrame(given.toarray(), copy=False), "sparse"
    try:
        if (entry := dispatch.library_of(given)) and entry.as_pandas:
            return entry.as_pandas(given), "converted"
        if library in ("polars", "pyarrow"):
            whole = given.collect() if hasattr(given, "collect") else given
            return pd.DataFrame(whole.to_pandas(date_as_object=False)), "converted"
        if isinstance(given, np.ndarray) and given.dtype.names is None:
            return pd.DataFrame(given, copy=False), "array"
        frame = pd.DataFrame(given)
    except (ValueError, TypeError) as error:
        raise PdpReportError(
            f"X must be a DataFrame, an Arrow table or a two-dimensional array, not {type(given).__name__}. "
            f"{first_line(error)}"
        ) from error
    return frame, "array" if isinstance(frame.columns, pd.RangeIndex) else "pandas"


def as_frame(columns: Mapping[str, pd.Series], table: Table) -> pd.DataFrame:
    """The table's own frame where nothing has changed: its columns lie together, so rows are taken faster."""
    frame = table.frame
    is_unchanged = (
        table.origin != "converted"
        and list(columns) == list(table.names)
        and all(
            len(values) == len(frame) and values.dtype == dtype and dtype.kind in "biuf"
            for values, dtype in zip(columns.values(), frame.dtypes, strict=True)
        )
    )
    return frame if is_unchanged else side_by_side(columns.values())

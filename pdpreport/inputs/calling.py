"""Call a model: from rows of `Problem.frame` to what it takes, and from its answer to a matrix."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.words import plural
from pdpreport.errors import PdpReportError
from pdpreport.inputs.data_files.cells import Respell
from pdpreport.inputs.one_hot import OneHot
from pdpreport.inputs.problem import Predict
from pdpreport.libraries.common.adapter import Adapter

Form = Literal["frame", "array", "sparse"]
T = TypeVar("T")
_ROWS = 48
_CANDIDATES = 8
_COLUMNS = 200


@dataclass(frozen=True)
class InputEncoder:
    """Always makes a copy, because some models write to their input."""

    names: Mapping[str, Hashable]  # each column that the model takes, in order, and what it calls it
    form: Form
    respell: Mapping[str, Respell]
    one_hot: tuple[OneHot, ...] = ()

    def __call__(self, rows: pd.DataFrame) -> Any:
        if self.respell or rows.columns.tolist() != list(self.names):
            rows = self._arranged(rows)
        if self.form == "frame":
            data = rows.copy()
            data.index = pd.RangeIndex(len(data))
            if any(name != model_name for name, model_name in self.names.items()):
                data.columns = pd.Index(list(self.names.values()))
            return data
        if self.form == "array":
            return _as_array(rows)
        from scipy.sparse import csr_matrix

        return csr_matrix(_as_array(rows))

    def _arranged(self, rows: pd.DataFrame) -> pd.DataFrame:
        columns = dict(rows.items())
        for group in self.one_hot:
            columns |= group.expand(columns[group.name])
        columns |= {name: respell(columns[name]) for name, respell in self.respell.items()}
        return pd.DataFrame({name: columns[name] for name in self.names}, copy=False)


@dataclass(frozen=True)
class Probe:
    """A way of calling the model that works, and its answer for a few rows."""

    adapter: Adapter  # as its answers bear it out
    encoder: InputEncoder
    answer: Floats
    output_names: tuple[str, ...]  # where the model answers with a DataFrame


def probe_rows(frame: pd.DataFrame, extra: Sequence[int] = ()) -> pd.DataFrame:
    positions = [*np.linspace(0, len(frame) - 1, min(len(frame), _ROWS)).astype(np.intp), *extra]
    if len(positions) == frame.shape[1]:  # an answer for each column would pass as one for each row
        positions.append(0)
    return frame.take(positions).reset_index(drop=True)


def predict_with(adapter: Adapter, encoder: InputEncoder, rows: pd.DataFrame) -> Floats:
    return as_matrix(call_model(adapter.response, encoder(rows)), len(rows))


def confirmed_on(adapter: Adapter, encoder: InputEncoder, rows: pd.DataFrame) -> Adapter:
    return call_model(adapter.confirm, adapter, encoder(rows)) if adapter.confirm else adapter


def try_predict(adapter: Adapter, encoders: Iterable[InputEncoder], rows: pd.DataFrame) -> Floats | None:
    """The first answer that holds a number."""
    for encoder in encoders:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            if np.isfinite(answer := predict_with(confirmed_on(adapter, encoder, rows), encoder, rows)).any():
                return answer
    return None


def call_model(method: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Run the model's code. If it ends the program, that is its failure and not the run's success."""
    try:
        return method(*arguments, **options)
    except SystemExit as error:
        raise PdpReportError(f"It called sys.exit({error.code!r}).") from None


def as_matrix(answer: Any, rows: int) -> Floats:
    """A model's answer as (rows, outputs)."""
    if isinstance(answer, pd.Series | pd.DataFrame) and _is_shuffled(answer.index, rows):
        answer = answer.sort_index()
    try:
        array = np.asarray(answer.detach() if hasattr(answer, "detach") else answer)
        matrix = None if array.dtype.kind in "USMmc" else array.astype(float, copy=False)
    except (ValueError, TypeError):
        matrix = None
    if matrix is None or answer is None:
        raise PdpReportError(
            f"It gave {_sample(answer)}, not numbers. "
            "For a classifier, give the model itself or a function that returns probabilities."
        )
    if matrix.ndim == 0 and rows == 1:
        matrix = matrix.reshape(1)
    if matrix.ndim not in (1, 2) or len(matrix) != rows or not matrix.size:
        raise PdpReportError(
            f"It gave an array of shape {matrix.shape} for {plural(rows, 'row')}. "
            "It must give one number, or one row of numbers, for each."
        )
    return matrix.reshape(rows, -1)


def diagnose_failure(predict: Predict, frame: pd.DataFrame) -> str:
    """A sentence on the cell that the model fails on, or nothing if no one cell is at fault."""

    def works(rows: pd.DataFrame) -> bool:
        try:
            return bool(np.isfinite(predict(rows.reset_index(drop=True))).all())
        except Exception:
            return False

    spread = np.unique(np.linspace(0, len(frame) - 1, _CANDIDATES).astype(int))
    good = next((row for at in spread if works(row := frame.iloc[[at]])), None)
    if good is None:
        return ""
    bad = frame
    while len(bad) > 1:
        half = len(bad) // 2
        bad = bad.iloc[half:] if works(bad.iloc[:half]) else bad.iloc[:half]
    for name in () if works(bad) else frame.columns[:_COLUMNS]:
        if not works(good.assign(**{name: bad[name].set_axis(good.index)})):
            value = bad[name].iloc[0]
            return f"It fails where {name!r} is {'missing' if pd.isna(value) is True else f'{value!s:.60}'}."
    return ""


def _as_array(rows: pd.DataFrame) -> Any:
    dtypes = {getattr(getattr(dtype, "categories", None), "dtype", dtype) for dtype in set(rows.dtypes)}
    if any(dtype.kind not in "biuf" for dtype in dtypes):
        return rows.to_numpy(dtype=object, copy=True)
    if len(set(rows.dtypes)) == 1 and isinstance(rows.dtypes.iloc[0], np.dtype):
        return rows.to_numpy(copy=True)
    return rows.astype(float).to_numpy(copy=True)


def _is_shuffled(index: pd.Index, rows: int) -> bool:
    """Whether a model that sorts or groups its input has answered in that order."""
    is_in_order = index.dtype.kind != "i" or index.is_monotonic_increasing
    return not is_in_order and index.sort_values().equals(pd.RangeIndex(rows))


def _sample(answer: Any) -> str:
    if isinstance(answer, np.ndarray | pd.Series | list) and len(answer):
        return f"values such as {str(next(iter(answer)))!r:.40}"
    return "None" if answer is None else f"a {type(answer).__name__}"

"""Whether a model's answer for a row depends on that row alone, and on its columns' names or order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.inputs.calling import Probe, predict_with
from pdpreport.inputs.problem import Predict
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.results.pieces import Notice

_ALONE, _COPIED, _REVERSED = 3, 6, 12  # rows
_SEARCHED, _COLUMNS = 100_000, 50  # rows and columns in which to look for odd values
_COARSE = 1e-3  # of the range of the answers
RANDOM = Notice(
    "unsteady-model",
    "The model answers at random: asked twice about the same rows, it gave different predictions. "
    "Its curves change from run to run, so no curve is called flat and interactions are not judged.",
    doubt="the model answers at random",
)
NO_CURVE = (
    "The model's prediction for a row depends on the other rows that it is given, as when it ranks them, "
    "subtracts their mean or fills gaps with their median. Such a model has no partial dependence. "
    "Make it use fixed numbers from training, such as a fitted scaler or imputer; "
    "in a formula, write center(x) or standardize(x), which remember them."
)


def nondeterminism(
    probe: Probe, rows: pd.DataFrame, frame: pd.DataFrame
) -> Literal["chance", "batch"] | None:
    """What else a row's answer depends on. The probe's is for `rows`, which are some of the frame's."""
    if is_known_deterministic(probe.adapter):
        return None
    predict, answer = partial(predict_with, probe.adapter, probe.encoder), probe.answer
    again = predict(rows)
    is_random = not agree(answer, again)
    # Beyond chance, and well beyond the rounding that changes with the size of a batch.
    limit = 10 * max(_largest(answer - again), _rounding(answer))
    # Least squares on a full set of dummies can have huge coefficients that cancel, and round coarsely.
    limit = max(limit, _COARSE * _largest(answer - answer[:1]))
    for batch, expected in _other_batches(rows, answer):
        with suppress(Exception):  # it may refuse a single row, or a changed one
            if not np.allclose(expected, predict(batch)[: len(expected)], 1e-4, limit, equal_nan=True):
                return "chance" if _has_seeded_noise(predict, rows, answer) else "batch"
    if is_random:
        return "chance"
    with suppress(Exception):  # a row that fails is reported later, with its cause
        if _treats_odd_rows_by_batch(predict, frame, rows, limit):
            return "batch"
    return None


def _treats_odd_rows_by_batch(
    predict: Predict, frame: pd.DataFrame, usual: pd.DataFrame, limit: float
) -> bool:
    rows = pd.concat([usual.iloc[:: max(len(usual) // _COPIED, 1)], frame.take(_odd_rows(frame))])
    together = predict(rows)
    return any(
        not np.allclose(together[start::3], predict(rows.iloc[start::3]), 1e-4, limit, equal_nan=True)
        for start in range(min(len(rows), 3))
    )


def _odd_rows(frame: pd.DataFrame) -> list[int]:
    """Those that a model may fill in or cap by its batch: a gap, and both ends of a number."""
    found = set()
    for _, column in frame.iloc[:_SEARCHED, :_COLUMNS].items():
        if column.hasnans:
            found.add(int(column.isna().argmax()))
        if column.dtype.kind in "iuf" and column.count():
            found |= {int(column.argmin()), int(column.argmax())}
    return sorted(found)


def _has_seeded_noise(predict: Predict, rows: pd.DataFrame, answer: Floats) -> bool:
    """Its answer changes with a row's place in the batch, and not with what the other rows hold."""
    first, last = (predict(rows.take([at] * len(rows)).reset_index(drop=True)) for at in (0, len(rows) - 1))
    keeps_answers = agree(np.vstack([first[0], last[-1]]), answer[[0, -1]], answer)
    return keeps_answers and not agree(first, first[[0] * len(rows)], answer)


def reads_by_position(probe: Probe, rows: pd.DataFrame, is_known_to: bool, is_random: bool) -> bool:
    """A model that takes any columns is asked with them in reverse."""
    names = probe.encoder.names
    are_named = len(names) > 1 and all(isinstance(name, str) for name in names.values())
    if is_random or not are_named or not probe.adapter.takes_any_columns:
        return is_known_to
    backwards = replace(probe.encoder, names=dict(reversed(list(names.items()))))
    try:
        answer = predict_with(probe.adapter, backwards, rows.iloc[:_REVERSED])
        return not agree(probe.answer[:_REVERSED], answer, probe.answer)
    except Exception:  # then it checks its columns itself
        return False


def agree(first: Floats, second: Floats, among: Floats | None = None) -> bool:
    """Whether two answers differ by no more than the rounding of a float32 model."""
    limit = _rounding(first if among is None else among)
    return first.shape == second.shape and np.allclose(first, second, 0, limit, equal_nan=True)


def _rounding(answer: Floats) -> float:
    return 1e-5 * _largest(answer)


def _largest(values: Floats) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))


def _other_batches(rows: pd.DataFrame, answer: Floats) -> Iterator[tuple[pd.DataFrame, Floats]]:
    """Batches that start with some of the rows, and the answers for those."""
    for at in np.unique(np.linspace(0, len(rows) - 1, _ALONE).astype(int)):
        yield rows.iloc[[at]], answer[[at]]
    # In a sweep, a row meets copies of itself in which other columns have changed.
    step = max(len(rows) // _COPIED, 1)
    rows, answer = rows.iloc[::step].reset_index(drop=True), answer[::step]
    neighbours = rows.take(np.roll(np.arange(len(rows)), 1)).reset_index(drop=True)
    numbers = np.arange(rows.shape[1])
    choices = [numbers >> bit & 1 == side for bit in range(len(numbers).bit_length()) for side in (0, 1)]
    copies = [
        pd.concat([rows.loc[:, ~changed], neighbours.loc[:, changed]], axis=1)[rows.columns]
        for changed in choices
    ]
    yield pd.concat([rows, *copies], ignore_index=True), answer


def is_known_deterministic(adapter: Adapter) -> bool:
    """Such a model is a library's own code throughout, and predicts each row by itself."""
    holds_others = any(
        hasattr(adapter.fitted, name)
        for name in ("steps", "estimators", "calibrated_classifiers_", "regressor_")
    )
    return adapter.is_deterministic or (adapter.read_trees is not None and not holds_others)

"""Whether a model's answer for a row depends on that row alone, and on its columns' names or order."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.results.pieces import Notice

_ALONE, _COPIED, _REVERSED = 3, 6, 12  # rows
_SEARCHED, _COLUMNS = 100_000, 50  # rows and columns in which to look for odd values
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
Ask = Callable[[pd.DataFrame], Floats]


def unsteadiness(
    ask: Ask, rows: pd.DataFrame, answer: Floats, frame: pd.DataFrame
) -> Literal["chance", "company"] | None:
    """What else a row's answer depends on. `answer` is for `rows`, which are some of the frame's."""
    again = ask(rows)
    is_random = not agree(answer, again)
    # Beyond chance, and well beyond the rounding that changes with the size of a batch.
    limit = 10 * max(_largest(answer - again), _rounding(answer))
    for batch, expected in _other_company(rows, answer):
        with suppress(Exception):  # it may refuse a single row, or a changed one
            if not np.allclose(expected, ask(batch)[: len(expected)], 1e-4, limit, equal_nan=True):
                return "chance" if _has_seeded_noise(ask, rows, answer) else "company"
    if is_random:
        return "chance"
    with suppress(Exception):  # a row that fails is reported later, with its cause
        if _treats_odd_rows_by_batch(ask, frame, rows, limit):
            return "company"
    return None


def _treats_odd_rows_by_batch(ask: Ask, frame: pd.DataFrame, usual: pd.DataFrame, limit: float) -> bool:
    rows = pd.concat([usual.iloc[:: max(len(usual) // _COPIED, 1)], frame.take(_odd_rows(frame))])
    together = ask(rows)
    return any(
        not np.allclose(together[start::3], ask(rows.iloc[start::3]), 1e-4, limit, equal_nan=True)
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


def _has_seeded_noise(ask: Ask, rows: pd.DataFrame, answer: Floats) -> bool:
    """Its answer changes with a row's place in the batch, and not with what the other rows hold."""
    first, last = (ask(rows.take([at] * len(rows)).reset_index(drop=True)) for at in (0, len(rows) - 1))
    keeps_answers = agree(np.vstack([first[0], last[-1]]), answer[[0, -1]], answer)
    return keeps_answers and not agree(first, first[[0] * len(rows)], answer)


def reads_by_position(ask_reversed: Ask, rows: pd.DataFrame, answer: Floats) -> bool:
    try:
        return not agree(answer[:_REVERSED], ask_reversed(rows.iloc[:_REVERSED]), answer)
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


def _other_company(rows: pd.DataFrame, answer: Floats) -> Iterator[tuple[pd.DataFrame, Floats]]:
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

"""Whether a model's answer for a row depends on that row alone, and on its columns' names or order."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.results.pieces import Notice

_ALONE, _COPIED, _REVERSED = 3, 6, 12  # rows
_RANDOM = Notice(
    "unsteady-model",
    "The model answers at random: asked twice about the same rows, it gave different predictions. "
    "Its curves change from run to run, so no curve is called flat and interactions are not judged.",
    doubt="the model answers at random",
)
_RELATIVE = Notice(
    "unsteady-model",
    "The model's prediction for a row depends on the other rows that it is given, as when it subtracts their "
    "mean. Partial dependence is not defined for such a model, and its curves may be wholly wrong.",
    doubt="the model's prediction for a row depends on the other rows that it is given",
)
Ask = Callable[[pd.DataFrame], Floats]


def unsteadiness(ask: Ask, rows: pd.DataFrame, answer: Floats) -> Notice | None:
    """`answer` is what the model has said of these rows."""
    if not agree(answer, ask(rows)):
        return _RANDOM
    for batch, expected in _other_company(rows, answer):
        with suppress(Exception):  # it may refuse a single row, or a changed one
            if not agree(expected, ask(batch)[: len(expected)], answer):
                return _RELATIVE
    return None


def reads_by_position(ask_reversed: Ask, rows: pd.DataFrame, answer: Floats) -> bool:
    try:
        return not agree(answer[:_REVERSED], ask_reversed(rows.iloc[:_REVERSED]), answer)
    except Exception:  # then it checks its columns itself
        return False


def agree(first: Floats, second: Floats, among: Floats | None = None) -> bool:
    """Whether two answers differ by no more than the rounding of a float32 model."""
    sizes = np.abs(first if among is None else among)
    limit = 1e-5 * sizes[np.isfinite(sizes)].max(initial=0)
    return first.shape == second.shape and np.allclose(first, second, 0, limit, equal_nan=True)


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

"""The trees must give the model's own predictions before anything rests on them."""

from collections.abc import Sequence

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.batches import mixed_rows
from pdpreport.compute.engines.trees.ownership import Ownership
from pdpreport.compute.engines.trees.passes import make_pass, plain_predictions, row_curves
from pdpreport.compute.engines.trees.tree_model import TreeModel
from pdpreport.errors import quoted
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common.forest import UnreadableError

_ROWS = 128
_CHANGES = 512  # shared between the columns, each of which gets at least two


def check_model(model: TreeModel, ownership: Ownership, problem: Problem, adjusting: Sequence[str]) -> str:
    """Compare on real rows, then with one column changed at a time. Returns what was compared, in words.

    `adjusting` names the columns, such as an offset, by which the predictor may depart from its trees.
    """
    frame, width = problem.frame, problem.frame.shape[1]
    spread = np.linspace(0, len(frame) - 1, _ROWS).astype(np.intp)
    extremes = [
        at for name in adjusting if name in frame for at in (frame[name].argmin(), frame[name].argmax())
    ]
    rows = np.unique([*spread, *extremes])
    donors = np.unique(np.linspace(0, len(rows) - 1, np.clip(_CHANGES // width, 2, 32)).astype(np.intp))

    # Change c gives a row one column's value from a donor row.
    column, donor = np.divmod(np.arange(width * len(donors)), len(donors))
    row = (np.arange(len(column)) + len(rows) // 2) % len(rows)
    picks = np.repeat(np.concatenate([rows, rows[row]])[:, None], width, axis=1)
    picks[len(rows) + np.arange(len(column)), column] = rows[donors[donor]]
    expected = problem.predictor.predict(mixed_rows(frame, picks))

    numbers = model.encode(frame.take(rows))
    plan = make_pass(model.forest, ownership.source, numbers[:, donors], [len(donors)] * width)
    changed = row_curves(model, plan, numbers)[np.concatenate(plan.cells), :, row]
    found = np.concatenate([plain_predictions(model, numbers), model.show(changed)])
    require_agreement(model, found, expected, adjusting)
    return f"{len(rows):,} real rows and on {len(column):,} with one value taken from another row"


def require_agreement(
    model: TreeModel, found: Floats, expected: Floats, adjusting: Sequence[str] = ()
) -> None:
    limit = model.tolerance * np.abs(expected).max()
    if not (
        np.isfinite(limit) and found.shape == expected.shape and (np.abs(found - expected) <= limit).all()
    ):
        adjusted = f", which may be adjusted by {quoted(adjusting)}" if adjusting else ""
        raise UnreadableError(f"in a check they did not give its own predictions{adjusted}")

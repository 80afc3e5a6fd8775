"""What was read of a model must give its own predictions before anything rests on it."""

import warnings

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.batches import mixed_rows
from pdpreport.compute.engines.direct.direct_model import DirectModel, Part
from pdpreport.inputs.problem import Predictor, Problem
from pdpreport.libraries.common.forest import UnreadableError

_ROWS = 128
_CHANGES = 512  # shared between the columns, each of which gets at least two


def check_model(model: DirectModel, problem: Problem) -> str:
    """Compare on real rows, then with one column changed at a time. Returns what was compared, in words."""
    frame, width, predictor = problem.frame, problem.frame.shape[1], problem.predictor
    adjusting = [name for name in (predictor.offset, predictor.divisor) if name]
    spread = np.linspace(0, len(frame) - 1, _ROWS).astype(np.intp)
    rows = np.unique(
        [*spread, *(at for name in adjusting for at in (frame[name].argmin(), frame[name].argmax()))]
    )
    donors = np.unique(np.linspace(0, len(rows) - 1, np.clip(_CHANGES // width, 2, 32)).astype(np.intp))

    # Change c gives a row one column's value from a donor row. An offset and an exposure are never changed.
    column, donor = np.divmod(np.arange(width * len(donors)), len(donors))
    row = (np.arange(len(column)) + len(rows) // 2) % len(rows)
    is_changed = ~frame.columns.isin(adjusting)[column]
    picks = np.repeat(np.concatenate([rows, rows[row]])[:, None], width, axis=1)
    picks[len(rows) + np.arange(len(column)), column] = rows[donors[donor]]
    real = frame.take(rows)
    numbers, adjustments = (
        [part.encode(real) for part in model.parts],
        model.adjust(real) if model.adjust else None,
    )

    def changed(part: Part, own: Floats) -> Floats:
        plan = part.solver.plan(part.ownership.source, own[:, donors], [len(donors)] * width)
        margins = np.zeros((plan.cell_count, part.outputs, len(rows)))
        for cells, some, piece in plan.margins(own, slice(0, len(rows))):
            margins[cells, :, some] = piece
        return model.finish(part, margins, adjustments)[np.concatenate(plan.cells), :, row]

    found = [
        model.plain_predictions(real, numbers),
        model.blend(map(changed, model.parts, numbers))[is_changed],
    ]
    expected = own_predictions(
        predictor, mixed_rows(frame, picks[np.r_[np.ones(len(rows), bool), is_changed]])
    )
    require_agreement(model, np.concatenate(found), expected)
    return f"{len(rows):,} real rows and on {is_changed.sum():,} with one value taken from another row"


def require_agreement(model: DirectModel, found: Floats, expected: Floats) -> None:
    limit = model.tolerance * np.abs(expected).max()
    if not (
        np.isfinite(limit) and found.shape == expected.shape and (np.abs(found - expected) <= limit).all()
    ):
        raise UnreadableError("in a check they did not give its own predictions")


def own_predictions(predictor: Predictor, rows: pd.DataFrame) -> Floats:
    """Silently, since the rows are made up. With one filter, too: scikit-learn copies them for each tree."""
    with warnings.catch_warnings():
        warnings.resetwarnings()
        warnings.simplefilter("ignore")
        return predictor.predict(rows)

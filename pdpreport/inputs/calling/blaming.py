"""Find the cell that a model stumbles over, whatever it says of its failure."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats

_CANDIDATES = 8
_COLUMNS = 200


def blame(predict: Callable[[pd.DataFrame], Floats], frame: pd.DataFrame) -> str:
    """A sentence, or nothing if no one cell is at fault."""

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

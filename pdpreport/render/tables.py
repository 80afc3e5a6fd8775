"""Results as tidy DataFrames."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pdpreport.results import Curve, Kind
from pdpreport.settings import Value


def pd_table(curves: Mapping[str, Curve], kinds: Mapping[str, Kind], outputs: Sequence[str]) -> pd.DataFrame:
    rows = [
        (name, output, _value(value, kinds[name]), point)
        for name, curve in curves.items()
        for output, points in zip(outputs, curve.pd, strict=True)
        for value, point in zip(curve.values, points, strict=True)
    ]
    return pd.DataFrame(rows, columns=["feature", "output", "value", "pd"])


def _value(value: Value, kind: Kind) -> Any:
    return pd.Timestamp(value) if kind == "date" and value is not None else value

"""Where a number or a date lies on its axis."""

import datetime
import math

from pdpreport.config.settings import Value
from pdpreport.results.pieces import Kind

_EPOCH = datetime.datetime(1970, 1, 1)


def position(value: Value, kind: Kind) -> float:
    """Where a number or a date lies on its axis: dates in days, by the clock on the wall. Missing is NaN."""
    if value is None:
        return math.nan
    if kind == "date":
        return (
            datetime.datetime.fromisoformat(str(value)).replace(tzinfo=None) - _EPOCH
        ).total_seconds() / 86_400
    return float(value)


def date_at(days: float) -> datetime.datetime:
    return _EPOCH + datetime.timedelta(days=days)

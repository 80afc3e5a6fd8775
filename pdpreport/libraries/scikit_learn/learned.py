"""What encoders and scalers have learned of the columns that they were fitted on."""

from typing import Any

import numpy as np
import pandas as pd

from pdpreport.libraries.common.adapter import Expect, packages_of
from pdpreport.libraries.common.ranges import number_between

# By Chebyshev's bound, at most 1 in 16 training rows lay further from the mean.
_STANDARD_DEVIATIONS = 4
_QUARTILE_RANGES = 10


def third_party_levels(step: Any) -> dict[str, tuple[Any, ...]]:
    """The columns that category_encoders or Feature-engine encodes, with their levels where it keeps them."""
    if "category_encoders" in packages_of(step):
        mapping = getattr(getattr(step, "ordinal_encoder", None) or step, "mapping", None) or {}
        if isinstance(mapping, list):
            mapping = {each["col"]: each["mapping"] for each in mapping}
        return {str(name): _levels(mapping.get(name)) for name in getattr(step, "cols", None) or ()}
    if type(step).__module__.startswith("feature_engine.encoding"):
        return dict.fromkeys(map(str, step.variables_), ())  # it may keep only the common levels
    return {}


def scaler_limits(step: Any) -> list[Expect] | None:
    match type(step).__name__:
        case "MinMaxScaler":
            return list(map(number_between, step.data_min_, step.data_max_))
        case "MaxAbsScaler":
            return list(map(number_between, -step.max_abs_, step.max_abs_))
        case "QuantileTransformer":
            return list(map(number_between, step.quantiles_[0], step.quantiles_[-1]))
        case "StandardScaler" if step.mean_ is not None and step.var_ is not None:
            return _around(step.mean_, _STANDARD_DEVIATIONS * np.sqrt(step.var_))
        case "RobustScaler" if step.center_ is not None and step.scale_ is not None:
            # It stores 1 for a column whose quartiles are equal.
            return _around(step.center_, np.where(step.scale_ == 1, np.inf, _QUARTILE_RANGES * step.scale_))
    return None


def _around(centres: Any, reaches: Any) -> list[Expect]:
    return [
        number_between(at - reach, at + reach, "scaler") for at, reach in zip(centres, reaches, strict=True)
    ]


def _levels(mapping: Any) -> tuple[Any, ...]:
    levels = () if mapping is None else mapping if isinstance(mapping, dict) else mapping.index
    # Beside the entry for a gap, whole numbers are stored as floats.
    return tuple(
        int(level) if isinstance(level, float) and level.is_integer() else level
        for level in levels
        if not pd.isna(level)
    )

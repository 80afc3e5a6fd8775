"""How an exposure or an offset enters the predictions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.errors import PdpReportError
from pdpreport.inputs.converting import Converted
from pdpreport.inputs.outputs import Outputs
from pdpreport.inputs.roles import Role, Roles, complete_floats
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Adjustment:
    """Columns of `Problem.frame` that change the model's own answer."""

    offset: str | None = None  # added to the margin
    divisor: str | None = None  # turns a predicted count into a rate


def plan_adjustment(
    adapter: Adapter, outputs: Outputs, roles: Roles, inputs: Converted
) -> tuple[Adjustment, dict[str, pd.Series], list[Notice]]:
    """With the columns that it names."""
    exposure, offset = (role and _as_in_frame(role, inputs) for role in (roles.exposure, roles.offset))
    if exposure and outputs.quantity != "value":
        raise PdpReportError(
            f"exposure turns counts and amounts into rates, but this model gives a {outputs.quantity}. "
            "To weight the rows by that column, name it as the weight."
        )
    _check_fitted_with(adapter, exposure, offset)
    notes = []
    added = divisor = None
    offset_is_log_exposure = False
    if offset:
        values = complete_floats(offset.values, offset.called("offset"))
        offset_is_log_exposure = exposure is not None and _is_log_of(values, exposure)
        if offset.column in inputs.columns and "offset" not in adapter.fitted_with:
            notes.append(f"The model reads the offset {offset.name!r} as a column. Each row keeps its own.")
        else:
            added = offset.column
            notes.append(f"Each row's {offset.name!r} was added to the model's margin as an offset.")
    if exposure:
        has_own_exposure = "exposure" in adapter.fitted_with or (
            "offset" in adapter.fitted_with and not offset
        )
        if has_own_exposure and not offset_is_log_exposure:
            how = "The model was asked for its prediction at an exposure of 1"
            if "exposure" not in adapter.fitted_with:
                how += ", taking its offset to be the log of exposure"
        elif (
            exposure.column in inputs.columns
            or offset_is_log_exposure
            or (offset and _includes_log_of(values, exposure))
        ):
            divisor = exposure.column
            how = "The model is given the exposure, so its predictions were taken as totals and divided by it"
        else:
            how = "The model is not given the exposure, so its predictions were taken to be rates already"
        notes.append(
            f"Rows are weighted by {exposure.name!r}, and predictions are rates per unit of it. {how}. "
            "Any actual values are the target divided by the exposure."
        )
    columns = {
        role.column: role.values.rename(role.column)
        for role in (exposure, offset)
        if role and role.column and role.column in (added, divisor)
    }
    return Adjustment(added, divisor), columns, [Notice("note", note) for note in notes]


def _as_in_frame(role: Role, inputs: Converted) -> Role:
    """In the rows and under the name that `Problem.frame` has."""
    name = inputs.names.get(str(role.column), role.column)
    return Role(role.name, inputs.weighting.select(role.values), name)


def _check_fitted_with(adapter: Adapter, exposure: Role | None, offset: Role | None) -> None:
    if "exposure" in adapter.fitted_with and not exposure:
        raise PdpReportError(
            "The model was fitted with an exposure. Name that column in the exposure setting."
        )
    if exposure and not offset and adapter.shows_offset():
        raise PdpReportError(
            "The model's first tree shows that it did not start where its library would, as when it is "
            "fitted with an offset (base_margin, init_score or baseline). Its rates would be wrong without "
            f"that: name its column, such as the log of {exposure.name!r}, in the offset setting too. "
            f"If it was fitted to rates with no offset, name {exposure.name!r} as the weight instead, and "
            "give rates as the target."
        )
    exposure_stands_in = exposure and adapter.fitted_with == {"offset"} and adapter.link == "log"
    if exposure and exposure_stands_in and not offset and adapter.offset_is_other_than(str(exposure.name)):
        raise PdpReportError(
            f"The model's offset was not the log of {exposure.name!r}. Name its column in the offset setting."
        )
    if "offset" in adapter.fitted_with and not offset and not exposure_stands_in:
        raise PdpReportError(
            "The model was fitted with an offset. Name that column in the offset setting or, if the offset "
            "was the log of an exposure, name the exposure column in the exposure setting."
        )


def _is_log_of(offset: Floats, exposure: Role) -> bool:
    return np.allclose(offset, np.log(exposure.values.to_numpy(dtype=float)), atol=1e-3)


def _includes_log_of(offset: Floats, exposure: Role) -> bool:
    """As log(exposure × relativity) does: it then rises with the log of exposure, about one for one."""
    logs = np.log(exposure.values.to_numpy(dtype=float))
    if len(logs) < 3 or not np.ptp(logs):
        return False
    (slope, _), covariance = np.polyfit(logs, offset, 1, cov=True)
    return bool(slope > max(0.5, 3 * covariance[0, 0] ** 0.5) and slope < 1.5)

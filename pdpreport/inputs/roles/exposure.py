"""Row weights, and how an exposure or an offset enters the predictions."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats
from pdpreport.base.words import plural
from pdpreport.errors import PdpReportError
from pdpreport.inputs.roles.given import Role, Roles, as_weights, complete_floats
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.results.pieces import Notice


@dataclass(frozen=True)
class Adjustment:
    """Columns of `Problem.frame` that change the model's own answer."""

    offset: str | None = None  # added to the margin
    divisor: str | None = None  # turns a predicted count into a rate


@dataclass(frozen=True)
class Weighting:
    kept: slice | NDArray[np.bool_]  # selects the rows of positive weight
    weights: Floats  # of those rows
    name: str | None
    notices: tuple[Notice, ...]


def weigh_rows(roles: Roles, rows: int) -> Weighting:
    factors = [(roles.weight, "weight"), (roles.exposure, "exposure")]
    given = [(role, as_weights(role.values, _noun(role, noun))) for role, noun in factors if role]
    if len(given) == 2 and np.array_equal(given[0][1], given[1][1]):
        del given[0]  # the exposure, named as the weight too
    weights = np.prod([values for _, values in given], axis=0) if given else np.ones(rows)
    name = " × ".join(role.name or "weights" for role, _ in given) or None
    dropped = int((weights == 0).sum())
    if dropped == rows:
        raise PdpReportError(f"The weight ({name}) is zero in every row. At least one must be positive.")
    if not dropped:
        return Weighting(slice(None), weights, name, ())
    note = f"{plural(dropped, 'row')} of weight zero {'was' if dropped == 1 else 'were'} left out."
    return Weighting(weights > 0, weights[weights > 0], name, (Notice("note", note),))


def plan_adjustment(
    adapter: Adapter, exposure: Role | None, offset: Role | None, read: Collection[str]
) -> tuple[Adjustment, list[Notice]]:
    """`read` holds the columns that the model takes, and each role's `column` is its name among them."""
    _check_fitted_with(adapter, exposure, offset)
    notes = []
    added = divisor = None
    offset_is_log_exposure = False
    if offset:
        values = complete_floats(offset.values, _noun(offset, "offset"))
        offset_is_log_exposure = exposure is not None and _is_log_of(values, exposure)
        if offset.column in read and "offset" not in adapter.fitted_with:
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
            how += (
                "" if "exposure" in adapter.fitted_with else ", taking its offset to be the log of exposure"
            )
        elif (
            exposure.column in read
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
    return Adjustment(added, divisor), [Notice("note", note) for note in notes]


def _check_fitted_with(adapter: Adapter, exposure: Role | None, offset: Role | None) -> None:
    if "exposure" in adapter.fitted_with and not exposure:
        raise PdpReportError(
            "The model was fitted with an exposure. Name that column in the exposure setting."
        )
    if exposure and not offset and adapter.shows_offset and adapter.shows_offset():
        raise PdpReportError(
            "The model's first tree shows that it did not start where its library would, as when it is "
            "fitted with an offset (base_margin, init_score or baseline). Its rates would be wrong without "
            "that: name its column, "
            f"such as the log of {exposure.name!r}, in the offset setting too. If it was fitted to rates "
            f"with no offset, name {exposure.name!r} as the weight instead, and give rates as the target."
        )
    exposure_stands_in = exposure and adapter.fitted_with == {"offset"} and adapter.link == "log"
    was_log_of = adapter.offset_was_log_of
    if (
        exposure
        and exposure_stands_in
        and not offset
        and was_log_of
        and was_log_of(str(exposure.name)) is False
    ):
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


def _noun(role: Role, noun: str) -> str:
    return f"{noun} {role.name!r}" if role.name else noun


def without_rows(weighting: Weighting, incomplete: NDArray[np.bool_]) -> Weighting:
    """`incomplete` marks some of the rows that are kept so far."""
    kept = np.ones(len(incomplete), bool) if isinstance(weighting.kept, slice) else weighting.kept.copy()
    kept[kept] = ~incomplete
    count = int(incomplete.sum())
    note = (
        f"{plural(count, 'row')} with a missing value {'was' if count == 1 else 'were'} left out. "
        "The model gives no prediction for such rows, and its fit leaves them out too."
    )
    return Weighting(
        kept, weighting.weights[~incomplete], weighting.name, (*weighting.notices, Notice("note", note))
    )

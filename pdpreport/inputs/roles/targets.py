"""The actual outcomes, in the same terms as the model's predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import finder, level_key
from pdpreport.base.words import plural
from pdpreport.errors import PdpReportError, quoted
from pdpreport.inputs.calling.outputs import Outputs
from pdpreport.inputs.roles.given import as_floats
from pdpreport.libraries.common.adapter import Adapter


def actual_values(targets: Sequence[pd.Series], adapter: Adapter, outputs: Outputs) -> Floats | None:
    """(rows, labels), with NaN where the target has a gap."""
    if not targets or outputs.quantity == "outlier score":
        return None
    if all(target.isna().all() for target in targets):
        raise PdpReportError("The target has no values. Fill it in, or leave the target out.")
    are_of_one_target = adapter.gives_variance or len(set(outputs.quantiles)) > 1  # a variance is not shown
    if are_of_one_target and len(targets) == 1:
        return np.column_stack([as_floats(targets[0], "target")] * len(outputs.labels))
    needed = adapter.heads[-1][0] + 1 if adapter.heads else 1 if outputs.are_classes else len(outputs.labels)
    if len(targets) != needed:
        raise PdpReportError(
            f"The model predicts {plural(needed, 'target')}, but the target has "
            f"{plural(len(targets), 'column')}. Give one for each, in the model's order."
        )
    if outputs.are_classes:
        return _class_indicators(targets[0], outputs)
    if adapter.heads:
        return np.column_stack([_is_class(targets[at], label) for at, label in adapter.heads])
    remedy = (
        " If the model gives the probability of a class, name both classes in class_names, that one last."
    )
    actual = np.column_stack(
        [as_floats(target, "target", remedy if adapter.quantity is None else "") for target in targets]
    )
    if adapter.outcome and adapter.outcome.is_given_plain(actual, name := targets[0].name):
        plain = name if isinstance(name, str) else "the target as it is"
        raise PdpReportError(
            f"The model predicts {adapter.outcome.name}, not {plain}. "
            "Give a target that holds those values under another name, or leave the target out."
        )
    return actual


def _class_indicators(target: pd.Series, outputs: Outputs) -> Floats:
    codes, values = pd.factorize(target)
    positions = _positions(values, outputs.labels)
    if None in positions and None not in (by_name := _positions(values, outputs.names)):
        positions = by_name
    if None in positions:
        strays = [value for value, position in zip(values, positions, strict=True) if position is None]
        raise PdpReportError(
            f"The target has {quoted(strays, most=5)}, but the model's classes are {quoted(outputs.labels)}. "
            "If the model was fitted on codes, list the target's values in the order of those classes "
            "as class_names."
        )
    count = len(outputs.labels)
    # A gap has the code -1, which picks the last row.
    indicators = np.vstack([np.eye(count)[np.array(positions, dtype=np.intp)], np.full(count, np.nan)])
    return np.asarray(indicators[codes])


def _positions(values: Any, classes: tuple[str, ...]) -> list[int | None]:
    find = finder(classes, str, level_key, lambda value: level_key(value).casefold())
    return [None if (found := find(value)) is None else classes.index(found) for value in values]


def _is_class(target: pd.Series, label: Any) -> Floats:
    codes, values = pd.factorize(target)
    matches = [level_key(value) == level_key(label) for value in values]
    return np.asarray(np.array([*matches, np.nan])[codes])

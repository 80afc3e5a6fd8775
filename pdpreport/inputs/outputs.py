"""What a model's numbers are: their quantity, task, labels and threshold, and the actuals in their terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import finder, level_finder, level_key
from pdpreport.base.words import plural
from pdpreport.config.settings import Settings, Task
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.inputs.calling import Probe, call_model, predict_with
from pdpreport.inputs.roles import Role, Roles, Weighting, as_floats
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.links import could_be_probabilities
from pdpreport.results.explanation import Quantity

_OWN_TASKS: dict[Quantity, Task] = {
    "probability": "probability",
    "score": "ranking",
    "outlier score": "unknown",
}
_FIRST_ROWS = 1000


@dataclass(frozen=True)
class Outputs:
    quantity: Quantity
    are_classes: bool  # of one target
    labels: tuple[str, ...]
    names: tuple[str, ...]
    shown: tuple[int, ...]
    task: Task = "mean"
    quantiles: tuple[float, ...] = ()  # the level of each output, where they are quantiles
    threshold: float | None = None

    @property
    def quantile(self) -> float | None:
        """The level, if all that are shown have the same."""
        levels = {self.quantiles[at] for at in self.shown} if self.quantiles else set()
        return levels.pop() if len(levels) == 1 else None


def describe_outputs(
    probe: Probe, frame: pd.DataFrame, targets: tuple[Role, ...], settings: Settings
) -> Outputs:
    adapter, outputs = probe.adapter, _labelled(probe.adapter, probe, targets, settings)
    outputs = replace(outputs, threshold=_own_threshold(probe, outputs, frame))
    task = _task(adapter, outputs.quantity, settings)
    if task != "quantile":
        return replace(outputs, task=task)
    levels = (settings.quantile,) if settings.quantile else adapter.estimand.levels
    if not levels:
        raise PdpReportError("The model predicts a quantile. Give its level, such as 0.9, as quantile.")
    count = len(outputs.labels)
    return replace(outputs, task=task, quantiles=levels if len(levels) == count else levels[:1] * count)


def _task(adapter: Adapter, quantity: Quantity, settings: Settings) -> Task:
    stated = "quantile" if settings.quantile else settings.task
    if quantity == "value":
        return stated or adapter.estimand.task
    own = _OWN_TASKS[quantity]
    if stated not in (None, own, "ranking", "unknown"):
        raise PdpReportError(
            f"task cannot be {stated}, because the model's numbers are each a {quantity}. Leave it out."
        )
    return stated or own


def _labelled(adapter: Adapter, probe: Probe, targets: tuple[Role, ...], settings: Settings) -> Outputs:
    quantity = _quantity(adapter, probe.answer, targets, settings)
    count = probe.answer.shape[1]
    are_classes = quantity in ("probability", "score") and not adapter.heads
    if are_classes:
        labels = tuple(map(str, adapter.classes)) or _own_labels(probe, max(count, 2))
    elif adapter.heads:
        names = _target_names(targets, adapter.heads[-1][0] + 1)
        labels = tuple(f"{names[at] if names else f'output {at}'} = {label}" for at, label in adapter.heads)
    elif adapter.gives_variance:
        return _with_variance(targets, settings)
    elif quantity == "outlier score":
        labels = ("prediction",)
    else:
        single = adapter.formula_target.name if adapter.formula_target else "prediction"
        own = (single,) if count == 1 else _own_labels(probe, count)
        is_labelled = count > 1 and probe.output_names
        labels = own if is_labelled else _target_names(targets, count) or own
    if count != len(labels) and not (are_classes and count == 1 and len(labels) == 2):
        raise PdpReportError(
            f"The model gives {plural(count, 'number')} for each row, but has {len(labels)} classes or "
            "outputs. Give a function from a DataFrame to the numbers that should be explained."
        )
    names = _display_names(labels, settings)
    if len(adapter.estimand.levels) == count > 1 and not settings.class_names:
        names = tuple(f"quantile {level:g}" for level in adapter.estimand.levels)
    return Outputs(quantity, are_classes, labels, names, _shown(labels, names, are_classes, settings))


def _quantity(adapter: Adapter, answer: Floats, targets: tuple[Role, ...], settings: Settings) -> Quantity:
    """Numbers between 0 and 1 are called probabilities only when the model or the user speaks of classes."""
    if settings.task == "probability" and adapter.quantity in (None, "value"):
        if not could_be_probabilities(answer):
            raise PdpReportError(
                "task is probability, but the model's numbers lie outside 0 to 1 or do not add up to 1."
            )
        return "probability"
    if adapter.quantity is not None:
        return adapter.quantity
    count = answer.shape[1]
    if adapter.classes:
        return "probability" if could_be_probabilities(answer) else "score"
    speaks_of_classes = len(settings.class_names or ()) == max(count, 2) or (count > 1 and len(targets) == 1)
    return "probability" if speaks_of_classes and could_be_probabilities(answer) else "value"


def _own_labels(probe: Probe, count: int) -> tuple[str, ...]:
    return probe.output_names if len(set(probe.output_names)) == count else tuple(map(str, range(count)))


def _target_names(targets: tuple[Role, ...], count: int) -> tuple[str, ...]:
    names = tuple(target.name for target in targets if target.name)
    return names if len(set(names)) == count == len(targets) else ()


def _display_names(labels: tuple[str, ...], settings: Settings) -> tuple[str, ...]:
    given = settings.class_names or {}
    if isinstance(given, dict):
        by_label = {labels[_position(label, labels, "class_names")]: name for label, name in given.items()}
        names = tuple(by_label.get(label, label) for label in labels)
    elif len(given) == len(labels):
        names = given
    else:
        raise PdpReportError(
            f"class_names has {plural(len(given), 'name')}, but the model's classes or outputs are "
            f"{quoted(labels)}. Give one name for each, in that order."
        )
    if len(set(names)) < len(names):
        raise PdpReportError(f"class_names must all differ, unlike {quoted(names)}.")
    return names


def _shown(
    labels: tuple[str, ...], names: tuple[str, ...], are_classes: bool, settings: Settings
) -> tuple[int, ...]:
    if settings.outputs is None:
        return (1,) if are_classes and len(labels) == 2 else tuple(range(len(labels)))
    return tuple(dict.fromkeys(_position(wanted, labels, "outputs", names) for wanted in settings.outputs))


def _position(wanted: str, labels: tuple[str, ...], setting: str, names: tuple[str, ...] = ()) -> int:
    for choices in (labels, names):
        if (found := level_finder(choices)(wanted)) is not None:
            return choices.index(found)
    raise PdpReportError(
        f"{setting} names {wanted!r}, but the model has no such class or output. "
        f"{suggestion(wanted, (*labels, *names))}"
    )


def _with_variance(targets: tuple[Role, ...], settings: Settings) -> Outputs:
    labels = (*(_target_names(targets, 1) or ["prediction"]), "variance")
    names = _display_names(labels, settings)
    by_position = tuple(labels[int(name)] if name in ("0", "1") else name for name in settings.outputs or ())
    wanted = by_position or (labels[:1] if targets else None)
    shown = _shown(labels, names, False, replace(settings, outputs=wanted))
    if targets and 1 in shown:
        raise PdpReportError("A target cannot be compared with a variance. Leave out one of the two.")
    return Outputs("value", False, labels, names, shown)


def _own_threshold(probe: Probe, outputs: Outputs, frame: pd.DataFrame) -> float | None:
    """The one that it states, unless its choices show another. None if it has none that explains them."""
    adapter = probe.adapter
    if not outputs.are_classes or len(outputs.labels) != 2 or not adapter.classes:
        return None
    usual = 0.5 if outputs.quantity == "probability" else 0.0
    stated = usual if adapter.threshold is None else adapter.threshold
    for rows in (frame.iloc[:: len(frame) // _FIRST_ROWS + 1], frame):
        bounds = _bounds(probe, outputs, rows)
        if bounds is None or bounds[0] <= stated < bounds[1]:
            return stated
    low, high = bounds or (stated, stated)
    if low >= high:
        return None
    if np.isinf(high - low):  # it picks one class for every row
        return low if np.isinf(high) else float(np.nextafter(high, -np.inf))
    # The shortest number that parts them is the likeliest to be the one that its owner typed.
    rounded = (round((low + high) / 2, digits) for digits in range(1, 16))
    shortest = next((value for value in rounded if low <= value <= high), low)
    return min(shortest, float(np.nextafter(high, -np.inf)))


def _bounds(probe: Probe, outputs: Outputs, rows: pd.DataFrame) -> tuple[float, float] | None:
    """The highest response that gets the first class, and the lowest that gets the second."""
    if probe.adapter.decide is None:
        return None
    try:
        codes, picked = pd.factorize(np.ravel(call_model(probe.adapter.decide, probe.encoder(rows))))
        labels = list(map(level_finder(outputs.labels), picked[:3]))
        if None in labels or len(picked) > 2:
            return None
        is_second = (np.array(labels) == outputs.labels[1])[codes]
        response = predict_with(probe.adapter, probe.encoder, rows)[:, -1]
        low, high = response[~is_second].max(initial=-np.inf), response[is_second].min(initial=np.inf)
        return float(low), float(high)
    except Exception:  # the curves need no classes, and a row that fails is reported when they are computed
        return None


def actual_values(roles: Roles, weighting: Weighting, adapter: Adapter, outputs: Outputs) -> Floats | None:
    """(rows, labels), per unit of any exposure, with NaN where the target has a gap."""
    if not roles.targets or outputs.quantity == "outlier score":
        return None
    actual = _by_label([weighting.select(role.values) for role in roles.targets], adapter, outputs)
    if roles.exposure:
        actual = actual / weighting.select(roles.exposure.values).to_numpy(dtype=float)[:, None]
    return actual


def _by_label(targets: Sequence[pd.Series], adapter: Adapter, outputs: Outputs) -> Floats:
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
    if adapter.formula_target and adapter.formula_target.is_given_plain(actual, name := targets[0].name):
        plain = name if isinstance(name, str) else "the target as it is"
        raise PdpReportError(
            f"The model predicts {adapter.formula_target.name}, not {plain}. "
            "Give a target that holds those values under another name, or leave the target out."
        )
    return actual


def _class_indicators(target: pd.Series, outputs: Outputs) -> Floats:
    codes, values = pd.factorize(target)
    positions = _positions(values, outputs.labels)
    if None in positions and None not in (by_name := _positions(values, outputs.names)):
        positions = by_name
    if None in positions:
        others = [value for value, position in zip(values, positions, strict=True) if position is None]
        raise PdpReportError(
            f"The target has {quoted(others, most=5)}, but the model's classes are {quoted(outputs.labels)}. "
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

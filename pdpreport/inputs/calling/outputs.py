"""What a model's numbers are: their quantity, their labels, and which of them are shown."""

from dataclasses import dataclass, replace

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import level_finder
from pdpreport.base.words import plural
from pdpreport.config.settings import Settings, Task
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.inputs.calling.probing import Probe
from pdpreport.inputs.roles.given import Role
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.classifiers import could_be_probabilities
from pdpreport.results.explanation import Quantity

_OWN_TASKS: dict[Quantity, Task] = {
    "probability": "probability",
    "score": "ranking",
    "outlier score": "unknown",
}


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
    adapter: Adapter, probe: Probe, targets: tuple[Role, ...], settings: Settings
) -> Outputs:
    outputs = _labelled(adapter, probe, targets, settings)
    task = _task(adapter, outputs.quantity, settings)
    if task != "quantile":
        return replace(outputs, task=task)
    levels = (settings.quantile,) if settings.quantile else adapter.aim.levels
    if not levels:
        raise PdpReportError("The model predicts a quantile. Give its level, such as 0.9, as quantile.")
    count = len(outputs.labels)
    return replace(outputs, task=task, quantiles=levels if len(levels) == count else levels[:1] * count)


def _task(adapter: Adapter, quantity: Quantity, settings: Settings) -> Task:
    stated = "quantile" if settings.quantile else settings.task
    if quantity == "value":
        return stated or adapter.aim.task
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
        own = (
            (adapter.outcome.name if adapter.outcome else "prediction",)
            if count == 1
            else _own_labels(probe, count)
        )
        is_labelled = count > 1 and probe.output_names
        labels = own if is_labelled else _target_names(targets, count) or own
    if count != len(labels) and not (are_classes and count == 1 and len(labels) == 2):
        raise PdpReportError(
            f"The model gives {plural(count, 'number')} for each row, but has {len(labels)} classes or "
            "outputs. Give a function from a DataFrame to the numbers that should be explained."
        )
    names = _display_names(labels, settings)
    if len(adapter.aim.levels) == count > 1 and not settings.class_names:
        names = tuple(f"quantile {level:g}" for level in adapter.aim.levels)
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
    # The first release knew them by their positions.
    wanted = [labels[int(each)] if each in ("0", "1") else each for each in settings.outputs or ()]
    shown = _shown(
        labels, names, False, replace(settings, outputs=tuple(wanted) or (labels[:1] if targets else None))
    )
    if targets and 1 in shown:
        raise PdpReportError("A target cannot be compared with a variance. Leave out one of the two.")
    return Outputs("value", False, labels, names, shown)

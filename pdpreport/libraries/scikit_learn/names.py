"""The names of the columns that a model was fitted on, wherever its parts keep them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pdpreport.errors import PdpReportError
from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import class_name, stored_names
from pdpreport.libraries.scikit_learn.pipelines import has_own_entry, members_of, unwrapped

_DEPTH = 3


def column_names(model: Any) -> tuple[str, ...] | None:
    model = unwrapped(model)
    if has_own_entry(model):
        return dispatch.adapt(model).columns
    if hasattr(model, "steps"):
        return column_names(next((step for _, step in model.steps if not isinstance(step, str | None)), None))
    own = stored_names(getattr(model, "feature_names_in_", None), "Column_{}")
    found = filter(None, [own, *map(column_names, members_of(model))])
    # A wrapper copies its names from any one member, and LightGBM's have underscores for spaces.
    return min(found, key=lambda names: "".join(names).count("_"), default=None)


def inner_names(wrapper: Any) -> tuple[str, ...]:
    """Those of the models inside a wrapper of unknown make, if they all have the same."""
    found = set() if class_name(wrapper)[0] == "sklearn" else set(_names_within(wrapper, _DEPTH))
    return found.pop() if len(found) == 1 else ()


def _names_within(holder: Any, depth: int) -> Iterator[tuple[str, ...]]:
    parts = holder if isinstance(holder, list | tuple | dict) else getattr(holder, "__dict__", ())
    for part in list(parts.values() if isinstance(parts, dict) else parts)[:100] if depth else ():
        if dispatch.library_of(part) is None:
            yield from _names_within(part, depth - 1)
            continue
        with suppress(PdpReportError):  # such as the unfitted original of a clone
            yield from filter(None, [column_names(part)])

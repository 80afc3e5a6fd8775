"""Monotone constraints, in each form that a library keeps them in."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

# The sign of each declared constraint, by the column's position among the model's.
Signs = Mapping[int, int]


def signs_of(declared: Any, names: Sequence[Any] | None = None) -> Signs:
    """`declared` is a list of signs, perhaps as text, or a mapping from names or else from positions."""
    if isinstance(declared, str):
        declared = re.findall(r"-?\d", declared)
    if not isinstance(declared, Mapping):
        declared = dict(enumerate(() if declared is None else declared))
    elif names is not None:
        declared = {at: declared[name] for at, name in enumerate(names) if name in declared}
    return {int(at): int(sign) for at, sign in declared.items() if int(sign)}

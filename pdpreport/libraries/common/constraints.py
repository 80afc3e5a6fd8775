"""Monotone constraints, in each form that a library keeps them in."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pdpreport.libraries.common.adapter import Columns, Expect, Expectations


def with_constraints(
    expect: Callable[[Columns], Expectations], declared: Any, names: Sequence[Any] | None, columns: Columns
) -> Expectations:
    """`declared` is a list of signs, a mapping from names or positions, or either as text."""
    if isinstance(declared, str):
        pairs = re.findall(r"([^,(){}:]+):\s*(-?\d)", declared)
        declared = {key.strip(" '\""): int(sign) for key, sign in pairs} or list(
            map(int, re.findall(r"-?\d", declared))
        )
    if not isinstance(declared, Mapping):
        declared = dict(enumerate(() if declared is None else declared))
    signs, found = {str(key): int(sign) for key, sign in declared.items()}, dict(expect(columns))
    for at, column in enumerate(columns):
        sign = signs.get(
            str(names[at]) if names is not None and at < len(names) else "", signs.get(str(at), 0)
        )
        if sign and column is not None:
            found[str(column.name)] = replace(found.get(str(column.name), Expect()), monotone=sign)
    return found


def without_constraints(expectations: Expectations) -> Expectations:
    """A part's constraint says nothing of the whole."""
    return {name: replace(expect, monotone=0) for name, expect in expectations.items()}

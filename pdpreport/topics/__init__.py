"""What the results mean. Each topic keeps its findings, tables, charts, words and section side by side."""

from importlib import import_module
from importlib.util import find_spec
from typing import TypeVar

# Within a severity, findings come in this order, and then in that of their file.
TOPICS = (
    "checks",
    "data",
    "fit",
    "score",
    "comparisons",
    "affected",
    "curves",
    "derived",
    "dependence",
    "interactions",
)

Declared = TypeVar("Declared")


def declared(file: str, kind: type[Declared]) -> list[Declared]:
    """The objects of this kind in each topic's file of this name."""
    names = (f"{__name__}.{topic}.{file}" for topic in TOPICS)
    modules = [import_module(name) for name in names if find_spec(name)]
    return [member for module in modules for member in vars(module).values() if isinstance(member, kind)]

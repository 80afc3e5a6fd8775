"""How one input reaches a model's trees or coefficients, as far as that is known for every value of it."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pdpreport.libraries.common.forest import UnreadableError


@dataclass(frozen=True)
class Way:
    """From the input to one column that is made of it. It says nothing of a missing input."""

    sign: int = 1  # the column never falls as the input rises; -1 if it never rises; 0 if it may do both
    is_plain: bool = True  # the column is the input itself
    is_sparse: bool = False
    has_floor: bool = False  # it passes a logarithm or a root, which make some values missing
    missing_at: tuple[float, ...] = ()  # values of the column that the model takes as missing


@dataclass(frozen=True)
class Route:
    ways: Mapping[int, Way]  # by the column's position
    # The levels of each encoder that it enters. All other values are alike to it. Its columns have no way.
    encoded: tuple[tuple[Any, ...], ...] = ()


# From a route into a model's input, that into the columns of its terms.
Follow = Callable[[Route], Route]


def not_followed(route: Route) -> Route:
    raise UnreadableError("the way from this input to the model's coefficients is not known")


def into_columns(
    sources: Iterable[Any],
    unordered: Collection[int] = (),
    missing_at: Callable[[int, Way], tuple[float, ...]] = lambda column, way: (),
) -> Follow:
    """`sources` has the input behind each column of the terms, and `unordered` the inputs that are coded."""
    positions = list(map(int, sources))

    def follow(route: Route) -> Route:
        ways = {
            column: replace(way, sign=0 if at in unordered else way.sign, missing_at=missing_at(column, way))
            for column, at in enumerate(positions)
            if (way := route.ways.get(at))
        }
        return replace(route, ways=ways)

    return follow

"""A bound on the move against a rule, for any input.

All of the model's other columns may take any number or be missing, each by itself. That is more than its
preprocessing can make, so the bound may be loose and is never too low.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.compute.engines.direct.direct_model import Part
from pdpreport.compute.proofs.boxes import Cases, Space, cells_of, splits_on
from pdpreport.compute.proofs.claims import Aim, Claim, aims, falls
from pdpreport.compute.proofs.made_up import along, cases_of, other_levels, seen_levels, with_accepted
from pdpreport.compute.proofs.search import Search, leaf_values, most_cases, rises_at_every_split
from pdpreport.inputs.calling import InputEncoder
from pdpreport.libraries.common.forest import Forest, UnreadableError
from pdpreport.libraries.common.readable import Linear
from pdpreport.libraries.common.routes import Route, Way

_OUT_OF_BUDGET = "the search ran out of its budget"
_UNLISTED = "the levels that the model knows cannot all be listed"


@dataclass(frozen=True)
class Bound:
    size: float
    doubt: str = ""  # why it may be far too high, as a clause that follows "because"


def bound_of(claim: Claim, output: int) -> Bound:
    """A blend moves by no more than its members do."""
    size, doubt = 0.0, ""
    for part in claim.model.parts:
        try:
            found = [_of_aim(claim, aim) for aim in aims(claim, part, output)]
        except UnreadableError as error:
            return Bound(math.inf, str(error))
        worst = max(found, key=lambda bound: bound.size)
        size, doubt = size + (part.share and abs(part.share) * worst.size), doubt or worst.doubt
    return Bound(size, doubt)


def _of_aim(claim: Claim, aim: Aim) -> Bound:
    terms, allowed = aim.part.ensemble.terms, claim.rule.limit / aim.slope
    if isinstance(terms, Linear):
        fall = Bound(_of_coefficients(claim, aim, terms))
    else:
        fall = _of_trees(claim, aim, terms, allowed)
    if not fall.size:
        return fall
    unbounded = "the size of a move on the curves' scale has no known bound" if aim.slope == math.inf else ""
    return Bound(aim.slope * fall.size, aim.doubt or fall.doubt or (unbounded if claim.rule.limit else ""))


def _of_coefficients(claim: Claim, aim: Aim, terms: Linear) -> float:
    coefficients = aim.sign * terms.coefficients[:, aim.margin]
    if claim.column.is_continuous or claim.is_flat:
        for column, way in _route(claim, aim.part).ways.items():
            if coefficients[column] and (claim.is_flat or coefficients[column] * way.sign <= 0):
                return math.inf
        if not claim.is_flat:
            return 0.0
    cases = _listed_cases(claim, aim.part)
    moving = [coefficients[column] * numbers for column, numbers in cases.items() if coefficients[column]]
    return float(np.nan_to_num(falls(np.sum(moving, axis=0)).max(), nan=math.inf)) if moving else 0.0


def _of_trees(claim: Claim, aim: Aim, forest: Forest, allowed: float) -> Bound:
    values = aim.sign * leaf_values(forest, aim.margin)
    if claim.is_flat:
        cases = _all_cases(claim, aim.part, forest)
    elif not claim.column.is_continuous:
        cases = _listed_cases(claim, aim.part)
    elif not (ways := _route(claim, aim.part).ways):
        return Bound(0.0)
    else:
        for column, way in ways.items():
            if not way.sign or splits_on(forest, column)["words"].any():
                raise UnreadableError("the model takes this number as a category")
            if way.has_floor:
                raise UnreadableError("its logarithm or root makes low values missing")
        # A sum that rises with each of several columns rises with all of them at once.
        if all(
            not _gaps(claim, way) and rises_at_every_split(forest, way.sign * values, column)
            for column, way in ways.items()
        ):
            return Bound(0.0)
        cases = _rising_cases(claim, forest, *_only(ways))
    if not cases:
        return Bound(0.0)
    if len(next(iter(cases.values()))) > most_cases(forest, cases):
        return Bound(math.inf, "the trees split this input at too many values")
    others = (column for column in range(len(forest.columns)) if column not in cases)
    space = Space(forest, [{column: np.append(cells_of(forest, column), np.nan)} for column in others])
    search = Search(forest, values, cases, space, claim.budget)
    size = search.bound(allowed)
    is_settled = size <= max(allowed, search.worst.size + search.rounding if search.worst else 0)
    return Bound(size, "" if is_settled else _OUT_OF_BUDGET)


def _only(ways: Mapping[int, Way]) -> tuple[int, Way]:
    if len(ways) > 1:
        raise UnreadableError("the trees read this input as several columns")
    return next(iter(ways.items()))


def _gaps(claim: Claim, way: Way) -> list[float]:
    """Where along the axis the model takes a value as missing. A special code is not on the axis."""
    return [at for at in way.missing_at if not (way.is_plain and at in claim.column.special)]


def _rising_cases(claim: Claim, forest: Forest, column: int, way: Way) -> Cases:
    cells = cells_of(forest, column)
    for gap in sorted(_gaps(claim, way), reverse=True):
        cells = np.insert(cells, np.count_nonzero(cells <= gap), [np.nan, gap])
    return {column: cells[:: way.sign]}


def _all_cases(claim: Claim, part: Part, forest: Forest) -> Cases:
    """Every number that the feature can put before the trees, in no order."""
    route, listed = _route(claim, part), _listed_cases(claim, part)
    if not route.ways:
        return listed
    if route.encoded or (len(route.ways) > 1 and not claim.column.is_continuous):
        raise UnreadableError(_UNLISTED)
    column, way = _only(route.ways)
    may_vanish = way.has_floor or way.missing_at or not way.sign or not claim.column.is_continuous
    cells = np.append(cells_of(forest, column), [np.nan] if may_vanish else [])
    # Any other column only marks a gap, and the first of the listed values is none.
    cases = {other: np.append(np.full(len(cells), numbers[0]), numbers) for other, numbers in listed.items()}
    count = len(next(iter(listed.values()), ()))
    cases[column] = np.append(cells, listed.get(column, np.full(count, part.ownership.first_row[column, 0])))
    matrix = np.array(list(cases.values()))
    firsts = {matrix[:, at].tobytes(): at for at in reversed(range(matrix.shape[1]))}
    return {other: numbers[sorted(firsts.values())] for other, numbers in cases.items()}


def _listed_cases(claim: Claim, part: Part) -> Cases:
    """Of the levels in order. For "flat", of every level or of one number, and of the missing value."""
    problem, column = claim.problem, claim.column
    if not claim.is_flat:
        return cases_of(problem, part, claim.ordered_levels)
    if column.is_continuous:
        return cases_of(problem, part, with_accepted(problem, column.at(column.marks[:1]), [[np.nan]]))
    groups = other_levels(problem, column.name)
    values = with_accepted(problem, seen_levels(problem, column.name), groups)
    for group in _encoder(claim).one_hot:
        if group.name == column.name and not set(group.levels.values()) <= {*values, None}:
            raise UnreadableError(_UNLISTED)
    for levels in _route(claim, part).encoded:
        _require_all(claim, levels, values, takes_unseen=groups[-1][0] in set(values))
    return cases_of(problem, part, values)


def _require_all(claim: Claim, levels: Sequence[Any], values: pd.Series, takes_unseen: bool) -> None:
    """As the model is given them, the values must be all of an encoder's levels, and one more."""

    def keys(items: Any) -> set[Any]:
        return {"\0" if item is not None and pd.isna(item) else item for item in items}

    encoder = _encoder(claim)
    data = pd.DataFrame(encoder(along(claim.problem, values)))
    given = keys(data.iloc[:, list(encoder.names).index(claim.column.name)])
    if not keys(levels) <= given or (takes_unseen and given <= keys(levels) | {"\0"}):
        raise UnreadableError(_UNLISTED)


def _encoder(claim: Claim) -> InputEncoder:
    encoder = claim.problem.predictor.prepare
    assert isinstance(encoder, InputEncoder)
    return encoder


def _route(claim: Claim, part: Part) -> Route:
    encoder, column = _encoder(claim), claim.column
    if any(group.name == column.name for group in encoder.one_hot):
        return Route({})  # its 0/1 columns are made here, of levels that are all listed
    is_number = column.kind == "numeric" and column.name not in encoder.respell
    way = Way(sign=int(is_number), is_sparse=encoder.form == "sparse")
    route = part.ensemble.follow(Route({list(encoder.names).index(column.name): way}))
    if column.is_continuous:
        if route.encoded:
            raise UnreadableError("the model takes this number as a category")
        _require_borne_out(claim, part, route)
    return route


def _require_borne_out(claim: Claim, part: Part, route: Route) -> None:
    """What is known of the steps must be what they do to the table's own values."""
    marks = claim.column.marks
    values = claim.column.at(marks[:: len(marks) // 100 + 1])
    for column, numbers in cases_of(claim.problem, part, values).items():
        changes, way = np.diff(numbers[~np.isnan(numbers)]), route.ways.get(column)
        if (changes * way.sign < 0).any() if way else changes.any():
            raise UnreadableError("its preprocessing does not treat this input as expected")

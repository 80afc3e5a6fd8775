"""Two made-up inputs that break a rule. The trees point to them, and the model's own predict decides."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.distributions import plain
from pdpreport.compute.engines.direct.self_check import own_predictions
from pdpreport.compute.proofs.boxes import Space
from pdpreport.compute.proofs.claims import SIGNS, Aim, Claim, aims, falls
from pdpreport.compute.proofs.made_up import cases_of, rows_of, values_of
from pdpreport.compute.proofs.search import Search, leaf_values, most_cases
from pdpreport.config.settings import Value
from pdpreport.libraries.common.forest import Forest
from pdpreport.results.proof_types import Counterexample

_ROUNDS, _CHANGES = 6, 1_000  # of climbing, and the values tried in each
_MOST_AIMS = 4
_DRAWN, _POINTS, _CLIMBS = 64, 100, 2  # random inputs, the values tried for each, and how many are improved
_SINGLE_PRECISION = 2 * float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class _Pair:
    """Positions among the values: of each other column, and of the feature."""

    shared: Indices
    start: int
    end: int
    step: float


@dataclass(frozen=True)
class _Inputs:
    claim: Claim
    output: int
    axis: pd.Series  # the feature's values, in order
    others: Mapping[str, pd.Series]
    noise: float

    def rows(self, shared: Indices, points: Indices, axis: pd.Series | None = None) -> pd.DataFrame:
        """Each of (inputs, other columns) at each point."""
        name, picks = self.claim.column.name, np.repeat(shared, len(points), axis=0).T
        chosen = {**dict(zip(self.others, picks, strict=True)), name: np.tile(points, len(shared))}
        return rows_of(self.claim.problem, {**self.others, name: self.axis if axis is None else axis}, chosen)

    def curves(self, shared: Indices, points: Indices) -> Floats:
        """(inputs, points), on the curves' scale."""

        def predict(rows: pd.DataFrame) -> Floats:
            return own_predictions(self.claim.problem.predictor, rows)[:, self.output].reshape(
                len(shared), -1
            )

        curves = predict(self.rows(shared, points))
        if self.claim.base is not None:
            at_base = predict(self.rows(shared, np.zeros(1, np.intp), self.claim.base))
            curves = curves / np.where(at_base > 0, at_base, 1)
        return np.where(np.isfinite(curves), curves, np.nan)

    def steps(self, shared: Indices, pair: _Pair) -> Floats:
        """Against the rule, with rounding taken as none."""
        before, after = self.curves(shared, np.array([pair.start, pair.end])).T
        steps = np.max([sign * (before - after) for sign in SIGNS[self.claim.rule.check]], axis=0)
        is_single = self.claim.model.tolerance > 1e-9
        rounding = np.maximum(self.noise, _SINGLE_PRECISION * np.abs(before) if is_single else 0)
        return np.where(steps > rounding, steps, 0)

    def worst_along(self, shared: Indices) -> _Pair:
        (curve,), pairs = self.curves(shared[None], np.arange(len(self.axis))), []
        points = np.flatnonzero(~np.isnan(curve))
        for sign in SIGNS[self.claim.rule.check]:
            end = int(_rounded(falls(own := sign * curve[points])).argmax())
            start = end - int(own[end::-1].argmax())
            pairs.append(_Pair(shared, int(points[start]), int(points[end]), own[start] - own[end]))
        pair = max(pairs, key=lambda pair: pair.step)
        return replace(pair, step=float(self.steps(shared[None], pair)[0]))

    def neighbours(self, shared: Indices) -> tuple[Indices, Indices]:
        """Inputs with one column changed, and which column that is."""
        most = max(_CHANGES // len(shared), 2)
        picks = [
            np.unique(np.linspace(0, len(values) - 1, most).astype(np.intp))
            for values in self.others.values()
        ]
        columns = np.repeat(np.arange(len(shared)), list(map(len, picks)))
        changed = np.tile(shared, (len(columns), 1))
        changed[np.arange(len(columns)), columns] = np.concatenate(picks)
        return changed, columns


def refute(claim: Claim, output: int, min_rows: int, noise: float) -> Counterexample | None:
    """Of ordinary values if they will do. Else also of gaps, unseen levels and values beyond the table's."""
    problem, name = claim.problem, claim.column.name
    # Trees are level beyond their thresholds, but a slope exceeds any tolerance in the end.
    has_slopes = not all(isinstance(part.ensemble.terms, Forest) for part in claim.model.parts)
    for reach in (0, 1, 30, 1e3, 1e6) if has_slopes else (0, 1):
        values = {
            other: values_of(problem, claim.model.parts, other, min_rows, reach) for other in problem.frame
        }
        if not all(map(len, values.values())):
            continue
        inputs = _Inputs(claim, output, _axis(claim, values.pop(name)), values, noise)
        if len(inputs.axis) < 2:
            continue
        starts = _largest_first(map(inputs.worst_along, _starts(inputs)))
        pair = _largest_first(_climbed(inputs, start) for start in starts[:_CLIMBS])[0]
        if pair.step > claim.rule.limit and (found := _counterexample(inputs, pair)).step > claim.rule.limit:
            return found
    return None


def _largest_first(pairs: Iterable[_Pair]) -> list[_Pair]:
    return sorted(pairs, key=lambda pair: -float(f"{pair.step:.7g}"))


def _axis(claim: Claim, values: pd.Series) -> pd.Series:
    column = claim.column
    if not column.is_continuous:
        return values if claim.is_flat else claim.ordered_levels
    if column.kind == "date":
        return column.at(column.quantiles(np.linspace(0, 1, 101)))
    if claim.is_flat:
        return pd.Series(np.union1d(values, column.special), name=column.name)
    return values[~column.is_aside(values.to_numpy())].sort_values(ignore_index=True)


def _starts(inputs: _Inputs) -> Iterator[Indices]:
    """The most ordinary input, the worst that a search of the trees finds, and the worst of a random few."""
    claim = inputs.claim
    yield np.zeros(len(inputs.others), np.intp)
    found = [aim for part in claim.model.parts for aim in aims(claim, part, inputs.output)]
    for aim in found[:_MOST_AIMS]:
        if isinstance(forest := aim.part.ensemble.terms, Forest) and (
            shared := _searched(inputs, aim, forest)
        ):
            yield np.array(shared[: len(inputs.others)], np.intp)
    counts = [len(values) for values in inputs.others.values()]
    drawn = np.random.default_rng(0).integers(counts, size=(_DRAWN, len(counts)))
    curves = inputs.curves(drawn, np.arange(0, len(inputs.axis), len(inputs.axis) // _POINTS + 1)).T
    sizes = np.max(
        [np.nan_to_num(falls(sign * curves)).max(axis=0) for sign in SIGNS[claim.rule.check]], axis=0
    )
    yield drawn[_rounded(sizes).argmax()]


def _searched(inputs: _Inputs, aim: Aim, forest: Forest) -> list[int]:
    claim, part = inputs.claim, aim.part
    if not (cases := cases_of(claim.problem, part, inputs.axis)):
        return []
    every = -(len(inputs.axis) // -most_cases(forest, cases))
    groups = [cases_of(claim.problem, part, values) for values in inputs.others.values()]
    still = set(range(len(forest.columns))).difference(cases, *groups)
    space = Space(forest, [*groups, {column: part.ownership.first_row[column] for column in still}])
    cases = {column: numbers[::every] for column, numbers in cases.items()}
    search = Search(forest, aim.sign * leaf_values(forest, aim.margin), cases, space, claim.budget // 2)
    search.bound(0.0)
    return space.first_cases(search.worst.box) if search.worst else []


def _climbed(inputs: _Inputs, pair: _Pair) -> _Pair:
    """A larger step nearby. The search knows nothing of the link, and may have been cut short."""
    for _ in range(_ROUNDS if inputs.others and pair.start != pair.end else 0):
        changed, columns = inputs.neighbours(pair.shared)
        steps, together = _rounded(inputs.steps(changed, pair)), [pair.shared]
        # Each column's best change, added one by one from the best down.
        gains = [at for at in np.argsort(-steps, kind="stable") if steps[at] > 1.001 * pair.step]
        for at in gains:
            if together[-1][columns[at]] == pair.shared[columns[at]]:
                together.append(
                    np.where(np.arange(len(pair.shared)) == columns[at], changed[at], together[-1])
                )
        if not gains:
            break
        pair = inputs.worst_along(together[_rounded(inputs.steps(np.array(together), pair)).argmax()])
    return pair


def _counterexample(inputs: _Inputs, pair: _Pair) -> Counterexample:
    points, shared = np.array([pair.start, pair.end]), pair.shared[None]
    is_real = bool(inputs.others) and _is_real(inputs, shared, points)[0]
    for other, changed in _variants(inputs, pair) if is_real else ():
        steps = np.where(_is_real(other, changed, points), 0, other.steps(changed, pair))
        if (as_large := np.flatnonzero(steps >= pair.step * (1 - 1e-9))).size:
            inputs, shared, is_real = other, changed[as_large[:1]], False
            break
    (step,), ((before, after),) = inputs.steps(shared, pair), inputs.curves(shared, points)
    frame, feature = inputs.claim.problem.frame, inputs.claim.column.name
    values = {str(name): _stored(own, frame[str(name)]) for name, own in inputs.rows(shared, points).items()}
    start, end = values.pop(feature)
    others = None if is_real else tuple((name, own[0]) for name, own in values.items())
    return Counterexample(
        start, end, float(before), float(after), float(step), others, list(frame).index(feature)
    )


def _variants(inputs: _Inputs, pair: _Pair) -> Iterator[tuple[_Inputs, Indices]]:
    """With another value of one column, or else with one number moved by a tenth."""
    yield inputs, inputs.neighbours(pair.shared)[0]
    problem, feature = inputs.claim.problem, inputs.claim.column.name
    for name, values in {**inputs.others, feature: inputs.axis}.items():
        for nudge in (0.1, -0.1) if problem.kinds.get(name) == "numeric" else ():
            nudged = (values + nudge).round(12)
            if name == feature:
                yield replace(inputs, axis=nudged), pair.shared[None]
            else:
                yield replace(inputs, others={**inputs.others, name: nudged}), pair.shared[None]


def _is_real(inputs: _Inputs, shared: Indices, points: Indices) -> NDArray[np.bool_]:
    """Whether either input of each pair happens to equal a row, in the columns that the report is about."""
    problem, rows = inputs.claim.problem, inputs.rows(shared, points)
    real, names = problem.frame, list(problem.kinds)
    for name in names:
        real = real[real[name].isin(rows[name].dropna()) | real[name].isna()]
    known, made = (zip(*(plain(table[name]) for name in names), strict=True) for table in (real, rows))
    is_known = np.array(list(map(set(known).__contains__, made)))
    return np.asarray(is_known.reshape(len(shared), -1).any(axis=1))


def _stored(values: pd.Series, original: pd.Series) -> list[Value]:
    is_whole = original.dtype.kind in "iu"
    return [
        int(value) if is_whole and isinstance(value, float) and value.is_integer() else value
        for value in plain(values)
    ]


def _rounded(numbers: Floats) -> Floats:
    """So that another machine's rounding seldom chooses between equals."""
    return np.asarray((numbers / (np.abs(numbers).max() or 1)).round(7) * np.abs(numbers).max())

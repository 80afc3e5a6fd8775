"""Find the columns that others give exactly. A sample suggests formulas, and the whole table judges them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.derived.formulas import cells, evaluate_formula, written_name
from pdpreport.compute.derived.ties import Tie, Ties, make_tie, rounding, with_others
from pdpreport.compute.distributions import plain
from pdpreport.errors import PdpReportError
from pdpreport.results.pieces import Kind

_ROWS, _ROWS_FOR_PAIRS, _FEWEST_ROWS = 2_000, 300, 30
_MOST_LEVELS, _MOST_BANDS, _FEWEST_IN_A_BAND = 100, 20, 5
_FEWEST_UNUSUAL = 10  # rows without the column's commonest value
_MOST_TERMS, _WIDEST, _MOST_PASSES = 12, 400, 10
_UNEXPLAINED = 0.02  # of a column's variance: with more, no formula is tried
_CLEAR = 6  # standard errors, from which a term counts
_FORMS = ("{}", "{} ** 2", "{} ** 3", "sqrt({})", "log({})", "log1p({})", "1 / {}")


@dataclass
class _Search:
    frame: pd.DataFrame
    sample: pd.DataFrame
    names: list[str]  # of the numbers and flags
    numbers: Floats  # (sampled rows, names)
    amounts: set[str]  # those of them that may take any value
    found: Ties = field(default_factory=Ties)
    _coarseness: dict[int, float] = field(default_factory=dict)

    def distinct(self, column: int) -> int:
        values = pd.unique(self.numbers[:, column])
        return int((~np.isnan(values)).sum())

    def coarseness(self, columns: Iterable[int]) -> float:
        """The sum of their roundings, each as a share of its column's spread."""
        for column in (columns := list(columns)):
            if column not in self._coarseness:
                values = self.numbers[:, column][~np.isnan(self.numbers[:, column])]
                self._coarseness[column] = float(rounding(values).mean() / values.std())
        return sum(self._coarseness[column] for column in columns)

    def accepts(self, name: str, formula: str, is_sampled: bool = True) -> bool:
        if name in self.found.names:
            return False
        try:
            tie = make_tie(name, formula, self.sample if is_sampled else self.frame)
            if is_sampled and len(self.sample) < len(self.frame):
                tie = make_tie(name, formula, self.frame)
        except PdpReportError:
            return False
        if self._is_telling(tie):
            self.found = with_others(self.found.ties, [tie])
        return name in self.found.names

    def _is_telling(self, tie: Tie) -> bool:
        """Not by chance on a few rows, and with no value that a category lacks."""
        about = tie.about
        rows = self.frame[[about.feature, *about.sources]]
        own = rows[about.feature][rows.notna().all(axis=1)]
        if len(own) < _FEWEST_ROWS or len(own) - own.value_counts().max() < _FEWEST_UNUSUAL:
            return False
        is_free = about.feature in self.amounts and own.nunique() > 2
        return is_free or about.is_dummy or len(about.sources) == 1


def find_ties(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> Ties:
    """Among the columns of `kinds`. Of three or more that fix each other, the last is taken as derived."""
    if len(frame) < _FEWEST_ROWS or len(kinds) < 2:
        return Ties()
    # Not the run's sample: the seed must not decide what a column is.
    chosen = np.random.default_rng(0).choice(len(frame), min(len(frame), _ROWS), replace=False)
    sample = frame.take(chosen)
    columns = {name: sample[name] for name, kind in kinds.items() if kind != "date"}
    names = [name for name, series in columns.items() if series.dtype.kind in "biuf"]
    numbers = np.array([cells(columns[name]) for name in names]).reshape(-1, len(sample)).T
    numbers[np.isinf(numbers)] = np.nan
    search = _Search(frame, sample, names, numbers, {name for name in names if kinds[name] == "numeric"})
    codes = {name: own for name, series in columns.items() if (own := _few_codes(series)) is not None}
    with np.errstate(all="ignore"):
        _find_pairs(search)
        _find_copies(search, codes)
        _find_bands(search, codes)
        _find_terms(search, np.log(np.abs(numbers)), _product)
        _find_terms(search, numbers, _sum)
    return search.found


def _few_codes(series: pd.Series) -> Indices | None:
    """Numbered in order of appearance, with -1 for a gap. None for a column of many values."""
    if series.dtype.kind in "iuf" and len(series.iloc[: 2 * _MOST_LEVELS].unique()) > _MOST_LEVELS + 1:
        return None
    codes: Indices = pd.factorize(series)[0]
    return codes if 0 < codes.max() < _MOST_LEVELS else None


def _comes_first(source: str, name: str, order: Sequence[str]) -> bool:
    """As age does before age2, wherever they stand. Else by the table's order."""
    holds, is_held = source.casefold() in name.casefold(), name.casefold() in source.casefold()
    return holds if holds != is_held else order.index(source) < order.index(name)


def _find_pairs(search: _Search) -> None:
    """One number as a line in another, or in its square, log or the like."""
    names, numbers, candidates = search.names, search.numbers[:_ROWS_FOR_PAIRS], []
    if len(search.amounts) < 2:
        return
    # Each of the forms keeps the order of its source, or of its source's size.
    ranks = pd.DataFrame(np.hstack([numbers, np.abs(numbers)])).rank().to_numpy()
    apart = _unexplained(ranks[:, : len(names)], ranks).reshape(len(names), 2, -1).min(axis=1)
    is_amount = np.array([name in search.amounts for name in names])
    apart[~np.outer(is_amount, is_amount) | np.eye(len(names), dtype=bool)] = 1
    for target in np.flatnonzero(apart.min(axis=1) < _UNEXPLAINED).tolist():
        sources = np.argsort(apart[target].round(10), kind="stable")[:3]
        sources = sources[apart[target, sources] < _UNEXPLAINED]
        shaped = np.hstack(
            [evaluate_formula(form.format("x"), {"x": numbers[:, sources]}) for form in _FORMS]
        )
        shares = _unexplained(numbers[:, [target]], shaped).reshape(len(_FORMS), -1).round(10)
        for source, form, share in zip(sources, shares.argmin(axis=0), shares.min(axis=0), strict=True):
            if share < _UNEXPLAINED:
                is_forward = _comes_first(names[source], names[target], names)
                candidates.append((not is_forward, source, target, _FORMS[form]))
    for _, source, target, form in sorted(candidates):
        own, values = search.numbers[:, target], search.numbers[:, source]
        count = search.distinct(target)
        # Two values fit any line, and a few whole numbers are the rounding of nearly any.
        if count > _MOST_BANDS or 2 < count == search.distinct(source):
            term = evaluate_formula(form.format("x"), {"x": values})[:, None]
            written = form.format(written_name(names[source]))
            if formula := _line(own, term, [written], search.coarseness([source, target])):
                search.accepts(names[target], formula)


def _unexplained(first: Floats, second: Floats) -> Floats:
    """One less the squared correlation of each column with each, on the rows that have both."""

    def prepared(columns: Floats) -> tuple[Floats, Floats]:
        has = ~np.isnan(columns)
        filled = np.where(has, columns, 0)
        return (filled - filled.sum(axis=0) / has.sum(axis=0).clip(1)) * has, has.astype(float)

    (x, has_x), (y, has_y) = prepared(first), prepared(second)
    products, spreads = x.T @ y, np.outer((x * x).sum(axis=0), (y * y).sum(axis=0))
    if not (has_x.all() and has_y.all()):
        count, sum_x, sum_y = has_x.T @ has_y, x.T @ has_y, has_x.T @ y
        spreads = (
            ((x * x).T @ has_y - sum_x**2 / count) * (has_x.T @ (y * y) - sum_y**2 / count) * (count > 5)
        )
        products -= sum_x * sum_y / count
    shares = 1 - products**2 / spreads
    return np.where((spreads > 0) & np.isfinite(shares), shares.clip(0), 1.0)


def _find_copies(search: _Search, codes: Mapping[str, Indices]) -> None:
    """The same levels under other names."""
    alike: dict[bytes, list[str]] = {}
    for name, own in codes.items():
        alike.setdefault(own.tobytes(), []).append(name)
    for group in alike.values():
        free = [name for name in group if name not in search.found.names]
        source, *copies = sorted(
            free, key=lambda name: -sum(_comes_first(name, other, free) for other in free)
        ) or [""]
        for name in copies:
            pairs = search.frame[[source, name]].dropna().drop_duplicates()
            if len(pairs) > min(_MOST_LEVELS, len(search.frame) / _FEWEST_IN_A_BAND):
                continue  # in a small table, any two measurements name each other's rows
            if not (pairs[source].is_unique and pairs[name].is_unique):
                continue
            table = dict(sorted(zip(plain(pairs[source]), plain(pairs[name]), strict=True), key=str))
            is_same = all(key == level for key, level in table.items())
            written = written_name(source)
            search.accepts(name, written if is_same else f"map({written}, {table!r})", is_sampled=False)


def _find_bands(search: _Search, codes: Mapping[str, Indices]) -> None:
    """Levels that each hold one stretch of a number."""
    sources = [
        at
        for at, name in enumerate(search.names)
        if name in search.amounts and (name not in codes or codes[name].max() > 1)
    ]
    numbers = np.ascontiguousarray(search.numbers[:, sources])
    for name, own in codes.items():
        if own.max() >= _MOST_BANDS or not sources:
            continue
        # A few rows rule out nearly every source.
        head = slice(_ROWS_FOR_PAIRS // 3)
        left = np.flatnonzero(_are_apart(numbers[head], own[head]))
        for at in left[_are_apart(numbers[:, left], own)] if len(left) else ():
            source = search.names[sources[at]]
            if source != name and (formula := _bands(search.frame[source], search.frame[name])):
                search.accepts(name, formula, is_sampled=False)


def _are_apart(numbers: Floats, codes: Indices) -> np.ndarray:
    """For each column, whether no two levels' ranges overlap."""
    order = np.argsort(codes, kind="stable")[(codes < 0).sum() :]
    if not len(order):
        return np.ones(numbers.shape[1], bool)
    starts, rows = np.flatnonzero(np.diff(codes[order], prepend=-1)), numbers[order]
    lows, highs = (np.sort(pick.reduceat(rows, starts), axis=0) for pick in (np.fmin, np.fmax))
    return np.asarray(~(highs[:-1] >= lows[1:]).any(axis=0))


def _bands(source: pd.Series, levels: pd.Series) -> str | None:
    values = pd.Series(cells(source)).replace([np.inf, -np.inf], np.nan)
    ranges = values.groupby(cells(levels)).agg(["min", "max", "count"]).dropna().sort_values("min")
    lows, highs, marks = ranges["min"].to_numpy(), ranges["max"].to_numpy(), np.unique(values.dropna())
    if len(ranges) < 2 or len(marks) == len(ranges) or (highs[:-1] >= lows[1:]).any():
        return None
    # Kinds that merely lie far apart, as species do in size, were not cut from the number.
    gaps, is_single = lows[1:] - highs[:-1], lows == highs
    for gap, at, is_flag in zip(
        gaps, np.searchsorted(marks, highs), is_single[:-1] | is_single[1:], strict=False
    ):
        nearby = np.diff(marks[max(at - 10, 0) : at + 12])
        if not is_flag and gap > 10 * np.median(nearby) and gap > 0.05 * np.ptp(marks):
            return None
    if ranges["count"].sum() < _FEWEST_IN_A_BAND * len(ranges):
        return None
    edges = [_number(_edge(low, high)) for low, high in zip(highs[:-1], lows[1:], strict=True)]
    written, names = written_name(str(source.name)), ranges.index.tolist()
    if names in ([0, 1], [1, 0]):
        return f"{written} {'>' if names[1] else '<='} {edges[0]}"
    texts = (repr(name) if isinstance(name, str) else _number(name) for name in names)
    return f"cut({written}, [{', '.join(edges)}], [{', '.join(texts)}])"


def _edge(low: float, high: float) -> float:
    """The plainest number from `low` up to, but not at, `high`."""
    steps = (round(end, digits) for digits in range(-12, 16) for end in (float(low), float(low + high) / 2))
    return next((edge for edge in steps if low <= edge < high), float(low))


# From a column, its sources, their slopes and names, and the coarseness of them all.
Writer = Callable[[Floats, Floats, Floats, Sequence[str], float], str | None]


def _find_terms(search: _Search, numbers: Floats, write: Writer) -> None:
    """Regress each column on the earlier ones."""
    has = np.isfinite(numbers)
    for columns in _passes(has):
        rows = numbers[np.ix_(has[:, columns].all(axis=1), columns)]
        centred = rows - rows.mean(axis=0)
        products = centred.T @ centred
        sizes = np.sqrt(np.diag(products))
        varying = np.flatnonzero((sizes > 1e-9 * np.abs(rows).max(axis=0)) & np.isfinite(sizes))
        correlation, kept, inverse = products / np.outer(sizes, sizes), list[int](), np.empty((0, 0))
        for at in varying:
            slopes = inverse @ correlation[kept, at]
            left, name = 1 - slopes @ correlation[kept, at], search.names[columns[at]]
            if left < _UNEXPLAINED:
                errors = np.sqrt(np.diag(inverse) * max(left, 1e-13) / (len(rows) - len(kept)))
                is_clear = np.abs(slopes) > _CLEAR * errors
                terms = np.array(kept)[is_clear]
                if 0 < len(terms) <= _MOST_TERMS and name not in search.found.names:
                    names = [written_name(search.names[source]) for source in columns[terms]]
                    own, sources = search.numbers[:, columns[at]], search.numbers[:, columns[terms]]
                    formula = write(
                        own,
                        sources,
                        slopes[is_clear] * sizes[at] / sizes[terms],
                        names,
                        search.coarseness(columns[[at, *terms]]),
                    )
                    if formula:
                        search.accepts(name, formula)
                if left < 1e-9 or name in search.found.names:
                    continue  # it adds nothing to the earlier ones
            grown = np.append(slopes, -1.0)
            before, inverse = inverse, np.outer(grown, grown / left)
            inverse[:-1, :-1] += before
            kept.append(int(at))


def _passes(has: np.ndarray) -> Iterator[Indices]:
    """Sets of columns that enough rows have in full: first the fullest, then around each one left out."""
    counts, widest = has.sum(axis=0), min(_WIDEST, len(has) // 3)
    usable = np.flatnonzero(counts >= _FEWEST_ROWS)
    if len(usable) <= widest and has[:, usable].all(axis=1).sum() >= max(
        3 * len(usable), len(has) // 4, _FEWEST_ROWS
    ):
        yield from [usable] if len(usable) > 1 else []
        return
    order, seen = usable[np.argsort(-counts[usable], kind="stable")].tolist(), set[int]()
    for _ in range(_MOST_PASSES):
        if not (waiting := [column for column in order if column not in seen]):
            return
        rows, columns = has[:, waiting[0]], list[int]()
        for column in dict.fromkeys(
            [*waiting[:1], *sorted(order, key=lambda other: abs(other - waiting[0]))]
        ):
            both = rows & has[:, column]
            if len(columns) < widest and both.sum() >= max(
                3 * len(columns), counts[waiting[0]] // 4, _FEWEST_ROWS
            ):
                rows = both
                columns.append(column)
        seen.update([waiting[0], *columns])
        if len(columns) > 1:
            yield np.sort(columns)


def _sum(own: Floats, sources: Floats, _: Floats, names: Sequence[str], coarseness: float) -> str | None:
    return (
        _line(own, sources, names, coarseness)
        if len(names) > 1 or len(pd.unique(own)) > _MOST_BANDS
        else None
    )


def _product(
    own: Floats, sources: Floats, slopes: Floats, names: Sequence[str], coarseness: float
) -> str | None:
    powers = (2 * slopes).round() / 2
    if not powers.any() or np.abs(slopes - powers).max() > 0.1:
        return None
    if np.count_nonzero(powers) == 1 and len(pd.unique(own)) <= _MOST_BANDS:
        return None

    def factors(sign: int) -> list[str]:
        pairs = zip(names, sign * powers, strict=True)
        return [name if power == 1 else f"{name} ** {power:g}" for name, power in pairs if power > 0]

    term = " / ".join([" * ".join(factors(1)) or "1", *factors(-1)])
    return _line(own, np.prod(sources**powers, axis=1, keepdims=True), [term], coarseness)


def _line(own: Floats, terms: Floats, names: Sequence[str], coarseness: float) -> str | None:
    """The plainest sum of the terms that fits about as well as any."""
    has = np.isfinite(own) & np.isfinite(terms).all(axis=1)
    if has.sum() < _FEWEST_ROWS:
        return None
    own, terms = own[has], terms[has]
    kept = np.ones(len(own), bool)
    for _ in range(3):  # without the rows that fit worst, which may be slips
        centred = terms[kept] - terms[kept].mean(axis=0)
        sizes = np.abs(centred).max(axis=0)
        if not (sizes.all() and np.isfinite(sizes).all()):
            return None
        slopes = np.linalg.lstsq(centred / sizes, own[kept] - own[kept].mean(), rcond=None)[0] / sizes
        errors = np.abs(own - terms @ slopes - (own - terms @ slopes)[kept].mean())
        # Rounding leaves small errors, and slips a few large ones. Anything else is noise.
        if np.median(errors) > max(3 * coarseness * own.std(), 0.4 * np.sqrt(np.mean(errors**2))):
            return None
        kept = errors <= max(np.quantile(errors, 0.99), 1e-9 * np.abs(own).mean())
    own, terms, allowed = own[kept], terms[kept], 1.1 * errors[kept].mean() + 1e-11 * np.abs(own).mean()
    for digits in range(1, 13):
        factors = [_rounded(slope, digits) for slope in slopes]
        rest = own - terms @ factors
        if np.abs(rest - rest.mean()).mean() <= allowed:
            constants = (0.0, *(_rounded(rest.mean(), kept_digits) for kept_digits in range(1, 16)))
            constant = next((one for one in constants if np.abs(rest - one).mean() <= allowed), rest.mean())
            return _written([*zip(factors, names, strict=True), (constant, "")])
    return None


def _written(terms: Iterable[tuple[float, str]]) -> str:
    text = ""
    for factor, name in sorted((term for term in terms if term[0]), key=lambda term: term[0] < 0):
        size = _number(abs(factor))
        part = (
            name if name and size == "1" else f"{size} * {name}".replace(" * 1 / ", " / ") if name else size
        )
        text += f" {'-' if factor < 0 else '+'} {part}"
    return text.removeprefix(" + ").strip()


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}") if math.isfinite(number) else 0.0


def _number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")

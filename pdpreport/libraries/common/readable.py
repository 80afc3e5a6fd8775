"""A model as the direct engine takes it: trees or coefficients, with the way into them and out of them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.words import listed
from pdpreport.libraries.common.forest import Forest, UnreadableError
from pdpreport.libraries.common.links import Chained, InverseLink, direction
from pdpreport.libraries.common.routes import Follow, not_followed


@dataclass(frozen=True)
class Linear:
    """margin = baseline + coefficients × columns."""

    coefficients: Floats  # (columns, outputs)
    columns: Indices  # the model's columns that have a coefficient other than zero
    baseline: Floats  # (outputs,)


@dataclass(frozen=True)
class Ensemble:
    terms: Forest | Linear
    numbers: Callable[[Any], Floats]  # the model's input -> (terms.columns, rows), as the model compares it
    inverse_link: InverseLink | None = None
    tolerance: float = 1e-9  # how far the library's own rounding may take it, as a share of its predictions
    offset_is_baseline: bool = False  # an offset takes the baseline's place, and is not added to it
    follow: Follow = not_followed


@dataclass(frozen=True)
class Blend:
    """The weighted mean of its members' predictions."""

    members: Sequence[Ensemble]
    shares: Sequence[float]


Reader = Callable[[], Ensemble | Blend]


def as_blend(model: Ensemble | Blend) -> Blend:
    return model if isinstance(model, Blend) else Blend([model], [1.0])


def blended(models: Sequence[Ensemble | Blend], weights: Sequence[float] | None = None) -> Blend:
    blends, shares = list(map(as_blend, models)), np.array(weights or [1.0] * len(models), dtype=float)
    return Blend(
        [member for blend in blends for member in blend.members],
        [
            float(share * own)
            for blend, share in zip(blends, shares / shares.sum(), strict=True)
            for own in blend.shares
        ],
    )


def linear(
    coefficients: Any, baseline: Any, design: Callable[[Any], Any], inverse_link: InverseLink | None
) -> Ensemble:
    """`coefficients` is (columns,) or (columns, outputs). `design` makes the columns of the input."""
    tolerance = 1e-5 if np.asarray(coefficients).dtype == np.float32 else 1e-9
    matrix = np.array(coefficients, dtype=float).reshape(len(coefficients), -1)
    columns = np.flatnonzero(matrix.any(axis=1))
    terms = Linear(matrix[columns], columns, np.zeros(matrix.shape[1]) + np.ravel(baseline))
    return Ensemble(
        terms, lambda data: as_numbers(design(data), columns, np.float64), inverse_link, tolerance
    )


def followed_by(ensemble: Ensemble, last: InverseLink, sign: int = 0) -> Ensemble:
    """With a further step after its own link. `sign` is that step's direction, if it is known."""
    first = ensemble.inverse_link
    return replace(ensemble, inverse_link=Chained(first, last, sign * direction(first)))


def require_separate_terms(named: Iterable[Collection[str]], columns: Iterable[Any]) -> None:
    """Given the names in each term of a formula, refuse one that is made of several columns."""
    known = set(columns)
    if mixed := next((found for names in named if len(found := known.intersection(names)) > 1), None):
        raise UnreadableError(f"a term of its formula mixes {listed(sorted(mixed))}")


def as_numbers(data: Any, columns: Indices, precision: type[np.floating[Any]], absent: float = 0.0) -> Floats:
    """A new (columns, rows) array, rounded to a library's precision. Sparse gaps become `absent`."""
    if isinstance(data, pd.DataFrame):
        chosen = data if len(columns) == data.shape[1] else data.iloc[:, columns]
        if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in chosen.dtypes):
            return np.array(chosen.to_numpy(dtype=precision).T, dtype=float, order="C")
        series = [chosen.iloc[:, at].astype(precision).to_numpy() for at in range(len(columns))]
        return np.array(series, dtype=float).reshape(len(columns), len(data))
    if hasattr(data, "tocsc"):
        stored = data.tocsc()[:, columns].tocoo()
        numbers = np.full(stored.shape[::-1], absent)
        numbers[stored.col, stored.row] = stored.data.astype(precision)
        return numbers
    return np.array(np.asarray(data).T[columns].astype(precision, copy=False), dtype=float, order="C")


def category_positions(data: Any) -> list[int]:
    dtypes = data.dtypes if isinstance(data, pd.DataFrame) else ()
    return [at for at, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)]


def with_codes(data: Any, levels: Mapping[int, Sequence[Any]]) -> Any:
    """Replace the category columns at these positions by their codes. Any other level becomes NaN."""
    if not levels:
        return data
    coded = data.copy(deep=False)
    for at, known in levels.items():
        codes = data.iloc[:, at].cat.set_categories(known).cat.codes.to_numpy()
        coded.isetitem(at, np.where(codes < 0, np.nan, codes))
    return coded

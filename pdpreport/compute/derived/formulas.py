"""Arithmetic on column names. A formula is data: its syntax tree is walked here, and never run."""

import ast
import keyword
import re
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdpreport.compute.distributions import plain
from pdpreport.config.limits import MAX_FORMULA_LENGTH
from pdpreport.config.settings import Value
from pdpreport.errors import PdpReportError, suggestion

Cells = NDArray[Any]  # floats with NaN for a gap, or any plain values as objects

_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`((?:``|[^`])+)`""")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_OF_ONE: dict[str, np.ufunc] = {
    name: getattr(np, name) for name in ("log", "log10", "log1p", "exp", "sqrt", "abs", "floor")
}
_FUNCTIONS = (*_OF_ONE, "round", "min", "max", "where", "cut", "map")


def columns_in(formula: str) -> tuple[str, ...]:
    tree, names = _parsed(formula)
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    found = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called)
    in_order = sorted(found, key=lambda node: node.col_offset)
    return tuple(dict.fromkeys(names.get(node.id, node.id) for node in in_order))


def evaluate_formula(formula: str, columns: Mapping[str, Cells]) -> Cells:
    """NaN where it has no finite value."""
    tree, names = _parsed(formula)
    try:
        with np.errstate(all="ignore"):
            result = _value(tree, lambda name: columns[names.get(name, name)])
    except (TypeError, ValueError, OverflowError):
        raise PdpReportError("It does arithmetic on text, or on a number that is too large.") from None
    except RecursionError:
        raise PdpReportError("It is nested too deeply.") from None
    return result if result.dtype == object else np.where(np.isfinite(result), result, np.nan)


def cells(series: pd.Series) -> Cells:
    if series.dtype.kind in "biuf":
        return np.asarray(series.to_numpy(dtype=float, na_value=np.nan))
    codes, levels = pd.factorize(series)
    return np.asarray(_array([*plain(pd.Series(levels)), None])[codes])


def written_name(name: str) -> str:
    is_bare = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return name if is_bare else f"`{name.replace('`', '``')}`"


def _array(values: list[Value]) -> Cells:
    filled = [np.nan if value is None else value for value in values]
    return np.array(filled, dtype=object if any(isinstance(value, str) for value in values) else float)


@lru_cache(maxsize=1024)
def _parsed(formula: str) -> tuple[ast.expr, dict[str, str]]:
    """With the names in backticks, by the identifier that stands for each."""
    if len(formula) > MAX_FORMULA_LENGTH:
        raise PdpReportError(f"It is longer than the limit of {MAX_FORMULA_LENGTH:,} characters.")
    names: dict[str, str] = {}

    def bare(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        names[identifier := f"_backticks_{len(names)}_"] = match[1].replace("``", "`")
        return f" {identifier} "

    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(_QUOTED.sub(bare, formula).replace("\n", " ").strip(), mode="eval").body, names
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise PdpReportError(
            "It cannot be read. Put `backticks` around a name with spaces or signs."
        ) from None


def _value(node: ast.expr, column: Callable[[str], Cells]) -> Cells:
    def number(part: ast.expr) -> Cells:
        if (value := _value(part, column)).dtype == object:
            raise TypeError
        return value

    match node:
        case ast.Name(name):
            return column(name)
        case ast.Constant(int() | float() | str() as constant):
            return _array([constant])
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return np.asarray(_OPERATORS[type(sign)](number(operand)))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return np.asarray(_OPERATORS[type(sign)](number(left), number(right)))
        case ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
            first, second = _value(left, column), _value(right, column)
            return np.where(pd.isna(first) | pd.isna(second), np.nan, _OPERATORS[type(sign)](first, second))
        case ast.Call(ast.Name("cut"), [source, ast.List(edges), ast.List(levels)], []):
            cuts, values = np.array(list(map(_literal, edges)), dtype=float), number(source)
            if len(levels) != len(cuts) + 1 or not (np.diff(cuts) > 0).all():
                raise PdpReportError("cut takes rising edges, and one level more than edges.")
            bands = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
            return _array([*map(_literal, levels), None])[bands]
        case ast.Call(ast.Name("map"), [source, ast.Dict(keys, levels)], []):
            table = dict(zip(map(_literal, keys), map(_literal, levels), strict=True))
            codes, found = pd.factorize(_value(source, column))
            return np.asarray(_array([*map(table.get, found), None])[codes])
        case ast.Call(ast.Name("cut" | "map")):
            raise PdpReportError(
                'Write cut(x, [10, 20], ["low", "mid", "high"]) or map(x, {"a": 1, "b": 2}).'
            )
        case ast.Call(ast.Name(name), arguments, []):
            if name not in _FUNCTIONS:
                raise PdpReportError(f"There is no function {name!r}. {suggestion(name, _FUNCTIONS)}")
            return np.asarray(_called(name, list(map(number, arguments))))
    raise PdpReportError(
        f"A formula cannot hold {ast.unparse(node)!r:.60}. It has + - * / **, comparisons and functions."
    )


def _called(name: str, arguments: list[Cells]) -> Any:
    match name, arguments:
        case "round", [values]:
            return np.round(values)
        case "round", [values, digits]:
            return np.round(values * 10**digits) / 10**digits
        case "min" | "max", [_, _, *_]:
            return reduce(np.minimum if name == "min" else np.maximum, arguments)
        case "where", [test, yes, no]:
            return np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no))
        case _, [values] if name in _OF_ONE:
            return _OF_ONE[name](values)
    raise PdpReportError(f"It gives {name} the wrong number of arguments.")


def _literal(node: ast.expr | None) -> Value:
    match node:
        case ast.Constant(int() | float() | str() as constant):
            return constant
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as size)):
            return -size
    raise PdpReportError("The edges and levels of cut and map are plain numbers or text.")

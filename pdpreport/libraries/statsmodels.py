"""statsmodels results, fitted with a formula or on a table of numbers."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.errors import PdpReportError
from pdpreport.libraries.common.adapter import (
    Adapter,
    Expect,
    Library,
    descends_from,
    expect_each,
    expect_numbers,
)
from pdpreport.results.explanation import Link

# A column in a formula: Q("a name"), `a name`, or a bare name that is not an attribute or a call.
_COLUMN = r"""Q\(\s*"([^"]*)"\s*\)|Q\(\s*'([^']*)'\s*\)|`([^`]*)`|(?<![\w.])([^\W\d][\w.]*)(?![\w.]|\s*\()"""


def adapt(results: Any) -> Adapter:
    if not hasattr(results, "params") or not hasattr(results, "model"):
        raise PdpReportError(f"This {type(results).__name__} is not fitted. Give what its fit() returns.")
    model = results.model
    given = model._get_init_kwds()
    adapter = Adapter(
        results,
        f"statsmodels {type(model).__name__}",
        results.predict,
        link=_link(model),
        offset_keyword="offset" if "offset" in given else None,
        fitted_with=frozenset(key for key in ("offset", "exposure") if _was_given(model, key)),
    )
    adapter = (
        _with_formula(adapter, model) if getattr(model, "formula", None) else _with_design(adapter, model)
    )
    if adapter.link != "identity" or descends_from(model, "MultinomialModel"):
        adapter = replace(adapter, margin=partial(adapter.response, which="linear"))
    return _as_classifier(adapter, model)


def _was_given(model: Any, key: str) -> bool:
    values = getattr(model, key, None)
    return values is not None and bool(np.any(values))


def _link(model: Any) -> Link:
    if hasattr(model, "family"):
        link = model.family.link
        if descends_from(link, "Power") and link.power == 1:
            return "identity"
        return "log" if descends_from(link, "Log") else "other"  # the margin will show a logit
    if descends_from(model, "CountModel"):
        return "log"
    return "other" if descends_from(model, "DiscreteModel") else "identity"


def _with_formula(adapter: Adapter, model: Any) -> Adapter:
    training = getattr(model.data, "frame", None)
    if not isinstance(training, pd.DataFrame):
        return adapter
    terms = str(model.formula).partition("~")[2]
    named = _columns_in(terms)
    columns = tuple(name for name in training.columns if name in named)
    if not columns or re.search(r"(^|[\s+(])\.([\s+)-]|$)", terms):  # a dot stands for every other column
        outcome = _columns_in(str(model.formula).partition("~")[0])
        columns = tuple(name for name in training.columns if name not in outcome)
    encoded = {"".join(groups) for groups in re.findall(rf"\bC\(\s*(?:{_COLUMN})\s*[,)]", terms)}
    expects = [_as_fitted(training[name], name in encoded) for name in columns]
    expect = partial(expect_each, expects=expects)
    return replace(adapter, columns=columns, expect=expect, outcome=_outcome(model))


def _outcome(model: Any) -> str | None:
    """The left side of the formula, unless it is a plain column."""
    names = model.data.ynames
    if isinstance(names, str):
        return None if re.fullmatch(_COLUMN, names) or names in model.data.frame else names
    are_counts = len(names) == 2 and not names[0].endswith("]")  # successes and failures
    return f"{names[0]} / ({names[0]} + {names[1]})" if are_counts else None


def _columns_in(terms: str) -> set[str]:
    names = {"".join(groups) for groups in re.findall(_COLUMN, terms)}
    return names | {name.partition(".")[0] for name in names} | set(re.findall(r"(\w+)\.\w+\s*\(", terms))


def _as_fitted(column: pd.Series, is_encoded: bool) -> Expect:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Expect("category", tuple(column.cat.categories), coded=True, ordered=bool(column.cat.ordered))
    if is_encoded or column.dtype.kind in "Ob":
        return Expect("category", tuple(column.dropna().unique()))
    return Expect("number") if column.dtype.kind in "iuf" else Expect()


def _with_design(adapter: Adapter, model: Any) -> Adapter:
    """The model was given its columns as they are, perhaps after `add_constant`."""
    names = [str(name) for name in model.data.xnames or () if not str(name).startswith("inflate_")]
    names = names if model.exog is None else names[: np.shape(model.exog)[-1]]  # the rest are no columns
    if set(names) <= {"const"} or "tsa" in type(model).__module__.split("."):
        raise PdpReportError(f"This {type(model).__name__} does not predict a row from its own columns.")
    constant = names.index("const") if "const" in names else None
    is_named = any(not re.fullmatch(r"const|x\d+", name) for name in names) or isinstance(
        model.data.orig_exog, pd.DataFrame
    )
    predict = adapter.response

    def response(data: Any, **options: Any) -> Any:
        design = np.asarray(data, dtype=float)
        if constant is not None and design.shape[1] < len(names):
            design = np.insert(design, constant, 1.0, axis=1)
        return predict(design, **options)

    return replace(
        adapter,
        response=response,
        columns=tuple(names) if is_named else None,
        width=len(names),
        constant=constant,
        expect=expect_numbers,
    )


def _as_classifier(adapter: Adapter, model: Any) -> Adapter:
    if descends_from(model, "MultinomialModel"):
        return replace(
            adapter, quantity="probability", classes=tuple(map(_level, model._ynames_map.values()))
        )
    if hasattr(model, "labels") and hasattr(model, "k_levels"):  # an ordinal model
        return replace(adapter, quantity="probability", classes=tuple(model.labels), link="other")
    if not descends_from(model, "BinaryModel") and not descends_from(
        getattr(model, "family", None), "Binomial"
    ):
        return adapter
    names = model.data.ynames
    if isinstance(names, list) and all(name.endswith("]") for name in names):
        # A text target becomes two columns, and statsmodels predicts the first.
        def response(data: Any, **options: Any) -> Any:
            first = np.asarray(adapter.response(data, **options))
            return np.column_stack([first, 1 - first])

        classes = tuple(map(_level, names))
        link: Link = "logit" if type(model.family.link).__name__ == "Logit" else "other"
        return replace(
            adapter, response=response, margin=None, link=link, quantity="probability", classes=classes
        )
    are_shares = model.endog is not None and not np.isin(model.endog, (0, 1)).all()
    return adapter if are_shares else replace(adapter, quantity="probability", classes=(0, 1))


def _level(column: str) -> str:
    """The level in a design column's name, such as `species[Adelie]`."""
    return column.partition("[")[2][:-1] if column.endswith("]") else column


LIBRARY = Library(("statsmodels",), adapt, adapts_steps=False, mlflow_flavour="statsmodels")

"""statsmodels results, fitted with a formula or on a table of numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.base.spelling import level_key
from pdpreport.errors import PdpReportError
from pdpreport.libraries.common import links
from pdpreport.libraries.common.adapter import (
    MEAN,
    Adapter,
    Estimand,
    FormulaTarget,
    Library,
    descends_from,
    only_scales,
)
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Ensemble, followed_by, linear, require_separate_terms
from pdpreport.libraries.common.specs import ColumnSpec, named_specs, no_specs, number_between, number_specs
from pdpreport.results.explanation import Link

# A column in a formula: Q("a name"), `a name`, or a bare name that is not an attribute or a call.
_COLUMN = r"""Q\(\s*"([^"]*)"\s*\)|Q\(\s*'([^']*)'\s*\)|`([^`]*)`|(?<![\w.])([^\W\d][\w.]*)(?![\w.]|\s*\()"""


# The models whose prediction is a function of their design times their parameters, unless a family gives it.
_LINEAR: dict[str, InverseLink | None] = {
    **dict.fromkeys(("OLS", "WLS", "GLS", "RLM", "QuantReg", "MixedLM", "GLM", "GEE")),
    **dict.fromkeys(
        ("Poisson", "NegativeBinomial", "NegativeBinomialP", "GeneralizedPoisson"), links.exponential
    ),
    "Logit": links.logistic,
    "Probit": links.probit,
    "MNLogit": links.softmax,
}


def adapt(results: Any) -> Adapter:
    if not hasattr(results, "params") or not hasattr(results, "model"):
        raise PdpReportError(f"This {type(results).__name__} is not fitted. Give what its fit() returns.")
    model = results.model
    given, is_cox = model._get_init_kwds(), descends_from(model, "PHReg")
    estimand = Estimand("quantile", (float(results.q),)) if hasattr(results, "q") else MEAN
    is_mixed = hasattr(model, "group_labels") and hasattr(model, "exog_re")
    adapter = Adapter(
        results,
        f"statsmodels {type(model).__name__}",
        partial(_hazard_ratio, results) if is_cox else results.predict,
        link="log" if is_cox else _link(model),
        estimand=Estimand("hazard") if is_cox else estimand,
        offset_keyword="offset" if "offset" in given else None,
        fitted_with=frozenset(key for key in ("offset", "exposure") if _was_given(model, key)),
        offset_is_other_than=partial(_offset_is_other_than, model),
        grouped_by=partial(_is_random_effect, model) if is_mixed else None,
        drops_missing=True,
    )
    if hasattr(model, "smoother"):
        adapter = _with_smoother(adapter, model)
    elif formula := getattr(model, "formula", None):
        adapter = _with_formula(adapter, model, str(formula))
    else:
        adapter = _with_design(adapter, model, model.data.xnames or ())
    if (adapter.link != "identity" and not is_cox) or descends_from(model, "MultinomialModel"):
        adapter = replace(adapter, margin=partial(adapter.response, which="linear"))
    if type(model).__name__ in _LINEAR:
        adapter = replace(adapter, read_linear=partial(_read_linear, results, adapter.constant))
    return _as_classifier(adapter, model)


def _hazard_ratio(results: Any, data: Any, **options: Any) -> Any:
    return results.predict(exog=data, pred_type="hr", **options).predicted_values


def _read_linear(results: Any, constant: int | None) -> Ensemble:
    model, name = results.model, type(results.model).__name__
    formula = getattr(model.data, "model_spec", None) or getattr(model.data, "design_info", None)
    if formula is not None:
        require_separate_terms(
            [_columns_in(_term_code(term)) for term in formula.terms], model.data.frame.columns
        )

    def design(data: Any) -> Any:
        exog = data if formula is None else results._transform_predict_exog(data)[0]
        return _with_constant(exog, constant, width)

    def family_link(margins: Floats) -> None:
        margins[:] = model.family.link.inverse(margins)

    width = len(model.exog_names) if model.exog is None else np.shape(model.exog)[-1]
    link = family_link if hasattr(model, "family") and _link(model) != "identity" else _LINEAR[name]
    coefficients = np.asarray(results.params)[:width]
    if name == "MNLogit":  # the first class is the reference
        coefficients = np.insert(coefficients, 0, 0.0, axis=1)
    elif _has_text_target(model):
        first = linear(coefficients, 0.0, design, link)
        if type(model.family.link).__name__ == "Logit":
            return linear(-coefficients, 0.0, design, link)
        return followed_by(first, lambda shares: np.subtract(1, shares, out=shares))
    return linear(coefficients, 0.0, design, link)


def _term_code(term: Any) -> str:
    """Of patsy's terms or of formulaic's."""
    return " + ".join(
        getattr(factor, "code", None) or f"`{factor.expr}` + {factor.expr}" for factor in term.factors
    )


def _was_given(model: Any, key: str) -> bool:
    values = getattr(model, key, None)
    return values is not None and bool(np.any(values))


def _offset_is_other_than(model: Any, name: str) -> bool:
    training, rows = getattr(model.data, "frame", None), getattr(model.data, "row_labels", None)
    if not isinstance(training, pd.DataFrame) or name not in training or not training.index.is_unique:
        return False
    exposure = (training[name] if rows is None else training[name].loc[rows]).to_numpy(dtype=float)
    return not np.allclose(np.exp(np.asarray(model.offset, dtype=float)), exposure, rtol=1e-3)


def _is_random_effect(model: Any, column: pd.Series) -> bool:
    """A mixed model predicts from its fixed effects alone. It need not keep the name of its groups."""
    terms = [*(getattr(model.data, "exog_re_names", None) or ()), *getattr(model.exog_vc, "names", ())]
    terms += [name for group in getattr(model.exog_vc, "colnames", ()) for name in group[0]]
    groups, levels = set(map(level_key, model.group_labels)), set(map(level_key, column.dropna().unique()))
    is_named = column.name in {*terms, *_columns_in(" ".join(terms))}
    return is_named or 2 * len(groups & levels) >= max(len(groups), len(levels))


def _with_smoother(adapter: Adapter, model: Any) -> Adapter:
    """An additive model takes its smoothed columns apart from the others."""
    smoothed = _smoothed_columns(model)
    predict, formula = adapter.response, getattr(model, "formula_linear", None)
    if formula:
        adapter = _with_formula(adapter, model, str(formula))
    linear = tuple(map(str, adapter.columns or () if formula else model.data.xnames[: model.k_exog_linear]))
    if not formula and any(re.fullmatch(r"x\d+", name) for name in linear):
        raise _nameless(model)

    def response(data: pd.DataFrame, **options: Any) -> Any:
        exog = data if formula else data.assign(const=1.0)[list(linear)].to_numpy(dtype=float)
        return predict(exog if formula or linear else None, exog_smooth=data[smoothed], **options)

    columns = tuple(dict.fromkeys(name for name in (*linear, *smoothed) if formula or name != "const"))
    own = adapter.find_specs if formula else no_specs
    return replace(
        adapter,
        response=response,
        columns=columns,
        find_specs=lambda given: {**number_specs(given), **own(given)},
    )


def _smoothed_columns(model: Any) -> list[str]:
    names = list(map(str, model.smoother.variable_names))
    training = pd.DataFrame(getattr(model.data, "frame", None))
    for at, name in enumerate(names):
        if re.fullmatch(r"x\d+", name) and name not in training:
            values = np.asarray(model.smoother.x)[:, at]
            same = [column for column in training if np.array_equal(training[column], values)]
            if len(same) != 1:
                raise _nameless(model)
            names[at] = same[0]
    return names


def _nameless(model: Any) -> PdpReportError:
    return PdpReportError(
        f"This {type(model).__name__} was fitted on arrays, so its columns cannot be told apart. "
        "Fit it and its smoother on DataFrames, or give a function from a DataFrame to its predictions."
    )


def _link(model: Any) -> Link:
    if hasattr(model, "family"):
        link = model.family.link
        if descends_from(link, "Power") and link.power == 1:
            return "identity"
        return "log" if descends_from(link, "Log") else "other"  # the margin will show a logit
    if descends_from(model, "CountModel"):
        return "log"
    return "other" if descends_from(model, "DiscreteModel") else "identity"


def _with_formula(adapter: Adapter, model: Any, formula: str) -> Adapter:
    training = getattr(model.data, "frame", None)
    if not isinstance(training, pd.DataFrame):
        return adapter
    terms = formula.partition("~")[2]
    named = _columns_in(terms)
    columns = tuple(name for name in training.columns if name in named)
    has_dot = re.search(r"(^|[\s+(])\.([\s+)-]|$)", terms)  # which stands for every other column
    if has_dot or (not columns and not hasattr(model, "smoother")):
        outcome = _columns_in(formula.partition("~")[0])
        columns = tuple(name for name in training.columns if name not in outcome)
    encoded = {"".join(groups) for groups in re.findall(rf"\bC\(\s*(?:{_COLUMN})\s*[,)]", terms)}
    specs = [_as_fitted(training[name], name in encoded) for name in columns]
    find_specs = partial(named_specs, specs=specs)
    return replace(adapter, columns=columns, find_specs=find_specs, formula_target=_formula_target(model))


def _formula_target(model: Any) -> FormulaTarget | None:
    """The left side of the formula, unless it is a plain column."""
    names, training = model.data.ynames, model.data.frame
    if not isinstance(names, str):
        are_counts = len(names) == 2 and not names[0].endswith("]")  # successes and failures
        return FormulaTarget(f"{names[0]} / ({names[0]} + {names[1]})", True) if are_counts else None
    if re.fullmatch(_COLUMN, names) or names in training:
        return None
    outcome, parts = (
        FormulaTarget(names, only_scales(names)),
        _columns_in(names).intersection(training.columns),
    )
    if model.endog is None or len(parts) != 1 or (plain := training[parts.pop()]).dtype.kind not in "iuf":
        return outcome
    low, middle, high = map(float, np.percentile(model.endog, [5, 50, 95]))
    return replace(outcome, fitted=(low, middle, high), plain=float(plain.median()))


def _columns_in(terms: str) -> set[str]:
    names = {"".join(groups) for groups in re.findall(_COLUMN, terms)}
    return names | {name.partition(".")[0] for name in names} | set(re.findall(r"(\w+)\.\w+\s*\(", terms))


def _as_fitted(column: pd.Series, is_encoded: bool) -> ColumnSpec:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return ColumnSpec(
            "category", tuple(column.cat.categories), coded=True, ordered=bool(column.cat.ordered)
        )
    if is_encoded or column.dtype.kind in "Ob":
        return ColumnSpec("category", tuple(column.dropna().unique()))
    return number_between(column.min(), column.max()) if column.dtype.kind in "iuf" else ColumnSpec()


def _with_design(adapter: Adapter, model: Any, design: Sequence[Any]) -> Adapter:
    """The model was given its columns as they are, perhaps after `add_constant`."""
    names = [str(name) for name in design if not str(name).startswith("inflate_")]
    names = names if model.exog is None else names[: np.shape(model.exog)[-1]]  # the rest are no columns
    if set(names) <= {"const"} or "tsa" in type(model).__module__.split("."):
        raise PdpReportError(f"This {type(model).__name__} does not predict a row from its own columns.")
    constant = names.index("const") if "const" in names else None
    is_named = any(not re.fullmatch(r"const|x\d+", name) for name in names) or isinstance(
        model.data.orig_exog, pd.DataFrame
    )
    predict = adapter.response

    def response(data: Any, **options: Any) -> Any:
        return predict(_with_constant(data, constant, len(names)), **options)

    return replace(
        adapter,
        response=response,
        columns=tuple(names) if is_named else None,
        width=len(names),
        constant=constant,
        find_specs=number_specs,
    )


def _with_constant(data: Any, position: int | None, width: int) -> Floats:
    matrix = np.asarray(data, dtype=float)
    return matrix if position is None or matrix.shape[1] >= width else np.insert(matrix, position, 1, axis=1)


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
    if _has_text_target(model):

        def response(data: Any, **options: Any) -> Any:
            first = np.asarray(adapter.response(data, **options))
            return np.column_stack([first, 1 - first])

        classes = tuple(map(_level, model.data.ynames))
        link: Link = "logit" if type(model.family.link).__name__ == "Logit" else "other"
        return replace(
            adapter, response=response, margin=None, link=link, quantity="probability", classes=classes
        )
    are_shares = model.endog is not None and not np.isin(model.endog, (0, 1)).all()
    return adapter if are_shares else replace(adapter, quantity="probability", classes=(0, 1))


def _has_text_target(model: Any) -> bool:
    """It becomes two columns, and statsmodels predicts the first."""
    return isinstance(model.data.ynames, list) and all(name.endswith("]") for name in model.data.ynames)


def _level(column: str) -> str:
    """The level in a design column's name, such as `species[Adelie]`."""
    return column.partition("[")[2][:-1] if column.endswith("]") else column


LIBRARY = Library(("statsmodels",), adapt, adapts_steps=False, mlflow_flavour="statsmodels")

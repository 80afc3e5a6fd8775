"""glum's generalised linear models, fitted on a table or with a formula."""

import re
from functools import partial
from typing import Any

import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.libraries.common.adapter import (
    Adapter,
    FormulaTarget,
    Library,
    if_own_class,
    not_fitted,
    only_scales,
)
from pdpreport.libraries.common.readable import Ensemble, linear, require_separate_terms
from pdpreport.libraries.common.specs import ColumnSpec, Signs, named_specs, number_specs, signs_of


def adapt(model: Any) -> Adapter:
    if not hasattr(model, "coef_"):
        raise not_fitted(model)
    specs = _from_formula(model) if hasattr(model, "X_model_spec_") else _from_table(model)
    return Adapter(
        model,
        f"glum {type(model).__name__}",
        model.predict,
        model.linear_predictor,
        # As for a function, class_names tells the probability of a class from a share.
        quantity=None if type(model.family_instance).__name__ == "BinomialDistribution" else "value",
        columns=tuple(specs) or None,
        width=len(specs) or model.n_features_in_,
        find_specs=partial(named_specs, specs=list(specs.values())) if specs else number_specs,
        monotone=_signs(model, list(specs)),
        formula_target=_formula_target(model),
        offset_keyword="offset",
        read_linear=if_own_class(model, "glum", _read_linear),
    )


def _signs(model: Any, names: list[str]) -> Signs:
    declared = getattr(model, "monotonic_constraints", None) or {}
    return signs_of({name: 1 if way == "increasing" else -1 for name, way in declared.items()}, names)


def _formula_target(model: Any) -> FormulaTarget | None:
    spec = getattr(model, "y_model_spec_", None)
    if spec is None or (name := str(spec.column_names[0])) in spec.variables_by_source.get("data", ()):
        return None
    return FormulaTarget(name, only_scales(name))


def _read_linear(model: Any) -> Ensemble:
    if spec := getattr(model, "X_model_spec_", None):
        require_separate_terms(
            [set(map(str, variables)) for variables in spec.term_variables.values()],
            map(str, spec.variables_by_source["data"]),
        )

    def design(data: Any) -> Any:
        return model._convert_from_df(data).toarray() if isinstance(data, pd.DataFrame) else data

    def inverse_link(margins: Floats) -> None:
        margins[:] = model.link_instance.inverse(margins.ravel()).reshape(margins.shape)

    is_identity = type(model.link_instance).__name__ == "IdentityLink"
    return linear(model.coef_, model.intercept_, design, None if is_identity else inverse_link)


def _from_table(model: Any) -> dict[str, ColumnSpec]:
    dtypes = vars(model).get("_feature_dtypes_") or vars(model).get("feature_dtypes_") or {}
    levels = getattr(model, "categorical_levels_", None) or {
        name: dtype.categories for name, dtype in dtypes.items() if hasattr(dtype, "categories")
    }
    return {
        str(name): ColumnSpec("category", _as_typed(levels[name], dtype), coded=True)
        if name in levels
        else ColumnSpec("number")
        for name, dtype in dtypes.items()
    }


def _as_typed(levels: Any, dtype: Any) -> tuple[Any, ...]:
    return tuple(getattr(dtype, "categories", levels))


def _from_formula(model: Any) -> dict[str, ColumnSpec]:
    spec = model.X_model_spec_
    levels = {
        re.sub(r"C\(\s*`?(.*?)`?\s*(,.*)?\)", r"\1", factor): state["categories"]
        for factor, (_, state) in spec.encoder_state.items()
        if "categories" in state
    }
    return {
        name: ColumnSpec("category", tuple(levels[name]), coded=True) if name in levels else ColumnSpec()
        for name in sorted(map(str, spec.variables_by_source["data"]))
    }


LIBRARY = Library(("glum",), adapt)

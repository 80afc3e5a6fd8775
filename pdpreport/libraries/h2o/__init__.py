"""H2O's models and MOJOs. They predict in a cluster, to which each batch of rows is sent."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from pdpreport.errors import PdpReportError
from pdpreport.libraries.common.adapter import MEAN, MEDIAN, UNKNOWN, Adapter, Estimand, Library, not_fitted
from pdpreport.libraries.common.specs import Columns, ColumnSpec, ColumnSpecs, Signs, named_specs, signs_of
from pdpreport.libraries.h2o.connection import as_pandas, load, predictions

_BATCH_ROWS = 500_000  # a call takes half a second, however few rows it has
_CLASSIFIERS = ("Binomial", "Multinomial", "Ordinal")
_LOG_LINKS = ("log", "poisson", "gamma", "tweedie")


@dataclass(frozen=True)
class _Remote:
    """Stands for a model that lives in a cluster, and so can be neither copied nor fingerprinted."""

    model: Any

    def __reduce__(self) -> Any:
        raise TypeError("an H2O model cannot leave its cluster")


def adapt(given: Any) -> Adapter:
    model = getattr(given, "leader", given)  # of an AutoML run
    if not getattr(model, "_model_json", None):
        raise not_fitted(given)
    output, algorithm, stated = model._model_json["output"], model._model_json["algo"], model.actual_params
    if output["model_category"] not in (*_CLASSIFIERS, "Regression"):
        raise PdpReportError(
            f"This H2O model ({output['model_category']}) is no classifier or regressor. "
            "Give a function from a DataFrame to the number that should be explained."
        )
    roles = {role: _name(stated.get(f"{role}_column")) for role in ("response", "offset", "weights", "fold")}
    domains = dict(zip(output["names"], output["domains"], strict=True))
    # A model that encodes its categories itself has the encoded columns under "names".
    names = tuple(name for name in output.get("original_names") or domains if name not in roles.values())
    classes = tuple(output["domains"][-1]) if output["model_category"] in _CLASSIFIERS else ()
    is_log = stated.get("link", stated.get("distribution")) in _LOG_LINKS
    return Adapter(
        _Remote(model),
        "H2O MOJO"
        if algorithm == "generic"
        else f"H2O {algorithm.upper() if len(algorithm) < 4 else algorithm}",
        partial(_predict, model, roles["offset"], len(classes)),
        quantity="probability" if classes else "value",
        link="other" if classes else "log" if is_log else "identity",
        estimand=_estimand(stated),
        classes=classes,
        threshold=output.get("default_threshold"),
        decide=partial(_decide, model, roles["offset"]),
        columns=names,
        width=len(names),
        find_specs=partial(_find_specs, [domains.get(name) for name in names]),
        monotone=_signs(stated, names),
        offset_keyword="offset" if roles["offset"] else None,
        fitted_with=frozenset(["offset"] if roles["offset"] else []),
        is_deterministic=True,
        batch_rows=_BATCH_ROWS,
    )


def _estimand(stated: dict[str, Any]) -> Estimand:
    distribution = stated.get("distribution")
    if distribution == "quantile":
        return Estimand("quantile", (float(stated["quantile_alpha"]),))
    return {"laplace": MEDIAN, "custom": UNKNOWN}.get(str(distribution), MEAN)


def _signs(stated: dict[str, Any], names: tuple[str, ...]) -> Signs:
    """A MOJO keeps an empty entry for each constraint."""
    entries = stated.get("monotone_constraints") or ()
    return signs_of({entry["key"]: entry["value"] for entry in entries if "key" in entry}, names)


def _name(column: Any) -> str | None:
    name: str | None = column.get("column_name") if isinstance(column, dict) else column
    return name


def _find_specs(domains: list[Any], columns: Columns) -> ColumnSpecs:
    """A MOJO does not say which of its numbers are times."""

    def of_column(levels: Any, column: pd.Series | None) -> ColumnSpec:
        if levels or column is None:
            return ColumnSpec("category", tuple(levels or ()))
        are_dates = column.iloc[:1000].astype(str).str.match(r"\s*\d{1,4}([-/. ])\w{1,9}\1\d").any()
        return ColumnSpec() if are_dates else ColumnSpec("number")

    return named_specs(columns, list(map(of_column, domains, columns)))


def _decide(model: Any, offset_column: str | None, rows: Any) -> Any:
    return predictions(model, rows.assign(**{offset_column: 0.0}) if offset_column else rows).iloc[:, 0]


def _predict(model: Any, offset_column: str | None, classes: int, rows: Any, offset: Any = 0.0) -> Any:
    answer = predictions(model, rows.assign(**{offset_column: offset}) if offset_column else rows)
    # A classifier gives its label, then the probabilities, and then perhaps calibrated ones.
    calibrated = answer.filter(regex="^cal_p")
    numbers = (
        calibrated if calibrated.size else answer.iloc[:, 1 : classes + 1] if classes else answer.iloc[:, :1]
    )
    return numbers.to_numpy(dtype=float)


LIBRARY = Library(("h2o",), adapt, load, as_pandas=as_pandas)

"""What is known of a model before it has seen the table."""

import importlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.config.settings import Task
from pdpreport.errors import PdpReportError
from pdpreport.libraries.common.readable import Ensemble, Reader
from pdpreport.libraries.common.specs import Columns, ColumnSpecs, Signs, no_specs
from pdpreport.results.explanation import Link, Quantity
from pdpreport.results.pieces import Notice

_PACKAGES = {"sklearn": "scikit-learn", "yaml": "pyyaml", "imblearn": "imbalanced-learn"}


@dataclass(frozen=True)
class FormulaTarget:
    name: str  # as in the formula: "np.log(price)"
    keeps_ratios: bool  # it only multiplies or divides, so that its zero is the target's
    fitted: tuple[float, float, float] | None = None  # its 5th, 50th and 95th percentile in training
    plain: float | None = None  # the median of the one column that it is made of

    def is_given_plain(self, target: Floats, name: object) -> bool:
        """Whether a target holds the column from before the formula. Its values tell more than its name."""
        if self.fitted and self.plain is not None and not self.fitted[0] <= self.plain <= self.fitted[2]:
            middle = np.nanmedian(target)
            return not self.fitted[0] <= middle <= self.fitted[2] and bool(
                (middle > self.fitted[1]) == (self.plain > self.fitted[1])
            )
        return isinstance(name, str) and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.name))


def only_scales(code: str) -> bool:
    bare = re.sub(r"""Q\(\s*("[^"]*"|'[^']*')\s*\)|`[^`]*`|\bI(?=\()|\.astype\(\w+\)|(?<=\d)e-""", " ", code)
    return not re.search(r"\w\(|\*\*|[-+^]|\b[\d.]+\s*/", bare)


@dataclass(frozen=True)
class Estimand:
    """What a model's loss makes of its prediction."""

    task: Task = "mean"
    levels: tuple[float, ...] = ()  # of quantiles: one for all outputs, or one for each


MEAN, MEDIAN, UNKNOWN = Estimand(), Estimand("quantile", (0.5,)), Estimand("unknown")


@dataclass(frozen=True)
class Adapter:
    fitted: object
    description: str
    response: Callable[..., Any]
    margin: Callable[..., Any] | None = None  # trusted only once a known link leads from it to the response
    quantity: Quantity | None = "value"  # None when the model does not say what its numbers are
    link: Link = "identity"  # where there is no margin to measure it by
    estimand: Estimand = MEAN  # of a model that predicts values
    classes: tuple[Any, ...] = ()
    threshold: float | None = None  # above which it says that it picks the second of two classes
    decide: Callable[[Any], Any] | None = None  # may give each row's class, and so bear the threshold out
    heads: tuple[tuple[int, Any], ...] = ()  # each output's target and class, if there are several targets
    gives_variance: bool = False  # as a second output
    # Given rows as the model takes them, the adapter that its answers bear out.
    confirm: Callable[["Adapter", Any], "Adapter"] | None = None
    columns: tuple[str, ...] | None = None
    inner_columns: tuple[str, ...] = ()  # of a model inside an unknown wrapper, which may hand them on
    width: int | None = None  # of a model that stores no column names
    constant: int | None = None  # position of a column of ones, which `response` adds if it is absent
    takes_arrays: bool = False  # although its columns have names
    unused: frozenset[int] = frozenset()  # positions of the columns that it drops unread
    find_specs: Callable[[Columns], ColumnSpecs] = no_specs
    monotone: Signs = field(default_factory=dict)  # for the prediction, or the second of two classes
    formula_target: FormulaTarget | None = None  # where it predicts a formula of the target column
    is_logarithm: bool = False  # its own prediction is the log of what it was fitted to
    offset_keyword: str | None = None  # under which `response` and `margin` take an offset
    fitted_with: frozenset[Literal["offset", "exposure"]] = frozenset()
    shows_offset: Callable[[], bool] = lambda: False  # whether a booster's first tree started from one
    # Whether the training offset is known not to have been the log of the named column.
    offset_is_other_than: Callable[[str], bool] = lambda name: False
    grouped_by: Callable[[pd.Series], bool] | None = None  # whether the fit, not `response`, used a column
    drops_missing: bool = False  # it was fitted without incomplete rows, and gives NaN for them
    whole: Any = None  # the object as it was given, where `fitted` is a part of it
    is_deterministic: bool = False  # it is known to predict each row by itself, and alike each time
    batch_rows: int | None = None  # for a model whose every call costs much
    notices: tuple[Notice, ...] = ()
    read_trees: Reader | None = None  # None for a model that holds no trees
    read_linear: Reader | None = None  # for one that has coefficients alone

    @property
    def takes_any_columns(self) -> bool:
        return self.columns is None and self.width is None


@dataclass(frozen=True)
class Library:
    """An entry imports its library only once it has a model or a file from it."""

    packages: tuple[str, ...]  # a model is from the library if its class or a base is from one of these
    adapt: Callable[[Any], Adapter]
    # Given a file and its first bytes, the model; None if the format is not this library's own.
    load: Callable[[Path, bytes], Any] = lambda path, start: None
    takes: Callable[[Any], bool] = lambda model: True  # of the packages' models; others go by their interface
    as_pandas: Callable[[Any], pd.DataFrame] | None = None  # for its own kind of table
    adapts_steps: bool = True  # in a scikit-learn pipeline too, its estimators are left to this entry
    has_own_threads: bool = False  # it keeps the cores busy by itself
    skops_types: tuple[str, ...] = ()  # patterns: what its models hold besides the types that skops trusts
    mlflow_flavour: str | None = None


def stored_names(names: Sequence[Any] | None, placeholder: str) -> tuple[str, ...] | None:
    """A model's column names, unless they are the ones that its library makes up for an array."""
    if names is None or all(name == placeholder.format(position) for position, name in enumerate(names)):
        return None
    return tuple(map(str, names))


def packages_of(model: object) -> set[str]:
    """The packages that a model's class and its bases come from, found without importing any."""
    return {base.__module__.partition(".")[0] for base in type(model).__mro__}


def not_fitted(model: Any) -> PdpReportError:
    return PdpReportError(f"This {type(model).__name__} is not fitted. Fit it first.")


def class_name(thing: object) -> tuple[str, str]:
    """Its package and its exact class: a subclass may behave in any way."""
    return type(thing).__module__.partition(".")[0], type(thing).__name__


def if_own_class(
    model: object, package: str, read: Callable[[Any], Ensemble]
) -> Callable[[], Ensemble] | None:
    return partial(read, model) if class_name(model)[0] == package and predicts_as(model, package) else None


def predicts_as(model: object, *packages: str) -> bool:
    """Whether every way in which it predicts is the code of one of these packages."""
    methods = ("predict", "predict_proba", "decision_function")
    owners = (next((base for base in type(model).__mro__ if name in vars(base)), None) for name in methods)
    return not any(name in getattr(model, "__dict__", ()) for name in methods) and all(
        owner.__module__.partition(".")[0] in packages for owner in owners if owner
    )


def descends_from(thing: object, name: str) -> bool:
    return any(base.__name__ == name for base in type(thing).__mro__)


def require(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        missing = package_of(error.name or module)
        raise PdpReportError(f"{purpose} need {missing}. Install it with: pip install {missing}") from None


def package_of(module: str) -> str:
    top = module.partition(".")[0]
    return _PACKAGES.get(top, top)

"""Fit the learner again on some of the rows. The user's own model is never touched."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.spelling import level_key, name_finder
from pdpreport.config.settings import Scale
from pdpreport.errors import PdpReportError, quoted
from pdpreport.inputs.assemble import Assembly
from pdpreport.inputs.calling.feed import Feed, as_matrix, asked
from pdpreport.inputs.calling.model_input import kept_rows
from pdpreport.inputs.calling.outputs import Outputs
from pdpreport.inputs.calling.predictor import make_predictor
from pdpreport.inputs.calling.probing import probe_rows
from pdpreport.inputs.joining import Joined
from pdpreport.inputs.problem import Predictor, Refitter
from pdpreport.inputs.roles.exposure import Adjustment
from pdpreport.inputs.roles.given import Role
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.dispatch import adapt

Fitting = Callable[[Any, Any, Any], Any]
_FEWEST_ROWS = 20
_REMEDY = "Give fit, a function from X, y and weights to a new fitted model."


@dataclass(frozen=True)
class _Refit:
    fit: Fitting | None
    model: Any
    frame: pd.DataFrame
    beside: pd.DataFrame  # the exposure and the offset, where the model does not read them
    y: Any
    weights: Floats | None
    feed: Feed
    outputs: Outputs
    adjustment: Adjustment
    scale: Scale
    classes: tuple[Any, ...]

    def __call__(self, rows: Indices, seed: int) -> Predictor:
        X, y = self.feed(self.frame.take(rows)), self.y.take(rows).reset_index(drop=True)
        weights = None if self.weights is None else self.weights[rows]
        if self.fit is None:
            fitted = _cloned_and_fitted(self.model, X, y, weights, seed)
        else:
            if isinstance(X, pd.DataFrame):
                X = X.assign(**dict(self.beside.take(rows).reset_index(drop=True).items()))
            fitted = asked(self.fit, X, y, weights)
        if fitted is self.model:
            raise PdpReportError(
                "It gave the report's own model, which it may have changed. It must make a new one."
            )
        return make_predictor(
            self._like_the_model(adapt(fitted)),
            self.feed,
            self.outputs,
            self.adjustment,
            self.scale,
            probe_rows(self.frame),
        )

    def _like_the_model(self, adapter: Adapter) -> Adapter:
        if (
            adapter.classes
            and self.classes
            and list(map(level_key, adapter.classes)) != list(map(level_key, self.classes))
        ):
            raise PdpReportError(
                f"Its classes are {quoted(adapter.classes)}, and not {quoted(self.classes)}."
            )
        adapter = (
            asked(adapter.settle, adapter, self.feed(probe_rows(self.frame))) if adapter.settle else adapter
        )
        own = list(map(name_finder(map(str, self.feed.names.values())), adapter.columns or ()))
        if own and None not in own and own != list(self.feed.names.values()) and self.feed.form == "frame":
            response, margin = (
                partial(_on_columns, own, adapter.response),
                adapter.margin and partial(_on_columns, own, adapter.margin),
            )
            adapter = replace(adapter, response=response, margin=margin, read_trees=None, read_linear=None)
        if (
            len(adapter.classes) == 2 and len(self.outputs.labels) == 1
        ):  # the model is a function that gives the second
            adapter = replace(
                adapter,
                response=partial(_second_class, adapter.response),
                margin=None,
                read_trees=None,
                read_linear=None,
            )
        return adapter


def make_refitter(main: Assembly, fit: Fitting | None) -> Refitter:
    problem, joined = main.problem, main.joined
    # A search is run again, since the choice of its settings is part of the learner.
    model = joined.adapter.fitted if joined.adapter.whole is None else joined.adapter.whole
    if problem.actual is None:
        raise PdpReportError("Refits need the target. Give it, or leave refits out.")
    known = np.flatnonzero(~np.isnan(problem.actual).any(axis=1))
    if len(known) < _FEWEST_ROWS:
        raise PdpReportError(
            f"Refits need at least {_FEWEST_ROWS} rows that have a target, not {len(known)}."
        )
    if fit is not None and not callable(fit):
        raise PdpReportError(f"fit cannot be a {type(fit).__name__}. {_REMEDY}")

    def values(role: Role) -> pd.Series:
        return kept_rows(role.values, joined.weighting).rename(role.name)

    roles, classes = joined.roles, joined.adapter.classes
    y = pd.concat(map(values, roles.targets), axis=1) if roles.targets[1:] else values(roles.targets[0])
    if classes:  # in the model's own spelling
        y = pd.Series(classes, name=y.name).take(problem.actual.argmax(axis=1))
    weights = values(roles.weight).to_numpy(dtype=float) if roles.weight else None
    if fit is None:
        _check_cloneable(model, joined)
        if roles.exposure and not joined.adjustment.divisor:  # a model of rates
            y, weights = pd.Series(problem.actual[:, 0], name=y.name), problem.weights
    beside = {
        role.name: values(role)
        for role in (roles.exposure, roles.offset)
        if role and role.column not in joined.read.names
    }
    parts = main.feed, joined.outputs, joined.adjustment, main.settings.scale, classes
    return Refitter(
        _Refit(
            fit, model, problem.frame, pd.DataFrame(beside, index=problem.frame.index), y, weights, *parts
        ),
        known,
        fit is None,
    )


def _check_cloneable(model: Any, joined: Joined) -> None:
    from sklearn.base import clone

    if joined.adjustment.offset:
        raise PdpReportError(f"A model with an offset cannot be refitted by cloning it. {_REMEDY}")
    try:
        can_fit = hasattr(clone(model), "fit")
    except Exception:
        can_fit = False
    if not can_fit:
        raise PdpReportError(f"This {joined.adapter.description} cannot be cloned to refit it. {_REMEDY}")


def _cloned_and_fitted(model: Any, X: Any, y: Any, weights: Floats | None, seed: int) -> Any:
    from sklearn.base import clone

    copy = last = clone(model)
    unseeded = [
        key for key, value in copy.get_params().items() if key.endswith("random_state") and value is None
    ]
    copy.set_params(**dict.fromkeys(unseeded, seed))
    steps = []
    while hasattr(last, "steps"):
        name, last = last.steps[-1]
        steps.append(name)
    copy.fit(X, y, **{} if weights is None else {"__".join([*steps, "sample_weight"]): weights})
    return copy


def _on_columns(names: list[Any], method: Callable[..., Any], data: pd.DataFrame, **options: Any) -> Any:
    return method(data[names], **options)


def _second_class(method: Callable[..., Any], data: Any, **options: Any) -> Any:
    return as_matrix(method(data, **options), data.shape[0])[:, -1]

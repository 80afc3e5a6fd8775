"""Fit the learner again on some of the rows. The user's own model is never touched."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, starmap
from typing import Any

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.base.spelling import level_key, name_finder
from pdpreport.config.settings import Scale
from pdpreport.errors import PdpReportError, cause, quoted
from pdpreport.inputs.assemble import Assembly
from pdpreport.inputs.binding import Binding
from pdpreport.inputs.calling import InputEncoder, as_matrix, call_model, confirmed_on, probe_rows
from pdpreport.inputs.comparisons.cloning import fit_clone, frozen_part, unfitted_copy
from pdpreport.inputs.comparisons.quiet import leaving_no_logs, quietly
from pdpreport.inputs.exposure import Adjustment
from pdpreport.inputs.outputs import Outputs
from pdpreport.inputs.predictor import make_predictor
from pdpreport.inputs.problem import Predictor, Problem, Refitter
from pdpreport.inputs.roles import Role
from pdpreport.libraries.common.adapter import Adapter
from pdpreport.libraries.common.dispatch import adapt

Fitting = Callable[[Any, Any, Any], Any]
_FEWEST_ROWS = 20
_TRIAL_ROWS = 2000
_MOST_TRIALS = 6
_SAME = 0.01  # of the predictions' standard deviation: what rounding and a solver's tolerance may leave
_SLACK = 1.5  # times the largest distance between clones with other seeds and row orders
REMEDY = "Give fit, a function from X, y and weights to a new fitted model."


@dataclass(frozen=True)
class _Refit:
    fit: Fitting | None
    model: Any
    frame: pd.DataFrame
    extra_columns: pd.DataFrame  # the exposure and the offset, where the model does not read them
    y: Any
    weights: Floats | None
    encoder: InputEncoder
    outputs: Outputs
    adjustment: Adjustment
    scale: Scale
    classes: tuple[Any, ...]
    reseeds: bool = False  # a clone takes the seed even where the model has its own

    def __call__(self, rows: Indices, seed: int) -> Predictor:
        X, y = self.encoder(self.frame.take(rows)), self.y.take(rows).reset_index(drop=True)
        weights = None if self.weights is None else self.weights[rows]
        if self.fit is None:
            fitted = fit_clone(self.model, X, y, weights, seed, self.reseeds)
        else:
            if isinstance(X, pd.DataFrame):
                X = X.assign(**dict(self.extra_columns.take(rows).reset_index(drop=True).items()))
            fitted = call_model(self.fit, X, y, weights)
        if fitted is self.model:
            raise PdpReportError(
                "It gave the report's own model, which it may have changed. It must make a new one."
            )
        adapter = self._like_the_model(adapt(fitted))
        return make_predictor(adapter, self.encoder, self.outputs, self.adjustment, self.scale, self.frame)

    def _like_the_model(self, adapter: Adapter) -> Adapter:
        own, expected = (list(map(level_key, classes)) for classes in (adapter.classes, self.classes))
        if own and expected and own != expected:
            raise PdpReportError(
                f"Its classes are {quoted(adapter.classes)}, and not {quoted(self.classes)}."
            )
        adapter = confirmed_on(adapter, self.encoder, probe_rows(self.frame))
        given = list(self.encoder.names.values())
        taken = list(map(name_finder(map(str, given)), adapter.columns or ()))
        if taken and None not in taken and taken != given and self.encoder.form == "frame":
            margin = adapter.margin and partial(_on_columns, taken, adapter.margin)
            adapter = _only_called(adapter, partial(_on_columns, taken, adapter.response), margin)
        if len(adapter.classes) == 2 and len(self.outputs.labels) == 1:  # the model gives the second alone
            adapter = _only_called(adapter, partial(_second_class, adapter.response), None)
        return adapter


def make_refitter(main: Assembly, fit: Fitting | None) -> Refitter:
    problem, binding = main.problem, main.binding
    # A search is run again, since the choice of its settings is part of the learner.
    model = binding.adapter.fitted if binding.adapter.whole is None else binding.adapter.whole
    if problem.actual is None:
        raise PdpReportError("Refits need the target. Give it, or leave refits out.")
    known = np.flatnonzero(~np.isnan(problem.actual).any(axis=1))
    if len(known) < _FEWEST_ROWS:
        raise PdpReportError(
            f"Refits need at least {_FEWEST_ROWS} rows that have a target, not {len(known)}."
        )
    if fit is not None and not callable(fit):
        raise PdpReportError(f"fit cannot be a {type(fit).__name__}. {REMEDY}")

    def values(role: Role) -> pd.Series:
        return binding.inputs.weighting.select(role.values).rename(role.name)

    roles, classes = binding.roles, binding.adapter.classes
    y = pd.concat(map(values, roles.targets), axis=1) if roles.targets[1:] else values(roles.targets[0])
    if classes:  # in the model's own spelling
        y = pd.Series(classes, name=y.name).take(problem.actual.argmax(axis=1))
    weights = values(roles.weight).to_numpy(dtype=float) if roles.weight else None
    extra_columns = {
        role.name: values(role)
        for role in (roles.exposure, roles.offset)
        if role and role.column not in binding.inputs.names
    }
    parts = main.encoder, binding.outputs, binding.adjustment, main.settings.scale, classes
    refit = _Refit(
        fit, model, problem.frame, pd.DataFrame(extra_columns, index=problem.frame.index), y, weights, *parts
    )
    if fit is not None:
        return Refitter(refit, known, is_cloned=False)
    _check_cloneable(model, binding)
    if roles.exposure and not binding.adjustment.divisor:  # a model of rates
        refit = replace(refit, y=pd.Series(problem.actual[:, 0], name=y.name), weights=problem.weights)
    with quietly(), leaving_no_logs():
        return Refitter(_validated(refit, known, main), known, is_cloned=True)


def _check_cloneable(model: Any, binding: Binding) -> None:
    if binding.adjustment.offset:
        raise PdpReportError(f"A model with an offset cannot be refitted by cloning it. {REMEDY}")
    if (copy := unfitted_copy(model)) is None:
        raise PdpReportError(f"This {binding.adapter.description} cannot be cloned to refit it. {REMEDY}")
    if (frozen := frozen_part(copy)) is not None:
        raise PdpReportError(
            f"The model's {type(frozen).__name__} is frozen or prefit, so a clone would not fit it again, "
            f"and the band would be too narrow. {REMEDY}"
        )


def _validated(refit: _Refit, known: Indices, main: Assembly) -> _Refit:
    """The way of fitting a clone that gives the model back. A clone lacks all that was told to `fit`."""
    random = np.random.default_rng(main.settings.seed)
    rows = _trial_rows(main.problem, random)
    own = main.problem.predictor.response(rows)

    def answer(way: _Refit, order: Indices) -> Floats:
        return way(order, int(random.integers(2**31))).response(rows)

    # The report's weights need not be those that the model was fitted with.
    ways = [refit] if refit.weights is None else [refit, replace(refit, weights=None)]
    least, tried, failures = _SAME * _distance(own, np.nanmean(own, axis=0)), [], []
    for way in ways:
        try:
            tried.append((way, answer(way, known)))
        except Exception as error:
            failures.append(error)
        if tried and _distance(own, tried[-1][1]) <= least:
            return way
    try:
        if not tried:
            raise failures[0]
        way, first = min(tried, key=lambda trial: _distance(own, trial[1]))
        answers = [first]
        while len(answers) < _MOST_TRIALS:
            answers.append(answer(replace(way, reseeds=True), random.permutation(known)))
            noise = max(starmap(_distance, combinations(answers, 2)))
            if min(_distance(own, other) for other in answers) <= max(least, _SLACK * noise):
                return way
    except Exception as error:
        raise PdpReportError(
            f"A clone of the model cannot be fitted on the table. {cause(error)} {REMEDY}"
        ) from error
    raise _another_learner(main.settings.data_role)


def _trial_rows(problem: Problem, random: np.random.Generator) -> pd.DataFrame:
    """Each has one feature from another row, as in a curve. On real rows, all overfitted models agree."""
    frame, count = problem.frame, len(problem.features)
    own, other = random.integers(len(frame), size=(2, _TRIAL_ROWS))
    rows = frame.take(own).reset_index(drop=True)
    for at, name in enumerate(problem.features):
        rows[name] = frame[name].take(np.where(rows.index % count == at, other, own)).set_axis(rows.index)
    return rows


def _distance(first: Floats, second: Floats) -> float:
    return float(np.sqrt(np.nanmean((first - second) ** 2)))


def _another_learner(role: str | None) -> PdpReportError:
    unlike = "A clone of the model, fitted on the whole table, does not predict as the model does"
    lost = (
        "a clone lacks what the model's file does not store and what was passed to its fit method, such as "
        "early stopping or categories"
    )
    if role == "train":
        return PdpReportError(f"{unlike}. If the model was fitted on just these rows, then {lost}. {REMEDY}")
    reason = (
        f"That is to be expected of {role} data, but then nothing shows that the clone is the same learner"
        if role
        else f"Either these are not the training rows, or {lost}"
    )
    return PdpReportError(f"{unlike}. {reason}. {REMEDY} Or use the training table.")


def _only_called(adapter: Adapter, response: Any, margin: Any) -> Adapter:
    return replace(adapter, response=response, margin=margin, read_trees=None, read_linear=None)


def _on_columns(names: list[Any], method: Callable[..., Any], data: pd.DataFrame, **options: Any) -> Any:
    return method(data[names], **options)


def _second_class(method: Callable[..., Any], data: Any, **options: Any) -> Any:
    return as_matrix(method(data, **options), data.shape[0])[:, -1]

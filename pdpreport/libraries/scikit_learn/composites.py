"""How to read any scikit-learn model: linear ones, those made of others, and those behind steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import scipy.sparse

from pdpreport.base.arrays import Floats
from pdpreport.libraries.common import dispatch, links
from pdpreport.libraries.common.adapter import class_name, descends_from, predicts_as
from pdpreport.libraries.common.forest import UnreadableError
from pdpreport.libraries.common.links import InverseLink
from pdpreport.libraries.common.readable import Blend, Ensemble, Reader, blended, followed_by, linear
from pdpreport.libraries.common.routes import into_columns
from pdpreport.libraries.scikit_learn.ensembles import own_reader
from pdpreport.libraries.scikit_learn.pipelines import has_own_entry, wrapped_by
from pdpreport.libraries.scikit_learn.routes import through_steps

_LINEAR_BASES = ("LinearModel", "LinearClassifierMixin", "_GeneralizedLinearRegressor", "BaseSGDRegressor")
_RISING_INVERSES = (np.exp, np.expm1, np.exp2, np.sinh)
# Each output column of these depends on one input column.
_COLUMN_BY_COLUMN = {
    "Binarizer",
    "KBinsDiscretizer",
    "MaxAbsScaler",
    "MinMaxScaler",
    "MissingIndicator",
    "OneHotEncoder",
    "OrdinalEncoder",
    "PowerTransformer",
    "QuantileTransformer",
    "RobustScaler",
    "SimpleImputer",
    "SplineTransformer",
    "StandardScaler",
    "TargetEncoder",
}


def reader_of(model: Any) -> tuple[Reader | None, bool]:
    """And whether the model holds trees."""
    steps, estimator = _steps_and_estimator(model)
    read, has_trees = _bare_reader(estimator)
    return read and partial(_read_behind_steps, steps, read), has_trees


def _bare_reader(model: Any) -> tuple[Reader | None, bool]:
    if has_own_entry(model):
        adapter = dispatch.adapt(model)
        return adapter.read_trees or adapter.read_linear, adapter.read_trees is not None
    package, name = class_name(model)
    if package != "sklearn" or not predicts_as(model, "sklearn"):
        return None, False
    if name == "CalibratedClassifierCV":
        return _of_members(
            [fold.estimator for fold in model.calibrated_classifiers_], partial(_calibrated, model)
        )
    if name in ("VotingClassifier", "VotingRegressor"):
        return _of_members(model.estimators_, lambda members: blended(members, model._weights_not_none))
    if name == "TransformedTargetRegressor" and isinstance(model.inverse_func, np.ufunc):
        return _of_members(
            [model.regressor_],
            lambda members: followed_by(
                _single(members[0]),
                lambda values: model.inverse_func(values, out=values),
                int(model.inverse_func in _RISING_INVERSES),
            ),
        )
    if any(descends_from(model, base) for base in _LINEAR_BASES):
        return partial(_read_linear, model), False
    read = own_reader(model)
    return read, read is not None


def _of_members(
    members: Sequence[Any], join: Callable[[list[Ensemble | Blend]], Ensemble | Blend]
) -> tuple[Reader | None, bool]:
    readers, have_trees = zip(*map(reader_of, members), strict=True)

    def read() -> Ensemble | Blend:
        for member, reader in zip(members, readers, strict=True):
            if reader is None:
                name = type(_steps_and_estimator(member)[1]).__name__
                raise UnreadableError(f"its {name} has neither trees nor coefficients that can be read")
        return join([reader() for reader in readers])

    return (read if all(readers) or any(have_trees) else None), any(have_trees)


def _single(member: Ensemble | Blend) -> Ensemble:
    if isinstance(member, Blend):
        raise UnreadableError("it transforms the mean of several models")
    return member


def _read_linear(model: Any) -> Ensemble:
    coefficients = model.coef_.toarray() if scipy.sparse.issparse(model.coef_) else model.coef_
    link: InverseLink | None = None
    if hasattr(model, "predict_proba"):
        is_one_against_rest = (
            getattr(model, "multi_class", "") == "ovr" or getattr(model, "solver", "liblinear") == "liblinear"
        )
        of_several = _shared_out if is_one_against_rest else links.softmax
        link = links.logistic if len(coefficients) == 1 else of_several
    elif type(getattr(getattr(model, "_base_loss", None), "link", None)).__name__ == "LogLink":
        link = links.exponential
    read = linear(np.transpose(coefficients), model.intercept_, lambda data: data, link)
    return replace(read, follow=into_columns(read.terms.columns))


def _shared_out(margins: Floats) -> None:
    links.logistic(margins)
    margins /= margins.sum(axis=1, keepdims=True)


def _calibrated(model: Any, members: list[Ensemble | Blend]) -> Ensemble | Blend:
    found = []
    for fold, member in zip(model.calibrated_classifiers_, map(_single, members), strict=True):
        # A calibrator is given the decision function where there is one, and else the probabilities.
        has_scores = hasattr(fold.estimator, "decision_function")
        scores = replace(member, inverse_link=None) if has_scores else member
        # Two probabilities add up to 1, so that each class's follows from its own.
        is_single = len(member.terms.baseline) <= (1 if has_scores else 2)
        sign = _calibrator_sign(fold) if is_single else 0
        found.append(followed_by(scores, partial(_calibrate, fold, has_scores), sign))
    return blended(found) if found[1:] else found[0]


def _calibrator_sign(fold: Any) -> int:
    calibrator = fold.calibrators[0]
    if fold.method == "isotonic":
        return int((np.diff(calibrator.y_thresholds_) >= 0).all())
    return int(np.sign(calibrator.beta_ if fold.method == "temperature" else -calibrator.a_))


def _calibrate(fold: Any, has_scores: bool, scores: Floats) -> None:
    """In place. Of two classes, the scores may be the second's alone."""
    outputs = scores.shape[1]
    if fold.method == "temperature":
        sides = [-scores if has_scores else 1 - scores, scores] if outputs == 1 else [scores]
        logits = np.concatenate(sides, axis=1)
        if not has_scores:  # the log would magnify what rounding leaves of a zero
            logits = np.log(logits * (logits > 1e-14) + 1e-12)
        logits *= fold.calibrators[0].beta_
        links.softmax(logits)
        scores[:] = logits[:, -outputs:]
        return
    for output, calibrator in enumerate(fold.calibrators, start=outputs - len(fold.calibrators)):
        own = scores[:, output]
        if fold.method == "isotonic":
            own[:] = np.interp(own, calibrator.X_thresholds_, calibrator.y_thresholds_)
        else:
            own[:] = -(calibrator.a_ * own + calibrator.b_)
            links.logistic(own)
    if outputs == 2:
        scores[:, 0] = 1 - scores[:, 1]
    elif outputs > 2:
        scores += ~scores.any(axis=1, keepdims=True)  # where every class gets nothing, all get the same
        scores /= scores.sum(axis=1, keepdims=True)


def _steps_and_estimator(model: Any) -> tuple[list[Any], Any]:
    """The steps that transform the input, and the estimator that they feed."""
    library, name = class_name(model)
    if library == "sklearn" and name == "Pipeline":
        *steps, last = (step for _, step in model.steps)
        inner_steps, estimator = _steps_and_estimator(last)
        return [step for step in steps if step not in (None, "passthrough")] + inner_steps, estimator
    if library == "sklearn" and (inner := wrapped_by(model)) is not None:
        return _steps_and_estimator(inner)
    return [], model


def _read_behind_steps(steps: list[Any], read: Reader) -> Ensemble | Blend:
    for step in steps:
        _require_separate_columns(step)

    def transform(data: Any) -> Any:
        return reduce(lambda rows, step: step.transform(rows), steps, data)

    def behind(ensemble: Ensemble) -> Ensemble:
        return replace(
            ensemble,
            numbers=lambda data: ensemble.numbers(transform(data)),
            follow=lambda route: ensemble.follow(through_steps(steps, route)),
        )

    found = read()
    if isinstance(found, Blend):
        return replace(found, members=list(map(behind, found.members)))
    return behind(found)


def _require_separate_columns(step: Any) -> None:
    """Refuse a step unless it is known to make each of its outputs from a single input column."""
    if step is None or isinstance(step, str):  # "passthrough" or "drop"
        return
    library, name = class_name(step)
    if getattr(step, "n_features_in_", None) == 1:
        return
    if library != "sklearn":
        parts = None
    elif name == "Pipeline":
        parts = [part for _, part in step.steps]
    elif name == "FeatureUnion":
        parts = [part for _, part in step.transformer_list]
    elif name == "ColumnTransformer":
        parts = [part for _, part, columns in step.transformers_ if _may_be_several(columns)]
    elif name == "FunctionTransformer":
        is_elementwise = step.func is None or (isinstance(step.func, np.ufunc) and not step.func.signature)
        parts = [] if is_elementwise else None
    else:
        parts = [] if name in _COLUMN_BY_COLUMN or descends_from(step, "SelectorMixin") else None
    if parts is None:
        raise UnreadableError(f"its {name} step may mix columns")
    for part in parts:
        _require_separate_columns(part)


def _may_be_several(columns: Any) -> bool:
    return isinstance(columns, slice) or np.size(columns) > 1

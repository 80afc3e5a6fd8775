"""scikit-learn estimators, and anything else that follows their interface."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pdpreport.errors import PdpReportError
from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import (
    Adapter,
    class_name,
    descends_from,
    not_fitted,
    packages_of,
    predicts_as,
    stored_names,
)
from pdpreport.libraries.common.dispatch import confirmed_by_answers
from pdpreport.libraries.scikit_learn.composites import reader_of
from pdpreport.libraries.scikit_learn.directions import declared_signs
from pdpreport.libraries.scikit_learn.estimands import estimand_of, stated_threshold
from pdpreport.libraries.scikit_learn.pipelines import (
    has_own_entry,
    layers,
    members_of,
    pipeline_specs,
    unused_positions,
    unwrapped,
)
from pdpreport.results.explanation import Link
from pdpreport.results.pieces import Notice

# Their probabilities are plain shares of rows or of trees, with no link.
_AVERAGING = ("sklearn.tree", "sklearn.ensemble._forest", "sklearn.neighbors")
_OUTLIER_NOTE = Notice(
    "note",
    "The outlier score is the model's decision function: the lower it is, the more unusual the row, "
    "and below zero the model calls the row an outlier.",
)
_DEPTH = 3


def adapt(given: Any) -> Adapter:
    """Whatever is read from the parts, the predictions come from the outermost object."""
    *wrappers, last = layers(given)
    only_hand_on = all(predicts_as(wrapper, "sklearn", "imblearn") for wrapper in wrappers)
    if only_hand_on and has_own_entry(last):
        adapter = _behind_wrappers(given, last)
    else:
        adapter = _adapt_estimator(given, last)
        adapter = (
            adapter if only_hand_on and predicts_as(last, "sklearn") else confirmed_by_answers(adapter, given)
        )
    description, model = adapter.description, unwrapped(given) if only_hand_on else given
    if not only_hand_on:
        description = f"{type(given).__name__} around {description}"
    elif model is not last:
        description += " in a scikit-learn pipeline"
    columns, (read, has_trees) = _column_names(given), reader_of(given) if only_hand_on else (None, False)
    width = getattr(model, "n_features_in_", None) or (adapter.width if model is last else None)
    return replace(
        adapter,
        fitted=model,
        whole=given,
        description=description,
        estimand=adapter.estimand if adapter.classes else estimand_of(last),
        threshold=stated_threshold(last) or adapter.threshold,
        decide=getattr(given, "predict", None),
        columns=columns,
        inner_columns=() if columns else _inner_names(model),
        width=width,
        unused=unused_positions(given) if only_hand_on else frozenset(),
        find_specs=partial(pipeline_specs, given),
        monotone=declared_signs(given, width or len(columns or ())) if only_hand_on else {},
        read_trees=read if has_trees else None,
        read_linear=None if has_trees else read,
    )


def _behind_wrappers(outer: Any, estimator: Any) -> Adapter:
    """The estimator's own adapter. Only what the wrappers cannot be asked for is fetched from inside."""
    inner = dispatch.adapt(estimator)

    def from_inside(method: Any, data: Any, **options: Any) -> Any:
        for layer in layers(outer):
            for _, step in getattr(layer, "steps", [])[:-1]:  # "passthrough" and resamplers do nothing here
                data = step.transform(data) if hasattr(step, "transform") else data
        return method(data, **options)

    def response(data: Any, **options: Any) -> Any:
        return (
            getattr(outer, name)(data)
            if name and not options
            else from_inside(inner.response, data, **options)
        )

    names = ("predict", "predict_proba")
    name = next((name for name in names if inner.response == getattr(estimator, name, None)), None)
    adapter = replace(inner, response=response, margin=inner.margin and partial(from_inside, inner.margin))
    return confirmed_by_answers(adapter, outer) if inner.confirm else adapter


def _adapt_estimator(model: Any, last: Any) -> Adapter:
    name = type(last).__name__
    is_sklearn = type(last).__module__.startswith("sklearn.")
    if is_sklearn and not any(key.endswith("_") and not key.startswith("__") for key in vars(last)):
        raise not_fitted(last)
    if descends_from(last, "OutlierMixin") and hasattr(model, "decision_function"):
        return Adapter(
            model, name, model.decision_function, quantity="outlier score", notices=(_OUTLIER_NOTE,)
        )
    if (classes := getattr(last, "classes_", None)) is not None and len(classes):
        return _adapt_classifier(model, last, name)
    if descends_from(last, "ClusterMixin") or not any(
        hasattr(model, call) for call in ("predict", "predict_proba")
    ):
        raise PdpReportError(
            f"{name} predicts no quantity that can be averaged. Give a regressor, a classifier, an outlier "
            "detector that can score new rows, or a function from a DataFrame to numbers."
        )
    if descends_from(last, "RegressorMixin"):
        return Adapter(model, name, model.predict, link=_regressor_link(last))
    if hasattr(model, "predict_proba"):
        return Adapter(model, name, model.predict_proba, quantity="probability")
    return Adapter(model, name, model.predict, quantity=None)


def _adapt_classifier(model: Any, last: Any, name: str) -> Adapter:
    scores = getattr(model, "decision_function", None)
    targets = _classes_by_target(last)
    if targets and hasattr(model, "predict_proba"):
        return _adapt_several_targets(model, name, targets)
    classes = () if targets else tuple(last.classes_)
    if len(classes) == 1:
        raise PdpReportError(f"This {name} was fitted on one class only, so its prediction never changes.")
    if hasattr(model, "predict_proba"):
        link: Link = "identity" if type(last).__module__.startswith(_AVERAGING) else "other"
        return Adapter(model, name, model.predict_proba, scores, "probability", link, classes=classes)
    if scores is None or targets:
        raise PdpReportError(
            f"This {name} gives class labels, but no probability or score for each class. "
            "Give a function from a DataFrame to the number that should be explained."
        )
    if len(classes) > 2 and getattr(last, "decision_function_shape", None) == "ovo":
        raise PdpReportError(f'This {name} scores pairs of classes. Set decision_function_shape="ovr".')
    return Adapter(model, name, scores, quantity="score", classes=classes)


def _classes_by_target(classifier: Any) -> list[Any]:
    """The classes of each target of a multi-output classifier; empty for an ordinary one."""
    if np.ndim(classifier.classes_[0]):
        return list(classifier.classes_)
    binarizer = getattr(classifier, "label_binarizer_", getattr(classifier, "_label_binarizer", None))
    is_multilabel = getattr(binarizer, "y_type_", "").startswith("multilabel")
    return [(0, 1)] * len(classifier.classes_) if is_multilabel else []


def _adapt_several_targets(model: Any, name: str, targets: list[Any]) -> Adapter:
    kept = [slice(1 if len(classes) == 2 else 0, None) for classes in targets]

    def response(data: Any) -> Any:
        result = model.predict_proba(data)
        if not isinstance(result, list):
            return result
        return np.hstack([part[:, columns] for part, columns in zip(result, kept, strict=True)])

    heads = tuple((at, label) for at, classes in enumerate(targets) for label in classes[kept[at]])
    return Adapter(model, name, response, quantity="probability", heads=heads)


def _regressor_link(regressor: Any) -> Link:
    if "sklearn" not in packages_of(regressor):
        return "identity"
    if hasattr(regressor, "regressor_"):  # a transformed target
        inverse = getattr(regressor.transformer_, "inverse_func", None)
        return "log" if inverse is np.exp else "other"
    loss = getattr(regressor, "_base_loss", getattr(regressor, "_loss", None))
    return "log" if type(getattr(loss, "link", None)).__name__ == "LogLink" else "identity"


def _column_names(model: Any) -> tuple[str, ...] | None:
    model = unwrapped(model)
    if has_own_entry(model):
        return dispatch.adapt(model).columns
    if hasattr(model, "steps"):
        return _column_names(
            next((step for _, step in model.steps if not isinstance(step, str | None)), None)
        )
    own = stored_names(getattr(model, "feature_names_in_", None), "Column_{}")
    found = filter(None, [own, *map(_column_names, members_of(model))])
    # A wrapper copies its names from any one member, and LightGBM's have underscores for spaces.
    return min(found, key=lambda names: "".join(names).count("_"), default=None)


def _inner_names(wrapper: Any) -> tuple[str, ...]:
    """Those of the models inside a wrapper of unknown make, if they all have the same."""
    found = set() if class_name(wrapper)[0] == "sklearn" else set(_names_within(wrapper, _DEPTH))
    return found.pop() if len(found) == 1 else ()


def _names_within(holder: Any, depth: int) -> Iterator[tuple[str, ...]]:
    parts = holder if isinstance(holder, list | tuple | dict) else getattr(holder, "__dict__", ())
    for part in list(parts.values() if isinstance(parts, dict) else parts)[:100] if depth else ():
        if dispatch.library_of(part) is None:
            yield from _names_within(part, depth - 1)
            continue
        with suppress(PdpReportError):  # such as the unfitted original of a clone
            yield from filter(None, [_column_names(part)])

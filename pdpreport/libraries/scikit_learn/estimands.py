"""What a scikit-learn model predicts, through whatever wraps it."""

from typing import Any

import numpy as np

from pdpreport.libraries.common import dispatch
from pdpreport.libraries.common.adapter import MEAN, MEDIAN, UNKNOWN, Estimand, descends_from
from pdpreport.libraries.scikit_learn.pipelines import has_own_entry, layers


def estimand_of(model: Any) -> Estimand:
    model = layers(model)[-1]
    if has_own_entry(model):
        return dispatch.adapt(model).estimand
    if descends_from(model, "SurvivalAnalysisMixin"):  # scikit-survival's give a risk or a time
        return Estimand("hazard") if getattr(model, "_predict_risk_score", True) else UNKNOWN
    if descends_from(model, "VotingRegressor"):
        estimands = set(map(estimand_of, model.estimators_))
        return estimands.pop() if len(estimands) == 1 else MEAN if estimands == {MEAN, MEDIAN} else UNKNOWN
    if descends_from(model, "TransformedTargetRegressor"):
        estimand = estimand_of(model.regressor_)
        if estimand.task == "quantile" and target_direction(model) < 0:
            return Estimand("quantile", tuple(round(1 - level, 12) for level in estimand.levels))
        return estimand
    return _own_estimand(model) or (
        MEAN if (inner := _deciding_member(model)) is None else estimand_of(inner)
    )


def _own_estimand(model: Any) -> Estimand | None:
    if descends_from(model, "RANSACRegressor"):  # its loss only picks the rows
        return None
    stated = [getattr(model, name, None) for name in ("loss", "strategy", "criterion")]
    loss = next((name for name in stated if isinstance(name, str)), None)
    if loss == "quantile" or descends_from(model, "QuantileRegressor"):
        level = getattr(model, "quantile", getattr(model, "alpha", None))
        return Estimand("quantile", (float(level),) if isinstance(level, float | np.floating) else ())
    return MEDIAN if loss in ("absolute_error", "median") else None


def _deciding_member(model: Any) -> Any:
    """A stack's last estimator, or the first of members that were all fitted alike."""
    if hasattr(model, "final_estimator_"):
        return model.final_estimator_
    members = getattr(model, "estimators_", None)
    return members[0] if isinstance(members, list) and members else getattr(model, "estimator_", None)


def target_direction(model: Any) -> int:
    """Whether a transformed target rises or falls with the target; 0 if that cannot be told."""
    try:
        with np.errstate(all="ignore"):
            targets = np.asarray(model.transformer_.inverse_transform(np.array([[0.25], [0.75]])))
        return int(np.sign(np.diff(targets.ravel())[0]))
    except Exception:  # it may be for several targets, or for other numbers
        return 0


def stated_threshold(classifier: Any) -> float | None:
    """Of a classifier that moves its threshold. It picks its positive class at that very score too."""
    threshold = getattr(classifier, "best_threshold_", getattr(classifier, "threshold", None))
    if not descends_from(classifier, "BaseThresholdClassifier") or isinstance(threshold, str | None):
        return None
    if getattr(classifier, "pos_label", None) == classifier.classes_[0]:
        return 1 - float(threshold)
    return float(np.nextafter(threshold, -np.inf))

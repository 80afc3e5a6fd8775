"""A chart has values that a trial does not: between the observed ones, and any that the owner gave."""

from dataclasses import replace

import numpy as np

from pdpreport.results.explanation import Explanation
from pdpreport.results.gate_types import Trial


def with_drawn_curve(trial: Trial, explanation: Explanation) -> Trial:
    """With the drawn curve's move against the expectation, if that is the larger."""
    feature = next((feature for feature in explanation.features if feature.name == trial.feature), None)
    if feature is None or (trial.expect != "flat" and feature.kind not in ("numeric", "date")):
        return trial
    values, prediction = feature.curve.values, explanation.prediction
    order = list(range(len(values)))
    if trial.expect != "flat":
        order = sorted((at for at in order if not feature.is_aside(values[at])), key=values.__getitem__)  # type: ignore[arg-type]
    for output, curve, noise in zip(prediction.outputs, feature.curve.pd, prediction.noise, strict=True):
        if not order or trial.asked not in (None, output.label, output.name):
            continue
        points = np.array(curve)[order]
        for sign in {"increasing": (1,), "decreasing": (-1,), "flat": (1, -1)}[trial.expect]:
            falls = np.maximum.accumulate(sign * points) - sign * points
            end = int(falls.argmax())
            if falls[end] > trial.violation + noise:
                start = end - int((sign * points)[end::-1].argmax())
                trial = replace(
                    trial,
                    violation=float(falls[end]),
                    start=values[order[start]],
                    end=values[order[end]],
                    output=output.label,
                    heights=(float(points[start]), float(points[end])),
                )
    return trial

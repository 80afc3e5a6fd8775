"""Try the owner's expectations over each feature's whole observed range, not just the drawn part."""

from collections.abc import Iterator

import numpy as np

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.distributions import plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS, expected_outputs
from pdpreport.config.config_file import Direction
from pdpreport.results.explanation import Trial


def compute(run: Evaluation) -> tuple[Trial, ...]:
    run.progress("Groups and interactions", 2, 3)
    return tuple(_trials(run))


def _trials(run: Evaluation) -> Iterator[Trial]:
    sample, rows, engine = run.rows(SAMPLE_ROWS), run.rows(), run.engine.working_on("expectations")
    noise = np.array(run.prediction.noise)
    for name, values in run.plan.trial_grids.items():
        notes = run.plan.config.features[name]
        assert notes.expect
        grid, outputs = [values.to_frame()], expected_outputs(run.problem, name, notes)
        (curves,) = engine.curves(sample.frame, grid)
        if len(sample) == len(rows):
            average = weighted.mean(curves, sample.weights)
        else:
            (average,) = engine.means(rows.frame, rows.weights, grid)

        against = _moves_against(average[None, :, outputs], notes.expect)[0]  # (points, outputs)
        against[against <= noise[outputs]] = 0
        end, worst = (int(at) for at in np.unravel_index(against.argmax(), against.shape))
        start = int(np.abs(average[: end + 1, outputs[worst]] - average[end, outputs[worst]]).argmax())
        if notes.expect != "flat":
            rising = average[: end + 1, outputs[worst]] * (1 if notes.expect == "increasing" else -1)
            start = end - int(rising[::-1].argmax())
        breaking = _moves_against(curves[:, :, outputs], notes.expect) > notes.tolerance + noise[outputs]
        breaks_rule = np.asarray(breaking.any(axis=(1, 2)))
        shown, present = plain(values), plain(values.dropna())
        yield Trial(
            feature=name,
            expect=notes.expect,
            tolerance=notes.tolerance,
            asked=notes.output,
            output=run.problem.predictor.shown_labels[outputs[worst]],
            points=len(values),
            first=present[0],
            last=present[-1],
            violation=float(against[end, worst]),
            start=shown[start],
            end=shown[end],
            share_breaking=min(float(weighted.mean(breaks_rule, sample.weights)), 1.0),
        )


def _moves_against(curves: Floats, expect: Direction) -> Floats:
    """At each point, the largest move against the rule from any earlier one, so that slow drifts count."""
    fall = np.maximum.accumulate(curves, axis=1) - curves
    rise = curves - np.minimum.accumulate(curves, axis=1)
    return np.asarray({"increasing": fall, "decreasing": rise, "flat": np.maximum(fall, rise)}[expect])

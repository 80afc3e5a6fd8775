"""Try the owner's expectations over each feature's whole observed range, not just the drawn part."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.distributions import plain
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS, expected_outputs
from pdpreport.compute.statistics.ale import ALE_ROWS, accumulate, plan_ale
from pdpreport.config.config_file import Direction, FeatureNotes
from pdpreport.config.settings import Settings
from pdpreport.results.definitions import TRIAL_BINS
from pdpreport.results.evidence_types import Breach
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

        violation, start, end, worst = _worst(average[None, :, outputs], notes.expect, noise[outputs])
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
            violation=violation,
            start=shown[start],
            end=shown[end],
            share_breaking=min(float(weighted.mean(breaks_rule, sample.weights)), 1.0),
            real_rows=_on_real_rows(run, name, notes.expect, outputs),
            every_row=_on_every_row(run, values, notes, outputs, curves),
        )


def _moves_against(curves: Floats, expect: Direction) -> Floats:
    """At each point, the largest move against the rule from any earlier one, so that slow drifts count."""
    fall = np.maximum.accumulate(curves, axis=1) - curves
    rise = curves - np.minimum.accumulate(curves, axis=1)
    return np.asarray({"increasing": fall, "decreasing": rise, "flat": np.maximum(fall, rise)}[expect])


def _worst(curves: Floats, expect: Direction, noise: Floats) -> tuple[float, int, int, int]:
    """Of (curves, points, outputs): the largest move against the rule, its two points, and its output."""
    against = _moves_against(curves, expect)
    against[against <= noise] = 0
    curve, end, output = (int(at) for at in np.unravel_index(against.argmax(), against.shape))
    before = curves[curve, : end + 1, output]
    start = int(np.abs(before - before[-1]).argmax())
    if expect != "flat":
        start = end - int((before * (1 if expect == "increasing" else -1))[::-1].argmax())
    return float(against[curve, end, output]), start, end, output


def _on_real_rows(run: Evaluation, name: str, expect: Direction, outputs: list[int]) -> Breach | None:
    """By ALE, in bins that no setting can widen."""
    rows = run.rows(ALE_ROWS)
    plan = plan_ale(run.plan.columns[name], rows, Settings(bins=TRIAL_BINS))
    if plan is None:
        return None
    (moved,) = run.engine.working_on("expectations").moves(rows.frame, [plan.move])
    ale = accumulate(plan, moved, moved[:1, 0], moved[0, 0] * 0)
    noise = TRIAL_BINS * np.array(run.prediction.noise)[outputs]
    violation, start, end, _ = _worst(np.array(ale.ale).T[None, :, outputs], expect, noise)
    return Breach(violation, ale.values[start], ale.values[end], len(rows))


def _on_every_row(
    run: Evaluation, values: pd.Series, notes: FeatureNotes, outputs: list[int], sampled: Floats
) -> Breach:
    """More rows are tried when the verdict rests on them."""
    assert notes.expect
    rows, blocks = run.rows(ALE_ROWS if notes.holds_for == "every row" else SAMPLE_ROWS), iter([sampled])
    if len(rows) > len(sampled):
        parts = (rows.frame.iloc[at : at + SAMPLE_ROWS] for at in range(0, len(rows), SAMPLE_ROWS))
        blocks = (
            next(run.engine.working_on("expectations").curves(part, [values.to_frame()])) for part in parts
        )
    noise = np.array(run.prediction.noise)[outputs]
    violation, start, end, _ = max(_worst(curves[:, :, outputs], notes.expect, noise) for curves in blocks)
    return Breach(violation, plain(values)[start], plain(values)[end], len(rows))

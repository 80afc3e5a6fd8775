"""Try the owner's expectations over each feature's whole observed range, not just the drawn part."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats
from pdpreport.compute import weighted
from pdpreport.compute.distributions import Column, plain
from pdpreport.compute.evaluation import Run
from pdpreport.compute.grids import even_marks, joined
from pdpreport.compute.sampling import SAMPLE_ROWS
from pdpreport.config.config_file import Config, Direction, FeatureNotes
from pdpreport.config.limits import MAX_GRID_POINTS
from pdpreport.errors import PdpReportError, quoted, suggestion
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Trial

ALL_VALUES_UP_TO = 1_000


def check_expectations(problem: Problem, config: Config) -> None:
    """Refuse an expectation that means nothing, before any long work starts."""
    for name, notes in config.features.items():
        if notes.expect in ("increasing", "decreasing") and problem.kinds.get(name) == "categorical":
            raise PdpReportError(
                f"{name!r} is a category without an order, so it cannot be expected to be {notes.expect}. "
                'Use expect = "flat", or make it an ordered category.'
            )
        if notes.expect:
            _outputs(problem, name, notes)


def run_trials(run: Run, columns: Mapping[str, Column], config: Config, noise: Floats) -> Iterator[Trial]:
    """`noise` is, for each output, the largest move that is only rounding."""
    sample, predictor = run.at_most(SAMPLE_ROWS), run.problem.predictor
    for name, notes in config.features.items():
        if notes.expect is None or name not in columns:
            continue
        values = _whole_range(columns[name], notes.expect)
        grid, outputs = [values.to_frame()], _outputs(run.problem, name, notes)
        (curves,) = run.engine.curves(sample.frame, grid)
        if len(sample) == len(run.pd_rows):
            average = weighted.mean(curves, sample.weights)
        else:
            (average,) = run.engine.means(run.pd_rows.frame, run.pd_rows.weights, grid)

        against = _moves_against(average[None, :, outputs], notes.expect)[0]  # (points, outputs)
        against[against <= noise[outputs]] = 0
        end, worst = (int(at) for at in np.unravel_index(against.argmax(), against.shape))
        start = int(np.abs(average[: end + 1, outputs[worst]] - average[end, outputs[worst]]).argmax())
        if notes.expect != "flat":
            rising = average[: end + 1, outputs[worst]] * (1 if notes.expect == "increasing" else -1)
            start = end - int(rising[::-1].argmax())
        breaking = _moves_against(curves[:, :, outputs], notes.expect) > notes.tolerance + noise[outputs]
        shown, present = plain(values), plain(values.dropna())
        yield Trial(
            feature=name,
            expect=notes.expect,
            tolerance=notes.tolerance,
            asked=notes.output,
            output=predictor.labels[predictor.shown[outputs[worst]]],
            points=len(values),
            first=present[0],
            last=present[-1],
            violation=float(against[end, worst]),
            start=shown[start],
            end=shown[end],
            share_breaking=min(
                float(weighted.mean(np.asarray(breaking.any(axis=(1, 2))), sample.weights)), 1.0
            ),
        )


def _moves_against(curves: Floats, expect: Direction) -> Floats:
    """At each point, the largest move against the rule from any earlier one, so that slow drifts count."""
    fall = np.maximum.accumulate(curves, axis=1) - curves
    rise = curves - np.minimum.accumulate(curves, axis=1)
    return np.asarray({"increasing": fall, "decreasing": rise, "flat": np.maximum(fall, rise)}[expect])


def _whole_range(column: Column, expect: Direction) -> pd.Series:
    marks = column.marks
    if not column.is_continuous and len(marks) > MAX_GRID_POINTS:
        raise PdpReportError(
            f"{column.name!r} has {len(marks):,} levels, and an expectation can be tried on at most "
            f"{MAX_GRID_POINTS:,}. Remove its expect."
        )
    if column.is_continuous and len(column.marks) > ALL_VALUES_UP_TO:
        # Quantiles cover where the rows are, and even steps cover the thin tails.
        half = ALL_VALUES_UP_TO // 2
        even = even_marks(column, column.marks[0], column.marks[-1], half)
        marks = np.union1d(column.quantiles(np.linspace(0, 1, half)), even)
    # The missing value has no place in an order, but it can break "flat".
    return joined(column.at(marks), column.gap()) if expect == "flat" else joined(column.at(marks))


def _outputs(problem: Problem, name: str, notes: FeatureNotes) -> list[int]:
    predictor = problem.predictor
    labels = [predictor.labels[position] for position in predictor.shown]
    names = [predictor.names[position] for position in predictor.shown]
    if notes.output is None:
        if len(labels) > 1 and notes.expect != "flat":
            raise PdpReportError(
                f"The model has several outputs, so the expectation for {name!r} must name one. "
                f'Add output = "..." with one of {quoted(labels)}.'
            )
        return list(range(len(labels)))
    found = {known.index(notes.output) for known in (labels, names) if notes.output in known}
    if len(found) > 1:
        raise PdpReportError(
            f"The expectation for {name!r} is about {notes.output!r}, which is one class's label and "
            "another's name. Give the classes names that differ from the labels."
        )
    if found:
        return list(found)
    raise PdpReportError(
        f"The expectation for {name!r} is about {notes.output!r}, which has no curve. "
        f"{suggestion(notes.output, labels)}"
    )

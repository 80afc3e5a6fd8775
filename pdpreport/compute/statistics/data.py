"""The rows behind a report, and how well the model fits them."""

from pdpreport.compute import weighted
from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.plan import SAMPLE_ROWS
from pdpreport.compute.statistics import fits
from pdpreport.compute.statistics.skill import against_constant
from pdpreport.compute.statistics.training_range import outside_notices
from pdpreport.inputs.problem import Problem
from pdpreport.results.explanation import Data

# `Data.fit` keeps to the measures that findings rest on. `Explanation.fits` has them all.
_FIRST_MEASURES = (
    *("accuracy", "auc", "brier", "rmse", "r2", "mean_predicted", "mean_actual"),
    *("pinball_loss", "pinball_explained", "coverage"),
)


def compute(run: Evaluation) -> Data:
    problem, known = run.problem, int(run.has_actual.sum())
    has_fit = known >= run.settings.min_rows  # withheld as a bin's actuals are
    return Data(
        rows=len(problem.weights),
        weight=problem.weight_name,
        total_weight=float(problem.weights.sum()),
        rows_with_actual=known,
        effective_rows=weighted.effective_count(problem.weights[run.has_actual]) if known else 0.0,
        fit=tuple(each for each in run.once(fits.compute)[0].metrics if each.name in _FIRST_MEASURES)
        if has_fit
        else (),
        left_out=problem.left_out,
        unexamined=_unexamined(problem),
        notices=(*problem.notices, *outside_notices(run)),
        skill=tuple(against_constant(run)) if has_fit else (),
        unconfirmed=problem.unconfirmed,
    )


def _unexamined(problem: Problem) -> tuple[str, ...]:
    """Columns that the model reads and that vary, but that are outside the survey since none is swept."""
    unswept = (each.column for each in problem.left_out if each.read and each.column not in problem.kinds)
    rows = problem.frame.iloc[:: max(1, len(problem.frame) // SAMPLE_ROWS)]
    return tuple(name for name in unswept if name in rows and rows[name].map(str).nunique() > 1)

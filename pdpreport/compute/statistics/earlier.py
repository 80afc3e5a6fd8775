"""The run's curves beside those of each baseline before the latest."""

from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.statistics.comparison import comparisons
from pdpreport.results.gate_types import Comparison


def compute(run: Evaluation) -> tuple[Comparison, ...]:
    return tuple(run.once(comparisons)[:-1])

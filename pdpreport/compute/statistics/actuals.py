"""Actual against predicted in each bin of the main table and of each sample."""

from pdpreport.compute.evaluation import Evaluation
from pdpreport.compute.statistics.binned import binned_tables
from pdpreport.results.evidence_types import Actuals


def compute(run: Evaluation) -> tuple[Actuals, ...]:
    return tuple(binned.actuals for binned in run.once(binned_tables).values() if binned.actuals)

"""What all statistics of one report share: the engine, the rows and the scale to judge effects by."""

from dataclasses import dataclass

from pdpreport.base.arrays import Floats
from pdpreport.compute.engines.predict_engine import predict_unchanged
from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.sampling import Rows, sample
from pdpreport.compute.statistics.friedman import INTERACTION_ROWS
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem


@dataclass(frozen=True)
class Run:
    problem: Problem
    settings: Settings
    engine: Engine
    pd_rows: Rows
    yardstick: Floats  # (outputs,), see `Prediction.yardstick`

    def at_most(self, count: int) -> Rows:
        """The rows of partial dependence, or a sample of them."""
        return self.pd_rows if count >= len(self.pd_rows) else sample(self.problem, self.settings.seed, count)

    @property
    def interaction_rows(self) -> Rows:
        return self.at_most(INTERACTION_ROWS)

    def predict(self, rows: Rows) -> Floats:
        return predict_unchanged(self.problem.predictor.predict, rows.frame)

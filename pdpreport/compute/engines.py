"""Choose the engine for a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from pdpreport.compute.predict_engine import PredictEngine
from pdpreport.compute.sweep import Engine
from pdpreport.errors import PdpReportError
from pdpreport.problem import Problem
from pdpreport.settings import Settings


@contextmanager
def open_engine(problem: Problem, settings: Settings) -> Iterator[Engine]:
    if settings.engine == "trees":
        raise PdpReportError('The trees engine cannot read this model. Use engine="predict".')
    yield PredictEngine(problem.predictor.predict, "Every number comes from the model's own predictions.")

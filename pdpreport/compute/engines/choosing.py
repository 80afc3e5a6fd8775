"""Choose the engine for a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from pdpreport.compute.engines.direct.direct_engine import checked_engine
from pdpreport.compute.engines.direct.direct_model import read_model, trees_refused, why_unreadable
from pdpreport.compute.engines.predict_engine import PredictEngine
from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.engines.workers.cluster import open_cluster
from pdpreport.compute.engines.workers.local import open_local_workers, open_threads
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common.forest import DamagedError, UnreadableError
from pdpreport.results.explanation import Fallback


@contextmanager
def open_engine(problem: Problem, settings: Settings) -> Iterator[Engine]:
    predictor, note = problem.predictor, "Every number comes from the model's own predictions."
    read, fallbacks = predictor.read_trees or predictor.read_linear, list[Fallback]()
    if settings.engine == "trees" and not predictor.read_trees:
        raise trees_refused(
            UnreadableError(f"this {predictor.description} is not one of the tree models that it reads")
        )
    if read and settings.engine != "predict":
        with open_threads(settings.jobs) as threads:
            try:
                engine = checked_engine(problem, settings, read_model(problem, read()), threads)
            except DamagedError:
                raise
            except Exception as error:  # the readers rest on private attributes, which a release may change
                if settings.engine == "trees":
                    raise trees_refused(error) from error
                reason = why_unreadable(error)
            else:
                yield engine
                return
        fallbacks = [Fallback(None, (), reason)] if predictor.read_trees else []
        note += f" Its {'trees' if fallbacks else 'coefficients'} were not used directly, because {reason}."

    with open_predict_engine(problem, settings) as predicting:
        yield replace(predicting, note=note, fallbacks=fallbacks)


@contextmanager
def open_predict_engine(problem: Problem, settings: Settings) -> Iterator[PredictEngine]:
    predictor = problem.predictor
    if settings.scheduler:
        opened = open_cluster(settings.scheduler, predictor, problem.frame)
    else:
        opened = open_local_workers(predictor, settings.jobs)
    with opened as workers:
        yield PredictEngine(predictor.predict, workers, "", batch=predictor.batch_rows)

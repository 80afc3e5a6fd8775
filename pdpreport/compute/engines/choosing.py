"""Choose the engine for a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from pdpreport.compute.engines.predict_engine import PredictEngine
from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.engines.trees.tree_model import read_model, trees_refused, why_unreadable
from pdpreport.compute.engines.workers.cluster import open_cluster
from pdpreport.compute.engines.workers.local import open_local_workers, open_threads
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common.forest import DamagedError, UnreadableError
from pdpreport.results.explanation import Fallback


@contextmanager
def open_engine(problem: Problem, settings: Settings) -> Iterator[Engine]:
    predictor, note = problem.predictor, "Every number comes from the model's own predictions."
    fallbacks = []
    if predictor.read_trees and settings.engine != "predict":
        with open_threads(settings.jobs) as threads:
            try:
                model = read_model(predictor, predictor.read_trees())
                from pdpreport.compute.engines.trees.trees_engine import checked_engine  # loads numba

                engine = checked_engine(problem, settings, model, threads)
            except DamagedError:
                raise
            except Exception as error:  # the readers rest on private attributes, which a release may change
                if settings.engine == "trees":
                    raise trees_refused(error) from error
                fallbacks.append(Fallback(None, (), why_unreadable(error)))
            else:
                yield engine
                return
        note += f" Its trees were not used directly, because {fallbacks[0].reason}."
    elif settings.engine == "trees":
        reason = f"this {predictor.description} is not one of the tree models that it reads"
        raise trees_refused(UnreadableError(reason))

    if settings.scheduler:
        opened = open_cluster(settings.scheduler, predictor, problem.frame)
    else:
        opened = open_local_workers(predictor, settings.jobs)
    with opened as workers:
        yield PredictEngine(predictor.predict, workers, note, fallbacks=fallbacks, batch=predictor.batch_rows)

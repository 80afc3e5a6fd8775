"""Choose the engine for a run."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from pdpreport.compute.engines.predict_engine import PredictEngine
from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.engines.trees.tree_model import read_model
from pdpreport.compute.engines.workers.cluster import open_cluster
from pdpreport.compute.engines.workers.local import InPlace, open_local_workers, open_threads
from pdpreport.config.settings import Settings
from pdpreport.errors import PdpReportError, first_line
from pdpreport.inputs.problem import Problem
from pdpreport.libraries.common.forest import DamagedError, Ensemble, UnreadableError

_OWN_PREDICTIONS = "Every number comes from the model's own predictions."


@contextmanager
def open_engine(problem: Problem, settings: Settings) -> Iterator[Engine]:
    predictor, note = problem.predictor, _OWN_PREDICTIONS
    reader = None if settings.engine == "predict" else predictor.read_trees
    if reader:
        with open_threads(settings.jobs) as threads:
            found = _trees_engine(problem, settings, reader, threads)
            if not isinstance(found, str):
                yield found
                return
        note += f" Its trees were not used directly, because {found}."
    elif settings.engine == "trees":
        raise _refusal(f"this {predictor.description} is not one of the tree models that it reads")

    if settings.scheduler:
        opened = open_cluster(settings.scheduler, predictor, problem.frame)
    else:
        opened = open_local_workers(predictor, settings.jobs)
    with opened as workers:
        yield PredictEngine(predictor.predict, workers, note)


def _trees_engine(
    problem: Problem, settings: Settings, reader: Callable[[], Ensemble], threads: Executor
) -> Engine | str:
    """The engine, or why there is none."""

    def stand_in(error: Exception) -> Engine:
        # Any other error is the model's refusal of a value, which the predict engine will name.
        if settings.engine == "trees" and isinstance(error, UnreadableError):
            raise _refusal(str(error)) from error
        return PredictEngine(problem.predictor.predict, InPlace(problem.predictor.predict), _OWN_PREDICTIONS)

    try:
        model = read_model(problem.predictor, reader())
        from pdpreport.compute.engines.trees.opening import checked_engine

        return checked_engine(problem, settings, model, threads, stand_in)
    except DamagedError:
        raise
    except Exception as error:  # the readers rest on private attributes, which any release may change
        is_known = isinstance(error, UnreadableError)
        if settings.engine == "trees":
            raise _refusal(str(error) if is_known else f"trying them raised {first_line(error)}") from error
        return str(error) if is_known else f"trying them raised {type(error).__name__}"


def _refusal(reason: str) -> PdpReportError:
    return PdpReportError(
        f'The trees engine cannot use the model\'s trees, because {reason.rstrip(".")}. Use engine="auto".'
    )

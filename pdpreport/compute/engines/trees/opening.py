"""Check a model's trees and set up the engine on them. Importing this loads numba."""

from collections.abc import Callable
from concurrent.futures import Executor

from pdpreport.compute.engines.sweep import Engine
from pdpreport.compute.engines.trees.ownership import find_ownership
from pdpreport.compute.engines.trees.proving import check_model
from pdpreport.compute.engines.trees.tree_model import TreeModel
from pdpreport.compute.engines.trees.trees_engine import TreesEngine
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem


def checked_engine(
    problem: Problem,
    settings: Settings,
    model: TreeModel,
    threads: Executor,
    stand_in: Callable[[Exception], Engine],
) -> TreesEngine:
    ownership = find_ownership(model.encode, problem.frame)
    adjusting = [name for name in (settings.offset, settings.exposure) if name]
    compared = check_model(model, ownership, problem, adjusting)
    count = len(model.forest.roots)
    trees = f"{count:,} trees" if count > 1 else "tree"
    note = (
        f"The curves were computed directly from the model's {trees}, by a method that matched its own "
        f"predictions on {compared}. Each grid value was also tried on one row; a curve that fails "
        "this check is computed from the model's own predictions instead."
    )
    return TreesEngine(problem, model, ownership, threads, stand_in, note)

"""One seeded order of the rows. Every sample is its start, so smaller samples lie inside larger ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pdpreport.base.arrays import Floats, Indices
from pdpreport.compute.engines.sweep import Engine
from pdpreport.config.settings import Settings
from pdpreport.inputs.problem import Problem

SAMPLE_ROWS = 2_000


@dataclass(frozen=True)
class Rows:
    frame: pd.DataFrame
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)


def shuffled(problem: Problem, seed: int) -> Indices:
    return np.random.default_rng(seed).permutation(len(problem.weights))


def sample(problem: Problem, seed: int, count: int) -> Rows:
    if count >= len(problem.weights):
        return Rows(problem.frame, problem.weights)
    chosen = np.sort(shuffled(problem, seed)[:count])
    return Rows(problem.frame.take(chosen).reset_index(drop=True), problem.weights[chosen])


def pd_rows(problem: Problem, settings: Settings, engine: Engine) -> Rows:
    """The rows over which partial dependence is averaged."""
    if isinstance(settings.rows, int):
        return sample(problem, settings.seed, settings.rows)
    every_row = settings.rows == "all" or engine.name == "trees"
    return sample(problem, settings.seed, len(problem.weights) if every_row else SAMPLE_ROWS)

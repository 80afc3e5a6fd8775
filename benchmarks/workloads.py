"""The seeded models and tables."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
)
from sklearn.model_selection import train_test_split


def breast_cancer_forest() -> tuple[Any, pd.DataFrame]:
    table, target = load_breast_cancer(return_X_y=True, as_frame=True)
    table, _, target, _ = train_test_split(table, target, random_state=42)
    return RandomForestClassifier(100, random_state=42).fit(table, target), table


def synthetic(rows: int, features: int) -> tuple[pd.DataFrame, NDArray[np.float64]]:
    """Every feature has a curved effect, and two pairs interact."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    effects = np.sin(2 * x) @ (1 / np.sqrt(1 + np.arange(features)))
    target = effects + x[:, 0] * x[:, 1] + x[:, 2] * (x[:, 3] > 0) + random.normal(scale=0.5, size=rows)
    return pd.DataFrame(x).add_prefix("x"), target


def boosted(table: pd.DataFrame, target: NDArray[Any], trees: int = 100) -> Any:
    kind = HistGradientBoostingClassifier if target.dtype == bool else HistGradientBoostingRegressor
    return kind(max_iter=trees, early_stopping=False, random_state=0).fit(table, target)

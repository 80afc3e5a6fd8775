"""The public functions."""

from typing import Any

import pandas as pd

from pdpreport.settings import make_settings


def partial_dependence(model: Any, X: Any, weights: Any = None, **settings: Any) -> pd.DataFrame:
    """Compute the "pd" table and nothing else."""
    from pdpreport.compute.curves import curves_only
    from pdpreport.inputs.assemble import make_problem
    from pdpreport.render.tables import pd_table

    checked = make_settings(settings)
    problem = make_problem(model, X, None, weights, checked)
    labels = [problem.predictor.labels[position] for position in problem.predictor.shown]
    return pd_table(curves_only(problem, checked), problem.kinds, labels)

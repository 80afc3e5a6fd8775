"""A report that several tests share."""

import numpy as np
import pandas as pd

import pdpreport
from tests.support import normal_frame


def small_report():
    """A report with every section: checks, changes, a cluster, a pair, a date, gaps and a flat feature."""
    generator = np.random.default_rng(0)
    rows = normal_frame(240, ["size", "weight", "idle"]).assign(
        weight=lambda rows: (rows["size"] + 0.2 * rows["weight"]).mask(rows.index % 12 == 0),
        colour=generator.choice(["red", "green", "blue"], 240),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(generator.integers(0, 700, 240), "D"),
    )

    def model(rows, slope=1.0):
        red = rows["colour"] == "red"
        return slope * rows["size"] * (1 + red) + rows["weight"].fillna(1) ** 2 + rows["day"].dt.month / 6

    config = {
        "report": {
            "title": "Test model",
            "version": "2",
            "reviewers": ["Risk, Group <risk@example.org>", "Audit"],
        },
        "features": {"size": {"expect": "decreasing", "comment": "Known to rise.", "unit": "m"}},
        "checks": {"max_change": 99},
    }
    baseline = pdpreport.explain(lambda rows: model(rows, 0.5), rows, grid_points=9)
    return pdpreport.explain(model, rows, model(rows) + 0.1, config=config, baseline=baseline, grid_points=9)

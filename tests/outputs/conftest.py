import numpy as np
import pandas as pd
import pytest

import pdpreport
from tests.support import library, normal_frame, program


def small_report(**settings):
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
    return pdpreport.explain(
        model, rows, model(rows) + 0.1, config=config, baseline=baseline, grid_points=9, **settings
    )


@pytest.fixture(scope="session")
def report():
    return small_report()


@pytest.fixture(scope="session")
def files(report, tmp_path_factory):
    """The report in every format, as out.pdf and so on, and as archive.pdf."""
    folder = tmp_path_factory.mktemp("files")
    report.save(*(folder / f"out.{suffix}" for suffix in ("pdf", "html", "json", "csv", "xlsx", "md", "eml")))
    report.save(folder / "archive.pdf", archive=True)
    return folder


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with library("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)

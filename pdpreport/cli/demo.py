"""`pdpreport demo`: a random forest on the breast cancer data that comes with scikit-learn."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pdpreport.cli.terminal import conclude, working
from pdpreport.config.config_file import ComparisonSources
from pdpreport.config.settings import ReadOptions
from pdpreport.inputs.assemble import assemble
from pdpreport.inputs.comparisons.gathering import gather
from pdpreport.inputs.table import as_table
from pdpreport.libraries.common.dispatch import adapt
from pdpreport.runs.baselines import History
from pdpreport.runs.destination import Destination
from pdpreport.runs.steps import configure, run
from pdpreport.topics.review import Review

_CONFIG = {
    "report": {
        "title": "Breast cancer diagnosis",
        "model": "Random forest of 100 trees",
        "purpose": "A demonstration, not for clinical use: it tells malignant from benign breast masses.",
        "data": "Wisconsin Diagnostic Breast Cancer (Wolberg, Street and Mangasarian 1995, UCI).",
    },
    "settings": {"class_names": ["malignant", "benign"], "data_role": "train"},
    "features": {
        "worst area": {"expect": "decreasing", "tolerance": 0.01, "holds_for": "average"},
    },
}


def demo_inputs() -> tuple[Any, pd.DataFrame, pd.Series, ComparisonSources]:
    """The fitted forest, its training rows and their diagnoses; and the held-out rows and a challenger."""
    rows, diagnoses = load_breast_cancer(return_X_y=True, as_frame=True)
    train, test, y_train, y_test = train_test_split(rows, diagnoses.rename("diagnosis"), random_state=42)
    forest = RandomForestClassifier(100, random_state=42).fit(train, y_train)
    linear = make_pipeline(StandardScaler(), LogisticRegression()).fit(train, y_train)
    return (
        forest,
        train,
        y_train,
        ComparisonSources({"held out": (test, y_test)}, {"logistic regression": linear}),
    )


def demo(folder: Path, quiet: bool) -> int:
    plain = Destination((folder / "report.html", folder / "results.json"))
    paged = Destination((folder / "report.pdf",))
    with working(quiet) as progress:
        plain.check()
        model, rows, diagnoses, companions = demo_inputs()
        config, settings, _ = configure(_CONFIG, {})
        assembly = assemble(adapt(model), as_table(rows), diagnoses, None, settings)
        others = gather(assembly, companions, ReadOptions(), ())
        reviewed = Review(
            run(assembly.problem, settings, config, History(), others, None, "pdpreport demo", progress)
        )
        # First what needs no system library, so that a machine without Pango still gets a report.
        plain.write(reviewed, progress)
        paged.check()
        paged.write(reviewed, progress)
    return conclude(reviewed, paged.paths + plain.paths, quiet)

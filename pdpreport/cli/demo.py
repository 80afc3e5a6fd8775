"""`pdpreport demo`: a random forest on the breast cancer data that comes with scikit-learn."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from pdpreport.cli.terminal import conclude, working
from pdpreport.inputs.assemble import make_problem
from pdpreport.inputs.problem import ComparisonInputs
from pdpreport.review.summary import review
from pdpreport.runs.baselines import History
from pdpreport.runs.destination import Destination
from pdpreport.runs.steps import configure, run


def demo_inputs() -> tuple[Any, pd.DataFrame, pd.Series, float]:
    """The fitted forest, its training rows and their diagnoses, and its accuracy on the other rows."""
    rows, diagnoses = load_breast_cancer(return_X_y=True, as_frame=True)
    train, test, y_train, y_test = train_test_split(rows, diagnoses.rename("diagnosis"), random_state=42)
    model = RandomForestClassifier(100, random_state=42).fit(train, y_train)
    return model, train, y_train, model.score(test, y_test)


def demo(folder: Path, quiet: bool) -> int:
    plain, paged = (
        Destination((folder / "report.html", folder / "results.json")),
        Destination((folder / "report.pdf",)),
    )
    with working(quiet) as progress:
        plain.check()
        model, rows, diagnoses, accuracy = demo_inputs()
        details = {
            "title": "Breast cancer diagnosis",
            "model": "Random forest of 100 trees",
            "purpose": "A demonstration of this report. It tells benign from malignant breast masses by the "
            f"shape of their cell nuclei, with an accuracy of {accuracy:.2f} on held-out rows. Not "
            "for clinical use.",
            "data": f"The {len(rows)} training rows of the Wisconsin Diagnostic Breast Cancer data "
            "(Wolberg, Street and Mangasarian 1995, UCI), as shipped with scikit-learn.",
        }
        config, settings, _ = configure(
            {"report": details}, {"class_names": ["malignant", "benign"], "data_role": "train"}
        )
        problem = make_problem(model, rows, diagnoses, None, settings)
        reviewed = review(
            run(problem, settings, config, History(), ComparisonInputs(), None, "pdpreport demo", progress)
        )
        # First what needs no system library, so that a machine without Pango still gets a report.
        plain.write(reviewed, progress)
        paged.check()
        paged.write(reviewed, progress)
    return conclude(reviewed, paged.paths + plain.paths, quiet)

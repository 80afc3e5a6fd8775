"""Small tables, and short ways from a model and a table to a problem or its curves."""

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from pdpreport.compute.evaluation import evaluate
from pdpreport.compute.plan import plan_curves
from pdpreport.config.settings import ReadOptions, make_settings
from pdpreport.inputs.assemble import make_problem, read_assembly
from pdpreport.topics.curves.tables import pd_table

FEW_POINTS = {"grid_points": 4, "engine": "predict", "jobs": 1}


def people(rows=120):
    """Two numbers, a text and a coded category, with an outcome that depends on all four."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "income": rng.lognormal(1, 0.5, rows),
            "city": rng.choice(["Bern", "Oslo", "Rome"], rows).tolist(),
            "grade": rng.choice([10, 20, 30], rows),
        }
    )
    signal = frame.age / 30 - frame.income / 2 + 1.5 * (frame.city == "Oslo") - (frame.grade == 20)
    return frame, signal + rng.normal(0, 0.5, rows)


def encoding(estimator, categories=("city", "grade"), numbers=("age", "income")):
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(categories)),
        (make_pipeline(SimpleImputer(), StandardScaler()), list(numbers)),
    )
    return make_pipeline(columns, estimator)


def problem_of(model, table, y=None, weights=None, **settings):
    return make_problem(model, table, y, weights, make_settings(settings))


def problem_from(model, data, target=None, weight=None, trust=(), reading=None, **settings):
    return read_assembly(
        str(model),
        data,
        target=target,
        weight=weight,
        reading=ReadOptions(**reading or {}),
        trust=trust,
        settings=make_settings(settings),
    )[0].problem


def curves(problem, **settings):
    with evaluate(plan_curves(problem, make_settings(FEW_POINTS | settings)), problem) as run:
        return pd_table(run.curves(), problem.kinds, problem.predictor.shown_labels)


def reasons(problem):
    return {entry.column: entry.reason for entry in problem.left_out}


def messages(problem, code="note"):
    return " ".join(notice.message for notice in problem.notices if notice.code == code)


def dumped(model, folder):
    joblib.dump(model, folder / "model.joblib")
    return folder / "model.joblib"


def written(frame, folder, name="data.csv", **options):
    frame.to_csv(folder / name, **{"index": False} | options)
    return folder / name

"""A scikit-learn pipeline on raw columns, with integers, categories and gaps.

    python examples/titanic.py [--data titanic.csv] [--out out/titanic]

Without --data the passengers are fetched from OpenML. Data: T. Cason and F. Harrell, titanic3.
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import fetch_openml
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import pdpreport

CATEGORIES = ["pclass", "sex", "embarked"]
NUMBERS = ["age", "sibsp", "parch", "fare"]
CONFIG = {
    "report": {
        "title": "Survival on the Titanic",
        "data": "titanic3 (T. Cason and F. Harrell; OpenML 40945).",
    },
    "settings": {"class_names": ["death", "survival"], "data_role": "train"},
    "features": {
        "pclass": {"label": "class"},
        "age": {"unit": "years"},
        "fare": {"unit": "pounds"},
        "sibsp": {"label": "siblings and spouses"},
        "parch": {"label": "parents and children"},
    },
}


def passengers(file: Path | None) -> pd.DataFrame:
    if file:
        return pd.read_csv(file, na_values="?")
    return fetch_openml(data_id=40945, as_frame=True).frame


def split(table: pd.DataFrame) -> list[pd.DataFrame]:
    survived = table["survived"].astype(int)
    return train_test_split(table[CATEGORIES + NUMBERS], survived, stratify=survived, random_state=42)


def fit(X: pd.DataFrame, y: pd.Series) -> Pipeline:
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1)
    columns = make_column_transformer((encoder, CATEGORIES), (SimpleImputer(), NUMBERS))
    return make_pipeline(columns, RandomForestClassifier(random_state=42)).fit(X, y)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("out/titanic"))
    given = parser.parse_args()

    X, X_test, y, y_test = split(passengers(given.data))
    model = fit(X, y)
    print(
        f"Accuracy: {model.score(X, y):.3f} on training rows, {model.score(X_test, y_test):.3f} on test rows"
    )

    report = pdpreport.explain(model, X, y, samples={"test": (X_test, y_test)}, config=CONFIG)
    report.save(given.out / "report.pdf", given.out / "report.html", given.out / "results.json")
    print(report.table("features")[["feature", "kind", "importance", "shape", "dependence", "partner"]])


if __name__ == "__main__":
    main()

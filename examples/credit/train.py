"""Train the credit model that the governance, email and release examples use.

    python train.py german_credit.csv model.joblib [--worse]

Data: H. Hofmann, Statlog German Credit (UCI), with B. Lantz's column names; default is 1 (good) or 2 (bad).
"""

import argparse

import joblib
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("model")
    parser.add_argument("--rounds", type=int, default=80)
    parser.add_argument("--worse", action="store_true", help="drop the constraint and overfit")
    given = parser.parse_args()

    X = pd.read_csv(given.data)
    y = X.pop("default")
    # Categories first: scikit-learn 1.4 would otherwise put the constraint on another column.
    X = X.select_dtypes(exclude="number").astype("category").join(X.select_dtypes("number"))
    model = HistGradientBoostingClassifier(max_iter=given.rounds, categorical_features="from_dtype")
    if given.worse:
        model.set_params(learning_rate=0.3, min_samples_leaf=5)
    else:
        model.set_params(learning_rate=0.05, max_depth=3, monotonic_cst={"months_loan_duration": 1})
    joblib.dump(model.fit(X, y), given.model)


if __name__ == "__main__":
    main()

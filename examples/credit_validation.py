"""A validator's pack: a boosted model against its last version and a scorecard, on held-out loans.

    python examples/credit_validation.py german_credit.csv out/validation

Data: H. Hofmann, Statlog German Credit (UCI), with B. Lantz's column names; default is 1 (good) or 2 (bad).
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import pdpreport

CONFIG = {
    "report": {
        "title": "Consumer credit default model",
        "model": "Gradient-boosted trees",
        "version": "2.0",
        "purpose": "An example: it estimates the chance that a consumer loan will go bad.",
        "data": "Statlog German Credit (H. Hofmann, UCI).",
        "reviewers": ["Model validation"],
    },
    "settings": {
        "class_names": ["repayment", "default"],
        "data_role": "train",
        "by": "sex",
        "refits": 15,
        "cutoff": 0.4,  # a loan is declined from this risk up
    },
    "checks": {"max_flipped_share": 0.2, "min_fit": 0.7, "max_psi": 0.25},
    "features": {
        "months_loan_duration": {
            "label": "loan duration",
            "unit": "months",
            "expect": "increasing",
            "holds_for": "every row",
        },
        "amount": {"unit": "DM", "format": "thousands"},
        "checking_balance": {"label": "checking balance"},
    },
}
SCORECARD = ["checking_balance", "credit_history", "savings_balance", "purpose"]


def main(data: Path, out: Path) -> None:
    loans = pd.read_csv(data)
    y = loans.pop("default")
    # Neither model is given the borrower's sex, which only cuts the rows into segments.
    sex = loans.pop("personal_status").map(lambda status: "female" if "female" in status else "male")
    X = loans.select_dtypes(exclude="number").astype("category").join(loans.select_dtypes("number"))
    train, test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)

    model = HistGradientBoostingClassifier(
        max_iter=80,
        learning_rate=0.05,
        max_depth=3,
        categorical_features="from_dtype",
        monotonic_cst={"months_loan_duration": 1},
    ).fit(train, y_train)
    earlier = clone(model).set_params(max_depth=1).fit(train, y_train)
    columns = make_column_transformer(
        (OneHotEncoder(), SCORECARD), (StandardScaler(), ["months_loan_duration", "amount", "age"])
    )
    scorecard = make_pipeline(columns, LogisticRegression()).fit(train, y_train)

    report = pdpreport.explain(
        model,
        train.assign(sex=sex),
        y_train,
        samples={"held out": (test, y_test)},
        baseline_model=earlier,
        challengers={"scorecard": scorecard},
        config=CONFIG,
    )
    report.save(out / "report.pdf", out / "report.html", out / "results.json")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

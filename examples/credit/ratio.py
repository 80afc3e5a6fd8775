"""A credit model that reads the monthly payment beside the amount and the duration that it comes from.

    python ratio.py german_credit.csv out/ratio

The risk is constrained to rise with the duration and with the payment. But a longer loan has a smaller
payment, so for some real loans the risk falls with the duration, and the check says so.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import pdpreport

CONFIG = {
    "report": {"title": "Consumer credit default model, with the monthly payment"},
    "features": {
        "payment": {"label": "monthly payment", "unit": "DM", "formula": "amount / months_loan_duration"},
        "months_loan_duration": {"label": "loan duration", "unit": "months", "expect": "increasing"},
        "amount": {"unit": "DM"},
        "personal_status": {"label": "sex and marital status", "expect": "flat"},
    },
}


def main(data: Path, out: Path) -> None:
    loans = pd.read_csv(data)
    loans["payment"] = (loans["amount"] / loans["months_loan_duration"]).round(2)
    categories = ["checking_balance", "credit_history", "housing"]
    loans = loans.astype(dict.fromkeys(categories, "category"))
    X = loans[[*categories, "age", "dependents", "amount", "months_loan_duration", "payment"]]
    model = HistGradientBoostingClassifier(
        max_iter=80,
        learning_rate=0.05,
        max_depth=3,
        categorical_features="from_dtype",
        monotonic_cst={"months_loan_duration": 1, "payment": 1},
    ).fit(X, loans["default"])

    report = pdpreport.explain(model, loans, "default", config=CONFIG, class_names=["repayment", "default"])
    out.mkdir(parents=True, exist_ok=True)
    for name in ("report.pdf", "results.json"):
        report.save(out / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

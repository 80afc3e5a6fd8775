"""A scorecard with bureau codes, handed in as a Word file on the bank's own template.

    python examples/credit_special_codes.py german_credit.csv out/bureau

Data: H. Hofmann, Statlog German Credit (UCI), with B. Lantz's column names. It has no bureau codes, so this
example writes its savings and employment bands as amounts, with codes where there is none.
"""

import sys
from pathlib import Path

import docx
import pandas as pd
from docx.shared import RGBColor
from sklearn.ensemble import HistGradientBoostingClassifier

import pdpreport

SAVINGS = {"unknown": -9, "< 100 DM": 50, "101 - 500 DM": 300, "501 - 1000 DM": 750, "> 1000 DM": 1500}
YEARS = {"unemployed": -7, "0 - 1 yrs": 0.5, "1 - 4 yrs": 2.5, "4 - 7 yrs": 5.5, "> 7 yrs": 10}
CONFIG = {
    "report": {
        "title": "Consumer credit default model",
        "version": "1.0",
        "data": "Statlog German Credit (H. Hofmann, UCI), with two columns recoded.",
        "reviewers": ["Model validation"],
    },
    "settings": {"class_names": ["repayment", "default"], "data_role": "train"},
    "features": {
        "savings": {
            "special": {"-9": "no record"},
            "unit": "DM",
            "format": "thousands",
            "expect": "decreasing",
            "tolerance": 0.01,
            "holds_for": "average",  # unconstrained trees make a few single rows rise
        },
        "years_employed": {"label": "time in the job", "unit": "years", "special": {"-7": "unemployed"}},
        "months_loan_duration": {"label": "loan duration", "unit": "months", "expect": "increasing"},
        "checking_balance": {
            "label": "checking balance",
            "order": ["< 0 DM", "1 - 200 DM", "> 200 DM"],
        },
        "amount": {"unit": "DM", "format": "thousands"},
    },
}


def house_template(path: Path) -> Path:
    """A stand-in for the file that a bank would have."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Model risk management: internal"
    document.styles["Heading 1"].font.color.rgb = RGBColor.from_string("5B1A3A")
    document.save(path)
    return path


def main(data: Path, out: Path) -> None:
    loans = pd.read_csv(data)
    X = loans[["checking_balance"]].astype("category").join(loans[["months_loan_duration", "amount", "age"]])
    X = X.assign(
        savings=loans["savings_balance"].map(SAVINGS), years_employed=loans["employment_length"].map(YEARS)
    )
    model = HistGradientBoostingClassifier(
        max_iter=60,
        learning_rate=0.05,
        max_depth=3,
        categorical_features="from_dtype",
        monotonic_cst={"months_loan_duration": 1},
    ).fit(X, loans["default"])

    out.mkdir(parents=True, exist_ok=True)
    report = pdpreport.explain(model, X, loans["default"], config=CONFIG)
    report.save(
        out / "report.docx", out / "results.json", word_template=house_template(out / "template.docx")
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

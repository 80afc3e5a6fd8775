"""Every real table goes from the command line to a PDF, with curves that equal a plain loop."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pytest
from click.testing import CliRunner
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from pdpreport.cli.commands import main
from tests.inputs.support import dumped, encoding
from tests.support import loop_pd

# file -> its target, how pandas must read it, a model, and the features that are hardest to read
TABLES = {
    "adult.csv.gz": ("income", {}, DecisionTreeClassifier(max_depth=4), ["workclass", "capital-gain"]),
    "bank.csv": ("y", {"sep": ";"}, LogisticRegression(), ["pdays", "job"]),
    "bike_hour.csv.gz": (
        "cnt",
        {},
        HistGradientBoostingRegressor(loss="poisson", max_iter=4),
        ["hr", "temp"],
    ),
    "california_housing.csv.gz": ("median_house_value", {}, Ridge(), ["total_bedrooms", "ocean_proximity"]),
    "cervical_cancer.csv": (
        "Biopsy",
        {"na_values": "?"},
        LogisticRegression(),
        ["Smokes (packs/year)", "STDs:HIV"],
    ),
    "datacar.csv.gz": ("numclaims", {}, PoissonRegressor(alpha=0.001), ["veh_value", "gender"]),
    "german_credit.csv": ("default", {}, LogisticRegression(), ["checking_balance", "other_debtors"]),
    "iris.csv": ("Sepal.Length", {}, Ridge(), ["Petal.Length", "Species"]),
    "penguins.csv": ("species", {}, HistGradientBoostingClassifier(max_iter=3), ["bill_length_mm", "sex"]),
    "penguins_raw.csv": ("Species", {}, LogisticRegression(), ["Delta 15 N (o/oo)", "Date Egg"]),
    "titanic.csv": ("survived", {}, DecisionTreeClassifier(max_depth=5), ["age", "embarked"]),
    "winequality-red.csv": (
        "quality",
        {"sep": ";"},
        DecisionTreeRegressor(max_depth=4),
        ["alcohol", "citric acid"],
    ),
}
NOT_PREDICTORS = {"instant", "dteday", "casual", "registered", "clm", "claimcst0", "exposure"}


def test_no_table_is_forgotten(data_dir):
    assert {path.name for path in data_dir.glob("*.csv*")} == set(TABLES)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", TABLES)
def test_a_real_table_gives_a_true_report(name, data_dir, tmp_path):
    target, options, estimator, features = TABLES[name]
    table = pd.read_csv(data_dir / name, **options)
    rows = table[[column for column in table if column not in {target, *NOT_PREDICTORS}]]
    numbers = rows.select_dtypes("number").columns
    model = encoding(estimator, rows.columns.difference(numbers), numbers)
    model.fit(rows.iloc[:3000], table[target].iloc[:3000])

    arguments = ["build", dumped(model, tmp_path), data_dir / name, "--target", target, "--rows", "all"]
    arguments += ["--pairs", "", "--bins", 3]
    arguments += ["--features", ",".join(features), "--grid-points", 3, "--jobs", 1, "--engine", "predict"]
    arguments += ["--exposure", "exposure"] if "exposure" in table else []
    arguments += ["-o", tmp_path / "report.pdf", "-o", tmp_path / "results.json"]
    run = CliRunner().invoke(main, list(map(str, arguments)))
    assert run.exit_code == 0, run.output

    results = json.loads((tmp_path / "results.json").read_text())["explanation"]
    left_out = [entry["column"] for entry in results["data"]["left_out"]]
    assert sorted([*features, *left_out]) == sorted(table)
    assert results["data"]["rows"] == len(table)
    predict = getattr(model, "predict_proba", model.predict)
    for feature in results["features"]:
        curve = feature["curve"]
        expected = np.c_[loop_pd(predict, rows, feature["name"], curve["values"], table.get("exposure"))]
        np.testing.assert_allclose(curve["pd"], expected.T[-len(curve["pd"]) :], rtol=1e-9, atol=1e-9)
    printed = " ".join(
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / "report.pdf").pages
    )
    assert all(words in printed for words in (*features, f"{len(table):,}"))


def test_the_exposure_example_reproduces_the_portfolios_claim_rate(data_dir, tmp_path):
    policies = pd.read_csv(data_dir / "datacar.csv.gz", nrows=4000)
    policies.to_csv(tmp_path / "policies.csv", index=False)
    script = Path(__file__).parents[2] / "examples" / "datacar_exposure.py"
    subprocess.run([sys.executable, script, tmp_path / "policies.csv", tmp_path], check=True)
    results = json.loads((tmp_path / "results.json").read_text())
    (output,) = results["explanation"]["prediction"]["outputs"]
    assert output["mean"] == pytest.approx(policies.numclaims.sum() / policies.exposure.sum(), rel=1e-3)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

"""A tariff review: a Poisson GLM's relativities, a double lift against a boosted model, and rating tables.

    python examples/motor_relativities.py datacar.csv out/motor

Data: `dataCar` from the R package insuranceData (de Jong and Heller 2008).
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer

import pdpreport

FACTORS = ["agecat", "area", "gender", "veh_age", "veh_body"]
CONFIG = {
    "report": {
        "title": "Motor claim frequency",
        "model": "Poisson GLM",
        "version": "1.0",
        "data": "dataCar (de Jong and Heller 2008).",
    },
    "settings": {
        "scale": "relativity",
        "exposure": "exposure",  # weights the policies by their years of cover, and turns counts into rates
        "data_role": "train",
        "breaks": {"value": [0, 7_500, 12_500, 17_500, 25_000, 35_000, 50_000]},
    },
    "features": {
        "agecat": {"label": "driver's age band", "order": [1, 2, 3, 4, 5, 6], "base": 3},
        "area": {"order": list("ABCDEF")},
        "veh_age": {"label": "vehicle's age band", "order": [1, 2, 3, 4]},
        "veh_body": {"label": "body type", "base": "SEDAN"},
        "value": {"label": "vehicle's value", "format": "currency", "unit": "$", "base": 15_000},
    },
}


def read(data: Path) -> pd.DataFrame:
    policies = pd.read_csv(data, dtype=dict.fromkeys(["area", "gender", "veh_body"], "category"))
    return policies[[*FACTORS, "exposure", "numclaims"]].assign(
        value=(10_000 * policies["veh_value"]).round()
    )


def fit(policies: pd.DataFrame):
    X, years = policies[[*FACTORS, "value"]], policies["exposure"]
    rate = policies["numclaims"] / years
    columns = make_column_transformer(
        (OneHotEncoder(), FACTORS), (SplineTransformer(n_knots=4, knots="quantile"), ["value"])
    )
    glm = make_pipeline(columns, PoissonRegressor(alpha=1e-4, solver="newton-cholesky"))
    boosted = HistGradientBoostingRegressor(
        loss="poisson",
        learning_rate=0.05,
        max_depth=3,
        min_samples_leaf=200,
        categorical_features="from_dtype",
        random_state=0,
    )
    return glm.fit(X, rate, poissonregressor__sample_weight=years), boosted.fit(X, rate, sample_weight=years)


def main(data: Path, out: Path) -> None:
    policies = read(data)
    glm, boosted = fit(policies)
    report = pdpreport.explain(glm, policies, "numclaims", challengers={"boosted": boosted}, config=CONFIG)
    report.save(out / "report.pdf", out / "tables.xlsx", out / "figures.zip", out / "results.json")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
